//! What an edit of Claude Code's settings changes: each rule and setting, with calls that show it.
//!
//! This is a search, not a proof. An edit that could allow more is unknown, unless a call shows
//! that it does or an argument shows that it cannot.

mod rules;
mod switches;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

use super::{Change, Item, Unknown};
use crate::analysis::settings::cover::Covers;
use crate::analysis::settings::{RULE_WORK, Subject};
use crate::analysis::work::Work;
use crate::call::Call;
use crate::claude_code::{Layer, Matcher, Root, Rule, Source};
use crate::decision::Evaluator;
use crate::json;
use crate::sentence::{Sentence, sentence};
use crate::verdict::Verdict;

/// A rule or setting that differs.
struct Difference {
    /// As in "Added to allow: `Bash(git *)`".
    description: Sentence,
    /// False where an argument shows that it allows nothing new.
    may_widen: bool,
    /// Calls that may show it.
    calls: Vec<Call>,
}

pub async fn compare(old: &Evaluator, new: &Evaluator, work: &Work, report: &dyn Fn(Item)) {
    let pair = Pair { old: Side::new(old), new: Side::new(new), shown: RefCell::default() };
    let (edited, others) = (rules::edited(&pair), switches::differences(&pair));
    let text = |side: &Side, layer| side.subject.config.text(layer).map(Cow::into_owned);
    let is_rewritten = |layer| text(&pair.old, layer) != text(&pair.new, layer);
    // Listing something keeps the result from being taken for a proof.
    if edited.is_empty() && others.is_empty() && Layer::ALL.into_iter().any(is_rewritten) {
        report(Item::ClientEdit(sentence(
            "The same rules are written or ordered differently",
            &[],
        )));
    }
    let of_rules = edited.iter().map(|(rule, added)| rules::difference(&pair, rule, *added));
    for difference in others.into_iter().chain(of_rules) {
        pair.search(difference, report);
        work.pause(RULE_WORK).await;
    }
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
    /// The calls that were reported, as JSON.
    shown: RefCell<HashSet<String>>,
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
    /// Reports the difference, with at most one call that is now less strict and one that is stricter.
    fn search(
        &self,
        Difference { description, may_widen, calls }: Difference,
        report: &dyn Fn(Item),
    ) {
        let (mut widens, mut narrows) = (false, false);
        for call in calls {
            let [before, after] = [&self.old, &self.new].map(|side| side.subject.verdict(&call));
            let is_found = if after < before { &mut widens } else { &mut narrows };
            if before != after
                && !std::mem::replace(is_found, true)
                && self.shown.borrow_mut().insert(json::compact(&call))
            {
                report(Item::Change(Change { call, before, after, caveat: None }));
            }
            if may_widen && widens {
                break;
            }
        }
        if may_widen && !widens {
            let doubt = ". No call was found that shows what it allows.";
            report(Item::Unknown(Unknown::new(description.clone().then(doubt, &[]))));
        }
        report(Item::ClientEdit(description));
    }
}
