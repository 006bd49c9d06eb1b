//! A schema's pattern. No proof searches it, so it may do more than a rule's.

use super::groups::{Group, flatten};
use super::program::Program;
use super::{bad, check_length, javascript, parse, size};
use crate::base::Problem;

/// The largest pattern that is left to the validator, whose engine writes repeats out and gives
/// up at 10 MB.
const LARGEST_REGULAR: usize = 10_000;

pub struct SchemaPattern {
    pub engine: Engine,
    /// What it takes to hold, in the unit of [`size::expanded`].
    pub size: usize,
}

pub enum Engine {
    /// It runs in linear time, and this is its text in the syntax of the `regex` library.
    Regular(String),
    /// It has look-around, a back-reference or a long counted repeat.
    Backtracking(Program),
}

impl SchemaPattern {
    pub fn new(written: &str) -> Result<Self, Problem> {
        Self::read(written, LARGEST_REGULAR)
    }

    /// The same pattern in the form that takes the least memory, even if it is regular.
    pub fn backtracking(written: &str) -> Result<Self, Problem> {
        Self::read(written, 0)
    }

    fn read(written: &str, largest_regular: usize) -> Result<Self, Problem> {
        check_length(written)?;
        let (flat, groups) = flatten(written);
        let translated = javascript::translate(&flat).map_err(|cause| bad(written, cause))?;
        let hir = parse(written, &translated)?;
        let size = size::expanded(&hir);
        let is_regular = groups.iter().all(|group| matches!(group, Group::Capture { .. }));
        if is_regular && size <= largest_regular {
            return Ok(Self { engine: Engine::Regular(translated), size });
        }
        let program = Program::new(&hir, &groups).map_err(|cause| bad(written, cause))?;
        Ok(Self { engine: Engine::Backtracking(program), size: size::counted(&hir) })
    }
}
