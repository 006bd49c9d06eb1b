//! Templates for common rules. Each applies to the tool in the panel, or else to the first tool
//! that has a suitable argument.

use leptos::prelude::*;
use toolgate::base::Verdict;
use toolgate::gate::catalog::Entry;
use toolgate::gate::catalog::schema::{Field, argument_paths};
use toolgate::gate::policy::constraint::{TypedConstraint, usual_operator};

use super::editing::RuleEditorState;
use super::form::RuleForm;
use crate::components::constraints::Conditions;
use crate::store::Store;

#[derive(Clone, Copy, PartialEq)]
pub enum Template {
    Blank,
    Cap,
    Folder,
    Hosts,
    AskFirst,
}

impl Template {
    pub const ALL: [Self; 4] = [Self::Cap, Self::Folder, Self::Hosts, Self::AskFirst];

    pub fn label(self) -> &'static str {
        match self {
            Self::Blank => "Add a rule",
            Self::Cap => "Cap an amount",
            Self::Folder => "Keep to a folder",
            Self::Hosts => "Only these hosts",
            Self::AskFirst => "Ask first",
        }
    }

    /// Returns the operator and a starting operand. The rule denies calls that fail this condition.
    fn limit(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Cap => Some(("max", "100")),
            Self::Folder => Some(("within", "/docs")),
            Self::Hosts => Some(("host", "example.com")),
            Self::Blank | Self::AskFirst => None,
        }
    }

    fn argument(self, entry: &Entry) -> Option<Field> {
        let (operator, _) = self.limit()?;
        argument_paths(&entry.tool.input_schema).into_iter().find(|f| usual_operator(f) == operator)
    }

    pub fn start(self, store: Store, editing: RuleEditorState) {
        let evaluator = store.current();
        let (catalog, workspace) = (&evaluator.gate.catalog, &evaluator.workspace);
        let traced = catalog.resolve(&store.draft.read_untracked().tool);
        let mut candidates = traced.into_iter().chain(catalog.entries());
        let entry = candidates.find(|entry| self.argument(entry).is_some()).or(traced);
        let tool = entry.map_or("", |entry| &entry.tool.name);
        let form = match self {
            Self::Blank => RuleForm::new(Verdict::Deny, tool, workspace.last_priority()),
            // An ask goes last. Above a deny rule, it would turn a refusal into a prompt.
            Self::AskFirst => RuleForm::new(Verdict::Ask, tool, workspace.last_priority()),
            // A limit goes first, because an earlier allow rule could let a call bypass the limit.
            _ => RuleForm::new(Verdict::Deny, tool, workspace.first_priority()),
        };
        let row = self.limit().map(|(operator, operand)| {
            let mut row = TypedConstraint::blank(entry.and_then(|e| self.argument(e)).as_ref());
            (row.operator, row.operand, row.not) = (operator.into(), operand.into(), true);
            row
        });
        editing.open(form, Conditions::Rows(Vec::from_iter(row)));
    }
}
