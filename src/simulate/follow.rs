//! Keeping a call that is kept outside a workspace pointed at the same agent and tool.

use crate::call::Caller;
use crate::decision::Evaluator;

/// The name that an agent has after an edit. A new name in the old one's place is a rename.
pub fn agent(before: &Evaluator, after: &Evaluator, id: &str) -> Option<String> {
    let (old, new) = (&before.workspace.agents, &after.workspace.agents);
    let renamed = &new.get(old.iter().position(|agent| agent.id == id)?)?.id;
    let has = |evaluator: &Evaluator, id| evaluator.directory.find(Caller::Agent(id)).is_some();
    (old.len() == new.len() && !has(after, id) && !has(before, renamed)).then(|| renamed.clone())
}

/// The name that a tool has after an edit that renamed it, or that gave it a namesake.
pub fn tool(before: &Evaluator, after: &Evaluator, name: &str) -> Option<String> {
    let (old, new) = (&before.catalog, &after.catalog);
    let entry = old.resolve(name).filter(|_| new.resolve(name).is_none())?;
    let renamed = || {
        let same_size = old.entries().len() == new.entries().len();
        new.get(entry.id).filter(|it| same_size && old.resolve(&it.full_name).is_none())
    };
    Some(new.resolve(&entry.full_name).or_else(renamed)?.call_name().to_owned())
}
