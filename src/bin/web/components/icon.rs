//! Line icons on a 16-unit grid. Screen readers skip them, so each needs a word or a label with it.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const ALLOW: Self = Self("M8 1.8a6.2 6.2 0 1 0 .01 0M5.2 8.2l2 2 3.6-4.2");
    pub const ASK: Self = Self("M8 1.8a6.2 6.2 0 1 0 .01 0M6.4 5.6v4.8M9.6 5.6v4.8");
    pub const DENY: Self = Self("M8 1.8a6.2 6.2 0 1 0 .01 0M3.7 3.7l8.6 8.6");
    pub const SKIPPED: Self = Self("M8 5.5a2.5 2.5 0 1 0 .01 0");
    pub const TERMINAL: Self = Self("M1.8 3h12.4v10H1.8zM4.5 6.2 6.7 8l-2.2 1.8M8.7 10h2.6");
    pub const CHART: Self = Self("M2.5 2v11.5H14M5.8 11V8M9 11V4.5M12.2 11V6.5");
    pub const HIDDEN: Self = Self("M1.8 8a6.9 6.9 0 0 1 12.4 0A6.9 6.9 0 0 1 1.8 8M3 2.8l10 10.4");
    pub const ALERT: Self = Self("M8 2 1.6 13.4h12.8zM8 6.4v3.2M8 11.5v.01");
    pub const INFO: Self = Self("M8 1.8a6.2 6.2 0 1 0 .01 0M8 7.4V11M8 5.1v.01");
    pub const CHECK: Self = Self("M3 8.5l3.2 3.2L13 4.5");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const PLUS: Self = Self("M8 3v10M3 8h10");
    pub const UP: Self = Self("M8 13V3M4 7l4-4 4 4");
    pub const DOWN: Self = Self("M8 3v10M4 9l4 4 4-4");
    pub const LEFT: Self = Self("M10 3.5 5.5 8l4.5 4.5");
    pub const RIGHT: Self = Self("M6 3.5 10.5 8 6 12.5");
    pub const EXPAND: Self = Self("M4 6.2l4 4 4-4");
    pub const EDIT: Self = Self("M2.5 13.5l.7-3L11 2.7 13.3 5l-7.8 7.8zM9.4 4.3l2.3 2.3");
    pub const DELETE: Self = Self("M2.5 4.3h11M6 4.3V2.4h4v1.9M4 4.3l.7 9.3h6.6l.7-9.3");
    pub const COPY: Self = Self("M5.5 5.5h8v8h-8zM2.5 10.5v-8h8");
    pub const UNDO: Self = Self("M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7");
    pub const REDO: Self = Self("M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3");
    pub const UPLOAD: Self = Self("M8 10.5V2.5M5 5.3l3-3 3 3M2.5 10v3.5h11V10");
    pub const DOWNLOAD: Self = Self("M8 2.5v8M5 7.7l3 3 3-3M2.5 10v3.5h11V10");
    pub const LINK: Self =
        Self("M6 10l4-4M7.3 4l1-1a3.3 3.3 0 0 1 4.7 4.7l-1 1M8.7 12l-1 1A3.3 3.3 0 0 1 3 8.3l1-1");
    pub const PLAY: Self = Self("M4.5 2.8v10.4L13 8z");
    pub const POWER: Self = Self("M8 1.8V8M4.6 4a5.4 5.4 0 1 0 6.8 0");
    pub const BOOK: Self = Self(
        "M8 4.2C6.5 3 4.5 2.8 2 3v9.5c2.5-.2 4.5 0 6 1.2 1.5-1.2 3.5-1.4 6-1.2V3c-2.5-.2-4.5 0-6 1.2v9.5",
    );
    pub const BOX: Self =
        Self("M8 1.8 2.5 4.7v6.6L8 14.2l5.5-2.9V4.7zM2.5 4.7 8 7.6l5.5-2.9M8 7.6v6.6");
    pub const AGENT: Self = Self("M3 5.5h10v8H3zM8 5.5v-3M6 9v1M10 9v1");
    pub const LIST: Self = Self("M6 4h8M6 8h8M6 12h8M2.5 4h.5M2.5 8h.5M2.5 12h.5");
    pub const CLOCK: Self = Self("M8 1.8a6.2 6.2 0 1 0 .01 0M8 4.6V8l2.4 1.5");
    pub const KEY: Self = Self("M5 8a3 3 0 1 0 .01 0M7.2 8.8 13.5 2.5M11.3 4.7l1.9 1.9");
    pub const FLASK: Self = Self("M5.5 2h5M6.5 2v4.3L2.8 13.8h10.4L9.5 6.3V2M4.5 10.5h7");
    pub const SHIELD: Self = Self(
        "M8 1.7 2.7 3.6v4c0 3 2 5.4 5.3 6.7 3.3-1.3 5.3-3.7 5.3-6.7v-4zM5.7 7.9l1.7 1.7 3-3.4",
    );
    pub const BECOMES: Self = Self("M3 8h10M9.5 4.5 13 8l-3.5 3.5");
    pub const COLUMNS: Self = Self("M1.8 3h12.4v10H1.8zM6 3v10M10 3v10");
    pub const FLAG: Self = Self("M3.5 14V2.5h9L10.5 5.7l2 3.3h-9");

    pub fn view(self) -> AnyView {
        view! {
            <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
                <path d=self.0 />
            </svg>
        }
        .into_any()
    }
}
