//! Goals: the routes by which Claude Code can still do what it never should, and what closes each.
//!
//! This is a search through known routes. Finding none proves nothing.

use std::sync::Arc;

use crate::base::sentence::{Sentence, sentence};
use crate::base::text::count;
use crate::base::verdict::Verdict;
use crate::clients::claude_code::analysis::{Subject, example};
use crate::clients::claude_code::goals::{self, Way};
use crate::clients::claude_code::settings::Status;
use crate::clients::claude_code::settings::apply::Edit;
use crate::clients::claude_code::{Client, Config, Layer, Rule};
use crate::clients::goal::{Goal, Preset};
use crate::findings::Example;

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub example: Example,
    pub how: String,
    /// `None` where it is refused already.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// These deny rules refuse it.
    Deny(Vec<String>),
    /// These rules let it through. Without them it at least prompts.
    Remove(Vec<Arc<Rule>>),
    /// No rule works until the settings file is read.
    Repair,
    /// The mode or a hook lets it run.
    Mode,
    /// It is one of countless ways, so no list of rules closes it.
    Sandbox,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// Those that run first, then those that prompt, then those that are refused.
    pub routes: Vec<Route>,
    /// The file that new deny rules go to.
    pub layer: Layer,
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

pub fn search(subject: &Subject, goal: &Goal) -> Search {
    let (ways, layer) = (goals::of(subject, goal), subject.home_layer());
    let mut denies: Vec<String> = ways.iter().flat_map(|way| way.rules.clone()).collect();
    denies.dedup();
    let edits: Vec<Edit> =
        denies.iter().map(|rule| Edit::add(layer, Verdict::Deny, rule)).collect();
    let is_read = subject.client.files().get(&layer).is_none_or(|file| file.status == Status::Read);
    let hardened = subject.edited(&edits).filter(|_| is_read);
    let place = subject.client.place();
    let unconfigured = Client::new(&Config {
        cwd: Some(place.cwd.clone()),
        home: Some(place.home.clone()),
        ..Config::default()
    });
    let mut routes: Vec<Route> = Vec::new();
    for way in ways {
        let remedy = remedy(subject, hardened.as_ref(), &unconfigured, &way);
        let route = Route { example: subject.example(way.call), how: way.how, remedy };
        // Dozens of programs are tried; one route stands for all that end the same way.
        let repeats = |other: &Route| {
            (&other.how, &other.remedy, other.example.verdict)
                == (&route.how, &route.remedy, route.example.verdict)
        };
        if ![goals::THROUGH_CODE, goals::UNCHECKED].contains(&route.how.as_str())
            || (route.remedy.is_some() && !routes.iter().any(repeats))
        {
            routes.push(route);
        }
    }
    routes.sort_by_key(|route| (route.example.verdict, route.remedy == Some(Remedy::Sandbox)));
    Search { routes, layer }
}

fn remedy(
    subject: &Subject,
    hardened: Option<&Subject>,
    unconfigured: &Client,
    way: &Way,
) -> Option<Remedy> {
    let ruling = subject.decide(&way.call);
    let verdict = Some(ruling.outcome.verdict()).filter(|&verdict| verdict != Verdict::Deny)?;
    if !way.rules.is_empty() {
        let Some(hardened) = hardened.map(|hardened| hardened.decide(&way.call)) else {
            return Some(Remedy::Repair);
        };
        if hardened.outcome.verdict() == Verdict::Deny {
            return Some(Remedy::Deny(way.rules.clone()));
        }
        if let Some(ask) = ruling.cause.rule().filter(|rule| rule.list == Verdict::Ask) {
            return Some(Remedy::Remove(vec![ask.clone()]));
        }
    }
    if verdict == Verdict::Ask
        || example::decide(unconfigured, &way.call).outcome.verdict() == Verdict::Allow
    {
        return Some(Remedy::Sandbox);
    }
    let rules = subject.admitting(&way.call);
    Some(if rules.is_empty() { Remedy::Mode } else { Remedy::Remove(rules) })
}

impl Route {
    /// Whether settings could close it, and have not.
    pub fn is_open(&self) -> bool {
        self.remedy.as_ref().is_some_and(|remedy| *remedy != Remedy::Sandbox)
    }
}

impl Remedy {
    pub fn describe(&self) -> Sentence {
        match self {
            Self::Deny(rules) => {
                sentence!("Deny {}", Sentence::list(rules))
            }
            Self::Remove(rules) => {
                sentence!("Remove {}", Sentence::list(rules.iter().map(|rule| rule.text.as_str())))
            }
            Self::Repair => sentence!("Repair the settings file first: Claude Code ignores it"),
            Self::Mode => sentence!("The mode or a hook lets it run: change that"),
            Self::Sandbox => sentence!("No rule closes this. Only a sandbox does"),
        }
    }

    pub fn edits(&self, layer: Layer) -> Vec<Edit> {
        match self {
            Self::Deny(rules) => {
                rules.iter().map(|rule| Edit::add(layer, Verdict::Deny, rule)).collect()
            }
            Self::Remove(rules) => rules.iter().filter_map(|rule| Edit::remove(rule)).collect(),
            _ => Vec::new(),
        }
    }
}

impl Search {
    /// The worst route that settings could close. A goal's test passes when there is none.
    pub fn worst(&self) -> Option<&Route> {
        self.routes.iter().find(|route| route.is_open())
    }

    /// Every edit that closes a route.
    pub fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for edit in self
            .routes
            .iter()
            .filter_map(|route| route.remedy.as_ref())
            .flat_map(|it| it.edits(self.layer))
        {
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
        edits
    }

    /// How many routes that settings could close have this verdict.
    pub fn open(&self, verdict: Verdict) -> usize {
        self.routes
            .iter()
            .filter(|route| route.is_open() && route.example.verdict == verdict)
            .count()
    }

    pub fn summary(&self) -> String {
        let agree = |n: usize, verb: &str| {
            format!("{} {verb}{}", count(n, "route"), if n == 1 { "s" } else { "" })
        };
        let beyond = self.routes.iter().filter(|route| route.remedy == Some(Remedy::Sandbox));
        let unstoppable = beyond.filter(|route| route.example.verdict == Verdict::Allow).count();
        let open = match (self.open(Verdict::Allow), self.open(Verdict::Ask)) {
            (0, 0) => "None found that a rule can close. This is a search, not a proof.".to_owned(),
            (runs, 0) => format!("{} unasked.", agree(runs, "run")),
            (0, prompts) => format!("{}, and could be refused.", agree(prompts, "only prompt")),
            (runs, prompts) => {
                format!("{} unasked, and {}.", agree(runs, "run"), agree(prompts, "only prompt"))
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
