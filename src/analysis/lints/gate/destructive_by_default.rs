use super::context::{LintContext, MOST_COMPARED, only_reads, rule_for};
use crate::analysis::access::Access;
use crate::base::names::has_word;
use crate::base::{Verdict, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity, some_of};
use crate::gate::catalog::Entry;
use crate::gate::proof::{Demand, Query, RuleCondition};

pub(super) static LINT: Lint = Lint {
    code: "destructive-by-default",
    title: "Destructive tools that are allowed by default",
    finds: "A destructive tool that runs without a prompt, because no rule matches and the agent's default mode is `allow`. The finding is only a note if rules already limit the tool, if the tool is not marked as either destructive or harmless, or if its server marks every tool that changes something as destructive.",
    why: "No rule allows these calls, so it is possible that nobody decided that they should run. Any tool that a server adds later is allowed in the same way.",
    bad: "[]",
    good: r#"[{"id": 1, "priority": 10, "effect": "ask", "tool": "*"}]"#,
};

pub(super) async fn check<'w>(cx: &LintContext<'w>, tool: &'w Entry) -> Option<Finding> {
    if !tool.tool.may_destroy() || only_reads(tool) {
        return None;
    }
    let (mut agents, mut example, mut is_unlimited) = (Vec::new(), None, false);
    for identity in cx.gate.directory.identities().iter().filter(|it| it.hops.is_empty()) {
        cx.prover.work.pause(10).await;
        let agent = &*identity.holder;
        let Some(access) = Access::of(cx.evaluator, identity, tool, cx.now) else { continue };
        if agent.default_mode != Verdict::Allow || access.client_floor() != Verdict::Allow {
            continue;
        }
        let unmatched =
            Demand::none_of(access.rules(agent).map(|rule| RuleCondition::of(rule, Verdict::Ask)));
        let query = Query::default().and([unmatched]).alone();
        let Some(input) = cx.prover.example(tool, query).await.found() else { continue };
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
        Some(true) if marks_every_change(cx, tool) => {
            ("is marked as destructive, like every tool of its server that is not read-only", false)
        }
        Some(true) => ("is marked as destructive", true),
        _ => ("may be destructive, because its server does not mark it as harmless", false),
    };
    let when = if is_unlimited { "" } else { " when no rule matches" };
    let message =
        sentence!("{} {what}. It runs without a prompt for {}{when}.", name, some_of(&agents, 4));
    // Name each agent, because an ask for all agents would loosen those that default to deny.
    let ask = |agent| Edit::AddRule {
        rule: rule_for(tool, Some(agent), Verdict::Ask, Vec::new()),
        before: None,
    };
    let edits = agents.into_iter().map(ask).collect();
    let fix = Fix::changing_verdicts(sentence!("Ask a person before {} runs", name), edits)
        .needing_decision();
    let severity = if is_declared && is_unlimited { Severity::Warning } else { Severity::Note };
    let place = Location::Tool(tool.full_name.clone());
    let finding = Finding::new(&LINT, severity, place, &tool.full_name, message);
    Some(finding.with_example(example).with_fix(fix))
}

/// Whether the tool's server marks every tool that is not read-only as destructive, even one that
/// only clicks a button. The mark then says nothing about this tool.
fn marks_every_change(cx: &LintContext<'_>, tool: &Entry) -> bool {
    // With fewer state-changing tools than this, all of them may really be destructive.
    const FEWEST: usize = 8;
    let own = cx.gate.catalog.entries().iter().filter(|it| it.server == tool.server);
    let changing = own.filter(|it| !it.tool.claims_read_only());
    changing.clone().nth(FEWEST - 1).is_some()
        && changing.take(MOST_COMPARED).all(|it| it.tool.hint("destructiveHint") == Some(true))
}
