//! Codex with its files read.

use std::any::Any;
use std::ops::Range;

use super::rules::{self, FOLDERS, Pattern, Rules};
use super::sandbox::Mode;
use super::settings::{FileFault, PROJECT_CONFIG, Settings};
use super::{convert, diff, goals, line, lints};
use crate::base::json::edit::{splice, with_its_line};
use crate::base::{Action, FileId, Sentence, Verdict, Work, sentence};
use crate::clients::common::{Allowance, Demand, Environment, File, FileDemand, Model};
use crate::clients::{BeyondRules, Difference, IgnoredFile, PortableRule, Route, RuleRef, Ruling};
use crate::commands::Wildcard;
use crate::findings::Finding;

pub(super) struct Compiled {
    pub environment: Environment,
    pub settings: Settings,
    pub rules: Rules,
}

impl Compiled {
    pub(super) fn new(environment: Environment) -> Self {
        let mut settings = Settings::read(&environment);
        let (rules, refusal) = Rules::read(&environment, &settings);
        settings.refusal = settings.refusal.or(refusal);
        Self { environment, settings, rules }
    }

    pub(super) fn model(&self) -> &dyn Model {
        self
    }

    /// A fault with its place, as in "`default.rules`, line 3, where there is a tab".
    pub(super) fn describe(&self, FileFault { file, fault }: &FileFault) -> Sentence {
        let place = |it: &File| {
            sentence!("{}, line {}, where {}", it.id.name, it.line(fault.at), fault.cause)
        };
        self.environment.files.get(*file).map(place).unwrap_or_default()
    }

    /// The project's files, if Codex does not read them.
    pub(super) fn unread_files(&self) -> impl Iterator<Item = &File> {
        let own = rules::files_in(&self.environment, ".codex/rules")
            .map(|it| it.1)
            .chain(self.environment.file(PROJECT_CONFIG));
        let is_unread = !self.settings.reads_project
            && self.settings.refusal.is_none()
            && self.environment.folders.cwd != self.environment.folders.home;
        own.filter(move |_| is_unread)
    }

    /// What a fault does to Codex, worded to follow the file's name.
    pub(super) fn effect_of(&self, FileFault { file, fault }: &FileFault) -> Option<IgnoredFile> {
        let own = self.environment.files.get(*file)?;
        let line = own.line(fault.at);
        let effect = match (fault.is_unmodelled, own.path.ends_with(".rules")) {
            (true, _) => "is not modelled, so no call that depends on it counts as allowed",
            (_, true) => "makes Codex drop the rules of every rules file",
            (_, false) => "stops Codex from starting",
        };
        let effect = sentence!("{effect}. On line {}, {}.", Sentence::line(line), fault.cause);
        Some(IgnoredFile { file: own.id.clone(), line, effect })
    }
}

impl Model for Compiled {
    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn decide(&self, action: Action<'_>) -> Ruling {
        self.trace(action).into_ruling(&self.environment, self.settings.policy.as_str())
    }

    fn rule(&self, id: usize) -> Option<&RuleRef> {
        Some(&self.rules.all.get(id)?.listed)
    }

    fn ignored_files(&self) -> Vec<IgnoredFile> {
        let faults = self
            .settings
            .refusal
            .iter()
            .chain(&self.rules.faults)
            .filter_map(|it| self.effect_of(it));
        let unread = self.unread_files().map(|file| IgnoredFile {
            file: file.id.clone(),
            line: 1,
            effect: sentence!(
                "is not read, because no file marks the project {} as trusted.",
                self.environment.folders.cwd
            ),
        });
        faults.chain(unread).collect()
    }

    fn summary(&self) -> Vec<Sentence> {
        let Settings { policy, sandbox, .. } = &self.settings;
        let unmatched = match (self.model().runs_by_default(), sandbox.mode()) {
            (false, _) => "does not run without a prompt",
            (true, Mode::FullAccess) => "runs without a prompt and without a sandbox",
            (true, _) => "runs without a prompt, inside the sandbox",
        };
        vec![
            sentence!(
                "The approval policy is {}, and the sandbox is {}.",
                policy.as_str(),
                sandbox.mode().as_str()
            ),
            sentence!("A command that no rule matches {unmatched}."),
            sentence!(
                "Of the rules that match a command, the strictest wins, whichever file it is in."
            ),
        ]
    }

    fn files_for_rules(&self) -> Vec<FileId> {
        let folders =
            FOLDERS.iter().skip(1).take(if self.settings.reads_project { 2 } else { 1 }).rev();
        let existing = folders
            .clone()
            .flat_map(|it| rules::files_in(&self.environment, it))
            .map(|it| it.1.id.clone());
        existing
            .chain(folders.map(|it| self.environment.id_of(&format!("{it}/default.rules"))))
            .collect()
    }

    fn replace_rule(&self, text: &str, id: usize, new: &[String]) -> Option<String> {
        let rule = self.rules.all.get(id)?;
        let span =
            rule.listed.source.as_ref().map(|it| it.span.clone()).filter(|it| !it.is_empty())?;
        let lines = Vec::from_iter(
            new.iter()
                .map(|it| rules::statement(it, rule.listed.list, rule.justification.as_deref())),
        );
        // A statement that shares its line must leave one behind, or a stray `;` would remain.
        let whole = with_its_line(text, span.clone());
        match (new.is_empty(), whole.end > span.end || span.end == text.len()) {
            (true, true) => splice(text, whole, ""),
            (true, false) if text.get(span.end..)?.trim_start_matches(' ').starts_with('#') => {
                splice(text, span.start..span.end + text.get(span.end..)?.find('#')?, "")
            }
            (true, false) => match text
                .get(span.end..)?
                .strip_prefix(';')
                .filter(|it| !it.trim_start_matches(' ').starts_with(['\r', '\n', '#']))
            {
                Some(rest) => {
                    splice(text, span.start..text.len() - rest.trim_start_matches(' ').len(), "")
                }
                None => splice(text, span, "pass"),
            },
            (false, _) => {
                splice(text, span.clone(), &(as_comment(text, span)? + &lines.join(newline(text))))
            }
        }
    }

    fn add_rule(&self, file: &FileId, text: &str, effect: Verdict, rule: &str) -> Option<String> {
        let (statement, newline) = (rules::statement(rule, effect, None), newline(text));
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
        let is_there = text.lines().any(|line| line == statement);
        file.name.ends_with(".rules").then(|| {
            if is_there { text.to_owned() } else { [text, gap, &statement, newline].concat() }
        })
    }

    fn rules_to_allow(&self, action: Action<'_>, commands: &[&str]) -> Option<Vec<String>> {
        line::split(action.subject().filter(|_| action.tool == "Bash")?).ok()?;
        commands
            .iter()
            .map(|it| Some(Pattern::of_words(&line::split(it).ok()?.pop()?.words).written()))
            .collect()
    }

    fn allowances(&self, rule: Option<usize>) -> Vec<Allowance> {
        let patterns = match rule.map(|id| self.rules.all.get(id)) {
            None => Vec::from_iter(self.model().runs_by_default().then(|| Wildcard::new("*"))),
            Some(own) => own
                .filter(|it| it.listed.is_active && it.listed.list == Verdict::Allow)
                .map(|it| it.pattern.wildcards())
                .unwrap_or_default(),
        };
        patterns.into_iter().map(|pattern| Allowance::new(rule, pattern)).collect()
    }

    fn command_patterns(&self, id: usize) -> Vec<Wildcard> {
        self.rules.all.get(id).map(|it| it.pattern.wildcards()).unwrap_or_default()
    }

    fn ignores_quotes(&self) -> bool {
        true
    }

    fn general_findings(&self) -> Vec<Finding> {
        lints::general(self)
    }

    fn idle_rule(&self, id: usize) -> Option<Finding> {
        lints::of_rule(self, self.rules.all.get(id)?)
    }

    fn rules_to_prompt_by_default(&self) -> Vec<(Verdict, String)> {
        Vec::new()
    }

    fn tool_routes(&self, demand: &Demand, _: &Work) -> Vec<Route> {
        goals::tool_routes(self, demand)
    }

    fn rules_for_goal(&self, demand: &Demand, _: &Work) -> Vec<(Verdict, String)> {
        Vec::from_iter(
            lints::rule_for_unsplit_lines(self)
                .filter(|_| !demand.usual.is_empty())
                .map(|it| (Verdict::Ask, it)),
        )
    }

    fn sandbox_protects(&self, files: &FileDemand) -> bool {
        goals::sandbox_protects(self, files)
    }

    fn proof(&self, demand: &Demand) -> Sentence {
        goals::proof(self, demand)
    }

    fn beyond_rules(&self, demand: &Demand) -> Option<BeyondRules> {
        goals::beyond_rules(self, demand)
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

/// A statement as comment lines, if it has comments or examples that its replacement would lose.
pub(super) fn as_comment(text: &str, span: Range<usize>) -> Option<String> {
    let (before, old) = (text.get(..span.start)?, text.get(span)?);
    let has_own_line = before.is_empty() || before.ends_with(['\n', '\u{feff}']);
    let lines =
        old.lines().filter(|_| has_own_line && (old.contains('#') || old.contains("match")));
    Some(lines.map(|line| format!("# {line}{}", newline(text))).collect())
}

pub(super) fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
