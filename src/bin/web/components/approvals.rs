//! The calls that are waiting for a person's approval.

use leptos::prelude::*;
use toolgate::base::{Call, Caller, Sentence, Verdict, json, sentence};
use toolgate::decision::{Principal, Traced};
use toolgate::enforce::Waiting;

use super::{Button, For, Icon, code, code_block, live, prose};
use crate::browser;
use crate::store::{Store, store};

#[component]
pub fn WaitingCalls() -> impl IntoView {
    let store = store();
    let waiting = move || store.approvals.value.read().waiting.clone();
    view! {
        <For
            each=waiting
            key=|it| {
                format!(
                    "{} {} {} {:?} {}",
                    it.ticket,
                    it.since,
                    it.is_orphaned(),
                    it.call.agent,
                    it.call.tool,
                )
            }
            let:waiting
        >
            <Approval waiting />
        </For>
    }
}

/// Names the agent that makes a call, and the token that it uses, if any.
fn caller(store: Store, call: &Call) -> Sentence {
    match call.caller() {
        Ok(Some(Caller::Agent(id))) => sentence!("{}", id),
        Ok(Some(token)) => {
            match store.evaluator.get().identify(token, store.signing_key.get().as_ref()) {
                Principal::Known(it) => {
                    let id = it.hops.first().map_or("", |token| &token.id);
                    sentence!("{}, with the token {},", it.holder.id, id)
                }
                _ => sentence!("The holder of an unknown token"),
            }
        }
        _ => store.client_of(&call.into()).map(|it| sentence!("{}", it)).unwrap_or_default(),
    }
}

#[component]
fn Approval(waiting: Waiting) -> impl IntoView {
    let store = store();
    let is_orphaned = waiting.is_orphaned();
    let Waiting { ticket, call, .. } = waiting;
    let answer = move |approved: bool| {
        store.answer(ticket, approved);
        browser::focus(".receipt");
    };
    let (asking, tool) = (call.clone(), code(&call.tool));
    let caller = move || prose(&caller(store, &asking));
    let input = code_block("Arguments of the waiting call", &json::pretty(&call.input));
    let explanation = Memo::new(move |_| {
        if is_orphaned {
            return Some((Waiting::orphan_message(), None));
        }
        let evaluator = store.evaluator.get();
        let decision = store.decide(&evaluator, &call).ok()?;
        let traced = Traced { evaluator: &evaluator, call: &call, decision: &decision };
        let asks = decision.verdict == Verdict::Ask;
        let rules = traced.advice().filter(|_| asks).map(|advice| advice.rules).unwrap_or_default();
        let client = decision.client.as_ref().filter(|_| !rules.is_empty());
        let file = client.and_then(|it| store.file_for_allow_rules(it.client));
        Some((traced.explain().headline, file.map(|file| (file, rules))))
    });
    let why = move || explanation.get().map(|(headline, _)| prose(&headline));
    // "Don't ask again" is offered only if adding allow rules to the settings would stop the
    // prompt.
    let remember = move || {
        let (file, rules) = explanation.get()?.1?;
        let (names, place) = (prose(&Sentence::list(&rules)), file.label());
        let approve = move |_| {
            if store.allow_in(&file, &rules) {
                answer(true);
            }
        };
        Some(view! {
            <div class="row">
                <Button label="Approve, and don't ask again" on_click=approve />
            </div>
            <p class="hint">"That adds "{names}" to the allow rules of the "{place}"."</p>
        })
    };
    view! {
        <div class="card stack approval" role="group" aria-label="Waiting call" data-verdict="ask">
            <p class="receipt-head">
                {Icon::ASK.view()}<span>{live(caller)}" is waiting to call "{tool}</span>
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
