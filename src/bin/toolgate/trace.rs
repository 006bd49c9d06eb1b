//! A decision and its trace, for a terminal or as JSON.

use std::io;

use serde_json::{Value, json};
use toolgate::base::text;
use toolgate::base::verdict::Verdict;
use toolgate::decision::explain::{Step, Traced};
use toolgate::gate::explain::policy::{Pass, RuleStatus};
use toolgate::gate::policy::Outcome;

use crate::output::{BOLD, DIM, Output, colour, paint, prose};
use crate::trace_client;

pub fn print(traced: &Traced<'_>, with_trace: bool, output: &mut Output) -> io::Result<()> {
    let decision = traced.decision;
    if output.wants_json {
        let mut answer = json!({
            "decision": decision.verdict,
            "reason": decision.reason,
            "rule": decision.rule,
            "client": decision.client.as_ref().map(|ruling| ruling.outcome.as_str()),
        });
        if let (true, Some(answer)) = (with_trace, answer.as_object_mut()) {
            answer.insert("trace".into(), trace_json(traced));
        }
        return output.json_line(&answer);
    }
    let explanation = traced.explain();
    let word = paint(colour(decision.verdict), format!("{:5}", decision.verdict).to_uppercase());
    let reason = paint(DIM, format!("({})", decision.reason));
    output.line(format!("{word} {} {reason}", prose(&explanation.headline)))?;
    if !with_trace {
        return Ok(());
    }
    if let Some(remedy) = &explanation.remedy {
        output.line(format!("      {}", prose(remedy)))?;
    }
    output.line("")?;
    for step in &explanation.steps {
        let label = format!("{:11}", step.step.label());
        output.line(match step.verdict {
            Some(verdict) => {
                format!("  {} {}{}", mark(verdict), paint(BOLD, label), prose(&step.text))
            }
            None => paint(DIM, format!("  · {label}{}", step.text)),
        })?;
        if step.step == Step::Client {
            trace_client::print(traced, output)?;
        }
        if step.step == Step::Person {
            trace_client::print_advice(traced, output)?;
        }
        if step.step == Step::Policy {
            let passes = traced.passes();
            passes
                .iter()
                .try_for_each(|pass| print_pass(traced, pass, passes.len() > 1, output))?;
        }
    }
    output.line("")
}

pub fn mark(verdict: Verdict) -> String {
    let symbol = match verdict {
        Verdict::Allow => '✓',
        Verdict::Ask => '?',
        Verdict::Deny => '✗',
    };
    paint(colour(verdict), symbol)
}

fn print_pass(
    traced: &Traced<'_>,
    pass: &Pass<'_>,
    named: bool,
    output: &mut Output,
) -> io::Result<()> {
    if named {
        let verdict = paint(colour(pass.run.verdict), pass.run.verdict);
        output.line(format!("      as {}: {verdict}", text::visible(&pass.agent.id)))?;
    }
    for (_, rule, status) in &pass.rules {
        let report = traced.rule_report(rule, *status);
        let style = if matches!(status, RuleStatus::Matched | RuleStatus::FailedClosed) {
            BOLD
        } else {
            DIM
        };
        let head = paint(style, format!("rule {:<3} {:16}", rule.id, status.label()));
        let effect = paint(colour(rule.effect), rule.effect);
        output.line(format!("        {head}{effect} {}", prose(&report.text)))?;
        for constraint in &report.constraints {
            let outcome = match constraint.outcome {
                Outcome::Held => "held",
                Outcome::Violated => "violated",
                Outcome::Unevaluable => "unevaluable",
            };
            output.line(format!("{:19}{outcome:14}{}", "", prose(&constraint.text)))?;
        }
    }
    Ok(())
}

fn trace_json(traced: &Traced<'_>) -> Value {
    let explanation = traced.explain();
    let pass_json = |pass: Pass<'_>| {
        let rules = pass.rules.iter().map(|(_, rule, status)| traced.rule_report(rule, *status));
        json!({"agent": pass.agent.id, "verdict": pass.run.verdict, "rules": rules.collect::<Vec<_>>()})
    };
    json!({
        "headline": explanation.headline,
        "remedy": explanation.remedy,
        "decided_by": explanation.decided_by,
        "steps": explanation.steps,
        "client": traced.client_report(),
        "advice": traced.advice(),
        "policy": traced.passes().into_iter().map(pass_json).collect::<Vec<_>>(),
    })
}
