//! A diff between two workspaces: a one-line conclusion, then the calls whose verdicts changed.

use leptos::prelude::*;
use toolgate::analysis::diff::{Change, Diff};
use toolgate::base::{Sentence, sentence, text};

use super::{
    Accepting, Analysis, Button, Icon, ListCard, Note, Pager, ReviewDialog, Show, call_line,
    conclusion, hint, live, prose, transition,
};
use crate::store::{Background, store};

/// `in_dialog` hides the "Try it" buttons, because a dialog covers the panel that they use.
/// With `review`, each widening and unknown can be accepted.
#[component]
pub fn DiffView(
    diff: Background<Diff>,
    #[prop(optional)] in_dialog: bool,
    /// Leaves out the list of edits to the settings, for a caller that lists them itself.
    #[prop(optional)]
    hides_edits: bool,
    #[prop(optional)] review: Option<ReviewDialog>,
) -> impl IntoView {
    let actions = Actions { can_try: !in_dialog, review, is_busy: diff.is_busy };
    let outcome = move || match diff.get() {
        Some(it) => conclusion(if it.is_safe() { Icon::SHIELD } else { Icon::ALERT }, it.summary()),
        None => conclusion(Icon::CLOCK, "Comparing…".to_owned()),
    };
    let section = move |title, count: fn(&Diff) -> usize, row: DrawRow| {
        let count = Signal::derive(move || diff.get().map_or(0, |diff| count(&diff)));
        let pager = Pager::new(25, move || count.get());
        let rows = move || {
            let diff = diff.get().unwrap_or_default();
            pager.of(0..count.get()).map(|at| row(&diff, at, actions)).collect_view()
        };
        view! {
            <ListCard title count>
                {live(rows)}
                {pager.controls()}
            </ListCard>
        }
    };
    let edits = section(
        "Edits to the clients' settings",
        |it| it.searched.values().map(Vec::len).sum(),
        |it, at, _| Some(line(it.searched.values().flatten().nth(at)?)),
    );
    let widened = section(
        "More permissive",
        |it| it.widened.len(),
        |it, at, actions| {
            let it = it.widened.get(at)?;
            let words =
                sentence!("{} goes from {} to {}.", it.call.describe(), it.before, it.after);
            Some(actions.accept(change(it, actions), &it.key, words))
        },
    );
    let unknown = section(
        "Unknown",
        |it| it.unknown.len(),
        |it, at, actions| {
            let it = it.unknown.get(at)?;
            Some(actions.accept(line(&it.message), &it.key, it.message.clone()))
        },
    );
    let accepted = section("Accepted", Diff::accepted_count, |it, at, actions| {
        if let Some(it) = it.accepted_widened.get(at) {
            return Some(actions.reopen(change(&it.item, actions), &it.item.key, &it.reason));
        }
        let it = it.accepted_unknown.get(at - it.accepted_widened.len())?;
        Some(actions.reopen(line(&it.item.message), &it.item.key, &it.reason))
    });
    let narrowed = section(
        "Stricter",
        |it| it.narrowed.len(),
        |it, at, actions| Some(change(it.narrowed.get(at)?, actions)),
    );
    view! {
        <Analysis is_busy=diff.is_busy>
            {live(outcome)}
            <Show when=move || diff.get().is_some_and(|diff| !diff.searched.is_empty())>
                <Note>
                    "For a client's settings, Toolgate searches for examples and proves nothing. More calls may change than are shown here."
                </Note>
            </Show>
            {widened} {unknown} {accepted} {narrowed} {(!hides_edits).then_some(edits)}
        </Analysis>
    }
}

/// Draws the item at an index in one of a diff's lists.
type DrawRow = fn(&Diff, usize, Actions) -> Option<AnyView>;

/// The buttons that a diff's items have.
#[derive(Clone, Copy)]
struct Actions {
    can_try: bool,
    review: Option<ReviewDialog>,
    is_busy: RwSignal<bool>,
}

impl Actions {
    fn accept(self, item: AnyView, key: &str, words: Sentence) -> AnyView {
        let Some(review) = self.review else { return item };
        let key = key.to_owned();
        let accept = move |()| review.accept(Accepting::Change, key.clone(), words.clone());
        self.beside(vec![item], "Accept…", Callback::new(accept))
    }

    fn reopen(self, item: AnyView, key: &str, reason: &str) -> AnyView {
        let (store, key) = (store(), key.to_owned());
        let reopen = move |()| {
            store.edit_and_say("Reopened the change", |it| {
                it.accepted.retain(|it| it.finding != key)
            });
        };
        let reason = hint(text::visible(&text::shorten(reason, 300)));
        self.beside(vec![item, reason], "Reopen", Callback::new(reopen))
    }

    fn beside(self, lines: Vec<AnyView>, label: &'static str, action: Callback<()>) -> AnyView {
        view! {
            <div class="row">
                <div class="grow">{lines}</div>
                <Button label kind="quiet" disabled=self.is_busy on_click=move |_| action.run(()) />
            </div>
        }
        .into_any()
    }
}

fn line(words: &Sentence) -> AnyView {
    view! { <p>{prose(words)}</p> }.into_any()
}

fn change(change: &Change, Actions { can_try, .. }: Actions) -> AnyView {
    view! {
        <div class="change">
            {call_line(transition(change.before, change.after), &change.call, can_try)}
            <p class="hint">{change.caveat.as_ref().map(prose)}</p>
        </div>
    }
    .into_any()
}
