//! Plans the edits that bring a client as close to a goal as its rules allow.

use super::allowance::Searcher;
use super::{Demand, Model, harms};
use crate::base::{FileId, Sentence, Verdict, Work, sentence};
use crate::clients::goal::carriers;
use crate::clients::{Goal, Preset};
use crate::commands::{Forbidden, Wildcard};
use crate::findings::{Edit, FileEdit, Fix, Purpose, some_of};

/// Returns the next fix on the way to the goal. A file that the client ignores is repaired first,
/// and by itself.
pub(super) async fn close(
    model: &dyn Model,
    goal: &Goal,
    can_edit: &dyn Fn(&FileId) -> bool,
    work: &Work,
) -> Option<Fix> {
    let mut repairs = model
        .general_findings()
        .into_iter()
        .filter(|it| it.file().is_some_and(can_edit))
        .filter_map(|it| it.fix);
    if let Some(repair) = repairs.find(|fix| fix.purpose == Purpose::Load) {
        return Some(repair);
    }
    let demand = Demand::of(goal, &model.environment().folders);
    let plan =
        Plan { searcher: Searcher::for_goal(model, &demand, work), demand: &demand, can_edit };
    // Asking about commands that name the files keeps more allow rules, but may fail its check.
    let covers = plan.covers();
    let with_covers = if covers.is_empty() { None } else { plan.fix(covers).await };
    Fix::first_of(with_covers.into_iter().chain(plan.fix(Vec::new()).await))
}

struct Plan<'a> {
    searcher: Searcher<'a>,
    demand: &'a Demand,
    can_edit: &'a dyn Fn(&FileId) -> bool,
}

impl Plan<'_> {
    /// The ask rules, not written yet, for every command that names one of the goal's files.
    fn covers(&self) -> Vec<String> {
        let model = self.searcher.model;
        let patterns = self.demand.forbidden.covers.iter().filter(|_| self.demand.files.is_some());
        let mut rules = Vec::from_iter(
            patterns.filter_map(|it| model.environment().client.command_rule(&Wildcard::new(it))),
        );
        let patterns = self.demand.forbidden.covers.iter().map(|it| Wildcard::new(it));
        let is_needless = |rule: &String| {
            let mut own = patterns
                .clone()
                .filter(|it| model.environment().client.command_rule(it).as_ref() == Some(rule));
            own.any(|inner| patterns.clone().any(|outer| outer != inner && outer.includes(&inner)))
        };
        rules.retain(|new| !is_needless(new) && !model.rules().any(|it| it.text == *new));
        let is_open = || {
            self.searcher.allowances().any(|it| {
                it.rule.is_some()
                    && self.searcher.openings(&it, &self.demand.forbidden).next().is_some()
            })
        };
        if rules.is_empty() || is_open() { rules } else { Vec::new() }
    }

    async fn fix(&self, covers: Vec<String>) -> Option<Fix> {
        let (Searcher { model, work, .. }, demand) = (self.searcher, self.demand);
        let carriers = carriers();
        let forbidden: &[&Forbidden] =
            if covers.is_empty() { &[&carriers, &demand.forbidden] } else { &[&carriers] };
        let (mut edits, mut steps) = (Vec::new(), Vec::new());
        let mut additions = model.rules_to_prompt_by_default();
        let strict = Searcher { trusts_text: false, ..self.searcher };
        for allowance in self.searcher.allowances().filter(|it| !self.searcher.is_confined(it)) {
            let Some(rule) = allowance.rule.and_then(|id| model.rule(id)) else { continue };
            let is_open = strict.openings(&allowance, &carriers).next().is_some()
                || covers.is_empty()
                    && self.searcher.openings(&allowance, &demand.forbidden).next().is_some();
            let can_edit = rule.source.as_ref().is_some_and(|it| (self.can_edit)(&it.file));
            let narrowed = (is_open && can_edit)
                .then(|| harms::narrowing(model, rule, forbidden, work))
                .flatten();
            if let Some((step, edit)) = narrowed.filter(|it| !edits.contains(&it.1)) {
                steps.push(step);
                edits.push(edit);
            }
            work.pause(50).await;
        }
        // Later rules win in some clients, so the denies come last.
        additions.extend(covers.into_iter().map(|rule| (Verdict::Ask, rule)));
        for usual in &demand.usual {
            let (verdict, rules) = model.environment().client.rules_against(usual);
            let is_needed = usual.mildest(model).1 < verdict;
            additions.extend(rules.into_iter().filter(|_| is_needed).map(|rule| (verdict, rule)));
        }
        additions.extend(model.rules_for_goal(demand, work));
        let file = model.files_for_rules().into_iter().find(self.can_edit);
        let mut added: Vec<(Verdict, String)> = Vec::new();
        for addition in additions.into_iter().filter(|_| file.is_some()) {
            if !added.contains(&addition) {
                edits.extend(file.clone().map(|file| FileEdit::add(file, addition.0, &addition.1)));
                added.push(addition);
            }
        }
        let with = |effect| {
            Vec::from_iter(added.iter().filter(|it| it.0 == effect).map(|it| it.1.as_str()))
        };
        let verbs = [
            (Verdict::Deny, "refuse"),
            (Verdict::Ask, "prompt for"),
            (Verdict::Allow, "still allow"),
        ];
        let adding = verbs.into_iter().filter(|it| !with(it.0).is_empty());
        let adding = adding
            .map(|(effect, verb)| sentence!("Add rules that {verb} {}", some_of(&with(effect), 4)));
        let description = Sentence::join(adding.chain(steps), ". ");
        // These two goals can be met without refusing any ordinary work.
        let spares_work =
            matches!(demand.goal, Goal::Preset(Preset::NoForcePush | Preset::NoSecrets));
        let may_refuse =
            with(Verdict::Deny).into_iter().filter(|_| !spares_work).map(str::to_owned).collect();
        let fix = (!edits.is_empty())
            .then(|| Fix::changing_verdicts(description, vec![Edit::Settings(edits)]))?;
        Some(Fix { may_refuse, ..fix.needing_decision() })
    }
}
