//! Describes settings files and rules: where a rule is, and why it or its file has no effect.

use crate::base::{Layer, Sentence, Verdict, sentence};
use crate::clients::IgnoredFile;
use crate::clients::claude_code::settings::{FileFault, FileStatus, RepairStep, file_id};
use crate::clients::claude_code::{Defect, Dropped, Rule};

/// Names a rule, as in "the deny rule `Bash(rm *)` (project settings, line 4)".
pub(crate) fn rule_name(rule: &Rule) -> Sentence {
    sentence!("the {} rule {} ({})", rule.list, rule.text, Sentence::prose(&source(rule)))
}

/// Says where a rule was written: "project settings, line 4", or the name of a flag.
pub fn source(rule: &Rule) -> String {
    match (rule.layer(), rule.list) {
        (Some(layer), _) => format!("{layer} settings, line {}", rule.line),
        (None, Verdict::Allow) => "--allowedTools".to_owned(),
        (None, _) => "--disallowedTools".to_owned(),
    }
}

/// Why the client does not read a file, if it does not.
pub fn unread(layer: Layer, status: &FileStatus) -> Option<IgnoredFile> {
    let (effect, problem) = match status {
        FileStatus::Read => return None,
        FileStatus::Ignored(problem) => {
            ("is ignored by Claude Code, including its deny rules", problem)
        }
        FileStatus::RefusesToStart(problem) => ("stops Claude Code from starting", problem),
    };
    let (line, column) = (problem.line, problem.column);
    let effect = sentence!("{effect}. At line {line}, column {column}, {}.", fault(&problem.fault));
    Some(IgnoredFile { file: file_id(layer), line, effect })
}

/// What is wrong with a file, as a clause.
pub fn fault(fault: &FileFault) -> Sentence {
    let text = match fault {
        FileFault::Comment => "JSON does not allow comments",
        FileFault::TrailingComma => "JSON does not allow a comma after the last item",
        FileFault::SingleQuotes => "JSON requires double quotes",
        FileFault::Encoding => "the file is in a form of UTF-16 that the client cannot read",
        FileFault::NotAnObject => "the file is not a JSON object",
        FileFault::Syntax(message) => return sentence!("the JSON is invalid: ").quoting(message),
        FileFault::MisplacedHook(key) => {
            let place = r#""hooks": {"EventName": [{"hooks": […]}]}"#;
            return sentence!("{} contains hooks, which belong in {}", key, place);
        }
        FileFault::BadValue { key, expected } => {
            return sentence!("{} must be ", key).quoting(expected);
        }
    };
    Sentence::prose(text)
}

/// What a repair does, as a phrase that follows "it".
pub fn change(change: &RepairStep) -> Sentence {
    match change {
        RepairStep::SavedAsUtf8 => sentence!("saves the file as UTF-8"),
        RepairStep::MovedComments => sentence!("moves the comments to the key {}", "$comment"),
        RepairStep::RemovedTrailingCommas => sentence!("removes the trailing commas"),
        RepairStep::AddedCommas => sentence!("adds the missing commas"),
        RepairStep::DoubleQuoted => sentence!("puts strings and keys in double quotes"),
        RepairStep::EscapedBackslashes => sentence!("doubles the backslashes"),
        RepairStep::ClosedBrackets => sentence!("adds the missing closing braces"),
        RepairStep::Converted(key) => sentence!("rewrites the value of {}", key),
        RepairStep::Removed(key) => sentence!("removes {}", key),
    }
}

/// Why a rule is not loaded, as a clause.
pub fn dropped(dropped: Dropped) -> Sentence {
    match dropped {
        Dropped::FileIgnored => sentence!("Claude Code ignores the whole file that it is in"),
        Dropped::Untrusted => {
            sentence!("a project's allow rules apply only after you trust the project")
        }
        Dropped::ManagedRulesOnly => {
            sentence!("the managed file sets {}", "allowManagedPermissionRulesOnly")
        }
        Dropped::BrokenRestrictions => {
            sentence!(
                "the deny or ask setting in the same file is not a list, or has no valid rule"
            )
        }
    }
}

/// Why a rule matches nothing, as a clause.
pub fn defect(defect: Defect) -> Sentence {
    match defect {
        Defect::NotText => sentence!("it is not a string"),
        Defect::BadToolName => sentence!("it does not start with the exact name of a tool"),
        Defect::Unbalanced => sentence!("a parenthesis is never opened or never closed"),
        Defect::TextAfterParenthesis => sentence!("text follows the closing parenthesis"),
        Defect::EmptySpecifier => sentence!("the pattern in its parentheses is empty"),
        Defect::PrefixOnPath => sentence!("{} works only after a command, not after a path", ":*"),
        Defect::PathOnOtherTool => sentence!("only Read and Edit rules take a path"),
        Defect::AllowGlob => {
            sentence!(
                "the tool name in an allow rule can have a wildcard only after {}",
                "mcp__server__"
            )
        }
        Defect::GlobWithSpecifier => {
            sentence!("a tool name with a wildcard cannot be followed by a pattern")
        }
        Defect::UnnormalisedName => {
            sentence!("Claude Code replaces this punctuation with {} in tool names", "_")
        }
        Defect::NotADomain => {
            sentence!("WebFetch takes only {}, with no scheme, port or path", "domain:host")
        }
        Defect::NameInAsk => sentence!("an ask rule cannot be limited to one subagent or skill"),
        Defect::ParameterInAllow => sentence!("only deny and ask rules can test a parameter"),
        Defect::UnusedSpecifier => sentence!("this tool does not support this pattern"),
    }
}
