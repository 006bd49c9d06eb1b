//! How a client reached a ruling, kept as data until it is shown.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use super::Environment;
use crate::base::secrets::Known;
use crate::base::{OrderBy, Sentence, Verdict, sentence};
use crate::clients::paths::Folders;
use crate::clients::{ClientReport, Need, Note, Outcome, PartReport, RuleRef, Ruling, RulingTrace};
use crate::commands::stem_of;

/// Why a call, or one command of it, gets its verdict.
pub(crate) trait Cause: Clone + Debug + Send + Sync + 'static {
    /// The cause as a clause.
    fn reason(&self) -> Sentence;

    fn rule(&self) -> Option<&RuleRef>;

    /// What the user could change so that a refused call runs.
    fn remedy(&self) -> Option<Sentence>;

    /// Whether the real outcome depends on something that is not modelled.
    fn is_unmodelled(&self) -> bool;
}

#[derive(Debug)]
pub(crate) struct Trace<C> {
    pub outcome: Outcome,
    pub cause: C,
    pub parts: Vec<Part<C>>,
    /// Caveats, each with its label.
    pub notes: Vec<(&'static str, C)>,
    /// Why a command that runs is inside the sandbox (true) or outside it.
    pub sandbox: Option<(bool, C)>,
    /// The path that a file tool's call is about, as the client sees it.
    pub path: Option<String>,
    /// No allow rule can end the prompt.
    pub is_forced: bool,
    mode: &'static str,
    version: &'static str,
}

/// One command of a shell line.
#[derive(Debug)]
pub(crate) struct Part<C> {
    pub text: String,
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub cause: C,
}

impl<C: Cause> Trace<C> {
    pub(crate) fn new(outcome: impl Into<Outcome>, cause: C) -> Self {
        let (parts, notes, sandbox, path, is_forced, mode, version) = Default::default();
        Self {
            outcome: outcome.into(),
            cause,
            parts,
            notes,
            sandbox,
            path,
            is_forced,
            mode,
            version,
        }
    }

    /// The first of the strictest parts decides. Without parts, the call is allowed for `otherwise`.
    pub(crate) fn of_parts(parts: Vec<Part<C>>, otherwise: C) -> Self {
        let deciding = parts.iter().rev().max_by_key(|part| part.verdict);
        let (verdict, cause) =
            deciding.map_or((Verdict::Allow, otherwise), |it| (it.verdict, it.cause.clone()));
        Self { parts, ..Self::new(verdict, cause) }
    }

    pub(crate) fn into_ruling(self, environment: &Environment, mode: &'static str) -> Ruling {
        Ruling {
            client: environment.client.kind(),
            outcome: self.outcome,
            mode,
            is_forced: self.is_forced,
            is_unmodelled: self.cause.is_unmodelled(),
            sandboxed: self.sandbox.as_ref().map(|it| it.0),
            rule: self.cause.rule().map(|rule| rule.id),
            part_rules: self.parts.iter().filter_map(|part| Some(part.cause.rule()?.id)).collect(),
            trace: Arc::new(Self { mode, version: environment.client.version(), ..self }),
        }
    }
}

impl<C: Cause> RulingTrace for Trace<C> {
    fn reason(&self) -> Sentence {
        let deciding = self.parts.iter().find(|part| part.verdict == self.outcome.verdict());
        let reason = match deciding.filter(|_| self.parts.len() > 1) {
            Some(_) if self.outcome == Outcome::Allow => {
                sentence!("each of its {} commands is allowed", self.parts.len())
            }
            Some(part) => sentence!("for {}, {}", part.text, part.cause.reason()),
            None => self.cause.reason(),
        };
        match &self.sandbox {
            Some((true, why)) => {
                sentence!("{}. It runs inside the sandbox{}", reason, why.reason())
            }
            Some((false, why)) => {
                sentence!("{}. It runs outside the sandbox{}", reason, why.reason())
            }
            None => reason,
        }
    }

    fn remedy(&self) -> Option<Sentence> {
        self.cause.remedy().filter(|_| self.outcome >= Outcome::Deny)
    }

    fn report(&self, known: &Known) -> ClientReport {
        let hidden = |mut words: Sentence| {
            words.hide(known);
            words
        };
        let part = |Part { text, span, verdict, cause }: &Part<C>| PartReport {
            command: hidden(sentence!("{}", text)),
            span: span.clone(),
            verdict: *verdict,
            text: hidden(cause.reason()),
            rule: cause.rule().cloned(),
        };
        ClientReport {
            version: self.version,
            outcome: self.outcome,
            mode: self.mode,
            forced: self.is_forced,
            sandboxed: self.sandbox.as_ref().map(|it| it.0),
            rule: self.cause.rule().cloned(),
            parts: self.parts.iter().map(part).collect(),
            details: self
                .path
                .iter()
                .map(|path| hidden(sentence!("The path is matched as {}.", path)))
                .collect(),
            notes: self
                .notes
                .iter()
                .map(|(label, note)| Note { label, text: hidden(note.reason()) })
                .collect(),
            ignored: Vec::new(),
        }
    }

    fn needs(&self, tool: &str, _: &Folders) -> Vec<(Need, String)> {
        let need = |stem: String, subject: &str| {
            (Need { tool: tool.to_owned(), stem }, subject.to_owned())
        };
        let pending = self.parts.iter().filter(|part| part.verdict == Verdict::Ask);
        let mut needs = Vec::from_iter(
            pending.map(|it| need(stem_of(&Vec::from_iter(it.text.split_whitespace())), &it.text)),
        );
        if needs.is_empty() {
            let path = self.path.as_deref().unwrap_or("");
            needs.push(need(path.rsplit_once('/').map_or(path, |it| it.0).to_owned(), path));
        }
        needs.order_by(Clone::clone);
        needs
    }
}
