//! Fixes, stored as lists of edits and not as copies of the workspace, so that they are cheap.

use serde::Serialize;

use super::{FileChange, FileEdit, Finding};
use crate::base::{Sentence, sentence};
use crate::gate::catalog::Tool;
use crate::gate::identity::Token;
use crate::gate::policy::{Rule, RuleId};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    /// An instruction, such as "Delete rule 4".
    pub description: Sentence,
    /// A safe fix changes no verdict.
    pub safe: bool,
    /// The author may want things as they are, so `lint --fix` only lists this fix.
    pub needs_decision: bool,
    #[serde(skip)]
    pub purpose: Purpose,
    #[serde(skip)]
    pub edits: Vec<Edit>,
    /// The added deny rules that say just what the user asked to refuse, even if that is ordinary work.
    #[serde(skip)]
    pub may_refuse: Vec<String>,
    /// The allow rules that would stay in the file, and no longer do what they spell out.
    pub overrules: Vec<String>,
    /// The fix to try if this one fails its check.
    #[serde(skip)]
    pub otherwise: Option<Box<Fix>>,
}

/// Whether findings come with fixes. Planning and checking those takes far longer than finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixes {
    Included,
    Omitted,
}

/// What an edit is for, which determines what it may make more permissive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Nothing may become more permissive.
    Restrict,
    /// Replaces or removes a rule that misses its target. Only calls that the rule stopped by
    /// accident may become more permissive.
    Repair,
    /// Lets more calls run.
    Permit,
    /// Makes a client read settings that it ignored, whatever they say.
    Load,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Replaces the rule that has the same id.
    ReplaceRule(Rule),
    /// Adds a rule under a new id, just ahead of another rule or else at the end.
    AddRule {
        rule: Rule,
        before: Option<RuleId>,
    },
    MoveRule {
        id: RuleId,
        before: RuleId,
    },
    DeleteRule(RuleId),
    /// Replaces the token that has the same id.
    ReplaceToken(Token),
    /// Replaces the server's tool that has the same name.
    ReplaceTool {
        server: String,
        tool: Tool,
    },
    /// Edits of clients' settings files, made together.
    Settings(Vec<FileEdit>),
}

impl Fix {
    pub fn safe(description: Sentence, edits: Vec<Edit>) -> Self {
        Self { safe: true, ..Self::changing_verdicts(description, edits) }
    }

    pub fn changing_verdicts(description: Sentence, edits: Vec<Edit>) -> Self {
        let purpose = Purpose::Restrict;
        Self {
            description,
            safe: false,
            needs_decision: false,
            purpose,
            edits,
            may_refuse: Vec::new(),
            overrules: Vec::new(),
            otherwise: None,
        }
    }

    /// A fix that lets more calls run always needs a decision.
    pub fn with_purpose(self, purpose: Purpose) -> Self {
        Self { purpose, needs_decision: self.needs_decision || purpose == Purpose::Permit, ..self }
    }

    /// Marks this fix and its alternatives as the author's to decide on.
    pub fn needing_decision(self) -> Self {
        let otherwise = self.otherwise.map(|next| Box::new(next.needing_decision()));
        Self { needs_decision: true, otherwise, ..self }
    }

    pub fn needing_decision_if(self, is_needed: bool) -> Self {
        Self { needs_decision: self.needs_decision || is_needed, ..self }
    }

    /// The edits that the fix makes to settings files.
    pub fn settings_edits(&self) -> Vec<FileEdit> {
        let settings = self.edits.iter().filter_map(|edit| match edit {
            Edit::Settings(edits) => Some(edits),
            _ => None,
        });
        settings.flatten().cloned().collect()
    }

    /// Whether the fix changes text of a settings file other than its rules.
    pub fn edits_text(&self) -> bool {
        self.settings_edits().iter().any(|edit| matches!(edit.change, FileChange::Text { .. }))
    }

    /// Chains fixes, so that the first one that passes its check is offered.
    pub fn first_of(fixes: impl IntoIterator<Item = Self>) -> Option<Self> {
        let fixes = Vec::from_iter(fixes).into_iter().rev();
        fixes.reduce(|next, fix| Self { otherwise: Some(Box::new(next)), ..fix })
    }

    /// Combines the fixes of several findings. Their settings edits become one [`Edit::Settings`],
    /// because their byte ranges all refer to the unedited text.
    pub fn all(findings: &[Finding]) -> Self {
        let fixes = || findings.iter().filter_map(|finding| finding.fix.as_ref());
        let of_gate =
            fixes().flat_map(|fix| &fix.edits).filter(|it| !matches!(it, Edit::Settings(_)));
        let of_settings = Some(Vec::from_iter(fixes().flat_map(Self::settings_edits)))
            .filter(|edits| !edits.is_empty());
        Self {
            description: match fixes().count() {
                1 => sentence!("Fix 1 finding"),
                findings => sentence!("Fix {findings} findings at once"),
            },
            safe: fixes().all(|fix| fix.safe),
            needs_decision: fixes().any(|fix| fix.needs_decision),
            purpose: fixes().map(|fix| fix.purpose).max().unwrap_or(Purpose::Restrict),
            may_refuse: fixes().flat_map(|fix| fix.may_refuse.clone()).collect(),
            overrules: fixes().flat_map(|fix| fix.overrules.clone()).collect(),
            otherwise: None,
            edits: of_gate.cloned().chain(of_settings.map(Edit::Settings)).collect(),
        }
    }
}
