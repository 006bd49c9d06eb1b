//! The warning for a settings file that Claude Code cannot read, with its effect and a repair.

use leptos::prelude::*;
use toolgate::base::{Layer, Sentence, Verdict, sentence};
use toolgate::clients::claude_code::explain::{change, unread};
use toolgate::clients::claude_code::settings::{file_id, file_name, repair};
use toolgate::decision::Evaluator;

use super::config;
use crate::browser;
use crate::components::{Button, Icon, Show, live, prose, verdict_badge};

use crate::store::{Store, store};

#[component]
pub fn Ignored(layer: Layer) -> impl IntoView {
    let store = store();
    let text =
        Memo::new(move |_| store.with(|it| it.settings_text(&file_id(layer))).unwrap_or_default());
    let warning = Memo::new(move |_| {
        let file = store.with_claude_code(|it| unread(layer, &it.files().get(&layer)?.status))?;
        Some(file.warning(file_name(layer)))
    });
    let repaired = Memo::new(move |_| warning.read().as_ref().and_then(|_| repair(&text.read())));
    let verdicts = Memo::new(move |_| verdicts(store, layer, &repaired.read().as_ref()?.text));
    let apply = move |_| {
        let text = repaired.get_untracked().map(|repaired| repaired.text);
        let done = format!("Repaired the {layer} settings");
        store.edit_and_say(&done, |workspace| config(workspace).set_text(layer, text));
        browser::focus(".layers [aria-current]");
    };
    let offer = move || {
        match repaired.get() {
        Some(repaired) => {
            let changes = Sentence::join(repaired.changes.iter().map(change), ", and ");
            let words = sentence!("It {}. Nothing else is changed.", changes);
            view! {
                <Button label="Repair the file" icon=Icon::CHECK kind="primary" on_click=apply />
                <span class="hint">{prose(&words)}</span>
            }
            .into_any()
        }
        None => view! { <span class="hint">"Toolgate cannot repair this file for you. Fix the marked line."</span> }
            .into_any(),
    }
    };
    let cost = move || {
        let (now, then) = verdicts.get()?;
        let then = (then != now).then(|| {
            view! {
                ". After the repair, it gets "
                {verdict_badge(then)}
            }
        });
        Some(view! { <p>"Right now, the call in Try a call gets "{verdict_badge(now)}{then}</p> })
    };
    view! {
        <Show when=move || warning.read().is_some()>
            <div class="card ignored" role="group" aria-label="Ignored file">
                {Icon::ALERT.view()}
                <div class="stack">
                    <p>
                        <b>{live(move || warning.read().as_ref().map(prose))}</b>
                    </p>
                    {live(cost)}
                    <div class="row">{live(offer)}</div>
                </div>
            </div>
        </Show>
    }
}

/// Returns the verdict on the call in the panel, before and after the repair.
fn verdicts(store: Store, layer: Layer, repaired: &str) -> Option<(Verdict, Verdict)> {
    let trace = store.trace.get().ok().filter(|trace| trace.decision.client.is_some())?;
    let mut workspace = trace.evaluator.workspace.clone();
    config(&mut workspace).set_text(layer, Some(repaired.to_owned()));
    let then = store.decide(&Evaluator::new(workspace), &trace.call).ok()?;
    Some((trace.decision.verdict, then.verdict))
}
