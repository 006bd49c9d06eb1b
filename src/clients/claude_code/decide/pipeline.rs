//! The order in which the client weighs rules, hooks, modes and the tool-specific check.

use std::sync::Arc;

use serde_json::Value;

use super::bash;
use super::check::{Check, Stance};
use super::precedence::{is_confined_to_working_directories, prompts_before_denying};
use crate::base::Verdict;
use crate::clients::Outcome;
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::{Cause, Caveat, HookAnswer, Mode, NoPrompt, Rule, Trace, lists};

/// The pipeline's decision, with its cause.
enum PipelineResult {
    Allow(Cause),
    Ask(Cause),
    /// A prompt that no allow rule can end.
    Force(Cause),
    Deny(Cause),
    Hide(Cause),
}

impl SessionContext<'_> {
    pub(crate) fn trace(&self, tool: &str, input: &Value) -> Trace {
        let tool = lists::RENAMED_TOOLS.get(tool).unwrap_or(tool);
        let early = self.stopped_early(tool);
        let check = if early.is_some() { Check::undecided() } else { self.own_check(tool, input) };
        let result = early.unwrap_or_else(|| self.weigh(tool, input, &check));
        let forced = matches!(result, PipelineResult::Force(_));
        let (outcome, cause) = match result {
            PipelineResult::Allow(cause) => (Outcome::Allow, cause),
            PipelineResult::Ask(cause) | PipelineResult::Force(cause) => (Outcome::Ask, cause),
            PipelineResult::Deny(cause) => (Outcome::Deny, cause),
            PipelineResult::Hide(cause) => (Outcome::Hidden, cause),
        };
        let Check { parts, subject, mut caveats, cause: own_cause, .. } = check;
        if cause != own_cause {
            caveats.retain(|caveat| matches!(caveat, Caveat::Documented(_) | Caveat::ExistingFile));
        }
        let resolved_rule = cause.rule().and_then(|rule| rule.resolved(&self.folders));
        let mode = self.mode;
        let mut trace = Trace {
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
        approve_remaining_parts(&mut trace, &own_cause);
        self.note_unmodelled(tool, &mut trace);
        self.note_differences(tool, &mut trace);
        self.refuse_prompt(&mut trace);
        trace
    }

    fn stopped_early(&self, tool: &str) -> Option<PipelineResult> {
        let client = self.client;
        if client.switches.refuses_to_start {
            return Some(PipelineResult::Deny(Cause::RefusesToStart));
        }
        let was_offered = |cause: &Cause| self.is_recorded && *cause == Cause::SearchToolsOff;
        if let Some(cause) = client.hidden_by(tool).filter(|cause| !was_offered(cause)) {
            return Some(PipelineResult::Hide(cause));
        }
        matches!(client.config.hook, Some(HookAnswer::Deny | HookAnswer::Exit2))
            .then_some(PipelineResult::Deny(Cause::Hook))
    }

    /// Applies the rules of precedence in order. The first that applies decides.
    fn weigh(&self, tool: &str, input: &Value, check: &Check) -> PipelineResult {
        let client = self.client;
        let own = || check.cause.clone();
        let by = |rule: &Arc<Rule>| Cause::Rule(rule.clone());
        let bypass = self.mode == Mode::BypassPermissions;
        if let Some(rule) = client.deny.parameter(tool, input) {
            return PipelineResult::Deny(by(rule));
        }
        let asking = client
            .bare_restriction(&client.ask, tool)
            .or_else(|| client.ask.parameter(tool, input));
        let prompts = asking.is_some() || client.config.hook == Some(HookAnswer::Ask);
        if check.stance == Stance::Deny && !(prompts && prompts_before_denying(tool)) {
            return PipelineResult::Deny(own());
        }
        if let Some(rule) = asking {
            return PipelineResult::Force(by(rule));
        }
        match check.stance {
            Stance::Protected if bypass => return PipelineResult::Allow(Cause::Mode(self.mode)),
            Stance::Forced | Stance::Protected => return PipelineResult::Force(own()),
            _ => {}
        }
        if client.config.hook == Some(HookAnswer::Ask) {
            return PipelineResult::Force(Cause::Hook);
        }
        if self.mode == Mode::Plan && self.changes_things(tool) {
            return PipelineResult::Force(Cause::Mode(self.mode));
        }
        if check.stance == Stance::Approve {
            return PipelineResult::Allow(own());
        }
        if let Some(rule) = client.bare_allowance(tool).filter(|rule| self.reaches(rule, check)) {
            return PipelineResult::Allow(by(rule));
        }
        if bypass {
            return PipelineResult::Allow(Cause::Mode(self.mode));
        }
        let may_change = || match (tool, input.get("command").and_then(Value::as_str)) {
            ("Bash", Some(line)) => !bash::only_reads(line),
            _ => tool == "Skill",
        };
        if client.config.hook == Some(HookAnswer::Allow)
            && !(self.mode == Mode::Plan && may_change())
        {
            return PipelineResult::Allow(Cause::Hook);
        }
        PipelineResult::Ask(own())
    }

    fn changes_things(&self, tool: &str) -> bool {
        let reads_only = self.client.mcp.get(tool).is_some_and(|known| known.read_only);
        matches!(tool, "Edit" | "Write" | "NotebookEdit")
            || (tool.starts_with("mcp__") && !reads_only)
    }

    /// Returns true if a bare allow rule applies to the path, if any, that the call names.
    fn reaches(&self, rule: &Rule, check: &Check) -> bool {
        !rule.active().is_some_and(is_confined_to_working_directories)
            || check.subject.as_deref().is_some_and(|path| self.is_in_working_directory(path))
    }

    /// Turns a prompt into a refusal under `dontAsk` or `denyInsteadOfPrompting`.
    fn refuse_prompt(&self, trace: &mut Trace) {
        if trace.outcome != Outcome::Ask {
            return;
        }
        if self.client.switches.deny_instead_of_prompting {
            trace.no_prompt = Some(NoPrompt::DenyInsteadOfPrompting);
        } else if self.mode == Mode::DontAsk && trace.cause != Cause::Hook {
            trace.no_prompt = Some(NoPrompt::DontAsk);
        }
        if trace.no_prompt.is_some() {
            trace.outcome = Outcome::Deny;
        }
    }
}

/// If a bare rule, the mode or the hook approved a line, marks its unapproved commands as approved.
fn approve_remaining_parts(trace: &mut Trace, own_cause: &Cause) {
    if trace.outcome == Outcome::Allow && trace.cause != *own_cause {
        for part in trace.parts.iter_mut().filter(|part| part.verdict != Verdict::Allow) {
            (part.verdict, part.cause, part.matched) = (Verdict::Allow, trace.cause.clone(), None);
        }
    }
}
