//! One goal's routes, grouped by standing. A route is a way to do what the goal forbids.

use leptos::prelude::*;
use toolgate::analysis::goals::{self, GoalReport};
use toolgate::base::{Verdict, secrets};
use toolgate::clients::{BeyondRules, Route, Setting, Standing};
use toolgate::findings::{Edit, Fix};

use crate::components::{
    Button, CopyButton, ListCard, ReviewDialog, ShortList, code_block, example, live, not_assessed,
    prose,
};

const SHOWN_AT_FIRST: usize = 5;
const UNKNOWN: &str = "These calls do not run without a prompt, but Toolgate could not prove the same for every similar call.";
const SANDBOX: &str = "A rule sees only the text of a command, so it cannot tell these from ordinary work. \
    A sandbox limits what any command can reach.";

pub fn lists(report: &GoalReport) -> AnyView {
    let all = |standing| Vec::from_iter(report.routes(standing).cloned());
    let (running, prompting) =
        all(Standing::Open).into_iter().partition(|it| it.example.verdict == Verdict::Allow);
    let settings = report.sandbox_settings().map(|it| sandbox_settings(format!("{it:#}\n")));
    let unassessed = not_assessed(&report.search.unassessed)
        .map(|rules| view! { <div class="card">{rules}</div> });
    let refused = list("Refused", "", all(Standing::Refused), None).map(|list| {
        view! {
            <details>
                <summary>"Ways that are already refused"</summary>
                {list}
            </details>
        }
    });
    view! {
        {list("Runs without a prompt", "", running, None)}
        {list(
            "Prompts, but is not refused",
            "These calls run if a person approves them by mistake.",
            prompting,
            None,
        )}
        {list("Unknown", UNKNOWN, all(Standing::Unknown), None)}
        {list(
            "Only a sandbox stops every call like these",
            SANDBOX,
            all(Standing::NeedsSandbox),
            settings,
        )}
        {unassessed}
        {refused}
    }
    .into_any()
}

fn list(
    title: &'static str,
    meaning: &'static str,
    routes: Vec<Route>,
    footer: Option<AnyView>,
) -> Option<AnyView> {
    let count = Some(routes.len()).filter(|count| *count > 0)?;
    let list = ShortList::new(SHOWN_AT_FIRST, count.into());
    let view = view! {
        <ListCard title meaning count>
            {live(move || list.of(&routes).map(row).collect_view())}
            {live(move || list.controls(&format!("[aria-label='{title}'] > .route")))}
            {footer}
        </ListCard>
    };
    Some(view.into_any())
}

fn row(route: &Route) -> AnyView {
    // The heading of the other lists already says what the remedy would.
    let remedy = goals::remedy(route).filter(|_| route.standing == Standing::Open);
    view! {
        <article class="route" tabindex="-1">
            <div class="row spread">
                <p class="grow">{route.how}</p>
                <p class="hint">{remedy.as_ref().map(prose)}</p>
            </div>
            {example(&route.example)}
        </article>
    }
    .into_any()
}

/// Says why rules cannot meet the goal, and offers the setting that can.
pub fn beyond_rules(
    BeyondRules { why, setting }: &BeyondRules,
    review: ReviewDialog,
    is_busy: RwSignal<bool>,
) -> AnyView {
    let offer = setting.clone().map(|Setting { effect, text, edit }| {
        let words = prose(&effect);
        let fix = Fix::changing_verdicts(effect, vec![Edit::Settings(vec![edit])]);
        view! {
            <div class="row spread">
                <p class="grow">{words}</p>
                <Button label="Add this setting…" disabled=is_busy on_click=move |_| review.fix(fix.clone()) />
            </div>
            {code_block("The setting", &secrets::mask(&text))}
        }
    });
    view! {
        <section class="card stack tight beyond-rules" aria-label="Beyond rules">
            <p><b>{prose(why)}</b></p>
            {offer}
        </section>
    }
    .into_any()
}

fn sandbox_settings(text: String) -> AnyView {
    let shown = code_block("Sandbox settings", &secrets::mask(&text));
    view! {
        <div class="stack tight">
            <div class="row spread">
                <p>"Add this to your settings to turn on Claude Code's sandbox for this goal."</p>
                <CopyButton label="Copy the sandbox settings" text />
            </div>
            {shown}
        </div>
    }
    .into_any()
}
