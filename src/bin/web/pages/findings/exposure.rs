//! The summary that the Findings page opens with: what runs without a prompt, the worst first.

use leptos::prelude::*;
use toolgate::analysis::exposure::Exposures;

use toolgate::commands::Harm;
use toolgate::findings::{Exposure, Severity};

use crate::components::{ShortList, call_line, live, not_assessed, prose, severity_tag};

const TITLE: &str = "What runs without a prompt";

pub fn summary(exposures: &Exposures) -> Option<AnyView> {
    (!exposures.is_empty()).then_some(())?;
    let kinds = exposures.groups().into_iter().map(|(harm, group)| kind(harm, group.to_vec()));
    let view = view! {
        <section class="card list" aria-label=TITLE>
            <div class="list-head">
                <h2>{TITLE}</h2>
            </div>
            {kinds.collect_view()}
            {not_assessed(&exposures.not_assessed)}
        </section>
    };
    Some(view.into_any())
}

/// One kind of harm. A kind that has only notes takes less room.
fn kind(harm: Harm, exposures: Vec<Exposure>) -> AnyView {
    let (title, total) = (harm.title(), exposures.len());
    let is_minor = exposures.iter().all(|it| it.severity == Severity::Note);
    let list = ShortList::new(if is_minor { 1 } else { 2 }, total.into());
    view! {
        <div class="harm" role="group" aria-label=title>
            <h3>{title}" "<span class="tag">{total}</span></h3>
            <ul>{live(move || list.of(&exposures).map(row).collect_view())}</ul>
            {live(move || list.controls(&format!(".harm[aria-label='{title}'] li")))}
        </div>
    }
    .into_any()
}

fn row(exposure: &Exposure) -> AnyView {
    let rule = exposure.cause();
    let cause = view! {
        {severity_tag(exposure.severity)}
        <span class="harm-rule">{prose(&rule)}</span>
    };
    view! { <li tabindex="-1">{call_line(cause.into_any(), &exposure.example.call, true)}</li> }
        .into_any()
}
