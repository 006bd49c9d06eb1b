//! Explanations and reports of a decision, shared by the page and the command line.

use serde::Serialize;

use super::{Decision, Evaluator};
use crate::base::{
    Action, Call, ClientKind, Explanation, Input, Reason, Sentence, Step, StepReport, Verdict,
    sentence, text, verdict_words,
};
use crate::clients::{AdviceReport, ClientReport, Outcome, Ruling, Session};
use crate::gate::explain::TracedGate;
use crate::gate::explain::policy::RuleReport;
use crate::gate::identity::jwt::with_token_id;
use crate::gate::policy::RuleId;
use crate::gate::{GateTrace, Refusal};
use crate::workspace::{Check, Test};

/// A decision together with the call and the evaluator that it came from.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub evaluator: &'a Evaluator,
    pub call: &'a Call,
    pub decision: &'a Decision,
}

/// What `toolgate check --json` prints for one call.
#[derive(Serialize)]
pub struct CheckReport {
    pub decision: Verdict,
    pub reason: Reason,
    pub rule: Option<RuleId>,
    pub client: Option<Outcome>,
    /// For a shell command that Codex runs, whether its sandbox is around the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandboxed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<TraceReport>,
}

#[derive(Serialize)]
pub struct TraceReport {
    #[serde(flatten)]
    pub explanation: Explanation,
    pub client: Option<ClientReport>,
    pub advice: Option<AdviceReport>,
    /// One entry for each agent in the delegation chain, from the token's holder up to the root.
    pub policy: Vec<PassReport>,
}

/// How the gate's rules decided the call for one agent.
#[derive(Serialize)]
pub struct PassReport {
    pub agent: String,
    pub verdict: Verdict,
    pub rules: Vec<RuleReport>,
}

impl<'a> Traced<'a> {
    pub fn explain(&self) -> Explanation {
        self.evaluator.explain(self.decision, &self.call.tool, &self.call.input)
    }

    pub fn report(&self, with_trace: bool) -> CheckReport {
        let Decision { verdict, reason, rule, client, .. } = self.decision;
        let trace = with_trace.then(|| TraceReport {
            explanation: self.explain(),
            client: self.client_report(),
            advice: self.advice(),
            policy: self.gate().map(|gate| pass_reports(&gate)).unwrap_or_default(),
        });
        let sandboxed = client.as_ref().and_then(|ruling| ruling.sandboxed);
        let client = client.as_ref().map(|ruling| ruling.outcome);
        CheckReport { decision: *verdict, reason: *reason, rule: *rule, client, sandboxed, trace }
    }

    /// The gate's trace, if the gate took part.
    pub fn gate(&self) -> Option<TracedGate<'a>> {
        let (trace, Call { tool, input, .. }) = (self.decision.gate.as_ref()?, self.call);
        Some(TracedGate { gate: &self.evaluator.gate, trace, tool, input })
    }

    /// The client's trace, if a client took part.
    pub fn client_report(&self) -> Option<ClientReport> {
        let ruling = self.decision.client.as_ref()?;
        let ignored = self.evaluator.client(ruling.client)?.ignored_file_warnings();
        Some(ClientReport { ignored, ..ruling.trace.report(&self.call.secrets()) })
    }

    /// Advice on how to make the client allow the call. There is advice only if the client prompts,
    /// or refuses only because prompting is turned off. This is slow, because it decides the call
    /// several more times.
    pub fn advice(&self) -> Option<AdviceReport> {
        let ruling = self.decision.client.as_ref()?;
        let client = self.evaluator.client(ruling.client)?;
        let tool = self.evaluator.tool_name_in(client, &self.call.tool);
        let action = Action { tool, input: self.call.input.arguments().ok()? };
        let session = Session { mode: Some(ruling.mode), ..Session::default() };
        client.advice(action, session, &self.call.secrets())
    }

    /// Makes a test from the call. It expects the current verdict, and is named after the call.
    pub fn as_test(&self) -> Test {
        let directory = &self.evaluator.gate.directory;
        let identity = self.decision.gate.as_ref().and_then(|it| directory.get(it.identity?));
        let call = with_token_id(self.call, identity);
        let input = call.masked().input.arguments().cloned().unwrap_or_default();
        let values = input.as_object().into_iter().flatten().map(|(_, value)| match value {
            serde_json::Value::String(text) => text.clone(),
            other => other.to_string(),
        });
        let caller = identity.map(|it| format!("{}: ", it.holder.id)).unwrap_or_default();
        let name = format!("{caller}{}({})", call.tool, values.collect::<Vec<_>>().join(", "));
        let name = text::shorten(&name, 100).into_owned();
        Test { name, check: Check::Call { call, expect: self.decision.verdict } }
    }
}

fn pass_reports(gate: &TracedGate<'_>) -> Vec<PassReport> {
    let reports = gate.passes().into_iter().map(|pass| PassReport {
        agent: pass.agent.id.clone(),
        verdict: pass.run.verdict,
        rules: pass.rules.iter().map(|(_, rule, status)| gate.rule_report(rule, *status)).collect(),
    });
    reports.collect()
}

impl Evaluator {
    /// The headline and the steps of a decision on this tool and input.
    pub fn explain(&self, decision: &Decision, tool: &str, input: &Input) -> Explanation {
        let explain = |trace| TracedGate { gate: &self.gate, trace, tool, input }.explain();
        let by_client = decision.client.as_ref().map(|ruling| explain_ruling(ruling, input));
        match (by_client, decision.gate.as_ref().map(explain)) {
            (Some(by_client), Some(by_gate)) => Explanation {
                steps: [by_client.steps.as_slice(), &by_gate.steps].concat(),
                ..if decision.reason.is_client() { by_client } else { by_gate }
            },
            (Some(only), None) | (None, Some(only)) => only,
            // Neither took part, because the input of an anonymous call cannot be read.
            (None, None) => {
                let trace = &GateTrace::unidentified(Refusal::UnusableInput, input);
                let mut explanation = TracedGate { gate: &self.gate, trace, tool, input }.explain();
                explanation.steps.truncate(1);
                explanation
            }
        }
    }
}

fn explain_ruling(ruling: &Ruling, input: &Input) -> Explanation {
    let (verdict, mut why) = (ruling.outcome.verdict(), ruling.trace.reason());
    why.hide(&input.secrets());
    let opening = match ruling.outcome {
        Outcome::Hidden => "Hidden from the model",
        _ => verdict_words(verdict),
    };
    let person = match ruling.outcome {
        Outcome::Ask if ruling.is_unmodelled => "may be asked",
        // Only Claude Code was recorded to remember an answer.
        Outcome::Ask if ruling.client != ClientKind::ClaudeCode => "is asked",
        Outcome::Ask if ruling.is_forced => "is asked every time",
        Outcome::Ask => "is asked, and can choose not to be asked again",
        _ => "is not asked",
    };
    let asked = Some(verdict).filter(|verdict| *verdict == Verdict::Ask);
    Explanation {
        headline: sentence!("{opening} by {}: {}.", ruling.client, why),
        remedy: ruling.trace.remedy(),
        decided_by: Step::Client,
        steps: vec![
            StepReport { step: Step::Client, verdict: Some(verdict), text: why },
            StepReport { step: Step::Person, verdict: asked, text: Sentence::prose(person) },
        ],
    }
}
