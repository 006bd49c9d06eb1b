//! The few `sed` scripts that the client understands.

use super::is_number;
use crate::clients::claude_code::line::Word;

/// Returns the option letters and the operands. `--quiet` becomes `n`, and so on.
fn split<'w>(arguments: &'w [Word<'_>]) -> (String, Vec<&'w str>) {
    let (mut letters, mut operands) = (String::new(), Vec::new());
    for word in arguments.iter().map(|word| word.value.as_ref()) {
        match word.strip_prefix('-') {
            Some("-quiet" | "-silent") => letters.push('n'),
            Some("-regexp-extended") => letters.push('E'),
            Some("-" | "-posix") => {}
            Some("-in-place") => letters.push('i'),
            Some("") => operands.push(word),
            Some(bundle) => letters.push_str(bundle),
            None => operands.push(word),
        }
    }
    (letters, operands)
}

/// Returns true if `sed` only prints numbered lines, or substitutes in standard input.
pub(super) fn is_read_only(arguments: &[Word<'_>]) -> bool {
    let (letters, operands) = split(arguments);
    let only = |allowed: &str| letters.chars().all(|letter| allowed.contains(letter));
    let has_glob = arguments.iter().any(|word| word.glob);
    !has_glob
        && match operands.as_slice() {
            [script, ..] if letters.contains('n') => only("nErz") && prints_lines(script),
            [script] => only("Er") && substitutes(script),
            _ => false,
        }
}

/// Returns true if `sed` makes one substitution, in place or not.
pub(super) fn is_simple_edit(arguments: &[Word<'_>]) -> bool {
    let (letters, operands) = split(arguments);
    // BSD's sed reads the word after `-i` as a backup suffix, and then the file name as the script.
    let runs_file = |three: &[Word<'_>]| {
        matches!(three, [option, script, file]
            if matches!(option.raw, "-i" | "-Ei" | "-ri")
                && !script.value.starts_with('-')
                && could_be_script(&file.value))
    };
    letters.chars().all(|letter| "iEr".contains(letter))
        && operands.first().is_some_and(|script| substitutes(script))
        && !arguments.windows(3).any(runs_file)
}

fn could_be_script(file: &str) -> bool {
    let mut command = file.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').chars();
    match (command.next(), command.next()) {
        (Some('e' | 'w' | 'W'), _) => true,
        (Some('s' | 'y'), Some(delimiter)) => !delimiter.is_ascii_alphanumeric(),
        (Some(letter), None) => "acdghilnpqrtxzACDGHINPQRT=".contains(letter),
        _ => false,
    }
}

fn prints_lines(script: &str) -> bool {
    script.split(';').all(|command| {
        command
            .trim()
            .strip_suffix('p')
            .is_some_and(|range| range.is_empty() || range.splitn(2, ',').all(is_number))
    })
}

fn substitutes(script: &str) -> bool {
    let fields: Vec<&str> = script.split('/').collect();
    let ["s", _, _, flags] = fields.as_slice() else { return false };
    // After a space, `w` and `e` look like the commands that write and execute.
    let like_command = script.split(' ').skip(1).any(|rest| rest.starts_with(['w', 'W', 'e', 'E']));
    flags.chars().all(|flag| "gpiImM123456789".contains(flag))
        && flags.matches(char::is_numeric).count() <= 1
        && script.is_ascii()
        && !script.contains([';', '\n', '{', '}', '#', '!'])
        && !script.contains(r"\|")
        && !(script.contains("y/") && script.contains(['w', 'W', 'e', 'E']))
        && !like_command
}
