//! Reads the layers of `config.toml` and the requirements, and works out what is in force.

use super::sandbox::{Access, Mode, Sandbox};
use super::starlark::Fault;
use super::{keys, tables};
use crate::base::{Sentence, contains_word, sentence};
use crate::clients::common::{Entry, Environment, Node, NodeValue};

pub(super) const USER_CONFIG: &str = "~/.codex/config.toml";
pub(super) const PROJECT_CONFIG: &str = ".codex/config.toml";
pub(super) const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
/// The weakest layer comes first.
pub(super) const LAYERS: [&str; 4] =
    ["/etc/codex/config.toml", USER_CONFIG, PROJECT_CONFIG, "/etc/codex/managed_config.toml"];
const IGNORED_IN_PROJECT: &str =
    "profile profiles model_provider model_providers notify otel openai_base_url chatgpt_base_url";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Policy {
    #[default]
    OnRequest,
    /// The default for a project that is marked untrusted.
    Untrusted,
    /// Each flag says whether that kind of prompt is shown. If not, the call is refused.
    Granular {
        sandbox_approval: bool,
        rules: bool,
        mcp_elicitations: bool,
    },
    Never,
}

/// A fault in the file with this index in the environment.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FileFault {
    pub file: usize,
    pub fault: Fault,
}

pub(super) struct Settings {
    pub merged: Node,
    pub requirements: Node,
    /// Whether the project's own configuration and rules are read.
    pub reads_project: bool,
    pub policy: Policy,
    pub sandbox: Sandbox,
    /// Why Codex refuses to start, if it does. The other fields may then be incomplete.
    pub refusal: Option<FileFault>,
}

pub(super) fn fault_at(entry: &Entry, cause: Sentence) -> FileFault {
    FileFault { file: entry.file, fault: Fault::invalid(entry.at, cause) }
}

impl Policy {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::OnRequest => "on-request",
            Self::Untrusted => "untrusted",
            Self::Granular { .. } => "granular",
            Self::Never => "never",
        }
    }

    /// Whether a `prompt` rule leads to a prompt.
    pub(super) fn asks_for_rules(self) -> bool {
        !matches!(self, Self::Never | Self::Granular { rules: false, .. })
    }

    /// Whether a call that needs more than the sandbox gives leads to a prompt.
    pub(super) fn asks_to_leave_sandbox(self) -> bool {
        !matches!(self, Self::Never | Self::Granular { sandbox_approval: false, .. })
    }

    fn read(node: &Node) -> Option<Self> {
        let flag = |key| node.bool_at(&["granular", key]).filter(|_| node.entries().len() == 1);
        Some(match node.text() {
            Some("on-request" | "on-failure") => Self::OnRequest,
            Some("untrusted") => Self::Untrusted,
            Some("never") => Self::Never,
            _ => Self::Granular {
                sandbox_approval: flag("sandbox_approval")?,
                rules: flag("rules")?,
                mcp_elicitations: flag("mcp_elicitations")?,
            },
        })
    }
}

impl Settings {
    pub(super) fn read(environment: &Environment) -> Self {
        let (reads_project, policy, sandbox, refusal) = Default::default();
        let mut settings = Self {
            merged: Node::EMPTY,
            requirements: Node::EMPTY,
            reads_project,
            policy,
            sandbox,
            refusal,
        };
        settings.refusal = settings.load(environment).err();
        settings
    }

    fn load(&mut self, environment: &Environment) -> Result<(), FileFault> {
        let parse = |path: &str| {
            let found = environment
                .file(path)
                .and_then(|own| environment.files.iter().zip(0..).find(|it| it.0.path == own.path));
            found.map_or(Ok(Node::EMPTY), |(own, file)| {
                tables::parse(&own.text, file).map_err(|fault| FileFault { file, fault })
            })
        };
        let merge = |layers: &[Node]| {
            layers.iter().fold(Node::EMPTY, |mut merged, layer| {
                tables::merge(&mut merged, layer);
                merged
            })
        };
        let trust = |merged: &Node| {
            let written = merged.text_at(&["projects", &environment.folders.cwd, "trust_level"]);
            written.map(|level| level == "trusted").or(environment.setup.trusted.then_some(true))
        };
        let [system, user, project, managed] = LAYERS;
        let mut layers = vec![parse(system)?, parse(user)?, parse(managed)?];
        self.requirements = parse(REQUIREMENTS)?;
        self.reads_project = trust(&merge(&layers)) == Some(true);
        if self.reads_project {
            let mut own = parse(project)?;
            if let NodeValue::Map(entries) = &mut own.value {
                entries.retain(|it| !contains_word(IGNORED_IN_PROJECT, &it.key));
            }
            layers.insert(2, own);
        }
        self.merged = merge(&layers);
        self.check(environment)?;
        let trust = trust(&self.merged);
        self.policy = match self.merged.entry(&["approval_policy"]) {
            Some(entry) => Policy::read(&entry.node)
                .filter(|it| *it != Policy::Untrusted)
                .ok_or_else(|| {
                    fault_at(
                        entry,
                        sentence!(
                            "{} must be {}, {} or a complete {} table",
                            entry.key,
                            "on-request",
                            "never",
                            "granular"
                        ),
                    )
                })?,
            None if trust == Some(false) => Policy::Untrusted,
            None => Policy::OnRequest,
        };
        let mut choices = layers
            .iter()
            .rev()
            .filter_map(|it| it.entry(&["default_permissions"]).or(it.entry(&["sandbox_mode"])));
        self.sandbox = Sandbox::read(choices.next(), trust.is_some(), &self.merged, environment)?;
        self.apply_requirements(layers.last().unwrap_or(&Node::EMPTY), environment)
    }

    fn check(&self, environment: &Environment) -> Result<(), FileFault> {
        if let Some((entry, cause)) = keys::first_fault(&self.merged) {
            return Err(fault_at(entry, cause));
        }
        if let Some(entry) = self.merged.entry(&["profile"]) {
            return Err(fault_at(
                entry,
                sentence!("a profile cannot be chosen with the key {}", "profile"),
            ));
        }
        let is_configured = |server: &&Entry| {
            ["command", "url"].iter().any(|key| server.node.entry(&[key]).is_some())
                || environment.setup.mcp.contains_key(&server.key)
                || environment.mcp_tools().any(|it| it.server == server.key)
        };
        for server in keys::entries_at(&self.merged, "mcp_servers.*") {
            let has = |key| server.node.entry(&[key]);
            let (own, foreign) = if has("command").is_some() {
                ("command", ["url", "bearer_token_env_var", "http_headers"].as_slice())
            } else {
                ("url", ["args", "env"].as_slice())
            };
            if let Some(entry) =
                foreign.iter().find_map(|key| has(key)).filter(|_| has(own).is_some())
            {
                return Err(fault_at(
                    entry,
                    sentence!("an MCP server with a {} cannot have {}", own, entry.key),
                ));
            }
        }
        match keys::entries_at(&self.merged, "mcp_servers.*")
            .into_iter()
            .find(|it| !is_configured(it))
        {
            Some(server) => Err(fault_at(
                server,
                sentence!(
                    "the MCP server {} has neither a {} nor a {}",
                    server.key,
                    "command",
                    "url"
                ),
            )),
            None => Ok(()),
        }
    }

    /// What the managed layer sets takes the place of the matching list of allowed values.
    fn apply_requirements(
        &mut self,
        managed: &Node,
        environment: &Environment,
    ) -> Result<(), FileFault> {
        let allowed =
            |list, key| self.requirements.entry(&[list]).filter(|_| managed.get(&[key]).is_none());
        if let Some(entry) = allowed("allowed_approval_policies", "approval_policy") {
            let allowed: Option<Vec<Policy>> =
                entry.node.items().and_then(|it| it.iter().map(Policy::read).collect());
            let first = allowed.iter().flatten().next().copied();
            let first = first.ok_or_else(|| {
                fault_at(entry, sentence!("{} must list at least one valid policy", entry.key))
            })?;
            self.policy =
                allowed.into_iter().flatten().find(|it| *it == self.policy).unwrap_or(first);
        }
        let mut limiting = None;
        if let Some(entry) = allowed("allowed_sandbox_modes", "sandbox_mode") {
            let is_valid =
                |word: &&str| Mode::from_word(word).is_some() || *word == "external-sandbox";
            let allowed = entry
                .node
                .texts()
                .filter(|all| all.contains(&"read-only") && all.iter().all(is_valid));
            let allowed = allowed.ok_or_else(|| {
                fault_at(
                    entry,
                    sentence!(
                        "{} must list valid modes, and {} among them",
                        entry.key,
                        "read-only"
                    ),
                )
            })?;
            limiting = Some(entry).filter(|_| !allowed.contains(&self.sandbox.mode().as_str()));
        }
        let denied = self.requirements.entry(&["permissions", "filesystem", "deny_read"]);
        let paths = denied.map(|it| {
            it.node
                .texts()
                .ok_or_else(|| fault_at(it, sentence!("{} must be a list of paths", it.key)))
        });
        let paths = paths.transpose()?.unwrap_or_default();
        let is_full = self.sandbox.mode() == Mode::FullAccess;
        if let Some(entry) = limiting.or(denied.filter(|_| is_full && !paths.is_empty())) {
            if is_full && self.policy == Policy::Never {
                return Err(fault_at(
                    entry,
                    sentence!(
                        "{} takes away the full access that the policy {} relies on",
                        entry.key,
                        "never"
                    ),
                ));
            }
            self.sandbox = Sandbox::default();
        }
        paths.iter().for_each(|path| {
            self.sandbox.set(environment.folders.resolve_from("/etc/codex", path), Access::Deny)
        });
        Ok(())
    }
}
