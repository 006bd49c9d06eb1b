//! Loops, conditionals and groups.

use std::borrow::Cow;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::walk::Walker;
use super::{Command, Construct, Word};
use crate::clients::claude_code::lists;

impl Walker<'_, '_> {
    pub(crate) fn compound(&mut self, node: &Node) {
        let (construct, opaque, inner, redirects): (_, _, Vec<&Node>, &[Node]) = match &node.kind {
            NodeKind::If { condition, then_body, else_body, redirects } => {
                let branches = [condition, then_body].into_iter().chain(else_body).map(Box::as_ref);
                (Construct::Conditional, false, branches.collect(), redirects)
            }
            NodeKind::While { condition, body, redirects }
            | NodeKind::Until { condition, body, redirects } => {
                (Construct::Loop, false, vec![condition, body], redirects)
            }
            NodeKind::For { var, words, body, redirects }
            | NodeKind::Select { var, words, body, redirects } => {
                self.variables.remove(var);
                if lists::SHELL_VARIABLES.has(var) {
                    self.line.mark_opaque(Construct::Assignment);
                }
                let mut at =
                    self.after(self.after(self.span(node).start + "for ".len(), var), "in");
                for word in words.iter().flatten() {
                    let span = self.next_word(at, word);
                    at = span.end;
                    self.word(span, Some(0));
                }
                (
                    Construct::Loop,
                    matches!(node.kind, NodeKind::Select { .. }),
                    vec![body],
                    redirects,
                )
            }
            NodeKind::ForArith { body, redirects, .. } => {
                (Construct::Loop, true, vec![body], redirects)
            }
            NodeKind::Case { word, patterns, redirects } => {
                self.word(self.next_word(self.span(node).start + "case".len(), word), None);
                (
                    Construct::Case,
                    true,
                    patterns.iter().filter_map(|arm| arm.body.as_ref()).collect(),
                    redirects,
                )
            }
            NodeKind::Function { body, .. } => (Construct::Function, true, vec![body], &[]),
            NodeKind::Subshell { body, redirects } => {
                if self.depth == 0 {
                    self.line.mark_unsplittable(Construct::Subshell);
                }
                let semicolon = |item: &ListItem| item.operator == Some(ListOperator::Semi);
                let opaque =
                    matches!(&body.kind, NodeKind::List { items } if items.iter().any(semicolon));
                (Construct::Subshell, opaque, vec![body], redirects)
            }
            NodeKind::BraceGroup { body, redirects } => {
                (Construct::Group, true, vec![body], redirects)
            }
            NodeKind::Coproc { command, .. } => (Construct::Group, true, vec![command], &[]),
            NodeKind::Negation { pipeline } => (Construct::Negation, false, vec![pipeline], &[]),
            NodeKind::Time { pipeline, .. } => return self.timed(node, pipeline),
            NodeKind::ConditionalExpr { redirects, .. } => {
                self.test(node);
                (Construct::Conditional, false, Vec::new(), redirects)
            }
            _ => {
                self.expansions_in(self.span(node));
                (Construct::Arithmetic, true, Vec::new(), &[])
            }
        };
        if opaque || !redirects.is_empty() {
            self.line.mark_opaque(construct)
        } else {
            self.line.mark_not_plain(construct)
        }
        let branches = usize::from(matches!(construct, Construct::Loop | Construct::Conditional));
        self.branches += branches;
        inner.into_iter().for_each(|node| self.node(node));
        self.branches -= branches;
        redirects.iter().for_each(|redirect| drop(self.redirection(redirect)));
    }

    /// The client takes `time` for a program, so it stays in the text of the command that follows.
    fn timed(&mut self, node: &Node, pipeline: &Node) {
        self.line.mark_not_plain(Construct::Time);
        let (start, first) = (self.span(node).start, self.line.commands.len());
        self.node(pipeline);
        let source = self.source;
        let Some(command) =
            self.line.commands.iter_mut().skip(first).min_by_key(|command| command.span.start)
        else {
            return;
        };
        let keyword = source.get(start..command.span.start).unwrap_or("");
        if keyword.split_whitespace().all(|word| matches!(word, "time" | "-p")) {
            let words =
                keyword.split_whitespace().map(Word::literal).chain(command.assignments.drain(..));
            command.words = words.chain(command.words.drain(..)).collect();
            command.text = Cow::Owned(format!("{keyword}{}", command.text));
            command.span.start = start;
        }
    }

    /// `[[ … ]]`, which rules meet as a command.
    fn test(&mut self, node: &Node) {
        let span = self.span(node);
        let text = self.slice(span.clone()).trim_end();
        self.word(span.clone(), None);
        let words = text.split_whitespace().map(Word::literal).collect();
        self.line.commands.push(Command {
            text: Cow::Borrowed(text),
            span,
            words,
            ..Command::default()
        });
    }

    /// Just past the first `text` from `at` on.
    fn after(&self, at: usize, text: &str) -> usize {
        self.slice(at..self.source.len()).find(text).map_or(at, |found| at + found + text.len())
    }
}
