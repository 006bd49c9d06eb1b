//! A finding, and the lint that it is an instance of.

use serde::{Serialize, Serializer};

use serde_json::json;

use super::Fix;
use crate::base::{Call, ClientKind, FileId, Layer, Sentence, Source, Verdict, secrets, sentence};
use crate::commands::Harm;
use crate::gate::policy::RuleId;

/// One kind of finding. The page and the lint reference show this text, with code in backticks.
#[derive(Debug, PartialEq, Eq)]
pub struct Lint {
    /// A stable identifier, such as `shadowed-rule`.
    pub code: &'static str,
    /// A heading for a group of these findings.
    pub title: &'static str,
    /// What the lint looks for.
    pub finds: &'static str,
    /// Why that is a problem.
    pub why: &'static str,
    /// An example that triggers the lint.
    pub bad: &'static str,
    /// The same example, corrected.
    pub good: &'static str,
}

/// How serious a finding is. The most serious sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A protection has no effect, or a settings file or a schema cannot be used.
    Error,
    Warning,
    /// Advice, which does not make `toolgate lint` fail.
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
pub enum Location {
    Rule(RuleId),
    Token(String),
    /// A tool, by its full name.
    Tool(String),
    /// A settings file, and the line in it, counted from 1.
    Settings {
        file: FileId,
        line: Option<usize>,
    },
    /// A client's flags or mode, which are in no file.
    Client,
}

impl From<Source> for Location {
    fn from(source: Source) -> Self {
        Self::Settings { file: source.file, line: Some(source.line) }
    }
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
    pub location: Location,
    /// Identifies the finding in a workspace's `accepted` list. Unrelated edits do not change it.
    pub key: String,
    pub message: Sentence,
    pub example: Option<Example>,
    pub fix: Option<Fix>,
    /// The harms that the rule lets run unasked, the most serious first.
    pub exposures: Vec<Exposure>,
}

/// A kind of harm that runs without a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    pub harm: Harm,
    pub severity: Severity,
    /// The rule that admits it, as written. `None` if the client needs no rule.
    pub rule: Option<String>,
    /// The example runs only inside the client's sandbox.
    pub is_sandboxed: bool,
    pub example: Example,
}

impl Exposure {
    /// What lets the example run. A client other than Claude Code is named, because a workspace
    /// can have several.
    pub fn cause(&self) -> Sentence {
        let cause = match (&self.rule, self.is_sandboxed) {
            (Some(rule), _) => sentence!("{}", rule),
            (None, true) => sentence!("Allowed inside the sandbox"),
            (None, false) => sentence!("Allowed without any rule"),
        };
        match self.example.call.client.filter(|it| *it != ClientKind::ClaudeCode) {
            Some(client) => sentence!("{} ({})", cause, client),
            None => cause,
        }
    }
}

impl Serialize for Exposure {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let (rule, example) = (self.rule.as_deref().map(secrets::mask), self.example.call.masked());
        json!({"harm": self.harm, "severity": self.severity, "rule": rule, "sandboxed": self.is_sandboxed, "example": example})
            .serialize(writer)
    }
}

impl Finding {
    /// `subject` becomes part of the key, to distinguish this finding from others of the same lint.
    /// Use something stable, such as a rule's text or id, and never a line number.
    pub fn new(
        lint: &'static Lint,
        severity: Severity,
        location: Location,
        subject: &str,
        message: Sentence,
    ) -> Self {
        let key = format!("{}: {}", lint.code, secrets::mask(subject));
        Self {
            lint,
            severity,
            location,
            key,
            message,
            example: None,
            fix: None,
            exposures: Vec::new(),
        }
    }

    /// Whether the finding has a fix that needs no decision.
    pub fn is_fixable(&self) -> bool {
        self.fix.as_ref().is_some_and(|fix| !fix.needs_decision)
    }

    pub(crate) fn with_example(self, example: impl Into<Option<Example>>) -> Self {
        Self { example: example.into(), ..self }
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Whether `accepted`, a key from the workspace's `accepted` list, names this finding. Another
    /// release may have masked more of the key, so `<secret>` in it matches any part of one word.
    pub fn has_key(&self, accepted: &str) -> bool {
        let masked = secrets::mask(accepted);
        self.key == masked
            || masked.contains(secrets::MASK) && secrets::could_mask_to(&self.key, &masked)
    }

    pub fn report(&self) -> FindingReport<'_> {
        FindingReport {
            code: self.lint.code,
            severity: self.severity,
            message: &self.message,
            line: self.line(),
            layer: self.layer(),
            rule: self.rule(),
            example: self.example.as_ref().map(|example| example.call.masked()),
            verdict: self.example.as_ref().map(|example| example.verdict),
            fix: self.fix.as_ref(),
            key: &self.key,
        }
    }

    pub fn rule(&self) -> Option<RuleId> {
        if let Location::Rule(id) = self.location { Some(id) } else { None }
    }

    pub fn file(&self) -> Option<&FileId> {
        if let Location::Settings { file, .. } = &self.location { Some(file) } else { None }
    }

    pub fn layer(&self) -> Option<Layer> {
        Some(self.file()?.layer)
    }

    pub fn line(&self) -> Option<usize> {
        if let Location::Settings { line, .. } = self.location { line } else { None }
    }
}

/// The JSON form of a finding. Its secrets are masked.
#[derive(Serialize)]
pub struct FindingReport<'a> {
    pub code: &'static str,
    pub severity: Severity,
    pub message: &'a Sentence,
    pub line: Option<usize>,
    pub layer: Option<Layer>,
    pub rule: Option<RuleId>,
    pub example: Option<Call>,
    /// The example's verdict.
    pub verdict: Option<Verdict>,
    pub fix: Option<&'a Fix>,
    pub key: &'a str,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        self.report().serialize(writer)
    }
}

/// Lists at most `most` names, followed by "and 3 more" if some are left out.
pub(crate) fn some_of(names: &[&str], most: usize) -> Sentence {
    Sentence::some_of(names.iter().map(|name| sentence!("{}", name)), most)
}
