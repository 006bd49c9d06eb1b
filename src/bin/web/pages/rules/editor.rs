//! The rule editor. The panel previews each keystroke, but the rule changes only on Save.

use leptos::prelude::*;
use toolgate::base::{Problem, Verdict};
use toolgate::gate::explain::rule::subject;
use toolgate::workspace::Workspace;

use super::editing::RuleEditorState;
use crate::components::constraints::ConstraintsEditor;
use crate::components::{
    Form, TextField, VerdictChoice, agent_field, bind_part, live, prose, server_field, tool_field,
    typed_tool_arguments, verdict_badge,
};
use crate::store::store;
use crate::{browser, route};

#[component]
pub fn RuleEditor() -> impl IntoView {
    let (store, editing) = (store(), expect_context::<RuleEditorState>());
    let tool = bind_part(editing.form, |form| &mut form.tool);
    let server = bind_part(editing.form, |form| &mut form.server);
    let agent = bind_part(editing.form, |form| &mut form.agent);
    let (priority, set_priority) = bind_part(editing.form, |form| &mut form.priority);
    let (note, set_note) = bind_part(editing.form, |form| &mut form.note);
    let named = Memo::new(move |_| (server.0.get(), tool.0.get()));
    let arguments = Memo::new(move |_| {
        named.with(|(server, tools)| typed_tool_arguments(store, server, tools))
    });
    let read = move |workspace: &Workspace| {
        let form = editing.form.get().ok_or_else(|| Problem::new("no rule is being edited"))?;
        form.read(editing.conditions.read().read(&arguments.read())?, workspace)
    };
    let rule = Memo::new(move |_| store.with(read));
    store.preview_edit(move || {
        let saved = store.evaluator.get();
        let unsaved = rule.get().ok().filter(|rule| saved.workspace.rule(rule.id) != Some(rule))?;
        let mut workspace = saved.workspace.clone();
        workspace.put_rule(unsaved);
        Some(workspace)
    });
    let cancel = move |()| {
        let id = editing.rule();
        editing.leave();
        browser::focus(id.map_or("h1".to_owned(), |id| format!("[aria-label='Edit rule {id}']")));
    };
    let save = move || {
        let mut id = 0;
        store.try_edit("Save a rule", |workspace| {
            editing.follow(workspace);
            let rule = read(workspace)?;
            id = rule.id;
            workspace.put_rule(rule);
            Ok(())
        })?;
        editing.form.set(None);
        browser::focus(format!("[aria-label='Edit rule {id}']"));
        route::replace(&route::rule_href(id));
        Ok(())
    };
    let disabled =
        Signal::derive(move || editing.conditions.read().shows_problem(&arguments.read()));
    let verdict =
        Memo::new(move |_| editing.form.read().as_ref().map_or(Verdict::Deny, |form| form.effect));
    let reading = move || {
        let rule = rule.get().ok()?;
        Some(view! {
            <div class="rule-line reading" role="status" aria-label="The rule reads">
                {verdict_badge(rule.effect)}
                <div class="grow">
                    <p>{prose(&subject(&rule))}</p>
                    <p class="hint">
                        {(!rule.constraints.is_empty()).then(|| when_unreadable(rule.effect))}
                    </p>
                </div>
            </div>
        })
    };
    view! {
        <Form
            class="stack rule-editor"
            name="Rule editor"
            submit="Save the rule"
            disabled
            on_submit=save
            on_cancel=cancel
        >
            <div class="rule-fields">
                <VerdictChoice
                    label="Effect"
                    value=verdict
                    on_change=move |effect| {
                        _ = editing.form.write().as_mut().map(|form| form.effect = effect);
                    }
                />
                {tool_field(tool)}
                {agent_field(agent)}
            </div>
            <ConstraintsEditor conditions=editing.conditions arguments />
            <div class="rule-fields more">
                <TextField label="Priority (low runs first)" value=priority on_input=set_priority />
                {server_field(server)}
                <TextField label="Note" prose=true value=note on_input=set_note />
            </div>
            {live(reading)}
        </Form>
    }
}

fn when_unreadable(effect: Verdict) -> &'static str {
    match effect {
        Verdict::Allow => "If an argument is missing or cannot be read, this rule does not match.",
        Verdict::Ask => {
            "If an argument is missing or cannot be read, this rule still asks, unless the later rules or the default mode refuse the call."
        }
        Verdict::Deny => {
            "If an argument is missing or cannot be read, this rule still refuses the call."
        }
    }
}
