//! Finds shell lines that an edit lets run although it adds no rule for them.

use super::{Difference, Versions};
use crate::base::{Call, sentence};

/// Lines that read files whose location cannot be worked out. Any deny or ask rule on reading takes
/// their approval away. `&` forces a prompt only for a line that would be approved without a bare
/// `Bash` rule, so beside that rule they then run in the background without a prompt.
pub(super) const READS_UNPLACED_FILES: [&str; 2] = ["cd src; cat notes.txt", "xargs cat"];

pub(super) fn differences(versions: &Versions) -> Vec<Difference<'static>> {
    let (old, new) = (&versions.old, &versions.new);
    let unblocked = old.coverage.blocked_lines.difference(&new.coverage.blocked_lines);
    let unblocked = unblocked.map(|line| {
        (
            sentence!("The allow rule for exactly {} is no longer blocked by another rule", line),
            line.clone(),
        )
    });
    let unplaced =
        READS_UNPLACED_FILES.into_iter().filter(|_| versions.approves_any_line()).map(|line| {
            let line = format!("{line} &");
            (sentence!("The bare Bash allow rule now applies to {}", line), line)
        });
    let calls =
        unblocked.chain(unplaced).map(|(description, line)| (description, Call::bash(&line)));
    let shown = calls.filter(|(_, call)| versions.is_milder(call));
    shown.map(|(description, call)| Difference::new(description, true, vec![call])).collect()
}
