//! A client's answer to one action, in a form that is the same for every client.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Need;
use super::paths::Folders;
use crate::base::{ClientKind, Layer, Reason, Sentence, Source, Verdict, secrets};
use crate::findings::FileEdit;

/// What the client does with a call, from least strict to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Allow,
    Ask,
    Deny,
    /// The tool is not offered to the model.
    Hidden,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            other => other.verdict().as_str(),
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Allow => Verdict::Allow,
            Self::Ask => Verdict::Ask,
            Self::Deny | Self::Hidden => Verdict::Deny,
        }
    }

    pub fn reason(self) -> Reason {
        match self {
            Self::Allow => Reason::ClientAllow,
            Self::Ask => Reason::ClientAsk,
            Self::Deny => Reason::ClientDeny,
            Self::Hidden => Reason::ClientHidden,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Ruling {
    pub client: ClientKind,
    pub outcome: Outcome,
    /// The mode in force.
    pub mode: &'static str,
    /// No allow rule can end this prompt.
    pub is_forced: bool,
    /// The real outcome depends on something that is not modelled, so this one is never an allow.
    pub is_unmodelled: bool,
    /// The id of the rule that decided, if one did.
    pub rule: Option<usize>,
    /// The ids of the rules that decided single commands of a shell line.
    pub part_rules: Vec<usize>,
    pub trace: Arc<dyn RulingTrace>,
}

impl Ruling {
    /// The id of every rule that decided the action or a part of it. An id may come twice.
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.rule.iter().chain(&self.part_rules).copied()
    }
}

/// Two rulings are equal when the same rules led to the same outcome.
impl PartialEq for Ruling {
    fn eq(&self, other: &Self) -> bool {
        let facts = |it: &Self| (it.client, it.outcome, it.mode, it.is_forced, it.is_unmodelled);
        facts(self) == facts(other) && self.rules().eq(other.rules())
    }
}

/// How a client reached a ruling. It stays in the client's own terms until words are asked for.
pub trait RulingTrace: Debug + Send + Sync {
    /// Why the client ruled as it did, as a clause.
    fn reason(&self) -> Sentence;

    /// What would change a refusal.
    fn remedy(&self) -> Option<Sentence>;

    /// The whole trace, with the `known` secrets masked.
    fn report(&self, known: &secrets::Known) -> ClientReport;

    /// What a prompting call lacks approval for, each with its command, path or host. Sorted.
    fn needs(&self, tool: &str, folders: &Folders) -> Vec<(Need, String)>;
}

/// A client's rule and where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRef {
    /// Its position in [`Client::list_rules`](super::Client::list_rules).
    pub id: usize,
    /// The rule as written, which may hold a secret.
    pub text: String,
    pub list: Verdict,
    /// Absent for a rule that is given on the client's command line.
    pub source: Option<Source>,
    /// The client loads it, and it can match a call.
    pub is_active: bool,
}

impl RuleRef {
    pub fn layer(&self) -> Option<Layer> {
        Some(self.source.as_ref()?.file.layer)
    }

    pub fn line(&self) -> Option<usize> {
        Some(self.source.as_ref()?.line)
    }

    /// The edit that replaces it with these rules, if it is in a file.
    pub(crate) fn replaced_by(&self, rules: Vec<String>) -> Option<FileEdit> {
        Some(FileEdit::replace(self.source.clone()?, &self.text, rules))
    }
}

impl Serialize for RuleRef {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let text = secrets::mask(&self.text);
        json!({"text": text, "list": self.list, "layer": self.layer(), "line": self.line()})
            .serialize(writer)
    }
}

/// Everything that a view shows of a ruling. Secrets are masked throughout.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClientReport {
    /// The version of the client that is modelled.
    pub version: &'static str,
    pub outcome: Outcome,
    pub mode: &'static str,
    /// No allow rule can end the prompt.
    pub forced: bool,
    pub rule: Option<RuleRef>,
    pub parts: Vec<PartReport>,
    /// What a path and its rule resolve to.
    pub details: Vec<Sentence>,
    pub notes: Vec<Note>,
    /// One for each settings file that the client does not read.
    pub ignored: Vec<Sentence>,
}

/// One command of a shell line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartReport {
    pub command: Sentence,
    /// Its bytes in the line.
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub text: Sentence,
    pub rule: Option<RuleRef>,
}

/// A caveat: a short label, and a full sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub label: &'static str,
    pub text: Sentence,
}

/// Why a call prompts, and what would end the prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AdviceReport {
    /// Why the nearest allow rules missed.
    pub near_misses: Vec<Sentence>,
    /// The rules that would end the prompt, or that none can.
    pub text: Sentence,
    /// Those rules, ready to add to the local layer.
    pub rules: Vec<String>,
}
