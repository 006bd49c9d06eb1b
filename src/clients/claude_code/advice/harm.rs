//! Says what harm a shell line can do.

use crate::clients::claude_code::line::Line;

/// Returns the harm of the line's first harmful command, worded to follow "it".
pub(crate) fn harm_of(line: &str) -> Option<&'static str> {
    Line::parse(line).commands.iter().find_map(|command| {
        harm_of_words(&Vec::from_iter(command.words.iter().map(|word| word.value.as_ref())))
    })
}

fn harm_of_words(words: &[&str]) -> Option<&'static str> {
    match words {
        ["npm", "publish", ..] => Some("publishes or deploys"),
        ["terraform", "destroy", ..] => Some("destroys data or infrastructure"),
        _ => None,
    }
}
