//! A project folder: its settings files and skills, found where Claude Code looks for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, path};

use toolgate::base::sentence::{Sentence, sentence};
use toolgate::clients::claude_code::explain::unread;
use toolgate::clients::claude_code::{Config, Layer, settings};
use toolgate::clients::paths;
use toolgate::workspace::Workspace;
use walkdir::{DirEntry, WalkDir};

use crate::files::{ClientFlags, Loaded, read_bytes};
use crate::init;
use crate::output::{self, Failure};
use crate::write::{self, Snapshot};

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
    let (own, user) = (folder.join(".claude"), user_folder(flags));
    let cwd = absolute(folder)?;
    let (project_file, local_file) = (own.join("settings.json"), own.join("settings.local.json"));
    // As a second layer, a link to the project's file would only repeat each of its rules.
    let mut local_files = Vec::from_iter(local_file_above(folder));
    local_files.push(local_file.clone());
    local_files.retain(|path| !is_same(path, &project_file));
    local_files.dedup_by(|a, b| is_same(a, b));
    let candidates = [
        (Layer::Managed, managed_files()),
        (Layer::Local, local_files),
        (Layer::Project, vec![project_file.clone()]),
        (Layer::User, user.iter().map(|user| user.join("settings.json")).collect()),
    ];
    let mut config = Config { cwd: Some(cwd), home: own_home()?, ..Config::default() };
    let (mut layers, mut snapshot) = (BTreeMap::new(), Snapshot::default());
    for (layer, mut paths) in candidates {
        paths.retain(|path| path.is_file());
        config.set_text(layer, read_layer(layer, &paths, &mut snapshot)?);
        if layer == Layer::Local {
            config.local_is_shared =
                paths.iter().any(|path| *path != local_file || write::is_linked(path))
                    || !paths.is_empty() && has_projects_below(folder);
        }
        if let [only] = paths.as_slice() {
            layers.insert(layer, only.clone());
        }
    }
    if [Layer::Local, Layer::Project].iter().all(|layer| config.text(*layer).is_none()) {
        output::warn(&sentence!(
            "{} has no settings of its own in {}, and Claude Code reads no project settings from a folder above.",
            folder.to_string_lossy(),
            ".claude"
        ));
    }
    let is_own = |(layer, path): &(&Layer, &PathBuf)| {
        [&project_file, &local_file].contains(path)
            && !is_also_another_layer(path, **layer, flags)
            && !leads_to_another_project(path, &own)
    };
    let editable = layers.iter().filter(is_own).map(|(layer, _)| *layer).collect();
    // A personal skill takes the place of a project's skill of the same name.
    for folder in [Some(own), user].into_iter().flatten() {
        read_skills(&folder.join("skills"), &mut config)?;
    }
    let workspace = Workspace::of_client(config);
    workspace.check_size().map_err(|problem| Failure::new(folder.display(), problem))?;
    Ok(Loaded { workspace, layers, editable, snapshot })
}

/// A client that has this one settings file.
pub fn of_file(
    path: &Path,
    text: String,
    flags: &ClientFlags,
    snapshot: Snapshot,
) -> Result<Loaded, Failure> {
    let layer = flags.layer.or_else(|| layer_of(path, flags)).unwrap_or(Layer::Project);
    // The user's file lies in a `.claude` folder too, but the home folder is not its project.
    let project = if layer == Layer::User { None } else { project_holding(path)? };
    let config = Config {
        settings_text: [(layer, text)].into(),
        cwd: Some(absolute(project.as_deref().unwrap_or(Path::new(".")))?),
        home: own_home()?,
        ..Config::default()
    };
    let editable = path.is_file() && !is_also_another_layer(path, layer, flags);
    Ok(Loaded {
        workspace: Workspace::of_client(config),
        layers: [(layer, path.to_owned())].into(),
        editable: editable.then_some(layer).into_iter().collect(),
        snapshot,
    })
}

/// The layer that a file is, where its name or its place tells.
pub fn layer_of(path: &Path, flags: &ClientFlags) -> Option<Layer> {
    let in_project = || project_holding(path).ok()?.filter(|_| path.ends_with("settings.json"));
    Layer::of_file_name(&path.file_name()?.to_string_lossy())
        .or_else(|| path.parent()?.ends_with("managed-settings.d").then_some(Layer::Managed))
        .or_else(|| layer_on_this_machine(path, flags))
        .or_else(|| in_project().map(|_| Layer::Project))
        .filter(|_| !path.is_dir())
}

/// The user or managed layer, if this is that layer's file under any name.
fn layer_on_this_machine(path: &Path, flags: &ClientFlags) -> Option<Layer> {
    let user = user_folder(flags).map(|folder| (Layer::User, folder.join("settings.json")));
    let managed = managed_files().into_iter().map(|file| (Layer::Managed, file));
    managed.chain(user).find(|(_, file)| is_same(path, file)).map(|(layer, _)| layer)
}

/// An edit that is right for one layer can be wrong for another, where paths start elsewhere.
fn is_also_another_layer(path: &Path, layer: Layer, flags: &ClientFlags) -> bool {
    layer_on_this_machine(path, flags).is_some_and(|other| other != layer)
}

/// Whether a link, of the file or of its `.claude` folder, leads into another project's settings.
fn leads_to_another_project(path: &Path, own: &Path) -> bool {
    let target = path.canonicalize().ok().and_then(|target| project_holding(&target).ok()?);
    target.is_some_and(|project| !is_same(&project, &own.with_file_name(".")))
}

fn is_same(a: &Path, b: &Path) -> bool {
    // Comparing opens both, which would take the input away from a pipe.
    let can_open = |path: &Path| path.is_file() || path.is_dir();
    can_open(a) && can_open(b) && same_file::is_same_file(a, b).unwrap_or(false)
}

fn user_folder(flags: &ClientFlags) -> Option<PathBuf> {
    match &flags.home {
        Some(home) => Some(home.join(".claude")),
        None => (env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from))
            .or_else(|| Some(env::home_dir()?.join(".claude"))),
    }
}

/// Whether this is a repository in which other projects, one or two folders down, read its local file.
fn has_projects_below(folder: &Path) -> bool {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir() && !name.starts_with('.') && name != "node_modules"
    };
    let mut below =
        WalkDir::new(folder).min_depth(1).max_depth(2).into_iter().filter_entry(is_source);
    folder.join(".git").exists()
        && below.any(|it| it.is_ok_and(|it| it.path().join(".claude").is_dir()))
}

/// The local file at the root of the repository, which its subfolders read too.
fn local_file_above(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    let root = folder.ancestors().find(|above| above.join(".git").exists())?;
    (root != folder).then(|| root.join(".claude/settings.local.json"))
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

fn read_layer(
    layer: Layer,
    paths: &[PathBuf],
    snapshot: &mut Snapshot,
) -> Result<Option<String>, Failure> {
    let read = |path: &PathBuf| Ok(settings::decode(&snapshot.read(path)?));
    let mut texts = paths.iter().map(read).collect::<Result<Vec<String>, Failure>>()?;
    if texts.len() < 2 {
        return Ok(texts.pop());
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let (merged, statuses) = settings::merge(layer, &texts);
    let opening = sentence!("Line numbers in the {layer} layer are those of these files merged: ");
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

/// The project whose `.claude` folder holds this file.
fn project_holding(file: &Path) -> Result<Option<PathBuf>, Failure> {
    let file = PathBuf::from(absolute(file)?);
    let folder = file.parent().filter(|parent| parent.ends_with(".claude"));
    Ok(folder.and_then(Path::parent).map(Path::to_owned))
}

/// A folder stands for its Claude Code settings, so a workspace in it would go unchecked in silence.
pub fn passed_over(folder: &Path) -> Option<Sentence> {
    let workspace = Some(folder.join(init::FILE_NAME)).filter(|path| path.is_file())?;
    Some(sentence!(
        "A folder stands for its Claude Code settings alone. To check {}, name that file.",
        workspace.to_string_lossy()
    ))
}

fn own_home() -> Result<Option<String>, Failure> {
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
