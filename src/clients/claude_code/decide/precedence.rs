//! The exceptions to "deny beats ask, and ask beats allow", and to what a bare rule covers.
//!
//! They are shared by the code that decides a call and the code that only reasons about rules, such
//! as the check of whether a rule can be removed.

use crate::base::Verdict;
use crate::clients::claude_code::{CommandPattern, Form, Matcher, lists};

/// The order in which deny and ask rules are tried on one shell command. A rule fits the *entire*
/// command if it is exact, or is `p:*` and the command is just `p`. Any other fit is by *pattern*.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    EntireDeny,
    EntireAsk,
    PatternDeny,
    PatternAsk,
}

impl Tier {
    pub(super) const ALL: [Self; 4] =
        [Self::EntireDeny, Self::EntireAsk, Self::PatternDeny, Self::PatternAsk];

    /// Returns the earliest tier in which a rule can match. Allow rules are in no tier.
    pub(crate) fn earliest(list: Verdict, pattern: &CommandPattern) -> Option<Self> {
        match (list, pattern.entire_command()) {
            (Verdict::Allow, _) => None,
            (Verdict::Deny, Some(_)) => Some(Self::EntireDeny),
            (Verdict::Ask, Some(_)) => Some(Self::EntireAsk),
            (Verdict::Deny, None) => Some(Self::PatternDeny),
            (Verdict::Ask, None) => Some(Self::PatternAsk),
        }
    }
}

/// Returns the command, if any, for which an ask rule with this pattern beats a deny pattern.
pub(crate) fn ask_beating_deny(pattern: &CommandPattern) -> Option<&str> {
    pattern
        .entire_command()
        .filter(|_| Tier::earliest(Verdict::Ask, pattern) < Some(Tier::PatternDeny))
}

/// Returns true if a prompt comes before the tool's own denial. A denied subagent is refused only
/// when it starts, which is after the person has answered.
pub(crate) fn prompts_before_denying(tool: &str) -> bool {
    tool == "Agent"
}

/// Returns true for `Read(*)`, `Edit(*)` and `Write(*)`. As allow rules they cover only the
/// working directories, whereas the bare names cover every path.
pub(crate) fn is_confined_to_working_directories(form: &Form) -> bool {
    form.matcher == Matcher::Tool
        && form.specifier.as_deref() == Some("*")
        && matches!(form.tool.as_str(), "Read" | "Edit" | "Write")
}

/// Returns true if the pattern may start with a wrapper, an assignment or a folder. Deny and ask
/// rules also see the command behind those, so they can match where the patterns look unrelated.
pub(crate) fn may_wrap(pattern: &CommandPattern) -> bool {
    pattern.program().is_none_or(|name| lists::WRAPPERS.has(name) || name.contains(['=', '/']))
}

/// Returns true if an ask rule can turn this deny pattern's refusals into prompts. A pattern that
/// spans commands is not tried on a line in which an ask rule matches one of them.
pub(crate) fn ask_undercuts(deny: &CommandPattern) -> bool {
    !deny.is_exact() && deny.last_stage().is_some()
}
