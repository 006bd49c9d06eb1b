//! The decision: one pure function of workspace, call, clock and recent calls.

pub mod explain;

use serde::{Deserialize, Serialize};

use crate::base::call::{Call, Caller};
use crate::base::problem::Problem;
use crate::base::reason::Reason;
use crate::base::time::Timestamp;
use crate::base::verdict::Verdict;
use crate::clients::claude_code::{Client, Config, McpTool, Ruling, Session};
use crate::gate::catalog::Catalog;
use crate::gate::decide::GateTrace;
use crate::gate::identity::Directory;
use crate::gate::identity::jwt::SigningKey;
use crate::gate::policy::{Policy, RuleId};
use crate::workspace::Workspace;

/// A workspace, compiled once into the indexes that decisions use.
pub struct Evaluator {
    pub workspace: Workspace,
    pub catalog: Catalog,
    pub directory: Directory,
    pub policy: Policy,
    /// Claude Code, told of the catalog's tools. With no `claude_code` key, it has no settings.
    pub client: Client,
}

/// What a decision depends on besides the workspace and the call.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// A call's own `now` takes precedence.
    pub now: Timestamp,
    /// The calls that ran, for rate limits.
    pub history: &'a [Run],
    /// Without it, a token can be presented by its id alone.
    pub signing_key: Option<&'a SigningKey>,
}

impl Context<'_> {
    /// A call judged on its own.
    pub fn at(now: Timestamp) -> Self {
        Self { now, history: &[], signing_key: None }
    }
}

/// A call that ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The agent at the root of the caller's chain.
    pub root: String,
    /// The tool's full name.
    pub tool: String,
    pub at: Timestamp,
}

/// A verdict with its trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: Reason,
    /// The gate rule that decided, where the reason is one of the `rule_` ones.
    pub rule: Option<RuleId>,
    /// Present where the gate took part.
    pub gate: Option<GateTrace>,
    /// Present where Claude Code took part.
    pub client: Option<Ruling>,
}

impl Evaluator {
    pub fn new(workspace: Workspace) -> Self {
        let catalog = Catalog::new(&workspace.servers);
        let directory =
            Directory::new(&workspace.agents, &workspace.tokens, &workspace.scope_implies);
        let policy = Policy::new(&workspace.rules, &catalog);
        let tools = catalog.entries().iter();
        let client = Client::new(workspace.claude_code.as_ref().unwrap_or(&Config::default()))
            .with_tools(
                tools.map(|entry| McpTool::new(&entry.server, &entry.tool.name, &entry.tool.other)),
            );
        Self { workspace, catalog, directory, policy, client }
    }

    /// A refusal is a decision. The error is for a call that nobody can decide.
    pub fn decide(&self, call: &Call, context: &Context<'_>) -> Result<Decision, Problem> {
        self.decide_in(Session::default(), call, context)
    }

    /// Decides a call that Claude Code makes in another mode or folder than the workspace's.
    pub fn decide_in(
        &self,
        session: Session<'_>,
        call: &Call,
        context: &Context<'_>,
    ) -> Result<Decision, Problem> {
        if let Some(input) = call.input.mended().filter(|_| Client::is_built_in(&call.tool))
            && call.caller()?.is_none_or(|caller| self.is_in_client(caller, context))
        {
            return self.decide_in(session, &Call { input, ..call.clone() }, context);
        }
        let ask_client = || {
            let input = call.input.arguments().ok()?;
            Some(self.client.decide_in(session, self.client_name(&call.tool), input))
        };
        let Some(caller) = call.caller()? else {
            if self.workspace.claude_code.is_none() {
                return Err(Problem::new(
                    "the call names no agent or token, and there is no `claude_code` to decide it",
                ));
            }
            return Ok(self.combine(ask_client(), None));
        };
        let in_client = self.is_in_client(caller, context);
        let built_in = in_client && Client::is_built_in(&call.tool);
        let gate = self.pass_gate(caller, call, context, built_in);
        Ok(self.combine(in_client.then(ask_client).flatten(), Some(gate)))
    }

    /// Whether Claude Code checks this caller's calls before the gate does.
    pub fn is_in_client(&self, caller: Caller<'_>, context: &Context<'_>) -> bool {
        self.identify(caller, context).is_ok_and(|identity| identity.holder.client.is_some())
    }

    /// Claude Code's name for the tool that a call names. A built-in tool wins over a bare name.
    pub fn client_name<'a>(&'a self, tool: &'a str) -> &'a str {
        match self.catalog.resolve(tool) {
            Some(entry) if !Client::is_built_in(tool) => &entry.full_name,
            _ => tool,
        }
    }

    /// The stricter verdict stands, and on a tie the gate's reason.
    fn combine(&self, client: Option<Ruling>, gate: Option<GateTrace>) -> Decision {
        let by_client =
            client.as_ref().map(|ruling| (ruling.outcome.verdict(), ruling.outcome.into()));
        let by_gate = gate.as_ref().filter(|gate| gate.has_verdict()).map(GateTrace::outcome);
        // Neither speaks only where the input cannot be read.
        let (verdict, reason) = (by_client.into_iter().chain(by_gate))
            .max_by_key(|(verdict, _)| *verdict)
            .unwrap_or((Verdict::Deny, Reason::InvalidArguments));
        let deciding = gate.as_ref().and_then(|gate| self.policy.get(gate.deciding_run()?.rule?));
        let rule = deciding.filter(|_| reason.is_rule()).map(|rule| rule.id);
        Decision { verdict, reason, rule, gate, client }
    }
}
