//! What an edit of Claude Code's settings changes: each rule and setting, with calls that show it.
//!
//! This is a search, not a proof. An edit that could allow more is unknown, unless a call shows
//! that it does or an argument shows that it cannot.

mod lines;
mod rules;
mod switches;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

use super::analysis::cover::Covers;
use super::analysis::{RULE_WORK, Subject, example};
use super::{Form, Layer, Matcher, Mode, Root, Rule, Source};
use crate::analysis::diff::{Change, Item, Unknown};
use crate::base::call::Call;
use crate::base::json;
use crate::base::sentence::{Sentence, sentence};
use crate::base::verdict::Verdict;
use crate::base::work::Work;
use crate::decision::Evaluator;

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
    let (edited, mut others) = (rules::edited(&pair), switches::differences(&pair));
    others.extend(lines::differences(&pair));
    let text = |side: &Side, layer| side.subject.config.text(layer).map(Cow::into_owned);
    let is_rewritten = |layer| text(&pair.old, layer) != text(&pair.new, layer);
    // Listing something keeps the result from being taken for a proof.
    if edited.is_empty() && others.is_empty() && Layer::ALL.into_iter().any(is_rewritten) {
        report(Item::ClientEdit(sentence!("The same rules are written or ordered differently")));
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

    /// Whether a rule in this list leaves nothing for `rule` to do.
    fn does_the_work_of(&self, rule: &Rule, form: &Form, list: Verdict) -> bool {
        let broader = self.covers.including(list, form, rule);
        broader.iter().any(|broad| self.covers.adds_nothing(rule, broad))
    }
}

impl Pair {
    /// Whether both sides approve the shell lines that no rule for a command does.
    fn approves_any_line(&self) -> bool {
        [&self.old, &self.new].iter().all(|side| side.subject.client.approves_any_line())
    }

    /// A call that is less strict now, in a mode that a session can be switched to.
    fn widened_in_another_mode(&self, calls: &[Call]) -> Option<Sentence> {
        let mut tried = Mode::ALL.iter().flat_map(|mode| calls.iter().map(move |it| (*mode, it)));
        tried.find_map(|(mode, call)| {
            let [before, after] = [&self.old, &self.new].map(|side| {
                example::decide_in(&side.subject.client, Some(mode), call).outcome.verdict()
            });
            (after < before).then(|| {
                sentence!(
                    ". In the mode {}, {} goes from {before} to {after}.",
                    mode.as_str(),
                    call.subject()
                )
            })
        })
    }

    /// Reports the difference, with at most one call that is now less strict and one that is stricter.
    fn search(
        &self,
        Difference { description, may_widen, mut calls }: Difference,
        report: &dyn Fn(Item),
    ) {
        let (mut widens, mut narrows) = (false, false);
        if self.approves_any_line() {
            calls.extend(lines::in_background(&calls));
        }
        for call in &calls {
            let [before, after] = [&self.old, &self.new].map(|side| side.subject.verdict(call));
            let is_found = if after < before { &mut widens } else { &mut narrows };
            if before != after
                && !std::mem::replace(is_found, true)
                && self.shown.borrow_mut().insert(json::compact(call))
            {
                report(Item::Change(Change { call: call.clone(), before, after, caveat: None }));
            }
            if may_widen && widens {
                break;
            }
        }
        if may_widen && !widens {
            let doubt = self
                .widened_in_another_mode(&calls)
                .unwrap_or_else(|| sentence!(". No call was found that shows what it allows."));
            report(Item::Unknown(Unknown::new(description.clone().and(doubt))));
        }
        report(Item::ClientEdit(description));
    }
}
