//! The scope hierarchy: which scopes imply which others.

use leptos::prelude::*;
use toolgate::gate::catalog::scopes::read_one;
use toolgate::workspace::Workspace;

use super::CatalogSaver;
use crate::components::{Form, Icon, IconButton, ScopeChip, TextField, bind, live, scope_names};
use crate::store::store;

#[component]
pub fn Hierarchy() -> impl IntoView {
    let store = store();
    let (broad, narrow) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let saver = expect_context::<CatalogSaver>();
    let add = move || {
        let change = |workspace: &mut Workspace| {
            let known = workspace.known_scopes();
            let scope = read_one(&broad.read_untracked(), &known)?;
            let implied = read_one(&narrow.read_untracked(), &known)?;
            let all = workspace.scope_implies.entry(scope).or_default();
            all.extend(Some(implied).filter(|implied| !all.contains(implied)));
            Ok(())
        };
        let clear = move || [broad, narrow].iter().for_each(|text| text.set(String::new()));
        saver.save("Make one scope imply another", change, clear)
    };
    let edge = move |scope: &String, implied: &String| {
        let label = format!("Stop {scope} implying {implied}");
        let chips = view! {
            <ScopeChip scope=scope.clone() />
            " implies "
            <ScopeChip scope=implied.clone() />
        };
        let (scope, implied) = (scope.clone(), implied.clone());
        let remove = move |_| {
            store.edit("Stop one scope implying another", |workspace| {
                workspace.scope_implies.entry(scope.clone()).or_default().retain(|s| *s != implied);
                workspace.scope_implies.retain(|_, all| !all.is_empty());
            });
        };
        view! { <li class="row">{chips}<IconButton icon=Icon::CLOSE label on_click=remove /></li> }
    };
    let edges = move || {
        let implies = store.with(|workspace| workspace.scope_implies.clone());
        implies
            .iter()
            .flat_map(|(scope, all)| all.iter().map(move |to| edge(scope, to)))
            .collect_view()
    };
    let known = scope_names();
    view! {
        <section class="card stack" aria-label="Scope hierarchy">
            <h2>"Scope hierarchy"</h2>
            <p class="hint">
                "List the scopes that include other scopes, such as files:write and files:read. A * in a scope is not a wildcard."
            </p>
            <ul class="stack tight">{live(edges)}</ul>
            <Form class="row bottom" submit="Add" on_submit=add>
                <TextField label="This scope" value=broad on_input=bind(broad) suggestions=known />
                <TextField
                    label="Also grants"
                    value=narrow
                    on_input=bind(narrow)
                    suggestions=known
                />
            </Form>
        </section>
    }
}
