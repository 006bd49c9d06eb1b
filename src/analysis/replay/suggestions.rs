//! Suggests allow rules for the commonest kinds of prompt.

use super::past_call::PastCall;
use super::prompts::{NoRule, PromptKind, PromptTally, Prompts};
use super::refusals::Refusals;
use super::report::{Prompt, reportable};
use crate::base::{Action, Sentence, secrets};
use crate::clients::{Client, Need, RuleSuggester};

const HOLDS_SECRET: &str = "No rule is suggested, because the rule would contain a secret.";
/// How many kinds of prompt the report lists.
pub(super) const LISTED: usize = 20;

/// Makes suggestions one after another, so that they are safe together as well as alone.
pub(super) struct Suggestions<'a> {
    prompts: &'a Prompts,
    suggester: Box<dyn RuleSuggester + 'a>,
    /// The calls that no rule may let run. `None` if some are not known.
    refused: Option<Vec<PastCall>>,
    /// The rules of the suggestions so far.
    rules: Vec<String>,
}

impl<'a> Suggestions<'a> {
    pub(super) fn new(prompts: &'a Prompts, refusals: &Refusals, client: &'a dyn Client) -> Self {
        let (suggester, refused) = (client.rule_suggester(), refusals.held_by(client));
        Self { prompts, suggester, refused, rules: Vec::new() }
    }

    pub(super) fn commonest(mut self) -> Vec<Prompt> {
        let kinds = self.prompts.ranked().into_iter().take(LISTED);
        kinds.map(|(kind, tally)| self.next(kind, tally)).collect()
    }

    /// Describes a kind of prompt, with the rules that end it or the reason that there are none.
    pub(super) fn next(&mut self, kind: &PromptKind, tally: &PromptTally) -> Prompt {
        let name = |need: &Need| format!("{} {}", need.tool, need.stem).trim().to_owned();
        let subject = reportable(&kind.needs.iter().map(name).collect::<Vec<_>>().join(" + "));
        let (rules, saves, why_no_rule) = match self.best(kind, tally) {
            Ok((rules, saves)) => (rules, saves, None),
            Err(why) => (Vec::new(), 0, Some(Sentence::prose(why))),
        };
        self.rules = self.together_with(&rules);
        Prompt { subject, count: tally.count, rules, saves, why_no_rule }
    }

    fn together_with(&self, rules: &[String]) -> Vec<String> {
        let new = rules.iter().filter(|rule| !self.rules.contains(rule));
        self.rules.iter().chain(new).cloned().collect()
    }

    /// Returns the candidate rules that save the most prompts, and how many they save. On a tie,
    /// the first candidate wins.
    fn best(
        &self,
        kind: &PromptKind,
        tally: &PromptTally,
    ) -> Result<(Vec<String>, usize), &'static str> {
        let mut why = match kind.no_rule {
            Some(NoRule::Gate) => Err(
                "This prompt comes from the gate, so an allow rule in the client's settings cannot avoid it.",
            ),
            Some(NoRule::NotModelled) => Err(
                "No rule is suggested, because Toolgate cannot predict the client's verdict for this call.",
            ),
            Some(NoRule::Forced) => Err(
                "An allow rule cannot avoid this prompt, because an ask rule, the permission mode or the client itself requires it.",
            ),
            Some(NoRule::Secret) => Err(HOLDS_SECRET),
            None => Ok("Toolgate found no narrow allow rule that would avoid these prompts."),
        }?;
        let mut best = (Vec::new(), 0);
        for rules in self.candidates(kind, tally) {
            match self.saved_by(&rules) {
                Ok(saves) if saves > best.1 => best = (rules, saves),
                Ok(_) => {}
                Err(objection) => why = objection,
            }
        }
        // A rule that saves only one of several prompts is a one-off approval, so skip it.
        if best.1 >= tally.count.min(2) { Ok(best) } else { Err(why) }
    }

    /// Counts the prompts of every kind that the rules end, or says why they are not suggested.
    fn saved_by(&self, rules: &[String]) -> Result<usize, &'static str> {
        let refused = (self.refused.as_ref())
            .ok_or("No rule is suggested, because the history has too many refused calls to check that a rule would allow none of them.")?;
        if rules.iter().any(|rule| !secrets::find(rule).is_empty()) {
            return Err(HOLDS_SECRET);
        }
        let (alone, all) = (self.suggester.try_rules(rules)?, self.together_with(rules));
        let together = (all != rules).then(|| self.suggester.try_rules(&all)).transpose()?;
        for call in refused {
            if call.runs_in(together.as_deref().unwrap_or(&*alone))? {
                return Err(
                    "No rule is suggested, because the rule would also allow a call that a person refused.",
                );
            }
        }
        let saved =
            |(call, count): (&PastCall, usize)| Ok(if call.runs_in(&*alone)? { count } else { 0 });
        self.prompts.calls().map(saved).sum()
    }

    /// Up to two sets of rules, the preferred set first. The `exact` set covers only the kind's
    /// commonest call, and the `wide` set covers all of its calls.
    fn candidates(&self, kind: &PromptKind, tally: &PromptTally) -> Vec<Vec<String>> {
        let covering = |need: &Need| {
            let subjects = tally.stored.values().flat_map(|it| &it.subjects);
            let own: Vec<&str> =
                subjects.filter(|(of, _)| of == need).map(|(_, text)| text.as_str()).collect();
            self.suggester.rule_for_need(need, &own)
        };
        let commonest = tally.stored.iter().max_by_key(|(_, it)| it.count).map(|(call, _)| call);
        let exact = commonest.and_then(|call| {
            let action = Action { tool: &call.tool, input: &call.input() };
            self.suggester.rules_for_action(action, call.session.as_session())
        });
        let wide = kind.needs.iter().map(covering).collect();
        // Prefer the narrower set. For a single call both are equally narrow, and `wide` is better
        // because its paths are relative to the recorded project.
        let sets = if tally.stored.len() == 1 { [wide, exact] } else { [exact, wide] };
        let mut sets = Vec::from_iter(sets.into_iter().flatten().filter(|it| !it.is_empty()));
        sets.dedup();
        sets
    }
}
