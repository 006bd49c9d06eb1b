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
    AskFirst,
}

impl Template {
    pub const ALL: [Self; 2] = [Self::Cap, Self::AskFirst];

    pub fn label(self) -> &'static str {
        match self {
            Self::Blank => "Add a rule",
            Self::Cap => "Cap an amount",
            Self::AskFirst => "Ask first",
        }
    }

    /// The argument that the rule tests, if it tests one.
    fn argument(self, entry: &Entry) -> Option<Field> {
        let fields = argument_paths(&entry.tool.input_schema).into_iter();
        fields.filter(|_| self == Self::Cap).find(|it| usual_operator(it) == "max")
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
            Self::Cap => RuleForm::new(Verdict::Deny, tool, workspace.first_priority()),
        };
        let row = (self == Self::Cap).then(|| {
            let mut row = TypedConstraint::blank(entry.and_then(|e| self.argument(e)).as_ref());
            (row.operator, row.operand, row.not) = ("max".into(), "100".into(), true);
            row
        });
        editing.open(form, Conditions::Rows(Vec::from_iter(row)));
    }
}
