use super::context::{Gate, has_word, only_reads, rule_for};
use crate::analysis::access::Access;
use crate::analysis::proof::{Condition, Demand, Goal};
use crate::analysis::{Edit, Finding, Fix, Lint, Place, Severity};
use crate::catalog::Entry;
use crate::sentence::{Sentence, sentence};
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "destructive-by-default",
    title: "Destructive tools that run by default",
    finds: "A destructive tool that runs unasked because no rule matches and the agent's default mode is `allow`. It is a note where rules already limit the tool, or where the tool only fails to say that it is harmless.",
    why: "Nobody decided that this should run. A tool that a server adds later gets the same treatment.",
    bad: "[]",
    good: r#"[{"id": 1, "priority": 10, "effect": "ask", "tool": "*"}]"#,
};

const MOST_NAMED: usize = 4;

pub async fn check<'w>(gate: &Gate<'w>, tool: &'w Entry) -> Option<Finding> {
    if !tool.tool.may_destroy() || only_reads(tool) {
        return None;
    }
    let (mut agents, mut example, mut is_unlimited) = (Vec::new(), None, false);
    for identity in gate.evaluator.directory.identities().iter().filter(|it| it.hops.is_empty()) {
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
    let is_declared = tool.tool.hint("destructiveHint") == Some(true)
        || has_word(&tool.tool.name, "delete remove drop destroy purge wipe erase");
    let what = if is_declared { "is destructive" } else { "does not say that it is harmless" };
    let when = if is_unlimited { "" } else { " when no rule matches" };
    let more = agents.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    let message = sentence(&format!("{{}} {what}, and{when} runs unasked for "), &[name])
        .and(Sentence::list(agents.iter().copied().take(MOST_NAMED)))
        .then(&more.map_or(".".to_owned(), |more| format!(" and {more} more.")), &[]);
    // For each agent by name, since an ask for all would loosen a default of deny.
    let ask = |agent| Edit::AddRule {
        rule: rule_for(tool, Some(agent), Verdict::Ask, Vec::new()),
        before: None,
    };
    let fix = Fix::changing_verdicts(
        sentence("Ask before {} runs", &[name]),
        agents.into_iter().map(ask).collect(),
    );
    let severity = if is_declared && is_unlimited { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(
        &LINT,
        severity,
        Place::Tool(tool.full_name.clone()),
        &tool.full_name,
        message,
    );
    Some(finding.with_example(example).with_fix(fix))
}
