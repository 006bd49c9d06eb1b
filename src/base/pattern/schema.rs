//! Patterns in JSON Schemas. Proofs do not depend on them, so unlike the patterns in rules they may
//! use look-around and back-references.

use super::groups::{Group, flatten};
use super::program::Program;
use super::{check_length, javascript, parse, problem_with, size};
use crate::base::Problem;

/// The size of the largest pattern that is left to the schema validator. The validator's regex
/// engine expands repeats, and fails if the compiled pattern exceeds 10 MB.
const LARGEST_REGULAR: usize = 10_000;

pub(crate) struct SchemaPattern {
    pub engine: Engine,
    /// The memory that the pattern needs, in the unit of [`size::expanded`].
    pub size: usize,
}

pub(crate) enum Engine {
    /// The pattern runs in linear time. This is its text in the syntax of the `regex` crate.
    Regular(String),
    /// The pattern has look-around or a back-reference, or would take too much memory in the
    /// linear-time engine.
    Backtracking(Program),
}

impl SchemaPattern {
    pub(crate) fn new(written: &str) -> Result<Self, Problem> {
        Self::read(written, LARGEST_REGULAR)
    }

    /// Compiles a pattern for the backtracking engine, even if it could run in linear time. This
    /// saves memory, because that engine does not expand repeats.
    pub(crate) fn backtracking(written: &str) -> Result<Self, Problem> {
        Self::read(written, 0)
    }

    fn read(written: &str, largest_regular: usize) -> Result<Self, Problem> {
        check_length(written)?;
        let (flat, groups) = flatten(written);
        let translated =
            javascript::translate(&flat).map_err(|cause| problem_with(written, cause))?;
        let hir = parse(written, &translated)?;
        let size = size::expanded(&hir);
        let is_regular = groups.iter().all(|group| matches!(group, Group::Capture { .. }));
        if is_regular && size <= largest_regular {
            return Ok(Self { engine: Engine::Regular(translated), size });
        }
        let program = Program::new(&hir, &groups).map_err(|cause| problem_with(written, cause))?;
        Ok(Self { engine: Engine::Backtracking(program), size: size::counted(&hir) })
    }
}
