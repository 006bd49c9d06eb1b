//! One cell of the matrix: an example of each outcome, and the rules that take part.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::matrix::{self, CellExample};
use toolgate::decision::Evaluator;
use toolgate::gate::catalog::ToolId;
use toolgate::gate::identity::IdentityId;

use crate::components::{call_line, code, live, prose, rule_link, verdict_badge};
use crate::store::Background;

const MOST_RULES: usize = 12;

#[component]
pub fn Detail(evaluator: Arc<Evaluator>, row: usize, column: usize) -> impl IntoView {
    let (tool, identity) = (
        evaluator.gate.catalog.get(ToolId(row))?,
        evaluator.gate.directory.get(IdentityId(column))?,
    );
    let named = evaluator.gate.policy.rules_naming(tool).map(|(_, rule)| rule);
    let rules: Vec<_> = named
        .filter(|rule| identity.agents.iter().any(|agent| rule.covers_agent(&agent.id)))
        .collect();
    let more =
        (rules.len() > MOST_RULES).then(|| format!("And {} more. ", rules.len() - MOST_RULES));
    let defaults = identity.agents.iter().map(|agent| {
        view! {
            {verdict_badge(agent.default_mode)}
            {code(&agent.id)}
        }
    });
    let owned = evaluator.clone();
    let outcomes = Background::new(move |now| {
        (
            matrix::examples(owned.clone(), IdentityId(column), ToolId(row), now),
            |found: Vec<CellExample>| found,
        )
    });
    let examples = move || {
        let outcomes = outcomes.get().unwrap_or_default();
        let each = outcomes.iter().map(|outcome| {
            view! {
                {call_line(verdict_badge(outcome.verdict), &outcome.call, true)}
                <p class="hint">{prose(&outcome.why)}</p>
            }
        });
        each.collect_view()
    };
    Some(view! {
        <section class="stack cell-detail" aria-label="Examples and rules">
            <div class="stack tight">{live(examples)}</div>
            <div class="stack tight">
                {rules.into_iter().take(MOST_RULES).map(rule_link).collect_view()}
            </div>
            <p class="row tight hint">
                {more}"If no rule matches, the default mode decides:"{defaults.collect_view()}
            </p>
        </section>
    })
}
