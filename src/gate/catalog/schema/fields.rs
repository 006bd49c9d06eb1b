//! A schema read as a list of arguments, for forms, suggestions and sample values.

use serde_json::{Map, Value, json};

use crate::base::{Problem, json};

/// Schemas can be recursive, so each walk over one stops after this many subschemas.
const VISITS: usize = 2_000;
const DEPTH: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Number,
    Integer,
    Text,
    Boolean,
    Object,
    List,
}

/// One argument of a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The argument's key. In the result of [`argument_paths`], it is a path such as
    /// `files[].path`.
    pub name: String,
    /// The types that the schema names, apart from `null`. Empty if it names none.
    pub kinds: Vec<Kind>,
    pub required: bool,
    pub description: String,
    /// The only values admitted, where the schema lists them.
    pub choices: Vec<Value>,
    /// Regular expressions that text must match. Length limits are included as patterns too.
    pub patterns: Vec<String>,
    /// A plausible value.
    pub sample: Value,
}

impl Field {
    /// Whether the caller may put any text in the argument.
    pub(crate) fn takes_any_text(&self) -> bool {
        self.choices.is_empty() && (self.kinds.is_empty() || self.kinds.contains(&Kind::Text))
    }

    pub fn is_only_text(&self) -> bool {
        self.kinds == [Kind::Text]
    }

    /// Converts text that was typed into a form to a value. It is parsed as JSON if that gives a
    /// type that the schema admits, and is otherwise kept as text.
    pub fn read(&self, typed: &str) -> Value {
        let admits = |kind| self.kinds.is_empty() || self.kinds.contains(&kind);
        let fits = |value: &Value| match value {
            Value::Number(_) => admits(Kind::Number) || admits(Kind::Integer),
            Value::Bool(_) => admits(Kind::Boolean),
            Value::Array(_) => admits(Kind::List),
            Value::Object(_) => admits(Kind::Object),
            Value::String(_) | Value::Null => !self.is_only_text(),
        };
        json::parse(typed).ok().filter(fits).unwrap_or_else(|| typed.into())
    }

    /// The syntax error, if the value is text that was meant as JSON for a list or an object.
    pub fn broken_json(&self, value: &Value) -> Option<Problem> {
        let needs_json = !self.kinds.is_empty()
            && self.kinds.iter().all(|it| matches!(it, Kind::List | Kind::Object));
        let problem = json::parse(value.as_str().filter(|_| needs_json)?).err()?;
        Some(problem.at(self.name.clone()))
    }

    /// The text to show in a form for a value. This is the inverse of [`Field::read`].
    pub fn write(&self, value: &Value) -> String {
        match value {
            Value::String(text) if self.read(text) == *value => text.clone(),
            other => other.to_string(),
        }
    }
}

/// The top-level arguments, in the schema's order.
pub fn fields(schema: &Value) -> Vec<Field> {
    let mut reader = FieldReader { root: schema, visits: 0 };
    let shape = reader.shape(&[schema]);
    let each = shape.properties().into_iter().map(|(key, schemas)| {
        reader.visits = 0;
        let inner = reader.shape(&schemas);
        reader.field(key.to_owned(), &inner, shape.requires(key))
    });
    each.collect()
}

/// The arguments that a constraint can name, including nested keys and list items. The search stops
/// at a depth of `DEPTH`, or after `VISITS` subschemas.
pub fn argument_paths(schema: &Value) -> Vec<Field> {
    let mut reader = FieldReader { root: schema, visits: 0 };
    let mut found = Vec::new();
    // Breadth first, so that the visit limit drops the deepest arguments of a large schema.
    let mut level = vec![(String::new(), reader.shape(&[schema]))];
    for _ in 0..DEPTH {
        let mut next = Vec::new();
        for (path, shape) in &level {
            let keys = shape.properties().into_iter().map(|(key, schemas)| {
                let escaped = key.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\[");
                let dot = if path.is_empty() { "" } else { "." };
                (format!("{path}{dot}{escaped}"), schemas, shape.requires(key))
            });
            let items = Some((format!("{path}[]"), shape.items(), false));
            for (name, schemas, required) in keys.chain(items.filter(|list| !list.1.is_empty())) {
                let inner = reader.shape(&schemas);
                // Each sample may visit at most 100 subschemas.
                let mut sampler = FieldReader { root: schema, visits: VISITS - 100 };
                found.push(sampler.field(name.clone(), &inner, required));
                next.push((name, inner));
            }
        }
        level = next;
    }
    found
}

/// Plausible values for the required arguments.
pub fn sample_input(schema: &Value) -> Value {
    let required = fields(schema).into_iter().filter(|field| field.required);
    Value::Object(required.map(|field| (field.name, field.sample)).collect())
}

struct FieldReader<'a> {
    root: &'a Value,
    visits: usize,
}

/// The subschemas that describe one value, each marked with whether it always applies.
struct Shape<'a>(Vec<(&'a Value, bool)>);

impl<'a> FieldReader<'a> {
    fn shape(&mut self, schemas: &[&'a Value]) -> Shape<'a> {
        let mut parts: Vec<(&Value, bool)> = Vec::new();
        let mut pending: Vec<(&Value, bool)> = schemas.iter().rev().map(|s| (*s, true)).collect();
        while let Some((schema, always)) = pending.pop().filter(|_| self.visits < VISITS) {
            self.visits += 1;
            if parts.iter().any(|(seen, _)| std::ptr::eq(*seen, schema)) {
                continue;
            }
            parts.push((schema, always));
            for keyword in ["anyOf", "oneOf", "allOf"] {
                let branches = schema.get(keyword).and_then(Value::as_array).into_iter().flatten();
                pending.extend(branches.rev().map(|branch| (branch, always && keyword == "allOf")));
            }
            let pointer = schema.get("$ref").and_then(|to| to.as_str()?.strip_prefix('#'));
            pending.extend(pointer.and_then(|to| self.root.pointer(to)).map(|to| (to, always)));
        }
        Shape(parts)
    }

    fn field(&mut self, name: String, shape: &Shape<'a>, required: bool) -> Field {
        let description = shape.all("description").find_map(Value::as_str).unwrap_or_default();
        Field {
            sample: self.sample(&name, shape, 0),
            name,
            kinds: shape.kinds(),
            required,
            description: description.to_owned(),
            choices: shape.choices(),
            patterns: shape.patterns(),
        }
    }

    fn sample(&mut self, name: &str, shape: &Shape<'a>, depth: usize) -> Value {
        let given = shape.all("examples").filter_map(|list| list.get(0));
        let mut given = given.chain(shape.all("default")).chain(shape.all("const"));
        let listed = || shape.all("enum").find_map(|list| list.get(0));
        if let Some(value) = given.find(|value| !value.is_null()).or_else(listed) {
            return value.clone();
        }
        let bound = |keyword| shape.all(keyword).find_map(Value::as_f64);
        match shape.kinds().first() {
            Some(Kind::Number | Kind::Integer) => {
                let above = bound("exclusiveMinimum").map(|low| low.floor() + 1.0);
                let low = bound("minimum").or(above).unwrap_or(1.0).max(1.0).ceil();
                json!(bound("maximum").map_or(low, |high| low.min(high.floor())) as i64)
            }
            Some(Kind::Boolean) => json!(false),
            Some(Kind::List) if depth >= DEPTH => json!([]),
            Some(Kind::List) => {
                let item = self.shape(&shape.items());
                json!([self.sample(name, &item, depth + 1)])
            }
            Some(Kind::Object) => {
                // If alternatives have different `required` lists, use the first.
                let required = shape.all("required").next().and_then(Value::as_array);
                let mut object = Map::new();
                for (key, schemas) in shape.properties() {
                    let needed = required.is_some_and(|keys| keys.contains(&json!(key)));
                    if depth < DEPTH && (needed || shape.requires(key)) {
                        let inner = self.shape(&schemas);
                        object.insert(key.to_owned(), self.sample(key, &inner, depth + 1));
                    }
                }
                Value::Object(object)
            }
            _ => json!(sample_text(name, shape.all("format").find_map(Value::as_str))),
        }
    }
}

impl<'a> Shape<'a> {
    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |(schema, _)| schema.get(keyword))
    }

    fn properties(&self) -> Vec<(&'a str, Vec<&'a Value>)> {
        let mut merged: Vec<(&str, Vec<&Value>)> = Vec::new();
        let entries = self.all("properties").filter_map(Value::as_object).flatten();
        for (key, schema) in entries.take(VISITS) {
            match merged.iter_mut().find(|(seen, _)| seen == key) {
                Some((_, schemas)) => schemas.push(schema),
                None => merged.push((key, vec![schema])),
            }
        }
        merged
    }

    fn items(&self) -> Vec<&'a Value> {
        self.all("items").filter(|items| items.is_object()).collect()
    }

    fn requires(&self, key: &str) -> bool {
        let lists = self.0.iter().filter(|(_, always)| *always);
        lists
            .filter_map(|(schema, _)| schema.get("required")?.as_array())
            .flatten()
            .any(|k| k == key)
    }

    /// The admitted types, in the order that the schema names them.
    fn kinds(&self) -> Vec<Kind> {
        let named = self.all("type").flat_map(|kind| match kind {
            Value::Array(kinds) => kinds.as_slice(),
            kind => std::slice::from_ref(kind),
        });
        let mut kinds = Vec::new();
        for name in named.filter_map(Value::as_str) {
            let kind = match name {
                "string" => Kind::Text,
                "number" => Kind::Number,
                "integer" => Kind::Integer,
                "boolean" => Kind::Boolean,
                "array" => Kind::List,
                "object" => Kind::Object,
                _ => continue,
            };
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }

    fn patterns(&self) -> Vec<String> {
        let length = |keyword| self.all(keyword).filter_map(Value::as_u64);
        let least = length("minLength").map(|n| format!("^(?s:.){{{n}}}"));
        let most = length("maxLength").map(|n| format!("^(?s:.){{0,{n}}}$"));
        let written = self.all("pattern").filter_map(Value::as_str).map(str::to_owned);
        written.chain(least).chain(most).collect()
    }

    fn choices(&self) -> Vec<Value> {
        let is_open = |schema: &Value| {
            schema.get("type").is_some_and(|kind| kind != "null")
                && schema.get("enum").or(schema.get("const")).is_none()
        };
        if self.0.iter().any(|(schema, always)| !always && is_open(schema)) {
            return Vec::new();
        }
        let listed = self.all("enum").filter_map(Value::as_array).flatten();
        listed.chain(self.all("const")).cloned().collect()
    }
}

fn sample_text(name: &str, format: Option<&str>) -> &'static str {
    let name = name.to_lowercase();
    let named = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match format.unwrap_or_default() {
        "uuid" => "3f2b8c1e-5d47-4a9b-8e21-7c6d0a94b5f3",
        "date" => "2030-01-31",
        "date-time" => "2030-01-31T09:00:00Z",
        format if format == "email" || named(&["email"]) => "team@example.com",
        format if format.starts_with("ur") || named(&["url", "uri"]) => "https://example.com/",
        _ if name.ends_with("id") => "example",
        _ if named(&["destination"]) => "/docs/copy.txt",
        _ if named(&["path", "file", "source"]) => "/docs/notes.txt",
        _ => "example",
    }
}

/// Whether the argument path `inner` leads into the value at `outer`.
pub(crate) fn is_below(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
}

/// Whether the schema shows that `arg` does not exist. `fields` are its [`argument_paths`]. An
/// object whose properties the schema does not list may have any argument.
pub(crate) fn lacks_argument(schema: &Value, fields: &[Field], arg: &str) -> bool {
    let is_open = |key| schema.get(key).is_some_and(|more| more != false);
    match fields.iter().rfind(|field| field.name == arg || is_below(arg, &field.name)) {
        Some(field) if field.name == arg => false,
        Some(outer) => {
            let is_plain = !outer.kinds.is_empty()
                && !outer.kinds.iter().any(|kind| matches!(kind, Kind::Object | Kind::List));
            is_plain || fields.iter().any(|field| is_below(&field.name, &outer.name))
        }
        None if is_open("additionalProperties") || is_open("patternProperties") => false,
        None => {
            schema.get("properties").or(schema.get("additionalProperties")).is_some()
                || !fields.is_empty()
        }
    }
}
