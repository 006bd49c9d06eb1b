use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{glob, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::catalog::{Catalog, Entry};

pub(super) static LINT: Lint = Lint {
    code: "unknown-tool",
    title: "Rules that name no tool",
    finds: "A rule whose `tool` and `server` match nothing in the catalog.",
    why: "Such a rule takes part in no call. Names are case-sensitive, and a rule uses the catalog's name, not the `mcp__` one.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_fund"}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds"}]"#,
};

pub(super) fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Option<Finding> {
    if !linted.tools.is_empty() {
        return None;
    }
    let (rule, catalog) = (linted.rule, &cx.gate.catalog);
    cx.prover.work.charge(10 * catalog.entries().len());
    let named = catalog.entries().iter().find(|entry| glob::matches(&rule.tool, &entry.tool.name));
    // `meant` below is the tool that the rule probably means, with the tool or server name to
    // suggest. `corrected` is the rule with that name filled in.
    let mut corrected = rule.clone();
    let (message, meant) = match (named, &rule.server) {
        (Some(entry), Some(server)) => {
            corrected.server = Some(entry.server.clone());
            let message = sentence!("names {} on {}, which has no such tool.", rule.tool, server);
            (message, Some((entry, &entry.server)))
        }
        _ => {
            let entry = catalog.resolve(&rule.tool).or_else(|| similar_tool(catalog, &rule.tool));
            if let Some(entry) = entry {
                corrected.tool.clone_from(&entry.tool.name);
            }
            let message = sentence!("names {}, which is no tool in the catalog.", rule.tool);
            (message, entry.map(|entry| (entry, &entry.tool.name)))
        }
    };
    let finding = |message| linted.finding(&LINT, linted.severity_if_dead(), "", message);
    let Some((entry, name)) = meant else {
        return Some(finding(message).with_fix(linted.delete(true).needing_decision()));
    };
    let edits = vec![Edit::ReplaceRule(corrected)];
    let fix = Fix::changing_verdicts(sentence!("Change it to {}", name), edits);
    let fix = linted.repairing(fix).needing_decision();
    let finding = finding(sentence!("{} Did you mean {}?", message, name));
    Some(finding.with_example(cx.sample_example(rule, entry)).with_fix(fix))
}

/// A tool whose name is a near miss of `written`, or starts with it.
fn similar_tool<'w>(catalog: &'w Catalog, written: &str) -> Option<&'w Entry> {
    let names = catalog.entries().iter().map(|entry| entry.tool.name.as_str());
    let longer = || names.clone().find(|name| written.len() > 3 && name.starts_with(written));
    let name = near_miss(written, names.clone()).or_else(longer)?;
    catalog.get(*catalog.candidates(name).first()?)
}
