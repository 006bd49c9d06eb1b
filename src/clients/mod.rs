//! TODO

pub mod claude_code;
pub mod goal;
pub mod paths;
