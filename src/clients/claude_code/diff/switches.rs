//! Everything but rules that bears on a verdict: the mode, folders, trust, hooks and switches.

use std::collections::HashSet;

use serde_json::Value;

use super::{Difference, Pair, Side, identity};
use crate::base::{Call, Layer, Sentence, Verdict, contains_word, sentence};
use crate::clients::claude_code::example::{self, MOST_RULE_EXAMPLES};
use crate::clients::claude_code::settings::{FileStatus, file_name};
use crate::clients::claude_code::{Cause, ClaudeCode, HookAnswer, Matcher, McpTool, Mode, Root};
use crate::clients::{Outcome, paths};

/// Keys that can only tighten by being switched on.
const LOCKS: [&str; 3] = [
    "/permissions/disableBypassPermissionsMode",
    "/permissions/denyInsteadOfPrompting",
    "/permissions/blockReadsOutsideWorkingDirectories",
];
/// Keys whose effect shows in rules, the mode or the working directories. Any key that is in no
/// list here may hold a script, a server or a switch that the model lacks, so its change is unknown.
const MODELLED: &str = "/permissions /permissions/allow /permissions/ask /permissions/deny \
    /permissions/defaultMode /permissions/additionalDirectories /allowManagedPermissionRulesOnly";
/// Keys that have no bearing on what runs.
const COSMETIC: &str = "/$schema /model /theme /outputStyle /language /attribution /includeCoAuthoredBy \
    /cleanupPeriodDays /companyAnnouncements /alwaysThinkingEnabled /spinnerTipsEnabled";
/// Each approves all that the one before it does.
const MODES_BY_REACH: [Mode; 4] =
    [Mode::DontAsk, Mode::Default, Mode::AcceptEdits, Mode::BypassPermissions];

/// What differs, and whether it could allow more.
type Switch = (Sentence, bool);

pub(crate) fn differences(pair: &Pair) -> Vec<Difference> {
    let (old, new) = (&pair.old.client, &pair.new.client);
    let mut found = [folders(old, new, false), folders(new, old, true), newly_offered(old, new)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    let mut switches = of_session(old, new);
    switches.extend(Layer::ALL.into_iter().flat_map(|layer| of_locks(old, new, layer)));
    let calls = if switches.is_empty() { Vec::new() } else { unexplained(pair) };
    let tried = switches.into_iter().map(|switch| (switch, calls.clone()));
    let listed = Layer::ALL.into_iter().flat_map(|layer| of_file(old, new, layer));
    for ((description, may_widen), calls) in tried.chain(listed.map(|it| (it, Vec::new()))) {
        found.push(Difference { description, may_widen, calls });
    }
    found
}

/// Calls to try, less those that an added or removed rule decides.
fn unexplained(pair: &Pair) -> Vec<Call> {
    let (old, new) = (&pair.old, &pair.new);
    let of_rules = new.client.rules().iter().filter_map(|rule| example::of_rule(new.client, rule));
    let mut calls = [example::everyday(new.client), example::everyday(old.client)].concat();
    calls.extend(of_rules.take(MOST_RULE_EXAMPLES));
    let by_shared_rules = |side: &Side, other: &Side, call: &Call| {
        side.client.trace_call(call).rules().all(|rule| other.rules.contains(&identity(rule)))
    };
    calls.retain(|call| by_shared_rules(old, new, call) && by_shared_rules(new, old, call));
    calls
}

/// The working directories that only `own` has.
fn folders(own: &ClaudeCode, other: &ClaudeCode, added: bool) -> Vec<Difference> {
    let (client, others) = (&own, other.working_directories());
    let mut folders = client.working_directories();
    folders.retain(|folder| !others.contains(folder));
    // Relative deny and ask rules reach every working directory, so losing one can loosen too.
    let relative = client.rules().iter().filter(|rule| match rule.active().map(|it| &it.matcher) {
        Some(Matcher::Path(_, path)) => {
            rule.list != Verdict::Allow && path.root == Root::WorkingDirectory
        }
        _ => false,
    });
    let guarded = relative.filter_map(|rule| example::of_rule(client, rule));
    let guarded: Vec<Call> = guarded.take(MOST_RULE_EXAMPLES).collect();
    let difference = |folder: String| {
        let inside =
            |tool, path| Call::about(tool, &format!("{}/{path}", folder.trim_end_matches('/')));
        let mut calls = vec![inside("Read", "notes.txt"), inside("Write", "notes.txt")];
        calls.push(Call::bash(&format!("ls '{folder}'")));
        calls.extend(guarded.iter().filter_map(|call| {
            Some(inside(&call.tool, paths::below(&client.place.cwd, call.subject())?))
        }));
        let verb = if added { "Added" } else { "Removed" };
        let description = sentence!("{verb} working directory: {}", folder);
        Difference { description, may_widen: added || !guarded.is_empty(), calls }
    };
    folders.into_iter().map(difference).collect()
}

/// The client offers its search tools once Bash is hidden, or a flag so much as names one.
fn newly_offered(old: &ClaudeCode, new: &ClaudeCode) -> Vec<Difference> {
    let offered = ["Grep", "Glob"].into_iter().filter_map(|tool| {
        let call = example::of_tool(new, tool);
        let is_off = |client: &ClaudeCode| client.trace_call(&call).cause == Cause::SearchToolsOff;
        (is_off(old) && new.trace_call(&call).outcome != Outcome::Hidden).then_some(())?;
        let description = sentence!("Claude Code now offers {}", tool);
        Some(Difference { description, may_widen: true, calls: vec![call] })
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
        let those = |it: &ClaudeCode| -> HashSet<String> {
            it.mcp_tools().iter().filter(|tool| has(tool)).map(|it| it.name.clone()).collect()
        };
        !those(own).is_subset(&those(other))
    };
    let [old_place, new_place] = [&old.place, &new.place];
    let others = [
        (old_place.home != new_place.home, "The home folder changes"),
        (old_place.cwd != new_place.cwd, "The project folder changes"),
        (before.flags.tools != after.flags.tools, "The --tools flag changes"),
        (before.skills != after.skills, "The skills change"),
        (before.connector_ask != after.connector_ask, "The connector tools that always ask change"),
        (only_in(old, new, |tool| tool.needs_person), "An MCP tool no longer requires a person"),
        (
            to == Mode::Plan && only_in(new, old, |tool| tool.read_only),
            "An MCP tool now says that it only reads, which plan mode believes",
        ),
        (!old.starts() && new.starts(), "Claude Code now starts"),
        (
            ordered_paths(old) != ordered_paths(new),
            "Path rules change beside one that starts with “!”, where order counts",
        ),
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

/// The path rules in order and with their files, if a negation makes those matter.
fn ordered_paths(client: &ClaudeCode) -> Vec<(Option<Layer>, &str)> {
    let paths = || {
        client.rules().iter().filter_map(|rule| match &rule.active()?.matcher {
            Matcher::Path(_, path) => Some((rule, path.negated)),
            _ => None,
        })
    };
    let negating: Vec<Verdict> =
        paths().filter(|(_, negated)| *negated).map(|(rule, _)| rule.list).collect();
    let ordered = paths().filter(|(rule, _)| negating.contains(&rule.list));
    ordered.map(|(rule, _)| (rule.layer(), rule.text.as_str())).collect()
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
