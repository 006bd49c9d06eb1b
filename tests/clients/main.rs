//! Tests the models of Codex and opencode against recordings of the real clients, and the analyses
//! that are built on them.
#![cfg(test)]

mod recorded;
