//! Comparing two gates, one identity and tool at a time.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::alignment::{Alignment, Counterparts};
use super::cases::{self, Side};
use super::tools::{self, Pair};
use super::{Change, DiffItem, Unknown, built_in};
use crate::analysis::access::{self, Access};
use crate::base::{Call, Caller, Sentence, Timestamp, Verdict, Work, sentence};
use crate::decision::{Decision, Evaluator};
use crate::gate::catalog::Entry;
use crate::gate::identity::Identity;
use crate::gate::proof::{Answer, Goals, Prover};

/// An agent or token, and what it is on each side.
pub(crate) struct Who<'a> {
    pub caller: Caller<'a>,
    pub old: Option<&'a Identity>,
    pub new: Option<&'a Identity>,
}

impl Who<'_> {
    pub(crate) fn call(&self, tool: &str, input: Value, now: Timestamp) -> Call {
        let expires = self.old.into_iter().chain(self.new).any(|it| it.expires_at().is_some());
        Call { now: expires.then_some(now), ..Call::new(Some(self.caller), tool, input) }
    }

    /// The clock, and the moment from which only one side has expired.
    fn moments(&self, now: Timestamp) -> Vec<Timestamp> {
        let ends = self.old.zip(self.new).map(|(old, new)| (old.expires_at(), new.expires_at()));
        let first = ends
            .filter(|(old, new)| old != new)
            .and_then(|(old, new)| old.into_iter().chain(new).min());
        [now].into_iter().chain(first).collect()
    }

    fn has_client(&self) -> [bool; 2] {
        [self.old, self.new].map(|it| it.is_some_and(|it| it.holder.client.is_some()))
    }
}

struct Comparison<'a, 'w> {
    old: &'w Evaluator,
    new: &'w Evaluator,
    alignment: &'w Alignment,
    prover: &'a Prover<'w>,
}

/// One way round for one identity and tool at one moment.
#[derive(Clone, Copy)]
struct Question<'w> {
    is_widening: bool,
    strict: Option<Side<'w>>,
    mild: Side<'w>,
}

pub(crate) async fn compare(
    old: &Evaluator,
    new: &Evaluator,
    work: &Work,
    now: Timestamp,
    report: &dyn Fn(DiffItem),
) {
    let alignment = Alignment::of(old.gate.policy.rules(), new.gate.policy.rules(), work).await;
    let comparison = Comparison { old, new, alignment: &alignment, prover: &Prover::new(work) };
    let mut pairs = Vec::new();
    for pair in tools::pairs(old, new) {
        let mut touched = HashSet::new();
        for (evaluator, tool, counterparts) in
            [(old, pair.old, &alignment.old), (new, pair.new, &alignment.new)]
        {
            for (position, rule) in
                tool.into_iter().flat_map(|tool| evaluator.gate.policy.rules_naming(tool))
            {
                touched
                    .extend((!counterparts.is_shared(position)).then_some(rule.agent.as_deref()));
                work.charge(1);
            }
        }
        work.pause(10).await;
        pairs.push((pair, touched));
    }
    let gone = old
        .gate
        .directory
        .identities()
        .iter()
        .filter(|it| new.gate.directory.find(it.caller()).is_none());
    for caller in new.gate.directory.identities().iter().chain(gone).map(Identity::caller) {
        let who = Who {
            caller,
            old: old.gate.directory.find(caller),
            new: new.gate.directory.find(caller),
        };
        let moments = who.moments(now);
        built_in::compare(old, new, &who, &moments).into_iter().for_each(report);
        for (pair, touched) in &pairs {
            work.pause(20).await;
            for is_widening in [true, false] {
                let questions = moments
                    .iter()
                    .filter_map(|now| comparison.question(&who, pair, *now, is_widening));
                let questions: Vec<_> = questions.filter(|it| !it.is_untouched(touched)).collect();
                comparison.answer(&who, pair, &questions).await.into_iter().for_each(report);
            }
        }
    }
}

impl<'w> Comparison<'_, 'w> {
    /// There is none where the side that would have to be milder refuses everything.
    fn question(
        &self,
        who: &Who<'w>,
        pair: &Pair<'w>,
        now: Timestamp,
        is_widening: bool,
    ) -> Option<Question<'w>> {
        let side = |evaluator,
                    identity: Option<&'w Identity>,
                    tool: Option<&'w Entry>,
                    counterparts: &'w Counterparts| {
            Some(Side { access: Access::of(evaluator, identity?, tool?, now)?, counterparts })
        };
        let old = side(self.old, who.old, pair.old, &self.alignment.old);
        let new = side(self.new, who.new, pair.new, &self.alignment.new);
        let (strict, mild) = if is_widening { (old, new?) } else { (new, old?) };
        Some(Question { is_widening, strict, mild })
    }

    /// The first change that any moment shows, or else what is left unknown.
    async fn answer(
        &self,
        who: &Who<'_>,
        pair: &Pair<'_>,
        questions: &[Question<'w>],
    ) -> Option<DiffItem> {
        let in_new = who.new.and_then(|identity| self.new.client_of(identity));
        let client = in_new.or_else(|| self.old.client_of(who.old?));
        let mut unknown = None;
        for question in questions {
            let Access { tool, now, .. } = question.mild.access;
            let is_taken = client.is_some_and(|client| client.is_built_in(pair.name));
            let call =
                |input| who.call(if is_taken { &tool.full_name } else { pair.name }, input, now);
            let doubt = match self.prover.example(tool, question.goals(true)).await {
                Answer::Found(input) => match self.confirm(call(input), question) {
                    Some(change) => return Some(DiffItem::Change(change)),
                    None => client.filter(|_| question.is_widening).map(|client| {
                        sentence!(
                            "may be more permissive, though {} holds back the call that was found",
                            client.kind()
                        )
                    }),
                },
                Answer::Unknown if question.is_widening => {
                    Some(sentence!("may be more permissive: the rules are too intricate to tell"))
                }
                Answer::Unknown => {
                    Some(sentence!("may be stricter: the rules are too intricate to tell"))
                }
                Answer::Impossible => self.client_doubt(who, question).await,
            };
            unknown = unknown.or_else(|| {
                let message = sentence!("For {}, {} {}.", who.caller.describe(), pair.name, doubt?);
                Some(Unknown::about(call(json!({})), message))
            });
        }
        unknown.map(DiffItem::Unknown)
    }

    /// No verdict changes, but only thanks to a client, which is outside what proofs cover.
    async fn client_doubt(&self, who: &Who<'_>, question: &Question<'w>) -> Option<Sentence> {
        let (strict, mild) = (question.strict, question.mild.access);
        if !question.is_widening {
            None
        } else if mild.floor() > Verdict::Allow
            && !self.prover.exists(mild.tool, question.goals(false)).await.is_impossible()
        {
            Some(sentence!(
                "may get further at the gate, and only {}'s rules then hold it back",
                mild.identity.holder.client?
            ))
        } else if who.has_client() == [true, false] && strict?.access.client_reads_arguments() {
            Some(sentence!(
                "is no longer subject to {}'s rules on its arguments",
                who.old?.holder.client?
            ))
        } else {
            None
        }
    }

    fn confirm(&self, call: Call, question: &Question<'_>) -> Option<Change> {
        let now = question.mild.access.now;
        let (old, new) =
            (access::judge(self.old, &call, now)?, access::judge(self.new, &call, now)?);
        let is_shown =
            |before, after| if question.is_widening { after < before } else { after > before };
        if is_shown(old.verdict, new.verdict) {
            let shown = call.masked();
            let holds = |evaluator, verdict| {
                access::judge(evaluator, &shown, now).is_some_and(|it| it.verdict == verdict)
            };
            let is_faithful =
                shown == call || holds(self.old, old.verdict) && holds(self.new, new.verdict);
            let caveat = "The verdicts depend on a value that is masked, as it may be a secret.";
            let caveat = (!is_faithful).then(|| Sentence::prose(caveat));
            return Some(Change { call, before: old.verdict, after: new.verdict, caveat });
        }
        let by_rules = |decision: &Decision| {
            let client = decision.client.as_ref().map(|ruling| ruling.outcome.verdict());
            access::policy_verdict(decision).max(client.unwrap_or(Verdict::Allow))
        };
        let (before, after) = (by_rules(&old), by_rules(&new));
        let caveat = access::held_back(if question.is_widening { &new } else { &old });
        is_shown(before, after).then_some(Change { call, before, after, caveat })
    }
}

impl<'w> Question<'w> {
    /// The same agents and defaults, no client, and no edited rule among those that take part.
    fn is_untouched(&self, touched: &HashSet<Option<&str>>) -> bool {
        let Some(Side { access: strict, .. }) = self.strict else { return false };
        let mild = self.mild.access;
        (&strict.tool.server, &strict.tool.tool.name) == (&mild.tool.server, &mild.tool.tool.name)
            && strict.identity.holder.client.is_none()
            && strict.identity.agents == mild.identity.agents
            && !touched.contains(&None)
            && !strict
                .identity
                .agents
                .iter()
                .any(|agent| touched.contains(&Some(agent.id.as_str())))
    }

    /// A call that runs unasked on the mild side matters most, so those cases come first.
    fn goals(self, with_clients: bool) -> Goals<'w> {
        let floor =
            move |side: Side<'_>| if with_clients { side.access.floor() } else { Verdict::Allow };
        let levels = [Verdict::Ask, Verdict::Deny]
            .into_iter()
            .filter(move |level| floor(self.mild) < *level);
        Box::new(levels.flat_map(move |level| match self.strict {
            Some(strict) if floor(strict) < level => cases::goals(strict, self.mild, level),
            _ => self.mild.access.below(level).alone(),
        }))
    }
}
