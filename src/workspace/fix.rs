//! Applying the fix that a finding offers.

use super::Workspace;
use crate::base::ClientKind;
use crate::findings::{Edit, Fix};
use crate::gate::policy::Rule;

impl Workspace {
    /// A copy of the workspace with the fix applied. Returns `None` if a rule, token, tool or text
    /// that the fix replaces is gone, or if the rule named by `before` is gone. Deleting or moving
    /// a rule that is already gone is not a failure.
    pub fn with_fix(&self, fix: &Fix) -> Option<Self> {
        let mut fixed = self.clone();
        fix.edits.iter().try_for_each(|edit| fixed.apply(edit))?;
        Some(fixed)
    }

    fn apply(&mut self, edit: &Edit) -> Option<()> {
        match edit {
            Edit::ReplaceRule(rule) => {
                *self.rules.iter_mut().find(|old| old.id == rule.id)? = rule.clone();
            }
            Edit::AddRule { rule, before } => {
                let (id, priority) = (self.next_rule_id(), self.last_priority());
                self.rules.push(Rule { id, priority, ..rule.clone() });
                if let Some(before) = *before {
                    self.apply(&Edit::MoveRule { id, before })?;
                }
            }
            Edit::MoveRule { id, before } => {
                let target = self.rule(*before)?.order();
                let ahead = |rule: &&Rule| rule.id != *id && rule.order() < target;
                self.move_rule(*id, self.rules.iter().filter(ahead).count());
            }
            Edit::Settings(edits) => {
                for client in ClientKind::ALL {
                    let mut own = edits.clone();
                    own.retain(|edit| edit.file.client == client);
                    if !own.is_empty() {
                        self.config_mut(client)?.apply(&own)?;
                    }
                }
            }
            Edit::DeleteRule(id) => self.delete_rules(|rule| rule.id == *id),
            Edit::ReplaceTool { server, tool } => {
                let server = self.servers.iter_mut().find(|it| it.name == *server)?;
                *server.tools.iter_mut().find(|old| old.name == tool.name)? = tool.clone();
            }
            Edit::ReplaceToken(token) => {
                *self.tokens.iter_mut().find(|old| old.id == token.id)? = token.clone();
            }
        }
        Some(())
    }
}
