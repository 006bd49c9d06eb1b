//! Searches for a path that a rule covers in one version, and that nothing covers in the other.
//!
//! A rule covers what it names and everything inside that, and a negation cancels only what it
//! names too. So it is enough to search the names.

use std::sync::Arc;

use super::evidence::RuleEdit;
use super::negations::{applying_to, are_alike, index_of, is_negation};
use crate::base::automaton::{self, Automaton, Search};
use crate::base::automaton::{Unblocked, find_unblocked};
use crate::base::{Call, Verdict, Work};
use crate::clients::claude_code::rules::path_pattern::fold_case;
use crate::clients::claude_code::{ClaudeCode, FileAccess, Rule};
use crate::clients::{Session, Suspects};
use crate::commands::Wildcard;

/// The most rules that are searched for one negation, and the most negations for one rule.
const MOST_SEARCHED: usize = 64;

/// The calls that reach a path, or a file inside it.
pub(super) fn calls_on(access: FileAccess, path: &str) -> Vec<Call> {
    let (tool, command) =
        if access == FileAccess::Read { ("Read", "cat") } else { ("Write", "touch") };
    let mut calls = vec![Call::about(tool, path), Call::about(tool, &format!("{path}/notes.txt"))];
    calls.push(Call::bash(&format!("{command} '{path}'")));
    if access == FileAccess::Edit {
        calls.extend([Call::about("Read", path), Call::bash(&format!("echo new > '{path}'"))]);
    }
    calls
}

pub(super) fn search(edit: &RuleEdit, access: FileAccess, work: &Work) -> Suspects {
    let (versions, rule) = (&edit.versions, &edit.rule);
    let (rules, is_new) = match is_negation(rule) {
        false => (copies(versions.sides(edit.added).0.client, rule, work), edit.added),
        true if edit.grants() => {
            let shifted = versions.shifted.iter().filter(|it| are_alike(it, rule));
            (shifted.take(MOST_SEARCHED + 1).collect(), !edit.added)
        }
        true => return Suspects::default(),
    };
    let (own, other) = versions.sides(is_new);
    let search =
        Uncovered { own: own.client, other: other.client, new: versions.new.client, access, work };
    let mut found = Suspects { calls: Vec::new(), is_complete: rules.len() <= MOST_SEARCHED };
    for rule in rules.into_iter().take(MOST_SEARCHED) {
        let paths = search.of(rule);
        found.is_complete &= paths.as_ref().is_some_and(Vec::is_empty);
        for path in paths.unwrap_or_default() {
            found.calls.extend(calls_on(access, &path));
            // A Read deny rule stops the other editing tools, but not this one.
            found.calls.push(Call::about("NotebookEdit", &path));
        }
    }
    found
}

/// The rule and its repeats, to which other negations may apply.
fn copies<'a>(client: &'a ClaudeCode, rule: &'a Arc<Rule>, work: &Work) -> Vec<&'a Arc<Rule>> {
    if applying_to(client, rule).next().is_none() {
        return vec![rule];
    }
    work.charge(client.rules().len());
    client.rules().iter().filter(|it| it.text == rule.text && are_alike(it, rule)).collect()
}

struct Uncovered<'a> {
    /// The version that the rule is taken from.
    own: &'a ClaudeCode,
    other: &'a ClaudeCode,
    new: &'a ClaudeCode,
    access: FileAccess,
    work: &'a Work,
}

impl Uncovered<'_> {
    /// Returns paths for which the rule may make a difference. An empty list proves that there are
    /// none, and `None` means that the search could not tell.
    fn of(&self, rule: &Rule) -> Option<Vec<String>> {
        let negations = &index_of(self.other, rule.list).paths(self.access).negations;
        let negations = negations.iter().filter(|it| !it.is_garbled()).take(MOST_SEARCHED + 1);
        let negated: Vec<_> = negations.map(|it| names(self.other, it)).collect::<Option<_>>()?;
        if negated.len() > MOST_SEARCHED {
            return None;
        }
        let mut found = Vec::new();
        for root in self.own.roots_of(rule)? {
            let language = rule.path_pattern()?.names(&folded(&root))?;
            let settled = self.settled(rule, &root);
            // The names that no negation of the other version has come first, then those of each.
            let mut plain = settled.clone();
            negated.iter().for_each(|it| plain.include(it.clone()));
            let any = Wildcard::new("*").unquoted();
            let rest = negated.iter().map(|it| (it, settled.clone(), true));
            for (filter, excluded, is_negated) in [(&any, plain, false)].into_iter().chain(rest) {
                let cover = |path: &str| self.cover(rule.list, path, is_negated);
                match find_unblocked(&language, filter, excluded, &cover, self.work) {
                    Unblocked::Found(path) => found.push(in_case_of(&root, path)),
                    Unblocked::Nothing => {}
                    Unblocked::Unknown if found.is_empty() => return None,
                    Unblocked::Unknown => {}
                }
            }
        }
        Some(found)
    }

    /// The texts below `root` on which the rule has no effect whatever the other rules say.
    fn settled(&self, rule: &Rule, root: &str) -> Automaton {
        let mut texts = Automaton::default();
        ["*//*", "*/./*", "*/../*"]
            .iter()
            .for_each(|it| texts.include(Wildcard::new(it).unquoted()));
        let cancelled = applying_to(self.own, rule).take(MOST_SEARCHED);
        let cancelled = cancelled.filter_map(|it| it.path_pattern()).filter(|it| !it.folders_only);
        cancelled.filter_map(|it| it.names(&folded(root))).for_each(|it| texts.include(it));
        if rule.list == Verdict::Allow && self.access == FileAccess::Read {
            for folder in self.other.working_directories() {
                let inside = Wildcard::exactly(&folded(&folder)).text + "*";
                texts.include(Wildcard::new(&inside).unquoted());
            }
        }
        texts
    }

    /// Returns the paths of a rule that takes the place of one in `list` for this path: the other
    /// version's rule in the same list, or a deny rule of the new version.
    fn cover(&self, list: Verdict, path: &str, is_negated: bool) -> Result<Option<Automaton>, ()> {
        let mut answer = Ok(None);
        for (client, list, is_same_list) in
            [(self.other, list, true), (self.new, Verdict::Deny, false)]
        {
            let context = client.context(Session::default());
            let Some(rule) = context.path_rule(index_of(client, list), self.access, path) else {
                continue;
            };
            // Of a rule that a negation cuts into, only the names that no negation has are certain.
            let is_certain = is_same_list
                && !is_negated
                && rule.path_pattern().is_some_and(|it| !it.folders_only);
            let paths = match self.is_whole(client, rule) {
                true => client.paths_of(rule),
                false => names(client, rule).filter(|_| is_certain),
            };
            if paths.is_some() {
                return Ok(paths);
            }
            answer = Err(());
        }
        answer
    }

    /// Returns true if no negation takes anything away from the rule.
    fn is_whole(&self, client: &ClaudeCode, rule: &Rule) -> bool {
        applying_to(client, rule).all(|negation| {
            names(client, rule).zip(names(client, negation)).is_some_and(|(own, negated)| {
                automaton::find(&own, &negated, &Automaton::default(), self.work) == Search::Nothing
            })
        })
    }
}

fn names(client: &ClaudeCode, rule: &Rule) -> Option<Automaton> {
    let mut names = Automaton::default();
    for root in client.roots_of(rule)? {
        names.include(rule.path_pattern()?.names(&folded(&root))?);
    }
    Some(names)
}

fn folded(folder: &str) -> String {
    fold_case(folder.trim_end_matches('/')) + "/"
}

/// Gives the start of a case-folded path the spelling of its root.
fn in_case_of(root: &str, path: String) -> String {
    let below = path.strip_prefix(&folded(root));
    below.map(|rest| format!("{}/{rest}", root.trim_end_matches('/'))).unwrap_or(path)
}
