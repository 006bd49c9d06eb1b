//! Reads the rules, policies and agents in one file, and notes the parts that opencode drops.

use std::collections::BTreeMap;
use std::ops::Range;

use super::agents::{self, effect_of, native_rule};
use super::document::{as_in_javascript, too_large};
use super::loading::{Dropped, Loaded, action_for, expanded};
use super::rules::{Notation, Pattern, Rule};
use crate::base::text::near_miss;
use crate::base::{Sentence, Verdict, sentence};
use crate::clients::common::{Entry, File, Node, NodeValue};
use crate::clients::paths::Folders;
use crate::clients::{IgnoredFile, RuleRef};

pub(super) struct Reader<'a> {
    pub loaded: &'a mut Loaded,
    pub file: &'a File,
    pub folders: &'a Folders,
    pub unknown: &'a [(Range<usize>, Option<String>)],
    /// The agent whose entry is being read.
    pub agent: Option<String>,
}

impl Reader<'_> {
    pub(super) fn ignore(&mut self, (at, cause): (usize, Sentence)) {
        let line = self.file.line(at);
        let is_too_large = cause == too_large();
        self.loaded.has_unread_file |= is_too_large;
        let effect = match is_too_large {
            true => "is not modelled, so no call counts as allowed",
            false => "is ignored by opencode, so none of its rules apply",
        };
        let effect = sentence!("{effect}. On line {}, {}.", Sentence::line(line), cause);
        self.loaded.ignored.push(IgnoredFile { file: self.file.id.clone(), line, effect });
    }

    /// Notes the files that a part of the text depends on. Returns whether any value in it is unknown.
    fn is_guessed(&mut self, span: &Range<usize>) -> bool {
        let first = self.unknown.partition_point(|it| it.0.start < span.start);
        let inside = self.unknown.iter().skip(first).take_while(|it| it.0.start < span.end);
        self.loaded.missing_files.extend(inside.clone().filter_map(|it| it.1.clone()));
        inside.count() > 0
    }

    fn drop(
        &mut self,
        span: Range<usize>,
        subject: &str,
        message: Sentence,
        repair: Option<String>,
        is_harmless: bool,
    ) {
        // What is wrong only because a variable is unknown here may be right on the user's machine.
        let is_harmless = self.is_guessed(&span) || is_harmless;
        self.loaded.dropped.push(Dropped {
            source: self.file.source(span),
            subject: subject.to_owned(),
            message,
            repair,
            is_harmless,
        });
    }

    fn rule(
        &mut self,
        (name, resource, effect): (&str, &str, Verdict),
        span: Range<usize>,
        notation: Notation,
        block: usize,
    ) -> usize {
        let action = if matches!(notation, Notation::Name | Notation::Resource) {
            action_for(name)
        } else {
            name
        };
        let (id, is_guessed) = (self.loaded.rules.len(), self.is_guessed(&span));
        let is_editable = !self.file.path.ends_with(".md");
        let source =
            Some(self.file.source(if is_editable { span } else { span.start..span.start }));
        let listed = RuleRef {
            id,
            text: format!("{name}: {resource}"),
            list: effect,
            source,
            is_active: false,
        };
        let (action, resource) = (Pattern::new(action), expanded(action, resource, self.folders));
        self.loaded.rules.push(Rule {
            listed,
            action,
            resource,
            notation,
            agent: self.agent.clone(),
            block,
            is_guessed,
        });
        id
    }

    /// Reads a JSON file, and returns the ids of its policies.
    pub(super) fn json(&mut self, root: &Node, repeated: &[Entry]) -> Vec<usize> {
        self.loaded.files.push(self.file.id.clone());
        for server in root.get(&["mcp"]).map_or(&[][..], Node::entries) {
            let name = format!("mcp.{}", server.key);
            match server.node.bool_at(&["enabled"]) {
                Some(false) => self.loaded.extensions.remove(&name),
                _ => self.loaded.extensions.insert(name, server.node.written()),
            };
        }
        let plugins =
            ["plugin", "plugins"].into_iter().filter_map(|key| root.get(&[key])?.items()).flatten();
        self.loaded
            .extensions
            .extend(plugins.map(|it| (format!("plugin {}", it.written()), String::new())));
        let mut shared = root.get(&["tools"]).map(|it| self.named(it, true)).unwrap_or_default();
        shared
            .extend(root.entry(&["permission"]).map(|it| self.permission(it)).unwrap_or_default());
        shared.extend(self.listed(root.entry(&["permissions"]), Notation::Native));
        self.loaded.shared.extend(shared);
        let mut entries: BTreeMap<&str, (&Entry, &str)> = BTreeMap::new();
        for key in ["agent", "mode", "agents"] {
            for entry in root.get(&[key]).map_or(&[][..], Node::entries) {
                if self.accepts(&entry.key, &entry.node, key == "agents")
                    && let Some((replaced, _)) =
                        entries.insert(&entry.key, (entry, key)).filter(|it| {
                            ["tools", "permission"]
                                .iter()
                                .any(|key| it.0.node.get(&[key]).is_some())
                        })
                {
                    let message = sentence!(
                        "This entry for the agent {} has no effect, because the one under {} replaces it.",
                        entry.key,
                        key
                    );
                    self.drop(replaced.at..replaced.at, &entry.key, message, None, false);
                }
            }
        }
        entries.into_iter().for_each(|(name, (entry, key))| {
            self.accepted_agent(name, &entry.node, key == "agents", key == "mode")
        });
        self.loaded.default_agent = root
            .text_at(&["default_agent"])
            .map(str::to_owned)
            .or(self.loaded.default_agent.take());
        for entry in root
            .entries()
            .iter()
            .filter(|it| !matches!(it.key.as_str(), "permission" | "permissions" | "policies"))
        {
            if let Some(meant) = near_miss(&entry.key, ["permission", "policies"]) {
                self.drop(
                    entry.at..entry.at,
                    &entry.key,
                    sentence!("opencode has no key {}. Did you mean {}?", entry.key, meant),
                    None,
                    false,
                );
            }
        }
        for entry in repeated.iter().filter(|it| {
            it.node.written().contains("\"deny\"") || it.node.written().contains("\"ask\"")
        }) {
            let message = sentence!(
                "The key {} comes again later in its object, so this value is lost.",
                entry.key
            );
            self.drop(entry.at..entry.at, &entry.key, message, None, false);
        }
        let mut policies = self.listed(root.entry(&["experimental", "policies"]), Notation::Policy);
        policies.extend(self.listed(root.entry(&["policies"]), Notation::Policy));
        policies
    }

    fn bad_effect(&mut self, entry: &Entry, name: &str) {
        let meant = match entry.node.text().map(str::to_lowercase).as_deref() {
            Some("deny" | "block" | "forbid" | "forbidden" | "never") => Some(Verdict::Deny),
            Some("ask" | "prompt") => Some(Verdict::Ask),
            _ => (entry.node.value == NodeValue::Bool(false)).then_some(Verdict::Deny),
        };
        let message = sentence!(
            "opencode drops the rule for {}, because its effect {} is not {}, {} or {}.",
            name,
            entry.node.written(),
            "allow",
            "ask",
            "deny"
        );
        let is_allow = entry.node.value == NodeValue::Bool(true)
            || entry.node.text().is_some_and(|it| it.eq_ignore_ascii_case("allow"));
        self.drop(
            entry.node.span.clone(),
            name,
            message,
            meant.map(|it| format!("\"{it}\"")),
            is_allow,
        );
    }

    fn permission(&mut self, entry: &Entry) -> Vec<usize> {
        match effect_of(&entry.node) {
            Some(effect) => {
                vec![self.rule(("*", "*", effect), entry.span(), Notation::Name, entry.at)]
            }
            None if entry.node.is_map() => self.named(&entry.node, false),
            None => {
                self.bad_effect(entry, &entry.key);
                Vec::new()
            }
        }
    }

    /// Reads a map from names to effects, or to maps of resources. `tools` has flags in their place.
    fn named(&mut self, map: &Node, is_tools: bool) -> Vec<usize> {
        let mut ids = Vec::new();
        for entry in map.entries() {
            let effect = match entry.node.value {
                NodeValue::Bool(is_on) if is_tools => {
                    Some(if is_on { Verdict::Allow } else { Verdict::Deny })
                }
                _ => effect_of(&entry.node).filter(|_| !is_tools),
            };
            match effect {
                Some(effect) => ids.push(self.rule(
                    (&entry.key, "*", effect),
                    entry.span(),
                    Notation::Name,
                    map.span.start,
                )),
                None if is_tools => {
                    self.drop(
                        entry.span(),
                        &entry.key,
                        sentence!(
                            "opencode drops {} in {}, because it is not true or false.",
                            entry.key,
                            "tools"
                        ),
                        None,
                        false,
                    );
                }
                None if !entry.node.is_map() => self.bad_effect(entry, &entry.key),
                None => {}
            }
            for inner in entry.node.entries().iter().filter(|_| !is_tools) {
                match effect_of(&inner.node) {
                    Some(effect) => ids.push(self.rule(
                        (&entry.key, &inner.key, effect),
                        inner.span(),
                        Notation::Resource,
                        entry.node.span.start,
                    )),
                    None => self.bad_effect(inner, &format!("{}: {}", entry.key, inner.key)),
                }
            }
        }
        ids
    }

    /// Reads `permissions` or `policies`.
    fn listed(&mut self, entry: Option<&Entry>, notation: Notation) -> Vec<usize> {
        let Some(Entry { key, node, at, .. }) = entry else { return Vec::new() };
        let Some(items) = node.items() else {
            self.drop(
                *at..*at,
                key,
                sentence!(
                    "opencode drops {}, because it is not a list. A map of rules goes under {}.",
                    key,
                    "permission"
                ),
                None,
                false,
            );
            return Vec::new();
        };
        let is_valid =
            |rule: &(&str, &str, Verdict)| notation == Notation::Native || rule.2 != Verdict::Ask;
        let read = |item: &Node| {
            let id = native_rule(item)
                .filter(is_valid)
                .map(|rule| self.rule(rule, item.span.clone(), notation, node.span.start));
            if id.is_none() {
                let effects = if notation == Notation::Native {
                    "allow, ask or deny"
                } else {
                    "allow or deny"
                };
                let message = sentence!(
                    "opencode drops this entry of {}, which needs an {}, a {} and the {} {effects}.",
                    key,
                    "action",
                    "resource",
                    "effect"
                );
                self.drop(
                    item.span.clone(),
                    &item.written(),
                    message,
                    None,
                    item.text_at(&["effect"]) == Some("allow"),
                );
            }
            id
        };
        items.iter().filter_map(read).collect()
    }

    /// Whether opencode keeps an agent's entry. Notes what is lost.
    fn accepts(&mut self, name: &str, entry: &Node, is_native: bool) -> bool {
        let has_rules =
            ["tools", "permission", "permissions"].iter().any(|key| entry.get(&[key]).is_some());
        if let Some((field, cause)) = agents::bad_field(entry, is_native) {
            let message = sentence!(
                "opencode drops this file's whole entry for the agent {}, because {}.",
                name,
                cause
            );
            self.drop(field.span(), name, message, None, !has_rules);
            return false;
        }
        let (foreign, own): (&[&str], _) = if is_native {
            (&["tools", "permission"], "permissions")
        } else {
            (&["permissions"], "permission")
        };
        for field in foreign.iter().filter_map(|key| entry.entry(&[key])) {
            let message = sentence!(
                "opencode ignores {} in this entry for the agent {}, which takes its rules from {}.",
                field.key,
                name,
                own
            );
            self.drop(field.at..field.at, &format!("{name}.{}", field.key), message, None, false);
        }
        entry.is_map()
    }

    pub(super) fn agent(&mut self, name: &str, entry: &Node, is_native: bool, is_mode: bool) {
        if self.accepts(name, entry, is_native) {
            self.accepted_agent(name, entry, is_native, is_mode);
        }
    }

    fn accepted_agent(&mut self, name: &str, entry: &Node, is_native: bool, is_mode: bool) {
        if entry.bool_at(&[if is_native { "disabled" } else { "disable" }]) == Some(true) {
            self.loaded.agents.remove(name);
            return;
        }
        self.agent = Some(name.to_owned());
        let rules = if is_native {
            self.listed(entry.entry(&["permissions"]), Notation::Native)
        } else {
            self.named(&one_map(entry), false)
        };
        self.agent = None;
        let agent = self.loaded.agents.entry(name.to_owned()).or_default();
        agent.rules.extend(rules);
        agent.is_subagent = !is_mode
            && entry.text_at(&["mode"]).map_or(agent.is_subagent, |mode| mode == "subagent");
        agent.is_hidden = entry.bool_at(&["hidden"]).unwrap_or(agent.is_hidden);
    }
}

/// An agent's `tools` and `permission` as the one map that opencode makes of them.
fn one_map(agent: &Node) -> Node {
    let tools = agent.get(&["tools"]).map_or(&[][..], Node::entries).iter().map(|tool| {
        let effect = if tool.node.value == NodeValue::Bool(true) { "allow" } else { "deny" };
        let key = if matches!(tool.key.as_str(), "write" | "patch") { "edit" } else { &tool.key };
        Entry {
            key: key.to_owned(),
            node: Node { value: NodeValue::Text(effect.to_owned()), ..tool.node.clone() },
            ..tool.clone()
        }
    });
    let permission = agent.entry(&["permission"]);
    let own = permission.map(|it| {
        if it.node.is_map() {
            it.node.entries().to_vec()
        } else {
            vec![Entry { key: "*".to_owned(), ..it.clone() }]
        }
    });
    let value = as_in_javascript(tools.chain(own.into_iter().flatten()).collect(), &mut Vec::new());
    Node { value, span: permission.map_or(agent.span.clone(), |it| it.node.span.clone()) }
}
