//! A decision and its trace, for a terminal or as JSON.

use std::io;

use toolgate::base::{Step, Verdict, text};
use toolgate::decision::Traced;
use toolgate::gate::explain::TracedGate;
use toolgate::gate::explain::policy::{Pass, RuleStatus};
use toolgate::gate::policy::Evaluation;

use crate::output::{BOLD, DIM, Output, colour, paint, prose};
use crate::trace_client;

pub fn print(traced: &Traced<'_>, with_trace: bool, output: &mut Output) -> io::Result<()> {
    let decision = traced.decision;
    if output.wants_json {
        return output.json_line(&traced.report(with_trace));
    }
    let explanation = traced.explain();
    let word = paint(colour(decision.verdict), format!("{:5}", decision.verdict).to_uppercase());
    let reason = paint(DIM, format!("({})", decision.reason));
    writeln!(output, "{word} {} {reason}", prose(&explanation.headline))?;
    if !with_trace {
        return Ok(());
    }
    if let Some(remedy) = &explanation.remedy {
        writeln!(output, "      {}", prose(remedy))?;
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
        if let Some(gate) = traced.gate().filter(|_| step.step == Step::Policy) {
            let passes = gate.passes();
            passes.iter().try_for_each(|pass| print_pass(&gate, pass, passes.len() > 1, output))?;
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

/// Prints the rules that were tried for one agent. With `named`, the agent's name comes first.
fn print_pass(
    gate: &TracedGate<'_>,
    pass: &Pass<'_>,
    named: bool,
    output: &mut Output,
) -> io::Result<()> {
    if named {
        let verdict = paint(colour(pass.run.verdict), pass.run.verdict);
        writeln!(output, "      as {}: {verdict}", text::visible(&pass.agent.id))?;
    }
    for (_, rule, status) in &pass.rules {
        let report = gate.rule_report(rule, *status);
        let is_match = matches!(status, RuleStatus::Matched | RuleStatus::FailedClosed);
        let style = if is_match { BOLD } else { DIM };
        let head = paint(style, format!("rule {:<3} {:16}", rule.id, status.label()));
        let effect = paint(colour(rule.effect), rule.effect);
        writeln!(output, "        {head}{effect} {}", prose(&report.text))?;
        for constraint in &report.constraints {
            let outcome = match constraint.outcome {
                Evaluation::Held => "true",
                Evaluation::Violated => "false",
                Evaluation::Unevaluable => "cannot be evaluated",
            };
            writeln!(output, "{:19}{outcome:21}{}", "", prose(&constraint.text))?;
        }
    }
    Ok(())
}
