//! Decides whether an AI agent's tool call runs, waits for a person, or is refused, and says why.
//!
//! The library is pure: it touches no DOM, file, clock or source of randomness.
//! Start at [`workspace::Workspace::load`] and [`decision::Evaluator::decide`].

pub mod analysis;
pub mod budget;
pub mod call;
pub mod catalog;
pub mod claude_code;
pub mod decision;
pub mod encoding;
pub mod explain;
pub mod glob;
pub mod hook;
pub mod identity;
pub mod json;
pub mod learn;
pub mod limits;
pub mod link;
pub mod order;
pub mod pattern;
pub mod policy;
pub mod problem;
pub mod secrets;
pub mod sentence;
pub mod sharing;
pub mod simulate;
pub mod text;
pub mod time;
pub mod verdict;
pub mod workspace;
