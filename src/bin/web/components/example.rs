//! An example call, with its verdict and a button to try it.

use leptos::prelude::*;
use toolgate::base::Call;
use toolgate::findings::Example;

use super::{TryButton, prose, verdict_badge};

pub fn example(example: &Example) -> AnyView {
    call_line(verdict_badge(example.verdict), &example.call, true)
}

/// Shows a call after `lead`, which is usually its verdict. Pass false for `can_try` inside a
/// dialog, which covers the panel that the button would use.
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
