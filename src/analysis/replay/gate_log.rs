//! Reads a line of the log that the hook, the proxy, the library and the page write.

use serde::Deserialize;

use crate::base::{Call, Verdict, json};
use crate::workspace::GivenFolders;

/// The start of the text that stands in the log for a text that was too long.
pub const NOT_LOGGED: &str = "<not logged";

#[derive(Deserialize)]
pub(super) struct Event {
    action: String,
    pub call: Option<Call>,
    pub verdict: Option<Verdict>,
    reason: Option<String>,
    via: Option<String>,
    #[serde(default)]
    observed: bool,
    project: Option<String>,
    home: Option<String>,
}

/// What the log shows of a call that really happened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Ran,
    /// The hook asked a person, and was not told the answer.
    Asked,
}

impl Event {
    /// Every event has `at` first, so that other history is told apart without being parsed twice.
    pub(super) fn read(line: &str) -> Option<Self> {
        let first_key = line.strip_prefix('{')?.trim_start();
        let may_be = first_key.starts_with("\"at\"") || first_key.starts_with("\"action\"");
        may_be.then(|| json::read_typed(line).ok())?
    }

    /// Whether this is a call's first event. An approval or a retry has the same call again.
    pub(super) fn is_new_call(&self) -> bool {
        self.action == "invoked" && self.call.is_some()
    }

    pub(super) fn use_made(&self) -> Option<Use> {
        // A tool that differs from the catalog was not used as the catalog describes it.
        let is_known = !matches!(self.reason.as_deref(), Some("unknown_tool" | "tool_changed"));
        match (self.action.as_str(), self.verdict?) {
            ("invoked", _) if self.observed => is_known.then_some(Use::Ran),
            ("invoked" | "approved", Verdict::Allow) => Some(Use::Ran),
            ("invoked", Verdict::Ask) if self.via.as_deref() == Some("hook") => Some(Use::Asked),
            _ => None,
        }
    }

    pub(super) fn folders(&self) -> GivenFolders {
        GivenFolders { project: self.project.clone(), home: self.home.clone() }
    }
}
