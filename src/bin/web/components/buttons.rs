//! Buttons.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use toolgate::base::Call;

use super::{Icon, live};
use crate::browser;
use crate::store::{Task, store};

/// A click handler, passed as a prop. With `on:click`, Leptos would keep the old handler when it
/// redraws the component, and a row's button would act on the previous row.
pub struct OnClick(Box<dyn FnMut(MouseEvent)>);

impl<F: FnMut(MouseEvent) + 'static> From<F> for OnClick {
    fn from(handler: F) -> Self {
        Self(Box::new(handler))
    }
}

/// A button. `kind` is `primary` for a page's main action, or `quiet` for a minor one.
#[component]
pub fn Button(
    #[prop(into)] label: Signal<String>,
    #[prop(optional, into)] icon: Option<Icon>,
    #[prop(optional)] kind: &'static str,
    #[prop(optional, into)] disabled: Signal<bool>,
    /// The name for screen readers, if the label alone does not distinguish it from other buttons.
    #[prop(optional, into)]
    name: Option<Signal<String>>,
    #[prop(into)] on_click: OnClick,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class=format!("button {kind}")
            disabled=disabled
            aria-label=move || name.map(|name| name.get())
            on:click=on_click.0
        >
            {icon.map(Icon::view)}
            <span>{label}</span>
        </button>
    }
}

/// A button that starts a [`Task`]. While that runs, it shows progress and stops the task instead.
/// It stays the same element throughout, so that it keeps the focus.
#[component]
pub fn TaskButton(
    task: Task,
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] kind: &'static str,
    #[prop(into)] disabled: Signal<bool>,
    #[prop(into)] on_start: Callback<()>,
) -> impl IntoView {
    let label =
        Signal::derive(
            move || if task.is_busy() { "Stop checking".to_owned() } else { label.get() },
        );
    let toggle = move |click: MouseEvent| match untrack(|| task.is_busy()) {
        // The second click of a double click must not stop what the first one started.
        true if click.detail() > 1 => {}
        true => task.cancel(),
        false => on_start.run(()),
    };
    let progress = move || {
        task.is_busy().then(|| {
            view! {
                <progress aria-hidden="true" />
                <span class="hidden-label">"Checking the edits…"</span>
            }
        })
    };
    view! {
        <div class="row task">
            <span role="status" aria-label="Progress">
                {live(progress)}
            </span>
            <Button label kind disabled on_click=toggle />
        </div>
    }
}

/// A link that looks like a button.
#[component]
pub fn LinkButton(
    #[prop(into)] href: String,
    #[prop(into)] label: String,
    #[prop(optional, into)] icon: Option<Icon>,
    #[prop(optional)] kind: &'static str,
) -> impl IntoView {
    view! {
        <a class=format!("button {kind}") href=href>
            {icon.map(Icon::view)}
            <span>{label}</span>
        </a>
    }
}

#[component]
pub fn IconButton(
    icon: Icon,
    #[prop(into)] label: Signal<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(into)] on_click: OnClick,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label=label
            title=label
            disabled=disabled
            on:click=on_click.0
        >
            {icon.view()}
        </button>
    }
}

#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let store = store();
    let copy = move |_| {
        let text = text.get_untracked();
        spawn_local(async move {
            store.say(match browser::copy(text).await {
                true => "Copied.",
                false => "The browser did not allow copying. Select the text and copy it yourself.",
            });
        });
    };
    view! { <Button label icon=Icon::COPY on_click=copy /> }
}

/// A button that loads a call into the "Try a call" panel.
#[component]
pub fn TryButton(call: Call) -> impl IntoView {
    let store = store();
    let open = move |_| {
        store.try_call(&call);
        browser::focus("#verdict");
    };
    view! { <Button label="Try it" icon=Icon::PLAY kind="quiet" on_click=open /> }
}
