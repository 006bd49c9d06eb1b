//! Reads one line of history: a transcript record, a PreToolUse event, or a call in Toolgate's
//! format.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::refusal::Evidence;
use crate::base::{Call, Input, json, limits};
use crate::clients::claude_code::Mode;
use crate::clients::history::text;
use crate::clients::paths::home_around;
use crate::clients::{HistoryReader, Recorded, RecordedCall, RecordedSession};

/// The transcript format is not documented, so fields stay raw and an unexpected type is no error.
#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
    cwd: Option<&'a RawValue>,
    #[serde(rename = "sessionId")]
    transcript_session: Option<&'a RawValue>,
    #[serde(rename = "permissionMode")]
    transcript_mode: Option<&'a RawValue>,
    #[serde(rename = "permissionDecision")]
    decision: Option<&'a RawValue>,
    #[serde(rename = "toolDenialKind")]
    denial: Option<&'a RawValue>,
    session_id: Option<&'a RawValue>,
    permission_mode: Option<&'a RawValue>,
    hook_event_name: Option<&'a RawValue>,
    tool_use_id: Option<&'a RawValue>,
    tool_name: Option<&'a RawValue>,
    tool_input: Option<&'a RawValue>,
    tool: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Vec<Block<'a>>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    input: Option<&'a RawValue>,
    tool_use_id: Option<&'a RawValue>,
    is_error: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
}

/// Reads the lines of one file, in order.
#[derive(Default)]
pub(crate) struct Reader {
    session_id: String,
}

impl HistoryReader for Reader {
    fn read(&mut self, line: &str, session: &mut RecordedSession) -> Option<Recorded> {
        let record: Record<'_> =
            serde_json::from_str(line).ok().filter(|_| line.starts_with('{'))?;
        self.follow(&record, session);
        let refused = refusals(&record).unwrap_or_default();
        Some(Recorded { calls: calls(&record, line)?, refused })
    }

    fn is_separate_checkout(&self, folder: &str) -> bool {
        folder.starts_with(".claude/worktrees/")
    }

    fn help(&self) -> &'static str {
        "Claude Code keeps its transcripts as .jsonl files in ~/.claude/projects"
    }
}

impl Reader {
    /// Updates the session's mode and folders from a record, and resets them when a new session
    /// starts.
    fn follow(&mut self, record: &Record<'_>, session: &mut RecordedSession) {
        let id = record.transcript_session.or(record.session_id).map(RawValue::get);
        if let Some(id) = id.filter(|id| *id != self.session_id) {
            (self.session_id, *session) = (id.to_owned(), RecordedSession::default());
        }
        if let Some(mode) = text(record.transcript_mode.or(record.permission_mode)) {
            // A session records `default` when nobody chose a mode.
            session.mode =
                Mode::from_word(&mode).filter(|it| *it != Mode::Default).map(Mode::as_str);
        }
        // A `cd` into a subfolder moves `cwd`, but not the project that the rules are anchored to.
        let project = session.project.as_deref();
        let inside = |cwd: &str| {
            let rest = project.and_then(|project| cwd.strip_prefix(project));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        };
        let Some(cwd) = text(record.cwd) else { return };
        if !inside(&cwd) {
            session.home = home_around(&cwd);
            session.project = Some(cwd.clone());
        }
        session.folder = Some(cwd);
    }
}

fn calls(record: &Record<'_>, line: &str) -> Option<Vec<RecordedCall>> {
    if is(record.kind, "assistant") {
        let message = record.message?.get();
        if !message.contains("\"tool_use\"") {
            return Some(Vec::new());
        }
        let blocks = blocks(message)?;
        let calls = blocks.iter().filter(|block| is(block.kind, "tool_use"));
        return calls.map(|block| recorded(block.id, block.name, block.input)).collect();
    }
    let before_use = record.hook_event_name.is_none() || is(record.hook_event_name, "PreToolUse");
    Some(match (record.kind, record.tool_name, record.tool) {
        (None, None, _) if is(record.hook_event_name, "PreToolUse") => return None,
        (None, Some(_), _) if before_use => {
            vec![recorded(record.tool_use_id, record.tool_name, record.tool_input)?]
        }
        (None, None, Some(_)) => {
            let call = Call::parse(line).ok().filter(|call| call.caller().is_ok())?;
            vec![RecordedCall { id: None, call }]
        }
        _ => record.kind.or(record.hook_event_name).map(|_| Vec::new())?,
    })
}

/// Returns the ids of the calls that a person refused, according to this record.
fn refusals(record: &Record<'_>) -> Option<Vec<String>> {
    let message = record.message.filter(|_| is(record.kind, "user"))?.get();
    let [decision, denial] = [record.decision, record.denial].map(|it| it.map(RawValue::get));
    let evidence = Some(Evidence { decision, denial }).filter(|it| it.may_show_refusal(message))?;
    let failed = blocks(message)?.into_iter().filter(|it| is(it.is_error, "true"));
    let refused = failed.filter(|it| evidence.shows_refusal(it.content.map(RawValue::get)));
    Some(refused.filter_map(|it| text(it.tool_use_id)).collect())
}

fn blocks(message: &str) -> Option<Vec<Block<'_>>> {
    // A message with at most `JSON_VALUES` bytes cannot hold too many values.
    if message.len() > limits::JSON_VALUES {
        json::check_bounds(message, limits::JSON_VALUES).ok()?;
    }
    Some(serde_json::from_str::<Message<'_>>(message).ok()?.content)
}

fn recorded(
    id: Option<&RawValue>,
    name: Option<&RawValue>,
    input: Option<&RawValue>,
) -> Option<RecordedCall> {
    let input = input.map_or(Ok(Input::default()), |raw| Input::parse(raw.get())).ok()?;
    // Older transcripts have `MultiEdit`, which the client has merged into `Edit`.
    let tool = text(name).map(|name| if name == "MultiEdit" { "Edit".to_owned() } else { name })?;
    Some(RecordedCall { id: text(id), call: Call { tool, input, ..Call::default() } })
}

fn is(raw: Option<&RawValue>, word: &str) -> bool {
    raw.is_some_and(|raw| raw.get().trim_matches('"') == word)
}
