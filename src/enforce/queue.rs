//! The page's Invoke button: the calls that wait for a person, and the record of those that ran.

use serde::{Deserialize, Serialize};

use super::follow::NameChanges;
use super::log::Event;
use super::sanitize::Sanitized;
use super::wire::Response;
use super::{Admission, admit, forget_old_runs, simulated};
use crate::base::{Call, Caller, Problem, Sentence, Timestamp, Verdict, limits, sentence};
use crate::decision::{Context, Evaluator, Options};
use crate::gate::Run;
use crate::gate::identity::Identity;
use crate::gate::identity::jwt::{SigningKey, with_token_id};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ApprovalQueue {
    pub waiting: Vec<Waiting>,
    pub runs: Vec<Run>,
    /// The runs of deleted agents and tools. They count again if the deletion is undone, but not
    /// against a new agent or tool with the same name.
    #[serde(default)]
    runs_of_deleted: Vec<Run>,
    last_ticket: u64,
}

/// A call that waits for a person's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub ticket: u64,
    pub call: Call,
    pub since: Timestamp,
    /// How many deletions of the call's agent, token or tool have not been undone.
    #[serde(default)]
    deletes: u32,
}

impl Waiting {
    /// Whether the call's agent, token or tool was deleted while it waited. If so, the call can
    /// only be refused.
    pub fn is_orphaned(&self) -> bool {
        self.deletes > 0
    }

    /// Why an orphaned call does not run.
    pub fn orphan_message() -> Sentence {
        sentence!(
            "Refused: the call's agent, token or tool was deleted while the call waited for approval."
        )
    }
}

/// The policy and the clock that a call is invoked under.
#[derive(Clone, Copy)]
pub struct InvokeContext<'a> {
    pub evaluator: &'a Evaluator,
    pub now: Timestamp,
    pub signing_key: Option<&'a SigningKey>,
}

impl<'a> InvokeContext<'a> {
    fn identify(self, call: &Call) -> Option<&'a Identity> {
        let context = Context { signing_key: self.signing_key, ..Context::at(self.now) };
        self.evaluator.identity_of(call, &context)
    }
}

/// The result of invoking a call, or of a person's answer to a waiting call.
#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    pub event: Event,
    /// `Allow` means that the call ran, and `Ask` that it is waiting.
    pub verdict: Verdict,
    pub summary: Sentence,
    pub output: Option<Sanitized>,
    /// The server's response. `None` if the call did not reach a server.
    pub response: Option<Response>,
}

impl ApprovalQueue {
    /// Runs or refuses the call, or queues it if it needs a person's approval.
    pub fn invoke(&mut self, call: &Call, host: InvokeContext<'_>) -> Result<Receipt, Problem> {
        let receipt = self.simulate(call, None, host)?;
        if receipt.verdict == Verdict::Ask {
            if self.waiting.len() >= limits::WAITING_CALLS {
                let message =
                    format!("{} calls are already waiting for approval", limits::WAITING_CALLS);
                return Err(Problem::new(message).help("approve or refuse some of them first"));
            }
            self.last_ticket += 1;
            let call = with_token_id(call, host.identify(call));
            let (ticket, since) = (self.last_ticket, host.now);
            self.waiting.push(Waiting { ticket, call, since, deletes: 0 });
        }
        Ok(receipt)
    }

    /// Approves or refuses a waiting call. The call is decided again, so it is refused in spite of
    /// an approval if the policy now denies it.
    pub fn answer(
        &mut self,
        ticket: u64,
        approved: bool,
        host: InvokeContext<'_>,
    ) -> Result<Receipt, Problem> {
        let position = self.waiting.iter().position(|waiting| waiting.ticket == ticket);
        let position =
            position.ok_or_else(|| Problem::new("that call was already approved or refused"))?;
        let Waiting { call, deletes, .. } = self.waiting.remove(position);
        if deletes == 0 {
            return self.simulate(&call, Some(approved), host);
        }
        let reason = Some("deleted_while_waiting".to_owned());
        let mut event = Event {
            reason,
            ..Event::of_call(&call, &call.input, None, Verdict::Deny, Some(approved), host.now)
        };
        // The event masks a token that it cannot identify. This one is the id of a deleted token and
        // not a secret, so put it back.
        event.call.iter_mut().for_each(|logged| logged.token.clone_from(&call.token));
        let summary = Waiting::orphan_message();
        Ok(Receipt { event, verdict: Verdict::Deny, summary, output: None, response: None })
    }

    /// Updates the waiting calls and the recorded runs after an edit that renames or deletes an
    /// agent, token or tool.
    pub fn follow(&mut self, edit: &NameChanges<'_>, is_undo: bool) {
        let undone = edit.reversed();
        for Waiting { call, deletes, .. } in &mut self.waiting {
            let orphans = |edit: &NameChanges<'_>| {
                let caller = call.caller().ok().flatten();
                caller.is_some_and(|it| edit.deletes_caller(it)) || edit.deletes_tool(&call.tool)
            };
            *deletes += u32::from(orphans(edit));
            *deletes = deletes.saturating_sub((is_undo && orphans(&undone)).into());
            if *deletes == 0 {
                edit.follow_call(call);
            }
        }
        let is_deleted_by = |edit: &NameChanges<'_>, run: &Run| {
            edit.deletes_caller(Caller::Agent(&run.root)) || edit.deletes_tool(&run.tool)
        };
        self.runs_of_deleted.extend(self.runs.extract_if(.., |run| is_deleted_by(edit, run)));
        for run in &mut self.runs {
            edit.follow_agent(&mut run.root);
            edit.follow_tool(&mut run.tool);
        }
        let restored =
            self.runs_of_deleted.extract_if(.., |run| is_undo && is_deleted_by(&undone, run));
        self.runs.extend(restored);
    }

    /// Admits the call and, if it may run, completes it with a simulated result.
    fn simulate(
        &mut self,
        call: &Call,
        approved: Option<bool>,
        host: InvokeContext<'_>,
    ) -> Result<Receipt, Problem> {
        let InvokeContext { evaluator, now, signing_key } = host;
        let context = Context { now, history: &self.runs, signing_key };
        let (principal, request) = (evaluator.principal(call, &context)?, context.request(call));
        let admission = admit(evaluator, principal, &request, &Options::of(call), approved)?;
        let summary = admission.summary(evaluator, &call.tool, &call.input);
        let (output, response) =
            simulated::reply(&evaluator.gate, call, &admission, &summary, approved);
        if admission.run.is_some() {
            forget_old_runs(&mut self.runs, &evaluator.gate, now);
            forget_old_runs(&mut self.runs_of_deleted, &evaluator.gate, now);
            admission.complete(&mut self.runs);
        }

        let Admission { disposition, decision, .. } = admission;
        let verdict = disposition.verdict();
        let rule = decision.rule.and_then(|id| evaluator.workspace.rule(id));
        let event = Event {
            reason: Some(decision.reason.to_string()),
            rule: decision.rule,
            rule_text: rule.map(Event::describe_rule),
            ..Event::of_call(call, &call.input, host.identify(call), verdict, approved, now)
        };
        Ok(Receipt { event, verdict, summary, output, response })
    }
}
