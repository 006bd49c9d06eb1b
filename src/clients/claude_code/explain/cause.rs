//! Why a call or a command got its verdict, as clauses.

use super::caveat::unmodelled;
use super::rule_name;
use crate::base::sentence::{Sentence, sentence};
use crate::clients::claude_code::{Cause, Mode, Obstacle, Outcome, Ruling};
use crate::shell::Construct;

pub fn cause(cause: &Cause) -> Sentence {
    let (template, name): (&str, &str) = match cause {
        Cause::Rule(rule) => return rule_name(rule).then(" matches", &[]),
        Cause::Obstacle(what) => return obstacle(what),
        Cause::NotPlain(what) => {
            return sentence("it would need no rule, but the line has ", &[]).and(construct(*what));
        }
        Cause::NotModelled(what) => return unmodelled(*what),
        Cause::RefusesToStart => ("it does not start, as its managed settings file is broken", ""),
        Cause::NotInToolsFlag => ("{} leaves the tool out", "--tools"),
        Cause::SearchToolsOff => ("Bash takes the place of Grep and Glob", ""),
        Cause::ReservedServer => ("its server has a name that the client keeps for its own", ""),
        Cause::Hook => ("the PreToolUse hook says so", ""),
        Cause::InvalidInput(field) => ("the input has no usable {}", field),
        Cause::CriticalRemoval(path) => ("removing {} prompts in every mode", path),
        Cause::NeedsPerson => ("the tool always needs a person", ""),
        Cause::ConnectorAsk => ("the organisation has set this connector tool to ask", ""),
        Cause::ProtectedPath(path) => ("{} is a protected path", path),
        Cause::Mode(Mode::Plan) => ("the mode {} prompts for every change", "plan"),
        Cause::Mode(mode) => ("the mode {} approves it", mode.as_str()),
        Cause::WorkingDirectory => ("a read inside a working directory needs no rule", ""),
        Cause::ClientsOwnFile => ("the client keeps its own notes there", ""),
        Cause::OutsideReadsBlocked => ("{} is on", "blockReadsOutsideWorkingDirectories"),
        Cause::ReadOnly => ("it is a read-only command, which needs no rule", ""),
        Cause::NoEffect => ("it runs no program", ""),
        Cause::TrustedHost => ("the host is a documentation site that needs no rule", ""),
        Cause::NeedsNoApproval => ("the tool needs no approval", ""),
        Cause::EveryPart => ("every command of the line is approved", ""),
        Cause::NoRule => ("no rule allows it", ""),
    };
    with_name(template, name)
}

fn obstacle(obstacle: &Obstacle) -> Sentence {
    let (template, name): (&str, &str) = match obstacle {
        Obstacle::Opaque(what) => {
            return sentence("no pattern approves a line with ", &[]).and(construct(*what));
        }
        Obstacle::Unsplittable(what) => {
            return sentence("no rule for a command approves a line with ", &[])
                .and(construct(*what));
        }
        Obstacle::CdOperands => ("{} is given more than one folder", "cd"),
        Obstacle::GitInternals(path) => {
            ("it makes {}, which git could take for a repository's", path)
        }
        Obstacle::OpenSubstitution => {
            ("a substitution is never closed, and could hide a removal", "")
        }
        Obstacle::ReadsFromInput => ("{} could hand it a file that a Read rule covers", "xargs"),
        Obstacle::Background => ("{} runs a command in the background", "&"),
        Obstacle::SeveralCds => ("the line has more than one {}", "cd"),
        Obstacle::CdWithGit => ("the line runs {} in another folder", "git"),
        Obstacle::ReadsOutside(path) => ("it reads {}, outside the working directories", path),
        Obstacle::WritesOutside(path) => ("it changes {}, outside the working directories", path),
        Obstacle::Redirection(path) => ("it sends output to {}, which no Edit rule allows", path),
        Obstacle::UnclearPath(path) => ("the client cannot tell which file {} names", path),
        Obstacle::PathAfterCd(path) => {
            ("the line changes folder, so the client cannot place {}", path)
        }
        Obstacle::CopyOptions => ("no pattern approves a copy or a move with options", ""),
        Obstacle::NeedsExactRule => {
            ("it could run other code, so only an exact rule for the whole line approves it", "")
        }
        Obstacle::RemovalInShell => ("it hands a shell an {} that a deny rule names", "rm"),
    };
    with_name(template, name)
}

/// Shell syntax, as a noun phrase.
fn construct(construct: Construct) -> Sentence {
    let (template, name) = match construct {
        Construct::SyntaxError => ("a syntax error", ""),
        Construct::Length => ("over 10,000 characters", ""),
        Construct::Subshell => ("a subshell", ""),
        Construct::Group => ("a group in braces", ""),
        Construct::Case => ("a {} statement", "case"),
        Construct::Function => ("a function", ""),
        Construct::Loop => ("a loop", ""),
        Construct::Conditional => ("a conditional", ""),
        Construct::Negation => ("a {}", "!"),
        Construct::Time => ("{}", "time"),
        Construct::Substitution => ("a command substitution", ""),
        Construct::Variable => ("a variable", ""),
        Construct::Arithmetic => ("arithmetic", ""),
        Construct::AnsiQuote => ("{} quoting", "$'…'"),
        Construct::Braces => ("braces that could expand", ""),
        Construct::HereDocument => ("a here-document or here-string", ""),
        Construct::Assignment => ("an assignment", ""),
        Construct::Comment => ("a comment, or a quoted line that starts like one", ""),
        Construct::Newline => ("a line break", ""),
        Construct::TrailingSemicolon => ("a final {}", ";"),
        Construct::Operator => ("an operator such as {}", "&>"),
        Construct::Redirection => ("a redirection in that place or form", ""),
        Construct::InnerPipe => {
            ("a pipe inside a loop, conditional or substitution, or after a line continuation", "")
        }
        Construct::Lookalike => ("text that another shell would expand, such as {}", "=word"),
        Construct::Invisible => ("an invisible character", ""),
        Construct::Escape => ("a backslash before a space or line break", ""),
        Construct::Tilde => ("a word that starts with {}", "~"),
        Construct::Character => ("an unquoted bracket, brace, {} or non-ASCII character", "!"),
    };
    with_name(template, name)
}

/// What would change a refusal. A prompt has its advice instead.
pub(crate) fn remedy(ruling: &Ruling) -> Option<Sentence> {
    if ruling.outcome < Outcome::Deny || ruling.no_prompt.is_some() {
        return None;
    }
    let (template, name) = match &ruling.cause {
        Cause::Rule(_) => ("No allow rule overrides a deny rule: narrow it or remove it.", ""),
        Cause::RefusesToStart => ("Repair {}.", "managed-settings.json"),
        Cause::NotInToolsFlag => ("Add the tool to {}.", "--tools"),
        Cause::SearchToolsOff => ("Naming either in {} offers both.", "--allowedTools"),
        Cause::OutsideReadsBlocked => ("Add the folder to {}.", "additionalDirectories"),
        _ => return None,
    };
    Some(with_name(template, name))
}

/// A template with one `{}` or none.
pub(crate) fn with_name(template: &str, name: &str) -> Sentence {
    if template.contains("{}") { sentence(template, &[name]) } else { sentence(template, &[]) }
}
