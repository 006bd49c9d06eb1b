//! The keys by which a widening or an unknown is accepted.
//!
//! A key is a name for people, followed by a digest of the edit that causes the item and of what
//! else decides how far that edit reaches. It does not depend on the example call, so an acceptance
//! cannot carry over to another edit that happens to have the same example.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::alignment::meaning;
use crate::base::{ClientKind, Layer, Sentence, Span, Work, json, secrets, text};
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;
use crate::gate::identity::Identity;

/// Roughly what it costs to add one rule to a digest.
const RULE_WORK: usize = 20;

pub(super) fn key(name: &str, cause: &impl Serialize) -> String {
    format!("diff: {} {}", text::shorten(&secrets::mask(name), 80), digest(cause))
}

fn digest(value: &impl Serialize) -> String {
    format!("{:.16x}", Sha256::digest(json::compact(value)))
}

/// What decides whether an identity may call anything at all.
pub(super) fn standing(identity: &Identity) -> Value {
    let agents = identity.agents.iter().map(|it| json!([it.id, it.killed, it.client]));
    let is_revoked = identity.hops.iter().any(|hop| hop.revoked);
    json!([Vec::from_iter(agents), is_revoked, identity.expires_at()])
}

/// A digest of everything that gives an identity's calls to a tool their verdicts.
pub(super) fn access(
    evaluator: &Evaluator,
    identity: &Identity,
    tool: &Entry,
    work: &Work,
) -> String {
    let policies = identity.agents.iter().map(|agent| {
        let rules = evaluator.gate.policy.rules_for(&agent.id, tool);
        let rules = rules.map(|(_, rule)| meaning(rule)).inspect(|_| work.charge(RULE_WORK));
        (agent.default_mode, Vec::from_iter(rules))
    });
    let in_client = evaluator.client_of(identity).map(|client| {
        let rules = client.rules_on_arguments(&tool.full_name).into_iter();
        let rules = Vec::from_iter(rules.map(|rule| (rule.list, rule.text)));
        (client.mildest_outcome(&tool.full_name).as_str(), rules)
    });
    let has_scope = identity.granted().contains(&tool.tool.required_scope);
    digest(&(standing(identity), has_scope, &tool.full_name, Vec::from_iter(policies), in_client))
}

/// One value in a settings file: the file's layer, the keys that lead to the value, and its text.
type Setting = (Layer, String, String);

/// Makes the keys for the edits to one client's settings. Files that were not edited play no part,
/// so a key is the same on a laptop that has user settings as in CI.
pub(super) struct SettingsKeys {
    /// A digest of the settings that the edited files have in both versions.
    kept: String,
    /// A digest of the settings that were added or removed, in the files or outside them.
    edited: String,
    /// The settings that were added (true) or removed (false), by their value.
    by_value: BTreeMap<String, Vec<(bool, Layer, String)>>,
}

impl SettingsKeys {
    pub(super) fn new(old: &Evaluator, new: &Evaluator, client: ClientKind) -> Self {
        let [before, after] = [old, new].map(|it| outside_files(it, client));
        let outside =
            Vec::from_iter(before.symmetric_difference(&after).map(|it| (it, after.contains(it))));
        let [old, new] = [old, new].map(|it| settings(it, client));
        let removed = old.difference(&new).map(|it| (false, it));
        let edits = Vec::from_iter(removed.chain(new.difference(&old).map(|it| (true, it))));
        let layers = BTreeSet::from_iter(edits.iter().map(|(_, (layer, ..))| *layer));
        let kept = old.intersection(&new).filter(|(layer, ..)| layers.contains(layer));
        let mut by_value: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (is_added, (layer, path, value)) in &edits {
            by_value.entry(value.clone()).or_default().push((*is_added, *layer, path.clone()));
        }
        Self { kept: digest(&Vec::from_iter(kept)), edited: digest(&(&edits, outside)), by_value }
    }

    /// The key for the edit with this description. A description that does not quote an edited
    /// value in full cannot tell two edits apart, so its key depends on every edit.
    pub(super) fn of(&self, description: &Sentence) -> String {
        let quoted = Vec::from_iter(description.0.iter().filter_map(|span| match span {
            Span::Code(value) => self.by_value.get(value),
            _ => None,
        }));
        let others = quoted.is_empty().then_some(&self.edited);
        let name = description.plain();
        key(&name, &(description, quoted, others, &self.kept))
    }
}

/// Every value in the client's settings files. A file that is not JSON counts as one value.
fn settings(evaluator: &Evaluator, client: ClientKind) -> BTreeSet<Setting> {
    let mut found = BTreeSet::new();
    for file in evaluator.workspace.settings_files().iter().filter(|it| it.id.client == client) {
        let root = json::parse(&file.text).unwrap_or_else(|_| file.text.as_ref().into());
        // In opencode the order of keys counts too.
        found.extend(
            (client == ClientKind::Opencode)
                .then(|| (file.id.layer, String::new(), root.to_string())),
        );
        found.extend(values(root).into_iter().map(|(path, value)| (file.id.layer, path, value)));
    }
    found
}

/// What the client's section of the workspace has besides files, such as skills and flags.
fn outside_files(evaluator: &Evaluator, client: ClientKind) -> BTreeSet<(String, String)> {
    let workspace = &evaluator.workspace;
    let mut section = match client {
        ClientKind::ClaudeCode => json!(workspace.claude_code),
        ClientKind::Codex => json!(workspace.codex),
        ClientKind::Opencode => json!(workspace.opencode),
    };
    if let Some(section) = section.as_object_mut() {
        section.retain(|key, _| !["files", "settings", "settings_text"].contains(&key.as_str()));
    }
    values(section)
}

/// Each value in a JSON document, with the keys that lead to it.
fn values(root: Value) -> BTreeSet<(String, String)> {
    let (mut found, mut left) = (BTreeSet::new(), vec![(String::new(), root)]);
    while let Some((path, value)) = left.pop() {
        match value {
            Value::Object(object) if !object.is_empty() || path.is_empty() => {
                left.extend(object.into_iter().map(|(key, it)| (format!("{path}.{key}"), it)));
            }
            // An item of a list is one value, even if it is an object such as a hook.
            Value::Array(items) => found.extend(items.iter().map(|it| (path.clone(), written(it)))),
            value => _ = found.insert((path, written(&value))),
        }
    }
    found
}

fn written(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
