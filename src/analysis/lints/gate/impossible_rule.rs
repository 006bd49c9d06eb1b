use super::context::{LintContext, LintedRule};
use crate::base::{Sentence, Verdict, sentence};
use crate::findings::{Finding, Lint};
use crate::gate::explain::rule::condition;
use crate::gate::proof::{Condition, Goal};

pub(crate) static LINT: Lint = Lint {
    code: "impossible-rule",
    title: "Rules that can never match",
    finds: "A rule whose constraints no call can meet together.",
    why: "All of a rule's constraints must hold at once. To stop either of two things, write two rules.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "to", "equals": "mallory"}, {"arg": "to", "equals": "trudy"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "transfer_funds", "constraints": [{"arg": "to", "in": ["mallory", "trudy"]}]}]"#,
};

pub(crate) async fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Option<Finding> {
    let (rule, tool) = (subject.rule, *subject.tools.first()?);
    let is_allow = rule.effect == Verdict::Allow;
    let holding = |constraints| match is_allow {
        true => Goal::given(Condition::every_value_holds(constraints)).alone(),
        false => Goal::given(Condition::some_value_holds(constraints)).alone(),
    };
    let is_impossible = match is_allow {
        true => gate.prover.exists(tool, holding(&rule.constraints)).await.is_impossible(),
        false => gate.prover.finds_contradiction(tool, &rule.constraints).await,
    };
    is_impossible.then_some(())?;
    let conditions = rule.constraints.iter().map(|constraint| condition(constraint, rule.effect));
    let start = if is_allow {
        "can never match"
    } else {
        "matches only calls whose arguments it cannot read"
    };
    let message =
        sentence!("{start}: there is no call in which {}.", Sentence::join(conditions, " and "));
    let input = gate.prover.example(tool, holding(rule.constraints.get(..1)?)).await.found();
    let example = gate.example(rule, tool, input.unwrap_or_else(|| gate.prover.sample(tool)));
    let finding = subject.finding(&LINT, subject.severity_if_dead(), "", message);
    Some(finding.with_example(example).with_fix(subject.delete(is_allow)))
}
