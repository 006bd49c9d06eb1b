//! Seeded policies and calls, in a form that Toolgate and Cedar can both be given.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};
use toolgate::base::{Call, Caller, Timestamp, Verdict};
use toolgate::decision::{Context, Evaluator};
use toolgate::workspace::Workspace;

pub const AGENTS: usize = 20;
pub const TOOLS: usize = 50;
const AMOUNTS: Range<i64> = 0..1000;
const FOLDERS: Range<usize> = 0..20;
const REGIONS: Range<usize> = 0..10;

#[derive(Clone)]
pub struct Rule {
    pub allows: bool,
    pub agent: usize,
    /// `None` means that the rule covers all tools.
    pub tool: Option<usize>,
    pub conditions: Vec<Condition>,
}

#[derive(Clone)]
pub enum Condition {
    AmountAtMost(i64),
    AmountAtLeast(i64),
    PathStartsWith(String),
    RegionIs(String),
    RegionIn([String; 3]),
}

pub struct Request {
    pub agent: usize,
    pub tool: usize,
    pub input: Value,
}

impl Rule {
    pub fn concerns(&self, request: &Request) -> bool {
        self.agent == request.agent && self.tool.is_none_or(|tool| tool == request.tool)
    }
}

/// Generates rules that each have a numeric and a string condition. A tenth of the rules cover all
/// tools, and a quarter deny.
pub fn rules(count: usize) -> Vec<Rule> {
    let mut random = Rng::with_seed(1);
    let rule = |position: usize| {
        let allows = position % 4 != 3;
        let numeric = if allows {
            Condition::AmountAtMost(random.i64(AMOUNTS))
        } else {
            Condition::AmountAtLeast(random.i64(AMOUNTS.end * 3 / 4..AMOUNTS.end))
        };
        let text = match random.u8(0..3) {
            0 => Condition::PathStartsWith(folder(&mut random)),
            1 => Condition::RegionIs(region(&mut random)),
            _ => Condition::RegionIn([(); 3].map(|()| region(&mut random))),
        };
        let tool = (position % 10 != 4).then(|| random.usize(..TOOLS));
        Rule { allows, agent: random.usize(..AGENTS), tool, conditions: vec![numeric, text] }
    };
    (0..count).map(rule).collect()
}

/// Generates requests that each use the agent and tool of a random rule. Even in a policy of ten
/// rules, every request then has a rule to evaluate.
pub fn requests(rules: &[Rule], count: usize) -> Vec<Request> {
    let mut random = Rng::with_seed(2);
    let request = |_| {
        let rule = &rules[random.usize(..rules.len())];
        let input = json!({
            "amount": random.i64(AMOUNTS),
            "path": folder(&mut random) + "report.txt",
            "region": region(&mut random),
        });
        Request { agent: rule.agent, tool: rule.tool.unwrap_or(random.usize(..TOOLS)), input }
    };
    (0..count).map(request).collect()
}

fn folder(random: &mut Rng) -> String {
    format!("/data/team{}/", random.usize(FOLDERS))
}

fn region(random: &mut Rng) -> String {
    format!("region{}", random.usize(REGIONS))
}

/// Denies run first and the default is deny, which is how Cedar combines its policies.
pub fn workspace(rules: &[Rule]) -> String {
    let schema = json!({
        "type": "object",
        "properties": {
            "amount": {"type": "integer"},
            "path": {"type": "string"},
            "region": {"type": "string"},
        },
        "required": ["amount", "path", "region"],
    });
    let tool =
        |n| json!({"name": format!("tool{n}"), "required_scope": "use", "inputSchema": schema});
    let agent = |n| json!({"id": format!("agent{n}"), "scopes": ["use"], "default_mode": "deny"});
    let constraint = |condition: &Condition| match condition {
        Condition::AmountAtMost(most) => json!({"arg": "amount", "max": most}),
        Condition::AmountAtLeast(least) => json!({"arg": "amount", "min": least}),
        Condition::PathStartsWith(start) => json!({"arg": "path", "prefix": start}),
        Condition::RegionIs(region) => json!({"arg": "region", "equals": region}),
        Condition::RegionIn(regions) => json!({"arg": "region", "in": regions}),
    };
    let rule = |(position, rule): (usize, &Rule)| {
        json!({
            "id": position + 1,
            "agent": format!("agent{}", rule.agent),
            "effect": if rule.allows { "allow" } else { "deny" },
            "tool": rule.tool.map_or("*".to_owned(), |n| format!("tool{n}")),
            "priority": if rule.allows { 20 } else { 10 },
            "constraints": rule.conditions.iter().map(constraint).collect::<Value>(),
        })
    };
    let workspace = json!({
        "version": 1,
        "servers": [{"name": "bench", "tools": (0..TOOLS).map(tool).collect::<Value>()}],
        "agents": (0..AGENTS).map(agent).collect::<Value>(),
        "rules": rules.iter().enumerate().map(rule).collect::<Value>(),
    });
    workspace.to_string()
}

pub fn call(request: &Request) -> Call {
    let (agent, tool) = (format!("agent{}", request.agent), format!("tool{}", request.tool));
    Call::new(Some(Caller::Agent(&agent)), &tool, request.input.clone())
}

pub fn now() -> Timestamp {
    Timestamp::from_unix_millis(0)
}

pub fn load(workspace: &str) -> Evaluator {
    Evaluator::new(Workspace::load(workspace).unwrap())
}

/// Runs the full decision for each call (identity, scope, policy and schema), and returns verdicts.
pub fn verdicts(evaluator: &Evaluator, calls: &[Call]) -> Vec<Verdict> {
    let context = Context::at(now());
    calls.iter().map(|call| evaluator.decide(call, &context).unwrap().verdict).collect()
}
