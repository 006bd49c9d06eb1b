//! A goal that the visitor writes. It is kept only in the URL until it is saved as a test.

use leptos::prelude::*;
use toolgate::clients::{Goal, Preset};

use crate::components::{Choice, Form, Select, TextField, bind};
use crate::route::{go, href};

/// For each kind of goal: its name in the URL, its label, and an example.
const KINDS: [(&str, &str, &str); 4] = [
    ("command", "Never run", "terraform destroy"),
    ("read", "Never read", "secrets/**"),
    ("edit", "Never change", "migrations/**"),
    ("host", "Never contact", "pastebin.com"),
];

fn parse_goal(kind: &str, text: &str) -> Option<Goal> {
    let text = text.trim().to_owned();
    match kind {
        "command" => Some(Goal::Command(text)),
        "read" => Some(Goal::Read(text)),
        "edit" => Some(Goal::Edit(text)),
        "host" => Some(Goal::Host(text)),
        _ => Preset::ALL.into_iter().find(|preset| preset.as_str() == kind).map(Goal::Preset),
    }
}

pub fn from_address(detail: &str) -> Option<Goal> {
    let (kind, text) = detail.split_once(':').unwrap_or((detail, ""));
    parse_goal(kind, text).filter(|goal| goal.validate().is_ok())
}

pub fn to_address(goal: &Goal) -> String {
    match goal {
        Goal::Preset(preset) => preset.as_str().to_owned(),
        Goal::Command(text) => format!("command:{text}"),
        Goal::Read(text) => format!("read:{text}"),
        Goal::Edit(text) => format!("edit:{text}"),
        Goal::Host(text) => format!("host:{text}"),
    }
}

#[component]
pub fn CustomGoal() -> impl IntoView {
    let (kind, text) = (RwSignal::new("command".to_owned()), RwSignal::new(String::new()));
    let search = move || {
        let Some(goal) = parse_goal(&kind.get(), &text.get()) else { return Ok(()) };
        goal.validate()?;
        go(&href(super::PAGE.slug, &to_address(&goal)));
        text.set(String::new());
        Ok(())
    };
    let choices: Vec<Choice> = KINDS.map(|(word, label, _)| Choice::new(word, label)).into();
    let placeholder = Signal::derive(move || {
        KINDS.iter().find(|it| it.0 == *kind.read()).map_or("", |it| it.2).to_owned()
    });
    let is_blank = Signal::derive(move || text.read().trim().is_empty());
    view! {
        <Form
            class="own-goal"
            name="Your own goal"
            submit="Check this goal"
            disabled=is_blank
            on_submit=search
        >
            <Select label="Kind of goal" hide_label=true choices value=kind on_change=bind(kind) />
            <TextField
                label="Command, path or host"
                hide_label=true
                placeholder
                value=text
                on_input=bind(text)
            />
        </Form>
    }
}
