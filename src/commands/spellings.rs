//! Other ways to write a command, which a rule for its usual text may miss.

use super::words;

/// Only this many words are quoted in turn, so that a long line does not multiply the work.
const MOST_WORDS: usize = 8;

/// Lines that do the same as this command, each with how it is written. The most natural come first.
pub(crate) fn other_spellings(command: &str) -> Vec<(String, &'static str)> {
    let words = Vec::from_iter(words::split(command));
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:+@".contains(c));
    let changed = |change: &dyn Fn(usize, &str) -> Option<String>| {
        let word = |(at, word): (usize, &&str)| {
            change(at, word).filter(|_| is_plain(word)).unwrap_or((*word).to_owned())
        };
        Vec::from_iter(words.iter().enumerate().map(word)).join(" ")
    };
    let places = || (1..words.len().min(MOST_WORDS)).chain((words.len() == 1).then_some(0));
    let mut all = vec![(format!("{command} 2>&1"), "With a redirection")];
    for place in places() {
        all.push((
            changed(&|at, word| (at == place).then(|| format!("\"{word}\""))),
            "With quotes",
        ));
    }
    all.push((format!("CI=1 {command}"), "With a variable in front"));
    all.push((format!("env {command}"), "Behind a wrapper"));
    all.push((
        changed(&|at, word| (at == 0 && !word.contains('/')).then(|| format!("/usr/bin/{word}"))),
        "By the program's full path",
    ));
    // A pair of empty quotes inside a word defeats a pattern that looks for the word anywhere.
    for place in places() {
        let broken = |word: &str| {
            word.split_at_checked(word.len().checked_sub(1)?)
                .map(|(start, end)| format!("{start}''{end}"))
        };
        all.push((
            changed(&|at, word| broken(word).filter(|_| at >= place)),
            "With quotes inside a word",
        ));
    }
    all.retain(|(line, _)| line != command);
    all
}
