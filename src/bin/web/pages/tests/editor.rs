//! The form for a test: its name, and what it expects or forbids.

use leptos::prelude::*;
use toolgate::base::Verdict;
use toolgate::gate::catalog::schema::Field;
use toolgate::gate::explain::rule::subject;
use toolgate::workspace::Check;

use super::editing::TestEditorState;
use crate::browser;
use crate::components::constraints::ConstraintsEditor;
use crate::components::{
    Checkbox, Form, TextField, VerdictChoice, agent_field, bind_part, hint, live, prose,
    server_field, tool_field, typed_tool_arguments,
};
use crate::store::store;

#[component]
pub fn TestEditor() -> impl IntoView {
    let (store, editing) = (store(), expect_context::<TestEditorState>());
    let TestEditorState { form, conditions, .. } = editing;
    let saved = Memo::new(move |_| form.get()?.saved);
    let arguments = Signal::derive(move || {
        let Some(form) = form.get() else { return Vec::new() };
        typed_tool_arguments(store, &form.server, &form.tool)
    });
    let save = move || {
        let Some(typed) = form.get_untracked() else { return Ok(()) };
        let (conditions, arguments) = (conditions.get_untracked(), arguments.get_untracked());
        store.try_edit("Save a test", |it| typed.save(&conditions, &arguments, &mut it.tests))?;
        form.set(None);
        browser::focus("h1");
        Ok(())
    };
    let cancel = move |()| {
        editing.leave();
        browser::focus("h1");
    };
    let expect = Signal::derive(move || form.get().map_or(Verdict::Deny, |form| form.expect));
    let set_expect = move |verdict| _ = form.write().as_mut().map(|form| form.expect = verdict);
    let fields = move || match saved.get().map(|test| test.check) {
        Some(Check::Call { .. }) => {
            view! { <VerdictChoice label="Expect" value=expect on_change=set_expect /> }.into_any()
        }
        Some(Check::Goal(_)) => ().into_any(),
        Some(Check::Never(_)) | None => never_fields(editing, arguments),
    };
    let (name, set_name) = bind_part(form, |form| &mut form.name);
    let disabled = Signal::derive(move || conditions.read().shows_problem(&arguments.read()));
    view! {
        <Form
            class="card editor stack test-editor"
            name="Test editor"
            submit="Save the test"
            disabled
            on_submit=save
            on_cancel=cancel
        >
            {live(fields)}
            <TextField label="Name" prose=true value=name on_input=set_name />
        </Form>
    }
}

fn never_fields(editing: TestEditorState, arguments: Signal<Vec<Field>>) -> AnyView {
    let tool = bind_part(editing.form, |form| &mut form.tool);
    let server = bind_part(editing.form, |form| &mut form.server);
    let agent = bind_part(editing.form, |form| &mut form.agent);
    let form = editing.form;
    let must_refuse = Signal::derive(move || form.get().is_some_and(|form| form.must_refuse));
    let set_must_refuse = move |must| _ = form.write().as_mut().map(|form| form.must_refuse = must);
    let reading = move || {
        let test = editing.form.get()?.read(&editing.conditions.read(), &arguments.read()).ok()?;
        let Check::Never(never) = test.check else { return None };
        let demand =
            if never.must_refuse { "Always refused: " } else { "Never runs without a prompt: " };
        let unreadable =
            "The test also covers calls in which that argument is missing or cannot be read.";
        Some(view! {
            <div class="reading" role="status" aria-label="The test reads">
                <p>{demand}{prose(&subject(&never.as_rule()))}</p>
                {(!never.constraints.is_empty()).then(|| hint(unreadable))}
            </div>
        })
    };
    view! {
        <h2>"Calls that must never run without a prompt"</h2>
        <div class="never-fields">
            {tool_field(tool)} {agent_field(agent)} {server_field(server)}
        </div>
        <ConstraintsEditor conditions=editing.conditions arguments />
        <Checkbox
            label="They must be refused, so a prompt also fails the test"
            value=must_refuse
            on_change=set_must_refuse
        />
        {live(reading)}
    }
    .into_any()
}
