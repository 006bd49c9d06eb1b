//! Puts caveats into words.

use crate::base::{Sentence, sentence};
use crate::clients::Note;
use crate::clients::claude_code::{Caveat, DocumentationGap, Unmodelled, Unobserved};

pub fn caveat(caveat: Caveat) -> Note {
    let (label, text) = match caveat {
        Caveat::DocumentationDiffers(what) => ("The documentation differs", difference(what)),
        Caveat::Documented(what) => ("Documented, not observed", unobserved(what)),
        Caveat::NotModelled(what) => {
            let text = sentence!("The real answer may differ, as {}.", unmodelled(what));
            return Note { label: "Not modelled", text };
        }
        Caveat::Symlink => {
            ("Taken as written", "A symbolic link in the path could lead to a denied file.")
        }
        Caveat::ExistingFile => (
            "Files not seen",
            "An argument fits a Read deny rule. If a file of that name exists, the client refuses the call.",
        ),
        Caveat::HookScript => (
            "Hook not run",
            "The settings install a PreToolUse hook, which could change the answer.",
        ),
    };
    Note { label, text: Sentence::prose(text) }
}

fn difference(difference: DocumentationGap) -> &'static str {
    match difference {
        DocumentationGap::ExactAskBeatsDeny => {
            "It puts deny first, yet an exact ask rule beats a deny pattern."
        }
        DocumentationGap::McpParameterRules => {
            "It has settings skip MCP rules with parentheses, yet deny and ask rules on a parameter work."
        }
        DocumentationGap::DenySeesThroughSpelling => {
            "It has a rule miss a program behind a folder, sudo or env, yet deny and ask rules catch it."
        }
        DocumentationGap::ReadOnlyNeedsPlainLine => {
            "It has read-only commands need no rule, yet that holds only on a plain line."
        }
        DocumentationGap::BackgroundPrompts => {
            "It has & separate commands like any operator, yet a line with it prompts."
        }
        DocumentationGap::AcceptEditsPrompts => {
            "It has acceptEdits approve this command, yet the client prompts."
        }
        DocumentationGap::BareEditCoversOnlyEdit => {
            "It has Edit rules cover every editing tool, yet only those with a path do."
        }
        DocumentationGap::RelativeRuleReachesOtherDirectories => {
            "It has relative rules stop at the current folder, yet deny and ask rules reach every working directory."
        }
        DocumentationGap::AskRuleIgnored => {
            "It has an ask rule always prompt, yet the one that names this is passed over."
        }
        DocumentationGap::HookAsksInDontAsk => {
            "It has dontAsk never prompt, yet a hook's ask does."
        }
        DocumentationGap::PlanDoesNotBlock => {
            "It has plan mode block changes, yet edits only prompt, and Bash allow rules still apply."
        }
    }
}

fn unobserved(what: Unobserved) -> &'static str {
    match what {
        Unobserved::WindowsPaths => "Windows paths are matched as the documentation says.",
        Unobserved::PowerShell => "PowerShell rules are matched as the documentation says.",
        Unobserved::ConnectorAsk => "Connector settings are applied as the documentation says.",
        Unobserved::AutoMode => "Rules are applied in auto mode as the documentation says.",
        Unobserved::Tool => "The recorded client did not offer this tool.",
    }
}

/// Describes what is not modelled, as a clause.
pub(crate) fn unmodelled(what: Unmodelled) -> Sentence {
    let text = match what {
        Unmodelled::Classifier => "a classifier model reviews the call",
        Unmodelled::PowerShellLine => "the PowerShell line is more than one simple command",
        Unmodelled::DriveLetterRule => {
            "a rule starts with a drive letter, where the documentation has //c/"
        }
        Unmodelled::GarbledPathRule => {
            "a path rule has stray brackets or backslashes, and what it covers is not known"
        }
        Unmodelled::BrokenRemoval => "the line has a syntax error around a removal",
        Unmodelled::HugeLine => "the line is past Toolgate's limits on size and nesting",
        Unmodelled::Sandbox => "the sandbox can approve a command by itself",
        Unmodelled::UnknownTool => "the tool is neither built in nor named like an MCP tool",
    };
    Sentence::prose(text)
}
