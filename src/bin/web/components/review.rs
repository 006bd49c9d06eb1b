//! The dialogs that preview a fix, and that accept a finding or a change with a reason.

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::diff::{self, Diff};
use toolgate::base::{OrderBy, Sentence};
use toolgate::decision::Evaluator;
use toolgate::findings::{FileEdit, Fix};
use toolgate::gate::policy::Rule;
use toolgate::workspace::{Accepted, Workspace};

use super::{
    Button, Dialog, DiffView, Form, ListCard, Note, Pager, TextField, bind, live, prose, rule_line,
};
use crate::browser;
use crate::store::{Background, store};

#[derive(Clone)]
enum Review {
    Fix { fix: Fix, steps: Vec<Sentence> },
    Accept { what: Accepting, key: String, message: Sentence },
}

#[derive(Clone, Copy)]
pub enum Accepting {
    Finding,
    /// A widening or an unknown in a diff.
    Change,
}

impl Accepting {
    fn noun(self) -> &'static str {
        match self {
            Self::Finding => "finding",
            Self::Change => "change",
        }
    }

    /// The command that fails until the item is accepted.
    fn command(self) -> &'static str {
        match self {
            Self::Finding => "toolgate lint",
            Self::Change => "toolgate diff",
        }
    }
}

/// The state of a page's review dialog. The page must include [`Self::dialog`] in its view.
#[derive(Clone, Copy, Default)]
pub struct ReviewDialog(RwSignal<Option<Review>>);

impl ReviewDialog {
    pub fn fix(self, fix: Fix) {
        self.fix_in_steps(fix, Vec::new());
    }

    /// Previews a fix that is made of several, each of which is described in `steps`.
    pub fn fix_in_steps(self, fix: Fix, steps: Vec<Sentence>) {
        self.0.set(Some(Review::Fix { fix, steps }));
    }

    pub fn is_open(self) -> bool {
        self.0.read().is_some()
    }

    pub fn accept(self, what: Accepting, key: String, message: Sentence) {
        self.0.set(Some(Review::Accept { what, key, message }));
    }

    pub fn dialog(self) -> AnyView {
        let on_close = Callback::new(move |()| self.0.set(None));
        live(move || {
            Some(match self.0.get()? {
                Review::Fix { fix, steps } => view! {
                    <Dialog title="What this fix does" on_close>
                        {preview(fix, steps, on_close)}
                    </Dialog>
                }
                .into_any(),
                Review::Accept { what, key, message } => view! {
                    <Dialog title=format!("Accept this {}", what.noun()) on_close>
                        {accept(what, key, &message, on_close)}
                    </Dialog>
                }
                .into_any(),
            })
        })
    }
}

fn preview(fix: Fix, steps: Vec<Sentence>, close: Callback<()>) -> AnyView {
    let store = store();
    let before = store.current();
    let Some(fixed) = before.workspace.with_fix(&fix) else {
        let words = "These edits cannot be applied together. Fix the findings one at a time.";
        return view! { <Note>{words}</Note> }.into_any();
    };
    let edited = vec![
        sentence_list("Steps", steps),
        sentence_list(
            "Edits, file by file",
            fix.settings_edits().iter().map(FileEdit::describe).collect(),
        ),
        edited_rules("Rules removed", &before.workspace, &fixed),
        edited_rules("Rules added", &fixed, &before.workspace),
    ];
    let (old, new) = (before.clone(), Arc::new(Evaluator::new(fixed.clone())));
    let changes =
        Background::new(move |now| (diff::run(old.clone(), new.clone(), now), Diff::from_iter));
    let apply = move |_| {
        store.apply_fix("Applied the fix", &before.workspace, fixed.clone());
        close.run(());
    };
    view! {
        <p>
            <strong>{prose(&fix.description)}</strong>
        </p>
        {edited}
        <DiffView diff=changes in_dialog=true hides_edits=!fix.edits_text() />
        <div class="row dialog-actions">
            <Button label="Apply the fix" kind="primary" on_click=apply />
            <Button label="Cancel" kind="quiet" on_click=move |_| close.run(()) />
        </div>
    }
    .into_any()
}

fn sentence_list(title: &'static str, lines: Vec<Sentence>) -> AnyView {
    let line = |words: &Sentence| view! { <p>{prose(words)}</p> }.into_any();
    paged_list(title, lines.len(), 8, Box::new(move |at| lines.get(at).map(line)))
}

fn paged_list(
    title: &'static str,
    count: usize,
    page_size: usize,
    row: Box<dyn Fn(usize) -> Option<AnyView> + Send>,
) -> AnyView {
    let pager = Pager::new(page_size, move || count);
    view! {
        <ListCard title count>
            {live(move || pager.of(0..count).map(&row).collect_view())}
            {pager.controls()}
        </ListCard>
    }
    .into_any()
}

/// Lists the rules of `own` that are missing from `other`, or whose tool, server or constraints
/// differ there. Rules are paired by id.
fn edited_rules(title: &'static str, own: &Workspace, other: &Workspace) -> AnyView {
    let mut others: Vec<&Rule> = other.rules.iter().collect();
    others.order_by(|rule| rule.id);
    let is_kept = |rule: &Rule| {
        let twin = others.get(others.partition_point(|it| it.id < rule.id));
        twin.is_some_and(|it| {
            (it.id, &it.tool, &it.server, &it.constraints)
                == (rule.id, &rule.tool, &rule.server, &rule.constraints)
        })
    };
    let rules = Vec::from_iter(own.rules.iter().filter(|rule| !is_kept(rule)).cloned());
    paged_list(title, rules.len(), 25, Box::new(move |at| rules.get(at).map(rule_line)))
}

fn accept(what: Accepting, key: String, message: &Sentence, close: Callback<()>) -> AnyView {
    let (store, reason) = (store(), RwSignal::new(String::new()));
    let is_blank = Signal::derive(move || reason.read().trim().is_empty());
    let save = move || {
        let accepted =
            Accepted { finding: key.clone(), reason: reason.get_untracked().trim().to_owned() };
        store.edit_and_say(&format!("Accepted the {}", what.noun()), |workspace| {
            workspace.accepted.push(accepted)
        });
        browser::focus("h1");
        close.run(());
        Ok(())
    };
    let (message, noun, command) = (prose(message), what.noun(), what.command());
    let hint = format!(
        "The reason is stored in the workspace, and {command} no longer fails because of this {noun}."
    );
    view! {
        <Form submit="Accept" disabled=is_blank on_submit=save>
            <p>{message}</p>
            <TextField label="Reason" prose=true hint value=reason on_input=bind(reason) />
        </Form>
    }
    .into_any()
}
