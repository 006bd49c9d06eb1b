//! One server's tools, with scopes assigned in bulk.

use std::collections::BTreeSet;

use leptos::prelude::*;
use toolgate::analysis::guided::propose_read_only;
use toolgate::base::text;
use toolgate::gate::catalog::import::suggested_scope;
use toolgate::gate::catalog::{Tool, full_name, scopes};
use toolgate::workspace::Workspace;

use super::tool::ToolRow;
use super::{CatalogSaver, OpenToolForm};
use crate::components::{
    Button, Checkbox, Dialog, Form, Icon, IconButton, Note, Pager, ScopeChip, Show, TextField,
    bind, code, hint, live, scope_names,
};
use crate::store::{ToolImport, store};

fn tools_mut<'a>(workspace: &'a mut Workspace, server: &str) -> Vec<&'a mut Tool> {
    workspace.servers.iter_mut().filter(|s| s.name == server).flat_map(|s| &mut s.tools).collect()
}

#[component]
pub fn ServerCard(name: String, editing: OpenToolForm) -> impl IntoView {
    let (store, tool_import) = (store(), expect_context::<ToolImport>());
    let (heading, shown) = (code(&name), text::visible(&name));
    let name = StoredValue::new(name);
    let tools = Memo::new(move |_| {
        let own = |w: &Workspace| w.servers.iter().find(|s| s.name == *name.read_value()).cloned();
        store.with(own).map(|server| server.tools).unwrap_or_default()
    });
    let pager = Pager::new(50, move || tools.read().len());
    pager.follow_route(move |target| {
        tools.read_untracked().iter().position(|t| full_name(&name.read_value(), &t.name) == target)
    });
    let selected = RwSignal::new(BTreeSet::<String>::new());
    let all_selected = Signal::derive(move || {
        !tools.read().is_empty() && tools.read().iter().all(|t| selected.read().contains(&t.name))
    });
    let select_all = move |on: bool| {
        selected.set(tools.get_untracked().into_iter().filter(|_| on).map(|t| t.name).collect());
    };
    let scope = RwSignal::new(String::new());
    let saver = expect_context::<CatalogSaver>();
    let assign = move || {
        let change = |workspace: &mut Workspace| {
            let scope = scopes::read_one(&scope.read_untracked(), &workspace.known_scopes())?;
            for tool in tools_mut(workspace, &name.read_value()) {
                if selected.read_untracked().contains(&tool.name) {
                    tool.required_scope.clone_from(&scope);
                }
            }
            Ok(())
        };
        saver.save("Assign a scope", change, move || selected.write().clear())
    };
    let delete = move |_| {
        let name = name.get_value();
        let done = format!("Deleted the server {}", text::visible(&name));
        store.edit_and_say(&done, |workspace| workspace.servers.retain(|s| s.name != name));
    };
    let reviewing = RwSignal::new(false);
    let known = scope_names();
    let submit =
        Signal::derive(move || format!("Assign to {}", text::count(selected.read().len(), "tool")));
    view! {
        <section class="card list" aria-label=format!("Server {shown}")>
            <div class="row spread list-head">
                <div class="row">
                    <Checkbox
                        label=format!("Select every tool of {shown}")
                        hide_label=true
                        value=all_selected
                        on_change=select_all
                    />
                    <h2>
                        {heading}
                        <span class="muted">
                            " "{live(move || text::count(tools.read().len(), "tool"))}
                        </span>
                    </h2>
                </div>
                <div class="row tight">
                    <Button
                        label="Split read and write"
                        kind="quiet"
                        on_click=move |_| reviewing.set(true)
                    />
                    <Button
                        label="Import again"
                        kind="quiet"
                        on_click=move |_| tool_import.start(&name.read_value())
                    />
                    <IconButton
                        icon=Icon::DELETE
                        label=format!("Delete the server {shown}")
                        on_click=delete
                    />
                </div>
            </div>
            <Show when=move || !selected.read().is_empty()>
                <Form class="row bottom list-head" submit on_submit=assign>
                    <TextField
                        label="Scope for the selected tools"
                        value=scope
                        on_input=bind(scope)
                        suggestions=known
                    />
                </Form>
            </Show>
            {live(move || {
                let row = |tool: &Tool| {
                    view! { <ToolRow server=name.get_value() tool=tool.clone() selected editing /> }
                };
                pager.of(tools.read().iter()).map(row).collect_view()
            })}
            {pager.controls()}
            <Show when=move || reviewing.get()>
                <SplitDialog server=name.get_value() tools=tools.get_untracked() reviewing />
            </Show>
        </section>
    }
}

/// Proposes a read or a write scope for each tool, based on its annotations and name, for the
/// visitor to review.
#[component]
fn SplitDialog(server: String, tools: Vec<Tool>, reviewing: RwSignal<bool>) -> impl IntoView {
    let (store, saver) = (store(), expect_context::<CatalogSaver>());
    let guessed = tools.iter().filter(|tool| propose_read_only(tool)).map(|tool| tool.name.clone());
    let read_only = RwSignal::new(guessed.collect::<BTreeSet<_>>());
    let server = StoredValue::new(server);
    let scope =
        move |tool: &str| suggested_scope(&server.read_value(), read_only.read().contains(tool));
    let row = move |tool: Tool| {
        let name = StoredValue::new(tool.name.clone());
        let mark = move |on: bool| {
            read_only.update(|all| {
                _ = if on { all.insert(name.get_value()) } else { all.remove(&name.get_value()) }
            });
        };
        let value = Signal::derive(move || read_only.read().contains(&*name.read_value()));
        view! {
            <li class="row spread mono">
                <Checkbox label=tool.name value on_change=mark />
                {live(move || view! { <ScopeChip scope=scope(&name.read_value()) /> })}
            </li>
        }
    };
    let apply = move |_| {
        let change = |workspace: &mut Workspace| {
            for tool in tools_mut(workspace, &server.read_value()) {
                tool.required_scope = scope(&tool.name);
            }
            Ok(())
        };
        let saved =
            saver.save("Split read and write", change, move || _ = reviewing.try_set(false));
        saved.unwrap_or_else(|problem| store.say(format!("Nothing was changed: {problem}.")));
    };
    view! {
        <Dialog title="Split read and write" on_close=move |()| reviewing.set(false)>
            <Note>
                "The ticked tools seem to be read-only, based on their names and on what the server claims. Some such tools still write files, so check each one."
            </Note>
            <ul class="stack tight">{tools.into_iter().map(row).collect_view()}</ul>
            {hint("Agents cannot call these tools until you grant them the new scopes.")}
            <div class="row">
                <Button label="Apply these scopes" kind="primary" on_click=apply />
            </div>
        </Dialog>
    }
}
