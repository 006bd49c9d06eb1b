//! A rule as the editor's fields hold it, which may be incomplete or invalid.

use toolgate::base::{Problem, Verdict};
use toolgate::gate::policy::{Constraint, Rule, RuleId, ToolNames};
use toolgate::workspace::Workspace;

use crate::components::non_empty;

/// An empty `agent`, `server` or `note` means that the rule has none.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleForm {
    /// Absent for a rule that is not saved yet.
    pub id: Option<RuleId>,
    pub effect: Verdict,
    pub tool: String,
    pub server: String,
    pub agent: String,
    pub priority: String,
    pub note: String,
}

impl RuleForm {
    pub fn new(effect: Verdict, tool: &str, priority: i64) -> Self {
        Self {
            id: None,
            effect,
            tool: tool.to_owned(),
            server: String::new(),
            agent: String::new(),
            priority: priority.to_string(),
            note: String::new(),
        }
    }

    pub fn of(rule: &Rule) -> Self {
        Self {
            id: Some(rule.id),
            server: rule.server.clone().unwrap_or_default(),
            agent: rule.agent.clone().unwrap_or_default(),
            note: rule.note.clone().unwrap_or_default(),
            ..Self::new(rule.effect, &rule.tool.to_typed(), rule.priority)
        }
    }

    /// A three-way merge: keeps each field that was edited since `was`, and takes the rest from
    /// `saved`.
    pub fn rebased(self, was: &Self, saved: Self) -> Self {
        let pick = |typed: String, was: &String, saved| if typed == *was { saved } else { typed };
        Self {
            id: self.id,
            effect: if self.effect == was.effect { saved.effect } else { self.effect },
            tool: pick(self.tool, &was.tool, saved.tool),
            server: pick(self.server, &was.server, saved.server),
            agent: pick(self.agent, &was.agent, saved.agent),
            priority: pick(self.priority, &was.priority, saved.priority),
            note: pick(self.note, &was.note, saved.note),
        }
    }

    pub fn read(
        &self,
        constraints: Vec<Constraint>,
        workspace: &Workspace,
    ) -> Result<Rule, Problem> {
        let priority = self.priority.trim().parse();
        Ok(Rule {
            id: self.id.unwrap_or_else(|| workspace.next_rule_id()),
            agent: non_empty(&self.agent),
            effect: self.effect,
            server: non_empty(self.server.trim()),
            tool: ToolNames::from_typed(&self.tool)?,
            priority: priority.map_err(|_| Problem::new("the priority must be a whole number"))?,
            constraints,
            note: non_empty(self.note.trim()),
        })
    }
}
