//! Findings, goals, tidying and proofs.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod bad_input;
mod checklist;
mod gate;
mod reference;
mod settings;
