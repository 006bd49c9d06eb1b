//! What the rules leave open although they seem to close it.

use std::sync::Arc;

use crate::base::{Call, Sentence, Verdict, sentence};
use crate::clients::opencode::diff::example_for;
use crate::clients::opencode::goals::prompt_by_default;
use crate::clients::opencode::model::{Compiled, rule_text};
use crate::clients::opencode::rules::{Notation, Rule, SHELL};
use crate::commands::{self, other_spellings};
use crate::findings::{FileEdit, Finding, Fix, Lint, Location, Severity};

pub(crate) static HARMFUL_ALLOW: Lint = Lint {
    code: "opencode-harmful-allow",
    title: "opencode rules that allow harmful commands",
    finds: "An allow rule that admits a command which can run any code, destroy data, read credentials, publish or rewrite history. It is only a note if the rule spells the command out, or if the harm needs an obscure option.",
    why: "A star matches any arguments, and opencode has no sandbox. A later deny rule does not help, because other quotes get past it.",
    bad: r#"{"permission": {"bash": {"*": "ask", "find *": "allow"}}}"#,
    good: r#"{"permission": {"bash": {"*": "ask", "ls *": "allow"}}}"#,
};

pub(super) static READS_SECRETS: Lint = Lint {
    code: "opencode-env-readable",
    title: "opencode rules that remove the prompt for .env",
    finds: "An allow rule that overrides opencode's own prompt for reading `.env` files. It is only a note if the rule names those files.",
    why: "That prompt is a built-in rule, so any later rule for every file or every tool overrides it.",
    bad: r#"{"permission": {"read": "allow"}}"#,
    good: r#"{"permission": {"read": {"*": "allow", "*.env": "ask", "*.env.*": "ask"}}}"#,
};

pub(crate) static OTHER_SPELLING: Lint = Lint {
    code: "opencode-bypassed-restriction",
    title: "opencode restrictions that another spelling gets past",
    finds: "A deny or ask rule for a command that runs without a prompt when it is written with quotes, a variable, a wrapper or a path.",
    why: "opencode matches a command exactly as it is written. A restriction is dependable only if other commands prompt.",
    bad: r#"{"permission": {"bash": {"git push *": "deny"}}}"#,
    good: r#"{"permission": {"bash": {"*": "ask", "git push *": "deny"}}}"#,
};

pub(crate) static FILE_BY_COMMAND: Lint = Lint {
    code: "opencode-file-by-command",
    title: "opencode file rules that a command gets past",
    finds: "A deny rule for reading or editing a file, while a command that does the same runs without a prompt.",
    why: "opencode checks no operand and no redirection against the rules for files.",
    bad: r#"{"permission": {"read": {"*.pem": "deny"}}}"#,
    good: r#"{"permission": {"read": {"*.pem": "deny"}, "bash": "ask"}}"#,
};

pub(super) static OPEN_DEFAULT: Lint = Lint {
    code: "opencode-open-default",
    title: "opencode runs every other command",
    finds: "Settings with no rule for every command.",
    why: "opencode then runs any command that no rule matches, without a prompt and without a sandbox.",
    bad: r#"{"permission": {"edit": "ask"}}"#,
    good: r#"{"permission": {"edit": "ask", "bash": "ask"}}"#,
};

pub(super) static REDIRECTION: Lint = Lint {
    code: "opencode-redirection",
    title: "opencode allow rules that approve a redirection",
    finds: "An allow rule that ends in a star, with no later rule for `*>*`.",
    why: "The star also matches a redirection, so the command can overwrite any file.",
    bad: r#"{"permission": {"bash": {"*": "ask", "echo *": "allow"}}}"#,
    good: r#"{"permission": {"bash": {"*": "ask", "echo *": "allow", "*>*": "ask"}}}"#,
};

pub(super) static PLAN_EDITS: Lint = Lint {
    code: "opencode-plan-edits",
    title: "opencode rules that let the plan agent edit",
    finds: "A rule for every agent that allows or asks about edits, while the agent `plan` has no rule of its own against them.",
    why: "The built-in rule that keeps `plan` from editing comes before your rules, so yours override it.",
    bad: r#"{"permission": {"edit": "allow"}}"#,
    good: r#"{"permission": {"edit": "allow"}, "agent": {"plan": {"permission": {"edit": "deny"}}}}"#,
};

/// Only this many rules are tried for a finding that one example is enough for.
const MOST_TRIED: usize = 50;

pub(super) fn check(opencode: &Compiled) -> Vec<Finding> {
    let checks =
        [reads_secrets, other_spelling, file_by_command, open_default, redirection, plan_edits];
    checks.iter().filter_map(|check| check(opencode)).collect()
}

/// The rules in files for this action whose effect is `effect`.
fn written<'a>(
    opencode: &'a Compiled,
    action: &'a str,
    effect: Verdict,
) -> impl Iterator<Item = &'a Arc<Rule>> {
    let rules = opencode.list.for_action(action).map(|it| it.1);
    rules
        .filter(move |it| it.notation != Notation::BuiltIn && it.effect() == effect)
        .take(MOST_TRIED)
}

/// A finding that stands for all rules of its kind, at the first of them.
fn for_all(lint: &'static Lint, severity: Severity, rule: &Rule, message: Sentence) -> Finding {
    Finding::new(
        lint,
        severity,
        rule.listed.source.clone().map_or(Location::Client, Location::from),
        "rules",
        message,
    )
}

fn additions(
    opencode: &Compiled,
    description: Sentence,
    rules: &[(Verdict, String)],
) -> Option<Fix> {
    let file =
        opencode.model().files_for_rules().into_iter().next().filter(|_| !rules.is_empty())?;
    Some(super::fix(
        description,
        rules.iter().map(|(effect, rule)| FileEdit::add(file.clone(), *effect, rule)).collect(),
    ))
}

fn prompting(opencode: &Compiled) -> Option<Fix> {
    let description =
        sentence!("Make {} the first rule for commands, with the effect {}", "*", "ask");
    additions(opencode, description, &prompt_by_default(opencode)).map(Fix::needing_decision)
}

fn reads_secrets(opencode: &Compiled) -> Option<Finding> {
    let rule = opencode.deciding("read", ".env").filter(|it| it.effect() == Verdict::Allow)?;
    let is_meant = rule.resource.as_str().contains(".env");
    let message = sentence!(
        "{} overrides opencode's own prompt, so {} files are read without one.",
        rule.listed.text,
        ".env"
    );
    let rules =
        [(Verdict::Ask, "*.env"), (Verdict::Ask, "*.env.*"), (Verdict::Allow, "*.env.example")]
            .map(|(effect, it)| (effect, rule_text("read", it)));
    let fix = additions(
        opencode,
        sentence!(
            "Add ask rules for {} and {}, except for {}",
            "*.env",
            "*.env.*",
            "*.env.example"
        ),
        &rules,
    );
    let finding = rule.finding(
        &READS_SECRETS,
        if is_meant { Severity::Note } else { Severity::Warning },
        message,
    );
    Some(
        finding
            .with_example(rule.example(opencode, &Call::about("Read", ".env")))
            .with_fix(fix.filter(|_| !is_meant)),
    )
}

fn other_spelling(opencode: &Compiled) -> Option<Finding> {
    let model = opencode.model();
    let restrictions =
        written(opencode, SHELL, Verdict::Deny).chain(written(opencode, SHELL, Verdict::Ask));
    restrictions.filter(|it| !it.resource.head().is_empty()).find_map(|rule| {
        let usual = Some(example_for(SHELL, &rule.resource, &opencode.environment.folders)).filter(|it| model.decide(it.action()).rule == Some(rule.listed.id))?;
        let mut others = other_spellings(usual.subject()).into_iter().map(|it| model.example(&Call::bash(&it.0)));
        let example = others.find(|it| it.verdict == Verdict::Allow)?;
        let message = sentence!("{} misses {}, which runs without a prompt. opencode matches a command exactly as it is written.", rule.listed.text, example.call.subject());
        Some(for_all(&OTHER_SPELLING, Severity::Warning, rule, message).with_example(example).with_fix(prompting(opencode)))
    })
}

fn file_by_command(opencode: &Compiled) -> Option<Finding> {
    let model = opencode.model();
    let ways = [("read", &["cat ", "head ", "grep . "][..]), ("edit", &["rm ", "echo x > "])];
    ways.into_iter().find_map(|(action, starts)| {
        written(opencode, action, Verdict::Deny).find_map(|rule| {
            let usual = Some(example_for(action, &rule.resource, &opencode.environment.folders))
                .filter(|it| {
                    model.verdict(it) == Verdict::Deny && commands::is_plain(it.subject())
                })?;
            let example = starts
                .iter()
                .map(|start| model.example(&Call::bash(&format!("{start}{}", usual.subject()))))
                .find(|it| it.verdict == Verdict::Allow)?;
            let message = sentence!(
                "{} stops only opencode's own {action} tool, and {} runs without a prompt.",
                rule.listed.text,
                example.call.subject()
            );
            Some(
                for_all(&FILE_BY_COMMAND, Severity::Warning, rule, message)
                    .with_example(example)
                    .with_fix(prompting(opencode)),
            )
        })
    })
}

fn open_default(opencode: &Compiled) -> Option<Finding> {
    let example = opencode.model().example(&Call::bash("python3 -c 'print(1)'"));
    opencode
        .deciding(SHELL, example.call.subject())
        .filter(|it| it.notation == Notation::BuiltIn && example.verdict == Verdict::Allow)?;
    let location = Location::Settings { file: opencode.files.last()?.clone(), line: Some(1) };
    let message = sentence!(
        "No rule covers every command, so opencode runs any other command without a prompt."
    );
    Some(
        Finding::new(&OPEN_DEFAULT, Severity::Note, location, "commands", message)
            .with_example(example)
            .with_fix(prompting(opencode)),
    )
}

fn redirection(opencode: &Compiled) -> Option<Finding> {
    let model = opencode.model();
    written(opencode, SHELL, Verdict::Allow).filter(|_| !model.runs_by_default()).find_map(|rule| {
        let usual = example_for(SHELL, &rule.resource, &opencode.environment.folders);
        let call = Some(Call::bash(&format!("{} > ~/.bashrc", usual.subject()))).filter(|it| model.decide(it.action()).rule == Some(rule.listed.id))?;
        let message = sentence!("{} also approves a redirection to any file. So does every other allow rule that ends in a star.", rule.listed.text);
        let fix = additions(opencode, sentence!("Add an ask rule for {} after the allow rules", "*>*"), &[(Verdict::Ask, rule_text("bash", "*>*"))]);
        Some(for_all(&REDIRECTION, Severity::Note, rule, message).with_example(model.example(&call)).with_fix(fix.map(Fix::needing_decision)))
    })
}

fn plan_edits(opencode: &Compiled) -> Option<Finding> {
    let has_own = opencode.agents.get("plan")?.deciding("edit", "README.md").is_some();
    let (_, rule) = opencode
        .shared
        .deciding("edit", "README.md")
        .filter(|it| !has_own && it.1.effect() != Verdict::Deny)?;
    let how = if rule.effect() == Verdict::Allow { "without a prompt" } else { "after a prompt" };
    let message = sentence!(
        "{} also applies to the agent {}, which can then edit files {how}.",
        rule.listed.text,
        "plan"
    );
    Some(for_all(&PLAN_EDITS, Severity::Note, rule, message))
}
