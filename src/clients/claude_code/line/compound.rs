//! Claude Code's treatment of loops, conditionals and groups.

use std::borrow::Cow;
use std::ops::Range;

use super::walk::Walker;
use super::{Construct, Word, lists};
use crate::shell::{Compound, CompoundKind, ListOperator, Node, NodeKind};

impl Walker<'_, '_> {
    pub(super) fn compound(&mut self, compound: &Compound, span: Range<usize>) {
        let Compound { kind, words, children, redirects } = compound;
        let (construct, is_opaque) = match kind {
            CompoundKind::If | CompoundKind::Test => (Construct::Conditional, false),
            CompoundKind::While | CompoundKind::For { .. } => (Construct::Loop, false),
            CompoundKind::Select { .. } | CompoundKind::ArithmeticFor => (Construct::Loop, true),
            CompoundKind::Case => (Construct::Case, true),
            CompoundKind::Function => (Construct::Function, true),
            CompoundKind::Subshell => (Construct::Subshell, children.iter().any(has_semicolon)),
            CompoundKind::BraceGroup | CompoundKind::Coproc => (Construct::Group, true),
            CompoundKind::Negation => (Construct::Negation, false),
            CompoundKind::Arithmetic => (Construct::Arithmetic, true),
            CompoundKind::Time => return self.timed(children, span.start),
        };
        match kind {
            CompoundKind::For { variable } | CompoundKind::Select { variable } => {
                self.variables.remove(variable);
                if lists::SHELL_VARIABLES.has(variable) {
                    self.line.mark_opaque(Construct::Assignment);
                }
                words.iter().for_each(|word| drop(self.word(word, Some(0))));
            }
            CompoundKind::Subshell if self.depth == 0 => self.line.mark_unsplittable(construct),
            CompoundKind::Arithmetic => {
                words.iter().for_each(|it| self.inner_expansions(&it.parts))
            }
            _ => words.iter().for_each(|word| drop(self.word(word, None))),
        }
        // Rules are matched against `[[ … ]]` as if it were a command.
        if *kind == CompoundKind::Test {
            self.push_split_at_blanks(span);
        }
        if is_opaque || !redirects.is_empty() {
            self.line.mark_opaque(construct)
        } else {
            self.line.mark_not_plain(construct)
        }
        let branches = usize::from(matches!(construct, Construct::Loop | Construct::Conditional));
        self.branches += branches;
        children.iter().for_each(|node| self.node(node));
        self.branches -= branches;
        redirects.iter().for_each(|redirect| drop(self.redirection(redirect)));
    }

    /// The client treats `time` as a program, so the word stays in the text of the next command.
    fn timed(&mut self, children: &[Node], start: usize) {
        self.line.mark_not_plain(Construct::Time);
        let first = self.line.commands.len();
        children.iter().for_each(|node| self.node(node));
        let timed = self.line.commands.iter_mut().skip(first);
        let Some(command) = timed.min_by_key(|command| command.span.start) else { return };
        let keyword = self.source.get(start..command.span.start).unwrap_or("");
        if keyword.split_whitespace().all(|word| matches!(word, "time" | "-p")) {
            let words =
                keyword.split_whitespace().map(Word::literal).chain(command.assignments.drain(..));
            command.words = words.chain(command.words.drain(..)).collect();
            command.text = Cow::Owned(format!("{keyword}{}", command.text));
            command.span.start = start;
        }
    }
}

fn has_semicolon(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::List(items) if items.iter().any(|it| it.1 == Some(ListOperator::Semi)))
}
