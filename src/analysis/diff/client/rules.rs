//! Rules that one side has and the other lacks.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Difference, Pair, Side, identity};
use crate::analysis::settings::{example, runner, spelling};
use crate::call::Call;
use crate::claude_code::{Access, CommandPattern, Form, Matcher, Rule};
use crate::sentence::sentence;
use crate::verdict::Verdict;

/// Each with whether it was added.
pub fn edited(pair: &Pair) -> Vec<(Arc<Rule>, bool)> {
    let only_in = |side: &Side, other: &Side, added: bool| {
        let mut seen = HashSet::new();
        let loaded = side.subject.client.rules().iter().filter(|rule| rule.dropped.is_none());
        let own = loaded
            .filter(|rule| !other.rules.contains(&identity(rule)) && seen.insert(identity(rule)));
        own.map(|rule| (rule.clone(), added)).collect::<Vec<_>>()
    };
    [only_in(&pair.old, &pair.new, false), only_in(&pair.new, &pair.old, true)].concat()
}

pub fn difference(pair: &Pair, rule: &Rule, added: bool) -> Difference {
    let (own, other) = if added { (&pair.new, &pair.old) } else { (&pair.old, &pair.new) };
    let verb = match (added, other.dropped.contains(&identity(rule))) {
        (true, false) => "Added to",
        (true, true) => "Now loaded in",
        (false, false) => "Removed from",
        (false, true) => "No longer loaded in",
    };
    let description = sentence(&format!("{verb} {}: {{}}", rule.list), &[&rule.text]);
    let Some(form) = rule.active() else {
        let description = description.then(", which matches nothing", &[]);
        return Difference { description, may_widen: false, calls: Vec::new() };
    };
    let negated = matches!(&form.matcher, Matcher::Path(_, path) if path.negated);
    let grants = (added == (rule.list == Verdict::Allow)) != negated;
    let may_widen = (grants && (negated || !is_harmless(pair, rule, form, added)))
        || (added && may_beat_a_deny(own, rule));
    // A call that another edit changed is listed under that edit.
    let decides = |call: &Call| {
        may_widen
            || negated
            || form.matcher == Matcher::Tool
            || own.subject.decide(call).rules().any(|it| it.text == rule.text)
    };
    let calls = calls(own, rule, form).into_iter().filter(decides).collect();
    Difference { description, may_widen, calls }
}

/// Whether other rules already do all that a new allow rule does, or all that a dropped rule did.
fn is_harmless(pair: &Pair, rule: &Rule, form: &Form, added: bool) -> bool {
    let within = |side: &Side, list| {
        side.covers
            .including(list, form, rule)
            .iter()
            .any(|broad| side.covers.adds_nothing(rule, broad))
    };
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

/// An exact ask beats a pattern deny, even one about a wrapper around the command. Any ask comes
/// before a deny that spans several commands.
fn may_beat_a_deny(side: &Side, rule: &Rule) -> bool {
    let Some(Matcher::Command(asked)) = rule.matcher().filter(|_| rule.list == Verdict::Ask) else {
        return false;
    };
    let is_exact = !matches!(asked, CommandPattern::Wildcard(_));
    let is_beaten = |deny: &Arc<Rule>| match deny.active().map(|form| &form.matcher) {
        Some(Matcher::Command(pattern)) if deny.list == Verdict::Deny => {
            let may_hold_it = asked.program().is_none_or(|program| deny.text.contains(program));
            (is_exact && runner::may_wrap(pattern))
                || (deny.text.contains(example::OPERATORS) && may_hold_it)
        }
        _ => false,
    };
    side.subject.client.rules().iter().any(is_beaten)
}

/// Calls that the rule is about: the plainest first, then ones that only a rule would approve.
fn calls(side: &Side, rule: &Rule, form: &Form) -> Vec<Call> {
    let client = &side.subject.client;
    let first = example::of(client, form, rule.source);
    let subject = example::subject(&first).to_owned();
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
            calls.extend(lines.iter().map(|line| example::bash(line)));
            calls.push(example::call("Monitor", &subject));
        }
        Matcher::Path(access, path) => {
            let deeper = client
                .place()
                .resolve(&format!("src/{}", subject.rsplit('/').next().unwrap_or("")));
            let tool = if *access == Access::Read { "Read" } else { "Write" };
            calls.extend([
                example::call(tool, &format!("{subject}/notes.txt")),
                example::call("Read", &subject),
            ]);
            calls.extend(path.floats.then(|| example::call(tool, &deeper)));
        }
        Matcher::Tool => {
            let about =
                |call: &Call| crate::glob::matches(&example::tool_glob(&form.tool), &call.tool);
            calls.extend(example::everyday(client).into_iter().filter(about));
        }
        _ => {}
    }
    calls
}
