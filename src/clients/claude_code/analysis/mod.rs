//! What the audit, goals, tidying and the diff share about Claude Code's settings.

pub(crate) mod cover;
pub mod example;
pub(crate) mod inclusion;
pub(crate) mod runner;
pub(crate) mod spelling;

use std::sync::Arc;

use serde_json::{Map, Value, json};

pub use super::settings::apply::{Edit, apply};

use super::settings::Status;
use super::{Client, Config, Layer, Matcher, McpTool, Rule, Ruling};
use crate::base::call::Call;
use crate::base::verdict::Verdict;
use crate::decision::Evaluator;
use crate::findings::Example;

/// How many rules' examples are tried in a search for any call that shows a change.
pub(crate) const MOST_RULE_EXAMPLES: usize = 200;
/// About what it costs to examine one rule, in the unit of [`crate::base::work::Work`].
pub(crate) const RULE_WORK: usize = 600;

/// A client under examination, which can be asked what an edit would make of it.
#[derive(Clone)]
pub struct Subject {
    pub config: Arc<Config>,
    pub client: Client,
    /// The MCP tools of the catalog and of the configuration, each with its definition.
    pub tools: Arc<[(McpTool, Map<String, Value>)]>,
}

impl Subject {
    /// A workspace that describes no client has one with no settings.
    pub fn of(evaluator: &Evaluator) -> Self {
        let config = evaluator.workspace.claude_code.clone().unwrap_or_default();
        let own = config
            .mcp
            .iter()
            .flat_map(|(server, tools)| tools.iter().map(move |tool| (server, tool.clone())));
        let imported = evaluator.catalog.entries().iter().map(|entry| {
            let mut definition = entry.tool.other.clone();
            definition.insert("name".to_owned(), entry.tool.name.as_str().into());
            definition.insert("inputSchema".to_owned(), entry.tool.input_schema.clone());
            (&entry.server, definition)
        });
        let tools = own.chain(imported).map(|(server, definition)| {
            let name = definition.get("name").and_then(Value::as_str).unwrap_or("");
            (McpTool::new(server, name, &definition), definition)
        });
        Self { tools: tools.collect(), config: Arc::new(config), client: evaluator.client.clone() }
    }

    pub fn edited(&self, edits: &[Edit]) -> Option<Self> {
        let config = apply(&self.config, edits)?;
        let client =
            Client::new(&config).with_tools(self.tools.iter().map(|(tool, _)| tool.clone()));
        Some(Self { config: Arc::new(config), client, tools: self.tools.clone() })
    }

    pub fn starts(&self) -> bool {
        !self.client.files().values().any(|file| matches!(file.status, Status::RefusesToStart(_)))
    }

    pub fn decide(&self, call: &Call) -> Ruling {
        example::decide(&self.client, call)
    }

    pub fn verdict(&self, call: &Call) -> Verdict {
        self.decide(call).outcome.verdict()
    }

    /// The call as reports show it, with no secret, and the verdict of just that call.
    pub fn example(&self, call: Call) -> Example {
        let call = call.masked();
        Example { verdict: self.verdict(&call), call }
    }

    /// Every allow rule that would let a call run, not just the one that decides it.
    pub fn admitting(&self, call: &Call) -> Vec<Arc<Rule>> {
        let (ruling, line) = (self.decide(call), call.subject());
        let admits = |rule: &&Arc<Rule>| {
            let form = rule.active().filter(|form| form.tool == call.tool);
            let matches = form.is_some_and(|form| match &form.matcher {
                Matcher::Command(pattern) => pattern.matches(line),
                other => *other == Matcher::Tool,
            });
            rule.list == Verdict::Allow && (matches || ruling.rules().any(|it| it.id == rule.id))
        };
        self.client.rules().iter().filter(admits).cloned().collect()
    }

    /// A call that the other client decides differently, a protection's first.
    pub fn first_difference(&self, other: &Self) -> Option<Example> {
        let of_rules =
            other.client.rules().iter().filter_map(|rule| example::of_rule(&other.client, rule));
        let mut calls = of_rules.take(MOST_RULE_EXAMPLES).chain(example::everyday(&other.client));
        calls.find(|call| self.verdict(call) != other.verdict(call)).map(|call| self.example(call))
    }

    /// The file that a new deny or ask rule goes to: the most shared one that takes effect.
    pub fn home_layer(&self) -> Layer {
        let files = self.client.files();
        let locked = files
            .get(&Layer::Managed)
            .and_then(|file| file.get("/allowManagedPermissionRulesOnly"));
        let order = [Layer::Project, Layer::Local, Layer::User, Layer::Cli, Layer::Managed];
        match locked.and_then(Value::as_bool) {
            Some(true) => Layer::Managed,
            _ => {
                order.into_iter().find(|layer| files.contains_key(layer)).unwrap_or(Layer::Project)
            }
        }
    }
}

/// A client with this one rule, to see what it does by itself.
pub(crate) fn only_rule(list: Verdict, text: &str) -> Client {
    let mut config = Config::default();
    config.set_text(
        Layer::Project,
        Some(json!({"permissions": {list.as_str(): [text]}}).to_string()),
    );
    Client::new(&config)
}

/// Whether this rule, by itself, decides the call or a part of it.
pub(crate) fn fires(list: Verdict, text: &str, call: &Call) -> bool {
    example::decide(&only_rule(list, text), call).rules().next().is_some()
}
