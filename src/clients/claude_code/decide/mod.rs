//! TODO

pub(crate) mod bash;
pub(crate) mod caveat;
mod check;
mod files;
pub(crate) mod named;
mod pipeline;
pub(crate) mod powershell;
mod special_paths;
pub(crate) mod trace;
pub(crate) mod web;
