//! A rollout checklist. An item is ticked only where the evaluator or a proof supports it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::analysis::lints::{self, LintReport};
use crate::analysis::matrix::{self, Cell};
use crate::analysis::testing::{self, TestReport, TestResult};
use crate::base::{Sentence, Steps, Timestamp, Verdict, sentence};
use crate::clients::Outcome;
use crate::clients::claude_code::{ClaudeCode, hook};
use crate::decision::Evaluator;
use crate::findings::{Finding, Fixes, some_of};
use crate::gate::catalog::Entry;
use crate::gate::identity::Agent;
use crate::gate::policy::RuleId;

/// An item lists at most this many faults, and a fault names at most this many tools.
const LISTED: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct ChecklistItem {
    pub title: &'static str,
    pub is_met: bool,
    /// Why the item is met, or what is missing.
    pub evidence: Sentence,
    /// The page on which the user can address the item.
    pub page: &'static str,
}

/// One result of an analysis that the checklist uses: a matrix row, a test result or a finding.
pub enum Fact {
    Access(Vec<Cell>),
    Test(TestResult),
    Finding(Finding),
}

/// The workspace with no agent killed. A kill switch is an emergency measure and not a control to
/// launch with, so the checklist judges access as if every agent were running.
fn revived(evaluator: &Arc<Evaluator>) -> Arc<Evaluator> {
    if evaluator.workspace.agents.iter().all(|agent| !agent.killed) {
        return evaluator.clone();
    }
    let mut workspace = evaluator.workspace.clone();
    workspace.agents.iter_mut().for_each(|agent| agent.killed = false);
    Arc::new(Evaluator::new(workspace))
}

/// Runs the analyses that [`items`] needs.
pub fn gather(evaluator: &Arc<Evaluator>, now: Timestamp) -> Steps<Fact> {
    fn facts<T: 'static>(steps: Steps<T>, fact: fn(T) -> Fact) -> impl Iterator<Item = Vec<Fact>> {
        steps.map(move |found| found.into_iter().map(fact).collect())
    }
    let access = facts(matrix::rows(revived(evaluator), now), Fact::Access);
    let tests = facts(testing::run(evaluator.clone(), now), Fact::Test);
    Box::new(
        access
            .chain(tests)
            .chain(facts(lints::run(evaluator.clone(), now, Fixes::Omitted), Fact::Finding)),
    )
}

pub fn items(evaluator: &Evaluator, gathered: Vec<Fact>) -> [ChecklistItem; 5] {
    let (mut matrix, mut tests, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for fact in gathered {
        match fact {
            Fact::Access(row) => matrix.push(row),
            Fact::Test(result) => tests.push(result),
            Fact::Finding(finding) => findings.push(finding),
        }
    }
    let findings = LintReport::new(findings, &evaluator.workspace);
    let TestReport { tests, unreached_rules } = TestReport::new(tests, evaluator);
    let facts = Facts { evaluator, matrix, tests, unreached_rules, findings };
    [
        facts.tools_named(),
        facts.writes_guarded(),
        facts.unknown_servers_denied(),
        facts.allows_tested(),
        facts.servers_restricted(),
    ]
}

struct Facts<'a> {
    evaluator: &'a Evaluator,
    /// A row for each tool, with a cell for each identity.
    matrix: Vec<Vec<Cell>>,
    tests: Vec<TestResult>,
    unreached_rules: Vec<RuleId>,
    findings: LintReport,
}

impl Facts<'_> {
    fn rows(&self) -> impl Iterator<Item = (&Entry, &Vec<Cell>)> {
        self.evaluator.gate.catalog.entries().iter().zip(&self.matrix)
    }

    /// Pairs each agent with its cell in a matrix row. Tokens are skipped, because a token allows
    /// no more than its root agent has.
    fn agents<'r>(&self, row: &'r [Cell]) -> impl Iterator<Item = (&Agent, &'r Cell)> {
        let identities = self.evaluator.gate.directory.identities().iter();
        let agents = identities.zip(row).filter(|(it, _)| it.hops.is_empty());
        agents.map(|(it, cell)| (&*it.holder, cell))
    }

    /// Whether Claude Code alone decides calls, because the workspace has settings and no agent.
    fn is_client_alone(&self) -> bool {
        let workspace = &self.evaluator.workspace;
        workspace.agents.is_empty() && workspace.claude_code.is_some()
    }

    fn client(&self) -> &ClaudeCode {
        &self.evaluator.clients().claude_code
    }

    fn in_client(&self, tool: &str) -> Outcome {
        self.client().trace(tool, &json!({})).outcome
    }

    /// A fault if no tool is imported or reachable, so that an item is never met trivially.
    fn nothing_to_judge(&self) -> Option<Sentence> {
        let is_reached = self.matrix.iter().flatten().any(|cell| *cell != Cell::NoAccess);
        if self.matrix.is_empty() {
            return Some(sentence!(
                "There are no MCP tools to check yet. Import a server's tools on the Catalog page"
            ));
        }
        let fault = "No agent has the scope of any tool, so there is nothing to check yet. Give an agent a scope on the Agents page";
        (!is_reached && !self.is_client_alone()).then(|| Sentence::prose(fault))
    }

    fn tools_named(&self) -> ChecklistItem {
        let (policy, client) = (&self.evaluator.gate.policy, self.client());
        let mut faults = Vec::from_iter(self.nothing_to_judge());
        let mut unnamed: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let listed = || client.rules().iter().filter(|rule| rule.active().is_some());
        for (entry, row) in self.rows() {
            for (agent, cell) in self.agents(row) {
                let mut rules = policy.rules_for(&agent.id, entry).map(|(_, rule)| rule);
                if !matches!(cell, Cell::NoAccess | Cell::Always(Verdict::Deny))
                    && !rules.any(|rule| {
                        rule.effect != Verdict::Deny && rule.tool.names().contains(&entry.tool.name)
                    })
                {
                    unnamed.entry(&agent.id).or_default().push(entry.call_name());
                }
            }
            if self.is_client_alone()
                && self.in_client(&entry.full_name) < Outcome::Deny
                && !listed().any(|rule| rule.text == entry.full_name)
            {
                unnamed.entry("Claude Code").or_default().push(&entry.full_name);
            }
        }
        faults.extend(unnamed.into_iter().map(|(agent, tools)| {
            let tools = Sentence::list(tools.into_iter().take(LISTED));
            sentence!(
                "{} can call tools that have no allow or ask rule of their own: {}",
                agent,
                tools
            )
        }));
        let broad = listed().filter(|rule| rule.list == Verdict::Allow).filter(|rule| {
            let name = rule.text.strip_prefix("mcp__");
            name.is_some_and(|name| name.contains('*') || !name.contains("__"))
        });
        faults.extend(broad.map(|rule| {
            sentence!("Claude Code's allow rule {} can match more than one tool", rule.text)
        }));
        let met = "Every MCP tool that can be called has a rule with its exact name.";
        item("Every tool that an agent can call is listed by its full name", "matrix", faults, met)
    }

    fn writes_guarded(&self) -> ChecklistItem {
        let mut faults = Vec::from_iter(self.nothing_to_judge());
        for (entry, row) in self.rows().filter(|(entry, _)| !entry.tool.claims_read_only()) {
            let in_client =
                self.is_client_alone() && self.in_client(&entry.full_name) == Outcome::Allow;
            let fault = match () {
                () if in_client || row.contains(&Cell::Always(Verdict::Allow)) => {
                    "can always run without a prompt"
                }
                () if row.iter().any(|cell| matches!(cell, Cell::Depends([true, ..]))) => {
                    "runs without a prompt for some arguments"
                }
                () if row.contains(&Cell::Unknown) => {
                    "could not be proved to always prompt or be refused"
                }
                () => continue,
            };
            faults.push(sentence!("{} {fault}", entry.call_name()));
        }
        let unseen = json!({"command": "some-new-program --change"});
        let mut findings =
            self.findings.accepted.iter().map(|(it, _)| it).chain(&self.findings.open);
        if self.client().trace("Bash", &unseen).outcome == Outcome::Allow
            || findings.any(|finding| finding.lint.code == "any-code")
        {
            faults.push(sentence!("{} can run any code without a prompt", "Bash"));
        }
        let met = "No MCP tool that changes state runs without a prompt. Toolgate relies on each server to say which of its tools are read-only.";
        item("Every MCP tool that changes state prompts or is refused", "matrix", faults, met)
    }

    fn unknown_servers_denied(&self) -> ChecklistItem {
        let client = self.client();
        // Try two unrelated names, so that a rule for one particular server does not count.
        let is_denied =
            ["mcp__unapproved__tool", "mcp__Z9__Y8"].map(|it| self.in_client(it) >= Outcome::Deny);
        let lists =
            client.files().values().filter_map(|it| it.get("/allowedMcpServers")?.as_array());
        let lists: Vec<_> = lists.collect();
        let admits_any = |entry: &Value| {
            let address = entry.get("serverUrl").and_then(Value::as_str);
            address.and_then(|it| it.rsplit("://").next()?.split('/').next()) == Some("*")
        };
        let is_hooked = hook::installed(client)
            .iter()
            .any(|it| it.guards_every_server && it.switched_off.is_none());
        let is_listed = !lists.is_empty() && !lists.iter().copied().flatten().any(admits_any);
        let defences = [
            (
                is_hooked,
                "Claude Code runs the hook for every server, and the hook refuses any tool that is not in the catalog.",
            ),
            (is_denied == [true, true], "Claude Code refuses any MCP tool that no rule allows."),
            (is_listed, "Claude Code connects only to the servers that its settings list."),
        ];
        let met = defences.into_iter().find_map(|(holds, words)| holds.then_some(words));
        let fault = sentence!(
            "Nothing stops a client from using a server that nobody approved. Install the hook, or set {} in managed settings",
            "allowedMcpServers"
        );
        let faults = Vec::from_iter(met.is_none().then_some(fault));
        item("Unapproved servers are denied", "claude-code", faults, met.unwrap_or_default())
    }

    fn allows_tested(&self) -> ChecklistItem {
        let (workspace, client) = (&self.evaluator.workspace, self.client());
        let mut faults = Vec::new();
        for rule in workspace.rules.iter().filter(|rule| rule.effect == Verdict::Allow) {
            if rule.tool.names().iter().any(|it| it == "*")
                || rule.tool.has_wildcard() && rule.constraints.is_empty()
            {
                faults.push(sentence!(
                    "Rule {} allows every tool that matches {}",
                    rule.id,
                    rule.tool.describe()
                ));
            } else if self.unreached_rules.contains(&rule.id) {
                faults.push(sentence!("No test has a call that is decided by rule {}", rule.id));
            }
        }
        let open = workspace.agents.iter().filter(|agent| agent.default_mode == Verdict::Allow);
        let open = Vec::from_iter(open.map(|it| it.id.as_str()));
        faults.extend((!open.is_empty()).then(|| {
            sentence!(
                "The default mode of {} is allow, so a call runs when no rule matches",
                some_of(&open, 8)
            )
        }));
        let reached: HashSet<&usize> =
            self.tests.iter().flat_map(|it| &it.reached_in_client).collect();
        let allows =
            client.rules().iter().filter(|it| it.list == Verdict::Allow && it.active().is_some());
        let untested = allows.filter(|rule| !reached.contains(&rule.id));
        faults.extend(
            untested.map(|rule| {
                sentence!("No passing test has a call that is decided by {}", rule.text)
            }),
        );
        let failed = self.tests.iter().filter(|test| !test.passed());
        faults.extend(failed.map(|test| sentence!("The test {} fails", test.name)));
        if self.tests.iter().all(|test| test.is_vacuous) {
            faults.push(sentence!("No test checks the rules yet. Add one on the Tests page"));
        }
        faults.extend((!self.findings.is_clean()).then(|| {
            sentence!("The Findings page has errors or warnings that are not fixed or accepted")
        }));
        let met = "Every allow rule decides the call of at least one test, all tests pass, and every error or warning is fixed or accepted.";
        item("Allow rules are narrow and tested", "tests", faults, met)
    }

    fn servers_restricted(&self) -> ChecklistItem {
        let (workspace, policy) = (&self.evaluator.workspace, &self.evaluator.gate.policy);
        let mut faults = Vec::from_iter(self.nothing_to_judge());
        if self.is_client_alone() {
            faults.push(sentence!("The workspace has no agents, so the gate checks no calls. Add an agent on the Agents page"));
        }
        let (mut reached, mut restricted) = (HashSet::new(), HashSet::new());
        for (entry, row) in self.rows() {
            for (agent, cell) in self.agents(row).filter(|(_, cell)| **cell != Cell::NoAccess) {
                reached.insert((&entry.server, &agent.id));
                // The gate must have a strict rule or default, and the cell must show that some
                // call is held back. Neither is enough alone: a strict rule may never match, and a
                // cell may be strict only because of the client.
                let mut rules = policy.rules_for(&agent.id, entry).map(|(_, rule)| rule.effect);
                let in_gate =
                    agent.default_mode != Verdict::Allow || rules.any(|it| it != Verdict::Allow);
                let holds_back = !matches!(cell, Cell::Always(Verdict::Allow) | Cell::Unknown);
                if entry.tool.rate_limit.is_some() || in_gate && holds_back {
                    restricted.insert((&entry.server, &agent.id));
                }
            }
        }
        for server in workspace.servers.iter().filter(|server| !server.tools.is_empty()) {
            let free = workspace.agents.iter().find(|it| {
                let pair = (&server.name, &it.id);
                reached.contains(&pair) && !restricted.contains(&pair)
            });
            faults.extend(free.map(|agent| {
                sentence!("The server {} has no deny rule, ask rule or rate limit that is known to restrict {}", server.name, agent.id)
            }));
        }
        let met = "The gate restricts calls to every server. Check that the real server, the proxy or the hook enforces these restrictions.";
        item("Each server has controls of its own", "rules", faults, met)
    }
}

/// Builds an item, which is met if there are no faults. `met` is the evidence in that case.
fn item(
    title: &'static str,
    page: &'static str,
    faults: Vec<Sentence>,
    met: &str,
) -> ChecklistItem {
    let (is_met, more) = (faults.is_empty(), faults.len().saturating_sub(LISTED));
    let listed = Sentence::join(faults.into_iter().take(LISTED), ". ");
    let evidence = match more {
        _ if is_met => Sentence::prose(met),
        0 => sentence!("{}.", listed),
        _ => sentence!("{}. This list omits {more} more.", listed),
    };
    ChecklistItem { title, is_met, evidence, page }
}
