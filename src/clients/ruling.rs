//! A client's answer to one action, in a form that is the same for every client.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Need;
use super::paths::Folders;
use crate::base::{ClientKind, FileId, Layer, Reason, Sentence, Source, Verdict, secrets};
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

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allow => Self::Allow,
            Verdict::Ask => Self::Ask,
            Verdict::Deny => Self::Deny,
        }
    }
}

/// A client's decision on one action.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub client: ClientKind,
    pub outcome: Outcome,
    /// The permission mode that the action was decided in.
    pub mode: &'static str,
    /// Whether the action prompts no matter which allow rules are added.
    pub is_forced: bool,
    /// Whether the real outcome depends on something not modelled. If so, this is never an allow.
    pub is_unmodelled: bool,
    /// For a shell command that runs, whether the client's sandbox is around it. `None` for a client
    /// whose sandbox is not part of its rulings.
    pub sandboxed: Option<bool>,
    /// The id of the rule that decided, if one did.
    pub rule: Option<usize>,
    /// The ids of the rules that decided single commands of a shell line.
    pub part_rules: Vec<usize>,
    pub trace: Arc<dyn RulingTrace>,
}

impl Ruling {
    /// Orders rulings from the most permissive. Running in a sandbox is stricter than running
    /// outside it.
    pub fn strictness(&self) -> (Verdict, bool) {
        (self.outcome.verdict(), self.sandboxed == Some(true))
    }

    /// The ids of the rules that decided the action or a part of it, possibly with repeats.
    pub fn rules(&self) -> impl Iterator<Item = usize> {
        self.rule.iter().chain(&self.part_rules).copied()
    }
}

/// Two rulings are equal when the same rules led to the same outcome.
impl PartialEq for Ruling {
    fn eq(&self, other: &Self) -> bool {
        let facts = |it: &Self| {
            (it.client, it.outcome, it.mode, it.is_forced, it.is_unmodelled, it.sandboxed)
        };
        facts(self) == facts(other) && self.rules().eq(other.rules())
    }
}

/// How a client reached a ruling. Each client has its own trace type, which is put into words only
/// on request.
pub trait RulingTrace: Debug + Send + Sync {
    /// Why the client ruled as it did, as a clause.
    fn reason(&self) -> Sentence;

    /// What the user could change so that a refused action runs.
    fn remedy(&self) -> Option<Sentence>;

    /// The whole trace, with the `known` secrets masked.
    fn report(&self, known: &secrets::Known) -> ClientReport;

    /// What a prompting call needs approval for, each with its command, path or host. Sorted.
    fn needs(&self, tool: &str, folders: &Folders) -> Vec<(Need, String)>;
}

/// A client's rule and where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRef {
    /// The rule's index in [`Client::list_rules`](super::Client::list_rules).
    pub id: usize,
    /// The rule as written, which may hold a secret.
    pub text: String,
    /// The list that holds the rule: allow, ask or deny.
    pub list: Verdict,
    /// Absent for a rule that is given on the client's command line.
    pub source: Option<Source>,
    /// Whether the client loads the rule and the rule can match a call.
    pub is_active: bool,
}

impl RuleRef {
    pub fn file(&self) -> Option<&FileId> {
        Some(&self.source.as_ref()?.file)
    }

    pub fn layer(&self) -> Option<Layer> {
        Some(self.file()?.layer)
    }

    pub fn line(&self) -> Option<usize> {
        Some(self.source.as_ref()?.line)
    }

    /// The edit that replaces this rule with `rules`. Returns `None` if the rule is not in a file.
    pub fn replaced_by(&self, rules: Vec<String>) -> Option<FileEdit> {
        Some(FileEdit::replace(self.source.clone()?, &self.text, rules))
    }
}

impl Serialize for RuleRef {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let text = secrets::mask(&self.text);
        let file = self.source.as_ref().map(|it| &it.file.name);
        json!({"text": text, "list": self.list, "layer": self.layer(), "file": file, "line": self.line()})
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
    /// Whether the action prompts no matter which allow rules are added.
    pub forced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandboxed: Option<bool>,
    pub rule: Option<RuleRef>,
    pub parts: Vec<PartReport>,
    /// For a file action, the absolute forms of the path and of the rule's pattern.
    pub details: Vec<Sentence>,
    pub notes: Vec<Note>,
    /// A warning for each settings file that the client ignores.
    pub ignored: Vec<Sentence>,
}

/// One command of a shell line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartReport {
    pub command: Sentence,
    /// The command's byte range in the line.
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub text: Sentence,
    pub rule: Option<RuleRef>,
}

/// A caveat about a ruling, as a short label and a full sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub label: &'static str,
    pub text: Sentence,
}

/// Why a call prompts, and what would end the prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AdviceReport {
    /// Why the most similar allow rules did not match.
    pub near_misses: Vec<Sentence>,
    /// Says which rules would end the prompt, or that no rule can.
    pub text: Sentence,
    /// The rules that `text` names, ready to add to the client's file for allow rules.
    pub rules: Vec<String>,
}
