//! Permission rules and their grammar: `Tool` or `Tool(specifier)`.

use std::cmp::Reverse;
use std::ops::Range;

use super::domain;
use crate::base::{Layer, Verdict};
use crate::clients::claude_code::{CommandPattern, Parameter, PathPattern, lists};
use crate::clients::paths::Folders;

/// One entry of an `allow`, `ask` or `deny` list.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The rule's index in [`ClaudeCode::rules`](crate::clients::claude_code::ClaudeCode::rules).
    pub id: usize,
    pub list: Verdict,
    pub source: Origin,
    /// The entry's text, or its JSON if the entry is not a string.
    pub text: String,
    /// The line in the file, counting from 1. It is 0 for a rule from a flag.
    pub line: usize,
    /// The entry's bytes in the file, including its quotes.
    pub span: Range<usize>,
    pub form: Result<Form, Defect>,
    /// Why the client does not load the rule. This is independent of whether it is well formed.
    pub dropped: Option<Dropped>,
    /// The rule is in a local file that other projects read too.
    pub is_shared: bool,
}

impl Rule {
    /// Creates a rule that has no position in a file, and no id yet.
    pub(crate) fn new(text: &str, list: Verdict, source: Origin) -> Self {
        let (text, form) = (text.to_owned(), Form::parse(text, list, source));
        Self {
            id: 0,
            list,
            source,
            text,
            line: 0,
            span: 0..0,
            form,
            dropped: None,
            is_shared: false,
        }
    }

    /// Returns the parsed rule, if it is well formed and the client loads it.
    pub fn active(&self) -> Option<&Form> {
        self.form.as_ref().ok().filter(|_| self.dropped.is_none())
    }

    pub fn matcher(&self) -> Option<&Matcher> {
        self.form.as_ref().ok().map(|form| &form.matcher)
    }

    /// Returns the pattern of a Bash rule that is active.
    pub(crate) fn bash_pattern(&self) -> Option<&CommandPattern> {
        match self.active()? {
            Form { tool, matcher: Matcher::Command(pattern), .. } if tool == "Bash" => {
                Some(pattern)
            }
            _ => None,
        }
    }

    pub(crate) fn path_pattern(&self) -> Option<&PathPattern> {
        match self.matcher()? {
            Matcher::Path(_, pattern) => Some(pattern),
            _ => None,
        }
    }

    /// Returns true for an allow rule that is taken to allow any code: a bare shell rule, or a
    /// pattern that [`CommandPattern::runs_any_code`]. `auto` mode ignores such rules.
    pub(crate) fn is_ignored_in_auto_mode(&self) -> bool {
        self.list == Verdict::Allow
            && match self.matcher() {
                Some(Matcher::Tool) => {
                    ["Bash", "PowerShell", "Monitor"].iter().any(|it| self.text.starts_with(it))
                }
                Some(Matcher::Command(pattern)) => pattern.runs_any_code(),
                _ => false,
            }
    }

    /// Returns true for a path rule whose pattern is [garbled](PathPattern::garbled).
    pub(crate) fn is_garbled(&self) -> bool {
        self.path_pattern().is_some_and(|pattern| pattern.garbled)
    }

    /// Returns the pattern of a Read or Edit rule as an absolute path.
    pub(crate) fn resolved(&self, folders: &Folders) -> Option<String> {
        Some(self.path_pattern()?.resolved(self.source, folders))
    }

    pub fn layer(&self) -> Option<Layer> {
        match self.source {
            Origin::File(layer) => Some(layer),
            Origin::Flag => None,
        }
    }

    /// Returns a sort key for the client's load order: the user's file first, flags last.
    pub(super) fn load_order(&self) -> LoadOrder {
        (self.source == Origin::Flag, Reverse(self.source), self.id)
    }

    /// Returns true if the client rejects the rule. It loads other defective rules, which match
    /// nothing.
    pub(crate) fn is_invalid(&self) -> bool {
        let text = &self.text;
        match &self.form {
            Err(Defect::BadToolName) => text.is_empty() || text.starts_with(char::is_lowercase),
            Err(Defect::UnusedSpecifier) => {
                text.starts_with("mcp__") || text.starts_with("WebSearch")
            }
            Err(Defect::NotADomain) => !text.contains("(domain:"),
            Err(defect) => matches!(
                defect,
                Defect::NotText
                    | Defect::Unbalanced
                    | Defect::TextAfterParenthesis
                    | Defect::EmptySpecifier
                    | Defect::PrefixOnPath
            ),
            Ok(_) => false,
        }
    }
}

pub(crate) type LoadOrder = (bool, Reverse<Origin>, usize);

/// Where a rule was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    File(Layer),
    /// `--allowedTools` for an allow rule, or `--disallowedTools` for a deny rule.
    Flag,
}

/// Why a rule is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    /// The client ignores the whole file.
    FileIgnored,
    /// The rule is a project's allow rule, and workspace trust was not accepted.
    Untrusted,
    /// The managed file sets `allowManagedPermissionRulesOnly`.
    ManagedRulesOnly,
    /// The rule is a managed allow rule, and that file's deny or ask list cannot be read.
    BrokenRestrictions,
}

/// Why a rule can match no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Defect {
    NotText,
    /// The tool's name is missing, starts in lower case, or holds a space or punctuation.
    BadToolName,
    /// A parenthesis is never opened or never closed.
    Unbalanced,
    TextAfterParenthesis,
    /// `Tool()` or `Bash(:*)`.
    EmptySpecifier,
    /// A file tool's specifier that ends in `:*`.
    PrefixOnPath,
    /// A path on a tool other than `Read` and `Edit`.
    PathOnOtherTool,
    /// An allow glob anywhere but in the tool part of an MCP name.
    AllowGlob,
    GlobWithSpecifier,
    /// An MCP name with a character that the client turns into `_` in tools, but not in rules.
    UnnormalisedName,
    /// A `WebFetch` specifier that is not `domain:` and a bare host.
    NotADomain,
    /// `Agent(name)` or `Skill(name)` in `ask`.
    NameInAsk,
    /// `Tool(parameter:value)` in `allow`.
    ParameterInAllow,
    /// The tool has no use for this specifier.
    UnusedSpecifier,
}

/// Reading or changing a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAccess {
    Read,
    Edit,
}

/// A well-formed rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The tool's current name, a glob, or an MCP server.
    pub tool: String,
    /// The text in the parentheses, unescaped.
    pub specifier: Option<String>,
    pub matcher: Matcher,
    /// The specifier read as `field:value`, in deny and ask. A rule can have both readings:
    /// `Bash(timeout:*)` is a command prefix and also a test of the `timeout` field.
    pub parameter: Option<Parameter>,
}

/// The calls of its tool that a rule covers.
#[derive(Clone, Debug, PartialEq)]
pub enum Matcher {
    /// Every call. A rule with this matcher, such as `Bash`, is called a bare rule.
    Tool,
    /// Bash or PowerShell commands.
    Command(CommandPattern),
    Path(FileAccess, PathPattern),
    /// A host pattern, in lower case and punycode.
    Domain(String),
    /// A subagent's or skill's name.
    Name(String),
    /// The start of a skill's name.
    NamePrefix(String),
    /// Only the calls that [`Form::parameter`] matches.
    Parameter,
}

impl Form {
    /// Reads a rule as the client would in the given list.
    pub fn parse(text: &str, list: Verdict, source: Origin) -> Result<Self, Defect> {
        let (name, specifier) = split(text)?;
        let tool = lists::RENAMED_TOOLS.get(name).unwrap_or(name);
        check_name(tool, list)?;
        let is_mcp = tool.starts_with("mcp__");
        let form = |matcher, parameter| {
            Ok(Self { tool: tool.to_owned(), specifier: specifier.clone(), matcher, parameter })
        };
        let content = match specifier.as_deref() {
            None => return form(Matcher::Tool, None),
            Some("" | "*") if source == Origin::Flag && !(is_mcp && list == Verdict::Allow) => {
                return form(Matcher::Tool, None);
            }
            Some("" | ":*") => return Err(Defect::EmptySpecifier),
            Some("*") if is_mcp => return Err(Defect::UnusedSpecifier),
            Some("*") => return form(Matcher::Tool, None),
            Some(_) if tool.contains('*') => return Err(Defect::GlobWithSpecifier),
            Some(content) if tool == "WebSearch" && content.contains(['*', '?']) => {
                return Err(Defect::UnusedSpecifier);
            }
            Some(content) => content,
        };
        if lists::FILE_TOOLS.has(tool) && content.ends_with(":*") {
            return Err(Defect::PrefixOnPath);
        }
        let parameter = Parameter::parse(tool, content);
        match (matcher(tool, content, list), parameter) {
            (Ok(matcher), parameter) => form(matcher, parameter.filter(|_| list != Verdict::Allow)),
            (Err(Defect::UnusedSpecifier), Some(_)) if list == Verdict::Allow => {
                Err(Defect::ParameterInAllow)
            }
            (Err(_), Some(parameter)) if list != Verdict::Allow => {
                form(Matcher::Parameter, Some(parameter))
            }
            (Err(defect), _) => Err(defect),
        }
    }

    /// Returns the text of a rule with this specifier, escaping it if necessary.
    pub fn write(tool: &str, specifier: &str) -> String {
        let balanced = specifier.matches('(').count() == specifier.matches(')').count();
        if balanced && !specifier.contains('\\') {
            return format!("{tool}({specifier})");
        }
        format!(
            "{tool}({})",
            specifier.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)")
        )
    }
}

fn split(text: &str) -> Result<(&str, Option<String>), Defect> {
    let Some((name, rest)) = text.split_once('(') else {
        return if text.contains(')') { Err(Defect::Unbalanced) } else { Ok((text, None)) };
    };
    let Some(content) = rest.strip_suffix(')') else {
        return Err(if rest.contains(')') {
            Defect::TextAfterParenthesis
        } else {
            Defect::Unbalanced
        });
    };
    if content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
        return Err(Defect::Unbalanced);
    }
    Ok((name, Some(content.replace(r"\(", "(").replace(r"\)", ")").replace(r"\\", r"\"))))
}

fn check_name(tool: &str, list: Verdict) -> Result<(), Defect> {
    let legal = tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c));
    let mcp = tool.strip_prefix("mcp__");
    if !legal && mcp.is_some() {
        return Err(Defect::UnnormalisedName);
    }
    let lower =
        tool.starts_with(|c: char| c.is_ascii_lowercase()) && mcp.is_none() && !tool.contains('*');
    if !legal || tool.is_empty() || lower {
        return Err(Defect::BadToolName);
    }
    let names_server =
        mcp.and_then(|rest| rest.split_once("__")).is_some_and(|(server, _)| !server.contains('*'));
    if list == Verdict::Allow && tool.contains('*') && !names_server {
        return Err(Defect::AllowGlob);
    }
    Ok(())
}

fn matcher(tool: &str, content: &str, list: Verdict) -> Result<Matcher, Defect> {
    Ok(match tool {
        "Bash" => Matcher::Command(CommandPattern::parse(content)),
        "PowerShell" => Matcher::Command(CommandPattern::parse_powershell(content)),
        "Read" => Matcher::Path(FileAccess::Read, PathPattern::parse(content, list)),
        "Edit" => Matcher::Path(FileAccess::Edit, PathPattern::parse(content, list)),
        "WebFetch" => Matcher::Domain(domain::parse(content).ok_or(Defect::NotADomain)?),
        "Agent" | "Skill" if list == Verdict::Ask => return Err(Defect::NameInAsk),
        "Agent" => Matcher::Name(content.to_owned()),
        "Skill" => {
            let name = content.strip_prefix('/').unwrap_or(content);
            match name.strip_suffix(":*").or_else(|| name.strip_suffix(" *")) {
                Some(prefix) => Matcher::NamePrefix(prefix.to_owned()),
                None => Matcher::Name(name.to_owned()),
            }
        }
        _ if lists::FILE_TOOLS.has(tool) => return Err(Defect::PathOnOtherTool),
        _ => return Err(Defect::UnusedSpecifier),
    })
}

/// Splits a flag's argument into rules, at the commas and spaces outside parentheses.
pub(crate) fn split_argument(argument: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    let separates = move |c: char| {
        inside = (inside || c == '(') && c != ')';
        !inside && (c == ',' || c == ' ')
    };
    argument.split(separates).map(str::trim).filter(|rule| !rule.is_empty())
}

/// Returns the tools that a bare rule names, as a glob. A server's name covers all of its tools.
pub(crate) fn tool_glob(name: &str) -> String {
    let is_server =
        name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__") && !rest.contains('*'));
    if is_server { format!("{name}__*") } else { name.to_owned() }
}
