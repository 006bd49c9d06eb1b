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
    view! {
        <Show when=is_shown>
            <section class="card stack welcome" aria-label="Welcome">
                <div class="row spread">
                    <h2>"Will an AI agent's tool call run, wait for a person, or be refused?"</h2>
                    <IconButton icon=Icon::CLOSE label="Hide the welcome" on_click=move |_| is_hidden.update(|it| *it = true) />
                </div>
                <p>
                    "Toolgate gives the answer and the reason, for MCP servers and for Claude Code's permission rules. "
                    "It runs in your browser and uploads nothing."
                </p>
                <div class="starts">
                    {start(Icon::BOOK, "Take a lesson", "New to this? Learn how agents are limited, in ten minutes.", Box::new(lesson))}
                    {start(
                        Icon::TERMINAL,
                        "Check my Claude Code settings",
                        "See what runs without a prompt and fix it, or create a first file.",
                        Box::new(move || opener.is_open.set(true)),
                    )}
                    {start(
                        Icon::BOX,
                        "Protect my MCP server",
                        "Import its tools, answer three questions, and get tested rules.",
                        Box::new(move || tool_import.start("")),
                    )}
                </div>
                <p class="muted">
                    "Responsible for a team's security? "
                    <button type="button" class="link" on:click=move |_| opener.is_open.set(true)>"Open the team's files"</button>
                    " (settings, " <code>".mcp.json"</code> " and transcripts) to check them together, here and in CI."
                </p>
            </section>
            <p class="note">{Icon::INFO.view()}<span>
                <b>"This is an example:"</b>
                " the rules of a made-up payments team's MCP server. Edit a rule or the call, and the verdict changes."
            </span></p>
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
