//! Checks that the parts of a workspace are consistent: names are unique, references resolve, and
//! delegation chains are well formed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Workspace;
use crate::base::{Problem, limits};
use crate::gate::catalog::{full_name, scopes};
use crate::gate::identity::Token;

type Names<'a> = BTreeSet<&'a str>;

impl Workspace {
    pub(super) fn validate(&self) -> Result<(), Problem> {
        self.check_size()?;
        self.validate_clients()?;
        for (scope, implied) in &self.scope_implies {
            scopes::check_name(scope).map_err(|problem| problem.at("scope_implies"))?;
            check_scopes(implied, &format!("scope_implies.{scope}"))?;
        }
        self.validate_servers()?;
        let mut agents = Names::new();
        for (i, agent) in self.agents.iter().enumerate() {
            insert_unique(&mut agents, &agent.id, "agent")
                .map_err(|p| p.at(format!("agents[{i}].id")))?;
            check_scopes(&agent.scopes, &format!("agents[{i}].scopes"))?;
        }
        self.validate_tokens(&agents)?;
        self.validate_rules(&agents)
    }

    fn validate_servers(&self) -> Result<(), Problem> {
        let (mut servers, mut tools) = (Names::new(), HashMap::new());
        for (s, server) in self.servers.iter().enumerate() {
            insert_unique(&mut servers, &server.name, "server")
                .map_err(|problem| problem.at(format!("servers[{s}].name")))?;
            let mut own = Names::new();
            for (t, tool) in server.tools.iter().enumerate() {
                let at = |key: &str| format!("servers[{s}].tools[{t}].{key}");
                insert_unique(&mut own, &tool.name, "tool")
                    .map_err(|problem| problem.at(at("name")))?;
                scopes::check_name(&tool.required_scope).map_err(|p| p.at(at("required_scope")))?;
                if !tool.input_schema.is_object() {
                    return Err(
                        Problem::new("the schema must be a JSON object").at(at("inputSchema"))
                    );
                }
                let name = full_name(&server.name, &tool.name);
                if let Some((other, twin)) = tools.insert(name.clone(), (&server.name, &tool.name))
                {
                    let message = format!(
                        "this tool and the tool `{twin}` of the server `{other}` would both be named `{name}` in Claude Code"
                    );
                    return Err(Problem::new(message)
                        .help("rename one of the tools or servers")
                        .at(at("name")));
                }
            }
        }
        Ok(())
    }

    fn validate_tokens(&self, agents: &Names<'_>) -> Result<(), Problem> {
        let by_id: HashMap<&str, &Token> = self.tokens.iter().map(|t| (&*t.id, t)).collect();
        let mut ids = Names::new();
        for (i, token) in self.tokens.iter().enumerate() {
            insert_unique(&mut ids, &token.id, "token")
                .map_err(|p| p.at(format!("tokens[{i}].id")))?;
        }
        for (i, token) in self.tokens.iter().enumerate() {
            let at = |key: &str| format!("tokens[{i}].{key}");
            require(agents, &token.from, "agent").map_err(|problem| problem.at(at("from")))?;
            require(agents, &token.to, "agent").map_err(|problem| problem.at(at("to")))?;
            check_scopes(&token.scopes, &at("scopes"))?;
            let Some(parent) = &token.parent else { continue };
            require(&ids, parent, "token").map_err(|problem| problem.at(at("parent")))?;
            check_ancestry(token, &by_id).map_err(|problem| problem.at(at("parent")))?;
            if let Some(parent) = by_id.get(parent.as_str()).filter(|p| p.to != token.from) {
                let message = format!(
                    "`{}` cannot pass on the token `{}`, because that token belongs to `{}`",
                    token.from, parent.id, parent.to
                );
                return Err(Problem::new(message)
                    .help("set `from` to the same agent as the parent token's `to`")
                    .at(at("from")));
            }
        }
        Ok(())
    }

    fn validate_rules(&self, agents: &Names<'_>) -> Result<(), Problem> {
        let mut ids = HashSet::new();
        for (i, rule) in self.rules.iter().enumerate() {
            let at = |key: &str| format!("rules[{i}].{key}");
            if !ids.insert(rule.id) {
                let message = format!("there is already a rule with the id {}", rule.id);
                return Err(Problem::new(message)
                    .help("give each rule a different id")
                    .at(at("id")));
            }
            if let Some(agent) = &rule.agent {
                require(agents, agent, "agent").map_err(|problem| problem.at(at("agent")))?;
            }
        }
        Ok(())
    }
}

/// Fails if the token's chain of parents has a cycle or is too long.
fn check_ancestry(token: &Token, by_id: &HashMap<&str, &Token>) -> Result<(), Problem> {
    let parent = |hop: &&Token| by_id.get(hop.parent.as_deref()?).copied();
    let mut seen = Vec::new();
    for hop in std::iter::successors(Some(token), parent) {
        if seen.contains(&&hop.id) {
            let message = format!("the parents of the token `{}` form a cycle", hop.id);
            return Err(Problem::new(message).help("change or remove one `parent` in the cycle"));
        } else if seen.len() == limits::CHAIN_LENGTH {
            let limit = limits::CHAIN_LENGTH;
            return Err(Problem::new(format!(
                "this chain of tokens is over the limit of {limit} tokens"
            ))
            .help("delegate from a token that is closer to the root agent"));
        }
        seen.push(&hop.id);
    }
    Ok(())
}

fn check_scopes(names: &[String], path: &str) -> Result<(), Problem> {
    names.iter().enumerate().try_for_each(|(i, scope)| {
        scopes::check_name(scope).map_err(|problem| problem.at(format!("{path}[{i}]")))
    })
}

/// Adds `name` to `taken`. Fails if the name is blank or already there.
fn insert_unique<'a>(taken: &mut Names<'a>, name: &'a str, kind: &str) -> Result<(), Problem> {
    if name.trim().is_empty() {
        Err(Problem::new(format!("the {kind} needs a name")))
    } else if !taken.insert(name) {
        Err(Problem::new(format!("the {kind} `{name}` already exists"))
            .help(format!("give each {kind} a different name")))
    } else {
        Ok(())
    }
}

fn require(known: &Names<'_>, name: &str, kind: &str) -> Result<(), Problem> {
    if known.contains(name) {
        return Ok(());
    }
    Err(Problem::new(format!("there is no {kind} `{name}`")).suggest(name, known.iter().copied()))
}
