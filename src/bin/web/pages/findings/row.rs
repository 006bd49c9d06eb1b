//! One finding on the Findings page, with its example and its Fix and Accept buttons.

use leptos::prelude::*;
use toolgate::findings::Finding;

use super::fixing::CheckedFixes;
use crate::components::{Accepting, Button, ReviewDialog, example, location_link, prose};
use crate::store::store;

pub fn finding_row(finding: &Finding, fixes: CheckedFixes, review: ReviewDialog) -> AnyView {
    let store = store();
    let fix = fixes.of(finding).map(|fix| {
        let description = prose(&fix.description);
        let mark = match (fix.needs_decision, fix.safe) {
            (true, _) => Some(("tag undecided", "needs your decision")),
            (_, true) => Some(("tag", "changes no verdict")),
            _ => None,
        };
        let mark = mark.map(|(class, words)| view! { <span class=class>{words}</span> });
        let open = move |_| review.fix(fix.clone());
        view! {
            <Button label="Fix…" on_click=open />
            <p class="grow hint">{description}" "{mark}</p>
        }
    });
    let (key, message) = (finding.key.clone(), finding.message.clone());
    let accept = move |_| review.accept(Accepting::Finding, key.clone(), message.clone());

    view! {
        <article class="finding" class:target=store.is_target(&finding.key) tabindex="-1">
            <div class="finding-line">
                <p class="grow">{prose(&finding.message)}</p>
                {location_link(&finding.location)}
            </div>
            {finding.example.as_ref().map(example)}
            <div class="finding-line actions">
                {fix}
                <Button label="Accept…" kind="quiet" on_click=accept />
            </div>
        </article>
    }
    .into_any()
}
