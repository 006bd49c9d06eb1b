//! Codex's rules for commands, and how they match a command.

mod read;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use self::read::{FOLDERS, files_in, first_fault};
use super::index::Index;
use super::settings::FileFault;
use super::tables::quoted;
use crate::base::{Source, Verdict};
use crate::clients::RuleRef;
use crate::clients::paths::Folders;
use crate::commands::Wildcard;

/// The most combinations of a pattern's alternatives that are spelt out for a search.
pub(super) const MOST_PREFIXES: usize = 256;

/// The words that a command must start with. Each has one or more alternatives.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pattern(pub Vec<Vec<String>>);

#[derive(Debug)]
pub(super) struct Rule {
    pub listed: RuleRef,
    pub pattern: Pattern,
    pub justification: Option<String>,
    /// The rule gives no decision, so it allows.
    pub is_implicit: bool,
}

/// The paths that may stand for a program's name.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct HostExecutable {
    pub paths: Vec<String>,
    pub source: Source,
}

#[derive(Default)]
pub(super) struct Rules {
    pub all: Vec<Arc<Rule>>,
    index: Index,
    pub hosts: BTreeMap<String, HostExecutable>,
    /// Each `network_rule`, which changes no verdict.
    pub network: Vec<String>,
    /// The first fault of each file that has one.
    pub faults: Vec<FileFault>,
}

impl Pattern {
    pub(super) fn of_words(words: &[impl AsRef<str>]) -> Self {
        Self(words.iter().map(|word| vec![word.as_ref().to_owned()]).collect())
    }

    pub(super) fn matches(&self, program: &str, arguments: &[String]) -> bool {
        let words = [program].into_iter().chain(arguments.iter().map(String::as_str));
        self.0.len() <= 1 + arguments.len()
            && self.0.iter().zip(words).all(|(choices, word)| choices.iter().any(|it| it == word))
    }

    pub(super) fn includes(&self, inner: &Self) -> bool {
        self.0.len() <= inner.0.len()
            && self
                .0
                .iter()
                .zip(&inner.0)
                .all(|(own, other)| other.iter().all(|it| own.contains(it)))
    }

    /// The first [`MOST_PREFIXES`] lists of words that the pattern stands for.
    pub(super) fn prefixes(&self) -> Vec<Vec<&str>> {
        let nth = |mut number: usize| {
            let choose = |choices: &'_ Vec<String>| {
                let at = number % choices.len().max(1);
                number /= choices.len().max(1);
                at
            };
            let places = Vec::from_iter(self.0.iter().map(choose));
            self.0
                .iter()
                .zip(places)
                .filter_map(|(choices, at)| Some(choices.get(at)?.as_str()))
                .collect()
        };
        (0..self.combinations().min(MOST_PREFIXES)).map(nth).collect()
    }

    pub(super) fn combinations(&self) -> usize {
        self.0.iter().fold(1, |all, choices| all.saturating_mul(choices.len()))
    }

    pub(super) fn wildcards(&self) -> Vec<Wildcard> {
        let open = |words: Vec<&str>| {
            Wildcard::with_optional_arguments(&(Wildcard::of_words(words.into_iter()).text + " *"))
        };
        self.prefixes().into_iter().map(open).collect()
    }

    /// The pattern as a rules file has it, such as `["git", ["push", "fetch"]]`.
    pub(super) fn written(&self) -> String {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let item = |choices: &Vec<String>| match choices.as_slice() {
            [word] => quoted(word),
            _ => list(choices.iter().map(|it| quoted(it)).collect()),
        };
        list(self.0.iter().map(item).collect())
    }
}

pub(super) fn decision_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "prompt",
        Verdict::Deny => "forbidden",
    }
}

/// The line of a rules file for a pattern that [`Pattern::written`] gave.
pub(super) fn statement(pattern: &str, verdict: Verdict, justification: Option<&str>) -> String {
    let why = justification.map(|it| format!(", justification={}", quoted(it))).unwrap_or_default();
    format!("prefix_rule(pattern={pattern}, decision=\"{}\"{why})", decision_word(verdict))
}

impl Rules {
    /// The error for which Codex drops the rules of every file.
    pub(super) fn dropping_fault(&self) -> Option<&FileFault> {
        self.faults.iter().find(|it| !it.fault.is_unmodelled)
    }

    /// The active rules that may match this command, if its program may be at any path.
    pub(super) fn candidates<'a>(
        &'a self,
        program: &str,
        arguments: &[impl AsRef<str>],
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.index.find(program, arguments, false).into_iter().filter_map(|id| self.all.get(id))
    }

    /// Like [`Self::candidates`], for this command with any further arguments.
    pub(super) fn candidates_for_prefix<'a>(
        &'a self,
        program: &str,
        arguments: &[&str],
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.index.find(program, arguments, true).into_iter().filter_map(|id| self.all.get(id))
    }

    /// The strictest rule that matches a command. The program's file name is tried only if no rule
    /// matches the program as it is written.
    pub(super) fn strictest(&self, words: &[String], folders: &Folders) -> Option<&Arc<Rule>> {
        let (program, arguments) = words.split_first()?;
        let by = |program: &str| {
            let matching = self
                .candidates(program, arguments)
                .filter(|it| it.pattern.matches(program, arguments));
            matching.max_by_key(|it| (it.listed.list, std::cmp::Reverse(it.listed.id)))
        };
        by(program).or_else(|| by(&name_for(program, &self.hosts, folders)?))
    }
}

pub(super) fn file_name(program: &str) -> &str {
    program.rsplit('/').find(|it| !matches!(*it, "" | ".")).unwrap_or("")
}

/// The name that a program's path stands for, unless a `host_executable` omits the path.
fn name_for(
    program: &str,
    hosts: &BTreeMap<String, HostExecutable>,
    folders: &Folders,
) -> Option<String> {
    let path = program.contains('/').then(|| folders.resolve(program))?;
    let name = file_name(&path);
    let is_listed =
        hosts.get(name).is_none_or(|host| host.paths.iter().any(|it| folders.resolve(it) == path));
    is_listed.then(|| name.to_owned())
}
