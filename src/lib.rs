//! Decides whether an AI agent's tool call runs, waits for a person, or is refused, and says why.
//!
//! The library is pure: it touches no DOM, file, clock or source of randomness.
//! Start at [`workspace::Workspace::load`] and [`decision::Evaluator::decide`].

#![warn(unreachable_pub)]
// Parts of the library exist only for clients to use.
#![cfg_attr(not(feature = "clients"), allow(unused))]

pub mod analysis;
pub mod base;
pub mod clients;
pub mod commands;
pub mod decision;
pub mod enforce;
pub mod findings;
pub mod gate;
#[cfg(feature = "clients")]
pub mod learn;
pub mod sharing;
pub mod shell;
pub mod workspace;
