//! Settings files and their rules in words: where a rule stands, and why it or its file does nothing.

use crate::base::sentence::{Sentence, sentence};
use crate::base::verdict::Verdict;
use crate::clients::claude_code::settings::{Change, Fault, Status};
use crate::clients::claude_code::{Client, Defect, Dropped, Rule};

/// "the deny rule `Bash(rm *)` (project settings, line 4)"
pub fn rule_name(rule: &Rule) -> Sentence {
    sentence!("the {} rule {} ({})", rule.list, rule.text, Sentence::prose(&source(rule)))
}

/// "project settings, line 4", or the flag.
pub fn source(rule: &Rule) -> String {
    match (rule.layer(), rule.list) {
        (Some(layer), _) => format!("{layer} settings, line {}", rule.line),
        (None, Verdict::Allow) => "--allowedTools".to_owned(),
        (None, _) => "--disallowedTools".to_owned(),
    }
}

/// A full sentence on each file that the client does not read.
pub fn unread_files(client: &Client) -> Vec<Sentence> {
    let files = client.files().iter();
    files.filter_map(|(layer, file)| unread(layer.file_name(), &file.status)).collect()
}

/// A full sentence on a file that the client does not read.
pub fn unread(file: &str, status: &Status) -> Option<Sentence> {
    let (effect, problem) = match status {
        Status::Read => return None,
        Status::Ignored(problem) => ("is ignored by Claude Code, deny rules and all", problem),
        Status::RefusesToStart(problem) => ("stops Claude Code from starting", problem),
    };
    let (line, column) = (problem.line, problem.column);
    Some(sentence!(
        "{} {effect}: at line {line}, column {column}, {}.",
        file,
        fault(&problem.fault)
    ))
}

/// What is wrong with a file, as a clause.
pub fn fault(fault: &Fault) -> Sentence {
    let text = match fault {
        Fault::Comment => "JSON allows no comments",
        Fault::TrailingComma => "JSON allows no comma after the last item",
        Fault::SingleQuotes => "JSON needs double quotes",
        Fault::Encoding => "the file is in a form of UTF-16 that the client cannot read",
        Fault::NotAnObject => "the file is not a JSON object",
        Fault::Syntax(message) => return sentence!("the JSON is invalid: ").quoting(message),
        Fault::MisplacedHook(key) => {
            let place = r#""hooks": {"EventName": [{"hooks": […]}]}"#;
            return sentence!("{} holds hooks, which belong in {}", key, place);
        }
        Fault::BadValue { key, expected } => {
            return sentence!("{} must be ", key).quoting(expected);
        }
    };
    Sentence::prose(text)
}

/// What a repair does, as a phrase that follows "it".
pub fn change(change: &Change) -> Sentence {
    match change {
        Change::SavedAsUtf8 => sentence!("saves the file as UTF-8"),
        Change::RemovedComments => sentence!("removes the comments"),
        Change::RemovedTrailingCommas => sentence!("removes the trailing commas"),
        Change::AddedCommas => sentence!("adds the missing commas"),
        Change::DoubleQuoted => sentence!("puts strings and keys in double quotes"),
        Change::EscapedBackslashes => sentence!("doubles the backslashes"),
        Change::ClosedBrackets => sentence!("closes the open braces"),
        Change::Converted(key) => sentence!("rewrites the value of {}", key),
        Change::Removed(key) => sentence!("removes {}", key),
    }
}

/// Why a rule is not loaded, as a clause.
pub fn dropped(dropped: Dropped) -> Sentence {
    match dropped {
        Dropped::FileIgnored => sentence!("the client ignores its whole file"),
        Dropped::Untrusted => sentence!("a project's allow rules wait for workspace trust"),
        Dropped::ManagedRulesOnly => {
            sentence!("the managed file sets {}", "allowManagedPermissionRulesOnly")
        }
        Dropped::BrokenRestrictions => {
            sentence!("the deny or ask list beside it is not a list, or has no valid rule")
        }
    }
}

/// Why a rule matches nothing, as a clause.
pub fn defect(defect: Defect) -> Sentence {
    match defect {
        Defect::NotText => sentence!("it is not a string"),
        Defect::BadToolName => sentence!("it does not start with a tool's name, exactly as spelt"),
        Defect::Unbalanced => sentence!("a parenthesis is never opened or never closed"),
        Defect::TextAfterParenthesis => sentence!("text follows the closing parenthesis"),
        Defect::EmptySpecifier => sentence!("its parentheses name nothing"),
        Defect::PrefixOnPath => sentence!("{} ends a command prefix, not a path", ":*"),
        Defect::PathOnOtherTool => sentence!("only Read and Edit rules take a path"),
        Defect::AllowGlob => {
            sentence!("an allow rule takes a wildcard only after {}", "mcp__server__")
        }
        Defect::GlobWithSpecifier => sentence!("a tool name with a wildcard takes no parentheses"),
        Defect::UnnormalisedName => {
            sentence!("the client writes {} for that punctuation in a tool's name", "_")
        }
        Defect::NotADomain => {
            sentence!("WebFetch takes only {}, with no scheme, port or path", "domain:host")
        }
        Defect::NameInAsk => sentence!("an ask rule cannot name a subagent or a skill"),
        Defect::ParameterInAllow => sentence!("only deny and ask rules can test a parameter"),
        Defect::UnusedSpecifier => sentence!("the tool has no use for what the parentheses hold"),
    }
}
