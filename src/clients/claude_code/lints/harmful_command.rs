use crate::base::{Sentence, sentence};
use crate::clients::claude_code::Rule;
use crate::findings::{Exposure, Lint};

/// `admitted::check` reports this lint.
pub(super) static LINT: Lint = Lint {
    code: "harmful-command",
    title: "Rules that let harmful commands run",
    finds: "An allow rule that matches a command which destroys data, reads credentials, publishes, deploys, rewrites history or sends data out. The finding is only a note if the rule is written for that specific command, or if the harm can be undone.",
    why: "A star matches every subcommand and option, not only the ones that you had in mind.",
    bad: r#"{"permissions": {"allow": ["Bash(rm *)"]}}"#,
    good: r#"{"permissions": {"allow": ["Bash(rmdir build)"]}}"#,
};

pub(super) fn message(rule: &Rule, worst: &Exposure) -> Sentence {
    let action = worst.harm.action();
    sentence!(
        "{} lets the agent {action} without a prompt, for example with {}.",
        rule.text,
        worst.example.call.subject()
    )
}
