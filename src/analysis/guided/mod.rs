//! The guided start: a short default-deny policy for a catalog, made from three answers, with the
//! tests that prove it.

mod checks;
mod limits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use limits::{Limit, Subject};

use super::testing::{self, TestResult};
use crate::base::names::{has_word, names_path};
use crate::base::{Problem, Sentence, Steps, Timestamp, Verdict, Work, sentence, steps};
use crate::decision::Evaluator;
use crate::findings::some_of;
use crate::gate::catalog::schema::{Field, argument_paths};
use crate::gate::catalog::{Entry, Tool};
use crate::gate::identity::Agent;
use crate::gate::policy::Rule;
use crate::workspace::Workspace;
pub(super) use limits::rules_for;

const LISTED_TOOLS: usize = 8;

/// The answers refer to tools and limits by name, so they stay valid when the catalog changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    /// The name of the agent that the policy is for.
    pub agent: String,
    /// The values that were typed for each limit, by [`Limit::key`].
    pub limits: BTreeMap<String, String>,
    /// Whether a tool only reads, by its full name, for the tools that the person has decided on.
    pub read_only: BTreeMap<String, bool>,
    /// Whether the other tools ask. If not, they are refused.
    pub changes_ask: bool,
}

impl Default for Answers {
    fn default() -> Self {
        let (limits, read_only) = Default::default();
        Self { agent: "assistant".to_owned(), limits, read_only, changes_ask: true }
    }
}

impl Answers {
    /// Returns the person's answer, or else a guess that they must review.
    pub fn is_read_only(&self, tool: &Entry) -> bool {
        self.read_only
            .get(&tool.full_name)
            .copied()
            .unwrap_or_else(|| propose_read_only(&tool.tool))
    }

    /// Empty text sets no limit.
    pub fn typed(&self, limit: &Limit) -> &str {
        self.limits.get(&limit.key()).map_or("", String::as_str)
    }
}

/// Whether to propose that a tool only reads. Some tools claim to, and yet have an argument such as
/// `filename` for saving their result.
pub fn propose_read_only(tool: &Tool) -> bool {
    let saves = |it: &Field| {
        names_path(&it.name) && has_word(&it.description, "save saved saves write written output")
    };
    tool.seems_read_only() && !argument_paths(&tool.input_schema).iter().any(saves)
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
        report(propose(&source, &answers, work, now).await);
    })
}

async fn propose(
    source: &Evaluator,
    answers: &Answers,
    work: &Work,
    now: Timestamp,
) -> Result<Proposal, Problem> {
    let (mut workspace, notes) = policy(source, answers)?;
    let examples = checks::examples(&Evaluator::new(workspace.clone()), work, now).await;
    workspace.tests.extend(examples);
    // Loading checks the agent's name and the size limits.
    let workspace = Workspace::load_edited(&workspace.to_json())?;
    let mut results = Vec::new();
    for found in testing::run(Arc::new(Evaluator::new(workspace.clone())), now) {
        results.extend(found);
        work.pause(100_000).await;
    }
    Ok(Proposal { workspace, results, notes })
}

fn policy(source: &Evaluator, answers: &Answers) -> Result<(Workspace, Vec<Sentence>), Problem> {
    let catalog = &source.gate.catalog;
    let read_only = BTreeSet::from_iter(
        catalog.entries().iter().filter(|it| answers.is_read_only(it)).map(|it| it.id),
    );
    let is_read_only = |tool: &Entry| read_only.contains(&tool.id);
    // A rule would read the `*` in such a name as a wildcard, and so let other tools through.
    let has_star = |tool: &Entry| tool.tool.name.contains('*') || tool.server.contains('*');
    let is_usable = |tool: &Entry| !has_star(tool) && (answers.changes_ask || is_read_only(tool));
    let tools = |chosen: &dyn Fn(&Entry) -> bool| {
        Vec::from_iter(catalog.entries().iter().filter(|it| chosen(it)))
    };

    let (mut limiting, mut notes) = (Vec::new(), Vec::new());
    let (mut limited_tools, mut limited_servers) = (BTreeSet::new(), BTreeSet::new());
    for mut limit in Limit::all(catalog) {
        limit.uses.retain(|it| catalog.get(it.tool).is_some_and(is_usable));
        let typed = answers.typed(&limit);
        if !typed.trim().is_empty() {
            limiting.extend(limit.rules(catalog, typed)?);
            notes.extend(limit.notes(catalog, typed));
            limited_tools.extend(limit.uses.iter().map(|it| it.tool));
            limited_servers.insert(limit.server);
        }
    }
    let unlimited = tools(&|it| is_read_only(it) && !limited_servers.contains(&it.server));
    let servers =
        Vec::from_iter(BTreeSet::from_iter(unlimited.iter().map(|it| it.server.as_str())));
    notes.extend((!servers.is_empty()).then(|| {
        sentence!(
            "No limit is set for {}, so the read-only tools there can read anything.",
            some_of(&servers, LISTED_TOOLS)
        )
    }));
    // A tool that searches or lists everything may return what a limit keeps other tools from.
    let may_evade =
        |tool: &Entry| limited_servers.contains(&tool.server) && !limited_tools.contains(&tool.id);
    let is_allowed = |tool: &Entry| is_usable(tool) && is_read_only(tool) && !may_evade(tool);
    notes.extend(note(
        "These tools always prompt, because they have none of the limited arguments and so cannot be kept within your limits",
        &tools(&|it| is_usable(it) && is_read_only(it) && may_evade(it)),
    ));
    notes.extend(note(
        "Your limits do not apply to these tools, so a person who approves a call must check it",
        &tools(&|it| is_usable(it) && !is_read_only(it) && may_evade(it)),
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
