//! The trace: each check that the call went through, and each rule that the policy step considered.

use leptos::prelude::*;
use toolgate::base::{Step, StepReport, text};
use toolgate::gate::explain::policy::{ConstraintReport, Pass, RuleReport, RuleStatus};
use toolgate::gate::policy::Evaluation;

use super::Explained;
use crate::components::{Button, Icon, code, live, prose, verdict_badge, verdict_icon};
use crate::route::{href, rule_href};
use crate::store::{DecidedCall, store};

const FIRST_RULES: usize = 6;
const MORE_RULES: usize = 50;

#[component]
pub fn Steps(explained: Explained) -> impl IntoView {
    let store = store();
    let rules_shown = RwSignal::new(FIRST_RULES);
    live(move || {
        let (trace, (_, explanation)) = (store.trace.get().ok()?, explained.get()?);
        let step = |report: &StepReport| {
            let (step, decided) = (report.step, report.step == explanation.decided_by);
            let detail = match step {
                Step::Client => store.second_module.get().map(|it| (it.client_step)(store, &trace)),
                Step::Policy => Some(passes(&trace, rules_shown)),
                _ => None,
            };
            let name = match link(&trace, step) {
                Some(link) => view! {
                    <a class="step-name" href=link>
                        {step.label()}
                    </a>
                }
                .into_any(),
                None => view! { <span class="step-name">{step.label()}</span> }.into_any(),
            };
            view! {
                <li
                    class="step"
                    data-verdict=report.verdict.map(|verdict| verdict.as_str())
                    aria-current=decided.then_some("step")
                >
                    {report.verdict.map_or(Icon::SKIPPED, verdict_icon).view()}
                    {name}
                    <span>{prose(&report.text)}</span>
                    {detail}
                </li>
            }
        };
        let steps = explanation.steps.iter().map(step).collect_view();
        Some(view! {
            <ol class="steps" aria-label="Trace">
                {steps}
            </ol>
        })
    })
}

/// Returns a link to the agent, token, tool or rule that a step is about.
fn link(trace: &DecidedCall, step: Step) -> Option<String> {
    if step == Step::Client {
        return super::client::link(trace);
    }
    let (evaluator, gate) = (&trace.evaluator, trace.decision.gate.as_ref()?);
    let identity = gate.identity.and_then(|id| evaluator.gate.directory.get(id));
    let entry = gate.tool.and_then(|id| evaluator.gate.catalog.get(id));
    Some(match step {
        Step::Identity | Step::Scope => match identity.map(|it| (it, it.hops.first())) {
            Some((_, Some(token))) => href("delegation", &token.id),
            Some((identity, None)) => href("agents", &identity.holder.id),
            None => "#/agents".to_owned(),
        },
        Step::Tool | Step::Schema | Step::RateLimit => {
            href("catalog", entry.map_or("", |entry| &entry.full_name))
        }
        Step::Policy => {
            href("rules", &trace.decision.rule.map(|id| id.to_string()).unwrap_or_default())
        }
        _ => return None,
    })
}

/// Lists the rules that were considered. The policy makes one pass for each agent in a token's
/// chain.
fn passes(trace: &DecidedCall, rules_shown: RwSignal<usize>) -> AnyView {
    let Some(traced) = trace.traced().gate() else { return ().into_any() };
    let passes = traced.passes();
    let pass = |pass: &Pass<'_>| {
        // Always show the deciding rule, even if it is past the limit.
        let limit = rules_shown.get();
        let rules = pass.rules.iter().enumerate();
        let shown =
            rules.filter(|(i, (position, ..))| *i < limit || pass.run.rule == Some(*position));
        let shown: Vec<_> = shown
            .map(|(_, (position, rule, status))| {
                let decided = pass.decided && pass.run.rule == Some(*position);
                rule_view(traced.rule_report(rule, *status), decided)
            })
            .collect();
        let hidden = pass.rules.len() - shown.len();
        let more = (hidden > 0).then(|| {
            let label = format!("Show more ({} hidden)", text::count(hidden, "rule"));
            view! { <Button label kind="quiet" on_click=move |_| *rules_shown.write() += MORE_RULES /> }
        });
        let heading = (passes.len() > 1).then(|| {
            view! { <p class="pass-name">"For "{code(&pass.agent.id)}{verdict_badge(pass.run.verdict)}</p> }
        });
        let rules = (!shown.is_empty()).then(|| view! { <ul>{shown}</ul> });
        view! { <div class="pass">{heading}{rules}{more}</div> }
    };
    passes.iter().map(pass).collect_view().into_any()
}

fn rule_view(report: RuleReport, decided: bool) -> AnyView {
    let RuleReport { rule, effect, status, text, constraints } = report;
    let is_idle = matches!(status, RuleStatus::AnotherAgents | RuleStatus::NotConsulted);
    let constraint = |ConstraintReport { outcome, text, .. }| {
        let (icon, word) = match outcome {
            Evaluation::Held => (Icon::CHECK, "true"),
            Evaluation::Violated => (Icon::CLOSE, "false"),
            Evaluation::Unevaluable => (Icon::ALERT, "cannot be evaluated"),
        };
        view! {
            <p class="constraint">
                {icon.view()}<span>
                    <b>{word}</b>
                    ": "
                    {prose(&text)}
                </span>
            </p>
        }
    };
    view! {
        <li class="traced-rule" class:idle=is_idle class:decided=decided>
            <div class="row">
                <a href=rule_href(rule)>{format!("rule {rule}")}</a>
                {verdict_badge(effect)}
                <span class="status">{status.label()}</span>
            </div>
            <p>{prose(&text)}</p>
            {constraints.into_iter().map(constraint).collect_view()}
        </li>
    }
    .into_any()
}
