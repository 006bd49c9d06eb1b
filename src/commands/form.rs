//! A form of a program's command line, such as `git push` with `-f` or `--force`.

use std::sync::{Arc, OnceLock};

use super::program::Syntax;
use super::{Effect, language, words};
use crate::base::automaton::Automaton;

/// The harmless command that stands for `CMD` in a search.
pub(crate) const ANY_COMMAND: &str = "uname -a";

/// Every spelling of one kind of command. Its words are in the notation of [`words`].
#[derive(Debug)]
pub(crate) struct Form {
    pub syntax: Arc<Syntax>,
    pub effect: Effect,
    pub is_minor: bool,
    /// What follows the program's name, in order.
    pub(super) sequence: Vec<Step>,
    /// What must be on the line too, in any order.
    pub(super) needs: Vec<Need>,
    /// Options that make the command harmless, such as `--dry-run`.
    pub(super) unless: Vec<String>,
    pub(super) example: String,
    /// What the example pipes into the command, with the bar, as in `echo 'CMD' | `.
    pub(super) input: String,
    pub(super) language: OnceLock<Automaton>,
    pub(super) lead: OnceLock<Automaton>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// The next operand is one of these words, in which a star is any text.
    Word(Vec<String>),
    AnyOperand,
    AnyOperands,
    /// An option before the next operand.
    Option(Flag),
    /// The rest of the line is run as a command.
    Command,
    /// The line has no other words.
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Need {
    Option(Flag),
    /// An operand that is one of these words, anywhere after the sequence.
    Operand(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Flag {
    /// A name may have an optional ending in brackets, as `--mi[rror]` has.
    pub names: Vec<String>,
    /// Empty if the value, if any, does not matter.
    pub values: Vec<String>,
}

impl Form {
    pub(super) fn new(syntax: Arc<Syntax>) -> Self {
        let (sequence, needs, unless, example, input, language, lead) = Default::default();
        let (effect, is_minor) = (Effect::Same, false);
        Self { syntax, effect, is_minor, sequence, needs, unless, example, input, language, lead }
    }

    /// Reads a form and its example as the catalog writes them.
    pub(super) fn parse(syntax: Arc<Syntax>, text: &str, example: &str) -> Self {
        let example = example.replace("CMD", ANY_COMMAND);
        let (input, example) = words::split_at_last_pipe(&example);
        let example = words::unquote(example);
        let mut form = Self { input: input.to_owned(), ..Self::new(syntax) };
        let choices = |text: &str, names: &[String]| -> Vec<String> {
            let Some(slot) =
                [("CMD", ANY_COMMAND), ("FILE", "FILE")].iter().find(|it| it.0 == text)
            else {
                return text.split('|').map(str::to_owned).collect();
            };
            let word =
                example.split(' ').find(|it| words::plain(it).contains(slot.1)).unwrap_or(text);
            let joined = names.iter().find_map(|name| word.strip_prefix(&full_name(name)));
            let word = joined.map_or(word, |value| value.strip_prefix('=').unwrap_or(value));
            match text {
                // Code can also stand beside other statements, or before a comment.
                "CMD" => ["X", " X", "*; X", "X #*", "*; X #*"]
                    .map(|it| words::as_word(it).replace('X', word))
                    .into(),
                _ => vec![word.to_owned()],
            }
        };
        let flag = |text: &str| {
            let (names, values) = text.split_once('=').unwrap_or((text, ""));
            let names = choices(names, &[]);
            Flag {
                values: if values.is_empty() { Vec::new() } else { choices(values, &names) },
                names,
            }
        };
        for word in text.split_whitespace().filter(|_| text != "-") {
            if let Some(names) = word.strip_prefix('!') {
                form.unless.extend(choices(names, &[]));
            } else if let Some(operand) = word.strip_prefix("...") {
                form.needs.push(Need::Operand(choices(operand, &[])));
            } else if word.starts_with('-') && word != "-" {
                form.needs.push(Need::Option(flag(word)));
            } else {
                form.sequence.push(match (word, word.strip_prefix('^')) {
                    (_, Some(option)) => Step::Option(flag(option)),
                    ("*", _) => Step::AnyOperand,
                    ("**", _) => Step::AnyOperands,
                    ("$", _) => Step::End,
                    ("COMMAND", _) => Step::Command,
                    _ => Step::Word(choices(word, &[])),
                });
            }
        }
        Self { example, ..form }
    }

    pub(super) fn language(&self) -> &Automaton {
        self.language.get_or_init(|| language::of(self))
    }

    /// The words that stand before the command that the form [wraps](Self::wraps).
    pub(super) fn lead(&self) -> &Automaton {
        self.lead.get_or_init(|| language::of_wrapper(self))
    }

    /// Whether the line itself can hold any command, as `sh -c` can.
    pub(crate) fn carries_commands(&self) -> bool {
        let holds = |text: &str| words::plain(text).contains(ANY_COMMAND);
        self.effect == Effect::Code && (holds(&self.example) || holds(&self.input))
    }

    /// Returns false if `head`, the start of a command, plainly has another subcommand.
    pub(super) fn may_have_words(&self, head: &str) -> bool {
        let mut given = head.split(' ').skip(1);
        let (Some(word), Some(Step::Word(choices))) = (given.next(), self.sequence.first()) else {
            return true;
        };
        let is_simple =
            !word.starts_with('-') && word.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
        let may_be = |name: &str| {
            name.starts_with(word) || name.split_once('*').is_some_and(|it| word.starts_with(it.0))
        };
        let mut longer_names = self.syntax.names.iter().filter_map(|name| name.split_once(' '));
        !is_simple || choices.iter().any(|it| may_be(it)) || longer_names.any(|it| may_be(it.1))
    }

    /// Whether the program is one of PowerShell's own commands, such as `Remove-Item`.
    pub(crate) fn is_cmdlet(&self) -> bool {
        self.syntax
            .names
            .first()
            .is_some_and(|it| it.starts_with(char::is_uppercase) && it.contains('-'))
    }

    /// Whether the form runs the rest of its line as a command.
    pub(super) fn wraps(&self) -> bool {
        self.effect == Effect::Starts || self.sequence.last() == Some(&Step::Command)
    }

    /// A copy without the automata, to be changed.
    fn unbuilt(&self) -> Self {
        let (sequence, needs, unless) =
            (self.sequence.clone(), self.needs.clone(), self.unless.clone());
        let (effect, is_minor, input) = (self.effect, self.is_minor, self.input.clone());
        Self { effect, is_minor, sequence, needs, unless, input, ..Self::new(self.syntax.clone()) }
    }

    /// The form with these files in the place of `FILE`. `example` is one of them.
    pub(super) fn with_files(&self, files: &[String], example: &str) -> Self {
        let mut form = self.unbuilt();
        let fill = |choices: &mut Vec<String>| {
            let Some(word) = choices.first().filter(|word| word.contains("FILE")) else { return };
            let in_folders = files.iter().flat_map(|file| [file.clone(), format!("*/{file}")]);
            let paths = [example.to_owned()].into_iter().chain(in_folders);
            *choices = paths.map(|path| word.replace("FILE", &words::as_word(&path))).collect();
        };
        for step in &mut form.sequence {
            if let Step::Word(choices) | Step::Option(Flag { values: choices, .. }) = step {
                fill(choices);
            }
        }
        for Need::Operand(choices) | Need::Option(Flag { values: choices, .. }) in &mut form.needs {
            fill(choices);
        }
        let example = self.example.replace("FILE", &words::as_word(example));
        Self { example, ..form }
    }

    /// The form with a later word that names this host.
    pub(super) fn with_host(&self, host: &str) -> Self {
        let mut form = self.unbuilt();
        form.needs.push(Need::Operand(vec![format!("https://{host}"), format!("*{host}*")]));
        Self { example: self.example.replace("example.com", host), ..form }
    }
}

/// Returns `--mirror` for `--mi[rror]`.
pub(super) fn full_name(name: &str) -> String {
    name.replace(['[', ']'], "")
}

/// Returns `--mi` for `--mi[rror]`.
pub(super) fn shortest_name(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// Returns the letter of a short option such as `-f`.
pub(super) fn letter(name: &str) -> Option<char> {
    let mut rest = name.strip_prefix('-')?.chars();
    rest.next().filter(|letter| letter.is_alphanumeric() && rest.next().is_none())
}
