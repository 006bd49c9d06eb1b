//! The action that an agent asks its client to perform.
//!
//! Actions use the same tool names for every client: `Bash`, `Read`, `Write`, `Edit`, `WebFetch`
//! and `mcp__server__tool`. One call or test can therefore run against any client.

use serde_json::Value;

/// A tool and its arguments, with no caller.
#[derive(Clone, Copy, Debug)]
pub struct Action<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
}

impl<'a> Action<'a> {
    /// The command, path, URL or name in the input of a built-in tool.
    pub fn subject(self) -> Option<&'a str> {
        self.input.get(main_field(self.tool)?)?.as_str()
    }

    pub(crate) fn is_escalated(self) -> bool {
        self.input.get(ESCALATION.0).is_some_and(|it| it == ESCALATION.1)
    }
}

/// The field and the value with which Codex's model asks to run a command outside the sandbox.
pub(crate) const ESCALATION: (&str, &str) = ("sandbox_permissions", "require_escalated");

/// The input field of a built-in tool that permission rules match against.
pub fn main_field(tool: &str) -> Option<&'static str> {
    Some(match tool {
        "Bash" | "Monitor" | "PowerShell" => "command",
        "Read" | "Edit" | "Write" => "file_path",
        "NotebookEdit" => "notebook_path",
        "Glob" | "Grep" => "path",
        "WebFetch" => "url",
        "Agent" => "subagent_type",
        "Skill" => "skill",
        _ => return None,
    })
}
