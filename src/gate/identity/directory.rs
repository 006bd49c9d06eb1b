//! An index of agents and tokens, with each token's delegation chain resolved. A "hop" is one token
//! in a chain.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::{Agent, Token};
use crate::base::{Caller, Timestamp, limits};
use crate::gate::catalog::scopes::{Implies, closure};

/// An identity's position in a [`Directory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdentityId(pub usize);

/// An agent calling as itself, or the holder of a token.
pub struct Identity {
    pub id: IdentityId,
    /// The agent that makes the call.
    pub holder: Arc<Agent>,
    /// The agent at the start of the chain, on whose behalf the call is made.
    pub root: Arc<Agent>,
    /// The distinct agents in the chain, from the holder to the root.
    pub agents: Vec<Arc<Agent>>,
    /// The presented token first, then its ancestors. Empty for an agent.
    pub hops: Vec<Arc<Token>>,
    grant: Arc<ScopeGrant>,
}

/// The scopes of an agent or of one hop. Chains that begin with the same hops share the grants of
/// those hops, so that each set of granted scopes is computed once.
struct ScopeGrant {
    scopes: Vec<String>,
    issuer: Option<Arc<ScopeGrant>>,
    implies: Arc<Implies>,
    granted: OnceLock<BTreeSet<String>>,
}

impl ScopeGrant {
    fn granted(&self) -> &BTreeSet<String> {
        self.granted.get_or_init(|| {
            let own = closure(&self.scopes, &self.implies);
            let Some(issuer) = &self.issuer else { return own };
            own.into_iter().filter(|scope| issuer.granted().contains(scope)).collect()
        })
    }
}

/// The reason that an identity may no longer call any tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lapse {
    Killed { agent: String },
    Revoked { token: String },
    Expired { token: String, at: Timestamp },
}

impl Identity {
    pub fn caller(&self) -> Caller<'_> {
        self.hops.first().map_or(Caller::Agent(&self.holder.id), |token| Caller::Token(&token.id))
    }

    /// The scopes that the root holds and every hop passes on. A token holder's own scopes do not
    /// count.
    pub fn granted(&self) -> &BTreeSet<String> {
        self.grant.granted()
    }

    /// The hop nearest the root that does not pass `scope` on. Returns `None` if every hop passes
    /// the scope on, or if the root itself lacks the scope.
    pub(crate) fn hop_without(&self, scope: &str) -> Option<&Token> {
        let grants = |scopes: &[String]| closure(scopes, &self.grant.implies).contains(scope);
        let hop = self.hops.iter().rev().find(|hop| !grants(&hop.scopes))?;
        grants(&self.root.scopes).then_some(hop)
    }

    /// The earliest expiry time in the chain.
    pub fn expires_at(&self) -> Option<Timestamp> {
        self.hops.iter().filter_map(|hop| hop.expires_at).min()
    }

    pub fn lapse(&self, now: Timestamp) -> Option<Lapse> {
        if let Some(agent) = self.agents.iter().find(|agent| agent.killed) {
            return Some(Lapse::Killed { agent: agent.id.clone() });
        }
        if let Some(hop) = self.hops.iter().find(|hop| hop.revoked) {
            return Some(Lapse::Revoked { token: hop.id.clone() });
        }
        self.hops.iter().find_map(|hop| {
            let at = hop.expires_at.filter(|at| *at <= now)?;
            Some(Lapse::Expired { token: hop.id.clone(), at })
        })
    }
}

pub struct Directory {
    identities: Vec<Identity>,
    agents: foldhash::HashMap<String, IdentityId>,
    tokens: foldhash::HashMap<String, IdentityId>,
}

impl Directory {
    /// Builds the index. A token whose chain is broken or too long is left out, and so grants
    /// nothing.
    pub fn new(agents: &[Agent], tokens: &[Token], implies: &Implies) -> Self {
        let mut records = Records {
            agents: agents.iter().map(|agent| (&*agent.id, Arc::new(agent.clone()))).collect(),
            tokens: tokens.iter().map(|token| (&*token.id, Arc::new(token.clone()))).collect(),
            implies: Arc::new(implies.clone()),
            grants: HashMap::new(),
        };
        let mut directory =
            Self { identities: Vec::new(), agents: Default::default(), tokens: Default::default() };
        let own = agents.iter().map(|agent| (&agent.id, None));
        for (holder, token) in own.chain(tokens.iter().map(|token| (&token.to, Some(&token.id)))) {
            let id = IdentityId(directory.identities.len());
            let Some(identity) = records.identity(id, holder, token) else { continue };
            directory.identities.push(identity);
            match token {
                Some(token) => directory.tokens.insert(token.clone(), id),
                None => directory.agents.insert(holder.clone(), id),
            };
        }
        directory
    }

    /// Every agent, then every token.
    pub fn identities(&self) -> &[Identity] {
        &self.identities
    }

    pub fn get(&self, id: IdentityId) -> Option<&Identity> {
        self.identities.get(id.0)
    }

    /// An agent or a token, by its id.
    pub fn find(&self, caller: Caller<'_>) -> Option<&Identity> {
        self.get(*match caller {
            Caller::Agent(id) => self.agents.get(id)?,
            Caller::Token(id) => self.tokens.get(id)?,
        })
    }

    /// The tokens that stop working when `agent` is killed.
    pub fn tokens_through<'a>(&'a self, agent: &'a str) -> impl Iterator<Item = &'a Token> {
        let through = move |identity: &&Identity| identity.agents.iter().any(|a| a.id == agent);
        self.identities.iter().filter(through).filter_map(|it| Some(&**it.hops.first()?))
    }
}

struct Records<'a> {
    agents: HashMap<&'a str, Arc<Agent>>,
    tokens: HashMap<&'a str, Arc<Token>>,
    /// Keyed by depth in the chain and by id. The id is an agent's at depth 0, and otherwise a
    /// token's.
    grants: HashMap<(usize, String), Arc<ScopeGrant>>,
    implies: Arc<Implies>,
}

impl Records<'_> {
    fn identity(
        &mut self,
        id: IdentityId,
        holder: &str,
        token: Option<&String>,
    ) -> Option<Identity> {
        let holder = self.agents.get(holder)?;
        let (mut root, mut agents, mut hops) = (holder, vec![holder.clone()], Vec::new());
        let mut next = token;
        while let Some(token) = next {
            let hop =
                self.tokens.get(token.as_str()).filter(|_| hops.len() < limits::CHAIN_LENGTH)?;
            root = self.agents.get(hop.from.as_str())?;
            if !agents.iter().any(|seen| Arc::ptr_eq(seen, root)) {
                agents.push(root.clone());
            }
            hops.push(hop.clone());
            next = hop.parent.as_ref();
        }
        let downwards = hops.iter().rev().map(|hop| (&hop.id, &hop.scopes));
        let mut issuer = None;
        for (depth, (id, scopes)) in
            [(&root.id, &root.scopes)].into_iter().chain(downwards).enumerate()
        {
            let grant = self.grants.entry((depth, id.clone())).or_insert_with(|| {
                let (scopes, implies) = (scopes.clone(), self.implies.clone());
                Arc::new(ScopeGrant { scopes, issuer, implies, granted: OnceLock::new() })
            });
            issuer = Some(grant.clone());
        }
        let (holder, root) = (holder.clone(), root.clone());
        Some(Identity { id, holder, root, agents, hops, grant: issuer? })
    }
}
