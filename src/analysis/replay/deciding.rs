//! What a replay does with each line: it reads the calls, decides them and counts the verdicts.

use super::past_call::PastCall;
use super::{Replayer, gate_log, reader_for, report};
use crate::base::{Action, Call, ClientKind, Problem, Reason, Verdict};
use crate::clients::paths::{Folders, below};
use crate::clients::{Recorded, RecordedCall, RecordedSession};
use crate::decision::{Context, Decision, Evaluator, Options};
use crate::workspace::{ClientChoice, GivenFolders};

/// The report has counts for at most this many different tools.
const MOST_TOOLS: usize = 500;

impl Replayer {
    /// `line` is `None` if the line is past the size limit.
    pub(super) fn take_line(&mut self, name: &str, line: Option<&str>) -> Result<(), Problem> {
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
