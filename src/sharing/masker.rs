//! Masks the secrets in a whole workspace. Each distinct secret gets its own mask: `<secret>`,
//! `<secret-2>` and so on. A rule and a test that held the same secret therefore still match, and
//! those that held different secrets still do not.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use crate::base::secrets::{self, MASK, MASK_START, Rewrite};
use crate::base::{Call, Input, OrderBy, Problem, json};
use crate::clients::StoredFile;
use crate::decision::Evaluator;
use crate::workspace::link::Link;
use crate::workspace::{Check, Workspace};

pub(super) struct Masker {
    /// The workspace's scopes and ids, and the words in its schemas. Such a value is not a secret
    /// merely because it is stored under a key such as `token`.
    ordinary: HashSet<String>,
}

impl Masker {
    pub(super) fn new(evaluator: &Evaluator) -> Self {
        let workspace = &evaluator.workspace;
        let mut ordinary: HashSet<String> =
            workspace.known_scopes().into_iter().map(str::to_owned).collect();
        ordinary.extend(workspace.tokens.iter().map(|token| token.id.clone()));
        ordinary.extend(workspace.agents.iter().map(|agent| agent.id.clone()));
        for entry in evaluator.gate.catalog.entries() {
            schema_words(&entry.tool.input_schema, &mut ordinary);
        }
        Self { ordinary }
    }

    /// Returns the masked copy, and the number of distinct secrets that were masked.
    pub(super) fn mask(&self, whole: &Link) -> Result<(Link, usize), Problem> {
        // The first pass only numbers the secrets. It also counts the masks left by an earlier
        // export, so that the new masks get different numbers.
        let (mut numbers, mut earlier_masks) = (HashMap::new(), 0);
        rewritten(whole, &mut |text, found| {
            earlier_masks += text.matches(MASK_START).count();
            for secret in self.confirmed(text, found).into_iter().filter_map(|it| text.get(it)) {
                let next = numbers.len() + 1;
                numbers.entry(secret.to_owned()).or_insert(next);
            }
            None
        })?;
        // The second pass replaces the secrets. A distinctive secret is also masked where nothing
        // around it marks it as a secret, as in a test's name.
        let anywhere = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(numbers.keys().filter(|secret| secrets::is_distinctive(secret)))
            .map_err(|error| Problem::new(error.to_string()))?;
        let mask = |secret: &str| match numbers.get(secret).map(|number| number + earlier_masks) {
            Some(number @ 2..) => format!("{MASK_START}-{number}>"),
            _ => MASK.to_owned(),
        };
        let masked = rewritten(whole, &mut |text, found| {
            let mut found = self.confirmed(text, found);
            found.extend(anywhere.find_iter(text).map(|it| it.range()));
            found.order_by(|range| (range.start, std::cmp::Reverse(range.end)));
            found.dedup_by(|later, earlier| {
                let overlaps = later.start < earlier.end;
                earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
                overlaps
            });
            (!found.is_empty()).then(|| secrets::replace(text, found, mask).into_owned())
        })?;
        Ok((masked, numbers.len()))
    }

    /// Filters the ranges `found` in `text`. A value in `ordinary` is masked only if it looks like
    /// a secret by itself.
    fn confirmed(&self, text: &str, found: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if !found.is_empty() && self.ordinary.contains(text) { secrets::find(text) } else { found }
    }
}

/// Adds the names of a schema's properties, and the values of its `enum` lists, to `words`.
fn schema_words(schema: &Value, words: &mut HashSet<String>) {
    let choices = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
    words.extend(choices.filter_map(Value::as_str).map(str::to_owned));
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    words.extend(properties.map(|(name, _)| name.clone()));
    json::members(schema).for_each(|member| schema_words(member, words));
}

/// Copies the workspace and the call, letting `change` replace the strings in the workspace and in
/// the call's input. The call's agent, token and tool are left as they are.
fn rewritten(whole: &Link, change: Rewrite<'_>) -> Result<Link, Problem> {
    // Settings files and call inputs may not be valid JSON, so they are rewritten separately.
    let mut rest = whole.workspace.clone();
    let inputs: Vec<Input> = inputs_of(&mut rest).map(std::mem::take).collect();
    let files = whole.workspace.settings_files();
    for file in &files {
        rest.config_mut(file.id.client).into_iter().for_each(|it| it.remove_file(&file.id));
    }
    let mut document = json::parse(&json::compact(&rest))?;
    secrets::rewrite("", &mut document, change);
    let mut workspace = Workspace::load(&document.to_string())?;
    for (masked, input) in inputs_of(&mut workspace).zip(inputs) {
        *masked = input.rewritten(change);
    }
    for StoredFile { id, text, json } in files {
        let masked = match id.name.ends_with(".rules")
            || id.name.ends_with(".toml")
            || id.name.ends_with(".md")
        {
            true => change(&text, secrets::find(&text)).unwrap_or(text.to_string()),
            false => secrets::rewrite_text(&text, change),
        };
        let json = json.filter(|_| masked == text);
        if let Some(config) = workspace.config_mut(id.client) {
            config.put_file(StoredFile { id, text: masked.into(), json });
        }
    }
    let call =
        whole.call.as_ref().map(|it| Call { input: it.input.rewritten(change), ..it.clone() });
    Ok(Link { workspace, call })
}

fn inputs_of(workspace: &mut Workspace) -> impl Iterator<Item = &mut Input> {
    workspace.tests.iter_mut().filter_map(|test| match &mut test.check {
        Check::Call { call, .. } => Some(&mut call.input),
        _ => None,
    })
}
