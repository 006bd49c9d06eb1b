//! Compares two versions of the settings. Lists each changed rule or setting, with calls whose
//! verdict the change may affect.
//!
//! An edit that might allow more is reported as unknown, unless a call shows that it does, or
//! reasoning about the rules or an exact search shows that it cannot.

mod commands;
mod evidence;
mod lines;
mod names;
mod negations;
mod paths;
mod rules;
mod switches;

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::coverage::CoverageIndex;
use super::{ClaudeCode, Form, Origin, Root, Rule};
use crate::base::{Call, Layer, Verdict, sentence};
use crate::clients::{Comparison, Difference};

pub(super) fn compare<'a>(old: &'a ClaudeCode, new: &'a ClaudeCode) -> Comparison<'a> {
    let shifted = negations::shifted(old, new);
    let versions = Rc::new(Versions { old: Version::new(old), new: Version::new(new), shifted });
    let edited = rules::edited(&versions);
    let mut others: Vec<Difference<'a>> = switches::differences(&versions);
    others.extend(lines::differences(&versions));
    others.extend(rules::reordered(&versions, &edited));
    if edited.is_empty() && others.is_empty() {
        if Layer::ALL.into_iter().all(|layer| old.config.text(layer) == new.config.text(layer)) {
            return Comparison::Same;
        }
        let description = sentence!("The same rules are written or ordered differently");
        others.push(Difference::new(description, false, Vec::new()));
    }
    let of_rules =
        edited.into_iter().map(move |(rule, added)| rules::difference(&versions, &rule, added));
    Comparison::Search(Box::new(others.into_iter().chain(of_rules)))
}

/// One of the two versions being compared.
struct Version<'a> {
    client: &'a ClaudeCode,
    coverage: &'a CoverageIndex,
    /// The rules that the client loads. `dropped` has those that it does not.
    rules: HashSet<RuleKey>,
    dropped: HashSet<RuleKey>,
}

struct Versions<'a> {
    old: Version<'a>,
    new: Version<'a>,
    /// See [`negations::shifted`].
    shifted: Vec<Arc<Rule>>,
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
        Self { rules: those(false), dropped: those(true), coverage: client.coverage(), client }
    }

    /// Returns true if a rule in `list` makes `rule` redundant.
    fn makes_redundant(&self, rule: &Rule, form: &Form, list: Verdict) -> bool {
        let broader = self.coverage.including(list, form, rule);
        broader.iter().any(|broad| self.coverage.adds_nothing(rule, broad))
    }
}

impl<'a> Versions<'a> {
    /// The version that has what was added or removed, and the version that lacks it.
    fn sides(&self, added: bool) -> (&Version<'a>, &Version<'a>) {
        if added { (&self.new, &self.old) } else { (&self.old, &self.new) }
    }

    fn is_milder(&self, call: &Call) -> bool {
        self.new.client.verdict(call) < self.old.client.verdict(call)
    }

    /// Adds each Bash call again with `&` appended, if that can change its verdict.
    fn also_in_background(&self, mut calls: Vec<Call>) -> Vec<Call> {
        if self.approves_any_line() {
            let lines = calls.iter().filter(|call| call.tool == "Bash").map(Call::subject);
            let lines = lines.filter(|line| !line.ends_with('&'));
            calls.extend(Vec::from_iter(lines.map(|line| Call::bash(&format!("{line} &")))));
        }
        calls
    }

    /// Returns true if, in both versions, a bare `Bash` rule or the hook approves the shell lines
    /// that no command rule approves.
    fn approves_any_line(&self) -> bool {
        [&self.old, &self.new].iter().all(|version| version.client.approves_any_line())
    }
}
