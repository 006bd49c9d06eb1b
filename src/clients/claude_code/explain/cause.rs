//! Puts the cause of a verdict into words, as a clause.

use super::caveat::unmodelled;
use super::rule_name;
use crate::base::{Sentence, sentence};
use crate::clients::Outcome;
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::{Cause, Mode, Obstacle, Trace};

pub fn cause(cause: &Cause) -> Sentence {
    match cause {
        Cause::Rule(rule) => rule_name(rule).then(" matches"),
        Cause::Obstacle(what) => obstacle(what),
        Cause::NotPlain(what) => {
            sentence!(
                "the command normally needs no rule, but this line contains {}",
                construct(*what)
            )
        }
        Cause::NotModelled(what) => unmodelled(*what),
        Cause::RefusesToStart => {
            sentence!("the client does not start, because its managed settings file is invalid")
        }
        Cause::NotInToolsFlag => sentence!("{} does not include this tool", "--tools"),
        Cause::SearchToolsOff => sentence!("Grep and Glob are not offered when Bash is available"),
        Cause::ReservedServer => {
            sentence!("the tool's MCP server has a reserved name")
        }
        Cause::Hook => sentence!("the PreToolUse hook gave this verdict"),
        Cause::InvalidInput(field) => {
            sentence!("{} is missing from the input or is invalid", field)
        }
        Cause::CriticalRemoval(path) => sentence!("removing {} prompts in every mode", path),
        Cause::NeedsPerson => sentence!("the tool always needs a person's answer"),
        Cause::ConnectorAsk => {
            sentence!("your organisation requires a prompt for this connector tool")
        }
        Cause::ProtectedPath(path) => sentence!("{} is a protected path", path),
        Cause::Mode(Mode::Plan) => sentence!("{} mode prompts for every change", "plan"),
        Cause::Mode(mode) => sentence!("{} mode approves it", mode.as_str()),
        Cause::WorkingDirectory => sentence!("a read inside a working directory needs no rule"),
        Cause::ClientsOwnFile => {
            sentence!("the file is one of the client's own memory, task or transcript files")
        }
        Cause::OutsideReadsBlocked => sentence!("{} is on", "blockReadsOutsideWorkingDirectories"),
        Cause::ReadOnly => sentence!("it is a read-only command, which needs no rule"),
        Cause::NoEffect => sentence!("the command runs no program"),
        Cause::TrustedHost => sentence!("the host is a documentation site that needs no rule"),
        Cause::NeedsNoApproval => sentence!("the tool needs no approval"),
        Cause::EveryPart => sentence!("every command in the line is approved"),
        Cause::NoRule => sentence!("no rule allows it"),
    }
}

fn obstacle(obstacle: &Obstacle) -> Sentence {
    match obstacle {
        Obstacle::Opaque(what) => {
            sentence!(
                "no pattern with a wildcard can allow a line that contains {}",
                construct(*what)
            )
        }
        Obstacle::Unsplittable(what) => {
            sentence!(
                "no rule for a specific command can allow a line that contains {}",
                construct(*what)
            )
        }
        Obstacle::CdOperands => sentence!("{} is given more than one folder", "cd"),
        Obstacle::GitInternals(path) => {
            sentence!(
                "the command creates {}, which git could mistake for part of a repository",
                path
            )
        }
        Obstacle::OpenSubstitution => {
            sentence!(
                "a substitution is never closed, so it could hide a command that removes files"
            )
        }
        Obstacle::ReadsFromInput => {
            sentence!("{} could pass the command a file that a Read rule covers", "xargs")
        }
        Obstacle::Background => sentence!("{} runs a command in the background", "&"),
        Obstacle::SeveralCds => sentence!("the line has more than one {}", "cd"),
        Obstacle::CdWithGit => sentence!("the line runs {} in another folder", "git"),
        Obstacle::ReadsOutside(path) => {
            sentence!("the command reads {}, which is outside the working directories", path)
        }
        Obstacle::WritesOutside(path) => {
            sentence!("the command changes {}, which is outside the working directories", path)
        }
        Obstacle::Redirection(path) => {
            sentence!("the command redirects output to {}, and no Edit rule allows that file", path)
        }
        Obstacle::UnclearPath(path) => {
            sentence!("the client cannot tell which file {} refers to", path)
        }
        Obstacle::PathAfterCd(path) => {
            sentence!(
                "the line changes to another folder, so the client cannot tell where {} is",
                path
            )
        }
        Obstacle::CopyOptions => {
            sentence!("no pattern can allow a copy or move command that has options")
        }
        Obstacle::NeedsExactRule => {
            sentence!(
                "the command could run other code, so it needs an allow rule for exactly this whole line"
            )
        }
        Obstacle::RemovalInShell => {
            sentence!(
                "the line starts another shell to run an {} command that a deny rule covers",
                "rm"
            )
        }
    }
}

/// Describes shell syntax, as a noun phrase.
fn construct(construct: Construct) -> Sentence {
    match construct {
        Construct::SyntaxError => sentence!("a syntax error"),
        Construct::Length => sentence!("over 10,000 characters"),
        Construct::Subshell => sentence!("a subshell"),
        Construct::Group => sentence!("a group in braces"),
        Construct::Case => sentence!("a {} statement", "case"),
        Construct::Function => sentence!("a shell function"),
        Construct::Loop => sentence!("a loop"),
        Construct::Conditional => sentence!("a conditional"),
        Construct::Negation => sentence!("a negation with {}", "!"),
        Construct::Time => sentence!("the keyword {}", "time"),
        Construct::Substitution => sentence!("a command substitution"),
        Construct::Variable => sentence!("a variable"),
        Construct::Arithmetic => sentence!("arithmetic"),
        Construct::AnsiQuote => sentence!("{} quoting", "$'…'"),
        Construct::Braces => sentence!("braces that the shell could expand"),
        Construct::HereDocument => sentence!("a here-document or here-string"),
        Construct::Assignment => sentence!("a variable assignment"),
        Construct::Comment => sentence!("a comment, or a quoted line that starts like a comment"),
        Construct::Newline => sentence!("a line break"),
        Construct::TrailingSemicolon => sentence!("a trailing {}", ";"),
        Construct::Operator => sentence!("an operator such as {}", "&>"),
        Construct::Redirection => sentence!("a redirection in this position or of this kind"),
        Construct::InnerPipe => {
            sentence!(
                "a pipe inside a loop, conditional or substitution, or after a line continuation"
            )
        }
        Construct::Lookalike => {
            sentence!("text that another shell would expand, such as {}", "=word")
        }
        Construct::Invisible => sentence!("an invisible character"),
        Construct::Escape => sentence!("a backslash before a space or line break"),
        Construct::Tilde => sentence!("a word that starts with {}", "~"),
        Construct::Character => {
            sentence!("an unquoted bracket, brace, {} or non-ASCII character", "!")
        }
    }
}

/// Says how to change a refusal. Prompts get [`Advice`](crate::clients::claude_code::Advice)
/// instead.
pub(crate) fn remedy(trace: &Trace) -> Option<Sentence> {
    if trace.outcome < Outcome::Deny || trace.no_prompt.is_some() {
        return None;
    }
    Some(match &trace.cause {
        Cause::Rule(_) => sentence!(
            "An allow rule cannot override a deny rule. To allow this call, remove the deny rule or make it more specific."
        ),
        Cause::RefusesToStart => sentence!("Repair {}.", "managed-settings.json"),
        Cause::NotInToolsFlag => sentence!("Add the tool to {}.", "--tools"),
        Cause::SearchToolsOff => {
            sentence!("To make both tools available, add Grep or Glob to {}.", "--allowedTools")
        }
        Cause::OutsideReadsBlocked => sentence!("Add the folder to {}.", "additionalDirectories"),
        _ => return None,
    })
}
