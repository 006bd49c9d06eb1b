//! Rules that a later rule overrides.

use std::sync::Arc;

use crate::base::json::edit::remove_member;
use crate::base::{Layer, Verdict, sentence};
use crate::clients::opencode::diff::{example_for, mcp_calls};
use crate::clients::opencode::edit::moved_before;
use crate::clients::opencode::model::Compiled;
use crate::clients::opencode::rules::{ACTIONS, Notation, Pattern, Rule, RuleList};
use crate::findings::{Edit, Example, FileEdit, Finding, Fix, Lint, Purpose, Severity};

pub(super) static OVERRIDDEN: Lint = Lint {
    code: "opencode-overridden-rule",
    title: "opencode rules that a later rule overrides",
    finds: "A rule whose every call also matches a later rule of the same file with another effect.",
    why: "The last rule that matches wins, however broad it is. A rule for `*` belongs first.",
    bad: r#"{"permission": {"bash": {"git push *": "deny", "*": "ask"}}}"#,
    good: r#"{"permission": {"bash": {"*": "ask", "git push *": "deny"}}}"#,
};

pub(super) static UNDONE: Lint = Lint {
    code: "opencode-undone-deny",
    title: "opencode denies that another file undoes",
    finds: "A deny rule of the user or of the organisation that a project's rule overrides.",
    why: "A project's rules come after the user's, and an agent's rules come even after the managed ones. Only an entry in `policies` holds against them.",
    bad: r#"{"files": {"~/.config/opencode/opencode.json": "{\"permission\": {\"bash\": {\"rm *\": \"deny\"}}}", "opencode.json": "{\"permission\": {\"bash\": \"ask\"}}"}}"#,
    good: r#"{"files": {"~/.config/opencode/opencode.json": "{\"policies\": [{\"action\": \"tool.use\", \"resource\": \"shell:rm *\", \"effect\": \"deny\"}]}", "opencode.json": "{\"permission\": {\"bash\": \"ask\"}}"}}"#,
};

pub(super) static COVERED: Lint = Lint {
    code: "opencode-covered-rule",
    title: "opencode rules that a later rule covers",
    finds: "A rule whose every call also matches a later rule of the same file with the same effect.",
    why: "The rule changes nothing, and makes the file harder to read.",
    bad: r#"{"permission": {"bash": {"ls": "ask", "ls *": "ask"}}}"#,
    good: r#"{"permission": {"bash": {"ls *": "ask"}}}"#,
};

/// The most pairs of a deny and a project's rule that are compared.
const MOST_PAIRS: usize = 200_000;

fn example_of(opencode: &Compiled, action: &Pattern, resource: &Pattern) -> Option<Example> {
    let own = ACTIONS
        .into_iter()
        .find(|it| action.matches(it))
        .map(|it| example_for(it, resource, &opencode.environment.folders));
    Some(
        opencode
            .model()
            .example(&own.or_else(|| mcp_calls(action, &[opencode]).into_iter().next())?),
    )
}

pub(super) fn overridden(opencode: &Compiled, rule: &Arc<Rule>) -> Option<Finding> {
    let list = match (&rule.agent, rule.notation) {
        (_, Notation::Policy) => return None,
        (Some(agent), _) => opencode.agents.get(agent)?,
        (None, _) => &opencode.shared,
    };
    let file = &rule.listed.source.as_ref()?.file;
    let is_later = |other: &Rule| {
        other.listed.source.as_ref().is_some_and(|it| it.file == *file)
            && other.listed.id > rule.listed.id
    };
    let covers = |other: &Rule| {
        is_later(other)
            && other.action.includes(&rule.action)
            && other.resource.includes(&rule.resource)
    };
    let (_, later) = list.last_where(rule.action.as_str(), rule.resource.as_str(), &covers)?;
    let removal = rule.listed.edit_to(Vec::new()).map(|edit| {
        Fix::safe(sentence!("Remove {}", rule.listed.text), vec![Edit::Settings(vec![edit])])
    });
    let (effect, text) = (rule.effect(), &rule.listed.text);
    if later.effect() == effect {
        // People list `edit`, `write` and `patch` on purpose, although they are one action here.
        let name = |rule: &Rule| rule.listed.text.split(':').next().map(str::to_owned);
        (name(rule) == name(later) || rule.action != later.action).then_some(())?;
        let message = sentence!(
            "{} adds nothing, because {} comes later and covers it.",
            text,
            later.describe()
        );
        return Some(rule.finding(&COVERED, Severity::Note, message).with_fix(removal));
    }
    let message = sentence!(
        "The {effect} rule {} never decides, because {} comes later and matches all its calls.",
        text,
        later.describe()
    );
    let severity = if later.effect() < effect { Severity::Error } else { Severity::Warning };
    let example = example_of(opencode, &rule.action, &rule.resource)
        .filter(|it| rule.listed.is_active && it.verdict == later.effect());
    let fix = reordering(opencode, list, rule, later)
        .or(removal.filter(|_| severity == Severity::Warning && !later.resource.is_everything()));
    Some(rule.finding(&OVERRIDDEN, severity, message).with_example(example).with_fix(fix))
}

/// Moves the later, broader rule to just before the first rule that it overrides.
fn reordering(opencode: &Compiled, list: &RuleList, rule: &Rule, later: &Rule) -> Option<Fix> {
    let is_broader =
        !(rule.action.includes(&later.action) && rule.resource.includes(&later.resource));
    let is_overridden = |other: &&Arc<Rule>| {
        other.block == later.block
            && other.listed.layer() == later.listed.layer()
            && other.effect() != later.effect()
            && later.action.includes(&other.action)
            && later.resource.includes(&other.resource)
    };
    (is_broader && later.resource.is_everything() && later.block == rule.block).then_some(())?;
    let first =
        list.rules.iter().find(is_overridden).filter(|it| it.listed.id == rule.listed.id)?;
    let (source, before) = (
        later.listed.source.as_ref().filter(|it| !it.span.is_empty())?,
        first.listed.source.as_ref()?.span.start,
    );
    let text = &opencode.environment.file(&source.file.name)?.text;
    let new = moved_before(
        &remove_member(text, source.span.clone())?,
        text.get(source.span.clone())?,
        before,
    )?;
    let fix = super::fix(
        sentence!("Move {} before {}", later.listed.text, rule.listed.text),
        vec![FileEdit::between(source.file.clone(), text, &new)],
    );
    let lets_more_run =
        list.rules.iter().filter(is_overridden).any(|it| it.effect() < later.effect());
    Some(fix.with_purpose(if lets_more_run { Purpose::Permit } else { Purpose::Repair }))
}

pub(super) fn undone(opencode: &Compiled) -> Vec<Finding> {
    let rules = || opencode.list.rules.iter();
    let milder =
        Vec::from_iter(rules().filter(|it| {
            it.listed.layer() == Some(Layer::Project) && it.effect() != Verdict::Deny
        }));
    let denies = rules().filter(|it| {
        matches!(it.listed.layer(), Some(Layer::User | Layer::Managed))
            && it.effect() == Verdict::Deny
    });
    let finding = |deny: &Arc<Rule>| {
        // Try the deny's own example, and then those of the narrower rules inside it.
        let inside = milder
            .iter()
            .filter(|it| deny.action.includes(&it.action) && deny.resource.includes(&it.resource));
        let (example, by) = [deny].into_iter().chain(inside.copied()).find_map(|rule| {
            let example = example_of(opencode, &rule.action, &rule.resource)
                .filter(|it| it.verdict != Verdict::Deny)?;
            let id = opencode.model().decide(example.call.action()).rule?;
            let by = milder.iter().find(|it| it.listed.id == id)?;
            let is_own_file = |other: &Rule| {
                other.listed.layer() != Some(Layer::Project)
                    && other.action.includes(&rule.action)
                    && other.resource.includes(&rule.resource)
            };
            // The owner of the deny may have made this exception already.
            let without_project = opencode.list.last_where(
                rule.action.as_str(),
                rule.resource.as_str(),
                &is_own_file,
            )?;
            (without_project.1.effect() == Verdict::Deny).then_some((example, *by))
        })?;
        let message = sentence!(
            "{} overrides {}. Only an entry in {} holds against a project's file.",
            by.listed.text,
            deny.describe(),
            "policies"
        );
        let subject = format!("{} over {}", by.listed.text, deny.listed.text);
        let finding = Finding::new(
            &UNDONE,
            Severity::Error,
            by.listed.source.clone()?.into(),
            &subject,
            message,
        )
        .with_example(example);
        let is_broad = by.resource.includes(&deny.resource) && by.resource != deny.resource;
        let again = FileEdit::add(
            by.listed.source.as_ref()?.file.clone(),
            Verdict::Deny,
            &deny.listed.text,
        );
        Some(finding.with_fix(is_broad.then(|| {
            super::fix(
                sentence!("Repeat the deny rule {} in this file", deny.listed.text),
                vec![again],
            )
            .with_purpose(Purpose::Repair)
        })))
    };
    denies
        .take(MOST_PAIRS / milder.len().max(1))
        .filter(|_| !milder.is_empty())
        .filter_map(finding)
        .collect()
}
