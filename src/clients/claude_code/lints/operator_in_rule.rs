use super::audit::{Audit, about, addition};
use super::dead::DeadRule;
use crate::base::{Call, Sentence, Verdict, glob, sentence};
use crate::clients::claude_code::example::spelling::path_rule;
use crate::clients::claude_code::example::{self, OPERATORS};
use crate::clients::claude_code::queries::matches_by_itself;
use crate::clients::claude_code::{Form, Rule, lists};
use crate::commands::{first_word, is_known_program};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "operator-in-rule",
    title: "Patterns that contain a shell operator",
    finds: "A Bash wildcard pattern that contains a redirection, `&&`, `;`, `&`, or a pipe that it cannot match.",
    why: "Claude Code splits a line into commands and removes redirections before it checks a pattern. To protect a file, use `Edit(path)`. To stop a command, write a rule for that command alone.",
    bad: r#"{"permissions": {"deny": ["Bash(* > ~/.ssh/*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Edit(~/.ssh/*)"]}}"#,
};

/// The rules that guard the disks in `/dev`, and leave `/dev/null` and `/dev/stderr` alone.
const DISK_RULES: [&str; 3] = ["Edit(//dev/sd*)", "Edit(//dev/nvme*)", "Edit(//dev/disk*)"];

/// An allow rule gets only a note, because no rewritten rule could do what its author intended.
pub(super) fn check_allow(audit: &Audit, rule: &Rule) -> Option<Finding> {
    (rule.list == Verdict::Allow).then_some(())?;
    let dead = diagnose(audit, rule)?;
    Some(Finding { severity: Severity::Note, ..audit.dead(&LINT, rule, dead) })
}

/// Reports `> /dev/*`. A path rule for the same files would refuse `ls > /dev/stderr`.
pub(super) fn check_devices(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let target = rule.bash_pattern()?.redirection_target()?;
    (rule.list != Verdict::Allow && covers_streams(target)).then_some(())?;
    let call = Call::bash("echo hello > /dev/sda");
    (!audit.already_achieves(rule.list, &call)).then_some(())?;
    let message =
        sentence!("{} matches only a redirection with no command in front of it.", rule.text);
    let fix = addition(rule, &DISK_RULES.map(String::from));
    Some(
        about(&LINT, Severity::Warning, rule, message)
            .with_example(audit.example(call))
            .with_fix(fix),
    )
}

pub(super) fn diagnose(_: &Audit, rule: &Rule) -> Option<DeadRule> {
    let pattern = rule.bash_pattern().filter(|pattern| !pattern.is_exact())?;
    let specifier = rule.active()?.specifier.as_deref()?;
    let operator = example::unquoted(specifier).0.chars().find(|c| OPERATORS.contains(c))?;
    let call = Call::bash(&pattern.example());
    // A rule such as `> file` matches a redirection with no command, so it is narrow but not dead.
    if specifier.starts_with('>') || matches_by_itself(rule.list, &rule.text, &call) {
        return None;
    }
    let why = match operator {
        '<' | '>' => "Claude Code removes redirections before it checks a pattern",
        '|' if rule.list != Verdict::Allow && !specifier.contains(" | ") => {
            "a pipe in a pattern needs a space on each side"
        }
        '|' if rule.list != Verdict::Allow => {
            "Claude Code skips a pattern with a pipe when each command in the line is approved separately, as read-only commands are"
        }
        _ => "Claude Code splits the line into commands before it checks a pattern",
    };
    let dead = DeadRule { call: Some(call.clone()), ..DeadRule::new(Sentence::prose(why), None) };
    if rule.list == Verdict::Allow {
        return Some(dead);
    }
    let works = |text: &String| matches_by_itself(rule.list, text, &call);
    if let Some((command, file)) = specifier.rsplit_once(['>', '<']) {
        let file =
            file.trim_start_matches(['&', ' ']).trim_end_matches(":*").trim_end_matches(" *");
        if covers_streams(file) {
            let call = Some(Call::bash(&example::fill(&format!("{command}> /dev/sda"))));
            return Some(DeadRule { meant: DISK_RULES.map(String::from).into(), call, ..dead });
        }
        let is_file = file != "*" && !file.starts_with("/dev/tcp");
        let on_file = ["Edit", "Read"].map(|tool| path_rule(tool, file));
        if let Some(meant) = on_file.into_iter().find(|it| is_file && works(it)) {
            return Some(DeadRule { meant: vec![meant], ..dead });
        }
        // Without its redirection the command may be harmless, so only its author can say.
        let alone = Some(command.trim_end_matches(['>', '<', ' ']))
            .filter(|it| it.starts_with(char::is_alphabetic) && !it.contains(OPERATORS));
        let meant = Vec::from_iter(alone.map(|it| Form::write("Bash", it)).filter(works));
        return Some(DeadRule { meant, is_guess: true, ..dead });
    }
    let spaced = Vec::from_iter(specifier.split('|').map(str::trim)).join(" | ");
    let candidates = [Some(spaced.as_str()), only_command(specifier)].into_iter().flatten();
    let meant = candidates.map(|it| Form::write("Bash", it)).find(works);
    Some(DeadRule { meant: Vec::from_iter(meant), ..dead })
}

pub(super) fn covers_streams(file: &str) -> bool {
    file.starts_with("/dev/") && glob::matches(file, "/dev/stderr") && file.contains('*')
}

/// Returns the one command of a list whose other parts are only `cd` or a star. A rule for one of
/// several commands, or for one stage of a pipeline, would refuse more than the author wrote.
fn only_command(specifier: &str) -> Option<&str> {
    let parts = specifier.split("||").flat_map(|it| it.split(['&', ';'])).map(str::trim);
    let mut commands = parts.filter(|it| !matches!(first_word(it), "cd" | "") && *it != "*");
    commands.next().filter(|it| commands.next().is_none() && it.starts_with(char::is_alphabetic))
}

/// Spells out a pattern that ends in a pipe into a shell. As written, `curl*|*sh*` would also
/// refuse `curl URL | grep hash`, and `curl * | sh*` would refuse `curl URL | shasum`.
pub(super) fn piped_into_shell(rule: &Rule) -> Option<Vec<String>> {
    rule.bash_pattern()?;
    let (start, last) = rule.active()?.specifier.as_deref()?.rsplit_once('|')?;
    let (start, last) = (start.trim(), last.trim());
    let name = Some(last.trim_matches(['*', ' '])).filter(|name| lists::SHELLS.has(name))?;
    let start = match start.strip_suffix('*').filter(|program| is_known_program(program)) {
        Some(program) => format!("{program} *"),
        None => start.to_owned(),
    };
    let is_meant =
        |shell: &&str| *shell == name || (last.starts_with('*') && shell.ends_with(name));
    let stages = lists::SHELLS.keys().filter(is_meant).flat_map(|shell| match shell {
        _ if !last.ends_with('*') => vec![shell.to_owned()],
        "sh" => vec![shell.to_owned(), format!("{shell} *")],
        _ => vec![format!("{shell}*")],
    });
    Some(stages.map(|stage| Form::write("Bash", &format!("{start} | {stage}"))).collect())
}
