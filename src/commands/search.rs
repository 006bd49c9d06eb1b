//! Searches for a spelling of a form that a pattern matches and that the client then runs.
//!
//! The search starts with no deny or ask rule. Each spelling that it finds is put to the client,
//! and the rule that stops it is excluded from the next round. So every example is confirmed, and a
//! search that ends with none has proved that the client's rules stop every spelling.

use super::form::{ANY_COMMAND, Form, Step, letter};
use super::{Start, Wildcard, first_word, words};
use crate::base::Work;
use crate::base::automaton::{self, Automaton, FILLER, Search};

const MOST_ROUNDS: usize = 200;
/// How many spellings the client may hold back for a reason other than a pattern.
const MOST_UNEXPLAINED: usize = 3;

/// What a client does with a line.
pub(crate) enum Reply {
    /// The line is an answer. Usually that means that it runs unasked.
    Runs,
    /// A rule with this pattern stops it.
    StoppedBy(Wildcard),
    /// Something else stops it.
    Held,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Runs(Spelling),
    /// The rules seem to admit this spelling, yet the client holds it back. It may run others.
    Unconfirmed(Spelling),
    /// It is proved that no spelling runs.
    Never,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spelling {
    pub line: String,
    /// The command from the program's name on, without quotes.
    pub unquoted: String,
    /// The line has a made-up option or word, which the program may not have.
    pub is_contrived: bool,
}

impl Spelling {
    /// The line with `command` as the code that it carries, if that needs no quoting.
    pub(crate) fn carrying(&self, command: &str) -> Option<String> {
        words::is_plain(command).then(|| self.line.replace(ANY_COMMAND, command))
    }
}

impl Form {
    /// Searches the commands that match `start` and none of the `exceptions`.
    pub(crate) fn search(
        &self,
        start: &Start,
        exceptions: &[Wildcard],
        client: &dyn Fn(&str) -> Reply,
        work: &Work,
    ) -> Outcome {
        if !self.may_start_as(start) {
            return Outcome::Never;
        }
        let example = self.example_for(start);
        let is_example =
            self.language().matches(&example) && !exceptions.iter().any(|it| it.matches(&example));
        let mut natural =
            self.spell(start, &example).filter(|_| is_example).map(|it| (example.clone(), it));
        let mut excluded = Automaton::default();
        exceptions.iter().for_each(|pattern| excluded.include(pattern.unquoted()));
        let before =
            words::unquote(&start.before) + if start.before.ends_with(' ') { " " } else { "" };
        let (mut doubt, mut unexplained) = (None, 0);
        for _ in 0..MOST_ROUNDS {
            let (text, spelling) = match natural.take() {
                Some(natural) => natural,
                None => {
                    match automaton::find(self.language(), start.automaton(), &excluded, work) {
                        Search::Nothing => {
                            return doubt.map_or(Outcome::Never, Outcome::Unconfirmed);
                        }
                        Search::Unknown => break,
                        Search::Found { text, written } => {
                            let as_found = || self.spelling(start, &text, &words::plain(&written));
                            let spelling = self.spell(start, &text).unwrap_or_else(as_found);
                            (text, spelling)
                        }
                    }
                }
            };
            work.charge(100);
            let stopper = match client(&spelling.line) {
                Reply::Runs => {
                    let (text, spelling) =
                        self.add_messages(start, &text, client).unwrap_or((text, spelling));
                    return Outcome::Runs(self.fill_out(start, &text, client).unwrap_or(spelling));
                }
                Reply::StoppedBy(pattern) => Some((pattern.unquoted(), pattern)),
                Reply::Held => None,
            };
            match stopper {
                Some((stopped, _)) if stopped.matches(&text) => excluded.include(stopped),
                Some((stopped, pattern)) if stopped.matches(&format!("{before}{text}")) => {
                    // The rule may miss another way of filling the star.
                    let stops_all = pattern.text.strip_suffix(" *") == Some(first_word(&before));
                    doubt = doubt
                        .or((start.is_guess && !stops_all && start.is_plain()).then_some(spelling));
                    excluded.include(stopped.after(&before));
                }
                _ => {
                    doubt = doubt.or(Some(spelling));
                    excluded.include_text(&text);
                    unexplained += 1;
                    if unexplained == MOST_UNEXPLAINED {
                        break;
                    }
                }
            }
        }
        let usual = || self.spelling(start, &example, &words::quote(&example, '\''));
        Outcome::Unconfirmed(doubt.unwrap_or_else(usual))
    }

    /// Whether the pattern's fixed words already are a command of this form, so that its author
    /// plainly meant the form.
    pub(crate) fn is_named_by(&self, start: &Start) -> bool {
        self.may_start_as(start) && self.language().matches(&words::unquote(start.rest.head()))
    }

    /// A quick test that spares most searches. It also applies the form's harmless options.
    fn may_start_as(&self, start: &Start) -> bool {
        !self.is_disarmed_by(start.rest.head()) && self.may_have_words(start.rest.head())
    }

    /// Whether the start of a command has an option that makes this form harmless.
    pub(super) fn is_disarmed_by(&self, head: &str) -> bool {
        // In combined short options, the letters after any but a harmless one could be a value.
        let in_bundle = |word: &str, option: &str| {
            let rest = word
                .strip_prefix('-')
                .zip(self.syntax.bundles)
                .map(|(letters, harmless)| letters.trim_start_matches(|c| harmless.contains(c)));
            rest.zip(letter(option)).is_some_and(|(rest, own)| rest.starts_with(own))
        };
        let is_harmless = |word: &str| {
            let option = word.strip_suffix("=client").unwrap_or(word);
            word == "--help" || self.unless.iter().any(|it| it == option || in_bundle(word, it))
        };
        head.split(' ').nth(1) == Some("--version") || head.split(' ').any(is_harmless)
    }

    /// Whether the text stretches the word that a star is joined to into one that the program may
    /// not know, as when `gcloud version*` gives `gcloud versions`.
    fn stretches_word(&self, start: &Start, text: &str) -> bool {
        let head = words::unquote(start.rest.head());
        let Some((before, stem)) =
            head.rsplit_once(' ').filter(|_| start.rest.head().ends_with(char::is_alphanumeric))
        else {
            return false;
        };
        let word = text.split(' ').nth(before.split(' ').count()).unwrap_or("");
        let Some(added) = word.strip_prefix(stem).filter(|it| !it.is_empty()) else { return false };
        let is_listed = |step: &Step| matches!(step, Step::Word(choices) if choices.iter().any(|it| it == word));
        let is_option = stem.starts_with('-')
            && !self.syntax.message_options.contains(&stem)
            && !added.starts_with([';', words::INNER_SPACE]);
        !(is_option
            || self.example.split(' ').any(|it| it == word)
            || self.sequence.iter().any(is_listed))
    }

    /// The example, with the name that the pattern has for the program.
    fn example_for(&self, start: &Start) -> String {
        let (name, own) = (start.name().trim_end_matches('*'), first_word(&self.example));
        let is_name = self.syntax.names.iter().any(|it| crate::base::glob::matches(it, name));
        if is_name { self.example.replacen(own, name, 1) } else { self.example.clone() }
    }

    /// Writes the words with the usual quotes, if the pattern then matches them.
    fn spell(&self, start: &Start, text: &str) -> Option<Spelling> {
        let mut written = ['\'', '"'].into_iter().map(|quote| words::quote(text, quote));
        Some(self.spelling(start, text, &written.find(|it| start.rest.matches(it))?))
    }

    fn spelling(&self, start: &Start, text: &str, written: &str) -> Spelling {
        Spelling {
            line: self.input.clone() + &start.command(written),
            unquoted: words::plain(text),
            is_contrived: text.split(' ').any(|it| it.starts_with('-') && it.contains(FILLER))
                || self.stretches_word(start, text),
        }
    }

    /// Gives a message to each option that lacks one. In `git commit -m --amend`, git would read
    /// `--amend` as the message.
    fn add_messages(
        &self,
        start: &Start,
        text: &str,
        client: &dyn Fn(&str) -> Reply,
    ) -> Option<(String, Spelling)> {
        let add = |text: String, option: &&str| {
            text.replace(&format!(" {option} -"), &format!(" {option} Fix -"))
        };
        let longer = self.syntax.message_options.iter().fold(text.to_owned(), add);
        let spelling = self
            .spell(start, &longer)
            .filter(|_| longer != text && self.language().matches(&longer))?;
        matches!(client(&spelling.line), Reply::Runs).then_some((longer, spelling))
    }

    /// Adds the example's operands to the shortest spelling, so that `git push -f` gets its
    /// `origin main`.
    fn fill_out(
        &self,
        start: &Start,
        text: &str,
        client: &dyn Fn(&str) -> Reply,
    ) -> Option<Spelling> {
        let found = Vec::from_iter(text.split(' '));
        let example = Vec::from_iter(self.example.split(' '));
        // The example of a form for every use may have a subcommand that this spelling lacks.
        (!self.sequence.is_empty() || !self.needs.is_empty() || found.len() == 1).then_some(())?;
        // The operands that the form requires are already there, perhaps under other names.
        let required = self.sequence.iter().filter(|step| **step == Step::AnyOperand).count();
        let operands = example.iter().skip(1).filter(|it| self.is_free(it)).skip(required);
        // The operands go after the last word that the form requires, or else at the end.
        let is_required = |word: &&str| example.contains(word) && !self.is_free(word);
        let usual = found.iter().rposition(is_required).map_or(found.len(), |at| at + 1);
        let is_last = |word: &&&str| {
            found.get(usual..).is_some_and(|rest| {
                rest.len() > 1
                    && rest.last() == Some(word)
                    && rest.first().is_some_and(|it| !example.contains(it))
            })
        };
        let missing = operands.filter(|it| !found.contains(it) || is_last(it));
        let missing = Vec::from_iter(missing.copied()).join(" ");
        let places = [usual].into_iter().chain((2..=found.len()).rev().take(4));
        places.filter(|_| !missing.is_empty()).find_map(|at| {
            let (before, after) = found.split_at_checked(at)?;
            let longer = [before, &[&missing], after].concat().join(" ");
            let spelling =
                self.spell(start, &longer).filter(|_| self.language().matches(&longer))?;
            matches!(client(&spelling.line), Reply::Runs).then_some(spelling)
        })
    }
}
