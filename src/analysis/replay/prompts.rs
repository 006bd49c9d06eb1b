//! Groups the recorded prompts by kind, and suggests allow rules for the commonest kinds.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::report::{Prompt, reportable};
use crate::base::{Action, OrderBy, Sentence, Verdict, limits, main_field, secrets};
use crate::clients::paths::Folders;
use crate::clients::{Client, Need, Outcome, RecordedSession, RuleSuggester};
use crate::decision::Decision;

const HOLDS_SECRET: &str = "The rule that would end it would hold a secret.";
/// How many kinds of prompt the report lists.
const LISTED: usize = 20;
/// The estimated memory for one kind or one stored call, not counting its text.
const OVERHEAD_BYTES: usize = 400;

/// What prompts are grouped by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct PromptKind {
    needs: Vec<Need>,
    /// Set if no allow rule can be suggested for this kind.
    no_rule: Option<NoRule>,
}

/// Why no allow rule can be suggested for a prompt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NoRule {
    Gate,
    NotModelled,
    Forced,
    Secret,
}

/// The parts of a prompting call that an allow rule can match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StoredCall {
    /// Each need, with its command, path or host.
    subjects: Vec<(Need, String)>,
    tool: String,
    /// The call's whole command line, path or URL.
    text: String,
    session: RecordedSession,
}

#[derive(Default)]
struct PromptTally {
    count: usize,
    /// The calls and how often each was made. A suggested rule is tried on these, to count the
    /// prompts that it really saves.
    stored: BTreeMap<StoredCall, usize>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Prompts {
    kinds: BTreeMap<PromptKind, PromptTally>,
    bytes: usize,
    /// Whether prompts were dropped to save memory. If so, the figures are lower bounds.
    pub overflowed: bool,
}

impl Prompts {
    /// Counts one prompt. `folders` holds the session's folders as absolute paths.
    pub(super) fn add(
        &mut self,
        action: Action<'_>,
        decision: &Decision,
        session: &RecordedSession,
        folders: &Folders,
    ) {
        let gate_asks =
            decision.gate.as_ref().is_some_and(|gate| gate.policy_verdict() == Verdict::Ask);
        let (tool, text) = (action.tool, action.subject().unwrap_or(""));
        let ruling = decision.client.as_ref().filter(|_| !gate_asks);
        let mut subjects = match ruling {
            Some(ruling) => ruling.trace.needs(tool, folders),
            None => vec![(Need { tool: tool.to_owned(), stem: String::new() }, String::new())],
        };
        let mut no_rule = match ruling {
            Some(ruling) if ruling.is_unmodelled => Some(NoRule::NotModelled),
            Some(ruling) => ruling.is_forced.then_some(NoRule::Forced),
            None => Some(NoRule::Gate),
        };
        // A word may be recognisable as a secret only in the context of the whole line.
        let known = secrets::Known::of("", &text.into());
        for (need, subject) in subjects.iter_mut().filter(|_| !known.is_empty()) {
            no_rule = no_rule.or(known.is_in(subject).then_some(NoRule::Secret));
            need.stem = known.hide(&need.stem);
        }
        let mut needs: Vec<Need> = subjects.iter().map(|(need, _)| need.clone()).collect();
        needs.dedup();
        let kind_bytes = OVERHEAD_BYTES
            + needs.iter().map(|need| need.tool.len() + need.stem.len()).sum::<usize>();
        let tally = self.kinds.entry(PromptKind { needs, no_rule }).or_default();
        let before = tally.bytes;
        tally.bytes = tally.bytes.max(kind_bytes);
        tally.count += 1;
        if no_rule.is_none() {
            let session = session.clone();
            let folders = session.project.iter().chain(&session.folder).map(String::len);
            let bytes = OVERHEAD_BYTES + 2 * text.len() + folders.sum::<usize>();
            let call =
                StoredCall { subjects, tool: tool.to_owned(), text: text.to_owned(), session };
            match tally.stored.get_mut(&call) {
                Some(count) => *count += 1,
                // The last quarter of the memory limit is reserved for counting new kinds.
                None if self.bytes + bytes > limits::REPLAY_BYTES / 4 * 3 => self.overflowed = true,
                None => {
                    tally.bytes += bytes;
                    tally.stored.insert(call, 1);
                }
            }
        }
        self.bytes += tally.bytes - before;
        if self.bytes > limits::REPLAY_BYTES {
            self.forget_rarest();
        }
    }

    /// Drops the rarest kinds of prompt until an eighth of the memory limit is free.
    fn forget_rarest(&mut self) {
        self.overflowed = true;
        let mut floor = 1;
        while self.bytes > limits::REPLAY_BYTES / 8 * 7 {
            self.kinds.retain(|_, tally| tally.count > floor);
            self.bytes = self.kinds.values().map(|tally| tally.bytes).sum();
            floor *= 2;
        }
    }

    pub(super) fn commonest(&self, client: &dyn Client) -> Vec<Prompt> {
        let suggester = client.rule_suggester();
        let mut ranked: Vec<(&PromptKind, &PromptTally)> = self.kinds.iter().collect();
        ranked.order_by(|(_, tally)| std::cmp::Reverse(tally.count));
        let name = |need: &Need| format!("{} {}", need.tool, need.stem).trim().to_owned();
        let prompts = ranked.into_iter().take(LISTED).map(|(kind, tally)| {
            let subject = reportable(&kind.needs.iter().map(name).collect::<Vec<_>>().join(" + "));
            let (rules, saves, why_no_rule) = match self.suggest(kind, tally, &*suggester) {
                Ok((rules, saves)) => (rules, saves, None),
                Err(why) => (Vec::new(), 0, Some(why)),
            };
            Prompt { subject, count: tally.count, rules, saves, why_no_rule }
        });
        prompts.collect()
    }

    /// Returns the candidate rules that save the most prompts and how many they save, or the reason
    /// that there are none. On a tie, the first candidate wins.
    fn suggest(
        &self,
        kind: &PromptKind,
        tally: &PromptTally,
        suggester: &dyn RuleSuggester,
    ) -> Result<(Vec<String>, usize), Sentence> {
        let mut why = match kind.no_rule {
            Some(NoRule::Gate) => "The gate asks, so no client rule ends it.",
            Some(NoRule::NotModelled) => "The client's answer is not modelled.",
            Some(NoRule::Forced) => {
                "An ask rule, the mode or the client itself forces this prompt."
            }
            Some(NoRule::Secret) => HOLDS_SECRET,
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
        // A rule that saves only one of several prompts is a one-off approval, so skip it.
        if best.1 >= tally.count.min(2) { Ok(best) } else { Err(Sentence::prose(why)) }
    }

    /// Counts the stored prompts that `client` allows. This includes kinds with fewer needs,
    /// because the rules for `a && b` also end the prompts for `a` alone.
    fn saved_by(&self, client: &dyn Client, kind: &PromptKind) -> usize {
        let within = |other: &PromptKind| other.needs.iter().all(|need| kind.needs.contains(need));
        let kinds = self.kinds.iter().filter(|(other, _)| within(other));
        let calls = kinds.flat_map(|(_, tally)| &tally.stored);
        let runs = |call: &StoredCall| {
            let action = Action { tool: &call.tool, input: &call.input() };
            client.decide(action, call.session.as_session()).outcome == Outcome::Allow
        };
        calls.filter(|(call, _)| runs(call)).map(|(_, count)| count).sum()
    }
}

/// Two candidate sets of rules, the preferred set first. The `exact` set covers only the kind's
/// commonest call, and the `wide` set covers all of its calls.
fn candidates(
    kind: &PromptKind,
    tally: &PromptTally,
    suggester: &dyn RuleSuggester,
) -> [Option<Vec<String>>; 2] {
    let covering = |need: &Need| {
        let subjects = tally.stored.keys().flat_map(|call| &call.subjects);
        let own: Vec<&str> =
            subjects.filter(|(of, _)| of == need).map(|(_, text)| text.as_str()).collect();
        suggester.rule_for_need(need, &own)
    };
    let commonest = tally.stored.iter().max_by_key(|(_, count)| **count).map(|(call, _)| call);
    let exact = commonest.and_then(|call| {
        let action = Action { tool: &call.tool, input: &call.input() };
        suggester.rules_for_action(action, call.session.as_session())
    });
    let wide = kind.needs.iter().map(covering).collect();
    // Prefer the narrower set. For a single call both are equally narrow, and `wide` is better
    // because its paths are relative to the recorded project.
    if tally.stored.len() == 1 { [wide, exact] } else { [exact, wide] }
}

impl StoredCall {
    fn input(&self) -> Value {
        main_field(&self.tool).map_or(json!({}), |field| json!({field: self.text}))
    }
}
