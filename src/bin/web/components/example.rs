//! A call that shows something, with its verdict and a way to try it.

use leptos::prelude::*;
use toolgate::base::Call;
use toolgate::findings::Example;

use super::{TryButton, prose, verdict_badge};

pub fn example(example: &Example) -> AnyView {
    call_line(verdict_badge(example.verdict), &example.call, true)
}

/// `lead` is what became of the call. Behind a dialog, Try a call is out of reach.
pub fn call_line(lead: AnyView, call: &Call, can_try: bool) -> AnyView {
    view! {
        <div class="example">
            {lead}
            <p class="grow">{prose(&call.describe())}</p>
            {can_try.then(|| view! { <TryButton call=call.clone() /> })}
        </div>
    }
    .into_any()
}
