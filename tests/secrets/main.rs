//! The detector of credentials, and the masked copies that are exported and shared.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod detector;
mod sharing;
