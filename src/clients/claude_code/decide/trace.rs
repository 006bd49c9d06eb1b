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
    /// Set when the cause is that of a prompt, which this turned into a refusal.
    pub no_prompt: Option<NoPrompt>,
    /// The commands of a shell line, in the order written.
    pub parts: Vec<Part>,
    /// A file tool's path, made absolute, or a URL's host.
    pub subject: Option<String>,
    /// Where the deciding path rule points, as an absolute pattern.
    pub resolved_rule: Option<String>,
    pub caveats: Vec<Caveat>,
}

impl Trace {
    /// Every rule that decided the call or one of its parts. One may come twice.
    pub fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.cause.rule().into_iter().chain(self.parts.iter().filter_map(|part| part.cause.rule()))
    }

    /// Whether the outcome stands in for one that cannot be known. It is then never an allow.
    pub fn is_unmodelled(&self) -> bool {
        self.caveats.iter().any(|caveat| matches!(caveat, Caveat::NotModelled(_)))
    }
}

/// One command of a shell line.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The command as written, less its redirections.
    pub text: String,
    /// Its bytes in the line.
    pub span: Range<usize>,
    pub verdict: Verdict,
    pub cause: Cause,
    /// The spelling that the rule matched, where it is not `text`; for a path rule, the file.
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
    /// The tool exists to reach a person.
    NeedsPerson,
    /// The organisation has set this connector tool to ask.
    ConnectorAsk,
    /// A write to this path prompts whatever the allow rules say.
    ProtectedPath(String),
    /// `plan` prompts, or `acceptEdits` or `bypassPermissions` approves.
    Mode(Mode),
    /// A read inside a working directory.
    WorkingDirectory,
    /// A file in which the client keeps its memory, tasks or transcripts.
    ClientsOwnFile,
    /// `blockReadsOutsideWorkingDirectories` is on.
    OutsideReadsBlocked,
    /// The command is in the client's read-only set.
    ReadOnly,
    /// It runs no program: an assignment, or a `cd` that goes nowhere.
    NoEffect,
    /// The host is one that the client approves by itself.
    TrustedHost,
    /// The tool needs no approval.
    NeedsNoApproval,
    /// Each command of the line is approved, for its own reason.
    EveryPart,
    /// Nothing approves it.
    NoRule,
    /// Something stands in the way even of a matching Bash allow rule.
    Obstacle(Obstacle),
    /// The command would need no rule, but for this syntax somewhere in the line.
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
    /// The client does not analyse a line with this in it.
    Opaque(Construct),
    /// No rule but a bare one approves a line with this in it.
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
    /// It makes this part of a repository, on a line that runs `git`.
    GitInternals(String),
    /// It reads this path, outside the working directories.
    ReadsOutside(String),
    /// It changes this path, outside the working directories.
    WritesOutside(String),
    /// It redirects output to this path, which needs an `Edit` rule or `acceptEdits`.
    Redirection(String),
    /// The client cannot tell which file this operand names.
    UnclearPath(String),
    /// This operand is on a line that changes folder.
    PathAfterCd(String),
    /// `cp` or `mv` with an option.
    CopyOptions,
    /// It could run other code, so only an exact rule for the whole line approves it.
    NeedsExactRule,
    /// A shell's `-c` string runs `rm`, which a deny rule names.
    RemovalInShell,
}

/// What turns prompts into refusals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPrompt {
    DontAsk,
    DenyInsteadOfPrompting,
}
