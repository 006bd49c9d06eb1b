//! The server's gate, through the library.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod cases;
mod constraints;
mod editing;
mod following;
mod generate;
mod import;
mod invoking;
mod loading;
mod properties;
mod released;
mod schema_patterns;
mod schemas;
mod typing;

use serde_json::Value;
use toolgate::base::{Call, Timestamp};
use toolgate::decision::{Context, Decision, Evaluator};
use toolgate::workspace::Workspace;

fn now() -> Timestamp {
    "2030-01-01T00:00:00Z".parse().unwrap()
}

fn example() -> Workspace {
    Workspace::load(toolgate::enforce::EXAMPLE).unwrap()
}

fn call(call: Value) -> Call {
    Call::parse(&call.to_string()).unwrap()
}

fn decide(evaluator: &Evaluator, call: &Call) -> Decision {
    evaluator.decide(call, &Context::at(now())).unwrap()
}
