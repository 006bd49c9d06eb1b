//! `toolgate proxy`: enforce a policy between an MCP client and a server, or set that up.

use std::path::{self, Component, Path, PathBuf};
use std::process::Command;

use serde_json::json;
use toolgate::base::text::{self, visible};
use toolgate::base::{ClientKind, sentence};
use toolgate::clients::servers;
use toolgate::enforce::log::Via;
use toolgate::enforce::proxy::Settings;
use toolgate::enforce::setup::{Installed, Proxy};
use toolgate::enforce::{CallerId, Enforcer, Host};
use toolgate::workspace::Workspace;

use crate::machine::{LogTo, Machine};
use crate::output::{self, Failure, Output, Status};
use crate::write::Snapshot;
use crate::{files, relay};

const ASK_SECONDS: u32 = 120;

/// Run an MCP server behind the gate, for any client that starts servers on stdio
///
/// The client sees only the tools that the caller could use. A refused call never reaches the
/// server, and a call that needs approval goes to the person as a question. A change to FILE applies
/// from the next call.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate proxy toolgate.json --agent assistant --log toolgate.jsonl --install .mcp.json
  toolgate proxy toolgate.json --agent assistant --server files -- npx -y @modelcontextprotocol/server-filesystem .
  toolgate proxy toolgate.json --agent assistant --server files --print-settings --client codex -- ./server")]
pub struct Args {
    /// A workspace file
    file: PathBuf,
    /// The agent whose scopes and rules apply to the calls
    #[arg(long, required_unless_present = "token", conflicts_with = "token")]
    agent: Option<String>,
    /// The id of the delegation token that the calls are made with
    #[arg(long, value_name = "ID")]
    token: Option<String>,
    /// The server's name in the workspace
    #[arg(long, value_name = "NAME", required_unless_present = "install")]
    server: Option<String>,
    /// Append one JSON line for each decision to this file. If that fails, the call is refused
    #[arg(long, value_name = "PATH")]
    log: Option<PathBuf>,
    /// Log each verdict, but hide and refuse nothing [default log: standard error]
    #[arg(long)]
    observe: bool,
    /// The folder that ${project} stands for [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Refuse a call if nobody has approved it after this long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    ask_timeout: Option<u32>,
    /// Print the client's settings that start the server behind this proxy
    #[arg(long)]
    print_settings: bool,
    /// The client to print settings for [default: all three]
    #[arg(long, value_parser = files::clients(), requires = "print_settings")]
    client: Option<ClientKind>,
    /// Edit a client's configuration, such as .mcp.json, to start its servers behind this proxy
    #[arg(long, value_name = "CONFIG", conflicts_with_all = ["print_settings", "command"])]
    install: Option<PathBuf>,
    /// The command that starts the server
    #[arg(last = true, required_unless_present_any = ["install", "print_settings"])]
    command: Vec<String>,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let log = match &args.log {
        Some(path) => LogTo::File(path.clone()),
        None if args.observe => LogTo::StandardError,
        None => LogTo::Nowhere,
    };
    let mut machine = Machine::new(&args.file, args.cwd.as_deref().unwrap_or(Path::new(".")), log)?;
    let policy = machine.policy()?;
    let caller = args
        .token
        .clone()
        .map_or_else(|| CallerId::Agent(args.agent.clone().unwrap_or_default()), CallerId::Token);
    let at_fault = |problem| Failure::new(args.file.display(), problem);
    policy.workspace.require_caller(caller.as_caller()).map_err(at_fault)?;
    args.server
        .iter()
        .try_for_each(|name| policy.workspace.require_server(name))
        .map_err(at_fault)?;
    let server = args.server.clone().unwrap_or_default();
    match (&args.install, args.command.split_first()) {
        (Some(file), _) => install(args, file, caller, &policy.workspace, output),
        (_, Some((program, arguments))) if !args.print_settings => {
            let enforcer = Enforcer { via: Via::Proxy, observes: args.observe };
            let settings = Settings {
                server,
                enforcer,
                ask_seconds: args.ask_timeout.unwrap_or(ASK_SECONDS),
                checks_definitions: true,
            };
            relay::run(Command::new(program).args(arguments), settings, caller, machine)
        }
        _ => print_settings(args, &server, &caller, output),
    }
}

/// `in_project` keeps relative paths, which suit a file that is shared with a project.
fn proxy(args: &Args, caller: CallerId, in_project: bool) -> Result<Proxy, Failure> {
    let written = |path: &Path| -> Result<String, Failure> {
        Ok(if in_project { path.to_owned() } else { path::absolute(path)? }
            .to_string_lossy()
            .into_owned())
    };
    if let Some(log) = args.log.as_ref().filter(|it| {
        it.is_dir() || path::absolute(it).is_ok_and(|it| !it.parent().is_some_and(Path::is_dir))
    }) {
        return Err(Failure::new(log.display(), "the log must be a file in a folder that exists"));
    }
    let mut options = Vec::new();
    for (option, path) in [("--log", &args.log), ("--cwd", &args.cwd)] {
        options.extend(path.as_deref().map(written).transpose()?.map(|it| (option, Some(it))));
    }
    options.extend(args.ask_timeout.map(|it| ("--ask-timeout", Some(it.to_string()))));
    options.extend(args.observe.then_some(("--observe", None)));
    Ok(Proxy { policy: written(&args.file)?, caller, options })
}

fn print_settings(
    args: &Args,
    server: &str,
    caller: &CallerId,
    output: &mut Output,
) -> Result<Status, Failure> {
    let own = if args.command.is_empty() {
        &[toolgate::enforce::setup::YOUR_COMMAND.to_owned()][..]
    } else {
        &args.command
    };
    for client in
        ClientKind::ALL.into_iter().filter(|it| args.client.is_none_or(|chosen| chosen == *it))
    {
        let file = servers::usual_file(client);
        let command = proxy(args, caller.clone(), !file.starts_with('~'))?.command(server, own);
        let settings = servers::settings(client, server, &command);
        match args.client {
            _ if output.wants_json => {
                output.json_line(&json!({"client": client, "file": file, "settings": settings}))?
            }
            Some(_) => output.line(settings)?,
            None => writeln!(
                output,
                "{}\n{settings}\n",
                output::paint(output::BOLD, format!("{client}, in {file}:"))
            )?,
        }
    }
    Ok(Status::Yes)
}

fn install(
    args: &Args,
    file: &Path,
    caller: CallerId,
    policy: &Workspace,
    output: &mut Output,
) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(file.display(), problem);
    let mut snapshot = Snapshot::default();
    let bytes = snapshot.read(file)?;
    let old = text::decode(&bytes).map_err(at_fault)?;
    // A client starts a project's servers in the project folder, and a user's servers anywhere.
    let is_here = file.components().filter(|it| *it != Component::CurDir).count() == 1;
    let in_project =
        is_here && !servers::is_toml(&old) && std::env::current_dir().ok() != std::env::home_dir();
    let (new, servers) = proxy(args, caller, in_project)?
        .install(&old, policy, args.server.as_deref())
        .map_err(at_fault)?;
    if new != old {
        snapshot.write(&[(file, text::encode_like(&bytes, &new).map_err(at_fault)?)])?;
    }
    let name = file.to_string_lossy();
    if output.wants_json {
        let servers = Vec::from_iter(
            servers.iter().map(|(name, state)| json!({"name": name, "state": state})),
        );
        output.json_line(&json!({"file": name, "written": new != old, "servers": servers}))?;
        return Ok(Status::Yes);
    }
    for (server, state) in &servers {
        match state {
            Installed::Guarded if args.observe => writeln!(
                output,
                "{} starts behind the proxy, which only observes.",
                visible(server)
            )?,
            Installed::Guarded => writeln!(output, "{} starts behind the proxy.", visible(server))?,
            Installed::Remote => output::warn(&sentence!(
                "{} is not guarded, because the proxy works only for servers on stdio.",
                server
            )),
            Installed::NotInCatalog => output::warn(&sentence!(
                "{} is not guarded, because it has not been imported.",
                server
            )),
        }
    }
    match new == old {
        true => writeln!(output, "{} needed no change.", visible(&name))?,
        false => writeln!(output, "Wrote {}. Restart the client to use it.", visible(&name))?,
    }
    Ok(Status::Yes)
}
