//! A configuration, compiled: its files read and its rules indexed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::rules::index::Index;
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
    files: BTreeMap<Layer, Settings>,
    rules: Vec<Arc<Rule>>,
    pub(crate) deny: Index,
    pub(crate) ask: Index,
    pub(crate) allow: Index,
    mode: Mode,
    pub(crate) place: Folders,
    /// Working directories beside the project folder, as written.
    extra_folders: Vec<String>,
    pub(crate) switches: Switches,
    /// The built-in tools that `--tools` lists, if it is given.
    pub(crate) only_tools: Option<Vec<String>>,
    /// The MCP tools of the configuration, then those of the catalog, and the same by name.
    mcp_tools: Vec<McpTool>,
    pub(crate) mcp: BTreeMap<String, McpTool>,
    pub(crate) skills_with_tools: Vec<String>,
}

/// A client in one mode and folder.
pub(crate) struct Context<'a> {
    pub client: &'a ClaudeCode,
    pub mode: Mode,
    pub place: Cow<'a, Folders>,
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
            tools.iter().filter_map(|tool| {
                Some(McpTool::new(
                    server,
                    tool.get("name")?.as_str()?,
                    tool,
                    tool.get("inputSchema"),
                ))
            })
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
            place: Folders::new(config.cwd(), config.home()),
            extra_folders: folders.chain(config.flags.add_dir.iter().cloned()).collect(),
            switches,
            only_tools: (!all_tools).then_some(only_tools),
            mcp_tools: Vec::new(),
            mcp: BTreeMap::new(),
            config: Arc::new(config.clone()),
            skills_with_tools: skills.map(|(name, _)| name.clone()).collect(),
            files,
            rules,
        }
        .with_tools(tools)
    }

    /// Tells the client of the catalog's tools, so that their annotations count.
    pub fn with_catalog(self, catalog: &Catalog) -> Self {
        self.with_tools(catalog.entries().iter().map(|Entry { server, tool, .. }| {
            McpTool::new(server, &tool.name, &tool.other, Some(&tool.input_schema))
        }))
    }

    fn with_tools(mut self, tools: impl Iterator<Item = McpTool>) -> Self {
        for tool in tools {
            self.mcp.insert(tool.name.clone(), tool.clone());
            self.mcp_tools.push(tool);
        }
        self
    }

    /// The same client after these edits. `None` if they no longer fit its files.
    pub fn edited(&self, edits: &[FileEdit]) -> Option<Self> {
        let (mcp_tools, mcp) = (self.mcp_tools.clone(), self.mcp.clone());
        Some(Self { mcp_tools, mcp, ..Self::new(&apply(&self.config, edits)?) })
    }

    pub(crate) fn mcp_tools(&self) -> &[McpTool] {
        &self.mcp_tools
    }

    /// The same client with more rules at the end of one list of the local layer.
    pub(crate) fn with_rules(&self, list: Verdict, texts: &[String]) -> Self {
        let mut client = self.clone();
        let source = Origin::File(Layer::Local);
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
    pub fn trace(&self, tool: &str, input: &Value) -> Trace {
        self.trace_in(Session::default(), tool, input)
    }

    /// Decides a call made in another mode or folder than the configured one.
    pub fn trace_in(&self, session: Session<'_>, tool: &str, input: &Value) -> Trace {
        self.context(session).trace(tool, input)
    }

    pub(crate) fn context(&self, session: Session<'_>) -> Context<'_> {
        let cwd = session.cwd.unwrap_or(&self.place.cwd);
        let home = session.home.unwrap_or(&self.place.home);
        let mut place = if cwd == self.place.cwd && home == self.place.home {
            Cow::Borrowed(&self.place)
        } else {
            Cow::Owned(Folders::new(cwd, home))
        };
        let mode = session
            .mode
            .and_then(Mode::from_word)
            .filter(|&mode| !(self.switches.no_bypass && mode == Mode::BypassPermissions));
        let extra_folders = self.extra_folders.iter().map(|folder| place.resolve(folder)).collect();
        if let Some(folder) = session.shell_folder {
            place.to_mut().shell_folder = place.resolve(folder);
        }
        Context {
            client: self,
            mode: mode.unwrap_or(self.mode),
            place,
            extra_folders,
            is_recorded: session.is_recorded,
        }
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
    pub(crate) fn hooks_off(&self, layer: Layer) -> Option<HooksOff> {
        hooks_off(&self.files, layer)
    }

    /// The mode that a session starts in.
    pub fn mode(&self) -> Mode {
        self.mode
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
