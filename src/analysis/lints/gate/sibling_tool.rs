use std::collections::HashSet;

use super::context::{LintContext, admits, only_reads};
use super::fence::{Fence, arguments_like};
use crate::base::names::{has_word, names_path, words};
use crate::base::sentence;
use crate::findings::{Finding, Fix, Lint, Severity, some_of};
use crate::gate::catalog::Entry;
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::ArgPath;

pub(crate) static LINT: Lint = Lint {
    code: "sibling-tool",
    title: "Other tools that reach the same place",
    finds: "Tools that run unasked on a folder, host, file or branch that a rule closes to another tool of their server, and the near namesakes of a tool that is refused outright. Arguments are recognised by name: `path`, `paths[]`, `source`, `url` and the like.",
    why: "A rule guards a tool, not the files or hosts behind it. An agent that is refused by one tool tries the next.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs", "not": true}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "*_file*"}]"#,
};

const MOST_NAMED: usize = 16;

/// A tool, with the constraints of a deny that would close one of its ways past a fence.
type Way<'w> = (&'w Entry, Vec<Constraint>);

pub(crate) async fn check<'w>(gate: &LintContext<'w>, fences: &[Fence<'_, 'w>]) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for fence in fences {
        let (mut open, mut example) = (Vec::new(), None);
        let key = |tool: &Entry| (tool.id, &fence.subject.rule.agent, fence.breach.is_some());
        // Limiting where an agent writes says nothing of where it may read.
        let tools = fence.neighbours(gate).filter(|it| only_reads(fence.tool) || !only_reads(it));
        for tool in tools.filter(|tool| !reported.contains(&key(tool))) {
            gate.prover.work.pause(100).await;
            for way in ways(gate, fence, tool) {
                if let Some(call) = fence.call_past(gate, tool, &way).await {
                    example.get_or_insert(call);
                    open.push((tool, way));
                }
            }
        }
        let Some(example) = example else { continue };
        let finding = finding(gate, fence, &open).with_example(example);
        if finding.severity != Severity::Note {
            reported.extend(open.iter().map(|(tool, _)| key(tool)));
        }
        findings.push(finding);
    }
    findings
}

fn ways(gate: &LintContext<'_>, fence: &Fence<'_, '_>, tool: &Entry) -> Vec<Vec<Constraint>> {
    let rule = fence.subject.rule;
    // A tool with limits of its own may be meant to reach elsewhere, but never into a closed place.
    let has_own_limits = |arg: &ArgPath| {
        gate.evaluator.gate.policy.rules_naming(tool).any(|(_, other)| {
            (other.agent.is_none() || rule.agent.is_none() || other.agent == rule.agent)
                && other.constraints.iter().any(|it| it.arg == *arg && admits(other, it))
        })
    };
    let on_each_argument = |own: &Constraint| {
        let is_guarded = |arg: &ArgPath| {
            (rule.covers_tool(tool) && *arg == own.arg) || (own.not && has_own_limits(arg))
        };
        let open = arguments_like(gate, tool, own).into_iter().filter(|arg| !is_guarded(arg));
        open.map(|arg| vec![Constraint { arg, ..own.clone() }]).collect()
    };
    let declares = |arg: &str| gate.field(tool, arg).is_some();
    let takes_the_call = match (&fence.breach, rule.constraints.as_slice()) {
        (Some(breach), _) => return on_each_argument(breach),
        (_, [only]) if names_path(only.arg.as_str()) => {
            return on_each_argument(only);
        }
        (_, []) => {
            let fields = gate.fields(fence.tool);
            are_namesakes(fence.tool, tool)
                && !fields.is_empty()
                && fields.iter().all(|field| declares(&field.name))
        }
        (_, all) => all.iter().all(|it| declares(it.arg.as_str())),
    };
    Vec::from_iter((takes_the_call && !rule.covers_tool(tool)).then(|| rule.constraints.clone()))
}

/// As `read_file` and `read_text_file` are.
fn are_namesakes(one: &Entry, other: &Entry) -> bool {
    let (one, other) = (words(&one.tool.name), words(&other.tool.name));
    let within = |few: &[String], more: &[String]| few.iter().all(|word| more.contains(word));
    within(&one, &other) || within(&other, &one)
}

fn finding(gate: &LintContext<'_>, fence: &Fence<'_, '_>, open: &[Way<'_>]) -> Finding {
    let mut names: Vec<&str> = open.iter().map(|(tool, _)| tool.call_name()).collect();
    names.dedup();
    let own = fence.tool.call_name();
    let tools = some_of(&names, MOST_NAMED);
    let (them, reach) = if names.len() == 1 { ("it", "reaches") } else { ("them", "reach") };
    let (message, fix) = match fence.breach.as_ref().map(|it| it.operator.operand()) {
        Some(place) => {
            let place = place.as_str().unwrap_or_default();
            let (to, side) =
                if fence.keeps_inside() { ("to", "outside") } else { ("out of", "inside") };
            let message = sentence!("keeps {} {to} {}, but {}", own, place, tools);
            let fix = sentence!("Keep {them} {to} {} too", place);
            (message.and(sentence!(" still {reach} {side}.")), fix)
        }
        None => {
            let message = sentence!("refuses {} a call that still runs on {}", own, tools);
            (message.then("."), sentence!("Refuse {them} the same"))
        }
    };
    // A deny fails closed, so it also refuses the calls that leave its argument out.
    let optional = open.iter().find_map(|(tool, way)| {
        let mut args = way.iter().filter(|it| !it.arg.has_list()).map(|it| it.arg.as_str());
        let arg = args.find(|arg| gate.field(tool, arg).is_some_and(|it| !it.required))?;
        Some(sentence!(", which also refuses {} with no {}", tool.call_name(), arg))
    });
    let description = fix.and(optional.unwrap_or_default());
    // No issues in one repository is not the same wish as no changes to it.
    let constraints = &fence.subject.rule.constraints;
    let is_one_action = !only_reads(fence.tool)
        && !constraints.is_empty()
        && constraints.iter().all(|it| has_word(it.arg.as_str(), "owner repo"));
    let severity = if is_one_action { Severity::Note } else { Severity::Warning };
    // The names are in the key, so that accepting these tools does not accept a later one.
    let finding = fence.subject.finding(&LINT, severity, &names.join(" "), message);
    let edits = open.iter().map(|(tool, way)| fence.extend_to(gate, tool, way.clone()));
    finding.with_fix(Fix::changing_verdicts(description, edits.collect()))
}
