//! The narrow gate policy that a log of the gate leads to.

use leptos::prelude::*;
use toolgate::analysis::replay::Proposal;

use crate::components::{Button, hint, live, problem, prose, verdict_badge};
use crate::store::{ReplayRun, Stage, store};

pub fn section(run: ReplayRun) -> AnyView {
    live(move || {
        run.outcome.track();
        match run.proposal() {
            Ok(proposal) => proposal.map(|it| card(run, it)),
            Err(flaw) => Some(problem(&flaw)),
        }
    })
    .into_any()
}

fn card(run: ReplayRun, proposal: Proposal) -> AnyView {
    let store = store();
    let rules = proposal.rules.iter().map(|rule| {
        view! { <li class="rule-line">{verdict_badge(rule.effect)} <p class="grow">{prose(&proposal.describe(rule))}</p></li> }
    });
    let (rules, summary) = (rules.collect_view(), prose(&proposal.summary()));
    let notes = proposal.notes.iter().map(|note| hint(prose(note))).collect_view();
    let can_be_used = !proposal.is_in_place && proposal.broken_tests.is_empty();
    let accept =
        move |_| store.edit_and_say("Narrowed the policy to the log", |it| proposal.apply_to(it));
    // While a replay runs, this proposal is for an earlier version of the policy.
    let disabled = Signal::derive(move || run.stage.get() != Stage::Idle);
    view! {
        <section class="card stack" aria-label="Proposed policy">
            <div class="row spread">
                <h2>"Proposed policy"</h2>
                {can_be_used.then(|| view! { <Button label="Use this policy" kind="primary" disabled on_click=accept /> })}
            </div>
            <p class="muted">{summary}</p>
            <ul class="stack tight">{rules}</ul>
            <div>{notes}</div>
        </section>
    }
    .into_any()
}
