//! A rollout checklist, ticked from a workspace as far as a workspace can show.

use std::sync::Arc;

use serde_json::json;

use crate::analysis::lints::{self, Report};
use crate::analysis::matrix::{self, Cell};
use crate::analysis::testing::{self, TestResult, unreached_rules};
use crate::analysis::{Finding, Steps};
use crate::catalog::Entry;
use crate::claude_code::Outcome;
use crate::decision::Evaluator;
use crate::sentence::{Sentence, sentence};
use crate::time::Timestamp;
use crate::verdict::Verdict;

const LISTED: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub title: &'static str,
    pub is_met: bool,
    /// What shows that it is met, or what stands in the way.
    pub evidence: Sentence,
    /// The page on which to see to it.
    pub page: &'static str,
}

/// Something that an analysis found, and that the checklist draws on.
pub enum Fact {
    Access(Vec<Cell>),
    Test(TestResult),
    Finding(Finding),
}

pub fn gather(evaluator: &Arc<Evaluator>, now: Timestamp) -> Steps<Fact> {
    fn facts<T: 'static>(steps: Steps<T>, fact: fn(T) -> Fact) -> impl Iterator<Item = Vec<Fact>> {
        steps.map(move |found| found.into_iter().map(fact).collect())
    }
    let access = facts(matrix::rows(evaluator.clone(), now), Fact::Access);
    let tests = facts(testing::run(evaluator.clone(), now), Fact::Test);
    Box::new(access.chain(tests).chain(facts(lints::run(evaluator.clone(), now), Fact::Finding)))
}

pub fn items(evaluator: &Evaluator, gathered: Vec<Fact>) -> [Item; 5] {
    let (mut matrix, mut tests, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for fact in gathered {
        match fact {
            Fact::Access(row) => matrix.push(row),
            Fact::Test(result) => tests.push(result),
            Fact::Finding(finding) => findings.push(finding),
        }
    }
    let findings = Report::new(findings, &evaluator.workspace);
    let facts = Facts { evaluator, matrix, tests, findings };
    [facts.named(), facts.guarded(), facts.closed(), facts.tested(), facts.controlled()]
}

struct Facts<'a> {
    evaluator: &'a Evaluator,
    /// A row for each tool, with a cell for each identity.
    matrix: Vec<Vec<Cell>>,
    tests: Vec<TestResult>,
    findings: Report,
}

impl Facts<'_> {
    fn rows(&self) -> impl Iterator<Item = (&Entry, &Vec<Cell>)> {
        self.evaluator.catalog.entries().iter().zip(&self.matrix)
    }

    /// Met when there is something to judge, and no fault in it.
    fn item(
        &self,
        title: &'static str,
        page: &'static str,
        faults: Vec<Sentence>,
        met: &str,
    ) -> Item {
        let workspace = &self.evaluator.workspace;
        let is_empty = workspace.servers.is_empty() && workspace.claude_code.is_none();
        let more = faults.len().saturating_sub(LISTED);
        let is_met = faults.is_empty() && !is_empty;
        let evidence = match more {
            _ if is_empty => sentence("The workspace has no tools or settings yet.", &[]),
            _ if is_met => sentence(met, &[]),
            0 => Sentence::join(faults, ". ").then(".", &[]),
            _ => Sentence::join(faults.into_iter().take(LISTED), ". ")
                .then(&format!(". And {more} more."), &[]),
        };
        Item { title, is_met, evidence, page }
    }

    fn named(&self) -> Item {
        let Evaluator { directory, policy, client, .. } = self.evaluator;
        let mut faults = Vec::new();
        for identity in directory.identities().iter().filter(|it| it.hops.is_empty()) {
            let agent = &identity.holder.id;
            let unnamed = self.rows().filter(|(entry, row)| {
                let mut rules = policy.rules_for(agent, entry).map(|(_, rule)| rule);
                !matches!(
                    row.get(identity.id.0),
                    Some(Cell::NoAccess | Cell::Always(Verdict::Deny))
                ) && !rules.any(|rule| rule.effect != Verdict::Deny && rule.tool == entry.tool.name)
            });
            let unnamed: Vec<_> =
                unnamed.map(|(entry, _)| entry.call_name()).take(LISTED).collect();
            if !unnamed.is_empty() {
                faults.push(
                    sentence("No rule names what {} reaches: ", &[agent])
                        .and(Sentence::list(unnamed)),
                );
            }
        }
        let allows = client
            .rules()
            .iter()
            .filter(|rule| rule.list == Verdict::Allow && rule.matcher().is_some());
        let broad = allows.filter(|rule| {
            rule.text
                .strip_prefix("mcp__")
                .is_some_and(|name| name.contains('*') || !name.contains("__"))
        });
        faults.extend(broad.map(|rule| sentence("Claude Code allows {}", &[&rule.text])));
        let met = "Every MCP tool that can be reached has a rule of its own.";
        self.item("Each agent's reachable tools are listed by full name", "matrix", faults, met)
    }

    fn guarded(&self) -> Item {
        let client = &self.evaluator.client;
        let open = self.rows().filter(|(entry, row)| {
            let is_open =
                |cell: &Cell| matches!(cell, Cell::Always(Verdict::Allow) | Cell::Unknown);
            // With no agent there is no gate, and the client alone decides.
            let runs_in_client = || {
                row.is_empty()
                    && client.decide(&entry.full_name, &json!({})).outcome == Outcome::Allow
            };
            !entry.tool.claims_read_only() && (row.iter().any(is_open) || runs_in_client())
        });
        let mut faults: Vec<_> =
            open.map(|(entry, _)| sentence("{} can always run", &[entry.call_name()])).collect();
        let unseen = json!({"command": "some-new-program --change"});
        if client.decide("Bash", &unseen).outcome == Outcome::Allow
            || self.findings.open.iter().any(|finding| finding.lint.code == "any-code")
        {
            faults.push(sentence("{} can run any code unasked", &["Bash"]));
        }
        let met = "None always runs. Which tools are read-only is the server's own claim.";
        self.item("Every tool that changes state has an ask or a deny", "matrix", faults, met)
    }

    fn closed(&self) -> Item {
        let client = &self.evaluator.client;
        let unknown = client.decide("mcp__unapproved__tool", &json!({})).outcome;
        let values = |key| client.files().values().filter_map(move |file| file.get(key));
        let lists_servers = values("/allowedMcpServers").next().is_some();
        let is_hooked = values("/hooks/PreToolUse")
            .any(|it| it.to_string().contains("toolgate hook"))
            && values("/disableAllHooks").all(|off| *off != true);
        let workspace = &self.evaluator.workspace;
        let has_client = workspace.claude_code.is_some()
            || workspace.agents.iter().any(|agent| agent.client.is_some());
        let is_closed = !has_client || unknown >= Outcome::Deny || lists_servers || is_hooked;
        let fault = sentence(
            "Claude Code would not refuse a server that nobody approved: install the hook, or set {} in managed settings",
            &["allowedMcpServers"],
        );
        let faults = if is_closed { vec![] } else { vec![fault] };
        self.item(
            "Unapproved servers are denied",
            "claude-code",
            faults,
            "A tool that nobody listed is refused.",
        )
    }

    fn tested(&self) -> Item {
        let workspace = &self.evaluator.workspace;
        let unreached = unreached_rules(workspace, &self.tests);
        let mut faults = Vec::new();
        for rule in workspace.rules.iter().filter(|rule| rule.effect == Verdict::Allow) {
            if rule.tool.contains('*') && rule.constraints.is_empty() {
                faults
                    .push(sentence(&format!("Rule {} allows all of {{}}", rule.id), &[&rule.tool]));
            } else if unreached.contains(&rule.id) {
                faults.push(sentence(&format!("No test reaches rule {}", rule.id), &[]));
            }
        }
        let failed = self.tests.iter().filter(|test| !test.passed());
        faults.extend(failed.map(|test| sentence("The test {} fails", &[&test.name])));
        faults.extend(self.tests.is_empty().then(|| sentence("There are no tests", &[])));
        faults
            .extend((!self.findings.is_clean()).then(|| sentence("There are open findings", &[])));
        let met = "A test reaches each of the gate's allows, all tests pass, and no error or warning is open.";
        self.item("Allows are narrow and tested", "tests", faults, met)
    }

    fn controlled(&self) -> Item {
        let Evaluator { workspace, catalog, policy, .. } = self.evaluator;
        let restricts = |entry: &Entry| {
            entry.tool.rate_limit.is_some()
                || policy.rules_naming(entry).any(|(_, rule)| rule.effect != Verdict::Allow)
        };
        let bare = workspace.servers.iter().filter(|server| {
            !catalog.entries().iter().any(|entry| entry.server == server.name && restricts(entry))
        });
        let closed_by_default =
            workspace.agents.iter().all(|agent| agent.default_mode != Verdict::Allow);
        let mut faults: Vec<_> = (bare
            .filter(|_| !closed_by_default || workspace.agents.is_empty()))
        .map(|server| sentence("{} has no deny, ask or rate limit", &[&server.name]))
        .collect();
        faults.extend(
            workspace.servers.is_empty().then(|| sentence("No server's tools are imported", &[])),
        );
        let met =
            "The gate restricts each one. Check that the real server, or the hook, enforces it.";
        self.item("Each server has controls of its own", "rules", faults, met)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::workspace::Workspace;

    fn is_met(title: &str, settings: Value) -> bool {
        let tool = json!({"name": "wipe", "required_scope": "s", "inputSchema": {}});
        let workspace = json!({"version": 1, "servers": [{"name": "disk", "tools": [tool]}],
            "claude_code": {"settings": {"project": settings}}});
        let evaluator = Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).unwrap()));
        let facts = gather(&evaluator, "2030-01-01T00:00:00Z".parse().unwrap()).flatten().collect();
        items(&evaluator, facts).iter().find(|item| item.title.contains(title)).unwrap().is_met
    }

    #[test]
    fn settings_alone_can_leave_an_item_open() {
        assert!(is_met("changes state", json!({})));
        for rule in ["mcp__disk__wipe", "Bash(python:*)"] {
            assert!(!is_met("changes state", json!({"permissions": {"allow": [rule]}})), "{rule}");
        }

        let hook = json!({"type": "command", "command": "toolgate hook toolgate.json --agent a"});
        let hooks = json!({"PreToolUse": [{"matcher": "*", "hooks": [hook]}]});
        assert!(is_met("Unapproved", json!({"hooks": hooks})));
        assert!(!is_met("Unapproved", json!({"hooks": hooks, "disableAllHooks": true})));
    }
}
