//! Finds the rules that were added or removed, and whether each change could allow more.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Difference, Version, Versions, rule_key};
use crate::base::{Call, Verdict, glob, sentence};
use crate::clients::claude_code::decide::precedence::{
    ask_beating_deny, may_wrap, prompts_before_denying,
};
use crate::clients::claude_code::example::{self, spelling};
use crate::clients::claude_code::rules::rule::tool_glob;
use crate::clients::claude_code::{CommandPattern, FileAccess, Form, Matcher, Rule};
use crate::clients::paths;

const MOST_BEATEN: usize = 8;

/// Returns the rules that only one version loads, each with `true` if it was added.
pub(crate) fn edited(versions: &Versions) -> Vec<(Arc<Rule>, bool)> {
    let only_in = |version: &Version, other: &Version, added: bool| {
        let mut seen = HashSet::new();
        let loaded = version.client.rules().iter().filter(|rule| rule.dropped.is_none());
        let own = loaded
            .filter(|rule| !other.rules.contains(&rule_key(rule)) && seen.insert(rule_key(rule)));
        own.map(|rule| (rule.clone(), added)).collect::<Vec<_>>()
    };
    [only_in(&versions.old, &versions.new, false), only_in(&versions.new, &versions.old, true)]
        .concat()
}

pub(crate) fn difference(versions: &Versions, rule: &Rule, added: bool) -> Difference {
    let (own, other) =
        if added { (&versions.new, &versions.old) } else { (&versions.old, &versions.new) };
    let verb = match (added, other.dropped.contains(&rule_key(rule))) {
        (true, false) => "Added to",
        (true, true) => "Now loaded in",
        (false, false) => "Removed from",
        (false, true) => "No longer loaded in",
    };
    let description = sentence!("{verb} {}: {}", rule.list, rule.text);
    let Some(form) = rule.active() else {
        let description = description.then(", which matches nothing");
        return Difference { description, may_widen: false, calls: Vec::new() };
    };
    let negated = matches!(&form.matcher, Matcher::Path(_, path) if path.negated);
    // Adding an allow rule grants access, as does removing a deny or ask rule. A negated path, such
    // as `!.env`, has the opposite effect.
    let grants = (added == (rule.list == Verdict::Allow)) != negated;
    let beaten =
        if added && rule.list == Verdict::Ask { denies_beaten(versions, form) } else { Vec::new() };
    let may_widen = (grants && (negated || !is_harmless(versions, rule, form, added)))
        || !beaten.is_empty()
        || (!grants && may_end_background_prompt(versions, rule, form, added));
    // Drop the example calls that other rules decide, because those are listed under their own
    // edits. Keep all of them if the edit may allow more, or if the rule is negated or bare.
    let decides = |call: &Call| {
        may_widen
            || negated
            || form.matcher == Matcher::Tool
            || own.client.trace_call(call).rules().any(|it| it.text == rule.text)
    };
    let calls = calls(own, rule, form).into_iter().filter(decides).chain(beaten).collect();
    Difference { description, may_widen, calls }
}

/// Returns true if other rules make an added allow rule, or a removed deny or ask rule, redundant.
fn is_harmless(versions: &Versions, rule: &Rule, form: &Form, added: bool) -> bool {
    let within = |version: &Version, list| version.makes_redundant(rule, form, list);
    if added {
        return within(&versions.old, Verdict::Allow)
            || within(&versions.new, Verdict::Deny)
            || within(&versions.new, Verdict::Ask);
    }
    let now_denied = || {
        versions
            .new
            .coverage
            .including(Verdict::Deny, form, rule)
            .iter()
            .any(|deny| deny.active() == Some(form))
    };
    within(&versions.new, rule.list) || now_denied()
}

/// Returns true if removing this allow rule could let a background line run. Beside a bare `Bash`
/// rule, `&` forces a prompt only for a line that would be approved without the bare rule.
fn may_end_background_prompt(versions: &Versions, rule: &Rule, form: &Form, added: bool) -> bool {
    let bears_on_lines = match &form.matcher {
        Matcher::Command(_) => form.tool == "Bash",
        matcher => matches!(matcher, Matcher::Path(..)),
    };
    !added
        && rule.list == Verdict::Allow
        && bears_on_lines
        && versions.approves_any_line()
        && !versions.new.makes_redundant(rule, form, Verdict::Allow)
}

/// Returns one call for each deny rule that the new ask rule `form` might override, up to
/// [`MOST_BEATEN`] calls.
fn denies_beaten(versions: &Versions, form: &Form) -> Vec<Call> {
    let client = &versions.new.client;
    let beaten = |deny: &Arc<Rule>| {
        let denied = deny.active().filter(|_| deny.list == Verdict::Deny)?;
        let usual = || example::of(client, denied, deny.source);
        match (&form.matcher, &denied.matcher) {
            (Matcher::Command(asked), Matcher::Command(pattern)) => {
                command_beaten(versions, asked, deny, pattern, usual)
            }

            (Matcher::Tool | Matcher::Parameter, Matcher::Name(name)) => {
                let may_name_it = form
                    .parameter
                    .as_ref()
                    .is_none_or(|it| it.name != "subagent_type" || glob::matches(&it.value, name));
                (prompts_before_denying(&denied.tool)
                    && glob::matches(&form.tool, &denied.tool)
                    && may_name_it)
                    .then(usual)
            }
            _ => None,
        }
    };
    client.rules().iter().filter_map(beaten).take(MOST_BEATEN).collect()
}

/// Returns a line on which an ask rule may beat a deny rule. That can happen if the deny pattern is
/// about a wrapper around the command, or if it spans several commands.
fn command_beaten(
    versions: &Versions,
    asked: &CommandPattern,
    deny: &Rule,
    pattern: &CommandPattern,
    usual: impl FnOnce() -> Call,
) -> Option<Call> {
    let is_wrapped = ask_beating_deny(asked).is_some() && may_wrap(pattern);
    if !deny.text.contains(example::OPERATORS) {
        return is_wrapped.then(usual);
    }
    if let Some(line) = pattern.example_with_command(&asked.example()) {
        return Some(Call::bash(&line));
    }
    let is_no_longer_denied = |call: &Call| {
        versions.old.client.verdict(call) == Verdict::Deny
            && versions.new.client.verdict(call) != Verdict::Deny
    };
    let is_named = asked.program().is_none_or(|it| deny.text.contains(it));
    let usual = (is_wrapped || is_named).then(usual);
    if usual.as_ref().is_some_and(is_no_longer_denied) {
        return usual;
    }
    let piped = pattern.example_piped_through(&asked.example()).map(|line| Call::bash(&line));
    piped.filter(is_no_longer_denied).or(usual)
}

/// Returns calls that the rule may affect: the plainest first, then variations on it.
fn calls(version: &Version, rule: &Rule, form: &Form) -> Vec<Call> {
    let client = &version.client;
    let first = example::of(client, form, rule.source);
    let subject = first.subject().to_owned();
    let mut calls = vec![first];
    match &form.matcher {
        Matcher::Command(pattern) if form.tool == "Bash" => {
            let start = pattern.head();
            let mut lines =
                vec![format!("{subject} --verbose"), start.to_owned(), format!("{start} example")];
            lines.retain(|line| pattern.matches(line));
            lines.extend(["sudo", "env", "timeout 5"].map(|wrapper| format!("{wrapper} {start}")));
            lines.extend(spelling::others(pattern).into_iter().map(|other| other.line));
            lines.push(format!("CI=1 {subject}"));
            calls.extend(lines.iter().map(|line| Call::bash(line)));
            calls.push(Call::about("Monitor", &subject));
        }
        Matcher::Path(access, path) => {
            let folders = &client.folders;
            let inside = paths::below(&folders.cwd, &subject).filter(|_| path.floats);
            let (tool, command) =
                if *access == FileAccess::Read { ("Read", "cat") } else { ("Write", "touch") };
            calls.extend([
                Call::about(tool, &format!("{subject}/notes.txt")),
                Call::about("Read", &subject),
            ]);
            calls
                .extend(inside.map(|it| Call::about(tool, &folders.resolve(&format!("src/{it}")))));
            calls.push(Call::bash(&format!("{command} '{subject}'")));
            if *access == FileAccess::Edit {
                calls.push(Call::bash(&format!("echo new > '{subject}'")));
            }
        }
        Matcher::Tool => {
            let about = |call: &Call| glob::matches(&tool_glob(&form.tool), &call.tool);
            calls.extend(example::everyday_calls(client).into_iter().filter(about));
        }
        _ => {}
    }
    calls
}
