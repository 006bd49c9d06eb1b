//! Shell lines that can start to run although no rule for them was added.

use super::{Difference, Pair};
use crate::base::{Call, sentence};

/// Lines that need no rule until any deny or ask rule is about reading.
const READS_UNPLACED_FILES: [&str; 2] = ["cd src; cat notes.txt &", "xargs cat &"];

pub(crate) fn differences(pair: &Pair) -> Vec<Difference> {
    let (old, new) = (&pair.old, &pair.new);
    let widens = |call: &Call| new.client.verdict(call) < old.client.verdict(call);
    let unblocked = old.covers.blocked_lines.difference(&new.covers.blocked_lines);
    let unblocked = unblocked.map(|line| {
        (sentence!("No rule comes before the one for {} any more", line), line.as_str())
    });
    let unplaced =
        READS_UNPLACED_FILES.into_iter().filter(|_| pair.approves_any_line()).map(|line| {
            (sentence!("{} now needs approval, which a rule for all of Bash gives", line), line)
        });
    let calls =
        unblocked.chain(unplaced).map(|(description, line)| (description, Call::bash(line)));
    let shown = calls.filter(|(_, call)| widens(call));
    shown
        .map(|(description, call)| Difference { description, may_widen: true, calls: vec![call] })
        .collect()
}

/// Each shell line among the calls, sent to the background.
pub(crate) fn in_background(calls: &[Call]) -> Vec<Call> {
    let lines = calls.iter().filter(|call| call.tool == "Bash").map(Call::subject);
    lines.filter(|line| !line.ends_with('&')).map(|line| Call::bash(&format!("{line} &"))).collect()
}
