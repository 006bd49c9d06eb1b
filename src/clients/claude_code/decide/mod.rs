//! TODO

pub mod bash;
pub mod caveat;
pub mod check;
pub mod files;
pub mod named;
pub mod pipeline;
pub mod powershell;
pub mod ruling;
pub mod web;
