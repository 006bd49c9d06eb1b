//! The commands that a starter allows, and those that it asks about, for each language.

use crate::base::Table;

static STACKS: Table = Table::new(include_str!("data/stacks.txt"));

/// A language with its usual tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stack {
    Node,
    Python,
    Rust,
    Go,
}

impl Stack {
    pub const ALL: [Self; 4] = [Self::Node, Self::Python, Self::Rust, Self::Go];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::Go => "go",
        }
    }
}

/// The starts of the commands that a starter for these stacks has in `list`: `allow` or `ask`.
pub(crate) fn starter_commands(stacks: &[Stack], list: &str) -> Vec<&'static str> {
    let chosen = Stack::ALL.into_iter().filter(|stack| stacks.contains(stack));
    let rows = chosen
        .map(Stack::as_str)
        .chain(["git"])
        .filter_map(|it| STACKS.get(&format!("{it} {list}")));
    rows.flat_map(|row| row.split('|').map(str::trim)).collect()
}
