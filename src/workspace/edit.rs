//! Edits that must keep several parts of a workspace in step.

use std::collections::{BTreeSet, HashSet};

use super::{Check, Workspace};
use crate::base::{Caller, OrderBy, Problem, Timestamp, glob};
use crate::gate::catalog::import::{Listing, ToolChanges, server_scope};
use crate::gate::catalog::{Catalog, Server, full_name};
use crate::gate::identity::{Agent, Token};
use crate::gate::policy::{Rule, RuleId, ToolNames};

const PRIORITY_GAP: i64 = 10;

/// The recipient, scopes and expiry of a token to mint.
pub struct NewToken {
    pub to: String,
    pub scopes: Vec<String>,
    pub expires_at: Option<Timestamp>,
}

impl Workspace {
    pub fn agent_mut(&mut self, id: &str) -> Option<&mut Agent> {
        self.agents.iter_mut().find(|agent| agent.id == id)
    }

    /// Fails, suggesting a similar name, if there is no agent with this id.
    pub fn require_agent(&self, id: &str) -> Result<(), Problem> {
        let ids = || self.agents.iter().map(|agent| agent.id.as_str());
        let unknown = || {
            Problem::new(format!("there is no agent `{id}`"))
                .help("use an `id` from the workspace's `agents`")
                .suggest(id, ids())
        };
        ids().find(|known| *known == id).map(drop).ok_or_else(unknown)
    }

    pub fn require_caller(&self, caller: Caller<'_>) -> Result<(), Problem> {
        match caller {
            Caller::Agent(id) => self.require_agent(id),
            Caller::Token(id) if self.tokens.iter().any(|it| it.id == id) => Ok(()),
            Caller::Token(id) => Err(Problem::new(format!("there is no token `{id}`"))
                .help("give the id of one of the workspace's tokens")
                .suggest(id, self.tokens.iter().map(|it| &*it.id))),
        }
    }

    pub fn require_server(&self, name: &str) -> Result<(), Problem> {
        let names = || self.servers.iter().map(|it| &*it.name);
        let missing = || {
            Problem::new(format!("there is no server `{name}`"))
                .help("add it with `toolgate import`")
                .suggest(name, names())
        };
        names().find(|it| *it == name).map(drop).ok_or_else(missing)
    }

    pub fn rule(&self, id: RuleId) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// Every scope that a tool needs, that an agent holds, or that `scope_implies` names.
    pub fn known_scopes(&self) -> BTreeSet<&str> {
        let needed = self.servers.iter().flat_map(|s| &s.tools).map(|tool| &tool.required_scope);
        let held = self.agents.iter().flat_map(|agent| &agent.scopes);
        let implied =
            self.scope_implies.iter().flat_map(|(scope, more)| more.iter().chain([scope]));
        needed.chain(held).chain(implied).map(String::as_str).collect()
    }

    pub fn rename_agent(&mut self, old: &str, new: &str) {
        let ids = self.agents.iter_mut().map(|agent| &mut agent.id);
        let in_tokens = self.tokens.iter_mut().flat_map(|token| [&mut token.from, &mut token.to]);
        let in_rules = self.rules.iter_mut().filter_map(|rule| rule.agent.as_mut());
        let in_tests = self.tests.iter_mut().filter_map(|test| match &mut test.check {
            Check::Call { call, .. } => call.agent.as_mut(),
            Check::Never(never) => never.agent.as_mut(),
            Check::Goal(_) => None,
        });
        for name in ids.chain(in_tokens).chain(in_rules).chain(in_tests).filter(|name| *name == old)
        {
            new.clone_into(name);
        }
    }

    /// Deletes an agent, its rules, and every token whose delegation chain includes it.
    pub fn delete_agent(&mut self, id: &str) {
        self.delete_tokens(|token| token.from == id || token.to == id);
        self.delete_rules(|rule| rule.agent.as_deref() == Some(id));
        self.agents.retain(|agent| agent.id != id);
    }

    pub fn delete_rules(&mut self, chosen: impl Fn(&Rule) -> bool) {
        let given = self.highest_ids();
        self.rules.retain(|rule| !chosen(rule));
        self.retire_ids(given);
    }

    /// Deletes the chosen tokens and all that were minted from them.
    pub fn delete_tokens(&mut self, chosen: impl Fn(&Token) -> bool) {
        let (directory, given) = (self.directory(), self.highest_ids());
        let below =
            directory.identities().iter().filter(|it| it.hops.iter().any(|hop| chosen(hop)));
        let ids: HashSet<&String> = below.filter_map(|it| Some(&it.hops.first()?.id)).collect();
        self.tokens.retain(|token| !ids.contains(&token.id));
        self.retire_ids(given);
    }

    /// Mints a token from an agent's own scopes, or from a token, and returns its id.
    pub fn mint(
        &mut self,
        from: Caller<'_>,
        grant: NewToken,
        now: Timestamp,
    ) -> Result<String, Problem> {
        let directory = self.directory();
        let source = directory.find(from).ok_or_else(|| {
            Problem::new("the agent or token to delegate from no longer exists")
                .help("choose another one")
        })?;
        let (Caller::Agent(name) | Caller::Token(name)) = from;
        if source.lapse(now).is_some() {
            return Err(Problem::new(format!("`{name}` is not active, so it cannot delegate"))
                .help("choose an agent or token that is not killed, revoked or expired"));
        }
        if let Some(extra) = grant.scopes.iter().find(|scope| !source.granted().contains(*scope)) {
            return Err(Problem::new(format!(
                "`{name}` does not have the scope `{extra}`, so it cannot pass it on"
            ))
            .help("remove that scope from the new token"));
        }
        if let Some(end) =
            source.expires_at().filter(|end| grant.expires_at.is_none_or(|at| at > *end))
        {
            return Err(Problem::new(format!(
                "the new token would last longer than `{name}`, which expires at {end}"
            ))
            .help("choose an expiry that is no later than that"));
        }
        if grant.expires_at.is_some_and(|at| at <= now) {
            return Err(Problem::new("the expiry time has already passed")
                .help("choose a time in the future"));
        }
        let id = self.next_token_id();
        self.tokens.push(Token {
            id: id.clone(),
            from: source.holder.id.clone(),
            to: grant.to,
            parent: source.hops.first().map(|parent| parent.id.clone()),
            scopes: grant.scopes,
            issued_at: Some(now),
            expires_at: grant.expires_at,
            revoked: false,
        });
        Ok(id)
    }

    /// Adds the rule, or replaces the rule that has the same id.
    pub fn put_rule(&mut self, rule: Rule) {
        match self.rules.iter_mut().find(|old| old.id == rule.id) {
            Some(old) => *old = rule,
            None => self.rules.push(rule),
        }
    }

    /// Updates the rules and tests that refer to the tool `old`, so that they refer to `new`. Both
    /// are (server, tool) pairs. A name that also matches another tool is left alone.
    pub fn rename_tool(&mut self, old: (&str, &str), new: (&str, &str)) {
        let (catalog, old_name) = (Catalog::new(&self.servers), full_name(old.0, old.1));
        let follow = |server: &mut Option<String>, tools: &mut ToolNames| {
            let named = catalog.entries().iter().filter(|it| it.is_named(server.as_deref(), old.1));
            if !tools.names().iter().any(|it| it == old.1)
                || !named.map(|entry| &entry.full_name).eq([&old_name])
            {
                return;
            }
            // Name the server if the new name alone would also match another server's tool.
            let mut others = catalog.entries().iter().filter(|it| it.full_name != old_name);
            let is_ambiguous = others.any(|it| it.is_named(server.as_deref(), new.1));
            if is_ambiguous || server.as_ref().is_some_and(|it| !glob::matches(it, new.0)) {
                // A list has one server for all its names, so changing it could drop the others.
                let mut covered =
                    catalog.entries().iter().filter(|it| tools.cover(server.as_deref(), it));
                if covered.any(|it| it.full_name != old_name && it.server != new.0) {
                    return;
                }
                *server = Some(new.0.to_owned());
            }
            tools
                .names_mut()
                .iter_mut()
                .filter(|it| *it == old.1)
                .for_each(|it| new.1.clone_into(it));
        };
        self.rules.iter_mut().for_each(|rule| follow(&mut rule.server, &mut rule.tool));
        for test in &mut self.tests {
            match &mut test.check {
                Check::Never(never) => follow(&mut never.server, &mut never.tool),
                Check::Call { call, .. }
                    if catalog.resolve(&call.tool).is_some_and(|it| it.full_name == old_name) =>
                {
                    call.tool = full_name(new.0, new.1);
                }
                _ => {}
            }
        }
    }

    /// Adds the server, or replaces the server that has the same name. If that makes a bare tool
    /// name in a test ambiguous, the test gets the full name of the tool that it meant.
    pub fn put_server(&mut self, server: Server) {
        let catalog = Catalog::new(&self.servers);
        for test in &mut self.tests {
            if let Check::Call { call, .. } = &mut test.check
                && server.tools.iter().any(|tool| tool.name == call.tool)
                && let Some(meant) =
                    catalog.resolve(&call.tool).filter(|it| it.server != server.name)
            {
                call.tool.clone_from(&meant.full_name);
            }
        }
        match self.servers.iter_mut().find(|old| old.name == server.name) {
            Some(old) => *old = server,
            None => self.servers.push(server),
        }
    }

    /// Adds the listed tools to the named server, which is created if it does not exist.
    pub fn import_tools(&mut self, name: &str, listing: &Listing) -> ToolChanges {
        let old = self.servers.iter().find(|server| server.name == name);
        let (server, changes) = listing.merge(name, old, &server_scope(name, "use"));
        self.put_server(server);
        changes
    }

    /// The priority that puts a new rule after every existing one.
    pub fn last_priority(&self) -> i64 {
        let last = self.rules.iter().map(|rule| rule.priority).max();
        last.unwrap_or(0).saturating_add(PRIORITY_GAP)
    }

    /// The priority that puts a new rule before every existing one.
    pub fn first_priority(&self) -> i64 {
        match self.rules.iter().map(|rule| rule.priority).min() {
            Some(first @ 2..) => first / 2,
            Some(first) => first.saturating_sub(PRIORITY_GAP),
            None => PRIORITY_GAP,
        }
    }

    /// Moves a rule to a position in evaluation order. If there is room at that position, only this
    /// rule's priority changes. Otherwise every rule is renumbered.
    pub fn move_rule(&mut self, id: RuleId, position: usize) {
        self.rules.order_by(Rule::order);
        let Some(from) = self.rules.iter().position(|rule| rule.id == id) else { return };
        let mut rule = self.rules.remove(from);
        let position = position.min(self.rules.len());
        let before = position.checked_sub(1).and_then(|i| self.rules.get(i));
        rule.priority = match (before, self.rules.get(position)) {
            (Some(before), Some(after)) => before.priority.midpoint(after.priority),
            (Some(_), None) => self.last_priority(),
            (None, _) => self.first_priority(),
        };
        self.rules.insert(position, rule);
        if !self.rules.is_sorted_by_key(Rule::order) {
            for (rule, place) in self.rules.iter_mut().zip(1..) {
                rule.priority = place * PRIORITY_GAP;
            }
        }
    }
}
