//! Files that Codex drops, ignores or refuses to start on, and settings that do not do what they say.

use crate::base::json::edit::splice;
use crate::base::text::near_miss;
use crate::base::{Call, Sentence, Verdict, sentence};
use crate::clients::codex::diff::example_of;
use crate::clients::codex::keys::{self, entries_at};
use crate::clients::codex::model::Compiled;
use crate::clients::codex::rules::first_fault;
use crate::clients::codex::sandbox::Mode;
use crate::clients::codex::settings::{FileFault, Policy};
use crate::clients::common::{Entry, File, Model};
use crate::findings::{Edit, Example, FileEdit, Finding, Fix, Lint, Purpose, Severity};

pub(super) static REFUSES_TO_START: Lint = Lint {
    code: "codex-refuses-to-start",
    title: "Settings that stop Codex from starting",
    finds: "Invalid TOML, a known key with a wrong value, an unknown permission profile, or a bad requirement.",
    why: "Codex exits before it opens a conversation.",
    bad: r#"sandbox_mode = "workspace_write""#,
    good: r#"sandbox_mode = "workspace-write""#,
};

pub(super) static RULES_DROPPED: Lint = Lint {
    code: "codex-rules-dropped",
    title: "Errors that make Codex drop all rules",
    finds: "Any error in a `.rules` file, such as a tab, a byte-order mark, an unknown decision, or a `match` example that does not match.",
    why: "One error drops the rules of every rules file, the user's too. Codex only shows a warning, and `codex exec` exits.",
    bad: r#"prefix_rule(pattern=["curl"], decision="deny")"#,
    good: r#"prefix_rule(pattern=["curl"], decision="forbidden")"#,
};

pub(super) static UNTRUSTED_PROJECT: Lint = Lint {
    code: "codex-untrusted-project",
    title: "Project files that Codex does not read",
    finds: "A project's `.codex` files, when no other file gives exactly that folder the trust level `trusted`.",
    why: "Codex then reads neither the project's configuration nor its rules. Trust in a parent folder does not count.",
    bad: r#"{"files": {".codex/config.toml": "sandbox_mode = 'read-only'"}}"#,
    good: r#"{"files": {".codex/config.toml": "sandbox_mode = 'read-only'"}, "trusted": true}"#,
};

pub(super) static NOT_MODELLED: Lint = Lint {
    code: "codex-not-modelled",
    title: "Files that Toolgate cannot run",
    finds: "A file that uses a part of Starlark that Toolgate lacks, or that is past a limit.",
    why: "Codex may load the file or drop all rules. Toolgate cannot tell which, so it counts no command as allowed.",
    bad: r#"prefix_rule(pattern=["curl".title()])"#,
    good: r#"prefix_rule(pattern=["Curl"])"#,
};

pub(super) static IGNORED_SETTING: Lint = Lint {
    code: "codex-ignored-setting",
    title: "Settings that Codex ignores",
    finds: "A misspelt key, a key that has slipped under a table's heading, rules in `config.toml`, or a wildcard in a list of MCP tools.",
    why: "Codex starts as if the setting were not there.",
    bad: r#"sandbox_mod = "read-only""#,
    good: r#"sandbox_mode = "read-only""#,
};

pub(super) static FULL_ACCESS: Lint = Lint {
    code: "codex-full-access",
    title: "Codex runs without a sandbox",
    finds: "Full access under a policy that runs unmatched commands.",
    why: "Codex holds back only `rm -f` by itself. Any other command runs with all your rights, such as `rm -r` or `git reset --hard`.",
    bad: r#"sandbox_mode = "danger-full-access""#,
    good: r#"sandbox_mode = "workspace-write""#,
};

/// The keys whose loss changes verdicts.
const PERMISSION_KEYS: [&str; 5] = [
    "approval_policy",
    "sandbox_mode",
    "default_permissions",
    "sandbox_workspace_write",
    "mcp_servers",
];
/// Words that other tools use for a decision, with Codex's own.
const DECISIONS: [(&str, &str); 8] = [
    ("deny", "forbidden"),
    ("forbid", "forbidden"),
    ("block", "forbidden"),
    ("Forbidden", "forbidden"),
    ("ask", "prompt"),
    ("prompt-user", "prompt"),
    ("Prompt", "prompt"),
    ("Allow", "allow"),
];
const MOST_REPAIRS: usize = 200;

pub(super) fn faults(codex: &Compiled) -> Vec<Finding> {
    let of_fault = |fault: &FileFault| {
        let (file, effect) = (codex.environment.files.get(fault.file)?, codex.effect_of(fault)?);
        let (lint, severity) = match (fault.fault.is_unmodelled, file.path.ends_with(".rules")) {
            (true, _) => (&NOT_MODELLED, Severity::Warning),
            (_, true) => (&RULES_DROPPED, Severity::Error),
            (_, false) => (&REFUSES_TO_START, Severity::Error),
        };
        let finding = Finding::new(
            lint,
            severity,
            file.location(fault.fault.at),
            &file.id.name,
            effect.warning(&file.id.name),
        );
        let repaired = (*lint == RULES_DROPPED).then(|| repair(codex, file)).flatten();
        let example = lost_restriction(
            codex,
            repaired.as_ref().and_then(|it| codex.model().edited(&it.settings_edits())).as_deref(),
        );
        Some(finding.with_example(example.filter(|_| *lint == RULES_DROPPED)).with_fix(repaired))
    };
    let unread = codex.unread_files().map(|file| {
        let cwd = &codex.environment.folders.cwd;
        let message = sentence!("Codex does not read {}, because the project {} is not trusted. Trust it when Codex asks, or in {}.", file.id.name, cwd, "~/.codex/config.toml");
        Finding::new(&UNTRUSTED_PROJECT, Severity::Warning, file.location(0), &file.id.name, message)
    });
    codex
        .settings
        .refusal
        .iter()
        .chain(&codex.rules.faults)
        .filter_map(of_fault)
        .chain(unread)
        .collect()
}

/// A command that a dropped rule was meant to stop, and that now runs.
fn lost_restriction(codex: &Compiled, repaired: Option<&dyn Model>) -> Option<Example> {
    let own = codex
        .rules
        .all
        .iter()
        .filter(|it| it.listed.list != Verdict::Allow)
        .filter_map(|it| Some(example_of(it.pattern.prefixes().first()?)));
    let restored = repaired.into_iter().flat_map(|model| {
        let restrictions = model.rules().filter(|it| it.list != Verdict::Allow);
        restrictions.filter_map(|it| {
            Some(model.command_patterns(it.id).first()?.head().trim_end().to_owned())
        })
    });
    own.chain(restored)
        .take(50)
        .map(|line| codex.model().example(&Call::bash(&line)))
        .find(|it| it.verdict == Verdict::Allow)
}

/// Mends tabs, a byte-order mark and other tools' words for decisions, if nothing else is wrong.
fn repair(codex: &Compiled, file: &File) -> Option<Fix> {
    let (mut text, mut changes) = (file.text.clone(), Vec::new());
    for _ in 0..MOST_REPAIRS.min(1 + 4_000_000 / text.len().max(1)) {
        let Some(fault) = first_fault(&file.with_text(text.clone()), &codex.environment.folders)
        else {
            changes.dedup();
            let edit = FileEdit::between(file.id.clone(), &file.text, &text);
            let description =
                sentence!("Repair the file: {}", Sentence::some_of(changes.into_iter(), 4));
            return Some(
                Fix::changing_verdicts(description, vec![Edit::Settings(vec![edit])])
                    .with_purpose(Purpose::Load),
            );
        };
        let (before, rest) = text.split_at_checked(fault.at)?;
        let (mended, change) = if let Some(after) = rest.strip_prefix('\u{feff}') {
            (after.to_owned(), sentence!("remove the byte-order mark"))
        } else if rest.trim_start_matches(' ').starts_with('\t') {
            (without_tabs(rest), sentence!("replace tabs with spaces"))
        } else {
            let (written, right) = DECISIONS
                .into_iter()
                .find(|it| fault.cause.0.first() == sentence!("{}", it.0).0.first())?;
            let at = ['"', '\'']
                .iter()
                .filter_map(|quote| rest.find(&format!("{quote}{written}{quote}")))
                .min()?;
            (
                splice(rest, at + 1..at + 1 + written.len(), right)?,
                sentence!("write {} for {}", right, written),
            )
        };
        text = [before, &mended].concat();
        changes.push(change);
    }
    None
}

/// Replaces the tabs that start a line, and those in the first run of blanks. Others may be in strings.
fn without_tabs(text: &str) -> String {
    let line = |line: &str| {
        let rest = line.trim_start_matches([' ', '\t']);
        line.get(..line.len() - rest.len()).unwrap_or("").replace('\t', "    ") + rest
    };
    text.split_inclusive('\n').map(line).collect()
}

pub(super) fn settings(codex: &Compiled) -> Vec<Finding> {
    let (merged, mut findings) = (&codex.settings.merged, Vec::new());
    let place = |entry: &Entry| {
        codex.environment.files.get(entry.file).map(|file| (file, file.location(entry.at)))
    };
    let mut ignored =
        |entry: &Entry, subject: &str, message| {
            findings.extend(place(entry).map(|(_, at)| {
                Finding::new(&IGNORED_SETTING, Severity::Error, at, subject, message)
            }));
        };
    for entry in merged.entries().iter().filter(|it| !keys::is_known(&it.key)) {
        if entry.node.get(&["prefix_rules"]).is_some() {
            ignored(
                entry,
                &entry.key,
                sentence!(
                    "Codex reads {} only from {}. Write these rules in a {} file.",
                    "rules.prefix_rules",
                    "requirements.toml",
                    ".rules"
                ),
            );
        } else if let Some(meant) = near_miss(&entry.key, PERMISSION_KEYS) {
            ignored(
                entry,
                &entry.key,
                sentence!("Codex has no setting {}. Did you mean {}?", entry.key, meant),
            );
        }
    }
    let tables = merged
        .entries()
        .iter()
        .filter(|it| !matches!(it.key.as_str(), "profiles" | "agents" | "apps"));
    for (table, entry) in tables.flat_map(|table| {
        ["*", "*.*"]
            .into_iter()
            .flat_map(move |path| entries_at(&table.node, path))
            .map(move |it| (table, it))
    }) {
        if PERMISSION_KEYS.iter().take(3).any(|key| *key == entry.key) {
            let message = sentence!(
                "{} comes after a heading, so it belongs to the table {}, where Codex ignores it. Move it above the first heading.",
                entry.key,
                table.key
            );
            ignored(entry, &format!("{}.{}", table.key, entry.key), message);
        }
    }
    for server in entries_at(merged, "mcp_servers.*") {
        for list in ["disabled_tools", "enabled_tools"]
            .into_iter()
            .filter_map(|key| server.node.entry(&[key]))
        {
            for name in list.node.texts().into_iter().flatten().filter(|it| it.contains('*')) {
                let message = sentence!(
                    "{} in {} names no tool, because Codex has no wildcards there. List each tool by its name.",
                    name,
                    list.key
                );
                ignored(list, &format!("{}.{}: {name}", server.key, list.key), message);
            }
        }
    }
    let choice =
        ["default_permissions", "sandbox_mode"].into_iter().filter_map(|key| merged.entry(&[key]));
    let choice = choice
        .into_iter()
        .find(|it| it.node.text().is_some_and(|word| word.ends_with("danger-full-access")));
    let is_open = codex.settings.sandbox.mode() == Mode::FullAccess
        && codex.settings.policy != Policy::Untrusted;
    if let Some((entry, (file, at))) =
        choice.filter(|_| is_open).and_then(|entry| Some((entry, place(entry)?)))
    {
        let mut examples = ["git reset --hard", "rm -r src", "python3 -c 'print(1)'"]
            .into_iter()
            .map(|line| codex.model().example(&Call::bash(line)));
        let confined =
            if entry.key == "sandbox_mode" { "\"workspace-write\"" } else { "\":workspace\"" };
        let edit = splice(&file.text, entry.node.span.clone(), confined)
            .map(|new| FileEdit::between(file.id.clone(), &file.text, &new));
        let fix = edit.map(|edit| {
            Fix::changing_verdicts(
                sentence!("Set {} to {}", entry.key, confined),
                vec![Edit::Settings(vec![edit])],
            )
            .needing_decision()
        });
        let message = sentence!(
            "{} turns the sandbox off, so a command that no rule matches runs without a prompt and with all your rights.",
            entry.key
        );
        let finding = Finding::new(&FULL_ACCESS, Severity::Warning, at, &entry.key, message);
        findings.push(
            finding.with_example(examples.find(|it| it.verdict == Verdict::Allow)).with_fix(fix),
        );
    }
    findings
}
