//! A configuration, compiled: its files read, its rules merged and indexed, its mode chosen.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::index::Index;
use super::paths::Place;
use super::rule::split_argument;
use super::settings::{Settings, Status};
use super::{Config, Dropped, Form, Hook, Layer, Matcher, McpTool, Mode, Rule, Ruling, Source};
use crate::order::OrderBy;
use crate::verdict::Verdict;

/// A Claude Code client, ready to decide calls.
#[derive(Clone, Debug)]
pub struct Client {
    files: BTreeMap<Layer, Settings>,
    rules: Vec<Arc<Rule>>,
    pub(super) deny: Index,
    pub(super) ask: Index,
    pub(super) allow: Index,
    mode: Mode,
    place: Place,
    /// Working directories beside the project folder, as written.
    extra_folders: Vec<String>,
    pub(super) switches: Switches,
    pub(super) hook: Option<Hook>,
    /// The built-in tools that `--tools` lists, if it is given.
    pub(super) only_tools: Option<Vec<String>>,
    pub(super) mcp: BTreeMap<String, McpTool>,
    pub(super) connector_ask: Vec<String>,
    pub(super) skills_with_tools: Vec<String>,
}

/// Settings other than rules that bear on a decision.
#[derive(Clone, Debug)]
pub(super) struct Switches {
    pub refuses_to_start: bool,
    pub no_bypass: bool,
    pub deny_instead_of_prompting: bool,
    pub block_outside_reads: bool,
    pub classifier_in_plan: bool,
    pub sandbox_approves: bool,
    pub has_hook_script: bool,
    pub search_tools_requested: bool,
}

/// What may differ from call to call in a recorded session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Session<'a> {
    pub mode: Option<Mode>,
    /// Takes the place of the project folder.
    pub cwd: Option<&'a str>,
    pub home: Option<&'a str>,
}

/// A client in one mode and folder.
pub(super) struct Context<'a> {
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
        let rules = merge(config, &files, trusted);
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
            let rule = Rule { id: client.rules.len(), dropped, ..unplaced(text, list, source) };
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

    pub(super) fn context(&self, session: Session<'_>) -> Context<'_> {
        let cwd = session.cwd.unwrap_or(&self.place.cwd);
        let home = session.home.unwrap_or(&self.place.home);
        let place = if cwd == self.place.cwd && home == self.place.home {
            Cow::Borrowed(&self.place)
        } else {
            Cow::Owned(Place::new(cwd, home))
        };
        let mode = session
            .mode
            .filter(|&mode| !(self.switches.no_bypass && mode == Mode::BypassPermissions));
        let extra_folders = self.extra_folders.iter().map(|folder| place.resolve(folder)).collect();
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
        resolve_rule(rule, &self.place)
    }
}

pub(super) fn resolve_rule(rule: &Rule, place: &Place) -> Option<String> {
    match rule.matcher()? {
        Matcher::Path(_, pattern) => Some(pattern.resolved(rule.source, place)),
        _ => None,
    }
}

fn unplaced(text: &str, list: Verdict, source: Source) -> Rule {
    let form = Form::parse(text, list, source);
    Rule { id: 0, list, source, text: text.to_owned(), line: 0, span: 0..0, form, dropped: None }
}

fn managed_rules_only(files: &BTreeMap<Layer, Settings>) -> bool {
    files.get(&Layer::Managed).is_some_and(|file| file.is_on("/allowManagedPermissionRulesOnly"))
}

fn merge(config: &Config, files: &BTreeMap<Layer, Settings>, trusted: bool) -> Vec<Arc<Rule>> {
    let mut rules: Vec<Rule> = files.values().flat_map(|file| file.rules.iter().cloned()).collect();
    let flags = &config.flags;
    for (list, arguments) in
        [(Verdict::Deny, &flags.disallowed_tools), (Verdict::Allow, &flags.allowed_tools)]
    {
        let texts = arguments.iter().flat_map(|argument| split_argument(argument));
        rules.extend(texts.map(|text| unplaced(text, list, Source::Flag)));
    }
    rules.order_by(|rule| std::cmp::Reverse(rule.list));
    let managed_only = managed_rules_only(files);
    let settle = |(id, rule): (usize, Rule)| {
        let dropped = rule.dropped.or(match (rule.source, rule.list) {
            (Source::File(Layer::Managed), _) | (Source::Flag, Verdict::Deny) => None,
            _ if managed_only => Some(Dropped::ManagedRulesOnly),
            (Source::File(Layer::Project), Verdict::Allow) if !trusted => Some(Dropped::Untrusted),
            _ => None,
        });
        Arc::new(Rule { id, dropped, ..rule })
    };
    rules.into_iter().enumerate().map(settle).collect()
}

fn choose_mode(flag: Option<Mode>, files: &BTreeMap<Layer, Settings>, no_bypass: bool) -> Mode {
    let mut choices: Vec<(Layer, Mode)> = files
        .iter()
        .filter_map(|(&layer, file)| {
            Some((layer, Mode::from_word(file.get("/permissions/defaultMode")?.as_str()?)?))
        })
        .collect();
    // A repository cannot switch its own checks off.
    let in_repository = |layer| matches!(layer, Layer::Local | Layer::Project);
    if choices
        .first()
        .is_some_and(|&(layer, mode)| in_repository(layer) && mode == Mode::BypassPermissions)
    {
        choices.retain(|&(layer, _)| !in_repository(layer));
    }
    let mut wanted = flag.into_iter().chain(choices.first().map(|&(_, mode)| mode));
    wanted.find(|&mode| !(no_bypass && mode == Mode::BypassPermissions)).unwrap_or_default()
}

impl Switches {
    fn new(files: &BTreeMap<Layer, Settings>, rules: &[Arc<Rule>]) -> Self {
        let any = |pointer| files.values().any(|file| file.get(pointer).is_some());
        let first = |pointer| files.values().find_map(|file| file.get(pointer)?.as_bool());
        let outside_repository = |pointer| {
            let layers = [Layer::Managed, Layer::Cli, Layer::User];
            layers.iter().filter_map(|layer| files.get(layer)).any(|file| file.is_on(pointer))
        };
        let requests_search = |rule: &Arc<Rule>| {
            let names_search =
                rule.text.split('(').next().is_some_and(|tool| matches!(tool, "Grep" | "Glob"));
            rule.source == Source::Flag && rule.list == Verdict::Allow && names_search
        };
        Self {
            refuses_to_start: files
                .values()
                .any(|file| matches!(file.status, Status::RefusesToStart(_))),
            no_bypass: any("/permissions/disableBypassPermissionsMode"),
            deny_instead_of_prompting: outside_repository("/permissions/denyInsteadOfPrompting"),
            block_outside_reads: files
                .values()
                .any(|file| file.is_on("/permissions/blockReadsOutsideWorkingDirectories")),
            classifier_in_plan: first("/useAutoModeDuringPlan") != Some(false),
            sandbox_approves: first("/sandbox/enabled") == Some(true)
                && first("/sandbox/autoAllowBashIfSandboxed") != Some(false),
            has_hook_script: any("/hooks/PreToolUse/0") && first("/disableAllHooks") != Some(true),
            search_tools_requested: rules.iter().any(requests_search),
        }
    }
}
