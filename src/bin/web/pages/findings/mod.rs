//! The Findings page: lint results for the gate and for Claude Code's settings, most serious first.

mod row;

use leptos::prelude::*;
use toolgate::base::text;
use toolgate::findings::{Finding, Fix, Severity};

use super::{Count, Page};
use crate::browser;
use crate::components::{
    Analysis, Button, Disclosure, Empty, For, Icon, LinkButton, ListCard, PageHead, Pager,
    ReviewDialog, Show, effect, live, marked_up, prose, settings_downloads, severity_tag,
};
use crate::store::{lint_report, store};
use row::finding_row;

pub static PAGE: Page = Page {
    slug: "findings",
    label: "Findings",
    group: "Check",
    icon: Icon::ALERT,
    view: || view! { <Findings /> }.into_any(),
    count: || {
        let report = lint_report().get()?;
        let serious = report.open.len() - report.count(Severity::Note);
        (serious > 0).then(|| Count { text: serious.to_string(), urgent: true })
    },
};

const SHOWN_AT_FIRST: usize = 3;

#[component]
fn Findings() -> impl IntoView {
    let (store, report) = (store(), lint_report());
    let review = ReviewDialog::default();
    let groups = Memo::new(move |_| {
        report.get().map_or_else(Vec::new, |it| {
            it.groups().filter_map(|group| Some(name(group.first()?))).collect()
        })
    });
    let summary = move || report.get().map_or("Checking…".to_owned(), |report| report.summary());
    let is_empty = move || report.get().is_some_and(|report| report.open.is_empty());
    effect(move || {
        if store.route.read().detail.is_some() && !groups.read().is_empty() {
            browser::focus("main .target");
        }
    });
    view! {
        <PageHead title="Findings" lead="Rules that do nothing, or protect less than they seem to.">
            {live(settings_downloads)}
        </PageHead>
        <Analysis is_busy=report.is_busy>
            <p class="summary" role="status" aria-label="Summary">
                {live(summary)}
            </p>
            <Show when=is_empty>
                <Empty
                    title="Nothing to fix"
                    meaning="No lint found a fault. That is not a proof: a never test gives one."
                >
                    <LinkButton href="#/tests" label="Write a never test" />
                </Empty>
            </Show>
            <For each=move || groups.get() key=String::clone let:name>
                <Group name review />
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
fn Group(name: String, review: ReviewDialog) -> impl IntoView {
    let (store, report, group) = (store(), lint_report(), StoredValue::new(name.clone()));
    let findings = Memo::new(move |_| {
        let report = report.get().unwrap_or_default();
        let own =
            report.groups().find(|group| group.first().is_some_and(|it| self::name(it) == name));
        own.unwrap_or_default().to_vec()
    });
    let Some(Finding { lint, severity, .. }) = findings.read_untracked().first().cloned() else {
        return ().into_any();
    };
    let is_first = untrack(|| report.get())
        .is_some_and(|it| it.open.first().is_some_and(|it| it.lint == lint));
    let target = untrack(|| findings.read().iter().position(|it| store.is_target(&it.key)));
    let is_open = RwSignal::new(severity != Severity::Note || is_first || target.is_some());
    let total = move || findings.read().len();
    let wants_all = RwSignal::new(target >= Some(SHOWN_AT_FIRST));
    // A "Show all" button that hid only one finding would take as much room as that finding.
    let shows_all = move || wants_all.get() || total() <= SHOWN_AT_FIRST + 1;
    let pager = Pager::new(25, total);
    pager.turn_to(target.unwrap_or_default());
    let rows = move || {
        let (findings, most) =
            (findings.read(), if shows_all() { usize::MAX } else { SHOWN_AT_FIRST });
        pager
            .of(findings.iter())
            .take(most)
            .map(|finding| finding_row(finding, review))
            .collect_view()
    };
    let fixable = move || findings.read().iter().filter(|finding| finding.fix.is_some()).count();
    let fix_all = move |_| review.fix(Fix::all(&findings.read_untracked()));
    let show_all = move |_| {
        wants_all.set(true);
        // The button disappears, so move the focus to the first row that it revealed.
        let (group, row) = (group.get_value(), SHOWN_AT_FIRST + 1);
        browser::focus(format!("[data-group='{group}'] article:nth-of-type({row})"));
    };
    let more = move || match shows_all() {
        true => pager.controls(),
        false => {
            let label = format!("Show all {}", total());
            view! {
                <div>
                    <Button
                        label
                        icon=Icon::EXPAND
                        kind="quiet"
                        on_click=show_all
                    />
                </div>
            }
            .into_any()
        }
    };
    view! {
        <section
            class="card list finding-group"
            data-group=group.get_value()
            aria-label=format!("{}: {}", severity.as_str(), lint.title)
        >
            <div class="list-head">
                <div class="row">
                    <h2 class="grow">
                        <Disclosure is_open>
                            {severity_tag(severity)}
                            <span>
                                {marked_up(lint.title)}" "<span class="tag">{live(total)}</span>
                            </span>
                        </Disclosure>
                    </h2>
                    <Show when=move || { is_open.get() && fixable() > 1 }>
                        <Button
                            label=Signal::derive(move || format!("Fix all {}…", fixable()))
                            disabled=report.is_busy
                            on_click=fix_all
                        />
                    </Show>
                </div>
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
    let (store, report) =
        (store(), lint_report().get().filter(|report| !report.accepted.is_empty())?);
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
    Some(view! { <ListCard title="Accepted" count>{rows}</ListCard> }.into_any())
}
