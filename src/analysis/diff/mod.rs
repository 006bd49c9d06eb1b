//! Compares two versions of a workspace. For each identity and tool, the diff looks for a call
//! whose verdict became milder and for a call whose verdict became stricter. Each search ends with
//! such a call, with a proof that there is none, or as an [`Unknown`].

mod alignment;
mod built_in;
mod cases;
mod clients;
mod gate;
mod keys;
pub mod renamed;
mod tools;

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Serialize, Serializer};

pub(super) use gate::Extent;

use crate::base::{Call, ClientKind, Sentence, Steps, Timestamp, Verdict, Work, secrets, steps};
use crate::decision::Evaluator;
use crate::workspace::{Accepted, ClientChoice};
use keys::SettingsKeys;

/// A call whose verdict the edit changes, confirmed by deciding it under both versions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    #[serde(serialize_with = "without_secrets")]
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
    /// The client's permission mode in which the verdicts differ, if it is not the usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<&'static str>,
    /// A warning that a user who tries the displayed call will not see `before` and `after`. Either
    /// a later check, such as the schema, refuses the call, or the verdicts depend on a masked
    /// value or on the mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Sentence>,
    /// Identifies a widening in an `accepted` list. A call that became stricter has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
}

/// A possible change that could be neither confirmed nor ruled out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unknown {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub message: Sentence,
    /// Identifies the item in an `accepted` list.
    pub key: String,
}

/// A widening or an unknown that was reviewed, and no longer fails the diff.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reviewed<T> {
    #[serde(flatten)]
    pub item: T,
    /// Why it was accepted, with secrets masked.
    pub reason: String,
}

/// One result of a comparison in progress. Collect these into a [`Diff`].
#[derive(Clone, Debug, PartialEq)]
pub enum DiffItem {
    Change(Change),
    Unknown(Unknown),
    /// A client's settings differ. Not every edit is searched exactly, so the diff is not a proof.
    Searched(ClientKind),
    /// A rule or setting of a client that was added, removed or changed.
    SettingsEdit(ClientKind, Sentence),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diff {
    pub widened: Vec<Change>,
    pub narrowed: Vec<Change>,
    pub unknown: Vec<Unknown>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_widened: Vec<Reviewed<Change>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_unknown: Vec<Reviewed<Unknown>>,
    /// The edits to each client's settings. With any entry, the diff is a search and not a proof.
    #[serde(flatten)]
    pub searched: BTreeMap<ClientKind, Vec<Sentence>>,
}

impl Diff {
    /// Runs the comparison to its end.
    pub fn of(old: &Arc<Evaluator>, new: &Arc<Evaluator>, now: Timestamp) -> Self {
        run(old.clone(), new.clone(), now).flatten().collect()
    }

    /// Sets aside the widenings and unknowns that the list accepts. An entry whose reason is blank
    /// accepts nothing.
    pub fn accepting(mut self, accepted: &[Accepted]) -> Self {
        let given = accepted.iter().filter(|it| it.has_reason());
        let reasons = given.map(|it| (it.finding.as_str(), it.reason.as_str())).collect();
        self.accepted_widened.extend(set_aside(&mut self.widened, |it| &it.key, &reasons));
        self.accepted_unknown.extend(set_aside(&mut self.unknown, |it| &it.key, &reasons));
        self
    }

    /// The keys of the widenings and unknowns that are not accepted.
    pub fn open_keys(&self) -> impl Iterator<Item = &str> {
        let widened = self.widened.iter().map(|it| it.key.as_str());
        widened.chain(self.unknown.iter().map(|it| it.key.as_str()))
    }

    pub fn accepted_count(&self) -> usize {
        self.accepted_widened.len() + self.accepted_unknown.len()
    }

    /// Whether nothing is more permissive and nothing is unknown, apart from what is accepted.
    pub fn is_safe(&self) -> bool {
        self.widened.is_empty() && self.unknown.is_empty()
    }

    /// The caution to show with the edits to a client's settings.
    pub fn not_a_proof(client: ClientKind) -> String {
        format!(
            "Toolgate compared {client}'s settings by searching for example calls. This is not a proof, so it may have missed a change."
        )
    }

    pub fn summary(&self) -> String {
        let (widened, unknown, narrowed) =
            (self.widened.len(), self.unknown.len(), self.narrowed.len());
        let stricter = match narrowed {
            0 => "No stricter change was found.".to_owned(),
            1 => "1 change is stricter.".to_owned(),
            _ => format!("{narrowed} changes are stricter."),
        };
        match (self.is_safe() && self.accepted_count() == 0, narrowed, self.searched.is_empty()) {
            (false, ..) => {
                let counts = [
                    (widened, "more permissive"),
                    (unknown, "unknown"),
                    (self.accepted_widened.len(), "more permissive but accepted"),
                    (self.accepted_unknown.len(), "unknown but accepted"),
                    (narrowed, "stricter"),
                ];
                let parts =
                    counts.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}"));
                format!("Changes: {}.", parts.collect::<Vec<_>>().join(", "))
            }
            (true, 0, true) => "Proved: no call's verdict changes.".to_owned(),
            (true, _, true) => format!("Proved: nothing is more permissive. {stricter}"),
            (true, _, false) => format!("Nothing more permissive was found. {stricter}"),
        }
    }
}

/// Removes the items whose key has a reason, and returns them with that reason.
fn set_aside<T>(
    items: &mut Vec<T>,
    key: fn(&T) -> &str,
    reasons: &HashMap<&str, &str>,
) -> Vec<Reviewed<T>> {
    let mut reviewed = Vec::new();
    for item in std::mem::take(items) {
        match reasons.get(key(&item)) {
            Some(reason) => reviewed.push(Reviewed { item, reason: secrets::mask(reason).into() }),
            None => items.push(item),
        }
    }
    reviewed
}

impl FromIterator<DiffItem> for Diff {
    fn from_iter<I: IntoIterator<Item = DiffItem>>(items: I) -> Self {
        let mut diff = Self::default();
        for item in items {
            match item {
                DiffItem::Change(change)
                    if change.after < change.before || !change.key.is_empty() =>
                {
                    diff.widened.push(change)
                }
                DiffItem::Change(change) => diff.narrowed.push(change),
                DiffItem::Unknown(unknown) => diff.unknown.push(unknown),
                DiffItem::Searched(client) => _ = diff.searched.entry(client).or_default(),
                DiffItem::SettingsEdit(client, edit) => {
                    diff.searched.entry(client).or_default().push(edit)
                }
            }
        }
        diff
    }
}

impl Change {
    /// `key` is called only for a widening.
    fn new(call: Call, before: Verdict, after: Verdict, key: impl FnOnce() -> String) -> Self {
        let key = if after < before { key() } else { String::new() };
        Self { call, before, after, mode: None, caveat: None, key }
    }
}

impl Unknown {
    fn new(message: Sentence, key: String) -> Self {
        Self { agent: None, token: None, tool: None, message, key }
    }

    fn about(call: Call, message: Sentence, key: String) -> Self {
        Self { agent: call.agent, token: call.token, tool: Some(call.tool), message, key }
    }
}

pub fn run(old: Arc<Evaluator>, new: Arc<Evaluator>, now: Timestamp) -> Steps<DiffItem> {
    steps(async move |work, report| {
        tools::unknowns(&old, &new).map(DiffItem::Unknown).for_each(report);
        gate::compare(&old, &new, Extent::Full, work, now, report).await;
        let is_chosen =
            |kind| !matches!(new.workspace.choice, ClientChoice::One(other) if other != kind);
        for (before, after) in
            old.clients().iter().zip(new.clients().iter()).filter(|it| is_chosen(it.1.kind()))
        {
            let keys = LazyCell::new(|| SettingsKeys::new(&old, &new, after.kind()));
            clients::compare(before, after, &|edit| keys.of(edit), work, report).await;
        }
    })
}

/// Compares only the gates' identities and rules.
pub(super) async fn of_gates(
    old: &Evaluator,
    new: &Evaluator,
    extent: Extent,
    work: &Work,
    now: Timestamp,
) -> Diff {
    let items = RefCell::new(Vec::new());
    gate::compare(old, new, extent, work, now, &|item| items.borrow_mut().push(item)).await;
    items.into_inner().into_iter().collect()
}

fn without_secrets<S: Serializer>(call: &Call, writer: S) -> Result<S::Ok, S::Error> {
    call.masked().serialize(writer)
}
