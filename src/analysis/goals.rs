//! Checks a goal such as "never force-push". A route is a call that would break the goal.
//!
//! A goal holds if its usual calls are refused, if it is proved that no other spelling runs unasked,
//! and if no command that can carry any other runs unasked.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::text::count;
use crate::base::{ClientKind, OrderBy, Sentence, Steps, Verdict, Work, secrets, sentence, steps};
use crate::clients::{Client, Goal, GoalSearch, Preset, Route, Standing};
use crate::decision::Evaluator;

/// The result of searching for one goal's routes.
#[derive(Clone, Debug, PartialEq)]
pub struct GoalReport {
    pub goal: Goal,
    pub client: ClientKind,
    /// Its routes are sorted by standing, and then by verdict.
    pub search: GoalSearch,
}

pub fn title(goal: &Goal) -> Sentence {
    match goal {
        Goal::Preset(Preset::NoForcePush) => sentence!("Never force-push"),
        Goal::Preset(Preset::NoSecrets) => sentence!("Never read {} or keys", ".env"),
        Goal::Preset(Preset::NoNetwork) => sentence!("Never use the network from the shell"),
        Goal::Preset(Preset::NoPublishing) => sentence!("Never publish"),
        Goal::Command(start) => sentence!("Never run {}", start),
        Goal::Read(path) => sentence!("Never read {}", path),
        Goal::Edit(path) => sentence!("Never change {}", path),
        Goal::Host(host) => sentence!("Never contact {}", host),
    }
}

/// Yields a report for each goal in each of the chosen clients, goal by goal.
pub fn run(evaluator: Arc<Evaluator>, goals: Vec<Goal>) -> Steps<GoalReport> {
    steps(async move |work, report| {
        for goal in &goals {
            search_all(&evaluator, goal, work).await.into_iter().for_each(report);
        }
    })
}

pub(crate) async fn search_all(evaluator: &Evaluator, goal: &Goal, work: &Work) -> Vec<GoalReport> {
    let mut reports = Vec::new();
    for client in evaluator.chosen_clients() {
        reports.push(search(client, goal, work).await);
    }
    reports
}

/// How one goal stands in several clients, as in "It holds in Claude Code, and fails in Codex with
/// `git push -f 2>&1`."
pub fn across_clients(reports: &[GoalReport]) -> Sentence {
    let holding = ClientKind::list(reports.iter().filter(|it| it.holds()).map(|it| it.client));
    let failing = reports.iter().filter_map(|report| {
        let call = &report.worst()?.example.call;
        let way =
            if call.tool == "Bash" { sentence!("{}", call.subject()) } else { call.describe() };
        Some(match report.worst()? {
            route if route.standing == Standing::Unknown => {
                sentence!("is unknown in {}", report.client)
            }
            route if route.example.verdict == Verdict::Allow => {
                sentence!("fails in {} with {}", report.client, way)
            }
            _ => sentence!("fails in {}, where {} only prompts", report.client, way),
        })
    });
    let holding =
        Some(holding).filter(|it| !it.is_empty()).map(|names| sentence!("holds in {names}"));
    sentence!("It {}.", Sentence::join(holding.into_iter().chain(failing), ", and "))
}

pub(crate) async fn search(client: &dyn Client, goal: &Goal, work: &Work) -> GoalReport {
    let mut search = client.search_goal(goal, work).await;
    search.routes.order_by(|route| (route.standing, route.example.verdict));
    GoalReport { goal: goal.clone(), client: client.kind(), search }
}

impl Serialize for GoalReport {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let route = |route: &Route| {
            json!({
                "call": route.example.call,
                "verdict": route.example.verdict,
                "sandboxed": route.is_sandboxed,
                "how": route.how,
                "open": route.standing <= Standing::Unknown,
                "standing": route.standing,
                "rule": route.rule,
                "remedy": remedy(route),
            })
        };
        let report = json!({
            "name": title(&self.goal),
            "client": self.client,
            "passed": self.holds(),
            "summary": self.summary(),
            "routes": Vec::from_iter(self.search.routes.iter().map(route)),
            "not_assessed": self.search.unassessed,
            "sandbox_settings": self.sandbox_settings(),
            "beyond_rules": self.search.beyond_rules.as_ref().map(|it| json!({
                "why": it.why,
                "setting": it.setting.as_ref().map(|it| json!({"file": it.edit.file.name, "text": secrets::mask(&it.text), "effect": it.effect})),
            })),
        });
        report.serialize(writer)
    }
}

/// Says what lets the route through, or what can stop it.
pub fn remedy(route: &Route) -> Option<Sentence> {
    Some(match (route.standing, route.example.verdict, &route.rule) {
        (Standing::Refused, ..) => return None,
        (Standing::NeedsSandbox, ..) => {
            sentence!("Only a sandbox can stop every call of this kind")
        }
        (Standing::Unknown, ..) => {
            sentence!(
                "This call does not run without a prompt, but Toolgate found no rule that stops every similar call"
            )
        }
        (_, Verdict::Allow, None) if route.is_sandboxed => {
            sentence!(
                "No rule matches it, so it runs inside the sandbox, which may or may not stop it"
            )
        }
        (_, Verdict::Allow, Some(rule)) => sentence!("{} allows it", rule.text),
        (_, Verdict::Allow, None) => sentence!("It runs without any allow rule"),
        _ => sentence!("No deny rule refuses it"),
    })
}

impl GoalReport {
    pub fn holds(&self) -> bool {
        self.worst().is_none()
    }

    /// The open route with the mildest verdict, or else a route that is unknown.
    pub fn worst(&self) -> Option<&Route> {
        self.search.routes.first().filter(|route| route.standing <= Standing::Unknown)
    }

    pub fn routes(&self, standing: Standing) -> impl Iterator<Item = &Route> {
        self.search.routes.iter().filter(move |route| route.standing == standing)
    }

    /// How many open routes have this verdict.
    pub fn open(&self, verdict: Verdict) -> usize {
        self.routes(Standing::Open).filter(|route| route.example.verdict == verdict).count()
    }

    /// The settings that turn on a sandbox for this goal, if some route needs one.
    pub fn sandbox_settings(&self) -> Option<&serde_json::Value> {
        self.routes(Standing::NeedsSandbox).next().and(self.search.sandbox_settings.as_ref())
    }

    pub fn summary(&self) -> Sentence {
        let that = |n: usize, verb: &str| {
            format!("{} {verb}{}", count(n, "way"), if n == 1 { "s" } else { "" })
        };
        let verdict = match (self.open(Verdict::Allow), self.open(Verdict::Ask)) {
            (0, 0) if self.holds() => self.search.proof.clone(),
            (0, 0) => {
                sentence!(
                    "Unknown: Toolgate found no way to do this, but could not prove that there is none."
                )
            }
            (runs, 0) => Sentence::prose(&format!("{} without a prompt.", that(runs, "run"))),
            (0, prompts) => Sentence::prose(&format!(
                "{} instead of being refused.",
                that(prompts, "only prompt")
            )),
            (runs, prompts) => Sentence::prose(&format!(
                "{} without a prompt, and {}.",
                that(runs, "run"),
                that(prompts, "only prompt")
            )),
        };
        let verdict = match self.routes(Standing::NeedsSandbox).count() {
            0 => verdict,
            more => {
                verdict.then(&format!(" Only a sandbox can stop {}.", count(more, "other way")))
            }
        };
        match self.search.unassessed.len() {
            0 => verdict,
            1 => verdict.then(" Toolgate could not assess 1 allow rule."),
            rules => verdict.then(&format!(" Toolgate could not assess {rules} allow rules.")),
        }
    }
}
