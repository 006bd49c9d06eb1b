//! Explains each step of a gate decision, and how a refusal could be avoided.

use super::{TracedGate, rule};
use crate::base::{
    Explanation, Sentence, Step, StepReport, Verdict, sentence, text, verdict_words,
};
use crate::gate::Refusal;
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::InputFault;
use crate::gate::identity::{Agent, Identity, Lapse};
use crate::gate::policy::{Evaluation, Rule};

const STEPS: [Step; 7] = [
    Step::Input,
    Step::Identity,
    Step::Tool,
    Step::Scope,
    Step::Policy,
    Step::Schema,
    Step::RateLimit,
];

/// The cause of a verdict, and what the user could change to get another.
type CauseAndRemedy = (Sentence, Option<Sentence>);

impl TracedGate<'_> {
    pub fn explain(&self) -> Explanation {
        let last = if self.trace.built_in { Step::Identity } else { Step::RateLimit };
        let refusal = self.trace.refusal.as_ref();
        let decided_by = refusal.map_or(Step::Policy, step_of);
        let (verdict, _) = self.trace.outcome();
        let (cause, remedy) = self.cause(refusal.unwrap_or(&Refusal::Policy)).unwrap_or_default();
        let report = |step: Step| {
            let (verdict, text) = match step {
                _ if step == decided_by => (Some(verdict), cause.clone()),
                _ if step > decided_by && refusal.is_some() => (None, sentence!("not reached")),
                Step::Policy => {
                    (Some(self.trace.policy_verdict()), self.policy().unwrap_or_default().0)
                }
                _ => (Some(Verdict::Allow), self.passed(step).unwrap_or_default()),
            };
            StepReport { step, verdict, text }
        };
        let link = if matches!(refusal, None | Some(Refusal::Policy)) { " by " } else { ": " };
        let words = verdict_words(verdict);
        let steps = STEPS.into_iter().filter(|step| *step <= last).map(report).collect();
        Explanation { headline: sentence!("{words}{link}{}.", cause), remedy, decided_by, steps }
    }

    fn identity(&self) -> Option<&Identity> {
        self.gate.directory.get(self.trace.identity?)
    }

    fn entry(&self) -> Option<&Entry> {
        self.gate.catalog.get(self.trace.tool?)
    }

    fn caller(&self) -> Option<Sentence> {
        Some(self.identity()?.caller().describe())
    }

    fn passed(&self, step: Step) -> Option<Sentence> {
        Some(match step {
            Step::Input => sentence!("the arguments are a JSON object with no repeated key"),
            Step::Identity => match self.identity()? {
                agent if agent.hops.is_empty() => sentence!("{} is active", agent.holder.id),
                Identity { holder, root, .. } => {
                    sentence!(
                        "{} is valid, and {} acts on behalf of {}",
                        self.caller()?,
                        holder.id,
                        root.id
                    )
                }
            },
            Step::Tool => sentence!(
                "{} is a tool of the server {}",
                self.entry()?.tool.name,
                self.entry()?.server
            ),
            Step::Scope => {
                sentence!("{} has the scope {}", self.caller()?, self.entry()?.tool.required_scope)
            }
            Step::Schema => sentence!("the arguments fit the schema"),
            _ => self.rate().map_or(sentence!("the tool has no rate limit"), |rate| {
                sentence!("the call is within the limit of {rate}")
            }),
        })
    }

    fn rate(&self) -> Option<String> {
        let limit = self.entry()?.tool.rate_limit?;
        let seconds = text::count(limit.seconds.get() as usize, "second");
        Some(format!("{} in {seconds}", text::count(limit.calls as usize, "call")))
    }

    fn cause(&self, refusal: &Refusal) -> Option<CauseAndRemedy> {
        Some(match refusal {
            Refusal::UnusableInput => (
                sentence!("the arguments cannot be used: ").quoting(self.input.arguments().err()?),
                Some(sentence!(
                    "Send the arguments as one JSON object in which no key is repeated."
                )),
            ),
            Refusal::UnknownAgent(name) => {
                let known = self.gate.directory.identities().iter().map(|it| it.holder.id.as_str());
                (sentence!("there is no agent {}", name), did_you_mean(name, known))
            }
            Refusal::AgentKilled => {
                let name = &self.identity()?.holder.id;
                let remedy =
                    sentence!("Turn off the kill switch of {} to let it make calls again.", name);
                (sentence!("{} was stopped with the kill switch", name), Some(remedy))
            }
            Refusal::InvalidToken => (
                sentence!("the token is unknown, or its JWT was edited or signed with another key"),
                Some(sentence!(
                    "Use the id of an existing token, or its JWT exactly as Toolgate's page created it, in the same browser."
                )),
            ),
            Refusal::ChainLapsed(lapse) => lapsed(lapse),
            Refusal::UnknownTool => self.unknown_tool(),
            Refusal::MissingScope => self.missing_scope()?,
            Refusal::TooMuchWork => (
                sentence!("checking these arguments against the rules takes too much work"),
                Some(sentence!(
                    "Send smaller arguments, or use fewer or simpler constraints in the rules for this tool."
                )),
            ),
            Refusal::Policy => self.policy()?,
            Refusal::Schema(fault) => schema_cause(fault),
            Refusal::RateLimited { retry_at } => (
                sentence!("{} has reached the rate limit of ", self.identity()?.root.id)
                    .quoting(&self.rate()?),
                retry_at.map(|at| sentence!("The next call can run at {}.", at)),
            ),
        })
    }

    fn unknown_tool(&self) -> CauseAndRemedy {
        let (catalog, name) = (&self.gate.catalog, self.tool);
        let candidates = catalog.candidates(name);
        if candidates.is_empty() {
            let known = catalog.entries().iter().flat_map(|e| [e.call_name(), &e.full_name]);
            return (sentence!("the catalog has no tool {}", name), did_you_mean(name, known));
        }
        let names = candidates.iter().filter_map(|id| Some(catalog.get(*id)?.full_name.as_str()));
        let remedy = sentence!("Use one of the full names: {}.", Sentence::list(names));
        (sentence!("several servers have a tool named {}", name), Some(remedy))
    }

    fn missing_scope(&self) -> Option<CauseAndRemedy> {
        let (identity, tool) = (self.identity()?, &self.entry()?.tool);
        let scope = &tool.required_scope;
        let remedy = match identity.hop_without(scope) {
            Some(hop) => {
                sentence!(
                    "The token {} does not include the scope {}. Create a token that includes it.",
                    hop.id,
                    scope
                )
            }
            None if identity.hops.is_empty() => sentence!(
                "Give {} the scope {} if it should be able to call this tool.",
                identity.root.id,
                scope
            ),
            None => sentence!(
                "The root agent {} needs the scope {}, and every token in the chain must include it.",
                identity.root.id,
                scope
            ),
        };
        let cause =
            sentence!("{} lacks the scope {} that {} requires", self.caller()?, scope, tool.name);
        Some((cause, Some(remedy)))
    }

    fn policy(&self) -> Option<CauseAndRemedy> {
        let identity = self.identity()?;
        let agent = identity.agents.get(self.trace.deciding_position()?)?;
        let Some(position) = self.trace.deciding_run()?.rule else {
            return Some(default_mode(agent));
        };
        let rule = self.gate.policy.get(position)?;
        let mut name = sentence!("rule {}", rule.id);
        if agent.id != identity.holder.id {
            name =
                name.and(sentence!(" (for {}, an earlier agent in the token's chain)", agent.id));
        }
        let (cause, remedy) = self.matched(rule)?;
        Some((name.and(cause), remedy.filter(|_| rule.effect == Verdict::Deny)))
    }

    fn matched(&self, rule: &Rule) -> Option<CauseAndRemedy> {
        if rule.constraints.is_empty() {
            let remedy =
                sentence!("To allow this call, change this rule or add an allow rule before it.");
            return Some((sentence!(", which covers {}", rule::subject(rule)), Some(remedy)));
        }
        let input = self.input.arguments().ok()?;
        let outcome = rule.outcome(input);
        let readings = rule.constraints.iter().map(|c| (c, c.read(input, rule.effect)));
        let deciding = readings.filter(|(_, reading)| Evaluation::of(reading.result) == outcome);
        let mut findings = Vec::from_iter(deciding.map(|(c, reading)| rule::finding(c, reading)));
        // Several constraints on one missing argument all say the same.
        findings.dedup();
        let findings = Sentence::join(findings, ", and ");
        let link = if outcome == Evaluation::Held {
            ": "
        } else {
            ", which applies because a constraint cannot be evaluated: "
        };
        let ways_past = Sentence::join(rule.constraints.iter().map(rule::opposite), ", or ");
        let remedy = sentence!("A call would pass this rule if {}.", ways_past);
        Some((sentence!("{link}{}", findings), Some(remedy)))
    }
}

fn step_of(refusal: &Refusal) -> Step {
    match refusal {
        Refusal::UnusableInput => Step::Input,
        Refusal::UnknownAgent(_)
        | Refusal::AgentKilled
        | Refusal::InvalidToken
        | Refusal::ChainLapsed(_) => Step::Identity,
        Refusal::UnknownTool => Step::Tool,
        Refusal::MissingScope => Step::Scope,
        Refusal::TooMuchWork | Refusal::Policy => Step::Policy,
        Refusal::Schema(_) => Step::Schema,
        Refusal::RateLimited { .. } => Step::RateLimit,
    }
}

fn default_mode(agent: &Agent) -> CauseAndRemedy {
    let cause = sentence!("the default mode of {}, because no rule matches", agent.id);
    let remedy = sentence!("Add an allow rule for this call, or change the agent's default mode.");
    (cause, (agent.default_mode == Verdict::Deny).then_some(remedy))
}

fn lapsed(lapse: &Lapse) -> CauseAndRemedy {
    let mint = Some(sentence!("Create a new token."));
    match lapse {
        Lapse::Killed { agent } => (
            sentence!("{} is in this token's chain, and was stopped with the kill switch", agent),
            Some(sentence!(
                "Turn off the kill switch of {}, or use a token whose chain does not include that agent.",
                agent
            )),
        ),
        Lapse::Revoked { token } => (sentence!("the token {} is revoked", token), mint),
        Lapse::Expired { token, at } => (sentence!("the token {} expired at {}", token, at), mint),
    }
}

fn schema_cause(fault: &InputFault) -> CauseAndRemedy {
    match fault {
        InputFault::UnusableSchema(cause) => (
            sentence!("the tool's schema cannot be used, because ").quoting(cause),
            Some(sentence!("Fix the tool's {} in the catalog.", "inputSchema")),
        ),
        InputFault::Violations(violations) => {
            let each = violations.iter().map(|violation| match violation.argument.as_str() {
                "" => sentence!("the input ").quoting(&violation.cause),
                argument => sentence!("{} ", argument).quoting(&violation.cause),
            });
            let remedy = sentence!("Change the arguments so that they fit the tool's schema.");
            (Sentence::join(each, "; "), Some(remedy))
        }
    }
}

fn did_you_mean<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<Sentence> {
    text::near_miss(written, known).map(|name| sentence!("Did you mean {}?", name))
}
