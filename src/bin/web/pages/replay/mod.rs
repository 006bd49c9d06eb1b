//! The Replay page: recorded calls, decided again under the open workspace. The transcripts are
//! never stored.

mod chart;
mod lists;
mod picker;
mod proposal;

use leptos::prelude::*;
use toolgate::analysis::replay::ReplayReport;
use toolgate::base::text::count;

use super::Page;
use crate::components::{
    Button, Checkbox, Icon, PageHead, Select, Show, agent_choices, bind, effect, hint, live,
    problem, prose, settings_downloads, warning,
};
use crate::store::{ReplayRun, Stage, store};

pub static PAGE: Page = Page {
    slug: "replay",
    label: "Replay",
    is_relevant: || true,
    view: || view! { <Replay /> }.into_any(),
    count: || None,
};

#[component]
fn Replay() -> impl IntoView {
    let (store, run) = (store(), expect_context::<ReplayRun>());
    effect(move || run.run_if_changed(store));
    let has_files = Memo::new(move |_| !run.files.read().is_empty());
    let outcome = Memo::new(move |_| run.outcome.get());
    let result = move || {
        outcome.get().map(|outcome| match outcome {
            Ok(report) => results(&report, run),
            Err(flaw) => problem(&flaw),
        })
    };
    view! {
        <PageHead
            title="Replay"
            lead="The verdicts that your current rules would give to the calls in past sessions."
        >
            <Show when=move || has_files.get()>
                {live(settings_downloads)}
                <Button
                    label="Close the transcripts"
                    icon=Icon::CLOSE
                    on_click=move |_| run.set_files(Vec::new())
                />
            </Show>
        </PageHead>
        <Show when=move || has_files.get() fallback=move || view! { <picker::Picker run /> }>
            <Options run />
            <Progress run />
            <div
                class="stack replayed"
                aria-busy=move || (run.stage.get() == Stage::Reading).to_string()
            >
                {live(result)}
            </div>
        </Show>
    }
}

#[component]
fn Options(run: ReplayRun) -> impl IntoView {
    let store = store();
    let choices = agent_choices("The client only");
    let agent = Signal::derive(move || run.agent(store).unwrap_or_default());
    // Only Claude Code has permission modes, and one that the workspace names overrides the record.
    let has_choice = move || {
        store.with(|it| it.claude_code.as_ref().map_or(!it.has_settings(), |it| it.mode.is_none()))
    };
    view! {
        <div class="row bottom replay-options">
            <Show when=move || { choices.read().len() > 1 }>
                <Select
                    label="Calls made by"
                    choices
                    value=agent
                    on_change=bind(run.chosen_agent)
                />
            </Show>
            <Show when=has_choice>
                <Checkbox
                    label="Use the permission mode that each session had"
                    value=run.keeps_modes
                    on_change=bind(run.keeps_modes)
                />
            </Show>
        </div>
    }
}

#[component]
fn Progress(run: ReplayRun) -> impl IntoView {
    let words = move || {
        let (_, calls) = run.progress.get();
        format!("{} so far", count(calls, "call"))
    };
    live(move || match run.stage.get() {
        Stage::Reading => view! {
            <div class="card row replay-progress">
                <progress aria-label="History read" max="1" value=move || run.progress.get().0 />
                <span class="muted">{live(words)}</span>
                <Button label="Cancel" on_click=move |_| run.cancel() />
            </div>
        }
        .into_any(),
        Stage::Cancelled => view! {
            <div class="card row spread">
                <span role="status">
                    "Cancelled. No results are shown, because partial results could mislead."
                </span>
                <Button label="Start again" icon=Icon::PLAY on_click=move |_| run.restart() />
            </div>
        }
        .into_any(),
        Stage::Idle => ().into_any(),
    })
}

fn results(report: &ReplayReport, run: ReplayRun) -> AnyView {
    let title = format!("{} in {}", count(report.calls, "call"), count(report.files, "file"));
    let notes = report.notes().iter().map(|note| hint(prose(note))).collect_view();
    let ignored = report
        .ignored_files
        .iter()
        .map(|file| warning(&file.clone().then(" The figures below leave out that file's rules.")));
    view! {
        {ignored.collect_view()}
        <section class="card stack" aria-label="Verdicts">
            <div role="status">
                <h2>{title}</h2>
            </div>
            {chart::totals(report)}
            {chart::by_tool(&report.tools)}
            <div>{notes}</div>
        </section>
        {proposal::section(run)}
        {report.against.clone().map(lists::changes)}
        {lists::prompts(report)}
        {lists::unused(report)}
    }
    .into_any()
}
