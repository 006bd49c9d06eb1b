//! What an import of tools would change, and the rules that this affects.

use leptos::prelude::*;
use serde_json::Value;
use toolgate::analysis::grants::warnings;
use toolgate::base::{Sentence, json, secrets, sentence, text};
use toolgate::decision::Evaluator;
use toolgate::gate::catalog::full_name;
use toolgate::gate::catalog::import::{Difference, Listing, ToolChanges, server_scope};
use toolgate::gate::policy::Rule;

use crate::components::{Icon, Note, code, code_block, hint, prose, rule_line};

const LISTED: usize = 30;
const LISTED_RULES: usize = 5;

pub fn summary(
    listing: &Listing,
    changes: &ToolChanges,
    server: &str,
    [before, after]: [&Evaluator; 2],
) -> AnyView {
    let names = |label: &str, names: &[String]| {
        let listed = Sentence::list(names.iter().take(LISTED));
        let more = if names.len() > LISTED { " and more" } else { "" };
        let words = sentence!("{} {label}: {}", names.len(), listed).then(more);
        (!names.is_empty()).then_some(words)
    };
    let scope = sentence!(
        "New tools require the scope {} until you assign another.",
        server_scope(server, "use")
    );
    let lines = names("new", &changes.added).into_iter().chain(names("removed", &changes.removed));
    let lines = lines.chain((!changes.added.is_empty() && !server.is_empty()).then_some(scope));
    let shared = changes.added.iter().filter(|tool| after.gate.catalog.candidates(tool).len() > 1);
    let shared = names(
        "with the same name as a tool of another server, so calls must use the full name",
        &Vec::from_iter(shared.cloned()),
    );
    let mut lines: Vec<Sentence> = lines.chain(shared).collect();
    if lines.is_empty() && changes.changed.is_empty() {
        lines.push(sentence!("Nothing has changed."));
    }
    let added = changes
        .added
        .iter()
        .filter_map(|tool| after.gate.catalog.resolve(&full_name(server, tool)));
    let rules_for = |tool: &str| {
        let entry = before.gate.catalog.resolve(&full_name(server, tool));
        Vec::from_iter(
            entry
                .into_iter()
                .flat_map(|it| before.gate.policy.rules_naming(it))
                .map(|(_, rule)| rule),
        )
    };
    let changed = changes
        .changed
        .iter()
        .take(LISTED)
        .map(|(tool, found)| changed_tool(tool, found, &rules_for(tool)));
    let removed =
        changes.removed.iter().take(LISTED).filter_map(|tool| dependents(tool, &rules_for(tool)));
    let granted = added.flat_map(|entry| warnings(after, entry)).take(LISTED);
    let granted = granted.map(
        |words| view! { <li class="problem">{Icon::ALERT.view()}<span>{prose(&words)}</span></li> },
    );
    view! {
        <ul class="card stack tight" aria-label="What the import changes">
            <li>
                <b>{text::count(listing.tools.len(), "tool")}" found."</b>
            </li>
            {lines.iter().map(|line| view! { <li>{prose(line)}</li> }).collect_view()}
            {changed.collect_view()}
            {removed.map(|rules| view! { <li>{rules}</li> }).collect_view()}
            {granted.collect_view()}
        </ul>
        {listing
            .is_incomplete()
            .then(|| {
                view! {
                    <Note>
                        "The server has more tools than these, because the last page has a nextCursor. No tool will be removed. Import the other pages too."
                    </Note>
                }
            })}
    }
    .into_any()
}

fn changed_tool(tool: &str, differences: &[Difference], rules: &[&Rule]) -> AnyView {
    // A description is shown whole, because text that is slipped into it can instruct the model.
    let side = |label: &'static str, value: &Option<Value>| {
        let shown = |it: &Value| {
            secrets::mask(&it.as_str().map_or_else(|| json::compact(it), str::to_owned)).to_string()
        };
        let text = value.as_ref().map_or("(absent)".to_owned(), shown);
        view! { <div>{hint(label)} {code_block(label, &text)}</div> }
    };
    let difference = |Difference { path, before, after }: &Difference| {
        view! {
            <p>{code(tool)}" changed its "{code(path)}</p>
            <div class="pair">{side("Before", before)} {side("After", after)}</div>
        }
    };
    let more = differences.len().checked_sub(LISTED).filter(|more| *more > 0);
    view! {
        <li class="stack tight">
            {differences.iter().take(LISTED).map(difference).collect_view()}
            {more.map(|more| hint(format!("{} not shown.", text::count(more, "more change"))))}
            {dependents(tool, rules)}
        </li>
    }
    .into_any()
}

fn dependents(tool: &str, rules: &[&Rule]) -> Option<AnyView> {
    let lead = sentence!("Check the rules for {} ({} in all):", tool, rules.len());
    let lines = rules.iter().take(LISTED_RULES).map(|rule| rule_line(rule)).collect_view();
    (!rules.is_empty())
        .then(|| view! { <div class="stack tight">{hint(prose(&lead))} {lines}</div> }.into_any())
}
