//! Decisions and rules as sentences, the same on the page and in a terminal.

use serde::Serialize;

use super::{Decision, Evaluator};
use crate::base::call::Call;
use crate::base::sentence::Sentence;
use crate::base::verdict::Verdict;
use crate::gate::identity::jwt::with_token_id;
use crate::workspace::{Check, Test};

/// The checks that a call passes, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Claude Code's own rules.
    Client,
    /// The person whom Claude Code asks.
    Person,
    Input,
    Identity,
    Tool,
    Scope,
    Policy,
    Schema,
    RateLimit,
}

impl Step {
    pub fn label(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Person => "person",
            Self::Input => "input",
            Self::Identity => "identity",
            Self::Tool => "tool",
            Self::Scope => "scope",
            Self::Policy => "policy",
            Self::Schema => "schema",
            Self::RateLimit => "rate limit",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepReport {
    pub step: Step,
    /// What this step alone says; absent where the call never reached it.
    pub verdict: Option<Verdict>,
    pub text: Sentence,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The verdict and its cause, in one sentence.
    pub headline: Sentence,
    /// What would change a refusal.
    pub remedy: Option<Sentence>,
    pub decided_by: Step,
    pub steps: Vec<StepReport>,
}

/// A decision with what it was made from.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub evaluator: &'a Evaluator,
    pub call: &'a Call,
    pub decision: &'a Decision,
}

impl Traced<'_> {
    /// A test that expects the verdict that the call has now, named for it.
    pub fn as_test(&self) -> Test {
        let identity =
            self.decision.gate.as_ref().and_then(|g| self.evaluator.directory.get(g.identity?));
        let call = with_token_id(self.call, identity);
        let input = call.masked().input.arguments().cloned().unwrap_or_default();
        let values = input.as_object().into_iter().flatten().map(|(_, value)| match value {
            serde_json::Value::String(text) => text.clone(),
            other => other.to_string(),
        });
        let caller = identity.map(|it| format!("{}: ", it.holder.id)).unwrap_or_default();
        let name = format!("{caller}{}({})", call.tool, values.collect::<Vec<_>>().join(", "));
        let name = crate::base::text::shorten(&name, 100).into_owned();
        Test { name, check: Check::Call { call, expect: self.decision.verdict } }
    }

    pub fn explain(&self) -> Explanation {
        match &self.decision.client {
            Some(ruling) => crate::clients::claude_code::explain::explain(self, ruling),
            None => crate::gate::explain::steps::explain(self),
        }
    }
}

/// The verdict as the first words of a headline.
pub fn verdict_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "Allowed",
        Verdict::Ask => "Held for a person",
        Verdict::Deny => "Refused",
    }
}
