use super::audit::{Audit, about, repair};
use super::dead::DeadRule;
use crate::base::{Call, Verdict, contains_word, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{Form, Matcher, Rule};
use crate::commands::{COMMANDS, after_words, first_word};
use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "colon-prefix",
    title: "Colons that do not work as intended",
    finds: "A `:*` that does not match longer words such as `test:unit` or `scripts/x`, a star before `:*`, or a colon that is used to separate words.",
    why: "Only `:*` at the end of a pattern is special. It means “this exact text, alone or followed by a space and anything else”. Any other colon matches only a colon.",
    bad: r#"{"permissions": {"deny": ["Bash(npm run deploy:*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(npm run deploy*)"]}}"#,
};

/// Commands whose next word is a script, which is often named like `test:unit`.
const SCRIPT_RUNNERS: &str = "npm run,npm run-script,pnpm run,yarn run,bun run,mise run,deno task,\
    turbo run,composer run,php artisan,php bin/console,bin/console,bundle exec rake,bundle exec rails,\
    bin/rake,bin/rails,pnpm,yarn,rake,rails,task";
/// Subcommands of the script runners, as in `yarn add`. These words are not script names.
const NOT_SCRIPTS: &str = "run add install remove update upgrade exec dlx create init list info why publish audit outdated";

/// Reports a rule whose colon stops it from matching any real command.
pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    let form = rule.active().filter(|form| form.tool == "Bash" && form.parameter.is_none())?;
    let specifier = form.specifier.as_deref()?;
    let rules =
        |patterns: &[String]| patterns.iter().map(|it| Form::write("Bash", it)).collect::<Vec<_>>();
    let dead = match (&form.matcher, specifier.split_once(':')?) {
        // Each colon of `curl:*:|:*` stands for a space.
        (_, (command, rest)) if rest.starts_with("*:") && COMMANDS.get(command).is_some() => {
            let why = sentence!("words in a pattern must be separated by spaces, not colons");
            DeadRule { is_guess: true, ..DeadRule::new(why, rules(&[specifier.replace(':', " ")])) }
        }
        (Matcher::Command(pattern), _)
            if let Some(prefix) = pattern.as_prefix()
                && prefix.contains('*')
                && !is_shell_glob(prefix) =>
        {
            let why = sentence!("it ends in {}, so its other stars are not wildcards", ":*");
            // If other rules already cover `prefix`, the author probably meant a literal colon
            // followed by a wildcard, as in the refspec `main:*`.
            let colon_meant = prefix.contains('@')
                || audit.already_achieves(rule.list, &Call::bash(&example::fill(prefix)));
            let literal = rules(&[format!("{prefix}:**")]);
            let open = match prefix.ends_with('*') {
                true => rules(&[prefix.to_owned()]),
                false => rules(&[prefix.to_owned(), format!("{prefix} *")]),
            };
            // A push's arguments may hold a colon, so both readings are likely there.
            let is_guess = prefix.starts_with("git push ");
            match colon_meant && !prefix.ends_with('*') {
                true => DeadRule::new(why, literal),
                false if is_guess => {
                    DeadRule { otherwise: literal, is_guess, ..DeadRule::new(why, open) }
                }
                false => DeadRule::new(why, open),
            }
        }
        (_, (_, "*")) => return None,
        (_, ("command", rest)) => DeadRule::new(
            sentence!("the command must be written without {} before it", "command:"),
            rules(&[rest.trim().to_owned()]),
        ),
        // A final colon is normal only in a remote target, as in `scp file host:`.
        (_, (command, ""))
            if rule.list != Verdict::Allow
                && !command.contains(['.', '@'])
                && !contains_word("scp rsync rclone", first_word(command)) =>
        {
            let why = sentence!("its colon has no star after it");
            DeadRule::new(why, rules(&[format!("{command}:*")]))
        }
        (_, (command, rest)) => {
            // `git push:main` probably means `git push * main`, with the remote left out.
            let skips =
                COMMANDS.get(command)?.ends_with(" main") && matches!(rest, "main" | "master");
            let meant = format!("{command} {}{}", if skips { "* " } else { "" }, rest.trim_start());
            let why = sentence!("the colon after {} matches only a literal colon", command);
            DeadRule { is_guess: skips, ..DeadRule::new(why, rules(&[meant])) }
        }
    };
    Some(dead)
}

/// Returns true if the star is probably the shell's own glob, as in a saved `ls *.md`.
fn is_shell_glob(prefix: &str) -> bool {
    prefix.contains("*.") && !prefix.contains(" * ")
}

/// A line that a prefix misses, and the rule that matches it too.
pub(super) struct LongerWord {
    line: String,
    pub rule: String,
}

/// Finds a longer word that a prefix misses, as `npm run test:*` misses `npm run test:unit`.
pub(super) fn longer_word(rule: &Rule) -> Option<LongerWord> {
    let prefix = rule.bash_pattern()?.as_prefix()?;
    let script =
        SCRIPT_RUNNERS.split(',').find_map(|runner| after_words(prefix, runner)).map(str::trim);
    let line = match script {
        Some(name) if name.is_empty() || name.contains(' ') || name.starts_with('-') => {
            return None;
        }
        Some(name) if contains_word(NOT_SCRIPTS, name) => return None,
        Some("test") => format!("{prefix}:unit"),
        Some(_) => format!("{prefix}:prod"),
        None if prefix.ends_with(['/', '=']) && !prefix.ends_with(" /") => {
            format!("{prefix}example")
        }
        None => return None,
    };
    Some(LongerWord { line, rule: Form::write("Bash", &format!("{prefix}*")) })
}

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let LongerWord { line, rule: meant } = longer_word(rule)?;
    let call = Some(Call::bash(&line)).filter(|call| !audit.already_achieves(rule.list, call))?;
    // An allow rule gets only a note: Claude Code writes such rules itself, and a missed command
    // only prompts.
    let severity = if rule.list == Verdict::Allow { Severity::Note } else { Severity::Warning };
    let message = sentence!(
        "{} does not match {}, because the text before {} must be followed by a space.",
        rule.text,
        line,
        ":*"
    );
    let fix = repair(rule, vec![meant]);
    Some(about(&LINT, severity, rule, message).with_example(audit.example(call)).with_fix(fix))
}
