//! Works out which path rules a `!p` rule applies to. It cancels only earlier rules of its file.

use std::collections::HashMap;
use std::sync::Arc;

use super::{RuleKey, rule_key};
use crate::base::Verdict;
use crate::clients::claude_code::rules::index::RuleIndex;
use crate::clients::claude_code::{ClaudeCode, Matcher, Root, Rule};

/// With more negations after it than this, a rule counts as shifted without comparing them.
const MOST_COMPARED: usize = 64;

pub(super) fn is_negation(rule: &Rule) -> bool {
    rule.path_pattern().is_some_and(|it| it.negated)
}

/// Returns true if the rules are in the same list and for the same tool.
pub(super) fn are_alike(one: &Rule, other: &Rule) -> bool {
    one.list == other.list
        && one.active().zip(other.active()).is_some_and(|(a, b)| a.tool == b.tool)
}

pub(super) fn index_of(client: &ClaudeCode, list: Verdict) -> &RuleIndex {
    match list {
        Verdict::Allow => &client.allow,
        Verdict::Ask => &client.ask,
        Verdict::Deny => &client.deny,
    }
}

/// The negations that can take paths away from the rule.
pub(super) fn applying_to<'a>(
    client: &'a ClaudeCode,
    rule: &'a Rule,
) -> impl Iterator<Item = &'a Arc<Rule>> {
    let all = match rule.matcher() {
        Some(Matcher::Path(access, path)) if path.root == Root::WorkingDirectory => {
            index_of(client, rule.list).paths(*access).negations.as_slice()
        }
        _ => &[],
    };
    let later = all.iter().skip(all.partition_point(|it| it.id <= rule.id));
    later.filter(|it| it.source == rule.source && !it.is_garbled())
}

/// Returns the path rules that both versions have, and that may allow more because other negations
/// apply to them. An allow rule is the new version's, and a deny or ask rule is the old one's.
pub(super) fn shifted(old: &ClaudeCode, new: &ClaudeCode) -> Vec<Arc<Rule>> {
    let mut found = Vec::new();
    for list in Verdict::ALL {
        let (own, other) = if list == Verdict::Allow { (new, old) } else { (old, new) };
        let (rules, others) = (path_rules(own, list), path_rules(other, list));
        let is_same = |(a, b): (&&Arc<Rule>, &&Arc<Rule>)| a.source == b.source && a.text == b.text;
        if !others.iter().any(|it| is_negation(it))
            || (rules.len() == others.len() && rules.iter().zip(&others).all(is_same))
        {
            continue;
        }
        let mut copies: HashMap<RuleKey, Vec<&Arc<Rule>>> = HashMap::new();
        others.into_iter().for_each(|it| copies.entry(rule_key(it)).or_default().push(it));
        for rule in rules.into_iter().filter(|it| !is_negation(it)) {
            let known = Vec::from_iter(applying_to(own, rule).take(MOST_COMPARED));
            let covers_as_much = |copy: &&Arc<Rule>| {
                applying_to(other, copy).all(|it| known.iter().any(|own| own.text == it.text))
            };
            if copies.get(&rule_key(rule)).is_some_and(|it| !it.iter().rev().any(covers_as_much)) {
                found.push(rule.clone());
            }
        }
    }
    found
}

fn path_rules(client: &ClaudeCode, list: Verdict) -> Vec<&Arc<Rule>> {
    let active = client.rules().iter().filter(|it| it.list == list && it.active().is_some());
    active.filter(|it| it.path_pattern().is_some()).collect()
}
