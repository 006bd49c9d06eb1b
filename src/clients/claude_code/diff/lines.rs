//! Finds shell lines that an edit lets run although it adds no rule for them.

use super::{Difference, Versions};
use crate::base::{Call, sentence};

/// Background lines that read files whose location cannot be worked out. `&` forces a prompt only
/// for a line that would be approved without a bare `Bash` rule. A deny or ask rule on reading
/// takes that approval away from these lines, and the bare rule then runs them without a prompt.
const READS_UNPLACED_FILES: [&str; 2] = ["cd src; cat notes.txt &", "xargs cat &"];

pub(super) fn differences(versions: &Versions) -> Vec<Difference> {
    let (old, new) = (&versions.old, &versions.new);
    let widens = |call: &Call| new.client.verdict(call) < old.client.verdict(call);
    let unblocked = old.coverage.blocked_lines.difference(&new.coverage.blocked_lines);
    let unblocked = unblocked.map(|line| {
        (sentence!("No rule comes before the one for {} any more", line), line.as_str())
    });
    let unplaced =
        READS_UNPLACED_FILES.into_iter().filter(|_| versions.approves_any_line()).map(|line| {
            (sentence!("{} now needs approval, which a rule for all of Bash gives", line), line)
        });
    let calls =
        unblocked.chain(unplaced).map(|(description, line)| (description, Call::bash(line)));
    let shown = calls.filter(|(_, call)| widens(call));
    shown
        .map(|(description, call)| Difference { description, may_widen: true, calls: vec![call] })
        .collect()
}

/// Returns each Bash call with `&` appended.
pub(super) fn in_background(calls: &[Call]) -> Vec<Call> {
    let lines = calls.iter().filter(|call| call.tool == "Bash").map(Call::subject);
    lines.filter(|line| !line.ends_with('&')).map(|line| Call::bash(&format!("{line} &"))).collect()
}
