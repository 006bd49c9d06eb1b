//! TODO

pub mod command_pattern;
pub mod index;
pub mod parameter;
pub mod path_characters;
pub mod path_glob;
pub mod path_pattern;
pub mod rule;
pub mod typed;
