//! Prompts by kind, and for the commonest kinds the rules that would end them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::{Prompt, reportable};
use crate::base::{Action, OrderBy, Sentence, Verdict, limits, main_field, secrets};
use crate::clients::paths::Folders;
use crate::clients::{Client, Need, Outcome, RecordedSession, RuleSuggester};
use crate::decision::Decision;

const HOLDS_SECRET: &str = "The rule that would end it would hold a secret.";
const LISTED: usize = 20;
/// What a kind or a held call is taken to cost, beside its text.
const OVERHEAD_BYTES: usize = 400;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    needs: Vec<Need>,
    /// Why no allow rule can end it, where none can.
    fixed: Option<Fixed>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fixed {
    Gate,
    NotModelled,
    Forced,
    Secret,
}

/// As much of a call as an allow rule looks at.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Held {
    subjects: Vec<(Need, String)>,
    tool: String,
    text: String,
    session: RecordedSession,
}

#[derive(Default)]
struct Tally {
    count: usize,
    /// Kept so that a rule can be tried on them: what it saves is counted, never assumed.
    held: BTreeMap<Held, usize>,
    bytes: usize,
}

#[derive(Default)]
pub(crate) struct Prompts {
    kinds: BTreeMap<Kind, Tally>,
    bytes: usize,
    /// Some were let go for want of room, so the figures are lower bounds.
    pub overflowed: bool,
}

impl Prompts {
    /// `folders` is the folders of `session`, resolved.
    pub(crate) fn add(
        &mut self,
        action: Action<'_>,
        decision: &Decision,
        session: &RecordedSession,
        folders: &Folders,
    ) {
        let gate_asks =
            decision.gate.as_ref().is_some_and(|gate| gate.policy_verdict() == Verdict::Ask);
        let (tool, text) = (action.tool, action.subject().unwrap_or(""));
        let (mut subjects, mut fixed) = match decision.client.as_ref().filter(|_| !gate_asks) {
            Some(ruling) if ruling.is_unmodelled => {
                (ruling.trace.needs(tool, folders), Some(Fixed::NotModelled))
            }
            Some(ruling) => {
                (ruling.trace.needs(tool, folders), ruling.is_forced.then_some(Fixed::Forced))
            }
            None => (
                vec![(Need { tool: tool.to_owned(), stem: String::new() }, String::new())],
                Some(Fixed::Gate),
            ),
        };
        // A command of a line can hold a secret that only the whole line shows to be one.
        let known = secrets::Known::of("", &text.into());
        for (need, subject) in subjects.iter_mut().filter(|_| !known.is_empty()) {
            fixed = fixed.or(known.is_in(subject).then_some(Fixed::Secret));
            need.stem = known.hide(&need.stem);
        }
        let mut needs: Vec<Need> = subjects.iter().map(|(need, _)| need.clone()).collect();
        needs.dedup();
        let kind_bytes = OVERHEAD_BYTES
            + needs.iter().map(|need| need.tool.len() + need.stem.len()).sum::<usize>();
        let tally = self.kinds.entry(Kind { needs, fixed }).or_default();
        let before = tally.bytes;
        tally.bytes = tally.bytes.max(kind_bytes);
        tally.count += 1;
        if fixed.is_none() {
            let call = Held {
                subjects,
                tool: tool.to_owned(),
                text: text.to_owned(),
                session: session.clone(),
            };
            let folders = session.project.iter().chain(&session.folder).map(String::len);
            let bytes = OVERHEAD_BYTES + 2 * text.len() + folders.sum::<usize>();
            match tally.held.get_mut(&call) {
                Some(count) => *count += 1,
                // The last quarter of the room is kept for counting new kinds.
                None if self.bytes + bytes > limits::REPLAY_BYTES / 4 * 3 => self.overflowed = true,
                None => {
                    tally.bytes += bytes;
                    tally.held.insert(call, 1);
                }
            }
        }
        self.bytes += tally.bytes - before;
        if self.bytes > limits::REPLAY_BYTES {
            self.forget_rarest();
        }
    }

    fn forget_rarest(&mut self) {
        self.overflowed = true;
        let mut floor = 1;
        while self.bytes > limits::REPLAY_BYTES / 8 * 7 {
            self.kinds.retain(|_, tally| tally.count > floor);
            self.bytes = self.kinds.values().map(|tally| tally.bytes).sum();
            floor *= 2;
        }
    }

    pub(crate) fn commonest(&self, client: &dyn Client) -> Vec<Prompt> {
        let suggester = client.rule_suggester();
        let mut ranked: Vec<(&Kind, &Tally)> = self.kinds.iter().collect();
        ranked.order_by(|(_, tally)| std::cmp::Reverse(tally.count));
        ranked
            .into_iter()
            .take(LISTED)
            .map(|(kind, tally)| self.describe(kind, tally, &*suggester))
            .collect()
    }

    fn describe(&self, kind: &Kind, tally: &Tally, suggester: &dyn RuleSuggester) -> Prompt {
        let name = |need: &Need| format!("{} {}", need.tool, need.stem).trim().to_owned();
        let subject = reportable(&kind.needs.iter().map(name).collect::<Vec<_>>().join(" + "));
        let (rules, saves, why_no_rule) = match self.suggest(kind, tally, suggester) {
            Ok((rules, saves)) => (rules, saves, None),
            Err(why) => (Vec::new(), 0, Some(why)),
        };
        Prompt { subject, count: tally.count, rules, saves, why_no_rule }
    }

    /// The rules that save most, and how many prompts that is. Among equals, the narrower.
    fn suggest(
        &self,
        kind: &Kind,
        tally: &Tally,
        suggester: &dyn RuleSuggester,
    ) -> Result<(Vec<String>, usize), Sentence> {
        let mut why = match kind.fixed {
            Some(Fixed::Gate) => "The gate asks, so no client rule ends it.",
            Some(Fixed::NotModelled) => "The client's answer is not modelled.",
            Some(Fixed::Forced) => "An ask rule, the mode or the client itself forces this prompt.",
            Some(Fixed::Secret) => HOLDS_SECRET,
            None => "No narrow rule ends it.",
        };
        let mut best = (Vec::new(), 0);
        for rules in candidates(kind, tally, suggester).into_iter().flatten() {
            if rules.iter().any(|rule| !secrets::find(rule).is_empty()) {
                why = HOLDS_SECRET;
                continue;
            }
            let saves = match suggester.try_rules(&rules) {
                Ok(client) => self.saved_by(&*client, kind),
                Err(objection) => {
                    why = objection;
                    continue;
                }
            };
            if saves > best.1 {
                best = (rules, saves);
            }
        }
        // A rule for one of many different calls would be a one-off approval.
        if best.1 >= tally.count.min(2) { Ok(best) } else { Err(Sentence::prose(why)) }
    }

    /// Rules for `a && b` also end the prompts of `a` alone.
    fn saved_by(&self, client: &dyn Client, kind: &Kind) -> usize {
        let within = |other: &Kind| other.needs.iter().all(|need| kind.needs.contains(need));
        let calls =
            self.kinds.iter().filter(|(other, _)| within(other)).flat_map(|(_, tally)| &tally.held);
        let runs = |call: &Held| {
            let action = Action { tool: &call.tool, input: &call.input() };
            client.decide(action, call.session.as_session()).outcome == Outcome::Allow
        };
        calls.filter(|(call, _)| runs(call)).map(|(_, count)| count).sum()
    }
}

/// Rules that cover all of a kind's calls, and rules for its commonest call alone.
fn candidates(
    kind: &Kind,
    tally: &Tally,
    suggester: &dyn RuleSuggester,
) -> [Option<Vec<String>>; 2] {
    let covering = |need: &Need| {
        let subjects = tally.held.keys().flat_map(|call| &call.subjects);
        let own: Vec<&str> =
            subjects.filter(|(of, _)| of == need).map(|(_, text)| text.as_str()).collect();
        suggester.rule_for_need(need, &own)
    };
    let commonest = tally.held.iter().max_by_key(|(_, count)| **count).map(|(call, _)| call);
    let exact = commonest.and_then(|call| {
        let action = Action { tool: &call.tool, input: &call.input() };
        suggester.rules_for_action(action, call.session.as_session())
    });
    let wide = kind.needs.iter().map(covering).collect();
    // For a single call both are exact, and the first is anchored to the recorded project.
    if tally.held.len() == 1 { [wide, exact] } else { [exact, wide] }
}

impl Held {
    fn input(&self) -> Value {
        main_field(&self.tool).map_or(json!({}), |field| json!({field: self.text}))
    }
}
