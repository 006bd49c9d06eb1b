//! The command line, run as users run it.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod check;
mod clients;
mod docs;
mod files;
mod finishing;
mod hook;
mod importing;
mod limits;
mod proofs;
mod proposals;
mod replay;
#[cfg(unix)]
mod repository;
mod schemas;
mod secrets;
mod settings;
mod setup;
mod suggestions;
mod support;
#[cfg(unix)]
mod writing;
