//! The Starter tab, which builds a first settings file for a project from a few choices.

use leptos::prelude::*;
use toolgate::analysis::starter::Starter;
use toolgate::base::{ClientKind, Layer, Problem, Steps};
use toolgate::clients::claude_code::settings::file_name;
use toolgate::commands::Stack;

use crate::browser;
use crate::components::{
    Analysis, Button, Checkbox, Icon, LinkButton, Note, bind, code, code_block, download_settings,
    hint, live, problem,
};
use crate::route::href;
use crate::store::{Background, store};

pub const TAB: &str = "starter";

const PURPOSE: &str = "Starter settings let your tests, builds and linters run. They ask before pushing, installing and \
    publishing, and refuse force-pushes and reading secrets.";

/// Points a visitor who has no settings to the builder.
pub fn invitation() -> AnyView {
    view! {
        <div class="card row invitation">
            <div class="grow">
                <h2>"No settings yet?"</h2>
                {hint(PURPOSE)}
            </div>
            <LinkButton
                href=href(super::SLUG, TAB)
                label="Create starter settings"
                kind="primary"
            />
        </div>
    }
    .into_any()
}

#[component]
pub fn StarterBuilder() -> impl IntoView {
    let (ticks, has_sandbox) =
        (Stack::ALL.map(|it| (it, RwSignal::new(false))), RwSignal::new(false));
    let built = Background::new(move |_| {
        let stacks = Vec::from_iter(ticks.iter().filter(|it| it.1.get()).map(|it| it.0));
        let starter =
            Starter { client: ClientKind::ClaudeCode, stacks, has_sandbox: has_sandbox.get() };
        let wanted = Some(starter).filter(|it| !it.stacks.is_empty()).into_iter();
        let build = wanted.map(|it| vec![it.file().map(|file| file.text.into_owned())]);
        (Box::new(build) as Steps<_>, |mut texts: Vec<Result<String, Problem>>| texts.pop())
    });
    let boxes = ticks.map(|(stack, value)| {
        view! { <Checkbox label=label(stack) value on_change=bind(value) /> }
    });
    let result = move || match built.get().as_deref().and_then(Option::as_ref) {
        Some(Ok(text)) => preview(text.clone(), built.is_busy),
        Some(Err(flaw)) => problem(flaw),
        None => hint("Choose at least one language to see the file."),
    };
    view! {
        <section class="card stack" aria-label="Starter choices">
            <p>{PURPOSE}</p>
            <fieldset class="field">
                <legend>"Languages"</legend>
                <div class="row stacks">{boxes}</div>
            </fieldset>
            <div>
                <Checkbox
                    label="Turn on the sandbox"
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

fn preview(text: String, is_busy: RwSignal<bool>) -> AnyView {
    let (store, layer) = (store(), Layer::Project);
    let replaces = store.with_client(|client| client.files().contains_key(&layer));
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
    let (shown, saved) = (code_block("Starter settings", &text), text.clone());
    let download = move |_| download_settings(store, layer, &saved);
    let adopt = move |_| {
        store.load_settings(vec![(layer, text.clone())]);
        browser::focus("h1");
    };
    let kind = if replaces { "" } else { "primary" };
    view! {
        <section class="card stack starter" aria-label="Preview">
            <div class="row">
                <p class="grow">{code(file_name(layer))}</p>
                <Button label kind disabled=is_busy on_click=adopt />
                <Button label="Download" icon=Icon::DOWNLOAD disabled=is_busy on_click=download />
            </div>
            {caution}
            {shown}
        </section>
    }
    .into_any()
}
