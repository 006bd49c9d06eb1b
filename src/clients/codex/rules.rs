//! Codex's rules for commands: reading them from their files, and matching a command.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::index::Index;
use super::settings::{FileFault, Settings, fault_at};
use super::starlark::{self, Argument, Fault, HostCall, Signature};
use super::tables::quoted;
use crate::base::{Sentence, Source, Verdict, contains_word, sentence};
use crate::clients::RuleRef;
use crate::clients::common::{Entry, Environment, File, Node};
use crate::clients::paths::Folders;
use crate::commands::Wildcard;

/// The folders of `.rules` files, in the order in which they are loaded.
pub(super) const FOLDERS: [&str; 3] = ["/etc/codex/rules", "~/.codex/rules", ".codex/rules"];
const FUNCTIONS: &[Signature] = &[
    ("prefix_rule", &["pattern", "decision", "match", "not_match", "justification"]),
    ("host_executable", &["name", "paths"]),
    ("network_rule", &["host", "protocol", "decision", "justification"]),
];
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

/// The `.rules` files directly in a folder, by name, each with its index in the environment.
pub(super) fn files_in<'a>(
    environment: &'a Environment,
    folder: &str,
) -> impl Iterator<Item = (usize, &'a File)> + use<'a> {
    let folder = environment.folders.resolve(folder);
    let is_rules = move |it: &(usize, &File)| {
        it.1.path.rsplit_once('/').is_some_and(|(own, name)| {
            own == folder && name.ends_with(".rules") && name != ".rules"
        })
    };
    environment.files.iter().enumerate().filter(is_rules)
}

/// The first fault of a rules file, read by itself.
pub(super) fn first_fault(file: &File, folders: &Folders) -> Option<Fault> {
    Rules::default().read_file(file, folders).err()
}

impl Rules {
    /// Fails on a bad rule in the requirements, because Codex then refuses to start.
    pub(super) fn read(
        environment: &Environment,
        settings: &Settings,
    ) -> (Self, Option<FileFault>) {
        let mut rules = Self::default();
        let mut folders = Vec::from_iter(
            FOLDERS
                .iter()
                .take(if settings.reads_project { 3 } else { 2 })
                .map(|it| environment.folders.resolve(it)),
        );
        folders.dedup();
        for (index, file) in folders.iter().flat_map(|folder| files_in(environment, folder)) {
            let fault = rules.read_file(file, &environment.folders).err();
            rules.faults.extend(fault.map(|fault| FileFault { file: index, fault }));
        }
        if rules.dropping_fault().is_some() {
            rules
                .all
                .iter_mut()
                .filter_map(Arc::get_mut)
                .for_each(|rule| rule.listed.is_active = false);
            rules.hosts.clear();
        }
        let refusal = settings
            .requirements
            .entry(&["rules"])
            .and_then(|it| rules.read_required(it, environment).err());
        rules.index = Index::new(&rules.all);
        (rules, refusal)
    }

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

    fn push(
        &mut self,
        pattern: Pattern,
        list: Verdict,
        source: Source,
        justification: Option<String>,
        is_implicit: bool,
    ) {
        let listed = RuleRef {
            id: self.all.len(),
            text: pattern.written(),
            list,
            source: Some(source),
            is_active: true,
        };
        self.all.push(Arc::new(Rule { listed, pattern, justification, is_implicit }));
    }

    fn read_file(&mut self, file: &File, folders: &Folders) -> Result<(), Fault> {
        let mut examples = Vec::new();
        for call in starlark::run(&file.text, FUNCTIONS)? {
            let HostCall { span, .. } = &call;
            let source =
                file.source(if call.is_statement { span.clone() } else { span.start..span.start });
            let read = match (call.function, call.arguments.as_slice()) {
                ("prefix_rule", [pattern, decision, matching, others, why]) => (|| {
                    let pattern = read_pattern(pattern)?;
                    let list = read_decision(
                        decision.as_ref().map_or(Ok("allow"), |_| text("decision", decision))?,
                    )?;
                    for (written, must_match) in [(matching, true), (others, false)] {
                        examples.extend(
                            read_examples(written)?
                                .into_iter()
                                .map(|it| (it, must_match, self.all.len(), span.start)),
                        );
                    }
                    self.push(pattern, list, source, read_justification(why)?, decision.is_none());
                    Ok(())
                })(),
                ("host_executable", [name, paths]) => self.read_host(name, paths, source),
                (_, arguments) => read_network(arguments).map(|rule| self.network.push(rule)),
            };
            read.map_err(|cause| Fault::invalid(span.start, cause))?;
        }
        for (words, must_match, id, at) in examples {
            let Some((rule, (program, arguments))) = self.all.get(id).zip(words.split_first())
            else {
                continue;
            };
            let by_name = || {
                name_for(program, &self.hosts, folders)
                    .is_some_and(|it| rule.pattern.matches(&it, arguments))
            };
            if (rule.pattern.matches(program, arguments) || by_name()) != must_match {
                let (key, does) =
                    if must_match { ("match", "does not match") } else { ("not_match", "matches") };
                return Err(Fault::invalid(
                    at,
                    sentence!("the rule {does} its {} example {}", key, words.join(" ")),
                ));
            }
        }
        Ok(())
    }

    fn read_host(
        &mut self,
        name: &Option<Argument>,
        paths: &Option<Argument>,
        source: Source,
    ) -> Result<(), Sentence> {
        let name = text("name", name)?;
        if name.is_empty() || name.contains('/') || name == "." || name == ".." {
            return Err(sentence!(
                "the {} of a {} must be a program's name without a folder",
                "name",
                "host_executable"
            ));
        }
        let is_own = |path: &String| path.starts_with('/') && file_name(path) == name;
        let paths = paths.as_ref().and_then(words_of).filter(|all| all.iter().all(is_own));
        let paths = paths.ok_or_else(|| {
            sentence!("{} must be a list of absolute paths that end in {}", "paths", name)
        })?;
        self.hosts.insert(name.to_owned(), HostExecutable { paths, source });
        Ok(())
    }

    fn read_required(&mut self, entry: &Entry, environment: &Environment) -> Result<(), FileFault> {
        let listed =
            entry.node.get(&["prefix_rules"]).and_then(Node::items).filter(|it| !it.is_empty());
        let listed = listed.ok_or_else(|| {
            fault_at(entry, sentence!("{} must list at least one rule", "rules.prefix_rules"))
        })?;
        for (rule, file) in listed.iter().zip(environment.files.get(entry.file).into_iter().cycle())
        {
            let at = rule.span.start;
            let bad = |cause| FileFault { file: entry.file, fault: Fault::invalid(at, cause) };
            let item = |item: &Node| {
                let words = match (item.get(&["token"]), item.get(&["any_of"])) {
                    (Some(token), None) => vec![token.text()?],
                    (None, Some(words)) => words.texts()?,
                    _ => return None,
                };
                (!words.is_empty() && words.iter().all(|it| !it.trim().is_empty()))
                    .then(|| words.into_iter().map(str::to_owned).collect())
            };
            let items = rule.get(&["pattern"]).and_then(Node::items).filter(|it| !it.is_empty());
            let pattern = items.and_then(|all| all.iter().map(item).collect()).map(Pattern);
            let pattern = pattern.ok_or_else(|| {
                bad(sentence!(
                    "a rule's pattern must list items that have either {} or {}",
                    "token",
                    "any_of"
                ))
            })?;
            let list = match rule.text_at(&["decision"]) {
                Some("forbidden") => Verdict::Deny,
                Some("prompt" | "prompt-user") => Verdict::Ask,
                _ => {
                    return Err(bad(sentence!(
                        "a required rule's decision must be {} or {}",
                        "forbidden",
                        "prompt"
                    )));
                }
            };
            let why = rule
                .get(&["justification"])
                .map(|it| Argument::Text(it.text().unwrap_or("").to_owned()));
            self.push(
                pattern,
                list,
                file.source(at..at),
                read_justification(&why).map_err(bad)?,
                false,
            );
        }
        Ok(())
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

fn text<'a>(name: &str, argument: &'a Option<Argument>) -> Result<&'a str, Sentence> {
    match argument {
        Some(Argument::Text(text)) => Ok(text),
        Some(_) => Err(sentence!("{} must be a string", name)),
        None => Err(sentence!("the argument {} is missing", name)),
    }
}

/// The strings of a list that holds nothing else.
fn words_of(argument: &Argument) -> Option<Vec<String>> {
    let Argument::List(items) = argument else { return None };
    items
        .iter()
        .map(|it| if let Argument::Text(word) = it { Some(word.clone()) } else { None })
        .collect()
}

fn read_pattern(argument: &Option<Argument>) -> Result<Pattern, Sentence> {
    let item = |item: &Argument| match item {
        Argument::Text(word) => Some(vec![word.clone()]),
        other => words_of(other).filter(|it| !it.is_empty()),
    };
    let items = if let Some(Argument::List(items)) = argument { items.as_slice() } else { &[] };
    let pattern = items.iter().map(item).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
    pattern.map(Pattern).ok_or_else(|| {
        sentence!(
            "{} must be a list of strings or of lists of strings, and no list may be empty",
            "pattern"
        )
    })
}

fn read_decision(word: &str) -> Result<Verdict, Sentence> {
    let known = Verdict::ALL.into_iter().find(|it| decision_word(*it) == word);
    known.ok_or_else(|| {
        sentence!(
            "{} is not a decision, which must be {}, {} or {}",
            word,
            "allow",
            "prompt",
            "forbidden"
        )
    })
}

fn read_justification(argument: &Option<Argument>) -> Result<Option<String>, Sentence> {
    match argument.as_ref().map(|_| text("justification", argument)).transpose()? {
        Some(why) if why.trim().is_empty() => Err(sentence!("{} is blank", "justification")),
        why => Ok(why.map(str::to_owned)),
    }
}

fn read_examples(argument: &Option<Argument>) -> Result<Vec<Vec<String>>, Sentence> {
    let example = |example: &Argument| match example {
        Argument::Text(line) => shlex::split(line),
        other => words_of(other),
    };
    let examples = match argument {
        None => Some(Vec::new()),
        Some(Argument::List(items)) => {
            items.iter().map(|it| example(it).filter(|words| !words.is_empty())).collect()
        }
        Some(_) => None,
    };
    examples
        .ok_or_else(|| sentence!("{} and {} must be lists of whole commands", "match", "not_match"))
}

fn read_network(arguments: &[Option<Argument>]) -> Result<String, Sentence> {
    let [host, protocol, decision, why] = arguments else { return Ok(String::new()) };
    let (host, protocol, decision) =
        (text("host", host)?, text("protocol", protocol)?, text("decision", decision)?);
    if host.trim().is_empty() || host.trim().contains(['*', '/', '?', '#', ' ']) {
        return Err(sentence!(
            "the host {} must be a plain name, without a wildcard or a URL",
            host
        ));
    } else if !contains_word(
        "http https https_connect http-connect socks5_tcp socks5_udp",
        protocol,
    ) {
        return Err(sentence!("{} is not a protocol that Codex knows", protocol));
    } else if decision != "deny" {
        read_decision(decision)?;
    }
    read_justification(why).map(|_| format!("{decision} {protocol} {host}"))
}
