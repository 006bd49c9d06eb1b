//! Recorded calls, decided again under a policy. Files stream through in bounded memory.
//!
//! For each file, call [`Replay::feed`] with its bytes as they come and then [`Replay::end_file`].

mod changes;
mod lines;
mod prompts;
mod report;
mod seen;
mod usage;

use std::collections::BTreeMap;

use serde_json::Value;

pub use report::{
    Against, Change, Counts, Prompt, Report, Skipped, ToolCounts, UnusedRule, outcome_word,
};

use crate::base::call::Call;
use crate::base::problem::Problem;
use crate::base::reason::Reason;
use crate::base::time::Timestamp;
use crate::base::verdict::Verdict;
use crate::clients::claude_code::explain::unread_files;
use crate::clients::claude_code::history::reader::{Reader, Recorded, Setting};
use crate::clients::claude_code::{Client, Session};
use crate::clients::paths::{Place, below};
use crate::decision::{Context, Decision, Evaluator};
use crate::workspace::Workspace;
use changes::Changes;
use lines::Lines;
use prompts::Prompts;
use seen::Seen;
use usage::Usage;

const MOST_TOOLS: usize = 500;
/// Naming a search tool in `--allowedTools` makes the client offer both. This approves nothing.
const OFFER_SEARCH_TOOLS: &str = "Grep(.)";

/// A replay under way.
pub struct Replay {
    lines: Lines,
    judge: Judge,
}

struct Judge {
    policy: Evaluator,
    baseline: Option<(Evaluator, Changes)>,
    agent: Option<String>,
    /// The paths of the project that the policy belongs to, if that is known.
    project: Vec<String>,
    skips_other_projects: bool,
    now: Timestamp,
    reader: Reader,
    line: usize,
    seen: Seen,
    tools: BTreeMap<String, Counts>,
    prompts: Prompts,
    usage: Usage,
    totals: Report,
}

impl Replay {
    /// With no `agent`, Claude Code's rules alone decide the calls that name none themselves.
    pub fn new(
        policy: Workspace,
        baseline: Option<Workspace>,
        agent: Option<&str>,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        agent.map_or(Ok(()), |agent| policy.require_agent(agent))?;
        let baseline = baseline.map(|mut baseline| {
            // Before any settings were added, the client ran with none.
            baseline.claude_code.get_or_insert_default();
            (evaluator(baseline), Changes::default())
        });
        let judge = Judge {
            policy: evaluator(policy),
            baseline,
            agent: agent.map(str::to_owned),
            project: Vec::new(),
            skips_other_projects: false,
            now,
            reader: Reader::default(),
            line: 0,
            seen: Seen::new(),
            tools: BTreeMap::new(),
            prompts: Prompts::default(),
            usage: Usage::default(),
            totals: Report::default(),
        };
        Ok(Self { lines: Lines::new(), judge })
    }

    /// Says which project the policy belongs to. Links can give its folder several paths.
    pub fn set_project(&mut self, paths: &[String], skips_others: bool) {
        self.judge.skips_other_projects = skips_others;
        self.judge.project = paths.iter().map(|path| Place::new(path, "/").cwd).collect();
    }

    /// Takes the next bytes of the file `name`. Fails at a call that nobody can decide.
    pub fn feed(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        self.push(name, bytes, false)
    }

    pub fn end_file(&mut self, name: &str) -> Result<(), Problem> {
        self.push(name, &[], true)?;
        self.start_file();
        self.judge.totals.files += 1;
        Ok(())
    }

    /// In place of [`Replay::end_file`], for a file whose rest cannot be had.
    pub fn abandon_file(&mut self) {
        self.start_file();
        self.judge.totals.skipped.unfinished_files += 1;
    }

    fn start_file(&mut self) {
        (self.lines, self.judge.reader, self.judge.line) = (Lines::new(), Reader::default(), 0);
    }

    fn push(&mut self, name: &str, bytes: &[u8], last: bool) -> Result<(), Problem> {
        let mut result = Ok(());
        self.lines.push(bytes, last, &mut |line| {
            if result.is_ok() {
                result = self.judge.take_line(name, line);
            }
        });
        result
    }

    /// The verdicts so far.
    pub fn counts(&self) -> Counts {
        self.judge.totals.counts
    }

    /// Fails if nothing that was read is history at all, which must not pass for a quiet one.
    pub fn report(&self) -> Result<Report, Problem> {
        let Judge { policy, totals, tools, prompts, .. } = &self.judge;
        let skipped = &totals.skipped;
        // A line of any JSON file may look like a record by chance.
        let has_records = skipped.other_records > skipped.unreadable_lines;
        if totals.counts.total() + skipped.built_in_calls + skipped.other_projects == 0
            && !has_records
        {
            if skipped.unfinished_files > 0 {
                return Err(Problem::new(
                    "the history cannot be read, or changed after it was chosen",
                )
                .help("choose it again"));
            }
            return Err(Problem::new("no line is a transcript record, a hook event or a call")
                .help("Claude Code keeps its transcripts as .jsonl files in ~/.claude/projects"));
        }
        let named =
            |(tool, &counts): (&String, _)| ToolCounts { tool: report::reportable(tool), counts };
        let mut tools: Vec<ToolCounts> = tools.iter().map(named).collect();
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.counts.total()));
        Ok(Report {
            calls: totals.counts.total(),
            tools,
            ignored_files: unread_files(&policy.client),
            against: self.judge.baseline.as_ref().map(|(_, changes)| changes.report()),
            prompts: prompts.commonest(policy),
            prompts_are_partial: prompts.overflowed,
            unused_rules: self.judge.usage.unused(policy, self.judge.agent.as_deref()),
            ..totals.clone()
        })
    }
}

impl Judge {
    fn take_line(&mut self, name: &str, line: Option<&str>) -> Result<(), Problem> {
        self.line += 1;
        // Files joined end to end keep their byte-order marks.
        let line = line.map(|line| line.trim_start_matches('\u{feff}').trim());
        let skipped = &mut self.totals.skipped;
        if line == Some("") {
            return Ok(());
        }
        let Some(calls) = line.and_then(|line| self.reader.read(line)) else {
            skipped.unreadable_lines += 1;
            skipped.first_unreadable.get_or_insert_with(|| format!("{name}:{}", self.line));
            return Ok(());
        };
        skipped.other_records += usize::from(calls.is_empty());
        calls.into_iter().try_for_each(|recorded| self.take_call(recorded))
    }

    fn take_call(&mut self, Recorded { id, mut call }: Recorded) -> Result<(), Problem> {
        if id.is_some_and(|id| !self.seen.insert(&id)) {
            self.totals.skipped.repeated_calls += 1;
            return Ok(());
        }
        let is_in_project = self.anchor_at_project();
        if !is_in_project && self.skips_other_projects {
            self.totals.skipped.other_projects += 1;
            return Ok(());
        }
        if call.agent.is_none() && call.token.is_none() {
            call.agent.clone_from(&self.agent);
        }
        let setting = self.setting_under(&self.policy);
        let decision = decide(&self.policy, &call, &setting, self.now)?;
        if decision.reason == Reason::UnknownTool && Client::is_built_in(&call.tool) {
            self.totals.skipped.built_in_calls += 1;
            return Ok(());
        }
        if let Some(before) = self.baseline_verdict(&call)?
            && let Some((_, changes)) = &mut self.baseline
        {
            changes.add(&call, before, decision.verdict);
        }
        self.count(&call, &decision, &setting);
        Ok(())
    }

    /// Anchors path rules at the project's folder, even where the history starts after a `cd`. A
    /// worktree has its own copy of the rules. Returns false for a call from another project.
    fn anchor_at_project(&mut self) -> bool {
        let setting = &mut self.reader.setting;
        let Some(folder) = setting.folder.as_ref().filter(|_| !self.project.is_empty()) else {
            return true;
        };
        let place = Place::new(folder, "/");
        let mut paths = self.project.iter();
        let Some((project, rest)) = paths.find_map(|it| Some((it, below(it, &place.cwd)?))) else {
            return false;
        };
        if !rest.starts_with(".claude/worktrees/") && !place.windows {
            setting.project = Some(project.clone());
        }
        true
    }

    fn baseline_verdict(&self, call: &Call) -> Result<Option<Verdict>, Problem> {
        let Some((baseline, _)) = &self.baseline else { return Ok(None) };
        Ok(Some(decide(baseline, call, &self.setting_under(baseline), self.now)?.verdict))
    }

    /// A mode that the workspace names is the question being asked, so it wins over the record.
    fn setting_under(&self, evaluator: &Evaluator) -> Setting {
        let config = evaluator.workspace.claude_code.as_ref();
        let follows_record = config.is_none_or(|config| config.mode.is_none());
        let recorded = &self.reader.setting;
        Setting { mode: recorded.mode.filter(|_| follows_record), ..recorded.clone() }
    }

    fn count(&mut self, call: &Call, decision: &Decision, setting: &Setting) {
        self.totals.counts.add(decision.verdict);
        self.usage.add(decision, &self.policy);
        if let Some(counts) = self.tools.get_mut(&call.tool) {
            counts.add(decision.verdict);
        } else if self.tools.len() < MOST_TOOLS {
            self.tools.entry(report::reportable(&call.tool)).or_default().add(decision.verdict);
        }
        let ruling = decision.client.as_ref();
        if let Some(ruling) = ruling.filter(|ruling| setting.mode == Some(ruling.mode)) {
            *self.totals.recorded_modes.entry(ruling.mode.as_str()).or_default() += 1;
        }
        if decision.verdict == Verdict::Ask {
            self.totals.not_modelled += usize::from(ruling.is_some_and(|r| r.is_unmodelled()));
            let own = self.policy.client.place();
            let project = setting.project.as_ref().unwrap_or(&own.cwd);
            let place = Place::new(project, setting.home.as_ref().unwrap_or(&own.home));
            let tool = self.policy.client_name(&call.tool);
            let input = call.input.arguments().unwrap_or(&Value::Null);
            self.prompts.add(tool, input, decision, setting, &place);
        }
    }
}

/// A recorded call shows that its tool was offered, as Grep and Glob once were by default.
fn evaluator(mut workspace: Workspace) -> Evaluator {
    if workspace.agents.iter().any(|agent| agent.client.is_some()) {
        workspace.claude_code.get_or_insert_default();
    }
    if let Some(config) = &mut workspace.claude_code {
        config.flags.allowed_tools.push(OFFER_SEARCH_TOOLS.to_owned());
    }
    Evaluator::new(workspace)
}

fn decide(
    evaluator: &Evaluator,
    call: &Call,
    setting: &Setting,
    now: Timestamp,
) -> Result<Decision, Problem> {
    evaluator
        .decide_in(session(setting), call, &Context::at(now))
        .map_err(|problem| problem.help("choose the agent that made the calls"))
}

fn session(setting: &Setting) -> Session<'_> {
    Session {
        mode: setting.mode,
        cwd: setting.project.as_deref(),
        home: setting.home.as_deref(),
        shell_folder: setting.folder.as_deref(),
    }
}
