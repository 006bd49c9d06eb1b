//! Reads Codex's rules from `.rules` files and from the administrator's requirements.

use std::sync::Arc;

use super::{HostExecutable, Pattern, Rule, Rules, decision_word, file_name, name_for};
use crate::base::{Sentence, Source, Verdict, contains_word, sentence};
use crate::clients::RuleRef;
use crate::clients::codex::index::Index;
use crate::clients::codex::settings::{FileFault, Settings, fault_at};
use crate::clients::codex::starlark::{self, Argument, Fault, HostCall, Signature};
use crate::clients::common::{Entry, Environment, File, Node};
use crate::clients::paths::Folders;

/// The folders of `.rules` files, in the order in which they are loaded.
pub(in crate::clients::codex) const FOLDERS: [&str; 3] =
    ["/etc/codex/rules", "~/.codex/rules", ".codex/rules"];
const FUNCTIONS: &[Signature] = &[
    ("prefix_rule", &["pattern", "decision", "match", "not_match", "justification"]),
    ("host_executable", &["name", "paths"]),
    ("network_rule", &["host", "protocol", "decision", "justification"]),
];

/// The `.rules` files directly in a folder, by name, each with its index in the environment.
pub(in crate::clients::codex) fn files_in<'a>(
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
pub(in crate::clients::codex) fn first_fault(file: &File, folders: &Folders) -> Option<Fault> {
    Rules::default().read_file(file, folders).err()
}

impl Rules {
    /// Fails on a bad rule in the requirements, because Codex then refuses to start.
    pub(in crate::clients::codex) fn read(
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
