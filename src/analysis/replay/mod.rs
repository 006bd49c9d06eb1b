//! Decides recorded calls again under a policy. Files are streamed, so memory use is bounded.
//!
//! For each file, call [`Replay::feed`] with its bytes as they come and then [`Replay::end_file`].

mod additions;
mod anchored;
mod changes;
mod deciding;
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

use crate::base::{ClientKind, FileId, OrderBy, Problem, Steps, Timestamp, steps};
use crate::clients::paths::Folders;
use crate::clients::{HistoryReader, RecordedSession};
use crate::decision::Evaluator;
use crate::workspace::{ClientChoice, Workspace};
use anchored::Anchored;
use changes::BaselineChanges;
use lines::Lines;
use prompts::Prompts;
use refusals::Refusals;
use seen::SeenIds;
use suggestions::Suggestions;
use usage::RuleUsage;
use uses::Uses;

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
