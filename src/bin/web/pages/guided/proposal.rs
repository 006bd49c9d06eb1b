//! The policy that the answers give, with its proofs and the button that saves it.

use leptos::prelude::*;
use toolgate::analysis::guided::Proposal;
use toolgate::analysis::testing::{TestResult, TestStatus};
use toolgate::base::Problem;
use toolgate::base::text::{self, count};
use toolgate::workspace::Workspace;

use crate::components::{
    Analysis, Button, Icon, ListCard, Note, conclusion, hint, live, problem, prose, rule_line,
};
use crate::route;
use crate::store::{Background, Store, store};

pub fn view(proposal: Background<Option<Result<Proposal, Problem>>>) -> AnyView {
    let content = move || match proposal.get().as_deref() {
        Some(Some(Ok(ready))) => contents(ready, proposal.is_busy),
        Some(Some(Err(fault))) => problem(fault),
        _ => hint("Building the policy…"),
    };
    view! { <Analysis is_busy=proposal.is_busy>{live(content)}</Analysis> }.into_any()
}

fn contents(proposal: &Proposal, is_busy: RwSignal<bool>) -> AnyView {
    let (store, workspace) = (store(), proposal.workspace.clone());
    // The examples that pass say nothing beyond the rules themselves.
    let claims =
        Vec::from_iter(proposal.results.iter().filter(|it| it.status != TestStatus::Passed));
    let (rules, is_proved) = (count(workspace.rules.len(), "rule"), proposal.is_proved());
    let outcome = match claims.len() {
        _ if !is_proved => conclusion(
            Icon::ALERT,
            "This policy could not be proved. Set fewer limits, or write the rules yourself."
                .into(),
        ),
        0 => conclusion(
            Icon::INFO,
            format!(
                "{rules}. There is nothing to prove, because no limit applies and every tool that can run is marked read-only."
            ),
        ),
        proved => conclusion(
            Icon::SHIELD,
            format!("{rules}, with {} proved for every possible call.", count(proved, "test")),
        ),
    };
    let notes =
        proposal.notes.iter().map(prose).map(|words| view! { <Note>{words}</Note> }).collect_view();
    let (lines, rule_count) =
        (workspace.rules.iter().map(rule_line).collect_view(), workspace.rules.len());
    let (claim_count, claims) = (claims.len(), claims.into_iter().map(claim).collect_view());
    let disabled = Signal::derive(move || is_busy.get() || !is_proved);
    let destination = move || match store.with(Workspace::has_policy) {
        true => "It opens as a new workspace, because this one already has agents or rules.",
        false => "You can edit the rules afterwards.",
    };
    view! {
        {outcome}
        {notes}
        <div class="row">
            <Button
                label="Use this policy"
                kind="primary"
                disabled
                on_click=move |_| adopt(store, workspace.clone())
            />
            <span class="hint">{live(destination)}</span>
        </div>
        <ListCard
            title="Rules"
            meaning="The first rule that matches decides. A call that no rule matches is refused."
            count=rule_count
        >
            {lines}
        </ListCard>
        <ListCard
            title="Tests"
            meaning="They cover the arguments as they are sent. A symbolic link or a redirect can still lead elsewhere."
            count=claim_count
        >
            {claims}
        </ListCard>
    }
    .into_any()
}

fn claim(result: &TestResult) -> AnyView {
    let why = (!result.passed()).then(|| hint(prose(&result.message)));
    view! {
        <div class="rule-line">
            <span class="tag">{result.status.as_str()}</span>
            <div class="grow">
                <p>{text::visible(&result.name)}</p>
                {why}
            </div>
        </div>
    }
    .into_any()
}

fn adopt(store: Store, policy: Workspace) {
    let first_call = policy.first_tested_call().cloned();
    let own = store.synced();
    if own.workspace.has_policy() || own.workspace.servers != policy.servers {
        store.add(Workspace { name: "Guided policy".to_owned(), ..policy });
    } else {
        store.edit("Use the guided policy", |workspace| {
            (workspace.agents, workspace.rules) = (policy.agents, policy.rules);
            workspace.tests.extend(policy.tests);
        });
    }
    first_call.inspect(|call| store.try_call(call));
    store.say("The policy is saved. Try some calls, then go to Enforce to apply it to real ones.");
    route::go("#/rules");
}
