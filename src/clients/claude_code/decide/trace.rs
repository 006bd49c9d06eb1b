//! The client's answer to one call, with its trace.

use std::ops::Range;
use std::sync::Arc;

use crate::base::Verdict;
use crate::clients::Outcome;
use crate::clients::claude_code::line::Construct;
use crate::clients::claude_code::{Caveat, Mode, Rule, Unmodelled};

/// The outcome of a call and everything that led to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub outcome: Outcome,
    pub cause: Cause,
    /// The mode in force.
    pub mode: Mode,
    /// No allow rule can end this prompt, so it offers no "don't ask again".
    pub forced: bool,
    /// The setting, if any, that turned a prompt into a refusal. `cause` then explains the prompt.
    pub no_prompt: Option<NoPrompt>,
    /// The commands of a shell line, in the order written.
    pub parts: Vec<Part>,
    /// A file tool's path, made absolute, or a URL's host.
    pub subject: Option<String>,
    /// The pattern of the deciding path rule, as an absolute path.
    pub resolved_rule: Option<String>,
    pub caveats: Vec<Caveat>,
}

impl Trace {
    /// Returns every rule that decided the call or one of its parts. A rule may be repeated.
    pub fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.cause.rule().into_iter().chain(self.parts.iter().filter_map(|part| part.cause.rule()))
    }

    /// Returns true if the real outcome cannot be known. `outcome` is then never an allow.
    pub fn is_unmodelled(&self) -> bool {
        self.caveats.iter().any(|caveat| matches!(caveat, Caveat::NotModelled(_)))
    }
}

/// One command of a shell line.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The command as written, without its redirections.
    pub text: String,
    /// The command's bytes in the line.
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub cause: Cause,
    /// The spelling that the rule matched, if it is not `text`. For a path rule, this is the file.
    pub matched: Option<String>,
}

/// Why a call, or one part of it, got its verdict.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// A rule of the list that gave the verdict.
    Rule(Arc<Rule>),
    /// The managed settings file stops the client from starting.
    RefusesToStart,
    /// `--tools` leaves the tool out.
    NotInToolsFlag,
    /// Grep and Glob are not offered while Bash is.
    SearchToolsOff,
    /// A configured MCP server has a name that the client keeps for one of its own.
    ReservedServer,
    Hook,
    /// The input lacks this field, or it cannot be read.
    InvalidInput(&'static str),
    /// `rm` or `rmdir` of this folder always prompts.
    CriticalRemoval(String),
    /// The tool always needs a person's answer.
    NeedsPerson,
    /// The organisation has set this connector tool to ask.
    ConnectorAsk,
    /// A write to this path prompts whatever the allow rules say.
    ProtectedPath(String),
    /// `plan` prompts, or `acceptEdits`, `auto` or `bypassPermissions` approves.
    Mode(Mode),
    /// A read inside a working directory.
    WorkingDirectory,
    /// A file in which the client keeps its memory, tasks or transcripts.
    ClientsOwnFile,
    /// `blockReadsOutsideWorkingDirectories` is on.
    OutsideReadsBlocked,
    /// The command is in the client's read-only set.
    ReadOnly,
    /// The command runs no program: it is an assignment, or a `cd` to the current folder.
    NoEffect,
    /// The host is one that the client approves by itself.
    TrustedHost,
    /// The tool needs no approval.
    NeedsNoApproval,
    /// Each command of the line is approved, for its own reason.
    EveryPart,
    /// Nothing approves the call.
    NoRule,
    /// The command prompts even if a Bash allow rule matches it.
    Obstacle(Obstacle),
    /// The command would need no rule if the line did not have this syntax.
    NotPlain(Construct),
    NotModelled(Unmodelled),
}

impl Cause {
    pub fn rule(&self) -> Option<&Arc<Rule>> {
        match self {
            Self::Rule(rule) => Some(rule),
            _ => None,
        }
    }
}

/// What keeps a shell command from being approved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The client does not analyse a line with this syntax.
    Opaque(Construct),
    /// Only a bare `Bash` rule approves a line with this syntax.
    Unsplittable(Construct),
    /// A `$(` or `${` that is never closed.
    OpenSubstitution,
    /// `xargs` could hand a program a file that a Read rule covers.
    ReadsFromInput,
    Background,
    SeveralCds,
    CdWithGit,
    /// `cd` with more than one operand.
    CdOperands,
    /// The command creates this part of a git repository, on a line that runs `git`.
    GitInternals(String),
    /// The command reads this path, which is outside the working directories.
    ReadsOutside(String),
    /// The command changes this path, which is outside the working directories.
    WritesOutside(String),
    /// The command redirects output to this path, which needs an `Edit` rule or `acceptEdits`.
    Redirection(String),
    /// The client cannot tell which file this operand names.
    UnclearPath(String),
    /// This operand cannot be resolved, because the line changes folder.
    PathAfterCd(String),
    /// `cp` or `mv` with an option.
    CopyOptions,
    /// The command could run other code, so only an exact rule for the whole line approves it.
    NeedsExactRule,
    /// A shell's `-c` string runs `rm` or `rmdir`, and a deny rule matches that command or its
    /// file.
    RemovalInShell,
}

/// A setting that turns prompts into refusals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPrompt {
    DontAsk,
    DenyInsteadOfPrompting,
}
