//! The two steps around every enforced call: admit it before it runs, and complete it afterwards.

use crate::base::{Input, Problem, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Decision, Evaluator, Options, Principal};
use crate::gate::{Gate, Request, Run};

/// Runs are kept for at least this long, so that a newly added rate limit counts recent calls.
const MEMORY_SECONDS: u32 = 3_600;

/// What the host must do with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Forward,
    /// Ask a person, then admit the call again with their answer.
    Hold,
    Refuse,
}

impl Disposition {
    pub(super) fn of(verdict: Verdict, approved: Option<bool>) -> Self {
        match (approved, verdict) {
            (Some(false), _) | (_, Verdict::Deny) => Self::Refuse,
            (Some(true), Verdict::Ask) | (_, Verdict::Allow) => Self::Forward,
            (None, Verdict::Ask) => Self::Hold,
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Forward => Verdict::Allow,
            Self::Hold => Verdict::Ask,
            Self::Refuse => Verdict::Deny,
        }
    }
}

/// The result of [`admit`].
pub struct Admission {
    pub disposition: Disposition,
    approved: Option<bool>,
    /// The policy's own decision, which a person's answer does not change.
    pub decision: Decision,
    /// What [`Admission::complete`] records. Set only for a forwarded call to a catalog tool.
    pub(super) run: Option<Run>,
}

/// Decides whether a call may run, without recording anything. `approved` is a person's answer, if
/// they have been asked. An approval turns an ask into an allow, but never overrides a deny.
pub fn admit(
    evaluator: &Evaluator,
    principal: Principal<'_>,
    request: &Request<'_>,
    options: &Options<'_>,
    approved: Option<bool>,
) -> Result<Admission, Problem> {
    let decision = evaluator.judge(principal, request, options)?;
    let disposition = Disposition::of(decision.verdict, approved);
    let run =
        decision.gate.as_ref().filter(|_| disposition == Disposition::Forward).and_then(|trace| {
            let root = evaluator.gate.directory.get(trace.identity?)?.root.id.clone();
            let tool = evaluator.gate.catalog.get(trace.tool?)?.full_name.clone();
            Some(Run { root, tool, at: request.now })
        });
    Ok(Admission { disposition, approved, decision, run })
}

impl Admission {
    /// The reason for the disposition, in one sentence.
    pub fn summary(&self, evaluator: &Evaluator, tool: &str, input: &Input) -> Sentence {
        match (self.approved, self.decision.verdict) {
            (Some(false), _) => sentence!("Refused by a person."),
            (Some(true), Verdict::Ask) => sentence!("Approved by a person."),
            _ => evaluator.explain(&self.decision, tool, input).headline,
        }
    }

    /// Records in `history` that the call has run. A call that was not forwarded records nothing.
    pub fn complete(&self, history: &mut Vec<Run>) {
        history.extend(self.run.clone());
    }
}

/// Drops the runs that are too old for any rate limit to count.
pub fn forget_old_runs(history: &mut Vec<Run>, gate: &Gate, now: Timestamp) {
    let limits = gate.catalog.entries().iter().filter_map(|entry| entry.tool.rate_limit);
    let longest = limits.map(|limit| limit.seconds.get()).fold(MEMORY_SECONDS, u32::max);
    history.retain(|run| run.at.plus_seconds(longest.into()) > now);
}
