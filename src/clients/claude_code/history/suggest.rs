//! Chooses and vets the allow rules that replay suggests.

use crate::base::{Action, Verdict};
use crate::clients::claude_code::Form;
use crate::clients::claude_code::lints::Audit;
use crate::clients::{Client, Need, RuleSuggester, Session};
use crate::commands::routine::takes_any_arguments;

impl RuleSuggester for Audit {
    fn rules_for_action(&self, action: Action<'_>, session: Session<'_>) -> Option<Vec<String>> {
        Some(self.advise(session, action.tool, action.input)?.rules)
    }

    fn try_rules(&self, rules: &[String]) -> Result<Box<dyn Client>, &'static str> {
        if rules.iter().any(|rule| reaches_too_far(rule)) {
            return Err("A hidden file, or a change outside the project, is worth its prompt.");
        }
        if self.would_flag(rules).is_some() {
            return Err("The rule that would end it is one that the audit flags.");
        }
        Ok(Box::new(self.with_rules(Verdict::Allow, rules)))
    }

    fn rule_for_need(&self, need: &Need, subjects: &[&str]) -> Option<String> {
        let first = *subjects.first()?;
        let all_equal = subjects.iter().all(|subject| *subject == first);
        let specifier = match need.tool.as_str() {
            "Bash" | "PowerShell" | "Read" | "Edit" if all_equal => literal(first)?.to_owned(),
            "Bash" | "PowerShell" => {
                let start = shared(subjects, ' ');
                format!("{} *", literal(&start).filter(|_| takes_any_arguments(&need.stem))?)
            }
            "Edit" => {
                let folder = shared(subjects, '/');
                let is_folder = !folder.trim_matches(['/', '~']).is_empty();
                format!("{}/**", literal(&folder).filter(|_| is_folder)?)
            }
            _ => return None,
        };
        Some(Form::write(&need.tool, &specifier))
    }
}

/// Returns the text if it is not empty and has no character that is special in a pattern.
fn literal(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty() && !text.contains(['*', '?', '[', '\\']))
}

/// Returns the leading words or path segments that all the subjects share.
fn shared(subjects: &[&str], separator: char) -> String {
    let mut start: Vec<&str> = subjects.iter().take(1).flat_map(|s| s.split(separator)).collect();
    for subject in subjects {
        let equal = start.iter().zip(subject.split(separator)).take_while(|(a, b)| *a == b);
        start.truncate(equal.count());
    }
    start.join(&separator.to_string())
}

/// Returns true if a path rule names a hidden file or folder, or allows edits outside the project.
/// Keys and configuration are kept in such places, so their prompts are worth keeping.
fn reaches_too_far(rule: &str) -> bool {
    match rule.split_once('(') {
        Some(("Edit", path)) if path.starts_with('~') || path.starts_with("//") => true,
        Some(("Edit" | "Read", path)) => path.contains("/."),
        _ => false,
    }
}
