//! The Findings page: lint results for the gate and for the clients' settings, most serious first.

mod exposure;
mod fixing;
mod row;

use leptos::prelude::*;
use toolgate::base::text;
use toolgate::findings::{Finding, Severity};

use super::{Count, Page};
use crate::browser;
use crate::components::{
    Analysis, Button, Disclosure, Empty, For, LinkButton, ListCard, PageHead, ReviewDialog,
    ShortList, Show, effect, live, marked_up, prose, settings_downloads, severity_tag,
};
use crate::store::{lint_run, store};
use fixing::CheckedFixes;
use row::finding_row;

pub static PAGE: Page = Page {
    slug: "findings",
    label: "Findings",
    is_relevant: || true,
    view: || view! { <Findings /> }.into_any(),
    count: || {
        let report = &lint_run().get()?.report;
        let serious = report.open.len() - report.count(Severity::Note);
        (serious > 0).then(|| Count { text: serious.to_string(), urgent: true })
    },
};

const SHOWN_AT_FIRST: usize = 3;

#[component]
fn Findings() -> impl IntoView {
    let (store, lints) = (store(), lint_run());
    let (review, fixes) = (ReviewDialog::default(), CheckedFixes::start());
    let groups = Memo::new(move |_| {
        lints.get().map_or_else(Vec::new, |it| {
            it.report.groups().filter_map(|group| Some(name(group.first()?))).collect()
        })
    });
    let summary = move || lints.get().map_or("Checking…".to_owned(), |it| it.report.summary());
    let is_empty = move || lints.get().is_some_and(|it| it.report.open.is_empty());
    effect(move || {
        if store.route.read().detail.is_some() && !groups.read().is_empty() {
            browser::focus("main .target");
        }
    });
    view! {
        <PageHead
            title="Findings"
            lead="Rules that allow too much, protect too little, or do nothing."
        >
            {live(settings_downloads)}
            <fixing::FixButton fixes review />
        </PageHead>
        <Analysis is_busy=lints.is_busy>
            {live(move || exposure::summary(&lints.get()?.exposures))}
            <p class="summary" role="status" aria-label="Summary">
                {live(summary)}
            </p>
            <Show when=is_empty>
                <Empty
                    title="Nothing to fix"
                    meaning="Toolgate found none of the mistakes that it knows. That does not prove that the policy is safe. For a proof, write a test."
                >
                    <LinkButton href="#/tests" label="Go to Tests" />
                </Empty>
            </Show>
            <For each=move || groups.get() key=String::clone let:name>
                <Group name fixes review />
            </For>
            {live(accepted)}
        </Analysis>
        {review.dialog()}
    }
}

fn name(finding: &Finding) -> String {
    format!("{} {}", finding.severity.as_str(), finding.lint.code)
}

/// The findings of one lint and severity.
#[component]
fn Group(name: String, fixes: CheckedFixes, review: ReviewDialog) -> impl IntoView {
    let (store, lints, group) = (store(), lint_run(), name.clone());
    let findings = Memo::new(move |_| {
        let report = &lints.get().unwrap_or_default().report;
        let own =
            report.groups().find(|group| group.first().is_some_and(|it| self::name(it) == name));
        own.unwrap_or_default().to_vec()
    });
    let Some(Finding { lint, severity, .. }) = findings.read_untracked().first().cloned() else {
        return ().into_any();
    };
    let is_first = untrack(|| lints.get())
        .is_some_and(|it| it.report.open.first().is_some_and(|it| it.lint == lint));
    let target = untrack(|| findings.read().iter().position(|it| store.is_target(&it.key)));
    let is_open = RwSignal::new(severity != Severity::Note || is_first || target.is_some());
    let total = move || findings.read().len();
    let list = ShortList::new(SHOWN_AT_FIRST, Signal::derive(total));
    list.reveal(target.unwrap_or_default());
    let rows =
        move || list.of(&findings.read()).map(|it| finding_row(it, fixes, review)).collect_view();
    let selector = StoredValue::new(format!("[data-group='{group}'] article"));
    let more = move || list.controls(&selector.read_value());
    view! {
        <section
            class="card list finding-group"
            data-group=group
            aria-label=format!("{}: {}", severity.as_str(), lint.title)
        >
            <div class="list-head">
                <h2>
                    <Disclosure is_open>
                        {severity_tag(severity)}
                        <span>
                            {marked_up(lint.title)}" "<span class="tag">{live(total)}</span>
                        </span>
                    </Disclosure>
                </h2>
                <p class="hint" hidden=move || !is_open.get()>
                    {marked_up(lint.why)}
                </p>
            </div>
            {live(move || is_open.get().then(|| (live(rows), live(more))))}
        </section>
    }
    .into_any()
}

fn accepted() -> Option<AnyView> {
    let (store, lints) = (store(), lint_run().get().filter(|it| !it.report.accepted.is_empty())?);
    let report = &lints.report;
    let rows = report.accepted.iter().map(|(finding, reason)| {
        let accepted = finding.clone();
        let reopen = move |_| {
            store.edit_and_say("Reopened the finding", |it| {
                it.accepted.retain(|it| !accepted.has_key(&it.finding))
            })
        };
        view! {
            <div class="row">
                <div class="grow">
                    <p>{prose(&finding.message)}</p>
                    <p class="hint">{text::visible(&text::shorten(reason, 300))}</p>
                </div>
                <Button label="Reopen" kind="quiet" on_click=reopen />
            </div>
        }
    });
    let (count, rows) = (report.accepted.len(), rows.collect_view());
    Some(
        view! {
            <ListCard title="Accepted" count>
                {rows}
            </ListCard>
        }
        .into_any(),
    )
}
