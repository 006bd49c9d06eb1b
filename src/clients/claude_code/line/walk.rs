//! Walks scripts, lists and pipelines, collecting their commands and judging their layout.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::{Command, Construct, Line, StandIn, Word, lists};
use crate::shell::{
    HereDocument, ListOperator, Node, NodeKind, ParseFault, Redirect, Script, Unparsed,
};

/// Fills in a [`Line`] from the parsed tree.
pub(super) struct Walker<'a, 'l> {
    pub source: &'a str,
    pub home: &'l str,
    pub line: &'l mut Line<'a>,
    /// The number of substitutions around the current command.
    pub depth: usize,
    /// The number of loops and conditionals around the current command.
    pub branches: usize,
    /// The number of compound commands of any kind around the current command.
    compounds: usize,
    /// The variables that the line has set so far, each with its value or a stand-in for it.
    pub variables: BTreeMap<String, Result<String, StandIn>>,
}

impl<'a, 'l> Walker<'a, 'l> {
    pub(super) fn new(source: &'a str, home: &'l str, line: &'l mut Line<'a>) -> Self {
        Self { source, home, line, depth: 0, branches: 0, compounds: 0, variables: BTreeMap::new() }
    }

    pub(super) fn slice(&self, span: Range<usize>) -> &'a str {
        self.source.get(span).unwrap_or("")
    }

    pub(super) fn script(&mut self, script: &Script) {
        self.judge_layout(script);
        script.nodes.iter().for_each(|node| self.node(node));
        for document in script.skeleton.here_documents.iter().filter(|it| !it.is_quoted) {
            self.line.mark_opaque(Construct::HereDocument);
            self.inner_expansions(&document.expansions);
        }
    }

    fn judge_layout(&mut self, Script { span, skeleton, .. }: &Script) {
        let (script, text) = (self.slice(span.clone()), skeleton.text.trim_end());
        let documents = &skeleton.here_documents;
        if text.ends_with("&&") || text.ends_with('|') {
            self.line.mark_opaque(Construct::SyntaxError);
        }
        if documents.iter().any(|document| self.has_unclear_end(document)) {
            self.line.unsplittable = Some(Construct::HereDocument);
        }
        if skeleton.has_comment && (script.contains("&& #") || script.contains("|| #")) {
            self.line.mark_opaque(Construct::Comment);
        }
        let has_text_after_delimiter = |document: &HereDocument| {
            let rest = self.slice(document.word.end..span.end).trim_start_matches([' ', '\t']);
            rest.starts_with(|c| c != '\n')
        };
        if documents.iter().any(has_text_after_delimiter) {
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
            (!documents.is_empty(), Construct::HereDocument),
            (skeleton.has_comment && !text.is_empty(), Construct::Comment),
            (skeleton.has_continuation, Construct::Escape),
            (skeleton.text.contains('\n'), Construct::Newline),
            (text.ends_with(';'), Construct::TrailingSemicolon),
        ];
        if let Some((_, construct)) = found.into_iter().find(|(present, _)| *present) {
            self.line.mark_not_plain(construct);
        }
    }

    /// Returns true if the client cannot find the end of a here-document: its delimiter has more
    /// than one pair of quotes, or a line of its body looks like `EOF)`.
    pub(super) fn has_unclear_end(&self, document: &HereDocument) -> bool {
        let word = self.slice(document.word.clone());
        let looks_like_end = |line: &str| {
            let line = if word.starts_with('-') { line.trim_start_matches('\t') } else { line };
            line.strip_prefix(&document.delimiter).is_some_and(|rest| rest.contains(')'))
        };
        word.matches(['\'', '"', '\\']).count() > 2
            || self.slice(document.body.clone()).split('\n').any(looks_like_end)
    }

    /// Records the likely commands in text that did not parse, so that deny rules still see them.
    pub(super) fn unparsed(&mut self, unparsed: &Unparsed) {
        self.line.mark_opaque(Construct::SyntaxError);
        self.line.has_open_substitution |= unparsed.fault == ParseFault::OpenSubstitution;
        if unparsed.is_oversized {
            self.line.skipped.push(self.slice(unparsed.span.clone()));
        }
        unparsed.guessed_commands.iter().for_each(|span| self.push_split_at_blanks(span.clone()));
    }

    /// Records the text in `span` as one command, whose words are separated by white space.
    pub(super) fn push_split_at_blanks(&mut self, span: Range<usize>) {
        let text = self.slice(span.clone()).trim();
        let words = text.split_whitespace().map(Word::literal).collect();
        self.line.commands.push(Command {
            text: Cow::Borrowed(text),
            span,
            words,
            ..Command::default()
        });
    }

    pub(super) fn node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Command(command) => self.command(command, node.span.clone()),
            NodeKind::Pipeline { stages, pipes_stderr } => {
                if *pipes_stderr {
                    self.line.mark_not_plain(Construct::Operator);
                }
                if self.depth + self.branches > 0 {
                    self.line.mark_unsplittable(Construct::InnerPipe);
                }
                stages.iter().enumerate().for_each(|(at, stage)| self.stage(stage, at > 0));
            }
            NodeKind::List(items) => self.list(items),
            NodeKind::Compound(compound) => {
                if self.compounds == 0 {
                    self.line.groups.push(self.slice(node.span.clone()).trim());
                }
                self.compounds += 1;
                self.compound(compound, node.span.clone());
                self.compounds -= 1;
            }
            NodeKind::Empty => self.line.mark_opaque(Construct::SyntaxError),
            NodeKind::Unparsed(unparsed) => self.unparsed(unparsed),
        }
    }

    fn list(&mut self, items: &[(Node, Option<ListOperator>)]) {
        let mut before = None;
        for (node, operator) in items {
            if *operator == Some(ListOperator::Background) {
                self.line.background.push(node.span.end);
            }
            if matches!(before, Some(ListOperator::And | ListOperator::Or)) {
                self.judge_chained(node);
            }
            self.node(node);
            // An assignment after `||` may never run, so no value is certain afterwards.
            if before == Some(ListOperator::Or) && has_no_words(node) {
                self.variables.clear();
            }
            before = *operator;
        }
    }

    /// Judges a command that follows `&&`, `||` or a pipe. The line is opaque if the command has a
    /// here-document or here-string after another redirection, as in `a && cat >f <<'EOF'`.
    fn judge_chained(&mut self, node: &Node) {
        // A three-byte opener such as `<<E` has an unquoted delimiter. It is skipped here, because
        // `script` marks the line opaque for every unquoted here-document.
        let is_document = |redirect: &Redirect| {
            redirect.operator == "<<<"
                || redirect.operator == "<<" && self.written(redirect).len() > 3
        };
        if let NodeKind::Command(command) = &node.kind
            && command.redirects.iter().skip(1).any(is_document)
        {
            self.line.mark_opaque(Construct::HereDocument);
        }
    }

    /// Walks one stage of a pipeline. The client also judges the text after each pipe as a line of
    /// its own.
    fn stage(&mut self, node: &Node, after_pipe: bool) {
        if after_pipe {
            self.line.pipes.push(node.span.start);
        }
        if after_pipe && self.line.opaque.is_none() {
            self.judge_chained(node);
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
    matches!(&node.kind, NodeKind::Command(command) if command.words.is_empty())
}

/// Returns true if the `|` at this offset is a pipe with a line continuation beside it.
fn is_continued(script: &str, at: usize) -> bool {
    let (before, after) = (script.get(..at).unwrap_or(""), script.get(at + 1..).unwrap_or(""));
    let (before, after) =
        (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
    (before.ends_with("\\\n") && !after.starts_with('|'))
        || (after.starts_with("\\\n") && !before.ends_with('|'))
}

/// Returns true if a `;` joins commands, rather than ending part of a loop or conditional.
fn has_bare_semicolon(skeleton: &str) -> bool {
    skeleton.split(';').skip(1).any(|rest| {
        !matches!(
            rest.split_whitespace().next(),
            Some("then" | "else" | "elif" | "fi" | "do" | "done")
        )
    })
}
