//! Finds the rules that were added or removed, and whether each change could allow more.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::commands::SEPARATORS;
use super::evidence::RuleEdit;
use super::negations::{are_alike, is_negation, shifted};
use super::{Difference, Version, Versions, rule_key};
use crate::base::{Call, Verdict, glob, sentence};
use crate::clients::claude_code::decide::precedence::{
    ask_beating_deny, may_wrap, prompts_before_denying,
};
use crate::clients::claude_code::{CommandPattern, FileAccess, Form, Matcher, Rule, example};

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

/// Returns a difference for each rule that allows more only because a `!p` rule has moved.
pub(super) fn reordered<'a>(
    versions: &Rc<Versions<'a>>,
    edited: &[(Arc<Rule>, bool)],
) -> Vec<Difference<'a>> {
    let negations = edited.iter().filter(|(rule, added)| is_negation(rule) && grants(rule, *added));
    let negations = Vec::from_iter(negations.map(|(rule, _)| rule));
    let unexplained =
        versions.shifted.iter().filter(|rule| !negations.iter().any(|it| are_alike(it, rule)));
    // Beside a bare `Bash` rule, an allow rule that covers less can end the prompt for `&`.
    let (old, new) = (versions.old.client, versions.new.client);
    let shrunk = if versions.approves_any_line() { shifted(new, old) } else { Vec::new() };
    let shrunk = shrunk.iter().filter(|it| it.list == Verdict::Allow).map(|it| (it, false));
    let difference = |(rule, is_new): (&Arc<Rule>, bool)| {
        let description = sentence!(
            "In the {} list, the exceptions (rules whose path starts with “!”) have changed for {}",
            rule.list,
            rule.text
        );
        let edit = RuleEdit::new(versions, rule, is_new, true);
        Difference { description, may_widen: true, evidence: Box::new(edit) }
    };
    unexplained.map(|it| (it, it.list == Verdict::Allow)).chain(shrunk).map(difference).collect()
}

/// Adding an allow rule grants access, as does removing a deny or ask rule. A negated path, such as
/// `!.env`, has the opposite effect.
pub(super) fn grants(rule: &Rule, added: bool) -> bool {
    (added == (rule.list == Verdict::Allow)) != is_negation(rule)
}

pub(super) fn difference<'a>(
    versions: &Rc<Versions<'a>>,
    rule: &Arc<Rule>,
    added: bool,
) -> Difference<'a> {
    let (_, other) = versions.sides(added);
    let verb = match (added, other.dropped.contains(&rule_key(rule))) {
        (true, false) => "Added to",
        (true, true) => "Now loaded in",
        (false, false) => "Removed from",
        (false, true) => "No longer loaded in",
    };
    let description = sentence!("{verb} {}: {}", rule.list, rule.text);
    let Some(form) = rule.active() else {
        let description = description.then(", which matches nothing");
        return Difference::new(description, false, Vec::new());
    };
    let beaten =
        if added && rule.list == Verdict::Ask { denies_beaten(versions, form) } else { Vec::new() };
    let may_widen = match (grants(rule, added), is_negation(rule)) {
        (true, true) => versions.shifted.iter().any(|it| are_alike(it, rule)),
        (true, false) => !is_harmless(versions, rule, form, added),
        (false, _) => may_end_background_prompt(versions, rule, form, added),
    };
    let may_widen = may_widen || !beaten.is_empty() || ends_guard_on_reads(versions, rule, added);
    let edit = RuleEdit { beaten, ..RuleEdit::new(versions, rule, added, may_widen) };
    Difference { description, may_widen, evidence: Box::new(edit) }
}

/// Returns true if this was among the last deny or ask rules on reading. While there is any, reads
/// of files whose location cannot be worked out need approval.
pub(super) fn ends_guard_on_reads(versions: &Versions, rule: &Rule, added: bool) -> bool {
    let new = versions.new.client;
    let is_guarded =
        new.deny.concerns_reads() || (rule.list == Verdict::Ask && new.ask.concerns_reads());
    !added
        && !is_guarded
        && rule.list != Verdict::Allow
        && matches!(rule.matcher(), Some(Matcher::Path(FileAccess::Read, _)))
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
    added == is_negation(rule)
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
    if !deny.text.contains(SEPARATORS) {
        return is_wrapped.then(usual);
    }
    if pattern.is_exact() {
        return None;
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
