//! A recorded call, reduced to what it takes to decide it again.

use serde_json::{Value, json};

use crate::base::{Action, ESCALATION, main_field};
use crate::clients::{Client, RecordedSession, RuleTrial, Ruling};

/// The estimated memory for one stored item, not counting its text.
pub(super) const OVERHEAD_BYTES: usize = 400;

/// The parts of a call that an allow rule can match.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PastCall {
    /// The client's name for the tool.
    pub tool: String,
    /// The call's whole command line, path or URL.
    pub text: String,
    pub session: RecordedSession,
    /// The model asked to run the command outside the sandbox.
    is_escalated: bool,
}

impl PastCall {
    pub(super) fn new(action: Action<'_>, session: RecordedSession) -> Self {
        let text = action.subject().unwrap_or("").to_owned();
        Self { tool: action.tool.to_owned(), text, session, is_escalated: action.is_escalated() }
    }

    pub(super) fn bytes(&self) -> usize {
        let RecordedSession { project, folder, home, .. } = &self.session;
        let folders = [project, folder, home].into_iter().flatten().map(String::len);
        OVERHEAD_BYTES + self.tool.len() + self.text.len() + folders.sum::<usize>()
    }

    pub(super) fn input(&self) -> Value {
        let field = main_field(&self.tool).filter(|_| !self.text.is_empty());
        match field {
            Some(field) if self.is_escalated => {
                json!({field: self.text, ESCALATION.0: ESCALATION.1})
            }
            Some(field) => json!({field: self.text}),
            None => json!({}),
        }
    }

    pub(super) fn ruling(&self, client: &dyn Client) -> Ruling {
        client.decide(Action { tool: &self.tool, input: &self.input() }, self.session.as_session())
    }

    pub(super) fn runs_in(&self, trial: &dyn RuleTrial) -> Result<bool, &'static str> {
        trial.lets_run(Action { tool: &self.tool, input: &self.input() }, self.session.as_session())
    }
}
