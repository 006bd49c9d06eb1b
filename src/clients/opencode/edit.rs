//! Adds and replaces rules in an `opencode.json`, leaving the rest of its text as it is.

use std::ops::Range;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::loading::action_for;
use super::rules::{Notation, Pattern, Rule};
use crate::base::json::edit::{append, remove_member, splice, with_blank_for_bom};
use crate::base::{Verdict, json};

/// A rule's name, resource and effect.
type NewRule<'a> = (&'a str, &'a str, Verdict);

const EMPTY_FILE: &str = "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}\n";

fn span_of(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn member(key: &str, value: &str) -> String {
    format!("{}: {value}", json::compact(&key))
}

fn effect_member(resource: &str, effect: Verdict) -> String {
    member(resource, &format!("\"{effect}\""))
}

fn native((name, resource, effect): NewRule<'_>) -> String {
    let text = |text: &str| json::compact(&text);
    format!(
        "{{ \"action\": {}, \"resource\": {}, \"effect\": \"{effect}\" }}",
        text(action_for(name)),
        text(resource)
    )
}

/// What goes between the member at this offset and one beside it.
fn separator(text: &str, at: usize) -> String {
    let before = text.get(..at).unwrap_or("");
    let gap = before.get(before.trim_end_matches([' ', '\t']).len()..).unwrap_or("");
    match before.trim_end_matches([' ', '\t']) {
        line if line.ends_with("\r\n") => format!(",\r\n{gap}"),
        line if line.ends_with('\n') => format!(",\n{gap}"),
        _ => ", ".to_owned(),
    }
}

/// Puts a member before the one that starts at this offset.
pub(super) fn moved_before(text: &str, member: &str, at: usize) -> Option<String> {
    splice(text, at..at, &(member.to_owned() + &separator(text, at)))
}

pub(super) fn replace(text: &str, rule: &Rule, new: &[String]) -> Option<String> {
    let span = rule.listed.source.as_ref().map(|it| it.span.clone()).filter(|it| !it.is_empty())?;
    if new.is_empty() {
        return remove_member(text, span);
    }
    let written = |new: &String| match (rule.notation, new.split_once(": ")?) {
        (Notation::Resource, (_, resource)) => Some(effect_member(resource, rule.effect())),
        (Notation::Native, (name, resource)) => Some(native((name, resource, rule.effect()))),
        _ => None,
    };
    let members: Vec<String> = new.iter().map(written).collect::<Option<_>>()?;
    splice(text, span.clone(), &members.join(&separator(text, span.start)))
}

/// Adds a rule where it overrides the file's other rules for that name. An ask rule goes before the
/// final deny rules, and one for every resource goes first, so that neither weakens the others.
pub(super) fn add(text: &str, agent: Option<&str>, rule: NewRule<'_>) -> Option<String> {
    let mut text = if text.trim().is_empty() { EMPTY_FILE } else { text }.to_owned();
    // Each step makes one more part of the place for the rule, and the last one adds it.
    for _ in 0..6 {
        let is_added;
        (text, is_added) = step(&text, agent, rule)?;
        if is_added {
            return Some(text);
        }
    }
    None
}

fn property<'a, 'b>(object: &'a Object<'b>, key: &str) -> Option<&'a ObjectProp<'b>> {
    object.properties.iter().rfind(|it| it.name.as_str() == key)
}

fn step(
    text: &str,
    agent: Option<&str>,
    rule @ (name, resource, effect): NewRule<'_>,
) -> Option<(String, bool)> {
    let source = with_blank_for_bom(text);
    let parsed =
        jsonc_parser::parse_to_ast(&source, &CollectOptions::default(), &ParseOptions::default())
            .ok()?
            .value?;
    let root = parsed.as_object()?;
    let own = ["agents", "mode", "agent"].iter().find_map(|key| {
        Some((*key, property(property(root, key)?.value.as_object()?, agent?)?.value.as_object()?))
    });
    let (form, holder) = own.unwrap_or(("", root));
    let add_to = |object: &Object<'_>, line: String| {
        append(text, span_of(object), object.properties.last().map(span_of), &[line])
    };
    if let Some(list) = property(holder, "permissions")
        .and_then(|it| it.value.as_array())
        .filter(|_| matches!(form, "" | "agents"))
    {
        let effect_of =
            |item: &Value<'_>| Verdict::from_word(&item.as_object()?.get_string("effect")?.value);
        let members = Vec::from_iter(list.elements.iter().map(|it| (span_of(it), effect_of(it))));
        return Some((insert(text, span_of(list), &members, rule, native(rule))?, true));
    }
    let Some(permission) = property(holder, "permission") else {
        return Some((add_to(holder, member("permission", "{}"))?, false));
    };
    // An effect by itself stands for a map with one entry for everything.
    let as_map = |value: &Value<'_>| {
        Some((
            splice(
                text,
                span_of(value),
                &format!("{{ {} }}", member("*", text.get(span_of(value))?)),
            )?,
            false,
        ))
    };
    let Some(names) = permission.value.as_object() else { return as_map(&permission.value) };
    let action = action_for(name);
    let last = names
        .properties
        .iter()
        .rfind(|it| Pattern::new(action_for(it.name.as_str())).matches(action));
    let Some(named) = last.filter(|it| action_for(it.name.as_str()) == action) else {
        // A later wildcard overrides the name's own map, so another name for the action is needed.
        let key = [name, action].into_iter().find(|key| property(names, key).is_none())?;
        return Some((add_to(names, member(key, "{}"))?, false));
    };
    let Some(resources) = named.value.as_object() else { return as_map(&named.value) };
    match property(resources, resource) {
        Some(old) if resource == "*" => {
            Some((splice(text, span_of(&old.value), &format!("\"{effect}\""))?, true))
        }
        Some(old) => Some((remove_member(text, span_of(old))?, false)),
        None => {
            let members = resources.properties.iter().map(|it| {
                (span_of(it), it.value.as_string_lit().and_then(|it| Verdict::from_word(&it.value)))
            });
            Some((
                insert(
                    text,
                    span_of(resources),
                    &Vec::from_iter(members),
                    rule,
                    effect_member(resource, effect),
                )?,
                true,
            ))
        }
    }
}

fn insert(
    text: &str,
    container: Range<usize>,
    members: &[(Range<usize>, Option<Verdict>)],
    (_, resource, effect): NewRule<'_>,
    line: String,
) -> Option<String> {
    let place = match effect {
        Verdict::Ask if resource == "*" => 0,
        Verdict::Ask => {
            members.iter().rposition(|it| it.1 != Some(Verdict::Deny)).map_or(0, |at| at + 1)
        }
        _ => members.len(),
    };
    match members.get(place) {
        Some((next, _)) => moved_before(text, &line, next.start),
        None => append(text, container, members.last().map(|it| it.0.clone()), &[line]),
    }
}
