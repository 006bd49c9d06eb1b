//! What an edit of Claude Code's settings changes: each rule and setting, with calls that show it.
//!
//! This is a search, not a proof. An edit that could allow more is unknown, unless a call shows
//! that it does or an argument shows that it cannot.

mod lines;
mod rules;
mod switches;

use std::collections::HashSet;

use super::coverage::Covers;
use super::{ClaudeCode, Form, Matcher, Origin, Root, Rule};
use crate::base::{Layer, Verdict, sentence};
use crate::clients::{Comparison, Difference};

pub(crate) fn compare<'a>(old: &'a ClaudeCode, new: &'a ClaudeCode) -> Comparison<'a> {
    let pair = Pair { old: Side::new(old), new: Side::new(new) };
    let (edited, mut others) = (rules::edited(&pair), switches::differences(&pair));
    others.extend(lines::differences(&pair));
    if edited.is_empty() && others.is_empty() {
        if Layer::ALL.into_iter().all(|layer| old.config.text(layer) == new.config.text(layer)) {
            return Comparison::Same;
        }
        let description = sentence!("The same rules are written or ordered differently");
        others.push(Difference { description, may_widen: false, calls: Vec::new() });
    }
    let approves_any_line = pair.approves_any_line();
    let of_rules =
        edited.into_iter().map(move |(rule, added)| rules::difference(&pair, &rule, added));
    Comparison::Search(Box::new(others.into_iter().chain(of_rules).map(move |mut difference| {
        if approves_any_line {
            difference.calls.extend(lines::in_background(&difference.calls));
        }
        difference
    })))
}

struct Side<'a> {
    client: &'a ClaudeCode,
    covers: Covers,
    /// The rules that it loads, and those that it has and does not.
    rules: HashSet<Identity>,
    dropped: HashSet<Identity>,
}

struct Pair<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

/// What makes two rules the same. The file counts only where the rule's meaning depends on it.
type Identity = (Verdict, String, Option<Origin>);

fn identity(rule: &Rule) -> Identity {
    let is_rooted =
        matches!(rule.matcher(), Some(Matcher::Path(_, path)) if path.root == Root::Settings);
    let is_flag = rule.source == Origin::Flag;
    (rule.list, rule.text.clone(), (is_rooted || is_flag).then_some(rule.source))
}

impl<'a> Side<'a> {
    fn new(client: &'a ClaudeCode) -> Self {
        let those = |dropped: bool| {
            let rules = client.rules().iter().filter(|rule| rule.dropped.is_some() == dropped);
            rules.map(|rule| identity(rule)).collect()
        };
        Self { rules: those(false), dropped: those(true), covers: Covers::new(client), client }
    }

    /// Whether a rule in this list leaves nothing for `rule` to do.
    fn does_the_work_of(&self, rule: &Rule, form: &Form, list: Verdict) -> bool {
        let broader = self.covers.including(list, form, rule);
        broader.iter().any(|broad| self.covers.adds_nothing(rule, broad))
    }
}

impl Pair<'_> {
    /// Whether both sides approve the shell lines that no rule for a command does.
    fn approves_any_line(&self) -> bool {
        [&self.old, &self.new].iter().all(|side| side.client.approves_any_line())
    }
}
