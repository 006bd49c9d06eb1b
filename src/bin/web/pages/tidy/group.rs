//! Tidy's findings, in one collapsible group for each lint.

use leptos::prelude::*;
use toolgate::findings::Finding;

use crate::components::{Checkbox, Disclosure, Pager, live, location_link, marked_up, prose};

/// The keys of the ticked findings, or `None` if the list has no checkboxes.
type TickedKeys = Option<RwSignal<Vec<String>>>;

const OPEN_UP_TO: usize = 8;

pub fn groups(findings: &[Finding], chosen: TickedKeys) -> AnyView {
    let runs = findings.chunk_by(|a, b| a.lint == b.lint);
    let is_open = findings.len() <= OPEN_UP_TO || runs.clone().count() == 1;
    runs.filter_map(|run| group(run.to_vec(), chosen, is_open)).collect_view().into_any()
}

fn group(findings: Vec<Finding>, chosen: TickedKeys, is_open: bool) -> Option<AnyView> {
    let (title, total) = (findings.first()?.lint.title, findings.len());
    let (is_open, pager) = (RwSignal::new(is_open), Pager::new(20, move || total));
    let all = checkbox(
        format!("All: {title}"),
        findings.iter().map(|it| it.key.clone()).collect(),
        chosen,
    );
    let rows = move || {
        let rows = is_open
            .get()
            .then(|| pager.of(&findings).map(|finding| row(finding, chosen)).collect_view())?;
        Some(view! { <ul>{rows}</ul> })
    };
    let view = view! {
        <div class="tidy-group">
            <div class="row">
                {all}
                <Disclosure is_open>
                    <span>{marked_up(title)}" "<span class="tag">{total}</span></span>
                </Disclosure>
            </div>
            {live(rows)}
            {live(move || is_open.get().then(|| pager.controls()))}
        </div>
    };
    Some(view.into_any())
}

fn row(finding: &Finding, chosen: TickedKeys) -> AnyView {
    let edit = finding.fix.as_ref().filter(|_| chosen.is_some()).map(|fix| prose(&fix.description));
    view! {
        <li>
            {checkbox(finding.message.to_string(), vec![finding.key.clone()], chosen)}
            <div class="grow">
                <p>{prose(&finding.message)}</p>
                <p class="hint">{edit}</p>
            </div>
            {location_link(&finding.location)}
        </li>
    }
    .into_any()
}

fn checkbox(label: String, keys: Vec<String>, chosen: TickedKeys) -> Option<AnyView> {
    let (chosen, own) = (chosen?, keys.clone());
    let value = Signal::derive(move || keys.iter().all(|key| chosen.read().contains(key)));
    let change = move |is_ticked: bool| {
        let mut chosen = chosen.write();
        chosen.retain(|key| !own.contains(key));
        chosen.extend(own.iter().filter(|_| is_ticked).cloned());
    };
    Some(view! { <Checkbox label hide_label=true value on_change=change /> }.into_any())
}
