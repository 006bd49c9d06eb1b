//! RecordedCall calls, decided again under a policy. Files stream through in bounded memory.
//!
//! For each file, call [`Replay::feed`] with its bytes as they come and then [`Replay::end_file`].

mod changes;
mod lines;
mod prompts;
mod report;
mod seen;
mod usage;

use std::collections::BTreeMap;

pub use report::{
    Against, ChangedCall, Counts, Prompt, ReplayReport, Skipped, ToolCounts, UnusedRule,
    outcome_word,
};

use crate::base::{Action, Call, ClientKind, OrderBy, Problem, Reason, Timestamp, Verdict};
use crate::clients::paths::{Folders, below};
use crate::clients::{HistoryReader, RecordedCall, RecordedSession};
use crate::decision::{Context, Decision, Evaluator, Options};
use crate::workspace::Workspace;
use changes::Changes;
use lines::Lines;
use prompts::Prompts;
use seen::Seen;
use usage::Usage;

const MOST_TOOLS: usize = 500;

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
    reader: Box<dyn HistoryReader>,
    session: RecordedSession,
    line: usize,
    seen: Seen,
    tools: BTreeMap<String, Counts>,
    prompts: Prompts,
    usage: Usage,
    totals: ReplayReport,
}

impl Replay {
    /// With no `agent`, the client's rules alone decide the calls that name none themselves.
    pub fn new(
        policy: Workspace,
        baseline: Option<Workspace>,
        agent: Option<&str>,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        agent.map_or(Ok(()), |agent| policy.require_agent(agent))?;
        let policy = Evaluator::new(policy);
        let reader = policy.main_client()?.history_reader();
        let baseline = baseline.map(|baseline| (Evaluator::new(baseline), Changes::default()));
        let judge = Judge {
            policy,
            baseline,
            agent: agent.map(str::to_owned),
            project: Vec::new(),
            skips_other_projects: false,
            now,
            reader,
            session: RecordedSession::default(),
            line: 0,
            seen: Seen::new(),
            tools: BTreeMap::new(),
            prompts: Prompts::default(),
            usage: Usage::default(),
            totals: ReplayReport::default(),
        };
        Ok(Self { lines: Lines::new(), judge })
    }

    /// Says which project the policy belongs to. Links can give its folder several paths.
    pub fn set_project(&mut self, paths: &[String], skips_others: bool) {
        self.judge.skips_other_projects = skips_others;
        self.judge.project = paths.iter().map(|path| Folders::new(path, "/").cwd).collect();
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
        (self.lines, self.judge.session, self.judge.line) =
            (Lines::new(), RecordedSession::default(), 0);
        if let Ok(client) = self.judge.policy.main_client() {
            self.judge.reader = client.history_reader();
        }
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
    pub fn report(&self) -> Result<ReplayReport, Problem> {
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
                .help(self.judge.reader.help()));
        }
        let named =
            |(tool, &counts): (&String, _)| ToolCounts { tool: report::reportable(tool), counts };
        let mut tools: Vec<ToolCounts> = tools.iter().map(named).collect();
        tools.order_by(|tool| std::cmp::Reverse(tool.counts.total()));
        let client = policy.main_client()?;
        Ok(ReplayReport {
            calls: totals.counts.total(),
            tools,
            ignored_files: client
                .unread_files()
                .iter()
                .map(|it| it.warning(&it.file.name))
                .collect(),
            against: self.judge.baseline.as_ref().map(|(_, changes)| changes.report()),
            prompts: prompts.commonest(client),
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
        let Some(calls) = line.and_then(|line| self.reader.read(line, &mut self.session)) else {
            skipped.unreadable_lines += 1;
            skipped.first_unreadable.get_or_insert_with(|| format!("{name}:{}", self.line));
            return Ok(());
        };
        skipped.other_records += usize::from(calls.is_empty());
        calls.into_iter().try_for_each(|recorded| self.take_call(recorded))
    }

    fn take_call(&mut self, RecordedCall { id, mut call }: RecordedCall) -> Result<(), Problem> {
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
        let client = self.policy.main_client()?;
        let workspace = &self.policy.workspace;
        let in_agent = || workspace.agents.iter().find_map(|agent| agent.client);
        let (decision, session) =
            self.decide(&self.policy, &call, workspace.configured_client().or_else(in_agent))?;
        if decision.reason == Reason::UnknownTool && client.is_built_in(&call.tool) {
            self.totals.skipped.built_in_calls += 1;
            return Ok(());
        }
        // A baseline with no settings for the client stands for the time before any were added.
        let before =
            self.baseline.as_ref().map(|(it, _)| self.decide(it, &call, Some(client.kind())));
        if let Some(((before, _), (_, changes))) = before.transpose()?.zip(self.baseline.as_mut()) {
            changes.add(&call, before.verdict, decision.verdict);
        }
        self.count(&call, &decision, &session)
    }

    /// Anchors path rules at the project's folder, even where the history starts after a `cd`.
    /// Returns false for a call from another project.
    fn anchor_at_project(&mut self) -> bool {
        let session = &mut self.session;
        let Some(folder) = session.folder.as_ref().filter(|_| !self.project.is_empty()) else {
            return true;
        };
        let folders = Folders::new(folder, "/");
        let mut paths = self.project.iter();
        let Some((project, rest)) = paths.find_map(|it| Some((it, below(it, &folders.cwd)?)))
        else {
            return false;
        };
        if !self.reader.is_separate_checkout(rest) && !folders.windows {
            session.project = Some(project.clone());
        }
        true
    }

    /// The decision, and the session that it was made in. `client` decides a call that names no agent.
    fn decide(
        &self,
        evaluator: &Evaluator,
        call: &Call,
        client: Option<ClientKind>,
    ) -> Result<(Decision, RecordedSession), Problem> {
        // A mode that the workspace names is the question being asked, so it wins over the record.
        let follows_record = !evaluator.main_client()?.has_chosen_mode();
        let session = RecordedSession {
            mode: self.session.mode.filter(|_| follows_record),
            ..self.session.clone()
        };
        let (context, options) = (
            Context::at(self.now),
            Options { client, session: session.as_session(), gate_only: false },
        );
        let decision = (evaluator.principal(call, &context))
            .and_then(|principal| evaluator.judge(principal, &context.request(call), &options))
            .map_err(|problem| problem.help("choose the agent that made the calls"))?;
        Ok((decision, session))
    }

    fn count(
        &mut self,
        call: &Call,
        decision: &Decision,
        session: &RecordedSession,
    ) -> Result<(), Problem> {
        self.totals.counts.add(decision.verdict);
        self.usage.add(decision, &self.policy);
        if let Some(counts) = self.tools.get_mut(&call.tool) {
            counts.add(decision.verdict);
        } else if self.tools.len() < MOST_TOOLS {
            self.tools.entry(report::reportable(&call.tool)).or_default().add(decision.verdict);
        }
        let ruling = decision.client.as_ref();
        if let Some(ruling) = ruling.filter(|ruling| session.mode == Some(ruling.mode)) {
            *self.totals.recorded_modes.entry(ruling.mode).or_default() += 1;
        }
        if decision.verdict == Verdict::Ask {
            self.totals.not_modelled += usize::from(ruling.is_some_and(|r| r.is_unmodelled));
            let client = self.policy.main_client()?;
            let own = client.folders();
            let project = session.project.as_ref().unwrap_or(&own.cwd);
            let folders = Folders::new(project, session.home.as_ref().unwrap_or(&own.home));
            let tool = self.policy.tool_name_in(client, &call.tool);
            self.prompts.add(Action { tool, ..call.action() }, decision, session, &folders);
        }
        Ok(())
    }
}
