//! TODO

pub(crate) mod command_pattern;
pub(crate) mod index;
pub(crate) mod parameter;
pub(crate) mod path_characters;
mod path_glob;
pub(crate) mod path_pattern;
pub(crate) mod rule;
mod typed;
