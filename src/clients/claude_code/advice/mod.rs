//! For a prompt: why the nearest allow rule missed, and the narrowest rules that would end it.

mod nearest;
mod remedy;

use serde_json::Value;

use super::{Cause, ClaudeCode, Obstacle};
use crate::base::{Action, Verdict};
use crate::clients::claude_code::line::Construct;
use crate::clients::{Outcome, Session};

pub use nearest::{Miss, NearMiss};

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// At most one for each command, path or host that lacks approval.
    pub near_misses: Vec<NearMiss>,
    /// Allow rules that, added to the local layer, make the call run. Empty when none can, short
    /// of allowing the whole shell.
    pub rules: Vec<String>,
    /// No allow rule at all can end the prompt.
    pub is_forced: bool,
}

impl ClaudeCode {
    /// Advice on a call that prompts, or that would but for `dontAsk`. It evaluates the call again
    /// for each candidate, so it costs far more than a decision.
    pub fn advise(&self, session: Session<'_>, tool: &str, input: &Value) -> Option<Advice> {
        let ruling = self.trace_in(session, tool, input);
        if ruling.outcome != Outcome::Ask && ruling.no_prompt.is_none() {
            return None;
        }
        let text = Action { tool, input }.subject().unwrap_or("");
        let is_too_long = ruling.cause == Cause::Obstacle(Obstacle::Opaque(Construct::Length));
        let rules = if ruling.forced || is_too_long {
            Vec::new()
        } else {
            self.remedy(session, tool, input, self.context(session).without_idle_cd(text), &ruling)
        };
        let pending = ruling.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        let near_misses = match ruling.parts.is_empty() {
            true => self.nearest_other(tool, &ruling).into_iter().collect(),
            false => pending
                .take(MOST_NEAR_MISSES)
                .filter_map(|part| self.nearest_command(shell_of(tool), &part.text))
                .collect(),
        };
        Some(Advice { near_misses, rules, is_forced: ruling.forced })
    }
}

const MOST_NEAR_MISSES: usize = 20;

fn shell_of(tool: &str) -> &str {
    if tool == "Monitor" { "Bash" } else { tool }
}
