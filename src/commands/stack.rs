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
    chosen.map(Stack::as_str).chain(["git"]).flat_map(|name| row(name, list)).collect()
}

/// The starts of the commands that take the place of a rule for the whole shell.
pub(crate) fn everyday_commands() -> impl Iterator<Item = &'static str> {
    starter_commands(&Stack::ALL, "allow").into_iter().chain(row("everyday", "allow"))
}

fn row(name: &str, list: &str) -> impl Iterator<Item = &'static str> + use<> {
    STACKS.get(&format!("{name} {list}")).into_iter().flat_map(|row| row.split('|').map(str::trim))
}
