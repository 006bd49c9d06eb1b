use std::collections::HashSet;

use super::context::{Gate, admits, only_reads, rule_for};
use super::fence::{Fence, add_first};
use crate::analysis::{Finding, Fix, Lint, Severity};
use crate::catalog::Entry;
use crate::policy::Constraint;
use crate::sentence::{Sentence, sentence};
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "sibling-tool",
    title: "Other tools that reach the same place",
    finds: "A tool that runs unasked on a folder or host that a rule closes to another tool of its server. Arguments are recognised by name: `path`, `paths[]`, `source`, `url` and the like.",
    why: "A rule guards a tool, not the files or hosts behind it. An agent that is refused by one tool tries the next.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs", "not": true}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "*_file*"}]"#,
};

pub async fn check<'w>(gate: &Gate<'w>, fences: &[Fence<'_, 'w>]) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for fence in fences {
        for tool in fence.neighbours(gate) {
            gate.prover.work.pause(100).await;
            // Limiting where an agent writes says nothing of where it may read.
            let key = (tool.id, &fence.subject.rule.agent);
            if reported.contains(&key) || (only_reads(tool) && !only_reads(fence.tool)) {
                continue;
            }
            if let Some(finding) = check_tool(gate, fence, tool).await {
                reported.insert(key);
                findings.push(finding);
            }
        }
    }
    findings
}

async fn check_tool<'w>(
    gate: &Gate<'w>,
    fence: &Fence<'_, 'w>,
    tool: &'w Entry,
) -> Option<Finding> {
    let rule = fence.subject.rule;
    let (mut open, mut example) = (Vec::new(), None);
    for arg in fence.arguments(gate, tool) {
        let rules = gate.evaluator.policy.rules_naming(tool).map(|(_, other)| other);
        let mut own = rules.filter(|other| {
            other.agent.is_none() || rule.agent.is_none() || other.agent == rule.agent
        });
        // A tool with limits of its own may be meant to reach elsewhere, but never into a closed place.
        let has_own_limits =
            own.any(|other| other.constraints.iter().any(|it| it.arg == arg && admits(other, it)));
        let is_the_fence = rule.covers_tool(tool) && arg == fence.breach.arg;
        if is_the_fence || (has_own_limits && fence.keeps_inside()) {
            continue;
        }
        let breach = Constraint { arg, ..fence.breach.clone() };
        if let Some(call) = fence.call_past(gate, tool, &breach).await {
            example.get_or_insert(call);
            open.push(breach);
        }
    }
    let example = example?;
    let (name, place) = (tool.call_name(), fence.place());
    let (keeps, side) = if fence.keeps_inside() { ("to", "outside") } else { ("out of", "inside") };
    let message = sentence(
        &format!("keeps {{}} {keeps} {{}}, but {{}} still reaches {side} through "),
        &[fence.tool.call_name(), &place, name],
    )
    .and(Sentence::join(open.iter().map(|it| sentence("{}", &[it.arg.as_str()])), " and "))
    .then(".", &[]);
    let deny = |breach| {
        add_first(gate, tool, rule_for(tool, rule.agent.as_deref(), Verdict::Deny, vec![breach]))
    };
    let mut description = sentence(&format!("Refuse {{}} {side} {{}}"), &[name, &place]);
    let mut args = open.iter().filter(|it| !it.arg.has_list()).map(|it| it.arg.as_str());
    if let Some(optional) = args.find(|arg| gate.field(tool, arg).is_some_and(|it| !it.required)) {
        description = description.then(", or with no {}", &[optional]);
    }
    let fix = Fix::changing_verdicts(description, open.into_iter().map(deny).collect());
    Some(
        fence
            .subject
            .finding(&LINT, Severity::Warning, name, message)
            .with_example(example)
            .with_fix(fix),
    )
}
