//! Claude Code's reading of a simple command: its text, its redirections and the variables it sets.

use std::borrow::Cow;
use std::ops::Range;

use super::walk::Walker;
use super::{Command, Construct, Redirection, StandIn, Word, lists};
use crate::base::{Table, limits};
use crate::shell::{RawWord, Redirect, SimpleCommand};

impl<'a> Walker<'a, '_> {
    /// Records a command. `whole` is its span with its redirections.
    pub(super) fn command(&mut self, command: &SimpleCommand, whole: Range<usize>) {
        let SimpleCommand { assignments, words, redirects } = command;
        let spans = assignments.iter().chain(words).map(|word| word.span.clone());
        let (span, mut text) = match (spans.clone().next(), spans.clone().next_back()) {
            (Some(first), Some(last)) => {
                let is_blank = |(left, right): (Range<usize>, Range<usize>)| {
                    self.slice(left.end..right.start)
                        .trim_matches([' ', '\t', '\\', '\n'])
                        .is_empty()
                };
                // Redirections between the words are left out.
                let text = match spans.clone().zip(spans.clone().skip(1)).all(is_blank) {
                    true => Cow::Borrowed(self.slice(first.start..last.end)),
                    false => Cow::Owned(Vec::from_iter(spans.map(|it| self.slice(it))).join(" ")),
                };
                (first.start..last.end, text)
            }
            _ => (whole.clone(), Cow::Borrowed(self.slice(whole).trim())),
        };
        // A here-string stays in the text, where it keeps an exact rule from matching.
        let mut written = redirects.iter().map(|redirect| self.written(redirect));
        if let Some(here_string) = written.find(|written| written.starts_with("<<<")) {
            text = Cow::Owned(format!("{text} {here_string}"));
        }
        let declares =
            words.first().is_some_and(|it| lists::DECLARATIONS.has(self.slice(it.span.clone())));
        let (assignments, words) = (self.words(assignments, true), self.words(words, declares));
        // The client's parser fails on a lone `=`, except in the brackets of a test.
        if words.first().is_some_and(|it| it.raw != "[") && words.iter().any(|it| it.raw == "=") {
            self.line.mark_opaque(Construct::SyntaxError);
        }
        self.judge_redirect_positions(redirects, &span);
        let redirections = redirects.iter().filter_map(|it| self.redirection(it)).collect();
        self.track_variables(&assignments, &words, declares);
        self.line.commands.push(Command {
            text,
            span,
            assignments,
            words,
            redirections,
            redirected: !redirects.is_empty(),
            requoted_from: None,
        });
    }

    fn words(&mut self, words: &[RawWord], are_assignments: bool) -> Vec<Word<'a>> {
        let read = |word: &RawWord| {
            let equals = are_assignments.then(|| self.slice(word.span.clone()).find('=')).flatten();
            self.word(word, equals.map(|equals| equals + 1))
        };
        words.iter().map(read).collect()
    }

    pub(super) fn written(&self, redirect: &Redirect) -> &'a str {
        self.slice(redirect.span.clone()).trim_end()
    }

    /// The client expects redirections to come after the words, with a blank before each.
    fn judge_redirect_positions(&mut self, redirects: &[Redirect], words: &Range<usize>) {
        for redirect in redirects.iter().filter(|redirect| !redirect.span.is_empty()) {
            let (start, written) = (redirect.span.start, self.written(redirect));
            let before = self.slice(0..start).trim_end_matches(|c: char| c.is_ascii_digit());
            let after = self.slice(start + written.len()..self.source.len());
            let follows_another =
                redirects.first().is_some_and(|first| first.span != redirect.span);
            // `{name}>` sets a variable, and `>&1-` moves a descriptor. The client mistakes a
            // comment, or a redirection directly after `>&1`, for a second target.
            if before.ends_with('}')
                || written.starts_with('{')
                || (written.contains('&') && written.ends_with('-'))
                || (written.contains(">&") && after.starts_with(['<', '>']))
                || (after.starts_with(' ') && after.trim_start_matches(' ').starts_with('#'))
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

    /// Updates the known variables. `declares` is true for `export`, `local` and the like.
    fn track_variables(&mut self, assignments: &[Word<'a>], words: &[Word<'a>], declares: bool) {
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
        // An assignment in a branch may not run, so forget the variable. The size limit stops
        // `A=$A$A; A=$A$A; …` from using unbounded memory.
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

    /// Judges a redirection's form, and returns the file that it names, if any.
    pub(super) fn redirection(&mut self, redirect: &Redirect) -> Option<Redirection<'a>> {
        let (op, target) = (redirect.operator.as_str(), redirect.target.as_ref());
        let is_usual = match op {
            ">" | ">>" => redirect.descriptor <= 2,
            ">&" => target.is_none() && redirect.descriptor <= 2,
            _ => op == "<" && !self.slice(0..redirect.span.start).ends_with('0'),
        };
        let closes = target.is_some_and(|target| self.slice(target.span.clone()) == "-");
        if op.starts_with("<<") {
            self.line.mark_not_plain(Construct::HereDocument);
        } else if op == "<>" || op.ends_with('-') || closes {
            self.line.mark_opaque(Construct::Redirection);
        } else if !is_usual {
            self.line.mark_not_plain(Construct::Operator);
        }
        let target = self.word(target?, None);
        if target.filled_in && !target.raw.starts_with('"') {
            self.line.mark_opaque(Construct::Variable);
        }
        (op != "<<<").then(|| Redirection { writes: op.contains('>'), target })
    }
}

fn name_of<'w>(assignment: &Word<'w>) -> &'w str {
    assignment.raw.split(['=', '+']).next().unwrap_or("")
}
