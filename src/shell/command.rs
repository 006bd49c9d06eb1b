//! A simple command: its words, its redirections and the variables that it sets.

use std::borrow::Cow;
use std::ops::Range;

use rable::{Node, NodeKind};

use super::walk::Walker;
use super::{Command, Construct, Redirection, StandIn, Word};
use crate::base::{Table, limits};
use crate::clients::claude_code::lists;

impl<'a> Walker<'a, '_> {
    pub(crate) fn command(
        &mut self,
        node: &Node,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
    ) {
        let mut at = self.span(node).start;
        let place = |word: &Node| {
            let span =
                if word.span.is_empty() { self.next_word(at, word) } else { self.span(word) };
            at = span.end;
            span
        };
        let spans: Vec<Range<usize>> = assignments.iter().chain(words).map(place).collect();
        let span = match (spans.first(), spans.last()) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => self.span(node),
        };
        let declares = spans
            .get(assignments.len())
            .is_some_and(|program| lists::DECLARATIONS.has(self.slice(program.clone())));
        let read = |(at, span): (usize, &Range<usize>)| {
            let equals =
                self.slice(span.clone()).find('=').filter(|_| declares || at < assignments.len());
            self.word(span.clone(), equals.map(|equals| equals + 1))
        };
        let mut all: Vec<Word<'a>> = spans.iter().enumerate().map(read).collect();
        let (words, assignments) = (all.split_off(assignments.len()), all);
        let text = if spans.is_empty() {
            Cow::Borrowed(self.slice(span.clone()).trim())
        } else {
            self.text_of(&spans)
        };
        // A here-string stays in the text, where it keeps an exact rule from matching.
        let written = redirects.iter().map(|redirect| self.slice(self.span(redirect)).trim_end());
        let text = written
            .filter(|written| written.starts_with("<<<"))
            .take(1)
            .fold(text, |text, written| Cow::Owned(format!("{text} {written}")));
        self.note_redirect_places(redirects, &span);
        let redirections =
            redirects.iter().filter_map(|redirect| self.redirection(redirect)).collect();
        self.note_variables(&assignments, &words, declares);
        let redirected = !redirects.is_empty();
        self.line.commands.push(Command {
            text,
            span,
            assignments,
            words,
            redirections,
            redirected,
            requoted_from: None,
        });
    }

    /// The words as written, less the redirections between them.
    fn text_of(&self, spans: &[Range<usize>]) -> Cow<'a, str> {
        let is_blank = |pair: &[Range<usize>]| matches!(pair, [left, right] if self.slice(left.end..right.start).trim_matches([' ', '\t', '\\', '\n']).is_empty());
        match (spans.first(), spans.last()) {
            (Some(first), Some(last)) if spans.windows(2).all(is_blank) => {
                Cow::Borrowed(self.slice(first.start..last.end))
            }
            _ => Cow::Owned(
                spans.iter().map(|span| self.slice(span.clone())).collect::<Vec<_>>().join(" "),
            ),
        }
    }

    /// The client expects redirections after the words, and set off from them.
    fn note_redirect_places(&mut self, redirects: &[Node], words: &Range<usize>) {
        // The parser adds a redirection of its own, with no place, for `|&`.
        for redirect in redirects.iter().filter(|redirect| !redirect.span.is_empty()) {
            let start = self.span(redirect).start;
            let before = self.slice(0..start).trim_end_matches(|c: char| c.is_ascii_digit());
            let written = self.slice(self.span(redirect)).trim_end();
            let after = self.slice(start + written.len()..self.source.len());
            let follows_another =
                redirects.first().is_some_and(|first| first.span != redirect.span);
            // `{name}>` sets a variable, `>&1-` moves a descriptor, and the client takes what
            // comes straight after `>&1`, or a comment, for a second target.
            if before.ends_with('}')
                || written.starts_with('{')
                || (written.contains('&') && written.ends_with('-'))
                || (written.contains(">&") && after.starts_with(['<', '>']))
                || after
                    .strip_prefix(' ')
                    .is_some_and(|rest| rest.trim_start_matches(' ').starts_with('#'))
                || (follows_another && written.starts_with("<<<"))
            {
                self.line.mark_opaque(Construct::Redirection);
            } else if start <= words.start {
                self.line.mark_exact_only(Construct::Redirection);
            } else if start < words.end && !self.slice(start..words.end).starts_with("<<<") {
                self.line.mark_opaque(Construct::Redirection);
            } else if !before.ends_with([' ', '\t']) {
                self.line.mark_not_plain(Construct::Redirection);
            }
        }
    }

    fn note_variables(&mut self, assignments: &[Word<'a>], words: &[Word<'a>], declares: bool) {
        if declares || !assignments.is_empty() {
            self.line.mark_not_plain(Construct::Assignment);
        }
        let Some((program, arguments)) = words.split_first() else {
            let sets = |list: &Table| assignments.iter().any(|word| list.has(name_of(word)));
            let sets_shell = sets(&lists::SHELL_VARIABLES);
            if assignments.len() > 1
                || (sets_shell && !sets(&lists::VARIABLES_THAT_KEEP_FILE_CHECKS))
            {
                self.line.mark_opaque(Construct::Assignment);
            }
            if sets_shell || self.depth > 0 {
                self.line.mark_exact_only(Construct::Assignment);
            }
            if assignments.iter().any(|word| word.raw.contains("=$((")) {
                self.line.mark_exact_only(Construct::Arithmetic);
            }
            return assignments.iter().for_each(|assignment| self.assign(assignment));
        };
        let set = arguments.iter().filter(|word| declares && word.is_assignment());
        if assignments.iter().chain(set.clone()).any(|word| name_of(word) == "IFS") {
            self.line.mark_opaque(Construct::Assignment);
        }
        set.for_each(|assignment| self.assign(assignment));
        if matches!(program.raw, "read" | "unset") {
            for name in arguments.iter().map(|word| word.raw).filter(|raw| !raw.starts_with('-')) {
                if lists::SHELL_VARIABLES.has(name)
                    || (program.raw == "unset" && name.contains(['"', '\'']))
                {
                    self.line.mark_opaque(Construct::Assignment);
                }
                self.variables.insert(name.to_owned(), Err(StandIn::Variable));
            }
        }
    }

    fn assign(&mut self, assignment: &Word<'a>) {
        let Some((name, value)) = assignment.value.split_once('=') else { return };
        if value.starts_with('(') && assignment.raw.ends_with(')')
            || (value.contains('~') && !assignment.dynamic)
        {
            self.line.mark_opaque(Construct::Assignment);
        }
        // The bound keeps `A=$A$A; A=$A$A; …` from doubling without end.
        if self.branches > 0 || value.len() > limits::SHELL_VARIABLE_BYTES {
            self.variables.remove(name);
        } else {
            let value = match assignment.dynamic {
                false => Ok(value.to_owned()),
                true if value.starts_with("$(") || value.starts_with('`') => Err(StandIn::Output),
                true => Err(StandIn::Variable),
            };
            self.variables.insert(name.to_owned(), value);
        }
    }

    /// The file that a redirection names, if it names one.
    pub(crate) fn redirection(&mut self, node: &Node) -> Option<Redirection<'a>> {
        let NodeKind::Redirect { op, target, fd, .. } = &node.kind else { return None };
        let NodeKind::Word { value: masked, .. } = &target.kind else { return None };
        let is_descriptor = masked.bytes().all(|byte| byte.is_ascii_digit());
        let is_usual = match op.as_str() {
            ">" | ">>" => *fd <= 2,
            ">&" => is_descriptor && *fd <= 2,
            other => other == "<" && !self.slice(0..self.span(node).start).ends_with('0'),
        };
        match op.as_str() {
            "<<<" => self.line.mark_not_plain(Construct::HereDocument),
            _ if op == "<>" || op.ends_with('-') || masked == "-" => {
                self.line.mark_opaque(Construct::Redirection);
            }
            _ if !is_usual => self.line.mark_not_plain(Construct::Operator),
            _ => {}
        }
        if is_descriptor && (op.contains('&') && !op.starts_with('&') || op == "<<<") {
            return None;
        }
        let span = self.next_word(self.span(node).start + op.len(), target);
        let target = self.word(span, None);
        if target.filled_in && !target.raw.starts_with('"') {
            self.line.mark_opaque(Construct::Variable);
        }
        (op != "<<<").then(|| Redirection { writes: op.contains('>'), target })
    }
}

fn name_of<'w>(assignment: &Word<'w>) -> &'w str {
    assignment.raw.split(['=', '+']).next().unwrap_or("")
}
