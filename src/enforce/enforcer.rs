//! Decides, counts and logs real calls. The hook, the proxy and the library all use this.

use std::num::NonZeroU32;

use super::host::{Counter, Host};
use super::links::Resolved;
use super::log::{Event, EventKind, Via};
use super::{Admission, Disposition, admit};
use crate::base::{Call, Caller, Input, Problem, Reason, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Evaluator, Options, Principal};
use crate::gate::policy::RuleId;
use crate::gate::policy::constraint::Anchors;
use crate::gate::{History, Request};

#[derive(Clone, Copy)]
pub struct Enforcer {
    pub via: Via,
    /// Logs each verdict, and lets every call through.
    pub observes: bool,
}

/// A call, from a caller that the host has established.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub caller: Caller<'a>,
    pub tool: &'a str,
    pub input: &'a Input,
    /// A person's answer, if they have been asked.
    pub approved: Option<bool>,
    /// Whether the call continues one that was already counted.
    pub is_retry: bool,
    /// Why a person cannot be asked about this call, if they cannot.
    pub cannot_ask: Option<&'static str>,
}

impl<'a> Attempt<'a> {
    pub fn new(caller: Caller<'a>, tool: &'a str, input: &'a Input) -> Self {
        Self { caller, tool, input, approved: None, is_retry: false, cannot_ask: None }
    }
}

/// What the host must do with a call, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub disposition: Disposition,
    /// A reason code: one of the gate's, or the name of an [`Obstacle`].
    pub reason: String,
    pub rule: Option<RuleId>,
    /// Empty for a call that is forwarded, because nobody reads it then.
    pub message: Sentence,
}

/// A cause of refusal that lies outside the policy.
pub enum Obstacle {
    PolicyUnusable(Problem),
    NotInCatalog,
    ToolChanged,
    ToolNotOffered,
    ToolsUnlisted(Problem),
    MalformedMessage(String),
    /// The person gave no answer, for this reason.
    NotAnswered(Sentence),
    InvalidApproval,
    NotCounted(Problem),
    NotLogged(Problem),
}

impl Obstacle {
    pub(super) fn outcome(&self, tool: &str) -> Outcome {
        let because = |lead: &str, cause: &dyn ToString| {
            Sentence::prose(lead).then(" (").quoting_up_to(600, &cause.to_string()).then(").")
        };
        let (reason, message) = match self {
            Self::PolicyUnusable(it) => {
                ("policy_unusable", because("the policy cannot be used", it))
            }
            Self::NotInCatalog => {
                ("unknown_tool", sentence!("{} is not in the policy's catalog.", tool))
            }
            Self::ToolChanged => (
                "tool_changed",
                sentence!(
                    "the description or schema of {} differs from the policy's catalog. A person must review the change with {}.",
                    tool,
                    "toolgate import"
                ),
            ),
            Self::ToolNotOffered => {
                ("tool_changed", sentence!("the server does not offer {}.", tool))
            }
            Self::ToolsUnlisted(it) => (
                "tools_unlisted",
                because("the server's tools could not be compared with the policy's catalog", it),
            ),
            Self::MalformedMessage(it) => {
                ("malformed_message", because("the message cannot be checked", it))
            }
            Self::NotAnswered(why) => {
                ("not_answered", sentence!("the call needs a person's approval, and {}.", why))
            }
            Self::InvalidApproval => (
                "invalid_approval",
                sentence!(
                    "the approval has expired, was already used, or is for another call. Make the call again."
                ),
            ),
            Self::NotCounted(it) => {
                ("not_counted", because("the call cannot be counted for its rate limit", it))
            }
            Self::NotLogged(it) => ("not_logged", because("the log cannot be written", it)),
        };
        let message = sentence!("Refused: {}", message);
        Outcome { disposition: Disposition::Refuse, reason: reason.to_owned(), rule: None, message }
    }
}

/// The policy's answer to an attempt, before anything is counted or logged.
pub struct Assessment {
    admission: Admission,
    /// The decision with symbolic links resolved, where that is the stricter one.
    resolved: Option<Resolved>,
    /// The count of earlier calls and the period that it covers, if the tool has a rate limit.
    counter: Option<(Box<dyn Counter>, NonZeroU32)>,
    now: Timestamp,
}

/// The one earlier call that a rate limit depends on.
struct Counted(Option<Timestamp>);

impl History for Counted {
    fn nth_latest(&self, _: &str, _: &str, _: NonZeroU32, _: Timestamp) -> Option<Timestamp> {
        self.0
    }
}

impl Assessment {
    pub fn new(
        host: &mut dyn Host,
        policy: &Evaluator,
        attempt: &Attempt<'_>,
    ) -> Result<Self, Problem> {
        let Attempt { caller, tool, input, approved, is_retry, .. } = *attempt;
        let principal = policy.identify_by_id(caller);
        let identity = if let Principal::Known(it) = principal { Some(it) } else { None };
        let known = identity.zip(policy.gate.catalog.resolve(tool));
        let (mut counter, mut earlier) = (None, Counted(None));
        if let Some((identity, entry)) = known.filter(|_| !is_retry)
            && let Some(limit) = entry.tool.rate_limit
            && let Some(calls) = NonZeroU32::new(limit.calls)
        {
            let mut own = host.counter(&identity.root.id, &entry.full_name)?;
            earlier.0 = own.nth_latest(calls)?;
            counter = Some((own, limit.seconds));
        }
        // Read after the counter is locked, so that its times stay in order.
        let now = host.now();
        // The real client applies its own rules, so only the gate decides here.
        let options = Options { gate_only: true, ..Options::default() };
        let request = Request { tool, input, now, history: &earlier };
        let admission = admit(policy, principal, &request, &options, approved)?;
        let links = host.links().filter(|_| admission.disposition != Disposition::Refuse);
        let resolved = links.zip(known).and_then(|(links, (identity, entry))| {
            links.decide(policy, identity, entry, input.arguments().ok()?, now)
        });
        let resolved = resolved.filter(|it| it.verdict > admission.decision.verdict);
        Ok(Self { admission, resolved, counter, now })
    }

    /// The verdict, its reason and the deciding rule. A person's answer does not change these.
    pub fn decision(&self) -> (Verdict, Reason, Option<RuleId>) {
        let own = &self.admission.decision;
        self.resolved
            .as_ref()
            .map_or((own.verdict, own.reason, own.rule), |it| (it.verdict, it.reason, it.rule))
    }

    pub fn message(&self, policy: &Evaluator, attempt: &Attempt<'_>) -> Sentence {
        match &self.resolved {
            Some(resolved) => resolved.why.clone(),
            None => self.admission.summary(policy, attempt.tool, attempt.input),
        }
    }
}

impl Enforcer {
    /// Decides a call, and counts and logs it.
    pub fn decide(self, host: &mut dyn Host, policy: &Evaluator, attempt: &Attempt<'_>) -> Outcome {
        let mut assessment = match Assessment::new(host, policy, attempt) {
            Ok(assessment) => assessment,
            Err(problem) => return self.not_counted(host, policy, attempt, problem),
        };
        let (verdict, reason, rule) = assessment.decision();
        let disposition = Disposition::of(verdict, attempt.approved);
        let message = match disposition {
            Disposition::Forward => Sentence::default(),
            _ => assessment.message(policy, attempt),
        };
        let mut outcome = Outcome { disposition, reason: reason.to_string(), rule, message };
        if let Some(cause) =
            attempt.cannot_ask.filter(|_| disposition == Disposition::Hold && !self.observes)
        {
            let message = sentence!(
                "Refused: the call needs a person's approval, and {cause}. {}",
                outcome.message
            );
            outcome = Outcome {
                disposition: Disposition::Refuse,
                reason: "cannot_ask".to_owned(),
                rule,
                message,
            };
        }
        let outcome = self.record(host, Some(policy), Some(attempt), outcome);
        // The hook is never told how a person answers, so it counts each call that it asks about.
        let may_run = outcome.disposition == Disposition::Forward
            || outcome.disposition == Disposition::Hold && self.via == Via::Hook;
        let now = assessment.now;
        if let Some((counter, seconds)) =
            assessment.counter.as_mut().filter(|_| may_run && verdict != Verdict::Deny)
            && let Err(problem) = counter.add(now, now.plus_seconds(-i64::from(seconds.get())))
        {
            return self.not_counted(host, policy, attempt, problem);
        }
        outcome
    }

    fn not_counted(
        self,
        host: &mut dyn Host,
        policy: &Evaluator,
        attempt: &Attempt<'_>,
        problem: Problem,
    ) -> Outcome {
        host.warn(&problem);
        self.refuse(host, Some(policy), Some(attempt), &Obstacle::NotCounted(problem))
    }

    /// Refuses and logs a call, or a message that might have been one.
    pub fn refuse(
        self,
        host: &mut dyn Host,
        policy: Option<&Evaluator>,
        attempt: Option<&Attempt<'_>>,
        obstacle: &Obstacle,
    ) -> Outcome {
        self.record(host, policy, attempt, obstacle.outcome(attempt.map_or("", |it| it.tool)))
    }

    /// Logs the outcome, and returns the one that the host must act on.
    fn record(
        self,
        host: &mut dyn Host,
        policy: Option<&Evaluator>,
        attempt: Option<&Attempt<'_>>,
        mut outcome: Outcome,
    ) -> Outcome {
        if host.has_log()
            && let Err(problem) = host.log(&self.event(host.now(), policy, attempt, &outcome))
        {
            host.warn(&problem);
            outcome = Obstacle::NotLogged(problem).outcome("");
        }
        if self.observes {
            outcome.disposition = Disposition::Forward;
        }
        outcome
    }

    fn event(
        self,
        at: Timestamp,
        policy: Option<&Evaluator>,
        attempt: Option<&Attempt<'_>>,
        outcome: &Outcome,
    ) -> Event {
        let verdict = outcome.disposition.verdict();
        let event = attempt.map_or_else(
            || Event::new(EventKind::Refused, at),
            |Attempt { caller, tool, input, approved, is_retry, .. }| {
                let identity = policy.and_then(|it| it.gate.directory.find(*caller));
                let call = Call::new(Some(*caller), tool, Input::default());
                let event = Event::of_call(&call, input, identity, verdict, *approved, at);
                Event { action: if *is_retry { EventKind::Retried } else { event.action }, ..event }
            },
        );
        let rule = policy.zip(outcome.rule).and_then(|(policy, id)| policy.workspace.rule(id));
        let anchors = policy.map(|it| it.workspace.anchors());
        let (project, home) = anchors.map(|Anchors { project, home }| (project, home)).unzip();
        Event {
            verdict: Some(verdict),
            reason: Some(outcome.reason.clone()),
            rule: outcome.rule,
            rule_text: rule.map(Event::describe_rule),
            message: (verdict != Verdict::Allow).then(|| outcome.message.to_string()),
            via: Some(self.via),
            observed: self.observes,
            project,
            home,
            ..event
        }
    }
}
