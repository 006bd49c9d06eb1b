//! An index of the active rules of one list, so that a call is tested only against likely rules.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::command_pattern::collapse_blanks;
use super::rule::LoadOrder;
use crate::base::{OrderBy, Sieve, Verdict, glob};
use crate::clients::claude_code::{CommandPattern, FileAccess, Matcher, PathPattern, Rule};

type Rules = Vec<Arc<Rule>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct RuleIndex {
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

impl RuleIndex {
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
                // `Tool` covers more than `Tool(*)`, so it is kept when the list has both.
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

    /// Returns a rule that covers every call of the tool, by name or by glob.
    pub(crate) fn bare(&self, tool: &str) -> Option<&Arc<Rule>> {
        let fits =
            |rule: &&Arc<Rule>| rule.active().is_some_and(|form| glob::matches(&form.tool, tool));
        self.bare.get(tool).or_else(|| self.bare_globs.iter().find(fits))
    }

    /// Returns the bare rule with exactly this name, which may be an MCP server's.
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

    /// Returns true if any rule, bare or with a path, is about reading.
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
    /// Each rule is indexed by one name that every matching path contains, or else by "".
    by_name: HashMap<String, Sieve<Arc<Rule>>>,
    /// The `!p` rules, which cancel others.
    pub negations: Rules,
    /// The rules whose patterns are [garbled](PathPattern::garbled).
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
        let rules_under = |name: &&str| self.by_name.get(*name).map_or(0, |it| it.all().len());
        let name = pattern.required_names().min_by_key(rules_under).unwrap_or("");
        self.by_name.entry(name.to_owned()).or_default().push(rule);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_name.is_empty() && self.negations.is_empty() && self.garbled.is_empty()
    }

    /// Returns the first rule that `covers` accepts, among those that could match this case-folded
    /// path.
    pub(crate) fn first(&self, path: &str, covers: impl Fn(&Rule) -> bool) -> Option<&Arc<Rule>> {
        let names = path.split('/').chain([""]);
        let mut keys = Vec::from_iter(names.filter(|name| self.by_name.contains_key(*name)));
        keys.order_by(Clone::clone);
        keys.dedup();
        let found = |name| {
            self.by_name
                .get(name)?
                .candidates(path, &|rule| {
                    rule.path_pattern().map(PathPattern::required_pieces).unwrap_or_default()
                })
                .find(|rule| covers(rule))
        };
        keys.into_iter().filter_map(found).min_by_key(|rule| rule.id)
    }
}

/// The Bash rules or the PowerShell rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    exact: HashMap<String, SameCommand>,
    prefixes: HashMap<String, SameCommand>,
    by_program: HashMap<String, Sieve<PatternEntry>>,
    any_program: Sieve<PatternEntry>,
}

/// Summarises the rules that name the same command. `first` is the rule with the lowest id, and
/// `loaded` is the earliest position of any of those rules in the client's load order.
#[derive(Clone, Debug)]
struct SameCommand {
    first: Arc<Rule>,
    loaded: LoadOrder,
}

#[derive(Clone, Debug)]
struct PatternEntry {
    pattern: CommandPattern,
    rule: Arc<Rule>,
}

impl Commands {
    fn add(&mut self, pattern: &CommandPattern, rule: Arc<Rule>) {
        let note = |by_text: &mut HashMap<String, SameCommand>, text: &str| {
            let (first, loaded) = (rule.clone(), rule.load_order());
            let held = by_text.entry(text.to_owned()).or_insert(SameCommand { first, loaded });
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
        bucket.push(PatternEntry { pattern: pattern.clone(), rule });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.by_program.is_empty() && self.any_program.all().is_empty()
    }

    pub(crate) fn exact(&self, command: &str) -> Option<&Arc<Rule>> {
        Some(&self.exact.get(command)?.first)
    }

    /// Returns an exact rule, or a prefix rule whose prefix is the entire command.
    pub(crate) fn entire(&self, command: &str) -> Option<&Arc<Rule>> {
        self.exact(command).or_else(|| Some(&self.prefixes.get(command)?.first))
    }

    /// Returns true if a rule for the entire `spelling` is loaded before any exact rule for `line`.
    pub(crate) fn comes_before(&self, spelling: &str, line: &str) -> bool {
        let Some(own) = self.exact.get(line) else { return false };
        let others = [self.exact.get(spelling), self.prefixes.get(spelling)];
        others.into_iter().flatten().any(|other| other.loaded < own.loaded)
    }

    /// Returns a prefix or wildcard rule that matches the command and satisfies `accept`. Rules
    /// that name the command's program are tried first.
    pub(crate) fn pattern(
        &self,
        command: &str,
        accept: impl Fn(&CommandPattern) -> bool,
    ) -> Option<&Arc<Rule>> {
        let command = collapse_blanks(command);
        let program = command.split(' ').next().unwrap_or("");
        let fits = |entry: &&PatternEntry| {
            entry.pattern.matches_collapsed(&command) && accept(&entry.pattern)
        };
        let buckets = self.by_program.get(program).into_iter().chain([&self.any_program]);
        let mut candidates = buckets
            .flat_map(|it| it.candidates(&command, &|entry| entry.pattern.required_pieces()));
        candidates.find(fits).map(|entry| &entry.rule)
    }

    pub(crate) fn any(&self, command: &str) -> Option<&Arc<Rule>> {
        self.exact(command).or_else(|| self.pattern(command, |_| true))
    }
}
