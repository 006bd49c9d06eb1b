//! Adding a tool by hand, or changing one.

use leptos::prelude::*;
use serde_json::{Map, Value};
use toolgate::base::{Problem, json};
use toolgate::gate::catalog::schema::Validator;
use toolgate::gate::catalog::{RateLimit, Server, Tool, full_name, scopes};
use toolgate::workspace::Workspace;

use super::{CatalogSaver, OpenToolForm};
use crate::components::{Dialog, Form, TextArea, TextField};
use crate::store::store;
use crate::{browser, route};

const BLANK_SCHEMA: &str = "{\n  \"type\": \"object\",\n  \"properties\": {}\n}";

#[derive(Clone, Default, PartialEq)]
pub struct ToolForm {
    /// The saved tool that this replaces, as it was when the editor opened.
    replaces: Option<Box<Self>>,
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

    pub fn replacing(server: String, tool: &Tool) -> Self {
        let saved = Self::of(server, tool);
        Self { replaces: Some(Box::new(saved.clone())), ..saved }
    }

    fn of(server: String, tool: &Tool) -> Self {
        let mut other = tool.other.clone();
        other.retain(|key, value| key != "description" || !value.is_string());
        Self {
            replaces: None,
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

    fn read(&self, workspace: &Workspace) -> Result<Tool, Problem> {
        let required_scope = scopes::read_one(&self.scope, &workspace.known_scopes())?;
        let input_schema = json::parse(&self.schema).map_err(|p| p.at("Input schema"))?;
        Validator::compile(&input_schema)
            .map_err(|cause| Problem::new(format!("the schema cannot be used, because {cause}")))?;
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
                        "a rate limit needs a whole number of calls, and a whole number of seconds above 0",
                    )
                })?;
                Some(RateLimit { calls, seconds })
            }
        };
        Ok(Tool {
            name: self.name.trim().to_owned(),
            required_scope,
            rate_limit,
            other,
            input_schema,
        })
    }

    fn texts(&mut self) -> [&mut String; 6] {
        let Self { scope, description, calls, seconds, schema, other, .. } = self;
        [scope, description, calls, seconds, schema, other]
    }

    /// A three-way merge: each field that still equals `was` takes its value from `saved`. This
    /// keeps another tab's changes to the fields that the visitor did not edit.
    fn follow(&mut self, mut was: Self, mut saved: Self) {
        for ((typed, was), saved) in self.texts().into_iter().zip(was.texts()).zip(saved.texts()) {
            if typed == was {
                typed.clone_from(saved);
            }
        }
    }

    fn is_untouched(&self) -> bool {
        let start = self.replaces.as_deref().cloned().unwrap_or(Self::new(self.server.clone()));
        start == Self { replaces: None, ..self.clone() }
    }

    fn apply(mut self, workspace: &mut Workspace) -> Result<(), Problem> {
        let (server_name, was) = (self.server.trim().to_owned(), self.replaces.take());
        let place = was.as_ref().and_then(|was| {
            let server = workspace.servers.iter().position(|it| it.name == was.server)?;
            let tools = &workspace.servers.get(server)?.tools;
            let at = tools.iter().position(|tool| tool.name == was.name)?;
            self.follow(Self::clone(was), Self::of(was.server.clone(), tools.get(at)?));
            Some((server, at))
        });
        if let Some(was) = was.as_ref().filter(|_| place.is_none()) {
            return Err(Problem::new(format!(
                "`{}` was renamed or deleted while this editor was open",
                was.name
            ))
            .help("copy what you typed, and open the tool again"));
        }
        let tool = self.read(workspace)?;
        if let Some(was) = was.filter(|was| was.server != server_name || was.name != tool.name) {
            workspace.rename_tool((&was.server, &was.name), (&server_name, &tool.name));
        }
        if let Some((server, at)) = place {
            workspace.servers.get_mut(server).map(|server| server.tools.remove(at));
        }
        let server = workspace.servers.iter().find(|server| server.name == server_name);
        let mut tools = server.map(|server| server.tools.clone()).unwrap_or_default();
        tools.insert(place.map_or(usize::MAX, |(_, at)| at).min(tools.len()), tool);
        workspace.put_server(Server { name: server_name, tools });
        Ok(())
    }
}

#[component]
pub fn ToolEditor(form: ToolForm, editing: OpenToolForm) -> impl IntoView {
    let store = store();
    let title = if form.replaces.is_some() { "Edit a tool" } else { "Add a tool" };
    let form = RwSignal::new(form);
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
    let saver = expect_context::<CatalogSaver>();
    let save = move || {
        let typed = form.get_untracked();
        let place =
            route::href(super::PAGE.slug, &full_name(typed.server.trim(), typed.name.trim()));
        let on_saved = move || {
            editing.set(None);
            route::replace(&place);
            // The address does not change if it already points at this tool.
            browser::focus("main .target");
        };
        saver.save(title, |it| typed.apply(it), on_saved)
    };
    let guard = browser::ask_before_leaving(move || !form.read().is_untouched());
    on_cleanup(move || guard.remove());
    let leave = move |()| {
        let left = form.get_untracked();
        editing.set(None);
        if !left.is_untouched() {
            store.say_unsaved(super::PAGE.slug, move || editing.set(Some(left.clone())));
        }
    };
    view! {
        <Dialog title on_close=leave>
            <Form submit="Save the tool" on_submit=save>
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
            </Form>
        </Dialog>
    }
}
