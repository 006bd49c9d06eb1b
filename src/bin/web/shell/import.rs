//! The "Open your file" button and dialog, and the handler for files dropped anywhere on the page.

use leptos::prelude::*;
use toolgate::base::Problem;

use crate::components::{
    Button, Dialog, FileDrop, Icon, Show, TextArea, bind, code, live, problem,
};
use crate::route;
use crate::store::settings::workspace_of;
use crate::store::{FileOpener, store};

#[component]
pub fn Import() -> impl IntoView {
    let opener = expect_context::<FileOpener>();
    let FileOpener { is_open, pasted, problems, .. } = opener;
    let take_files = move |files| opener.open_files(files, None);
    let has_files = |event: &leptos::ev::DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(leptos::ev::dragover, move |e| {
        if has_files(&e) {
            e.prevent_default()
        }
    });
    window_event_listener(leptos::ev::drop, move |event| opener.open_drop(&event, None));
    let open_pasted = move |_| opener.open_pasted();
    let close = move |()| {
        is_open.set(false);
        problems.set(Vec::new());
    };
    let store = store();
    let start_settings = move |_| {
        close(());
        store.add(workspace_of(Vec::new()));
        route::go(&route::href("claude-code", "starter"));
    };
    let fault = |(name, fault): (String, Problem)| {
        let what = if name.is_empty() { "The text".into_any() } else { code(&name) };
        view! {
            <div class="stack tight">
                <p>{what}" could not be opened, so nothing was changed."</p>
                {problem(&fault)}
            </div>
        }
    };
    view! {
            <Button
                label="Open your file"
                icon=Icon::UPLOAD
                kind="primary"
                on_click=move |_| is_open.set(true)
            />
            <Show when=move || is_open.get()>
                <Dialog title="Open your file" on_close=close>
                    <p>
                        "Toolgate works out what each file is. Your files stay in this browser, and replace nothing."
                    </p>
                    <ul class="bullets">
                        <li>
                            "Claude Code settings: "<code>".claude/settings.json"</code>
                            " in a project, or "<code>"~/.claude/settings.json"</code> </li>
    <li>"Codex: a "<code>".rules"</code>" file, or "<code>"config.toml"</code></li>
    <li>"opencode: "<code>"opencode.json"</code></li>
    <li>"All of those at once, if you drop a project's folder on the page"</li>
                        <li>
                            "MCP servers: a "<code>"tools/list"</code>" result, or "
                            <code>".mcp.json"</code>
                        </li>
                        <li>"Transcripts of past sessions, from "<code>"~/.claude/projects"</code>" or "<code>"~/.codex/sessions"</code></li>
                        <li>"A workspace that you exported from Toolgate"</li>
                    </ul>
                    <FileDrop
                        label="Drop files here, or choose them"
                        multiple=true
                        on_files=take_files
                    />
                    <TextArea label="Or paste it" value=pasted on_input=bind(pasted) />
                    {live(move || problems.get().into_iter().map(fault).collect_view())}
                    <div class="row spread">
                        <Button
                            label="Open the text"
                            kind="primary"
                            disabled=Signal::derive(move || pasted.read().trim().is_empty())
                            on_click=open_pasted
                        />
                        <Button label="I have no settings yet" on_click=start_settings />
                    </div>
                </Dialog>
            </Show>
        }
}
