//! A finding, and the lint that it is an instance of.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Fix;
use crate::base::call::Call;
use crate::base::secrets;
use crate::base::sentence::{Sentence, sentence};
use crate::base::verdict::Verdict;
use crate::clients::claude_code::Layer;
use crate::gate::policy::RuleId;

/// One kind of finding. The page and the lint reference show this text, with code in backticks.
#[derive(Debug, PartialEq, Eq)]
pub struct Lint {
    /// Fixed words that programs read, such as `shadowed-rule`.
    pub code: &'static str,
    /// A heading for a group of these findings.
    pub title: &'static str,
    pub finds: &'static str,
    pub why: &'static str,
    /// JSON that has the finding.
    pub bad: &'static str,
    /// The same JSON, put right.
    pub good: &'static str,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A protection that does nothing.
    Error,
    Warning,
    /// Never fails a check.
    Note,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// The part of the workspace that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Rule(RuleId),
    Token(String),
    /// A tool, by its full name.
    Tool(String),
    /// A settings file, and the line in it, counted from 1.
    Settings {
        layer: Layer,
        line: Option<usize>,
    },
    /// Claude Code's flags or mode.
    Client,
}

/// A call with the verdict that the evaluator gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub call: Call,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub lint: &'static Lint,
    pub severity: Severity,
    pub place: Place,
    /// Names the finding in a workspace's `accepted` list, and outlasts edits elsewhere.
    pub key: String,
    pub message: Sentence,
    pub example: Option<Example>,
    pub fix: Option<Fix>,
}

impl Finding {
    /// `subject` tells this finding from the lint's others: a rule's text or id, never its line.
    pub fn new(
        lint: &'static Lint,
        severity: Severity,
        place: Place,
        subject: &str,
        message: Sentence,
    ) -> Self {
        let key = format!("{}: {}", lint.code, secrets::mask(subject));
        Self { lint, severity, place, key, message, example: None, fix: None }
    }

    pub fn with_example(self, example: impl Into<Option<Example>>) -> Self {
        Self { example: example.into(), ..self }
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Whether this is the finding that a key in `accepted` names. Which words of a key are masked
    /// depends on the release that wrote it.
    pub fn has_key(&self, accepted: &str) -> bool {
        let masked = secrets::mask(accepted);
        self.key == masked
            || masked.contains(secrets::MASK) && secrets::could_mask_to(&self.key, &masked)
    }

    pub fn rule(&self) -> Option<RuleId> {
        if let Place::Rule(id) = self.place { Some(id) } else { None }
    }

    pub fn layer(&self) -> Option<Layer> {
        if let Place::Settings { layer, .. } = self.place { Some(layer) } else { None }
    }

    pub fn line(&self) -> Option<usize> {
        if let Place::Settings { line, .. } = self.place { line } else { None }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let example = self.example.as_ref();
        let report = json!({
            "code": self.lint.code,
            "severity": self.severity,
            "message": self.message,
            "line": self.line(),
            "layer": self.layer(),
            "rule": self.rule(),
            "example": example.map(|example| example.call.masked()),
            "verdict": example.map(|example| example.verdict),
            "fix": self.fix,
            "key": self.key,
        });
        report.serialize(writer)
    }
}

/// The first few names, and how many more there are.
pub(crate) fn some_of(names: &[&str], most: usize) -> Sentence {
    Sentence::some_of(names.iter().map(|name| sentence!("{}", name)), most)
}
