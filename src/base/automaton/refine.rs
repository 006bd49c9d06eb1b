//! Finds a text that no rule blocks, by excluding one blocking rule after another.

use super::{Automaton, FILLER, Search};
use crate::base::Work;

const MOST_ROUNDS: usize = 200;

#[derive(Debug, PartialEq)]
pub(crate) enum Unblocked {
    Found(String),
    /// It is proved that there is no such text.
    Nothing,
    Unknown,
}

/// Finds a text in both `language` and `filter` that nothing blocks. `blocker` returns all the texts
/// of a rule that blocks the given one, `None` if no rule does, and an error if it cannot tell.
pub(crate) fn find_unblocked(
    language: &Automaton,
    filter: &Automaton,
    mut excluded: Automaton,
    blocker: &dyn Fn(&str) -> Result<Option<Automaton>, ()>,
    work: &Work,
) -> Unblocked {
    for _ in 0..MOST_ROUNDS {
        let text = match super::find(language, filter, &excluded, work) {
            Search::Found { text, .. } => text,
            Search::Nothing => return Unblocked::Nothing,
            Search::Unknown => break,
        };
        // A rule may happen to name the word that stands for "anything", so several are tried.
        let texts =
            ["other", "x", "7"].map(|word| text.trim_end_matches('/').replace(FILLER, word));
        let answers = Vec::from_iter(texts.iter().map(|found| blocker(found)));
        if let Some((found, _)) = texts.iter().zip(&answers).find(|it| matches!(it.1, Ok(None))) {
            return Unblocked::Found(found.clone());
        }
        let mut blockers = answers.into_iter().flatten().flatten();
        // The final slash of a URL can matter.
        let untrimmed = || blocker(&text.replace(FILLER, "x")).ok()?.filter(|it| it.matches(&text));
        let Some(blocked) = blockers.find(|it| it.matches(&text)).or_else(untrimmed) else { break };
        excluded.include(blocked);
    }
    Unblocked::Unknown
}
