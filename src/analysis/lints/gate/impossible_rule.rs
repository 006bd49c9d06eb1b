use super::context::{LintContext, LintedRule};
use crate::base::{Sentence, Verdict, sentence};
use crate::findings::{Finding, Lint};
use crate::gate::explain::rule::condition;
use crate::gate::proof::{Query, RuleCondition};

pub(super) static LINT: Lint = Lint {
    code: "impossible-rule",
    title: "Rules that can never match",
    finds: "A rule whose constraints no call can meet together.",
    why: "All of a rule's constraints must hold at once. To stop either of two things, write two rules.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "to", "equals": "mallory"}, {"arg": "to", "equals": "trudy"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "to", "in": ["mallory", "trudy"]}]}]"#,
};

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Option<Finding> {
    let (rule, tool) = (linted.rule, *linted.tools.first()?);
    let is_allow = rule.effect == Verdict::Allow;
    let holding = |constraints| match is_allow {
        true => Query::given(RuleCondition::every_value_holds(constraints)).alone(),
        false => Query::given(RuleCondition::some_value_holds(constraints)).alone(),
    };
    let is_impossible = match is_allow {
        true => cx.prover.exists(tool, holding(&rule.constraints)).await.is_impossible(),
        false => cx.prover.finds_contradiction(tool, &rule.constraints).await,
    };
    if !is_impossible {
        return None;
    }
    let conditions = rule.constraints.iter().map(|constraint| condition(constraint, rule.effect));
    let start = if is_allow {
        "can never match"
    } else {
        "matches only calls whose arguments it cannot read"
    };
    let message =
        sentence!("{start}: there is no call in which {}.", Sentence::join(conditions, " and "));
    let input = cx.prover.example(tool, holding(rule.constraints.get(..1)?)).await.found();
    let example = cx.example(rule, tool, input.unwrap_or_else(|| cx.prover.sample(tool)));
    let finding = linted.finding(&LINT, linted.severity_if_dead(), "", message);
    Some(finding.with_example(example).with_fix(linted.delete(is_allow).needing_decision()))
}
