//! The form for a test: its name, and what it expects or forbids.

use leptos::prelude::*;
use toolgate::explain::rule::subject;
use toolgate::problem::Problem;
use toolgate::verdict::Verdict;
use toolgate::workspace::{Check, Never, Test};

use super::Editing;
use crate::browser;
use crate::components::constraints::{Conditions, ConstraintsEditor};
use crate::components::{
    Button, Choice, Select, Submit, TextField, VerdictChoice, bind, problem, prose,
};
use crate::store::store;

/// Fields, and how to read what they say.
type Part = (AnyView, Box<dyn Fn() -> Result<Check, Problem>>);

/// With no saved test, it makes a `never` test.
#[component]
pub fn TestEditor(saved: Option<Test>, editing: Editing) -> impl IntoView {
    let (store, refused) = (store(), RwSignal::new(None::<Problem>));
    let name = RwSignal::new(saved.as_ref().map(|test| test.name.clone()).unwrap_or_default());
    let (fields, read): Part = match saved.clone().map(|test| test.check) {
        Some(Check::Call { call, expect }) => {
            let expect = RwSignal::new(expect);
            let choice = view! { <VerdictChoice label="Expect" value=expect on_change=move |it: Verdict| expect.set(it) /> };
            (
                choice.into_any(),
                Box::new(move || Ok(Check::Call { call: call.clone(), expect: expect.get() })),
            )
        }
        Some(goal @ Check::Goal(_)) => (().into_any(), Box::new(move || Ok(goal.clone()))),
        Some(Check::Never(never)) => never_fields(never),
        None => never_fields(Never {
            agent: None,
            server: None,
            tool: String::new(),
            constraints: Vec::new(),
        }),
    };
    let close = move || {
        browser::focus("h1");
        editing.set(None);
    };
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let result = store.try_edit("Save a test", |workspace| {
            let check = untrack(&read)?;
            let name = match (name.get_untracked().trim(), &check) {
                ("", Check::Never(never)) => {
                    format!("Never {}", subject(&never.as_rule())).replace('`', "")
                }
                ("", _) => return Err(Problem::new("the test needs a name")),
                (name, _) => name.to_owned(),
            };
            match workspace.tests.iter_mut().find(|test| Some(&**test) == saved.as_ref()) {
                Some(test) => *test = Test { name, check },
                None => workspace.tests.push(Test { name, check }),
            }
            Ok(())
        });
        result.map_or_else(|problem| refused.set(Some(problem)), |()| close());
    };
    browser::focus(".test-editor input");
    view! {
        <form
            class="card editor stack test-editor"
            aria-label="Test editor"
            on:submit=save
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close()
                }
            }
        >
            {fields}
            <TextField label="Name" prose=true value=name on_input=bind(name) />
            {move || refused.read().as_ref().map(problem)}
            <div class="row">
                <Submit label="Save the test" />
                <Button label="Cancel" kind="quiet" on_click=move |_| close() />
            </div>
        </form>
    }
}

fn never_fields(never: Never) -> Part {
    let store = store();
    let [tool, server, agent] = [Some(never.tool), never.server, never.agent]
        .map(|it| RwSignal::new(it.unwrap_or_default()));
    let conditions = RwSignal::new(Conditions::of(&never.constraints));
    let given = |text: RwSignal<String>| {
        Some(text.read().trim().to_owned()).filter(|text| !text.is_empty())
    };
    let arguments = Memo::new(move |_| {
        store
            .evaluator
            .get()
            .catalog
            .arguments_of(given(server).as_deref(), &given(tool).unwrap_or_default())
    });
    let read = move || {
        let tool = given(tool).ok_or_else(|| {
            Problem::new("the test needs a tool").help("give its name, or `*` for all")
        })?;
        let agent = Some(agent.get()).filter(|agent| !agent.is_empty());
        Ok(Never {
            agent,
            server: given(server),
            tool,
            constraints: conditions.read().read(&arguments.read())?,
        })
    };
    let tools = Signal::derive(move || {
        store
            .evaluator
            .get()
            .catalog
            .entries()
            .iter()
            .map(|entry| entry.tool.name.clone())
            .collect()
    });
    let agents = Signal::derive(move || {
        let agents = store
            .with(|it| it.agents.iter().map(|agent| Choice::plain(&agent.id)).collect::<Vec<_>>());
        std::iter::once(Choice::new("", "all agents")).chain(agents).collect()
    });
    let reading = move || {
        let never: Never = read().ok()?;
        Some(view! {
            <div class="reading" role="status" aria-label="The test reads">
                <p>"Never runs unasked: "{prose(&subject(&never.as_rule()))}</p>
                <p class="hint">
                    {(!never.constraints.is_empty())
                        .then_some(
                            "A call in which such an argument is missing or unreadable counts too.",
                        )}
                </p>
            </div>
        })
    };
    let fields = view! {
        <h2>"Calls that must never run unasked"</h2>
        <div class="never-fields">
            <TextField
                label="Tool"
                placeholder="a name, or *"
                value=tool
                on_input=bind(tool)
                suggestions=tools
            />
            <Select label="Agent" choices=agents value=agent on_change=bind(agent) />
            <TextField label="Server" placeholder="any" value=server on_input=bind(server) />
        </div>
        <ConstraintsEditor conditions arguments />
        {reading}
    };
    (fields.into_any(), Box::new(move || read().map(Check::Never)))
}
