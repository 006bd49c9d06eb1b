//! The checked fixes of the findings, and the button that applies those that need no decision.

use leptos::prelude::*;
use toolgate::analysis::fixing::{self, Fixed};
use toolgate::analysis::lints::{self, LintReport};
use toolgate::base::sentence;
use toolgate::base::text::count;
use toolgate::findings::{Finding, Fix, Fixes};

use crate::browser;
use crate::components::{ReviewDialog, Show, TaskButton, effect};
use crate::store::{Background, Task, lint_run, store};

/// The findings again, with their fixes. Checking those takes far longer than finding, so it starts
/// only once the findings are shown, and only on this page.
#[derive(Clone, Copy)]
pub struct CheckedFixes(Background<Vec<Finding>>);

impl CheckedFixes {
    pub fn start() -> Self {
        let (evaluator, is_finding) = (store().evaluator, lint_run().is_busy);
        Self(Background::new(move |now| {
            let evaluator = evaluator.get();
            let steps = match is_finding.get() {
                true => Box::new(std::iter::empty()),
                false => lints::run(evaluator.clone(), now, Fixes::Included),
            };
            (steps, move |found| LintReport::new(found, &evaluator.workspace).open)
        }))
    }

    pub fn is_busy(self) -> bool {
        self.0.is_busy.get() || lint_run().is_busy.get()
    }

    /// Returns `None` while the fixes are out of date.
    pub fn of(self, finding: &Finding) -> Option<Fix> {
        let all = self.0.get().filter(|_| !self.is_busy())?;
        all.iter().find(|it| it.key == finding.key && it.location == finding.location)?.fix.clone()
    }
}

#[component]
pub fn FixButton(fixes: CheckedFixes, review: ReviewDialog) -> impl IntoView {
    let (store, task) = (store(), Task::new());
    let fixable = Memo::new(move |_| {
        fixes.0.get().map_or(0, |it| it.iter().filter(|it| it.is_fixable()).count())
    });
    // The result must not replace a dialog that the visitor has opened meanwhile.
    effect(move || _ = review.is_open().then(|| task.cancel()));
    let offer = move |Fixed { applied, fix, .. }| {
        let step =
            |it: &Finding| Some(sentence!("{} {}.", it.message, it.fix.as_ref()?.description));
        match applied.is_empty() {
            true => store.say("No fix could be applied. Try the findings one at a time."),
            false => review.fix_in_steps(fix, applied.iter().filter_map(step).collect()),
        }
    };
    let start = move |()| task.start(fixing::run(store.current(), browser::now(), |_| true), offer);
    let label = Signal::derive(move || format!("Fix {}…", count(fixable.get(), "finding")));
    view! {
        <Show when=move || fixes.is_busy() && lint_run().get().is_some_and(|it| !it.report.open.is_empty())>
            <p class="hint">"Checking fixes…"</p>
        </Show>
        <Show when=move || { fixable.get() > 0 && !fixes.is_busy() }>
            <TaskButton task label kind="primary" disabled=fixes.0.is_busy on_start=start />
        </Show>
    }
}
