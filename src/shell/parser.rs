//! Turns `rable`'s tree for a skeleton into our tree for the original text.

use std::ops::Range;

use rable::NodeKind as Grammar;

use super::{
    Compound, CompoundKind, Node, NodeKind, ParseFault, RawWord, Redirect, Script, SimpleCommand,
    Skeleton, Unparsed,
};
use crate::base::limits;

pub(super) struct Parser<'a> {
    pub source: &'a str,
    has_extended_globs: bool,
    /// The number of expansions around the text being parsed.
    pub depth: usize,
    /// The number of compound commands around that text, counting those of the outer scripts.
    compounds: usize,
    /// Where the current script starts in `source`.
    offset: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a str, has_extended_globs: bool) -> Self {
        Self { source, has_extended_globs, depth: 0, compounds: 0, offset: 0 }
    }

    pub(super) fn slice(&self, span: Range<usize>) -> &'a str {
        self.source.get(span).unwrap_or("")
    }

    pub(super) fn script(&mut self, span: Range<usize>) -> Script {
        self.try_script(span.clone()).unwrap_or_else(|fault| {
            let kind = NodeKind::Unparsed(Unparsed::new(self.source, span.clone(), fault));
            let nodes = vec![Node { span: span.clone(), kind }];
            Script { span, nodes, skeleton: Skeleton::default() }
        })
    }

    fn try_script(&mut self, span: Range<usize>) -> Result<Script, ParseFault> {
        if self.depth > limits::SHELL_NESTING || span.len() > limits::SHELL_BYTES {
            return Err(ParseFault::TooLarge);
        }
        let mut skeleton = Skeleton::of(self.slice(span.clone()), self.depth)?;
        let nodes = rable::parse(&skeleton.text, self.has_extended_globs)
            .map_err(|_| ParseFault::Syntax)?;
        let outer = std::mem::replace(&mut self.offset, span.start);
        let nodes = self.nodes(&nodes);
        self.offset = outer;
        for document in &mut skeleton.here_documents {
            for own in [&mut document.word, &mut document.body] {
                *own = span.start + own.start..span.start + own.end;
            }
            if !document.is_quoted {
                document.expansions = self.expansions_in(document.body.clone());
            }
        }
        Ok(Script { span, nodes, skeleton })
    }

    fn nodes(&mut self, nodes: &[rable::Node]) -> Vec<Node> {
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: &rable::Node) -> Node {
        let span = self.span(node);
        let kind = match &node.kind {
            Grammar::Command { assignments, words, redirects } => {
                // Before a simple command, `coproc` is inside its span but not among its words. The
                // clients read it as the program's name.
                let is_started = self.slice(span.clone()).starts_with("coproc")
                    && assignments.iter().chain(words).all(|it| it.span.is_empty());
                let mut at = span.start + if is_started { "coproc".len() } else { 0 };
                let keyword = is_started.then(|| self.word(span.start..at));
                NodeKind::Command(SimpleCommand {
                    assignments: self.words(assignments, redirects, &mut at),
                    words: keyword
                        .into_iter()
                        .chain(self.words(words, redirects, &mut at))
                        .collect(),
                    redirects: self.redirects(redirects),
                })
            }
            Grammar::Pipeline { commands, separators } => NodeKind::Pipeline {
                stages: self.nodes(commands),
                pipes_stderr: separators.contains(&rable::PipeSep::PipeBoth),
            },
            Grammar::List { items } => NodeKind::List(
                items.iter().map(|item| (self.node(&item.command), item.operator)).collect(),
            ),
            Grammar::Empty => NodeKind::Empty,
            _ if self.compounds == limits::SHELL_GROUPS => {
                NodeKind::Unparsed(Unparsed::new(self.source, span.clone(), ParseFault::TooLarge))
            }
            other => {
                self.compounds += 1;
                let compound = self.compound(other, span.clone());
                self.compounds -= 1;
                NodeKind::Compound(compound)
            }
        };
        Node { span, kind }
    }

    fn compound(&mut self, node: &Grammar, span: Range<usize>) -> Compound {
        use CompoundKind as Kind;
        let mut header = Vec::new();
        let (kind, children, redirects): (_, Vec<&rable::Node>, &[rable::Node]) = match node {
            Grammar::If { condition, then_body, else_body, redirects } => {
                let branches = [condition, then_body].into_iter().chain(else_body);
                (Kind::If, branches.map(Box::as_ref).collect(), redirects)
            }
            Grammar::While { condition, body, redirects }
            | Grammar::Until { condition, body, redirects } => {
                (Kind::While, vec![condition, body], redirects)
            }
            Grammar::For { var, words, body, redirects }
            | Grammar::Select { var, words, body, redirects } => {
                let mut at = self.after(self.after(span.start + "for ".len(), var), "in");
                for word in words.iter().flatten() {
                    let span = self.next_word(at, word);
                    at = span.end;
                    header.push(self.word(span));
                }
                let kind = match node {
                    Grammar::For { .. } => Kind::For { variable: var.clone() },
                    _ => Kind::Select { variable: var.clone() },
                };
                (kind, vec![body], redirects)
            }
            Grammar::ForArith { body, redirects, .. } => {
                (Kind::ArithmeticFor, vec![body], redirects)
            }
            Grammar::Case { word, patterns, redirects } => {
                let subject = self.next_word(span.start + "case".len(), word);
                let bodies = Vec::from_iter(patterns.iter().flat_map(|arm| &arm.body));
                // `rable` gives patterns no span, so they are sought between the bodies.
                let mut at = subject.end;
                header.push(self.word(subject));
                let end = redirects.first().map_or(span.end, |it| self.span(it).start);
                for body in Vec::from_iter(
                    bodies.iter().map(|it| self.span(it)).chain(std::iter::once(end..end)),
                ) {
                    let parts = self.expansions_in(at..body.start);
                    header.extend(
                        parts
                            .into_iter()
                            .map(|it| RawWord { span: it.span.clone(), parts: vec![it] }),
                    );
                    at = body.end;
                }
                (Kind::Case, bodies, redirects)
            }
            Grammar::Function { body, .. } => (Kind::Function, vec![body], &[]),
            Grammar::Subshell { body, redirects } => (Kind::Subshell, vec![body], redirects),
            Grammar::BraceGroup { body, redirects } => (Kind::BraceGroup, vec![body], redirects),
            Grammar::Coproc { command, .. } => (Kind::Coproc, vec![command], &[]),
            Grammar::Negation { pipeline } => (Kind::Negation, vec![pipeline], &[]),
            Grammar::Time { pipeline, .. } => (Kind::Time, vec![pipeline], &[]),
            Grammar::ConditionalExpr { redirects, .. } => {
                header.push(self.word(span));
                (Kind::Test, Vec::new(), redirects)
            }
            other => {
                let redirects = if let Grammar::ArithmeticCommand { redirects, .. } = other {
                    redirects.as_slice()
                } else {
                    &[]
                };
                let span = span.start..redirects.first().map_or(span.end, |it| self.span(it).start);
                header.push(RawWord { parts: self.expansions_in(span.clone()), span });
                (Kind::Arithmetic, Vec::new(), redirects)
            }
        };
        let children = children.into_iter().map(|child| self.node(child)).collect();
        Compound { kind, words: header, children, redirects: self.redirects(redirects) }
    }

    /// Parses words that have only `redirects` between them, and moves `at` to the end of the last.
    fn words(
        &mut self,
        words: &[rable::Node],
        redirects: &[rable::Node],
        at: &mut usize,
    ) -> Vec<RawWord> {
        let mut redirects = redirects.iter().filter(|it| !it.span.is_empty()).peekable();
        let parse = |word: &rable::Node| {
            // The words of `coproc`, and of `time` after a pipe, have no span.
            let span = if word.span.is_empty() {
                while let Some(redirect) =
                    redirects.next_if(|it| self.starts_by(it, self.next_word(*at, word).start))
                {
                    *at = self.span(redirect).end.max(*at);
                }
                self.next_word(*at, word)
            } else {
                self.span(word)
            };
            *at = span.end;
            self.word(span)
        };
        words.iter().map(parse).collect()
    }

    /// Whether a redirection starts at or before `at`. Its span leaves out the `2` of `2>log` and
    /// the `{name}` of `{name}>log`.
    fn starts_by(&self, redirect: &rable::Node, at: usize) -> bool {
        let Grammar::Redirect { op, varfd, .. } = &redirect.kind else { return true };
        let before = self.slice(at..self.span(redirect).start);
        match varfd {
            Some(name) => before.len() <= name.len() + "{}".len(),
            None if op.starts_with('&') => before.is_empty(),
            None => before.bytes().all(|it| it.is_ascii_digit()),
        }
    }

    fn redirects(&mut self, nodes: &[rable::Node]) -> Vec<Redirect> {
        nodes.iter().filter_map(|node| self.redirect(node)).collect()
    }

    fn redirect(&mut self, node: &rable::Node) -> Option<Redirect> {
        let Grammar::Redirect { op, target, fd, .. } = &node.kind else { return None };
        let span = self.span(node);
        let takes_number = op.contains('&') && !op.starts_with('&') || op == "<<<";
        let is_number = takes_number && skeleton_text(target).bytes().all(|it| it.is_ascii_digit());
        let target = (!is_number).then(|| self.word(self.next_word(span.start + op.len(), target)));
        // The skeleton disguises the start of a here-document as a redirection from a number.
        let written = self.slice(span.clone());
        let is_document = is_number && written.starts_with("<<") && !written.starts_with("<<<");
        let operator = if is_document { "<<" } else { op }.to_owned();
        Some(Redirect { span, operator, descriptor: *fd, target })
    }

    fn span(&self, node: &rable::Node) -> Range<usize> {
        // After a stray redirection, `rable` can end a node inside a character.
        let at = |offset: usize| self.source.floor_char_boundary(self.offset + offset);
        at(node.span.start)..at(node.span.end)
    }

    /// Finds the span of `word`, which is the first word after `at`. `rable` gives some words no
    /// span.
    fn next_word(&self, at: usize, word: &rable::Node) -> Range<usize> {
        let mut rest = self.slice(at..self.source.len()).trim_start_matches([' ', '\t']);
        while let Some(continued) = rest.strip_prefix("\\\n") {
            rest = continued.trim_start_matches([' ', '\t']);
        }
        let start = self.source.len() - rest.len();
        start..start + skeleton_text(word).len()
    }

    /// Returns the offset just past the first `text` at or after `at`.
    fn after(&self, at: usize, text: &str) -> usize {
        self.slice(at..self.source.len()).find(text).map_or(at, |found| at + found + text.len())
    }
}

fn skeleton_text(word: &rable::Node) -> &str {
    if let Grammar::Word { value, .. } = &word.kind { value } else { "" }
}

#[cfg(test)]
mod tests {
    use crate::shell::{Node, NodeKind, parse};

    /// The words of the last simple command.
    fn last_words<'a>(text: &'a str, node: &Node) -> Vec<&'a str> {
        match &node.kind {
            NodeKind::Command(it) => {
                it.words.iter().map(|word| text.get(word.span.clone()).unwrap()).collect()
            }
            NodeKind::Pipeline { stages: nodes, .. } => last_words(text, nodes.last().unwrap()),
            NodeKind::Compound(it) => last_words(text, it.children.last().unwrap()),
            other => panic!("{text}: {other:?}"),
        }
    }

    #[test]
    fn the_words_between_redirections_are_found_after_time_and_coproc() {
        let words = ["rm", "2", "10", "é", "'a b'", "$(rm a)", "{a}"];
        let redirections =
            [">z", "2>z", "> é", "2>&1", "3>&-", "2>& -", "&>z", "<<<x", "<<< 'a b'", "{fd}>z"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let mut rest = String::new();
            for _ in 0..random.usize(1..7) {
                let piece = random.choice(words.iter().chain(&redirections).collect::<Vec<_>>());
                let is_joined = piece.unwrap().starts_with(['>', '&']) && random.bool();
                rest += if is_joined { "" } else { [" ", "  ", " \\\n"][random.usize(..3)] };
                rest += piece.unwrap();
            }
            let lines = ["a | env", "a | time", "coproc"].map(|it| format!("{it} b {rest}"));
            let [usual, timed, started] =
                lines.each_ref().map(|text| last_words(text, &parse(text).nodes[0]));
            assert_eq!((&timed[1..], &started[1..]), (&usual[1..], &usual[1..]), "{rest}");
        }
    }
}
