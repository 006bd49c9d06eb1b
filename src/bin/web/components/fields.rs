//! Labelled form controls. Each displays `value`, and reports changes through a callback.

use std::sync::atomic::{AtomicUsize, Ordering};

use leptos::prelude::*;
use toolgate::base::{Verdict, text};

use super::{effect, live};

/// One option of a [`Select`] or a [`Segmented`]. `group` is its heading, or empty for none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub group: String,
}

impl Choice {
    pub fn new(value: impl Into<String>, label: &str) -> Self {
        Self { value: value.into(), label: text::visible(label), group: String::new() }
    }

    pub fn plain(value: &str) -> Self {
        Self::new(value, value)
    }

    pub fn under(self, group: &str) -> Self {
        Self { group: text::visible(group), ..self }
    }
}

/// Returns a callback that writes to a signal, as in `value=name on_input=bind(name)`.
pub fn bind<T: Send + Sync + 'static>(signal: RwSignal<T>) -> Callback<T> {
    Callback::new(move |value| signal.set(value))
}

/// A text field's value, and the callback that changes it.
pub(super) type TextBinding = (Signal<String>, Callback<String>);

/// Binds a text field to one string in an editor's form. The form is `None` while it is closed.
pub fn bind_part<F: Clone + Send + Sync + 'static>(
    form: RwSignal<Option<F>>,
    part: fn(&mut F) -> &mut String,
) -> TextBinding {
    let get = move || form.get().map(|mut form| part(&mut form).clone()).unwrap_or_default();
    let set = move |text| _ = form.write().as_mut().map(|form| *part(form) = text);
    (Signal::derive(get), Callback::new(set))
}

/// Returns a field's text, or `None` if the field was left empty.
pub fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

fn unique_id() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("field-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// Lays out a control between its label and its hint. `control` receives its own id and the hint's.
fn field(
    label: String,
    hide_label: bool,
    hint: Signal<String>,
    control: impl FnOnce(String, String) -> AnyView,
) -> AnyView {
    let id = unique_id();
    let hint_id = format!("{id}-hint");
    view! {
        <div class="field">
            <label for=id.clone() class:hidden-label=hide_label>
                {label}
            </label>
            {control(id.clone(), hint_id.clone())}
            <p class="hint" id=hint_id>
                {hint}
            </p>
        </div>
    }
    .into_any()
}

#[component]
pub fn TextField(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_input: Callback<String>,
    #[prop(optional)] hide_label: bool,
    /// Whether the value is ordinary prose. Other values are shown in a monospace font.
    #[prop(optional)]
    prose: bool,
    #[prop(optional, into)] placeholder: Signal<String>,
    #[prop(optional, into)] hint: Signal<String>,
    #[prop(optional, into)] suggestions: Option<Signal<Vec<String>>>,
) -> impl IntoView {
    field(label, hide_label, hint, move |id, hint_id| {
        let list = suggestions.map(|_| format!("{id}-list"));
        let options = move |suggestions: Signal<Vec<String>>| {
            let option = |value: String| view! { <option value=value /> };
            live(move || suggestions.get().into_iter().take(500).map(option).collect_view())
        };
        view! {
            <input
                id=id
                type="text"
                class:mono=!prose
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-describedby=hint_id
                list=list.clone()
                placeholder=placeholder
                prop:value=value
                on:input=move |event| on_input.run(event_target_value(&event))
            />
            {suggestions.map(|all| view! { <datalist id=list>{options(all)}</datalist> })}
        }
        .into_any()
    })
}

/// A search box that filters a list.
#[component]
pub fn Filter(
    label: &'static str,
    placeholder: &'static str,
    search: RwSignal<String>,
) -> impl IntoView {
    let on_input = bind(search);
    view! { <TextField label hide_label=true prose=true placeholder value=search on_input /> }
}

#[component]
pub fn TextArea(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_input: Callback<String>,
    #[prop(default = 5)] rows: u32,
    #[prop(optional)] hide_label: bool,
    #[prop(optional, into)] placeholder: Signal<String>,
    #[prop(optional, into)] hint: Signal<String>,
) -> impl IntoView {
    field(label, hide_label, hint, move |id, hint_id| {
        view! {
            <textarea
                id=id
                class="mono"
                rows=rows
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-describedby=hint_id
                placeholder=placeholder
                prop:value=value
                on:input=move |event| on_input.run(event_target_value(&event))
            />
        }
        .into_any()
    })
}

/// A drop-down list. A `value` that is not among the choices is added, so that it is still shown.
#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] choices: Signal<Vec<Choice>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    #[prop(optional)] hide_label: bool,
    #[prop(optional, into)] hint: Signal<String>,
) -> impl IntoView {
    let value = Memo::new(move |_| value.get());
    let choices = Memo::new(move |_| choices.get());
    let options = move || {
        let (mut choices, value) = (choices.get(), value.get());
        if !choices.iter().any(|choice| choice.value == value) {
            choices.insert(0, Choice::plain(&value));
        }
        let option = |choice: &Choice| {
            let Choice { value: own, label, .. } = choice.clone();
            let selected = own == value;
            view! {
                <option value=own prop:selected=selected>
                    {label}
                </option>
            }
        };
        let group = |group: &[Choice]| {
            let options = group.iter().map(option).collect_view();
            match group.first().map(|first| first.group.clone()).filter(|name| !name.is_empty()) {
                Some(name) => view! { <optgroup label=name>{options}</optgroup> }.into_any(),
                None => options.into_any(),
            }
        };
        choices.chunk_by(|a, b| a.group == b.group).map(group).collect_view()
    };
    field(label, hide_label, hint, move |id, hint_id| {
        let select = NodeRef::<leptos::html::Select>::new();
        // Leptos reuses `<option>` elements when the choices change, so set the selection again.
        effect(move || {
            choices.track();
            let value = value.get();
            select.get().inspect(|select| select.set_value(&value));
        });
        view! {
            <select
                id=id
                node_ref=select
                aria-describedby=hint_id
                on:change=move |event| on_change.run(event_target_value(&event))
            >
                {live(options)}
            </select>
        }
        .into_any()
    })
}

/// A few choices side by side, as radio buttons.
#[component]
pub fn Segmented(
    #[prop(into)] label: String,
    choices: Vec<Choice>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    #[prop(optional)] hide_label: bool,
) -> impl IntoView {
    let name = unique_id();
    let radio = |Choice { value: own, label, .. }| {
        let verdict = Verdict::from_word(&own);
        let chosen = own.clone();
        view! {
            <label data-verdict=verdict.map(Verdict::as_str)>
                <input
                    type="radio"
                    name=name.clone()
                    prop:checked=move || *value.read() == own
                    on:change=move |_| on_change.run(chosen.clone())
                />
                {verdict.map(|verdict| super::verdict_icon(verdict).view())}
                {label}
            </label>
        }
    };
    view! {
        <fieldset class="field">
            <legend class:hidden-label=hide_label>{label}</legend>
            <div class="segmented">{choices.into_iter().map(radio).collect_view()}</div>
        </fieldset>
    }
}

#[component]
pub fn VerdictChoice(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<Verdict>,
    #[prop(into)] on_change: Callback<Verdict>,
) -> impl IntoView {
    view! {
        <Segmented
            label
            choices=Verdict::ALL.map(|verdict| Choice::plain(verdict.as_str())).into()
            value=Signal::derive(move || value.get().as_str().to_owned())
            on_change=move |word: String| _ = Verdict::from_word(&word).map(|v| on_change.run(v))
        />
    }
}

#[component]
pub fn Checkbox(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<bool>,
    #[prop(into)] on_change: Callback<bool>,
    #[prop(optional)] hide_label: bool,
) -> impl IntoView {
    view! {
        <label class="checkbox">
            <input
                type="checkbox"
                prop:checked=value
                on:change=move |event| on_change.run(event_target_checked(&event))
            />
            <span class:hidden-label=hide_label>{text::visible(&label)}</span>
        </label>
    }
}
