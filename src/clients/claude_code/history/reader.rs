//! One line of history: a transcript record, a PreToolUse event, or a call as `check` reads it.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::call::{Call, Input};
use crate::base::{json, limits};
use crate::clients::claude_code::Mode;
use crate::clients::paths::is_windows;

/// The transcript format is not promised, so no field may fail a line by having another type.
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
}

/// A call, with the id by which a repeat of it is known.
pub struct Recorded {
    pub id: Option<String>,
    pub call: Call,
}

/// Where and how the session runs, as far as its records have said.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub project: Option<String>,
    /// The folder that the last record was made in.
    pub folder: Option<String>,
    pub home: Option<String>,
    /// A mode that was switched on. `default` is what a session records when nobody chose one.
    pub mode: Option<Mode>,
}

/// Reads the lines of one file, in order.
#[derive(Default)]
pub struct Reader {
    session: String,
    pub setting: Setting,
}

impl Reader {
    /// The line's calls, which are mostly none; `None` for a line that cannot be read.
    pub fn read(&mut self, line: &str) -> Option<Vec<Recorded>> {
        let record: Record<'_> =
            serde_json::from_str(line).ok().filter(|_| line.starts_with('{'))?;
        self.follow(&record);
        if is(record.kind, "assistant") {
            let message = record.message?.get();
            if !message.contains("\"tool_use\"") {
                return Some(Vec::new());
            }
            // A shorter message cannot hold too many values.
            if message.len() > limits::JSON_VALUES {
                json::check_bounds(message, limits::JSON_VALUES).ok()?;
            }
            let blocks = serde_json::from_str::<Message<'_>>(message).ok()?.content;
            let calls = blocks.iter().filter(|block| is(block.kind, "tool_use"));
            return calls.map(|block| recorded(block.id, block.name, block.input)).collect();
        }
        let before_use =
            record.hook_event_name.is_none() || is(record.hook_event_name, "PreToolUse");
        Some(match (record.kind, record.tool_name, record.tool) {
            (None, None, _) if is(record.hook_event_name, "PreToolUse") => return None,
            (None, Some(_), _) if before_use => {
                vec![recorded(record.tool_use_id, record.tool_name, record.tool_input)?]
            }
            (None, None, Some(_)) => {
                let call = Call::parse(line).ok().filter(|call| call.caller().is_ok())?;
                vec![Recorded { id: None, call }]
            }
            _ => record.kind.or(record.hook_event_name).map(|_| Vec::new())?,
        })
    }

    fn follow(&mut self, record: &Record<'_>) {
        let session = record.transcript_session.or(record.session_id).map(RawValue::get);
        if let Some(session) = session.filter(|session| *session != self.session) {
            *self = Self { session: session.to_owned(), setting: Setting::default() };
        }
        if let Some(mode) = text(record.transcript_mode.or(record.permission_mode)) {
            self.setting.mode = Mode::from_word(&mode).filter(|mode| *mode != Mode::Default);
        }
        // A `cd` into a subfolder moves `cwd`, but not the project that the rules are anchored to.
        let project = self.setting.project.as_deref();
        let inside = |cwd: &str| {
            let rest = project.and_then(|project| cwd.strip_prefix(project));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
        };
        let Some(cwd) = text(record.cwd) else { return };
        if !inside(&cwd) {
            self.setting.home = home_around(&cwd);
            self.setting.project = Some(cwd.clone());
        }
        self.setting.folder = Some(cwd);
    }
}

fn recorded(
    id: Option<&RawValue>,
    name: Option<&RawValue>,
    input: Option<&RawValue>,
) -> Option<Recorded> {
    let input = input.map_or(Ok(Input::default()), |raw| Input::parse(raw.get())).ok()?;
    // The client has since folded this tool into `Edit`.
    let tool = text(name).map(|name| if name == "MultiEdit" { "Edit".to_owned() } else { name })?;
    Some(Recorded { id: text(id), call: Call { tool, input, ..Call::default() } })
}

/// The home folder that a path lies in, by the conventions of Linux, macOS and Windows.
fn home_around(path: &str) -> Option<String> {
    let segments: Vec<&str> = path.split(['/', '\\']).take(3).collect();
    match segments.as_slice() {
        ["", "root", ..] => Some("/root".to_owned()),
        ["", "home" | "Users", _] => Some(segments.join("/")),
        [_, "Users", _] if is_windows(path) => Some(segments.join("/")),
        _ => None,
    }
}

fn text(raw: Option<&RawValue>) -> Option<String> {
    serde_json::from_str(raw?.get()).ok()
}

fn is(raw: Option<&RawValue>, word: &str) -> bool {
    raw.is_some_and(|raw| raw.get().trim_matches('"') == word)
}
