//! The commands that take a user from a client's configuration to an enforced policy.

use super::CallerId;
use crate::base::text::shell_word;
use crate::base::{Problem, Verdict};
use crate::clients::servers::{self, Configured};
use crate::gate::identity::Agent;
use crate::workspace::Workspace;

/// The agent that an import creates if it is given no name.
pub const FIRST_AGENT: &str = "assistant";

/// Stands for the command that starts a server, where the user has to fill it in.
pub const YOUR_COMMAND: &str = "YOUR-SERVER-COMMAND";

/// How a client starts the proxy.
pub struct Proxy {
    /// The path of the workspace file.
    pub policy: String,
    pub caller: CallerId,
    /// Further options, such as `--log`, each with its value.
    pub options: Vec<(&'static str, Option<String>)>,
}

impl Proxy {
    /// Fails for a path that only a shell could make sense of, because no shell starts the proxy.
    pub fn check_paths(&self) -> Result<(), Problem> {
        let mut paths =
            self.options.iter().filter_map(|(_, value)| value.as_ref()).chain([&self.policy]);
        match paths.find(|it| it.is_empty() || it.starts_with('~')) {
            Some(path) => Err(Problem::new(format!("`{path}` cannot be used as a path here"))
                .help("give a path inside the project, or an absolute path")),
            None => Ok(()),
        }
    }

    /// The command that runs a server's own command behind the proxy.
    pub fn command(&self, server: &str, own: &[String]) -> Vec<String> {
        let policy = if self.policy.starts_with('-') {
            format!("./{}", self.policy)
        } else {
            self.policy.clone()
        };
        let caller = match &self.caller {
            CallerId::Agent(id) => ("--agent", Some(id.clone())),
            CallerId::Token(id) => ("--token", Some(id.clone())),
        };
        let mut words = vec!["toolgate".to_owned(), "proxy".to_owned(), policy];
        for (option, value) in
            [caller, ("--server", Some(server.to_owned()))].iter().chain(&self.options)
        {
            match value {
                Some(value) if value.starts_with('-') => words.push(format!("{option}={value}")),
                _ => words.extend([(*option).to_owned()].into_iter().chain(value.clone())),
            }
        }
        [words, vec!["--".to_owned()], without_proxy(own).to_vec()].concat()
    }

    /// Puts the proxy in front of the catalog's servers in a client's configuration. Returns the new
    /// text, and what became of each server.
    pub fn install(
        &self,
        text: &str,
        policy: &Workspace,
        only: Option<&str>,
    ) -> Result<(String, Vec<(String, Installed)>), Problem> {
        let mut all = servers::read(text)?;
        all.retain(|it| only.is_none_or(|name| it.name == name));
        let state =
            |it: &Configured| match policy.servers.iter().any(|server| server.name == it.name) {
                _ if it.command.is_empty() => Installed::Remote,
                true => Installed::Guarded,
                false => Installed::NotInCatalog,
            };
        let guarded = all.iter().filter(|it| state(it) == Installed::Guarded);
        let commands = Vec::from_iter(guarded.map(|it| (it, self.command(&it.name, &it.command))));
        if commands.is_empty() {
            return Err(Problem::new("this file starts no server that is in the policy's catalog")
                .help("add its servers with `toolgate import`"));
        }
        let changed = Vec::from_iter(commands.into_iter().filter(|(old, new)| old.command != *new));
        Ok((
            servers::with_commands(text, &changed)?,
            all.iter().map(|it| (it.name.clone(), state(it))).collect(),
        ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Installed {
    Guarded,
    /// The client reaches the server over HTTP, which the proxy does not speak.
    Remote,
    NotInCatalog,
}

/// A server's own command, whether or not the proxy is in front of it. Through the proxy, an import
/// would see only the tools that the policy already has.
pub fn without_proxy(command: &[String]) -> &[String] {
    let is_toolgate =
        |path: &str| matches!(path.rsplit(['/', '\\']).next(), Some("toolgate" | "toolgate.exe"));
    match command {
        [program, first, ..] if is_toolgate(program) && first == "proxy" => {
            command.splitn(2, |word| word == "--").nth(1).map_or(command, without_proxy)
        }
        _ => command,
    }
}

/// A command as it would be typed in a shell.
pub fn command_line(words: &[impl AsRef<str>]) -> String {
    Vec::from_iter(words.iter().map(|it| shell_word(it.as_ref()))).join(" ")
}

/// The commands that import the servers of a configuration file, and put the proxy in front of them.
pub fn commands_for(configuration: &str) -> String {
    let path = if configuration.starts_with('-') {
        format!("./{configuration}")
    } else {
        configuration.to_owned()
    };
    let import = command_line(&["toolgate", "import", "toolgate.json", "--from", &path]);
    let install = [
        "toolgate",
        "proxy",
        "toolgate.json",
        "--agent",
        FIRST_AGENT,
        "--log",
        "toolgate.jsonl",
        "--install",
        &path,
    ];
    format!("{import}\n{}", command_line(&install))
}

/// The command that imports one server. The user fills in the command that starts it.
pub fn command_for_server(server: &str) -> String {
    let name = if server.is_empty() { "NAME" } else { server };
    format!("toolgate import toolgate.json --server {} -- {YOUR_COMMAND}", shell_word(name))
}

/// Gives an agent the scopes that a server's tools need. A new agent asks before every call.
pub fn grant(workspace: &mut Workspace, agent: &str, server: &str) {
    if workspace.agent_mut(agent).is_none() {
        let (id, scopes) = (agent.to_owned(), Vec::new());
        workspace.agents.push(Agent {
            id,
            scopes,
            default_mode: Verdict::Ask,
            killed: false,
            client: None,
        });
    }
    let tools = workspace.servers.iter().filter(|it| it.name == server).flat_map(|it| &it.tools);
    let needed = Vec::from_iter(tools.map(|it| it.required_scope.clone()));
    for scope in needed {
        workspace
            .agent_mut(agent)
            .filter(|it| !it.scopes.contains(&scope))
            .into_iter()
            .for_each(|it| it.scopes.push(scope.clone()));
    }
}

/// The words of a command that was typed as in a shell. Nothing typed gives [`YOUR_COMMAND`].
pub fn typed_command(typed: &str) -> Result<Vec<String>, Problem> {
    let typed = if typed.trim().is_empty() { YOUR_COMMAND } else { typed };
    shlex::split(typed).ok_or_else(|| Problem::new("the command has a quote that is not closed"))
}
