//! The results of a replay. Secrets are masked in the calls and rules that a report quotes.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::text::{self, count};
use crate::base::{Call, ClientKind, FileId, Layer, Sentence, Verdict, secrets, sentence};
use crate::gate::policy::RuleId;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ReplayReport {
    pub files: usize,
    pub calls: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// Calls counted as prompts because the client's real answer cannot be known.
    pub not_modelled: usize,
    /// The number of calls that were decided in the permission mode given by the history, by mode.
    pub recorded_modes: BTreeMap<&'static str, usize>,
    /// The client whose settings decide the calls that have no agent.
    pub client: Option<ClientKind>,
    /// The calls that one client recorded and another one's settings decided.
    pub from_other_client: usize,
    /// The calls that have another verdict in the gate's log.
    pub logged_otherwise: usize,
    pub skipped: Skipped,
    /// A warning for each settings file that the client ignores.
    pub ignored_files: Vec<Sentence>,
    /// The counts for each tool, the most called first.
    pub tools: Vec<ToolCounts>,
    /// The comparison with the baseline, if one was given.
    pub against: Option<BaselineReport>,
    pub prompts: Vec<Prompt>,
    /// Whether some prompts were dropped to save memory. If so, the figures are lower bounds.
    pub prompts_are_partial: bool,
    pub unused_rules: Vec<UnusedRule>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub allow: usize,
    pub ask: usize,
    pub deny: usize,
}

impl Counts {
    pub(super) fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Allow => self.allow += 1,
            Verdict::Ask => self.ask += 1,
            Verdict::Deny => self.deny += 1,
        }
    }

    pub fn of(self, verdict: Verdict) -> usize {
        match verdict {
            Verdict::Allow => self.allow,
            Verdict::Ask => self.ask,
            Verdict::Deny => self.deny,
        }
    }

    /// The verdict's share of the calls, rounded.
    pub fn percent(self, verdict: Verdict) -> usize {
        (self.of(verdict) as f64 * 100.0 / self.total().max(1) as f64).round() as usize
    }

    pub fn total(self) -> usize {
        self.allow + self.ask + self.deny
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Skipped {
    /// Records that hold no call: prompts, results, attachments and unknown types.
    pub other_records: usize,
    /// Lines that are cut, not JSON, or past the size limit.
    pub unreadable_lines: usize,
    /// The file and line of the first of those.
    pub first_unreadable: Option<String>,
    /// Files that could not be read to their end, such as that of a session still running.
    pub unfinished_files: usize,
    /// Calls that were already counted. Forked and resumed sessions repeat their history.
    pub repeated_calls: usize,
    /// Calls to a client's built-in tools, made as an agent that does not run in a client.
    pub built_in_calls: usize,
    /// Calls that were made outside the project whose settings are replayed.
    pub other_projects: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolCounts {
    pub tool: String,
    #[serde(flatten)]
    pub counts: Counts,
}

/// The verdicts of the same calls under the baseline, and how they differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BaselineReport {
    #[serde(flatten)]
    pub counts: Counts,
    pub widened: usize,
    pub narrowed: usize,
    /// Widened before narrowed, and the commonest first.
    pub changes: Vec<ChangedCall>,
    /// How many changed calls are missing from `changes`, because of its size limits.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangedCall {
    pub call: Call,
    pub before: Verdict,
    pub after: Verdict,
    pub count: usize,
}

/// One kind of prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prompt {
    pub subject: String,
    pub count: usize,
    /// Suggested allow rules, to add to the local settings.
    pub rules: Vec<String>,
    /// How many of the recorded calls would no longer prompt if these rules were added.
    pub saves: usize,
    pub why_no_rule: Option<Sentence>,
}

/// An active rule that decided no recorded call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UnusedRule {
    pub effect: Verdict,
    pub text: String,
    /// The id of a gate rule.
    pub rule: Option<RuleId>,
    #[serde(skip)]
    pub file: Option<FileId>,
    pub layer: Option<Layer>,
    pub line: Option<usize>,
}

impl UnusedRule {
    pub fn place(&self) -> String {
        match (self.rule, &self.file, self.line) {
            (Some(id), ..) => format!("gate rule {id}"),
            (_, Some(file), Some(line)) => file.place(line),
            _ => "a command-line flag".to_owned(),
        }
    }
}

impl ReplayReport {
    /// The caveats to show beside the counts, such as what was skipped.
    pub fn notes(&self) -> Vec<Sentence> {
        let mut notes = Vec::new();
        let skipped = &self.skipped;
        let kinds = [
            (skipped.other_records, "record", " with no tool call"),
            (skipped.other_projects, "call", " made in other projects"),
            (skipped.repeated_calls, "repeated call", ""),
            (skipped.built_in_calls, "call", " to built-in tools (the gate does not check those)"),
            (skipped.unfinished_files, "file", " that changed or could not be read"),
            (skipped.unreadable_lines, "unreadable line", ""),
        ];
        let listed = kinds.iter().filter(|(n, ..)| *n > 0);
        let listed: Vec<_> = listed.map(|(n, noun, rest)| count(*n, noun) + rest).collect();
        if !listed.is_empty() {
            let listed = listed.join(", ");
            notes.push(match &skipped.first_unreadable {
                Some(place) => {
                    sentence!("Skipped {listed}. The first unreadable line is {}.", place)
                }
                None => sentence!("Skipped {listed}."),
            });
        }
        for (mode, calls) in &self.recorded_modes {
            let calls = count(*calls, "call");
            notes.push(sentence!(
                "Toolgate used {} mode for {calls}, because the history recorded that mode.",
                mode
            ));
        }
        if self.not_modelled > 0 {
            let calls = count(self.not_modelled, "call");
            notes.push(sentence!(
                "Toolgate cannot predict the client's verdict for {calls}, and counted each such call as a prompt."
            ));
        }
        if let Some(client) = self.client.filter(|_| self.from_other_client > 0) {
            let calls = count(self.from_other_client, "call");
            notes.push(sentence!(
                "Another client recorded {calls}, which the settings of {} decided here.",
                client
            ));
        }
        if self.logged_otherwise > 0 {
            let calls = count(self.logged_otherwise, "call");
            notes.push(sentence!("The log has another verdict for {calls}. Either the policy has changed, or the cause was one that a replay cannot see, such as a rate limit or a symbolic link."));
        }
        if self.prompts_are_partial {
            notes.push(sentence!(
                "There were too many different prompts to keep them all, so a suggested rule may avoid more prompts than the number shown."
            ));
        }
        notes
    }
}

/// The label for a verdict in the replay chart.
pub fn outcome_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "run",
        Verdict::Ask => "prompt",
        Verdict::Deny => "refused",
    }
}

/// Masks recorded text, then shortens it. Shortening first could cut a secret in two, and the
/// remainder might not be recognised.
pub(super) fn reportable(recorded: &str) -> String {
    text::shorten(&secrets::mask(recorded), 200).into_owned()
}
