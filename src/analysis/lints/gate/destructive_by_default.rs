use super::context::{LintContext, MOST_COMPARED, only_reads, rule_for};
use crate::analysis::access::Access;
use crate::base::names::has_word;
use crate::base::{Verdict, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity, some_of};
use crate::gate::catalog::Entry;
use crate::gate::proof::{Condition, Demand, Goal};

pub(crate) static LINT: Lint = Lint {
    code: "destructive-by-default",
    title: "Destructive tools that run by default",
    finds: "A destructive tool that runs unasked because no rule matches and the agent's default mode is `allow`. It is a note where rules already limit the tool, where the tool only fails to say that it is harmless, or where its server calls every change destructive.",
    why: "Nobody decided that this should run. A tool that a server adds later gets the same treatment.",
    bad: "[]",
    good: r#"[{"id": 1, "priority": 10, "effect": "ask", "tool": "*"}]"#,
};

pub(crate) async fn check<'w>(gate: &LintContext<'w>, tool: &'w Entry) -> Option<Finding> {
    if !tool.tool.may_destroy() || only_reads(tool) {
        return None;
    }
    let (mut agents, mut example, mut is_unlimited) = (Vec::new(), None, false);
    for identity in
        gate.evaluator.gate.directory.identities().iter().filter(|it| it.hops.is_empty())
    {
        gate.prover.work.pause(10).await;
        let agent = &*identity.holder;
        let access = Access::of(gate.evaluator, identity, tool, gate.now);
        let Some(access) = access
            .filter(|it| agent.default_mode == Verdict::Allow && it.floor() == Verdict::Allow)
        else {
            continue;
        };
        let unmatched =
            Demand::none_of(access.rules(agent).map(|rule| Condition::of(rule, Verdict::Ask)));
        let goal = Goal::default().and([unmatched]).alone();
        let Some(input) = gate.prover.example(tool, goal).await.found() else { continue };
        let Some(runs) = access.example(input).filter(|it| it.verdict == Verdict::Allow) else {
            continue;
        };
        example.get_or_insert(runs);
        is_unlimited |= access.rules(agent).next().is_none();
        agents.push(agent.id.as_str());
    }
    let (example, name) = (example?, tool.call_name());
    let is_named =
        has_word(&tool.tool.name, "delete remove destroy purge wipe erase truncate unsafe")
            || tool.tool.name.starts_with("drop");
    let (what, is_declared) = match tool.tool.hint("destructiveHint") {
        _ if is_named => ("is destructive", true),
        Some(true) if marks_every_change(gate, tool) => {
            ("is marked destructive, as is all that its server changes", false)
        }
        Some(true) => ("is marked destructive", true),
        _ => ("does not say that it is harmless", false),
    };
    let when = if is_unlimited { "" } else { " when no rule matches" };
    let message = sentence!("{} {what}, and{when} runs unasked for {}.", name, some_of(&agents, 4));
    // For each agent by name, since an ask for all would loosen a default of deny.
    let ask = |agent| Edit::AddRule {
        rule: rule_for(tool, Some(agent), Verdict::Ask, Vec::new()),
        before: None,
    };
    let fix = Fix::changing_verdicts(
        sentence!("Ask before {} runs", name),
        agents.into_iter().map(ask).collect(),
    );
    let severity = if is_declared && is_unlimited { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(
        &LINT,
        severity,
        Location::Tool(tool.full_name.clone()),
        &tool.full_name,
        message,
    );
    Some(finding.with_example(example).with_fix(fix))
}

/// Some servers put the mark on whatever is not read-only, down to a click, so that it tells nothing.
fn marks_every_change(gate: &LintContext<'_>, tool: &Entry) -> bool {
    const FEWEST: usize = 8;
    let own = gate.evaluator.gate.catalog.entries().iter().filter(|it| it.server == tool.server);
    let changing = own.filter(|it| !it.tool.claims_read_only());
    changing.clone().nth(FEWEST - 1).is_some()
        && changing.take(MOST_COMPARED).all(|it| it.tool.hint("destructiveHint") == Some(true))
}
