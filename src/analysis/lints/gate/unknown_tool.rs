use super::context::{LintContext, LintedRule};
use crate::base::text::near_miss;
use crate::base::{glob, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::catalog::{Catalog, Entry};
use crate::gate::policy::{Rule, ToolNames};

/// The most unknown names that are reported for one rule.
const MOST_REPORTED: usize = 20;

pub(super) static LINT: Lint = Lint {
    code: "unknown-tool",
    title: "Rules for a tool that is not in the catalog",
    finds: "A rule whose `tool` and `server` match no tool in the catalog, or a name in a rule's list of tools that matches no tool.",
    why: "A name that matches no tool has no effect on any call. Names are case-sensitive. Write the tool's name as it is in the catalog, not the full name that starts with `mcp__`.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_fund"}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds"}]"#,
};

/// Reports each of the rule's names that matches no tool. In a list, the other names may still work.
pub(super) fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let (server, names) = (linted.rule.server.as_deref(), linted.rule.tool.names());
    let is_unknown = |name: &str| !linted.tools.iter().any(|tool| tool.is_named(server, name));
    let unknown = names.iter().enumerate().filter(|(_, name)| is_unknown(name));
    unknown.take(MOST_REPORTED).map(|(at, name)| finding(cx, linted, at, name)).collect()
}

fn finding<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>, at: usize, written: &str) -> Finding {
    let (rule, catalog) = (linted.rule, &cx.gate.catalog);
    cx.prover.work.charge(10 * catalog.entries().len());
    let named = catalog.entries().iter().find(|entry| glob::matches(written, &entry.tool.name));
    // `meant` below is the tool that the rule probably means, with the tool or server name to
    // suggest. `corrected` is the rule with that name filled in.
    let mut corrected = rule.clone();
    let (message, meant) = match (named, &rule.server) {
        (Some(entry), Some(server)) => {
            corrected.server = Some(entry.server.clone());
            let message = sentence!(
                "is for {} on the server {}, but that server has no such tool.",
                written,
                server
            );
            // Another server would take the rule away from the names that do match.
            (message, Some((entry, &entry.server)).filter(|_| linted.tools.is_empty()))
        }
        _ => {
            let entry = catalog.resolve(written).or_else(|| similar_tool(catalog, written));
            // A tool that the list already has is not what this name was meant for.
            let entry = entry.filter(|it| !rule.covers_tool(it));
            if let Some((entry, name)) = entry.zip(corrected.tool.names_mut().get_mut(at)) {
                name.clone_from(&entry.tool.name);
            }
            let message = sentence!("is for {}, but the catalog has no such tool.", written);
            (message, entry.map(|entry| (entry, &entry.tool.name)))
        }
    };
    let detail = if rule.tool.is_only(written) { "" } else { written };
    let finding = |message| linted.finding(&LINT, linted.severity_if_dead(), detail, message);
    let Some((entry, name)) = meant else {
        return finding(message).with_fix(removal(linted, written).needing_decision());
    };
    let edits = vec![Edit::ReplaceRule(corrected)];
    let fix = Fix::changing_verdicts(sentence!("Change the name to {}", name), edits);
    let fix = linted.repairing(fix).needing_decision();
    let finding = finding(sentence!("{} Did you mean {}?", message, name));
    finding.with_example(cx.sample_example(rule, entry)).with_fix(fix)
}

/// Removes the name from the rule's list, or deletes the rule if it has no other name.
fn removal(linted: &LintedRule<'_>, unknown: &str) -> Fix {
    let others = linted.rule.tool.names().iter().filter(|name| *name != unknown);
    let Some(tool) = ToolNames::new(others) else { return linted.delete(true) };
    let description = sentence!("Remove {} from rule {}", unknown, linted.rule.id);
    Fix::safe(description, vec![Edit::ReplaceRule(Rule { tool, ..linted.rule.clone() })])
}

/// A tool whose name is a near miss of `written`, or starts with it.
fn similar_tool<'w>(catalog: &'w Catalog, written: &str) -> Option<&'w Entry> {
    let names = catalog.entries().iter().map(|entry| entry.tool.name.as_str());
    let longer = || names.clone().find(|name| written.len() > 3 && name.starts_with(written));
    let name = near_miss(written, names.clone()).or_else(longer)?;
    catalog.get(*catalog.candidates(name).first()?)
}
