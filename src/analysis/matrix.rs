//! The access matrix: for each identity and tool, the verdicts that some call can get.

use std::sync::Arc;

use super::access::{self, Access};
use crate::base::{Call, Sentence, Steps, Timestamp, Verdict, steps};
use crate::decision::Evaluator;
use crate::gate::catalog::ToolId;
use crate::gate::identity::IdentityId;
use crate::gate::proof::{Answer, Prover, Queries, Query};

/// The verdicts that one identity can get from one tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// The identity is inactive, or lacks the tool's scope.
    NoAccess,
    /// Every call gets this verdict.
    Always(Verdict),
    /// The verdict depends on the arguments. The flags say which of [`Verdict::ALL`] can occur.
    Depends([bool; 3]),
    /// The prover gave up, or a client's rule reads the arguments.
    Unknown,
}

/// A call that gets one of a cell's verdicts from the rules.
#[derive(Clone, Debug, PartialEq)]
pub struct CellExample {
    pub verdict: Verdict,
    pub call: Call,
    /// Why the call gets that verdict, or why a later check makes its final verdict stricter.
    pub why: Sentence,
}

/// Yields a row for each tool in the catalog, with a cell for each identity in the directory.
pub fn rows(evaluator: Arc<Evaluator>, now: Timestamp) -> Steps<Vec<Cell>> {
    steps(async move |work, report| {
        let prover = Prover::new(work);
        for tool in evaluator.gate.catalog.entries() {
            let mut row = Vec::new();
            for identity in evaluator.gate.directory.identities() {
                work.pause(10).await;
                row.push(match Access::of(&evaluator, identity, tool, now) {
                    Some(access) => cell(&prover, access).await,
                    None => Cell::NoAccess,
                });
            }
            report(row);
        }
    })
}

/// An example of each verdict in one cell.
pub fn examples(
    evaluator: Arc<Evaluator>,
    identity: IdentityId,
    tool: ToolId,
    now: Timestamp,
) -> Steps<CellExample> {
    steps(async move |work, report| {
        let prover = Prover::new(work);
        let Some(identity) = evaluator.gate.directory.get(identity) else { return };
        let Some(tool) = evaluator.gate.catalog.get(tool) else { return };
        let access = Access::of(&evaluator, identity, tool, now);
        for verdict in Verdict::ALL {
            let call = match access {
                Some(access) => {
                    let input = prover.example(tool, queries(access, verdict)).await.found();
                    input.map(|input| access.call(input))
                }
                None => (verdict == Verdict::Deny)
                    .then(|| access::call_by(identity, &tool.full_name, prover.sample(tool), now)),
            };
            let Some(call) = call else { continue };
            let Some(decision) = access::judge(&evaluator, &call, now) else { continue };
            let caveat = access::held_back(&decision).filter(|_| decision.verdict != verdict);
            let headline = || evaluator.explain(&decision, &call.tool, &call.input).headline;
            let why = caveat.unwrap_or_else(headline);
            report(CellExample { verdict, call, why });
        }
    })
}

async fn cell<'w>(prover: &Prover<'w>, access: Access<'w>) -> Cell {
    let (mut occurs, mut is_sure) = ([false; 3], !access.client_reads_arguments());
    for (verdict, occurs) in Verdict::ALL.into_iter().zip(&mut occurs) {
        match prover.exists(access.tool, queries(access, verdict)).await {
            Answer::Found(()) => *occurs = true,
            Answer::Impossible => {}
            Answer::Unknown => is_sure = false,
        }
    }
    match occurs {
        [false, false, true] if is_sure || access.client_floor() == Verdict::Deny => {
            Cell::Always(Verdict::Deny)
        }
        [true, false, false] if is_sure => Cell::Always(Verdict::Allow),
        [false, true, false] if is_sure => Cell::Always(Verdict::Ask),
        [true, true, _] | [true, _, true] | [_, true, true] => Cell::Depends(occurs),
        _ => Cell::Unknown,
    }
}

/// Queries for an input whose combined gate and client verdict is exactly `verdict`.
fn queries(access: Access<'_>, verdict: Verdict) -> Queries<'_> {
    let no_stricter = move || match verdict {
        Verdict::Allow => access.milder_than(Verdict::Ask),
        Verdict::Ask => access.milder_than(Verdict::Deny),
        Verdict::Deny => Query::default(),
    };
    match access.client_floor() {
        floor if floor > verdict => Box::new(std::iter::empty()),
        floor if floor == verdict => no_stricter().alone(),
        _ => Box::new(access.at_least(verdict).map(move |query| query.and(no_stricter().demands))),
    }
}
