//! Scopes as chips.

use leptos::prelude::*;
use toolgate::base::Problem;
use toolgate::gate::catalog::scopes::read_list;

use super::{Icon, IconButton, TextField, live, problem, scope_names};
use crate::store::store;

/// One scope. `state` is `implied` if the scope is held only through another scope, `dropped` if a
/// token does not pass the scope on, and otherwise empty.
#[component]
pub fn ScopeChip(scope: String, #[prop(optional)] state: &'static str) -> impl IntoView {
    view! {
        <span class=format!("chip mono {state}") >
            {scope}
            <span class="chip-state" class:hidden-label=state == "dropped">
                {(!state.is_empty()).then(|| format!(" ({state})"))}
            </span>
        </span>
    }
}

/// An editable list of scopes. Its box accepts several at once, separated by spaces or commas.
#[component]
pub fn ScopeList(
    #[prop(into)] scopes: Signal<Vec<String>>,
    #[prop(into)] on_add: Callback<Vec<String>>,
    #[prop(into)] on_remove: Callback<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let store = store();
    let (typed, fault) = (RwSignal::new(String::new()), RwSignal::new(None::<Problem>));
    let add = move || {
        let open = store.current();
        let mut new = Vec::new();
        match read_list(&typed.get_untracked(), &open.workspace.known_scopes()) {
            Err(problem) => return fault.set(Some(problem)),
            Ok(typed) => typed.into_iter().for_each(|scope| {
                if !scopes.read_untracked().contains(&scope) && !new.contains(&scope) {
                    new.push(scope);
                }
            }),
        }
        fault.set(None);
        typed.set(String::new());
        on_add.run(new);
    };
    let known = scope_names();
    let others = Signal::derive(move || {
        let held = scopes.get();
        known.get().into_iter().filter(|scope| !held.contains(scope)).collect()
    });
    let chip = move |scope: String| {
        let label = format!("Remove {scope}");
        let removed = scope.clone();
        view! {
            <span class="chip mono">
                {scope}
                <IconButton
                    icon=Icon::CLOSE
                    label
                    on_click=move |_| on_remove.run(removed.clone())
                />
            </span>
        }
    };
    view! {
        <div class="chips">
            {live(move || scopes.get().into_iter().map(chip).collect_view())}
            {children.map(|more| more())}
            <form
                class="chip-input"
                on:submit=move |event| {
                    event.prevent_default();
                    add()
                }
            >
                <TextField
                    label="Add a scope"
                    hide_label=true
                    placeholder="add a scope"
                    value=typed
                    on_input=super::bind(typed)
                    suggestions=others
                />
                <IconButton icon=Icon::PLUS label="Grant" on_click=move |_| add() />
            </form>
        </div>
        {live(move || fault.read().as_ref().map(problem))}
    }
}
