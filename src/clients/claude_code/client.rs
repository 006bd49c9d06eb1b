//! A configuration, compiled: its files read and its rules indexed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::rules::index::Index;
use super::rules::rule::split_argument;
use super::settings::Settings;
use super::settings::layers::{
    HooksOff, Switches, choose_mode, hooks_off, managed_rules_only, merge_rules,
};
use super::{Config, Dropped, Hook, Layer, McpTool, Mode, Rule, Ruling, Source};
use crate::base::verdict::Verdict;
use crate::clients::paths::Place;

/// A Claude Code client, ready to decide calls.
#[derive(Clone, Debug)]
pub struct Client {
    files: BTreeMap<Layer, Settings>,
    rules: Vec<Arc<Rule>>,
    pub(crate) deny: Index,
    pub(crate) ask: Index,
    pub(crate) allow: Index,
    mode: Mode,
    place: Place,
    /// Working directories beside the project folder, as written.
    extra_folders: Vec<String>,
    pub(crate) switches: Switches,
    pub(crate) hook: Option<Hook>,
    /// The built-in tools that `--tools` lists, if it is given.
    pub(crate) only_tools: Option<Vec<String>>,
    pub(crate) mcp: BTreeMap<String, McpTool>,
    pub(crate) connector_ask: Vec<String>,
    pub(crate) agents: Vec<String>,
    pub(crate) skills_with_tools: Vec<String>,
}

/// What may differ from call to call in a recorded session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Session<'a> {
    pub mode: Option<Mode>,
    /// Takes the place of the project folder.
    pub cwd: Option<&'a str>,
    /// Where an earlier `cd` has left the shell, if not in the project folder. Relative paths and
    /// relative path rules start there. The working directories and `/p` rules do not move.
    pub shell_folder: Option<&'a str>,
    pub home: Option<&'a str>,
}

/// A client in one mode and folder.
pub(crate) struct Context<'a> {
    pub client: &'a Client,
    pub mode: Mode,
    pub place: Cow<'a, Place>,
    pub extra_folders: Vec<String>,
}

impl Client {
    pub fn new(config: &Config) -> Self {
        let read = |layer| Some((layer, Settings::read(layer, &config.text(layer)?)));
        let files: BTreeMap<Layer, Settings> = Layer::ALL.into_iter().filter_map(read).collect();
        let trusted = config.trusted.unwrap_or(true);
        let rules = merge_rules(config, &files, trusted);
        let switches = Switches::new(&files, &rules);
        let folders = files
            .iter()
            .filter(|(layer, _)| trusted || **layer != Layer::Project)
            .filter_map(|(_, file)| file.get("/permissions/additionalDirectories")?.as_array())
            .flatten()
            .filter_map(|folder| folder.as_str().map(str::to_owned));
        let only_tools: Vec<String> = config
            .flags
            .tools
            .iter()
            .flat_map(|argument| split_argument(argument))
            .map(str::to_owned)
            .collect();
        let all_tools =
            config.flags.tools.is_empty() || only_tools.iter().any(|name| name == "default");
        let tools = config.mcp.iter().flat_map(|(server, tools)| {
            tools
                .iter()
                .filter_map(|tool| Some(McpTool::new(server, tool.get("name")?.as_str()?, tool)))
        });
        let skills = config
            .skills
            .iter()
            .filter(|(_, front_matter)| front_matter.contains_key("allowed-tools"));
        Self {
            deny: Index::new(&rules, Verdict::Deny),
            ask: Index::new(&rules, Verdict::Ask),
            allow: Index::new(&rules, Verdict::Allow),
            mode: choose_mode(config.mode, &files, switches.no_bypass),
            place: Place::new(config.cwd(), config.home()),
            extra_folders: folders.chain(config.flags.add_dir.iter().cloned()).collect(),
            switches,
            hook: config.hook,
            only_tools: (!all_tools).then_some(only_tools),
            mcp: tools.map(|tool| (tool.name.clone(), tool)).collect(),
            connector_ask: config.connector_ask.clone(),
            agents: config.agents.clone(),
            skills_with_tools: skills.map(|(name, _)| name.clone()).collect(),
            files,
            rules,
        }
    }

    /// Tells the client of more MCP tools, so that their annotations count.
    pub fn with_tools(mut self, tools: impl IntoIterator<Item = McpTool>) -> Self {
        self.mcp.extend(tools.into_iter().map(|tool| (tool.name.clone(), tool)));
        self
    }

    /// The same client with more rules at the end of one list of the local layer.
    pub fn with_rules(&self, list: Verdict, texts: &[String]) -> Self {
        let mut client = self.clone();
        let source = Source::File(Layer::Local);
        for text in texts {
            let dropped = managed_rules_only(&self.files).then_some(Dropped::ManagedRulesOnly);
            let rule = Rule { id: client.rules.len(), dropped, ..Rule::new(text, list, source) };
            client.rules.push(Arc::new(rule));
        }
        let index = Index::new(&client.rules, list);
        match list {
            Verdict::Allow => client.allow = index,
            Verdict::Ask => client.ask = index,
            Verdict::Deny => client.deny = index,
        }
        client
    }

    /// Decides a call. `tool` is the client's name for it.
    pub fn decide(&self, tool: &str, input: &Value) -> Ruling {
        self.decide_in(Session::default(), tool, input)
    }

    /// Decides a call made in another mode or folder than the configured one.
    pub fn decide_in(&self, session: Session<'_>, tool: &str, input: &Value) -> Ruling {
        self.context(session).decide(tool, input)
    }

    pub(crate) fn context(&self, session: Session<'_>) -> Context<'_> {
        let cwd = session.cwd.unwrap_or(&self.place.cwd);
        let home = session.home.unwrap_or(&self.place.home);
        let mut place = if cwd == self.place.cwd && home == self.place.home {
            Cow::Borrowed(&self.place)
        } else {
            Cow::Owned(Place::new(cwd, home))
        };
        let mode = session
            .mode
            .filter(|&mode| !(self.switches.no_bypass && mode == Mode::BypassPermissions));
        let extra_folders = self.extra_folders.iter().map(|folder| place.resolve(folder)).collect();
        if let Some(folder) = session.shell_folder {
            place.to_mut().shell_folder = place.resolve(folder);
        }
        Context { client: self, mode: mode.unwrap_or(self.mode), place, extra_folders }
    }

    /// Every entry of every list, working or not, in the order tried: deny, ask, allow.
    pub fn rules(&self) -> &[Arc<Rule>] {
        &self.rules
    }

    /// The layers that have a file, and how the client reads each.
    pub fn files(&self) -> &BTreeMap<Layer, Settings> {
        &self.files
    }

    /// What keeps the hooks of this layer from running, if anything does.
    pub fn hooks_off(&self, layer: Layer) -> Option<HooksOff> {
        hooks_off(&self.files, layer)
    }

    /// The mode that a session starts in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The project folder, then the additional directories.
    pub fn working_directories(&self) -> Vec<String> {
        let extra = self.context(Session::default()).extra_folders;
        std::iter::once(self.place.cwd.clone()).chain(extra).collect()
    }

    /// Where a Read or Edit rule points, as an absolute pattern.
    pub fn resolve_rule(&self, rule: &Rule) -> Option<String> {
        rule.resolved(&self.place)
    }
}
