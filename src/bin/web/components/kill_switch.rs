//! An agent's kill switch, and the note on which tokens it cuts off.

use leptos::prelude::*;
use toolgate::base::{Sentence, sentence, text};

use super::{Button, Icon, hint, live, prose};
use crate::store::{Store, store};

const LISTED_TOKENS: usize = 6;

fn is_killed(store: Store, agent: &str) -> bool {
    store.with(|workspace| workspace.agents.iter().any(|it| it.id == agent && it.killed))
}

#[component]
pub fn KillSwitch(agent: String) -> impl IntoView {
    let store = store();
    let agent = StoredValue::new(agent);
    let killed = Memo::new(move |_| is_killed(store, &agent.read_value()));
    let verb = move || if killed.get() { "Revive" } else { "Kill" };
    let label = move || format!("{} {}", verb(), text::visible(&agent.read_value()));
    let toggle = move |_| {
        let (id, kill) = (agent.get_value(), !killed.get_untracked());
        store.edit(&label(), |workspace| _ = workspace.agent_mut(&id).map(|it| it.killed = kill));
    };
    view! {
        <Button
            label=Signal::derive(move || verb().to_owned())
            icon=Icon::POWER
            name=Signal::derive(label)
            on_click=toggle
        />
    }
}

/// Says which tokens stop working, or would stop, when the agent is killed.
#[component]
pub fn KillEffect(agent: String) -> impl IntoView {
    let store = store();
    live(move || {
        let evaluator = store.evaluator.get();
        let tokens: Vec<_> = evaluator.gate.directory.tokens_through(&agent).collect();
        let each = tokens.iter().take(LISTED_TOKENS).map(|t| sentence!("{} ({})", t.id, t.to));
        let more = tokens.len().checked_sub(LISTED_TOKENS).filter(|more| *more > 0);
        let lead = match (is_killed(store, &agent), tokens.is_empty()) {
            (true, true) => "This agent is killed, so all its calls are refused",
            (true, false) => "This agent is killed. That also stops the tokens ",
            (false, true) => return None,
            (false, false) => "Killing this agent also stops the tokens ",
        };
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        Some(hint(prose(&sentence!("{lead}{}{more}.", Sentence::join(each, ", ")))))
    })
}
