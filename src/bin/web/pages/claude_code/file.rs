//! The Files tab: the five settings layers, and the editor and actions for the selected one.

use leptos::prelude::*;
use toolgate::base::{Layer, text};
use toolgate::clients::claude_code::settings::{FileStatus, Settings, file_name};

use super::editor::Editor;
use super::ignored::Ignored;
use super::problems::{LineProblem, Problems, line_problems};
use super::rule_form::AddRuleForm;
use super::starter;
use crate::components::{
    Button, CopyButton, FileDrop, Icon, IconButton, Menu, Show, download_settings, live,
};
use crate::route::settings_href;
use crate::store::settings::{config, text_of};
use crate::store::{FileOpener, Store, lint_run, store};
use crate::{browser, route};

/// The layers and their labels, with the most common first.
const LAYERS: [(Layer, &str); 5] = [
    (Layer::Project, "Project"),
    (Layer::Local, "Local"),
    (Layer::User, "User"),
    (Layer::Managed, "Managed"),
    (Layer::Cli, "--settings"),
];

#[component]
pub fn Files() -> impl IntoView {
    let (store, opener) = (store(), expect_context::<FileOpener>());
    let place = move || {
        let route = store.route.read();
        let detail = route.detail.as_deref()?;
        let (name, line) = detail.split_once(':').unwrap_or((detail, ""));
        Some((Layer::from_word(name)?, line.parse().ok()))
    };
    let evaluator = store.current();
    let present = LAYERS
        .iter()
        .find(|(layer, _)| evaluator.clients().claude_code.files().contains_key(layer));
    let first = present.map_or(Layer::Project, |(layer, _)| *layer);
    let open = Memo::new(move |_| place().map_or(first, |(layer, _)| layer));
    let target = Signal::derive(move || place()?.1);
    let tab = move |(layer, name): (Layer, &'static str)| {
        let state = Memo::new(move |_| {
            match store.evaluator.read().clients().claude_code.files().get(&layer) {
                None => ("No file".to_owned(), "absent"),
                Some(Settings { status: FileStatus::Read, rules, .. }) => {
                    (text::count(rules.len(), "rule"), "read")
                }
                Some(Settings { status: FileStatus::Ignored(_), .. }) => {
                    ("Ignored".to_owned(), "broken")
                }
                Some(_) => ("Stops Claude Code".to_owned(), "broken"),
            }
        });
        view! {
            <a
                href=settings_href(layer, None)
                aria-current=move || (open.get() == layer).then_some("true")
                data-state=move || state.get().1
                on:drop=move |event| opener.open_drop(&event, Some(layer))
            >
                <b>{name}</b>
                " "
                <span>{live(move || state.get().0)}</span>
            </a>
        }
    };
    view! {
        <Show when=move || store.with_client(|client| client.files().is_empty())>
            {starter::invitation()}
        </Show>
        <div class="layers" role="group" aria-label="Layers">
            {LAYERS.map(tab)}
        </div>
        {live(move || {
            let layer = open.get();
            view! { <OpenFile layer target /> }
        })}
        <AddRuleForm layer=open />
    }
}

#[component]
fn OpenFile(layer: Layer, target: Signal<Option<usize>>) -> impl IntoView {
    let store = store();
    let stored = Memo::new(move |_| store.with(|workspace| text_of(workspace, layer)));
    let text = Memo::new(move |_| stored.read().replace("\r\n", "\n").replace('\r', "\n"));
    let is_absent = Memo::new(move |_| !store.with_client(|it| it.files().contains_key(&layer)));
    let findings = lint_run();
    let problems = Memo::new(move |_| {
        let report = &findings.get().unwrap_or_default().report;
        store.with_client(|client| line_problems(client, &report.open, layer, &text.read()))
    });
    let remarks = Memo::new(move |_| problems.read().iter().map(LineProblem::remark).collect());
    let decided = Memo::new(move |_| {
        let trace = store.trace.get().ok().filter(|_| store.preview.read().is_none());
        let rules = trace.iter().flat_map(|trace| trace.client_rules());
        rules
            .filter(|rule| rule.layer() == Some(layer))
            .map(|rule| (rule.line, rule.list))
            .collect()
    });
    let on_input = Callback::new(move |typed: String| {
        let is_first = is_absent.get_untracked();
        let typed = if stored.read_untracked().contains("\r\n") {
            typed.replace('\n', "\r\n")
        } else {
            typed
        };
        store.edit_typing(&format!("Edit the {layer} settings"), |workspace| {
            config(workspace).set_text(layer, Some(typed).filter(|typed| !typed.is_empty()));
        });
        if is_first {
            store.ensure_call_uses_client();
        }
    });
    let opener = expect_context::<FileOpener>();
    let take = move |files| opener.open_files(files, Some(layer));
    let download = move |_| download_settings(store, layer, &stored.read_untracked());
    let remove = move |_| {
        let done = format!("Removed the {layer} settings");
        store.edit_and_say(&done, |workspace| config(workspace).set_text(layer, None));
    };
    let destination = move |(other, name): (Layer, &'static str)| {
        view! { <Button label=name on_click=move |_| move_file(store, layer, other) /> }
    };
    let others = move || LAYERS.into_iter().filter(move |(other, _)| *other != layer);
    let destinations = move || others().map(destination).collect_view();
    view! {
        <section
            class="card settings-file"
            aria-label=file_name(layer)
            on:drop=move |event| opener.open_drop(&event, Some(layer))
        >
            <header>
                <code class="grow">{file_name(layer)}</code>
                <FileDrop label="Drop or choose a file" multiple=true on_files=take />
                <div class="row tight" hidden=is_absent>
                    <CopyButton label="Copy" text=stored />
                    <Button label="Download" icon=Icon::DOWNLOAD on_click=download />
                    <div class="menu-end">
                        <Menu label="Move to">{live(destinations)}</Menu>
                    </div>
                    <IconButton icon=Icon::DELETE label="Remove the file" on_click=remove />
                </div>
            </header>
            <Editor
                label=format!("Text of the {layer} settings")
                text
                on_input
                remarks
                decided
                target
            />
        </section>
        <Ignored layer text=stored />
        <Problems layer problems />
    }
}

/// Moves a settings file to another layer. If that layer has a file, the two are swapped.
fn move_file(store: Store, from: Layer, to: Layer) {
    let done = match store.current().clients().claude_code.files().contains_key(&to) {
        true => format!("Swapped the {from} and {to} settings"),
        false => format!("Moved the file to the {to} settings"),
    };
    store.edit_and_say(&done, |workspace| {
        let config = config(workspace);
        let [moved, displaced] = [from, to].map(|layer| config.text(layer).map(String::from));
        config.set_text(to, moved);
        config.set_text(from, displaced);
    });
    route::go(&settings_href(to, None));
    browser::focus(format!(".layers [href$='{to}']"));
}
