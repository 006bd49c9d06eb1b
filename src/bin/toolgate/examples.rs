//! Example calls in a terminal.

use toolgate::base::{Call, Sentence, Verdict};
use toolgate::findings::Example;

use crate::output::{DIM, colour, paint, prose};

pub fn verdict(verdict: Verdict) -> String {
    paint(colour(verdict), verdict)
}

pub fn line(example: &Example) -> String {
    format!("{} {}", verdict(example.verdict), prose(&example.call.describe()))
}

/// A call whose verdict changes. A note that is not empty goes on a line below.
pub fn change(before: Verdict, after: Verdict, call: &Call, note: &Sentence) -> String {
    // Align the calls. The longest pair of verdicts, `allow` twice, has 10 letters.
    let padding = " ".repeat(11 - before.as_str().len() - after.as_str().len());
    let note = if note.0.is_empty() {
        String::new()
    } else {
        format!("\n{:16}{}", "", paint(DIM, prose(note)))
    };
    format!("{} → {}{padding}{}{note}", verdict(before), verdict(after), prose(&call.describe()))
}
