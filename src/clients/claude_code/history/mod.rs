//! Reads Claude Code's transcripts and hook logs, and suggests rules that would have ended their
//! prompts.

mod need;
mod reader;
mod refusal;
mod suggest;

pub(crate) use need::needs;
pub(crate) use reader::Reader;
