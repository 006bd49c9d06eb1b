//! Applies the edits of a fix to the settings files, leaving the rest of their text unchanged.

use std::ops::Range;

use serde_json::Value;

use super::add_rule;
use crate::base::{Layer, OrderBy};
use crate::clients::claude_code::Config;
use crate::findings::{FileChange, FileEdit};

/// Returns the configuration after the edits. Of two that overlap, the one that starts earlier is
/// made. Returns `None` if the text to replace no longer matches, or if a rule cannot be added.
pub fn apply(config: &Config, edits: &[FileEdit]) -> Option<Config> {
    let mut edited = config.clone();
    for layer in Layer::ALL {
        let own: Vec<&FileEdit> = edits.iter().filter(|edit| edit.file.layer == layer).collect();
        if own.is_empty() {
            continue;
        }
        let mut text = rewrite(&config.text(layer).unwrap_or_default(), &own)?;
        for edit in own {
            if let FileChange::Add { list, rule } = &edit.change {
                text = add_rule(&text, *list, rule)?;
            }
        }
        edited.set_text(layer, Some(text));
    }
    Some(edited)
}

/// Makes the replacements in one pass over the text, since tidying can make thousands.
fn rewrite(text: &str, edits: &[&FileEdit]) -> Option<String> {
    let mut placed: Vec<(Range<usize>, &FileChange)> =
        edits.iter().filter_map(|edit| Some((edit.span()?, &edit.change))).collect();
    placed.order_by(|(span, _)| span.start);
    let (mut done, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, change) in placed {
        if span.start < copied {
            continue;
        }
        done += text.get(copied..span.start)?;
        let written = text.get(span.clone())?;
        copied = span.end;
        match change {
            FileChange::Text { old, new, .. } if old == written => done += new,
            FileChange::Replace { old, new, .. } if is_entry(written, old) => {
                match new.is_empty() {
                    true => copied += drop_entry(&mut done, text.get(copied..)?),
                    false => done += &entries(&done, new),
                }
            }
            _ => return None,
        }
    }
    Some(done + text.get(copied..)?)
}

fn is_entry(written: &str, rule: &str) -> bool {
    written == rule || serde_json::from_str::<String>(written).is_ok_and(|string| string == rule)
}

/// Returns the blanks at the end of the text, with the line break before them if there is one.
fn final_gap(text: &str) -> &str {
    let line = text.trim_end_matches([' ', '\t']);
    let kept = line.strip_suffix('\n').map_or(line, |rest| rest.strip_suffix('\r').unwrap_or(rest));
    text.get(kept.len()..).unwrap_or("")
}

/// Formats rules as list entries, laid out like the entry that they replace.
fn entries(before: &str, rules: &[String]) -> String {
    let gap = Some(final_gap(before)).filter(|gap| !gap.is_empty()).unwrap_or(" ");
    let quoted: Vec<String> =
        rules.iter().map(|rule| Value::from(rule.as_str()).to_string()).collect();
    quoted.join(&format!(",{gap}"))
}

/// Removes the comma and the line of a deleted entry, and returns how many bytes of `after` to
/// skip. Unlike [`super::remove_member`], this needs strict JSON, and collapses an emptied list to
/// `[]`.
fn drop_entry(before: &mut String, after: &str) -> usize {
    let next = after.trim_start();
    let rest = if let Some(rest) = next.strip_prefix(',') {
        let ends_line = rest.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        if ends_line {
            before.truncate(before.len() - final_gap(before).len());
        }
        rest.trim_start_matches([' ', '\t'])
    } else {
        before.truncate(before.trim_end().len());
        match before.strip_suffix(',').map(str::len) {
            Some(length) => {
                before.truncate(length);
                after
            }
            None => next,
        }
    };
    after.len() - rest.len()
}
