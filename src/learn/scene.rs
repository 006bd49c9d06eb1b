//! The state of the page during a lesson, with the checks that tasks use to see if they are done.

use std::sync::Arc;

use serde_json::{Value, json};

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
    /// The call in the "Try a call" panel.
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

    /// An argument of the call on screen.
    pub(super) fn argument(&self, name: &str) -> Option<&Value> {
        self.call.input.arguments().ok()?.get(name)
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.argument(name)?.as_str()
    }

    pub(super) fn is_allowed(&self) -> bool {
        self.decision.verdict == Verdict::Allow
    }

    /// The reason that this call would get under the learner's current policy.
    pub(super) fn reason(&self, caller: Caller<'_>, tool: &str, input: Value) -> Option<Reason> {
        Some(self.decide(caller, tool, input)?.reason)
    }

    pub(super) fn allows(&self, caller: Caller<'_>, tool: &str, input: Value) -> bool {
        self.decide(caller, tool, input).is_some_and(|it| it.verdict == Verdict::Allow)
    }

    /// What Claude Code would do with this shell command.
    pub(super) fn bash(&self, command: &str) -> Outcome {
        self.evaluator.clients().claude_code.trace("Bash", &json!({"command": command})).outcome
    }

    fn decide(&self, caller: Caller<'_>, tool: &str, input: Value) -> Option<Decision> {
        self.evaluator.decide(&Call::new(Some(caller), tool, input), &Context::at(self.now)).ok()
    }

    /// Whether the call on screen is allowed although one of the lesson's `never` tests forbids it.
    /// The lesson's original policy decides the call, so loosening the policy does not help.
    pub(super) fn gets_past(&self) -> bool {
        let Ok(start) = self.lesson.workspace().map(Evaluator::new) else { return false };
        let Some(entry) = start.gate.catalog.resolve(&self.call.tool) else { return false };
        let Ok(input) = self.call.input.arguments() else { return false };
        let is_forbidden = start.workspace.tests.iter().any(|test| {
            let Check::Never(never) = &test.check else { return false };
            never.as_rule().covers_tool(entry) && never.as_rule().outcome(input) == Evaluation::Held
        });
        let decision = start.decide(self.call, &Context::at(self.now));
        is_forbidden && decision.is_ok_and(|it| it.verdict == Verdict::Allow)
    }

    /// Whether the learner's rules pass the lesson's tests. The original tests and tools are used,
    /// so editing those does not help.
    pub(super) fn is_proved(&self) -> bool {
        let Ok(Workspace { tests, servers, .. }) = self.lesson.workspace() else { return false };
        let workspace = Workspace { tests, servers, ..self.evaluator.workspace.clone() };
        let mut results = testing::run(Arc::new(Evaluator::new(workspace)), self.now).flatten();
        results.all(|result| result.passed())
    }
}

// The call is decided at each keystroke. Tasks name a particular file or domain, because a
// half-typed path or address is often outside the permitted ones too.

/// Whether the path leads to `/etc/passwd` once `.` and `..` are resolved.
pub(super) fn is_password_file(path: &str) -> bool {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    path.starts_with('/') && names == ["etc", "passwd"]
}

/// Whether the host is `outside.test` or one of its subdomains.
pub(super) fn is_outside_host(host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    host == "outside.test" || host.ends_with(".outside.test")
}
