//! Decides recorded calls again under a policy. Files are streamed, so memory use is bounded.
//!
//! For each file, call [`Replay::feed`] with its bytes as they come and then [`Replay::end_file`].

mod additions;
mod anchored;
mod changes;
mod folders;
mod gate_log;
mod lines;
mod past_call;
mod prompts;
mod proposal;
mod refusals;
mod report;
mod seen;
mod suggestions;
mod usage;
mod uses;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use additions::Additions;
pub use gate_log::NOT_LOGGED;
pub use proposal::Proposal;
pub use report::{
    BaselineReport, ChangedCall, Counts, Prompt, ReplayReport, Skipped, ToolCounts, UnusedRule,
    outcome_word,
};

use crate::base::{
    Action, Call, ClientKind, FileId, OrderBy, Problem, Reason, Steps, Timestamp, Verdict, steps,
};
use crate::clients::paths::{Folders, below};
use crate::clients::{HistoryReader, Recorded, RecordedCall, RecordedSession};
use crate::decision::{Context, Decision, Evaluator, Options};
use crate::workspace::{ClientChoice, GivenFolders, Workspace};
use anchored::Anchored;
use changes::BaselineChanges;
use lines::Lines;
use past_call::PastCall;
use prompts::Prompts;
use refusals::Refusals;
use seen::SeenIds;
use suggestions::Suggestions;
use usage::RuleUsage;
use uses::Uses;

/// The report has counts for at most this many different tools.
const MOST_TOOLS: usize = 500;

/// A replay under way.
pub struct Replay {
    lines: Lines,
    replayer: Replayer,
}

/// Decides the calls in each line and keeps the totals. It is separate from [`Lines`], so that both
/// can be borrowed at once.
struct Replayer {
    policy: Evaluator,
    baseline: Option<(Evaluator, BaselineChanges)>,
    agent: Option<String>,
    /// The client that decides the calls that have no agent: the one that the policy configures, or
    /// else one that an agent runs in.
    client_for_anonymous: Option<ClientKind>,
    /// The paths of the project that the policy belongs to, if that is known.
    project: Vec<String>,
    skips_other_projects: bool,
    now: Timestamp,
    /// The client that wrote the current file, and the reader for it.
    reader: (ClientKind, Box<dyn HistoryReader>),
    /// Whether a line of the current file has been read, which decides its reader.
    has_records: bool,
    session: RecordedSession,
    /// The number of the current line in the current file.
    line: usize,
    seen: SeenIds,
    tools: BTreeMap<String, Counts>,
    prompts: Prompts,
    refusals: Refusals,
    usage: RuleUsage,
    uses: Uses,
    /// For the policy and the baseline, if they have `${project}` or `${home}`.
    anchored: [Option<Anchored>; 2],
    totals: ReplayReport,
}

impl Replay {
    /// Starts a replay. Each call is also decided under `baseline`, if that is given. A call that
    /// names no caller is made as `agent`, or is decided by the client alone if `agent` is `None`.
    pub fn new(
        policy: Workspace,
        baseline: Option<Workspace>,
        agent: Option<&str>,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        agent.map_or(Ok(()), |agent| policy.require_agent(agent))?;
        let has_client = policy.uses_client() || policy.choice != ClientChoice::Default;
        let client_for_anonymous = policy.chosen_clients().first().copied().filter(|_| has_client);
        let anchored = [Some(&policy), baseline.as_ref()]
            .map(|it| it?.has_portable_folders().then(Anchored::default));
        let policy = Evaluator::new(policy);
        let reader = reader_for(&policy, "")?;
        let baseline =
            baseline.map(|baseline| (Evaluator::new(baseline), BaselineChanges::default()));
        let replayer = Replayer {
            policy,
            baseline,
            agent: agent.map(str::to_owned),
            client_for_anonymous,
            project: Vec::new(),
            skips_other_projects: false,
            now,
            reader,
            has_records: false,
            session: RecordedSession::default(),
            line: 0,
            seen: SeenIds::new(),
            tools: BTreeMap::new(),
            prompts: Prompts::default(),
            refusals: Refusals::default(),
            usage: RuleUsage::default(),
            uses: Uses::default(),
            anchored,
            totals: ReplayReport::default(),
        };
        Ok(Self { lines: Lines::default(), replayer })
    }

    /// Sets the project that the policy belongs to. Symbolic links can give its folder several
    /// `paths`. With `skips_others`, calls that were made outside the project are not counted.
    pub fn set_project(&mut self, paths: &[String], skips_others: bool) {
        self.replayer.skips_other_projects = skips_others;
        self.replayer.project = paths.iter().map(|path| Folders::new(path, "/").cwd).collect();
    }

    /// Takes the next bytes of the file `name`, as UTF-8. Fails on a call that neither the gate nor
    /// a client can decide.
    pub fn feed(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        let mut result = Ok(());
        self.lines.push(bytes, &mut |line| {
            if result.is_ok() {
                result = self.replayer.take_line(name, line);
            }
        });
        result
    }

    pub fn end_file(&mut self, name: &str) -> Result<(), Problem> {
        self.feed(name, b"\n")?;
        self.start_file();
        self.replayer.totals.files += 1;
        Ok(())
    }

    /// Call this instead of [`Replay::end_file`] if the rest of the file cannot be read.
    pub fn abandon_file(&mut self) {
        self.start_file();
        self.replayer.totals.skipped.unfinished_files += 1;
    }

    fn start_file(&mut self) {
        self.lines = Lines::default();
        (self.replayer.session, self.replayer.line) = Default::default();
        self.replayer.has_records = false;
    }

    /// The verdicts so far.
    pub fn counts(&self) -> Counts {
        self.replayer.totals.counts
    }

    /// The results so far. Fails if the input was not history at all, so that the wrong files are
    /// not mistaken for a history without calls.
    pub fn report(&self) -> Result<ReplayReport, Problem> {
        let Replayer { policy, totals, tools, prompts, refusals, .. } = &self.replayer;
        let skipped = &totals.skipped;
        // A line of an unrelated JSON file may look like a record by chance, so records must
        // outnumber the unreadable lines.
        let has_records = skipped.other_records > skipped.unreadable_lines;
        if totals.counts.total() + skipped.built_in_calls + skipped.other_projects == 0
            && !has_records
        {
            if skipped.unfinished_files > 0 {
                let message =
                    "the history files cannot be read, or they changed after you chose them";
                return Err(Problem::new(message).help("choose the files again"));
            }
            return Err(Problem::new(
                "no transcript records, hook events or calls were found in this input",
            )
            .help(
                Vec::from_iter(
                    policy.clients().iter().filter_map(|it| Some(it.history_reader()?.help())),
                )
                .join(", and "),
            ));
        }
        let named =
            |(tool, &counts): (&String, _)| ToolCounts { tool: report::reportable(tool), counts };
        let mut tools: Vec<ToolCounts> = tools.iter().map(named).collect();
        tools.order_by(|tool| std::cmp::Reverse(tool.counts.total()));
        let client = policy.main_client()?;
        Ok(ReplayReport {
            calls: totals.counts.total(),
            tools,
            client: self.replayer.client_for_anonymous,
            ignored_files: client.ignored_file_warnings(),
            against: self.replayer.baseline.as_ref().map(|(_, changes)| changes.report()),
            prompts: Suggestions::new(prompts, refusals, client).commonest(),
            prompts_are_partial: prompts.overflowed,
            unused_rules: self.replayer.usage.unused(policy, self.replayer.agent.as_deref()),
            ..totals.clone()
        })
    }

    /// A narrow gate policy for the calls in the gate's log. `None` if no such call was read.
    pub fn proposal(&self) -> Result<Option<Proposal>, Problem> {
        Proposal::new(&self.replayer.policy, &self.replayer.uses, self.replayer.now)
    }

    /// The file that suggested rules go to, unless the user names another.
    pub fn file_for_rules(&self) -> Result<FileId, Problem> {
        Ok(self.replayer.policy.main_client()?.file_for_allow_rules())
    }

    /// Yields every rule that the replay suggests, checked together as additions to `file`, or a
    /// problem if the client cannot read that file.
    pub fn additions(self: Rc<Self>, file: FileId) -> Steps<Result<Additions, Problem>> {
        steps(async move |work, report| {
            let Replayer { policy, prompts, refusals, .. } = &self.replayer;
            report(match policy.main_client() {
                Ok(client) => Additions::new(prompts, refusals, client, &file, work).await,
                Err(problem) => Err(problem),
            });
        })
    }
}

/// The reader that recognises a file's first line, or else the first one, which also reads hook
/// events and plain calls.
fn reader_for(
    policy: &Evaluator,
    first_line: &str,
) -> Result<(ClientKind, Box<dyn HistoryReader>), Problem> {
    policy.main_client()?;
    let readers =
        || policy.clients().iter().filter_map(|it| Some((it.kind(), it.history_reader()?)));
    let found = readers().find(|it| it.1.recognises(first_line)).or_else(|| readers().next());
    found.ok_or_else(|| Problem::new("this build of Toolgate reads no history"))
}

impl Replayer {
    /// `line` is `None` if the line is past the size limit.
    fn take_line(&mut self, name: &str, line: Option<&str>) -> Result<(), Problem> {
        self.line += 1;
        // Concatenated files can have a byte-order mark at the start of any line.
        let line = line.map(|line| line.trim_start_matches('\u{feff}').trim());
        if line == Some("") {
            return Ok(());
        }
        if let Some((event, line)) = line.and_then(gate_log::Event::read).zip(line) {
            return self.take_event(event, line.len());
        }
        if !std::mem::replace(&mut self.has_records, true) {
            self.choose_reader(line.unwrap_or(""))?;
        }
        let skipped = &mut self.totals.skipped;
        let Some(Recorded { calls, refused }) =
            line.and_then(|line| self.reader.1.read(line, &mut self.session))
        else {
            skipped.unreadable_lines += 1;
            skipped.first_unreadable.get_or_insert_with(|| format!("{name}:{}", self.line));
            return Ok(());
        };
        skipped.other_records += usize::from(calls.is_empty());
        for id in refused {
            let was_read = self.seen.contains(&id);
            self.refusals.note_refusal(id, was_read);
        }
        calls.into_iter().try_for_each(|recorded| self.take_call(recorded))
    }

    /// The real client has already applied its rules to a logged call, so only the gate decides it.
    fn take_event(&mut self, event: gate_log::Event, bytes: usize) -> Result<(), Problem> {
        let (folders, made, is_new) = (event.folders(), event.use_made(), event.is_new_call());
        let logged = event.verdict;
        self.totals.skipped.other_records += usize::from(event.call.is_none());
        let Some(mut call) = event.call else { return Ok(()) };
        if let Some(agent) = &self.agent {
            (call.agent, call.token) = (Some(agent.clone()), None);
        }
        if let Some(made) = made {
            let [own, _] = &mut self.anchored;
            let there = own.as_mut().and_then(|it| it.at(&self.policy, folders.clone()));
            let anchors = self.policy.workspace.anchors_or(&folders);
            self.uses.add(there.as_deref().unwrap_or(&self.policy), &call, made, anchors, bytes);
        }
        if is_new {
            let verdict = self.replay(&call, folders, true)?;
            self.totals.logged_otherwise += usize::from(Some(verdict) != logged);
        }
        Ok(())
    }

    /// Unless a client was chosen, the one that wrote the first file decides, if the policy has it.
    fn choose_reader(&mut self, first_line: &str) -> Result<(), Problem> {
        self.reader = reader_for(&self.policy, first_line)?;
        let (workspace, writer) = (&mut self.policy.workspace, self.reader.0);
        if workspace.choice == ClientChoice::Default
            && workspace.config(writer).is_some()
            && self.totals.counts.total() == 0
        {
            (workspace.choice, self.client_for_anonymous) =
                (ClientChoice::One(writer), Some(writer));
        }
        Ok(())
    }

    fn take_call(&mut self, RecordedCall { id, mut call }: RecordedCall) -> Result<(), Problem> {
        let applies = self.anchor_at_project() || !self.skips_other_projects;
        let is_repeat = id.as_ref().is_some_and(|id| !self.seen.insert(id));
        // A repeat is noted too, because only one copy of a call may be followed by its result.
        if let Some(id) = id {
            let past = applies.then(|| self.past(&call, self.session.clone())).transpose()?;
            self.refusals.note_call(id, past);
        }
        if is_repeat {
            self.totals.skipped.repeated_calls += 1;
            return Ok(());
        }
        if !applies {
            self.totals.skipped.other_projects += 1;
            return Ok(());
        }
        if call.agent.is_none() && call.token.is_none() {
            call.agent.clone_from(&self.agent);
        }
        let RecordedSession { project, home, .. } = &self.session;
        let folders = match self.anchored.iter().any(Option::is_some) {
            true => GivenFolders { project: project.clone(), home: home.clone() },
            false => GivenFolders::default(),
        };
        self.replay(&call, folders, false).map(drop)
    }

    /// Decides and counts a call that was made in these folders.
    fn replay(
        &mut self,
        call: &Call,
        folders: GivenFolders,
        gate_only: bool,
    ) -> Result<Verdict, Problem> {
        let [own, of_baseline] = &mut self.anchored;
        let there = own.as_mut().and_then(|it| it.at(&self.policy, folders.clone()));
        let baseline_there = of_baseline
            .as_mut()
            .zip(self.baseline.as_ref())
            .and_then(|(it, (baseline, _))| it.at(baseline, folders));
        let client = self.policy.main_client()?;
        let policy = there.as_deref().unwrap_or(&self.policy);
        let (decision, session) =
            self.decide(policy, call, self.client_for_anonymous, gate_only)?;
        if decision.reason == Reason::UnknownTool && client.is_built_in(&call.tool) {
            self.totals.skipped.built_in_calls += 1;
            return Ok(decision.verdict);
        }
        // A baseline that has no settings for the client is treated as a fresh install of it.
        let before = self.baseline.as_ref().map(|(it, _)| {
            self.decide(
                baseline_there.as_deref().unwrap_or(it),
                call,
                Some(client.kind()),
                gate_only,
            )
        });
        if let Some(((before, _), (_, changes))) = before.transpose()?.zip(self.baseline.as_mut()) {
            changes.add(call, before.verdict, decision.verdict);
        }
        self.count(call, &decision, &session).map(|()| decision.verdict)
    }

    /// Makes the policy's project the session's project, so that path rules resolve there even if
    /// the history starts after a `cd`. A session on Windows or in a separate checkout keeps its
    /// own project. Returns false if the call was made outside the policy's project.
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
        if !self.reader.1.is_separate_checkout(rest) && !folders.windows {
            session.project = Some(project.clone());
        }
        true
    }

    /// Returns the decision and the session that it was made in. `client` decides the call if it
    /// names no agent or token.
    fn decide(
        &self,
        evaluator: &Evaluator,
        call: &Call,
        client: Option<ClientKind>,
        gate_only: bool,
    ) -> Result<(Decision, RecordedSession), Problem> {
        // A mode that the user chose for the replay overrides the recorded mode.
        let follows_record = !evaluator.main_client()?.has_chosen_mode();
        let session = RecordedSession {
            mode: self.session.mode.filter(|_| follows_record),
            ..self.session.clone()
        };
        let context = Context::at(self.now);
        let client = call.client.or(client);
        let options = Options {
            client,
            session: session.as_session(),
            gate_only: gate_only && call.caller()?.is_some(),
        };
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
        self.totals.from_other_client +=
            usize::from(decision.client.as_ref().is_some_and(|it| it.client != self.reader.0));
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
            let gate_asks =
                decision.gate.as_ref().is_some_and(|gate| gate.policy_verdict() == Verdict::Ask);
            let (past, client) = (self.past(call, session.clone())?, self.policy.main_client()?);
            self.prompts.add(past, 1, ruling.filter(|_| !gate_asks), client);
        }
        Ok(())
    }

    fn past(&self, call: &Call, session: RecordedSession) -> Result<PastCall, Problem> {
        let tool = self.policy.tool_name_in(self.policy.main_client()?, &call.tool);
        Ok(PastCall::new(Action { tool, ..call.action() }, session))
    }
}
