//! Reading the files that commands are given.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs_io::DecodeReaderBytes;
use toolgate::base::{ClientKind, FileId, Layer, Problem, Sentence, limits, sentence, text};
use toolgate::clients::claude_code::Mode;
use toolgate::clients::{Clients, Discovery, FileError, FileSystem};
use toolgate::workspace::{ClientChoice, GivenFolders, Workspace};

use crate::disk::Disk;
use crate::output::{self, Failure, Output};
use crate::write::Snapshot;

/// Which client is meant, and how it is started. These take the place of what `FILE` says.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Clients")]
pub struct ClientFlags {
    /// The client to use, or all of them [default: for a call, Claude Code or the only client in
    /// FILE; otherwise every client in FILE]
    #[arg(long, value_parser = choices())]
    pub client: Option<ClientChoice>,
    /// Claude Code's permission mode [default: the mode in the settings]
    #[arg(long, value_parser = modes())]
    pub mode: Option<Mode>,
    /// The project folder [default: for a workspace, the one that it names; for settings, the project
    /// that FILE belongs to, or else the current folder]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// The home folder [default: your home folder]
    #[arg(long, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Which layer the settings file is in [default: inferred from its path, or else project]
    #[arg(long, value_parser = layers())]
    pub layer: Option<Layer>,
}

pub fn clients() -> impl TypedValueParser<Value = ClientKind> {
    PossibleValuesParser::new(client_names())
        .try_map(|word| ClientKind::from_word(&word).ok_or("not a client"))
}

fn client_names() -> [PossibleValue; 3] {
    ClientKind::ALL.map(|client| PossibleValue::new(client.slug()).alias(client.key()))
}

fn choices() -> impl TypedValueParser<Value = ClientChoice> {
    PossibleValuesParser::new(client_names().into_iter().chain([PossibleValue::new("all")]))
        .map(|word| ClientKind::from_word(&word).map_or(ClientChoice::All, ClientChoice::One))
}

fn layers() -> impl TypedValueParser<Value = Layer> {
    PossibleValuesParser::new(Layer::ALL.map(Layer::as_str))
        .try_map(|word| Layer::from_word(&word).ok_or("not a layer"))
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let named = Mode::ALL.map(|mode| PossibleValue::new(mode.as_str()));
    PossibleValuesParser::new(named.into_iter().chain([PossibleValue::new("manual").hide(true)]))
        .try_map(|word| Mode::from_word(&word).ok_or("not a mode"))
}

impl ClientFlags {
    fn one_client(&self) -> Option<ClientKind> {
        if let Some(ClientChoice::One(client)) = self.client { Some(client) } else { None }
    }

    fn disk(&self) -> Disk {
        Disk { given_home: self.home.clone(), snapshot: Snapshot::default() }
    }
}

/// A workspace, and where it came from.
pub struct Loaded {
    pub workspace: Workspace,
    /// The settings files that were read. Empty for a workspace file, which holds its own settings.
    pub found: Discovery,
    pub snapshot: Snapshot,
    pub origin: Origin,
}

/// What a command's `FILE` turned out to be.
pub enum Origin {
    /// Standard input or a pipe.
    Stream,
    /// A workspace file, as it was before the flags were applied.
    Workspace(Box<Workspace>),
    /// A settings file or a project folder.
    Settings,
}

impl Loaded {
    fn warn(&self) {
        self.found.warnings.iter().for_each(output::warn);
    }

    /// Whether an edit of this settings file can be saved. The file need not exist yet.
    pub fn can_edit(&self, file: &FileId) -> bool {
        match self.origin {
            Origin::Stream => false,
            Origin::Workspace(_) => true,
            Origin::Settings => self.found.editable_path(file).is_some(),
        }
    }

    /// [`Self::can_edit`] as a function that an analysis can keep.
    pub fn editable_files(&self) -> impl Fn(&FileId) -> bool + 'static {
        let (is_workspace, ids) =
            (matches!(self.origin, Origin::Workspace(_)), self.found.editable_ids());
        move |file| is_workspace || ids.contains(file)
    }
}

/// Reads a command's `FILE`: a workspace, a settings file or a project folder.
pub fn load(path: &Path, flags: &ClientFlags) -> Result<Loaded, Failure> {
    load_for(path, flags, flags.one_client()).inspect(Loaded::warn)
}

/// `client` is the one that a folder or an unclear file is read for.
fn load_for(
    path: &Path,
    flags: &ClientFlags,
    client: Option<ClientKind>,
) -> Result<Loaded, Failure> {
    let mut disk = flags.disk();
    let (mut workspace, found) = Workspace::open(&mut disk, path, flags.layer, client)?;
    let origin = match path {
        _ if path == Path::new("-") || !(path.is_file() || path.is_dir()) => Origin::Stream,
        _ if path.is_file() && found.files.is_empty() => {
            Origin::Workspace(Box::new(workspace.clone()))
        }
        _ => Origin::Settings,
    };
    workspace.choice = flags.client.unwrap_or_default();
    if let Some(client) = flags.one_client().filter(|it| workspace.config(*it).is_none()) {
        output::warn(&sentence!(
            "{} has no settings for {}, so its defaults are used.",
            path.to_string_lossy(),
            client
        ));
    }
    let has_flags = flags.mode.is_some() || flags.cwd.is_some() || flags.home.is_some();
    let in_agents = workspace.agents.iter().filter_map(|agent| agent.client).filter(|_| has_flags);
    for client in Vec::from_iter(in_agents.chain(workspace.configured_clients())) {
        let folders = workspace.config_mut(client).into_iter().flat_map(|it| it.folders_mut());
        for (folder, given) in folders.zip([&flags.cwd, &flags.home]) {
            if let Some(given) = given {
                *folder = Some(disk.absolute(given)?);
            }
        }
    }
    let absolute =
        |given: &Option<PathBuf>| given.as_deref().map(|it| disk.absolute(it)).transpose();
    workspace.given_folders =
        GivenFolders { project: absolute(&flags.cwd)?, home: absolute(&flags.home)? };
    let has_settings = workspace.has_settings();
    match (&mut workspace.claude_code, flags.mode) {
        (Some(config), mode) => config.mode = mode.or(config.mode),
        (None, Some(_)) if has_settings => {
            return Err(Failure::new(
                "--mode",
                "this option is for Claude Code, and there are no settings of Claude Code here; leave it out",
            ));
        }
        _ => {}
    }
    Ok(Loaded { workspace, found, snapshot: disk.snapshot, origin })
}

/// Reads several files or folders as one workspace, in which each client comes from one of them.
pub fn load_together(paths: &[PathBuf], flags: &ClientFlags) -> Result<Loaded, Failure> {
    let (first, rest) =
        paths.split_first().ok_or_else(|| Failure("give at least one file".to_owned()))?;
    let mut all = load(first, flags)?;
    for path in rest {
        let mut more = load(path, flags)?;
        for client in more.workspace.configured_clients() {
            if all.workspace.config(client).is_some() {
                let cause = format!(
                    "an earlier file is for {client} too; give a project folder or a workspace that has both, or compare two versions with `toolgate diff`"
                );
                return Err(Failure::new(path.display(), cause));
            }
            all.workspace.take_client(client, &mut more.workspace);
        }
        all.found.files.extend(more.found.files);
    }
    Ok(all)
}

/// Reads an older and a newer version of one policy. If only one path implies a layer, both files
/// are read as that layer: `old.json` against `settings.local.json` compares local settings.
pub fn load_versions(paths: [&Path; 2], flags: &ClientFlags) -> Result<[Loaded; 2], Failure> {
    let disk = flags.disk();
    let [old, new] =
        paths.map(|path| Clients::unconfigured().iter().find_map(|it| it.layer_of(&disk, path)));
    let load_as = |path, layer: Option<Layer>, client| {
        load_for(
            path,
            &ClientFlags { layer: flags.layer.or(layer), ..flags.clone() },
            flags.one_client().or(client),
        )
        .inspect(Loaded::warn)
    };
    let [old_path, new_path] = paths;
    let new_version = load_as(new_path, new.or(old), None)?;
    let client_of = |loaded: &Loaded, path: &Path| {
        Some(loaded.found.files.first().filter(|_| !path.is_dir())?.id.client)
    };
    let client = client_of(&new_version, new_path);
    let old_version = load_as(old_path, old.or(new), client.filter(|_| !old_path.is_dir()))?;
    if let Some((before, after)) =
        client_of(&old_version, old_path).zip(client).filter(|it| it.0 != it.1)
    {
        let cause = format!(
            "this is for {before}, and the other file is for {after}; to compare two clients, run `toolgate compare`"
        );
        return Err(Failure::new(old_path.display(), cause));
    }
    let mut versions = [old_version, new_version];
    if paths.iter().all(|path| path.is_dir()) {
        // A client that only one folder has settings for still has the user's files in the other.
        let clients = versions.iter().flat_map(|it| it.workspace.configured_clients());
        for client in Vec::from_iter(clients) {
            for (version, path) in versions.iter_mut().zip(paths) {
                if version.workspace.config(client).is_none() {
                    let mut more = load_for(path, flags, Some(client))?.workspace;
                    version.workspace.take_client(client, &mut more);
                }
            }
        }
        // Trust is assumed only for a folder that has Codex's files, but both are one project.
        let setups = versions.each_mut().map(|it| it.workspace.codex.as_mut());
        if let [Some(old), Some(new)] = setups {
            old.setup.trusted |= new.setup.trusted;
            new.setup.trusted = old.setup.trusted;
        }
    }
    let [old_version, new_version] = &mut versions;
    if matches!(old_version.origin, Origin::Settings) || !old_version.found.files.is_empty() {
        old_version.workspace.move_to_project_of(&new_version.workspace);
    }
    Ok(versions)
}

/// Returns a warning if the folder contains `toolgate.json`. A command that is given a folder reads
/// only the clients' settings, and ignores that file.
pub fn unchecked_workspace(folder: &Path) -> Option<Sentence> {
    let workspace = Some(folder.join(crate::init::FILE_NAME)).filter(|path| path.is_file())?;
    Some(sentence!(
        "When you give a folder, only the settings of its coding agents are checked. To check {}, run the command on that file.",
        workspace.to_string_lossy()
    ))
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    let bytes = read_bytes(path)?;
    Ok(text::decode(&bytes).map_err(|problem| Failure::new(path.display(), problem))?.into_owned())
}

/// Reads a file, stopping one byte past the size limit so that endless input is refused too.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| FileError::new(path, error))?;
    text::check_size(bytes.len()).map_err(|problem| FileError::new(path, problem))?;
    Ok(bytes)
}

/// Calls `each` with the number and text of every non-blank line of a file. The output is flushed
/// before any wait for input, because the program that writes the input may be waiting for an
/// answer.
pub fn for_each_line(
    path: &Path,
    output: &mut Output,
    mut each: impl FnMut(usize, Result<&str, Problem>, &mut Output) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut reader = BufReader::with_capacity(64 * 1024, DecodeReaderBytes::new(open(path)?));
    let unreadable = |error: io::Error| Failure::new(path.display(), error);
    let mut line = Vec::new();
    for number in 1.. {
        if !reader.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
        let mut bounded = (&mut reader).take(limits::FILE_BYTES as u64 + 1);
        if bounded.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        match text::decode(&line) {
            Ok(text) if text.trim().is_empty() => {}
            Ok(text) => each(number, Ok(text.trim_end()), output)?,
            Err(problem) => each(number, Err(problem), output)?,
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n').map_err(unreadable)?;
        }
    }
    Ok(())
}

/// Opens a file for reading. `-` means standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>, FileError> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let unopened = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => FileError::new(path, "there is no such file; check the path"),
        _ => FileError::new(path, error),
    };
    Ok(Box::new(File::open(path).map_err(unopened)?))
}
