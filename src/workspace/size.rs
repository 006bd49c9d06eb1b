//! Size limits for a workspace. Two of the limits apply to a product, such as tools times rules,
//! because the cost of compiling the workspace grows with that product.

use std::collections::HashMap;

use super::Workspace;
use crate::base::{Problem, json, limits};

impl Workspace {
    /// Fails if the workspace is past a limit. [`Workspace::load`] calls this. Code that builds a
    /// workspace from settings files must call it too.
    pub fn check_size(&self) -> Result<(), Problem> {
        if self.rules.len() > limits::RULES {
            let message = format!("the number of rules is over the limit of {}", limits::RULES);
            return Err(Problem::new(message).help("remove or combine some rules").at("rules"));
        }
        if self.tool_rule_pairs() > limits::TOOL_RULE_PAIRS {
            let limit = limits::TOOL_RULE_PAIRS;
            let message = format!(
                "the number of combinations of a tool and a rule that could match it is over the limit of {limit}"
            );
            return Err(Problem::new(message)
                .help("use fewer rules that have a `*` in `tool`")
                .at("rules"));
        }
        if self.identity_scope_pairs() > limits::IDENTITY_SCOPE_PAIRS {
            let limit = limits::IDENTITY_SCOPE_PAIRS;
            let message = format!(
                "the number of agents and tokens, multiplied by the number of implied scopes, is over the limit of {limit}"
            );
            return Err(Problem::new(message)
                .help("remove some agents, tokens or implied scopes")
                .at("scope_implies"));
        }
        let files = self.settings_files();
        if files.len() > limits::CLIENT_FILES {
            let message = format!(
                "the number of settings files is over the limit of {}",
                limits::CLIENT_FILES
            );
            return Err(Problem::new(message).help("remove some files"));
        }
        for file in files
            .iter()
            .filter(|it| !it.id.name.ends_with(".rules") && !it.id.name.ends_with(".toml"))
        {
            json::check_bounds(&file.text, limits::SETTINGS_VALUES).map_err(|problem| {
                Problem::new(format!("in the {}, {}", file.id.label(), problem.message))
            })?;
        }
        Ok(())
    }

    fn tool_rule_pairs(&self) -> usize {
        let mut by_name: HashMap<&str, usize> = HashMap::new();
        for rule in &self.rules {
            // Each tool that the rule could match is compared with the whole list.
            let (names, server) = (rule.tool.names(), rule.server.as_deref().unwrap_or_default());
            let weight = weight(names.iter().map(String::len).sum::<usize>() + server.len())
                + names.len() / 8;
            if rule.tool.has_wildcard() {
                *by_name.entry("*").or_default() += weight;
            } else {
                names.iter().for_each(|name| *by_name.entry(name).or_default() += weight);
            }
        }
        let rules = |name: &str| by_name.get(name).copied().unwrap_or(0);
        let mut pairs: usize = 0;
        for server in &self.servers {
            for tool in &server.tools {
                let weight = weight(server.name.len() + tool.name.len());
                pairs = pairs.saturating_add(weight.saturating_mul(rules("*") + rules(&tool.name)));
            }
        }
        pairs
    }

    fn identity_scope_pairs(&self) -> usize {
        let implied: usize = self.scope_implies.values().flatten().map(|it| weight(it.len())).sum();
        implied.saturating_mul(self.agents.len() + self.tokens.len())
    }
}

/// How much a name of this length counts towards a limit: 1, plus 1 for every 64 bytes.
fn weight(bytes: usize) -> usize {
    1 + bytes / 64
}
