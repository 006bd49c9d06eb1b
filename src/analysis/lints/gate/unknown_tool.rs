use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{glob, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::policy::Rule;

pub(crate) static LINT: Lint = Lint {
    code: "unknown-tool",
    title: "Rules that name no tool",
    finds: "A rule whose `tool` and `server` match nothing in the catalog.",
    why: "Such a rule takes part in no call. Names are case-sensitive, and a rule uses the catalog's name, not the `mcp__` one.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_fund"}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds"}]"#,
};

pub(crate) fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Option<Finding> {
    if !subject.tools.is_empty() {
        return None;
    }
    let (rule, catalog) = (subject.rule, &gate.evaluator.gate.catalog);
    gate.prover.work.charge(10 * catalog.entries().len());
    let named = catalog.entries().iter().find(|entry| glob::matches(&rule.tool, &entry.tool.name));
    let (message, meant) = match (named, &rule.server) {
        (Some(entry), Some(server)) => (
            sentence!("names {} on {}, which has no such tool.", rule.tool, server),
            Some((
                entry,
                &entry.server,
                Rule { server: Some(entry.server.clone()), ..rule.clone() },
            )),
        ),
        _ => {
            let names = catalog.entries().iter().map(|entry| entry.tool.name.as_str());
            let longer =
                || names.clone().find(|name| rule.tool.len() > 3 && name.starts_with(&rule.tool));
            let near = || {
                near_miss(&rule.tool, names.clone())
                    .or_else(longer)
                    .and_then(|name| catalog.get(*catalog.candidates(name).first()?))
            };
            let meant = catalog.resolve(&rule.tool).or_else(near);
            (
                sentence!("names {}, which is no tool in the catalog.", rule.tool),
                meant.map(|entry| {
                    (
                        entry,
                        &entry.tool.name,
                        Rule { tool: entry.tool.name.clone(), ..rule.clone() },
                    )
                }),
            )
        }
    };
    let finding = |message| subject.finding(&LINT, subject.severity_if_dead(), "", message);
    let Some((entry, name, corrected)) = meant else {
        return Some(finding(message).with_fix(subject.delete(true)));
    };
    let fix = Fix::changing_verdicts(
        sentence!("Change it to {}", name),
        vec![Edit::ReplaceRule(corrected)],
    );
    let finding = finding(message.and(sentence!(" Did you mean {}?", name)));
    Some(finding.with_example(gate.plain_example(rule, entry)).with_fix(fix))
}
