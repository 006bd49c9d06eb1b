//! Reads opencode's files in their order, and collects their rules, policies and agents.

use std::collections::BTreeMap;

use super::agents::{self, Agent};
use super::document::{Substituted, front_matter};
use super::reader::Reader;
use super::rules::{OUTSIDE, Pattern, Rule, SHELL};
use crate::base::{FileId, Layer, Sentence, Source};
use crate::clients::IgnoredFile;
use crate::clients::common::Environment;
use crate::clients::paths::Folders;

pub(super) const FILE_NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
pub(super) const AGENT_FOLDERS: [&str; 4] = ["agent", "agents", "mode", "modes"];

/// A part of a file that opencode drops or never looks at.
pub(super) struct Dropped {
    pub source: Source,
    /// A stable name for it.
    pub subject: String,
    pub message: Sentence,
    /// The text that was probably meant in place of the source's span.
    pub repair: Option<String>,
    /// No restriction is lost with it.
    pub is_harmless: bool,
}

#[derive(Default)]
pub(super) struct Loaded {
    /// Every rule and policy. Its index is its id.
    pub rules: Vec<Rule>,
    /// The ids of the rules for every agent, in order.
    pub shared: Vec<usize>,
    /// The ids of the policies, in an order in which the last match wins.
    pub policies: Vec<usize>,
    pub agents: BTreeMap<String, Agent>,
    pub default_agent: Option<String>,
    /// The JSON files that were read, in order.
    pub files: Vec<FileId>,
    pub ignored: Vec<IgnoredFile>,
    /// One of those is past a limit, so opencode may well read it.
    pub has_unread_file: bool,
    pub dropped: Vec<Dropped>,
    /// The entries for MCP servers that are on, and for plugins. They can add tools, and are not modelled.
    pub extensions: BTreeMap<String, String>,
    /// The files that a rule takes its text from, and that are not at hand.
    pub missing_files: Vec<String>,
}

/// The folders that opencode reads, in order. The flag says whether agents' files are read there.
pub(super) fn places(folders: &Folders) -> Vec<(String, bool)> {
    let ends = folders.cwd.match_indices('/').map(|it| it.0).chain([folders.cwd.len()]);
    let mut above = Vec::from_iter(
        ends.filter_map(|end| folders.cwd.get(..end)).map(|it| it.trim_end_matches('/')),
    );
    above.dedup();
    let own = above.iter().map(|it| (format!("{it}/.opencode"), true));
    let user = (folders.resolve("~/.config/opencode"), true);
    [user]
        .into_iter()
        .chain(above.iter().map(|it| ((*it).to_owned(), false)))
        .chain(own)
        .chain([("/etc/opencode".to_owned(), true)])
        .collect()
}

/// The action for a name in `tools` or `permission`.
pub(super) fn action_for(name: &str) -> &str {
    match name {
        "bash" => SHELL,
        "write" | "patch" | "apply_patch" => "edit",
        other => other,
    }
}

/// Expands `~` and `$HOME` at the start of a path's pattern.
pub(super) fn expanded(action: &str, resource: &str, folders: &Folders) -> Pattern {
    let rest = resource
        .strip_prefix('~')
        .or(resource.strip_prefix("$HOME"))
        .filter(|it| it.is_empty() || it.starts_with(['/', '\\']));
    match rest.filter(|_| matches!(action, "read" | "edit" | OUTSIDE)) {
        Some(rest) => Pattern::new(
            &(folders.resolve(&format!("~{}", rest.replace('\\', "/")))
                + if rest.ends_with('/') { "/" } else { "" }),
        ),
        None => Pattern::new(resource),
    }
}

impl Loaded {
    pub(super) fn read(environment: &Environment) -> Self {
        let mut loaded = Self { agents: agents::built_in_agents().collect(), ..Self::default() };
        let mut policies = Vec::new();
        for (folder, has_agents) in places(&environment.folders) {
            for file in
                FILE_NAMES.iter().filter_map(|name| environment.file(&format!("{folder}/{name}")))
            {
                let substituted = Substituted::new(file, environment);
                let mut reader = Reader {
                    loaded: &mut loaded,
                    file,
                    folders: &environment.folders,
                    unknown: &substituted.unknown,
                    agent: None,
                };
                match substituted.parse() {
                    Ok((root, repeated)) => policies
                        .push((file.id.layer == Layer::Managed, reader.json(&root, &repeated))),
                    Err(flaw) => reader.ignore(flaw),
                }
            }
            for own in AGENT_FOLDERS.iter().filter(|_| has_agents) {
                for (path, file) in environment.files_in(&format!("{folder}/{own}")) {
                    let Some(name) = path
                        .strip_suffix(".md")
                        .filter(|it| own.starts_with("agent") || !it.contains('/'))
                    else {
                        continue;
                    };
                    let mut reader = Reader {
                        loaded: &mut loaded,
                        file,
                        folders: &environment.folders,
                        unknown: &[],
                        agent: None,
                    };
                    match front_matter(&file.text) {
                        Ok(entry) => reader.agent(
                            name,
                            &entry,
                            entry.get(&["permissions"]).is_some(),
                            own.starts_with("mode"),
                        ),
                        Err(flaw) => reader.ignore(flaw),
                    }
                }
            }
        }
        // The managed files win, the last of them first, and then the file that was loaded earliest.
        let (managed, others): (Vec<_>, Vec<_>) = policies.into_iter().partition(|it| it.0);
        loaded.policies = others.into_iter().rev().chain(managed).flat_map(|it| it.1).collect();
        loaded
    }

    /// The agent that a session starts with.
    pub(super) fn chosen_agent<'a>(&'a self, given: Option<&'a str>) -> &'a str {
        let is_usable =
            |name: &&str| self.agents.get(*name).is_some_and(|it| !it.is_subagent && !it.is_hidden);
        let usual = self
            .default_agent
            .as_deref()
            .into_iter()
            .chain(["build", "plan"])
            .chain(self.agents.keys().map(String::as_str));
        given.or(usual.into_iter().find(is_usable)).unwrap_or("build")
    }
}
