//! A rule as a person types it into a form that has a field for the tool and one for the rest.

use super::{Client, Form};

impl Form {
    /// The rule's text. People paste whole rules into the second field, even with the quotes and
    /// the comma of a settings file, and such a rule stands whichever tool is chosen.
    pub fn typed(tool: &str, text: &str) -> String {
        let text = text.trim();
        let unquoted = serde_json::from_str::<String>(text.trim_end_matches(',')).ok();
        let pasted = unquoted.as_deref().unwrap_or(text);
        let (name, has_specifier) = match pasted.split_once('(') {
            Some((name, _)) => (name, true),
            None => (pasted, false),
        };
        // A file or a subagent may be named like a tool, but a program hardly is.
        let names_tool = Client::is_built_in(name) && (has_specifier || tool == "Bash");
        match text {
            "" => tool.to_owned(),
            _ if names_tool || name.starts_with("mcp__") => pasted.to_owned(),
            _ => Self::write(tool, text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_rule_is_taken_as_one() {
        for (tool, text, rule) in [
            ("Bash", "Read(.env)", "Read(.env)"),
            ("Read", " Bash(rm *) ", "Bash(rm *)"),
            ("Bash", r#""Edit(/src/**)","#, "Edit(/src/**)"),
            ("Bash", "mcp__github", "mcp__github"),
            ("Edit", "mcp__github__*", "mcp__github__*"),
            ("Bash", "WebSearch", "WebSearch"),
            ("Bash", "npm test", "Bash(npm test)"),
            ("Bash", r#""my tool""#, r#"Bash("my tool")"#),
            ("Read", "Agent", "Read(Agent)"),
            ("WebSearch", " ", "WebSearch"),
        ] {
            assert_eq!(Form::typed(tool, text), rule);
        }
    }
}
