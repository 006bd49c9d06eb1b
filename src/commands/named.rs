//! Turns the words of a user's rule or goal, such as `git push --force`, into forms.

use std::sync::Arc;

use super::form::{Flag, Form, Need, Step, full_name, letter};
use super::program::Syntax;
use super::{
    COMMANDS, Program, SAME_COMMANDS, SAME_EFFECTS, after_words, first_word, row_for, words,
};
use crate::base::OrderBy;

/// Each need doubles the size of a form's automaton.
const MOST_NEEDS: usize = 4;

/// A command that a user has named, in all its spellings.
#[derive(Debug)]
pub(crate) struct NamedCommand {
    pub form: Arc<Form>,
    /// The usual spellings, which a deny rule can match exactly.
    pub plain: Vec<PlainSpelling>,
}

#[derive(Debug)]
pub(crate) struct PlainSpelling {
    pub line: String,
    /// Patterns that match the spelling with any other arguments.
    pub patterns: Vec<String>,
}

/// Returns the command that starts with these words, and then the commands that do the same. A star
/// in `words` is any text.
pub(crate) fn commands_named(words: &str) -> Vec<NamedCommand> {
    let renamed = SAME_COMMANDS.rows().flat_map(|(names, _)| {
        let rest = names.split(" | ").find_map(|name| after_words(words, name));
        rest.into_iter()
            .flat_map(|rest| names.split(" | ").map(move |name| format!("{name}{rest}")))
    });
    let bare = words.trim_end_matches('*').replace(" * ", " ");
    let alike = SAME_EFFECTS.rows().filter(|(usual, _)| usual.split(" | ").any(|it| it == bare));
    let others = renamed.filter(|other| other != words).chain(alike.map(|row| row.1.to_owned()));
    [words.to_owned()].into_iter().chain(others).map(|text| command(&text)).collect()
}

fn command(text: &str) -> NamedCommand {
    let text = words::unquote(text);
    let folder = first_word(&text).rfind('/').map_or(0, |slash| slash + 1);
    let (folder, text) = text.split_at(folder);
    let programs = Program::named(first_word(text));
    let names = programs.iter().flat_map(|it| it.syntax.names.iter().map(move |name| (*it, name)));
    let known =
        names.filter(|(_, name)| after_words(text, name).is_some()).max_by_key(|it| it.1.len());
    let name = known.map_or(first_word(text), |(_, name)| name);
    let (syntax, catalogued) =
        known.map(|(it, _)| (Syntax::clone(&it.syntax), it.forms())).unwrap_or_default();
    let mut form = Form::new(Arc::new(Syntax { names: vec![name.to_owned()], ..syntax }));
    let mut given =
        text.get(name.len()..).unwrap_or("").split(' ').filter(|it| !it.is_empty()).peekable();
    let mut has_gap = false;
    while let Some(word) = given.next() {
        if word == "*" {
            has_gap = true;
        } else if word.starts_with('-') && word.len() > 1 {
            let is_valued = form.syntax.valued_options.contains(&word);
            let value = given.next_if(|next| is_valued && !next.starts_with(['-', '*']));
            add_option(&mut form, catalogued, word, value);
        } else if form.needs.len() < MOST_NEEDS && (has_gap || !form.needs.is_empty()) {
            let is_first = !form.needs.iter().any(|need| matches!(need, Need::Operand(_)));
            form.sequence.extend((has_gap && is_first).then_some(Step::AnyOperand));
            form.needs.push(Need::Operand(vec![word.to_owned()]));
        } else if form.needs.is_empty() {
            form.sequence.push(Step::Word(vec![word.to_owned()]));
        }
    }
    let plain = plain_spellings(&form, &format!("{folder}{name}"), &format!("{folder}{text}"));
    form.example = plain
        .first()
        .map_or_else(String::new, |it| words::unquote(it.line.trim_start_matches(folder)));
    NamedCommand { form: Arc::new(form), plain }
}

/// Adds an option, or each option of a bundle, with the other names that the catalog has for it.
fn add_option(form: &mut Form, catalogued: &[Arc<Form>], word: &str, value: Option<&str>) {
    let (written, value) =
        word.split_once('=').map_or((word, value), |(name, it)| (name, Some(it)));
    let bare = written.trim_end_matches('*');
    let has_same_words = |other: &&Arc<Form>| {
        let words = other
            .sequence
            .iter()
            .filter_map(|it| if let Step::Word(it) = it { Some(it) } else { None });
        words.enumerate().all(|(at, choices)| {
            matches!(form.sequence.get(at), Some(Step::Word(own)) if own.iter().any(|it| choices.contains(it)))
        })
    };
    let mut known = Vec::new();
    for other in catalogued.iter().filter(has_same_words) {
        let leading = other
            .sequence
            .iter()
            .filter_map(|it| if let Step::Option(it) = it { Some(it) } else { None });
        let anywhere = other
            .needs
            .iter()
            .filter_map(|it| if let Need::Option(it) = it { Some(it) } else { None });
        known.extend(leading.map(|flag| (flag, true)).chain(anywhere.map(|flag| (flag, false))));
    }
    let find = |name: &str| {
        known.iter().find(|(flag, _)| flag.names.iter().any(|it| full_name(it) == name))
    };
    let letters =
        bare.strip_prefix('-').filter(|it| it.len() > 1 && it.chars().all(char::is_alphabetic));
    let options = match letters.filter(|_| form.syntax.bundles.is_some() && find(bare).is_none()) {
        Some(letters) => letters.chars().map(|c| format!("-{c}")).collect(),
        None => vec![bare.to_owned()],
    };
    for option in options {
        let (mut names, is_leading) = find(&option)
            .map_or((vec![option.clone()], false), |(flag, is_leading)| {
                (flag.names.clone(), *is_leading)
            });
        // `--force*` also names `--force-with-lease`.
        if written != bare && option.starts_with("--") {
            names.retain(|name| full_name(name) != option);
            names.push(written.to_owned());
        }
        let flag = Flag { names, values: Vec::from_iter(value.map(str::to_owned)) };
        if is_leading && form.needs.is_empty() {
            form.sequence.push(Step::Option(flag));
        } else if form.needs.len() < MOST_NEEDS {
            form.needs.push(Need::Option(flag));
        }
    }
}

/// The spellings with the options under their usual names, first and last on the line. They depend
/// only on the form, so a rule for one of them names no further spellings.
fn plain_spellings(form: &Form, name: &str, written: &str) -> Vec<PlainSpelling> {
    let (mut head, mut operands, mut flags) = (name.to_owned(), String::new(), Vec::new());
    for step in &form.sequence {
        match step {
            Step::Word(choices) => head = format!("{head} {}", choices.join("")),
            Step::AnyOperand => operands += " *",
            _ => return vec![spelling(written)],
        }
    }
    for need in &form.needs {
        match need {
            Need::Operand(choices) => operands = format!("{operands} {}", choices.join("")),
            Need::Option(flag) => flags.push(flag),
        }
    }
    flags.order_by(|flag| std::cmp::Reverse(flag.names.first().map(|name| name.to_lowercase())));
    let with_value = |flag: &Flag, name: &String| match flag.values.first() {
        Some(value) if written.contains(&format!("={value}")) => {
            format!("{}={value}", full_name(name))
        }
        Some(value) => format!("{} {value}", full_name(name)),
        None => full_name(name),
    };
    let all = |is_wanted: fn(&&String) -> bool| -> Option<Vec<String>> {
        flags
            .iter()
            .map(|flag| Some(with_value(flag, flag.names.iter().find(is_wanted)?)))
            .collect()
    };
    let mut texts = vec![written.to_owned()];
    if let [flag] = flags.as_slice() {
        for option in flag.names.iter().map(|name| with_value(flag, name)) {
            texts.push(format!("{head} {option}{operands}"));
            // `--` ends the options, so it cannot move.
            let last = if operands.is_empty() { " *" } else { &operands };
            texts.extend((option != "--").then(|| format!("{head}{last} {option}")));
        }
    } else if !flags.is_empty() {
        let mut options = Vec::from_iter(all(|name| name.starts_with("--")).map(|it| it.join(" ")));
        if let Some(short) = all(|name| letter(name).is_some()) {
            let letters: Option<String> = short.iter().map(|name| letter(name)).collect();
            let letters = letters.filter(|_| form.syntax.bundles.is_some());
            options.extend(letters.iter().flat_map(|it| {
                [format!("-{it}"), format!("-{}", String::from_iter(it.chars().rev()))]
            }));
            options.push(short.join(" "));
        }
        texts.extend(options.iter().map(|options| format!("{head} {options}{operands}")));
    }
    let mut spellings: Vec<PlainSpelling> = Vec::new();
    for next in texts.iter().map(|text| spelling(text)) {
        if spellings.iter().all(|earlier| earlier.line != next.line) {
            spellings.push(next);
        }
    }
    spellings
}

fn spelling(text: &str) -> PlainSpelling {
    let usual = row_for(&COMMANDS, text).map_or("", |row| row.1);
    let (known, _) = row_for(&COMMANDS, text).unwrap_or((first_word(text), ""));
    let is_operand = |word: &&str| !word.starts_with('-') && *word != "*";
    let own =
        Vec::from_iter(text.get(known.len()..).unwrap_or("").split(' ').skip(1).filter(is_operand));
    // A lone star gets the usual operands, or just the first of them if others follow.
    let usual = if own.is_empty() { usual } else { first_word(usual) };
    let filler = Some(usual).filter(|it| !it.is_empty()).unwrap_or("example");
    let word = |word: &str| match word.strip_suffix('*') {
        Some("") => filler.to_owned(),
        Some(start) if !start.ends_with(char::is_alphanumeric) => format!("{start}example"),
        _ => word.replace('*', ""),
    };
    let mut line = Vec::from_iter(text.split(' ').map(word)).join(" ");
    if own.is_empty() && !usual.is_empty() && !text.split(' ').any(|word| word == "*") {
        line = format!("{line} {usual}");
    }
    let text = words::plain(text);
    let patterns = match (text.ends_with('*'), text.contains('*')) {
        (true, _) => vec![text],
        (_, true) => vec![format!("{text} *"), text],
        _ => vec![format!("{text} *")],
    };
    PlainSpelling { line: words::quote(&line, '\''), patterns }
}
