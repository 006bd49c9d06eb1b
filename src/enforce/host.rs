//! What enforcement needs from the program that runs it: the clock, the disk and the log.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::links::Links;
use super::log::Event;
use crate::base::{Caller, Problem, Timestamp};
use crate::decision::Evaluator;

pub trait Host {
    fn now(&self) -> Timestamp;

    /// The policy as it is now. The same `Arc` is returned for as long as it has not changed.
    fn policy(&mut self) -> Result<Arc<Evaluator>, Problem>;

    /// The files that the tools act on, if the host runs beside them.
    fn links(&self) -> Option<&dyn Links>;

    /// The count of one root agent's calls to one tool. Nobody else can use it until it is dropped.
    fn counter(&mut self, root: &str, tool: &str) -> Result<Box<dyn Counter>, Problem>;

    fn has_log(&self) -> bool;

    fn log(&mut self, event: &Event) -> Result<(), Problem>;

    /// Tells the operator of a fault that is not the caller's.
    fn warn(&mut self, problem: &Problem);
}

/// The times of the calls that ran, in the order in which they were added.
pub trait Counter {
    fn nth_latest(&mut self, n: NonZeroU32) -> Result<Option<Timestamp>, Problem>;

    /// Adds a call. Calls from before `expired` may be forgotten.
    fn add(&mut self, at: Timestamp, expired: Timestamp) -> Result<(), Problem>;
}

/// The agent or token that the host has established as the caller.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub enum CallerId {
    Agent(String),
    Token(String),
}

impl CallerId {
    pub fn as_caller(&self) -> Caller<'_> {
        match self {
            Self::Agent(id) => Caller::Agent(id),
            Self::Token(id) => Caller::Token(id),
        }
    }
}
