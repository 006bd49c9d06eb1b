//! `toolgate lint`: findings, grouped by kind and ranked by harm.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};
use toolgate::analysis::lints::Report;
use toolgate::base::json::Places;
use toolgate::base::text::{self, count};
use toolgate::base::time::Timestamp;
use toolgate::base::verdict::Verdict;
use toolgate::clients::claude_code::settings::Settings;
use toolgate::clients::claude_code::{Config, Layer};
use toolgate::decision::Evaluator;
use toolgate::findings::{Finding, Place, Severity};
use toolgate::workspace::Workspace;

use crate::output::{self, BOLD, DIM, Failure, Output, Status, paint, prose};
use crate::{examples, files, project, sarif};

/// Find rules that do nothing, or protect less than they seem to
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate lint toolgate.json
  toolgate lint .claude/settings.json --all
  toolgate lint . --sarif > toolgate.sarif

Exits 1 on an error or a warning.")]
pub struct Args {
    /// A workspace, a Claude Code settings file or a project folder
    file: PathBuf,
    /// Show every finding, not just the first few of each kind
    #[arg(long)]
    all: bool,
    /// Print SARIF 2.1.0, for pull-request annotations
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// The time at which tokens are judged [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    #[command(flatten)]
    client: files::ClientFlags,
}

/// The file and line of each finding.
pub struct Locations<'a> {
    file: &'a Path,
    layers: &'a BTreeMap<Layer, PathBuf>,
    in_workspace: HashMap<Place, usize>,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let loaded = files::load(&args.file, &args.client)?;
    project::passed_over(&args.file).iter().for_each(output::warn);
    let locations = Locations::new(&args.file, &loaded.layers, &loaded.workspace);
    let report = Report::of(&Arc::new(Evaluator::new(loaded.workspace)), crate::clock(args.now));
    if args.sarif {
        output.json_line(&sarif::log(&report, &locations, &args.file))?;
    } else if output.wants_json {
        let findings: Vec<Value> = report.open.iter().map(|it| locations.to_json(it)).collect();
        let accepted = report.accepted.iter().map(|(finding, _)| &finding.key);
        output.json_line(&json!({"findings": findings, "accepted": Vec::from_iter(accepted)}))?;
    } else {
        print(&report, &locations, args.all, output)?;
    }
    Ok(report.is_clean().into())
}

impl<'a> Locations<'a> {
    fn new(file: &'a Path, layers: &'a BTreeMap<Layer, PathBuf>, workspace: &Workspace) -> Self {
        // A pipe cannot be read again, and its findings have no line.
        let text =
            file.is_file().then(|| files::read_text(file).ok()).flatten().unwrap_or_default();
        let places = Places::new(&text);
        let rules = workspace
            .rules
            .iter()
            .enumerate()
            .map(|(i, it)| (Place::Rule(it.id), format!("rules[{i}]")));
        let tokens = workspace.tokens.iter().enumerate();
        let tokens = tokens.map(|(i, it)| (Place::Token(it.id.clone()), format!("tokens[{i}]")));
        let tools = workspace.servers.iter().enumerate().flat_map(|(s, server)| {
            server.tools.iter().enumerate().map(move |(t, tool)| {
                let name = toolgate::gate::catalog::full_name(&server.name, &tool.name);
                (Place::Tool(name), format!("servers[{s}].tools[{t}]"))
            })
        });
        let lines = rules
            .chain(tokens)
            .chain(tools)
            .chain(workspace.claude_code.iter().flat_map(settings_paths))
            .filter_map(|(place, path)| Some((place, places.line(&path)?)));
        Self { file, layers, in_workspace: lines.collect() }
    }

    /// `None` for settings that a workspace holds as text, whose lines are their own.
    pub fn file(&self, finding: &Finding) -> Option<&Path> {
        match finding.layer() {
            Some(_) if self.in_workspace.contains_key(&finding.place) => Some(self.file),
            Some(layer) => self.layers.get(&layer).map(PathBuf::as_path),
            None => Some(self.file),
        }
    }

    pub fn line(&self, finding: &Finding) -> Option<usize> {
        self.in_workspace.get(&finding.place).copied().or(finding.line())
    }

    /// A line of a real file: for settings that a workspace holds as text, where that text starts.
    pub fn line_in_file(&self, finding: &Finding) -> Option<usize> {
        let start =
            || self.in_workspace.get(&Place::Settings { layer: finding.layer()?, line: None });
        self.file(finding).map_or_else(|| start().copied(), |_| self.line(finding))
    }

    fn to_json(&self, finding: &Finding) -> Value {
        let mut report = json!(finding);
        if let Some(fields) = report.as_object_mut() {
            fields.insert("line".into(), json!(self.line(finding)));
            fields.insert("file".into(), json!(self.file(finding).map(Path::to_string_lossy)));
        }
        report
    }

    fn label(&self, finding: &Finding) -> String {
        let file = self.file(finding).map(|file| text::visible(&file.to_string_lossy()));
        let file =
            file.or_else(|| Some(format!("{} settings", finding.layer()?))).unwrap_or_default();
        self.line(finding).map_or_else(|| file.clone(), |line| format!("{file}:{line}"))
    }
}

/// Where a workspace holds each layer, and each rule of a layer that it holds as JSON.
fn settings_paths(config: &Config) -> Vec<(Place, String)> {
    let mut paths = Vec::new();
    for layer in Layer::ALL {
        let Some(text) = config.text(layer) else { continue };
        let place = |line| Place::Settings { layer, line };
        if config.settings_text.contains_key(&layer) {
            paths.push((place(None), format!("claude_code.settings_text.{layer}")));
            continue;
        }
        let start = format!("claude_code.settings.{layer}");
        paths.extend((1..=text.lines().count()).map(|line| (place(Some(line)), start.clone())));
        let rules = Settings::read(layer, &text).rules;
        for list in Verdict::ALL {
            let own = rules.iter().filter(|rule| rule.list == list).enumerate();
            paths.extend(own.map(|(i, rule)| {
                (place(Some(rule.line)), format!("{start}.permissions.{list}[{i}]"))
            }));
        }
    }
    paths
}

fn print(
    report: &Report,
    locations: &Locations<'_>,
    all: bool,
    output: &mut Output,
) -> io::Result<()> {
    let mut hidden = 0;
    for group in report.groups() {
        let Some(Finding { lint, severity, .. }) = group.first() else { continue };
        let heading = format!(
            "{} {} ({})",
            paint(style(*severity), severity.as_str()),
            paint(BOLD, lint.title),
            group.len()
        );
        output.line(format!("{heading} {}", paint(DIM, lint.code)))?;
        output.line(format!("  {}", paint(DIM, lint.why)))?;
        let shown = if all {
            group.len()
        } else if *severity == Severity::Note {
            1
        } else {
            3
        };
        for finding in group.iter().take(shown) {
            output.line(format!(
                "  {} {}",
                paint(DIM, locations.label(finding)),
                prose(&finding.message)
            ))?;
            if let Some(example) = &finding.example {
                output.line(format!(
                    "      {} {}",
                    paint(DIM, "example:"),
                    examples::line(example)
                ))?;
            }
            if let Some(fix) = &finding.fix {
                let safety = if fix.safe { " (changes no verdict)" } else { "" };
                output.line(format!(
                    "      {} {}{}",
                    paint(DIM, "fix:"),
                    prose(&fix.description),
                    paint(DIM, safety)
                ))?;
            }
        }
        if group.len() > shown {
            hidden += group.len() - shown;
            output.line(format!("  and {} more", group.len() - shown))?;
        }
        output.line("")?;
    }
    let mut summary = paint(BOLD, report.summary());
    if hidden > 0 {
        summary += &paint(DIM, format!(" --all shows the other {}.", count(hidden, "finding")));
    }
    output.line(summary)
}

fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Blue.on_default().bold(),
    }
}
