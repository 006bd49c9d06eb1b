//! Decides a call as Codex does.

use serde_json::Value;

use super::cause::Cause;
use super::line::{self, Command};
use super::model::Compiled;
use super::removal::is_forced_removal;
use super::sandbox::{Access, Mode};
use super::settings::Policy;
use crate::base::text::shell_word;
use crate::base::{Action, Sentence, Verdict, limits, sentence};
use crate::clients::Outcome;
use crate::clients::common::{self, McpTool, Node, Part};
use crate::clients::paths::below;

type Trace = common::Trace<Cause>;

/// The command that a listed MCP server is taken to have, if no file gives it one.
const LISTED_COMMAND: &str = "mcp-server";

fn unmodelled(cause: Sentence) -> Trace {
    let mut trace = Trace::new(Verdict::Ask, Cause::Unmodelled(cause));
    let note = "Toolgate cannot predict what Codex does with this call, so it does not count it as allowed.";
    trace.notes.push(("Not modelled", Cause::Fixed(note)));
    trace
}

impl Compiled {
    pub(super) fn trace(&self, action: Action<'_>) -> Trace {
        if let Some(refusal) = &self.settings.refusal {
            let cause = self.describe(refusal);
            return match refusal.fault.is_unmodelled {
                true => unmodelled(sentence!("Toolgate cannot read {}", cause)),
                false => Trace::new(
                    Verdict::Deny,
                    Cause::Fault(sentence!("Codex refuses to start because of {}", cause)),
                ),
            };
        }
        let has_shell = self.settings.merged.bool_at(&["features", "shell_tool"]) != Some(false);
        match (action.tool, action.subject()) {
            ("Bash" | "Read", _) if !has_shell => Trace::new(
                Outcome::Hidden,
                Cause::Setting(
                    "features.shell_tool".to_owned(),
                    "is false, so the model has no shell",
                ),
            ),
            ("Bash", Some(line)) => self.shell(line, action.is_escalated()),
            ("Edit" | "Write", Some(path)) => self.patch(path, action.tool == "Edit"),
            ("Read", Some(path)) => self.read(path),
            ("Bash" | "Edit" | "Write" | "Read", None) => {
                Trace::new(Verdict::Deny, Cause::Fixed("the call has no command or path"))
            }
            ("WebFetch", _) => unmodelled(sentence!(
                "Codex has no {} tool. It uses a web search or a shell command such as {} instead",
                "WebFetch",
                "curl"
            )),
            (tool, _) => match self.environment.mcp_tool(tool) {
                Some(tool) => self.mcp(&tool),
                None => unmodelled(sentence!(
                    "Toolgate does not know what Codex has in place of the tool {}",
                    tool
                )),
            },
        }
    }

    /// A prompt, or a refusal where the policy shows no such prompt.
    fn prompt(&self, cause: Cause, is_shown: bool) -> (Verdict, Cause) {
        if is_shown {
            (Verdict::Ask, cause)
        } else {
            (Verdict::Deny, Cause::NoPrompt(cause.into(), self.settings.policy))
        }
    }

    fn shell(&self, line: &str, is_escalated: bool) -> Trace {
        let (policy, sandbox) = (self.settings.policy, &self.settings.sandbox);
        if line.len() > limits::SHELL_BYTES {
            return unmodelled(sentence!("the line is past the limit on size"));
        } else if line
            .split("&&")
            .take(2)
            .any(|it| it.trim_start().starts_with("apply_patch") && it.contains("<<"))
        {
            return unmodelled(sentence!(
                "Codex applies this line as a patch, so try its files with {} or {}",
                "Edit",
                "Write"
            ));
        } else if is_escalated && !policy.asks_to_leave_sandbox() {
            return Trace::new(Verdict::Deny, Cause::NoPrompt(Cause::Escalation.into(), policy));
        }
        let option = if self.settings.merged.bool_at(&["allow_login_shell"]) == Some(false) {
            "-c"
        } else {
            "-lc"
        };
        let split = line::split(line);
        let note =
            split.as_ref().err().map(|obstacle| ("Not split", Cause::NotSplit(obstacle, option)));
        let whole = |_| {
            vec![Command {
                words: ["/bin/bash", option, line].map(str::to_owned).into(),
                span: 0..line.len(),
            }]
        };
        let parts = split.unwrap_or_else(whole).into_iter().map(|Command { words, span }| {
            let (verdict, cause) = self.command(&words, is_escalated);
            Part { text: line.get(span.clone()).unwrap_or("").to_owned(), span, verdict, cause }
        });
        let mut trace = Trace::of_parts(parts.collect(), Cause::NoRule(policy));
        if let Some(unread) =
            self.rules.faults.first().filter(|_| self.rules.dropping_fault().is_none())
        {
            // A required rule holds whatever the unread file does, and only the strictest is certain.
            let is_required = matches!(&trace.cause, Cause::Rule(rule) if rule.listed.source.as_ref().is_some_and(|it| it.file.name.ends_with(".toml")));
            if !(is_required && trace.outcome == Outcome::Deny) {
                return unmodelled(sentence!("Toolgate cannot read {}", self.describe(unread)));
            }
        }
        trace.notes.extend(note);
        trace.is_forced = trace
            .parts
            .iter()
            .any(|it| it.verdict == Verdict::Ask && matches!(it.cause, Cause::Rule(_)));
        let is_approved = trace.parts.iter().all(|part| matches!(part.cause, Cause::Rule(_)));
        let (is_inside, why) = match (sandbox.mode(), is_approved) {
            (Mode::FullAccess, _) => (false, ", because Codex has full access"),
            (_, true) if sandbox.has_denied_paths() => (true, ", because a path is denied"),
            (_, true) => (false, ", because an allow rule lifts it"),
            (_, false) => (true, ""),
        };
        trace.sandbox = (trace.outcome == Outcome::Allow).then_some((is_inside, Cause::Fixed(why)));
        trace
    }

    fn command(&self, words: &[String], is_escalated: bool) -> (Verdict, Cause) {
        let policy = self.settings.policy;
        if let Some(rule) = self.rules.strictest(words, &self.environment.folders) {
            return match rule.listed.list {
                Verdict::Ask => self.prompt(Cause::Rule(rule.clone()), policy.asks_for_rules()),
                verdict => (verdict, Cause::Rule(rule.clone())),
            };
        }
        match is_forced_removal(words) {
            None => (
                Verdict::Ask,
                Cause::Unmodelled(sentence!("the line is past the limit on size or nesting")),
            ),
            Some(true) => self.prompt(Cause::ForcedRemoval, policy != Policy::Never),
            Some(false) if policy == Policy::Untrusted => (Verdict::Ask, Cause::NoRule(policy)),
            Some(false) if is_escalated && self.settings.sandbox.mode() != Mode::FullAccess => {
                (Verdict::Ask, Cause::Escalation)
            }
            Some(false) => (Verdict::Allow, Cause::NoRule(policy)),
        }
    }

    fn patch(&self, path: &str, is_edit: bool) -> Trace {
        // In a patch, `~` is an ordinary name.
        let path = self.environment.folders.resolve(&if path.starts_with('~') {
            format!("./{path}")
        } else {
            path.to_owned()
        });
        let (access, root) = self.settings.sandbox.access(&path);
        let (verdict, cause) = match (access, self.settings.policy) {
            (Access::Deny, _) if is_edit => (Verdict::Deny, Cause::Path(access, root)),
            (_, Policy::Untrusted) => (
                Verdict::Ask,
                Cause::Setting(
                    "untrusted".to_owned(),
                    "is the policy, and it asks about every patch",
                ),
            ),
            (Access::Write, _) => (Verdict::Allow, Cause::Path(access, root)),
            (_, policy) => self.prompt(Cause::Path(access, root), policy.asks_to_leave_sandbox()),
        };
        let mut trace = Trace::new(verdict, cause);
        (trace.path, trace.is_forced) = (Some(path), true);
        trace
    }

    /// Codex reads files with shell commands, so the mildest of the usual ones decides.
    fn read(&self, path: &str) -> Trace {
        let path = self.environment.folders.resolve(path);
        let note = "Codex has no Read tool and reads files with shell commands, so this is the verdict for such a command.";
        let word = below(&self.environment.folders.cwd, &path)
            .filter(|it| !it.is_empty())
            .unwrap_or(&path);
        let by = |program: &str| self.shell(&format!("{program} {}", shell_word(word)), false);
        let mut trace = match self.settings.sandbox.access(&path) {
            (Access::Deny, root) => Trace::new(Verdict::Deny, Cause::Path(Access::Deny, root)),
            _ => ["head", "sed -n p", "unlisted-program"].map(by).into_iter().fold(
                by("cat"),
                |mildest, other| if other.outcome < mildest.outcome { other } else { mildest },
            ),
        };
        trace.parts.clear();
        trace.notes.push(("Read by a command", Cause::Fixed(note)));
        trace.is_forced = true;
        trace
    }

    fn mcp(&self, McpTool { server, name, annotations }: &McpTool) -> Trace {
        let (policy, nothing) = (self.settings.policy, Node::EMPTY);
        let own = self.settings.merged.get(&["mcp_servers", server]).unwrap_or(&nothing);
        let setting =
            |key: &str, effect| Cause::Setting(format!("mcp_servers.{server}.{key}"), effect);
        let lists =
            |key| own.get(&[key]).and_then(Node::texts).map(|all| all.contains(&name.as_str()));
        let hidden = if own.bool_at(&["enabled"]) == Some(false) {
            Some(setting("enabled", "is false"))
        } else if lists("enabled_tools") == Some(false) {
            Some(setting("enabled_tools", "omits the tool"))
        } else {
            (lists("disabled_tools") == Some(true))
                .then(|| setting("disabled_tools", "lists the tool"))
        };
        let required = self.settings.requirements.get(&["mcp_servers"]);
        let is_admitted = required.is_none_or(|all| {
            let is_listed = self.environment.setup.mcp.contains_key(server)
                || own.get(&["url"]).or(own.get(&["command"])).is_none();
            ["command", "url"].into_iter().any(|key| {
                let actual = if is_listed {
                    Some(LISTED_COMMAND).filter(|_| key == "command")
                } else {
                    own.text_at(&[key])
                };
                actual.is_some() && all.text_at(&[server, "identity", key]) == actual
            })
        });
        if let Some(cause) = hidden.or((!is_admitted)
            .then_some(Cause::Fixed("the requirements do not list this server with its command")))
        {
            return Trace::new(Outcome::Hidden, cause);
        }
        if policy == Policy::Never && self.settings.sandbox.mode() == Mode::FullAccess {
            return Trace::new(
                Verdict::Allow,
                Cause::Setting(
                    "never".to_owned(),
                    "is the policy and the sandbox is off, so every MCP tool runs",
                ),
            );
        }
        let (key, mode) = match own.text_at(&["tools", name, "approval_mode"]) {
            Some(mode) => (format!("tools.{name}.approval_mode"), mode),
            None => (
                "default_tools_approval_mode".to_owned(),
                own.text_at(&["default_tools_approval_mode"]).unwrap_or("auto"),
            ),
        };
        let hint = |hint: &str| annotations.get(hint).and_then(Value::as_bool);
        let is_contained =
            hint("destructiveHint") == Some(false) && hint("openWorldHint") == Some(false);
        let (verdict, cause) = match mode {
            "approve" => (Verdict::Allow, setting(&key, "approves it")),
            "prompt" => self.prompt(setting(&key, "asks for a prompt"), policy != Policy::Never),
            _ if hint("readOnlyHint") == Some(true) => {
                (Verdict::Allow, Cause::Fixed("the server marks the tool as read-only"))
            }
            "auto" if is_contained => (
                Verdict::Allow,
                Cause::Fixed(
                    "the server marks the tool as neither destructive nor open to the world",
                ),
            ),
            _ => self.prompt(
                Cause::Fixed("the server does not mark the tool as read-only"),
                policy != Policy::Never,
            ),
        };
        let mut trace = Trace::new(verdict, cause);
        trace.is_forced = true;
        trace
    }
}
