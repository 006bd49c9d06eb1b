//! Imports a server's `tools/list` result into the catalog.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};

use super::{Server, Tool};
use crate::base::{Problem, json, limits, text};

/// The tools from one or more pages of a `tools/list` result. They have no scope yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub tools: Vec<Tool>,
    pages: usize,
    pages_with_cursor: usize,
}

/// How a server's tools differ from those that the catalog had.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct ToolChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Each tool with the values of its definition that differ.
    pub changed: Vec<(String, Vec<Difference>)>,
}

/// One value of a tool's definition, before and after an import. `None` means that it is absent.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    /// The keys that lead to the value, as in `inputSchema.properties.path.type`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

impl Listing {
    /// Parses a JSON-RPC response, its `result`, or a bare list of tools. Several pages may be
    /// given, in a list or one after another.
    pub fn read(source: &str) -> Result<Self, Problem> {
        let mut listing = Self::default();
        text::check_size(source.len())?;
        json::check_bounds(source, limits::JSON_VALUES)?;
        let source = source.trim_start_matches('\u{feff}');
        let pages: Result<Vec<&RawValue>, _> = Deserializer::from_str(source).into_iter().collect();
        match pages {
            Ok(pages) if pages.len() > 1 => {
                pages.iter().try_for_each(|page| listing.add(&json::parse(page.get())?))?;
            }
            _ => listing.add(&json::parse(source)?)?,
        }
        listing.drop_repeats()?;
        Ok(listing)
    }

    /// Whether a text seems to be a list of tools, even an invalid one, and not another kind of
    /// file.
    pub fn resembles(source: &str) -> bool {
        let source = source.trim_start_matches('\u{feff}');
        let is_bounded = json::check_bounds(source, limits::JSON_VALUES).is_ok();
        match Deserializer::from_str(source).into_iter::<Value>().take(is_bounded.into()).next() {
            Some(Ok(Value::Array(items))) => {
                items.iter().any(|i| is_page(i) || i.get("name").is_some())
            }
            Some(Ok(first)) => {
                is_page(&first)
                    && ["version", "permissions"].iter().all(|key| first.get(key).is_none())
            }
            _ => source.contains("\"inputSchema\"") && !source.contains("\"required_scope\""),
        }
    }

    /// Whether the last page is missing. Only the last page has no `nextCursor`.
    pub fn is_incomplete(&self) -> bool {
        self.pages > 0 && self.pages == self.pages_with_cursor
    }

    /// Joins the files that are pages of the same server's listing. Takes and returns pairs of a
    /// file name and its text.
    ///
    /// A file without a cursor is the last page of a server. A file with a cursor joins the server
    /// whose file name shares the longest prefix with its own.
    pub fn by_server(files: Vec<(String, String)>) -> Vec<(String, String)> {
        let has_cursor = |text: &str| Self::read(text).is_ok_and(|it| it.is_incomplete());
        let (pages, mut servers): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| has_cursor(&it.1));
        for (name, page) in pages.into_iter().rev() {
            let shared =
                |other: &str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
            match servers.iter_mut().max_by_key(|(other, _)| shared(other)) {
                Some((_, text)) => text.insert_str(0, &(page + "\n")),
                None => servers.push((name, page)),
            }
        }
        servers
    }

    fn add(&mut self, document: &Value) -> Result<(), Problem> {
        if let Some(error) = document.get("error") {
            let said = error.get("message").unwrap_or(error).to_string();
            let said = text::shorten(&said, 200);
            return Err(Problem::new(format!(
                "the server answered with the error {said} instead of a list of tools"
            ))
            .help("fix that error, then request `tools/list` again"));
        }
        let result = document.get("result").unwrap_or(document);
        let tools = match result {
            Value::Array(pages) if pages.first().is_some_and(is_page) => {
                return pages.iter().try_for_each(|page| self.add(page));
            }
            Value::Array(tools) => tools,
            _ => result.get("tools").and_then(Value::as_array).ok_or_else(|| {
                Problem::new("this JSON has no `tools` list")
                    .help("use the result of the server's `tools/list` request")
            })?,
        };
        self.pages += 1;
        self.pages_with_cursor +=
            usize::from(result.get("nextCursor").is_some_and(Value::is_string));
        for (i, tool) in tools.iter().enumerate() {
            self.tools.push(read_tool(tool).map_err(|problem| problem.at(format!("tools[{i}]")))?);
        }
        Ok(())
    }

    /// Removes identical duplicates, and fails if two different tools have the same name.
    fn drop_repeats(&mut self) -> Result<(), Problem> {
        let mut seen: HashMap<&str, &Tool> = HashMap::new();
        if let Some(tool) =
            self.tools.iter().find(|t| seen.insert(&t.name, t).is_some_and(|o| o != *t))
        {
            return Err(Problem::new(format!("two different tools are named `{}`", tool.name))
                .help("remove or rename one of them"));
        }
        let mut names = HashSet::new();
        self.tools.retain(|tool| names.insert(tool.name.clone()));
        Ok(())
    }

    /// Builds the server from these tools. A tool that `old` has keeps its scope and rate limit,
    /// and a new tool gets `scope`. An incomplete listing removes no tools.
    pub fn merge(&self, name: &str, old: Option<&Server>, scope: &str) -> (Server, ToolChanges) {
        let old_tools = old.map_or(&[][..], |server| &server.tools);
        let mut left: HashMap<&str, &Tool> = old_tools.iter().map(|t| (&*t.name, t)).collect();
        let mut changes = ToolChanges::default();
        let mut tools = self.tools.clone();
        for tool in &mut tools {
            let Some(old) = left.remove(&*tool.name) else {
                scope.clone_into(&mut tool.required_scope);
                changes.added.push(tool.name.clone());
                continue;
            };
            tool.required_scope.clone_from(&old.required_scope);
            tool.rate_limit = old.rate_limit;
            let mut found = Vec::new();
            compare(
                "inputSchema".into(),
                Some(&old.input_schema),
                Some(&tool.input_schema),
                &mut found,
            );
            compare_members("", &old.other, &tool.other, &mut found);
            changes.changed.extend((!found.is_empty()).then(|| (tool.name.clone(), found)));
        }
        let unlisted = old_tools.iter().filter(|tool| left.contains_key(&*tool.name));
        if self.is_incomplete() {
            tools.extend(unlisted.cloned());
        } else {
            changes.removed = unlisted.map(|tool| tool.name.clone()).collect();
        }
        (Server { name: name.to_owned(), tools }, changes)
    }
}

/// A scope named for a server, such as `files:use`, in the characters that OAuth allows.
pub fn server_scope(server: &str, action: &str) -> String {
    let allowed = |c: char| if c.is_ascii_graphic() && !matches!(c, '"' | '\\') { c } else { '_' };
    format!("{}:{action}", server.trim().chars().map(allowed).collect::<String>())
}

/// The scope to suggest for a tool when a server's scope is split into `read` and `write`.
pub fn suggested_scope(server: &str, read_only: bool) -> String {
    server_scope(server, if read_only { "read" } else { "write" })
}

fn is_page(value: &Value) -> bool {
    value.is_array()
        || value.get("name").is_none()
            && ["result", "tools", "error"].iter().any(|key| value.get(key).is_some())
}

fn read_tool(definition: &Value) -> Result<Tool, Problem> {
    let mut other: Map<String, Value> = definition.as_object().cloned().ok_or_else(|| {
        Problem::new(format!(
            "a tool must be a JSON object, but this is {}",
            json::type_name(definition)
        ))
    })?;
    let Some(Value::String(name)) = other.shift_remove("name") else {
        return Err(
            Problem::new("the tool has no `name`").help("give each tool a `name` that is text")
        );
    };
    let Some(input_schema @ Value::Object(_)) = other.shift_remove("inputSchema") else {
        return Err(Problem::new(format!("the tool `{name}` has no `inputSchema` object"))
            .help(r#"add one, such as {"type": "object"}"#));
    };
    // A server must not be able to choose its own scope or rate limit.
    other.shift_remove("required_scope");
    other.shift_remove("rate_limit");
    Ok(Tool { name, required_scope: String::new(), rate_limit: None, other, input_schema })
}

/// Adds the innermost values that differ to `found`. A list counts as one value.
fn compare(
    path: String,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut Vec<Difference>,
) {
    match (before, after) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            compare_members(&(path + "."), old, new, found)
        }
        _ if before == after => {}
        _ => found.push(Difference { path, before: before.cloned(), after: after.cloned() }),
    }
}

fn compare_members(
    prefix: &str,
    old: &Map<String, Value>,
    new: &Map<String, Value>,
    found: &mut Vec<Difference>,
) {
    for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
        compare(format!("{prefix}{key}"), old.get(key), new.get(key), found);
    }
}
