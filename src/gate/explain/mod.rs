//! TODO

pub mod policy;
pub mod rule;
pub mod steps;
