//! Choosing the transcripts to replay: files, a whole folder, or the example.

use leptos::prelude::*;
use toolgate::workspace::has_history_name;
use web_sys::HtmlInputElement;

use crate::browser;
use crate::components::{Button, Icon, Note};
use crate::store::{ReplayRun, store};

const EXAMPLE: &str = include_str!("../../../../../examples/history.jsonl");

#[component]
pub fn Picker(run: ReplayRun) -> impl IntoView {
    let store = store();
    let over = RwSignal::new(false);
    let open = move |files| run.open(store, files);
    let chosen = move |event, is_folder: bool| {
        let input: HtmlInputElement = event_target(&event);
        let files = browser::files(input.files()).into_iter();
        open(files.filter(|file| !is_folder || has_history_name(&file.name())).collect());
        input.set_value("");
    };
    let example = move |_| open(browser::history_file(EXAMPLE).into_iter().collect());
    view! {
        <div
            class="empty history-drop"
            class:over=over
            on:dragover=move |_| over.set(true)
            on:dragleave=move |_| over.set(false)
            on:drop=move |_| over.set(false)
        >
            {Icon::CHART.view()}
            <strong>"Drop transcripts, or a whole folder"</strong>
            <p class="muted">
                "Claude Code keeps them in "<code>"~/.claude/projects"</code>", and Codex in "<code>"~/.codex/sessions"</code>". " "Logs of the gate and of PreToolUse events also work."
            </p>
            <div class="row">
                <label class="button primary">
                    "Choose a folder"
                    <input
                        type="file"
                        class="hidden-label"
                        prop:webkitdirectory=true
                        on:change=move |event| chosen(event, true)
                    />
                </label>
                <label class="button">
                    "Choose files"
                    <input
                        type="file"
                        class="hidden-label"
                        multiple
                        on:change=move |event| chosen(event, false)
                    />
                </label>
                <Button label="Use an example" kind="quiet" on_click=example />
            </div>
        </div>
        <Note>
            "The files are read in this tab. They are not uploaded or stored. Secrets are masked."
        </Note>
    }
}
