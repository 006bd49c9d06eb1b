//! Decides a call again with the symbolic links in its paths resolved, so that a link cannot lead
//! out of an allowed folder or into a forbidden one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::base::{Call, Reason, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Context, Evaluator};
use crate::gate::catalog::{Entry, Server, Tool};
use crate::gate::identity::{Agent, Identity};
use crate::gate::policy::constraint::folder::{self, plain_segments};
use crate::gate::policy::{Constraint, Rule, RuleId};
use crate::workspace::Workspace;

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The decision on a call whose links were resolved.
pub struct Resolved {
    pub verdict: Verdict,
    pub reason: Reason,
    pub rule: Option<RuleId>,
    pub why: Sentence,
}

/// The files that the tools act on.
pub trait Links {
    /// The target of the symbolic link at this absolute path. `None` if there is no link there.
    fn read_link(&self, path: &str) -> Result<Option<String>, String>;

    /// Decides a call with its links resolved. As a method, this is left out of a build in which no
    /// host has files.
    fn decide(
        &self,
        policy: &Evaluator,
        identity: &Identity,
        tool: &Entry,
        input: &Value,
        now: Timestamp,
    ) -> Option<Resolved> {
        decide(policy, identity, tool, input, now, &|path| self.read_link(path))
    }
}

type ReadLink<'a> = &'a dyn Fn(&str) -> Result<Option<String>, String>;

/// Returns `None` if there is no link in any path that a `within` constraint reads, or in its folder.
fn decide(
    evaluator: &Evaluator,
    identity: &Identity,
    tool: &Entry,
    input: &Value,
    now: Timestamp,
    links: ReadLink<'_>,
) -> Option<Resolved> {
    let applies = |rule: &&Rule| identity.agents.iter().any(|it| rule.covers_agent(&it.id));
    let rules = || evaluator.gate.policy.rules_naming(tool).map(|(_, rule)| rule).filter(applies);
    let within = || rules().flat_map(|rule| &rule.constraints).filter(|it| it.folder().is_some());
    let args = BTreeSet::from_iter(within().map(|it| &it.arg));
    // A path that `within` cannot evaluate has already been treated as strictly as possible.
    let values = args.iter().flat_map(|arg| arg.select(input)).filter_map(|it| it?.as_str());
    let paths = BTreeSet::from_iter(values.filter(|path| folder::resolve(path).is_ok()));
    if paths.is_empty() {
        return None;
    }
    let project = evaluator.workspace.anchors().project;
    let mut disk = Resolver { links, project: &project, known: HashMap::new(), first_link: None };
    // The system follows a link before it applies a later `..`, but many servers remove `..` first.
    let has_dots = paths.iter().any(|path| path.contains(".."));
    let mut readings = Vec::new();
    for removes_dots in [false].into_iter().chain(has_dots.then_some(true)) {
        let mut reading = BTreeMap::new();
        for path in &paths {
            match disk.resolve(path, removes_dots) {
                Ok(real) => reading.insert(*path, real),
                Err(cause) => return Some(unreadable(path, &cause)),
            };
        }
        readings.push(reading);
    }
    // A folder that cannot be read stays as written. No path in it can be read either.
    let folders = within().filter_map(|it| Some(it.folder()?.path()));
    let folders: HashMap<&str, String> = folders
        .map(|path| (path, disk.resolve(path, true).unwrap_or_else(|_| disk.absolute(path))))
        .collect();
    let (link, target) = disk.first_link?;

    let mut rules = Vec::from_iter(rules().cloned());
    for folder in
        rules.iter_mut().flat_map(|it| &mut it.constraints).filter_map(Constraint::folder_mut)
    {
        let real = folders.get(folder.path()).cloned().unwrap_or_default();
        *folder = folder::Folder::at(&real);
    }
    let resolved = Evaluator::new(only_rules(identity, tool, rules));
    let decide = |reading: &BTreeMap<&str, String>| {
        let mut input = input.clone();
        for arg in &args {
            arg.rewrite(&mut input, &mut |path| {
                reading.get(path.as_str()).into_iter().for_each(|real| path.clone_from(real));
            });
        }
        let call = Call::new(Some(identity.caller()), &tool.full_name, input);
        let Ok(decision) = resolved.decide(&call, &Context::at(now)) else {
            return unreadable(&link, "the call could not be decided");
        };
        let headline = resolved.explain(&decision, &call.tool, &call.input).headline;
        let why =
            sentence!("{} Symbolic links were resolved: {} leads to {}.", headline, link, target);
        Resolved { verdict: decision.verdict, reason: decision.reason, rule: decision.rule, why }
    };
    readings.iter().map(decide).max_by_key(|it| it.verdict)
}

fn unreadable(path: &str, cause: &str) -> Resolved {
    let why = sentence!("Refused: the symbolic links in {} cannot be followed (", path)
        .quoting(cause)
        .then(").");
    Resolved { verdict: Verdict::Deny, reason: Reason::InvalidArguments, rule: None, why }
}

/// A workspace in which nothing but these rules decides this identity's call to this tool.
fn only_rules(identity: &Identity, tool: &Entry, rules: Vec<Rule>) -> Workspace {
    let scopes = vec![tool.tool.required_scope.clone()];
    let agent = |it: &Agent| Agent { scopes: scopes.clone(), client: None, ..it.clone() };
    let mut tokens = Vec::from_iter(identity.hops.iter().map(|it| (**it).clone()));
    tokens.iter_mut().for_each(|it| it.scopes.clone_from(&scopes));
    let bare = Tool {
        name: tool.tool.name.clone(),
        required_scope: tool.tool.required_scope.clone(),
        rate_limit: None,
        other: Default::default(),
        input_schema: json!({}),
    };
    Workspace {
        agents: identity.agents.iter().map(|it| agent(it)).collect(),
        tokens,
        rules,
        servers: vec![Server { name: tool.server.clone(), tools: vec![bare] }],
        ..Workspace::empty("")
    }
}

/// Resolves paths whose last parts need not exist, since a tool may be about to create them.
struct Resolver<'a> {
    links: ReadLink<'a>,
    /// Where relative paths start.
    project: &'a str,
    known: HashMap<String, Option<String>>,
    first_link: Option<(String, String)>,
}

impl Resolver<'_> {
    fn absolute(&self, path: &str) -> String {
        if path.starts_with('/') { path.to_owned() } else { format!("{}/{path}", self.project) }
    }

    fn resolve(&mut self, path: &str, removes_dots: bool) -> Result<String, String> {
        let path = self.absolute(path);
        let segments = if removes_dots { plain_segments(&path) } else { path.split('/').collect() };
        let mut rest = Vec::from_iter(segments.into_iter().rev().map(str::to_owned));
        let (mut real, mut followed) = (String::new(), 0);
        while let Some(segment) = rest.pop() {
            let parent = real.len();
            match segment.as_str() {
                "" | "." => {}
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                name => {
                    real.extend(["/", name]);
                    let Some(target) = self.read_link(&real)? else { continue };
                    followed += 1;
                    if followed > MOST_LINKS {
                        return Err("they form a loop".to_owned());
                    }
                    self.first_link.get_or_insert_with(|| (real.clone(), target.clone()));
                    real.truncate(if target.starts_with('/') { 0 } else { parent });
                    rest.extend(target.split('/').rev().map(str::to_owned));
                }
            }
        }
        Ok(if real.is_empty() { "/".to_owned() } else { real })
    }

    fn read_link(&mut self, path: &str) -> Result<Option<String>, String> {
        if let Some(target) = self.known.get(path) {
            return Ok(target.clone());
        }
        let target = (self.links)(path)?;
        self.known.insert(path.to_owned(), target.clone());
        Ok(target)
    }
}
