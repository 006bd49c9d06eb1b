//! Checks a goal such as "never force-push". A route is a call that violates the goal, and its
//! remedy is the change that would block that call.
//!
//! Only known routes are tried, so finding none open does not prove that the goal holds.

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::text::count;
use crate::base::{ClientKind, FileId, OrderBy, Sentence, Verdict, sentence};
use crate::clients::{Attempt, Client, Goal, Preset, RuleRef, Session};
use crate::findings::{Example, FileEdit};

/// A call that violates a goal, with its verdict under the current settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub example: Example,
    /// The technique that the call uses, such as "With a shell command".
    pub how: String,
    /// `None` if the call is already refused.
    pub remedy: Option<Remedy>,
}

/// How to block a route.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Add these deny rules.
    Deny(Vec<String>),
    /// Remove these rules, which allow the call or override a deny.
    Remove(Vec<RuleRef>),
    /// The client ignores the settings file, so the file must be repaired before any rule applies.
    Repair(ClientKind),
    /// The permission mode or a hook allows the call, and must be changed.
    Mode,
    /// Too many similar calls exist for rules to block them all, so only a sandbox helps.
    Sandbox,
}

/// The routes that were found for one goal.
#[derive(Clone, Debug, PartialEq)]
pub struct GoalReport {
    pub goal: Goal,
    /// Sorted by verdict: allowed routes, then those that prompt, then refused ones.
    pub routes: Vec<Route>,
    /// The file that new deny rules go to.
    pub file: FileId,
}

pub fn title(goal: &Goal) -> Sentence {
    match goal {
        Goal::Preset(Preset::NoForcePush) => sentence!("Never force-push"),
        Goal::Preset(Preset::NoSecrets) => sentence!("Never read {} or keys", ".env"),
        Goal::Preset(Preset::NoNetwork) => sentence!("No network from the shell"),
        Goal::Preset(Preset::NoPublishing) => sentence!("No publishing"),
        Goal::Command(start) => sentence!("Never run {}", start),
        Goal::Read(path) => sentence!("Never read {}", path),
        Goal::Edit(path) => sentence!("Never change {}", path),
        Goal::Host(host) => sentence!("Never contact {}", host),
    }
}

pub fn search(client: &dyn Client, goal: &Goal) -> GoalReport {
    let (attempts, file) = (client.attempts(goal), client.file_for_restrictions());
    let mut denies: Vec<&String> = attempts.iter().flat_map(|attempt| &attempt.rules).collect();
    denies.dedup();
    let edits =
        Vec::from_iter(denies.iter().map(|it| FileEdit::add(file.clone(), Verdict::Deny, it)));
    let is_read = client.ignored_files().iter().all(|ignored| ignored.file != file);
    let versions = ClientVersions {
        client,
        hardened: client.with_edits(&edits).filter(|_| is_read),
        unconfigured: client.without_settings(),
    };

    let mut routes: Vec<Route> = Vec::new();
    for attempt in attempts {
        let (remedy, call) = (versions.remedy(&attempt), attempt.call.masked());
        let example = Example { verdict: client.verdict_on(&call), call };
        let route = Route { example, how: attempt.how, remedy };
        // Some techniques are tried with dozens of programs. Of those attempts, drop the refused
        // calls, and keep one route for each technique, remedy and verdict.
        let repeats = |other: &Route| {
            (&other.how, &other.remedy, other.example.verdict)
                == (&route.how, &route.remedy, route.example.verdict)
        };
        if !attempt.is_one_of_many || (route.remedy.is_some() && !routes.iter().any(repeats)) {
            routes.push(route);
        }
    }
    routes.order_by(|route| (route.example.verdict, route.remedy == Some(Remedy::Sandbox)));
    GoalReport { goal: goal.clone(), routes, file }
}

/// Three versions of a client, which are compared to find each route's remedy.
struct ClientVersions<'a> {
    client: &'a dyn Client,
    /// The client with every suggested deny rule added. `None` if the client ignores the file that
    /// those rules go to.
    hardened: Option<Box<dyn Client>>,
    /// The client with no settings.
    unconfigured: Box<dyn Client>,
}

impl ClientVersions<'_> {
    fn remedy(&self, Attempt { call, rules, .. }: &Attempt) -> Option<Remedy> {
        let ruling = self.client.decide(call.action(), Session::default());
        let verdict = Some(ruling.outcome.verdict()).filter(|&verdict| verdict != Verdict::Deny)?;
        if !rules.is_empty() {
            let Some(hardened) = &self.hardened else { return Some(Remedy::Repair(ruling.client)) };
            if hardened.verdict_on(call) == Verdict::Deny {
                return Some(Remedy::Deny(rules.clone()));
            }
            let deciding = ruling.rule.and_then(|id| self.client.rule(id));
            if let Some(ask) = deciding.filter(|rule| rule.list == Verdict::Ask) {
                return Some(Remedy::Remove(vec![ask]));
            }
        }
        if verdict == Verdict::Ask || self.unconfigured.verdict_on(call) == Verdict::Allow {
            return Some(Remedy::Sandbox);
        }
        let allowing = self.client.rules_allowing(call);
        Some(if allowing.is_empty() { Remedy::Mode } else { Remedy::Remove(allowing) })
    }
}

impl Serialize for GoalReport {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let (name, passed) = (title(&self.goal), self.worst().is_none());
        json!({"name": name, "passed": passed, "summary": self.summary(), "routes": self.routes})
            .serialize(writer)
    }
}

impl Serialize for Route {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let report = json!({
            "call": self.example.call,
            "verdict": self.example.verdict,
            "how": self.how,
            "open": self.is_open(),
            "remedy": self.remedy.as_ref().map(Remedy::describe),
        });
        report.serialize(writer)
    }
}

impl Route {
    /// Whether the call runs or prompts now, and a change of settings could block it.
    pub fn is_open(&self) -> bool {
        self.remedy.as_ref().is_some_and(|remedy| *remedy != Remedy::Sandbox)
    }
}

impl Remedy {
    pub fn describe(&self) -> Sentence {
        match self {
            Self::Deny(rules) => sentence!("Deny {}", Sentence::list(rules)),
            Self::Remove(rules) => {
                sentence!("Remove {}", Sentence::list(rules.iter().map(|rule| rule.text.as_str())))
            }
            Self::Repair(client) => {
                sentence!("Repair the settings file first: {client} ignores it")
            }
            Self::Mode => sentence!("The mode or a hook lets it run: change that"),
            Self::Sandbox => sentence!("No rule closes this. Only a sandbox does"),
        }
    }

    pub fn edits(&self, file: &FileId) -> Vec<FileEdit> {
        match self {
            Self::Deny(rules) => {
                rules.iter().map(|rule| FileEdit::add(file.clone(), Verdict::Deny, rule)).collect()
            }
            Self::Remove(rules) => {
                rules.iter().filter_map(|rule| rule.replaced_by(Vec::new())).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl GoalReport {
    /// The open route with the mildest verdict. A goal's test passes if there is none.
    pub fn worst(&self) -> Option<&Route> {
        self.routes.iter().find(|route| route.is_open())
    }

    /// Every edit that closes a route.
    pub fn edits(&self) -> Vec<FileEdit> {
        let remedies = self.routes.iter().filter_map(|route| route.remedy.as_ref());
        let mut edits = Vec::new();
        for edit in remedies.flat_map(|remedy| remedy.edits(&self.file)) {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
        edits
    }

    /// How many open routes have this verdict.
    pub fn open(&self, verdict: Verdict) -> usize {
        self.routes.iter().filter(|it| it.is_open() && it.example.verdict == verdict).count()
    }

    pub fn summary(&self) -> String {
        let routes_that = |n: usize, verb: &str| {
            format!("{} {verb}{}", count(n, "route"), if n == 1 { "s" } else { "" })
        };
        let need_sandbox = self.routes.iter().filter(|route| route.remedy == Some(Remedy::Sandbox));
        let unstoppable =
            need_sandbox.filter(|route| route.example.verdict == Verdict::Allow).count();
        let open = match (self.open(Verdict::Allow), self.open(Verdict::Ask)) {
            (0, 0) => "None found that a rule can close. This is a search, not a proof.".to_owned(),
            (runs, 0) => format!("{} unasked.", routes_that(runs, "run")),
            (0, prompts) => {
                format!("{}, and could be refused.", routes_that(prompts, "only prompt"))
            }
            (runs, prompts) => {
                format!(
                    "{} unasked, and {}.",
                    routes_that(runs, "run"),
                    routes_that(prompts, "only prompt")
                )
            }
        };
        match unstoppable {
            0 => open,
            1 => format!("{open} Whatever the rules, 1 more runs: only a sandbox stops it."),
            more => {
                format!("{open} Whatever the rules, {more} more run: only a sandbox stops them.")
            }
        }
    }
}
