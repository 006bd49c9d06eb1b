//! Verdict counts as figures and stacked bars.

use leptos::prelude::*;
use toolgate::analysis::replay::{Counts, ReplayReport, ToolCounts, outcome_word};
use toolgate::base::Verdict;

use crate::components::{code, verdict_icon};

const CHARTED_TOOLS: usize = 8;

pub fn totals(report: &ReplayReport) -> AnyView {
    let (counts, before) = (report.counts, report.against.as_ref().map(|against| against.counts));
    let figure = |verdict: Verdict| {
        let calls = counts.of(verdict);
        let change = before.map(|before| before.of(verdict)).filter(|was| *was != calls);
        let change = change.map(|was| format!(" · was {was}"));
        view! {
            <li data-verdict=verdict.as_str()>
                <span class="figure-name">
                    {verdict_icon(verdict).view()}{outcome_word(verdict)}
                </span>
                " "
                <b>{calls}</b>
                " "
                <span class="hint">{format!("{}%", counts.percent(verdict))}{change}</span>
            </li>
        }
    };
    let bars = match before {
        Some(before) => view! {
            <div class="bars">
                <span class="hint">"Now"</span>
                {bar(counts, counts.total())}
                <span />
                <span class="hint">"Baseline"</span>
                {bar(before, before.total())}
                <span />
            </div>
        }
        .into_any(),
        None => bar(counts, counts.total()),
    };
    view! {
        <ul class="figures" aria-label="Totals">
            {Verdict::ALL.map(figure)}
        </ul>
        <div class="total-bars">{bars}</div>
    }
    .into_any()
}

pub fn by_tool(tools: &[ToolCounts]) -> AnyView {
    let most = tools.first().map_or(0, |busiest| busiest.counts.total());
    let row = |ToolCounts { tool, counts }: &ToolCounts| {
        view! {
            <span class="bar-name">{code(tool)}</span>
            {bar(*counts, most)}
            <span class="hint">{counts.total()}</span>
        }
    };
    let rows = tools.iter().take(CHARTED_TOOLS).map(row).collect_view();
    view! {
        <div class="bars by-tool" role="group" aria-label="The busiest tools">
            {rows}
        </div>
    }
    .into_any()
}

/// Draws a stacked bar whose full width represents `scale` calls.
fn bar(counts: Counts, scale: usize) -> AnyView {
    let words = Verdict::ALL
        .map(|verdict| format!("{} {}", counts.of(verdict), outcome_word(verdict)))
        .join(", ");
    let present = Verdict::ALL.into_iter().filter(|verdict| counts.of(*verdict) > 0);
    let segments = present.map(|verdict| {
        let share = format!("{}%", counts.of(verdict) as f64 * 100.0 / scale as f64);
        view! { <span data-verdict=verdict.as_str() style:width=share /> }
    });
    view! {
        <div class="bar" role="img" aria-label=words.clone() title=words>
            {segments.collect_view()}
        </div>
    }
    .into_any()
}
