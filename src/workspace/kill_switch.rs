//! Sets an agent's kill switch in a workspace file's text, and changes nothing else in it.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::Workspace;
use crate::base::Problem;
use crate::base::json::edit;

/// Returns the new text, or `None` if the switch is already in that position.
pub fn with_kill_switch(text: &str, agent: &str, killed: bool) -> Result<Option<String>, Problem> {
    let mut workspace = Workspace::load(text)?;
    workspace.require_agent(agent)?;
    let Some(own) = workspace.agent_mut(agent).filter(|it| it.killed != killed) else {
        return Ok(None);
    };
    own.killed = killed;
    let edited = edit_in_place(text, agent, killed)
        .filter(|it| Workspace::load(it).as_ref() == Ok(&workspace));
    Ok(Some(edited.unwrap_or_else(|| workspace.to_json())))
}

fn edit_in_place(text: &str, agent: &str, killed: bool) -> Option<String> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let root = parsed.ok()?.value?;
    let mut agents =
        root.as_object()?.get_array("agents")?.elements.iter().filter_map(|it| it.as_object());
    let own = agents.find(|it| it.get_string("id").is_some_and(|id| id.value == agent))?;
    let span = |it: &dyn Ranged| it.range().start..it.range().end;
    match own.get("killed") {
        Some(member) if killed => edit::splice(text, span(&member.value), "true"),
        Some(member) => edit::remove_member(text, span(member)),
        None => edit::append(
            text,
            span(own),
            own.properties.last().map(|it| span(it)),
            &[r#""killed": true"#.to_owned()],
        ),
    }
}
