//! Maps each finding to a file and a line, for a workspace or settings that were read from a disk.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::LintReport;
use crate::analysis::exposure::Exposures;
use crate::base::json::Places;
use crate::base::{Span, text};
use crate::clients::Discovery;
use crate::findings::{Finding, FindingReport, Location};
use crate::gate::catalog::full_name;
use crate::workspace::Workspace;

pub struct Locations<'a> {
    file: &'a Path,
    found: &'a Discovery,
    /// The line of the workspace file that holds each rule, token, tool and line of settings.
    in_workspace: HashMap<Location, usize>,
}

/// What `toolgate lint --json` prints.
#[derive(Serialize)]
pub struct LocatedReport<'a> {
    runs_without_prompt: &'a Exposures,
    findings: Vec<LocatedFinding<'a>>,
    /// The keys of the accepted findings.
    accepted: Vec<&'a str>,
}

#[derive(Serialize)]
struct LocatedFinding<'a> {
    #[serde(flatten)]
    finding: FindingReport<'a>,
    file: Option<Cow<'a, str>>,
}

impl<'a> Locations<'a> {
    /// `file` is the path that the user gave. `text` is its content (empty for a folder or pipe).
    pub fn new(file: &'a Path, text: &str, found: &'a Discovery, workspace: &Workspace) -> Self {
        let places = Places::new(text);
        let rules = workspace.rules.iter().enumerate();
        let rules = rules.map(|(i, it)| (Location::Rule(it.id), format!("rules[{i}]")));
        let tokens = workspace.tokens.iter().enumerate();
        let tokens = tokens.map(|(i, it)| (Location::Token(it.id.clone()), format!("tokens[{i}]")));
        let tools = workspace.servers.iter().enumerate().flat_map(|(s, server)| {
            server.tools.iter().enumerate().map(move |(t, tool)| {
                let name = full_name(&server.name, &tool.name);
                (Location::Tool(name), format!("servers[{s}].tools[{t}]"))
            })
        });
        let paths = rules.chain(tokens).chain(tools).chain(settings_paths(workspace));
        let lines = paths.filter_map(|(place, path)| Some((place, places.line(&path)?)));
        Self { file, found, in_workspace: lines.collect() }
    }

    /// The file that a finding is in. Returns `None` for settings that a workspace stores as one
    /// string, because [`Self::line`] then counts lines within that string.
    pub fn file(&self, finding: &Finding) -> Option<&Path> {
        match finding.file() {
            Some(_) if self.in_workspace.contains_key(&finding.location) => Some(self.file),
            Some(id) => Some(&self.found.file(id)?.path),
            None => Some(self.file),
        }
    }

    pub fn line(&self, finding: &Finding) -> Option<usize> {
        self.in_workspace.get(&finding.location).copied().or(finding.line())
    }

    /// Like [`Self::line`], but always a line of a real file. For settings that a workspace stores
    /// as one string, it is the line on which the string starts.
    pub fn line_in_file(&self, finding: &Finding) -> Option<usize> {
        let start = || {
            self.in_workspace.get(&Location::Settings { file: finding.file()?.clone(), line: None })
        };
        self.file(finding).map_or_else(|| start().copied(), |_| self.line(finding))
    }

    /// Makes the line numbers inside the findings' messages count lines as [`Self::line`] does.
    pub fn renumber(&self, mut report: LintReport) -> LintReport {
        for finding in &mut report.open {
            let Some(file) = finding.file().cloned() else { continue };
            for span in &mut finding.message.0 {
                if let Span::Line(number) = span {
                    let place = Location::Settings { file: file.clone(), line: Some(*number) };
                    *number = *self.in_workspace.get(&place).unwrap_or(number);
                }
            }
        }
        report
    }

    pub fn report(&'a self, report: &'a LintReport, exposures: &'a Exposures) -> LocatedReport<'a> {
        let findings = report.open.iter().map(|finding| LocatedFinding {
            finding: FindingReport { line: self.line(finding), ..finding.report() },
            file: self.file(finding).map(Path::to_string_lossy),
        });
        let accepted = report.accepted.iter().map(|(finding, _)| finding.key.as_str());
        LocatedReport {
            runs_without_prompt: exposures,
            findings: findings.collect(),
            accepted: accepted.collect(),
        }
    }

    /// The place as people write it, such as `toolgate.json:12`.
    pub fn label(&self, finding: &Finding) -> String {
        let file = self.file(finding).map(|file| text::visible(&file.to_string_lossy()));
        let file = file
            .or_else(|| Some(finding.file()?.label().trim_start_matches("file ").to_owned()))
            .unwrap_or_default();
        self.line(finding).map_or_else(|| file.clone(), |line| format!("{file}:{line}"))
    }
}

/// The JSON path in the workspace file of each line of its clients' settings.
fn settings_paths(workspace: &Workspace) -> Vec<(Location, String)> {
    let mut paths = Vec::new();
    for file in workspace.settings_files() {
        let config = workspace.config(file.id.client);
        for (line, path) in config.map(|it| it.paths_of_lines(&file)).unwrap_or_default() {
            let location = Location::Settings { file: file.id.clone(), line };
            paths.push((location, format!("{}.{path}", file.id.client.key())));
        }
    }
    paths
}
