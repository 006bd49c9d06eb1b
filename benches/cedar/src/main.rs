//! Decisions a second, against the `cedar-policy` crate on the same policies and calls.

#[allow(dead_code, reason = "shared with the other benchmarks")]
#[path = "../../support/measure.rs"]
mod measure;
#[path = "../../support/policies.rs"]
mod policies;

use std::hint::black_box;

use cedar_policy::{Authorizer, Context, Decision, Entities, PolicySet};
use toolgate::base::Verdict;

use measure::{Target, as_time, row, seconds};
use policies::{Condition, Request, Rule};

const CALLS: usize = 200;

fn main() {
    std::env::args().skip(1).for_each(|path| save_for_node(&path));
    let large = || [Target::AtLeast(500.0), Target::AtLeast(20.0)];
    for (count, [target, sliced_target]) in
        [(10, [Target::AtLeast(5.0), Target::None]), (1_000, large()), (10_000, large())]
    {
        let rules = policies::rules(count);
        let requests = policies::requests(&rules, CALLS);
        let evaluator = policies::load(&policies::workspace(&rules));
        let calls: Vec<_> = requests.iter().map(policies::call).collect();
        let toolgate = || policies::verdicts(&evaluator, &calls);

        let all = policy_set(rules.iter());
        let concerning = |request| policy_set(rules.iter().filter(|rule| rule.concerns(request)));
        let sliced: Vec<PolicySet> = requests.iter().map(concerning).collect();
        let requests: Vec<_> = requests.iter().map(cedar_request).collect();
        let cedar = || cedar_verdicts(&requests, std::iter::repeat(&all));
        let cedar_sliced = || cedar_verdicts(&requests, sliced.iter());

        let verdicts = toolgate();
        assert_eq!(verdicts, cedar());
        assert_eq!(verdicts, cedar_sliced());
        assert!(verdicts.contains(&Verdict::Allow) && verdicts.contains(&Verdict::Deny));

        let [ours, theirs, theirs_sliced] = seconds([
            &mut || drop(black_box(toolgate())),
            &mut || drop(black_box(cedar())),
            &mut || drop(black_box(cedar_sliced())),
        ])
        .map(|seconds| seconds / CALLS as f64);
        let measure = format!("A decision at {count} rules: Cedar, Toolgate");
        row(&measure, [theirs, ours], as_time, target);
        let measure = "... with Cedar given only the policies that concern the call";
        row(measure, [theirs_sliced, ours], as_time, sliced_target);
    }
}

/// Saves the same policies and calls for `benches/node.js`.
fn save_for_node(path: &str) {
    let sets = [10, 1_000].map(|count| {
        let rules = policies::rules(count);
        let calls = Vec::from_iter(policies::requests(&rules, CALLS).iter().map(policies::call));
        let (workspace, policies) = (policies::workspace(&rules), policy_text(rules.iter()));
        serde_json::json!({"rules": count, "workspace": workspace, "policies": policies, "calls": calls})
    });
    std::fs::write(path, serde_json::json!(sets).to_string()).unwrap();
}

fn policy_set<'a>(rules: impl Iterator<Item = &'a Rule>) -> PolicySet {
    policy_text(rules).parse().unwrap()
}

fn policy_text<'a>(rules: impl Iterator<Item = &'a Rule>) -> String {
    let condition = |condition: &Condition| match condition {
        Condition::AmountAtMost(most) => format!("context.amount <= {most}"),
        Condition::AmountAtLeast(least) => format!("context.amount >= {least}"),
        Condition::PathStartsWith(start) => format!("context.path like \"{start}*\""),
        Condition::RegionIs(region) => format!("context.region == {region:?}"),
        Condition::RegionIn(regions) => format!("{regions:?}.contains(context.region)"),
    };
    let policy = |rule: &Rule| {
        format!(
            "{}(principal == Agent::\"agent{}\", action{}, resource) when {{ {} }};\n",
            if rule.allows { "permit" } else { "forbid" },
            rule.agent,
            rule.tool.map(|n| format!(" == Action::\"tool{n}\"")).unwrap_or_default(),
            rule.conditions.iter().map(condition).collect::<Vec<_>>().join(" && "),
        )
    };
    rules.map(policy).collect()
}

fn cedar_request(request: &Request) -> cedar_policy::Request {
    let entity = |kind: &str, name: String| format!("{kind}::{name:?}").parse().unwrap();
    cedar_policy::Request::new(
        entity("Agent", format!("agent{}", request.agent)),
        entity("Action", format!("tool{}", request.tool)),
        entity("Server", "bench".to_owned()),
        Context::from_json_value(request.input.clone(), None).unwrap(),
        None,
    )
    .unwrap()
}

fn cedar_verdicts<'a>(
    requests: &[cedar_policy::Request],
    policies: impl Iterator<Item = &'a PolicySet>,
) -> Vec<Verdict> {
    let (authorizer, entities) = (Authorizer::new(), Entities::empty());
    let decide = |(request, policies)| match authorizer
        .is_authorized(request, policies, &entities)
        .decision()
    {
        Decision::Allow => Verdict::Allow,
        Decision::Deny => Verdict::Deny,
    };
    requests.iter().zip(policies).map(decide).collect()
}
