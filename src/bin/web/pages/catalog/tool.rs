//! One tool in the catalog.

use std::collections::BTreeSet;

use leptos::prelude::*;
use toolgate::base::{json, text};
use toolgate::gate::catalog::{Tool, full_name};

use super::OpenToolForm;
use super::tool_editor::ToolForm;
use crate::browser;
use crate::components::{Checkbox, Icon, IconButton, ScopeChip, code, code_block, live};
use crate::store::store;

#[component]
pub fn ToolRow(
    server: String,
    tool: Tool,
    selected: RwSignal<BTreeSet<String>>,
    editing: OpenToolForm,
) -> impl IntoView {
    let store = store();
    let shown = text::visible(&tool.name);
    let full = StoredValue::new(full_name(&server, &tool.name));
    let description = text::visible(&text::shorten(&tool.description().replace('\n', " "), 400));
    let limit = tool.rate_limit.map(|limit| {
        format!("{} in {} s", text::count(limit.calls as usize, "call"), limit.seconds)
    });
    let tags = [claim(&tool).to_owned()].into_iter().chain(limit);
    let tags = tags.map(|tag| view! { <span class="tag">{tag}</span> }).collect_view();
    let (name, scope) = (code(&tool.name), tool.required_scope.clone());
    let (server, tool) = (StoredValue::new(server), StoredValue::new(tool));
    let is_selected = Signal::derive(move || selected.read().contains(&tool.read_value().name));
    let select = move |on: bool| {
        let name = tool.read_value().name.clone();
        selected.update(|all| _ = if on { all.insert(name) } else { all.remove(&name) });
    };
    let try_it = move |_| {
        store.choose_tool(&full.get_value());
        browser::focus("#verdict");
    };
    let edit =
        move |_| editing.set(Some(ToolForm::replacing(server.get_value(), &tool.read_value())));
    let delete = move |_| {
        let (server, name) = (server.get_value(), tool.read_value().name.clone());
        store.edit_and_say(&format!("Deleted {}", text::visible(&name)), |workspace| {
            let own = workspace.servers.iter_mut().filter(|s| s.name == server);
            own.for_each(|server| server.tools.retain(|tool| tool.name != name));
        });
    };
    let is_open = RwSignal::new(false);
    let toggled = move |event: leptos::ev::Event| {
        is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    };
    view! {
        <div
            class="tool"
            role="group"
            aria-label=format!("Tool {shown}")
            class:target=move || store.is_target(&full.read_value())
            tabindex="-1"
        >
            <Checkbox
                label=format!("Select {shown}")
                hide_label=true
                value=is_selected
                on_change=select
            />
            <details class="grow" prop:open=is_open on:toggle=toggled>
                <summary>
                    <span class="row">{name}{tags}</span>
                    <span class="hint">{description}</span>
                </summary>
                {live(move || {
                    is_open
                        .get()
                        .then(|| code_block("Definition", &json::pretty(&*tool.read_value())))
                })}
            </details>
            <ScopeChip scope />
            <div class="rule-actions">
                <IconButton icon=Icon::PLAY label=format!("Try {shown}") on_click=try_it />
                <IconButton icon=Icon::EDIT label=format!("Edit {shown}") on_click=edit />
                <IconButton icon=Icon::DELETE label=format!("Delete {shown}") on_click=delete />
            </div>
        </div>
    }
}

/// Summarises a tool's annotations. They are the server's own claims, and are not verified.
fn claim(tool: &Tool) -> &'static str {
    match (tool.claims_read_only(), tool.hint("destructiveHint")) {
        (true, _) => "claims to be read-only",
        (false, Some(true)) => "destructive",
        (false, Some(false)) => "changes state",
        (false, None) => "may be destructive",
    }
}
