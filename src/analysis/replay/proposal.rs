//! A narrow gate policy for the calls in a log: it permits what they used, and refuses the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::anchored::Anchored;
use super::folders;
use super::uses::{Argument, NOTE, Seen, ToolUse, Uses, is_proposed};
use crate::analysis::guided::{propose_read_only, rules_for};
use crate::analysis::testing::TestReport;
use crate::base::text::count;
use crate::base::{Problem, Sentence, Timestamp, Verdict, sentence};
use crate::decision::{Context, Evaluator, Options};
use crate::findings::some_of;
use crate::gate::catalog::{Entry, ToolId};
use crate::gate::explain;
use crate::gate::policy::constraint::{Anchors, Operator};
use crate::gate::policy::{Constraint, Rule};
use crate::workspace::{GivenFolders, Workspace};

const LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    /// The agents that the log has calls for. Their default becomes deny.
    pub agents: Vec<String>,
    pub rules: Vec<Rule>,
    /// What the person should know before they accept it.
    pub notes: Vec<Sentence>,
    /// The names of the tests that pass now, and would fail.
    pub broken_tests: Vec<String>,
    /// Whether the policy is already this one.
    pub is_in_place: bool,
    #[serde(skip)]
    workspace: Workspace,
}

impl Proposal {
    /// Returns `None` if no call in the log was made.
    pub(super) fn new(
        policy: &Evaluator,
        uses: &Uses,
        now: Timestamp,
    ) -> Result<Option<Self>, Problem> {
        if uses.by_agent.is_empty() {
            return Ok(None);
        }
        let is_own = |rule: &Rule| {
            is_proposed(rule)
                && rule.agent.as_ref().is_some_and(|it| uses.by_agent.contains_key(it))
        };
        let mut workspace = policy.workspace.clone();
        workspace.delete_rules(is_own);
        let kept = policy.with_gate_of(workspace.clone());
        let (mut first, mut last, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (agent, tools) in &uses.by_agent {
            let own =
                |rule| Rule { agent: Some(agent.clone()), note: Some(NOTE.to_owned()), ..rule };
            first.extend(
                limits(&kept, tools, &mut notes)
                    .into_iter()
                    .chain(unused(&kept, agent, tools))
                    .map(own),
            );
            last.extend(grants(&kept, tools, &mut notes).into_iter().map(own));
            workspace.agent_mut(agent).into_iter().for_each(|it| it.default_mode = Verdict::Deny);
        }
        let unnumbered = |rule: &Rule| Rule { id: 0, priority: 0, ..rule.clone() };
        let old = policy.gate.policy.rules().iter().filter(|it| is_own(it)).map(unnumbered);
        let mut new = Workspace { rules: [&first[..], &last].concat(), ..Workspace::default() };
        new.anchor_like(&policy.workspace);
        new.anchor();
        let is_in_place = old.eq(new.rules) && workspace.agents == policy.workspace.agents;
        if is_in_place {
            workspace.clone_from(&policy.workspace);
        } else {
            add_rules(&mut workspace, first, last);
        }
        // Loading checks the size limits.
        Workspace::load_edited(&workspace.to_json())?;
        let proposed = Arc::new(policy.with_gate_of(workspace.clone()));
        notes.extend(check(&proposed, &kept, uses, now)?);
        let broken_tests = broken_tests(policy, &proposed, now);
        let names = Vec::from_iter(broken_tests.iter().map(String::as_str));
        notes.extend((!names.is_empty()).then(|| {
            sentence!(
                "This policy cannot be used, because these tests would fail: {}.",
                some_of(&names, LISTED)
            )
        }));
        Ok(Some(Self {
            agents: uses.by_agent.keys().cloned().collect(),
            rules: proposed.gate.policy.rules().iter().filter(|it| is_own(it)).cloned().collect(),
            notes,
            broken_tests,
            is_in_place,
            workspace,
        }))
    }

    /// The calls that one of the rules is about. Its agent is named only if there are several.
    pub fn describe(&self, rule: &Rule) -> Sentence {
        explain::rule::subject(&Rule {
            agent: rule.agent.clone().filter(|_| self.agents.len() > 1),
            ..rule.clone()
        })
    }

    /// Puts the proposed rules and defaults into the workspace that they were proposed for.
    pub fn apply_to(&self, workspace: &mut Workspace) {
        let Workspace { agents, rules, last_ids, .. } = self.workspace.clone();
        (workspace.agents, workspace.rules, workspace.last_ids) = (agents, rules, last_ids);
    }

    /// What accepting the proposal does.
    pub fn summary(&self) -> Sentence {
        let (agents, rules) = (Sentence::list(&self.agents), count(self.rules.len(), "rule"));
        match self.is_in_place {
            true => {
                sentence!("The policy for {} is already the one that this log leads to.", agents)
            }
            false => sentence!(
                "With {rules} and a default of deny, {} can use only the tools in this log, inside the limits below. Your own rules stay, and still refuse or ask where they did.",
                agents
            ),
        }
    }
}

/// Puts some rules before those that the workspace has, and some after them.
fn add_rules(workspace: &mut Workspace, first: Vec<Rule>, last: Vec<Rule>) {
    // Rules of one priority run in the order of their ids.
    let priority = workspace.first_priority();
    for rule in first {
        workspace.rules.push(Rule { id: workspace.next_rule_id(), priority, ..rule });
    }
    for rule in last {
        workspace.rules.push(Rule {
            id: workspace.next_rule_id(),
            priority: workspace.last_priority(),
            ..rule
        });
    }
}

fn entries<'a>(
    policy: &'a Evaluator,
    tools: impl IntoIterator<Item = &'a ToolId>,
) -> Vec<&'a Entry> {
    // A rule would read a `*` in a name as a wildcard.
    let is_plain = |it: &&Entry| !it.tool.name.contains('*') && !it.server.contains('*');
    tools.into_iter().filter_map(|id| policy.gate.catalog.get(*id)).filter(is_plain).collect()
}

/// The rules for these tools. They always name the server, so that a later import widens nothing.
fn rules(policy: &Evaluator, tools: Vec<&Entry>, effect: Verdict) -> Vec<Rule> {
    let server = tools.first().map(|it| it.server.clone());
    let all = rules_for(&policy.gate.catalog, tools, effect).into_iter();
    all.map(|rule| Rule { server: rule.server.clone().or(server.clone()), ..rule }).collect()
}

/// The deny rules for values that no call had. Tools with the same limit share a rule.
fn limits(
    policy: &Evaluator,
    tools: &BTreeMap<ToolId, ToolUse>,
    notes: &mut Vec<Sentence>,
) -> Vec<Rule> {
    let mut groups: Vec<(Vec<Constraint>, Vec<ToolId>)> = Vec::new();
    let mut free: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (id, used) in tools {
        let Some(entry) = policy.gate.catalog.get(*id) else { continue };
        for argument in &used.arguments {
            match outside(argument) {
                Err(cause) => free.entry(cause).or_default().push(format!(
                    "{}.{}",
                    entry.call_name(),
                    argument.path.as_str()
                )),
                Ok(constraints) => match groups.iter_mut().find(|(same, _)| *same == constraints) {
                    Some((_, sharing)) => sharing.push(*id),
                    None => groups.push((constraints, vec![*id])),
                },
            }
        }
    }
    notes.extend(free.iter().map(|(cause, names)| {
        let names = some_of(&Vec::from_iter(names.iter().map(String::as_str)), LISTED);
        sentence!("An argument is not limited if {cause}: {}.", names)
    }));
    let each = groups.iter().flat_map(|(constraints, tools)| {
        let all = rules(policy, entries(policy, tools), Verdict::Deny).into_iter();
        all.map(|rule| Rule { constraints: constraints.clone(), ..rule })
    });
    each.collect()
}

/// The constraints that hold together for a value that no call had.
fn outside(Argument { path: arg, seen, .. }: &Argument) -> Result<Vec<Constraint>, &'static str> {
    let operands: (&str, Vec<Value>) = match seen.as_ref().map_err(|cause| *cause)? {
        Seen::Folders { all, .. } => ("within", all.iter().map(|it| it.as_str().into()).collect()),
        Seen::Hosts(all) => ("host", all.iter().map(|it| it.as_str().into()).collect()),
        Seen::Values(all) => ("in", vec![all.iter().map(String::as_str).collect()]),
        Seen::Largest(largest) => ("max", largest.iter().cloned().map(Value::from).collect()),
    };
    let constraint = |operand| {
        Ok(Constraint {
            arg: arg.clone(),
            operator: Operator::new(operands.0, operand)?,
            not: true,
        })
    };
    operands
        .1
        .iter()
        .map(constraint)
        .collect::<Result<_, Problem>>()
        .map_err(|_| "some of its values cannot be written in a rule")
}

/// The deny rules for the tools that no call used, where one of the user's rules would let them by.
fn unused(policy: &Evaluator, agent: &str, tools: &BTreeMap<ToolId, ToolUse>) -> Vec<Rule> {
    let is_let_by = |entry: &Entry| {
        policy
            .gate
            .policy
            .rules_naming(entry)
            .any(|(_, it)| it.effect != Verdict::Deny && it.covers_agent(agent))
    };
    let others = policy
        .gate
        .catalog
        .entries()
        .iter()
        .filter(|it| !tools.contains_key(&it.id) && is_let_by(it));
    rules(policy, entries(policy, others.map(|it| &it.id)), Verdict::Deny)
}

/// The rules for the used tools that the user's own rules leave to the default.
fn grants(
    policy: &Evaluator,
    tools: &BTreeMap<ToolId, ToolUse>,
    notes: &mut Vec<Sentence>,
) -> Vec<Rule> {
    let (mut allowed, mut asked, mut reasons) =
        (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for entry in entries(policy, tools.keys()) {
        let Some((used, needs)) = tools.get(&entry.id).and_then(|it| Some((it, it.needs?))) else {
            continue;
        };
        let changes = !propose_read_only(&entry.tool);
        let reaches_top = |it: &Argument| matches!(&it.seen, Ok(Seen::Folders { all, .. }) if all.iter().any(|it| folders::is_top(it)));
        let (effect, reason) = match needs {
            Verdict::Ask => (needs, None),
            _ if used.arguments.iter().any(|it| it.is_place && outside(it).is_err()) => (
                Verdict::Ask,
                Some("These tools prompt, because a folder or a host of theirs is not limited"),
            ),
            _ if changes && used.arguments.iter().any(reaches_top) => (
                Verdict::Ask,
                Some(
                    "These tools prompt, because they could otherwise change any file of the project, including the policy",
                ),
            ),
            _ => (
                needs,
                changes.then_some(
                    "These tools may change things, and run without a prompt inside the limits",
                ),
            ),
        };
        reason.into_iter().for_each(|it| reasons.entry(it).or_default().push(entry.call_name()));
        if effect == Verdict::Allow { allowed.push(entry) } else { asked.push(entry) }
    }
    notes.extend(
        reasons.iter().map(|(reason, names)| sentence!("{reason}: {}.", some_of(names, LISTED))),
    );
    [rules(policy, allowed, Verdict::Allow), rules(policy, asked, Verdict::Ask)].concat()
}

/// Decides the kept calls again. Returns a note of those that the user's own policy refuses, and
/// fails if the proposed rules refuse any other.
fn check(
    proposed: &Evaluator,
    kept: &Evaluator,
    uses: &Uses,
    now: Timestamp,
) -> Result<Option<Sentence>, Problem> {
    let (mut anchored, mut refused) = (Anchored::default(), Vec::new());
    for (call, Anchors { project, home }) in
        uses.by_agent.values().flat_map(BTreeMap::values).flat_map(|it| &it.samples)
    {
        let folders = GivenFolders { project: Some(project.clone()), home: Some(home.clone()) };
        let there = anchored.with(proposed, folders);
        let (context, options) =
            (Context::at(now), Options { gate_only: true, ..Options::default() });
        let decision =
            there.judge(there.principal(call, &context)?, &context.request(call), &options)?;
        if decision.verdict != Verdict::Deny {
            continue;
        } else if decision.rule.is_some_and(|id| kept.workspace.rule(id).is_none()) {
            return Err(Problem::new(format!(
                "no policy is proposed, because it would refuse a logged call to `{}`",
                call.tool
            )));
        } else if !refused.contains(&call.tool.as_str()) {
            refused.push(&call.tool);
        }
    }
    Ok((!refused.is_empty()).then(|| {
        sentence!(
            "Your own rules, scopes or kill switch still refuse some logged calls to {}.",
            some_of(&refused, LISTED)
        )
    }))
}

fn broken_tests(before: &Evaluator, after: &Arc<Evaluator>, now: Timestamp) -> Vec<String> {
    let mut failing = TestReport::of(after, now)
        .tests
        .into_iter()
        .enumerate()
        .filter(|(_, it)| !it.passed())
        .peekable();
    if failing.peek().is_none() {
        return Vec::new();
    }
    let earlier =
        TestReport::of(&Arc::new(before.with_gate_of(before.workspace.clone())), now).tests;
    failing
        .filter(|(at, _)| earlier.get(*at).is_some_and(|it| it.passed()))
        .map(|(_, it)| it.name)
        .collect()
}
