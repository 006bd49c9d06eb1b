//! Searches what an allow rule, or a client's default, lets run.

use std::cell::RefCell;
use std::sync::Arc;

use super::Model;
use crate::base::{Call, Verdict, Work};
use crate::clients::Ruling;
use crate::commands::{
    self, Forbidden, Form, Outcome, Program, Reply, Spelling, Start, Wildcard, other_spellings,
};

/// The most everyday commands that take the place of a rule for one program.
const MOST_REPLACEMENTS: usize = 24;

/// Commands that run without a prompt unless another rule stops them.
pub(crate) struct Allowance {
    /// `None` for the client's default.
    pub rule: Option<usize>,
    pub pattern: Wildcard,
    starts: Vec<Start>,
}

/// A forbidden form that an allowance admits, or that it could not be proved to keep out.
pub(super) struct Opening<'a> {
    pub form: Arc<Form>,
    pub start: &'a Start,
    pub spelling: Spelling,
    pub is_confirmed: bool,
}

/// What a search counts as getting through.
#[derive(Clone, Copy)]
pub(super) struct Searcher<'a> {
    pub model: &'a dyn Model,
    /// A command that runs inside the sandbox counts as stopped.
    pub trusts_sandbox: bool,
    /// A rule counts as stopping a command even if other quotes would get past it.
    pub trusts_text: bool,
    pub work: &'a Work,
}

impl Allowance {
    pub(crate) fn new(rule: Option<usize>, pattern: Wildcard) -> Self {
        let mut starts = Start::all(&pattern);
        starts.extend(with_other_program(&pattern).iter().flat_map(Start::all));
        Self { rule, starts, pattern }
    }

    pub(super) fn candidates<'a>(
        &'a self,
        forbidden: &'a Forbidden,
    ) -> impl Iterator<Item = (Arc<Form>, &'a Start)> {
        let starts = self.starts.iter().filter(|start| start.is_possible());
        starts.flat_map(|start| {
            forbidden.at(start).into_iter().filter(|it| !it.is_cmdlet()).map(move |it| (it, start))
        })
    }

    /// Whether this is a wildcard for a program that the known commands lack.
    pub(super) fn is_unassessed(&self) -> bool {
        let innermost = self.starts.iter().rfind(|start| !start.is_guess).or(self.starts.last());
        innermost.is_some_and(|it| !it.rest.is_exact() && it.programs().is_empty())
    }

    /// Whether a program behind the first one is known, as `tsc` is in `npx tsc`.
    pub(super) fn has_known_inner_program(&self) -> bool {
        self.starts.iter().skip(1).any(|it| !it.is_guess && !it.programs().is_empty())
    }

    /// Whether the pattern itself admits nothing forbidden, and no serious harm that it does not
    /// spell out, whatever the other rules are.
    pub(super) fn is_harmless(&self, forbidden: &[&Forbidden], work: &Work) -> bool {
        let serious = Forbidden::in_catalog(|form| form.effect.harm().is_some() && !form.is_minor);
        let is_absent = |forbidden: &Forbidden, (form, start): &(Arc<Form>, &Start)| {
            form.search(start, &forbidden.exceptions, &|_| Reply::Runs, work) == Outcome::Never
        };
        let is_expected = |(form, start): &(Arc<Form>, &Start)| {
            !form.carries_commands() && form.is_named_by(start)
        };
        forbidden
            .iter()
            .all(|forbidden| self.candidates(forbidden).all(|it| is_absent(forbidden, &it)))
            && self.candidates(&serious).all(|it| is_expected(&it) || is_absent(&serious, &it))
    }

    /// Harmless patterns for the everyday work that this one covers.
    pub(super) fn narrowed(&self, forbidden: &[&Forbidden], work: &Work) -> Vec<Wildcard> {
        let mut candidates = Vec::new();
        if self.pattern.text == "*" {
            candidates.extend(
                commands::everyday_commands()
                    .flat_map(|it| [Wildcard::starting_with(it), Wildcard::exactly(it)]),
            );
        }
        for start in self.starts.iter().filter(|it| !it.is_guess && !it.name().starts_with('*')) {
            let whole = |words: &str| format!("{}{words}", start.before);
            let starts = start.programs().into_iter().flat_map(Program::everyday_starts);
            candidates.extend(starts.map(|it| Wildcard::starting_with(&whole(it))));
        }
        let stem = self.pattern.head().trim_end();
        // A star that is joined to a word was most likely meant for the arguments after it.
        let is_joined =
            self.pattern.text == format!("{stem}*") && stem.ends_with(char::is_alphanumeric);
        candidates.splice(..0, is_joined.then(|| Wildcard::starting_with(stem)));
        let is_everyday = commands::is_ordinary(stem) || commands::is_routine(stem);
        candidates.extend(Some(Wildcard::exactly(stem)).filter(|_| {
            is_everyday && stem.rsplit_once(' ').is_some_and(|it| !it.1.starts_with('-'))
        }));
        let is_about_all = |line: &&str| line.ends_with(" ./...") || line.ends_with(" .");
        let whole_project =
            Program::named(commands::first_word(stem)).into_iter().flat_map(Program::ordinary);
        candidates.extend(whole_project.filter(is_about_all).map(Wildcard::exactly));
        let mut kept: Vec<Wildcard> = Vec::new();
        for candidate in
            candidates.into_iter().filter(|it| *it != self.pattern && self.pattern.includes(it))
        {
            let has_room = kept.len() < MOST_REPLACEMENTS || self.pattern.text == "*";
            let is_new = !kept.iter().any(|it| it.includes(&candidate));
            if has_room && is_new && Self::new(None, candidate.clone()).is_harmless(forbidden, work)
            {
                kept.retain(|it| !candidate.includes(it));
                kept.push(candidate);
            }
        }
        kept
    }
}

impl Searcher<'_> {
    pub(super) fn lets_through(&self, ruling: &Ruling) -> bool {
        ruling.outcome.verdict() == Verdict::Allow
            && !(self.trusts_sandbox && ruling.sandboxed == Some(true))
    }

    fn ruling(&self, line: &str) -> Ruling {
        self.model.decide(Call::bash(line).action())
    }

    pub(super) fn openings<'b>(
        &'b self,
        allowance: &'b Allowance,
        forbidden: &'b Forbidden,
    ) -> impl Iterator<Item = Opening<'b>> {
        allowance
            .candidates(forbidden)
            .filter_map(|(form, start)| self.search(allowance, forbidden, form, start))
    }

    pub(super) fn search<'b>(
        &self,
        allowance: &Allowance,
        forbidden: &Forbidden,
        form: Arc<Form>,
        start: &'b Start,
    ) -> Option<Opening<'b>> {
        // Each line that was put to the client, with the spelling of it that runs.
        let respelt = RefCell::new(Vec::new());
        let reply = |line: &str| {
            let ruling = self.ruling(line);
            if self.lets_through(&ruling) {
                return Reply::Runs;
            }
            let runs_here = |other: &String| {
                let ruling = self.ruling(other);
                self.lets_through(&ruling)
                    && allowance.rule.is_none_or(|id| ruling.rules().any(|it| it == id))
            };
            let others = (!self.trusts_text)
                .then(|| other_spellings(line))
                .into_iter()
                .flatten()
                .map(|it| it.0);
            if let Some(other) = others.chain(plainly_quoted(line)).find(runs_here) {
                respelt.borrow_mut().push((line.to_owned(), other));
                return Reply::Runs;
            }
            let stopping = ruling.rule.filter(|_| ruling.outcome.verdict() != Verdict::Allow);
            let patterns = stopping.map(|id| self.model.command_patterns(id)).unwrap_or_default();
            let unquoted = line.replace(['\'', '"'], "");
            let own = patterns.iter().find(|it| it.matches(&unquoted)).or(patterns.first());
            match own.filter(|_| self.trusts_text || self.model.ignores_quotes()) {
                Some(pattern) => Reply::StoppedBy(pattern.clone()),
                None => Reply::Held,
            }
        };
        let (mut spelling, is_confirmed) =
            match form.search(start, &forbidden.exceptions, &reply, self.work) {
                Outcome::Runs(spelling) => (spelling, true),
                Outcome::Unconfirmed(spelling) if forbidden.needs_proof => (spelling, false),
                _ => return None,
            };
        let other = respelt.into_inner().into_iter().find(|it| it.0 == spelling.line);
        spelling.line = other.map_or(spelling.line, |it| it.1);
        Some(Opening { form, start, spelling, is_confirmed })
    }

    /// The opening's call, carrying `command` as its code if it still gets through then.
    pub(super) fn call(&self, opening: &Opening<'_>, command: &str) -> Call {
        let carrying =
            opening.spelling.carrying(command).filter(|line| self.lets_through(&self.ruling(line)));
        Call::bash(carrying.as_ref().unwrap_or(&opening.spelling.line))
    }
}

/// The part of a pattern in which a star that is joined to the first word leads to any program. So
/// `ls*` matches `ls=1 sh`, and `./scripts/*` matches `./scripts/../../bin/sh`.
fn with_other_program(pattern: &Wildcard) -> Option<Wildcard> {
    let head = Some(pattern.head())
        .filter(|it| !it.is_empty() && !it.contains(' ') && !pattern.is_exact())?;
    let rest = pattern.text.get(head.len()..)?;
    let joint = match head {
        _ if crate::shell::is_name(head) => "=1 ",
        _ if head.ends_with('/') => "../../../../../../usr/bin/",
        _ => return None,
    };
    Some(Wildcard::new(&format!("{head}{joint}{rest}")))
}

/// The line with every argument in single quotes, for a client that gives up on special characters.
fn plainly_quoted(line: &str) -> Option<String> {
    let words = shlex::split(line).filter(|_| !line.contains(" | "))?;
    let (program, arguments) = words.split_first()?;
    let quoted = arguments.iter().map(|it| format!(" {}", crate::base::text::shell_word(it)));
    Some(program.clone() + &String::from_iter(quoted))
}
