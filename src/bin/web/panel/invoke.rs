//! The Invoke button, the calls that are waiting for approval, and the latest result.

use leptos::prelude::*;
use toolgate::base::{Problem, Sentence, Verdict, json, text};
use toolgate::decision::Traced;
use toolgate::enforce::sanitize::Sanitized;
use toolgate::enforce::{ApprovalQueue, InvokeContext, Receipt, Waiting};

use crate::browser;
use crate::components::{
    Button, For, Icon, IconButton, Note, code, code_block, effect, live, prose, verdict_icon,
};
use crate::store::{Store, store};

type LatestReceipt = RwSignal<Option<Receipt>>;

#[component]
pub fn Invoke() -> impl IntoView {
    let store = store();
    let latest: LatestReceipt = RwSignal::new(None);
    // Clear the result when the call changes, or it would look like the new call's result.
    effect(move || {
        store.draft.track();
        store.id.track();
        latest.set(None);
    });
    let invoke = move |_| {
        let Ok(trace) = store.trace.get_untracked() else { return };
        update_approvals(store, latest, &|approvals, host| approvals.invoke(&trace.call, host));
    };
    let save_as_test = move |_| {
        let Ok(trace) = store.trace.get_untracked() else { return };
        let test = trace.traced().as_test();
        store.edit_and_say("Saved the call as a test", |workspace| workspace.tests.push(test));
    };
    let disabled =
        Signal::derive(move || store.trace.read().is_err() || store.preview.read().is_some());
    let waiting = move || store.approvals.value.read().waiting.clone();
    view! {
        <div class="row">
            <div class="contents" data-bursts="">
                <Button label="Invoke" icon=Icon::PLAY kind="primary" disabled on_click=invoke />
            </div>
            <Button label="Save as test" icon=Icon::FLASK disabled on_click=save_as_test />
            <span class="hint">"Tools are simulated."</span>
        </div>
        <div class="stack" aria-live="polite">
            <For
                each=waiting
                key=|it| format!("{} {} {} {:?} {}", it.ticket, it.since, it.is_orphaned(), it.call.agent, it.call.tool)
                let:waiting
            >
                <Approval waiting latest />
            </For>
            {live(move || latest.get().map(|receipt| result(receipt, latest)))}
        </div>
    }
}

/// Runs `step` on the approval queue, then logs and shows the receipt that it returns.
fn update_approvals(
    store: Store,
    latest: LatestReceipt,
    step: &dyn Fn(&mut ApprovalQueue, InvokeContext) -> Result<Receipt, Problem>,
) {
    let (evaluator, key) = (store.synced(), store.signing_key.get_untracked());
    let host =
        InvokeContext { evaluator: &evaluator, now: browser::now(), signing_key: key.as_ref() };
    match store.approvals.update(|approvals| step(approvals, host)) {
        Ok(receipt) => {
            store.log.update(|log| log.record(receipt.event.clone()));
            latest.set(Some(receipt));
        }
        Err(problem) => store.say(problem.to_string()),
    }
}

#[component]
fn Approval(waiting: Waiting, latest: LatestReceipt) -> impl IntoView {
    let store = store();
    let is_orphaned = waiting.is_orphaned();
    let Waiting { ticket, call, .. } = waiting;
    let answer = move |approved: bool| {
        update_approvals(store, latest, &|approvals, host| {
            approvals.answer(ticket, approved, host)
        });
        browser::focus(".receipt");
    };
    let caller = call.agent.as_deref().or(call.token.as_deref()).unwrap_or("Claude Code");
    let (caller, tool) = (code(&text::shorten(caller, 40)), code(&call.tool));
    let input = code_block("Its arguments", &json::pretty(&call.input));
    let explanation = Memo::new(move |_| {
        if is_orphaned {
            return Some((Waiting::orphan_message(), Vec::new()));
        }
        let evaluator = store.evaluator.get();
        let decision = store.decide(&evaluator, &call).ok()?;
        let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
        let asks = decision.verdict == Verdict::Ask;
        let rules = traced.advice().filter(|_| asks).map(|advice| advice.rules).unwrap_or_default();
        Some((traced.explain().headline, rules))
    });
    let why = move || explanation.get().map(|(headline, _)| prose(&headline));
    // "Don't ask again" is offered only if adding allow rules to the settings would stop the
    // prompt.
    let remember = move || {
        let (_, rules) = explanation.get().filter(|(_, rules)| !rules.is_empty())?;
        let names = prose(&Sentence::list(&rules));
        let approve = move |_| {
            if store.allow_locally(&rules) {
                answer(true);
            }
        };
        Some(view! {
            <div class="row">
                <Button label="Approve, and don't ask again" on_click=approve />
            </div>
            <p class="hint">"That allows "{names}" in the local settings."</p>
        })
    };
    view! {
        <div class="card stack approval" role="group" aria-label="Waiting call" data-verdict="ask">
            <p class="receipt-head">
                {Icon::ASK.view()}<span>{caller}" waits to call "{tool}</span>
            </p>
            <p class="hint">{live(why)}</p>
            {input}
            <div class="row">
                <Button
                    label="Approve"
                    icon=Icon::CHECK
                    kind="primary"
                    on_click=move |_| answer(true)
                />
                <Button label="Refuse" icon=Icon::CLOSE on_click=move |_| answer(false) />
            </div>
            {live(remember)}
        </div>
    }
}

fn result(receipt: Receipt, latest: LatestReceipt) -> Option<AnyView> {
    let Receipt { verdict, summary, output, response, .. } = receipt;
    let http_response = response.map(|response| {
        view! {
            <details open=verdict == Verdict::Deny>
                <summary>"On the wire: "{response.status}</summary>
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
                {verdict_icon(verdict).view()}
                <span>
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
            <Note>{format!("Sanitized: {removed} removed, {masked} masked.")}</Note>
            <details>
                <summary>"What was hidden in it"</summary>
                {code_block("Output before sanitizing", &revealed)}
            </details>
        }
    });
    view! {
        {code_block("Output", &text)}
        {cleaned}
    }
    .into_any()
}
