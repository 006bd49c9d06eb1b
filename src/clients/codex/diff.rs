//! Lists what differs between two versions of Codex's settings, with the calls that may show it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::json;

use super::keys::{entries_at, named_tools};
use super::model::Compiled;
use super::rules::{MOST_PREFIXES, Rule, decision_word, file_name};
use super::sandbox::Mode;
use crate::base::text::shell_word;
use crate::base::{Call, Verdict, Work, sentence};
use crate::clients::common::Node;
use crate::clients::portable::path_example;
use crate::clients::{Difference, Evidence, Suspects};
use crate::commands::{Wildcard, fill};

/// The most rules whose examples are tried for a change of a setting.
const MOST_EXAMPLES: usize = 200;

pub(super) fn line_of(words: &[&str]) -> String {
    Vec::from_iter(words.iter().map(|word| {
        if word.chars().all(|c| c.is_alphanumeric() || "/._-:+@=,".contains(c))
            && !word.is_empty()
            && !word.starts_with('=')
        {
            (*word).to_owned()
        } else {
            shell_word(word)
        }
    }))
    .join(" ")
}

/// A natural command that starts with these words.
pub(super) fn example_of(words: &[&str]) -> String {
    let line = line_of(words);
    let longer = fill(&Wildcard::starting_with(&line).text);
    if longer.ends_with(" example") || !crate::commands::is_plain(&longer) { line } else { longer }
}

/// A rule that one version has and the other lacks.
struct ChangedRule<'a> {
    rule: &'a Rule,
    versions: [&'a Compiled; 2],
}

impl Evidence for ChangedRule<'_> {
    fn samples(&self) -> Vec<Call> {
        self.rule.pattern.prefixes().iter().map(|words| Call::bash(&example_of(words))).collect()
    }

    /// A command's verdict depends only on the rules that it starts with, and on whether it is a
    /// forced removal. So the rule itself and each longer rule stand for all of its commands.
    fn search(&self, work: &Work) -> Suspects {
        let own = self.rule.pattern.prefixes();
        let (mut lines, mut is_complete) =
            (BTreeSet::new(), self.rule.pattern.combinations() <= MOST_PREFIXES);
        for (program, arguments) in own.iter().filter_map(|words| words.split_first()) {
            let others = self.versions.map(|it| it.rules.candidates_for_prefix(program, arguments));
            for other in others.into_iter().flatten() {
                work.charge(1);
                let mut programs = other
                    .pattern
                    .0
                    .first()
                    .into_iter()
                    .flatten()
                    .filter(|it| file_name(it) == file_name(program));
                let Some(theirs) = programs.next() else { continue };
                if !other
                    .pattern
                    .0
                    .iter()
                    .skip(1)
                    .zip(arguments)
                    .all(|(choices, word)| choices.iter().any(|it| it == word))
                {
                    continue;
                }
                is_complete &= other.pattern.combinations() <= MOST_PREFIXES;
                for longer in other.pattern.prefixes() {
                    let rest = longer.get(1 + arguments.len()..).unwrap_or(&[]);
                    let programs = [*program, theirs.as_str()]
                        .into_iter()
                        .chain(programs.clone().map(String::as_str));
                    lines.extend(
                        programs.map(|program| line_of(&[&[program], arguments, rest].concat())),
                    );
                }
            }
        }
        let endings = |line: &String| {
            ["", " example", " -f", " rm -f", " -c 'rm -f example'"]
                .map(|end| Call::bash(&format!("{line}{end}")))
        };
        Suspects { calls: lines.iter().flat_map(endings).collect(), is_complete }
    }
}

fn active(codex: &Compiled) -> impl Iterator<Item = &Rule> {
    codex.rules.all.iter().map(|it| &**it).filter(|it| it.listed.is_active)
}

/// The settings that bear on verdicts or on what a command can reach, by their names.
fn settings(codex: &Compiled) -> BTreeMap<String, String> {
    let (own, mut all) = (&codex.settings, BTreeMap::new());
    let mut set = |name: String, value: String| all.insert(name, value);
    set(
        "starting".to_owned(),
        if own.refusal.is_some() { "refused" } else { "possible" }.to_owned(),
    );
    set(
        "approval_policy".to_owned(),
        own.merged
            .get(&["approval_policy"])
            .filter(|it| it.is_map())
            .map_or(own.policy.as_str().to_owned(), Node::written),
    );
    set("sandbox".to_owned(), own.sandbox.mode().as_str().to_owned());
    let paths = own.sandbox.paths.iter().filter(|_| own.sandbox.mode() != Mode::FullAccess);
    paths.for_each(|(path, access)| {
        _ = set(format!("access to {path}"), format!("{access:?}").to_lowercase())
    });
    own.sandbox
        .denied_globs
        .iter()
        .for_each(|glob| _ = set(format!("access to {glob}"), "deny".to_owned()));
    codex
        .rules
        .hosts
        .iter()
        .for_each(|(name, host)| _ = set(format!("host_executable {name}"), host.paths.join(", ")));
    codex
        .rules
        .network
        .iter()
        .for_each(|rule| _ = set(format!("network_rule {rule}"), "present".to_owned()));
    for fault in codex.rules.faults.iter().filter(|it| it.fault.is_unmodelled) {
        codex
            .environment
            .files
            .get(fault.file)
            .map(|file| set(file.id.name.to_string(), file.text.clone()));
    }
    for key in [
        "allow_login_shell",
        "features.shell_tool",
        "sandbox_workspace_write.network_access",
        "web_search",
        "approvals_reviewer",
        "hooks",
    ] {
        entries_at(&own.merged, key)
            .iter()
            .for_each(|it| _ = set(key.to_owned(), it.node.written()));
    }
    for (table, prefix) in [(&own.merged, ""), (&own.requirements, "required ")] {
        for server in entries_at(table, "mcp_servers.*") {
            server.node.entries().iter().for_each(|it| {
                _ = set(format!("{prefix}mcp_servers.{}.{}", server.key, it.key), it.node.written())
            });
        }
    }
    own.requirements
        .get(&["mcp_servers"])
        .map(|_| set("required mcp_servers".to_owned(), "present".to_owned()));
    for project in entries_at(&own.merged, "projects.*")
        .into_iter()
        .filter(|it| it.key != codex.environment.folders.cwd)
    {
        project
            .node
            .text_at(&["trust_level"])
            .map(|level| set(format!("trust in {}", project.key), level.to_owned()));
    }
    for profile in entries_at(&own.merged, "permissions.*") {
        profile
            .node
            .get(&["network"])
            .map(|it| set(format!("permissions.{}.network", profile.key), it.written()));
    }
    codex
        .environment
        .mcp_tools()
        .for_each(|it| _ = set(it.call_name(), it.annotations.to_string()));
    all
}

/// The calls that a change of the setting with this name may affect.
fn probes(name: &str, versions: [&Compiled; 2]) -> Vec<Call> {
    let patches = |path: &str| ["Write", "Edit", "Read"].map(|tool| Call::about(tool, path));
    let rules = || versions.into_iter().flat_map(active);
    let listed =
        versions.into_iter().flat_map(|it| it.environment.mcp_tools().map(|tool| tool.call_name()));
    let configured = versions
        .into_iter()
        .flat_map(|it| entries_at(&it.settings.merged, "mcp_servers.*"))
        .flat_map(|server| {
            named_tools(server)
                .chain(["example"])
                .map(|tool| format!("mcp__{}__{tool}", server.key))
        });
    let tools = listed
        .chain(configured)
        .chain(["mcp__example__example".to_owned()])
        .map(|tool| Call::new(None, &tool, json!({})));
    if let Some(path) = name.strip_prefix("access to ") {
        let paths =
            [path_example(path), path_example(&format!("{}/**", path.trim_end_matches('/')))];
        let allowed = rules()
            .filter(|it| it.listed.list == Verdict::Allow)
            .take(1)
            .flat_map(|it| it.pattern.prefixes().pop());
        paths
            .iter()
            .rev()
            .flat_map(|it| patches(it))
            .chain(allowed.map(|it| Call::bash(&line_of(&it))))
            .collect()
    } else if let Some(program) = name.strip_prefix("host_executable ") {
        let paths = Vec::from_iter(
            versions
                .iter()
                .filter_map(|it| it.rules.hosts.get(program))
                .flat_map(|it| it.paths.clone())
                .chain([format!("/tmp/{program}")]),
        );
        let own = rules()
            .flat_map(|it| it.pattern.prefixes())
            .filter(|words| words.first() == Some(&program));
        own.flat_map(|words| {
            Vec::from_iter(
                paths.iter().map(|path| Call::bash(&line_of(&words).replacen(program, path, 1))),
            )
        })
        .take(MOST_EXAMPLES)
        .collect()
    } else if name.contains("mcp_") {
        let server = name.split('.').nth(1).map_or(name.to_owned(), |it| format!("mcp__{it}__"));
        tools.filter(|it| name.starts_with("required") || it.tool.starts_with(&server)).collect()
    } else if matches!(
        name,
        "starting" | "approval_policy" | "sandbox" | "allow_login_shell" | "features.shell_tool"
    ) {
        let lines = ["ls", "rm -rf build", "ls 2>&1"].map(Call::bash);
        let examples = rules()
            .take(MOST_EXAMPLES)
            .flat_map(|it| it.pattern.prefixes().pop())
            .map(|it| Call::bash(&example_of(&it)));
        lines
            .into_iter()
            .chain(patches("README.md"))
            .chain(patches("/etc/hosts"))
            .chain(examples)
            .chain(tools)
            .collect()
    } else {
        Vec::new()
    }
}

/// The probes of a setting. For a setting of the sandbox's files or of the policy they leave out no
/// kind of call, but an MCP tool that no file names could have any annotations.
struct ChangedSetting {
    calls: Vec<Call>,
    is_complete: bool,
}

impl Evidence for ChangedSetting {
    fn samples(&self) -> Vec<Call> {
        self.calls.clone()
    }

    fn search(&self, _: &Work) -> Suspects {
        Suspects { calls: self.calls.clone(), is_complete: self.is_complete }
    }
}

pub(super) fn differences<'a>(old: &'a Compiled, new: &'a Compiled) -> Vec<Difference<'a>> {
    let (versions, mut all) = ([old, new], Vec::new());
    let [before, after] = versions.map(settings);
    for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let (was, is) = (before.get(name), after.get(name));
        let description = match (was, is) {
            (Some(was), Some(is)) if was == is => continue,
            (Some(was), Some(is)) => sentence!("Changed {} from {} to {}", name, was, is),
            (_, Some(is)) => sentence!("Set {} to {}", name, is),
            _ => sentence!("Removed {}", name),
        };
        let is_stricter = name.starts_with("trust in ") && was.is_some_and(|it| it == "trusted")
            || name.ends_with("network_access") && is.is_none_or(|it| it == "false")
            || name.ends_with(".disabled_tools") && was.is_none()
            || name.ends_with(".enabled_tools") && was.is_none()
            || name.ends_with(".enabled") && is.is_some_and(|it| it == "false")
            || name.starts_with("network_rule") && name.contains("allow ") == is.is_none();
        let is_complete = name.starts_with("access to ")
            || matches!(
                name.as_str(),
                "starting" | "approval_policy" | "sandbox" | "features.shell_tool"
            )
            || name.starts_with("mcp__");
        let evidence = Box::new(ChangedSetting { calls: probes(name, versions), is_complete });
        all.push(Difference { description, may_widen: !is_stricter, evidence });
    }
    for (own, other, is_added) in [(old, new, false), (new, old, true)] {
        let mut seen: HashSet<_> =
            active(other).map(|it| (&it.listed.text, it.listed.list)).collect();
        for rule in active(own).filter(|it| seen.insert((&it.listed.text, it.listed.list))) {
            let (verb, decision) = (
                if is_added { "Added" } else { "No longer in force:" },
                decision_word(rule.listed.list),
            );
            // A rule for a path hides the rules for the program's name, whatever its decision is.
            let has_path = rule.pattern.0.first().into_iter().flatten().any(|it| it.contains('/'));
            let is_allow = rule.listed.list == Verdict::Allow;
            let may_widen = has_path || is_added == is_allow;
            let description = sentence!("{verb} the {decision} rule {}", rule.listed.text);
            all.push(Difference {
                description,
                may_widen,
                evidence: Box::new(ChangedRule { rule, versions }),
            });
        }
    }
    all
}
