//! The order in which the client weighs rules, hooks, modes and a tool's own check.

use std::sync::Arc;

use serde_json::Value;

use super::bash;
use super::check::{Check, Stance};
use super::precedence::{is_confined_to_working_directories, prompts_before_denying};
use crate::base::Verdict;
use crate::clients::Outcome;
use crate::clients::claude_code::client::Context;
use crate::clients::claude_code::{Cause, Caveat, HookAnswer, Mode, NoPrompt, Rule, Trace, lists};

/// The step of the pipeline that decides.
enum Step {
    Allow(Cause),
    Ask(Cause),
    /// A prompt that no allow rule can end.
    Force(Cause),
    Deny(Cause),
    Hide(Cause),
}

impl Context<'_> {
    pub(crate) fn trace(&self, tool: &str, input: &Value) -> Trace {
        let tool = lists::RENAMED_TOOLS.get(tool).unwrap_or(tool);
        let early = self.stopped_early(tool);
        let check = if early.is_some() { Check::undecided() } else { self.own_check(tool, input) };
        let step = early.unwrap_or_else(|| self.weigh(tool, input, &check));
        let forced = matches!(step, Step::Force(_));
        let (outcome, cause) = match step {
            Step::Allow(cause) => (Outcome::Allow, cause),
            Step::Ask(cause) | Step::Force(cause) => (Outcome::Ask, cause),
            Step::Deny(cause) => (Outcome::Deny, cause),
            Step::Hide(cause) => (Outcome::Hidden, cause),
        };
        let Check { parts, subject, mut caveats, cause: own_cause, .. } = check;
        if cause != own_cause {
            caveats.retain(|caveat| matches!(caveat, Caveat::Documented(_) | Caveat::ExistingFile));
        }
        let resolved_rule = cause.rule().and_then(|rule| rule.resolved(&self.place));
        let mode = self.mode;
        let mut ruling = Trace {
            outcome,
            cause,
            mode,
            forced,
            no_prompt: None,
            parts,
            subject,
            resolved_rule,
            caveats,
        };
        settle_parts(&mut ruling, &own_cause);
        self.leave_to_unmodelled(tool, &mut ruling);
        self.note_differences(tool, &mut ruling);
        self.refuse_prompt(&mut ruling);
        ruling
    }

    fn stopped_early(&self, tool: &str) -> Option<Step> {
        let client = self.client;
        if client.switches.refuses_to_start {
            return Some(Step::Deny(Cause::RefusesToStart));
        }
        let was_offered = |cause: &Cause| self.is_recorded && *cause == Cause::SearchToolsOff;
        if let Some(cause) = client.hidden_by(tool).filter(|cause| !was_offered(cause)) {
            return Some(Step::Hide(cause));
        }
        matches!(client.config.hook, Some(HookAnswer::Deny | HookAnswer::Exit2))
            .then_some(Step::Deny(Cause::Hook))
    }

    /// The first step that applies decides.
    fn weigh(&self, tool: &str, input: &Value, check: &Check) -> Step {
        let client = self.client;
        let own = || check.cause.clone();
        let by = |rule: &Arc<Rule>| Cause::Rule(rule.clone());
        let bypass = self.mode == Mode::BypassPermissions;
        if let Some(rule) = client.deny.parameter(tool, input) {
            return Step::Deny(by(rule));
        }
        let asking =
            client.restricting(&client.ask, tool).or_else(|| client.ask.parameter(tool, input));
        let prompts = asking.is_some() || client.config.hook == Some(HookAnswer::Ask);
        if check.stance == Stance::Deny && !(prompts && prompts_before_denying(tool)) {
            return Step::Deny(own());
        }
        if let Some(rule) = asking {
            return Step::Force(by(rule));
        }
        match check.stance {
            Stance::Protected if bypass => return Step::Allow(Cause::Mode(self.mode)),
            Stance::Forced | Stance::Protected => return Step::Force(own()),
            _ => {}
        }
        if client.config.hook == Some(HookAnswer::Ask) {
            return Step::Force(Cause::Hook);
        }
        if self.mode == Mode::Plan && self.changes_things(tool) {
            return Step::Force(Cause::Mode(self.mode));
        }
        if check.stance == Stance::Approve {
            return Step::Allow(own());
        }
        if let Some(rule) = client.allowing(tool).filter(|rule| self.reaches(rule, check)) {
            return Step::Allow(by(rule));
        }
        if bypass {
            return Step::Allow(Cause::Mode(self.mode));
        }
        let may_change = || match (tool, input.get("command").and_then(Value::as_str)) {
            ("Bash", Some(line)) => !bash::only_reads(line),
            _ => tool == "Skill",
        };
        if client.config.hook == Some(HookAnswer::Allow)
            && !(self.mode == Mode::Plan && may_change())
        {
            return Step::Allow(Cause::Hook);
        }
        Step::Ask(own())
    }

    fn changes_things(&self, tool: &str) -> bool {
        let reads_only = self.client.mcp.get(tool).is_some_and(|known| known.read_only);
        matches!(tool, "Edit" | "Write" | "NotebookEdit")
            || (tool.starts_with("mcp__") && !reads_only)
    }

    /// Returns true if a bare allow rule applies to the path, if any, that the call names.
    fn reaches(&self, rule: &Rule, check: &Check) -> bool {
        !rule.active().is_some_and(is_confined_to_working_directories)
            || check.subject.as_deref().is_some_and(|path| self.is_working(path))
    }

    fn refuse_prompt(&self, ruling: &mut Trace) {
        if ruling.outcome != Outcome::Ask {
            return;
        }
        if self.client.switches.deny_instead_of_prompting {
            ruling.no_prompt = Some(NoPrompt::DenyInsteadOfPrompting);
        } else if self.mode == Mode::DontAsk && ruling.cause != Cause::Hook {
            ruling.no_prompt = Some(NoPrompt::DontAsk);
        }
        if ruling.no_prompt.is_some() {
            ruling.outcome = Outcome::Deny;
        }
    }
}

/// Where a bare rule, the mode or the hook approved a line, it approved the parts that lacked approval.
fn settle_parts(ruling: &mut Trace, own_cause: &Cause) {
    if ruling.outcome == Outcome::Allow && ruling.cause != *own_cause {
        for part in ruling.parts.iter_mut().filter(|part| part.verdict != Verdict::Allow) {
            (part.verdict, part.cause, part.matched) = (Verdict::Allow, ruling.cause.clone(), None);
        }
    }
}
