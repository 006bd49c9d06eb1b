//! Questions about a client that the lints, the goals and the diff all ask.

use serde_json::json;

use super::example::{self, MOST_RULE_EXAMPLES};
use super::settings::layers::managed_rules_only;
use super::{ClaudeCode, CommandPattern, Config, Trace};
use crate::base::{Call, Layer, Verdict};
use crate::findings::Example;

impl ClaudeCode {
    /// Returns false if a broken managed file stops Claude Code from starting.
    pub fn starts(&self) -> bool {
        !self.switches.refuses_to_start
    }

    pub(super) fn trace_call(&self, call: &Call) -> Trace {
        self.trace(&call.tool, call.action().input)
    }

    pub fn verdict(&self, call: &Call) -> Verdict {
        self.trace_call(call).outcome.verdict()
    }

    /// Returns the call with its secrets masked, together with the verdict on the masked call.
    pub fn example(&self, call: Call) -> Example {
        let call = call.masked();
        Example { verdict: self.verdict(&call), call }
    }

    /// The patterns of the Bash deny rules.
    pub(super) fn denies(&self) -> impl Iterator<Item = &CommandPattern> {
        let denies = self.rules().iter().filter(|rule| rule.list == Verdict::Deny);
        denies.filter_map(|rule| rule.bash_pattern())
    }

    /// Returns a call that the two clients decide differently. Examples of deny rules are tried
    /// first.
    pub(super) fn first_difference(&self, other: &Self) -> Option<Example> {
        let of_rules = other.rules().iter().filter_map(|rule| example::of_rule(other, rule));
        let mut calls = of_rules.take(MOST_RULE_EXAMPLES).chain(example::everyday_calls(other));
        calls.find(|call| self.verdict(call) != other.verdict(call)).map(|call| self.example(call))
    }

    /// Returns the layer to which a new deny or ask rule is added. The project's file is preferred.
    pub(super) fn layer_for_restrictions(&self) -> Layer {
        let files = self.files();
        if managed_rules_only(files) {
            return Layer::Managed;
        }
        let order = [Layer::Project, Layer::Local, Layer::User, Layer::Cli, Layer::Managed];
        order.into_iter().find(|layer| files.contains_key(layer)).unwrap_or(Layer::Project)
    }
}

/// Returns a client that has only this rule, to find out what the rule does by itself.
pub(super) fn client_with_only(list: Verdict, text: &str) -> ClaudeCode {
    let mut config = Config::default();
    config.set_text(
        Layer::Project,
        Some(json!({"permissions": {list.as_str(): [text]}}).to_string()),
    );
    ClaudeCode::new(&config)
}

/// Returns true if this rule, by itself, decides the call or a part of it.
pub(super) fn matches_by_itself(list: Verdict, text: &str, call: &Call) -> bool {
    client_with_only(list, text).trace_call(call).rules().next().is_some()
}
