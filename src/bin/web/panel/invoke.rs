//! The Invoke button, the calls that are waiting for approval, and the latest result.

use leptos::prelude::*;
use toolgate::base::{Verdict, text};
use toolgate::enforce::Receipt;
use toolgate::enforce::sanitize::Sanitized;

use crate::components::{
    Button, Icon, IconButton, Note, Show, code_block, effect, hint, live, prose, verdict_icon,
};
use crate::store::store;

type LatestReceipt = RwSignal<Option<Receipt>>;

#[component]
pub fn Invoke() -> impl IntoView {
    let store = store();
    let latest = store.receipt;
    // Clear the result when the call changes, or it would look like the new call's result.
    effect(move || {
        store.draft.track();
        store.id.track();
        latest.set(None);
    });
    let invoke = move |_| {
        let Ok(trace) = store.trace.get_untracked() else { return };
        store.invoke(&trace.call);
    };
    let save_as_test = move |_| {
        let Ok(trace) = store.trace.get_untracked() else { return };
        let test = trace.traced().as_test();
        store.edit_and_say("Saved the call as a test", |workspace| workspace.tests.push(test));
    };
    let disabled =
        Signal::derive(move || store.trace.read().is_err() || store.preview.read().is_some());
    let waiting_calls = move || match store.second_module.get() {
        Some(module) => Some(untrack(module.waiting_calls)),
        None if store.approvals.value.read().waiting.is_empty() => None,
        None => Some(
            hint("A call is waiting for approval. You can answer it once the pages have loaded.")
                .into_any(),
        ),
    };
    // The Activity page shows the waiting calls itself.
    view! {
        <div class="row">
            <div class="contents" data-bursts="">
                <Button label="Invoke" icon=Icon::PLAY kind="primary" disabled on_click=invoke />
            </div>
            <Button label="Save as test" icon=Icon::FLASK disabled on_click=save_as_test />
            <span class="hint">"Invoke simulates the call and logs it."</span>
        </div>
        <div class="stack" aria-live="polite">
            <Show when=move || store.route.read().page != "activity">
                {live(waiting_calls)}
            </Show>
            {live(move || latest.get().map(|receipt| result(receipt, latest)))}
        </div>
    }
}

fn result(receipt: Receipt, latest: LatestReceipt) -> Option<AnyView> {
    let Receipt { verdict, summary, output, response, .. } = receipt;
    let http_response = response.map(|response| {
        view! {
            <details open=verdict == Verdict::Deny>
                <summary>"The server's response: "{response.status}</summary>
                {code_block("Response", &response.to_string())}
            </details>
        }
    });
    let title = match verdict {
        Verdict::Allow => "It ran. ",
        Verdict::Ask => return http_response.map(IntoAny::into_any),
        Verdict::Deny => "It did not run. ",
    };
    let card = view! {
        <div
            class="card stack receipt"
            role="group"
            aria-label="Result"
            tabindex="-1"
            data-verdict=verdict.as_str()
        >
            <div class="receipt-head">
                {verdict_icon(verdict).view()} <span>
                    <b>{title}</b>
                    {prose(&summary)}
                </span>
                <IconButton
                    icon=Icon::CLOSE
                    label="Dismiss the result"
                    on_click=move |_| latest.set(None)
                />
            </div>
            {output.map(output_view)}
            {http_response}
        </div>
    };
    Some(card.into_any())
}

fn output_view(output: Sanitized) -> AnyView {
    let Sanitized { text, revealed, invisible_removed, secrets_masked } = output;
    let cleaned = (invisible_removed + secrets_masked > 0).then(|| {
        let removed = text::count(invisible_removed, "control or invisible character");
        let masked = text::count(secrets_masked, "secret");
        view! {
            <Note>
                {format!("The output was cleaned: {removed} removed, and {masked} masked.")}
            </Note>
            <details>
                <summary>"Show what was hidden in the output"</summary>
                {code_block("Output before cleaning", &revealed)}
            </details>
        }
    });
    view! {
        {code_block("Output", &text)}
        {cleaned}
    }
    .into_any()
}
