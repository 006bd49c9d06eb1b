//! Commands that could run other code, which no prefix or wildcard rule approves.

use super::CommandStep;
use super::spelling::{base_name, behind_env, is_duration, unwrap_once};
use crate::clients::claude_code::line::Word;
use crate::clients::claude_code::lists;
use crate::shell::is_name;

/// Returns true if only an exact rule for the whole line can approve this command.
pub(super) fn applies(step: &CommandStep<'_>) -> bool {
    let inner = behind_env(step.words);
    let own = step.words.get(..step.words.len() - inner.len()).unwrap_or(&[]);
    applies_to(step, own) || applies_to(step, inner)
}

fn applies_to(step: &CommandStep<'_>, words: &[Word<'_>]) -> bool {
    let files = step.command.redirections.iter().map(|redirection| &redirection.target);
    let Some((program, arguments)) = words.split_first() else { return false };
    let name = base_name(&program.value);
    let any = |test: fn(&str) -> bool| arguments.iter().any(|word| test(&word.value));
    let unknown = || arguments.iter().any(|word| word.dynamic);
    let globs = || arguments.iter().any(|word| word.glob);
    let wrapper = step.command.words.first().map(|word| word.raw);
    let by_program = match lists::VARIANTS.get(name).unwrap_or(name) {
        "find" => globs() || words.windows(2).any(could_be_action) || find_acts(arguments),
        "awk" => globs() || unknown() || any(awk_runs_code),
        "jq" => any(jq_loads_code),
        "env" => {
            let own =
                arguments.iter().take(arguments.len() - unwrap_once(words).map_or(0, <[_]>::len));
            own.map(|word| word.value.as_ref())
                .any(|word| word.starts_with('-') && !matches!(word, "-i" | "-0" | "-v" | "-u"))
        }
        "xargs" => match unwrap_once(words) {
            Some([inner, rest @ ..]) => {
                matches!(inner.raw, "find" | "." | "source" | "eval")
                    || inner.dynamic
                    || (inner.raw == "jq" && !any(|word| word.starts_with("-I")))
                    || (rest.is_empty() && inner.raw == "awk")
            }
            _ => false,
        },
        "watch" if arguments.is_empty() => false,
        "jobs" => any(|word| word == "-x"),
        "set" => any(|word| matches!(word, "allexport" | "keyword") || has_flag(word, &['a', 'k'])),
        "printf" => unknown(),
        "test" | "[" | "[[" => compares_names(arguments),
        // A wrapper is normally removed before this point. It remains if, for example, the client
        // cannot read its options.
        "timeout" => {
            arguments.len() > 1 || any(|word| !word.starts_with('-') && !is_duration(word))
        }
        "nice" | "nohup" | "time" => {
            arguments.first().is_some_and(|word| word.raw.starts_with('-'))
        }
        _ if lists::DECLARATIONS.has(name) => {
            let is_plain = |word: &Word<'_>| match word.value.strip_prefix('-') {
                Some(flags) => {
                    flags.chars().all(|flag| lists::DECLARATIONS.has_pair(name, &flag.to_string()))
                }
                None => is_name(word.value.split(['=', '+']).next().unwrap_or("")),
            };
            unknown() || !arguments.iter().all(is_plain)
        }
        "unset" => any(|word| !(matches!(word, "-f" | "-v") || is_name(word))),
        _ => {
            program.value.is_empty()
                || (program.is_assignment()
                    && (program.dynamic
                        || !matches!(wrapper, Some("timeout" | "command" | "nice"))))
                || name.starts_with('-')
                || lists::EXACT_RULE_ONLY.has(name)
        }
    };
    let names_environment = |word: &Word<'_>| {
        word.value.split_once("/proc/").is_some_and(|(_, rest)| rest.contains("/environ"))
    };
    by_program || arguments.iter().chain(files).any(names_environment)
}

fn has_flag(word: &str, letters: &[char]) -> bool {
    word.strip_prefix('-').is_some_and(|flags| !flags.starts_with('-') && flags.contains(letters))
}

/// Returns true if the second of two words is known only when the line runs, and could expand to an
/// action of `find`, such as `-delete`.
fn could_be_action(two: &[Word<'_>]) -> bool {
    let [before, word] = two else { return false };
    // The length separates tests such as `-name` from operators such as `-o` and `-not`.
    let is_test = before.raw.starts_with('-') && before.raw.len() > 4;
    word.dynamic
        && (!is_test || word.value.starts_with(['$', '`']) || word.value.contains(['*', '?', '[']))
}

/// Returns true if `find` is given one of [`lists::FIND_ACTIONS`], such as `-exec` or `-delete`.
fn find_acts(arguments: &[Word<'_>]) -> bool {
    let mut words = arguments.iter().map(|word| word.value.as_ref());
    while let Some(word) = words.next() {
        if matches!(word, "-name" | "-iname" | "-path" | "-ipath" | "-regex") {
            words.next();
        } else if lists::FIND_ACTIONS.has(word) {
            return true;
        }
    }
    false
}

fn calls_system(word: &str) -> bool {
    word.split("system").skip(1).any(|rest| rest.trim_start().starts_with('('))
}

fn awk_runs_code(word: &str) -> bool {
    if let Some(option) = word.strip_prefix('-') {
        let long = ["-file", "-source", "-exec", "-include", "-load"];
        return option.starts_with(['f', 'e', 'i', 'l', 'r', 'E', 'W'])
            || long.iter().any(|name| option.starts_with(name));
    }
    let piped = |(at, _): (usize, &str)| {
        let (before, after) = (word.get(..at).unwrap_or(""), word.get(at + 1..).unwrap_or(""));
        let after = after.trim_start_matches(['&', ' ']);
        !before.ends_with('|') && (after.starts_with('"') || after.starts_with("getline"))
    };
    calls_system(word)
        || word.contains("@load")
        || word.contains("@include")
        || word.match_indices('|').any(piped)
}

fn jq_loads_code(word: &str) -> bool {
    let option = word.split('=').next().unwrap_or(word);
    matches!(option, "--from-file" | "--rawfile" | "--slurpfile" | "--library-path" | "--run-tests")
        || has_flag(word, &['f', 'L'])
        || calls_system(word)
        || has_name(word, "import")
        || has_name(word, "include")
}

/// Returns true if the name occurs in the text as a whole word.
pub(super) fn has_name(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
}

/// Returns true if a test makes the shell evaluate a name, whose subscript could run a command.
fn compares_names(arguments: &[Word<'_>]) -> bool {
    let is_number = |word: &Word<'_>| word.value.parse::<i64>().is_ok();
    let numeric = |three: &[Word<'_>]| {
        matches!(three, [left, operator, right]
            if matches!(operator.raw, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge") && !(is_number(left) && is_number(right)))
    };
    let subscript = |two: &[Word<'_>]| matches!(two, [option, name] if option.raw == "-v" && name.value.contains('['));
    arguments.windows(3).any(numeric) || arguments.windows(2).any(subscript)
}
