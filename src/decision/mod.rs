//! The whole decision on a call: first the client's ruling, then the gate's.

mod traced;

use std::sync::{Arc, OnceLock};

pub use traced::{CheckReport, Traced};

use crate::base::{Action, Call, Caller, ClientKind, Problem, Reason, Timestamp, Verdict};
use crate::clients::{Client, Clients, Ruling, Session};
use crate::gate::identity::Identity;
use crate::gate::identity::jwt::{self, SigningKey};
use crate::gate::policy::RuleId;
use crate::gate::{Gate, GateTrace, Refusal, Request, Run};
use crate::workspace::Workspace;

/// A workspace together with its compiled gate and clients, ready to decide calls.
pub struct Evaluator {
    pub workspace: Workspace,
    pub gate: Gate,
    clients: OnceLock<Arc<Clients>>,
    /// A function, so that a program which uses only [`Evaluator::gate_only`] links no client.
    find_client: fn(&Self, ClientKind) -> Option<&dyn Client>,
}

/// What the decision on a [`Call`] depends on, besides the workspace.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The time of a call that does not set its own.
    pub now: Timestamp,
    /// The calls that ran, for rate limits.
    pub history: &'a [Run],
    /// The key that verifies JWTs. Without it, a token can only be presented by its id.
    pub signing_key: Option<&'a SigningKey>,
}

impl Context<'_> {
    /// A context with no earlier calls and no signing key.
    pub fn at(now: Timestamp) -> Self {
        Self { now, history: &[], signing_key: None }
    }

    /// The gate's view of a call. The call's own time, if it has one, overrides the context's.
    pub fn request<'a>(&'a self, call: &'a Call) -> Request<'a> {
        let now = call.now.unwrap_or(self.now);
        Request { tool: &call.tool, input: &call.input, now, history: &self.history }
    }
}

/// Who makes a call, once that has been established.
#[derive(Clone)]
pub enum Principal<'a> {
    Known(&'a Identity),
    /// The caller claimed an identity that does not exist or does not verify.
    Rejected(Refusal),
    /// The call names no agent or token, so only a client decides it.
    Anonymous,
}

/// How clients take part in a decision.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Skips the client's rules. This is for a hook or proxy, where the real client applies them.
    pub gate_only: bool,
    /// The client for anonymous calls. Without it, [`Workspace::default_client`] decides them.
    pub client: Option<ClientKind>,
    pub session: Session<'a>,
}

impl Options<'_> {
    /// The options that a call itself states.
    pub fn of(call: &Call) -> Self {
        Self { client: call.client, ..Self::default() }
    }
}

/// A verdict with its trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: Reason,
    /// The gate rule that decided. Set only if [`Reason::is_rule`] is true of `reason`.
    pub rule: Option<RuleId>,
    /// `None` if the gate took no part in the decision.
    pub gate: Option<GateTrace>,
    /// `None` if no client took part in the decision.
    pub client: Option<Ruling>,
}

impl Evaluator {
    pub fn new(workspace: Workspace) -> Self {
        Self { find_client: |own, kind| own.clients().get(kind), ..Self::gate_only(workspace) }
    }

    /// An evaluator that fails for any call that a client would take part in. The page uses one
    /// until the clients' code has been downloaded.
    pub fn gate_only(mut workspace: Workspace) -> Self {
        workspace.anchor();
        Self {
            gate: workspace.gate(),
            workspace,
            clients: OnceLock::new(),
            find_client: |_, _| None,
        }
    }

    pub fn client(&self, kind: ClientKind) -> Option<&dyn Client> {
        (self.find_client)(self, kind)
    }

    /// An evaluator of another workspace's gate, with this one's clients and folders.
    pub(crate) fn with_gate_of(&self, mut workspace: Workspace) -> Self {
        workspace.anchor_like(&self.workspace);
        Self { clients: self.shared_clients().clone().into(), ..Self::new(workspace) }
    }

    /// Every client, compiled on first use. Those that the workspace omits have no settings.
    pub fn clients(&self) -> &Clients {
        self.shared_clients()
    }

    fn shared_clients(&self) -> &Arc<Clients> {
        self.clients.get_or_init(|| Arc::new(self.workspace.clients(&self.gate.catalog)))
    }

    /// The client that the identity's agent runs in.
    pub(crate) fn client_of(&self, identity: &Identity) -> Option<&dyn Client> {
        self.client(identity.holder.client?)
    }

    /// The clients that goals are checked in. See [`Workspace::chosen_clients`].
    pub fn chosen_clients(&self) -> impl Iterator<Item = &dyn Client> {
        self.workspace.chosen_clients().into_iter().filter_map(|kind| self.clients().get(kind))
    }

    /// The first of the chosen clients, which a replay uses.
    pub fn main_client(&self) -> Result<&dyn Client, Problem> {
        self.clients().require(
            self.workspace.chosen_clients().first().map_or(ClientKind::ClaudeCode, |it| *it),
        )
    }

    /// Decides a call, trusting the caller and the time that the call states. That suits tests and
    /// simulations. To enforce a policy, establish both yourself and use [`Evaluator::judge`].
    ///
    /// A refusal is not an error. The error is for a call that names both an agent and a token, or
    /// that names neither when no client is configured.
    pub fn decide(&self, call: &Call, context: &Context<'_>) -> Result<Decision, Problem> {
        self.judge(self.principal(call, context)?, &context.request(call), &Options::of(call))
    }

    /// The agent or token that a call names.
    pub fn principal(&self, call: &Call, context: &Context<'_>) -> Result<Principal<'_>, Problem> {
        let identify = |caller| self.identify(caller, context.signing_key);
        Ok(call.caller()?.map_or(Principal::Anonymous, identify))
    }

    /// Looks up an agent or a token. A token is named by its id, or is a JWT that `key` verifies.
    pub fn identify(&self, caller: Caller<'_>, key: Option<&SigningKey>) -> Principal<'_> {
        let verified = |presented| jwt::verify(presented, key?, &self.gate.directory);
        match (self.identify_by_id(caller), caller) {
            (unknown @ Principal::Rejected(_), Caller::Token(presented)) => {
                verified(presented).map_or(unknown, Principal::Known)
            }
            (found, _) => found,
        }
    }

    pub(crate) fn identify_by_id(&self, caller: Caller<'_>) -> Principal<'_> {
        match (self.gate.directory.find(caller), caller) {
            (Some(identity), _) => Principal::Known(identity),
            (None, Caller::Agent(id)) => Principal::Rejected(Refusal::UnknownAgent(id.to_owned())),
            (None, Caller::Token(_)) => Principal::Rejected(Refusal::InvalidToken),
        }
    }

    /// The identity behind a call, if it names a known agent or token.
    pub(crate) fn identity_of(&self, call: &Call, context: &Context<'_>) -> Option<&Identity> {
        match self.principal(call, context) {
            Ok(Principal::Known(identity)) => Some(identity),
            _ => None,
        }
    }

    /// Decides a request from a caller whose identity is already established.
    pub fn judge(
        &self,
        principal: Principal<'_>,
        request: &Request<'_>,
        options: &Options<'_>,
    ) -> Result<Decision, Problem> {
        let kind = match &principal {
            Principal::Known(identity) => identity.holder.client,
            Principal::Rejected(_) => None,
            Principal::Anonymous => {
                Some(options.client.map_or_else(|| self.workspace.default_client(), Ok)?)
            }
        };
        let client = kind
            .filter(|_| !options.gate_only)
            .map(|kind| self.client(kind).ok_or_else(|| Clients::missing(kind)))
            .transpose()?;
        let is_built_in = client.is_some_and(|client| client.is_built_in(request.tool));
        let mended = request.input.with_surrogates_replaced().filter(|_| is_built_in);
        let request = &Request { input: mended.as_ref().unwrap_or(request.input), ..*request };

        let ruling = client.zip(request.input.arguments().ok()).map(|(client, input)| {
            let tool = self.tool_name_in(client, request.tool);
            client.decide(Action { tool, input }, options.session)
        });
        let gate = match principal {
            Principal::Known(it) if is_built_in => Some(self.gate.decide_built_in(it, request)),
            Principal::Known(identity) => Some(self.gate.decide(identity, request)),
            Principal::Rejected(refusal) => Some(GateTrace::unidentified(refusal, request.input)),
            Principal::Anonymous => None,
        };
        Ok(self.combine(ruling, gate))
    }

    /// The gate rules that decided the call, one at most for each agent in the delegation chain.
    pub(crate) fn deciding_rules(&self, decision: &Decision) -> impl Iterator<Item = RuleId> {
        let runs = decision.gate.iter().flat_map(|gate| &gate.runs);
        runs.filter_map(|run| Some(self.gate.policy.get(run.rule?)?.id))
    }

    /// The name by which a client knows a tool: the full name (`mcp__server__tool`) for a catalog
    /// tool. A name that is also one of the client's built-in tools means the built-in one.
    pub fn tool_name_in<'a>(&'a self, client: &dyn Client, tool: &'a str) -> &'a str {
        match self.gate.catalog.resolve(tool) {
            Some(entry) if !client.is_built_in(tool) => &entry.full_name,
            _ => tool,
        }
    }

    /// Takes the stricter of the two verdicts. On a tie, the reason is the gate's.
    fn combine(&self, client: Option<Ruling>, gate: Option<GateTrace>) -> Decision {
        let by_client = client.as_ref().map(|it| (it.outcome.verdict(), it.outcome.reason()));
        let by_gate = gate.as_ref().filter(|gate| gate.has_verdict()).map(GateTrace::outcome);
        // Neither has a verdict when the input cannot be read, and that is a refusal.
        let (verdict, reason) = (by_client.into_iter().chain(by_gate))
            .max_by_key(|(verdict, _)| *verdict)
            .unwrap_or((Verdict::Deny, Reason::InvalidArguments));
        let deciding = gate.as_ref().and_then(|it| self.gate.policy.get(it.deciding_run()?.rule?));
        let rule = deciding.filter(|_| reason.is_rule()).map(|rule| rule.id);
        Decision { verdict, reason, rule, gate, client }
    }
}
