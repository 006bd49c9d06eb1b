//! What a client supplies so that an edit of its settings can be checked before it is offered.

use super::Client;
use crate::base::Call;
use crate::findings::{Finding, Fix};

/// Tries fixes on copies of one client's settings.
pub trait FixTrials {
    /// Returns `None` if the fix does not apply. Unless `is_whole` is set, the trial may leave out
    /// the rules that the fix cannot affect.
    fn trial(&self, fix: &Fix, is_whole: bool) -> Option<Trial>;
}

pub struct Trial {
    /// The settings that nothing may be more permissive than.
    pub before: Box<dyn Client>,
    pub after: Box<dyn Client>,
    /// The findings after the fix, on whatever it can affect, in small batches.
    pub findings: Box<dyn Iterator<Item = Vec<Observed>>>,
    /// The everyday calls that the fix might refuse.
    pub ordinary: Vec<OrdinaryUse>,
    /// Each allow rule that the fix leaves in place but might overrule, with an example of it.
    pub permitted: Vec<(String, Call)>,
}

pub struct Observed {
    pub finding: Finding,
    /// Whether the fix caused the finding, or made it more serious.
    pub is_new: bool,
}

pub struct OrdinaryUse {
    pub call: Call,
    /// The rule that the fix repairs spells out this call, so its author meant to refuse it.
    pub is_named: bool,
    /// The call only reads or builds, so it is surprising that a rule names it.
    pub is_harmless: bool,
}
