//! TODO

pub mod bash;
pub mod caveat;
pub mod check;
pub mod files;
pub mod named;
pub mod pipeline;
pub mod powershell;
pub mod special_paths;
pub mod trace;
pub mod web;
