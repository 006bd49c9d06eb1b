//! TODO

pub mod install;
pub mod installed;

pub use install::settings_snippet;
pub use installed::{Installed, installed};
