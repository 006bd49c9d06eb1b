//! Claude Code as a [`Client`], and its part of a workspace as a [`ClientConfig`].

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::lints::{self, Audit};
use super::search::Allowance;
use super::settings::{self, Settings, file_id};
use super::{
    ClaudeCode, Config, Mode, Rule, Trace, advice, convert, diff, discovery, explain, goals,
    history,
};
use crate::base::secrets::Known;
use crate::base::{
    Action, ClientKind, FileId, Layer, Pausing, Problem, Sentence, Source, Verdict, Work,
};
use crate::clients::paths::Folders;
use crate::clients::{
    AdviceReport, Client, ClientConfig, ClientReport, Comparison, Discovery, FileError,
    FileOutline, FileSystem, FixTrials, FoundFile, Goal, GoalSearch, HistoryReader, IgnoredFile,
    Need, Outcome, PortableRule, Resemblance, RuleRef, RuleSuggester, Ruling, RulingTrace, Session,
    StoredFile,
};
use crate::commands::Stack;
use crate::findings::{Exposure, FileEdit, Finding, Fix, Fixes, Lint};

impl Client for ClaudeCode {
    fn kind(&self) -> ClientKind {
        ClientKind::ClaudeCode
    }

    fn version(&self) -> &'static str {
        super::VERSION
    }

    fn decide(&self, action: Action<'_>, session: Session<'_>) -> Ruling {
        let trace = self.trace_in(session, action.tool, action.input);
        Ruling {
            client: self.kind(),
            outcome: trace.outcome,
            mode: trace.mode.as_str(),
            is_forced: trace.forced,
            is_unmodelled: trace.is_unmodelled(),
            sandboxed: None,
            rule: trace.cause.rule().map(|rule| rule.id),
            part_rules: trace.parts.iter().filter_map(|part| Some(part.cause.rule()?.id)).collect(),
            trace: Arc::new(trace),
        }
    }

    fn advice(
        &self,
        action: Action<'_>,
        session: Session<'_>,
        known: &Known,
    ) -> Option<AdviceReport> {
        Some(advice::advice_report(self, self.advise(session, action.tool, action.input)?, known))
    }

    fn is_built_in(&self, tool: &str) -> bool {
        super::is_built_in(tool)
    }

    fn tool_names(&self) -> Vec<String> {
        self.tools().into_iter().map(|offer| offer.tool).chain(["PowerShell".to_owned()]).collect()
    }

    /// Only deny and ask rules can test an argument, so a call with no arguments gets the mildest
    /// outcome.
    fn mildest_outcome(&self, tool: &str) -> Outcome {
        self.trace(tool, &json!({})).outcome
    }

    fn rules_on_arguments(&self, tool: &str) -> Vec<RuleRef> {
        let rules = self.rules().iter().filter(|rule| {
            rule.active().is_some_and(|form| form.parameter.is_some() && form.tool == tool)
        });
        rules.map(|rule| rule.to_ref()).collect()
    }

    fn list_rules(&self) -> Vec<RuleRef> {
        self.rules().iter().map(|rule| rule.to_ref()).collect()
    }

    fn rule(&self, id: usize) -> Option<RuleRef> {
        Some(self.rules().get(id)?.to_ref())
    }

    fn ignored_files(&self) -> Vec<IgnoredFile> {
        self.files()
            .iter()
            .filter_map(|(&layer, file)| explain::unread(layer, &file.status))
            .collect()
    }

    fn file_for_allow_rules(&self) -> FileId {
        file_id(Layer::Local)
    }

    fn places_for(&self, name: &str, _: &str) -> Vec<FileId> {
        let any = [Layer::Project, Layer::User, Layer::Local, Layer::Managed, Layer::Cli];
        settings::layer_of_file_name(name)
            .map_or(any.into(), |layer| vec![layer])
            .into_iter()
            .map(file_id)
            .collect()
    }

    fn project_file(&self, path: &str) -> Option<FileId> {
        [Layer::Project, Layer::Local].map(file_id).into_iter().find(|it| it.name == path)
    }

    fn folders(&self) -> &Folders {
        &self.folders
    }

    fn modes(&self) -> Vec<&'static str> {
        Mode::ALL.map(Mode::as_str).into()
    }

    fn resemblance(&self, file: &FileOutline<'_>) -> Resemblance {
        settings::resemblance(file)
    }

    fn layer_of(&self, disk: &dyn FileSystem, path: &Path) -> Option<Layer> {
        discovery::layer_of(disk, path)
    }

    fn decode(&self, bytes: &[u8]) -> String {
        settings::decode(bytes)
    }

    fn decode_whole(&self, bytes: &[u8]) -> Result<String, Problem> {
        settings::decode_whole(bytes)
    }

    fn with_edits(&self, edits: &[FileEdit]) -> Option<Box<dyn Client>> {
        Some(Box::new(self.edited(edits)?))
    }

    fn lints(&self) -> Vec<&'static Lint> {
        lints::all()
    }

    fn findings(&self, fixes: Fixes) -> Box<dyn Iterator<Item = Vec<Finding>> + '_> {
        Box::new(lints::findings(self, fixes))
    }

    fn removable_rules(&self) -> Box<dyn Iterator<Item = Vec<Finding>> + '_> {
        Box::new(lints::removable_rules(self))
    }

    fn exposures_without_rules(&self) -> Vec<Exposure> {
        lints::exposures_without_rules(self)
    }

    fn unassessed_rules(&self) -> Vec<RuleRef> {
        let is_unassessed =
            |rule: &&Arc<Rule>| Allowance::of_rule(rule).iter().any(Allowance::is_unassessed);
        self.rules().iter().filter(is_unassessed).map(|rule| rule.to_ref()).collect()
    }

    fn fix_trials(&self) -> Box<dyn FixTrials + '_> {
        Box::new(lints::Trials::new(self))
    }

    fn compare<'a>(&'a self, newer: &'a dyn Client) -> Comparison<'a> {
        match (newer as &dyn Any).downcast_ref() {
            Some(newer) => diff::compare(self, newer),
            None => Comparison::of_different_clients(self, newer),
        }
    }

    fn search_goal<'a>(&'a self, goal: &'a Goal, work: &'a Work) -> Pausing<'a, GoalSearch> {
        Box::pin(goals::search(self, goal, work))
    }

    fn close_goal<'a>(
        &'a self,
        goal: &'a Goal,
        can_edit: &'a dyn Fn(&FileId) -> bool,
        work: &'a Work,
    ) -> Pausing<'a, Option<Fix>> {
        Box::pin(goals::close(self, goal, can_edit, work))
    }

    fn starter(&self, stacks: &[Stack], has_sandbox: bool) -> StoredFile<'static> {
        let text = super::starter::settings(stacks, has_sandbox).into();
        StoredFile { id: file_id(Layer::Project), text, json: None }
    }

    fn export(&self) -> Vec<PortableRule> {
        convert::export(self)
    }

    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<StoredFile<'static>> {
        vec![StoredFile {
            id: file_id(Layer::Project),
            text: convert::import(rules, folders).into(),
            json: None,
        }]
    }

    fn history_reader(&self) -> Option<Box<dyn HistoryReader>> {
        Some(Box::<history::Reader>::default())
    }

    fn has_chosen_mode(&self) -> bool {
        self.config.mode.is_some()
    }

    fn rule_suggester(&self) -> Box<dyn RuleSuggester + '_> {
        Box::new(Audit::new(self.clone()))
    }
}

impl Rule {
    pub(super) fn to_ref(&self) -> RuleRef {
        let source =
            |layer| Source { file: file_id(layer), line: self.line, span: self.span.clone() };
        RuleRef {
            id: self.id,
            text: self.text.clone(),
            list: self.list,
            source: self.layer().map(source),
            is_active: self.active().is_some(),
        }
    }
}

impl RulingTrace for Trace {
    fn reason(&self) -> Sentence {
        explain::reason(self)
    }

    fn remedy(&self) -> Option<Sentence> {
        explain::remedy(self)
    }

    fn report(&self, known: &Known) -> ClientReport {
        explain::report(self, known)
    }

    fn needs(&self, tool: &str, folders: &Folders) -> Vec<(Need, String)> {
        history::needs(tool, self, folders)
    }
}

impl ClientConfig for Config {
    fn is_used_in(&self, disk: &dyn FileSystem, folder: &Path) -> bool {
        discovery::is_used_in(disk, folder)
    }

    fn folders_mut(&mut self) -> [&mut Option<String>; 2] {
        [&mut self.cwd, &mut self.home]
    }

    fn read_project(
        &mut self,
        disk: &mut dyn FileSystem,
        folder: &Path,
    ) -> Result<Discovery, FileError> {
        discovery::read_project(self, disk, folder)
    }

    fn read_file(
        &mut self,
        disk: &dyn FileSystem,
        path: &Path,
        text: String,
        layer: Option<Layer>,
    ) -> Result<FoundFile, FileError> {
        discovery::read_file(self, disk, path, text, layer)
    }

    fn files(&self) -> Vec<StoredFile<'_>> {
        let file = |layer| {
            let json =
                self.settings.get(&layer).filter(|_| !self.settings_text.contains_key(&layer));
            Some(StoredFile { id: file_id(layer), text: self.text(layer)?, json })
        };
        Layer::ALL.into_iter().filter_map(file).collect()
    }

    fn put_file(&mut self, StoredFile { id, text, json }: StoredFile<'_>) {
        self.set_text(id.layer, json.is_none().then(|| text.into_owned()));
        self.settings.extend(json.map(|json| (id.layer, json.clone())));
    }

    fn remove_file(&mut self, file: &FileId) {
        self.set_text(file.layer, None);
    }

    fn apply(&mut self, edits: &[FileEdit]) -> Option<()> {
        settings::apply(self, edits).map(|edited| *self = edited)
    }

    fn paths_of_lines(&self, file: &StoredFile<'_>) -> Vec<(Option<usize>, String)> {
        let layer = file.id.layer;
        if file.json.is_none() {
            return vec![(None, format!("settings_text.{layer}"))];
        }
        let start = format!("settings.{layer}");
        let lines = 1..=file.text.lines().count();
        let mut paths = Vec::from_iter(lines.map(|line| (Some(line), start.clone())));
        let rules = Settings::read(layer, &file.text).rules;
        for list in Verdict::ALL {
            let own = rules.iter().filter(|rule| rule.list == list).enumerate();
            paths.extend(
                own.map(|(i, it)| (Some(it.line), format!("{start}.permissions.{list}[{i}]"))),
            );
        }
        paths
    }
}
