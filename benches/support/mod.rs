//! What the benchmarks share. Each uses a part of it.
#![allow(dead_code)]

pub mod history;
pub mod jobs;
pub mod measure;
pub mod policies;
