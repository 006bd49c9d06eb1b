//! What a client would stop if its broken deny and ask rules worked as their authors meant.

use std::sync::Arc;

use super::audit::Audit;
use crate::base::{Action, Sentence, Verdict, sentence};
use crate::clients::Session;
use crate::clients::claude_code::{ClaudeCode, Form, Root, Rule, explain};

/// A deny or ask rule that was meant for a call, but does not stop it.
#[derive(Clone, Debug, PartialEq)]
pub struct MissedRestriction {
    pub rule: Arc<Rule>,
    /// Why the rule misses, as a clause.
    pub why: Sentence,
    /// A rule that would stop the call, if it differs from `rule`.
    pub meant: Option<String>,
}

/// A client with the rules that were meant added after its own.
#[derive(Debug)]
pub(crate) struct Intended {
    client: ClaudeCode,
    /// One entry for each added rule, in order.
    added: Vec<MissedRestriction>,
    /// The dead rules that nothing can replace.
    beyond_repair: Vec<MissedRestriction>,
}

impl Intended {
    fn new(client: &ClaudeCode) -> Self {
        let audit = Audit::new(client.clone());
        let (mut rules, mut added, mut beyond_repair) = (Vec::new(), Vec::new(), Vec::new());
        for rule in client.rules().iter().filter(|rule| rule.list != Verdict::Allow) {
            let Some((why, meant)) = audit.why_missing(rule) else { continue };
            let missed = |meant| MissedRestriction { rule: rule.clone(), why: why.clone(), meant };
            beyond_repair.extend(meant.is_empty().then(|| missed(None)));
            added.extend(
                meant.iter().map(|it| missed(Some(it.text.clone()).filter(|it| *it != rule.text))),
            );
            rules.extend(meant);
        }
        Self { client: client.with_added(rules), added, beyond_repair }
    }

    fn missed(&self, action: Action<'_>, session: Session<'_>) -> Option<&MissedRestriction> {
        let by_repair = || {
            let first = self.client.rules().len() - self.added.len();
            let trace = self.client.trace_in(session, action.tool, action.input);
            trace.rules().find_map(|rule| self.added.get(rule.id.checked_sub(first)?))
        };
        let line = action.subject().filter(|_| action.tool == "Bash");
        let as_written = |missed: &&MissedRestriction| {
            missed.rule.bash_pattern().zip(line).is_some_and(|(it, line)| it.matches(line.trim()))
        };
        let repaired = if self.added.is_empty() { None } else { by_repair() };
        repaired.or_else(|| self.beyond_repair.iter().find(as_written))
    }
}

impl Audit {
    /// Says why a deny or ask rule may miss calls that it was meant for, and returns the rules that
    /// would not.
    fn why_missing(&self, rule: &Rule) -> Option<(Sentence, Vec<Rule>)> {
        let loaded = Rule { dropped: None, ..rule.clone() };
        let (why, meant) = match (rule.dropped, self.diagnose(&loaded)) {
            (None, Some(dead)) => (dead.why, dead.meant),
            (Some(why), _) => (
                sentence!("the rule is not loaded, because {}", explain::dropped(why)),
                vec![loaded.text.clone()],
            ),
            (None, None) => reaching_further(self, rule)?,
        };
        Some((why, self.reading(&loaded, &meant).rules))
    }
}

/// Finds where a working rule stops short, and returns the reason with the rule that goes on.
fn reaching_further(audit: &Audit, rule: &Rule) -> Option<(Sentence, Vec<String>)> {
    if let Some(longer) = super::colon_prefix::longer_word(rule) {
        return Some((
            sentence!(
                "it matches longer commands only when a space follows the text in its pattern"
            ),
            vec![longer.rule],
        ));
    }
    let (tool, pattern) = (&rule.active()?.tool, rule.path_pattern().filter(|it| !it.negated)?);
    let glob = pattern.as_written();
    let (why, path) = match pattern.root {
        Root::Settings => {
            (sentence!("it points to {}", audit.resolve_rule(rule)?), format!("//{glob}"))
        }
        // A pattern that is only stars names no file in particular.
        Root::WorkingDirectory if glob.contains(|c| !matches!(c, '*' | '/')) => {
            let is_anywhere = pattern.floats || glob.starts_with("**/");
            let root = if is_anywhere { "//**/" } else { "~/" };
            let why = sentence!("it applies only inside the working directories");
            (why, format!("{root}{}", glob.trim_start_matches("**/")))
        }
        _ => return None,
    };
    Some((why, vec![Form::write(tool, &path)]))
}

impl ClaudeCode {
    /// Returns the deny or ask rule, if any, that was meant to stop the action and does not.
    pub(crate) fn missed_restriction(
        &self,
        action: Action<'_>,
        session: Session<'_>,
    ) -> Option<&MissedRestriction> {
        self.intended.get_or_init(|| Arc::new(Intended::new(self))).missed(action, session)
    }
}
