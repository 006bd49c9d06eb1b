//! Reads the session files that Codex writes, one record a line.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::base::{Call, ESCALATION, Input};
use crate::clients::history::text;
use crate::clients::paths::{Folders, home_around};
use crate::clients::{HistoryReader, Recorded, RecordedCall, RecordedSession};

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    payload: &'a RawValue,
}

/// The format is not documented, so fields stay raw and an unexpected type is no error.
#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(rename = "type", borrow)]
    kind: Option<&'a RawValue>,
    cwd: Option<&'a RawValue>,
    call_id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    namespace: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
    input: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
}

#[derive(Default)]
pub(super) struct Reader {
    /// The id of the latest patch and the number of its files, each of which is a call here.
    patch: (String, usize),
}

impl HistoryReader for Reader {
    fn recognises(&self, first_line: &str) -> bool {
        serde_json::from_str::<Record<'_>>(first_line).is_ok()
    }

    fn read(&mut self, line: &str, session: &mut RecordedSession) -> Option<Recorded> {
        let record: Record<'_> = serde_json::from_str(line).ok()?;
        if !matches!(record.kind, "session_meta" | "turn_context" | "response_item") {
            return Some(Recorded::default());
        }
        let payload: Payload<'_> = serde_json::from_str(record.payload.get()).ok()?;
        if let Some(cwd) = text(payload.cwd).filter(|_| record.kind != "response_item") {
            (session.home, session.project, session.folder) =
                (home_around(&cwd), Some(cwd.clone()), Some(cwd));
        }
        let (id, mut recorded) = (text(payload.call_id).unwrap_or_default(), Recorded::default());
        let calls = match text(payload.kind).as_deref() {
            Some("function_call") => function_call(&payload)?,
            Some("custom_tool_call") if text(payload.name)? == "apply_patch" => {
                patch(&text(payload.input)?, session)
            }
            Some("function_call_output" | "custom_tool_call_output")
                if payload.output.is_some_and(shows_refusal) =>
            {
                let files = if self.patch.0 == id { self.patch.1 } else { 1 };
                recorded.refused.extend((0..files).map(|at| format!("{id}/{at}")));
                return Some(recorded);
            }
            _ => return Some(recorded),
        };
        if calls.len() > 1 {
            self.patch = (id.clone(), calls.len());
        }
        let with_id = |(call, at): (Call, usize)| RecordedCall {
            id: (!id.is_empty()).then(|| format!("{id}/{at}")),
            call,
        };
        recorded.calls.extend(calls.into_iter().zip(0..).map(with_id));
        Some(recorded)
    }

    fn is_separate_checkout(&self, _: &str) -> bool {
        false
    }

    fn help(&self) -> &'static str {
        "Codex keeps its transcripts as .jsonl files in ~/.codex/sessions"
    }
}

fn shows_refusal(output: &RawValue) -> bool {
    // A command's own output could hold these words too, but it starts with a header.
    let start = output.get().get(..output.get().floor_char_boundary(300)).unwrap_or("");
    !start.contains("Process exited")
        && ["rejected by user", "user rejected", "aborted by user"]
            .iter()
            .any(|it| start.contains(it))
}

/// Codex's other tools, such as its plan, need no permission and give no call.
fn function_call(payload: &Payload<'_>) -> Option<Vec<Call>> {
    let (name, arguments) = (text(payload.name)?, text(payload.arguments)?);
    if let Some(server) = text(payload.namespace).filter(|it| it.starts_with("mcp__")) {
        return Some(vec![Call::new(
            None,
            &format!("{}__{name}", server.trim_end_matches("__")),
            Input::parse(&arguments).ok()?,
        )]);
    } else if name != "exec_command" && name != "shell_command" {
        return Some(Vec::new());
    }
    let fields: Map<String, Value> = serde_json::from_str(&arguments).ok()?;
    let mut input = json!({"command": fields.get("cmd").or(fields.get("command"))?.as_str()?});
    input.as_object_mut()?.extend(fields.into_iter().filter(|it| it.0 == ESCALATION.0));
    Some(vec![Call::new(None, "Bash", input)])
}

fn patch(text: &str, session: &RecordedSession) -> Vec<Call> {
    let folders = session.folder.as_deref().map(|it| Folders::new(it, "/"));
    let call = |line: &str| {
        let (verb, path) = line.strip_prefix("*** ")?.split_once(": ")?;
        let tool = match verb {
            "Add File" | "Move to" => "Write",
            "Update File" | "Delete File" => "Edit",
            _ => return None,
        };
        let path = folders
            .as_ref()
            .filter(|_| !path.starts_with('~'))
            .map_or(format!("./{path}"), |it| it.resolve(path));
        Some(Call::new(None, tool, json!({"file_path": path})))
    };
    text.lines().filter_map(call).collect()
}
