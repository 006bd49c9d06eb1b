//! State and helpers that the gate's lints share, mostly for finding example calls.

use serde_json::Value;

use crate::analysis::access::{Access, call_by, judge};
use crate::analysis::checked::Focus;
use crate::base::{Sentence, Timestamp, Verdict, Work, sentence};
use crate::decision::Evaluator;
use crate::findings::{Edit, Example, Finding, Fix, Lint, Location, Purpose, Severity};
use crate::gate::Gate;
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{Field, argument_paths, lacks_argument};
use crate::gate::identity::{Identity, Token};
use crate::gate::policy::constraint::{ArgPath, Operator};
use crate::gate::policy::{Constraint, Rule};
use crate::gate::proof::{Answer, Demand, Prover, Query, RuleCondition};

/// Roughly how many other rules or tools a lint compares with one rule or tool. The limit keeps
/// linting time linear.
pub(super) const MOST_COMPARED: usize = 100;
/// [`LintContext::find_bypass`] tries at most this many pairs of identity and tool.
const MOST_TRIED: usize = 4;

pub(super) struct LintContext<'w> {
    pub evaluator: &'w Evaluator,
    pub gate: &'w Gate,
    pub prover: Prover<'w>,
    pub now: Timestamp,
    /// The rules to check, in evaluation order.
    pub rules: Vec<LintedRule<'w>>,
    /// The declared arguments of each tool, indexed by tool id.
    fields: Vec<Vec<Field>>,
}

/// A rule with the catalog's tools that it matches.
pub(super) struct LintedRule<'w> {
    pub rule: &'w Rule,
    pub tools: Vec<&'w Entry>,
}

impl<'w> LintContext<'w> {
    pub(super) async fn new(
        evaluator: &'w Evaluator,
        focus: &Focus,
        work: &'w Work,
        now: Timestamp,
    ) -> Self {
        let linted = |rule| LintedRule { rule, tools: Vec::new() };
        let mut rules: Vec<_> = evaluator.gate.policy.rules().iter().map(linted).collect();
        let mut fields = Vec::new();
        for tool in evaluator.gate.catalog.entries() {
            for (position, _) in evaluator.gate.policy.rules_naming(tool) {
                rules.get_mut(position.0).into_iter().for_each(|it| it.tools.push(tool));
                work.charge(2);
            }
            fields.push(argument_paths(&tool.tool.input_schema));
            work.pause(1_000).await;
        }
        rules.retain(|it| focus.has_rule(it.rule));
        let prover = Prover::with_small_budget(work);
        Self { evaluator, gate: &evaluator.gate, prover, now, rules, fields }
    }

    /// Every argument that the tool's schema declares.
    pub(super) fn fields(&self, tool: &Entry) -> &[Field] {
        self.fields.get(tool.id.0).map_or(&[], Vec::as_slice)
    }

    pub(super) fn field(&self, tool: &Entry, arg: &str) -> Option<&Field> {
        self.fields(tool).iter().find(|field| field.name == arg)
    }

    /// Whether the tool's schema shows that the argument does not exist.
    pub(super) fn lacks(&self, tool: &Entry, arg: &str) -> bool {
        lacks_argument(&tool.tool.input_schema, self.fields(tool), arg)
    }

    /// The access of each identity that the rule applies to and that can call the tool.
    pub(super) fn accesses(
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

    /// An example call with this input, made by the first identity in [`Self::accesses`].
    pub(super) fn example(&self, rule: &'w Rule, tool: &'w Entry, input: Value) -> Option<Example> {
        let example = self.accesses(rule, tool).next()?.example(input);
        self.prover.work.charge(MOST_COMPARED);
        example
    }

    /// Like [`Self::example`], with a plausible input made from the tool's schema.
    pub(super) fn sample_example(&self, rule: &'w Rule, tool: &'w Entry) -> Option<Example> {
        self.example(rule, tool, self.prover.sample(tool))
    }

    /// The access of the first identity that can call the tool.
    pub(super) fn any_access(&self, tool: &'w Entry) -> Option<Access<'w>> {
        let mut identities = self.gate.directory.identities().iter();
        identities.find_map(|identity| Access::of(self.evaluator, identity, tool, self.now))
    }

    /// An example call with a plausible input. The identity need not have access to the tool.
    pub(super) fn example_by(
        &self,
        identity: &Identity,
        tool: &'w Entry,
        now: Timestamp,
    ) -> Option<Example> {
        let call = call_by(identity, tool.call_name(), self.prover.sample(tool), now);
        Some(Example { verdict: judge(self.evaluator, &call, now)?.verdict, call })
    }

    /// Looks for a call that meets the `wanted` constraints and gets past the rule because of its
    /// constraint at index `at`. The answer is `Found(None)` if such an input exists but no
    /// identity can call the rule's tools.
    pub(super) async fn find_bypass(
        &self,
        linted: &LintedRule<'w>,
        at: usize,
        wanted: &[Constraint],
    ) -> Answer<Option<Example>> {
        let rule = linted.rule;
        let mut others = rule.constraints.clone();
        others.remove(at);
        let mut query = Query::given(RuleCondition::some_value_holds(wanted));
        if rule.effect == Verdict::Allow {
            query.given.push(RuleCondition::every_value_holds(&rule.constraints));
        } else {
            query.given.push(RuleCondition::some_value_holds(&others));
            let matches = RuleCondition::some_value_may_hold(&rule.constraints);
            query.demands.push(Demand::none_of([matches]));
        }
        let arg = rule.constraints.get(at).map_or("", |constraint| constraint.arg.as_str());
        let declaring = linted.tools.iter().filter(|tool| self.field(tool, arg).is_some());
        let tools = declaring.take(MOST_TRIED).chain(linted.tools.first());
        let accesses: Vec<_> =
            tools.flat_map(|tool| self.accesses(rule, tool)).take(MOST_TRIED).collect();
        let mut answer = match linted.tools.first() {
            Some(tool) => self.prover.exists(tool, query.clone().alone()).await.map(|()| None),
            None => Answer::Impossible,
        };
        if answer.is_impossible() || accesses.is_empty() {
            return answer;
        }
        answer = Answer::Impossible;
        let level = rule.effect.max(Verdict::Ask);
        for access in accesses {
            let agents = access.identity.agents.iter();
            let is_small =
                agents.clone().all(|agent| access.rules(agent).nth(MOST_COMPARED).is_none());
            let passes =
                agents.filter(|_| is_small).map(|agent| access.demand(agent, level).opposite());
            match self.prover.example(access.tool, query.clone().and(passes).alone()).await {
                Answer::Found(input) => return Answer::Found(access.example(input)),
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
            }
        }
        answer
    }
}

impl LintedRule<'_> {
    /// A finding about this rule. `message` continues a sentence that starts "Rule 4 ". `detail`
    /// goes in the key, to distinguish several findings of one lint on the same rule.
    pub(super) fn finding(
        &self,
        lint: &'static Lint,
        severity: Severity,
        detail: &str,
        message: Sentence,
    ) -> Finding {
        let Rule { id, tool, .. } = self.rule;
        let key = format!("rule {id} {tool} {detail}");
        let message = sentence!("Rule {id} {}", message);
        Finding::new(lint, severity, Location::Rule(*id), key.trim_end(), message)
    }

    /// The severity for a rule that has no effect: a warning for an allow, and otherwise an error.
    pub(super) fn severity_if_dead(&self) -> Severity {
        if self.rule.effect == Verdict::Allow { Severity::Warning } else { Severity::Error }
    }

    /// A fix that may only make the rule stricter.
    pub(super) fn replace_constraint(
        &self,
        at: usize,
        with: Constraint,
        description: Sentence,
    ) -> Fix {
        let mut rule = self.rule.clone();
        rule.constraints.splice(at..=at, [with]);
        Fix::changing_verdicts(description, vec![Edit::ReplaceRule(rule)])
    }

    /// Like [`Self::replace_constraint`], for a constraint that misses what it was written for.
    pub(super) fn repair_constraint(
        &self,
        at: usize,
        with: Constraint,
        description: Sentence,
    ) -> Fix {
        self.repairing(self.replace_constraint(at, with, description))
    }

    /// Gives its purpose to a fix that makes this rule work. A working allow lets more run, and so
    /// does a working ask if a later rule or a default refuses its calls.
    pub(super) fn repairing(&self, fix: Fix) -> Fix {
        let permit = fix.clone().with_purpose(Purpose::Permit);
        match self.rule.effect {
            Verdict::Allow => permit,
            Verdict::Ask => {
                Fix { otherwise: Some(Box::new(permit)), ..fix.with_purpose(Purpose::Repair) }
            }
            Verdict::Deny => fix.with_purpose(Purpose::Repair),
        }
    }

    /// Deletes the rule. If that is not safe, calls that the rule could not read may get further.
    pub(super) fn delete(&self, safe: bool) -> Fix {
        let description = sentence!("Delete rule {}", self.rule.id);
        let fix = Fix::safe(description, vec![Edit::DeleteRule(self.rule.id)]);
        if safe {
            fix
        } else {
            Fix { safe, ..fix }.with_purpose(Purpose::Repair).needing_decision()
        }
    }
}

/// A warning about a token.
pub(super) fn token_finding(lint: &'static Lint, token: &Token, message: Sentence) -> Finding {
    Finding::new(lint, Severity::Warning, Location::Token(token.id.clone()), &token.id, message)
}

/// Builds a constraint. Returns `None` if the operand is not valid for the operator.
pub(super) fn constraint(
    arg: &ArgPath,
    operator: &str,
    operand: &str,
    not: bool,
) -> Option<Constraint> {
    let operator = Operator::new(operator, &operand.into()).ok()?;
    Some(Constraint { arg: arg.clone(), operator, not })
}

/// A new rule for one tool. Its id and priority are assigned when the fix is applied.
pub(super) fn rule_for(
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
        tool: tool.tool.name.as_str().into(),
        priority: 0,
        constraints,
        note: None,
    }
}

pub(super) fn only_reads(tool: &Entry) -> bool {
    tool.tool.seems_read_only()
}
