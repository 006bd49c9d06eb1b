//! One goal's routes, grouped by verdict, with a fix where one exists. A route is a way to do what
//! the goal forbids.

use leptos::prelude::*;
use toolgate::analysis::goals::{self, GoalReport, Remedy, Route};
use toolgate::base::text::count;
use toolgate::base::{Sentence, Verdict, sentence};
use toolgate::clients::Goal;
use toolgate::findings::{Edit, FileEdit, Fix};
use toolgate::workspace::{Check, Test};

use crate::components::{Button, Icon, LinkButton, ListCard, ReviewDialog, example, live, prose};
use crate::store::store;

const SANDBOX: &str = "A rule matches the text of a command, and there is no end to the programs that can do this. \
    A sandbox limits what any of them can reach.";

pub fn detail(
    goal: Goal,
    search: &GoalReport,
    review: ReviewDialog,
    is_busy: RwSignal<bool>,
) -> AnyView {
    let button = move |label: String, kind, description: Sentence, edits: Vec<FileEdit>| {
        let fix = (!edits.is_empty())
            .then(|| Fix::changing_verdicts(description, vec![Edit::Settings(edits)]))?;
        let open = move |_| review.fix(fix.clone());
        Some(view! { <Button label kind disabled=is_busy on_click=open /> }.into_any())
    };
    let edits = |route: &Route| {
        route.remedy.as_ref().map(|remedy| remedy.edits(&search.file)).unwrap_or_default()
    };
    let row = |route: &Route| {
        let remedy = route.remedy.as_ref().filter(|_| route.is_open()).map(Remedy::describe);
        let close =
            button("Fix…".to_owned(), "quiet", remedy.clone().unwrap_or_default(), edits(route));
        view! {
            <article class="route">
                <div class="row spread">
                    <p class="grow">{route.how.clone()}</p>
                    <p class="hint remedy">{remedy.as_ref().map(prose)}</p>
                    {close}
                </div>
                {example(&route.example)}
            </article>
        }
        .into_any()
    };
    let group = |title: &'static str, meaning: &'static str, belongs: &dyn Fn(&Route) -> bool| {
        let rows: Vec<AnyView> =
            search.routes.iter().filter(|route| belongs(route)).map(row).collect();
        let count = rows.len();
        (count > 0).then(|| view! { <ListCard title meaning count>{rows}</ListCard> }.into_any())
    };
    let open = |verdict| move |route: &Route| route.is_open() && route.example.verdict == verdict;
    let closable = search.routes.iter().filter(|route| !edits(route).is_empty()).count();
    let description = sentence!("Close every open route: {}", goals::title(&goal));
    let close_all = button(
        format!("Close {}…", count(closable, "route")),
        "primary",
        description,
        search.edits(),
    );
    let refused = group("Refused", "", &|route| route.remedy.is_none()).map(|list| {
        view! {
            <details>
                <summary>"Routes that are refused already"</summary>
                {list}
            </details>
        }
    });
    view! {
        <div class="row goal-head">
            <div class="grow">
                <h2>{prose(&goals::title(&goal))}</h2>
                <p class="muted" role="status" aria-label="Summary">
                    {search.summary()}
                </p>
            </div>
            {close_all}
            {live(move || save_as_test(goal.clone()))}
        </div>
        {group("Runs unasked", "", &open(Verdict::Allow))}
        {group("Only prompts", "One hasty yes lets it through.", &open(Verdict::Ask))}
        {group(
            "Only a sandbox closes these",
            SANDBOX,
            &|route| route.remedy == Some(Remedy::Sandbox),
        )}
        {refused}
    }
    .into_any()
}

fn save_as_test(goal: Goal) -> AnyView {
    let store = store();
    if store.with(|workspace| super::saved(workspace).any(|saved| *saved == goal)) {
        let label = "Saved as a test";
        return view! { <LinkButton href="#/tests" label icon=Icon::CHECK kind="quiet" /> }
            .into_any();
    }
    let save = move |_| {
        let test = Test {
            name: goals::title(&goal).to_string().replace('`', ""),
            check: Check::Goal(goal.clone()),
        };
        store.edit_and_say("Saved the goal as a test", |workspace| workspace.tests.push(test));
    };
    view! { <Button label="Save as a test" icon=Icon::FLASK on_click=save /> }.into_any()
}
