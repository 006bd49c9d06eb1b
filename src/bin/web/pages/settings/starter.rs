//! The Starter tab, which builds a first settings file for a project from a few choices.

use leptos::prelude::*;
use toolgate::analysis::starter::Starter;
use toolgate::base::{ClientKind, FileId, Problem, Steps};
use toolgate::commands::Stack;

use crate::browser;
use crate::components::{
    Analysis, Button, Checkbox, Icon, LinkButton, Note, Show, bind, code, code_block,
    download_settings, hint, live, problem,
};
use crate::route::href;
use crate::store::{Background, store};

pub const TAB: &str = "starter";

/// Points a visitor who has no settings for the client to the builder.
pub fn invitation(client: ClientKind) -> AnyView {
    let is_bare =
        move || store().with(|it| it.config(client).is_none_or(|it| it.files().is_empty()));
    view! {
        <Show when=is_bare>
            <div class="card row invitation">
                <div class="grow">
                    <h2>"No settings yet?"</h2>
                    {hint(Starter::purpose(client))}
                </div>
                <LinkButton href=href(client.slug(), TAB) label="Create starter settings" kind="primary" />
            </div>
        </Show>
    }
    .into_any()
}

#[component]
pub fn StarterBuilder(client: ClientKind) -> impl IntoView {
    let (ticks, has_sandbox) =
        (Stack::ALL.map(|it| (it, RwSignal::new(false))), RwSignal::new(false));
    let built = Background::new(move |_| {
        let stacks = Vec::from_iter(ticks.iter().filter(|it| it.1.get()).map(|it| it.0));
        let starter = Starter { client, stacks, has_sandbox: has_sandbox.get() };
        let wanted = Some(starter).filter(|it| !it.stacks.is_empty()).into_iter();
        let build = wanted.map(|it| vec![it.file().map(|file| (file.id, file.text.into_owned()))]);
        (Box::new(build) as Steps<_>, |mut texts: Vec<Result<(FileId, String), Problem>>| {
            texts.pop()
        })
    });
    let boxes = ticks.map(|(stack, value)| {
        view! { <Checkbox label=label(stack) value on_change=bind(value) /> }
    });
    let result = move || match built.get().as_deref().and_then(Option::as_ref) {
        Some(Ok((file, text))) => preview(file.clone(), text.clone(), built.is_busy),
        Some(Err(flaw)) => problem(flaw),
        None => hint("Choose at least one language to see the file."),
    };
    view! {
        <section class="card stack" aria-label="Starter choices">
            <p>{Starter::purpose(client)}</p>
            <fieldset class="field">
                <legend>"Languages"</legend>
                <div class="row stacks">{boxes}</div>
            </fieldset>
            <div hidden=client != ClientKind::ClaudeCode> <Checkbox label="Turn on the sandbox"
                    value=has_sandbox
                    on_change=bind(has_sandbox)
                />
                {hint(
                    "Tests run the project's own code, and no rule can check what that code does. Only a sandbox limits what that code can reach.",
                )}
            </div>
        </section>
        <Analysis is_busy=built.is_busy>{live(result)}</Analysis>
    }
}

fn label(stack: Stack) -> &'static str {
    match stack {
        Stack::Node => "Node.js",
        Stack::Python => "Python",
        Stack::Rust => "Rust",
        Stack::Go => "Go",
    }
}

fn preview(file: FileId, text: String, is_busy: RwSignal<bool>) -> AnyView {
    let (store, name) = (store(), code(&file.name));
    let replaces = store.with(|it| it.settings_text(&file).is_some());
    let label =
        if replaces { "Replace the project settings" } else { "Use as the project settings" };
    let caution = replaces.then(|| {
        view! {
            <Note>
                "This workspace already has project settings, and the starter settings would replace all their rules. "
                <a href="#/goals">"Check a goal"</a>
                " to add deny rules to your own settings instead."
            </Note>
        }
    });
    let (shown, saved) = (code_block("Starter settings", &text), (file.clone(), text.clone()));
    let download = move |_| download_settings(store, &saved.0, &saved.1);
    let adopt = move |_| {
        store.load_settings(vec![(file.clone(), text.clone())]);
        browser::focus("h1");
    };
    let kind = if replaces { "" } else { "primary" };
    view! {
        <section class="card stack starter" aria-label="Preview">
            <div class="row">
                <p class="grow">{name}</p>
                <Button label kind disabled=is_busy on_click=adopt />
                <Button label="Download" icon=Icon::DOWNLOAD disabled=is_busy on_click=download />
            </div>
            {caution}
            {shown}
        </section>
    }
    .into_any()
}
