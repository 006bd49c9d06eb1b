//! Adding a tool by hand, or changing one.

use leptos::prelude::*;
use serde_json::{Map, Value};
use toolgate::catalog::schema::Validator;
use toolgate::catalog::{RateLimit, Server, Tool};
use toolgate::json;
use toolgate::problem::Problem;
use toolgate::workspace::Workspace;

use super::Editing;
use crate::components::{Dialog, Submit, TextArea, TextField, problem};
use crate::store::store;

const BLANK_SCHEMA: &str = "{\n  \"type\": \"object\",\n  \"properties\": {}\n}";

#[derive(Clone, Default)]
pub struct ToolForm {
    /// The server and the name of the tool that this replaces.
    replaces: Option<(String, String)>,
    server: String,
    name: String,
    scope: String,
    description: String,
    calls: String,
    seconds: String,
    schema: String,
    /// The rest of the definition, as JSON.
    other: String,
}

impl ToolForm {
    pub fn new(server: String) -> Self {
        Self { server, schema: BLANK_SCHEMA.into(), other: "{}".into(), ..Self::default() }
    }

    pub fn of(server: String, tool: &Tool) -> Self {
        let mut other = tool.other.clone();
        other.retain(|key, value| key != "description" || !value.is_string());
        Self {
            replaces: Some((server.clone(), tool.name.clone())),
            server,
            name: tool.name.clone(),
            scope: tool.required_scope.clone(),
            description: tool.description().to_owned(),
            calls: tool.rate_limit.map(|limit| limit.calls.to_string()).unwrap_or_default(),
            seconds: tool.rate_limit.map(|limit| limit.seconds.to_string()).unwrap_or_default(),
            schema: json::printable(&json::pretty(&tool.input_schema)),
            other: json::printable(&json::pretty(&other)),
        }
    }

    fn read(&self) -> Result<Tool, Problem> {
        let input_schema = json::parse(&self.schema).map_err(|p| p.at("Input schema"))?;
        Validator::compile(&input_schema)
            .map_err(|cause| Problem::new(format!("the schema cannot be used, as {cause}")))?;
        let mut other: Map<String, Value> =
            json::read(&self.other).map_err(|p| p.at("Other fields"))?;
        if !self.description.is_empty() {
            other.insert("description".into(), self.description.as_str().into());
        }
        let rate_limit = match (self.calls.trim(), self.seconds.trim()) {
            ("", "") => None,
            (calls, seconds) => {
                let numbers = calls.parse().ok().zip(seconds.parse().ok());
                let (calls, seconds) = numbers.ok_or_else(|| {
                    Problem::new(
                        "a rate limit needs a whole number of calls, and of seconds above 0",
                    )
                })?;
                Some(RateLimit { calls, seconds })
            }
        };
        let (name, required_scope) = (self.name.trim().to_owned(), self.scope.trim().to_owned());
        Ok(Tool { name, required_scope, rate_limit, other, input_schema })
    }

    fn apply(&self, workspace: &mut Workspace) -> Result<(), Problem> {
        let (tool, name) = (self.read()?, self.server.trim());
        if let Some((_, old)) =
            self.replaces.as_ref().filter(|(server, old)| server == name && *old != tool.name)
        {
            workspace.rename_tool(name, old, &tool.name);
        }
        let mut place = usize::MAX;
        if let Some((old_server, old_name)) = &self.replaces
            && let Some(server) = workspace.servers.iter_mut().find(|s| s.name == *old_server)
            && let Some(old_place) = server.tools.iter().position(|tool| tool.name == *old_name)
        {
            server.tools.remove(old_place);
            place = old_place;
        }
        match workspace.servers.iter_mut().find(|server| server.name == name) {
            Some(server) => server.tools.insert(place.min(server.tools.len()), tool),
            None => workspace.servers.push(Server { name: name.to_owned(), tools: vec![tool] }),
        }
        Ok(())
    }
}

#[component]
pub fn ToolEditor(form: ToolForm, editing: Editing) -> impl IntoView {
    let store = store();
    let title = if form.replaces.is_some() { "Edit a tool" } else { "Add a tool" };
    let (form, fault) = (RwSignal::new(form), RwSignal::new(None::<Problem>));
    let text = move |part: fn(&mut ToolForm) -> &mut String| {
        let value = Signal::derive(move || part(&mut form.get()).clone());
        (value, Callback::new(move |text| *part(&mut form.write()) = text))
    };
    let line = move |label: &'static str, placeholder: &'static str, part| {
        let (value, on_input) = text(part);
        view! { <TextField label placeholder value on_input /> }
    };
    let block = move |label: &'static str, rows: u32, part| {
        let (value, on_input) = text(part);
        view! { <TextArea label rows value on_input /> }
    };
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        match store.try_edit(title, |workspace| form.read_untracked().apply(workspace)) {
            Ok(()) => editing.set(None),
            Err(problem) => fault.set(Some(problem)),
        }
    };
    view! {
        <Dialog title on_close=move |()| editing.set(None)>
            <form class="stack" on:submit=save>
                <div class="pair">
                    {line("Name", "create_invoice", |form| &mut form.name)}
                    {line("Server", "my-server", |form| &mut form.server)}
                </div>
                {line("Required scope", "invoices:write", |form| &mut form.scope)}
                <div class="pair">
                    {line("Rate limit: calls", "no limit", |form| &mut form.calls)}
                    {line("In how many seconds", "", |form| &mut form.seconds)}
                </div>
                {block("Description", 2, |form| &mut form.description)}
                {block("Input schema", 8, |form| &mut form.schema)}
                {block("Other fields, such as annotations", 3, |form| &mut form.other)}
                {move || fault.read().as_ref().map(problem)}
                <div class="row">
                    <Submit label="Save the tool" />
                </div>
            </form>
        </Dialog>
    }
}
