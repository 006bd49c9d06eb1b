//! A decision in words: a headline, and what each check found.

use serde::Serialize;

use super::{Sentence, Verdict};

/// The checks that a call goes through, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// The client's own rules.
    Client,
    /// The person whom the client asks.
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
    /// The verdict of this step alone, or `None` if the call never reached the step.
    pub verdict: Option<Verdict>,
    pub text: Sentence,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The verdict and its cause, in one sentence.
    pub headline: Sentence,
    /// For a refused call, what the user could change to have it accepted.
    pub remedy: Option<Sentence>,
    pub decided_by: Step,
    pub steps: Vec<StepReport>,
}

/// The verdict as the first words of a headline.
pub(crate) fn verdict_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "Allowed",
        Verdict::Ask => "Held for a person",
        Verdict::Deny => "Refused",
    }
}
