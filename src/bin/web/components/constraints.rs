//! An editor for a list of constraints, which can switch between rows and a JSON array.

use leptos::prelude::*;
use toolgate::base::{Problem, json};
use toolgate::gate::catalog::schema::Field;
use toolgate::gate::explain::rule::operator_words;
use toolgate::gate::policy::Constraint;
use toolgate::gate::policy::constraint::{Operator, TypedConstraint};

use super::{
    Button, Choice, For, Icon, IconButton, Segmented, Select, Show, TextArea, TextField, hint,
    live, problem,
};
use crate::browser;

/// The editor's contents, which may be incomplete or invalid.
#[derive(Clone, Debug, PartialEq)]
pub enum Conditions {
    Rows(Vec<TypedConstraint>),
    Json(String),
}

impl Conditions {
    pub fn of(constraints: &[Constraint]) -> Self {
        Self::Rows(constraints.iter().map(TypedConstraint::from).collect())
    }

    /// Parses the constraints. The tool's `arguments` decide whether `5` is a number or a string.
    pub fn read(&self, arguments: &[Field]) -> Result<Vec<Constraint>, Problem> {
        match self {
            Self::Rows(rows) => rows.iter().map(|row| read_row(row, arguments)).collect(),
            Self::Json(text) => json::read(text),
        }
    }

    /// Whether the editor is showing a problem, in which case its form need not show it again.
    pub fn shows_problem(&self, arguments: &[Field]) -> bool {
        match self {
            Self::Rows(rows) => rows.iter().any(|row| row_problem(row, arguments).is_some()),
            Self::Json(_) => self.read(arguments).is_err(),
        }
    }

    fn rows(&self) -> &[TypedConstraint] {
        match self {
            Self::Rows(rows) => rows,
            Self::Json(_) => &[],
        }
    }

    fn edit_rows(&mut self, change: impl FnOnce(&mut Vec<TypedConstraint>)) {
        if let Self::Rows(rows) = self {
            change(rows);
        }
    }
}

fn read_row(row: &TypedConstraint, arguments: &[Field]) -> Result<Constraint, Problem> {
    let field = arguments.iter().find(|field| field.name == row.arg.trim());
    row.read(field.is_some_and(Field::is_only_text))
}

/// Returns a row's problem, unless the visitor has simply not finished filling it in.
fn row_problem(row: &TypedConstraint, arguments: &[Field]) -> Option<Problem> {
    read_row(row, arguments).err().filter(|_| !row.is_unfinished())
}

#[component]
pub fn ConstraintsEditor(
    conditions: RwSignal<Conditions>,
    /// The tool's arguments, from [`toolgate::gate::catalog::schema::argument_paths`].
    #[prop(into)]
    arguments: Signal<Vec<Field>>,
) -> impl IntoView {
    let is_json = Memo::new(move |_| matches!(*conditions.read(), Conditions::Json(_)));
    let result = Memo::new(move |_| conditions.read().read(&arguments.read()));
    let blocked = RwSignal::new(false);
    let switch = move |_| {
        conditions.write().edit_rows(|rows| rows.retain(|row| !row.is_unfinished()));
        let read = result.get_untracked();
        blocked.set(read.is_err());
        let Ok(constraints) = read else { return };
        conditions.set(match is_json.get_untracked() {
            true => Conditions::of(&constraints),
            false => Conditions::Json(json::pretty(&constraints)),
        });
    };
    let shown_as = Signal::derive(move || {
        blocked.track();
        if is_json.get() { "JSON" } else { "Rows" }.to_owned()
    });
    let json_text = Signal::derive(move || match &*conditions.read() {
        Conditions::Json(text) => text.clone(),
        Conditions::Rows(_) => String::new(),
    });
    let add = move |_| {
        let first = arguments.read_untracked().first().cloned();
        let row = TypedConstraint::blank(first.as_ref());
        conditions.write().edit_rows(|rows| rows.push(row));
        browser::focus(".condition:nth-last-child(1 of .condition) input");
    };
    let rows = move || {
        view! {
            <For each=move || 0..conditions.read().rows().len() key=|i| *i let:index>
                <ConditionRow index conditions arguments />
            </For>
            <div class="row add-condition">
                <Button label="Add a constraint" icon=Icon::PLUS kind="quiet" on_click=add />
            </div>
        }
    };
    view! {
        <div class="stack conditions">
            <div class="row spread">
                <span class="label">"When all of these are true"</span>
                <Segmented
                    label="Edit constraints as"
                    hide_label=true
                    choices=vec![Choice::plain("Rows"), Choice::plain("JSON")]
                    value=shown_as
                    on_change=switch
                />
            </div>
            <Show when=move || is_json.get() fallback=rows>
                <TextArea
                    label="Constraints as JSON"
                    hide_label=true
                    rows=8
                    value=json_text
                    on_input=move |text| conditions.set(Conditions::Json(text))
                />
                {live(move || result.read().as_ref().err().map(problem))}
            </Show>
            <Show when=move || blocked.get() && result.read().is_err()>
                <p class="hint">"Fix the error first, so that nothing is lost when you switch."</p>
            </Show>
        </div>
    }
}

#[component]
fn ConditionRow(
    index: usize,
    conditions: RwSignal<Conditions>,
    arguments: Signal<Vec<Field>>,
) -> impl IntoView {
    let row = Memo::new(move |_| conditions.read().rows().get(index).cloned().unwrap_or_default());
    let change = move |change: &dyn Fn(&mut TypedConstraint)| {
        conditions.write().edit_rows(|rows| _ = rows.get_mut(index).map(change));
    };
    let comparison = |name: &str, not: bool| format!("{}{name}", if not { "!" } else { "" });
    let comparisons = Operator::NAMES.into_iter().flat_map(|name| {
        [false, true].map(|not| Choice::new(comparison(name, not), operator_words(name, not)))
    });
    let compare = move |chosen: String| {
        change(&|row| {
            row.not = chosen.starts_with('!');
            chosen.trim_start_matches('!').clone_into(&mut row.operator);
        });
    };
    let values = Signal::derive(move || {
        let (arguments, row) = (arguments.read(), row.read());
        let choices =
            arguments.iter().filter(|field| field.name == row.arg).flat_map(|f| &f.choices);
        choices.filter_map(|choice| Some(choice.as_str()?.to_owned())).collect()
    });
    let remove = move |_| {
        conditions.write().edit_rows(|rows| _ = rows.remove(index));
        browser::focus(".add-condition button");
    };
    let help = Memo::new(move |_| help(&row.read().operator));
    view! {
        <div class="condition" role="group" aria-label=format!("Constraint {}", index + 1)>
            <TextField
                label="Argument"
                hide_label=true
                placeholder="argument"
                value=Signal::derive(move || row.get().arg)
                on_input=move |text: String| change(&|row| row.arg.clone_from(&text))
                suggestions=Signal::derive(move || {
                    arguments.read().iter().map(|field| field.name.clone()).collect()
                })
            />
            <Select
                label="Comparison"
                hide_label=true
                choices=Vec::from_iter(comparisons)
                value=Signal::derive(move || row.with(|row| comparison(&row.operator, row.not)))
                on_change=compare
            />
            <TextField
                label="Value"
                hide_label=true
                placeholder=Signal::derive(move || help.get().0.to_owned())
                value=Signal::derive(move || row.get().operand)
                on_input=move |text: String| change(&|row| row.operand.clone_from(&text))
                suggestions=values
            />
            <IconButton icon=Icon::CLOSE label="Remove this constraint" on_click=remove />
            <div class="condition-help">
                {live(move || match row_problem(&row.read(), &arguments.read()) {
                    Some(fault) => problem(&fault),
                    None => hint(help.get().1),
                })}
            </div>
        </div>
    }
}

/// Returns an example operand for an operator, and a usage hint, which may be empty.
fn help(operator: &str) -> (&'static str, &'static str) {
    match operator {
        "in" => (
            "staging, test",
            "Put commas between the values, and quotes around a value that contains a comma.",
        ),
        "prefix" => ("INV-", "For a path or a URL, use “is within” or “is on the host”."),
        "matches" => (
            "^INV-\\d+$",
            "A regular expression matches any part of the text, unless it starts with ^ and ends with $.",
        ),
        "max" | "min" => ("100", ""),
        "within" => (
            "${project}/docs",
            "The folder may start with ${project} or ${home}. Any “..” in the path is resolved first. The hook and the proxy also follow symbolic links.",
        ),
        "host" => {
            ("example.com", "*.example.com matches its subdomains, but not example.com itself.")
        }
        _ => ("value", ""),
    }
}
