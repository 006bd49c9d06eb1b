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
            sentence!("it would need no rule, but the line has {}", construct(*what))
        }
        Cause::NotModelled(what) => unmodelled(*what),
        Cause::RefusesToStart => {
            sentence!("it does not start, as its managed settings file is broken")
        }
        Cause::NotInToolsFlag => sentence!("{} leaves the tool out", "--tools"),
        Cause::SearchToolsOff => sentence!("Bash takes the place of Grep and Glob"),
        Cause::ReservedServer => {
            sentence!("its server has a name that the client keeps for its own")
        }
        Cause::Hook => sentence!("the PreToolUse hook says so"),
        Cause::InvalidInput(field) => sentence!("the input has no usable {}", field),
        Cause::CriticalRemoval(path) => sentence!("removing {} prompts in every mode", path),
        Cause::NeedsPerson => sentence!("the tool always needs a person"),
        Cause::ConnectorAsk => sentence!("the organisation has set this connector tool to ask"),
        Cause::ProtectedPath(path) => sentence!("{} is a protected path", path),
        Cause::Mode(Mode::Plan) => sentence!("the mode {} prompts for every change", "plan"),
        Cause::Mode(mode) => sentence!("the mode {} approves it", mode.as_str()),
        Cause::WorkingDirectory => sentence!("a read inside a working directory needs no rule"),
        Cause::ClientsOwnFile => sentence!("the client keeps its own notes there"),
        Cause::OutsideReadsBlocked => sentence!("{} is on", "blockReadsOutsideWorkingDirectories"),
        Cause::ReadOnly => sentence!("it is a read-only command, which needs no rule"),
        Cause::NoEffect => sentence!("it runs no program"),
        Cause::TrustedHost => sentence!("the host is a documentation site that needs no rule"),
        Cause::NeedsNoApproval => sentence!("the tool needs no approval"),
        Cause::EveryPart => sentence!("every command of the line is approved"),
        Cause::NoRule => sentence!("no rule allows it"),
    }
}

fn obstacle(obstacle: &Obstacle) -> Sentence {
    match obstacle {
        Obstacle::Opaque(what) => {
            sentence!("no pattern approves a line with {}", construct(*what))
        }
        Obstacle::Unsplittable(what) => {
            sentence!("no rule for a command approves a line with {}", construct(*what))
        }
        Obstacle::CdOperands => sentence!("{} is given more than one folder", "cd"),
        Obstacle::GitInternals(path) => {
            sentence!("it makes {}, which git could take for a repository's", path)
        }
        Obstacle::OpenSubstitution => {
            sentence!("a substitution is never closed, and could hide a removal")
        }
        Obstacle::ReadsFromInput => {
            sentence!("{} could hand it a file that a Read rule covers", "xargs")
        }
        Obstacle::Background => sentence!("{} runs a command in the background", "&"),
        Obstacle::SeveralCds => sentence!("the line has more than one {}", "cd"),
        Obstacle::CdWithGit => sentence!("the line runs {} in another folder", "git"),
        Obstacle::ReadsOutside(path) => {
            sentence!("it reads {}, outside the working directories", path)
        }
        Obstacle::WritesOutside(path) => {
            sentence!("it changes {}, outside the working directories", path)
        }
        Obstacle::Redirection(path) => {
            sentence!("it sends output to {}, which no Edit rule allows", path)
        }
        Obstacle::UnclearPath(path) => {
            sentence!("the client cannot tell which file {} names", path)
        }
        Obstacle::PathAfterCd(path) => {
            sentence!("the line changes folder, so the client cannot place {}", path)
        }
        Obstacle::CopyOptions => sentence!("no pattern approves a copy or a move with options"),
        Obstacle::NeedsExactRule => {
            sentence!(
                "it could run other code, so only an exact rule for the whole line approves it"
            )
        }
        Obstacle::RemovalInShell => {
            sentence!("it hands a shell an {} that a deny rule names", "rm")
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
        Construct::Function => sentence!("a function"),
        Construct::Loop => sentence!("a loop"),
        Construct::Conditional => sentence!("a conditional"),
        Construct::Negation => sentence!("a {}", "!"),
        Construct::Time => sentence!("{}", "time"),
        Construct::Substitution => sentence!("a command substitution"),
        Construct::Variable => sentence!("a variable"),
        Construct::Arithmetic => sentence!("arithmetic"),
        Construct::AnsiQuote => sentence!("{} quoting", "$'…'"),
        Construct::Braces => sentence!("braces that could expand"),
        Construct::HereDocument => sentence!("a here-document or here-string"),
        Construct::Assignment => sentence!("an assignment"),
        Construct::Comment => sentence!("a comment, or a quoted line that starts like one"),
        Construct::Newline => sentence!("a line break"),
        Construct::TrailingSemicolon => sentence!("a final {}", ";"),
        Construct::Operator => sentence!("an operator such as {}", "&>"),
        Construct::Redirection => sentence!("a redirection in that place or form"),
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
        Cause::Rule(_) => sentence!("No allow rule overrides a deny rule: narrow it or remove it."),
        Cause::RefusesToStart => sentence!("Repair {}.", "managed-settings.json"),
        Cause::NotInToolsFlag => sentence!("Add the tool to {}.", "--tools"),
        Cause::SearchToolsOff => sentence!("Naming either in {} offers both.", "--allowedTools"),
        Cause::OutsideReadsBlocked => sentence!("Add the folder to {}.", "additionalDirectories"),
        _ => return None,
    })
}
