//! A [`Config`] compiled for deciding calls: its files are parsed and its rules are indexed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::coverage::CoverageIndex;
use super::lints::Intended;
use super::rules::index::RuleIndex;
use super::rules::rule::split_argument;
use super::settings::layers::{
    HooksOff, Switches, choose_mode, hooks_off, managed_rules_only, merge_rules,
};
use super::settings::{Settings, apply};
use super::{Config, Dropped, McpTool, Mode, Origin, Rule, Trace};
use crate::base::{Layer, Verdict};
use crate::clients::Session;
use crate::clients::paths::Folders;
use crate::findings::FileEdit;
use crate::gate::catalog::{Catalog, Entry};

/// A Claude Code client, ready to decide calls.
#[derive(Clone, Debug)]
pub struct ClaudeCode {
    pub(crate) config: Arc<Config>,
    files: Arc<BTreeMap<Layer, Settings>>,
    rules: Vec<Arc<Rule>>,
    pub(crate) deny: Arc<RuleIndex>,
    pub(crate) ask: Arc<RuleIndex>,
    pub(crate) allow: Arc<RuleIndex>,
    mode: Mode,
    pub(crate) folders: Folders,
    /// The working directories other than the project folder, as written.
    extra_folders: Vec<String>,
    pub(crate) switches: Switches,
    /// The built-in tools that `--tools` lists, if it is given.
    pub(crate) only_tools: Option<Vec<String>>,
    /// The MCP tools from the configuration, then those from the catalog. `mcp` has them by name.
    mcp_tools: Arc<Vec<McpTool>>,
    pub(crate) mcp: Arc<BTreeMap<String, McpTool>>,
    pub(crate) skills_with_tools: Vec<String>,
    /// What the broken deny and ask rules were meant to stop. Only advice needs it.
    pub(super) intended: OnceLock<Arc<Intended>>,
    /// Built at first use, and shared by copies that have the same rules.
    coverage: Arc<OnceLock<CoverageIndex>>,
}

/// A client together with the mode and folders of one session.
pub(crate) struct SessionContext<'a> {
    pub client: &'a ClaudeCode,
    pub mode: Mode,
    pub folders: Cow<'a, Folders>,
    pub extra_folders: Vec<String>,
    /// As in [`Session::is_recorded`].
    pub is_recorded: bool,
}

impl Default for ClaudeCode {
    fn default() -> Self {
        Self::new(&Config::default())
    }
}

impl ClaudeCode {
    pub fn new(config: &Config) -> Self {
        let read = |layer| Some((layer, Settings::read(layer, &config.text(layer)?)));
        let files: BTreeMap<Layer, Settings> = Layer::ALL.into_iter().filter_map(read).collect();
        let trusted = config.trusted.unwrap_or(true);
        let rules = merge_rules(config, &files, trusted);
        let switches = Switches::new(&files, &rules);
        let extra = files
            .iter()
            .filter(|(layer, _)| trusted || **layer != Layer::Project)
            .filter_map(|(_, file)| file.get("/permissions/additionalDirectories")?.as_array())
            .flatten()
            .filter_map(|folder| folder.as_str().map(str::to_owned));
        let only_tools = config.flags.tools.iter().flat_map(|argument| split_argument(argument));
        let only_tools: Vec<String> = only_tools.map(str::to_owned).collect();
        let all_tools =
            config.flags.tools.is_empty() || only_tools.iter().any(|name| name == "default");
        let tools = config.mcp.iter().flat_map(|(server, tools)| {
            tools.iter().filter_map(|tool| {
                let name = tool.get("name")?.as_str()?;
                Some(McpTool::new(server, name, tool, tool.get("inputSchema")))
            })
        });
        let skills = config
            .skills
            .iter()
            .filter(|(_, front_matter)| front_matter.contains_key("allowed-tools"));
        Self {
            deny: RuleIndex::new(&rules, Verdict::Deny).into(),
            ask: RuleIndex::new(&rules, Verdict::Ask).into(),
            allow: RuleIndex::new(&rules, Verdict::Allow).into(),
            mode: choose_mode(config.mode, &files, switches.no_bypass),
            folders: Folders::new(config.cwd(), config.home()),
            extra_folders: extra.chain(config.flags.add_dir.iter().cloned()).collect(),
            switches,
            only_tools: (!all_tools).then_some(only_tools),
            mcp_tools: Arc::default(),
            mcp: Arc::default(),
            config: Arc::new(config.clone()),
            skills_with_tools: skills.map(|(name, _)| name.clone()).collect(),
            intended: OnceLock::new(),
            coverage: Arc::default(),
            files: Arc::new(files),
            rules,
        }
        .with_tools(tools)
    }

    /// Adds the catalog's tools, so that their annotations affect decisions.
    pub fn with_catalog(self, catalog: &Catalog) -> Self {
        self.with_tools(catalog.entries().iter().map(|Entry { server, tool, .. }| {
            McpTool::new(server, &tool.name, &tool.other, Some(&tool.input_schema))
        }))
    }

    fn with_tools(mut self, tools: impl Iterator<Item = McpTool>) -> Self {
        for tool in tools {
            Arc::make_mut(&mut self.mcp).insert(tool.name.clone(), tool.clone());
            Arc::make_mut(&mut self.mcp_tools).push(tool);
        }
        self
    }

    /// Returns the client after these edits, or `None` if they no longer apply to its files.
    pub fn edited(&self, edits: &[FileEdit]) -> Option<Self> {
        let (mcp_tools, mcp) = (self.mcp_tools.clone(), self.mcp.clone());
        Some(Self { mcp_tools, mcp, ..Self::new(&apply(&self.config, edits)?) })
    }

    pub(crate) fn coverage(&self) -> &CoverageIndex {
        self.coverage.get_or_init(|| CoverageIndex::new(self))
    }

    pub(super) fn mcp_tools(&self) -> &[McpTool] {
        &self.mcp_tools
    }

    /// Returns a rule as the client would load it from `source`.
    pub(super) fn new_rule(&self, text: &str, list: Verdict, source: Origin) -> Rule {
        let is_locked_out =
            managed_rules_only(&self.files) && source != Origin::File(Layer::Managed);
        Rule {
            dropped: is_locked_out.then_some(Dropped::ManagedRulesOnly),
            ..Rule::new(text, list, source)
        }
    }

    /// Returns the client with these rules appended to one list of the local layer.
    pub(super) fn with_rules(&self, list: Verdict, texts: &[String]) -> Self {
        let source = Origin::File(Layer::Local);
        self.with_added(texts.iter().map(|text| self.new_rule(text, list, source)).collect())
    }

    /// Returns the client with these rules after its own, under new ids.
    pub(super) fn with_added(&self, rules: Vec<Rule>) -> Self {
        let mut client =
            Self { intended: OnceLock::new(), coverage: Arc::default(), ..self.clone() };
        let lists = Vec::from_iter(rules.iter().map(|rule| rule.list));
        for rule in rules {
            client.rules.push(Arc::new(Rule { id: client.rules.len(), ..rule }));
        }
        for list in Verdict::ALL.into_iter().filter(|list| lists.contains(list)) {
            let index = RuleIndex::new(&client.rules, list).into();
            match list {
                Verdict::Allow => client.allow = index,
                Verdict::Ask => client.ask = index,
                Verdict::Deny => client.deny = index,
            }
        }
        client
    }

    /// Returns the client with these rules in place of its own, under new ids. Its other settings
    /// stay as they are.
    pub(super) fn with_only(&self, rules: Vec<Rule>) -> Self {
        let (own, deny, ask, allow) = Default::default();
        Self { rules: own, deny, ask, allow, ..self.clone() }.with_added(rules)
    }

    /// Decides a call. `tool` is the client's name for the tool, such as `mcp__server__tool`.
    pub fn trace(&self, tool: &str, input: &Value) -> Trace {
        self.trace_in(Session::default(), tool, input)
    }

    /// Decides a call made in another mode or folder than the configured one.
    pub fn trace_in(&self, session: Session<'_>, tool: &str, input: &Value) -> Trace {
        self.context(session).trace(tool, input)
    }

    pub(super) fn context(&self, session: Session<'_>) -> SessionContext<'_> {
        let cwd = session.cwd.unwrap_or(&self.folders.cwd);
        let home = session.home.unwrap_or(&self.folders.home);
        let mut folders = if cwd == self.folders.cwd && home == self.folders.home {
            Cow::Borrowed(&self.folders)
        } else {
            Cow::Owned(Folders::new(cwd, home))
        };
        let mode = session
            .mode
            .and_then(Mode::from_word)
            .filter(|&mode| !(self.switches.no_bypass && mode == Mode::BypassPermissions));
        let extra_folders =
            self.extra_folders.iter().map(|folder| folders.resolve(folder)).collect();
        if let Some(folder) = session.shell_folder {
            folders.to_mut().shell_folder = folders.resolve(folder);
        }
        SessionContext {
            client: self,
            mode: mode.unwrap_or(self.mode),
            folders,
            extra_folders,
            is_recorded: session.is_recorded,
        }
    }

    /// Returns every entry of every list, active or not: first deny, then ask, then allow.
    pub fn rules(&self) -> &[Arc<Rule>] {
        &self.rules
    }

    /// Returns the parsed settings file of each layer that has one.
    pub fn files(&self) -> &BTreeMap<Layer, Settings> {
        &self.files
    }

    /// Returns the setting, if any, that disables the hooks in this layer.
    pub(super) fn hooks_off(&self, layer: Layer) -> Option<HooksOff> {
        hooks_off(&self.files, layer)
    }

    /// The mode that a session starts in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The project folder, then the additional directories.
    pub fn working_directories(&self) -> Vec<String> {
        let extra = self.context(Session::default()).extra_folders;
        std::iter::once(self.folders.cwd.clone()).chain(extra).collect()
    }

    /// Returns the pattern of a Read or Edit rule as an absolute path.
    pub fn resolve_rule(&self, rule: &Rule) -> Option<String> {
        rule.resolved(&self.folders)
    }
}
