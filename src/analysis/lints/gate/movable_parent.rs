use std::collections::HashSet;

use super::boundary::{Boundary, arguments_like, is_inside, moves_files};
use super::context::{LintContext, constraint};
use crate::base::names::has_word;
use crate::base::{Verdict, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Severity};
use crate::gate::catalog::Entry;
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::{ArgPath, Operator};
use crate::gate::policy::{Constraint, Rule};

pub(super) static LINT: Lint = Lint {
    code: "movable-parent",
    title: "Protected folders whose parent folder can be moved",
    finds: "A folder that a rule protects, when a tool can move, rename or copy one of its parent folders without a prompt.",
    why: "Moving a parent folder also moves the protected folder. After `/data` is moved to `/tmp/x`, the files from `/data/keys` are in `/tmp/x/keys`, where the rule no longer applies.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/data/keys"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "move_file", "constraints": [{"arg": "source", "within": "/data/keys"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/data/keys"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "move_file", "constraints": [{"arg": "source", "within": "/data"}]}]"#,
};

pub(super) async fn check<'w>(
    cx: &LintContext<'w>,
    boundaries: &[Boundary<'_, 'w>],
) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for boundary in boundaries {
        let Some(forbidden) = boundary.forbidden.as_ref().filter(|it| !it.not) else {
            continue;
        };
        let Operator::Within(folder) = &forbidden.operator else { continue };
        cx.prover.work.pause(1_000).await;
        let movers = boundary.sibling_tools(cx);
        for tool in movers.filter(|it| moves_files(it)) {
            let arguments = arguments_like(cx, tool, forbidden);
            let named = arguments.iter().find(|it| has_word(it.as_str(), "source src from old"));
            if let Some(source) = named.or(arguments.first())
                && seen.insert((tool.id, folder.as_str(), &boundary.linted.rule.agent))
            {
                findings.extend(check_tool(cx, boundary, folder, tool, source).await);
            }
        }
    }
    findings
}

/// A finding if `tool` can move a parent of `folder` without a prompt. `source` is the argument
/// that names what is moved.
async fn check_tool<'w>(
    cx: &LintContext<'w>,
    boundary: &Boundary<'_, 'w>,
    folder: &Folder,
    tool: &'w Entry,
    source: &ArgPath,
) -> Option<Finding> {
    let (mut nearest, mut highest) = (None, folder.clone());
    for parent in folder.parents() {
        let moves_parent = [constraint(source, "equals", parent.path(), false)?];
        if let Some(example) = boundary.call_bypassing(cx, tool, &moves_parent).await {
            nearest.get_or_insert((parent.as_str().to_owned(), example));
            highest = parent;
        }
    }
    let ((parent, example), name) = (nearest?, tool.call_name());
    let closed = folder.as_str();
    let message = sentence!(
        "protects {}, but {} can move or copy the parent folder {} without a prompt.",
        closed,
        name,
        parent
    );
    let operator = Operator::Within(highest.clone());
    let closing = Constraint { arg: source.clone(), operator, not: false };
    // The new rule would shadow the tool's denies for folders further down.
    let is_below = |it: &Constraint| it.arg == *source && is_inside(it, &closing);
    let is_replaced = |rule: &&Rule| {
        (rule.effect, &rule.agent) == (Verdict::Deny, &boundary.linted.rule.agent)
            && rule.tool.is_only(&tool.tool.name)
            && (rule.server.is_some() || name == tool.tool.name)
            && matches!(&rule.constraints[..], [only] if is_below(only))
    };
    let replaced = cx.gate.policy.rules_naming(tool).map(|(_, rule)| rule).filter(is_replaced);
    let mut edits = vec![boundary.add_rule(cx, tool, Verdict::Deny, vec![closing.clone()])];
    edits.extend(replaced.map(|rule| Edit::DeleteRule(rule.id)));
    let description =
        sentence!("Refuse {} when {} is within {}", name, source.as_str(), highest.as_str());
    let fix = Fix::changing_verdicts(description, edits).needing_decision();
    let finding = boundary.linted.finding(&LINT, Severity::Warning, name, message);
    Some(finding.with_example(example).with_fix(fix))
}
