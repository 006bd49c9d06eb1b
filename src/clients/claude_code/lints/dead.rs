//! Rules that match nothing: what their authors meant, and the finding that offers it.

use super::audit::{Audit, about, removal, repair, split_name};
use super::{colon_prefix, operator_in_rule, path_root, word_boundary};
use crate::base::{Call, Sentence, Verdict, sentence};
use crate::clients::claude_code::coverage::is_loaded_wherever;
use crate::clients::claude_code::{Form, Matcher, Rule, example};
use crate::findings::{Finding, Fix, Lint, Purpose, Severity};

/// The most faults that are mended for one reading. Lists within lists could otherwise multiply.
const MOST_FAULTS: usize = 32;

/// A rule that matches nothing, or not what its author meant.
pub(crate) struct DeadRule {
    pub why: Sentence,
    /// The rules that the author meant, if that is clear. They may have faults of their own.
    pub meant: Vec<String>,
    /// A narrower reading, for when `meant` would refuse ordinary work.
    pub otherwise: Vec<String>,
    /// The author may have meant something else, or something that no rule can say.
    pub is_guess: bool,
    /// A call that the rule was meant for. By default, an example of the first `meant` rule is
    /// used.
    pub call: Option<Call>,
}

impl DeadRule {
    pub(crate) fn new(why: Sentence, meant: impl IntoIterator<Item = String>) -> Self {
        let meant = meant.into_iter().collect();
        Self { why, meant, otherwise: Vec::new(), is_guess: false, call: None }
    }
}

/// One reading of a dead rule, as rules that work.
#[derive(Default)]
pub(super) struct Reading {
    pub rules: Vec<Rule>,
    is_guess: bool,
    /// A call that a later fault's diagnosis gave.
    call: Option<Call>,
}

impl Rule {
    /// Returns a rule with another text, in the same place.
    fn rewritten(&self, text: String) -> Self {
        Self { form: Form::parse(&text, self.list, self.source), text, ..self.clone() }
    }
}

impl Audit {
    /// Takes suggested replacements for `rule`, and mends every fault that remains in them. For
    /// example, `Write(/etc/**)` is first corrected to `Edit(/etc/**)`, and here to
    /// `Edit(//etc/**)`. A replacement that cannot be made to work is left out.
    pub(super) fn reading(&self, rule: &Rule, texts: &[String]) -> Reading {
        let (mut reading, mut faults) = (Reading::default(), 0);
        let mut pending = Vec::from_iter(texts.iter().rev().cloned());
        while let Some(text) = pending.pop() {
            let mended = rule.rewritten(text);
            let Some(dead) = self.diagnose(&mended) else {
                let texts = self.without_pitfalls(&mended).unwrap_or_else(|| vec![mended.text]);
                reading.rules.extend(texts.into_iter().map(|text| rule.rewritten(text)));
                continue;
            };
            faults += 1;
            if faults > MOST_FAULTS {
                return Reading::default();
            }
            reading.is_guess |= dead.is_guess || dead.meant.is_empty();
            reading.call = reading.call.or(dead.call);
            pending.extend(dead.meant.into_iter().rev());
        }
        reading.rules.retain(|it| it.form.is_ok() && !it.is_garbled());
        reading.is_guess |= reading.rules.iter().any(|it| drops_specifier(rule, it));
        reading
    }

    /// Rewrites a rule that works, but would match more or less than it seems to.
    fn without_pitfalls(&self, rule: &Rule) -> Option<Vec<String>> {
        let whole_word = || Some(vec![word_boundary::meant(rule)?]);
        if rule.list == Verdict::Allow {
            return whole_word();
        }
        operator_in_rule::piped_into_shell(rule)
            .or_else(whole_word)
            .or_else(|| Some(vec![colon_prefix::longer_word(rule)?.rule]))
            .or_else(|| Some(vec![rule.text.clone(), path_root::beyond_home(self, rule)?.rule]))
    }

    /// Builds the finding for a dead rule. A dead deny or ask rule is an error, and a dead allow
    /// rule is a warning. Either is only a note if another rule does its work.
    pub(super) fn dead(&self, lint: &'static Lint, rule: &Rule, dead: DeadRule) -> Finding {
        let mut reading = self.reading(rule, &dead.meant);
        let call = dead.call.or(reading.call.take());
        let call = call.or_else(|| example::of_rule(self, reading.rules.first()?));
        let covered = !reading.rules.is_empty() && self.lacking(rule, &reading).is_empty();
        let is_done = |call: &Call| {
            self.already_achieves(rule.list, call)
                && self.trace_call(call).rules().all(|it| can_replace(it, rule))
        };
        let harmless = covered || call.as_ref().is_some_and(is_done);
        let (verb, severity) = match rule.list {
            Verdict::Allow => ("allows nothing", Severity::Warning),
            Verdict::Ask => ("never causes a prompt", Severity::Error),
            Verdict::Deny => ("refuses nothing", Severity::Error),
        };
        let message = sentence!("{} {verb}, because {}.", rule.text, dead.why);
        let message = match (covered, harmless) {
            (true, _) => message.then(" Another rule already does what this one was meant to do."),
            (_, true) if rule.list != Verdict::Allow => {
                message.then(" Other rules already stop the example call.")
            }
            _ => message,
        };
        let remove = || removal(rule, rule.form.is_err());
        let fix = match rule.list {
            Verdict::Allow if harmless || reading.rules.is_empty() => remove(),
            _ if reading.rules.is_empty() => {
                remove().map(|fix| fix.with_purpose(Purpose::Repair).needing_decision())
            }
            _ => {
                let is_guess = dead.is_guess || reading.is_guess;
                let otherwise = self.reading(rule, &dead.otherwise);
                let readings = [reading, otherwise].into_iter().filter(|it| !it.rules.is_empty());
                let repairs = readings.filter_map(|reading| {
                    let lacking = self.lacking(rule, &reading);
                    if lacking.is_empty() {
                        return Some(remove()?.with_purpose(Purpose::Repair));
                    }
                    Some(
                        repair(rule, lacking)?
                            .needing_decision_if(dead.is_guess || reading.is_guess),
                    )
                });
                // If a guess cannot be offered, the author may at least be rid of the dead entry.
                let removal =
                    remove().filter(|_| is_guess).map(|it| it.with_purpose(Purpose::Repair));
                Fix::first_of(repairs.chain(removal.map(Fix::needing_decision)))
            }
        };
        about(lint, if harmless { Severity::Note } else { severity }, rule, message)
            .with_example(call.map(|call| self.example(call)))
            .with_fix(fix)
    }

    /// Returns the rules of a reading that no other rule includes.
    fn lacking(&self, rule: &Rule, reading: &Reading) -> Vec<String> {
        let is_there = |form| {
            self.coverage().including(rule.list, form, rule).iter().any(|it| can_replace(it, rule))
        };
        let lacking = reading.rules.iter().filter(|it| !it.form.as_ref().is_ok_and(is_there));
        lacking.map(|it| it.text.clone()).collect()
    }
}

fn can_replace(other: &Rule, rule: &Rule) -> bool {
    other.id != rule.id && is_loaded_wherever(other, rule)
}

/// Returns true if `mended` covers a whole tool, of which `rule` named only some calls.
fn drops_specifier(rule: &Rule, mended: &Rule) -> bool {
    let (name, specifier) = split_name(&rule.text);
    mended.matcher() == Some(&Matcher::Tool)
        && mended.text.eq_ignore_ascii_case(name)
        && !matches!(specifier, "" | "(*)" | "(**)" | "(*)*")
}
