//! Checks the Agent and Skill tools, whose rules match a name.

use super::check::{Check, Stance};
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::{Cause, Defect, DocumentationGap, Matcher, lists};

impl SessionContext<'_> {
    pub(super) fn check_agent(&self, name: &str) -> Check {
        // The client finds a subagent whatever the case and the separators in its name.
        let letters = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
        let custom = self.client.config.agents.iter().map(String::as_str);
        let mut known = custom.chain(lists::BUILT_IN_AGENTS.keys());
        let meant = known.find(|known| letters(known) == letters(name)).unwrap_or(name);
        let fits = |matcher: &Matcher| is_named(matcher, name) || is_named(matcher, meant);
        match self.client.deny.named("Agent", fits) {
            Some(rule) => Check::by_rule(rule),
            None => self.approve_despite_ask("Agent", name),
        }
    }

    pub(super) fn check_skill(&self, name: &str) -> Check {
        let name = name.trim().trim_start_matches('/');
        let lists = [&self.client.deny, &self.client.allow];
        match lists
            .into_iter()
            .find_map(|index| index.named("Skill", |matcher| is_named(matcher, name)))
        {
            Some(rule) => Check::by_rule(rule),
            None if self.client.skills_with_tools.iter().any(|skill| skill == name) => {
                Check::undecided()
            }
            None => self.approve_despite_ask("Skill", name),
        }
    }

    /// Approves the call, with a caveat if an ask rule names it. The client ignores such rules.
    fn approve_despite_ask(&self, tool: &str, name: &str) -> Check {
        let text = format!("{tool}({name})");
        let ignored = self
            .client
            .rules()
            .iter()
            .any(|rule| rule.form == Err(Defect::NameInAsk) && rule.text == text);
        Check::new(Stance::Approve, Cause::NeedsNoApproval)
            .differing_if(ignored, DocumentationGap::AskRuleIgnored)
    }
}

fn is_named(matcher: &Matcher, name: &str) -> bool {
    match matcher {
        Matcher::Name(text) => text == name,
        Matcher::NamePrefix(prefix) => name.starts_with(prefix.as_str()),
        _ => false,
    }
}
