//! Reading the files that commands are given.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs_io::DecodeReaderBytes;
use tempfile::NamedTempFile;
use toolgate::claude_code::{Config, Layer, Mode};
use toolgate::problem::Problem;
use toolgate::workspace::{Document, Workspace};
use toolgate::{limits, text};

use crate::output::Failure;
use crate::project;

/// How Claude Code is started. These take the place of what `FILE` says.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Claude Code")]
pub struct ClientFlags {
    /// The permission mode [default: that of the settings]
    #[arg(long, value_parser = modes())]
    pub mode: Option<Mode>,
    /// The project folder [default: the one that FILE belongs to, or the current one]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// The home folder [default: yours]
    #[arg(long, value_name = "DIR")]
    pub home: Option<PathBuf>,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let named = Mode::ALL.map(|mode| PossibleValue::new(mode.as_str()));
    PossibleValuesParser::new(named.into_iter().chain([PossibleValue::new("manual").hide(true)]))
        .try_map(|word| Mode::from_word(&word).ok_or("not a mode"))
}

/// A workspace, and where it came from.
pub struct Loaded {
    pub workspace: Workspace,
    /// The file of each layer that has exactly one. Empty for a workspace file, which holds its own.
    pub layers: BTreeMap<Layer, PathBuf>,
}

/// Reads a command's `FILE`: a workspace, a settings file or a project folder.
pub fn load(path: &Path, flags: &ClientFlags) -> Result<Loaded, Failure> {
    let mut loaded = if path.is_dir() { project::read(path, flags)? } else { read_file(path)? };
    let workspace = &mut loaded.workspace;
    let has_flags = flags.mode.is_some() || flags.cwd.is_some() || flags.home.is_some();
    if has_flags && workspace.agents.iter().any(|agent| agent.client.is_some()) {
        workspace.claude_code.get_or_insert_default();
    }
    if let Some(config) = &mut workspace.claude_code {
        config.mode = flags.mode.or(config.mode);
        for (folder, given) in [(&mut config.cwd, &flags.cwd), (&mut config.home, &flags.home)] {
            if let Some(given) = given {
                *folder = Some(project::absolute(given)?);
            }
        }
        if !loaded.layers.is_empty() {
            project::warn_if_users(path, config)?;
        }
    }
    Ok(loaded)
}

fn read_file(path: &Path) -> Result<Loaded, Failure> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let document = Document::read(&name, &read_bytes(path)?);
    Ok(match document.map_err(|problem| Failure::new(path.display(), problem))? {
        Document::Workspace(workspace) => Loaded { workspace: *workspace, layers: BTreeMap::new() },
        Document::Settings(text) => {
            let config = Config {
                settings_text: [(Layer::Project, text)].into(),
                cwd: Some(project::owning(path)?),
                home: project::own_home()?,
                ..Config::default()
            };
            let layers = [(Layer::Project, path.to_owned())].into();
            Loaded { workspace: Workspace::of_client(config), layers }
        }
    })
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    let bytes = read_bytes(path)?;
    Ok(text::decode(&bytes).map_err(|problem| Failure::new(path.display(), problem))?.into_owned())
}

/// Stops one byte past the limit, so that an endless file is refused as quickly as a large one.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Failure::new(path.display(), error))?;
    text::check_size(bytes.len()).map_err(|problem| Failure::new(path.display(), problem))?;
    Ok(bytes)
}

/// Streams a JSON Lines file: each line that is not blank, with its number.
pub fn for_each_line(
    path: &Path,
    mut each: impl FnMut(usize, Result<&str, Problem>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut reader = BufReader::new(DecodeReaderBytes::new(open(path)?));
    let unreadable = |error: io::Error| Failure::new(path.display(), error);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        let mut bounded = (&mut reader).take(limits::FILE_BYTES as u64 + 1);
        if bounded.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        match text::decode(&line) {
            Ok(text) if text.trim().is_empty() => {}
            Ok(text) => each(number, Ok(text.trim_end()))?,
            Err(problem) => each(number, Err(problem))?,
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n').map_err(unreadable)?;
        }
    }
    Ok(())
}

/// Gives a file new content all at once, so that a full disk cannot leave half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize()?;
    // Opening it to write respects a read-only file, which a rename would not.
    let permissions = File::options().write(true).open(&path)?.metadata()?.permissions();
    let mut new = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    new.write_all(bytes)?;
    new.as_file().set_permissions(permissions)?;
    new.persist(path)?;
    Ok(())
}

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| Failure::new(path.display(), error))?))
}
