//! The guided start: a short default-deny policy for a catalog, made from three answers, with the
//! tests that prove it.

mod checks;
mod limits;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use limits::{Limit, Subject};

use super::testing::{self, TestResult};
use crate::base::{Problem, Sentence, Steps, Timestamp, Verdict, sentence, steps};
use crate::decision::Evaluator;
use crate::findings::some_of;
use crate::gate::catalog::schema::argument_paths;
use crate::gate::catalog::{Catalog, Entry, ToolId};
use crate::gate::identity::Agent;
use crate::gate::policy::Rule;
use crate::workspace::Workspace;
use limits::{is_open_text, rules_for};

const LISTED_TOOLS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    /// The name of the agent that the policy is for.
    pub agent: String,
    /// Each limit, with the values that were typed for it. Empty text sets no limit.
    pub limits: Vec<(Limit, String)>,
    pub read_only: BTreeSet<ToolId>,
    /// Whether the other tools ask. If not, they are refused.
    pub changes_ask: bool,
}

impl Answers {
    /// The answers to start from. The read-only tools are a guess, which a person must review.
    pub fn proposed(catalog: &Catalog) -> Self {
        let reading = catalog.entries().iter().filter(|it| it.tool.seems_read_only());
        Self {
            agent: "assistant".to_owned(),
            limits: Limit::all(catalog).into_iter().map(|it| (it, String::new())).collect(),
            read_only: reading.map(|it| it.id).collect(),
            changes_ask: true,
        }
    }
}

pub struct Proposal {
    /// The catalog, with one agent, its rules and their tests.
    pub workspace: Workspace,
    /// The result of each of the workspace's tests.
    pub results: Vec<TestResult>,
    /// What the person might not expect from their answers.
    pub notes: Vec<Sentence>,
}

impl Proposal {
    pub fn is_proved(&self) -> bool {
        self.results.iter().all(TestResult::passed)
    }
}

/// Yields one result: the policy for the catalog of `source`, after its tests have run.
pub fn run(
    source: Arc<Evaluator>,
    answers: Answers,
    now: Timestamp,
) -> Steps<Result<Proposal, Problem>> {
    steps(async move |work, report| {
        let proposal =
            async {
                let (mut workspace, notes) = policy(&source, &answers)?;
                workspace
                    .tests
                    .extend(checks::examples(&Evaluator::new(workspace.clone()), work, now).await);
                // Loading checks the agent's name and the size limits.
                let workspace = Workspace::load(&workspace.to_json())
                    .map_err(|problem| Problem { position: None, path: None, ..problem })?;
                let mut results = Vec::new();
                for found in testing::run(Arc::new(Evaluator::new(workspace.clone())), now) {
                    results.extend(found);
                    work.pause(100_000).await;
                }
                Ok(Proposal { workspace, results, notes })
            };
        report(proposal.await);
    })
}

fn policy(source: &Evaluator, answers: &Answers) -> Result<(Workspace, Vec<Sentence>), Problem> {
    let catalog = &source.gate.catalog;
    let is_read_only = |tool: &Entry| answers.read_only.contains(&tool.id);
    // A rule would read the `*` in such a name as a wildcard, and so let other tools through.
    let has_star = |tool: &Entry| tool.tool.name.contains('*') || tool.server.contains('*');
    let is_usable = |tool: &Entry| !has_star(tool) && (answers.changes_ask || is_read_only(tool));
    let tools = |chosen: &dyn Fn(&Entry) -> bool| {
        Vec::from_iter(catalog.entries().iter().filter(|it| chosen(it)))
    };

    let (mut limiting, mut limited, mut notes) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (limit, typed) in answers.limits.iter().filter(|(_, typed)| !typed.trim().is_empty()) {
        let mut limit = limit.clone();
        limit.uses.retain(|it| catalog.get(it.tool).is_some_and(is_usable));
        limiting.extend(limit.rules(catalog, typed)?);
        limited.extend(limit.uses.iter().map(|it| it.tool));
        notes.extend(limit.newly_required(catalog));
    }
    if limiting.is_empty() && !answers.limits.is_empty() {
        notes.push(sentence!(
            "No limit is set, so the read-only tools can read anything that their server can."
        ));
    }
    // A tool such as a search may reach past a limit through an argument that has none.
    let may_evade = |tool: &Entry| {
        !limiting.is_empty()
            && !limited.contains(&tool.id)
            && argument_paths(&tool.tool.input_schema).iter().any(is_open_text)
    };
    let is_allowed = |tool: &Entry| is_usable(tool) && is_read_only(tool) && !may_evade(tool);
    notes.extend(note(
        "The limits cannot be applied to these tools, because they have none of the limited arguments. They always ask",
        &tools(&|it| is_usable(it) && may_evade(it)),
    ));
    notes.extend(note(
        "These tools are refused, because a rule would read the * in their names as a wildcard",
        &tools(&has_star),
    ));

    let mut workspace = Workspace {
        servers: source.workspace.servers.clone(),
        scope_implies: source.workspace.scope_implies.clone(),
        ..Workspace::empty(&source.workspace.name)
    };
    let scopes =
        BTreeSet::from_iter(tools(&is_usable).into_iter().map(|it| it.tool.required_scope.clone()));
    workspace.agents.push(Agent {
        id: answers.agent.trim().to_owned(),
        scopes: scopes.into_iter().collect(),
        default_mode: Verdict::Deny,
        killed: false,
        client: None,
    });
    let allowing = rules_for(catalog, tools(&is_allowed), Verdict::Allow);
    let asking = rules_for(catalog, tools(&|it| is_usable(it) && !is_allowed(it)), Verdict::Ask);
    let changing =
        rules_for(catalog, tools(&|it| !has_star(it) && !is_read_only(it)), Verdict::Deny);
    workspace.tests.extend(limiting.iter().map(checks::limit));
    workspace.tests.extend(changing.iter().map(|it| checks::changes(it, answers.changes_ask)));
    for rule in limiting.into_iter().chain(allowing).chain(asking) {
        let (id, priority) = (workspace.next_rule_id(), workspace.last_priority());
        workspace.rules.push(Rule { id, priority, ..rule });
    }
    Ok((workspace, notes))
}

fn note(lead: &str, tools: &[&Entry]) -> Option<Sentence> {
    let names = Vec::from_iter(tools.iter().map(|it| it.call_name()));
    (!names.is_empty()).then(|| sentence!("{lead}: {}.", some_of(&names, LISTED_TOOLS)))
}
