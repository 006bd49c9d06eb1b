//! The Convert page: one client's policy, written for another client, with what that changes.

use leptos::prelude::*;
use toolgate::analysis::convert::{self, Conversion, Request, Shift};
use toolgate::base::{ClientKind, FileId, Problem, Sentence, Steps, secrets, sentence};

use crate::components::{
    Analysis, Button, Choice, Empty, Icon, LinkButton, ListCard, PageHead, Pager, Select, Show,
    call_line, code, code_block, conclusion, download_settings, hint, live, problem, prose,
    transition,
};
use crate::pages::Page;
use crate::route;
use crate::store::{Background, store};

pub static CONVERT: Page = Page {
    slug: "convert",
    label: "Convert",
    is_relevant: || true,
    view: || view! { <Convert /> }.into_any(),
    count: || None,
};

#[component]
fn Convert() -> impl IntoView {
    let store = store();
    let sources = Memo::new(move |_| store.with(|it| it.configured_clients()));
    let (picked_from, picked_to) = (RwSignal::new(None), RwSignal::new(None));
    let from = Memo::new(move |_| pick(picked_from.get(), &sources.read()));
    let targets = Memo::new(move |_| {
        Vec::from_iter(ClientKind::ALL.into_iter().filter(|it| Some(*it) != from.get()))
    });
    let to = Memo::new(move |_| pick(picked_to.get(), &targets.read()));
    let result = Background::new(move |_| {
        let steps = match from.get().zip(to.get()) {
            Some((from, to)) => {
                convert::run(store.evaluator.get(), Request { from, to, is_one_file: false })
            }
            None => Box::new(std::iter::empty()) as Steps<_>,
        };
        (steps, |mut all: Vec<Result<Conversion, Problem>>| all.pop())
    });
    let content = move || match result.get().as_deref().and_then(Option::as_ref) {
        Some(Ok(conversion)) => report(conversion, result.is_busy),
        Some(Err(flaw)) => problem(flaw),
        None => hint("Converting…"),
    };
    let empty = || {
        view! {
            <Empty title="Nothing to convert" meaning="Add the settings of one client first.">
                <LinkButton href="#/claude-code" label="Add settings" />
            </Empty>
        }
    };
    view! {
        <PageHead title="Convert" lead="Write the closest policy for another client. Where it has no equal of a rule, Toolgate chooses the stricter reading." />
        <Show when=move || from.get().is_some() fallback=empty>
            <div class="pair">{client_field("From", sources, from, picked_from)}{client_field("To", targets, to, picked_to)}</div>
            <Analysis is_busy=result.is_busy>{live(content)}</Analysis>
        </Show>
    }
}

/// The client that the visitor picked, or else the first that is possible.
fn pick(picked: Option<ClientKind>, possible: &[ClientKind]) -> Option<ClientKind> {
    picked.filter(|it| possible.contains(it)).or(possible.first().copied())
}

fn client_field(
    label: &'static str,
    possible: Memo<Vec<ClientKind>>,
    value: Memo<Option<ClientKind>>,
    picked: RwSignal<Option<ClientKind>>,
) -> AnyView {
    let choices = Signal::derive(move || {
        possible.read().iter().map(|it| Choice::new(it.slug(), &it.to_string())).collect()
    });
    let value = Signal::derive(move || value.get().map_or("", ClientKind::slug).to_owned());
    view! { <Select label choices value on_change=move |word: String| picked.set(ClientKind::from_word(&word)) /> }.into_any()
}

fn report(conversion: &Conversion, is_busy: RwSignal<bool>) -> AnyView {
    let (store, to, files) = (store(), conversion.to, conversion.files.clone());
    let icon = if conversion.is_as_strict() { Icon::CHECK } else { Icon::ALERT };
    let notes = Sentence::join(conversion.notes(), " ");
    let is_taken = store.with(|it| it.config(to).is_some_and(|it| !it.files().is_empty()));
    let folders = store.with_client(conversion.from, |it| Some(it.folders().clone()));
    let adopt = move |_| {
        store.edit_and_say(&format!("Added the converted settings for {to}"), |workspace| {
            files
                .iter()
                .for_each(|(file, text)| workspace.set_settings_text(file, Some(text.clone())));
            if let Some(([cwd, home], own)) =
                workspace.config_mut(to).map(|it| it.folders_mut()).zip(folders.clone())
            {
                (*cwd, *home) = (Some(own.cwd), Some(own.home));
            }
        });
        route::go("#/compare");
    };
    let adoption = (!is_taken).then(|| view! { <div class="row"><Button label="Add these files to the workspace" kind="primary" disabled=is_busy on_click=adopt /></div> });
    let unknown = Vec::from_iter(
        conversion.unknown.iter().map(|it| view! { <p>{prose(&sentence!("{}", it.text))}</p> }),
    );
    view! {
        {conclusion(icon, conversion.summary())}
        {hint(prose(&notes))}
        {shifts("More permissive", conversion.more_permissive.clone())}
        <ListCard title="Rules that could not be checked" meaning="Toolgate could not try these rules in the other client, so assume that they are lost." count=conversion.unknown.len()>
            {unknown}
        </ListCard>
        {shifts("Stricter", conversion.stricter.clone())}
        {conversion.files.iter().map(|(id, text)| file(id.clone(), text.clone(), is_busy)).collect_view()}
        {adoption}
    }
    .into_any()
}

fn shifts(title: &'static str, all: Vec<Shift>) -> AnyView {
    let count = all.len();
    let pager = Pager::new(6, move || count);
    let row = |shift: &Shift| {
        view! {
            <div class="change">
                {call_line(transition(shift.before, shift.after), &shift.call, false)}
                {hint(prose(&shift.remark()))}
            </div>
        }
    };
    view! {
        <ListCard title count>
            {live(move || pager.of(all.iter()).map(row).collect_view())}
            {pager.controls()}
        </ListCard>
    }
    .into_any()
}

fn file(id: FileId, text: String, is_busy: RwSignal<bool>) -> AnyView {
    let (store, name, shown) =
        (store(), id.short_name(), code_block("Converted file", &secrets::mask(&text)));
    let heading = code(&id.name);
    view! {
        <section class="card stack starter" aria-label=name>
            <div class="row">
                <p class="grow">{heading}</p>
                <Button label="Download" icon=Icon::DOWNLOAD disabled=is_busy on_click=move |_| download_settings(store, &id, &text) />
            </div>
            {shown}
        </section>
    }
    .into_any()
}
