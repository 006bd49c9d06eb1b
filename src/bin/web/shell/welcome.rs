//! What a first visit sees above the example: what Toolgate is for, and where to start.

use leptos::prelude::*;
use toolgate::learn::LESSONS;

use crate::components::{Icon, IconButton, Show};
use crate::pages::HOME;
use crate::route;
use crate::store::{FileOpener, ToolImport, store};

#[component]
pub fn Welcome(slug: Memo<&'static str>) -> impl IntoView {
    let (store, opener, tool_import) =
        (store(), expect_context::<FileOpener>(), expect_context::<ToolImport>());
    let is_hidden = store.persisted::<bool>("welcome-hidden");
    let is_shown = move || slug.get() == HOME.slug && store.is_example() && !is_hidden.value.get();
    let lesson = || route::go(&route::href("learn", LESSONS.first().map_or("", |it| it.slug)));
    let hide = move |_| is_hidden.update(|it| *it = true);
    let open_files = move || opener.is_open.set(true);
    view! {
        <Show when=is_shown>
            <section class="card stack welcome" aria-label="Welcome">
                <div class="row spread">
                    <h2>"Will an AI agent's tool call run, wait for a person, or be refused?"</h2>
                    <IconButton icon=Icon::CLOSE label="Hide the welcome" on_click=hide />
                </div>
                <p>
                    "Toolgate gives the answer and the reason, for MCP servers and for the rules of Claude Code, Codex and opencode.  "
                    "It runs in your browser and uploads nothing."
                </p>
                <div class="starts">
                    {start(
                        Icon::BOOK,
                        "Take a lesson",
                        "Learn how an agent's access is limited, in ten minutes.",
                        Box::new(lesson),
                    )}
                    {start(
                        Icon::TERMINAL,
                        "Check my coding agent's settings",
                        "Find and fix unsafe rules, or create your first settings file.",
                        Box::new(open_files),
                    )}
                    {start(
                        Icon::BOX,
                        "Protect my MCP server",
                        "Import its tools/list result and answer three questions.",
                        Box::new(move || tool_import.start("")),
                    )}
                    {start(
                        Icon::SHIELD,
                        "Review my team's setup",
                        "Open settings, .mcp.json and past sessions. Repeat the checks in CI.",
                        Box::new(open_files),
                    )}
                </div>
                <p class="muted">
                    <b>"Below is an example:"</b>
                    " a made-up payments team's rules. Edit a rule, or the call under Try a call, and the verdict changes."
                </p>
            </section>
        </Show>
    }
}

fn start(icon: Icon, title: &'static str, lead: &'static str, go: Box<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" class="start" on:click=move |_| go()>
            {icon.view()}
            <b>{title}</b>
            " "
            <span class="hint">{lead}</span>
        </button>
    }
    .into_any()
}
