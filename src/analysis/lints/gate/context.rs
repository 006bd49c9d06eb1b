//! What the gate's lints share: each rule with its tools, and ways to find an example.

use serde_json::Value;

use crate::analysis::access::{Access, call_by, judge};
use crate::base::{Sentence, Timestamp, Verdict, Work, names, sentence};
use crate::decision::Evaluator;
use crate::findings::{Edit, Example, Finding, Fix, Lint, Location, Severity};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{Field, argument_paths};
use crate::gate::identity::Identity;
use crate::gate::policy::constraint::{ArgPath, Operator};
use crate::gate::policy::{Constraint, Rule};
use crate::gate::proof::{Answer, Condition, Demand, Goal, Prover};

/// A lint that runs for each rule looks at this many others, so that its time grows with the rules.
pub(crate) const MOST_COMPARED: usize = 100;
/// A gap is looked for with this many identities and tools.
const MOST_TRIED: usize = 4;

pub(crate) struct LintContext<'w> {
    pub evaluator: &'w Evaluator,
    pub prover: Prover<'w>,
    pub now: Timestamp,
    /// Every rule, in order.
    pub subjects: Vec<LintedRule<'w>>,
    fields: Vec<Vec<Field>>,
}

pub(crate) struct LintedRule<'w> {
    pub rule: &'w Rule,
    pub tools: Vec<&'w Entry>,
}

impl<'w> LintContext<'w> {
    pub(crate) async fn new(evaluator: &'w Evaluator, work: &'w Work, now: Timestamp) -> Self {
        let subject = |rule| LintedRule { rule, tools: Vec::new() };
        let mut subjects: Vec<_> = evaluator.gate.policy.rules().iter().map(subject).collect();
        let mut fields = Vec::new();
        for tool in evaluator.gate.catalog.entries() {
            for (position, _) in evaluator.gate.policy.rules_naming(tool) {
                subjects.get_mut(position.0).into_iter().for_each(|it| it.tools.push(tool));
                work.charge(2);
            }
            fields.push(argument_paths(&tool.tool.input_schema));
            work.pause(1_000).await;
        }
        Self { evaluator, prover: Prover::with_small_budget(work), now, subjects, fields }
    }

    /// Every argument that the tool's schema declares.
    pub(crate) fn fields(&self, tool: &Entry) -> &[Field] {
        self.fields.get(tool.id.0).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn field(&self, tool: &Entry, arg: &str) -> Option<&Field> {
        self.fields(tool).iter().find(|field| field.name == arg)
    }

    /// The identities that the rule is for and that can reach the tool.
    pub(crate) fn accesses(
        &self,
        rule: &'w Rule,
        tool: &'w Entry,
    ) -> impl Iterator<Item = Access<'w>> {
        let (evaluator, now) = (self.evaluator, self.now);
        let identities = evaluator.gate.directory.identities().iter();
        identities
            .filter(|identity| identity.agents.iter().any(|agent| rule.covers_agent(&agent.id)))
            .filter_map(move |identity| Access::of(evaluator, identity, tool, now))
    }

    /// This input as a call by someone whom the rule is for.
    pub(crate) fn example(&self, rule: &'w Rule, tool: &'w Entry, input: Value) -> Option<Example> {
        let example = self.accesses(rule, tool).next()?.example(input);
        self.prover.work.charge(MOST_COMPARED);
        example
    }

    /// An everyday call to one of the rule's tools.
    pub(crate) fn plain_example(&self, rule: &'w Rule, tool: &'w Entry) -> Option<Example> {
        self.example(rule, tool, self.prover.sample(tool))
    }

    /// An everyday call by an identity that may have no access to the tool.
    pub(crate) fn attempt(
        &self,
        identity: &Identity,
        tool: &'w Entry,
        now: Timestamp,
    ) -> Option<Example> {
        let call = call_by(identity, tool.call_name(), self.prover.sample(tool), now);
        Some(Example { verdict: judge(self.evaluator, &call, now)?.verdict, call })
    }

    /// A call that meets `shown` and that gets past a rule because of its constraint at `at`.
    /// Where nobody can reach the rule's tools there is a gap with no example.
    pub(crate) async fn gap(
        &self,
        subject: &LintedRule<'w>,
        at: usize,
        shown: &[Constraint],
    ) -> Answer<Option<Example>> {
        let rule = subject.rule;
        let mut others = rule.constraints.clone();
        others.remove(at);
        let mut goal = Goal::given(Condition::some_value_holds(shown));
        if rule.effect == Verdict::Allow {
            goal.given.push(Condition::every_value_holds(&rule.constraints));
        } else {
            goal.given.push(Condition::some_value_holds(&others));
            goal.demands.push(Demand::none_of([Condition::some_value_may_hold(&rule.constraints)]));
        }
        let arg = rule.constraints.get(at).map_or("", |constraint| constraint.arg.as_str());
        let declaring = subject.tools.iter().filter(|tool| self.field(tool, arg).is_some());
        let tools = declaring.take(MOST_TRIED).chain(subject.tools.first());
        let accesses: Vec<_> =
            tools.flat_map(|tool| self.accesses(rule, tool)).take(MOST_TRIED).collect();
        let mut answer = match subject.tools.first() {
            Some(tool) => self.prover.exists(tool, goal.clone().alone()).await.map(|()| None),
            None => Answer::Impossible,
        };
        if answer.is_impossible() || accesses.is_empty() {
            return answer;
        }
        answer = Answer::Impossible;
        let level = rule.effect.max(Verdict::Ask);
        for access in accesses {
            let agents = access.identity.agents.iter();
            let is_short =
                agents.clone().all(|agent| access.rules(agent).nth(MOST_COMPARED).is_none());
            let passes =
                agents.filter(|_| is_short).map(|agent| access.demand(agent, level).opposite());
            match self.prover.example(access.tool, goal.clone().and(passes).alone()).await {
                Answer::Found(input) => return Answer::Found(access.example(input)),
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
            }
        }
        answer
    }
}

impl LintedRule<'_> {
    /// `message` goes on from "Rule 4 ". `detail` tells a rule's findings of one lint apart.
    pub(crate) fn finding(
        &self,
        lint: &'static Lint,
        severity: Severity,
        detail: &str,
        message: Sentence,
    ) -> Finding {
        let Rule { id, tool, .. } = self.rule;
        let subject = format!("rule {id} {tool} {detail}");
        let message = sentence!("Rule {id} {}", message);
        Finding::new(lint, severity, Location::Rule(*id), subject.trim_end(), message)
    }

    /// A deny or an ask that does nothing is an error.
    pub(crate) fn severity_if_dead(&self) -> Severity {
        if self.rule.effect == Verdict::Allow { Severity::Warning } else { Severity::Error }
    }

    pub(crate) fn replace_constraint(
        &self,
        at: usize,
        with: Constraint,
        description: Sentence,
    ) -> Fix {
        let mut rule = self.rule.clone();
        rule.constraints.splice(at..=at, [with]);
        Fix::changing_verdicts(description, vec![Edit::ReplaceRule(rule)])
    }

    pub(crate) fn delete(&self, safe: bool) -> Fix {
        let description = sentence!("Delete rule {}", self.rule.id);
        Fix { description, safe, edits: vec![Edit::DeleteRule(self.rule.id)] }
    }
}

/// Whether a rule's constraint describes what gets through, and not what is stopped.
pub(crate) fn admits(rule: &Rule, constraint: &Constraint) -> bool {
    (rule.effect == Verdict::Allow) != constraint.not
}

/// `None` where the operator refuses the operand.
pub(crate) fn constraint(
    arg: &ArgPath,
    operator: &str,
    operand: &str,
    not: bool,
) -> Option<Constraint> {
    let operator = Operator::new(operator, &operand.into()).ok()?;
    Some(Constraint { arg: arg.clone(), operator, not })
}

/// A rule for one tool, whose id and priority a fix gives it.
pub(crate) fn rule_for(
    tool: &Entry,
    agent: Option<&str>,
    effect: Verdict,
    constraints: Vec<Constraint>,
) -> Rule {
    Rule {
        id: 0,
        agent: agent.map(str::to_owned),
        effect,
        server: (tool.call_name() != tool.tool.name).then(|| tool.server.clone()),
        tool: tool.tool.name.clone(),
        priority: 0,
        constraints,
        note: None,
    }
}

pub(crate) fn only_reads(tool: &Entry) -> bool {
    names::only_reads(&tool.tool.name, &tool.tool.other)
}
