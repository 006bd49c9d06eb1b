//! Comparing two gates, one identity and tool at a time.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::alignment::Alignment;
use super::cases::{self, DiffSide};
use super::tools::{self, ToolPair};
use super::{Change, DiffItem, Unknown, built_in, keys};
use crate::analysis::access::{self, Access};
use crate::base::{Call, Caller, ClientKind, Sentence, Timestamp, Verdict, Work, sentence};
use crate::clients::Client;
use crate::decision::{Decision, Evaluator};
use crate::gate::identity::Identity;
use crate::gate::proof::{Answer, Prover, Queries};

/// How much a comparison looks for, and how long it tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Full,
    /// Gives up on a hard proof sooner.
    Quick,
    /// Like `Quick`, and looks only for what became more permissive.
    Widenings,
}

/// An agent or token, and its identity in each version of the workspace.
pub(super) struct CallerPair<'a> {
    pub caller: Caller<'a>,
    pub old: Option<&'a Identity>,
    pub new: Option<&'a Identity>,
}

impl CallerPair<'_> {
    /// A call by this caller. It carries `now` if the identity expires in either version.
    pub(super) fn call(&self, tool: &str, input: Value, now: Timestamp) -> Call {
        let expires = self.old.into_iter().chain(self.new).any(|it| it.expires_at().is_some());
        Call { now: expires.then_some(now), ..Call::new(Some(self.caller), tool, input) }
    }

    /// The key of an item about this caller's use of `subject`.
    pub(super) fn key(&self, subject: &str, cause: &impl Serialize) -> String {
        let (Caller::Agent(id) | Caller::Token(id)) = self.caller;
        let is_token = matches!(self.caller, Caller::Token(_));
        keys::key(&format!("{subject} as {id}"), &(subject, id, is_token, cause))
    }

    /// The times to compare at: now and, if the expiry changed, the earlier of the two expiries.
    fn moments(&self, now: Timestamp) -> Vec<Timestamp> {
        let ends = self.old.zip(self.new).map(|(old, new)| (old.expires_at(), new.expires_at()));
        let first = ends
            .filter(|(old, new)| old != new)
            .and_then(|(old, new)| old.into_iter().chain(new).min());
        [now].into_iter().chain(first).collect()
    }
}

struct GateDiff<'a, 'w> {
    old: &'w Evaluator,
    new: &'w Evaluator,
    alignment: &'w Alignment,
    prover: &'a Prover<'w>,
}

/// The claim that one identity's access to one tool became wider, or narrower, at one moment.
#[derive(Clone, Copy)]
struct Claim<'w> {
    is_widening: bool,
    /// The side claimed to be stricter (the old one for a widening). `None` if it has no access.
    strict: Option<DiffSide<'w>>,
    mild: DiffSide<'w>,
}

pub(super) async fn compare(
    old: &Evaluator,
    new: &Evaluator,
    extent: Extent,
    work: &Work,
    now: Timestamp,
    report: &dyn Fn(DiffItem),
) {
    let alignment = Alignment::of(old.gate.policy.rules(), new.gate.policy.rules(), work).await;
    let prover =
        if extent == Extent::Full { Prover::new(work) } else { Prover::with_small_budget(work) };
    let diff = GateDiff { old, new, alignment: &alignment, prover: &prover };
    let directions: &[bool] = if extent == Extent::Widenings { &[true] } else { &[true, false] };
    let mut pairs = Vec::new();
    for pair in tools::pairs(old, new) {
        // The agents whose rules for this tool were edited. `None` is a rule for every agent.
        let mut touched = HashSet::new();
        let sides = [(old, pair.old, &alignment.old), (new, pair.new, &alignment.new)];
        for (evaluator, tool, counterparts) in sides {
            let Some(tool) = tool else { continue };
            for (position, rule) in evaluator.gate.policy.rules_naming(tool) {
                if !counterparts.is_shared(position) {
                    touched.insert(rule.agent.as_deref());
                }
                work.charge(1);
            }
        }
        work.pause(10).await;
        pairs.push((pair, touched));
    }
    let (before, after) = (&old.gate.directory, &new.gate.directory);
    let gone = before.identities().iter().filter(|it| after.find(it.caller()).is_none());
    for caller in after.identities().iter().chain(gone).map(Identity::caller) {
        let who = CallerPair { caller, old: before.find(caller), new: after.find(caller) };
        let moments = who.moments(now);
        built_in::compare(old, new, &who, &moments).into_iter().for_each(report);
        for (pair, touched) in &pairs {
            work.pause(20).await;
            for &is_widening in directions {
                let claims =
                    moments.iter().filter_map(|now| diff.claim(&who, pair, *now, is_widening));
                let claims: Vec<_> = claims.filter(|it| !it.is_untouched(touched)).collect();
                diff.check_claims(&who, pair, &claims).await.into_iter().for_each(report);
            }
        }
    }
}

impl<'w> GateDiff<'_, 'w> {
    /// Returns `None` if the side that would have to be milder refuses every call.
    fn claim(
        &self,
        who: &CallerPair<'w>,
        pair: &ToolPair<'w>,
        now: Timestamp,
        is_widening: bool,
    ) -> Option<Claim<'w>> {
        let side = |evaluator, identity: Option<_>, tool: Option<_>, counterparts| {
            Some(DiffSide { access: Access::of(evaluator, identity?, tool?, now)?, counterparts })
        };
        let old = side(self.old, who.old, pair.old, &self.alignment.old);
        let new = side(self.new, who.new, pair.new, &self.alignment.new);
        let (strict, mild) = if is_widening { (old, new?) } else { (new, old?) };
        Some(Claim { is_widening, strict, mild })
    }

    /// Tests each claim in turn. Returns the first confirmed change, or else the first claim that
    /// could not be ruled out.
    async fn check_claims(
        &self,
        who: &CallerPair<'_>,
        pair: &ToolPair<'_>,
        claims: &[Claim<'w>],
    ) -> Option<DiffItem> {
        let in_new = who.new.and_then(|identity| self.new.client_of(identity));
        let client = in_new.or_else(|| self.old.client_of(who.old?));
        let mut unknown = None;
        for claim in claims {
            let Access { tool, now, .. } = claim.mild.access;
            let is_built_in = client.is_some_and(|client| client.is_built_in(pair.name));
            let call =
                |input| who.call(if is_built_in { &tool.full_name } else { pair.name }, input, now);
            let key = || self.key(who, pair, claim.is_widening);
            let doubt = match self.prover.example(tool, claim.queries(true)).await {
                Answer::Found(input) => match self.confirm(call(input), claim, key) {
                    Some(change) => return Some(DiffItem::Change(change)),
                    // A widening that the prover found is reported even if it is unconfirmed.
                    None => claim.is_widening.then(|| held_back_by(client)),
                },
                Answer::Unknown => {
                    let change = if claim.is_widening { "more permissive" } else { "stricter" };
                    Some(sentence!(
                        "may be {change}, but the rules are too complex for Toolgate to tell"
                    ))
                }
                Answer::Impossible => self.client_doubt(who, claim).await,
            };
            unknown = unknown.or_else(|| {
                let message =
                    sentence!("For {}, access to {} {}.", who.caller.describe(), pair.name, doubt?);
                Some(Unknown::about(call(json!({})), message, key()))
            });
        }
        unknown.map(DiffItem::Unknown)
    }

    /// A key that changes with anything that decides this caller's calls to the tool, in either
    /// version.
    fn key(&self, who: &CallerPair<'_>, pair: &ToolPair<'_>, is_widening: bool) -> String {
        let sides = [(self.old, who.old, pair.old), (self.new, who.new, pair.new)];
        let sides = sides.map(|(own, identity, tool)| {
            Some(keys::access(own, identity?, tool?, self.prover.work))
        });
        who.key(pair.name, &(is_widening, sides))
    }

    /// For a widening that the prover ruled out, describes any doubt that remains because the
    /// result depends on a client's rules, which proofs do not cover.
    async fn client_doubt(&self, who: &CallerPair<'_>, claim: &Claim<'w>) -> Option<Sentence> {
        let (strict, mild) = (claim.strict, claim.mild.access);
        if !claim.is_widening {
            None
        } else if mild.client_floor() > Verdict::Allow
            && !self.prover.exists(mild.tool, claim.queries(false)).await.is_impossible()
        {
            let client = mild.identity.holder.client?;
            Some(sentence!(
                "may be more permissive at the gate, so that only {client}'s rules still restrict some calls"
            ))
        } else if mild.identity.holder.client.is_none() && strict?.access.client_reads_arguments() {
            let client = who.old?.holder.client?;
            Some(sentence!("is no longer limited by {client}'s rules about the tool's arguments"))
        } else {
            None
        }
    }

    /// Decides the prover's call under the old and the new policy. Returns the change if the final
    /// verdicts confirm the claim or, failing that, if the verdicts of the rules alone do.
    fn confirm(
        &self,
        call: Call,
        claim: &Claim<'_>,
        key: impl FnOnce() -> String,
    ) -> Option<Change> {
        let now = claim.mild.access.now;
        let (old, new) =
            (access::judge(self.old, &call, now)?, access::judge(self.new, &call, now)?);
        let is_shown =
            |before, after| if claim.is_widening { after < before } else { after > before };
        if is_shown(old.verdict, new.verdict) {
            let shown = call.masked();
            let holds = |evaluator, verdict| {
                access::judge(evaluator, &shown, now).is_some_and(|it| it.verdict == verdict)
            };
            let is_faithful =
                shown == call || holds(self.old, old.verdict) && holds(self.new, new.verdict);
            let caveat =
                "These verdicts depend on a value that is masked here because it may be a secret.";
            let caveat = (!is_faithful).then(|| Sentence::prose(caveat));
            return Some(Change { caveat, ..Change::new(call, old.verdict, new.verdict, key) });
        }
        let by_rules = |decision: &Decision| {
            let client = decision.client.as_ref().map(|ruling| ruling.outcome.verdict());
            access::policy_verdict(decision).max(client.unwrap_or(Verdict::Allow))
        };
        let (before, after) = (by_rules(&old), by_rules(&new));
        let caveat = access::held_back(if claim.is_widening { &new } else { &old });
        is_shown(before, after).then(|| Change { caveat, ..Change::new(call, before, after, key) })
    }
}

fn held_back_by(client: Option<&dyn Client>) -> Sentence {
    let client = client.map_or(ClientKind::ALL[0], Client::kind);
    sentence!(
        "may be more permissive, although {client} still restricts the example call that was found"
    )
}

impl<'w> Claim<'w> {
    /// Whether the claim can be dismissed without a proof: both sides have the same tool and
    /// agents, the strict side runs in no client, and no rule for those agents was edited.
    fn is_untouched(&self, touched: &HashSet<Option<&str>>) -> bool {
        let Some(DiffSide { access: strict, .. }) = self.strict else { return false };
        let mild = self.mild.access;
        (&strict.tool.server, &strict.tool.tool.name) == (&mild.tool.server, &mild.tool.tool.name)
            && strict.identity.holder.client.is_none()
            && strict.identity.agents == mild.identity.agents
            && !touched.contains(&None)
            && !strict.identity.agents.iter().any(|it| touched.contains(&Some(it.id.as_str())))
    }

    /// Queries for a call that confirms the claim. The queries for a call that the mild side allows
    /// come first, because such a call matters most. If `with_clients` is false, the queries cover
    /// the gate alone and ignore the clients' verdicts.
    fn queries(self, with_clients: bool) -> Queries<'w> {
        let floor = move |side: DiffSide<'_>| {
            if with_clients { side.access.client_floor() } else { Verdict::Allow }
        };
        let levels = [Verdict::Ask, Verdict::Deny]
            .into_iter()
            .filter(move |level| floor(self.mild) < *level);
        Box::new(levels.flat_map(move |level| match self.strict {
            Some(strict) if floor(strict) < level => cases::queries(strict, self.mild, level),
            _ => self.mild.access.milder_than(level).alone(),
        }))
    }
}
