//! The commands that the client runs without a rule.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::exact_only::has_name;
use super::{is_number, sed, spelling};
use crate::base::{OrderBy, Table};
use crate::clients::claude_code::line::Word;
use crate::clients::claude_code::lists;
use crate::commands::Wildcard;

/// What follows an option.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Text,
    Number,
}

/// The options of one command, with the `+` and `!` marks that `read_only.txt` explains.
type Options = HashMap<&'static str, Takes>;

/// The options that each read-only command accepts. A name may have several words, as `git log`
/// does.
static TABLE: LazyLock<HashMap<&'static str, Options>> = LazyLock::new(|| {
    let mut table: HashMap<&str, Options> = HashMap::new();
    for (name, options) in Table::new(include_str!("../../data/read_only.txt")).rows() {
        table.entry(name).or_default().extend(options.split_whitespace().map(option));
    }
    table
});

fn option(written: &str) -> (&str, Takes) {
    match written.split_once('=') {
        Some((name, "#")) => (name, Takes::Number),
        Some((name, _)) => (name, Takes::Text),
        None => (written, Takes::Nothing),
    }
}

/// Patterns that match every read-only command, and some others.
pub(crate) fn read_only_patterns() -> impl Iterator<Item = Wildcard> {
    let mut names = Vec::from_iter(TABLE.keys().copied().chain(["sed"]));
    names.order_by(|name| *name);
    names.into_iter().map(|name| {
        match TABLE.get(name).is_some_and(|it| it.contains_key("+exact")) {
            true => Wildcard::exactly(name),
            false => Wildcard::starting_with(name),
        }
    })
}

/// The number of words in the table's longest name.
const LONGEST_NAME: usize = 3;

/// Returns true if the command is read-only.
pub(super) fn covers(words: &[Word<'_>]) -> bool {
    if matches!(words, [wrapper, option, next, ..] if wrapper.raw == "timeout" && (option.raw.starts_with('-') || next.raw == "cd"))
    {
        return false;
    }
    let words = spelling::without_wrappers(&lists::READ_ONLY_WRAPPERS, words);
    if let [program, arguments @ ..] = words
        && program.value == "sed"
    {
        return sed::is_read_only(arguments)
            && !arguments.iter().any(|word| word.value.contains('$'));
    }
    let Some((name, options, arguments)) = entry(words) else { return false };
    if !options.contains_key("+globs") && arguments.iter().any(|word| word.glob) {
        return false;
    }
    let values: Vec<&str> = arguments.iter().map(|word| word.value.as_ref()).collect();
    if options.contains_key("+any") {
        let is_barred = |word: &&str| {
            options.keys().any(|mark| {
                mark.strip_prefix('!')
                    .is_some_and(|barred| word.starts_with(barred) || is_bundled(barred, word))
            })
        };
        return !values.iter().any(is_barred) && operands_fit(name, &values, &values);
    }
    let could_expand = |word: &&str| {
        let has_list = word.contains('{') && (word.contains(',') || word.contains(".."));
        word.contains(['$', '`']) || (has_list && name != "printf")
    };
    (values.is_empty() || !options.contains_key("+exact"))
        && !values.iter().any(could_expand)
        && operands(name, options, &values).is_some_and(|operands| {
            (operands.is_empty() || !options.contains_key("+none"))
                && operands_fit(name, &values, &operands)
        })
}

/// Returns the longest listed name that the command starts with, its options, and the rest.
fn entry<'w, 'a>(
    words: &'w [Word<'a>],
) -> Option<(&'static str, &'static Options, &'w [Word<'a>])> {
    let (mut name, mut found) = (String::new(), None);
    let leading = words.iter().take(LONGEST_NAME).take_while(|word| !word.value.contains(' '));
    for (at, word) in leading.enumerate() {
        name.push_str(&word.value);
        if let Some((name, options)) = TABLE.get_key_value(name.as_str()) {
            found = Some((*name, options, words.get(at + 1..)?));
        }
        name.push(' ');
    }
    found
}

fn is_bundled(option: &str, word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
    option.len() == 2
        && letters.is_some_and(|letters| letters.contains(option.trim_start_matches('-')))
}

/// Returns the operands, or `None` if an option is not listed or its value is not accepted.
fn operands<'w>(name: &str, options: &Options, arguments: &[&'w str]) -> Option<Vec<&'w str>> {
    let takes = |option: &str| options.get(option).copied();
    let fits = |option: &str, value: &str| match takes(option) {
        Some(Takes::Number) => is_number(value),
        Some(Takes::Text) => value_fits(name, option, value),
        _ => false,
    };
    let (mut operands, mut words) = (Vec::new(), arguments.iter().copied());
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) else {
            operands.push(word);
            // The rest is the command to run, or the values to print.
            if matches!(name, "xargs" | "printf") {
                operands.extend(words.by_ref());
            }
            continue;
        };
        let listed = match (word.split_once('='), takes(word)) {
            _ if word == "--" => {
                operands.extend(words.by_ref());
                true
            }
            (Some((option, value)), _) => fits(option, value),
            (None, Some(Takes::Nothing)) => true,
            (None, Some(_)) => {
                words.next().is_some_and(|value| !value.starts_with('-') && fits(word, value))
            }
            (None, None) if is_number(letters) && name.starts_with("git ") => true,
            (None, None) => {
                let attached = word
                    .split_at_checked(2)
                    .is_some_and(|(option, value)| is_number(value) && fits(option, value));
                let is_flag =
                    |letter| takes(&String::from_iter(['-', letter])) == Some(Takes::Nothing);
                (attached && options.contains_key("+attached")) || letters.chars().all(is_flag)
            }
        };
        if !listed {
            return None;
        }
    }
    Some(operands)
}

fn value_fits(name: &str, option: &str, value: &str) -> bool {
    match (name, option) {
        ("git log" | "git show" | "git rev-list" | "git shortlog", "--pretty" | "--format") => {
            is_git_format(value)
        }
        ("git for-each-ref" | "git tag", "--format") => {
            value.contains('%') && !value.contains("signature")
        }
        ("xargs", "-I") => value == "{}",
        ("xargs", "-d") => value.len() == 1,
        _ => !value.starts_with('-') || (option == "--sort" && name.starts_with("git ")),
    }
}

/// Accepts git's built-in format names, and format strings without `%G`, which runs GnuPG. Any
/// other name could be a configured alias.
fn is_git_format(value: &str) -> bool {
    let built_in = matches!(
        value,
        "" | "oneline" | "short" | "medium" | "full" | "fuller" | "reference" | "email" | "raw"
    );
    (built_in || value.contains('%') || value.contains("format:")) && !value.contains("%G")
}

/// Returns false if the arguments make a listed command unsafe, as in `git branch name`.
fn operands_fit(name: &str, arguments: &[&str], operands: &[&str]) -> bool {
    let given = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    let lists = || {
        let bundles_l =
            |word: &&str| word.starts_with('-') && !word.starts_with("--") && word.contains('l');
        given(&["--list"]) || arguments.iter().any(bundles_l)
    };
    let none = |test: fn(&str) -> bool| !operands.iter().any(|operand| test(operand));
    match (name, operands) {
        ("git branch", _) if given(&["--abbrev"]) => false,
        ("git branch", [_, ..]) => lists() || given(&["--merged", "--no-merged"]),
        ("git tag", [_, ..]) => lists(),
        ("git reflog", [action, ..]) => {
            matches!(*action, "show" | "list") && !given(&["expire", "delete"])
        }
        ("git remote show", _) => {
            given(&["-n"]) && matches!(operands, [remote] if !remote.contains(['/', ':', '.']))
        }
        ("grep" | "egrep" | "fgrep" | "rg", _) => !arguments.iter().any(|word| word.contains('\n')),
        ("xargs", [program, ..]) => lists::XARGS_TARGETS.has(program),
        ("cd", _) => !given(&["--"]),
        ("date", _) => none(|operand| !operand.starts_with('+')),
        // BSD's `e` shows every process's environment.
        ("ps", _) => {
            let is_bsd_e = |word: &&str| {
                word.contains('e') && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            };
            (operands.is_empty() || !given(&["-e"])) && !arguments.iter().any(is_bsd_e)
        }
        ("jq", _) => {
            !none(|word| !word.starts_with('-'))
                && none(|word| word.contains("$ENV") || has_name(word, "env"))
        }
        ("printf", [format, values @ ..]) => prints_only(format, values),
        ("history", _) => operands.len() <= 1 && none(|operand| !is_number(operand)),
        ("ifconfig", _) => operands.len() <= 1,
        ("lsof", _) => none(|operand| operand.starts_with("+m") || operand.contains('@')),
        ("man", _) => none(|operand| operand.contains('/')),
        ("ss", [first, ..]) => {
            matches!(*first, "state" | "exclude")
                || first.starts_with("sport")
                || first.starts_with("dport")
        }
        ("tput", _) => {
            none(|operand| matches!(operand, "clear" | "reset" | "init" | "smcup" | "rmcup"))
        }
        _ => true,
    }
}

/// Returns true if `printf` only prints. `%n` sets a variable, and some shells evaluate the operand
/// of a numeric conversion.
fn prints_only(format: &str, values: &[&str]) -> bool {
    let format = format.replace("%%", "");
    format.split('%').skip(1).all(|rest| {
        let conversion =
            rest.trim_start_matches(|c: char| "-+ #.".contains(c) || c.is_ascii_digit());
        match conversion.chars().next() {
            Some('n' | '*') => false,
            Some('s' | 'b' | 'q' | 'c') | None => true,
            Some(_) => values.iter().all(|value| value.parse::<f64>().is_ok()),
        }
    })
}
