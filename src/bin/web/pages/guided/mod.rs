//! The guided start: three questions about the catalog, and the policy that the answers give.

mod proposal;

use leptos::prelude::*;
use toolgate::analysis::guided::{self, Answers, Limit, Subject};
use toolgate::base::text;
use toolgate::gate::catalog::Entry;

use super::Page;
use crate::components::{
    Button, Checkbox, Choice, Empty, PageHead, Pager, Segmented, TextField, hint, limit_field, live,
};
use crate::store::{Background, Persisted, ToolImport, store};

pub static PAGE: Page = Page {
    slug: "guided",
    label: "Guided start",
    is_relevant: || true,
    view: || view! { <Guided /> }.into_any(),
    count: || None,
};

/// How many limits besides folders and hosts are shown at once, and how many more are behind "More
/// arguments".
const FIRST_VALUES: usize = 2;
const MORE_LIMITS: usize = 60;

#[component]
fn Guided() -> impl IntoView {
    let (store, tool_import) = (store(), expect_context::<ToolImport>());
    let answers = store.persisted::<Answers>("tab-guided");
    let servers = Memo::new(move |_| store.with(|workspace| workspace.servers.clone()));
    let content = move || {
        servers.with(|_| ());
        if store.current().gate.catalog.entries().is_empty() {
            return view! {
                <Empty
                    title="No tools yet"
                    meaning="The questions are about your MCP server's tools, so import those first."
                >
                    <Button
                        label="Import tools"
                        kind="primary"
                        on_click=move |_| tool_import.start("")
                    />
                </Empty>
            }
            .into_any();
        }
        untrack(|| questions(answers))
    };
    view! {
        <PageHead
            title="A policy from three questions"
            lead="You get a few rules that allow only what you choose, and tests that prove it."
        />
        {live(content)}
    }
}

fn questions(answers: Persisted<Answers>) -> AnyView {
    let source = store().current();
    let proposal = Background::new(move |now| {
        (guided::run(source.clone(), answers.value.get(), now), |mut found: Vec<_>| found.pop())
    });
    view! {
        {question("1. What may the agent touch?", limits(answers))}
        {question("2. Which tools only read?", read_only(answers))}
        {question("3. What happens to calls that change something?", changes(answers))}
        {proposal::view(proposal)}
    }
    .into_any()
}

fn question(title: &'static str, body: AnyView) -> AnyView {
    view! {
        <section class="card stack" aria-label=title>
            <h2>{title}</h2>
            {body}
        </section>
    }
    .into_any()
}

fn limits(answers: Persisted<Answers>) -> AnyView {
    let all = Limit::all(&store().current().gate.catalog);
    if all.is_empty() {
        return hint(
            "No tool has an argument for a folder, a host or a name, so there is nothing to limit.",
        );
    }
    let places = all.iter().filter(|it| !matches!(it.subject, Subject::Values(_))).count();
    let mut fields = all.iter().map(|limit| {
        let (own, key) = (limit.clone(), limit.key());
        let value = Signal::derive(move || answers.value.read().typed(&own).to_owned());
        let set = move |text| _ = answers.update(|it| it.limits.insert(key.clone(), text));
        limit_field(limit, (value, Callback::new(set)))
    });
    let first = Vec::from_iter(fields.by_ref().take(places + FIRST_VALUES));
    let more = Some(Vec::from_iter(fields.take(MORE_LIMITS))).filter(|it| !it.is_empty());
    view! {
        {hint(
            "Put commas between values. An empty field sets no limit. These arguments were found by their names, so one may be missing. You can add a rule for it afterwards.",
        )}
        {first}
        {more
            .map(|more| {
                view! {
                    <details>
                        <summary>"More arguments"</summary>
                        <div class="stack">{more}</div>
                    </details>
                }
            })}
    }
    .into_any()
}

fn read_only(answers: Persisted<Answers>) -> AnyView {
    let (store, evaluator) = (store(), store().current());
    let total = evaluator.gate.catalog.entries().len();
    let pager = Pager::new(60, move || total);
    let tick = move |entry: &Entry| {
        let name = StoredValue::new(entry.full_name.clone());
        let set = move |on| _ = answers.update(|it| it.read_only.insert(name.get_value(), on));
        let value = Signal::derive(move || {
            let catalog = &store.current().gate.catalog;
            catalog
                .resolve(&name.read_value())
                .is_some_and(|it| answers.value.read().is_read_only(it))
        });
        let title = text::visible(&text::shorten(entry.tool.description(), 300));
        view! {
            <li title=title>
                <Checkbox label=entry.call_name() value on_change=set />
            </li>
        }
    };
    let ticks = move || pager.of(evaluator.gate.catalog.entries()).map(tick).collect_view();
    view! {
        {hint(
            "The ticks are a guess from each tool's name, arguments and annotations. Check them, because a ticked tool can run without a prompt, and Toolgate cannot see what it really does.",
        )}
        <ul class="tool-ticks mono">{live(ticks)}</ul>
        {pager.controls()}
    }
    .into_any()
}

fn changes(answers: Persisted<Answers>) -> AnyView {
    let choices =
        vec![Choice::new("ask", "Ask a person first"), Choice::new("deny", "Refuse them")];
    let value = Signal::derive(move || {
        if answers.value.read().changes_ask { "ask" } else { "deny" }.to_owned()
    });
    let on_change = move |word: String| answers.update(|it| it.changes_ask = word == "ask");
    let agent = Signal::derive(move || answers.value.read().agent.clone());
    let rename = move |name| answers.update(|it| it.agent = name);
    view! {
        <div class="row bottom spread">
            <Segmented label="Calls to every other tool" choices value on_change />
            <TextField label="The agent's name" value=agent on_input=rename />
        </div>
    }
    .into_any()
}
