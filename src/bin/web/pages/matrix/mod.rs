//! The access matrix: the verdicts that each agent and token can get for each tool.

mod detail;

use std::sync::Arc;

use leptos::prelude::*;
use toolgate::analysis::matrix::{self, Cell};
use toolgate::base::{Caller, Verdict, text};
use toolgate::decision::Evaluator;
use toolgate::gate::catalog::Entry;
use toolgate::gate::identity::Identity;

use super::{Page, has_server};
use crate::components::{Analysis, Empty, LinkButton, PageHead, Pager, code, live, verdict_icon};
use crate::store::{Background, store};
use detail::Detail;

pub static PAGE: Page = Page {
    slug: "matrix",
    label: "Access matrix",
    is_relevant: has_server,
    view: || view! { <Matrix /> }.into_any(),
    count: || None,
};

/// The cells, with the workspace that they were computed from.
struct Grid {
    evaluator: Arc<Evaluator>,
    rows: Vec<Vec<Cell>>,
}

/// The open cell's row and column.
type OpenCell = RwSignal<Option<(usize, usize)>>;

#[component]
fn Matrix() -> impl IntoView {
    let store = store();
    let grid = Background::new(move |now| {
        let evaluator = store.evaluator.get();
        (matrix::rows(evaluator.clone(), now), move |rows| Grid {
            evaluator: evaluator.clone(),
            rows,
        })
    });
    let has_agents = move || store.with(|workspace| !workspace.agents.is_empty());
    let tools = Pager::new(40, move || {
        if has_agents() { store.evaluator.get().gate.catalog.entries().len() } else { 0 }
    });
    let callers = Pager::new(10, move || store.evaluator.get().gate.directory.identities().len());
    let chosen = OpenCell::new(None);
    let content = move || {
        let Some(grid) = grid.get() else {
            return view! { <p class="muted">"Calculating…"</p> }.into_any();
        };
        let (title, link, next) = match grid.rows.first() {
            None => ("No tools", "#/catalog", "Import a catalog"),
            Some(row) if row.is_empty() => ("No agents", "#/agents", "Add an agent"),
            Some(_) => return table(&grid, tools, callers, chosen),
        };
        let meaning =
            "The matrix shows which agents and tokens can call which MCP tools, so it needs both.";
        view! {
            <Empty title meaning>
                <LinkButton href=link label=next />
            </Empty>
        }
        .into_any()
    };
    view! {
        <PageHead
            title="Access matrix"
            lead="The verdicts that each agent and token can get for each tool. Choose a cell to see its rules and examples."
        >
            <div role="group" aria-label="Columns">
                {callers.controls()}
            </div>
        </PageHead>
        <Analysis is_busy=grid.is_busy>{live(content)}</Analysis>
        <div role="group" aria-label="Rows">
            {tools.controls()}
        </div>
    }
}

fn table(grid: &Grid, tools: Pager, callers: Pager, chosen: OpenCell) -> AnyView {
    let identities: Vec<&Identity> =
        callers.of(grid.evaluator.gate.directory.identities()).collect();
    let heads = identities.iter().map(|identity| {
        let kind = match identity.caller() {
            Caller::Agent(_) => {
                identity.holder.client.map_or("agent".to_owned(), |it| format!("in {it}"))
            }
            Caller::Token(_) => {
                format!("token of {}", text::visible(&text::shorten(&identity.holder.id, 24)))
            }
        };
        view! { <th scope="col">{code(name(identity))}<span class="hint">{kind}</span></th> }
    });
    let width = identities.len() + 1;
    let rows = tools.of(grid.evaluator.gate.catalog.entries().iter().zip(&grid.rows)).map(
        |(tool, cells)| {
            let cell = |identity: &&Identity| {
                cells.get(identity.id.0).map(|cell| button(*cell, tool, identity, chosen))
            };
            let (evaluator, row) = (grid.evaluator.clone(), tool.id.0);
            let detail = move || {
                let (_, column) = chosen.get().filter(|(open, _)| *open == row)?;
                Some(view! {
                    <tr>
                        <td colspan=width>
                            <Detail evaluator=evaluator.clone() row column />
                        </td>
                    </tr>
                })
            };
            view! {
                <tr>
                    <th scope="row">{code(tool.call_name())}</th>
                    {identities.iter().map(cell).collect_view()}
                </tr>
                {live(detail)}
            }
        },
    );
    view! {
        <div class="card matrix">
            <table aria-label="Access matrix">
                <thead>
                    <tr>
                        <th scope="col">
                            <span class="hidden-label">"Tool"</span>
                        </th>
                        {heads.collect_view()}
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        <p class="hint">
            "“Depends” means that the arguments decide between the verdicts shown. A dash means that the caller lacks the scope, or is killed, revoked or expired."
        </p>
    }
    .into_any()
}

fn name(identity: &Identity) -> &str {
    let (Caller::Agent(id) | Caller::Token(id)) = identity.caller();
    id
}

fn button(cell: Cell, tool: &Entry, identity: &Identity, chosen: OpenCell) -> AnyView {
    let (word, verdicts): (_, Vec<Verdict>) = match cell {
        Cell::NoAccess => ("–", Vec::new()),
        Cell::Unknown => ("unknown", Vec::new()),
        Cell::Always(verdict @ Verdict::Allow) => ("allowed", vec![verdict]),
        Cell::Always(verdict @ Verdict::Ask) => ("asks", vec![verdict]),
        Cell::Always(verdict @ Verdict::Deny) => ("refused", vec![verdict]),
        Cell::Depends(occurs) => (
            "depends",
            Verdict::ALL
                .into_iter()
                .zip(occurs)
                .filter_map(|(it, occurs)| occurs.then_some(it))
                .collect(),
        ),
    };
    let said = if cell == Cell::NoAccess { "no access" } else { word };
    let label = text::visible(&format!("{}, {}: {said}", name(identity), tool.call_name()));
    let only = if let Cell::Always(verdict) = cell { Some(verdict.as_str()) } else { None };
    let icons = verdicts
        .into_iter()
        .map(|it| view! { <span data-verdict=it.as_str()>{verdict_icon(it).view()}</span> });
    let place = Some((tool.id.0, identity.id.0));
    view! {
        <td>
            <button
                type="button"
                class="cell"
                class:closed=cell == Cell::NoAccess
                data-verdict=only
                aria-label=label
                aria-expanded=move || (chosen.get() == place).to_string()
                on:click=move |_| chosen.update(|open| *open = place.filter(|_| *open != place))
            >
                <span class="icons">{icons.collect_view()}</span>
                {word}
            </button>
        </td>
    }
    .into_any()
}
