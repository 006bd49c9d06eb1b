//! opencode with its files read.

use std::any::Any;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::decide::action_of;
use super::loading::{Dropped, Loaded, action_for, expanded};
use super::rules::{Notation, Pattern, Rule, RuleList, SHELL};
use super::{agents, convert, diff, edit, goals, lints};
use crate::base::{Action, FileId, Layer, Sentence, Verdict, Work, sentence};
use crate::clients::common::{Allowance, Demand, Environment, Model};
use crate::clients::{Difference, IgnoredFile, PortableRule, Route, RuleRef, Ruling};
use crate::commands::Wildcard;
use crate::findings::Finding;

pub(super) struct Compiled {
    pub environment: Environment,
    /// Every rule and policy in the files. Its index is its id.
    pub rules: Vec<Arc<Rule>>,
    /// The name of the agent that decides calls, and all the rules that it has.
    pub agent: String,
    pub list: RuleList,
    /// The rules that the files give to every agent.
    pub shared: RuleList,
    /// Each agent's own rules.
    pub agents: BTreeMap<String, RuleList>,
    pub policies: RuleList,
    pub has_guessed_rules: bool,
    pub files: Vec<FileId>,
    pub ignored: Vec<IgnoredFile>,
    pub has_unread_file: bool,
    pub dropped: Vec<Dropped>,
    pub extensions: BTreeMap<String, String>,
    missing_files: Vec<String>,
}

impl Compiled {
    pub(super) fn new(environment: Environment) -> Self {
        let loaded = Loaded::read(&environment);
        let agent = loaded.chosen_agent(environment.setup.agent.as_deref()).to_owned();
        let Loaded {
            mut rules,
            shared,
            policies,
            agents,
            files,
            ignored,
            has_unread_file,
            dropped,
            extensions,
            missing_files,
            ..
        } = loaded;
        let own = agents.get(&agent).cloned().unwrap_or_default();
        let active: HashSet<&usize> = shared.iter().chain(&own.rules).chain(&policies).collect();
        rules.iter_mut().for_each(|rule| rule.listed.is_active = active.contains(&rule.listed.id));
        let rules = Vec::from_iter(rules.into_iter().map(Arc::new));
        let with_ids =
            |ids: &[usize]| Vec::from_iter(ids.iter().filter_map(|id| rules.get(*id).cloned()));
        let built_in = |name: Option<&str>| {
            let rule = |(action, resource, list): agents::BuiltIn| {
                let listed = RuleRef {
                    id: usize::MAX,
                    text: format!("{action}: {resource}"),
                    list,
                    source: None,
                    is_active: true,
                };
                let (resource, agent) =
                    (expanded(action, resource, &environment.folders), name.map(str::to_owned));
                Arc::new(Rule {
                    listed,
                    action: Pattern::new(action),
                    resource,
                    notation: Notation::BuiltIn,
                    agent,
                    block: 0,
                    is_guessed: false,
                })
            };
            Vec::from_iter(agents::built_in_rules(name).into_iter().map(rule))
        };
        let of_agent = if own.is_built_in { built_in(Some(&agent)) } else { Vec::new() };
        Self {
            list: [built_in(None), of_agent, with_ids(&shared), with_ids(&own.rules)]
                .into_iter()
                .flatten()
                .collect(),
            shared: RuleList::from_iter(with_ids(&shared)),
            policies: RuleList::from_iter(with_ids(&policies)),
            agents: agents
                .iter()
                .map(|(name, it)| (name.clone(), RuleList::from_iter(with_ids(&it.rules))))
                .collect(),
            has_guessed_rules: rules.iter().any(|it| it.is_guessed && it.listed.is_active),
            environment,
            rules,
            agent,
            files,
            ignored,
            has_unread_file,
            dropped,
            extensions,
            missing_files,
        }
    }

    pub(super) fn model(&self) -> &dyn Model {
        self
    }

    /// Whether the rule decides some shell command, as far as its pattern shows.
    pub(super) fn is_live_for_shell(&self, rule: &Arc<Rule>) -> bool {
        let last = self.list.covering(&Pattern::new(SHELL), rule);
        rule.action.matches(SHELL) && last.is_some_and(|last| Arc::ptr_eq(last, rule))
    }
}

/// The text of a rule, as [`RuleRef`] has it.
pub(super) fn rule_text(name: &str, resource: &str) -> String {
    format!("{name}: {resource}")
}

impl Model for Compiled {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn decide(&self, action: Action<'_>) -> Ruling {
        self.trace(action).into_ruling(&self.environment, "default")
    }

    fn rule(&self, id: usize) -> Option<&RuleRef> {
        Some(&self.rules.get(id)?.listed)
    }

    fn ignored_files(&self) -> Vec<IgnoredFile> {
        self.ignored.clone()
    }

    fn summary(&self) -> Vec<Sentence> {
        let unmatched = if self.model().runs_by_default() {
            "runs without a prompt, and opencode has no sandbox"
        } else {
            "does not run without a prompt"
        };
        vec![
            sentence!("Calls are decided for the agent {}.", self.agent),
            sentence!("A command that no narrower rule matches {unmatched}."),
            sentence!(
                "The last rule that matches wins. The user's file comes first, then the project's, then the managed one, and then the agent's own rules."
            ),
        ]
    }

    fn missing_files(&self) -> Vec<String> {
        self.missing_files.clone()
    }

    fn files_for_rules(&self) -> Vec<FileId> {
        let with = |layer| self.files.iter().rev().filter(move |it| it.layer == layer).cloned();
        let new = Some(self.environment.id_of("opencode.json"))
            .filter(|it| self.environment.file(&it.name).is_none());
        with(Layer::Project)
            .chain(with(Layer::User))
            .chain(new)
            .chain(with(Layer::Managed))
            .collect()
    }

    fn replace_rule(&self, text: &str, id: usize, new: &[String]) -> Option<String> {
        edit::replace(text, self.rules.get(id)?, new)
    }

    fn add_rule(&self, file: &FileId, text: &str, effect: Verdict, rule: &str) -> Option<String> {
        let (name, resource) = rule.split_once(": ")?;
        // The agent's own rules come last, so a rule elsewhere would not override them.
        let is_own = |it: &Arc<Rule>| {
            it.listed.source.as_ref().is_some_and(|it| it.file == *file)
                && it.action.matches(action_for(name))
        };
        let agent = self
            .agents
            .get(&self.agent)
            .filter(|own| own.rules.iter().any(is_own))
            .map(|_| self.agent.as_str());
        edit::add(text, agent, (name, resource, effect))
    }

    fn rules_to_allow(&self, action: Action<'_>, subjects: &[&str]) -> Option<Vec<String>> {
        let exactly = |name: &str, text: &str| {
            (!text.contains(['*', '?', '\n']) && !text.is_empty()).then(|| rule_text(name, text))
        };
        match action.tool {
            "Bash" => subjects.iter().map(|it| exactly("bash", it)).collect(),
            "Read" => subjects.iter().map(|it| exactly("read", it)).collect(),
            "Edit" | "Write" => subjects.iter().map(|it| exactly("edit", it)).collect(),
            "WebFetch" => Some(vec![exactly("webfetch", action.subject()?)?]),
            tool => Some(vec![rule_text(&action_of(&self.environment.mcp_tool(tool)?), "*")]),
        }
    }

    fn allowances(&self, id: Option<usize>) -> Vec<Allowance> {
        let rules = match id {
            Some(id) => Vec::from_iter(self.rules.get(id)),
            None => {
                self.list.rules.iter().take_while(|it| it.notation == Notation::BuiltIn).collect()
            }
        };
        let live = rules
            .into_iter()
            .filter(|it| it.effect() == Verdict::Allow && self.is_live_for_shell(it));
        live.map(|rule| Allowance::new(id, rule.resource.wildcard())).collect()
    }

    fn command_patterns(&self, id: usize) -> Vec<Wildcard> {
        let rule = self
            .rules
            .get(id)
            .filter(|it| it.action.matches(SHELL) && !it.resource.as_str().contains('?'));
        Vec::from_iter(rule.map(|it| it.resource.wildcard()))
    }

    fn ignores_quotes(&self) -> bool {
        false
    }

    fn general_findings(&self) -> Vec<Finding> {
        lints::general(self)
    }

    fn idle_rule(&self, id: usize) -> Option<Finding> {
        lints::of_rule(self, self.rules.get(id)?)
    }

    fn rules_to_prompt_by_default(&self) -> Vec<(Verdict, String)> {
        goals::prompt_by_default(self)
    }

    fn tool_routes(&self, demand: &Demand, work: &Work) -> Vec<Route> {
        goals::tool_routes(self, demand, work)
    }

    fn rules_for_goal(&self, demand: &Demand, work: &Work) -> Vec<(Verdict, String)> {
        goals::rules_for(self, demand, work)
    }

    fn proof(&self, demand: &Demand) -> Sentence {
        goals::proof(self, demand)
    }

    fn differences<'a>(&'a self, newer: &'a dyn Model) -> Vec<Difference<'a>> {
        (newer as &dyn Any)
            .downcast_ref()
            .map(|newer| diff::differences(self, newer))
            .unwrap_or_default()
    }

    fn export(&self) -> Vec<PortableRule> {
        convert::export(self)
    }
}
