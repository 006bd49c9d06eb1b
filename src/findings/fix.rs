//! Fixes: edits to a workspace, kept as data so that hundreds of them cost little.

use serde::Serialize;

use super::Finding;
use crate::base::sentence::{Sentence, sentence};
use crate::gate::catalog::Tool;
use crate::gate::identity::Token;
use crate::gate::policy::{Rule, RuleId};
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    /// An instruction, such as "Delete rule 4".
    pub description: Sentence,
    /// A safe fix changes no verdict.
    pub safe: bool,
    #[serde(skip)]
    pub edits: Vec<Edit>,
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
    /// Edits of Claude Code's settings files, made together.
    Settings(Vec<crate::clients::claude_code::settings::apply::Edit>),
}

impl Fix {
    pub fn safe(description: Sentence, edits: Vec<Edit>) -> Self {
        Self { description, safe: true, edits }
    }

    pub fn changing_verdicts(description: Sentence, edits: Vec<Edit>) -> Self {
        Self { description, safe: false, edits }
    }

    /// The fixes of several findings as one. Edits of settings name places in the text as it is
    /// now, so they are made together.
    pub fn all(findings: &[Finding]) -> Self {
        let fixes = || findings.iter().filter_map(|finding| finding.fix.as_ref());
        let of_gate =
            fixes().flat_map(|fix| &fix.edits).filter(|it| !matches!(it, Edit::Settings(_)));
        let of_settings =
            Some(crate::analysis::tidy::edits(findings)).filter(|edits| !edits.is_empty());
        Self {
            description: sentence!("Fix {} findings at once", fixes().count()),
            safe: fixes().all(|fix| fix.safe),
            edits: of_gate.cloned().chain(of_settings.map(Edit::Settings)).collect(),
        }
    }

    /// The fixed workspace, unless what the fix names is no longer there.
    pub fn apply(&self, workspace: &Workspace) -> Option<Workspace> {
        let mut fixed = workspace.clone();
        self.edits.iter().try_for_each(|edit| edit.apply(&mut fixed))?;
        Some(fixed)
    }
}

impl Edit {
    fn apply(&self, workspace: &mut Workspace) -> Option<()> {
        match self {
            Self::ReplaceRule(rule) => {
                *workspace.rules.iter_mut().find(|old| old.id == rule.id)? = rule.clone();
            }
            Self::AddRule { rule, before } => {
                let (id, priority) = (workspace.next_rule_id(), workspace.last_priority());
                workspace.rules.push(Rule { id, priority, ..rule.clone() });
                if let Some(before) = *before {
                    Self::MoveRule { id, before }.apply(workspace)?;
                }
            }
            Self::MoveRule { id, before } => {
                let target = workspace.rule(*before)?.order();
                let ahead = |rule: &&Rule| rule.id != *id && rule.order() < target;
                workspace.move_rule(*id, workspace.rules.iter().filter(ahead).count());
            }
            Self::Settings(edits) => {
                let config = workspace.claude_code.get_or_insert_default();
                *config = crate::clients::claude_code::settings::apply::apply(config, edits)?;
            }
            Self::DeleteRule(id) => workspace.delete_rules(|rule| rule.id == *id),
            Self::ReplaceTool { server, tool } => {
                let server = workspace.servers.iter_mut().find(|it| it.name == *server)?;
                *server.tools.iter_mut().find(|old| old.name == tool.name)? = tool.clone();
            }
            Self::ReplaceToken(token) => {
                *workspace.tokens.iter_mut().find(|old| old.id == token.id)? = token.clone();
            }
        }
        Some(())
    }
}
