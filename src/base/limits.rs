//! Bounds on what is read. Past one, the answer is a refusal that names it.

/// Bytes in a workspace, settings or catalog file, and in one call.
pub const FILE_BYTES: usize = 16 * 1024 * 1024;
/// Bytes that a share link unpacks to.
pub(crate) const LINK_BYTES: usize = 4 * 1024 * 1024;
/// Levels of nesting in a JSON document.
pub const JSON_DEPTH: usize = 100;
/// Values in a JSON document, and how many of them are lists and objects.
pub const JSON_VALUES: usize = 750_000;
pub(crate) const JSON_CONTAINERS: usize = 250_000;
/// Values in one settings file, rules among them.
pub(crate) const SETTINGS_VALUES: usize = 60_000;
/// Gate rules in a workspace.
pub const RULES: usize = 50_000;
/// Tools times the rules that could name them: those with a `*`, and those with the tool's name.
pub(crate) const TOOL_RULE_PAIRS: usize = 10_000_000;
/// Agents and tokens, times the scopes that `scope_implies` lists.
pub(crate) const IDENTITY_SCOPE_PAIRS: usize = 2_000_000;
/// Tokens in one delegation chain.
pub const CHAIN_LENGTH: usize = 32;
/// Characters in a regular expression.
pub const REGEX_CHARS: usize = 4_096;
/// Size of a regular expression once its repeats are written out, in character ranges.
pub(crate) const REGEX_SIZE: usize = 100_000;
/// The same, for all those of a workspace together.
pub(crate) const REGEX_TOTAL_SIZE: usize = 1_500_000;
/// JSON values in one tool's input schema.
pub const SCHEMA_VALUES: usize = 20_000;
/// Subschemas that apply inside one another, each `$ref` that is followed included.
pub(crate) const SCHEMA_DEPTH: usize = 400;
/// Steps in running the rules on one call, and again in checking it against the schema.
pub(crate) const DECISION_STEPS: usize = 200_000_000;
/// Events in the audit log, and its bytes. Past either, the oldest go.
pub const LOG_EVENTS: usize = 500;
pub const LOG_BYTES: usize = 512 * 1024;
/// Calls that wait for a person.
pub(crate) const WAITING_CALLS: usize = 50;
/// Bytes in a shell line.
pub const SHELL_BYTES: usize = 1024 * 1024;
/// Levels of quotes and substitutions inside one another in a shell line.
pub const SHELL_NESTING: usize = 16;
/// Groups, loops, conditionals and brackets in a shell line, outside quotes.
pub const SHELL_GROUPS: usize = 64;
/// Characters of `;`, `&` and `|` in a shell line, outside quotes.
pub const SHELL_OPERATORS: usize = 512;
/// Wrappers such as `sudo` and `timeout` in front of one command.
pub const SHELL_WRAPPERS: usize = 32;
/// Folders in which the `cd`s of a shell line could leave it, where deny rules name paths.
pub(crate) const SHELL_FOLDERS: usize = 256;
/// Bytes in a variable's value that are followed through a shell line.
pub(crate) const SHELL_VARIABLE_BYTES: usize = 256;
/// Work on one question about one identity and tool, in comparisons of a value with an operand.
pub(crate) const PROOF_WORK: usize = 40_000_000;
/// Work on one search for text that passes several constraints, in the same unit.
pub(crate) const TEXT_WORK: usize = 400_000;
/// Calls back that a replay still knows a repeat by.
pub(crate) const REPLAY_IDS: usize = 200_000;
/// Bytes of prompts, and again of changed calls, that a replay holds. Its totals stay exact.
pub(crate) const REPLAY_BYTES: usize = 8 * 1024 * 1024;
/// Different changed calls that a replay lists.
pub(crate) const REPLAY_CHANGES: usize = 1_000;
