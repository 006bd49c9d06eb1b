//! Finds the identities that gain or lose the use of a client's built-in tools.

use serde_json::json;

use super::gate::CallerPair;
use super::{Change, DiffItem, Unknown, keys};
use crate::analysis::access;
use crate::base::{Timestamp, sentence};
use crate::decision::Evaluator;
use crate::gate::identity::Identity;

/// Reports whether one caller gains or loses the built-in tools. The gate lets an active identity
/// that runs in a client use all of that client's built-in tools. Any other identity gets none.
pub(super) fn compare(
    old: &Evaluator,
    new: &Evaluator,
    who: &CallerPair<'_>,
    moments: &[Timestamp],
) -> Vec<DiffItem> {
    let mut items = Vec::new();
    for is_gain in [true, false] {
        let (with, without) = if is_gain { (who.new, who.old) } else { (who.old, who.new) };
        let differs =
            |now: &&Timestamp| has_built_ins(with, **now) && !has_built_ins(without, **now);
        let Some(&now) = moments.iter().find(differs) else { continue };
        let evaluator = if is_gain { new } else { old };
        let Some(client) = with.and_then(|identity| evaluator.client_of(identity)) else {
            continue;
        };
        let file = format!("{}/README.md", client.folders().cwd);
        let probes = [
            ("Read", json!({"file_path": file})),
            ("Bash", json!({"command": "ls"})),
            ("Write", json!({"file_path": file, "content": "example"})),
            ("WebSearch", json!({"query": "example"})),
        ];
        let key =
            || who.key("built-in tools", &[who.old, who.new].map(|it| it.map(keys::standing)));
        let change = probes.into_iter().find_map(|(tool, input)| {
            let call = who.call(tool, input, now);
            let before = access::judge(old, &call, now)?.verdict;
            let after = access::judge(new, &call, now)?.verdict;
            let is_shown = if is_gain { after < before } else { after > before };
            is_shown.then(|| Change::new(call, before, after, key))
        });
        items.extend(change.map(DiffItem::Change).or_else(|| {
            let message = sentence!(
                "{}'s built-in tools are no longer always refused for {}.",
                client.kind(),
                who.caller.describe()
            );
            let unknown = Unknown {
                tool: None,
                ..Unknown::about(who.call("", json!({}), now), message, key())
            };
            is_gain.then_some(DiffItem::Unknown(unknown))
        }));
    }
    items
}

fn has_built_ins(identity: Option<&Identity>, now: Timestamp) -> bool {
    identity.is_some_and(|it| it.holder.client.is_some() && it.lapse(now).is_none())
}
