//! Helpers for the benchmarks. Dead code is allowed because no benchmark uses all of them.
#![allow(dead_code)]

pub mod history;
pub mod jobs;
pub mod measure;
pub mod policies;
