//! A call's arguments, in a form made from the tool's schema or as JSON.

use leptos::prelude::*;
use serde_json::{Map, Value};
use toolgate::base::{Sentence, json, main_field, sentence, text};
use toolgate::gate::catalog::schema::{Field, Kind, fields};

use super::built_in::PlainArgument;
use crate::components::{
    Choice, Segmented, Select, Show, TextArea, TextField, effect, hint, live, prose,
};
use crate::store::store;

type Object = Memo<Option<Map<String, Value>>>;

#[component]
pub fn Arguments() -> impl IntoView {
    let store = store();
    let tool = Memo::new(move |_| store.draft.read().tool.clone());
    let input = Memo::new(move |_| store.draft.read().input.clone());
    let schema_fields = Memo::new(move |_| {
        let evaluator = store.evaluator.get();
        Some(fields(&evaluator.gate.catalog.resolve(&tool.read())?.tool.input_schema))
    });
    let plain_field = Memo::new(move |_| {
        main_field(&tool.read()).filter(|_| store.client_of(&store.draft.read()).is_some())
    });
    let names = Memo::new(move |_| match plain_field.get() {
        Some(field) => Some(vec![field.to_owned()]),
        None => Some(schema_fields.get()?.into_iter().map(|field| field.name).collect::<Vec<_>>()),
    });
    let object: Object = Memo::new(move |_| match input.read().trim() {
        "" => Some(Map::new()),
        text => json::parse(text).ok()?.as_object().cloned(),
    });
    let wants_json = RwSignal::new(false);
    // Fall back to JSON if the tool's fields are unknown, or the input is not a valid JSON object.
    let is_json =
        Memo::new(move |_| wants_json.get() || object.read().is_none() || names.read().is_none());
    // Such text is passed on as a string, which would be reported only as the wrong type.
    let broken = Memo::new(move |_| {
        let (object, fields) = (object.get().filter(|_| !is_json.get())?, schema_fields.get()?);
        fields.iter().find_map(|field| field.broken_json(object.get(&field.name)?))
    });
    effect(move || store.form_problem.set(broken.get()));
    on_cleanup(move || store.form_problem.set(None));
    let type_json = move |text| {
        wants_json.set(true);
        store.change_draft(|draft| draft.input = text);
    };
    let shown_as = Signal::derive(move || {
        wants_json.track();
        if is_json.get() { "JSON" } else { "Form" }.to_owned()
    });
    let unlisted = move || {
        let (object, known) = (object.get()?, names.get()?);
        let keys = object.keys().filter(|key| !known.contains(key));
        let keys = Sentence::list(keys.take(10).map(String::as_str));
        let words = match (keys.0.is_empty(), known.is_empty()) {
            (false, _) => sentence!(
                "The call also has these arguments, which you can edit under JSON: {}",
                keys
            ),
            (true, true) => sentence!("This tool has no arguments."),
            (true, false) => return None,
        };
        Some(hint(prose(&words)))
    };
    let form = move || {
        let row = move |field| view! { <Argument field object /> };
        let rows = move || match plain_field.get() {
            Some(field) => view! { <PlainArgument field /> }.into_any(),
            None => {
                let fields = schema_fields.get().unwrap_or_default();
                fields.into_iter().take(100).map(row).collect_view().into_any()
            }
        };
        view! {
            <div class="argument-form">{live(rows)}</div>
            {live(unlisted)}
        }
    };
    view! {
        <div class="row spread">
            <span class="label">"Arguments"</span>
            <Segmented
                label="Edit arguments as"
                hide_label=true
                choices=vec![Choice::plain("Form"), Choice::plain("JSON")]
                value=shown_as
                on_change=move |chosen: String| wants_json.set(chosen == "JSON")
            />
        </div>
        <Show when=move || is_json.get() fallback=form>
            <TextArea label="Arguments as JSON" hide_label=true value=input on_input=type_json />
        </Show>
    }
}

/// The field for one argument. Leaving it empty omits the argument from the call.
#[component]
fn Argument(field: Field, object: Object) -> impl IntoView {
    let store = store();
    let (label, listed) = (text::visible(&field.name), listed_values(&field));
    let is_structure = field.kinds.iter().any(|kind| matches!(kind, Kind::List | Kind::Object));
    let placeholder = match (field.required, is_structure) {
        (_, true) => format!("JSON, as in {}", text::shorten(&field.sample.to_string(), 60)),
        (true, _) => "required".to_owned(),
        (false, _) => "optional".to_owned(),
    };
    let title = text::visible(&text::shorten(&field.description, 400));
    let field = StoredValue::new(field);
    let read = move |text: &str| (!text.is_empty()).then(|| field.read_value().read(text));
    // Keep showing the text as it was typed, for as long as it parses to the current value.
    let typed = StoredValue::new(String::new());
    let value = Memo::new(move |_| {
        let field = field.read_value();
        let value = object.read().as_ref().and_then(|object| object.get(&field.name).cloned());
        match value {
            _ if read(&typed.read_value()) == value => typed.get_value(),
            Some(value) => field.write(&value),
            None => String::new(),
        }
    });
    let set = move |text: String| {
        let (mut arguments, name) =
            (object.get_untracked().unwrap_or_default(), field.get_value().name);
        match read(&text) {
            Some(value) => arguments.insert(name, value),
            None => arguments.shift_remove(&name),
        };
        typed.set_value(text);
        store.change_draft(|draft| draft.input = json::printable(&json::pretty(&arguments)));
    };
    // Switch to a text area once the value has a line break, which a one-line box would drop.
    let is_tall = Memo::new(move |was: Option<&bool>| {
        was.copied().unwrap_or(is_structure) || value.read().contains('\n')
    });
    let control = move || {
        let (label, placeholder) = (label.clone(), placeholder.clone());
        if listed.len() > 1 {
            view! { <Select label choices=listed.clone() value on_change=set /> }.into_any()
        } else if is_tall.get() {
            view! { <TextArea label placeholder rows=2 value on_input=set /> }.into_any()
        } else {
            view! { <TextField label placeholder value on_input=set /> }.into_any()
        }
    };
    view! {
        <div class="argument" title=title>
            {live(control)}
        </div>
    }
}

fn listed_values(field: &Field) -> Vec<Choice> {
    let booleans = [Value::Bool(true), Value::Bool(false)];
    let values = if field.kinds == [Kind::Boolean] { &booleans[..] } else { &field.choices };
    let listed = values.iter().map(|value| Choice::plain(&field.write(value)));
    std::iter::once(Choice::new("", "(not given)")).chain(listed).collect()
}
