//! A diff: its verdict in one line, then the calls that show it.

use leptos::prelude::*;
use toolgate::analysis::diff::{Change, Diff};

use crate::background::Background;
use crate::components::{Icon, Note, Pager, Show, call_line, prose, verdict_badge};

#[component]
pub fn DiffView(diff: Background<Diff>, #[prop(optional)] in_dialog: bool) -> impl IntoView {
    let conclusion = move || {
        let (icon, words) = match diff.get() {
            Some(diff) => (if diff.is_safe() { Icon::SHIELD } else { Icon::ALERT }, diff.summary()),
            None => (Icon::CLOCK, "Comparing…".to_owned()),
        };
        (icon.view(), words)
    };
    let is_urgent = move || diff.get().is_some_and(|diff| !diff.is_safe());
    let size = if in_dialog { 4 } else { 25 };
    let section = move |title: &'static str,
                        count: fn(&Diff) -> usize,
                        row: fn(&Diff, usize, bool) -> Option<AnyView>| {
        let total = move || diff.get().map_or(0, |diff| count(&diff));
        let pager = Pager::new(size, total);
        let rows = move || {
            let diff = diff.get().unwrap_or_default();
            pager.of(0..count(&diff)).map(|at| row(&diff, at, !in_dialog)).collect_view()
        };
        view! {
            <section class="card list" aria-label=title hidden=move || total() == 0>
                <div class="list-head">
                    <h2>{title}" "<span class="muted">{total}</span></h2>
                </div>
                {rows}
                {pager.controls()}
            </section>
        }
    };
    view! {
        <div class="stack analysis" aria-busy=diff.busy_word()>
            <p class="conclusion" class:urgent=is_urgent role="status" aria-label="Conclusion">
                {conclusion}
            </p>
            {section(
                "More permissive",
                |it| it.widened.len(),
                |it, at, can_try| Some(change(it.widened.get(at)?, can_try)),
            )}
            {section(
                "Unknown",
                |it| it.unknown.len(),
                |it, at, _| Some(line(prose(&it.unknown.get(at)?.message))),
            )}
            {section(
                "Stricter",
                |it| it.narrowed.len(),
                |it, at, can_try| Some(change(it.narrowed.get(at)?, can_try)),
            )}
            {section(
                "Edits to Claude Code's settings",
                |it| it.claude_code.len(),
                |it, at, _| Some(line(prose(it.claude_code.get(at)?))),
            )}
            <Show when=move || diff.get().is_some_and(|diff| !diff.claude_code.is_empty())>
                <Note>
                    "For Claude Code's settings this is a search, not a proof: more calls may change than are shown."
                </Note>
            </Show>
        </div>
    }
}

fn line(words: AnyView) -> AnyView {
    view! { <p>{words}</p> }.into_any()
}

fn change(change: &Change, can_try: bool) -> AnyView {
    let verdicts = view! {
        <span class="transition">
            {verdict_badge(change.before)}
            <span class="hidden-label">" becomes "</span>
            {Icon::BECOMES.view()}
            {verdict_badge(change.after)}
        </span>
    };
    view! {
        <div class="change">
            {call_line(verdicts.into_any(), &change.call, can_try)}
            <p class="hint">{change.caveat.as_ref().map(prose)}</p>
        </div>
    }
    .into_any()
}
