//! Walks the parser's tree, collecting commands and noting the syntax around them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rable::{ListItem, ListOperator, Node, NodeKind, PipeSep};

use super::pieces::is_separator;
use super::skeleton::{Fault, Skeleton};
use super::{Command, Construct, Line, StandIn, Word};
use crate::base::limits;
use crate::clients::claude_code::lists;

pub(crate) struct Walker<'a, 'l> {
    pub source: &'a str,
    pub home: &'l str,
    pub line: &'l mut Line<'a>,
    /// Substitutions around the script being walked.
    pub depth: usize,
    /// Loops and conditionals around the command being walked.
    pub branches: usize,
    /// The variables that the line has set: to this text, or to what only running it would tell.
    pub variables: BTreeMap<String, Result<String, StandIn>>,
    /// Groups of every kind around it, in this script and those that it is nested in.
    groups: usize,
    /// Where the script starts in the source.
    offset: usize,
}

impl<'a, 'l> Walker<'a, 'l> {
    pub(crate) fn new(source: &'a str, home: &'l str, line: &'l mut Line<'a>) -> Self {
        Self {
            source,
            home,
            line,
            depth: 0,
            branches: 0,
            groups: 0,
            variables: BTreeMap::new(),
            offset: 0,
        }
    }

    pub(crate) fn slice(&self, span: Range<usize>) -> &'a str {
        self.source.get(span).unwrap_or("")
    }

    pub(crate) fn script(&mut self, span: Range<usize>) {
        if self.depth > limits::SHELL_NESTING || span.len() > limits::SHELL_BYTES {
            return self.give_up(span);
        }
        let skeleton = match Skeleton::of(self.slice(span.clone()), self.depth) {
            Ok(skeleton) => skeleton,
            Err(Fault::Syntax) => return self.salvage(span),
            Err(Fault::OpenSubstitution) => {
                self.line.has_open_substitution = true;
                return self.salvage(span);
            }
            Err(Fault::TooLarge) => return self.give_up(span),
        };
        let Ok(nodes) = rable::parse(&skeleton.text, false) else { return self.salvage(span) };
        self.note_layout(&skeleton, self.slice(span.clone()));
        let outer = std::mem::replace(&mut self.offset, span.start);
        nodes.iter().for_each(|node| self.node(node));
        self.offset = outer;
        for document in skeleton.here_documents.iter().filter(|document| !document.quoted) {
            self.line.mark_opaque(Construct::HereDocument);
            self.expansions_in(span.start + document.body.start..span.start + document.body.end);
        }
    }

    fn note_layout(&mut self, skeleton: &Skeleton, script: &str) {
        let text = skeleton.text.trim_end();
        if text.ends_with("&&") || text.ends_with('|') {
            self.line.mark_opaque(Construct::SyntaxError);
        }
        if skeleton.has_unclear_delimiter {
            self.line.unsplittable = Some(Construct::HereDocument);
        }
        if skeleton.has_comment && ["&& #", "|| #"].iter().any(|operator| script.contains(operator))
        {
            self.line.mark_opaque(Construct::Comment);
        }
        if skeleton.has_text_after_delimiter {
            self.line.mark_opaque(Construct::HereDocument);
        }
        if self.depth > 0 && (skeleton.has_comment || has_bare_semicolon(text)) {
            self.line.mark_opaque(Construct::Substitution);
        }
        if skeleton.has_continuation
            && text.match_indices('|').any(|(at, _)| is_continued(script, at))
        {
            self.line.mark_unsplittable(Construct::InnerPipe);
        }
        let found = [
            (!skeleton.here_documents.is_empty(), Construct::HereDocument),
            (skeleton.has_comment && !text.is_empty(), Construct::Comment),
            (skeleton.has_continuation, Construct::Escape),
            (skeleton.text.contains('\n'), Construct::Newline),
            (text.ends_with(';'), Construct::TrailingSemicolon),
        ];
        if let Some((_, construct)) = found.into_iter().find(|(present, _)| *present) {
            self.line.mark_not_plain(construct);
        }
    }

    pub(crate) fn substitution(&mut self, span: Range<usize>, opaque: bool) {
        self.line.mark_not_plain(Construct::Substitution);
        if opaque {
            self.line.mark_opaque(Construct::Substitution);
        }
        self.depth += 1;
        self.script(span);
        self.depth -= 1;
    }

    pub(crate) fn give_up(&mut self, span: Range<usize>) {
        let text = self.slice(span.clone());
        self.line.skipped.push(text);
        self.line.mark_opaque(Construct::SyntaxError);
        // With no separator to cut it at, this is the only form in which rules can meet it.
        if !text.contains(is_separator) {
            self.salvage(span);
        }
    }

    /// Splits what cannot be parsed at its operators, so that deny rules still see its commands.
    fn salvage(&mut self, span: Range<usize>) {
        self.line.mark_opaque(Construct::SyntaxError);
        let mut start = span.start;
        let pieces = self.slice(span.clone()).split(is_separator);
        if pieces.clone().nth(limits::SHELL_OPERATORS).is_some() {
            return self.give_up(span);
        }
        for piece in pieces {
            let words: Vec<Word<'a>> = piece.split_whitespace().map(Word::literal).collect();
            if !words.is_empty() {
                let (text, span) = (Cow::Borrowed(piece.trim()), start..start + piece.len());
                self.line.commands.push(Command { text, span, words, ..Command::default() });
            }
            start += piece.len() + 1;
        }
    }

    pub(crate) fn span(&self, node: &Node) -> Range<usize> {
        // After a stray redirection, the parser can end a node inside a character.
        let at = |offset: usize| self.source.floor_char_boundary(self.offset + offset);
        at(node.span.start)..at(node.span.end)
    }

    /// The span of the word that comes next after `at`, for the words that the parser gives none.
    pub(crate) fn next_word(&self, at: usize, word: &Node) -> Range<usize> {
        let mut rest = self.slice(at..self.source.len()).trim_start_matches([' ', '\t']);
        while let Some(continued) = rest.strip_prefix("\\\n") {
            rest = continued.trim_start_matches([' ', '\t']);
        }
        let start = self.source.len() - rest.len();
        let length = if let NodeKind::Word { value, .. } = &word.kind { value.len() } else { 0 };
        start..start + length
    }

    pub(crate) fn node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.command(node, assignments, words, redirects)
            }
            NodeKind::Pipeline { commands, separators } => {
                if separators.contains(&PipeSep::PipeBoth) {
                    self.line.mark_not_plain(Construct::Operator);
                }
                if self.depth + self.branches > 0 {
                    self.line.mark_unsplittable(Construct::InnerPipe);
                }
                commands.iter().enumerate().for_each(|(at, command)| self.stage(command, at > 0));
            }
            NodeKind::List { items } => self.list(items),
            NodeKind::Empty => self.line.mark_opaque(Construct::SyntaxError),
            _ if self.groups == limits::SHELL_GROUPS => self.give_up(self.span(node)),
            _ => {
                if self.groups == 0 {
                    let text = self.slice(self.span(node)).trim();
                    self.line.groups.push(text);
                }
                self.groups += 1;
                self.compound(node);
                self.groups -= 1;
            }
        }
    }

    fn list(&mut self, items: &[ListItem]) {
        let mut before = None;
        for ListItem { command, operator } in items {
            if *operator == Some(ListOperator::Background) {
                self.line.background.push(self.span(command).end);
            }
            if matches!(before, Some(ListOperator::And | ListOperator::Or)) {
                self.note_chained(command);
            }
            self.node(command);
            // What is set after `||` may never have been.
            if before == Some(ListOperator::Or) && has_no_words(command) {
                self.variables.clear();
            }
            before = *operator;
        }
    }

    /// After `&&`, `||` or a pipe, the client's parser loses a here-document that follows another redirection.
    fn note_chained(&mut self, node: &Node) {
        let is_document =
            |node: &Node| matches!(&node.kind, NodeKind::Redirect { op, .. } if op == "<<<");
        if let NodeKind::Command { redirects, .. } = &node.kind
            && redirects.iter().skip(1).any(is_document)
        {
            self.line.mark_opaque(Construct::HereDocument);
        }
    }

    /// One stage of a pipeline. The client also judges what follows each pipe as a line of its own.
    fn stage(&mut self, node: &Node, after_pipe: bool) {
        if after_pipe {
            self.line.pipes.push(self.span(node).start);
        }
        if after_pipe && self.line.opaque.is_none() {
            self.note_chained(node);
            if self.variables.keys().any(|name| lists::SHELL_VARIABLES.has(name)) {
                self.line.mark_exact_only(Construct::Assignment);
            }
            self.variables.retain(|_, value| value.is_ok());
        }
        if has_no_words(node) {
            self.line.mark_unsplittable(Construct::Assignment);
        }
        self.node(node);
    }
}

fn has_no_words(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Command { words, .. } if words.is_empty())
}

/// Whether the `|` at this place is a pipe with a line continuation beside it.
fn is_continued(script: &str, at: usize) -> bool {
    let (before, after) = (script.get(..at).unwrap_or(""), script.get(at + 1..).unwrap_or(""));
    let (before, after) =
        (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    (before.ends_with("\\\n") && !after.starts_with('|'))
        || (after.starts_with("\\\n") && !before.ends_with('|'))
}

/// Whether a `;` joins commands, rather than ending part of a loop or conditional.
fn has_bare_semicolon(skeleton: &str) -> bool {
    skeleton.split(';').skip(1).any(|rest| {
        !matches!(
            rest.split_whitespace().next(),
            Some("then" | "else" | "elif" | "fi" | "do" | "done")
        )
    })
}
