//! A form with Submit and Cancel buttons, which shows why a submission was refused.

use leptos::ev::{KeyboardEvent, MouseEvent, SubmitEvent};
use leptos::prelude::*;
use toolgate::base::Problem;

use super::{Button, live, problem};

pub struct OnSubmit(Box<dyn Fn() -> Result<(), Problem>>);

impl<F: Fn() -> Result<(), Problem> + 'static> From<F> for OnSubmit {
    fn from(handler: F) -> Self {
        Self(Box::new(handler))
    }
}

/// A problem from `on_submit` is shown until the next input or button click. Escape cancels.
#[component]
pub fn Form(
    #[prop(default = "stack")] class: &'static str,
    /// The form's name for screen readers.
    #[prop(optional)]
    name: Option<&'static str>,
    /// The label of the button that submits it.
    #[prop(into)]
    submit: Signal<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(into)] on_submit: OnSubmit,
    #[prop(optional, into)] on_cancel: Option<Callback<()>>,
    children: Children,
) -> impl IntoView {
    let refusal = RwSignal::new(None::<Problem>);
    let submitted = move |event: SubmitEvent| {
        event.prevent_default();
        refusal.try_set(on_submit.0().err());
    };
    let pressed = move |event: KeyboardEvent| {
        if let Some(cancel) = on_cancel.filter(|_| event.key() == "Escape") {
            cancel.run(());
        }
    };
    let clicked = move |event: MouseEvent| {
        if matches!(event_target::<web_sys::Element>(&event).closest("button"), Ok(Some(_))) {
            refusal.try_set(None);
        }
    };
    let cancel = on_cancel.map(|cancel| {
        view! { <Button label="Cancel" kind="quiet" on_click=move |_| cancel.run(()) /> }
    });
    view! {
        <form
            class=class
            aria-label=name
            on:submit=submitted
            on:keydown=pressed
            on:click=clicked
            on:input=move |_| refusal.set(None)
        >
            {children()}
            {live(move || refusal.read().as_ref().map(problem))}
            <div class="row">
                <button type="submit" class="button primary" disabled=disabled>
                    {submit}
                </button>
                {cancel}
            </div>
        </form>
    }
}
