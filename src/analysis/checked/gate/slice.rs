//! The part of a workspace that a fix can affect, before and after the fix. Checking only that part
//! keeps the cost of a fix independent of the rules for other tools and agents.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::base::{Call, OrderBy, Work};
use crate::decision::Evaluator;
use crate::findings::{Edit, Finding, Fix};
use crate::gate::catalog::{Entry, Server, ToolId, full_name};
use crate::gate::identity::Identity;
use crate::gate::policy::{Rule, RuleId};
use crate::workspace::{Check, LastIds, Never, Workspace};

/// A workspace is its own slice if it has at most this many rules, tools and identities.
const FEW: (usize, usize, usize) = (30, 60, 30);
/// In a larger one, only this many rules are linted beside the edited ones: those that run nearest.
const NEAREST_RULES: usize = 8;
/// Roughly what it costs to copy and compile a rule, an identity and a tool, twice.
const RULE_WORK: usize = 20;
const IDENTITY_WORK: usize = 40;
const TOOL_WORK: usize = 400;

/// The rules and tools to lint. The default is all of them.
#[derive(Default)]
pub(crate) struct Focus {
    skipped_rules: HashSet<RuleId>,
    skipped_tools: HashSet<String>,
}

impl Focus {
    pub(crate) fn has_rule(&self, rule: &Rule) -> bool {
        !self.skipped_rules.contains(&rule.id)
    }

    pub(crate) fn has_tool(&self, tool: &Entry) -> bool {
        !self.skipped_tools.contains(&tool.full_name)
    }
}

pub(super) struct Slice<'a> {
    pub before: Evaluator,
    pub after: Evaluator,
    /// The rules that the fix replaces, moves or deletes, as they were, and those that it writes.
    pub edited: Vec<&'a Rule>,
    pub focus: Focus,
    /// Whether nothing was left out, so that `before` is the same for every fix.
    pub is_whole: bool,
    /// The workspace's tests of the affected tools.
    pub tests: Vec<Check>,
}

/// A workspace, indexed for cutting slices from it.
pub(super) struct Slicer<'w> {
    evaluator: &'w Evaluator,
    work: &'w Work,
    last_ids: LastIds,
    /// Each rule's position in evaluation order.
    positions: HashMap<RuleId, usize>,
    call_tests: HashMap<ToolId, Vec<&'w Check>>,
    never_tests: Vec<&'w Never>,
}

impl<'w> Slicer<'w> {
    pub(super) fn new(evaluator: &'w Evaluator, work: &'w Work) -> Self {
        let (mut call_tests, mut never_tests) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for test in &evaluator.workspace.tests {
            match &test.check {
                Check::Call { call: Call { tool, .. }, .. } => {
                    let tool = evaluator.gate.catalog.resolve(tool);
                    tool.into_iter()
                        .for_each(|it| call_tests.entry(it.id).or_default().push(&test.check));
                }
                Check::Never(never) => never_tests.push(never),
                Check::Goal(_) => {}
            }
        }
        let positions = evaluator.gate.policy.rules().iter().map(|it| it.id).zip(0..).collect();
        let last_ids = evaluator.workspace.highest_ids();
        Self { evaluator, work, last_ids, positions, call_tests, never_tests }
    }

    /// Returns `None` if the fix cannot be applied.
    pub(super) async fn slice<'a>(
        &'a self,
        finding: &Finding,
        fix: &'a Fix,
        looks_at_siblings: impl Fn(&Rule) -> bool,
    ) -> Option<Slice<'a>> {
        let (gate, work) = (&self.evaluator.gate, self.work);
        let (catalog, all_rules) = (gate.catalog.entries(), gate.policy.rules());
        let edited = Vec::from_iter(fix.edits.iter().flat_map(|edit| self.rules_in(edit)));
        let own = Vec::from_iter(
            edited.iter().copied().chain(finding.rule().and_then(|id| self.rule(id))),
        );

        work.pause(catalog.len() * (1 + own.len())).await;
        let is_affected = |tool: &&Entry| {
            own.iter().any(|rule| rule.covers_tool(tool))
                || fix.edits.iter().any(|it| changes_tool(it, tool))
        };
        let affected = Vec::from_iter(catalog.iter().filter(is_affected));
        let affected_ids: HashSet<ToolId> = affected.iter().map(|it| it.id).collect();
        let identities = gate.directory.identities().len();
        let is_whole = all_rules.len() <= FEW.0 && catalog.len() <= FEW.1 && identities <= FEW.2;
        let has_siblings = own.iter().any(|rule| looks_at_siblings(rule));
        let servers: HashSet<&String> =
            affected.iter().filter(|_| has_siblings).map(|it| &it.server).collect();
        let is_kept = |tool: &&Entry| {
            is_whole || affected_ids.contains(&tool.id) || servers.contains(&tool.server)
        };
        let tools = Vec::from_iter(catalog.iter().filter(is_kept));

        let mut workspace = self.with_identities(fix, &own, is_whole).await;
        let agents: HashSet<&String> = workspace.agents.iter().map(|it| &it.id).collect();
        let targets = fix.edits.iter().filter_map(target);
        let named = own.iter().map(|it| it.id);
        let pinned: BTreeSet<usize> =
            named.chain(targets).filter_map(|id| self.positions.get(&id).copied()).collect();
        let mut positions = if is_whole { (0..all_rules.len()).collect() } else { pinned.clone() };
        for tool in &tools {
            for (position, rule) in gate.policy.rules_naming(tool) {
                work.charge(1);
                if rule.agent.as_ref().is_none_or(|agent| agents.contains(agent)) {
                    positions.insert(position.0);
                }
            }
            work.pause(TOOL_WORK).await;
        }
        let rules = || positions.iter().filter_map(|at| Some((*at, all_rules.get(*at)?)));
        workspace.rules = rules().map(|(_, rule)| rule.clone()).collect();
        workspace.servers = as_servers(&tools);
        work.pause(RULE_WORK * positions.len()).await;

        let mut focus = Focus::default();
        if !is_whole {
            let mut others = Vec::from_iter(rules().filter(|(at, _)| !pinned.contains(at)));
            let centre = pinned.first().copied().unwrap_or(all_rules.len());
            others.order_by(|(at, _)| at.abs_diff(centre));
            // A rule that also covers tools outside the slice may seem dead in it, and not be.
            let is_cut =
                |rule: &Rule| catalog.iter().any(|it| !is_kept(&it) && rule.covers_tool(it));
            let ranked = others.iter().map(|(_, rule)| rule).enumerate();
            let skipped = ranked.filter(|(rank, rule)| *rank >= NEAREST_RULES || is_cut(rule));
            let unaffected = tools.iter().filter(|it| !affected_ids.contains(&it.id));
            focus.skipped_rules = skipped.map(|(_, rule)| rule.id).collect();
            focus.skipped_tools = unaffected.map(|it| it.full_name.clone()).collect();
            work.pause(NEAREST_RULES * catalog.len()).await;
        }

        let after = self.evaluator.with_gate_of(workspace.with_fix(fix)?);
        let before = self.evaluator.with_gate_of(workspace);
        Some(Slice { before, after, edited, focus, is_whole, tests: self.tests_of(&affected) })
    }

    fn rule(&self, id: RuleId) -> Option<&'w Rule> {
        self.evaluator.gate.policy.rules().get(*self.positions.get(&id)?)
    }

    /// The rule that an edit changes, as it was, and the rule that the edit writes.
    fn rules_in<'a>(&'a self, edit: &'a Edit) -> impl Iterator<Item = &'a Rule> {
        let (old, new) = match edit {
            Edit::ReplaceRule(rule) => (self.rule(rule.id), Some(rule)),
            Edit::AddRule { rule, .. } => (None, Some(rule)),
            Edit::MoveRule { id, .. } | Edit::DeleteRule(id) => (self.rule(*id), None),
            Edit::ReplaceToken(_) | Edit::ReplaceTool { .. } | Edit::Settings(_) => (None, None),
        };
        old.into_iter().chain(new)
    }

    /// A workspace with only the agents and tokens in the chains that the fix can affect.
    async fn with_identities(&self, fix: &Fix, rules: &[&Rule], is_whole: bool) -> Workspace {
        let (whole, all) = (&self.evaluator.workspace, self.evaluator.gate.directory.identities());
        let is_affected = |identity: &&Identity| {
            is_whole
                || rules
                    .iter()
                    .any(|rule| identity.agents.iter().any(|it| rule.covers_agent(&it.id)))
                || fix.edits.iter().any(|edit| changes_identity(edit, identity))
        };
        let affected = Vec::from_iter(all.iter().filter(is_affected));
        self.work.pause(all.len() + IDENTITY_WORK * affected.len()).await;
        let agents: HashSet<&String> =
            affected.iter().flat_map(|it| &it.agents).map(|it| &it.id).collect();
        let tokens: HashSet<&String> =
            affected.iter().flat_map(|it| &it.hops).map(|it| &it.id).collect();
        Workspace {
            agents: whole.agents.iter().filter(|it| agents.contains(&it.id)).cloned().collect(),
            tokens: whole.tokens.iter().filter(|it| tokens.contains(&it.id)).cloned().collect(),
            scope_implies: whole.scope_implies.clone(),
            last_ids: self.last_ids,
            ..Workspace::empty("")
        }
    }

    fn tests_of(&self, tools: &[&Entry]) -> Vec<Check> {
        self.work.charge(self.never_tests.len() * tools.len());
        let calls = tools.iter().filter_map(|tool| self.call_tests.get(&tool.id)).flatten();
        let covers =
            |never: &&&Never| tools.iter().any(|it| never.tool.cover(never.server.as_deref(), it));
        let nevers = self.never_tests.iter().filter(covers).map(|it| Check::Never((*it).clone()));
        calls.map(|it| (*it).clone()).chain(nevers).collect()
    }
}

/// The rule that an edit puts another ahead of.
fn target(edit: &Edit) -> Option<RuleId> {
    match edit {
        Edit::AddRule { before, .. } => *before,
        Edit::MoveRule { before, .. } => Some(*before),
        _ => None,
    }
}

/// Whether an edit of something other than a rule can change a call to this tool.
fn changes_tool(edit: &Edit, entry: &Entry) -> bool {
    match edit {
        Edit::ReplaceTool { server, tool } => full_name(server, &tool.name) == entry.full_name,
        _ => matches!(edit, Edit::ReplaceToken(_)),
    }
}

/// Whether an edit of something other than a rule can change a call by this identity.
fn changes_identity(edit: &Edit, identity: &Identity) -> bool {
    match edit {
        Edit::ReplaceToken(token) => identity.hops.iter().any(|hop| hop.id == token.id),
        _ => matches!(edit, Edit::ReplaceTool { .. }),
    }
}

fn as_servers(tools: &[&Entry]) -> Vec<Server> {
    let server = |own: &[&Entry]| {
        let tools = own.iter().map(|it| it.tool.clone()).collect();
        Some(Server { name: own.first()?.server.clone(), tools })
    };
    tools.chunk_by(|a, b| a.server == b.server).filter_map(server).collect()
}
