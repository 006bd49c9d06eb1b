//! What an agent asks its client to do.
//!
//! Every client is asked in the same tool names: `Bash`, `Read`, `Write`, `Edit`, `WebFetch` and
//! `mcp__server__tool`. One call or test therefore runs in all of them.

use serde_json::Value;

/// A tool and its arguments, with no caller.
#[derive(Clone, Copy, Debug)]
pub struct Action<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
}

impl<'a> Action<'a> {
    /// The command, path, URL or name that a built-in tool is asked about.
    pub fn subject(self) -> Option<&'a str> {
        self.input.get(main_field(self.tool)?)?.as_str()
    }
}

/// The field of a built-in tool's input that permission rules are about.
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
