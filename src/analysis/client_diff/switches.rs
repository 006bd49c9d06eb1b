//! Everything but rules that bears on a verdict: the mode, folders, trust, hooks and switches.

use std::collections::HashSet;

use serde_json::Value;

use super::{Change, Pair, Side, identity};
use crate::analysis::settings::{MOST_RULE_EXAMPLES, Subject, example};
use crate::call::Call;
use crate::claude_code::settings::Status;
use crate::claude_code::{Hook, Layer, Matcher, Mode};
use crate::sentence::{Sentence, sentence};
use crate::verdict::Verdict;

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

/// A difference, and whether it could allow more.
type Difference = (Sentence, bool);

pub fn changes(pair: &Pair) -> Vec<Change> {
    let (old, new) = (&pair.old.subject, &pair.new.subject);
    let mut changes = folders(pair);
    let differences = [
        of_session(old, new),
        Layer::ALL.into_iter().flat_map(|layer| of_locks(old, new, layer)).collect(),
    ]
    .concat();
    if !differences.is_empty() {
        let calls = unexplained(pair);
        let search =
            |(description, may_widen)| pair.search(description, may_widen, calls.iter().cloned());
        changes.extend(differences.into_iter().map(search));
    }
    let listed = |(description, unknown)| Change { description, calls: Vec::new(), unknown };
    changes.extend(Layer::ALL.into_iter().flat_map(|layer| of_file(old, new, layer)).map(listed));
    if old.config.trusted.unwrap_or(true) != new.config.trusted.unwrap_or(true) {
        let now = if new.config.trusted == Some(false) { "no longer" } else { "now" };
        changes.push(listed((sentence(&format!("The project is {now} trusted"), &[]), false)));
    }
    changes
}

/// Calls to try, less those that an added or removed rule decides.
fn unexplained(pair: &Pair) -> Vec<Call> {
    let (old, new) = (&pair.old, &pair.new);
    let of_rules = new
        .subject
        .client
        .rules()
        .iter()
        .filter_map(|rule| example::of_rule(&new.subject.client, rule));
    let mut calls =
        [example::everyday(&new.subject.client), example::everyday(&old.subject.client)].concat();
    calls.extend(of_rules.take(MOST_RULE_EXAMPLES));
    let by_shared_rules = |side: &Side, other: &Side, call: &Call| {
        side.subject.decide(call).rules().all(|rule| other.rules.contains(&identity(rule)))
    };
    calls.retain(|call| by_shared_rules(old, new, call) && by_shared_rules(new, old, call));
    calls
}

fn folders(pair: &Pair) -> Vec<Change> {
    let only_in = |side: &Side, other: &Side, verb: &str| {
        let (client, others) = (&side.subject.client, other.subject.client.working_directories());
        let own =
            client.working_directories().into_iter().filter(|folder| !others.contains(folder));
        let change = |folder: String| {
            // Relative deny and ask rules reach every working directory, so losing one can loosen too.
            let guarded =
                client.rules().iter().filter_map(|rule| example::of_rule(client, rule)).filter_map(
                    |call| {
                        let below = crate::claude_code::paths::below(
                            &client.place().cwd,
                            example::subject(&call),
                        )?;
                        Some(example::call(&call.tool, &format!("{folder}/{below}")))
                    },
                );
            let file = format!("{}/notes.txt", folder.trim_end_matches('/'));
            let calls = [example::call("Read", &file), example::call("Write", &file)]
                .into_iter()
                .chain(guarded);
            let description = sentence(&format!("{verb} working directory: {{}}"), &[&folder]);
            pair.search(description, verb == "Added", calls.take(MOST_RULE_EXAMPLES))
        };
        own.map(change).collect::<Vec<_>>()
    };
    [only_in(&pair.old, &pair.new, "Removed"), only_in(&pair.new, &pair.old, "Added")].concat()
}

fn of_session(old: &Subject, new: &Subject) -> Vec<Difference> {
    let mut found = Vec::new();
    let (from, to) = (old.client.mode(), new.client.mode());
    if from != to {
        let reach = |mode| MODES_BY_REACH.iter().position(|known| *known == mode);
        let tightens = reach(to).zip(reach(from)).is_some_and(|(to, from)| to < from);
        found.push((
            sentence("The mode goes from {} to {}", &[from.as_str(), to.as_str()]),
            !tightens,
        ));
    }
    let (before, after) = (&old.config, &new.config);
    if before.hook != after.hook {
        let [from, to] = [before.hook, after.hook].map(|hook| hook.map_or("none", Hook::as_str));
        let tightens = matches!(
            (before.hook, after.hook),
            (_, Some(Hook::Deny | Hook::Exit2)) | (None, Some(Hook::Ask | Hook::Exit1))
        );
        found.push((sentence("The hook's answer goes from {} to {}", &[from, to]), !tightens));
    }
    let needs_person = |subject: &Subject, name: &str| {
        subject.tools.iter().any(|(tool, _)| tool.name == name && tool.needs_person)
    };
    let others = [
        (old.client.place().home != new.client.place().home, "The home folder changes"),
        (before.flags.tools != after.flags.tools, "The --tools flag changes"),
        (before.skills != after.skills, "The skills change"),
        (before.connector_ask != after.connector_ask, "The connector tools that always ask change"),
        (
            old.tools.iter().any(|(tool, _)| tool.needs_person && !needs_person(new, &tool.name)),
            "An MCP tool no longer requires a person",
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
            .map(|(_, what)| (sentence(what, &[]), true)),
    );
    if old.starts() && !new.starts() {
        found.push((sentence("Claude Code no longer starts", &[]), false));
    }
    found
}

/// The path rules in order and with their files, if a negation makes those matter.
fn ordered_paths(subject: &Subject) -> Vec<(Option<Layer>, &str)> {
    let paths = || {
        subject.client.rules().iter().filter_map(|rule| match &rule.active()?.matcher {
            Matcher::Path(_, path) => Some((rule, path.negated)),
            _ => None,
        })
    };
    let negating: Vec<Verdict> =
        paths().filter(|(_, negated)| *negated).map(|(rule, _)| rule.list).collect();
    let ordered = paths().filter(|(rule, _)| negating.contains(&rule.list));
    ordered.map(|(rule, _)| (rule.layer(), rule.text.as_str())).collect()
}

fn value<'a>(subject: &'a Subject, layer: Layer, pointer: &str) -> Option<&'a Value> {
    subject.client.files().get(&layer)?.get(pointer)
}

fn key_changes(layer: Layer, pointer: &str) -> Sentence {
    sentence(
        "{} changes in {}",
        &[&pointer.trim_start_matches('/').replace('/', "."), layer.file_name()],
    )
}

fn of_locks(old: &Subject, new: &Subject, layer: Layer) -> Vec<Difference> {
    let is_on =
        |subject, pointer| value(subject, layer, pointer).is_some_and(|value| *value != false);
    let changed = LOCKS.into_iter().filter(|pointer| is_on(old, pointer) != is_on(new, pointer));
    changed.map(|pointer| (key_changes(layer, pointer), is_on(old, pointer))).collect()
}

fn of_file(old: &Subject, new: &Subject, layer: Layer) -> Vec<Difference> {
    let mut pointers: Vec<String> = Vec::new();
    for (subject, parent) in [(old, ""), (new, ""), (old, "/permissions"), (new, "/permissions")] {
        let keys = value(subject, layer, parent)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|it| it.keys());
        pointers.extend(
            keys.map(|key| format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))),
        );
    }
    let mut seen = HashSet::new();
    let is_in = |list: &str, pointer: &str| list.split(' ').any(|known| known == pointer);
    pointers.retain(|pointer| {
        !is_in(MODELLED, pointer)
            && !LOCKS.contains(&pointer.as_str())
            && value(old, layer, pointer) != value(new, layer, pointer)
            && seen.insert(pointer.clone())
    });
    let mut found: Vec<Difference> =
        pointers.iter().map(|it| (key_changes(layer, it), !is_in(COSMETIC, it))).collect();
    let is_ignored = |subject: &Subject| {
        subject
            .client
            .files()
            .get(&layer)
            .is_some_and(|file| matches!(file.status, Status::Ignored(_)))
    };
    if !is_ignored(old) && is_ignored(new) {
        found.push((sentence("Claude Code now ignores {}", &[layer.file_name()]), false));
    }
    found
}
