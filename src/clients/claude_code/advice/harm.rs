//! Says what harm a shell line can do.

use crate::clients::claude_code::line::Line;
use crate::commands::{Harm, harms};

/// Returns the worst harm of the line's commands.
pub(crate) fn harm_of(line: &str) -> Option<Harm> {
    Line::parse(line).commands.iter().flat_map(|command| harms(&command.as_wildcard())).min()
}
