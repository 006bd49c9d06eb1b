//! What an edit of Claude Code's settings changes: each rule and setting, with calls that show it.
//!
//! This is a search, not a proof. An edit that could allow more is unknown, unless a call shows
//! that it does or an argument shows that it cannot.

mod rules;
mod switches;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::Steps;
use super::settings::Subject;
use super::settings::cover::Covers;
use crate::call::Call;
use crate::claude_code::{Layer, Matcher, Root, Rule, Source};
use crate::decision::Evaluator;
use crate::sentence::{Sentence, sentence};
use crate::verdict::Verdict;

/// One rule or setting that differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// As in "Added to allow: `Bash(git *)`".
    pub description: Sentence,
    /// At most one call that is now less strict, and one that is stricter.
    pub calls: Vec<Changed>,
    /// It could allow more, and no call was found that shows it.
    pub unknown: bool,
}

/// A call of no agent, with the verdicts that the two evaluators gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Changed {
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
}

impl Changed {
    pub fn widens(&self) -> bool {
        self.after < self.before
    }
}

const RULES_A_STEP: usize = 16;

pub fn compare(old: Arc<Evaluator>, new: Arc<Evaluator>) -> Steps<Change> {
    Box::new(std::iter::once_with(move || Pair::new(&old, &new)).flat_map(|pair| {
        let edited = rules::edited(&pair);
        let mut others = switches::changes(&pair);
        // Listing something keeps the result from being taken for a proof.
        let text = |side: &Side, layer| side.subject.config.text(layer).map(Cow::into_owned);
        if edited.is_empty()
            && others.is_empty()
            && Layer::ALL.into_iter().any(|layer| text(&pair.old, layer) != text(&pair.new, layer))
        {
            let description = sentence("The same rules are written or ordered differently", &[]);
            others.push(Change { description, calls: Vec::new(), unknown: false });
        }
        let of_switches = std::iter::once(others);
        of_switches.chain((0..edited.len()).step_by(RULES_A_STEP).map(move |first| {
            let chunk = edited.iter().skip(first).take(RULES_A_STEP);
            chunk.map(|(rule, added)| rules::change(&pair, rule, *added)).collect()
        }))
    }))
}

struct Side {
    subject: Subject,
    covers: Covers,
    /// The rules that it loads, and those that it has and does not.
    rules: HashSet<Identity>,
    dropped: HashSet<Identity>,
}

struct Pair {
    old: Side,
    new: Side,
}

/// What makes two rules the same. The file counts only where the rule's meaning depends on it.
type Identity = (Verdict, String, Option<Source>);

fn identity(rule: &Rule) -> Identity {
    let is_rooted =
        matches!(rule.matcher(), Some(Matcher::Path(_, path)) if path.root == Root::Settings);
    let is_flag = rule.source == Source::Flag;
    (rule.list, rule.text.clone(), (is_rooted || is_flag).then_some(rule.source))
}

impl Side {
    fn new(evaluator: &Evaluator) -> Self {
        let subject = Subject::of(evaluator);
        let those = |dropped: bool| {
            let rules =
                subject.client.rules().iter().filter(|rule| rule.dropped.is_some() == dropped);
            rules.map(|rule| identity(rule)).collect()
        };
        Self {
            rules: those(false),
            dropped: those(true),
            covers: Covers::new(&subject.client),
            subject,
        }
    }
}

impl Pair {
    fn new(old: &Evaluator, new: &Evaluator) -> Self {
        Self { old: Side::new(old), new: Side::new(new) }
    }

    /// `may_widen` is false where an argument shows that the edit allows nothing new.
    fn search(
        &self,
        description: Sentence,
        may_widen: bool,
        calls: impl Iterator<Item = Call>,
    ) -> Change {
        let mut found: Vec<Changed> = Vec::new();
        for call in calls {
            let (before, after) =
                (self.old.subject.verdict(&call), self.new.subject.verdict(&call));
            let changed = Changed { call, before, after };
            if before != after && found.iter().all(|other| other.widens() != changed.widens()) {
                found.push(changed);
            }
            if may_widen && found.iter().any(Changed::widens) {
                break;
            }
        }
        Change {
            description,
            unknown: may_widen && !found.iter().any(Changed::widens),
            calls: found,
        }
    }
}
