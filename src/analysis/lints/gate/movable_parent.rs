use std::collections::HashSet;

use super::context::{LintContext, constraint};
use super::fence::{Fence, arguments_like};
use crate::base::names::has_word;
use crate::base::sentence;
use crate::findings::{Finding, Fix, Lint, Severity};
use crate::gate::catalog::Entry;
use crate::gate::policy::constraint::folder::Folder;
use crate::gate::policy::constraint::{ArgPath, Operator};

pub(crate) static LINT: Lint = Lint {
    code: "movable-parent",
    title: "Closed folders whose parent can be moved",
    finds: "A folder that a rule closes, where a tool that moves, renames or copies runs unasked on a folder above it.",
    why: "Once `/data` is moved to `/tmp/x`, what was in `/data/keys` is at `/tmp/x/keys`, which no rule names.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/data/keys"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "move_file", "constraints": [{"arg": "source", "within": "/data/keys"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/data/keys"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "move_file", "constraints": [{"arg": "source", "within": "/data"}]}]"#,
};

pub(crate) async fn check<'w>(gate: &LintContext<'w>, fences: &[Fence<'_, 'w>]) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for fence in fences {
        let Some(breach) = fence.breach.as_ref().filter(|breach| !breach.not) else { continue };
        let Operator::Within(folder) = &breach.operator else { continue };
        gate.prover.work.pause(1_000).await;
        let movers = fence.neighbours(gate);
        for tool in movers.filter(|it| has_word(&it.tool.name, "move rename mv copy")) {
            let arguments = arguments_like(gate, tool, breach);
            let named = arguments.iter().find(|it| has_word(it.as_str(), "source src from old"));
            if let Some(source) = named.or(arguments.first())
                && seen.insert((tool.id, folder.as_str(), &fence.subject.rule.agent))
            {
                findings.extend(check_tool(gate, fence, folder, tool, source).await);
            }
        }
    }
    findings
}

async fn check_tool<'w>(
    gate: &LintContext<'w>,
    fence: &Fence<'_, 'w>,
    folder: &Folder,
    tool: &'w Entry,
    source: &ArgPath,
) -> Option<Finding> {
    let root = if folder.is_absolute() { "/" } else { "" };
    let names = folder.segments();
    let above =
        |depth: usize| format!("{root}{}", names.get(..depth).unwrap_or_default().join("/"));
    let (mut nearest, mut highest) = (None, String::new());
    for parent in (1..names.len()).rev().map(above) {
        if let Some(example) =
            fence.call_past(gate, tool, &[constraint(source, "equals", &parent, false)?]).await
        {
            nearest.get_or_insert((parent.clone(), example));
            highest = parent;
        }
    }
    let ((parent, example), name) = (nearest?, tool.call_name());
    let message = sentence!(
        "closes {}, but {} runs on {} and takes the folder along.",
        folder.as_str(),
        name,
        parent
    );
    let deny = fence.extend_to(gate, tool, vec![constraint(source, "within", &highest, false)?]);
    let description = sentence!("Refuse {} when {} is within {}", name, source.as_str(), highest);
    let fix = Fix::changing_verdicts(description, vec![deny]);
    let finding = fence.subject.finding(&LINT, Severity::Warning, name, message);
    Some(finding.with_example(example).with_fix(fix))
}
