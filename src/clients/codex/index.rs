//! Finds the few rules that may match a command.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::rules::{MOST_PREFIXES, Rule, file_name};
use crate::base::OrderBy;

/// The ids of the active rules, by the file name of their program.
#[derive(Default)]
pub(super) struct Index(HashMap<String, OfProgram>);

/// A rule is listed under the argument that it shares with the fewest other rules.
#[derive(Default)]
struct OfProgram {
    /// By the argument's position, and then by each of its alternatives.
    by_argument: BTreeMap<usize, HashMap<String, Vec<usize>>>,
    others: Vec<usize>,
}

impl Index {
    pub(super) fn new(rules: &[Arc<Rule>]) -> Self {
        let active = rules.iter().filter(|it| it.listed.is_active);
        let patterns = active.filter_map(|it| Some((it.listed.id, it.pattern.0.split_first()?)));
        let mut counts: HashMap<(usize, &str), usize> = HashMap::default();
        for (at, words) in patterns.clone().flat_map(|(_, (_, rest))| rest.iter().enumerate()) {
            words.iter().for_each(|word| *counts.entry((at, word)).or_default() += 1);
        }
        let uses = |(at, words): &(usize, &Vec<String>)| -> usize {
            words.iter().filter_map(|word| counts.get(&(*at, word.as_str()))).sum()
        };
        let mut index = Self::default();
        for (id, (programs, arguments)) in patterns {
            let listable = arguments
                .iter()
                .enumerate()
                .filter(|(_, words)| words.len() * programs.len() <= MOST_PREFIXES);
            let rarest = listable.min_by_key(uses);
            for program in programs {
                let own = index.0.entry(file_name(program).to_owned()).or_default();
                let Some((at, words)) = rarest else {
                    own.others.push(id);
                    continue;
                };
                let by_word = own.by_argument.entry(at).or_default();
                words.iter().for_each(|word| by_word.entry(word.clone()).or_default().push(id));
            }
        }
        index
    }

    /// The ids in order. With `may_go_on`, the command may have any further arguments.
    pub(super) fn find(
        &self,
        program: &str,
        arguments: &[impl AsRef<str>],
        may_go_on: bool,
    ) -> Vec<usize> {
        let Some(own) = self.0.get(file_name(program)) else { return Vec::new() };
        let mut ids = own.others.clone();
        for (at, by_word) in &own.by_argument {
            match arguments.get(*at) {
                Some(word) => ids.extend(by_word.get(word.as_ref()).into_iter().flatten()),
                None if may_go_on => ids.extend(by_word.values().flatten()),
                None => break,
            }
        }
        ids.order_by(Clone::clone);
        ids.dedup();
        ids
    }
}
