use std::collections::HashMap;

use super::context::{LintContext, LintedRule, MOST_COMPARED};
use crate::base::{OrderBy, Verdict, json, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Purpose, Severity};
use crate::gate::catalog::{Entry, ToolId};
use crate::gate::policy::Rule;
use crate::gate::proof::{Answer, Demand, Query, RuleCondition};

pub(super) static LINT: Lint = Lint {
    code: "shadowed-rule",
    title: "Rules that earlier rules override",
    finds: "A rule that is not used, because earlier rules decide every call that it describes.",
    why: "The first rule that matches a call decides it. A deny rule that comes after a broader allow rule looks like a protection, but it stops nothing.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/hr"}]}]"#,
    good: r#"[{"id": 2, "priority": 5, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs/hr"}]},
 {"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]}]"#,
};

/// A cache of the rules for each tool and agent. The agent is `None` for rules that apply to all.
#[derive(Default)]
pub(super) struct EarlierRules<'w>(HashMap<(ToolId, Option<&'w str>), IndexedRules<'w>>);

#[derive(Default)]
struct IndexedRules<'w> {
    rules: Vec<&'w Rule>,
    /// The first rule that has each list of constraints. The key is that list as JSON.
    first_with: HashMap<String, &'w Rule>,
}

impl<'w> EarlierRules<'w> {
    /// The rules for `tool` that run before `rule`. If there are very many, returns only the first
    /// ones, the nearest ones, the first with no constraints, and the first with `rule`'s
    /// constraints.
    fn ahead(&mut self, cx: &LintContext<'w>, rule: &'w Rule, tool: &'w Entry) -> Vec<&'w Rule> {
        let mut ahead = Vec::new();
        for agent in [None].into_iter().chain(rule.agent.as_deref().map(Some)) {
            let list =
                self.0.entry((tool.id, agent)).or_insert_with(|| IndexedRules::of(cx, tool, agent));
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

impl<'w> IndexedRules<'w> {
    fn of(cx: &LintContext<'w>, tool: &'w Entry, agent: Option<&str>) -> Self {
        let named = cx.gate.policy.rules_naming(tool).map(|(_, rule)| rule);
        let rules: Vec<&Rule> = named.filter(|rule| rule.agent.as_deref() == agent).collect();
        cx.prover.work.charge(20 * rules.len());
        let first_with = rules.iter().rev().map(|rule| (json::compact(&rule.constraints), *rule));
        Self { first_with: first_with.collect(), rules }
    }
}

pub(super) async fn check<'w>(
    cx: &LintContext<'w>,
    linted: &LintedRule<'w>,
    index: &mut EarlierRules<'w>,
) -> Option<Finding> {
    let rule = linted.rule;
    let matches_rule = match rule.effect {
        Verdict::Allow => RuleCondition::every_value_holds(&rule.constraints),
        _ => RuleCondition::some_value_holds(&rule.constraints),
    };
    // A query for an input that meets the condition and that no rule in `ahead` decides.
    let undecided = |condition, ahead: &[&'w Rule], level| {
        let conditions = ahead.iter().map(|it| RuleCondition::of(it, level));
        Query::given(condition).and([Demand::none_of(conditions)])
    };
    let is_never =
        async |tool, query: Query<'_>| cx.prover.exists(tool, query.alone()).await.is_impossible();
    // A shadowed deny or ask rule may still decide calls whose arguments it cannot read. The rule
    // is inert if it never decides those calls either.
    let mut is_inert = true;
    for tool in &linted.tools {
        let mut ahead = index.ahead(cx, rule, tool);
        if ahead.is_empty() || !is_never(tool, undecided(matches_rule, &ahead, Verdict::Deny)).await
        {
            return None;
        }
        // If earlier rules that cover all of this rule's tools shadow it, skip the other tools.
        let is_as_broad = |it: &&Rule| {
            (it.tool.is_only("*") || it.tool == rule.tool)
                && (it.server.is_none() || it.server == rule.server)
        };
        let broad: Vec<&Rule> = ahead.iter().copied().filter(is_as_broad).collect();
        let is_settled = linted.tools.len() > 1
            && is_never(tool, undecided(matches_rule, &broad, Verdict::Deny)).await;
        if is_settled {
            ahead = broad;
        }
        let unsure = undecided(RuleCondition::of(rule, rule.effect), &ahead, rule.effect);
        is_inert = is_inert && (rule.effect == Verdict::Allow || is_never(tool, unsure).await);
        if is_settled {
            break;
        }
    }
    let tool = linted.tools.iter().find(|tool| cx.accesses(rule, tool).next().is_some());
    let tool = tool.or(linted.tools.first())?;
    let ahead = index.ahead(cx, rule, tool);
    // Prefer an example that gets a milder verdict than the rule's, because that shows the harm.
    let milder = Demand::at_least(rule.effect, ahead.iter().copied(), rule.effect).opposite();
    let query = Query::given(matches_rule);
    let input = match cx.prover.example(tool, query.clone().and([milder]).alone()).await {
        Answer::Found(input) => input,
        _ => cx.prover.example(tool, query.alone()).await.found()?,
    };
    let shadowing =
        *ahead.iter().find(|other| RuleCondition::of(other, Verdict::Deny).applies_to(&input))?;
    let is_alone = is_never(tool, undecided(matches_rule, &[shadowing], Verdict::Deny)).await;
    let (id, before) = (rule.id, shadowing.id);
    let scope = if is_inert { "" } else { " whose arguments can be evaluated" };
    let (run, verb) = match (is_alone, shadowing.effect) {
        (false, _) => ("and other rules come", "together they decide"),
        (true, Verdict::Allow) => ("comes", "it allows"),
        (true, Verdict::Ask) => ("comes", "it asks about"),
        (true, Verdict::Deny) => ("comes", "it refuses"),
    };
    let message = sentence!(
        "never decides a call{scope}. Rule {before} {run} first, and {verb} every call that rule {id} describes."
    );
    let fix = match shadowing.effect == rule.effect {
        true if is_alone => Some(linted.delete(is_inert)),
        true => Some(linted.delete(is_inert).needing_decision()),
        false => reordering(linted, shadowing, is_inert),
    };
    let severity = if shadowing.effect < rule.effect { Severity::Error } else { Severity::Warning };
    let finding = linted.finding(&LINT, severity, "", message);
    Some(finding.with_example(cx.example(rule, tool, input)).with_fix(fix))
}

/// Puts the rule ahead of one with another effect. That may leave the other rule with nothing to
/// decide, and then one of the two has to go.
fn reordering(linted: &LintedRule<'_>, shadowing: &Rule, is_inert: bool) -> Option<Fix> {
    let (id, before) = (linted.rule.id, shadowing.id);
    let edits = vec![Edit::MoveRule { id, before }];
    let moving = Fix::changing_verdicts(sentence!("Move rule {id} before rule {before}"), edits);
    let permitting = moving.clone().with_purpose(Purpose::Permit);
    if linted.rule.effect < shadowing.effect {
        return Fix::first_of([permitting, linted.delete(is_inert).needing_decision()]);
    }
    let edits = [moving.edits.clone(), vec![Edit::DeleteRule(before)]].concat();
    let replacing = Fix::changing_verdicts(
        sentence!("Delete rule {before}, and move rule {id} to its position"),
        edits,
    );
    Fix::first_of([moving, permitting, replacing.needing_decision()])
}
