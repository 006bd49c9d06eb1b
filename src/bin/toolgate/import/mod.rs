//! `toolgate import`: add servers' tools to a workspace, or check that they have not changed.

mod fetch;
mod sources;

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};
use toolgate::analysis::grants;
use toolgate::base::text::{self, count, visible};
use toolgate::base::{Sentence, Verdict, json, secrets, sentence};
use toolgate::decision::Evaluator;
use toolgate::enforce::setup::{self, FIRST_AGENT, command_line};
use toolgate::gate::catalog::import::{Difference, ToolChanges};
use toolgate::workspace::{Document, Workspace};

use crate::output::{self, BOLD, Failure, Output, Status, colour, paint, prose};
use crate::write::Snapshot;

/// Add the tools of MCP servers to a workspace, or check that they have not changed
///
/// A tool that the workspace already has keeps its scope and its rate limit. A new workspace gets
/// one agent, which asks before every call.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolgate import toolgate.json --from .mcp.json
  toolgate import toolgate.json --server files -- npx -y @modelcontextprotocol/server-filesystem .
  toolgate import toolgate.json --server github --from tools.json
  toolgate import toolgate.json --from .mcp.json --check --yes")]
pub struct Args {
    /// The workspace file. It is created if it does not exist
    file: PathBuf,
    /// The server's name, as the client's configuration has it
    #[arg(long, value_name = "NAME", required_unless_present = "from")]
    server: Option<String>,
    /// A client's configuration of servers, such as .mcp.json, or a saved tools/list result
    #[arg(long, value_name = "PATH", conflicts_with = "command")]
    from: Option<PathBuf>,
    /// Run the configuration's commands without asking first
    #[arg(long, short)]
    yes: bool,
    /// Change nothing, and exit with 1 if a server's tools differ from the workspace's
    #[arg(long)]
    check: bool,
    /// Give this agent the scopes of the imported tools, and create it if it does not exist
    /// [default: assistant, if the workspace has no agent]
    #[arg(long, conflicts_with = "check")]
    agent: Option<String>,
    /// How long a server has to start and list its tools
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
    /// The command that starts the server
    #[arg(last = true, required_unless_present = "from")]
    command: Vec<String>,
}

#[derive(Serialize)]
struct Imported {
    name: String,
    tools: usize,
    #[serde(flatten)]
    changes: ToolChanges,
    warnings: Vec<Sentence>,
}

pub fn run(args: &Args, output: &mut Output) -> Result<Status, Failure> {
    let at_fault = |problem| Failure::new(args.file.display(), problem);
    // Fail for a broken file before any server is started.
    read(args)?;
    let listings = sources::listings(args)?;
    // Read again, because a server may take a minute to start.
    let (before, snapshot) = read(args)?;
    let mut workspace = before.clone();
    let agent = args.agent.as_deref().or(before.agents.is_empty().then_some(FIRST_AGENT));
    let (mut imported, mut has_failure) = (Vec::new(), false);
    for (name, listing) in listings {
        match listing {
            Ok(listing) => {
                let changes = workspace.import_tools(&name, &listing);
                agent.into_iter().for_each(|agent| setup::grant(&mut workspace, agent, &name));
                let partial =
                    sentence!("The list has more pages than these, so no tool counts as removed.");
                let warnings = Vec::from_iter(listing.is_incomplete().then_some(partial));
                imported.push(Imported { name, tools: listing.tools.len(), changes, warnings });
            }
            Err(Failure(cause)) => {
                output::report(&Failure::new(name, cause));
                has_failure = true;
            }
        }
    }
    let is_written = !args.check && workspace != before;
    if is_written {
        let text = workspace.to_json();
        let after = Evaluator::new(Workspace::load_edited(&text).map_err(at_fault)?);
        imported.iter_mut().for_each(|it| it.warn(&after));
        let old = snapshot.bytes(&args.file).unwrap_or_default();
        snapshot.write(&[(&args.file, text::encode_like(old, &text).map_err(at_fault)?)])?;
    }
    if output.wants_json {
        output.json_line(&secrets::mask_json(
            "",
            &json!({"servers": imported, "written": is_written}),
        ))?;
    } else if !imported.is_empty() {
        imported.iter().try_for_each(|it| it.print(output))?;
        let is_new = |agent: &&str| before.require_agent(agent).is_err();
        print_end(args, is_written, agent.filter(is_new), &imported, output)?;
    }
    let has_drifted = args.check && imported.iter().any(|it| it.changes != ToolChanges::default());
    Ok(if has_failure { Status::Unreadable } else { Status::from(!has_drifted) })
}

fn read(Args { file, check, .. }: &Args) -> Result<(Workspace, Snapshot), Failure> {
    let mut snapshot = Snapshot::default();
    if !check && file.symlink_metadata().is_err() && file.as_os_str() != "-" {
        return Ok((Workspace::empty(""), snapshot));
    } else if file.as_os_str() == "-" || file.exists() && !file.is_file() {
        return Err(Failure::new(
            file.display(),
            "give the path of a workspace file, such as toolgate.json",
        ));
    }
    match Document::read(&file.to_string_lossy(), &snapshot.read(file)?)
        .map_err(|it| Failure::new(file.display(), it))?
    {
        Document::Workspace(workspace) => Ok((*workspace, snapshot)),
        Document::Settings(client, _) => Err(Failure::new(
            file.display(),
            format!(
                "this is a settings file of {client}; give a workspace file, such as toolgate.json"
            ),
        )),
    }
}

impl Imported {
    fn warn(&mut self, policy: &Evaluator) {
        let added = Vec::from_iter(
            self.changes
                .added
                .iter()
                .filter_map(|it| policy.gate.catalog.on_server(&self.name, it)),
        );
        self.warnings.extend(added.iter().flat_map(|it| grants::warnings(policy, it)));
        self.warnings.extend(grants::unheld_scope(policy, &added));
    }

    fn print(&self, output: &mut Output) -> io::Result<()> {
        let ToolChanges { added, removed, changed } = &self.changes;
        let state = if self.changes == ToolChanges::default() { ", unchanged" } else { "" };
        output.line(paint(
            BOLD,
            format!("{}: {}{state}", visible(&self.name), count(self.tools, "tool")),
        ))?;
        for (names, word, verdict) in
            [(added, "new", Verdict::Allow), (removed, "removed", Verdict::Deny)]
        {
            if !names.is_empty() {
                writeln!(
                    output,
                    "  {} {}",
                    paint(colour(verdict), format!("{word:8}")),
                    visible(&names.join(", "))
                )?;
            }
        }
        // A description is shown whole, because text that is slipped into it can instruct the model.
        let shown = |value: &Option<Value>| {
            value
                .as_ref()
                .map_or("(absent)".to_owned(), |it| visible(&secrets::mask(&json::compact(it))))
        };
        for (tool, differences) in changed {
            writeln!(output, "  {} {}", paint(colour(Verdict::Ask), "changed "), visible(tool))?;
            for Difference { path, before, after } in differences {
                writeln!(
                    output,
                    "    {}\n      was {}\n      now {}",
                    visible(path),
                    shown(before),
                    shown(after)
                )?;
            }
        }
        self.warnings.iter().try_for_each(|it| {
            writeln!(output, "  {} {}", paint(colour(Verdict::Ask), "warning:"), prose(it))
        })
    }
}

fn print_end(
    args: &Args,
    is_written: bool,
    new_agent: Option<&str>,
    imported: &[Imported],
    output: &mut Output,
) -> io::Result<()> {
    let file = args.file.to_string_lossy();
    if !is_written {
        let has_changes = imported.iter().any(|it| it.changes != ToolChanges::default());
        return if has_changes {
            output.line("\nTo accept these changes, run the command without --check.")
        } else {
            Ok(())
        };
    }
    writeln!(output, "\nWrote {}.", visible(&file))?;
    let Some(agent) = new_agent else { return Ok(()) };
    let mut next = Vec::from(
        ["toolgate", "proxy", &file, "--agent", agent, "--log", "toolgate.jsonl"]
            .map(str::to_owned),
    );
    match (&args.from, &args.server) {
        (Some(from), None) => {
            next.extend(["--install".to_owned(), from.to_string_lossy().into_owned()])
        }
        (_, server) => next.extend([
            "--server".to_owned(),
            server.clone().unwrap_or_default(),
            "--print-settings".to_owned(),
        ]),
    }
    next.extend(
        (!args.command.is_empty()).then(|| "--".to_owned()).into_iter().chain(args.command.clone()),
    );
    let next = visible(&secrets::mask(&command_line(&next)));
    writeln!(
        output,
        "Its new agent, {}, asks before each call that no rule decides. To enforce that, run:\n  {next}",
        visible(agent)
    )
}
