//! Invoking calls, and answering those that wait for approval.

use leptos::prelude::*;
use toolgate::base::{Call, Problem};
use toolgate::enforce::{ApprovalQueue, InvokeContext, Receipt};

use super::Store;
use crate::browser;

type Step<'a> = &'a dyn Fn(&mut ApprovalQueue, InvokeContext) -> Result<Receipt, Problem>;

impl Store {
    pub fn invoke(self, call: &Call) {
        self.update_approvals(&|approvals, host| approvals.invoke(call, host));
    }

    pub fn answer(self, ticket: u64, is_approved: bool) {
        self.update_approvals(&|approvals, host| approvals.answer(ticket, is_approved, host));
    }

    /// Runs `step` on the approval queue, then logs and shows the receipt that it returns.
    fn update_approvals(self, step: Step<'_>) {
        let (evaluator, key) = (self.synced(), self.signing_key.get_untracked());
        let host =
            InvokeContext { evaluator: &evaluator, now: browser::now(), signing_key: key.as_ref() };
        match self.approvals.update(|approvals| step(approvals, host)) {
            Ok(receipt) => {
                self.log.update(|log| log.record(receipt.event.clone()));
                self.receipt.set(Some(receipt));
            }
            Err(problem) => self.say(problem.to_string()),
        }
    }
}
