//! A bound on the work of one decision. It counts steps, since the library has no clock.

use super::limits;

/// The steps left for one stage of a decision, such as running the rules or checking the schema. A
/// step is about the cost of reading one byte.
pub struct Budget {
    left: Option<usize>,
}

/// The error for work that exceeds [`limits::DECISION_STEPS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overspent;

impl Default for Budget {
    fn default() -> Self {
        Self { left: Some(limits::DECISION_STEPS) }
    }
}

impl Budget {
    /// Deducts steps, or fails if too few are left. After one failure, every later call fails.
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Overspent> {
        self.left = self.left.and_then(|left| left.checked_sub(steps));
        self.left.map(drop).ok_or(Overspent)
    }

    pub(crate) fn is_overspent(&self) -> bool {
        self.left.is_none()
    }
}
