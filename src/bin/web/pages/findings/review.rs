//! Looking at a fix before it is applied, and giving the reason for leaving a finding as it is.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::Fix;
use toolgate::analysis::diff::{self, Diff};
use toolgate::decision::Evaluator;
use toolgate::explain::rule::subject;
use toolgate::order::OrderBy;
use toolgate::policy::Rule;
use toolgate::sentence::Sentence;
use toolgate::workspace::{Accepted, Workspace};

use crate::background::Background;
use crate::browser;
use crate::components::{Button, Dialog, Note, Submit, TextField, bind, prose, verdict_badge};
use crate::pages::changes::DiffView;
use crate::store::store;

const MOST_RULES_SHOWN: usize = 6;

#[derive(Clone)]
pub enum Review {
    Fix(Fix),
    Accept { key: String, message: Sentence },
}

#[component]
pub fn ReviewDialog(open: Review, review: RwSignal<Option<Review>>) -> impl IntoView {
    let close = Callback::new(move |()| review.set(None));
    match open {
        Review::Fix(fix) => view! {
            <Dialog title="What this fix does" on_close=close>
                {preview(fix, close)}
            </Dialog>
        }
        .into_any(),
        Review::Accept { key, message } => view! {
            <Dialog title="Accept this finding" on_close=close>
                {accept(key, &message, close)}
            </Dialog>
        }
        .into_any(),
    }
}

fn preview(fix: Fix, close: Callback<()>) -> AnyView {
    let store = store();
    let before = store.now_open();
    let Some(fixed) = fix.apply(&before.workspace) else {
        return view! { <Note>"This cannot be applied as it stands. Fix the findings one at a time."</Note> }.into_any();
    };
    let edited = [
        edited_rules("Removes", &before.workspace, &fixed),
        edited_rules("Adds", &fixed, &before.workspace),
    ];
    let (old, new) = (before.clone(), Arc::new(Evaluator::new(fixed.clone())));
    let effect =
        Background::new(move |now| (diff::run(old.clone(), new.clone(), now), Diff::from_iter));
    let apply = move |_| {
        // Another tab may have changed the workspace, and what was shown is then not what would happen.
        if store.caught_up().workspace == before.workspace {
            store.edit_and_say("Applied the fix", |workspace| workspace.clone_from(&fixed));
        } else {
            store.say("Nothing was changed: the workspace was edited meanwhile.");
        }
        browser::focus("h1");
        close.run(());
    };
    view! {
        <p>
            <strong>{prose(&fix.description)}</strong>
        </p>
        {edited}
        <DiffView diff=effect in_dialog=true />
        <div class="row dialog-actions">
            <Button label="Apply the fix" kind="primary" on_click=apply />
            <Button label="Cancel" kind="quiet" on_click=move |_| close.run(()) />
        </div>
    }
    .into_any()
}

/// The rules that one workspace has and the other does not, priorities aside.
fn edited_rules(label: &'static str, own: &Workspace, other: &Workspace) -> Option<AnyView> {
    let mut others: Vec<&Rule> = other.rules.iter().collect();
    others.order_by(|rule| rule.id);
    let is_kept = |rule: &Rule| {
        let twin = others.get(others.partition_point(|it| it.id < rule.id));
        twin.is_some_and(|it| {
            (it.id, &it.tool, &it.server, &it.constraints)
                == (rule.id, &rule.tool, &rule.server, &rule.constraints)
        })
    };
    let edited: Vec<&Rule> = own.rules.iter().filter(|rule| !is_kept(rule)).collect();
    let lines = edited.iter().take(MOST_RULES_SHOWN).map(|rule| {
        view! {
            <div class="rule-line">
                {verdict_badge(rule.effect)}<p class="grow">{prose(&subject(rule))}</p>
            </div>
        }
    });
    let more = (edited.len() > MOST_RULES_SHOWN)
        .then(|| format!("and {} more", edited.len() - MOST_RULES_SHOWN));
    let list = view! {
        <div class="reading stack tight">
            <p class="hint">{label}</p>
            {lines.collect_view()}
            <p class="hint">{more}</p>
        </div>
    };
    (!edited.is_empty()).then(|| list.into_any())
}

fn accept(key: String, message: &Sentence, close: Callback<()>) -> AnyView {
    let (store, reason) = (store(), RwSignal::new(String::new()));
    let is_blank = Signal::derive(move || reason.read().trim().is_empty());
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let accepted =
            Accepted { finding: key.clone(), reason: reason.get_untracked().trim().to_owned() };
        store.edit_and_say("Accepted the finding", |workspace| workspace.accepted.push(accepted));
        browser::focus("h1");
        close.run(());
    };
    browser::focus("dialog input");
    view! {
        <form class="stack" on:submit=save>
            <p>{prose(message)}</p>
            <TextField
                label="Reason"
                prose=true
                hint="It is stored in the workspace, and the finding no longer fails toolgate lint."
                value=reason
                on_input=bind(reason)
            />
            <div class="row">
                <Submit label="Accept" disabled=is_blank />
            </div>
        </form>
    }
    .into_any()
}
