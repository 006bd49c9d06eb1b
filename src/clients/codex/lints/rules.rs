//! Rules that match less or more than they seem to, and rules that change nothing.

use std::sync::Arc;

use crate::base::{Call, Sentence, Verdict, contains_word, sentence, text};
use crate::clients::codex::diff::{example_of, line_of};
use crate::clients::codex::model::{Compiled, as_comment};
use crate::clients::codex::rules::{Pattern, Rule, decision_word, file_name, statement};
use crate::clients::common::{Model, place_of};
use crate::commands::{self, other_spellings};
use crate::findings::{Edit, Example, FileChange, FileEdit, Finding, Fix, Lint, Purpose, Severity};

pub(super) static LITERAL_WORD: Lint = Lint {
    code: "codex-literal-word",
    title: "Codex rules whose words never match",
    finds: "A pattern with a whole command in one word, a wildcard, a `~`, a variable or a shell operator.",
    why: "Codex compares each item of a pattern with one word of the command, exactly. Converters from other clients often write such rules.",
    bad: r#"prefix_rule(pattern=["git push"], decision="forbidden")"#,
    good: r#"prefix_rule(pattern=["git", "push"], decision="forbidden")"#,
};

pub(super) static MISSING_DECISION: Lint = Lint {
    code: "codex-missing-decision",
    title: "Codex rules that allow by accident",
    finds: "A rule with no `decision`, whose justification speaks of approval or of a ban.",
    why: "The default decision is `allow`, so the command runs without a prompt and outside the sandbox.",
    bad: r#"prefix_rule(pattern=["make"], justification="Requires approval")"#,
    good: r#"prefix_rule(pattern=["make"], decision="prompt", justification="Requires approval")"#,
};

pub(crate) static HARMFUL_ALLOW: Lint = Lint {
    code: "codex-harmful-allow",
    title: "Codex rules that let harm out of the sandbox",
    finds: "An allow rule that admits a command which can run any code, destroy data, read credentials, publish or rewrite history. It is only a note if the rule spells the command out, or if the harm needs an obscure option.",
    why: "An allow rule does not only skip the prompt. It also lifts the sandbox, whatever words follow the pattern.",
    bad: r#"prefix_rule(pattern=["python3"])"#,
    good: r#"prefix_rule(pattern=["git", "status"])"#,
};

pub(super) static HIDDEN_RESTRICTION: Lint = Lint {
    code: "codex-hidden-restriction",
    title: "Codex rules that hide a restriction",
    finds: "A rule for a program's path, or a `host_executable`, because of which a stricter rule for the program's name is not tried.",
    why: "Codex tries the program's name only if no rule matches its path. That hides even a rule that your organisation requires.",
    bad: r#"prefix_rule(["git", "push"], "forbidden"); prefix_rule(["/usr/bin/git"])"#,
    good: r#"prefix_rule(["git", "push"], "forbidden"); prefix_rule(["git", "status"])"#,
};

pub(crate) static UNSPLIT_LINE: Lint = Lint {
    code: "codex-bypassed-restriction",
    title: "Codex restrictions that another spelling gets past",
    finds: "Forbidden or prompt rules, while a line with a redirection, a variable or a glob runs without a prompt. It is only a note if just a wrapper such as `env` gets past them.",
    why: "Codex does not split such a line into commands, so none of those rules is tried. Models often add `2>&1` without meaning to get around anything.",
    bad: r#"prefix_rule(["git", "push"], "forbidden")"#,
    good: r#"{"files": {"~/.codex/rules/a.rules": "prefix_rule(['git', 'push'], 'forbidden')", "/etc/codex/requirements.toml": "allowed_approval_policies = ['untrusted']"}}"#,
};

pub(super) static OVERRULED: Lint = Lint {
    code: "codex-overruled-rule",
    title: "Codex rules that a stricter rule overrides",
    finds: "A rule whose every command also matches a stricter rule.",
    why: "The strictest rule wins, whatever its length, order or file. A rule cannot make an exception.",
    bad: r#"prefix_rule(["git"], "prompt"); prefix_rule(["git", "status"])"#,
    good: r#"prefix_rule(["git", "push"], "prompt"); prefix_rule(["git", "status"])"#,
};

pub(super) static ANY_PATH: Lint = Lint {
    code: "codex-any-path",
    title: "Codex allow rules that match any file of that name",
    finds: "An allow rule for a program that has no `host_executable`.",
    why: "The rule also matches a file of that name that the agent has written, which then runs outside the sandbox.",
    bad: r#"prefix_rule(["git", "status"])"#,
    good: r#"prefix_rule(["git", "status"]); host_executable("git", ["/usr/bin/git"])"#,
};

pub(super) static COVERED: Lint = Lint {
    code: "codex-covered-rule",
    title: "Codex rules that another rule covers",
    finds: "A rule whose every command also matches another rule of the same file with the same decision.",
    why: "The rule changes nothing, and makes the file harder to read.",
    bad: r#"prefix_rule(["ls"]); prefix_rule(["ls", "-l"])"#,
    good: r#"prefix_rule(["ls"])"#,
};

/// Matches every line that Codex does not split, whichever of these shells the user has.
pub(crate) const UNSPLIT_PATTERN: &str = r#"[["bash", "zsh", "sh"], ["-lc", "-c"]]"#;
/// Only this many rules are tried for a finding that one example is enough for.
const MOST_TRIED: usize = 50;

fn edit_fix(description: Sentence, edit: Option<FileEdit>) -> Option<Fix> {
    Some(Fix::changing_verdicts(description, vec![Edit::Settings(vec![edit?])]))
}

/// The prompt rule for the lines that Codex does not split, if they run and a prompt can be shown.
pub(crate) fn rule_for_unsplit_lines(codex: &Compiled) -> Option<String> {
    let runs = codex.model().verdict(&Call::bash("unlisted-program 2>&1")) == Verdict::Allow;
    (runs && codex.settings.policy.asks_for_rules()).then(|| UNSPLIT_PATTERN.to_owned())
}

pub(crate) fn of_rule(codex: &Compiled, rule: &Rule) -> Option<Finding> {
    (rule.listed.is_active && codex.settings.refusal.is_none()).then_some(())?;
    literal_word(codex, rule).or_else(|| covered(codex, rule))
}

pub(super) fn general(codex: &Compiled) -> Vec<Finding> {
    let active = || codex.rules.all.iter().filter(|it| it.listed.is_active);
    let of_rules =
        active().flat_map(|rule| [missing_decision(codex, rule), hidden_by_path(codex, rule)]);
    of_rules
        .chain([bypassed(codex), any_path(codex)])
        .flatten()
        .chain(hidden_by_hosts(codex))
        .collect()
}

/// The words that a list of words was probably meant as, with the reason why it does not match.
fn meant(words: &[&str], is_restriction: bool) -> Option<(Vec<String>, Sentence)> {
    let program = words.first()?;
    let is_script = contains_word("bash sh zsh", file_name(program));
    let is_line = |word: &str| {
        word.contains(' ') && !word.starts_with(['/', '.', '~']) && !word.contains(":\\")
    };
    let is_subcommand = |word: &&&str| {
        commands::is_known_program(program)
            && commands::has_subcommands(program)
            && word.split_once(" -").is_some_and(|it| it.0.chars().all(|c| c.is_ascii_lowercase()))
    };
    let split = || {
        words
            .iter()
            .flat_map(|it| it.split_whitespace())
            .map(|it| it.trim_end_matches(":*").to_owned())
    };
    let plain = || split().take_while(|word| !word.contains('*')).collect();
    if let Some(word) =
        Some(program).filter(|it| is_line(it)).or(words.get(1).filter(is_subcommand))
    {
        return Some((plain(), sentence!("{} is compared with one word of the command", word)));
    }
    let is_pattern = |word: &&&str| {
        **word == "*"
            || word.ends_with(":*")
            || is_restriction && word.contains('*') && !word.contains(' ')
    };
    if let Some(word) = words.iter().find(is_pattern).filter(|_| !is_script) {
        return Some((plain(), sentence!("the star in {} is not a wildcard", word)));
    }
    let is_special =
        |word: &&&str| word.starts_with(['~', '$']) || contains_word("| || && ; > >> < 2>&1", word);
    let word = words.iter().find(is_special).filter(|_| is_restriction && !is_script)?;
    Some((Vec::new(), sentence!("Codex never matches {} unless it is in quotes", word)))
}

/// Whether the items were meant as separate commands, as in `["git push -f", "git push --force"]`.
fn are_commands(words: &[&str]) -> bool {
    let is_line = |word: &&str| word.contains(' ') && !word.starts_with('-');
    let starts_command = |word: &&str| commands::is_known_program(commands::first_word(word));
    // A last item can be a command that the others run, as in `["ssh", "host", "ls -l"]`.
    let mut inner = words.iter().rev().skip(1);
    words.iter().all(is_line) || inner.any(|word| is_line(word) && starts_command(word))
}

fn literal_word(codex: &Compiled, rule: &Rule) -> Option<Finding> {
    let (listed, prefixes) = (&rule.listed, rule.pattern.prefixes());
    let is_restriction = listed.list != Verdict::Allow;

    let commands = Vec::from_iter(prefixes.iter().flat_map(|words| {
        if are_commands(words) {
            words.iter().map(|it| vec![*it]).collect()
        } else {
            vec![words.clone()]
        }
    }));
    let (words, (_, why)) =
        commands.iter().find_map(|words| Some((words, meant(words, is_restriction)?)))?;
    let line = match words.join(" ").trim_end_matches(":*").trim_end_matches(" *") {
        line if line.contains('*') => commands::fill(line),
        line => line.to_owned(),
    };
    let example = codex.model().example(&Call::bash(&line));
    let is_lost = if is_restriction { example.verdict < listed.list } else { true };
    let severity = match (is_restriction, is_lost) {
        (true, true) => Severity::Error,
        (true, false) => Severity::Note,
        (false, _) => Severity::Warning,
    };
    let mut message = sentence!("{} does not match {}, because {}.", listed.text, line, why);
    if rule.is_implicit {
        message = message.and(sentence!(
            " The rule also has no {}, so it would allow the command if it matched.",
            "decision"
        ));
    }
    let repair = |words: &Vec<&str>| match meant(words, true) {
        // Dropping the words after a star would refuse far more than was meant.
        Some((new, _)) => (new.last().is_some_and(|it| !it.ends_with('='))
            && !words.join(" ").trim_end_matches([':', '*', ' ']).contains('*')
            && words.iter().all(|it| {
                *it == "*" || it.ends_with(" *") || it.ends_with(":*") || !it.contains('*')
            }))
        .then(|| Pattern::of_words(&new).written()),
        None => Some(Pattern::of_words(words).written()),
    };
    let new: Option<Vec<String>> = commands.iter().map(repair).collect();
    let fix = new.filter(|_| is_restriction).and_then(|new| {
        edit_fix(sentence!("Replace it with {}", Sentence::list(&new)), listed.edit_to(new))
    });
    Some(
        listed
            .finding(&LITERAL_WORD, severity, message)
            .with_example(example)
            .with_fix(fix.map(|it| it.with_purpose(Purpose::Repair))),
    )
}

fn covered(codex: &Compiled, rule: &Rule) -> Option<Finding> {
    let (listed, words) = (&rule.listed, &rule.pattern.0);
    let command = Vec::from_iter(words.iter().filter_map(|choices| choices.first()));
    let (program, arguments) = command.split_first()?;
    let others = codex.rules.candidates(program, arguments);
    let is_same_file = |other: &Rule| {
        other.listed.source.as_ref().map(|it| &it.file) == listed.source.as_ref().map(|it| &it.file)
    };
    let covers = |other: &&Arc<Rule>| {
        let is_twin = other.listed.list == listed.list && rule.pattern.includes(&other.pattern);
        other.pattern.includes(&rule.pattern)
            && (other.listed.list > listed.list
                || other.listed.list == listed.list && is_same_file(other))
            && !(is_twin && other.listed.id >= listed.id)
    };
    let other = others.filter(covers).max_by_key(|it| (it.listed.list, is_same_file(it)))?;
    let (decision, place) = (decision_word(other.listed.list), place_of(&other.listed));
    // Other projects read a shared file without this project's rules.
    let can_remove = is_same_file(other) || !listed.is_shared();
    let removal = listed.edit_to(Vec::new()).filter(|_| can_remove).map(|edit| {
        Fix::safe(sentence!("Remove {}", listed.text), vec![Edit::Settings(vec![edit])])
    });
    let finding = match other.listed.list == listed.list {
        true => listed.finding(
            &COVERED,
            Severity::Note,
            sentence!("{} adds nothing to {} ({}).", listed.text, other.listed.text, place),
        ),
        false => {
            let message = sentence!(
                "{} never decides, because the {decision} rule {} ({}) matches all its commands.",
                listed.text,
                other.listed.text,
                place
            );
            let severity = if listed.list == Verdict::Allow && can_remove {
                Severity::Warning
            } else {
                Severity::Note
            };
            let example =
                codex.model().example(&Call::bash(&example_of(rule.pattern.prefixes().first()?)));
            listed.finding(&OVERRULED, severity, message).with_example(example)
        }
    };
    Some(finding.with_fix(removal))
}

fn missing_decision(codex: &Compiled, rule: &Rule) -> Option<Finding> {
    let words = text::words(rule.justification.as_ref().filter(|_| rule.is_implicit)?);
    let has = |any: &str| words.iter().any(|word| contains_word(any, word));
    let needs_person =
        has("require requires required needs need must") && has("approval confirmation review");
    (needs_person && !has("no not without") || has("forbidden blocked prohibited")).then_some(())?;
    let example = codex.model().example(&Call::bash(&example_of(rule.pattern.prefixes().first()?)));
    (codex.decide(example.call.action()).rule == Some(rule.listed.id)
        && literal_word(codex, rule).is_none())
    .then_some(())?;
    let message = sentence!(
        "{} has no {}, so it allows its commands, although its justification says otherwise.",
        rule.listed.text,
        "decision"
    );
    let source = rule.listed.source.clone().filter(|it| !it.span.is_empty());
    let edit = source.and_then(|source| {
        let text = &codex.environment.file(&source.file.name)?.text;
        let old = text.get(source.span.clone())?.to_owned();
        let new = as_comment(text, source.span.clone())?
            + &statement(&rule.listed.text, Verdict::Ask, rule.justification.as_deref());
        Some(FileEdit {
            file: source.file,
            change: FileChange::Text { span: source.span, old, new },
        })
    });
    let fix = edit_fix(sentence!("Add {}", "decision=\"prompt\""), edit).map(Fix::needing_decision);
    Some(
        rule.listed
            .finding(&MISSING_DECISION, Severity::Warning, message)
            .with_example(example)
            .with_fix(fix),
    )
}

/// A command that a restriction for the program's name would stop, and that gets less by this path.
fn hidden<'a>(codex: &'a Compiled, path: &str) -> Option<(&'a Rule, Example)> {
    let name = file_name(path);
    let restrictions = codex.rules.candidates_for_prefix(name, &[]).filter(|it| {
        it.listed.list != Verdict::Allow
            && it.pattern.0.iter().take(1).flatten().any(|it| it == name)
    });
    restrictions.take(MOST_TRIED).find_map(|rule| {
        let mut words =
            rule.pattern.prefixes().into_iter().find(|words| words.first() == Some(&name))?;
        words.splice(..1, [path]);
        Some((&**rule, codex.model().example(&Call::bash(&line_of(&words)))))
            .filter(|it| it.1.verdict < rule.listed.list)
    })
}

fn hidden_by_path(codex: &Compiled, rule: &Rule) -> Option<Finding> {
    let mut paths = rule.pattern.0.first()?.iter().filter(|it| it.contains('/'));
    let (other, example) = paths.find_map(|path| hidden(codex, path))?;
    (codex.decide(example.call.action()).rule == Some(rule.listed.id)).then_some(())?;
    let message = sentence!(
        "{} matches the program's path, so the rule {} ({}) is not tried.",
        rule.listed.text,
        other.listed.text,
        place_of(&other.listed)
    );
    Some(rule.listed.finding(&HIDDEN_RESTRICTION, Severity::Warning, message).with_example(example))
}

fn hidden_by_hosts(codex: &Compiled) -> impl Iterator<Item = Finding> {
    codex.rules.hosts.iter().filter_map(|(name, host)| {
        let mut paths = ["/usr/bin", "/usr/local/bin", "/bin"]
            .into_iter()
            .map(|folder| format!("{folder}/{name}"));
        let (other, example) = hidden(codex, &paths.find(|path| !host.paths.contains(path))?)?;
        let message = sentence!(
            "The {} for {} keeps the rule {} ({}) from matching the program under any other path.",
            "host_executable",
            name,
            other.listed.text,
            place_of(&other.listed)
        );
        Some(
            Finding::new(
                &HIDDEN_RESTRICTION,
                Severity::Warning,
                host.source.clone().into(),
                name,
                message,
            )
            .with_example(example),
        )
    })
}

fn bypassed(codex: &Compiled) -> Option<Finding> {
    let model = codex.model();
    let with = |list: Verdict| {
        codex
            .rules
            .all
            .iter()
            .filter(move |it| it.listed.is_active && it.listed.list == list)
            .take(MOST_TRIED)
    };
    let working = with(Verdict::Deny).chain(with(Verdict::Ask)).filter_map(|rule| {
        let words = rule
            .pattern
            .prefixes()
            .into_iter()
            .next()
            .filter(|it| meant(it, true).is_none() && !are_commands(it))?;
        Some((rule, example_of(&words))).filter(|_| {
            !words.first().is_some_and(|it| contains_word("bash sh zsh", file_name(it)))
        })
    });
    let (rule, example) = working.into_iter().find_map(|(rule, line)| {
        let mut others =
            other_spellings(&line).into_iter().map(|it| model.example(&Call::bash(&it.0)));
        Some((rule, others.find(|it| it.verdict == Verdict::Allow)?))
    })?;
    let is_unsplit = example.call.subject().ends_with("2>&1");
    let sandbox = if model.decide(example.call.action()).sandboxed == Some(true) {
        " The example runs inside the sandbox."
    } else {
        ""
    };
    let (severity, message) = match is_unsplit {
        true => (
            Severity::Warning,
            sentence!(
                "{} misses any line with a redirection, a variable or a glob, because Codex does not split such a line. So do your other restrictions.{sandbox}",
                rule.listed.text
            ),
        ),
        false => (
            Severity::Note,
            sentence!(
                "{} misses a command behind a wrapper such as env. So do your other restrictions, and no rule can prevent that.{sandbox}",
                rule.listed.text
            ),
        ),
    };
    let file = codex.files_for_rules().into_iter().next();
    let edit = rule_for_unsplit_lines(codex)
        .zip(file)
        .map(|(pattern, file)| FileEdit::add(file, Verdict::Ask, &pattern));
    let fix = edit_fix(
        sentence!("Add a prompt rule for {}, so that every such line prompts", UNSPLIT_PATTERN),
        edit,
    );
    let finding = Finding::new(
        &UNSPLIT_LINE,
        severity,
        rule.listed.source.clone()?.into(),
        "restrictions",
        message,
    );
    Some(finding.with_example(example).with_fix(fix.map(Fix::needing_decision)))
}

fn any_path(codex: &Compiled) -> Option<Finding> {
    let allows =
        codex.rules.all.iter().filter(|it| it.listed.is_active && it.listed.list == Verdict::Allow);
    allows.take(MOST_TRIED).find_map(|rule| {
        let words = rule.pattern.prefixes().into_iter().next().filter(|it| it.first().is_some_and(|it| !it.contains(['/', ' '])))?;
        let call = Call::bash(&format!("./{}", line_of(&words)));
        let ruling = codex.decide(call.action());
        let is_lifted = ruling.rule == Some(rule.listed.id) && ruling.sandboxed == Some(false) && codex.decide(Call::bash("unlisted-program").action()).sandboxed != Some(false);
        let message = sentence!("{} also lets any file named {} run outside the sandbox. A {} limits a name to the paths that you list.", rule.listed.text, words.first()?, "host_executable");
        is_lifted.then_some(Finding::new(&ANY_PATH, Severity::Note, rule.listed.source.clone()?.into(), "allow rules", message).with_example(codex.model().example(&call)))
    })
}
