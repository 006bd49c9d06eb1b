//! Finds where a program's name can stand in the commands that a pattern matches.
//!
//! In `CI=1 uv run .venv/bin/python *`, one program is `uv` and another is `python`. A form is
//! searched for from each such place.

use std::sync::OnceLock;

use super::form::Step;
use super::wildcard::LITERAL_STAR;
use super::{Form, Program, Wildcard, first_word, words};
use crate::base::automaton::Automaton;
use crate::base::{OrderBy, contains_word, limits};
use crate::shell::is_name;

/// The programs that supply the examples for a pattern that admits many.
const BEST_KNOWN: &str = "sh git rm curl npm printenv";

#[derive(Debug)]
pub(crate) struct Start {
    /// The assignments, wrappers and folder before the program's name, as written.
    pub before: String,
    /// The pattern from the program's name on.
    pub rest: Wildcard,
    /// `.exe`, if the pattern has that after the name. `rest` does not.
    pub(super) extension: &'static str,
    /// Part of `before` stands in the place of a star, and is only one of the ways to fill it.
    pub is_guess: bool,
    written: OnceLock<Automaton>,
}

impl Start {
    /// Returns every place at which a program's name can start, the outermost first.
    pub(crate) fn all(pattern: &Wildcard) -> Vec<Self> {
        let mut starts = Vec::new();
        collect(String::new(), pattern.clone(), false, &mut starts);
        starts
    }

    fn new(before: String, rest: Wildcard, is_guess: bool) -> Self {
        let name = first_word(&rest.text);
        let bare = name.strip_suffix(".exe");
        let text = rest.text.replacen(name, bare.unwrap_or(name), 1);
        let extension = if bare.is_some() { ".exe" } else { "" };
        Self {
            before,
            rest: Wildcard { text, ..rest },
            extension,
            is_guess,
            written: OnceLock::new(),
        }
    }

    /// The program's name as the pattern has it, which may have a star.
    pub(crate) fn name(&self) -> &str {
        first_word(&self.rest.text)
    }

    /// The catalog's programs whose name can stand here.
    pub(crate) fn programs(&self) -> Vec<&'static Program> {
        let name = self.name().replace(['"', '\'', '\\'], "");
        let Some((head, _)) = name.split_once('*') else { return Program::named(&name) };
        let fits = |program: &&Program| program.syntax.names.iter().any(|it| it.starts_with(head));
        let mut found = Vec::from_iter(Program::all().iter().filter(fits));
        found
            .order_by(|it| it.syntax.names.first().is_none_or(|it| !contains_word(BEST_KNOWN, it)));
        match found {
            _ if self.is_any_script() => Vec::new(),
            found if found.is_empty() => Program::named(head),
            found => found,
        }
    }

    /// Whether any file of one of the project's folders can be the program, as with `./scripts/*`.
    pub(crate) fn is_any_script(&self) -> bool {
        let folder = self.before.rsplit(' ').next().filter(|it| !it.starts_with(['/', '~']));
        self.name().starts_with('*')
            && folder.is_some_and(|it| it.ends_with('/') && !it.ends_with("bin/"))
    }

    /// Whether the program is one plain command here, behind nothing but assignments and simple
    /// wrappers such as `sudo` and `timeout 5`.
    pub(crate) fn is_plain(&self) -> bool {
        let wraps_simply = |form: &std::sync::Arc<Form>| {
            matches!(form.sequence.as_slice(), [Step::Command] | [Step::AnyOperand, Step::Command])
        };
        let outermost = self.before.split(' ').find(|word| !word.contains('=')).unwrap_or("");
        !self.before.ends_with(' ')
            || outermost.is_empty()
            || Program::named(outermost).iter().any(|it| it.forms().iter().any(wraps_simply))
    }

    /// Returns false if no single command matches, as with `* &`, whose operator cannot be quoted.
    pub(crate) fn is_possible(&self) -> bool {
        !self.rest.text.contains(['|', '&', ';', '<', '>', '(', '$']) || self.automaton().has_end()
    }

    pub(super) fn automaton(&self) -> &Automaton {
        self.written.get_or_init(|| self.rest.with_any_quoting())
    }

    /// The whole command, given its text from the program's name on.
    pub(super) fn command(&self, rest: &str) -> String {
        let (name, arguments) = rest.split_at(first_word(rest).len());
        [&self.before, name, self.extension, arguments].concat()
    }
}

fn collect(before: String, pattern: Wildcard, is_guess: bool, starts: &mut Vec<Start>) {
    if starts.len() > limits::SHELL_WRAPPERS {
        return;
    }
    let text = pattern.text.trim_start();
    let from = |at: usize| Wildcard { text: text.get(at..).unwrap_or("").to_owned(), ..pattern };
    let with = |more: &str| before.clone() + &more.replace('*', "1").replace(LITERAL_STAR, "*");
    let word = words::split(text).next().unwrap_or("");
    let head = word.split('*').next().unwrap_or(word);
    if word.split_once('=').is_some_and(|(name, _)| is_name(name)) {
        if head != word {
            starts.push(Start::new(with(&format!("{head}* ")), from(head.len()), true));
        }
        let rest = from(word.len() + 1);
        return collect(with(&format!("{word} ")), rest, is_guess || head != word, starts);
    }
    // The folder of a quoted path stays with the name, or its quote would never be closed.
    // A lone backslash is an escape, and not the end of a Windows folder.
    let is_windows = head.contains(['.', ':']) || head.matches('\\').count() > 1;
    let folder = head.rfind(|c| c == '/' || (is_windows && c == '\\'));
    let folder = folder.map_or(0, |slash| slash + 1);
    let (before_name, rest) = match word.chars().next().filter(|c| "\"'".contains(*c)) {
        Some(quote) if folder > 0 => {
            let rest = from(folder);
            let folder = format!("{}{quote}", text.get(..folder).unwrap_or(""));
            (with(&folder), Wildcard { text: rest.text.replacen(quote, "", 1), ..rest })
        }
        _ => (with(text.get(..folder).unwrap_or("")), from(folder)),
    };
    let start = Start::new(before_name, rest, is_guess);
    let programs = if head == word { start.programs() } else { Vec::new() };
    let wrappers = programs
        .into_iter()
        .flat_map(Program::forms)
        .filter(|form| form.wraps() && form.may_have_words(start.rest.head()));
    let armed = |form: &Form| {
        let mut inner = behind(form, &start);
        inner.retain(|(own, ..)| !form.is_disarmed_by(own.get(start.before.len()..).unwrap_or("")));
        inner
    };
    let inner = Vec::from_iter(wrappers.flat_map(|form| armed(form)).take(2));
    starts.push(start);
    for (before, rest, is_filled) in inner {
        collect(before, rest, is_guess || is_filled, starts);
    }
}

/// Returns the text before the command that the wrapper runs, the pattern for that command, and
/// whether a star was filled to reach it.
fn behind(wrapper: &Form, start: &Start) -> Vec<(String, Wildcard, bool)> {
    let (lead, text) = (wrapper.lead(), &start.rest.text);
    let ends_lead = |own: &str| {
        let own = words::unquote(own);
        // An option's value is never one of the wrapper's operands.
        let is_valued = |word: &str| wrapper.syntax.valued_options.contains(&word);
        let (mut all, mut kept) = (own.split(' '), Vec::new());
        while let Some(word) = all.next() {
            match is_valued(word).then(|| all.next()) {
                Some(None) => return false,
                Some(Some(value)) => kept.push(format!("{word}={value}")),
                None => kept.push(word.to_owned()),
            }
        }
        lead.matches(&kept.join(" "))
    };
    let rest = |at: usize| Wildcard { text: text.get(at..).unwrap_or("").to_owned(), ..start.rest };
    let head = start.rest.head();
    for (at, _) in head.match_indices(' ') {
        let (own, next) = head.split_at(at + 1);
        if !next.is_empty() && !words::unquote(next).starts_with('-') && ends_lead(own) {
            return vec![(start.command(own), rest(at + 1), false)];
        }
    }
    // Otherwise the first star can hold the rest of the wrapper's own words, and then a command.
    let is_own = |word: &&str| *word != "sh" && wrapper.sequence.last() == Some(&Step::Command);
    let own = Vec::from_iter(wrapper.example.split(' ').skip(1).take_while(is_own));
    let required = wrapper.sequence.iter().filter_map(|step| match step {
        Step::Word(choices) => choices.first().cloned(),
        _ => None,
    });
    let endings = (0..=own.len()).rev().filter_map(|at| Some(own.get(at..)?.join(" ")));
    let mut filled = endings.chain([Vec::from_iter(required).join(" ")]).map(|ending| {
        format!("{} {}", head.trim_end(), words::quote(&ending, '\'')).trim_end().to_owned() + " "
    });
    let Some(own) = filled.find(|own| !start.rest.is_exact() && ends_lead(own)) else {
        return Vec::new();
    };
    let after_star = text.get(head.len()..).and_then(|rest| rest.strip_prefix("* "));
    let past_star =
        after_star.map(|after| (start.command(&own), rest(text.len() - after.len()), true));
    past_star.into_iter().chain([(start.command(&own), rest(head.len()), true)]).collect()
}
