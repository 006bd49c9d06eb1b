//! Decides one call. Start at `pipeline.rs`, which weighs the tool's own check of the call against
//! the hook, the mode and the rules that name only a tool.

pub(crate) mod bash;
pub(crate) mod caveat;
mod check;
mod files;
mod named;
mod pipeline;
mod powershell;
pub(crate) mod precedence;
mod special_paths;
pub(crate) mod trace;
mod web;
