//! Rules that one side has and the other lacks.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Difference, Pair, Side, identity};
use crate::base::{Call, Verdict, glob, sentence};
use crate::clients::claude_code::decide::precedence::{
    ask_beating_deny, may_wrap, prompts_before_denying,
};
use crate::clients::claude_code::example::{self, runner, spelling};
use crate::clients::claude_code::rules::rule::tool_glob;
use crate::clients::claude_code::{CommandPattern, FileAccess, Form, Matcher, Rule};
use crate::clients::paths;

const MOST_BEATEN: usize = 8;

/// Each with whether it was added.
pub(crate) fn edited(pair: &Pair) -> Vec<(Arc<Rule>, bool)> {
    let only_in = |side: &Side, other: &Side, added: bool| {
        let mut seen = HashSet::new();
        let loaded = side.client.rules().iter().filter(|rule| rule.dropped.is_none());
        let own = loaded
            .filter(|rule| !other.rules.contains(&identity(rule)) && seen.insert(identity(rule)));
        own.map(|rule| (rule.clone(), added)).collect::<Vec<_>>()
    };
    [only_in(&pair.old, &pair.new, false), only_in(&pair.new, &pair.old, true)].concat()
}

pub(crate) fn difference(pair: &Pair, rule: &Rule, added: bool) -> Difference {
    let (own, other) = if added { (&pair.new, &pair.old) } else { (&pair.old, &pair.new) };
    let verb = match (added, other.dropped.contains(&identity(rule))) {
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
    let grants = (added == (rule.list == Verdict::Allow)) != negated;
    let beaten =
        if added && rule.list == Verdict::Ask { denies_beaten(pair, form) } else { Vec::new() };
    let may_widen = (grants && (negated || !is_harmless(pair, rule, form, added)))
        || !beaten.is_empty()
        || (!grants && may_end_background_prompt(pair, rule, form, added));
    // A call that another edit changed is listed under that edit.
    let decides = |call: &Call| {
        may_widen
            || negated
            || form.matcher == Matcher::Tool
            || own.client.trace_call(call).rules().any(|it| it.text == rule.text)
    };
    let calls = calls(own, rule, form).into_iter().filter(decides).chain(beaten).collect();
    Difference { description, may_widen, calls }
}

/// Whether other rules already do all that a new allow rule does, or all that a dropped rule did.
fn is_harmless(pair: &Pair, rule: &Rule, form: &Form, added: bool) -> bool {
    let within = |side: &Side, list| side.does_the_work_of(rule, form, list);
    if added {
        return within(&pair.old, Verdict::Allow)
            || within(&pair.new, Verdict::Deny)
            || within(&pair.new, Verdict::Ask);
    }
    let now_denied = || {
        pair.new
            .covers
            .including(Verdict::Deny, form, rule)
            .iter()
            .any(|deny| deny.active() == Some(form))
    };
    within(&pair.new, rule.list) || now_denied()
}

/// `&` prompts past a bare `Bash` rule only where the line would run without that rule. So beside
/// one, a line can start to run because it has lost its own approval.
fn may_end_background_prompt(pair: &Pair, rule: &Rule, form: &Form, added: bool) -> bool {
    let bears_on_lines = match &form.matcher {
        Matcher::Command(_) => form.tool == "Bash",
        matcher => matches!(matcher, Matcher::Path(..)),
    };
    !added
        && rule.list == Verdict::Allow
        && bears_on_lines
        && pair.approves_any_line()
        && !pair.new.does_the_work_of(rule, form, Verdict::Allow)
}

/// For each deny that an ask rule may come before, a call that could show it.
fn denies_beaten(pair: &Pair, form: &Form) -> Vec<Call> {
    let client = &pair.new.client;
    let beaten = |deny: &Arc<Rule>| {
        let denied = deny.active().filter(|_| deny.list == Verdict::Deny)?;
        let usual = || example::of(client, denied, deny.source);
        match (&form.matcher, &denied.matcher) {
            (Matcher::Command(asked), Matcher::Command(pattern)) => {
                command_beaten(pair, asked, deny, pattern, usual)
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
    pair: &Pair,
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
        pair.old.client.verdict(call) == Verdict::Deny
            && pair.new.client.verdict(call) != Verdict::Deny
    };
    let is_named = asked.program().is_none_or(|it| deny.text.contains(it));
    let usual = (is_wrapped || is_named).then(usual);
    if usual.as_ref().is_some_and(is_no_longer_denied) {
        return usual;
    }
    let piped = pattern.example_piped_through(&asked.example()).map(|line| Call::bash(&line));
    piped.filter(is_no_longer_denied).or(usual)
}

/// Calls that the rule is about: the plainest first, then ones that only a rule would approve.
fn calls(side: &Side, rule: &Rule, form: &Form) -> Vec<Call> {
    let client = &side.client;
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
            lines.extend(runner::matching(pattern, "whoami").into_iter().take(1));
            lines.extend(spelling::others(pattern).into_iter().map(|other| other.line));
            lines.push(format!("CI=1 {subject}"));
            calls.extend(lines.iter().map(|line| Call::bash(line)));
            calls.push(Call::about("Monitor", &subject));
        }
        Matcher::Path(access, path) => {
            let place = &client.place;
            let inside = paths::below(&place.cwd, &subject).filter(|_| path.floats);
            let (tool, command) =
                if *access == FileAccess::Read { ("Read", "cat") } else { ("Write", "touch") };
            calls.extend([
                Call::about(tool, &format!("{subject}/notes.txt")),
                Call::about("Read", &subject),
            ]);
            calls.extend(inside.map(|it| Call::about(tool, &place.resolve(&format!("src/{it}")))));
            calls.push(Call::bash(&format!("{command} '{subject}'")));
            if *access == FileAccess::Edit {
                calls.push(Call::bash(&format!("echo new > '{subject}'")));
            }
        }
        Matcher::Tool => {
            let about = |call: &Call| glob::matches(&tool_glob(&form.tool), &call.tool);
            calls.extend(example::everyday(client).into_iter().filter(about));
        }
        _ => {}
    }
    calls
}
