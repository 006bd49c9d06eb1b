//! Puts caveats into words.

use crate::base::{Sentence, sentence};
use crate::clients::Note;
use crate::clients::claude_code::{Caveat, DocumentationGap, Unmodelled, Unobserved};

pub fn caveat(caveat: Caveat) -> Note {
    let (label, text) = match caveat {
        Caveat::DocumentationDiffers(what) => ("The documentation differs", difference(what)),
        Caveat::Documented(what) => ("Documented, not observed", unobserved(what)),
        Caveat::NotModelled(what) => {
            let text = sentence!("The real answer may differ, because {}.", unmodelled(what));
            return Note { label: "Not modelled", text };
        }
        Caveat::Symlink => (
            "Symbolic links not checked",
            "A symbolic link in the path could lead to a denied file.",
        ),
        Caveat::ExistingFile => (
            "Files not checked",
            "An argument matches a Read deny rule. If a file with that name exists, the client refuses the call.",
        ),
        Caveat::HookScript => (
            "Hook not run",
            "The settings install a PreToolUse hook. Toolgate does not run it, and it could change the verdict.",
        ),
    };
    Note { label, text: Sentence::prose(text) }
}

fn difference(difference: DocumentationGap) -> &'static str {
    match difference {
        DocumentationGap::ExactAskBeatsDeny => {
            "It says that deny rules come first. In practice, an ask rule for the exact command overrides a deny rule that has a wildcard."
        }
        DocumentationGap::McpParameterRules => {
            "It says that MCP rules with parentheses are skipped in settings files. In practice, deny and ask rules that test a parameter work."
        }
        DocumentationGap::DenySeesThroughSpelling => {
            "It says that a rule does not match when a folder, sudo or env comes before the program. In practice, deny and ask rules still match."
        }
        DocumentationGap::ReadOnlyNeedsPlainLine => {
            "It says that read-only commands need no rule. In practice, that is true only if the line uses simple shell syntax."
        }
        DocumentationGap::BackgroundPrompts => {
            "It says that & separates commands like any other operator. In practice, a line that contains & prompts."
        }
        DocumentationGap::AcceptEditsPrompts => {
            "It says that acceptEdits mode approves this command. In practice, the command prompts."
        }
        DocumentationGap::BareEditCoversOnlyEdit => {
            "It says that Edit rules cover every editing tool. In practice, only Edit rules that have a path do."
        }
        DocumentationGap::RelativeRuleReachesOtherDirectories => {
            "It says that a relative path in a rule applies only to the current folder. In practice, deny and ask rules apply in every working directory."
        }
        DocumentationGap::AskRuleIgnored => {
            "It says that an ask rule always prompts. In practice, the ask rule for this call is ignored."
        }
        DocumentationGap::HookAsksInDontAsk => {
            "It says that dontAsk mode never prompts. In practice, it prompts when a hook answers ask."
        }
        DocumentationGap::PlanDoesNotBlock => {
            "It says that plan mode blocks changes. In practice, edits only prompt, and Bash allow rules still apply."
        }
    }
}

fn unobserved(what: Unobserved) -> &'static str {
    match what {
        Unobserved::WindowsPaths => "Windows paths are matched as the documentation says.",
        Unobserved::PowerShell => "PowerShell rules are matched as the documentation says.",
        Unobserved::ConnectorAsk => "Connector settings are applied as the documentation says.",
        Unobserved::AutoMode => "Rules are applied in auto mode as the documentation says.",
        Unobserved::Tool => "Claude Code did not offer this tool when its behaviour was recorded.",
    }
}

/// Describes what is not modelled, as a clause.
pub(crate) fn unmodelled(what: Unmodelled) -> Sentence {
    let text = match what {
        Unmodelled::Classifier => "a classifier model reviews the call",
        Unmodelled::PowerShellLine => "the PowerShell line is more than one simple command",
        Unmodelled::DriveLetterRule => {
            "a rule's path starts with a drive letter instead of the documented form //c/"
        }
        Unmodelled::GarbledPathRule => {
            "a path rule has stray brackets or backslashes, so Toolgate cannot tell which files it covers"
        }
        Unmodelled::BrokenRemoval => {
            "the line has a syntax error near a command that removes files"
        }
        Unmodelled::HugeLine => "the line is over Toolgate's limits on size and nesting",
        Unmodelled::Sandbox => "the sandbox can approve a command by itself",
        Unmodelled::UnknownTool => "the tool is neither built in nor named like an MCP tool",
    };
    Sentence::prose(text)
}
