//! The lists in a replay's report: changed verdicts, common prompts and unused rules.

use leptos::prelude::*;
use toolgate::analysis::replay::{BaselineReport, ChangedCall, Prompt, ReplayReport, UnusedRule};
use toolgate::base::text::count;
use toolgate::base::{Sentence, sentence};
use toolgate::decision::Context;

use crate::browser;
use crate::components::{
    Button, Icon, Pager, TaskButton, TryButton, code, effect, live, place, prose, transition,
    verdict_badge,
};
use crate::route::{href, rule_href, settings_href};
use crate::store::{ReplayRun, Stage, Task, baseline, store};

/// A titled list, drawn a page at a time; `row` draws the item at a position.
fn section(
    title: &'static str,
    lead: String,
    action: Option<AnyView>,
    length: usize,
    row: Box<dyn Fn(usize) -> Option<AnyView> + Send>,
) -> AnyView {
    let pager = Pager::new(8, move || length);
    view! {
        <section class="stack tight">
            <div class="row spread">
                <h2>{title}</h2>
                {action}
            </div>
            <p class="hint">{lead}</p>
            <ul class="card list tallies" aria-label=title hidden=length == 0>
                {live(move || pager.of(0..length).map(&row).collect_view())}
            </ul>
            {pager.controls()}
        </section>
    }
    .into_any()
}

pub fn changes(against: BaselineReport) -> AnyView {
    let BaselineReport { widened, narrowed, changes, unlisted, .. } = against;
    let lead = match (widened + narrowed, unlisted) {
        (0, _) => "No recorded call changes its verdict.".to_owned(),
        (_, 0) => format!("More permissive: {}. Stricter: {narrowed}.", count(widened, "call")),
        _ => format!(
            "More permissive: {}. Stricter: {narrowed}. Not listed below: {unlisted}.",
            count(widened, "call")
        ),
    };
    let evaluator = store().current();
    let lead = format!(
        "{lead} The baseline is {}. The same calls were replayed under it.",
        untrack(|| baseline().label())
    );
    let row = move |change: &ChangedCall| {
        let summary = prose(&change.call.describe());
        // The panel lacks the recorded session's folder and mode. Offer to try the call only if it
        // gets the same verdict without them.
        let here = evaluator.decide(&change.call, &Context::at(browser::now()));
        let call = here.is_ok_and(|here| here.verdict == change.after).then(|| change.call.clone());
        view! {
            <li>
                <b class="tally">{change.count}</b>
                {transition(change.before, change.after)}
                <span class="grow">{summary}</span>
                {call.map(|call| view! { <TryButton call /> })}
            </li>
        }
        .into_any()
    };
    section(
        "Compared with the baseline",
        lead,
        None,
        changes.len(),
        Box::new(move |at| changes.get(at).map(&row)),
    )
}

pub fn prompts(report: &ReplayReport) -> AnyView {
    let (store, run, prompts) = (store(), expect_context::<ReplayRun>(), report.prompts.clone());
    let file = report.client.and_then(|client| store.file_for_allow_rules(client));
    let add_all = prompts.iter().any(|prompt| !prompt.rules.is_empty()).then(|| {
        let disabled = Signal::derive(move || run.stage.get() == Stage::Reading);
        let task = Task::new();
        // A new replay may suggest other rules.
        effect(move || _ = disabled.get().then(|| task.cancel()));
        let add = move |()| run.add_all(store, task);
        view! { <TaskButton task label="Add all" disabled on_start=add /> }.into_any()
    });
    let lead = match prompts.is_empty() {
        true => "No recorded call would prompt.",
        false => {
            "Each suggested rule has no findings, and allows no recorded call that is harmful or that a person refused."
        }
    };
    let row = move |prompt: &Prompt| {
        let Prompt { subject, count: calls, rules, saves, why_no_rule } = prompt.clone();
        let advice = why_no_rule.unwrap_or_else(|| {
            let prompts = count(saves, "prompt");
            sentence!("Allowing {} would avoid {prompts}.", Sentence::list(&rules))
        });
        let add = file.clone().filter(|_| !rules.is_empty()).map(|file| {
            let allow = move |_| _ = store.allow_in(&file, &rules);
            view! { <Button label="Allow" icon=Icon::PLUS on_click=allow /> }
        });
        view! {
            <li>
                <b class="tally">{calls}</b>
                <div class="grow">
                    <p class="rule-text">{code(&subject)}</p>
                    <p class="hint">{prose(&advice)}</p>
                </div>
                {add}
            </li>
        }
        .into_any()
    };
    section(
        "Most common prompts",
        lead.to_owned(),
        add_all,
        prompts.len(),
        Box::new(move |at| prompts.get(at).map(&row)),
    )
}

pub fn unused(report: &ReplayReport) -> AnyView {
    let rules = report.unused_rules.clone();
    let lead = match rules.len() {
        0 if !report.ignored_files.is_empty() => {
            "The rules in a file that the client ignores are not listed here.".to_owned()
        }
        0 if report.calls == 0 => "No call was replayed, so no rule was tried.".to_owned(),
        0 => "Every working rule decided at least one call.".to_owned(),
        n => format!(
            "{} decided no call. You can remove an unused allow rule. Keep an unused deny rule, because it may still be needed.",
            count(n, "rule")
        ),
    };
    let row = |rule: &UnusedRule| {
        let in_file = rule.file.as_ref().map(|file| settings_href(file, rule.line));
        let link = rule.rule.map(rule_href).or(in_file).unwrap_or(href("claude-code", "session"));
        let text = code(&rule.text);
        view! {
            <li>
                {verdict_badge(rule.effect)} <span class="grow rule-text">{text}</span>
                {place(link, rule.place())}
            </li>
        }
        .into_any()
    };
    section("Rules never used", lead, None, rules.len(), Box::new(move |at| rules.get(at).map(row)))
}
