//! TODO

pub mod need;
pub mod reader;
