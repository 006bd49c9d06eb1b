//! Makes a copy of a workspace with its secrets masked, and describes what the masking changed.

mod masker;

use std::sync::Arc;

use crate::analysis::testing::{self, TestResult};
use crate::base::text::count;
use crate::base::{Call, Problem, Sentence, Timestamp, secrets, sentence, verdict_words};
use crate::clients::Client;
use crate::decision::{Context, Decision, Evaluator};
use crate::gate::identity::jwt::with_token_id;
use crate::gate::policy::Rule;
use crate::workspace::link::Link;
use masker::Masker;

/// How many places a note names before it says "and 3 more".
const LISTED: usize = 10;
/// At most this many characters of a masking note are shown. The notes in a received file are
/// untrusted, and can be of any length.
pub const LONGEST_NOTE: usize = 1_000;

/// What an export or a link holds.
pub struct Shared {
    pub link: Link,
    /// How the copy differs from the original. These are also stored in the copy's `masking_notes`.
    pub notes: Vec<String>,
}

impl Shared {
    /// Masks the workspace and the call. `context` is the sender's context for that call.
    pub fn new(
        original: &Arc<Evaluator>,
        call: Option<&Call>,
        context: &Context<'_>,
    ) -> Result<Self, Problem> {
        let portable = call.map(|call| with_token_id(call, original.identity_of(call, context)));
        let whole = Link { workspace: original.workspace.clone(), call: portable };
        let (mut link, secrets) = Masker::new(original).mask(&whole)?;
        let copy = Arc::new(Evaluator::new(link.workspace.clone()));
        let mut notes = Vec::new();
        if secrets > 0 {
            notes.push(masked_places(&whole, &link, secrets));
            notes.extend(unmatched_rules(original, &copy));
        }
        if link.workspace != whole.workspace {
            notes.extend(changed_tests(original, &copy, context.now));
        }
        if let Some((sent, received)) = call.zip(link.call.as_ref()) {
            notes.extend(changed_verdict((original, sent), (&copy, received), context));
        }
        let notes: Vec<String> = notes.iter().map(Sentence::to_string).collect();
        link.workspace.masking_notes.extend(notes.iter().cloned());
        Ok(Self { link, notes })
    }
}

/// A note that says how many secrets were masked, and where.
fn masked_places(whole: &Link, masked: &Link, secrets: usize) -> Sentence {
    let (old, new) = (&whole.workspace, &masked.workspace);
    let rules = old.rules.iter().zip(&new.rules).filter(|(old, new)| old != new);
    let mut places: Vec<Sentence> = rules.map(|(_, rule)| rule_name(rule)).collect();
    let tests = old.tests.iter().zip(&new.tests).filter(|(old, new)| old != new);
    places.extend(tests.map(|(_, test)| sentence!("the test {}", test.name)));
    let servers = old.servers.iter().zip(&new.servers).filter(|(old, new)| old != new);
    places.extend(servers.map(|(_, server)| sentence!("the tools of {}", server.name)));
    let files = old.settings_files().into_iter().zip(new.settings_files());
    let labels = files.filter(|(old, new)| old.text != new.text).map(|(file, _)| file.id.label());
    places.extend(labels.map(|label| sentence!("the ").quoting(&label)));
    places.extend((whole.call != masked.call).then(|| sentence!("the call")));

    let secrets = count(secrets, "secret");
    if places.is_empty() {
        return sentence!("Toolgate replaced {secrets} with {}.", secrets::MASK);
    }
    let places = Sentence::some_of(places.into_iter(), LISTED);
    sentence!("Toolgate replaced {secrets} with {} in {}.", secrets::MASK, places)
}

/// A note on the rules that compared a value with a secret, and now compare it with a mask.
fn unmatched_rules(original: &Evaluator, copy: &Evaluator) -> Option<Sentence> {
    let in_gate = (original.workspace.rules.iter().zip(&copy.workspace.rules))
        .filter(|(old, new)| old.constraints != new.constraints)
        .map(|(_, rule)| rule_name(rule));
    let rules = |it: &Evaluator| Vec::from_iter(it.clients().iter().flat_map(Client::list_rules));
    let in_client = (rules(original).into_iter().zip(rules(copy)))
        .filter(|(old, new)| old.text != new.text)
        .map(|(_, rule)| sentence!("{}", rule.text));
    let rules: Vec<Sentence> = in_gate.chain(in_client).collect();
    (!rules.is_empty()).then(|| {
        let rules = Sentence::some_of(rules.into_iter(), LISTED);
        sentence!("In this copy, a call that contains the real secret no longer matches {}.", rules)
    })
}

fn rule_name(rule: &Rule) -> Sentence {
    sentence!("rule {}", rule.id)
}

fn changed_tests(
    original: &Arc<Evaluator>,
    copy: &Arc<Evaluator>,
    now: Timestamp,
) -> Vec<Sentence> {
    let [before, after] = [original, copy].map(|it| testing::run(it.clone(), now).flatten());
    let word = |result: &TestResult| if result.passed() { "passes" } else { "fails" };
    let changed = before.zip(after).filter(|(before, after)| before.passed() != after.passed());
    let note = |(before, after): (TestResult, TestResult)| {
        let (was, is) = (word(&before), word(&after));
        sentence!("The test {} {was} in the original, but {is} in this copy.", after.name)
    };
    changed.map(note).collect()
}

/// A note if the call gets another verdict in the copy. That can happen because the recipient has
/// neither the sender's secrets nor the earlier calls that count against a rate limit.
fn changed_verdict(
    (original, sent): (&Evaluator, &Call),
    (copy, received): (&Evaluator, &Call),
    context: &Context<'_>,
) -> Option<Sentence> {
    let before = original.decide(sent, context).ok()?;
    let after = copy.decide(received, &Context::at(context.now)).ok()?;
    let describe = |decision: &Decision| verdict_words(decision.verdict).to_lowercase();
    (before.verdict != after.verdict).then(|| {
        let (was, is) = (describe(&before), describe(&after));
        let [old, new] = [before.reason, after.reason].map(|reason| reason.to_string());
        sentence!("The call is {was} in the original ({}), but {is} in this copy ({}).", old, new)
    })
}
