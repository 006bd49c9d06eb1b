//! Decides one call. Start at `pipeline.rs`. It combines the check that is specific to the tool (of a
//! command, path or URL) with the hook's answer, the mode, and rules for a whole tool, such as `Bash`.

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
