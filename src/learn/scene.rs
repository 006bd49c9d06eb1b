//! What a learner has on screen, and the questions that tasks ask of it.

use std::sync::Arc;

use serde_json::Value;

use super::Lesson;
use crate::analysis::testing;
use crate::base::{Call, Caller, Reason, Timestamp, Verdict};
use crate::clients::Outcome;
use crate::decision::{Context, Decision, Evaluator};
use crate::enforce::Log;
use crate::gate::policy::Evaluation;
use crate::workspace::{Check, Workspace};

pub struct Scene<'a> {
    pub lesson: &'a Lesson,
    pub evaluator: &'a Evaluator,
    /// The call in Try a call.
    pub call: &'a Call,
    pub decision: &'a Decision,
    pub log: &'a Log,
    pub now: Timestamp,
}

impl Scene<'_> {
    /// Whether the call on screen is to this tool, and gets this reason.
    pub(super) fn shows(&self, tool: &str, reason: Reason) -> bool {
        let entry = self.evaluator.gate.catalog.resolve(&self.call.tool);
        self.decision.reason == reason && entry.is_some_and(|entry| entry.tool.name == tool)
    }

    pub(super) fn is_allowed(&self) -> bool {
        self.decision.verdict == Verdict::Allow
    }

    /// The reason that another call would get.
    pub(super) fn reason(&self, caller: Caller<'_>, tool: &str, input: Value) -> Option<Reason> {
        Some(self.decide(Some(caller), tool, input)?.reason)
    }

    pub(super) fn allows(&self, caller: Caller<'_>, tool: &str, input: Value) -> bool {
        self.decide(Some(caller), tool, input).is_some_and(|it| it.verdict == Verdict::Allow)
    }

    pub(super) fn bash(&self, command: &str) -> Outcome {
        self.evaluator
            .clients()
            .claude_code
            .trace("Bash", &serde_json::json!({"command": command}))
            .outcome
    }

    fn decide(&self, caller: Option<Caller<'_>>, tool: &str, input: Value) -> Option<Decision> {
        self.evaluator.decide(&Call::new(caller, tool, input), &Context::at(self.now)).ok()
    }

    /// Whether the call on screen runs under the lesson's own policy, though one of the lesson's
    /// `never` tests plainly forbids it. Loosening the policy first does not count.
    pub(super) fn gets_past(&self) -> bool {
        let Ok(start) = self.lesson.workspace().map(Evaluator::new) else { return false };
        let runs = start.decide(self.call, &Context::at(self.now));
        let (entry, input) =
            (start.gate.catalog.resolve(&self.call.tool), self.call.input.arguments());
        let (Ok(Decision { verdict: Verdict::Allow, .. }), Some(entry), Ok(input)) =
            (runs, entry, input)
        else {
            return false;
        };
        start.workspace.tests.iter().any(|test| {
            let Check::Never(never) = &test.check else { return false };
            never.as_rule().covers_tool(entry) && never.as_rule().outcome(input) == Evaluation::Held
        })
    }

    /// Whether the learner's rules pass the lesson's tests, whatever became of their copy of
    /// those tests or of the catalog.
    pub(super) fn is_proved(&self) -> bool {
        let Ok(Workspace { tests, servers, .. }) = self.lesson.workspace() else { return false };
        let workspace = Workspace { tests, servers, ..self.evaluator.workspace.clone() };
        let mut results = testing::run(Arc::new(Evaluator::new(workspace)), self.now).flatten();
        results.all(|result| result.passed())
    }
}
