//! One rule in the list.

use leptos::prelude::*;
use toolgate::base::text;
use toolgate::gate::explain::rule::subject;
use toolgate::gate::policy::{Rule, RuleId};

use super::editing::RuleEditorState;
use super::editor::RuleEditor;
use super::form::RuleForm;
use crate::browser;
use crate::components::constraints::Conditions;
use crate::components::{Icon, IconButton, Show, live, place, prose, severity_tag, verdict_badge};
use crate::route::href;
use crate::store::{lint_run, store, test_run};

const LISTED_FINDINGS: usize = 3;

/// `shown` holds the rules on screen, each with its index in evaluation order.
#[component]
pub fn RuleRow(
    id: RuleId,
    shown: Memo<Vec<(usize, Rule)>>,
    deciding: Memo<Option<RuleId>>,
    total: Memo<usize>,
) -> impl IntoView {
    let (store, editing) = (store(), expect_context::<RuleEditorState>());
    let placed = Memo::new(move |_| shown.read().iter().find(|(_, rule)| rule.id == id).cloned());
    let position = move || placed.read().as_ref().map_or(0, |(position, _)| *position);
    let decided = Memo::new(move |_| deciding.get() == Some(id));
    let is_edited = move || editing.rule() == Some(id);
    let unreached = move || is_unreached(id).then_some(" · not covered by a test");
    let words = move || {
        let (_, rule) = placed.get()?;
        let note = rule
            .note
            .as_deref()
            .map(|note| format!(" · {}", text::visible(&text::shorten(note, 300))));
        Some(view! {
            {verdict_badge(rule.effect)}
            <div class="grow">
                <p>{prose(&subject(&rule))}</p>
                <p class="hint">
                    {format!("rule {id} · priority {}", rule.priority)}{note}{live(unreached)}
                </p>
                {live(move || finding_links(id))}
            </div>
        })
    };
    let move_by = move |steps: isize, direction: &str| {
        let to = position().saturating_add_signed(steps);
        store.edit("Move a rule", |workspace| workspace.move_rule(id, to));
        browser::focus(format!(
            "[aria-label='Move rule {id} {direction}']:enabled, [aria-label='Rule {id}']:has(:disabled) [aria-label^=Edit]"
        ));
    };
    let edit = move |_| {
        _ = placed
            .get_untracked()
            .map(|(_, rule)| editing.open(RuleForm::of(&rule), Conditions::of(&rule.constraints)))
    };
    let delete = move |_| {
        store.edit_and_say(&format!("Deleted rule {id}"), |w| w.delete_rules(|rule| rule.id == id));
    };
    let summary = move || {
        view! {
            <div class="rule-line">
                {live(words)}
                <Show when=move || decided.get()>
                    <span class="tag accent">"decided"</span>
                </Show>
                <div class="rule-actions">
                    <IconButton
                        icon=Icon::UP
                        label=format!("Move rule {id} up")
                        disabled=Signal::derive(move || position() == 0)
                        on_click=move |_| move_by(-1, "up")
                    />
                    <IconButton
                        icon=Icon::DOWN
                        label=format!("Move rule {id} down")
                        disabled=Signal::derive(move || position() + 1 == total.get())
                        on_click=move |_| move_by(1, "down")
                    />
                    <IconButton icon=Icon::EDIT label=format!("Edit rule {id}") on_click=edit />
                    <IconButton
                        icon=Icon::DELETE
                        label=format!("Delete rule {id}")
                        on_click=delete
                    />
                </div>
            </div>
        }
    };
    view! {
        <li
            class="rule"
            class:decided=decided
            class:editor=is_edited
            class:target=move || store.is_target(&id.to_string())
            tabindex="-1"
            aria-label=format!("Rule {id}")
        >
            <Show when=is_edited fallback=summary>
                <RuleEditor />
            </Show>
        </li>
    }
}

/// Lists a rule's open findings, each as a link to the Findings page.
fn finding_links(id: RuleId) -> AnyView {
    let report = &lint_run().get().unwrap_or_default().report;
    let own = report.open.iter().filter(|finding| finding.rule() == Some(id));
    let more = own.clone().nth(LISTED_FINDINGS).map(|next| {
        let words = format!("and {} more", own.clone().count() - LISTED_FINDINGS);
        place(href("findings", &next.key), words)
    });
    let links = own.take(LISTED_FINDINGS).map(|finding| {
        view! {
            <a class="rule-finding" href=href("findings", &finding.key)>
                {severity_tag(finding.severity)}
                <span>{prose(&finding.message)}</span>
            </a>
        }
    });
    (links.collect_view(), more).into_any()
}

/// Whether no test reaches the rule. With no tests at all this returns false, to avoid marking
/// every rule.
fn is_unreached(id: RuleId) -> bool {
    test_run()
        .get()
        .is_some_and(|run| !run.tests.is_empty() && run.report.unreached_rules.contains(&id))
}
