//! Limits on input, work and stored history. Past most limits the input is refused, but past some a
//! result is partial or unknown, or old data is dropped. `docs/limits.md` has the details.

/// Bytes in a workspace, settings or catalog file, and in one call.
pub const FILE_BYTES: usize = 16 * 1024 * 1024;
/// Bytes that a share link unpacks to.
pub(crate) const LINK_BYTES: usize = 4 * 1024 * 1024;
/// Levels of nesting in a JSON document.
pub const JSON_DEPTH: usize = 100;
/// Values in a JSON document.
pub const JSON_VALUES: usize = 750_000;
/// Lists and objects in a JSON document.
pub(crate) const JSON_CONTAINERS: usize = 250_000;
/// JSON values in one settings file, including its rules.
pub(crate) const SETTINGS_VALUES: usize = 60_000;
/// Gate rules in a workspace.
pub const RULES: usize = 50_000;
/// Pairs of a tool and a gate rule, where the rule's `tool` is that tool's name or contains a `*`.
pub(crate) const TOOL_RULE_PAIRS: usize = 10_000_000;
/// The number of agents and tokens, multiplied by the number of scopes listed in `scope_implies`.
pub(crate) const IDENTITY_SCOPE_PAIRS: usize = 2_000_000;
/// Tokens in one delegation chain.
pub const CHAIN_LENGTH: usize = 32;
/// Characters in a regular expression.
pub const REGEX_CHARS: usize = 4_096;
/// Size of a regular expression: its literal bytes, character ranges and operators, counted after
/// repeats such as `a{3}` are expanded.
pub(crate) const REGEX_SIZE: usize = 100_000;
/// Total size of all the regular expressions in a workspace, in the same unit.
pub(crate) const REGEX_TOTAL_SIZE: usize = 1_500_000;
/// JSON values in one tool's input schema.
pub const SCHEMA_VALUES: usize = 20_000;
/// Depth of nested subschemas during validation, counting each `$ref` that is followed.
pub(crate) const SCHEMA_DEPTH: usize = 400;
/// Steps for running the rules on one call. Validating it against the schema gets as many again.
pub(crate) const DECISION_STEPS: usize = 200_000_000;
/// Events in the audit log. Past this limit or [`LOG_BYTES`], the oldest events are dropped.
pub const LOG_EVENTS: usize = 500;
pub const LOG_BYTES: usize = 512 * 1024;
/// Bytes in one text of a logged call. A longer text is left out.
pub(crate) const LOGGED_TEXT_BYTES: usize = 4_096;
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
/// Possible working folders that are tracked through the `cd` commands of a shell line.
pub(crate) const SHELL_FOLDERS: usize = 256;
/// Bytes in a shell variable's value. A longer value is not tracked.
pub(crate) const SHELL_VARIABLE_BYTES: usize = 256;
/// Work for one proof about one identity and tool, in the units of [`super::Work`].
pub(crate) const PROOF_WORK: usize = 40_000_000;
/// Work on checking the fixes of all the gate's findings, in the same unit. One fix gets a quarter.
pub(crate) const GATE_FIX_WORK: usize = 40_000_000;
/// Work on one search for text that passes several constraints, in the same unit.
pub(crate) const TEXT_WORK: usize = 400_000;
/// Recent call ids that a replay remembers, in order to skip duplicates.
pub(crate) const REPLAY_IDS: usize = 200_000;
/// Bytes that a replay may use to list prompts. Its list of changed calls gets the same amount.
/// Past this limit the lists are partial, but the totals stay exact.
pub(crate) const REPLAY_BYTES: usize = 8 * 1024 * 1024;
/// Memory for the calls that a person refused, and again for the latest calls, which a refusal may
/// name. Past this limit a replay suggests no rule.
pub(crate) const REPLAY_REFUSAL_BYTES: usize = 2 * 1024 * 1024;
/// Distinct calls with a changed verdict that a replay lists.
pub(crate) const REPLAY_CHANGES: usize = 1_000;

/// The states that one search of commands or paths may visit before its answer is unknown.
pub const SEARCH_STATES: usize = 100_000;

/// Tokens in one of Codex's rules files, and steps for running it.
pub const STARLARK_STEPS: usize = 2_000_000;
/// Levels of blocks, brackets and operators in such a file. Calls may nest twice as deep.
pub const STARLARK_DEPTH: usize = 64;
/// Bytes in a TOML file or in the front matter of an agent's file.
pub const CONFIG_BYTES: usize = 1024 * 1024;
/// Settings files in a workspace.
pub const CLIENT_FILES: usize = 1_000;

/// Bytes in one message from a server. A client's message is limited by [`FILE_BYTES`].
pub const SERVER_MESSAGE_BYTES: usize = 256 * 1024 * 1024;
/// Pages in a server's list of tools.
pub(crate) const TOOL_PAGES: usize = 10_000;
/// Seconds that the proxy waits for a server's list of tools.
pub(crate) const TOOL_LIST_SECONDS: i64 = 30;
/// Calls that a server has answered with a question of its own, and that may be sent again.
pub(crate) const RETRIES: usize = 1_000;
