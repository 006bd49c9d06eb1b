//! One settings file on the Files tab: the link that selects it, its editor and its actions.

use leptos::prelude::*;
use toolgate::base::{ClientKind, FileId, text};

use super::editor::Editor;
use super::problems::{LineProblem, Problems, line_problems};
use crate::components::{
    Button, CopyButton, FileDrop, Icon, IconButton, Menu, download_settings, live,
};
use crate::route::settings_href;
use crate::store::{FileOpener, Store, lint_run, store};
use crate::{browser, route};

/// The name of the file that the URL points at, and the line, if it names one.
pub fn pointed_at(store: Store) -> (String, Option<usize>) {
    let detail = store.route.read().detail.clone().unwrap_or_default();
    let with_line = detail
        .rsplit_once(':')
        .and_then(|(name, line)| Some((name.to_owned(), Some(line.parse().ok()?))));
    with_line.unwrap_or((detail, None))
}

/// `state` is what the client makes of the file, in words and as a name for the stylesheet.
pub fn file_tab(
    file: FileId,
    name: &str,
    state: Memo<(String, &'static str)>,
    is_open: Signal<bool>,
) -> AnyView {
    let opener = expect_context::<FileOpener>();
    view! {
        <a
            href=settings_href(&file, None)
            aria-current=move || is_open.get().then_some("true")
            data-state=move || state.get().1
            on:drop=move |event| opener.open_drop(&event, Some(file.clone()))
        >
            <b>{text::visible(name)}</b>
            " "
            <span>{live(move || state.get().0)}</span>
        </a>
    }
    .into_any()
}

/// `destinations` are the places that the file can be moved to, each with its label. The children
/// are shown between the editor and the list of problems.
#[component]
pub fn OpenFile(
    file: FileId,
    destinations: Vec<(FileId, String)>,
    placeholder: &'static str,
    children: Children,
) -> impl IntoView {
    let (store, opener) = (store(), expect_context::<FileOpener>());
    let (name, label, file) = (text::visible(&file.name), file.label(), StoredValue::new(file));
    let stored = Memo::new(move |_| store.with(|it| it.settings_text(&file.read_value())));
    let exact = Signal::derive(move || stored.get().unwrap_or_default());
    let text = Memo::new(move |_| exact.get().replace("\r\n", "\n").replace('\r', "\n"));
    let findings = lint_run();
    let problems = Memo::new(move |_| {
        let report = &findings.get().unwrap_or_default().report;
        store.with_claude_code(|client| {
            line_problems(client, &report.open, &file.read_value(), &text.read())
        })
    });
    let remarks = Memo::new(move |_| problems.read().iter().map(LineProblem::remark).collect());
    let decided = Memo::new(move |_| {
        let trace = store.trace.get().ok().filter(|_| store.preview.read().is_none());
        let rules = trace.iter().flat_map(|trace| trace.client_rules());
        let own = rules.filter(|rule| rule.file() == Some(&file.read_value()));
        own.filter_map(|rule| Some((rule.line()?, rule.list))).collect()
    });
    let on_input = Callback::new(move |typed: String| {
        let (file, before) = (file.get_value(), stored.get_untracked());
        let has_crlf = before.as_ref().is_some_and(|it| it.contains("\r\n"));
        let typed = if has_crlf { typed.replace('\n', "\r\n") } else { typed };
        // Claude Code's layers are always listed. Any other file would vanish while it is edited.
        let typed =
            Some(typed).filter(|it| !it.is_empty() || file.client != ClientKind::ClaudeCode);
        store.edit_typing(&format!("Edit the {}", file.label()), |it| {
            it.set_settings_text(&file, typed)
        });
        if before.is_none() {
            store.ensure_call_uses(file.client);
        }
    });
    let take = move |files| opener.open_files(files, Some(file.get_value()));
    let download = move |_| download_settings(store, &file.get_value(), &exact.get_untracked());
    let remove = move |_| {
        let file = file.get_value();
        store.edit_and_say(&format!("Removed the {}", file.label()), |it| {
            it.set_settings_text(&file, None)
        });
    };
    let destination = move |(other, label): (FileId, String)| {
        view! { <Button label on_click=move |_| move_file(store, &file.get_value(), &other) /> }
    };
    let has_no_destination = destinations.is_empty();
    let destinations = destinations.into_iter().map(destination).collect_view();
    let target = Signal::derive(move || pointed_at(store).1);
    view! {
        <section
            class="card settings-file"
            aria-label=name.clone()
            on:drop=move |event| opener.open_drop(&event, Some(file.get_value()))
        >
            <header>
                <code class="grow">{name.clone()}</code>
                <FileDrop label="Drop or choose a file" multiple=true on_files=take />
                <div class="row tight" hidden=move || stored.read().is_none()>
                    <CopyButton label="Copy" text=exact />
                    <Button label="Download" icon=Icon::DOWNLOAD on_click=download />
                    <div class="menu-end" hidden=has_no_destination>
                        <Menu label="Move to">{destinations}</Menu>
                    </div>
                    <IconButton icon=Icon::DELETE label="Remove the file" on_click=remove />
                </div>
            </header>
            <Editor label=format!("Text of the {label}") placeholder text on_input remarks decided target />
        </section>
        {children()}
        <Problems file=file.get_value() problems />
    }
}

/// Moves a settings file to another place. If that place has a file, the two are swapped.
fn move_file(store: Store, from: &FileId, to: &FileId) {
    let done = match store.current().workspace.settings_text(to) {
        Some(_) => format!("Swapped the {} and the {}", from.label(), to.label()),
        None if to.client == ClientKind::ClaudeCode => {
            format!("Moved the file to the {}", to.label())
        }
        None => format!("Moved the file to {}", to.short_name()),
    };
    store.edit_and_say(&done, |workspace| {
        let [moved, displaced] = [from, to].map(|file| workspace.settings_text(file));
        workspace.set_settings_text(to, moved);
        workspace.set_settings_text(from, displaced);
    });
    let link = settings_href(to, None);
    route::go(&link);
    browser::focus(format!(".layers [href=\"{link}\"]"));
}
