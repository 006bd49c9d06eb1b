//! Compares everything other than rules: the mode, the folders, trust, hooks and other settings.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::{Difference, Version, Versions, rule_key};
use crate::base::{Call, Layer, Sentence, Verdict, contains_word, sentence};
use crate::clients::claude_code::example::{self, MOST_RULE_EXAMPLES};
use crate::clients::claude_code::settings::{FileStatus, file_name};
use crate::clients::claude_code::{Cause, ClaudeCode, HookAnswer, McpTool, Mode, Root};
use crate::clients::{Outcome, paths};

/// Keys that can only make verdicts stricter when they are switched on.
const LOCKS: [&str; 3] = [
    "/permissions/disableBypassPermissionsMode",
    "/permissions/denyInsteadOfPrompting",
    "/permissions/blockReadsOutsideWorkingDirectories",
];
/// Keys that are compared through the rules, the mode or the working directories. A key that is not
/// here, in [`LOCKS`] or in [`COSMETIC`] could do anything, so a change to it may allow more.
const MODELLED: &str = "/permissions /permissions/allow /permissions/ask /permissions/deny \
    /permissions/defaultMode /permissions/additionalDirectories /allowManagedPermissionRulesOnly";
/// Keys that have no bearing on what runs.
const COSMETIC: &str = "/$schema /$comment /model /theme /outputStyle /language /attribution /includeCoAuthoredBy \
    /cleanupPeriodDays /companyAnnouncements /alwaysThinkingEnabled /spinnerTipsEnabled";
/// Each of these modes approves everything that the previous one does.
const MODES_BY_REACH: [Mode; 4] =
    [Mode::DontAsk, Mode::Default, Mode::AcceptEdits, Mode::BypassPermissions];

/// A description of a change, and whether the change could allow more.
type Switch = (Sentence, bool);

pub(super) fn differences(versions: &Versions) -> Vec<Difference<'static>> {
    let (old, new) = (&versions.old.client, &versions.new.client);
    let mut found = folders(versions, false);
    found.extend(folders(versions, true));
    found.extend(newly_offered(old, new));
    let mut switches = of_session(old, new);
    switches.extend(Layer::ALL.into_iter().flat_map(|layer| of_locks(old, new, layer)));
    let calls = if switches.is_empty() { Vec::new() } else { unexplained(versions) };
    let calls = versions.also_in_background(calls);
    let tried = switches.into_iter().map(|switch| (switch, calls.clone()));
    let listed = Layer::ALL.into_iter().flat_map(|layer| of_file(old, new, layer));
    for ((description, may_widen), calls) in tried.chain(listed.map(|it| (it, Vec::new()))) {
        found.push(Difference::new(description, may_widen, calls));
    }
    found
}

/// Returns calls to try, leaving out those that an added or removed rule decides.
fn unexplained(versions: &Versions) -> Vec<Call> {
    let (old, new) = (&versions.old, &versions.new);
    let of_rules = new.client.rules().iter().filter_map(|rule| example::of_rule(new.client, rule));
    let mut calls =
        [example::everyday_calls(new.client), example::everyday_calls(old.client)].concat();
    calls.extend(of_rules.take(MOST_RULE_EXAMPLES));
    let by_shared_rules = |version: &Version, other: &Version, call: &Call| {
        version.client.trace_call(call).rules().all(|rule| other.rules.contains(&rule_key(rule)))
    };
    calls.retain(|call| by_shared_rules(old, new, call) && by_shared_rules(new, old, call));
    calls
}

/// Returns a difference for each working directory that was added, or for each that was removed.
fn folders(versions: &Versions, added: bool) -> Vec<Difference<'static>> {
    let (own, other) = versions.sides(added);
    let (client, others) = (own.client, other.client.working_directories());
    let mut folders = client.working_directories();
    folders.retain(|folder| !others.contains(folder));
    // Deny and ask rules with relative paths apply in every working directory. Removing a directory
    // takes it out of their reach, which can allow more.
    let relative = client.rules().iter().filter(|rule| {
        let path = rule.active().and(rule.path_pattern());
        rule.list != Verdict::Allow && path.is_some_and(|it| it.root == Root::WorkingDirectory)
    });
    let guarded = relative.filter_map(|rule| example::of_rule(client, rule));
    let guarded: Vec<Call> = guarded.take(MOST_RULE_EXAMPLES).collect();
    let difference = |folder: String| {
        let inside =
            |tool, path| Call::about(tool, &format!("{}/{path}", folder.trim_end_matches('/')));
        let mut calls = vec![inside("Read", "notes.txt"), inside("Write", "notes.txt")];
        calls.push(Call::bash(&format!("ls '{folder}'")));
        calls.extend(guarded.iter().filter_map(|call| {
            Some(inside(&call.tool, paths::below(&client.folders.cwd, call.subject())?))
        }));
        let verb = if added { "Added" } else { "Removed" };
        let description = sentence!("{verb} working directory: {}", folder);
        Difference::new(
            description,
            added || !guarded.is_empty(),
            versions.also_in_background(calls),
        )
    };
    folders.into_iter().map(difference).collect()
}

/// Reports the Grep and Glob tools if the model is now offered them and was not before. That
/// happens when Bash becomes hidden, or when a flag names Grep or Glob.
fn newly_offered(old: &ClaudeCode, new: &ClaudeCode) -> Vec<Difference<'static>> {
    let offered = ["Grep", "Glob"].into_iter().filter_map(|tool| {
        let call = example::of_tool(new, tool);
        let is_off = |client: &ClaudeCode| client.trace_call(&call).cause == Cause::SearchToolsOff;
        (is_off(old) && new.trace_call(&call).outcome != Outcome::Hidden).then_some(())?;
        let description = sentence!("Claude Code now offers {}", tool);
        Some(Difference::new(description, true, vec![call]))
    });
    offered.collect()
}

fn of_session(old: &ClaudeCode, new: &ClaudeCode) -> Vec<Switch> {
    let mut found = Vec::new();
    let (from, to) = (old.mode(), new.mode());
    if from != to {
        let reach = |mode| MODES_BY_REACH.iter().position(|known| *known == mode);
        let tightens = reach(to).zip(reach(from)).is_some_and(|(to, from)| to < from);
        found.push((
            sentence!("The mode goes from {} to {}", from.as_str(), to.as_str()),
            !tightens,
        ));
    }
    let (before, after) = (&old.config, &new.config);
    if before.hook != after.hook {
        let [from, to] =
            [before.hook, after.hook].map(|hook| hook.map_or("none", HookAnswer::as_str));
        let tightens = matches!(
            (before.hook, after.hook),
            (_, Some(HookAnswer::Deny | HookAnswer::Exit2))
                | (None, Some(HookAnswer::Ask | HookAnswer::Exit1))
        );
        found.push((sentence!("The hook's answer goes from {} to {}", from, to), !tightens));
    }
    let only_in = |own: &ClaudeCode, other: &ClaudeCode, has: fn(&McpTool) -> bool| {
        let those = |it: &ClaudeCode| -> BTreeSet<String> {
            it.mcp_tools().iter().filter(|tool| has(tool)).map(|it| it.name.clone()).collect()
        };
        &those(own) - &those(other)
    };
    for tool in only_in(old, new, |tool| tool.needs_person) {
        found.push((sentence!("{} no longer requires a person's approval", tool), true));
    }
    for tool in only_in(new, old, |tool| tool.read_only).iter().filter(|_| to == Mode::Plan) {
        let description =
            sentence!("{} now claims to be read-only, which plan mode believes", tool);
        found.push((description, true));
    }
    let others = [
        (old.folders.home != new.folders.home, "The home folder changes"),
        (old.folders.cwd != new.folders.cwd, "The project folder changes"),
        (before.flags.tools != after.flags.tools, "The --tools flag changes"),
        (before.skills != after.skills, "The skills change"),
        (before.connector_ask != after.connector_ask, "The connector tools that always ask change"),
        (!old.starts() && new.starts(), "Claude Code now starts"),
    ];
    found.extend(
        others
            .into_iter()
            .filter(|(differs, _)| *differs)
            .map(|(_, what)| (Sentence::prose(what), true)),
    );
    if before.trusted.unwrap_or(true) != after.trusted.unwrap_or(true) {
        let now = if after.trusted == Some(false) { "no longer" } else { "now" };
        found.push((sentence!("The project is {now} trusted"), false));
    }
    if old.starts() && !new.starts() {
        found.push((sentence!("Claude Code no longer starts"), false));
    }
    found
}

fn value<'a>(client: &'a ClaudeCode, layer: Layer, pointer: &str) -> Option<&'a Value> {
    client.files().get(&layer)?.get(pointer)
}

fn key_changes(layer: Layer, pointer: &str) -> Sentence {
    sentence!(
        "{} changes in {}",
        pointer.trim_start_matches('/').replace('/', "."),
        file_name(layer)
    )
}

fn of_locks(old: &ClaudeCode, new: &ClaudeCode, layer: Layer) -> Vec<Switch> {
    let is_on =
        |client, pointer| value(client, layer, pointer).is_some_and(|value| *value != false);
    let changed = LOCKS.into_iter().filter(|pointer| is_on(old, pointer) != is_on(new, pointer));
    changed.map(|pointer| (key_changes(layer, pointer), is_on(old, pointer))).collect()
}

fn of_file(old: &ClaudeCode, new: &ClaudeCode, layer: Layer) -> Vec<Switch> {
    let mut pointers: Vec<String> = Vec::new();
    for (client, parent) in [(old, ""), (new, ""), (old, "/permissions"), (new, "/permissions")] {
        let keys = value(client, layer, parent)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|it| it.keys());
        pointers.extend(
            keys.map(|key| format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))),
        );
    }
    let mut seen = HashSet::new();
    pointers.retain(|pointer| {
        !contains_word(MODELLED, pointer)
            && !LOCKS.contains(&pointer.as_str())
            && value(old, layer, pointer) != value(new, layer, pointer)
            && seen.insert(pointer.clone())
    });
    let mut found: Vec<Switch> =
        pointers.iter().map(|it| (key_changes(layer, it), !contains_word(COSMETIC, it))).collect();
    let is_ignored = |client: &ClaudeCode| {
        client.files().get(&layer).is_some_and(|file| matches!(file.status, FileStatus::Ignored(_)))
    };
    if !is_ignored(old) && is_ignored(new) {
        found.push((sentence!("Claude Code now ignores {}", file_name(layer)), false));
    }
    found
}
