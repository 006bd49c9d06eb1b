//! Tracks renames and deletions across a workspace edit, so that data outside the workspace, such
//! as the log and waiting calls, keeps referring to the same agents, tokens and tools.

use crate::base::{Call, Caller};
use crate::decision::Evaluator;
use crate::gate::catalog::Entry;
use crate::gate::policy::ToolNames;

/// A workspace before and after one edit.
pub struct NameChanges<'a> {
    before: &'a Evaluator,
    after: &'a Evaluator,
    /// The old name and the new one.
    renamed_agent: Option<(&'a str, &'a str)>,
    pub renamed_tool: Option<(&'a Entry, &'a Entry)>,
}

impl<'a> NameChanges<'a> {
    /// If `may_rename` is true and exactly one name disappears while one appears, that counts as a
    /// rename. Pass false for an edit such as an import, which can remove one tool and add an
    /// unrelated one.
    pub fn new(before: &'a Evaluator, after: &'a Evaluator, may_rename: bool) -> Self {
        let lone_agent = |own: &'a Evaluator, other| {
            let ids = own.workspace.agents.iter().map(|agent| agent.id.as_str());
            only(ids.filter(|id| !has_caller(other, Caller::Agent(id))))
        };
        let lone_tool = |own: &'a Evaluator, other| {
            only(own.gate.catalog.entries().iter().filter(|it| !has_tool(other, &it.full_name)))
        };
        let agent = || lone_agent(before, after).zip(lone_agent(after, before));
        let tool = || lone_tool(before, after).zip(lone_tool(after, before));
        let (renamed_agent, renamed_tool) =
            if may_rename { (agent(), tool()) } else { (None, None) };
        Self { before, after, renamed_agent, renamed_tool }
    }

    /// Whether the edit left the names of all agents, tokens and tools unchanged.
    pub fn keeps_names(&self) -> bool {
        let names = |evaluator: &'a Evaluator| {
            let agents = evaluator.workspace.agents.iter().map(|agent| &agent.id);
            let tokens = evaluator.workspace.tokens.iter().map(|token| &token.id);
            agents
                .chain(tokens)
                .chain(evaluator.gate.catalog.entries().iter().map(|it| &it.full_name))
        };
        names(self.before).eq(names(self.after))
    }

    /// Updates `id` if the edit renamed that agent.
    pub fn follow_agent(&self, id: &mut String) {
        if let Some((_, new)) = self.renamed_agent.filter(|(old, _)| old == id) {
            new.clone_into(id);
        }
    }

    /// Updates `name` if the edit renamed that tool. A bare name that has become ambiguous is
    /// replaced by the full name.
    pub fn follow_tool(&self, name: &mut String) {
        let Some(entry) = self.before.gate.catalog.resolve(name) else { return };
        let renamed = self.renamed_tool.filter(|(old, _)| old.id == entry.id).map(|(_, new)| new);
        match renamed.or_else(|| self.after.gate.catalog.resolve(&entry.full_name)) {
            Some(now) if *name == entry.full_name => name.clone_from(&now.full_name),
            Some(now) => now.call_name().clone_into(name),
            None => {}
        }
    }

    /// Like [`Self::follow_tool`], for the fields of a rule that is still being typed. `server` may
    /// be empty.
    pub fn follow_pattern(&self, server: &mut String, tools: &mut String) {
        let Some((old, new)) = self.renamed_tool else { return };
        let Ok(mut names) = ToolNames::from_typed(tools) else { return };
        let is_same_server =
            *server == old.server || server.is_empty() && old.call_name() == old.tool.name;
        let needs_server = !server.is_empty() || new.call_name() != new.tool.name;
        // A list has one server for all its names, so changing it could drop the others.
        let can_follow = names.is_only(&old.tool.name) || !needs_server || *server == new.server;
        let own = names.names_mut().iter_mut().find(|it| **it == old.tool.name);
        if let Some(name) = own.filter(|_| is_same_server && can_follow) {
            name.clone_from(&new.tool.name);
            *tools = names.to_typed();
            if needs_server {
                server.clone_from(&new.server);
            }
        }
    }

    pub(super) fn follow_call(&self, call: &mut Call) {
        call.agent.iter_mut().for_each(|id| self.follow_agent(id));
        self.follow_tool(&mut call.tool);
    }

    pub(super) fn deletes_caller(&self, caller: Caller<'_>) -> bool {
        let is_renamed = self.renamed_agent.is_some_and(|(old, _)| caller == Caller::Agent(old));
        has_caller(self.before, caller) && !has_caller(self.after, caller) && !is_renamed
    }

    pub(super) fn deletes_tool(&self, name: &str) -> bool {
        self.before.gate.catalog.resolve(name).is_some_and(|entry| {
            let is_renamed = self.renamed_tool.is_some_and(|(old, _)| old.id == entry.id);
            !has_tool(self.after, &entry.full_name) && !is_renamed
        })
    }

    /// The changes that undoing this edit would make.
    pub fn reversed(&self) -> Self {
        Self {
            before: self.after,
            after: self.before,
            renamed_agent: self.renamed_agent.map(|(old, new)| (new, old)),
            renamed_tool: self.renamed_tool.map(|(old, new)| (new, old)),
        }
    }
}

fn has_caller(evaluator: &Evaluator, caller: Caller<'_>) -> bool {
    evaluator.gate.directory.find(caller).is_some()
}

fn has_tool(evaluator: &Evaluator, full_name: &str) -> bool {
    evaluator.gate.catalog.resolve(full_name).is_some_and(|entry| entry.full_name == full_name)
}

/// Returns the item if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
