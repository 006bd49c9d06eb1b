//! Invoking calls: the queue of those that wait for a person, and the record of those that ran.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::log::{Action, Event};
use super::sanitize::{Sanitized, sanitize};
use super::tools::canned_result;
use super::wire::{self, Response};
use crate::call::Call;
use crate::decision::{Context, Decision, Evaluator, Run};
use crate::explain::Traced;
use crate::identity::Identity;
use crate::identity::jwt::SigningKey;
use crate::problem::Problem;
use crate::sentence::{Sentence, sentence};
use crate::time::Timestamp;
use crate::verdict::Verdict;
use crate::{limits, secrets};

/// Runs are remembered at least this long, so that a limit set just now counts them.
const MEMORY_SECONDS: u32 = 3_600;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub waiting: Vec<Waiting>,
    pub runs: Vec<Run>,
    last_ticket: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub ticket: u64,
    pub call: Call,
    pub since: Timestamp,
}

/// The gate at one moment.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub evaluator: &'a Evaluator,
    pub now: Timestamp,
    pub signing_key: Option<&'a SigningKey>,
}

/// What came of an invocation, or of a person's answer to one.
#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    pub event: Event,
    /// `Allow` is "it ran", and `Ask` is "it waits".
    pub verdict: Verdict,
    pub summary: Sentence,
    pub output: Option<Sanitized>,
    /// Absent where nothing reached a server.
    pub response: Option<Response>,
}

impl Desk {
    pub fn invoke(&mut self, call: &Call, moment: Moment<'_>) -> Result<Receipt, Problem> {
        let receipt = self.settle(call, Action::Invoked, moment)?;
        if receipt.verdict == Verdict::Ask {
            if self.waiting.len() >= limits::WAITING_CALLS {
                let message = format!("{} calls are already waiting", limits::WAITING_CALLS);
                return Err(Problem::new(message).help("approve or refuse some first"));
            }
            self.last_ticket += 1;
            let (ticket, call) = (self.last_ticket, call.clone());
            self.waiting.push(Waiting { ticket, call, since: moment.now });
        }
        Ok(receipt)
    }

    /// An approval runs the whole decision again: it lifts an ask, and never a refusal.
    pub fn answer(
        &mut self,
        ticket: u64,
        approved: bool,
        moment: Moment<'_>,
    ) -> Result<Receipt, Problem> {
        let position = self.waiting.iter().position(|waiting| waiting.ticket == ticket);
        let position = position.ok_or_else(|| Problem::new("that call was already answered"))?;
        let Waiting { call, .. } = self.waiting.remove(position);
        self.settle(&call, if approved { Action::Approved } else { Action::Refused }, moment)
    }

    fn settle(&mut self, call: &Call, action: Action, at: Moment<'_>) -> Result<Receipt, Problem> {
        let Moment { evaluator, now, signing_key } = at;
        let context = Context { now, history: &self.runs, signing_key };
        let decision = evaluator.decide(call, &context)?;
        let identity = call.caller()?.and_then(|caller| evaluator.identify(caller, &context).ok());
        let entry = decision.gate.as_ref().and_then(|gate| evaluator.catalog.get(gate.tool?));
        let headline = Traced { evaluator, call, decision: &decision }.explain().headline;
        let (verdict, summary) = match (action, decision.verdict) {
            (Action::Refused, _) => (Verdict::Deny, sentence("Refused by a person.", &[])),
            (Action::Approved, Verdict::Ask) => {
                (Verdict::Allow, sentence("Approved by a person.", &[]))
            }
            (_, verdict) => (verdict, headline),
        };
        let input = call.input.arguments().ok().filter(|_| verdict == Verdict::Allow);
        let tool = entry.map_or(&call.tool, |entry| &entry.tool.name);
        let output = input.map(|input| sanitize(&canned_result(tool, input)));
        let refusal = wire::refusal(decision.reason, entry, &summary.to_string());
        let response = match &output {
            Some(output) => entry.map(|_| wire::result(&output.text, false)),
            None if action == Action::Refused => {
                refusal.map(|_| wire::result("A person refused this call.", true))
            }
            None => refusal,
        };
        if let (Some(_), Some(identity), Some(entry)) = (&output, identity, entry) {
            let (root, tool) = (identity.root.id.clone(), entry.full_name.clone());
            self.remember(Run { root, tool, at: call.now.unwrap_or(now) }, at);
        }
        let event =
            Event { verdict: Some(verdict), ..event(call, identity, &decision, action, now) };
        Ok(Receipt { event, verdict, summary, output, response })
    }

    fn remember(&mut self, run: Run, moment: Moment<'_>) {
        let limits = moment.evaluator.catalog.entries().iter().filter_map(|e| e.tool.rate_limit);
        let longest = limits.map(|limit| limit.seconds.get()).fold(MEMORY_SECONDS, u32::max);
        self.runs.retain(|run| run.at.plus_seconds(longest.into()) > moment.now);
        self.runs.push(run);
    }
}

fn event(
    call: &Call,
    identity: Option<&Identity>,
    decision: &Decision,
    action: Action,
    at: Timestamp,
) -> Event {
    let token = identity.and_then(|identity| identity.hops.first());
    // What is not a known token may be somebody's real credential.
    let presented = token.map_or(secrets::MASK, |token| &token.id);
    let logged = Call {
        token: call.token.as_ref().map(|_| presented.to_owned()),
        input: logged_input(call).into(),
        ..call.clone()
    };
    Event {
        at,
        action,
        agent: identity.map(|identity| identity.holder.id.clone()).or(call.agent.clone()),
        on_behalf_of: identity.filter(|_| token.is_some()).map(|identity| identity.root.id.clone()),
        call: Some(logged),
        verdict: Some(decision.verdict),
        reason: Some(decision.reason.to_string()),
        rule: decision.rule,
    }
}

/// Text in place of an object stands for input that was not kept, and is refused if tried again.
fn logged_input(call: &Call) -> Value {
    match call.input.arguments() {
        Ok(input) if input.to_string().len() > limits::LOG_BYTES / 16 => json!("too large to log"),
        Ok(input) => {
            let mut input = input.clone();
            secrets::mask_value(&mut input, &[]);
            input
        }
        Err(_) => json!("unusable"),
    }
}
