//! Advice on a prompt: why the nearest allow rule missed, and the narrowest rules that would end
//! it.

mod harm;
mod nearest;
mod remedy;
mod report;

use serde_json::Value;

use super::lints::MissedRestriction;
use super::{Cause, ClaudeCode, Obstacle};
use crate::base::{Action, Verdict};
use crate::clients::claude_code::line::Construct;
use crate::clients::{Outcome, Session};
use crate::commands::Harm;

pub(super) use harm::harm_of;
pub use nearest::{Miss, NearMiss};
pub(super) use report::advice_report;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// There is at most one near miss for each command, path or host that lacks approval.
    pub near_misses: Vec<NearMiss>,
    /// Allow rules that make the call run when added to the local layer. The list is empty if the
    /// prompt is forced, if a rule was meant to stop the call, or if no narrow rule was found.
    pub rules: Vec<String>,
    pub missed_restriction: Option<MissedRestriction>,
    /// The harm that a command which lacks approval can do.
    pub harm: Option<Harm>,
    /// No allow rule at all can end the prompt.
    pub is_forced: bool,
}

impl ClaudeCode {
    /// Returns advice on a call that prompts, or that would prompt without `dontAsk`. The call is
    /// decided again for each candidate rule, so this costs far more than a decision.
    pub fn advise(&self, session: Session<'_>, tool: &str, input: &Value) -> Option<Advice> {
        let trace = self.trace_in(session, tool, input);
        if trace.outcome != Outcome::Ask && trace.no_prompt.is_none() {
            return None;
        }
        let (action, is_forced) = (Action { tool, input }, trace.forced);
        if let Some(missed) = self.missed_restriction(action, session) {
            let (near_misses, rules, harm) = Default::default();
            return Some(Advice {
                near_misses,
                rules,
                missed_restriction: Some(missed.clone()),
                harm,
                is_forced,
            });
        }
        let text = action.subject().unwrap_or("");
        let is_too_long = trace.cause == Cause::Obstacle(Obstacle::Opaque(Construct::Length));
        let rules = if trace.forced || is_too_long {
            Vec::new()
        } else {
            self.remedy(
                session,
                tool,
                input,
                self.context(session).without_redundant_cd(text),
                &trace,
            )
        };
        let pending = trace.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        let harm = pending.clone().find_map(|part| harm_of(&part.text));
        let near_misses = match trace.parts.is_empty() {
            true => self.nearest_other(tool, &trace).into_iter().collect(),
            false => pending
                .take(MOST_NEAR_MISSES)
                .filter_map(|part| self.nearest_command(shell_of(tool), &part.text))
                .collect(),
        };
        Some(Advice { near_misses, rules, missed_restriction: None, harm, is_forced })
    }
}

const MOST_NEAR_MISSES: usize = 20;

fn shell_of(tool: &str) -> &str {
    if tool == "Monitor" { "Bash" } else { tool }
}
