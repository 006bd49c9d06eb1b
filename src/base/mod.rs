//! TODO

pub mod budget;
pub mod call;
pub mod encoding;
pub mod explanation;
pub mod glob;
pub mod json;
pub mod limits;
pub mod names;
pub mod order;
pub mod pattern;
pub mod problem;
pub mod reason;
pub mod secrets;
pub mod sentence;
pub mod source;
pub mod text;
pub mod time;
pub mod verdict;
pub mod work;
