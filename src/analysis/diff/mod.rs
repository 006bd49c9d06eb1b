//! Compares two versions of a workspace. For each identity and tool, the diff looks for a call
//! whose verdict became milder and for a call whose verdict became stricter. Each search ends with
//! such a call, with a proof that there is none, or as an [`Unknown`].

mod alignment;
mod built_in;
mod cases;
mod clients;
mod gate;
pub mod renamed;
mod tools;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::base::{Call, ClientKind, Sentence, Steps, Timestamp, Verdict, steps};
use crate::decision::Evaluator;

/// A call whose verdict the edit changes, confirmed by deciding it under both versions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    #[serde(serialize_with = "without_secrets")]
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
    /// A warning that a user who tries the displayed call will not see `before` and `after`. Either
    /// a later check, such as the schema, refuses the call, or the verdicts depend on a masked
    /// value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Sentence>,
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
}

/// One result of a comparison in progress. Collect these into a [`Diff`].
#[derive(Clone, Debug, PartialEq)]
pub enum DiffItem {
    Change(Change),
    Unknown(Unknown),
    /// A client's settings differ. Only sample calls are tried, so the diff is not a proof.
    Searched(ClientKind),
    /// A rule or setting of a client that was added, removed or changed.
    SettingsEdit(ClientKind, Sentence),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diff {
    pub widened: Vec<Change>,
    pub narrowed: Vec<Change>,
    pub unknown: Vec<Unknown>,
    /// The edits to each client's settings. With any entry, the diff is a search and not a proof.
    #[serde(flatten)]
    pub searched: BTreeMap<ClientKind, Vec<Sentence>>,
}

impl Diff {
    /// Runs the comparison to its end.
    pub fn of(old: &Arc<Evaluator>, new: &Arc<Evaluator>, now: Timestamp) -> Self {
        run(old.clone(), new.clone(), now).flatten().collect()
    }

    /// Whether nothing is more permissive and nothing is unknown.
    pub fn is_safe(&self) -> bool {
        self.widened.is_empty() && self.unknown.is_empty()
    }

    pub fn summary(&self) -> String {
        let (widened, unknown, narrowed) =
            (self.widened.len(), self.unknown.len(), self.narrowed.len());
        match (self.is_safe(), narrowed, self.searched.is_empty()) {
            (false, ..) => {
                let counts =
                    [(widened, "more permissive"), (unknown, "unknown"), (narrowed, "stricter")];
                let parts =
                    counts.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{n} {kind}"));
                parts.collect::<Vec<_>>().join(", ") + "."
            }
            (true, 0, true) => "Proved: no call's verdict changes.".to_owned(),
            (true, _, true) => format!("Proved: nothing is more permissive. {narrowed} stricter."),
            (true, _, false) => format!("Nothing more permissive was found. {narrowed} stricter."),
        }
    }
}

impl FromIterator<DiffItem> for Diff {
    fn from_iter<I: IntoIterator<Item = DiffItem>>(items: I) -> Self {
        let mut diff = Self::default();
        for item in items {
            match item {
                DiffItem::Change(change) if change.after < change.before => {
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

impl Unknown {
    fn new(message: Sentence) -> Self {
        Self { agent: None, token: None, tool: None, message }
    }

    fn about(call: Call, message: Sentence) -> Self {
        Self { agent: call.agent, token: call.token, tool: Some(call.tool), message }
    }
}

pub fn run(old: Arc<Evaluator>, new: Arc<Evaluator>, now: Timestamp) -> Steps<DiffItem> {
    steps(async move |work, report| {
        tools::unknowns(&old, &new).map(DiffItem::Unknown).for_each(report);
        gate::compare(&old, &new, work, now, report).await;
        for (before, after) in old.clients().iter().zip(new.clients().iter()) {
            clients::compare(before, after, work, report).await;
        }
    })
}

fn without_secrets<S: Serializer>(call: &Call, writer: S) -> Result<S::Ok, S::Error> {
    call.masked().serialize(writer)
}
