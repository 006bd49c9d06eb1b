//! The active rules of one list, arranged so that a call meets only those that could match it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::command_pattern::collapse_blanks;
use super::rule::LoadOrder;
use crate::base::{OrderBy, Verdict, glob};
use crate::clients::claude_code::{CommandPattern, FileAccess, Matcher, PathPattern, Rule};

type Rules = Vec<Arc<Rule>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    bare: HashMap<String, Arc<Rule>>,
    bare_globs: Rules,
    parameters: HashMap<String, Rules>,
    pub bash: Commands,
    pub powershell: Commands,
    reads: Paths,
    edits: Paths,
    /// Domain, subagent and skill rules, by tool.
    named: HashMap<String, Rules>,
}

impl Index {
    pub(crate) fn new(rules: &[Arc<Rule>], list: Verdict) -> Self {
        let mut index = Self::default();
        for rule in rules.iter().filter(|rule| rule.list == list) {
            let Some(form) = rule.active() else { continue };
            let (tool, rule) = (form.tool.clone(), rule.clone());
            if form.parameter.is_some() {
                index.parameters.entry(tool.clone()).or_default().push(rule.clone());
            }
            match &form.matcher {
                Matcher::Tool if tool.contains('*') => index.bare_globs.push(rule),
                // `Tool` reaches further than `Tool(*)`, so it takes the place of one.
                Matcher::Tool
                    if index.bare.get(&tool).is_some_and(|held| !held.text.ends_with(')')) => {}
                Matcher::Tool => drop(index.bare.insert(tool, rule)),
                Matcher::Command(pattern) if tool == "Bash" => index.bash.add(pattern, rule),
                Matcher::Command(pattern) => index.powershell.add(pattern, rule),
                Matcher::Path(FileAccess::Read, pattern) => index.reads.add(pattern, rule),
                Matcher::Path(FileAccess::Edit, pattern) => index.edits.add(pattern, rule),
                Matcher::Parameter => {}
                _ => index.named.entry(tool).or_default().push(rule),
            }
        }
        index
    }

    /// A rule that covers every call of the tool: by its name or a glob.
    pub(crate) fn bare(&self, tool: &str) -> Option<&Arc<Rule>> {
        let fits =
            |rule: &&Arc<Rule>| rule.active().is_some_and(|form| glob::matches(&form.tool, tool));
        self.bare.get(tool).or_else(|| self.bare_globs.iter().find(fits))
    }

    /// A rule that is exactly this name, such as an MCP server's.
    pub(crate) fn bare_named(&self, name: &str) -> Option<&Arc<Rule>> {
        self.bare.get(name)
    }

    pub(crate) fn parameter(&self, tool: &str, input: &Value) -> Option<&Arc<Rule>> {
        self.parameters.get(tool)?.iter().find(|rule| {
            rule.active()
                .and_then(|form| form.parameter.as_ref())
                .is_some_and(|test| test.matches(tool, input))
        })
    }

    pub(crate) fn paths(&self, access: FileAccess) -> &Paths {
        match access {
            FileAccess::Read => &self.reads,
            FileAccess::Edit => &self.edits,
        }
    }

    /// Whether any rule, bare or with a path, is about reading.
    pub(crate) fn concerns_reads(&self) -> bool {
        !self.reads.is_empty() || self.bare.contains_key("Read")
    }

    pub(crate) fn named(&self, tool: &str, fits: impl Fn(&Matcher) -> bool) -> Option<&Arc<Rule>> {
        self.named.get(tool)?.iter().find(|rule| rule.matcher().is_some_and(&fits))
    }
}

/// The Read rules or the Edit rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paths {
    /// Each under one of the names that a path must have to match it, or else under "".
    by_name: HashMap<String, Rules>,
    /// The `!p` rules, which cancel others.
    pub negations: Rules,
    /// The rules whose reach is not known.
    pub garbled: Rules,
}

impl Paths {
    fn add(&mut self, pattern: &PathPattern, rule: Arc<Rule>) {
        if pattern.negated {
            return self.negations.push(rule);
        }
        if pattern.garbled {
            return self.garbled.push(rule);
        }
        let crowd = |name: &&str| self.by_name.get(*name).map_or(0, Vec::len);
        let name = pattern.required_names().min_by_key(crowd).unwrap_or("");
        self.by_name.entry(name.to_owned()).or_default().push(rule);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_name.is_empty() && self.negations.is_empty() && self.garbled.is_empty()
    }

    /// The first rule that `covers` takes, of those that could match a path with these names.
    pub(crate) fn first(
        &self,
        names: &[&str],
        covers: impl Fn(&Rule) -> bool,
    ) -> Option<&Arc<Rule>> {
        let mut keys = [names, &[""]].concat();
        keys.order_by(Clone::clone);
        keys.dedup();
        let found = |name| self.by_name.get(name)?.iter().find(|rule| covers(rule));
        keys.into_iter().filter_map(found).min_by_key(|rule| rule.id)
    }
}

/// One shell's rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    exact: HashMap<String, Repeats>,
    prefixes: HashMap<String, Repeats>,
    by_program: HashMap<String, Vec<Entry>>,
    any_program: Vec<Entry>,
}

/// The rules that have one text: the first of them, and how early the client loads any.
#[derive(Clone, Debug)]
struct Repeats {
    first: Arc<Rule>,
    loaded: LoadOrder,
}

#[derive(Clone, Debug)]
struct Entry {
    head: String,
    pattern: CommandPattern,
    rule: Arc<Rule>,
}

impl Commands {
    fn add(&mut self, pattern: &CommandPattern, rule: Arc<Rule>) {
        let note = |by_text: &mut HashMap<String, Repeats>, text: &str| {
            let (first, loaded) = (rule.clone(), rule.load_order());
            let held = by_text.entry(text.to_owned()).or_insert(Repeats { first, loaded });
            held.loaded = held.loaded.min(loaded);
        };
        if let Some(text) = pattern.as_exact() {
            return note(&mut self.exact, text);
        }
        if let Some(text) = pattern.as_prefix() {
            note(&mut self.prefixes, text);
        }
        let bucket = match pattern.program() {
            Some(program) => self.by_program.entry(program.to_owned()).or_default(),
            None => &mut self.any_program,
        };
        bucket.push(Entry { head: pattern.head().to_owned(), pattern: pattern.clone(), rule });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.by_program.is_empty() && self.any_program.is_empty()
    }

    pub(crate) fn exact(&self, command: &str) -> Option<&Arc<Rule>> {
        Some(&self.exact.get(command)?.first)
    }

    /// An exact rule, or a prefix rule whose prefix is the entire command.
    pub(crate) fn entire(&self, command: &str) -> Option<&Arc<Rule>> {
        self.exact(command).or_else(|| Some(&self.prefixes.get(command)?.first))
    }

    /// Whether a rule for the entire `spelling` is loaded before any exact rule for `line`.
    pub(crate) fn comes_before(&self, spelling: &str, line: &str) -> bool {
        let Some(own) = self.exact.get(line) else { return false };
        let others = [self.exact.get(spelling), self.prefixes.get(spelling)];
        others.into_iter().flatten().any(|other| other.loaded < own.loaded)
    }

    /// The first prefix or wildcard rule that matches and that `accept` takes.
    pub(crate) fn pattern(
        &self,
        command: &str,
        accept: impl Fn(&CommandPattern) -> bool,
    ) -> Option<&Arc<Rule>> {
        let command = collapse_blanks(command);
        let program = command.split(' ').next().unwrap_or("");
        let fits = |entry: &&Entry| {
            command.starts_with(&entry.head)
                && entry.pattern.matches_collapsed(&command)
                && accept(&entry.pattern)
        };
        let named = self.by_program.get(program).and_then(|bucket| bucket.iter().find(fits));
        named.or_else(|| self.any_program.iter().find(fits)).map(|entry| &entry.rule)
    }

    pub(crate) fn any(&self, command: &str) -> Option<&Arc<Rule>> {
        self.exact(command).or_else(|| self.pattern(command, |_| true))
    }
}
