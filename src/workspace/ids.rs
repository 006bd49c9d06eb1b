//! Assigns ids to new rules and tokens. An id is never reused, because a JWT, a waiting call or a
//! log row may still refer to a deleted rule or token.

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::gate::policy::RuleId;

/// The highest rule id and token id that were ever used, if that rule or token has been deleted.
/// Toolgate records them so that it never uses an id twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LastIds {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<RuleId>,
    /// The number in the token's id, such as 7 for `t7`.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<u64>,
}

impl LastIds {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn max(self, other: Self) -> Self {
        Self { rule: self.rule.max(other.rule), token: self.token.max(other.token) }
    }
}

impl Workspace {
    pub fn next_rule_id(&self) -> RuleId {
        self.highest_ids().rule.map_or(1, |id| id.saturating_add(1))
    }

    pub(super) fn next_token_id(&self) -> String {
        format!("t{}", self.highest_ids().token.map_or(1, |number| number.saturating_add(1)))
    }

    /// The highest ids assigned so far. Read them before an edit or an undo, and pass them to
    /// [`Workspace::retire_ids`] afterwards.
    pub fn highest_ids(&self) -> LastIds {
        self.last_ids.max(self.ids_in_use())
    }

    /// Ensures that no id up to these is assigned again.
    pub fn retire_ids(&mut self, given: LastIds) {
        let (given, in_use) = (given.max(self.last_ids), self.ids_in_use());
        self.last_ids = LastIds {
            rule: given.rule.filter(|_| given.rule > in_use.rule),
            token: given.token.filter(|_| given.token > in_use.token),
        };
    }

    fn ids_in_use(&self) -> LastIds {
        let numbers = self.tokens.iter().filter_map(|it| it.id.strip_prefix('t')?.parse().ok());
        LastIds { rule: self.rules.iter().map(|rule| rule.id).max(), token: numbers.max() }
    }
}
