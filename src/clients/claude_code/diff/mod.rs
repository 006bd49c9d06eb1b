//! Compares two versions of the settings. Lists each changed rule or setting, with calls whose
//! verdict the change may affect.
//!
//! This is a search, not a proof. An edit that might allow more is reported as unknown, unless a
//! call shows that it does or reasoning about the rules shows that it cannot.

mod lines;
mod rules;
mod switches;

use std::collections::HashSet;

use super::coverage::CoverageIndex;
use super::{ClaudeCode, Form, Origin, Root, Rule};
use crate::base::{Layer, Verdict, sentence};
use crate::clients::{Comparison, Difference};

pub(super) fn compare<'a>(old: &'a ClaudeCode, new: &'a ClaudeCode) -> Comparison<'a> {
    let versions = Versions { old: Version::new(old), new: Version::new(new) };
    let (edited, mut others) = (rules::edited(&versions), switches::differences(&versions));
    others.extend(lines::differences(&versions));
    if edited.is_empty() && others.is_empty() {
        if Layer::ALL.into_iter().all(|layer| old.config.text(layer) == new.config.text(layer)) {
            return Comparison::Same;
        }
        let description = sentence!("The same rules are written or ordered differently");
        others.push(Difference { description, may_widen: false, calls: Vec::new() });
    }
    let approves_any_line = versions.approves_any_line();
    let of_rules =
        edited.into_iter().map(move |(rule, added)| rules::difference(&versions, &rule, added));
    Comparison::Search(Box::new(others.into_iter().chain(of_rules).map(move |mut difference| {
        if approves_any_line {
            difference.calls.extend(lines::in_background(&difference.calls));
        }
        difference
    })))
}

/// One of the two versions being compared.
struct Version<'a> {
    client: &'a ClaudeCode,
    coverage: CoverageIndex,
    /// The rules that the client loads. `dropped` has those that it does not.
    rules: HashSet<RuleKey>,
    dropped: HashSet<RuleKey>,
}

struct Versions<'a> {
    old: Version<'a>,
    new: Version<'a>,
}

/// Identifies a rule across versions by its list and text. The origin is included only if the
/// rule's meaning depends on it: for a flag, or for a path relative to the settings file's root.
type RuleKey = (Verdict, String, Option<Origin>);

fn rule_key(rule: &Rule) -> RuleKey {
    let is_rooted = rule.path_pattern().is_some_and(|it| it.root == Root::Settings);
    let is_flag = rule.source == Origin::Flag;
    (rule.list, rule.text.clone(), (is_rooted || is_flag).then_some(rule.source))
}

impl<'a> Version<'a> {
    fn new(client: &'a ClaudeCode) -> Self {
        let those = |dropped: bool| {
            let rules = client.rules().iter().filter(|rule| rule.dropped.is_some() == dropped);
            rules.map(|rule| rule_key(rule)).collect()
        };
        Self {
            rules: those(false),
            dropped: those(true),
            coverage: CoverageIndex::new(client),
            client,
        }
    }

    /// Returns true if a rule in `list` makes `rule` redundant.
    fn makes_redundant(&self, rule: &Rule, form: &Form, list: Verdict) -> bool {
        let broader = self.coverage.including(list, form, rule);
        broader.iter().any(|broad| self.coverage.adds_nothing(rule, broad))
    }
}

impl Versions<'_> {
    /// Returns true if, in both versions, a bare `Bash` rule or the hook approves the shell lines
    /// that no command rule approves.
    fn approves_any_line(&self) -> bool {
        [&self.old, &self.new].iter().all(|version| version.client.approves_any_line())
    }
}
