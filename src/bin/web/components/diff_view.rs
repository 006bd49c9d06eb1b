//! A diff between two workspaces: a one-line conclusion, then the calls whose verdicts changed.

use leptos::prelude::*;
use toolgate::analysis::diff::{Change, Diff};
use toolgate::base::Sentence;

use super::{
    Analysis, Icon, ListCard, Note, Pager, Show, call_line, conclusion, live, prose, transition,
};
use crate::store::Background;

/// `in_dialog` hides the "Try it" buttons, because a dialog covers the panel that they use.
#[component]
pub fn DiffView(diff: Background<Diff>, #[prop(optional)] in_dialog: bool) -> impl IntoView {
    let outcome = move || match diff.get() {
        Some(it) => conclusion(if it.is_safe() { Icon::SHIELD } else { Icon::ALERT }, it.summary()),
        None => conclusion(Icon::CLOCK, "Comparing…".to_owned()),
    };
    let section = move |title, count: fn(&Diff) -> usize, row: DrawRow| {
        let count = Signal::derive(move || diff.get().map_or(0, |diff| count(&diff)));
        let pager = Pager::new(25, move || count.get());
        let rows = move || {
            let diff = diff.get().unwrap_or_default();
            pager.of(0..count.get()).map(|at| row(&diff, at, !in_dialog)).collect_view()
        };
        view! {
            <ListCard title count>
                {live(rows)}
                {pager.controls()}
            </ListCard>
        }
    };
    let edits = section(
        "Edits to Claude Code's settings",
        |it| it.searched.values().map(Vec::len).sum(),
        |it, at, _| Some(line(it.searched.values().flatten().nth(at)?)),
    );
    let widened = section(
        "More permissive",
        |it| it.widened.len(),
        |it, at, can_try| Some(change(it.widened.get(at)?, can_try)),
    );
    let unknown = section(
        "Unknown",
        |it| it.unknown.len(),
        |it, at, _| Some(line(&it.unknown.get(at)?.message)),
    );
    let narrowed = section(
        "Stricter",
        |it| it.narrowed.len(),
        |it, at, can_try| Some(change(it.narrowed.get(at)?, can_try)),
    );
    view! {
        <Analysis is_busy=diff.is_busy>
            {live(outcome)}
            <Show when=move || diff.get().is_some_and(|diff| !diff.searched.is_empty())>
                <Note>
                    "For Claude Code's settings this is a search, not a proof: more calls may change than are shown."
                </Note>
            </Show>
            {widened}
            {unknown}
            {narrowed}
            {edits}
        </Analysis>
    }
}

/// Draws the item at an index in one of a diff's lists. The flag adds a "Try it" button.
type DrawRow = fn(&Diff, usize, bool) -> Option<AnyView>;

fn line(words: &Sentence) -> AnyView {
    view! { <p>{prose(words)}</p> }.into_any()
}

fn change(change: &Change, can_try: bool) -> AnyView {
    view! {
        <div class="change">
            {call_line(transition(change.before, change.after), &change.call, can_try)}
            <p class="hint">{change.caveat.as_ref().map(prose)}</p>
        </div>
    }
    .into_any()
}
