//! Permission rules: their grammar, the patterns in their specifiers, and an index for matching.

pub(crate) mod command_pattern;
pub(crate) mod domain;
pub(crate) mod index;
pub(crate) mod parameter;
pub(crate) mod path_pattern;
pub(crate) mod rule;
mod typed;
