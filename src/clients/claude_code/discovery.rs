//! Where Claude Code looks for its settings files and skills.

use std::path::{Path, PathBuf};

use super::Config;
use super::explain::unread;
use super::settings::{self, file_id, layer_of_file_name};
use crate::base::{Layer, Sentence, sentence};
use crate::clients::{Discovery, FileError, FileSystem, FoundFile};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub(super) fn is_used_in(disk: &dyn FileSystem, folder: &Path) -> bool {
    let own =
        ["settings.json", "settings.local.json"].map(|name| folder.join(".claude").join(name));
    own.iter().chain(&local_file_above(disk, folder)).any(|path| disk.is_file(path))
}

/// Fills `config` with every settings file and skill that a session in `folder` would load.
pub(super) fn read_project(
    config: &mut Config,
    disk: &mut dyn FileSystem,
    folder: &Path,
) -> Result<Discovery, FileError> {
    let folder = match folder.parent().filter(|_| folder.ends_with(".claude")) {
        Some(project) if project.as_os_str().is_empty() => Path::new("."),
        project => project.unwrap_or(folder),
    };
    let (own, user) = (folder.join(".claude"), user_folder(disk));
    let (project_file, local_file) = (own.join("settings.json"), own.join("settings.local.json"));
    let mut local_files = Vec::from_iter(local_file_above(disk, folder));
    local_files.push(local_file.clone());
    // If the local file is a link to the project's file, reading it would repeat every rule.
    local_files.retain(|path| !disk.is_same(path, &project_file));
    local_files.dedup_by(|a, b| disk.is_same(a, b));
    let candidates = [
        (Layer::Managed, managed_files(disk)),
        (Layer::Local, local_files),
        (Layer::Project, vec![project_file.clone()]),
        (Layer::User, user.iter().map(|user| user.join("settings.json")).collect()),
    ];

    set_folders(config, disk, folder)?;
    let mut found = Discovery::default();
    for (layer, mut paths) in candidates {
        paths.retain(|path| disk.is_file(path));
        config.set_text(layer, read_layer(disk, layer, &paths, &mut found.warnings)?);
        if layer == Layer::Local {
            config.local_is_shared =
                paths.iter().any(|path| *path != local_file || disk.is_linked(path))
                    || !paths.is_empty() && has_projects_below(disk, folder);
        }
        if let [path] = paths.as_slice() {
            let is_editable = [&project_file, &local_file].contains(&path)
                && !is_also_another_layer(disk, path, layer)
                && !leads_to_another_project(disk, path, folder);
            found.files.push(FoundFile { id: file_id(layer), path: path.clone(), is_editable });
        }
    }
    for (layer, path) in [(Layer::Local, local_file), (Layer::Project, project_file)] {
        if config.text(layer).is_none() && !disk.is_file(&path) {
            let is_editable = has_own_settings_folder(disk, folder);
            found.missing.push(FoundFile { id: file_id(layer), path, is_editable });
        }
    }
    if [Layer::Local, Layer::Project].iter().all(|layer| config.text(*layer).is_none()) {
        found.warnings.push(sentence!(
            "{} has no settings files in {}. Claude Code does not read project settings from a parent folder, so check that this is the folder in which you start it.",
            folder.to_string_lossy(),
            ".claude"
        ));
    }
    // A personal skill takes the place of a project's skill of the same name.
    for folder in [Some(own), user].into_iter().flatten() {
        read_skills(config, disk, &folder.join("skills"))?;
    }
    Ok(found)
}

/// Puts one file's text into `config`. If `layer` is `None`, it is guessed from the path.
pub(super) fn read_file(
    config: &mut Config,
    disk: &dyn FileSystem,
    path: &Path,
    text: String,
    layer: Option<Layer>,
) -> Result<FoundFile, FileError> {
    let layer = layer.or_else(|| layer_of(disk, path)).unwrap_or(Layer::Project);
    // The user's file is in a `.claude` folder too, but the home folder is not its project.
    let project = project_holding(disk, path).filter(|_| layer != Layer::User);
    set_folders(config, disk, project.as_deref().unwrap_or(Path::new(".")))?;
    config.set_text(layer, Some(text));
    let is_editable = disk.is_file(path) && !is_also_another_layer(disk, path, layer);
    Ok(FoundFile { id: file_id(layer), path: path.to_owned(), is_editable })
}

fn set_folders(
    config: &mut Config,
    disk: &dyn FileSystem,
    project: &Path,
) -> Result<(), FileError> {
    config.cwd = Some(disk.absolute(project)?);
    config.home = disk.home().map(|home| disk.absolute(&home)).transpose()?;
    Ok(())
}

/// Returns the layer that a file's name or location implies, if any.
pub(super) fn layer_of(disk: &dyn FileSystem, path: &Path) -> Option<Layer> {
    let in_project = || project_holding(disk, path).filter(|_| path.ends_with("settings.json"));
    layer_of_file_name(&path.file_name()?.to_string_lossy())
        .or_else(|| path.parent()?.ends_with("managed-settings.d").then_some(Layer::Managed))
        .or_else(|| layer_on_this_machine(disk, path))
        .or_else(|| in_project().map(|_| Layer::Project))
        .filter(|_| !disk.is_folder(path))
}

/// Returns the user or managed layer if `path` is that layer's file, even through a link.
fn layer_on_this_machine(disk: &dyn FileSystem, path: &Path) -> Option<Layer> {
    let user = user_folder(disk).map(|folder| (Layer::User, folder.join("settings.json")));
    let managed = managed_files(disk).into_iter().map(|file| (Layer::Managed, file));
    managed.chain(user).find(|(_, file)| disk.is_same(path, file)).map(|(layer, _)| layer)
}

/// Returns true if the file is also the user or managed file, and `layer` is a different layer.
/// Such a file is not edited, because `/path` in a rule has a different root in each layer.
fn is_also_another_layer(disk: &dyn FileSystem, path: &Path, layer: Layer) -> bool {
    layer_on_this_machine(disk, path).is_some_and(|other| other != layer)
}

/// Returns true if the file, or its `.claude` folder, is a link into another project's settings.
fn leads_to_another_project(disk: &dyn FileSystem, path: &Path, project: &Path) -> bool {
    let target = disk.resolve_links(path).and_then(|target| project_holding(disk, &target));
    target.is_some_and(|target| !disk.is_same(&target, project))
}

/// Returns false if the project's `.claude` folder, which need not exist, is the user's or a link.
fn has_own_settings_folder(disk: &dyn FileSystem, project: &Path) -> bool {
    let is_project = |folder: &Path| disk.is_same(folder, project);
    let own = project.join(".claude");
    let is_users = user_folder(disk).is_some_and(|user| {
        disk.is_same(&user, &own)
            || user.ends_with(".claude") && user.parent().is_some_and(is_project)
    });
    !is_users && disk.resolve_links(&own).is_none_or(|it| it.parent().is_some_and(is_project))
}

fn user_folder(disk: &dyn FileSystem) -> Option<PathBuf> {
    disk.user_folder("CLAUDE_CONFIG_DIR", ".claude")
}

/// Returns the project whose `.claude` folder contains this file.
fn project_holding(disk: &dyn FileSystem, file: &Path) -> Option<PathBuf> {
    let file = PathBuf::from(disk.absolute(file).ok()?);
    Some(file.parent().filter(|parent| parent.ends_with(".claude"))?.parent()?.to_owned())
}

/// `.git` is a file in a worktree or a submodule.
fn is_repository(disk: &dyn FileSystem, folder: &Path) -> bool {
    disk.is_folder(&folder.join(".git")) || disk.is_file(&folder.join(".git"))
}

/// Returns true if the folder is a repository with other projects one or two levels down. Those
/// projects also read the repository's local file.
fn has_projects_below(disk: &dyn FileSystem, folder: &Path) -> bool {
    let is_source = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && name != "node_modules"
    };
    let below = |folder: &Path| disk.subfolders(folder).into_iter().filter(is_source);
    let is_project = |path: &Path| disk.is_folder(&path.join(".claude"));
    is_repository(disk, folder)
        && below(folder).any(|it| is_project(&it) || below(&it).any(|it| is_project(&it)))
}

/// Returns the local file at the repository's root, which sessions in its subfolders also read.
fn local_file_above(disk: &dyn FileSystem, folder: &Path) -> Option<PathBuf> {
    let folder = disk.resolve_links(folder)?;
    let root = folder.ancestors().find(|above| is_repository(disk, above))?;
    (root != folder).then(|| root.join(".claude/settings.local.json"))
}

/// Returns the managed file, then the files in `managed-settings.d` in the order of their names.
fn managed_files(disk: &dyn FileSystem) -> Vec<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let mut files = disk.entries(&folder.join("managed-settings.d"));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

/// Returns the text of one layer. Several files are merged as the client merges them.
fn read_layer(
    disk: &mut dyn FileSystem,
    layer: Layer,
    paths: &[PathBuf],
    warnings: &mut Vec<Sentence>,
) -> Result<Option<String>, FileError> {
    let read = |path: &PathBuf| Ok(settings::decode(&disk.read(path)?));
    let mut texts = paths.iter().map(read).collect::<Result<Vec<String>, FileError>>()?;
    if texts.len() < 2 {
        return Ok(texts.pop());
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let (merged, statuses) = settings::merge(layer, &texts);
    let listed = Sentence::list(&names);
    warnings.push(sentence!(
        "The {layer} layer is merged from several files, so its line numbers refer to the merged text. The files are: {}",
        listed
    ));
    let files = names.iter().zip(&statuses);
    warnings.extend(files.filter_map(|(name, status)| Some(unread(layer, status)?.warning(name))));
    Ok(Some(merged))
}

fn read_skills(
    config: &mut Config,
    disk: &mut dyn FileSystem,
    folder: &Path,
) -> Result<(), FileError> {
    for skill in disk.entries(folder) {
        let path = skill.join("SKILL.md");
        if disk.is_file(&path) {
            let text = settings::decode(&disk.read(&path)?);
            config.add_skill(&skill.file_name().unwrap_or_default().to_string_lossy(), &text);
        }
    }
    Ok(())
}
