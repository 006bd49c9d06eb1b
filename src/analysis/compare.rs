//! Compares clients: one call in each of them, and the calls on which their settings differ.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;

use crate::base::{Action, Call, ClientKind, OrderBy, Sentence, Steps, Verdict, json, steps};
use crate::clients::{Client, Outcome, PortableRule, RuleRef, Session};
use crate::decision::Evaluator;

/// Lines that tell the clients' defaults apart.
const EVERYDAY: [&str; 10] = [
    "ls",
    "git status",
    "npm test",
    "git push origin main",
    "rm -r src",
    "rm -rf build",
    "cat .env",
    "curl https://example.com",
    "cd /etc",
    "cd . > notes.txt",
];

/// What one client does with a call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub client: ClientKind,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandboxed: Option<bool>,
    /// The real outcome depends on something that is not modelled.
    pub not_modelled: bool,
    pub reason: Sentence,
    pub rule: Option<RuleRef>,
}

/// A call that gets different verdicts in different clients.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Disagreement {
    pub call: Call,
    pub answers: Vec<Answer>,
}

impl Answer {
    pub(super) fn of(evaluator: &Evaluator, client: &dyn Client, call: &Call) -> Self {
        let action = Action { tool: evaluator.tool_name_in(client, &call.tool), ..call.action() };
        let ruling = client.decide(action, Session::default());
        let mut reason = ruling.trace.reason();
        reason.hide(&call.secrets());
        let rule = ruling.rules().next().and_then(|id| client.rule(id));
        Self {
            client: client.kind(),
            outcome: ruling.outcome,
            sandboxed: ruling.sandboxed,
            not_modelled: ruling.is_unmodelled,
            reason,
            rule,
        }
    }
}

/// The answer of each client of the workspace. The gate takes no part.
pub fn answers(evaluator: &Evaluator, call: &Call) -> Vec<Answer> {
    evaluator.chosen_clients().map(|client| Answer::of(evaluator, client, call)).collect()
}

/// The calls to try for a client, in groups: one for each rule, and one for each everyday call.
pub(super) fn probes(
    client: &dyn Client,
) -> impl Iterator<Item = (Option<PortableRule>, Vec<Call>)> {
    let mut rules = client.export();
    // The written rules come first, because their owner knows what they are about.
    rules.order_by(|rule| (rule.origin.is_none(), Reverse(rule.effect)));
    let everyday = EVERYDAY
        .map(Call::bash)
        .into_iter()
        .chain([Call::about("Read", ".env"), Call::about("Write", ".git/config")]);
    let of_rules =
        rules.into_iter().map(|rule| (Some(rule.clone()), rule.probes(client.folders())));
    of_rules.chain(everyday.map(|call| (None, vec![call])))
}

/// Searches for calls that the clients decide differently. It yields at most one for each rule, so
/// finding none proves nothing.
pub fn disagreements(evaluator: Arc<Evaluator>) -> Steps<Disagreement> {
    steps(async move |work, report| {
        let (clients, mut seen) = (Vec::from_iter(evaluator.chosen_clients()), HashSet::new());
        for (_, calls) in
            clients.iter().filter(|_| clients.len() > 1).flat_map(|client| probes(*client))
        {
            work.pause(100 * calls.len()).await;
            let spread = |call: &Call| {
                let rulings =
                    clients.iter().map(|it| it.ruling_on(call)).filter(|it| !it.is_unmodelled);
                let verdicts = Vec::from_iter(rulings.map(|it| it.outcome.verdict()));
                verdicts
                    .iter()
                    .min()
                    .zip(verdicts.iter().max())
                    .map_or(0, |(mildest, strictest)| distance(*strictest, *mildest))
            };
            let widest = calls
                .iter()
                .rev()
                .map(|call| (spread(call), call))
                .max_by_key(|it| it.0)
                .filter(|it| it.0 > 0);
            if let Some(call) =
                widest.map(|it| it.1.masked()).filter(|it| seen.insert(json::compact(it)))
            {
                report(Disagreement { answers: answers(&evaluator, &call), call });
            }
        }
    })
}

/// How much more permissive one verdict is than another. Losing a prompt counts for more than
/// getting one in place of a refusal.
pub(super) fn distance(from: Verdict, to: Verdict) -> usize {
    match (from, to) {
        (Verdict::Deny, Verdict::Allow) => 3,
        (Verdict::Ask, Verdict::Allow) => 2,
        (Verdict::Deny, Verdict::Ask) => 1,
        _ => 0,
    }
}

impl Disagreement {
    /// Sorts the calls that one client refuses and another runs first.
    pub fn rank(&self) -> Reverse<usize> {
        let verdicts =
            || self.answers.iter().filter(|it| !it.not_modelled).map(|it| it.outcome.verdict());
        Reverse(verdicts().max().zip(verdicts().min()).map_or(0, |(from, to)| distance(from, to)))
    }
}
