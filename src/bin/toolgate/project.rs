//! A project folder: its settings files and skills, found where Claude Code looks for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, path};

use toolgate::claude_code::{Config, Layer, paths, settings};
use toolgate::explain::client::unread;
use toolgate::sentence::{Sentence, sentence};
use toolgate::workspace::Workspace;

use crate::files::{ClientFlags, Loaded, read_bytes};
use crate::init;
use crate::output::{self, Failure};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub fn read(folder: &Path, flags: &ClientFlags) -> Result<Loaded, Failure> {
    let folder = match folder.parent().filter(|_| folder.ends_with(".claude")) {
        Some(project) if project.as_os_str().is_empty() => Path::new("."),
        project => project.unwrap_or(folder),
    };
    let own = folder.join(".claude");
    let user = match &flags.home {
        Some(home) => Some(home.join(".claude")),
        None => (env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from))
            .or_else(|| Some(env::home_dir()?.join(".claude"))),
    };
    let cwd = absolute(folder)?;
    let mut above = Path::new(&cwd).ancestors();
    let repository =
        above.find(|folder| folder.join(".git").exists()).filter(|root| *root != Path::new(&cwd));
    let shared_local = repository.map(|root| root.join(".claude/settings.local.json"));
    let candidates = [
        (Layer::Managed, managed_files()),
        (Layer::Local, shared_local.into_iter().chain([own.join("settings.local.json")]).collect()),
        (Layer::Project, vec![own.join("settings.json")]),
        (Layer::User, user.iter().map(|user| user.join("settings.json")).collect()),
    ];
    let mut config = Config { cwd: Some(cwd), home: own_home()?, ..Config::default() };
    let mut layers = BTreeMap::new();
    for (layer, mut paths) in candidates {
        paths.retain(|path| path.is_file());
        config.set_text(layer, read_layer(layer, &paths)?);
        if let [only] = paths.as_slice() {
            layers.insert(layer, only.clone());
        }
    }
    if [Layer::Local, Layer::Project].iter().all(|layer| config.text(*layer).is_none()) {
        let template = "{} has no settings of its own in {}, and Claude Code reads no project settings from a folder above.";
        output::warn(&sentence(template, &[&folder.to_string_lossy(), ".claude"]));
    }
    // A personal skill takes the place of a project's skill of the same name.
    for folder in [Some(own), user].into_iter().flatten() {
        read_skills(&folder.join("skills"), &mut config)?;
    }
    let workspace = Workspace::of_client(config);
    workspace.check_size().map_err(|problem| Failure::new(folder.display(), problem))?;
    Ok(Loaded { workspace, layers })
}

/// The managed file, then the fragments beside it in the order of their names.
fn managed_files() -> Vec<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let entries = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

fn read_layer(layer: Layer, paths: &[PathBuf]) -> Result<Option<String>, Failure> {
    let read = |path: &PathBuf| Ok(settings::decode(&read_bytes(path)?));
    let mut texts = paths.iter().map(read).collect::<Result<Vec<String>, Failure>>()?;
    if texts.len() < 2 {
        return Ok(texts.pop());
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let (merged, statuses) = settings::merge(layer, &texts);
    let opening = sentence(
        &format!("Line numbers in the {layer} layer are those of these files merged: "),
        &[],
    );
    output::warn(&opening.and(Sentence::list(names.iter().map(AsRef::as_ref))));
    for (name, status) in names.iter().zip(&statuses) {
        unread(name, status).iter().for_each(output::warn);
    }
    Ok(Some(merged))
}

fn read_skills(folder: &Path, config: &mut Config) -> Result<(), Failure> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path().join("SKILL.md");
        if path.is_file() {
            let text = settings::decode(&read_bytes(&path)?);
            config.add_skill(&entry.file_name().to_string_lossy(), &text);
        }
    }
    Ok(())
}

/// The project whose `.claude` folder holds this file, or else the current folder.
pub fn owning(file: &Path) -> Result<String, Failure> {
    let file = PathBuf::from(absolute(file)?);
    let project = file.parent().filter(|parent| parent.ends_with(".claude")).and_then(Path::parent);
    absolute(project.unwrap_or(Path::new(".")))
}

/// A file given by name is read as the project layer, which misreads the user's own.
pub fn warn_if_users(file: &Path, config: &Config) -> Result<(), Failure> {
    if Path::new(&absolute(file)?) == Path::new(config.home()).join(".claude/settings.json") {
        let template = "{} is read as a project's file. To have it read as the user layer, give a project folder.";
        output::warn(&sentence(template, &[&file.to_string_lossy()]));
    }
    Ok(())
}

/// A folder stands for its Claude Code settings, so a workspace in it would go unchecked in silence.
pub fn passed_over(folder: &Path) -> Option<Sentence> {
    let workspace = Some(folder.join(init::FILE_NAME)).filter(|path| path.is_file())?;
    let template =
        "A folder stands for its Claude Code settings alone. To check {}, name that file.";
    Some(sentence(template, &[&workspace.to_string_lossy()]))
}

pub fn own_home() -> Result<Option<String>, Failure> {
    env::home_dir().map(|home| absolute(&home)).transpose()
}

/// The folder need not exist, and may be another system's.
pub fn absolute(folder: &Path) -> Result<String, Failure> {
    let written = folder.to_string_lossy();
    if written.starts_with('/') || paths::is_windows(&written) {
        return Ok(written.into_owned());
    }
    let path = path::absolute(folder).map_err(|error| Failure::new(folder.display(), error))?;
    Ok(path.to_string_lossy().into_owned())
}
