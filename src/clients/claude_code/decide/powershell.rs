//! Checks the PowerShell tool, as documented. Its rules are like Bash's, but ignore case and
//! aliases.

use super::check::{Check, Stance};
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::rules::command_pattern::canonical_powershell;
use crate::clients::claude_code::{Caveat, Part, Unmodelled, Unobserved};

/// Returns true if the line is one command with literal arguments.
fn is_simple(line: &str) -> bool {
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            // PowerShell treats typographic quotes as ordinary quotes.
            (_, '\u{2018}'..='\u{201e}') => return false,
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '$' | '`') => return false,
            (None, '\'' | '"') => quote = Some(c),
            (None, _) if ";|&(){}<>$`#\n\r".contains(c) => return false,
            _ => {}
        }
    }
    quote.is_none()
}

impl SessionContext<'_> {
    pub(super) fn check_powershell(&self, line: &str) -> Check {
        let (client, text) = (self.client, line.trim());
        let (command, lower) = (canonical_powershell(text), text.to_lowercase());
        let lists = [&client.deny, &client.ask, &client.allow];
        let rule = lists.into_iter().find_map(|index| {
            index.powershell.any(&command).or_else(|| index.powershell.any(&lower))
        });
        let mut check = rule.map_or_else(Check::undecided, Check::by_rule);
        if check.stance != Stance::Deny && !is_simple(text) {
            return Check::unmodelled(Unmodelled::PowerShellLine);
        }
        let (verdict, cause) = (check.stance.verdict(), check.cause.clone());
        let matched = (rule.is_some() && command != lower).then_some(command);
        let (text, span) = (text.to_owned(), 0..line.len());
        check.parts.push(Part { text, span, verdict, cause, matched });
        check.noting(Caveat::Documented(Unobserved::PowerShell))
    }
}
