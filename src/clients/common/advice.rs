//! Suggests allow rules that end a prompt, for one call or for a history of calls.

use std::sync::Arc;

use super::{Model, Modelled, harms};
use crate::base::secrets::{self, Known};
use crate::base::{Action, Sentence, Verdict, sentence};
use crate::clients::{
    AdviceReport, Client, Need, Outcome, RuleSuggester, RuleTrial, Ruling, Session,
};
use crate::commands::{self, Harm, Wildcard};
use crate::findings::{FileEdit, Fixes, Severity};

impl Modelled {
    fn with_allow_rules(&self, rules: &[String]) -> Option<Arc<dyn Model>> {
        let file = self.file_for_allow_rules();
        self.0.edited(&Vec::from_iter(
            rules.iter().map(|rule| FileEdit::add(file.clone(), Verdict::Allow, rule)),
        ))
    }

    /// The commands of a line that prompt.
    fn pending(&self, ruling: &Ruling) -> Vec<String> {
        let needs = ruling.trace.needs("", self.folders()).into_iter();
        needs.map(|(_, command)| command).collect()
    }

    /// Narrow allow rules that have been seen to end the call's prompt.
    fn rules_that_allow(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        ruling: &Ruling,
    ) -> Option<Vec<String>> {
        (!ruling.is_forced && !ruling.is_unmodelled).then_some(())?;
        let pending = self.pending(ruling);
        let mut rules =
            self.0.rules_to_allow(action, &Vec::from_iter(pending.iter().map(String::as_str)))?;
        rules.dedup();
        let with = Modelled(self.with_allow_rules(&rules)?);
        (with.decide(action, session).outcome == Outcome::Allow).then_some(rules)
    }

    pub(super) fn advise(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        known: &Known,
    ) -> Option<AdviceReport> {
        let ruling = Some(self.decide(action, session))
            .filter(|it| it.outcome == Outcome::Ask && !it.is_unmodelled)?;
        let mut rules = self.rules_that_allow(action, session, &ruling).unwrap_or_default();
        let holds_secret = rules.iter().any(|it| known.is_in(it) || !secrets::find(it).is_empty());
        rules.retain(|_| !holds_secret);
        let text = match rules.as_slice() {
            [] if holds_secret => sentence!(
                "No allow rule is suggested, because the rule for this call would contain a secret."
            ),
            [] if ruling.is_forced => {
                sentence!("No allow rule can make this call run without a prompt.")
            }
            [] => {
                sentence!("No narrowly written allow rule can make this call run without a prompt.")
            }
            rules => {
                let harm = self
                    .pending(&ruling)
                    .iter()
                    .filter(|_| action.tool == "Bash")
                    .find_map(|it| harm_of(it));
                let caution = harm.map(Harm::action).map(|harm| {
                    sentence!("This command can {harm}, so consider keeping the prompt. ")
                });
                let with = self.with_allow_rules(rules)?.decide(action);
                let sandbox = if with.sandboxed == Some(false) {
                    " It then runs outside the sandbox, with any further arguments too."
                } else {
                    ""
                };
                sentence!(
                    "{}To run this call without a prompt, allow {}.{sandbox}",
                    caution.unwrap_or_default(),
                    Sentence::list(rules)
                )
            }
        };
        Some(AdviceReport { near_misses: Vec::new(), text, rules })
    }
}

fn harm_of(command: &str) -> Option<Harm> {
    commands::harms(&Wildcard::exactly(command)).first().copied()
}

impl RuleSuggester for Modelled {
    fn rules_for_action(&self, action: Action<'_>, session: Session<'_>) -> Option<Vec<String>> {
        self.rules_that_allow(action, session, &self.decide(action, session))
    }

    fn rule_for_need(&self, need: &Need, _: &[&str]) -> Option<String> {
        let is_everyday = need.tool == "Bash" && commands::is_routine(&need.stem);
        self.0
            .environment()
            .client
            .command_rule(&Wildcard::starting_with(&need.stem))
            .filter(|_| is_everyday)
    }

    fn try_rules(&self, rules: &[String]) -> Result<Box<dyn RuleTrial + '_>, &'static str> {
        let after = self
            .with_allow_rules(rules)
            .ok_or("No rule is suggested, because the file for it cannot be edited.")?;
        for rule in after.rules().filter(|it| it.list == Verdict::Allow && rules.contains(&it.text))
        {
            if harms::finding(&*after, rule, Fixes::Omitted)
                .is_some_and(|it| it.severity == Severity::Warning)
            {
                return Err(HARMFUL);
            }
            if after.allowances(Some(rule.id)).iter().any(|it| it.is_unassessed()) {
                return Err(
                    "No rule is suggested, because Toolgate does not know what the program does.",
                );
            }
        }
        Ok(Box::new(Added { before: self, after: Modelled(after) }))
    }

    fn without_covered(&self, mut rules: Vec<String>) -> Vec<String> {
        let Some(after) = self.with_allow_rules(&rules) else { return rules };
        let is_needless = |text: &String| {
            let mut own = after.rules().filter(|it| it.text == *text && it.list == Verdict::Allow);
            own.all(|rule| after.idle_rule(rule.id).is_some())
        };
        rules.retain(|rule| !is_needless(rule));
        rules
    }
}

const HARMFUL: &str =
    "No rule is suggested, because it would also let harmful commands run without a prompt.";

/// A client before and after some allow rules are added.
struct Added<'a> {
    before: &'a Modelled,
    after: Modelled,
}

impl RuleTrial for Added<'_> {
    fn lets_run(&self, action: Action<'_>, session: Session<'_>) -> Result<bool, &'static str> {
        let before = self.before.decide(action, session);
        let is_new = before.outcome != Outcome::Allow
            && self.after.decide(action, session).outcome == Outcome::Allow;
        let is_harmful = || {
            action.tool == "Bash"
                && self.before.pending(&before).iter().any(|it| harm_of(it).is_some())
        };
        if is_new && is_harmful() { Err(HARMFUL) } else { Ok(is_new) }
    }
}
