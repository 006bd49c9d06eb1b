//! Rules indexed by tool and agent, so that a decision reads only the rules that could apply.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::Rule;
use crate::base::OrderBy;
use crate::gate::catalog::{Catalog, Entry};

/// A rule's place in evaluation order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RulePosition(pub usize);

pub struct Policy {
    rules: Vec<Rule>,
    by_exact_name: HashMap<String, Vec<RulePosition>>,
    with_wildcard: Vec<RulePosition>,
    /// Each tool's rules, computed at its first call. Computing them all at load time would match
    /// every wildcard rule against every tool.
    by_tool: Vec<OnceLock<ToolRules>>,
}

/// The rules that name one tool, each list in evaluation order.
#[derive(Default)]
struct ToolRules {
    all: Vec<RulePosition>,
    for_everyone: Vec<RulePosition>,
    by_agent: HashMap<String, Vec<RulePosition>>,
}

impl Policy {
    pub fn new(rules: &[Rule], catalog: &Catalog) -> Self {
        let mut rules = rules.to_vec();
        rules.order_by(Rule::order);
        let mut by_exact_name: HashMap<String, Vec<RulePosition>> = HashMap::default();
        let mut with_wildcard = Vec::new();
        for (position, rule) in rules.iter().enumerate() {
            if rule.tool.has_wildcard() {
                with_wildcard.push(RulePosition(position));
            } else {
                for name in rule.tool.names() {
                    by_exact_name.entry(name.clone()).or_default().push(RulePosition(position));
                }
            }
        }
        let by_tool = catalog.entries().iter().map(|_| OnceLock::new()).collect();
        Self { rules, by_exact_name, with_wildcard, by_tool }
    }

    /// Every rule, in evaluation order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, position: RulePosition) -> Option<&Rule> {
        self.rules.get(position.0)
    }

    /// The rules that name a tool, for any agent, in evaluation order.
    pub fn rules_naming(&self, tool: &Entry) -> impl Iterator<Item = (RulePosition, &Rule)> {
        let positions = self.tool_rules(tool).into_iter().flat_map(|rules| &rules.all);
        positions.filter_map(|position| Some((*position, self.get(*position)?)))
    }

    /// The rules that take part in an agent's call to a tool, in evaluation order.
    #[inline]
    pub(crate) fn rules_for(
        &self,
        agent: &str,
        tool: &Entry,
    ) -> impl Iterator<Item = (RulePosition, &Rule)> {
        let rules = self.tool_rules(tool);
        let mut shared = rules.map_or(&[][..], |rules| &rules.for_everyone);
        let mut own =
            rules.and_then(|rules| rules.by_agent.get(agent)).map_or(&[][..], Vec::as_slice);
        std::iter::from_fn(move || {
            let own_is_next = own.first().is_some_and(|own| shared.first().is_none_or(|s| own < s));
            let position = *if own_is_next { &mut own } else { &mut shared }.split_off_first()?;
            Some((position, self.get(position)?))
        })
    }

    #[inline]
    fn tool_rules(&self, tool: &Entry) -> Option<&ToolRules> {
        Some(self.by_tool.get(tool.id.0)?.get_or_init(|| {
            let exact = self.by_exact_name.get(&tool.tool.name).into_iter().flatten();
            let mut candidates: Vec<_> = exact.chain(&self.with_wildcard).copied().collect();
            candidates.order_by(Clone::clone);
            // A list may have the same name twice.
            candidates.dedup();
            let mut rules = ToolRules::default();
            for position in candidates {
                let Some(rule) = self.get(position).filter(|rule| rule.covers_tool(tool)) else {
                    continue;
                };
                rules.all.push(position);
                match &rule.agent {
                    Some(agent) => rules.by_agent.entry(agent.clone()).or_default().push(position),
                    None => rules.for_everyone.push(position),
                }
            }
            rules
        }))
    }
}
