use regex_syntax::escape;
use serde_json::Value;

use super::context::{LintContext, LintedRule, constraint};
use crate::analysis::languages::{self, Language};
use crate::base::{Verdict, sentence};
use crate::findings::{Example, Finding, Fix, Lint, Severity};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;
use crate::gate::proof::Answer;

pub(super) static LINT: Lint = Lint {
    code: "respelt-text",
    title: "Rules that miss other spellings of the same text",
    finds: "A rule that stops SQL, a shell command or an address by comparing text, and that a call can bypass with different letter case, extra spaces, a leading comment or an earlier statement. Toolgate recognises these arguments by their names, such as `sql`, `query`, `command`, `to` and `host`.",
    why: "A database treats `drop` and `/* */ DROP` the same as `DROP`, but a rule treats them as different text. No pattern can stop every spelling of a statement. So also allow only the statements that are needed, or give the server a read-only account.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "send_email", "constraints": [{"arg": "to", "matches": "@rival\\.example$"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "send_email", "constraints": [{"arg": "to", "matches": "(?i)@rival\\.example$"}]}]"#,
};

/// How many of the texts that a constraint stops are respelt.
const MOST_RESPELT: usize = 3;

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in linted.rule.constraints.iter().enumerate() {
        let Some(language) = languages::of(own).filter(|_| !linted.rule.admits(own)) else {
            continue;
        };
        let Some(pattern) = as_pattern(&own.operator) else { continue };
        let (mut ways, mut example) = (Vec::new(), None);
        for (how, text) in attempts(own, language) {
            cx.prover.work.pause(100).await;
            if ways.contains(&how) || matches(own, &text) {
                continue;
            }
            let wanted = Vec::from_iter(constraint(&own.arg, "equals", &text, false));
            let is_milder = |it: &Example| it.verdict < linted.rule.effect.max(Verdict::Ask);
            if let Answer::Found(found) = cx.find_bypass(linted, at, &wanted).await
                && found.as_ref().is_none_or(is_milder)
            {
                ways.push(how);
                example = example.or(found);
            }
        }
        let Some(last) = ways.pop() else { continue };
        let ways = if ways.is_empty() {
            last.to_owned()
        } else {
            format!("{} or {last}", ways.join(", "))
        };
        let (arg, operand) = (own.arg.as_str(), own.operator.operand());
        let operand = operand.as_str().map_or_else(|| operand.to_string(), str::to_owned);
        let message = sentence!(
            "checks {} for {}, but a call can bypass this check with {ways}.",
            arg,
            operand
        );
        let fixes = tolerant(&pattern, language).into_iter().filter_map(|better| {
            let description =
                sentence!("Use the pattern {}, which also matches those spellings", better);
            let better = constraint(&own.arg, "matches", &better, own.not)?;
            Some(linted.replace_constraint(at, better, description))
        });
        let finding = linted.finding(&LINT, Severity::Warning, arg, message);
        findings.push(finding.with_example(example).with_fix(Fix::first_of(fixes)));
    }
    findings
}

fn matches(own: &Constraint, text: &str) -> bool {
    own.operator.test(&text.into()) == Ok(true)
}

/// A pattern that matches the same texts as the operator. `prefix-escape` covers a URL's prefix.
fn as_pattern(operator: &Operator) -> Option<String> {
    match operator {
        Operator::Matches(pattern) => Some(pattern.as_str().to_owned()),
        Operator::Prefix(prefix) if !prefix.contains("://") => Some(format!("^{}", escape(prefix))),
        Operator::Equals(_) | Operator::In(_) => {
            let texts = languages::named_values(operator);
            let texts = Vec::from_iter(texts.iter().filter_map(Value::as_str).map(escape));
            Some(format!("^(?:{})$", texts.join("|")))
        }
        _ => None,
    }
}

/// Respellings of texts that the constraint stops, the most natural first.
fn attempts(own: &Constraint, language: &Language) -> Vec<(&'static str, String)> {
    let statements = language.statements.iter();
    let harmful = statements.clone().flat_map(|it| it.harmful).map(|it| (*it).to_owned());
    let named = languages::named_values(&own.operator);
    let named = named.iter().filter_map(Value::as_str).map(|text| match text.starts_with('@') {
        true => format!("someone{text}"),
        false => text.to_owned(),
    });
    let all = harmful.chain(named).filter(|text| matches(own, text));
    let stopped = Vec::from_iter(all.take(MOST_RESPELT));
    let mut attempts = Vec::from_iter(stopped.iter().flat_map(|it| respellings(it, language)));
    // A rule may also demand a harmless start, as an allow for `^SELECT` without `DROP` does.
    for (statements, text) in statements.zip(stopped.first()) {
        let later = |text: &str| format!("{}{text}", statements.earlier);
        if matches(own, &later(text)) {
            attempts.extend(respellings(text, language).iter().map(|(how, it)| (*how, later(it))));
        }
    }
    attempts
}

/// Texts that mean what `text` means, each with the name of its trick.
fn respellings(text: &str, language: &Language) -> Vec<(&'static str, String)> {
    let mut all = Vec::new();
    if language.ignores_case {
        let alternate = |(at, c): (usize, char)| {
            if at % 2 == 0 { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
        };
        let mixed = text.chars().enumerate().map(alternate).collect();
        all.extend(
            [text.to_lowercase(), text.to_uppercase(), mixed]
                .map(|it| ("different letter case", it)),
        );
    }
    if let Some(statements) = &language.statements {
        all.push(("a space at the start", format!(" {text}")));
        all.push(("a double space", text.replace(' ', "  ")));
        all.extend(statements.comment.map(|it| ("a comment at the start", format!("{it}{text}"))));
        all.push(("another statement in front", format!("{}{text}", statements.earlier)));
    }
    all
}

/// Patterns that match all that `pattern` does and its respellings too, the simplest first.
fn tolerant(pattern: &str, language: &Language) -> Vec<String> {
    let Some(statements) = &language.statements else { return vec![format!("(?i){pattern}")] };
    let (mut spaced, mut in_class) = (String::new(), false);
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => spaced.extend([c].into_iter().chain(chars.next())),
            '^' if !in_class => spaced.push_str(statements.start),
            ' ' if !in_class => {
                let is_repeated = chars.peek().is_some_and(|next| "*+?{".contains(*next));
                spaced.push_str(if is_repeated { r"\s" } else { r"\s+" });
            }
            _ => {
                in_class = c == '[' || in_class && c != ']';
                spaced.push(c);
            }
        }
    }
    if !language.ignores_case || pattern.starts_with("(?i)") {
        return vec![spaced];
    }
    // Without case, `UPDATE` is also in `updated_at`, so the second takes only whole words.
    vec![format!("(?i){spaced}"), format!(r"{pattern}|(?i:\b(?:{spaced})\b)")]
}
