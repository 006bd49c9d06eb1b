//! One test with its result.

use leptos::prelude::*;
use toolgate::analysis::goals;
use toolgate::analysis::testing::{TestResult, TestStatus};
use toolgate::base::text;
use toolgate::gate::explain::rule::subject;
use toolgate::workspace::{Check, Test};

use super::TestEditorState;
use crate::components::{Icon, IconButton, TryButton, example, prose};
use crate::store::store;

pub fn test_row(test: &Test, result: &TestResult, editing: TestEditorState) -> AnyView {
    let (store, name) = (store(), text::visible(&text::shorten(&test.name, 200)));
    let icon = match result.status {
        TestStatus::Passed => Icon::CHECK,
        TestStatus::Proved => Icon::SHIELD,
        TestStatus::Failed => Icon::CLOSE,
        TestStatus::Unknown => Icon::ALERT,
    };
    let (kind, what) = match &test.check {
        Check::Call { call, expect } => (format!("Expects {expect}: "), call.describe()),
        Check::Never(never) => {
            let demand = if never.must_refuse {
                "Always refused: "
            } else {
                "Never runs without a prompt: "
            };
            (demand.to_owned(), subject(&never.as_rule()))
        }
        Check::Goal(goal) => ("Goal: ".to_owned(), goals::title(goal)),
    };
    let try_it = match &test.check {
        Check::Call { call, .. } if result.passed() => {
            Some(view! { <TryButton call=call.clone() /> })
        }
        _ => None,
    };
    let is_call = matches!(test.check, Check::Call { .. });
    let (says_more, is_repeated) =
        (!result.passed() || !is_call || result.is_vacuous, is_call && result.example.is_some());
    let (edited, deleted) = (test.clone(), test.clone());
    let delete = move |_| {
        store.edit_and_say("Deleted the test", |workspace| {
            let at = workspace.tests.iter().position(|test| *test == deleted);
            _ = at.map(|at| workspace.tests.remove(at));
        });
    };
    let severity = if result.passed() { "note" } else { "error" };
    view! {
        <li class="test" aria-label=name.clone()>
            <span class="badge severity" data-severity=severity>
                {icon.view()}
                {result.status.as_str()}
            </span>
            <div class="stack tight">
                <p>
                    <strong>{name.clone()}</strong>
                </p>
                <p class="hint" hidden=is_repeated>
                    {kind}
                    {prose(&what)}
                </p>
                {says_more
                    .then(|| view! { <p class:hint=result.passed()>{prose(&result.message)}</p> })}
            </div>
            <div class="rule-actions">
                {try_it}
                <IconButton
                    icon=Icon::EDIT
                    label=format!("Edit {name}")
                    on_click=move |_| editing.open(Some(edited.clone()))
                />
                <IconButton icon=Icon::DELETE label=format!("Delete {name}") on_click=delete />
            </div>
            {result.example.as_ref().map(example)}
        </li>
    }
    .into_any()
}
