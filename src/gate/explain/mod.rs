//! The gate's decisions and rules as sentences.

pub mod policy;
pub mod rule;
mod steps;

use super::{Gate, GateTrace};
use crate::base::Input;

/// The gate's trace of a call, with what is needed to put it into words.
#[derive(Clone, Copy)]
pub struct TracedGate<'a> {
    pub gate: &'a Gate,
    pub trace: &'a GateTrace,
    pub tool: &'a str,
    pub input: &'a Input,
}
