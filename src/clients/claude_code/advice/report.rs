//! Puts advice on a prompt into words.

use crate::base::secrets::{self, Known};
use crate::base::{Layer, Sentence, sentence};
use crate::clients::AdviceReport;
use crate::clients::claude_code::explain::{defect, dropped, rule_name};
use crate::clients::claude_code::{Advice, ClaudeCode, Miss, MissedRestriction, NearMiss};

pub(crate) fn advice_report(
    client: &ClaudeCode,
    mut advice: Advice,
    known: &Known,
) -> AdviceReport {
    if let Some(missed) = &advice.missed_restriction {
        return missed_restriction(missed, known);
    }
    let local = client.files().get(&Layer::Local);
    let local_is_ignored = local.is_some_and(|file| file.status.problem().is_some());
    let holds_secret =
        advice.rules.iter().any(|it| known.is_in(it) || !secrets::find(it).is_empty());
    advice.rules.retain(|_| !holds_secret);
    let text = match advice.rules.as_slice() {
        [] if holds_secret => {
            sentence!(
                "No allow rule is suggested, because the rule for this call would contain a secret."
            )
        }
        [] if advice.is_forced => {
            sentence!("No allow rule can make this call run without a prompt.")
        }
        [] => sentence!("No narrowly written allow rule can make this call run without a prompt."),
        rules if local_is_ignored => sentence!(
            "To run this call without a prompt, allow {}. Use a settings file that Claude Code can read, or repair the local settings file first.",
            Sentence::list(rules)
        ),
        rules => sentence!("To run this call without a prompt, allow {}.", Sentence::list(rules)),
    };
    let text = match advice.harm.map(|harm| harm.action()).filter(|_| !advice.rules.is_empty()) {
        Some(harm) => {
            sentence!("This command can {harm}, so consider keeping the prompt. ").and(text)
        }
        None => text,
    };
    let mut near_misses: Vec<_> = advice.near_misses.iter().map(near_miss).collect();
    near_misses.iter_mut().for_each(|miss| miss.hide(known));
    AdviceReport { near_misses, text, rules: advice.rules }
}

fn missed_restriction(missed: &MissedRestriction, known: &Known) -> AdviceReport {
    let MissedRestriction { rule, why, meant } = missed;
    let list = rule.list;
    // The reason and the repair may quote a part of the rule, where a secret would go unmasked.
    let can_quote = secrets::find(&rule.text).is_empty();
    let why = if can_quote { why.clone() } else { sentence!("it does not match") };
    let mut miss =
        sentence!("This call seems to be what {} is meant to stop, but {}.", rule_name(rule), why);
    let mut text = match meant.as_ref().filter(|_| can_quote) {
        Some(meant) => sentence!("To stop the call, add {} to the {list} list.", meant),
        None => sentence!(
            "No allow rule is suggested, because it would allow a call that a deny or ask rule is meant to stop."
        ),
    };
    miss.hide(known);
    text.hide(known);
    AdviceReport { near_misses: vec![miss], text, rules: Vec::new() }
}

fn near_miss(miss: &NearMiss) -> Sentence {
    let why = match &miss.why {
        Miss::Dropped(why) => sentence!("the rule is not loaded, because {}", dropped(*why)),
        Miss::Defect(why) => sentence!("it matches nothing, because {}", defect(*why)),
        Miss::Overruled => sentence!("another rule or check overrides it, even though it matches"),
        Miss::ExactOnly => sentence!("it has no {}, so it does not match this longer command", "*"),
        Miss::WordBoundary => sentence!(
            "it matches longer commands only when a space follows the text in its pattern"
        ),
        Miss::Prefixed => {
            sentence!("the command has a variable, a wrapper or a folder before the program's name")
        }
        Miss::Quotes => sentence!("the quotes differ"),
        Miss::LetterCase => sentence!("the letter case differs"),
        Miss::OtherPath(path) => sentence!("it points to {}", path),
        Miss::Differs => sentence!("it is for a different command, host or tool"),
    };
    sentence!("The closest match for {} is {}, but {}.", miss.subject, rule_name(&miss.rule), why)
}
