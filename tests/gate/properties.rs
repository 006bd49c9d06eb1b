use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value;
use toolgate::base::{Call, Caller, Reason, Verdict};
use toolgate::decision::{Context, Evaluator};
use toolgate::gate::catalog::Entry;
use toolgate::gate::identity::Agent;
use toolgate::gate::policy::constraint::TypedConstraint;
use toolgate::gate::policy::{Constraint, Evaluation, RuleId};
use toolgate::sharing::Shared;
use toolgate::workspace::Workspace;

use crate::{decide, generate, now};

/// A simple reference implementation with no index. Returns the agents of a chain, holder first,
/// and the scopes that the chain grants.
fn chain<'a>(workspace: &'a Workspace, caller: Caller<'_>) -> (Vec<&'a Agent>, BTreeSet<String>) {
    let agent = |id: &str| workspace.agents.iter().find(|agent| agent.id == id).unwrap();
    let closed = |scopes: &[String]| {
        let mut all: BTreeSet<String> = scopes.iter().cloned().collect();
        for _ in generate::SCOPES {
            all.extend(
                all.clone()
                    .iter()
                    .filter_map(|s| workspace.scope_implies.get(s))
                    .flatten()
                    .cloned(),
            );
        }
        all
    };
    match caller {
        Caller::Agent(id) => (vec![agent(id)], closed(&agent(id).scopes)),
        Caller::Token(id) => {
            let token = workspace.tokens.iter().find(|token| token.id == id).unwrap();
            let issuer = token.parent.as_deref().map_or(Caller::Agent(&token.from), Caller::Token);
            let (above, held) = chain(workspace, issuer);
            ([vec![agent(&token.to)], above].concat(), &held & &closed(&token.scopes))
        }
    }
}

fn scan(
    workspace: &Workspace,
    agent: &Agent,
    tool: &Entry,
    input: &Value,
) -> (Verdict, Option<RuleId>) {
    let mut rules: Vec<_> = workspace.rules.iter().collect();
    rules.retain(|rule| rule.covers_agent(&agent.id) && rule.covers_tool(tool));
    rules.sort_by_key(|rule| (rule.priority, rule.id));
    // Rules are folded from last to first, so that each overrides the later ones.
    rules.iter().rev().fold((agent.default_mode, None), |below, rule| {
        match (rule.outcome(input), rule.effect) {
            (Evaluation::Held, effect) | (Evaluation::Unevaluable, effect @ Verdict::Deny) => {
                (effect, Some(rule.id))
            }
            (Evaluation::Unevaluable, Verdict::Ask) if below.0 != Verdict::Deny => {
                (Verdict::Ask, Some(rule.id))
            }
            _ => below,
        }
    })
}

fn every_call<'a>(
    evaluator: &'a Evaluator,
    input: &'a Value,
) -> impl Iterator<Item = (Caller<'a>, &'a Entry, Call)> {
    evaluator.gate.directory.identities().iter().flat_map(move |identity| {
        let caller = identity.caller();
        let tools = evaluator.gate.catalog.entries().iter();
        tools.map(move |tool| {
            (caller, tool, Call::new(Some(caller), &tool.full_name, input.clone()))
        })
    })
}

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn policy_never_allows_what_the_scope_check_refused(
        workspace in generate::workspace(), input in generate::input()
    ) {
        let evaluator = Evaluator::new(workspace.clone());
        for (caller, tool, call) in every_call(&evaluator, &input) {
            let (agents, granted) = chain(&workspace, caller);
            let decision = decide(&evaluator, &call);
            if agents.iter().any(|agent| agent.killed) {
                prop_assert!(matches!(decision.reason, Reason::AgentInactive | Reason::ChainInactive));
            } else if !granted.contains(&tool.tool.required_scope) {
                prop_assert_eq!((decision.verdict, decision.reason), (Verdict::Deny, Reason::InsufficientScope));
            }
        }
    }

    #[test]
    fn a_token_never_gets_more_than_its_parent_or_its_root(
        workspace in generate::workspace(), input in generate::input()
    ) {
        let evaluator = Evaluator::new(workspace);
        for (caller, tool, call) in every_call(&evaluator, &input) {
            let identity = evaluator.gate.directory.find(caller).unwrap();
            let parent = identity.hops.get(1).map(|parent| Caller::Token(&parent.id));
            for above in parent.into_iter().chain([Caller::Agent(&identity.root.id)]) {
                prop_assert!(identity.granted().is_subset(evaluator.gate.directory.find(above).unwrap().granted()));
                let theirs = decide(&evaluator, &Call::new(Some(above), &tool.full_name, input.clone()));
                prop_assert!(decide(&evaluator, &call).verdict >= theirs.verdict);
            }
        }
    }

    #[test]
    fn the_index_agrees_with_a_plain_scan(workspace in generate::workspace(), input in generate::input()) {
        let evaluator = Evaluator::new(workspace.clone());
        for (caller, tool, call) in every_call(&evaluator, &input) {
            let (agents, granted) = chain(&workspace, caller);
            if agents.iter().all(|agent| !agent.killed) && granted.contains(&tool.tool.required_scope) {
                let runs = agents.iter().map(|agent| scan(&workspace, agent, tool, &input));
                let strictest = runs.rev().max_by_key(|(verdict, _)| *verdict).unwrap();
                let decision = decide(&evaluator, &call);
                prop_assert_eq!((decision.verdict, decision.rule), strictest);
            }
        }
    }

    #[test]
    fn a_workspace_survives_export_and_import(workspace in generate::workspace()) {
        prop_assert_eq!(&Workspace::load(&workspace.to_json()).unwrap(), &workspace);
        let shared = Shared::new(&Evaluator::new(workspace.clone()).into(), None, &Context::at(now())).unwrap();
        prop_assert_eq!((shared.link.workspace, shared.notes), (workspace, vec![]));
    }

    #[test]
    fn moving_a_rule_moves_no_other(mut workspace in generate::workspace(), from in 0..12usize, to in 0..12usize) {
        let order = |workspace: &Workspace| {
            Evaluator::new(workspace.clone()).gate.policy.rules().iter().map(|rule| rule.id).collect::<Vec<_>>()
        };
        let mut expected = order(&workspace);
        if from < expected.len() {
            let id = expected.remove(from);
            expected.insert(to.min(expected.len()), id);
            workspace.move_rule(id, to);
            prop_assert_eq!(order(&workspace), expected);
        }
    }

    #[test]
    fn a_constraint_survives_the_form(written in generate::constraint(), only_text: bool) {
        let constraint: Constraint = serde_json::from_value(written).unwrap();
        let mut typed = TypedConstraint::from(&constraint);
        prop_assert_eq!(&typed.read(only_text).unwrap(), &constraint);
        typed.not = !typed.not;
        prop_assert_eq!(typed.read(false).unwrap().operator, constraint.operator);
    }
}
