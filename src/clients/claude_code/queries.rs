//! Questions about a client that the lints, the goals and the diff all ask.

use std::sync::Arc;

use serde_json::json;

use super::example::{self, MOST_RULE_EXAMPLES};
use super::settings::layers::managed_rules_only;
use super::{ClaudeCode, Config, Matcher, Rule, Trace};
use crate::base::{Call, Layer, Verdict};
use crate::findings::Example;

impl ClaudeCode {
    pub fn starts(&self) -> bool {
        !self.switches.refuses_to_start
    }

    pub(crate) fn trace_call(&self, call: &Call) -> Trace {
        self.trace(&call.tool, call.action().input)
    }

    pub fn verdict(&self, call: &Call) -> Verdict {
        self.trace_call(call).outcome.verdict()
    }

    /// The call as reports show it, with no secret, and the verdict of just that call.
    pub fn example(&self, call: Call) -> Example {
        let call = call.masked();
        Example { verdict: self.verdict(&call), call }
    }

    /// Every allow rule that would let a call run, not just the one that decides it.
    pub(crate) fn admitting(&self, call: &Call) -> Vec<Arc<Rule>> {
        let (ruling, line) = (self.trace_call(call), call.subject());
        let admits = |rule: &&Arc<Rule>| {
            let form = rule.active().filter(|form| form.tool == call.tool);
            let matches = form.is_some_and(|form| match &form.matcher {
                Matcher::Command(pattern) => pattern.matches(line),
                other => *other == Matcher::Tool,
            });
            rule.list == Verdict::Allow && (matches || ruling.rules().any(|it| it.id == rule.id))
        };
        self.rules().iter().filter(admits).cloned().collect()
    }

    /// A call that the other client decides differently, a protection's first.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<Example> {
        let of_rules = other.rules().iter().filter_map(|rule| example::of_rule(other, rule));
        let mut calls = of_rules.take(MOST_RULE_EXAMPLES).chain(example::everyday(other));
        calls.find(|call| self.verdict(call) != other.verdict(call)).map(|call| self.example(call))
    }

    /// The file that a new deny or ask rule goes to: the most shared one that takes effect.
    pub(crate) fn home_layer(&self) -> Layer {
        let files = self.files();
        if managed_rules_only(files) {
            return Layer::Managed;
        }
        let order = [Layer::Project, Layer::Local, Layer::User, Layer::Cli, Layer::Managed];
        order.into_iter().find(|layer| files.contains_key(layer)).unwrap_or(Layer::Project)
    }
}

/// A client with this one rule, to see what it does by itself.
pub(crate) fn only_rule(list: Verdict, text: &str) -> ClaudeCode {
    let mut config = Config::default();
    config.set_text(
        Layer::Project,
        Some(json!({"permissions": {list.as_str(): [text]}}).to_string()),
    );
    ClaudeCode::new(&config)
}

/// Whether this rule, by itself, decides the call or a part of it.
pub(crate) fn fires(list: Verdict, text: &str, call: &Call) -> bool {
    only_rule(list, text).trace_call(call).rules().next().is_some()
}
