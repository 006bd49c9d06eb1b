//! Gets the tools of the servers that an import names.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Command;

use toolgate::base::text::{self, count, visible};
use toolgate::base::{Problem, secrets, sentence};
use toolgate::clients::servers::{self, Configured};
use toolgate::enforce::setup::{command_line, without_proxy};
use toolgate::gate::catalog::import::Listing;
use toolgate::workspace::{FileKind, classify};

use super::{Args, fetch};
use crate::files;
use crate::output::{self, Failure};

/// Each server's name, with its tools or why they could not be had.
pub type Listings = Vec<(String, Result<Listing, Failure>)>;

pub fn listings(args: &Args) -> Result<Listings, Failure> {
    let name = || {
        args.server.clone().ok_or_else(|| {
            Failure::new("--server", "give the server's name, as the client's configuration has it")
        })
    };
    let Some(file) = &args.from else {
        return Ok(vec![(
            name()?,
            command(without_proxy(&args.command))
                .and_then(|mut it| fetch::tools_of(&mut it, args.timeout)),
        )]);
    };
    let at_fault = |problem| Failure::new(file.display(), problem);
    let bytes = files::read_bytes(file)?;
    let text = text::decode(&bytes).map_err(at_fault)?;
    if classify(&file.to_string_lossy(), &bytes) == FileKind::ToolList {
        return Ok(vec![(name()?, Ok(Listing::read(&text).map_err(at_fault)?))]);
    }
    let chosen = startable(servers::read(&text).map_err(at_fault)?, args.server.as_deref())
        .map_err(at_fault)?;
    get_consent(file, &chosen, args.yes)?;
    Ok(chosen
        .into_iter()
        .map(|it| (it.name.clone(), fetch_configured(&it, args.timeout)))
        .collect())
}

fn startable(mut all: Vec<Configured>, only: Option<&str>) -> Result<Vec<Configured>, Problem> {
    all.retain(|it| only.is_none_or(|name| it.name == name));
    for server in all.extract_if(.., |it| it.command.is_empty() || it.is_disabled && only.is_none())
    {
        output::warn(&match server.command.is_empty() {
            true => sentence!(
                "{} is skipped, because it is not a server on stdio. Save its {} result, and import that file.",
                server.name,
                "tools/list"
            ),
            false => sentence!("{} is skipped, because it is disabled.", server.name),
        });
    }
    let missing = || match only {
        Some(name) => Problem::new(format!("this file starts no server named `{name}`")),
        None => Problem::new("this file starts no MCP server").help(
            "give a client's configuration, such as .mcp.json, or a saved `tools/list` result",
        ),
    };
    Some(all).filter(|it| !it.is_empty()).ok_or_else(missing)
}

/// Shows what would run. A variable or a folder can change that as much as an argument can.
fn get_consent(file: &Path, servers: &[Configured], is_given: bool) -> Result<(), Failure> {
    let mut terminal = io::stderr();
    writeln!(
        terminal,
        "To list their tools, Toolgate runs these commands from {}:",
        visible(&file.to_string_lossy())
    )?;
    for Configured { name, command, environment, folder, .. } in servers {
        let folder = folder.iter().map(|it| format!("cd {} && ", command_line(&[it])));
        let variables =
            environment.iter().map(|(name, value)| format!("{name}={} ", command_line(&[value])));
        let line =
            String::from_iter(folder.chain(variables)) + &command_line(without_proxy(command));
        writeln!(terminal, "  {}: {}", visible(name), visible(&secrets::mask(&line)))?;
    }
    if is_given {
        return Ok(());
    } else if !io::stdin().is_terminal() || file == Path::new("-") {
        return Err(Failure("nothing was run, because there is no terminal to ask on; if you trust these commands, add --yes".to_owned()));
    }
    write!(terminal, "Run {}? [y/N] ", count(servers.len(), "command"))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure("nothing was run".to_owned())),
    }
}

fn fetch_configured(server: &Configured, seconds: u32) -> Result<Listing, Failure> {
    let expand = |text: &String| servers::expand(text, &|name| std::env::var(name).ok());
    let words: Vec<String> =
        without_proxy(&server.command).iter().map(expand).collect::<Result<_, _>>()?;
    let mut command = command(&words)?;
    for (name, value) in &server.environment {
        command.env(name, expand(value)?);
    }
    if let Some(folder) = &server.folder {
        command.current_dir(expand(folder)?);
    }
    fetch::tools_of(&mut command, seconds)
}

fn command(words: &[String]) -> Result<Command, Failure> {
    let (program, arguments) =
        words.split_first().ok_or_else(|| Failure("the server's command is empty".to_owned()))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}
