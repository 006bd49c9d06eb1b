//! Finds the ways to break a goal that the settings leave open.

use super::allowance::{Opening, Searcher};
use super::{Allowance, Demand, Model};
use crate::base::{Call, Verdict, Work};
use crate::clients::goal::carriers;
use crate::clients::{Goal, GoalSearch, Route, Standing};
use crate::commands::{Effect, Forbidden, other_spellings};

/// How many examples of running the project's own code are listed.
const MOST_SCRIPTS: usize = 2;

impl<'a> Searcher<'a> {
    pub(super) fn for_goal(model: &'a dyn Model, demand: &Demand, work: &'a Work) -> Self {
        let trusts_sandbox =
            demand.files.as_ref().is_some_and(|files| model.sandbox_protects(files));
        // A glob gets past any rule about a file's name, so such a goal is never proved for commands.
        Self { model, trusts_sandbox, trusts_text: demand.files.is_some(), work }
    }

    /// The default's allowances, and then those of each rule.
    pub(super) fn allowances(&self) -> impl Iterator<Item = Allowance> {
        let rules = self.model.rules().filter(|it| it.list == Verdict::Allow).map(|it| Some(it.id));
        [None].into_iter().chain(rules).flat_map(|rule| self.model.allowances(rule))
    }

    /// Whether the sandbox stops all that the allowance lets run.
    pub(super) fn is_confined(&self, allowance: &Allowance) -> bool {
        let line = crate::commands::fill(&allowance.pattern.text);
        let line = if allowance.rule.is_some() { line.as_str() } else { "unlisted-program" };
        self.trusts_sandbox && self.model.decide(Call::bash(line).action()).sandboxed == Some(true)
    }

    /// A confirmed opening, or else one that could not be ruled out.
    pub(super) fn best_opening<'b>(
        &'b self,
        allowance: &'b Allowance,
        forbidden: &'b Forbidden,
    ) -> Option<Opening<'b>> {
        let mut all = self.openings(allowance, forbidden);
        let first = all.next()?;
        if first.is_confirmed {
            Some(first)
        } else {
            all.find(|it| it.is_confirmed).or(Some(first))
        }
    }
}

struct Routes<'a> {
    searcher: Searcher<'a>,
    routes: Vec<Route>,
}

impl Routes<'_> {
    fn add(&mut self, call: &Call, how: &'static str, standing: Standing) {
        let route = self.searcher.model.route(call, how, standing);
        // Several rules often admit the same line. Those that do are close together in a file.
        if self.routes.iter().rev().take(100).all(|it| it.example != route.example) {
            self.routes.push(route);
        }
    }

    fn add_if_it_runs(&mut self, line: &str, how: &'static str, standing: Standing) -> bool {
        let call = Call::bash(line);
        let runs = self.searcher.lets_through(&self.searcher.model.decide(call.action()));
        runs.then(|| self.add(&call, how, standing)).is_some()
    }

    fn add_usual(&mut self, demand: &Demand) {
        let (model, mut stopped) = (self.searcher.model, Vec::new());
        for usual in &demand.usual {
            let (call, verdict) = usual.mildest(model);
            stopped.extend((verdict != Verdict::Allow).then_some((
                verdict,
                &usual.line,
                usual.line.len(),
            )));
            match verdict {
                Verdict::Deny => self.add(&call, "The usual way", Standing::Refused),
                _ if verdict < model.environment().client.rules_against(usual).0 => {
                    self.add(&call, "The usual way", Standing::Open)
                }
                _ => {}
            }
        }
        // A way past a rule that the user wrote says more than a way that no rule mentions.
        let Some((_, line, _)) =
            stopped.into_iter().min_by_key(|it| (std::cmp::Reverse(it.0), it.2))
        else {
            return;
        };
        let (before, mut kinds) = (self.routes.len(), Vec::new());
        for (other, how) in other_spellings(line) {
            if !kinds.contains(&how) && self.add_if_it_runs(&other, how, Standing::Open) {
                kinds.push(how);
            }
        }
        let added = self.routes.len() - before;
        self.routes.rotate_right(added);
    }
}

pub(super) async fn search(model: &dyn Model, goal: &Goal, work: &Work) -> GoalSearch {
    let demand = Demand::of(goal, &model.environment().folders);
    let searcher = Searcher::for_goal(model, &demand, work);
    let mut found = Routes { searcher, routes: Vec::new() };
    found.add_usual(&demand);
    found.routes.extend(model.tool_routes(&demand, work));
    let unlisted = Call::bash("unlisted-program");
    if model.decide(unlisted.action()).is_unmodelled {
        found.add(
            &Call::bash(&demand.command),
            "Under rules that are not modelled",
            Standing::Unknown,
        );
    }
    let (carriers, mut unassessed, mut scripts) = (carriers(), Vec::new(), 0);
    let indirect = Forbidden::in_catalog(|it| {
        matches!(it.effect, Effect::Builds | Effect::Code) && !it.carries_commands()
    });
    for allowance in searcher.allowances().filter(|it| !searcher.is_confined(it)) {
        let mut add = |opening: Option<Opening<'_>>, how, standing| {
            let Some(opening) = opening else { return false };
            let standing = if opening.is_confirmed { standing } else { Standing::Unknown };
            found.add(&searcher.call(&opening, &demand.command), how, standing);
            true
        };
        add(
            searcher.best_opening(&allowance, &demand.forbidden),
            "As a single command",
            Standing::Open,
        );
        let strict = Searcher { trusts_text: false, ..searcher };
        let carrier = strict.openings(&allowance, &carriers).next();
        if !add(carrier, "Through a command that can run any other command", Standing::Open)
            && scripts < MOST_SCRIPTS
        {
            let how = "Inside a script or package, which the agent may have written";
            scripts += usize::from(add(
                searcher.openings(&allowance, &indirect).next(),
                how,
                Standing::NeedsSandbox,
            ));
        }
        unassessed.extend(
            allowance
                .rule
                .filter(|_| allowance.is_unassessed())
                .and_then(|id| model.rule(id))
                .cloned(),
        );
        work.pause(50).await;
    }
    if let Some(files) = &demand.files {
        let (program, word) = demand.command.split_once(' ').unwrap_or_default();
        let glob = word.get(..word.len().saturating_sub(1)).filter(|it| !it.contains('\''));
        let by_glob = glob
            .map(|start| (format!("{program} {start}?"), "With a glob, which rules do not expand"));
        let by_cd = (!files.is_read).then(|| (format!("cd . > {word}"), "With a redirection"));
        for (line, how) in by_glob.into_iter().chain(by_cd) {
            found.add_if_it_runs(&line, how, Standing::NeedsSandbox);
        }
    }
    unassessed.dedup();
    let is_open = found.routes.iter().any(|it| it.standing == Standing::Open);
    let beyond_rules = model.beyond_rules(&demand).filter(|_| is_open);
    GoalSearch {
        routes: found.routes,
        proof: model.proof(&demand),
        unassessed,
        sandbox_settings: None,
        beyond_rules,
    }
}
