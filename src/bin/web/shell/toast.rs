//! The toast: a short message at the bottom of the screen.

use std::time::Duration;

use leptos::prelude::*;

use crate::components::{Button, Icon, IconButton, effect, live};
use crate::store::store;

const SHOWN_FOR: Duration = Duration::from_secs(6);

#[component]
pub fn ToastView() -> impl IntoView {
    let toast = store().toast;
    // A toast disappears by itself only if it is short enough to read in time and has no Undo
    // button. That button may be the only way to get the work back.
    Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
        timer.flatten().inspect(|timer| timer.clear());
        toast.read().as_ref().filter(|toast| toast.undo.is_none() && toast.text.len() < 80)?;
        set_timeout_with_handle(move || toast.set(None), SHOWN_FOR).ok()
    });
    // On a narrow screen the toast spans the page, so it moves to the top while the field in use is
    // in the lower half.
    let is_raised = RwSignal::new(false);
    let avoid_field = move || {
        // This runs at every scroll, so measure nothing while there is no toast.
        toast.read_untracked().as_ref()?;
        let field = document()
            .query_selector(":is(input[type=text], textarea, select):focus")
            .ok()
            .flatten();
        let height = window().inner_height().ok().and_then(|it| it.as_f64()).unwrap_or_default();
        field.map(|it| is_raised.set(it.get_bounding_client_rect().bottom() > height / 2.0))
    };
    effect(move || {
        is_raised.set(false);
        toast.track();
        avoid_field();
    });
    window_event_listener(leptos::ev::focusin, move |_| _ = avoid_field());
    window_event_listener(leptos::ev::scroll, move |_| _ = avoid_field());
    let message = move || {
        let shown = toast.get()?;
        let undo = shown.undo.map(|undo| {
            let undo = move |_| {
                toast.set(None);
                undo();
            };
            view! { <Button label="Undo" on_click=undo /> }
        });
        Some(view! {
            <div class="toast" class:raised=is_raised>
                <span>{shown.text}</span>
                {undo}
                <IconButton icon=Icon::CLOSE label="Dismiss" on_click=move |_| toast.set(None) />
            </div>
        })
    };
    view! {
        <div role="status" aria-label="Message">
            {live(message)}
        </div>
    }
}
