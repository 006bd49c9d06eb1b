//! Decides a call as opencode does, and says why.

use std::sync::Arc;

use super::line::{self, Unreadable};
use super::model::Compiled;
use super::rules::{Notation, OUTSIDE, Rule, SHELL, with_slashes};
use crate::base::{Action, Sentence, Verdict, sentence};
use crate::clients::common::{self, McpTool, Part};
use crate::clients::paths::below;
use crate::clients::{Outcome, RuleRef};

type Trace = common::Trace<Cause>;

#[derive(Clone, Debug)]
pub(super) enum Cause {
    Rule(Arc<Rule>),
    /// The rule decides about a folder outside the project, which is matched as this text.
    Outside(Arc<Rule>, String),
    Hidden(Arc<Rule>),
    Unreadable(&'static str),
    Fixed(&'static str),
    Unmodelled(Sentence),
}

impl common::Cause for Cause {
    fn reason(&self) -> Sentence {
        match self {
            Self::Rule(rule)
                if rule.notation == Notation::BuiltIn
                    && rule.agent.is_none()
                    && rule.resource.is_everything() =>
            {
                sentence!("no rule of yours matches, and opencode allows such a call")
            }
            Self::Rule(rule) if rule.notation == Notation::Policy => {
                sentence!("{} matches", rule.describe())
            }
            Self::Rule(rule) => sentence!("the last rule that matches is {}", rule.describe()),
            Self::Outside(rule, folder) => {
                sentence!("{} is outside the project, and {} matches it", folder, rule.describe())
            }
            Self::Hidden(rule) => sentence!("{} covers the whole tool", rule.describe()),
            Self::Unreadable(what) => {
                sentence!("opencode refuses a line that has {what}, whatever the rules say")
            }
            Self::Fixed(words) => Sentence::prose(words),
            Self::Unmodelled(words) => words.clone(),
        }
    }

    fn rule(&self) -> Option<&RuleRef> {
        match self {
            Self::Rule(rule) | Self::Outside(rule, _) | Self::Hidden(rule) => rule.written(),
            _ => None,
        }
    }

    fn remedy(&self) -> Option<Sentence> {
        match self {
            Self::Rule(rule) | Self::Outside(rule, _) | Self::Hidden(rule) => {
                Some(match rule.notation {
                    Notation::Policy => {
                        sentence!("Remove or narrow that policy. No rule can override it.")
                    }
                    _ => sentence!("To let this call run, add an allow rule after that one."),
                })
            }
            _ => None,
        }
    }

    fn is_unmodelled(&self) -> bool {
        matches!(self, Self::Unmodelled(_))
    }
}

fn unmodelled(cause: Sentence) -> Trace {
    let mut trace = Trace::new(Verdict::Ask, Cause::Unmodelled(cause));
    let note = "Toolgate cannot predict what opencode does with this call, so it does not count it as allowed.";
    trace.notes.push(("Not modelled", Cause::Fixed(note)));
    trace
}

/// The action of an MCP tool.
pub(super) fn action_of(tool: &McpTool) -> String {
    let kept = |unit: u16| {
        char::from_u32(unit.into())
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
            .unwrap_or('_')
    };
    format!("{}_{}", tool.server, tool.name).encode_utf16().map(kept).collect()
}

impl Compiled {
    pub(super) fn trace(&self, call: Action<'_>) -> Trace {
        if !self.agents.contains_key(&self.agent) {
            return unmodelled(sentence!("no file defines the chosen agent {}", self.agent));
        } else if self.has_unread_file {
            return unmodelled(sentence!("one of the files is past the limit on size or nesting"));
        }
        let tool = self.environment.mcp_tool(call.tool);
        let action = match (call.tool, &tool) {
            ("Bash", _) => SHELL.to_owned(),
            ("Read", _) => "read".to_owned(),
            ("Edit" | "Write", _) => "edit".to_owned(),
            ("WebFetch", _) => "webfetch".to_owned(),
            (_, Some(tool)) => action_of(tool),
            (other, None) => {
                return unmodelled(sentence!(
                    "Toolgate does not know what opencode has in place of the tool {}",
                    other
                ));
            }
        };
        let by_policy = tool.as_ref().and_then(|it| self.denying_policy("mcp.use", &it.server));
        let mut trace =
            match (by_policy.or_else(|| self.list.hiding(&action)), call.tool, call.subject()) {
                (Some(rule), ..) => Trace::new(Outcome::Hidden, Cause::Hidden(rule.clone())),
                _ if tool.is_some() => self.of_resource(&action, "*"),
                (_, _, None) => {
                    Trace::new(Verdict::Deny, Cause::Fixed("the call has no command, path or URL"))
                }
                (_, "Bash", Some(line)) => self.shell(line),
                (_, "WebFetch", Some(url)) => self.of_resource(&action, url),
                (_, _, Some(path)) => self.file(&action, path),
            };
        let note = "A rule takes its text from a variable or a file that Toolgate does not have, and is read as if that were empty.";
        trace.notes.extend(self.has_guessed_rules.then_some(("Assumed", Cause::Fixed(note))));
        trace
    }

    pub(super) fn denying_policy(&self, kind: &str, resource: &str) -> Option<&Arc<Rule>> {
        let fits = |rule: &Rule| rule.action.as_str() == kind && rule.resource.matches(resource);
        Some(self.policies.last_where(kind, resource, &fits)?.1)
            .filter(|it| it.effect() == Verdict::Deny)
    }

    /// The rule or policy that decides one resource. A built-in rule matches everything.
    pub(super) fn deciding(&self, action: &str, resource: &str) -> Option<&Arc<Rule>> {
        let resource = with_slashes(resource);
        let by_policy = (!self.policies.rules.is_empty())
            .then(|| self.denying_policy("tool.use", &format!("{action}:{resource}")));
        by_policy.flatten().or_else(|| Some(self.list.deciding(action, &resource)?.1))
    }

    fn check(&self, action: &str, resource: &str) -> (Verdict, Cause) {
        let decided =
            self.deciding(action, resource).map(|rule| (rule.effect(), Cause::Rule(rule.clone())));
        decided.unwrap_or((Verdict::Ask, Cause::Fixed("no rule matches")))
    }

    fn of_resource(&self, action: &str, resource: &str) -> Trace {
        let (verdict, cause) = self.check(action, resource);
        Trace::new(verdict, cause)
    }

    /// The check of the folders that are outside the project, unless it allows them all.
    fn outside<'a>(&self, folders: impl IntoIterator<Item = &'a str>) -> Option<Trace> {
        let outside =
            folders.into_iter().filter(|it| below(&self.environment.folders.cwd, it).is_none());
        let texts = outside.map(|it| format!("{}/*", it.trim_end_matches('/')));
        let (rule, text) = texts
            .filter_map(|it| Some((self.deciding(OUTSIDE, &it)?, it)))
            .max_by_key(|it| it.0.effect())?;
        (rule.effect() != Verdict::Allow)
            .then(|| Trace::new(rule.effect(), Cause::Outside(rule.clone(), text)))
    }

    /// A path as the rules see it: relative inside the project, and absolute outside.
    pub(super) fn resource_of(&self, path: &str) -> String {
        below(&self.environment.folders.cwd, path)
            .map_or(path, |it| if it.is_empty() { "." } else { it })
            .to_owned()
    }

    fn file(&self, action: &str, written: &str) -> Trace {
        let (environment, path) = (&self.environment, self.environment.folders.resolve(written));
        let mut known =
            environment.files.iter().map(|it| &it.path).chain([&environment.folders.cwd]);
        let is_folder = action == "read"
            && known.any(|it| below(&path, it).is_some_and(|rest| !rest.is_empty()));
        let is_inside = below(&environment.folders.cwd, &path).is_some();
        let folder = if is_folder || is_inside {
            &path
        } else {
            path.rsplit_once('/').map_or("", |it| it.0)
        };
        let resource = self.resource_of(&path);
        let mut trace =
            self.outside([folder]).unwrap_or_else(|| self.of_resource(action, &resource));
        trace.path = Some(resource);
        trace
    }

    fn shell(&self, text: &str) -> Trace {
        let line = match line::read(text, &self.environment.folders) {
            Ok(line) => line,
            Err(Unreadable::Refused(what)) => {
                return Trace::new(Verdict::Deny, Cause::Unreadable(what));
            }
            Err(Unreadable::TooLarge) => {
                return unmodelled(sentence!("the line is past the limit on size or nesting"));
            }
        };
        if let Some(trace) = self.outside(line.folders.iter().map(String::as_str)) {
            return trace;
        }
        let parts = line.commands.into_iter().map(|(text, span)| {
            let (verdict, cause) = self.check(SHELL, &text);
            Part { text, span, verdict, cause }
        });
        let mut trace = Trace::of_parts(
            parts.collect(),
            Cause::Fixed("the line has no command that rules are tried on"),
        );
        let note = "opencode tries no rule on an assignment, on a declaration such as export, or on a cd to a known folder.";
        trace.notes.extend(line.has_unmatched.then_some(("Not matched", Cause::Fixed(note))));
        trace
    }
}
