//! One rule of the gate.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::constraint::Arguments;
use super::{Constraint, Evaluation, ToolNames};
use crate::base::secrets::Known;
use crate::base::{Budget, Verdict};
use crate::gate::catalog::Entry;

pub type RuleId = i64;

/// A rule gives its `effect` (allow, ask or deny) to the calls that it matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: RuleId,
    /// The agent that the rule applies to. Leave it out to apply the rule to all agents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub effect: Verdict,
    /// The name of the server that the rule applies to. `*` matches any characters. Leave it out to
    /// apply the rule to all servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The name of the tool that the rule applies to, or a list of names. `*` matches any
    /// characters.
    pub tool: ToolNames,
    /// Rules with a lower priority number are checked first. If two rules have the same priority,
    /// the one with the lower id is checked first.
    pub priority: i64,
    /// Tests of the arguments. They describe the calls that get the effect, and must all be true. A
    /// deny or ask rule also applies if none is false and one cannot be evaluated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Constraint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Rule {
    /// The sort key that gives evaluation order.
    pub fn order(&self) -> (i64, RuleId) {
        (self.priority, self.id)
    }

    /// The secrets among the operands of the rule's constraints.
    pub fn secrets(&self) -> Known {
        let mut known = Known::default();
        self.constraints.iter().for_each(|it| known.add(it.arg.as_str(), &it.operator.operand()));
        known
    }

    pub fn covers_agent(&self, agent: &str) -> bool {
        self.agent.as_ref().is_none_or(|only| only == agent)
    }

    pub fn covers_tool(&self, entry: &Entry) -> bool {
        self.tool.cover(self.server.as_deref(), entry)
    }

    /// True if the constraint describes the calls that the rule lets through, and false if it
    /// describes the calls that the rule stops. A plain constraint in an allow rule lets calls
    /// through, and so does a negated constraint in a deny or ask rule.
    pub(crate) fn admits(&self, constraint: &Constraint) -> bool {
        (self.effect == Verdict::Allow) != constraint.not
    }

    /// Held if every constraint holds, violated if any is violated, and otherwise unevaluable.
    pub fn outcome(&self, input: &Value) -> Evaluation {
        self.outcome_within(&mut Arguments::new(input), &mut Budget::default())
    }

    #[inline]
    pub(super) fn outcome_within(
        &self,
        arguments: &mut Arguments<'_>,
        budget: &mut Budget,
    ) -> Evaluation {
        Evaluation::all(
            self.constraints.iter().map(|it| it.outcome_within(arguments, self.effect, budget)),
        )
    }
}
