use std::collections::HashMap;

use super::context::{LintContext, LintedRule, MOST_COMPARED};
use crate::base::{OrderBy, Sentence, Verdict, json, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Severity};
use crate::gate::catalog::{Entry, ToolId};
use crate::gate::policy::Rule;
use crate::gate::proof::{Answer, Condition, Demand, Goal};

pub(crate) static LINT: Lint = Lint {
    code: "shadowed-rule",
    title: "Rules that earlier rules shadow",
    finds: "A rule whose calls are all taken by rules that run before it.",
    why: "The first rule that matches decides. A deny below a broader allow reads like a protection, and stops nothing.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/hr"}]}]"#,
    good: r#"[{"id": 2, "priority": 5, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/hr"}]},
 {"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]}]"#,
};

/// For each tool and agent, the rules that concern it, and where each set of constraints first is.
#[derive(Default)]
pub(crate) struct Order<'w>(HashMap<(ToolId, Option<&'w str>), List<'w>>);

#[derive(Default)]
struct List<'w> {
    rules: Vec<&'w Rule>,
    first_with: HashMap<String, &'w Rule>,
}

impl<'w> Order<'w> {
    /// The rules ahead of one. Of very many: the first, the nearest, and any that plainly covers it.
    fn ahead(&mut self, gate: &LintContext<'w>, rule: &'w Rule, tool: &'w Entry) -> Vec<&'w Rule> {
        let mut ahead = Vec::new();
        for agent in [None].into_iter().chain(rule.agent.as_deref().map(Some)) {
            let list =
                self.0.entry((tool.id, agent)).or_insert_with(|| List::of(gate, tool, agent));
            let all =
                list.rules.iter().take(list.rules.partition_point(|it| it.order() < rule.order()));
            ahead.extend(
                all.clone().take(MOST_COMPARED / 2).chain(all.rev().take(MOST_COMPARED / 2)),
            );
            let plain = [json::compact(&rule.constraints), "[]".to_owned()];
            ahead.extend(plain.iter().filter_map(|key| list.first_with.get(key)));
        }
        ahead.retain(|other: &&Rule| other.order() < rule.order());
        ahead.order_by(|other| other.order());
        ahead.dedup_by_key(|other| other.id);
        ahead
    }
}

impl<'w> List<'w> {
    fn of(gate: &LintContext<'w>, tool: &'w Entry, agent: Option<&str>) -> Self {
        let named = gate.evaluator.gate.policy.rules_naming(tool).map(|(_, rule)| rule);
        let rules: Vec<&Rule> = named.filter(|rule| rule.agent.as_deref() == agent).collect();
        gate.prover.work.charge(20 * rules.len());
        let first_with = rules.iter().rev().map(|rule| (json::compact(&rule.constraints), *rule));
        Self { first_with: first_with.collect(), rules }
    }
}

pub(crate) async fn check<'w>(
    gate: &LintContext<'w>,
    subject: &LintedRule<'w>,
    order: &mut Order<'w>,
) -> Option<Finding> {
    let rule = subject.rule;
    let about = match rule.effect {
        Verdict::Allow => Condition::every_value_holds(&rule.constraints),
        _ => Condition::some_value_holds(&rule.constraints),
    };
    let first = |condition, ahead: &[&'w Rule], level| {
        Goal::given(condition)
            .and([Demand::none_of(ahead.iter().map(|it| Condition::of(it, level)))])
    };
    let is_never =
        async |tool, goal: Goal<'_>| gate.prover.exists(tool, goal.alone()).await.is_impossible();
    let mut is_inert = true;
    for tool in &subject.tools {
        let mut ahead = order.ahead(gate, rule, tool);
        if ahead.is_empty() || !is_never(tool, first(about, &ahead, Verdict::Deny)).await {
            return None;
        }
        // If rules that name all of its tools are enough, the other tools need no look.
        let is_as_broad = |it: &&Rule| {
            (it.tool == "*" || it.tool == rule.tool)
                && (it.server.is_none() || it.server == rule.server)
        };
        let broad: Vec<&Rule> = ahead.iter().copied().filter(is_as_broad).collect();
        let is_settled =
            subject.tools.len() > 1 && is_never(tool, first(about, &broad, Verdict::Deny)).await;
        if is_settled {
            ahead = broad;
        }
        let unsure = first(Condition::of(rule, rule.effect), &ahead, rule.effect);
        is_inert = is_inert && (rule.effect == Verdict::Allow || is_never(tool, unsure).await);
        if is_settled {
            break;
        }
    }
    let tool = subject.tools.iter().find(|tool| gate.accesses(rule, tool).next().is_some());
    let tool = tool.or(subject.tools.first())?;
    let ahead = order.ahead(gate, rule, tool);
    // A call that gets a milder verdict than the rule meant shows the harm, if there is one.
    let milder = Demand::at_least(rule.effect, ahead.iter().copied(), rule.effect).opposite();
    let input = match gate.prover.example(tool, Goal::given(about).and([milder]).alone()).await {
        Answer::Found(input) => input,
        _ => gate.prover.example(tool, Goal::given(about).alone()).await.found()?,
    };
    let taker =
        *ahead.iter().find(|other| Condition::of(other, Verdict::Deny).applies_to(&input))?;
    let is_alone = is_never(tool, first(about, &[taker], Verdict::Deny)).await;
    let message = format!(
        "{}: rule {}{} first, and {}.",
        if is_inert { "never decides" } else { "never decides a call whose arguments can be read" },
        taker.id,
        if is_alone { " runs" } else { " and others run" },
        match (is_alone, taker.effect) {
            (false, _) => "between them take every call that it describes",
            (true, Verdict::Allow) => "allows every call that it describes",
            (true, Verdict::Ask) => "asks about every call that it describes",
            (true, Verdict::Deny) => "refuses every call that it describes",
        },
    );
    let (id, before) = (rule.id, taker.id);
    let fix = match taker.effect == rule.effect {
        true => subject.delete(is_inert),
        false => Fix::changing_verdicts(
            sentence!("Move rule {id} ahead of rule {before}"),
            vec![Edit::MoveRule { id, before }],
        ),
    };
    let severity = if taker.effect < rule.effect { Severity::Error } else { Severity::Warning };
    let finding = subject.finding(&LINT, severity, "", Sentence::prose(&message));
    Some(finding.with_example(gate.example(rule, tool, input)).with_fix(fix))
}
