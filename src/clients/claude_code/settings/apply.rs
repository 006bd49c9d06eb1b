//! Edits of a settings file that leave the rest of its text as it is.

use std::ops::Range;

use serde_json::Value;

use super::add_rule;
use crate::base::verdict::Verdict;
use crate::clients::claude_code::{Config, Layer, Rule};

/// One change to one file. Spans are bytes of the text that was audited.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub layer: Layer,
    change: Change,
}

#[derive(Clone, Debug, PartialEq)]
enum Change {
    /// Puts rules, or nothing, in place of an entry.
    Replace {
        span: Range<usize>,
        old: String,
        new: Vec<String>,
    },
    Add {
        list: Verdict,
        rule: String,
    },
    Text {
        span: Range<usize>,
        old: String,
        new: String,
    },
}

impl Edit {
    /// `None` for a rule from a flag, which is in no file.
    pub fn replace(rule: &Rule, new: Vec<String>) -> Option<Self> {
        let change = Change::Replace { span: rule.span.clone(), old: rule.text.clone(), new };
        Some(Self { layer: rule.layer()?, change })
    }

    pub fn remove(rule: &Rule) -> Option<Self> {
        Self::replace(rule, Vec::new())
    }

    pub fn add(layer: Layer, list: Verdict, rule: &str) -> Self {
        Self { layer, change: Change::Add { list, rule: rule.to_owned() } }
    }

    /// The whole lines in which two texts differ.
    pub fn between(layer: Layer, old: &str, new: &str) -> Self {
        let shared = |pair: (&str, &str)| (pair.0 == pair.1).then_some(pair.0.len());
        let lines = |text| str::split_inclusive(text, '\n');
        let start: usize = lines(old).zip(lines(new)).map_while(shared).sum();
        let (old, new) = (old.get(start..).unwrap_or(""), new.get(start..).unwrap_or(""));
        let end: usize = lines(old).rev().zip(lines(new).rev()).map_while(shared).sum();
        let cut = |text: &str| text.get(..text.len() - end).unwrap_or("").to_owned();
        let span = start..start + old.len() - end;
        Self { layer, change: Change::Text { span, old: cut(old), new: cut(new) } }
    }

    /// The bytes that it replaces, unless it only adds a rule.
    fn span(&self) -> Option<Range<usize>> {
        match &self.change {
            Change::Replace { span, .. } | Change::Text { span, .. } => Some(span.clone()),
            Change::Add { .. } => None,
        }
    }
}

/// The configuration after the edits. Of two that overlap, one is made.
/// `None` if a file is no longer the text that they were made for.
pub fn apply(config: &Config, edits: &[Edit]) -> Option<Config> {
    let mut edited = config.clone();
    for layer in Layer::ALL {
        let own: Vec<&Edit> = edits.iter().filter(|edit| edit.layer == layer).collect();
        if own.is_empty() {
            continue;
        }
        let mut text = rewrite(&config.text(layer).unwrap_or_default(), &own)?;
        for edit in own {
            if let Change::Add { list, rule } = &edit.change {
                text = add_rule(&text, *list, rule)?;
            }
        }
        edited.set_text(layer, Some(text));
    }
    Some(edited)
}

/// One pass over the text, however many edits there are: tidying makes thousands.
fn rewrite(text: &str, edits: &[&Edit]) -> Option<String> {
    let mut placed: Vec<(Range<usize>, &Change)> =
        edits.iter().filter_map(|edit| Some((edit.span()?, &edit.change))).collect();
    placed.sort_by_key(|(span, _)| span.start);
    let (mut done, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, change) in placed {
        if span.start < copied {
            continue;
        }
        done += text.get(copied..span.start)?;
        let written = text.get(span.clone())?;
        copied = span.end;
        match change {
            Change::Text { old, new, .. } if old == written => done += new,
            Change::Replace { old, new, .. } if is_entry(written, old) => match new.is_empty() {
                true => copied += drop_entry(&mut done, text.get(copied..)?),
                false => done += &entries(&done, new),
            },
            _ => return None,
        }
    }
    Some(done + text.get(copied..)?)
}

fn is_entry(written: &str, rule: &str) -> bool {
    written == rule || serde_json::from_str::<String>(written).is_ok_and(|string| string == rule)
}

/// The line break and indentation that end the text, or its final blanks.
fn final_gap(text: &str) -> &str {
    let line = text.trim_end_matches([' ', '\t']);
    let kept = line.strip_suffix('\n').map_or(line, |rest| rest.strip_suffix('\r').unwrap_or(rest));
    text.get(kept.len()..).unwrap_or("")
}

/// Several entries, laid out like the one whose place they take.
fn entries(before: &str, rules: &[String]) -> String {
    let gap = Some(final_gap(before)).filter(|gap| !gap.is_empty()).unwrap_or(" ");
    let quoted: Vec<String> =
        rules.iter().map(|rule| Value::from(rule.as_str()).to_string()).collect();
    quoted.join(&format!(",{gap}"))
}

/// Takes a removed entry's line and comma from the text around it. Returns the bytes of `after` to skip.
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
