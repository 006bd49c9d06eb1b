use super::audit::{Audit, about, withdrawal};
use crate::base::{Verdict, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{Matcher, Rule};
use crate::commands::first_word;
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "one-off",
    title: "One-off approvals",
    finds: "An allow rule for a command that is unlikely to be run again, such as one with a commit message, inline code, a path on one machine, or part of a shell loop or conditional.",
    why: "Choosing “Don't ask again” at a prompt creates these rules. They make the important rules harder to find, and can reveal paths and addresses.",
    bad: r#"{"permissions": {"allow": ["Bash(git commit -m \"Fix the login form\")"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(git commit -m *)"]}}"#,
};

const SHELL_WORDS: [&str; 9] = ["if", "then", "else", "elif", "fi", "for", "while", "do", "done"];
const MACHINE_PATHS: [&str; 7] =
    ["/Users/", "/home/", "/tmp/", "/var/folders/", "/c/", ":\\", "C:/"];
const DATA_FILES: [&str; 5] = [".json", ".env", ".md", ".txt", ".yml"];
const LONG_COMMAND: usize = 80;

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let text = form.specifier.as_deref()?;
    let Matcher::Command(pattern) = &form.matcher else { return None };
    let sign = match pattern.is_exact() {
        true => not_a_command(text).or_else(|| sign_of_one_use(text))?,
        false => not_a_command(pattern.as_prefix()?)?,
    };
    let message = sentence!("{} looks like a one-off approval, because it {sign}.", rule.text);
    let example = audit.example(example::of(audit, form, rule.source));
    let finding = about(&LINT, Severity::Note, rule, message);
    Some(finding.with_example(example).with_fix(withdrawal(rule)))
}

fn not_a_command(text: &str) -> Option<&'static str> {
    let first = first_word(text);
    if SHELL_WORDS.contains(&first) {
        Some("is only part of a shell loop or conditional")
    } else if first == text && DATA_FILES.iter().any(|ending| text.ends_with(ending)) {
        Some("is a file name, not a command")
    } else {
        (text.contains('=') && (first == "export" || first == text))
            .then_some("sets one variable to one value")
    }
}

fn sign_of_one_use(text: &str) -> Option<&'static str> {
    let has = |pieces: &[&str]| pieces.iter().any(|piece| text.contains(piece));
    let signs = [
        (text.contains("commit") && has(&[" -m ", " -am "]), "contains a commit message"),
        (has(&[" -c \"", " -c '", " -e \"", " -e '", " -Command "]), "contains inline code"),
        (text.starts_with("sed -i"), "makes one specific edit"),
        (
            text.split(' ').any(|word| is_id(word, first_word(text))),
            "refers to one specific process, commit or ticket",
        ),
        (has(&MACHINE_PATHS), "contains a path that is specific to one machine"),
        (has(&["://"]) && !has(&["://localhost", "://127.0.0.1"]), "contains one specific URL"),
        (text.starts_with("echo ") && has(&["\"", "'"]), "prints one specific message"),
        (text.len() > LONG_COMMAND || has(&["\n"]), "matches only one long, exact command"),
    ];
    signs.into_iter().find(|(shows, _)| *shows).map(|(_, sign)| sign)
}

/// Returns true for a process or ticket number after `kill`, `gh` or `glab`. After any other
/// program, returns true for a commit hash: seven or more hex digits that are not a decimal number.
fn is_id(word: &str, program: &str) -> bool {
    match program {
        "kill" | "gh" | "glab" => word.len() > 1 && word.bytes().all(|it| it.is_ascii_digit()),
        _ => {
            word.len() >= 7
                && word.bytes().all(|it| it.is_ascii_hexdigit())
                && word.parse::<u64>().is_err()
        }
    }
}
