//! The check that is specific to a tool, such as matching a Read call's path against path rules.
//! It comes before the hook, the mode and rules for a whole tool are considered.

use std::sync::Arc;

use serde_json::Value;

use crate::base::{Verdict, glob, main_field};
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::{
    Cause, Caveat, DocumentationGap, FileAccess, Part, Rule, Unmodelled, Unobserved, lists,
};

/// The result of the tool-specific check, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stance {
    Approve,
    /// Not approved, though a bare allow rule, the hook or the mode may still approve it.
    Undecided,
    /// A prompt that only `bypassPermissions` skips.
    Protected,
    /// A prompt in every mode.
    Forced,
    Deny,
}

impl Stance {
    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Approve => Verdict::Allow,
            Self::Deny => Verdict::Deny,
            _ => Verdict::Ask,
        }
    }
}

/// What the tool-specific check found.
pub(crate) struct Check {
    pub stance: Stance,
    pub cause: Cause,
    pub parts: Vec<Part>,
    /// The path, host or spelling of a command that rules were matched against.
    pub subject: Option<String>,
    pub caveats: Vec<Caveat>,
}

impl Check {
    pub(crate) fn new(stance: Stance, cause: Cause) -> Self {
        Self { stance, cause, parts: Vec::new(), subject: None, caveats: Vec::new() }
    }

    pub(super) fn by_rule(rule: &Arc<Rule>) -> Self {
        if rule.is_garbled() {
            return Self::unmodelled(Unmodelled::GarbledPathRule);
        }
        let stance = match rule.list {
            Verdict::Allow => Stance::Approve,
            Verdict::Ask => Stance::Forced,
            Verdict::Deny => Stance::Deny,
        };
        Self::new(stance, Cause::Rule(rule.clone()))
    }

    pub(super) fn undecided() -> Self {
        Self::new(Stance::Undecided, Cause::NoRule)
    }

    pub(crate) fn unmodelled(what: Unmodelled) -> Self {
        Self::new(Stance::Forced, Cause::NotModelled(what)).noting(Caveat::NotModelled(what))
    }

    pub(super) fn noting(mut self, caveat: Caveat) -> Self {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
        self
    }

    pub(super) fn differing_if(self, applies: bool, difference: DocumentationGap) -> Self {
        if applies { self.noting(Caveat::DocumentationDiffers(difference)) } else { self }
    }
}

impl SessionContext<'_> {
    pub(super) fn own_check(&self, tool: &str, input: &Value) -> Check {
        if tool.starts_with("mcp__") {
            return self.check_mcp(tool);
        }
        let field = main_field(tool);
        let text = field.and_then(|field| input.get(field)?.as_str());
        match (tool, text) {
            ("Grep" | "Glob", _) => self.check_search(tool, text, input),
            ("Agent", _) => self.check_agent(text.unwrap_or("general-purpose")),
            ("Bash" | "Monitor", Some(line)) => self.check_bash(line),
            ("PowerShell", Some(line)) => self.check_powershell(line),
            ("Read", Some(path)) => self.check_file(tool, FileAccess::Read, path),
            ("Edit" | "Write" | "NotebookEdit", Some(path)) => {
                self.check_file(tool, FileAccess::Edit, path)
            }
            ("WebFetch", Some(url)) => self.check_url(url),
            ("Skill", Some(name)) => self.check_skill(name),
            _ => match field {
                Some(field) => Check::new(Stance::Deny, Cause::InvalidInput(field)),
                None => check_by_name(tool),
            },
        }
    }

    fn check_mcp(&self, tool: &str) -> Check {
        let always_asks = |pattern: &String| glob::matches(pattern, tool);
        if self.client.mcp.get(tool).is_some_and(|known| known.needs_person) {
            Check::new(Stance::Forced, Cause::NeedsPerson)
        } else if self.client.config.connector_ask.iter().any(always_asks) {
            Check::new(Stance::Forced, Cause::ConnectorAsk)
                .noting(Caveat::Documented(Unobserved::ConnectorAsk))
        } else {
            Check::undecided()
        }
    }
}

fn check_by_name(tool: &str) -> Check {
    let check = if lists::INTERACTIVE_TOOLS.has(tool) {
        Check::new(Stance::Forced, Cause::NeedsPerson)
    } else if lists::UNPROMPTED_TOOLS.has(tool) {
        Check::new(Stance::Approve, Cause::NeedsNoApproval)
    } else if lists::OFFERED_TOOLS.has(tool) {
        Check::undecided()
    } else {
        return Check::unmodelled(Unmodelled::UnknownTool);
    };
    if lists::OFFERED_TOOLS.has(tool) {
        check
    } else {
        check.noting(Caveat::Documented(Unobserved::Tool))
    }
}
