//! Interprets what a person types into the page's rule form, which has a tool field and a text
//! field.

use super::rule::split_argument;
use crate::clients::claude_code::{Form, is_built_in};

impl Form {
    /// Returns the rules that the person meant. If `text` holds whole rules, even with the quotes
    /// and commas of a settings file, those are returned and `tool` is ignored.
    pub fn typed(tool: &str, text: &str) -> Vec<String> {
        let text = text.trim();
        let is_whole = |rule: &String| {
            let name = rule.split('(').next().unwrap_or_default();
            // A lone tool name such as `Agent` could be meant as a file or a subagent. It counts as
            // a whole rule only when `tool` is Bash, since a program is unlikely to have that name.
            name.starts_with("mcp__") || is_built_in(name) && (name != rule || tool == "Bash")
        };
        let quoted = serde_json::from_str(&format!("[{}]", text.trim_end_matches(',')));
        let listed = split_argument(text).map(str::to_owned).collect();
        let mut readings = [quoted.unwrap_or_default(), listed, vec![text.to_owned()]].into_iter();
        let whole =
            readings.find(|rules: &Vec<String>| !rules.is_empty() && rules.iter().all(is_whole));
        whole.unwrap_or_else(|| {
            vec![if text.is_empty() { tool.to_owned() } else { Self::write(tool, text) }]
        })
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
            assert_eq!(Form::typed(tool, text), [rule]);
        }
        for two in ["Read(.env), Bash(rm *)", r#""Read(.env)", "Bash(rm *)","#] {
            assert_eq!(Form::typed("Edit", two), ["Read(.env)", "Bash(rm *)"]);
        }
    }
}
