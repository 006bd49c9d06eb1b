//! Lists what differs between two versions of opencode's rules, and searches for what that changes.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use serde_json::json;

use super::decide::action_of;
use super::model::Compiled;
use super::rules::{ACTIONS, Notation, OUTSIDE, Pattern, Rule, RuleList, SHELL};
use crate::base::automaton::{Automaton, Unblocked, find_unblocked};
use crate::base::{Call, Sentence, Verdict, Work, contains_word, sentence};
use crate::clients::paths::{Folders, below};
use crate::clients::portable::path_example;
use crate::clients::{Difference, Evidence, Suspects};
use crate::commands::fill;

/// opencode's own tools that were not recorded.
pub(super) const OTHER_ACTIONS: &str = "grep glob list task subagent skill lsp question todowrite todoread websearch codesearch doom_loop execute plan_enter plan_exit";

/// A call whose resource is this text, for one of [`ACTIONS`].
pub(super) fn call_with(action: &str, resource: &str) -> Call {
    match action {
        SHELL => Call::bash(resource),
        "read" => Call::about("Read", resource),
        "edit" => Call::about("Write", resource),
        OUTSIDE => Call::about(
            "Read",
            &format!("{}/example.txt", resource.trim_end_matches('*').trim_end_matches('/')),
        ),
        _ => Call::new(None, "WebFetch", json!({"url": resource, "prompt": "Summarise"})),
    }
}

/// A natural call that the pattern matches.
pub(super) fn example_for(action: &str, pattern: &Pattern, folders: &Folders) -> Call {
    let text = pattern.as_str();
    let resource = match action {
        SHELL if pattern.is_everything() => "make deploy".to_owned(),
        SHELL => fill(&text.replace('?', "x")),
        OUTSIDE if pattern.is_everything() => "/srv".to_owned(),
        OUTSIDE => path_example(text.trim_end_matches('*')),
        "webfetch" if pattern.is_everything() => "https://example.com/".to_owned(),
        "webfetch" => text
            .strip_prefix('*')
            .map_or(text.to_owned(), |rest| {
                format!("https{}{rest}", if rest.starts_with(':') { "" } else { "://" })
            })
            .replace('*', "example"),
        _ if pattern.is_everything() => "README.md".to_owned(),
        _ => path_example(
            &text.strip_prefix("**/").map_or(text.to_owned(), |rest| format!("src/{rest}")),
        ),
    };
    let inside = below(&folders.cwd, &resource).filter(|_| action != OUTSIDE && action != SHELL);
    call_with(action, inside.unwrap_or(&resource))
}

/// Calls to the MCP tools that an action pattern names.
pub(super) fn mcp_calls(action: &Pattern, versions: &[&Compiled]) -> Vec<Call> {
    let listed = versions
        .iter()
        .flat_map(|it| it.environment.mcp_tools())
        .filter(|it| action.matches(&action_of(it)));
    let example = if action.is_everything() {
        "example_tool".to_owned()
    } else {
        action.as_str().replace('*', "example").replace('?', "x")
    };
    let is_own = ACTIONS.contains(&example.as_str()) || contains_word(OTHER_ACTIONS, &example);
    let made_up = example
        .rsplit_once('_')
        .filter(|_| !is_own)
        .map(|(server, tool)| format!("mcp__{server}__{tool}"));
    listed
        .map(|it| it.call_name())
        .chain(made_up)
        .map(|tool| Call::new(None, &tool, json!({})))
        .collect()
}

/// A rule that one version has at a place where the other does not.
struct ChangedRule<'a> {
    rule: &'a Rule,
    /// The rule's place in its own version's list.
    place: usize,
    is_added: bool,
    versions: [&'a Compiled; 2],
}

impl ChangedRule<'_> {
    fn version(&self, is_new: bool) -> &Compiled {
        let [old, new] = self.versions;
        if is_new { new } else { old }
    }

    fn actions(&self) -> impl Iterator<Item = &'static str> {
        ACTIONS.into_iter().filter(|it| self.rule.action.matches(it))
    }

    /// Searches for a resource that this rule decides in its own version, and that `other` decides
    /// in the other version.
    fn search_against(
        &self,
        action: &str,
        (other_place, other): (usize, &Rule),
        work: &Work,
    ) -> Unblocked {
        let [old, new] = self.versions.map(|it| &it.list);
        let (own_list, other_list) = if self.is_added { (new, old) } else { (old, new) };
        let blocker = |text: &str| {
            let later = [(own_list, self.place), (other_list, other_place)].into_iter().find_map(
                |(list, place)| {
                    list.deciding(action, text).filter(|it| it.0 != place).map(|it| (it, place))
                },
            );
            match later {
                Some(((at, rule), place)) if at > place => Ok(Some(rule.resource.automaton())),
                Some(_) => Err(()),
                None => Ok(None),
            }
        };
        find_unblocked(
            &self.rule.resource.automaton(),
            &other.resource.automaton(),
            Automaton::default(),
            &blocker,
            work,
        )
    }
}

impl Evidence for ChangedRule<'_> {
    fn samples(&self) -> Vec<Call> {
        let folders = &self.version(true).environment.folders;
        let own = self.actions().map(|action| example_for(action, &self.rule.resource, folders));
        let secrets =
            self.actions().filter(|it| *it == "read").map(|_| Call::about("Read", ".env"));
        own.chain(secrets).chain(mcp_calls(&self.rule.action, &self.versions)).collect()
    }

    /// A verdict changes only where a changed rule decides in one of the versions. So it is enough
    /// to pair this rule with each rule of the other version that would make the change milder.
    fn search(&self, work: &Work) -> Suspects {
        let other = self.version(!self.is_added);
        let is_milder = |other: &Rule| {
            if self.is_added {
                self.rule.effect() < other.effect()
            } else {
                other.effect() < self.rule.effect()
            }
        };
        let (mut calls, mut is_complete) = (Vec::new(), true);
        for action in self.actions() {
            work.charge(other.list.rules.len() / 16);
            for (place, rule) in other
                .list
                .for_action(action)
                .filter(|it| is_milder(it.1) && it.1.resource.may_overlap(&self.rule.resource))
            {
                let answer = self.search_against(action, (place, rule), work);
                is_complete &= answer == Unblocked::Nothing;
                calls.extend(if let Unblocked::Found(text) = answer {
                    Some(call_with(action, &text))
                } else {
                    None
                });
            }
        }
        if !ACTIONS.contains(&self.rule.action.as_str()) {
            // The rule is also about MCP tools, or about tools that are not modelled.
            let names_others = |it: &&Arc<Rule>| {
                !ACTIONS.contains(&it.action.as_str()) && it.action.may_overlap(&self.rule.action)
            };
            let others = Vec::from_iter(
                other.list.rules.iter().filter(names_others).filter(|it| is_milder(it)),
            );
            let own = self.version(self.is_added).list.covering(&self.rule.action, self.rule);
            is_complete &=
                others.is_empty() || own.is_some_and(|last| !std::ptr::eq(&**last, self.rule));
            calls.extend(others.iter().flat_map(|it| mcp_calls(&it.action, &self.versions)));
        }
        Suspects { calls, is_complete }
    }
}

fn meaning(rule: &Rule) -> (&Pattern, &Pattern, Verdict) {
    (&rule.action, &rule.resource, rule.effect())
}

/// The places of the rules that each list has outside a longest common subsequence of the two.
fn changed(old: &RuleList, new: &RuleList) -> [Vec<usize>; 2] {
    let mut places: HashMap<_, VecDeque<usize>> = HashMap::new();
    old.rules
        .iter()
        .zip(0..)
        .for_each(|(rule, at)| places.entry(meaning(rule)).or_default().push_back(at));
    let pairs = Vec::from_iter(
        new.rules
            .iter()
            .zip(0..)
            .filter_map(|(rule, at)| Some((places.get_mut(&meaning(rule))?.pop_front()?, at))),
    );
    // Each entry of `ends` is the pair that ends the best increasing run of that length.
    let (mut ends, mut previous) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (index, (before, _)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|it| it.0 < *before);
        previous.push(length.checked_sub(1).and_then(|at| ends.get(at)).map(|it| it.1));
        ends.splice(length..ends.len().min(length + 1), [(*before, index)]);
    }
    let run = std::iter::successors(ends.last().map(|it| it.1), |at| *previous.get(*at)?);
    let (in_old, in_new): (BTreeSet<usize>, BTreeSet<usize>) =
        run.filter_map(|at| pairs.get(at).copied()).unzip();
    [(old, in_old), (new, in_new)]
        .map(|(list, kept)| (0..list.rules.len()).filter(|at| !kept.contains(at)).collect())
}

/// Each changed rule with its place, and whether it is the new version's.
fn changes<'a>(
    old: &'a RuleList,
    new: &'a RuleList,
) -> impl Iterator<Item = (&'a Rule, usize, bool)> {
    let [removed, added] = changed(old, new);
    let of = |list: &'a RuleList, places: Vec<usize>, is_added| {
        places.into_iter().filter_map(move |at| Some((&**list.rules.get(at)?, at, is_added)))
    };
    of(old, removed, false).chain(of(new, added, true))
}

fn describe(rule: &Rule, is_added: bool) -> Sentence {
    let (verb, effect) =
        (if is_added { "Added or moved:" } else { "Removed or moved:" }, rule.effect());
    let kind = match rule.notation {
        Notation::Policy => "policy",
        Notation::BuiltIn => "built-in rule",
        _ => "rule",
    };
    let agent =
        rule.agent.as_ref().map(|name| sentence!(" of the agent {}", name)).unwrap_or_default();
    sentence!("{verb} the {effect} {kind} {}{}", rule.listed.text, agent)
}

pub(super) fn differences<'a>(old: &'a Compiled, new: &'a Compiled) -> Vec<Difference<'a>> {
    let (versions, mut all) = ([old, new], Vec::new());
    let may_widen = |rule: &Rule, is_added| {
        rule.effect() != if is_added { Verdict::Deny } else { Verdict::Allow }
    };
    for (rule, place, is_added) in changes(&old.list, &new.list) {
        let evidence = Box::new(ChangedRule { rule, place, is_added, versions });
        all.push(Difference {
            description: describe(rule, is_added),
            may_widen: may_widen(rule, is_added),
            evidence,
        });
    }
    for (rule, _, is_added) in changes(&old.policies, &new.policies) {
        let (action, resource) = match rule.action.as_str() {
            "mcp.use" => {
                (Pattern::new(&format!("{}_*", rule.resource.as_str())), Pattern::new("*"))
            }
            _ => rule
                .resource
                .as_str()
                .split_once(':')
                .map_or((Pattern::new("*"), Pattern::new("*")), |it| {
                    (Pattern::new(it.0), Pattern::new(it.1))
                }),
        };
        let own = ACTIONS
            .into_iter()
            .filter(|it| action.matches(it))
            .map(|it| example_for(it, &resource, &new.environment.folders));
        all.push(Difference::new(
            describe(rule, is_added),
            may_widen(rule, is_added),
            own.chain(mcp_calls(&action, &versions)).collect(),
        ));
    }
    for (name, _) in
        new.extensions.iter().filter(|(name, value)| old.extensions.get(*name) != Some(value))
    {
        all.push(Difference::new(sentence!("Added or changed {}", name), true, Vec::new()));
    }
    // Calls are decided for one agent, so a change to another one can only be reported.
    let none = RuleList::default();
    for name in BTreeSet::from_iter(old.agents.keys().chain(new.agents.keys()))
        .into_iter()
        .filter(|it| **it != new.agent || **it != old.agent)
    {
        let [before, after] = versions.map(|it| it.agents.get(name).unwrap_or(&none));
        all.extend(changes(before, after).map(|(rule, _, is_added)| {
            Difference::new(describe(rule, is_added), may_widen(rule, is_added), Vec::new())
        }));
    }
    // The chosen agent's rules may hide a change that every other agent gets.
    for (rule, _, is_added) in
        changes(&old.shared, &new.shared).filter(|(rule, _, is_added)| may_widen(rule, *is_added))
    {
        let own = if is_added { new } else { old };
        let mut overriding = own.agents.get(&own.agent).into_iter().flat_map(|it| &it.rules);
        if overriding
            .any(|it| it.action.includes(&rule.action) && it.resource.includes(&rule.resource))
        {
            all.push(Difference::new(
                sentence!("{}, for the agents other than {}", describe(rule, is_added), own.agent),
                true,
                Vec::new(),
            ));
        }
    }
    all
}
