//! Visits everything in a line, however deeply it is nested.

use std::ops::Range;

use super::{
    Compound, Node, NodeKind, ParseFault, RawWord, Redirect, Script, SimpleCommand, WordPart,
    WordPartKind,
};

pub enum Visited<'a> {
    /// The whole line, or the inside of a substitution.
    Script(&'a Script),
    /// A command, with the script that it is directly in.
    Command(&'a Range<usize>, &'a SimpleCommand, &'a Script),
    Compound(&'a Compound, &'a Script),
    /// The place of a command that is missing.
    Empty,
    Part(&'a WordPart),
    Unparsed(ParseFault),
}

type Visitor<'v, 'a> = &'v mut dyn FnMut(Visited<'a>);

impl Script {
    /// Visits each command before the substitutions in it.
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        visit(Visited::Script(self));
        self.nodes.iter().for_each(|node| self.walk_node(node, visit));
        self.skeleton.here_documents.iter().for_each(|it| walk_parts(&it.expansions, visit));
    }

    fn walk_node<'a>(&'a self, node: &'a Node, visit: Visitor<'_, 'a>) {
        match &node.kind {
            NodeKind::Command(command) => {
                visit(Visited::Command(&node.span, command, self));
                walk_words(&command.assignments, &[], visit);
                walk_words(&command.words, &command.redirects, visit);
            }
            NodeKind::Pipeline { stages, .. } => {
                stages.iter().for_each(|it| self.walk_node(it, visit))
            }
            NodeKind::List(items) => items.iter().for_each(|it| self.walk_node(&it.0, visit)),
            NodeKind::Compound(compound) => {
                compound.children.iter().for_each(|it| self.walk_node(it, visit));
                visit(Visited::Compound(compound, self));
                walk_words(&compound.words, &compound.redirects, visit);
            }
            NodeKind::Empty => visit(Visited::Empty),
            NodeKind::Unparsed(unparsed) => visit(Visited::Unparsed(unparsed.fault)),
        }
    }
}

fn walk_words<'a>(words: &'a [RawWord], redirects: &'a [Redirect], visit: Visitor<'_, 'a>) {
    let targets = redirects.iter().flat_map(|it| &it.target);
    words.iter().chain(targets).for_each(|word| walk_parts(&word.parts, visit));
}

fn walk_parts<'a>(parts: &'a [WordPart], visit: Visitor<'_, 'a>) {
    use WordPartKind as Kind;
    for part in parts {
        visit(Visited::Part(part));
        match &part.kind {
            Kind::DoubleQuotes(inner) | Kind::Parameter(inner) | Kind::Arithmetic(inner) => {
                walk_parts(inner, visit)
            }
            Kind::CommandSubstitution(script) | Kind::ProcessSubstitution(script) => {
                script.walk(visit)
            }
            Kind::Unparsed(unparsed) => visit(Visited::Unparsed(unparsed.fault)),
            _ => {}
        }
    }
}

/// Where the keyword `time` starts, if it stands directly before the command at this offset.
pub fn time_before(line: &str, command: usize) -> Option<usize> {
    let blanks = [' ', '\t'];
    let before = line.get(..command)?.trim_end_matches(blanks);
    Some(
        before
            .strip_suffix("-p")
            .unwrap_or(before)
            .trim_end_matches(blanks)
            .strip_suffix("time")?
            .len(),
    )
}

impl WordPart {
    /// Whether this is a single quote that is never closed, which the parser tolerates.
    pub fn is_unclosed(&self, line: &str) -> bool {
        let inside = line.get(self.span.start + 1..self.span.end);
        matches!(self.kind, WordPartKind::SingleQuotes)
            && !inside.is_some_and(|it| it.ends_with('\''))
    }
}
