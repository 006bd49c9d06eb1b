use super::context::{LintContext, LintedRule};
use crate::base::{Sentence, Verdict, sentence};
use crate::findings::{Edit, Finding, Fix, Lint};
use crate::gate::explain::rule::condition;
use crate::gate::policy::Rule;
use crate::gate::proof::{Query, RuleCondition};

pub(super) static LINT: Lint = Lint {
    code: "impossible-rule",
    title: "Rules that can never match",
    finds: "A rule whose constraints cannot all be true for the same call.",
    why: "A rule matches only if all of its constraints are true at the same time. To stop two different kinds of call, write two rules.",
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
        "matches only when one of its constraints cannot be evaluated"
    };
    let message = sentence!(
        "{start}, because there is no call in which {}.",
        Sentence::join(conditions, " and ")
    );
    let input = cx.prover.example(tool, holding(rule.constraints.get(..1)?)).await.found();
    let example = cx.example(rule, tool, input.unwrap_or_else(|| cx.prover.sample(tool)));
    let finding = linted.finding(&LINT, linted.severity_if_dead(), "", message);
    let fix = Fix::first_of(split(rule).into_iter().chain([linted.delete(is_allow)]));
    Some(finding.with_example(example).with_fix(fix.map(Fix::needing_decision)))
}

/// Makes a deny or an ask into one rule for each of its constraints on the same argument.
fn split(rule: &Rule) -> Option<Fix> {
    let all = || rule.constraints.iter();
    let arg = &all().find(|own| all().filter(|it| it.arg == own.arg).count() > 1)?.arg;
    let mut parts = all().filter(|it| it.arg == *arg).map(|own| {
        let kept = all().filter(|it| it.arg != *arg || *it == own);
        Rule { constraints: kept.cloned().collect(), ..rule.clone() }
    });
    let last = Edit::ReplaceRule(parts.next_back().filter(|_| rule.effect != Verdict::Allow)?);
    let added = parts.map(|part| Edit::AddRule { rule: part, before: Some(rule.id) });
    let description =
        sentence!("Split the rule into one rule for each constraint on {}", arg.as_str());
    Some(Fix::changing_verdicts(description, added.chain([last]).collect()))
}
