//! The Tidy page: edits that shrink the settings. Those that change no verdict are listed
//! separately.

mod group;

use leptos::prelude::*;
use toolgate::analysis::tidy::{self, Tidy};
use toolgate::base::text::count;

use toolgate::findings::{Finding, Fix};

use super::{Page, has_client};
use crate::components::{
    Analysis, Button, Empty, LinkButton, ListCard, Note, PageHead, ReviewDialog, Show, live,
    settings_downloads,
};
use crate::store::{Background, store};
use group::groups;

pub static PAGE: Page = Page {
    slug: "tidy",
    label: "Tidy",
    is_relevant: has_client,
    view: || view! { <TidyPage /> }.into_any(),
    count: || None,
};

#[component]
fn TidyPage() -> impl IntoView {
    let store = store();
    let result = Background::new(move |_| (tidy::run(store.evaluator.get()), Tidy::new));
    let (review, chosen) = (ReviewDialog::default(), RwSignal::new(Vec::<String>::new()));
    let is_ignored =
        move || store.evaluator.get().chosen_clients().any(|it| !it.ignored_files().is_empty());
    let content = move || {
        let tidy = result.get()?;
        let evaluator = store.current();
        let dropped =
            evaluator.clients().claude_code.rules().iter().filter(|it| it.dropped.is_some());
        let rules = evaluator.clients().iter().map(|it| it.list_rules().len()).sum::<usize>()
            - dropped.count();
        if rules == 0 || *tidy == Tidy::default() {
            return (!is_ignored()).then(|| empty_state(rules));
        }
        let sections = view! {
            {summary_bar(rules, &tidy)}
            {safe(&tidy.safe, result.is_busy)}
            {to_review(&tidy.to_review, chosen, review, result.is_busy)}
        };
        Some(sections.into_any())
    };
    view! {
        <PageHead
            title="Tidy"
            lead="Make your settings shorter. Edits that change no verdict are listed separately from those that might."
        >
            {live(settings_downloads)}
        </PageHead>
        <Show when=is_ignored>
            <Note>
                "One of your files is not read by its client, so it is left out here.  "
                <a href="#/findings">"Repair it first"</a>"."
            </Note>
        </Show>
        <Analysis is_busy=result.is_busy>{live(content)}</Analysis>
        {review.dialog()}
    }
}

fn empty_state(rules: usize) -> AnyView {
    let (title, meaning, link, next) = match rules {
        0 => (
            "No rules to tidy",
            "Add your settings, and see which of their rules can be removed.".to_owned(),
            "#/claude-code",
            "Add settings",
        ),
        _ => (
            "Nothing to tidy",
            format!("Toolgate checked {}, and found none to remove.", count(rules, "rule")),
            "#/goals",
            "Check a goal",
        ),
    };
    view! {
        <Empty title meaning>
            <LinkButton href=link label=next />
        </Empty>
    }
    .into_any()
}

/// Draws a bar of how many rules stay, need review, or can safely be removed.
fn summary_bar(rules: usize, tidy: &Tidy) -> AnyView {
    let (safe, to_review) = (tidy.safe.len(), tidy.to_review.len());
    let parts = [
        ("stay", rules.saturating_sub(safe + to_review), "to keep"),
        ("review", to_review, "to review"),
        ("safe", safe, "can be removed"),
    ];
    let shown = || parts.into_iter().filter(|(_, number, _)| *number > 0);
    let bars = shown()
        .map(|(kind, number, _)| view! { <i class=kind style:flex-grow=number.to_string()></i> });
    let legend = shown().map(|(kind, number, words)| {
        view! {
            <li>
                <i class=kind></i>
                {format!("{number} {words}")}
            </li>
        }
    });
    let outcome = match safe {
        0 => format!("None of the {} can be removed without a review.", count(rules, "rule")),
        _ => format!(
            "{} can become {}, and no verdict changes.",
            count(rules, "rule"),
            rules.saturating_sub(safe)
        ),
    };
    view! {
        <div class="card stack shares">
            <p role="status" aria-label="Summary">
                {outcome}
            </p>
            <div class="share-bar" aria-hidden="true">
                {bars.collect_view()}
            </div>
            <ul class="row hint">{legend.collect_view()}</ul>
        </div>
    }
    .into_any()
}

fn safe(findings: &[Finding], is_busy: RwSignal<bool>) -> Option<AnyView> {
    let (store, fix, rules) = (store(), Fix::all(findings), count(findings.len(), "rule"));
    let label = format!("Remove {rules}");
    let remove = move |_| {
        let shown = &store.current().workspace;
        match shown.with_fix(&fix) {
            Some(tidied) => store.apply_fix(&format!("Removed {rules}"), shown, tidied),
            None => store.say(
                "Nothing was changed, because the settings were edited in the meantime. Try again.",
            ),
        }
    };
    let action =
        view! { <Button label kind="primary" disabled=is_busy on_click=remove /> }.into_any();
    let meaning = "Each of these rules has no effect, or repeats another rule.";
    let (count, list) = (findings.len(), groups(findings, None));
    (count > 0).then(|| {
        view! {
            <ListCard title="Changes no verdict" meaning count action>
                {list}
            </ListCard>
        }
        .into_any()
    })
}

fn to_review(
    findings: &[Finding],
    chosen: RwSignal<Vec<String>>,
    review: ReviewDialog,
    is_busy: RwSignal<bool>,
) -> Option<AnyView> {
    let all = findings.to_vec();
    let picked = Signal::derive(move || {
        all.iter().filter(|it| chosen.read().contains(&it.key)).cloned().collect::<Vec<_>>()
    });
    let label = Signal::derive(move || match picked.read().len() {
        0 => "Review…".to_owned(),
        number => format!("Review {}…", count(number, "edit")),
    });
    let disabled = Signal::derive(move || is_busy.get() || picked.read().is_empty());
    let open = move |_| review.fix(Fix::all(&picked.get_untracked()));
    let action = view! { <Button label disabled on_click=open /> }.into_any();
    let meaning = "Tick the ones that you want. You see their effect before anything changes.";
    let (count, list) = (findings.len(), groups(findings, Some(chosen)));
    (count > 0).then(|| {
        view! {
            <ListCard title="May change a verdict" meaning count action>
                {list}
            </ListCard>
        }
        .into_any()
    })
}
