//! opencode's agents: the built-in ones, and the checks that an entry for one must pass.

use crate::base::{Sentence, Verdict, sentence};
use crate::clients::common::{Entry, Node, NodeValue};

/// A built-in rule's action, resource and effect.
pub(super) type BuiltIn = (&'static str, &'static str, Verdict);

const SECRETS: [BuiltIn; 3] = [
    ("read", "*.env", Verdict::Ask),
    ("read", "*.env.*", Verdict::Ask),
    ("read", "*.env.example", Verdict::Allow),
];

/// In an agent's entry, these take an effect and no map of resources.
const WITHOUT_RESOURCES: [&str; 3] = ["question", "websearch", "doom_loop"];

/// The rules that come before any file's, for every agent or for one.
pub(super) fn built_in_rules(agent: Option<&str>) -> Vec<BuiltIn> {
    match agent {
        None => [("*", "*", Verdict::Allow)].into_iter().chain(SECRETS).collect(),
        Some("plan") => {
            vec![("edit", "*", Verdict::Deny), ("edit", "~/.opencode/plan/*", Verdict::Allow)]
        }
        Some("explore") => {
            let allowed = ["shell", "webfetch", "read", "external_directory"]
                .map(|action| (action, "*", Verdict::Allow));
            [("*", "*", Verdict::Deny)].into_iter().chain(allowed).chain(SECRETS).collect()
        }
        Some(_) => Vec::new(),
    }
}

#[derive(Clone, Default)]
pub(super) struct Agent {
    /// The ids of its own rules, in order.
    pub rules: Vec<usize>,
    pub is_subagent: bool,
    pub is_hidden: bool,
    /// It has its built-in rules. An agent that was disabled and defined again does not.
    pub is_built_in: bool,
}

pub(super) fn built_in_agents() -> impl Iterator<Item = (String, Agent)> {
    let agent = |name: &str| Agent {
        is_subagent: matches!(name, "general" | "explore"),
        is_built_in: true,
        ..Agent::default()
    };
    ["build", "plan", "general", "explore"]
        .into_iter()
        .map(move |name| (name.to_owned(), agent(name)))
}

pub(super) fn effect_of(node: &Node) -> Option<Verdict> {
    Verdict::from_word(node.text()?)
}

/// The action, resource and effect of a rule in `permissions` or `policies`.
pub(super) fn native_rule(node: &Node) -> Option<(&str, &str, Verdict)> {
    Some((
        node.text_at(&["action"])?,
        node.text_at(&["resource"])?,
        effect_of(node.get(&["effect"])?)?,
    ))
}

/// The first field that makes opencode drop an agent's entry, and what is wrong with it.
pub(super) fn bad_field(agent: &Node, is_native: bool) -> Option<(&Entry, Sentence)> {
    let is_flag = |node: &Node| matches!(node.value, NodeValue::Bool(_));
    let is_effect = |node: &Node| effect_of(node).is_some();
    let all = |node: &Node, fits: &dyn Fn(&Node) -> bool| {
        node.is_map() && node.entries().iter().all(|it| fits(&it.node))
    };
    agent.entries().iter().find_map(|field| {
        let (node, text) = (&field.node, field.node.text());
        let (fits, wanted) = match (field.key.as_str(), is_native) {
            ("description", _) | ("model" | "variant" | "prompt", false) | ("system" | "color", true) => (text.is_some(), "text"),
            ("hidden", _) | ("disable", false) | ("disabled", true) => (is_flag(node), "true or false"),
            ("mode", _) => (matches!(text, Some("primary" | "subagent" | "all")), "primary, subagent or all"),
            ("steps", _) | ("maxSteps", false) => {
                (matches!(node.value, NodeValue::Number(steps) if steps >= 1.0 && steps.fract() == 0.0), "a whole number above zero")
            }
            ("temperature" | "top_p", false) => (matches!(node.value, NodeValue::Number(_)), "a number"),
            ("options", false) | ("request", true) => (node.is_map(), "an object"),
            ("model", true) => (node.is_map() || text.is_some_and(|it| it.contains('/')), "a provider and a model"),
            ("color", false) => (text.is_some_and(is_color), "a color such as #ff0000, or the name of a theme's color"),
            ("tools", false) => (all(node, &is_flag), "a map from tools to true or false"),
            ("permission", false) if WITHOUT_RESOURCES.iter().any(|key| node.get(&[key]).is_some_and(Node::is_map)) => {
                (false, "without patterns under question, websearch and doom_loop")
            }
            ("permission", false) => (is_effect(node) || all(node, &|it| is_effect(it) || all(it, &is_effect)), "made of the effects allow, ask and deny"),
            ("permissions", true) => {
                (node.items().is_some_and(|all| all.iter().all(|it| native_rule(it).is_some())), "a list of rules that each have an action, a resource and an effect")
            }
            _ => return None,
        };
        (!fits).then(|| (field, sentence!("{} must be {wanted}", field.key)))
    })
}

fn is_color(text: &str) -> bool {
    let is_hex = text
        .strip_prefix('#')
        .is_some_and(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()));
    is_hex
        || matches!(
            text,
            "primary" | "secondary" | "accent" | "success" | "warning" | "error" | "info"
        )
}
