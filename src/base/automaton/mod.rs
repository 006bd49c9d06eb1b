//! Small nondeterministic automata over characters, for exact questions about wildcard patterns.
//!
//! The gate's prover compiles regular expressions. These automata are built directly instead,
//! because a check of one settings file needs thousands, and their edges have costs that steer the
//! search towards natural examples.

mod refine;
mod search;

use std::sync::Arc;

pub(crate) use refine::{Unblocked, find_unblocked};
pub(crate) use search::{FILLER, Search, find};

pub(crate) type State = usize;

/// The characters that an edge reads.
#[derive(Clone, Debug)]
pub(crate) enum Chars {
    One(char),
    AnyOf(&'static str),
    Except(&'static str),
    /// Inclusive ranges.
    Ranges(Arc<[(char, char)]>),
}

impl Chars {
    pub(crate) const ANY: Self = Self::Except("");

    fn contains(&self, c: char) -> bool {
        match self {
            Self::One(only) => *only == c,
            Self::AnyOf(members) => members.contains(c),
            Self::Except(others) => !others.contains(c),
            Self::Ranges(ranges) => ranges.iter().any(|&(low, high)| (low..=high).contains(&c)),
        }
    }
}

#[derive(Clone, Debug)]
enum Label {
    Read(Chars),
    /// Reads nothing. The character, such as a quote, is added to the written form of an example.
    Skip(Option<char>),
}

#[derive(Clone, Debug)]
struct Edge {
    label: Label,
    to: State,
    cost: u32,
}

#[derive(Clone, Debug, Default)]
struct Node {
    edges: Vec<Edge>,
    accepts: bool,
}

/// A set of texts. The default is the empty set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Automaton {
    nodes: Vec<Node>,
    starts: Vec<State>,
}

impl Automaton {
    pub(crate) fn state(&mut self) -> State {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// Adds a state in which a text may start.
    pub(crate) fn start(&mut self) -> State {
        let state = self.state();
        self.starts.push(state);
        state
    }

    pub(crate) fn accept(&mut self, state: State) {
        self.nodes.get_mut(state).into_iter().for_each(|node| node.accepts = true);
    }

    pub(crate) fn read(&mut self, from: State, chars: Chars, to: State, cost: u32) {
        self.connect(from, Edge { label: Label::Read(chars), to, cost });
    }

    /// Adds an edge that reads nothing. `written` appears only in an example's written form.
    pub(crate) fn skip(&mut self, from: State, written: Option<char>, to: State, cost: u32) {
        self.connect(from, Edge { label: Label::Skip(written), to, cost });
    }

    /// Adds an edge to a new state, and returns that state.
    pub(crate) fn then(&mut self, from: State, chars: Chars, cost: u32) -> State {
        let to = self.state();
        self.read(from, chars, to, cost);
        to
    }

    /// Returns a new state that is reached from `from` by any number of these characters.
    pub(crate) fn repeat(&mut self, from: State, chars: Chars) -> State {
        let to = self.state();
        self.skip(from, None, to, 0);
        self.read(to, chars, to, 1);
        to
    }

    /// Returns a new state that is reached from `from` by this text.
    pub(crate) fn text(&mut self, from: State, text: &str) -> State {
        text.chars().fold(from, |state, c| self.then(state, Chars::One(c), 0))
    }

    /// Adds exactly this text to the set.
    pub(crate) fn include_text(&mut self, text: &str) {
        let start = self.start();
        let end = self.text(start, text);
        self.accept(end);
    }

    /// Adds every text of `other` to the set.
    pub(crate) fn include(&mut self, mut other: Self) {
        let offset = self.nodes.len();
        other.nodes.iter_mut().flat_map(|node| &mut node.edges).for_each(|it| it.to += offset);
        self.starts.extend(other.starts.iter().map(|start| start + offset));
        self.nodes.append(&mut other.nodes);
    }

    /// The texts that may follow `prefix`.
    pub(crate) fn after(self, prefix: &str) -> Self {
        Self { starts: self.states_after(prefix), ..self }
    }

    /// Whether any state accepts. If none does, the set is empty.
    pub(crate) fn has_end(&self) -> bool {
        self.nodes.iter().any(|node| node.accepts)
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.states_after(text).into_iter().any(|state| self.accepts(state))
    }

    fn connect(&mut self, from: State, edge: Edge) {
        if let Some(node) = self.nodes.get_mut(from) {
            node.edges.push(edge);
        }
    }

    fn edges(&self, state: State) -> &[Edge] {
        self.nodes.get(state).map_or(&[], |node| &node.edges)
    }

    fn accepts(&self, state: State) -> bool {
        self.nodes.get(state).is_some_and(|node| node.accepts)
    }

    /// The shortest start of the text that leads to no state, so that no accepted text starts with it.
    pub(crate) fn dead_end<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut states = self.states_after("");
        let (at, last) = text.char_indices().find(|(_, c)| {
            states = self.step(&states, *c);
            states.is_empty()
        })?;
        text.get(..at + last.len_utf8())
    }

    fn states_after(&self, text: &str) -> Vec<State> {
        text.chars().fold(self.with_skips(self.starts.clone()), |states, c| self.step(&states, c))
    }

    fn step(&self, states: &[State], c: char) -> Vec<State> {
        let mut next = Vec::new();
        for edge in states.iter().flat_map(|&state| self.edges(state)) {
            if matches!(&edge.label, Label::Read(it) if it.contains(c)) && !next.contains(&edge.to)
            {
                next.push(edge.to);
            }
        }
        self.with_skips(next)
    }

    /// Adds the states that can be reached without reading.
    fn with_skips(&self, mut states: Vec<State>) -> Vec<State> {
        let mut done = 0;
        while let Some(&state) = states.get(done) {
            for edge in self.edges(state) {
                if matches!(edge.label, Label::Skip(_)) && !states.contains(&edge.to) {
                    states.push(edge.to);
                }
            }
            done += 1;
        }
        states
    }
}
