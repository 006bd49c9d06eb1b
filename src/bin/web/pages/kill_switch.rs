//! An agent's kill switch, which says beforehand what it will cut off.

use leptos::prelude::*;
use toolgate::sentence::{Sentence, sentence};
use toolgate::simulate::log::Event;
use toolgate::text;

use crate::browser;
use crate::components::{Button, Icon, prose};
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
    let throw = move |_| {
        let (id, kill) = (agent.get_value(), !killed.get_untracked());
        if store.edit(&label(), |workspace| _ = workspace.agent_mut(&id).map(|it| it.killed = kill))
        {
            store.log.update(|log| log.record(Event::kill_switch(&id, kill, browser::now())));
        }
    };
    view! {
        <Button
            label=Signal::derive(move || verb().to_owned())
            icon=Icon::POWER
            name=Signal::derive(label)
            on_click=throw
        />
    }
}

#[component]
pub fn CutOff(agent: String) -> impl IntoView {
    let store = store();
    move || {
        let evaluator = store.evaluator.get();
        let tokens: Vec<_> = evaluator.directory.tokens_through(&agent).collect();
        let each = tokens.iter().take(LISTED_TOKENS).map(|t| sentence("{} ({})", &[&t.id, &t.to]));
        let more = tokens.len().checked_sub(LISTED_TOKENS).filter(|more| *more > 0);
        let lead = match is_killed(store, &agent) {
            true => "Killed. That cuts off its own calls",
            false => "A kill cuts off its own calls",
        };
        let words = sentence(lead, &[])
            .then(if tokens.is_empty() { "" } else { " and " }, &[])
            .and(Sentence::join(each, ", "))
            .then(&more.map(|more| format!(" and {more} more")).unwrap_or_default(), &[]);
        view! { <p class="hint">{prose(&words)}"."</p> }
    }
}
