use crate::base::{Sentence, sentence};
use crate::clients::claude_code::Rule;
use crate::findings::{Exposure, Lint};

/// `admitted::check` reports this lint.
pub(super) static LINT: Lint = Lint {
    code: "harmful-command",
    title: "Rules that let harmful commands run",
    finds: "An allow rule that admits a command which destroys data, reads credentials, publishes, deploys, rewrites history or sends data out. It is a note if the rule spells that command out, or if the harm can be undone.",
    why: "A star admits every subcommand and option, not only the ones that you had in mind.",
    bad: r#"{"permissions": {"allow": ["Bash(rm *)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(rmdir build)"]}}"#,
};

pub(super) fn message(rule: &Rule, worst: &Exposure) -> Sentence {
    let action = worst.harm.action();
    sentence!("{} can {action} unasked: {} runs.", rule.text, worst.example.call.subject())
}
