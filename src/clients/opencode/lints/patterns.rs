//! Patterns that match less or more than they seem to.

use std::collections::BTreeSet;

use crate::base::{Call, Sentence, Verdict, contains_word, sentence};
use crate::clients::opencode::decide::action_of;
use crate::clients::opencode::diff::{call_with, example_for};
use crate::clients::opencode::line;
use crate::clients::opencode::loading::action_for;
use crate::clients::opencode::model::{Compiled, rule_text};
use crate::clients::opencode::rules::{Notation, OUTSIDE, Pattern, Rule, SHELL, with_slashes};
use crate::clients::paths::below;
use crate::commands::{self, fill};
use crate::findings::{Finding, Lint, Purpose, Severity};

pub(super) static NEVER_MATCHES: Lint = Lint {
    code: "opencode-never-matches",
    title: "opencode patterns that miss their target",
    finds: "A path of the project that is absolute or starts with `./` or `**/`, an outside folder without `/*`, braces, a pipeline, `:*` as in Claude Code, `cd`, or a name that is no action.",
    why: "opencode knows only `*` and `?`. It matches a project's files by their relative path, and each command of a line by itself.",
    bad: r#"{"permission": {"read": {"./secrets/*": "deny"}}}"#,
    good: r#"{"permission": {"read": {"secrets/*": "deny"}}}"#,
};

pub(super) static OTHER_SERVER: Lint = Lint {
    code: "opencode-other-server",
    title: "opencode rules that reach a second MCP server",
    finds: "A rule such as `db_*` that also matches the tools of another server, such as `db_admin`.",
    why: "opencode joins the names of a server and a tool with one underscore, so a pattern cannot tell where the server's name ends.",
    bad: r#"{"files": {"opencode.json": "{\"permission\": {\"db_*\": \"allow\"}}"}, "mcp": {"db": [{"name": "get"}], "db_admin": [{"name": "reset"}]}}"#,
    good: r#"{"files": {"opencode.json": "{\"permission\": {\"db_get\": \"allow\"}}"}, "mcp": {"db": [{"name": "get"}], "db_admin": [{"name": "reset"}]}}"#,
};

/// These run scripts, whose names often have a colon.
const SCRIPT_RUNNERS: &str =
    "npm pnpm yarn bun deno make just rake mise task composer php bundle rails nx turbo gradle mvn";

/// A call that the rule was meant for, why it misses that, and the patterns that would not.
type Miss = (Option<Call>, Sentence, Vec<String>);

pub(super) fn check(opencode: &Compiled, rule: &Rule) -> Option<Finding> {
    let Some((call, why, repairs)) = miss(opencode, rule).filter(|_| !rule.is_guessed) else {
        return other_server(opencode, rule);
    };
    let example = call.as_ref().and_then(|call| rule.example(opencode, call));
    let is_made_up_for = example.as_ref().is_some_and(|it| it.verdict >= rule.effect());
    let severity = match rule.effect() {
        Verdict::Allow if example.as_ref().is_some_and(|it| it.verdict != Verdict::Allow) => {
            Severity::Warning
        }
        Verdict::Allow => Severity::Note,
        _ if is_made_up_for => Severity::Note,
        _ => Severity::Error,
    };
    let message = match &call {
        Some(call) => {
            sentence!("{} does not match {}, because {}.", rule.listed.text, call.subject(), why)
        }
        None => sentence!("{} matches no call, because {}.", rule.listed.text, why),
    };
    let name = rule.listed.text.split_once(": ").map_or("", |it| it.0);
    let new = Vec::from_iter(repairs.iter().map(|it| rule_text(name, it)));
    let purpose = if rule.effect() == Verdict::Allow { Purpose::Permit } else { Purpose::Repair };
    let edit =
        rule.listed.edit_to(new.clone()).filter(|_| !new.is_empty() && severity != Severity::Note);
    let fix = edit.map(|edit| {
        super::fix(sentence!("Replace it with {}", Sentence::list(&new)), vec![edit])
            .with_purpose(purpose)
    });
    Some(rule.finding(&NEVER_MATCHES, severity, message).with_example(example).with_fix(fix))
}

fn miss(opencode: &Compiled, rule: &Rule) -> Option<Miss> {
    let (action, text) = (rule.action.as_str(), rule.resource.as_str());
    let named = if rule.notation == Notation::Policy {
        text.split(':').next().unwrap_or(text)
    } else {
        action
    };
    match named {
        _ if rule.notation == Notation::Policy && !matches!(action, "tool.use" | "mcp.use") => None,
        _ if action_for(named) != named && action != "mcp.use" => {
            let call = example_for(
                action_for(named),
                &Pattern::new(text.strip_prefix(&format!("{named}:")).unwrap_or(text)),
                &opencode.environment.folders,
            );
            Some((
                Some(call),
                sentence!("the action is called {} in this list", action_for(named)),
                Vec::new(),
            ))
        }
        _ if rule.notation == Notation::Policy => None,
        SHELL => missed_command(opencode, rule),
        "read" | "edit" => missed_file(opencode, rule),
        OUTSIDE if !text.ends_with(['*', '?']) => {
            let (folder, why) = (
                text.trim_end_matches('/'),
                sentence!("an outside folder is matched as its path followed by {}", "/*"),
            );
            let is_folder = rule.resource.is_literal()
                && folder.starts_with('/')
                && !folder
                    .rsplit('/')
                    .next()
                    .is_some_and(|it| it.get(1..).is_some_and(|it| it.contains('.')));
            let written = rule.listed.text.split_once(": ")?.1.trim_end_matches('/');
            Some((
                is_folder.then(|| call_with(OUTSIDE, folder)),
                why,
                Vec::from_iter(is_folder.then(|| format!("{written}/*"))),
            ))
        }
        _ if named.starts_with("mcp__") => {
            Some((None, sentence!("an MCP tool's action is {}", "server_tool"), Vec::new()))
        }
        "Bash" | "Read" | "Edit" | "Write" | "WebFetch" => Some((
            None,
            sentence!("opencode's names are in lower case, such as {}", named.to_lowercase()),
            Vec::new(),
        )),
        _ => None,
    }
}

/// The texts that `a{b,c}d` stands for in a shell.
fn without_braces(text: &str) -> Option<Vec<String>> {
    let (before, rest) = text.split_once('{').filter(|it| !it.0.ends_with('$'))?;
    let (choices, after) =
        rest.split_once('}').filter(|it| it.0.contains(',') && !it.0.contains([' ', '"', ':']))?;
    Some(choices.split(',').map(|it| format!("{before}{it}{after}")).collect())
}

fn missed_command(opencode: &Compiled, rule: &Rule) -> Option<Miss> {
    let text = rule.resource.as_str();
    if let Some(words) =
        text.strip_suffix(":*").filter(|it| commands::is_plain(it) && !it.contains([':', '/', '@']))
    {
        let program = commands::first_word(words);
        let is_script = words != program
            && contains_word(SCRIPT_RUNNERS, program)
            && !commands::is_ordinary(words)
            && commands::harms(&commands::Wildcard::exactly(words)).is_empty();
        let is_command =
            commands::is_known_program(program) && !is_script && !words.contains(" run ");
        let repair = format!("{words} *");
        return is_command.then(|| {
            (
                Some(Call::bash(&fill(&repair))),
                sentence!("{} is a colon and then any text here", ":*"),
                vec![repair],
            )
        });
    }
    // A pattern that starts with a star can also match a command that has the operator in quotes.
    let example = Some(fill(&text.replace('?', "x"))).filter(|_| !text.starts_with('*'))?;
    let line = line::read(&example, &opencode.environment.folders).ok()?;
    (!line.commands.iter().any(|(own, _)| rule.resource.matches(&with_slashes(own)))
        && rule.resource.matches(&example))
    .then_some(())?;
    let why = match line.commands.is_empty() {
        true => sentence!(
            "opencode tries no rule on an assignment, a declaration or a {} to a known folder",
            "cd"
        ),
        false => sentence!("opencode matches each command of a line by itself"),
    };
    Some((Some(Call::bash(&example)), why, Vec::new()))
}

fn missed_file(opencode: &Compiled, rule: &Rule) -> Option<Miss> {
    let (action, text, folders) =
        (rule.action.as_str(), rule.resource.as_str(), &opencode.environment.folders);
    let relative = below(&folders.cwd, text)
        .filter(|_| folders.cwd != "/")
        .or(text.strip_prefix("./"))
        .filter(|it| !it.is_empty());
    let (why, repairs) = if let Some(rest) = relative {
        (
            sentence!("a file of the project is matched by its relative path, without {}", "./"),
            vec![rest.to_owned()],
        )
    } else if let Some(choices) = without_braces(text) {
        (sentence!("braces are not special in a pattern"), choices)
    } else if let Some(rest) =
        text.strip_prefix("**/").filter(|it| !it.trim_matches('*').is_empty())
    {
        // Another rule of the file may be there for the top folder.
        let top = example_for(action, &Pattern::new(rest), folders);
        opencode
            .deciding(action, top.subject())
            .is_none_or(|it| it.effect() != rule.effect())
            .then_some(())?;
        (
            sentence!(
                "{} needs a slash before the name, and a file at the top of the project has none",
                "**/"
            ),
            vec![rest.to_owned(), text.to_owned()],
        )
    } else {
        let folder = text.strip_suffix('/').filter(|it| !it.is_empty())?;
        (sentence!("a folder's name does not cover the files in it"), vec![format!("{folder}/*")])
    };
    Some((Some(example_for(action, &Pattern::new(repairs.first()?), folders)), why, repairs))
}

fn other_server(opencode: &Compiled, rule: &Rule) -> Option<Finding> {
    let server =
        rule.action.as_str().strip_suffix("_*").filter(|_| rule.notation != Notation::Policy)?;
    let matched = Vec::from_iter(
        opencode.environment.mcp_tools().filter(|it| rule.action.matches(&action_of(it))),
    );
    let servers = BTreeSet::from_iter(matched.iter().map(|it| it.server.as_str()));
    let other =
        matched.iter().filter(|it| it.server != server && servers.contains(server)).find(|it| {
            opencode
                .deciding(&action_of(it), "*")
                .is_some_and(|deciding| deciding.listed.id == rule.listed.id)
        })?;
    let message = sentence!(
        "{} also decides about the tools of the server {}.",
        rule.listed.text,
        other.server
    );
    let severity = if rule.effect() == Verdict::Allow { Severity::Warning } else { Severity::Note };
    Some(
        rule.finding(&OTHER_SERVER, severity, message)
            .with_example(rule.example(opencode, &Call::about(&other.call_name(), ""))),
    )
}
