use std::collections::HashSet;

use super::context::{Gate, Subject, has_word, only_reads, rule_for, words};
use super::fence::{add_first, names_path};
use crate::analysis::proof::{Condition, Goal};
use crate::analysis::{Finding, Fix, Lint, Severity};
use crate::catalog::Entry;
use crate::policy::constraint::Operator;
use crate::policy::{Constraint, Rule};
use crate::sentence::sentence;
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "twin-tool",
    title: "Other tools that take the same call",
    finds: "A call that a deny refuses and that runs unasked on another tool of the server: one with the same `path`, `url`, `branch`, `repo` or `table` argument or, for a deny with no conditions, one of nearly the same name and arguments.",
    why: "Servers often offer one thing twice, as `read_file` and `read_text_file`. A deny on one leaves the other.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "matches": "\\.env$"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "*_file*", "constraints": [{"arg": "path", "matches": "\\.env$"}]}]"#,
};

/// Each is checked against every tool of its server, so that thousands would be slow.
const MOST_RULES: usize = 200;
const MOST_IDENTITIES: usize = 4;

pub async fn check<'w>(gate: &Gate<'w>) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for subject in gate.subjects.iter().filter(|it| guards_a_thing(it.rule)).take(MOST_RULES) {
        let Some(denied) = subject.tools.iter().min_by_key(|tool| !only_reads(tool)) else {
            continue;
        };
        for tool in gate.evaluator.catalog.entries() {
            gate.prover.work.pause(20).await;
            let key = (tool.id, &subject.rule.agent);
            if !reported.contains(&key)
                && is_twin(gate, subject.rule, denied, tool)
                && let Some(finding) = check_tool(gate, subject, denied, tool).await
            {
                reported.insert(key);
                findings.push(finding);
            }
        }
    }
    findings
}

/// Folders and hosts are left to `sibling-tool`.
fn guards_a_thing(rule: &Rule) -> bool {
    let names_thing = |it: &Constraint| {
        let arg = it.arg.as_str();
        !it.not
            && matches!(it.operator, Operator::Equals(_) | Operator::In(_) | Operator::Matches(_))
            && (names_path(arg) || has_word(arg, "url uri branch owner repo table bucket"))
    };
    rule.effect == Verdict::Deny && rule.constraints.iter().all(names_thing)
}

fn is_twin(gate: &Gate<'_>, rule: &Rule, denied: &Entry, tool: &Entry) -> bool {
    // Limiting where an agent writes says nothing of where it may read.
    if tool.server != denied.server
        || rule.covers_tool(tool)
        || (only_reads(tool) && !only_reads(denied))
    {
        return false;
    }
    let declares = |arg: &str| gate.field(tool, arg).is_some();
    if !rule.constraints.is_empty() {
        return rule.constraints.iter().all(|it| declares(it.arg.as_str()));
    }
    let (one, other) = (words(&denied.tool.name), words(&tool.tool.name));
    let within = |few: &[String], more: &[String]| few.iter().all(|word| more.contains(word));
    let fields = gate.fields(denied);
    (within(&one, &other) || within(&other, &one))
        && !fields.is_empty()
        && fields.iter().all(|field| declares(&field.name))
}

async fn check_tool<'w>(
    gate: &Gate<'w>,
    subject: &Subject<'w>,
    denied: &Entry,
    tool: &'w Entry,
) -> Option<Finding> {
    let rule = subject.rule;
    for access in gate.accesses(rule, tool).take(MOST_IDENTITIES) {
        let given = vec![Condition::some_value_holds(&rule.constraints)];
        let goal = Goal { given, ..access.below(Verdict::Ask) };
        let input = gate.prover.example(tool, goal.alone()).await.found();
        let example = input.and_then(|input| access.example(input));
        let Some(example) = example.filter(|it| it.verdict == Verdict::Allow) else { continue };
        let name = tool.call_name();
        let message = sentence("refuses {} a call that runs on {}.", &[denied.call_name(), name]);
        let same = rule_for(tool, rule.agent.as_deref(), Verdict::Deny, rule.constraints.clone());
        let description = sentence("Refuse it to {} too", &[name]);
        let fix = Fix::changing_verdicts(description, vec![add_first(gate, tool, same)]);
        let finding = subject.finding(&LINT, Severity::Warning, name, message);
        return Some(finding.with_example(example).with_fix(fix));
    }
    None
}
