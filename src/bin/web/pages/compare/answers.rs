//! What one client does with a call, for showing beside the other clients' answers.

use leptos::prelude::*;
use toolgate::analysis::compare::Answer;
use toolgate::base::sentence;

use crate::components::{place, prose, verdict_badge};
use crate::route::client_rule_href;

/// The client's name and its verdict.
pub fn brief(answer: &Answer) -> AnyView {
    let verdict = match answer.not_modelled {
        true => view! { <span class="tag">"not modelled"</span> }.into_any(),
        false => verdict_badge(answer.outcome.verdict()),
    };
    let sandbox =
        answer.sandboxed.map(|is_inside| if is_inside { "in the sandbox" } else { "no sandbox" });
    view! {
        <p class="answer-head">
            <b>{answer.client.to_string()}</b>" "{verdict}" "<span class="hint">{sandbox}</span>
        </p>
    }
    .into_any()
}

/// Like [`brief`], with the reason and a link to the deciding rule.
pub fn card(answer: &Answer) -> AnyView {
    let rule =
        answer.rule.as_ref().map(|rule| place(client_rule_href(rule), "Show the rule".to_owned()));
    view! {
        <div class="card answer" role="group" aria-label=answer.client.to_string()>
            {brief(answer)}
            <p class="hint">{prose(&sentence!("Because {}.", answer.reason))}</p>
            {rule}
        </div>
    }
    .into_any()
}
