//! A client's section of a workspace, and reading it from a disk.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{ClientType, Environment, Model, Modelled};
use crate::base::encoding::Encoding;
use crate::base::json::edit::splice;
use crate::base::{ClientKind, FileId, Layer, OrderBy, Problem, sentence};
use crate::clients::paths::{Folders, below};
use crate::clients::{ClientConfig, Discovery, FileError, FileSystem, FoundFile, StoredFile};
use crate::findings::{FileChange, FileEdit};
use crate::gate::catalog::Entry;

/// The files of Codex or opencode, and how the client is started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ClientFiles"))]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The exact text of each file, by its path. A path is absolute, starts with `~/`, or is
    /// relative to the project.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// MCP tools that the client has in addition to the catalog, listed under each server's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mcp: BTreeMap<String, Vec<Map<String, Value>>>,
    /// For opencode only: the agent that is chosen. Default: the one that the files make the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// For Codex only: take the project as trusted if no file gives it a trust level. Default: false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trusted: bool,
    /// The project folder. Default: `/home/user/project`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The user's home folder. Default: `/home/user`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

impl Setup {
    pub fn folders(&self) -> Folders {
        Folders::new(
            self.cwd.as_deref().unwrap_or(Folders::PROJECT),
            self.home.as_deref().unwrap_or(Folders::HOME),
        )
    }

    /// Rejects a key that only the other client has, and two names for one file.
    pub(crate) fn validate(&self, client: ClientKind) -> Result<(), Problem> {
        let foreign = match client {
            ClientKind::Codex => self.agent.is_some().then_some("agent"),
            _ => self.trusted.then_some("trusted"),
        };
        if let Some(key) = foreign {
            let problem =
                Problem::new(format!("{client} has no setting `{key}`")).help("remove it");
            return Err(problem.at(format!("{}.{key}", client.key())));
        }
        let (folders, mut names) = (self.folders(), HashMap::new());
        let repeated = self
            .files
            .keys()
            .find_map(|name| Some((names.insert(folders.resolve(name), name)?, name)));
        repeated.map_or(Ok(()), |(first, second)| {
            let problem = Problem::new(format!("`{first}` and `{second}` are the same file"))
                .help("keep one of them");
            Err(problem.at(format!("{}.files", client.key())))
        })
    }
}

/// The [`Setup`] of the client `C`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Config<C> {
    pub setup: Setup,
    #[serde(skip)]
    client: PhantomData<C>,
}

/// Names the one value of a [`ClientType`].
pub(crate) trait Stored {
    const CLIENT: &'static dyn ClientType;
}

#[expect(private_bounds, reason = "only this crate defines clients")]
impl<C: Stored> Config<C> {
    pub(crate) fn compile(&self, catalog: &[Entry]) -> Modelled {
        Modelled(C::CLIENT.compile(Environment::new(C::CLIENT, self.setup.clone(), catalog)))
    }

    fn id_of(&self, name: &str) -> FileId {
        C::CLIENT.file_id(name, &self.setup.folders())
    }

    fn set_folders(&mut self, disk: &dyn FileSystem, project: &Path) -> Result<(), FileError> {
        self.setup.cwd = Some(disk.absolute(project)?);
        self.setup.home = disk.home().map(|home| disk.absolute(&home)).transpose()?;
        Ok(())
    }

    /// Codex reads a project's files only once it is trusted. Without any configuration of the
    /// user's there is no record of that, as in CI, so the files are taken to be in use.
    fn assume_trust(&mut self) -> bool {
        let has_users = self.setup.files.contains_key("~/.codex/config.toml");
        let has_projects = self.files().iter().any(|it| it.id.layer == Layer::Project);
        self.setup.trusted = C::CLIENT.kind() == ClientKind::Codex && !has_users && has_projects;
        self.setup.trusted
    }
}

/// The clients read UTF-8 only.
pub(super) fn decode(bytes: &[u8]) -> String {
    Encoding::Utf8.decode_lossy(bytes).into_owned()
}

/// The project that a file is in, and the file's path from there.
fn project_of(
    client: &dyn ClientType,
    disk: &dyn FileSystem,
    file: &Path,
) -> Option<(PathBuf, String)> {
    let file = PathBuf::from(disk.absolute(file).ok()?);
    let own_folder = file.ancestors().find(|it| it.ends_with(client.project_folder()));
    let project = own_folder.unwrap_or(&file).parent()?;
    let name = file.strip_prefix(project).ok()?.to_string_lossy().replace('\\', "/");
    let sites = client.sites(disk, project);
    // The first name wins, so that the user's own file is never taken for a project's.
    let known = sites.into_iter().find(|(_, site)| disk.is_same(site, &file))?.0;
    Some((if known == name { project.to_owned() } else { PathBuf::from(".") }, known))
}

pub(super) fn layer_of(
    client: &'static dyn ClientType,
    disk: &dyn FileSystem,
    path: &Path,
) -> Option<Layer> {
    Some(client.file_id(&project_of(client, disk, path)?.1, &Setup::default().folders()).layer)
}

impl<C: Stored> ClientConfig for Config<C> {
    fn is_used_in(&self, disk: &dyn FileSystem, folder: &Path) -> bool {
        let mut sites = C::CLIENT.sites(disk, folder).into_iter();
        sites.any(|(name, path)| !name.starts_with(['/', '~']) && disk.is_file(&path))
    }

    fn folders_mut(&mut self) -> [&mut Option<String>; 2] {
        [&mut self.setup.cwd, &mut self.setup.home]
    }

    fn read_project(
        &mut self,
        disk: &mut dyn FileSystem,
        folder: &Path,
    ) -> Result<Discovery, FileError> {
        self.set_folders(disk, folder)?;
        let mut found = Discovery::default();
        let (sites, folders) = (C::CLIENT.sites(disk, folder), self.setup.folders());
        // The home folder can be the project, and then its files belong to every project.
        let is_shared = |disk: &dyn FileSystem, name: &str, path: &Path| {
            name.starts_with(['/', '~'])
                || folders.cwd == folders.home
                || disk.is_linked(path)
                || path.ancestors().take_while(|it| *it != folder).any(|it| disk.is_link(it))
        };
        for (name, path) in sites {
            let is_read =
                self.setup.files.keys().any(|it| folders.resolve(it) == folders.resolve(&name));
            if disk.is_file(&path) && !is_read {
                self.setup.files.insert(name.clone(), decode(&disk.read(&path)?));
                let is_editable = !is_shared(disk, &name, &path);
                found.files.push(FoundFile { id: self.id_of(&name), path, is_editable });
            }
        }
        for name in C::CLIENT.project_files().iter().filter(|it| !disk.is_file(&folder.join(it))) {
            let path = folder.join(name);
            found.missing.push(FoundFile {
                id: self.id_of(name),
                is_editable: !is_shared(disk, name, &path),
                path,
            });
        }
        for path in self.compile(&[]).0.missing_files() {
            if disk.is_file(Path::new(&path)) {
                // With a relative name, the file is still found when the project has another folder.
                let name = below(&folders.cwd, &path).unwrap_or(&path).to_owned();
                self.setup.files.insert(name, decode(&disk.read(Path::new(&path))?));
            }
        }
        found.warnings.extend(self.assume_trust().then(|| {
            sentence!(
                "There is no {}, so Toolgate assumes that you trust this project in Codex. Until you do, Codex reads none of its files.",
                "~/.codex/config.toml"
            )
        }));
        Ok(found)
    }

    fn read_file(
        &mut self,
        disk: &dyn FileSystem,
        path: &Path,
        text: String,
        layer: Option<Layer>,
    ) -> Result<FoundFile, FileError> {
        let fits = |name: &String| layer.is_none_or(|layer| self.id_of(name).layer == layer);
        let places =
            C::CLIENT.places(&path.file_name().unwrap_or_default().to_string_lossy(), &text);
        let usual = places.into_iter().find(fits).map(|name| (PathBuf::from("."), name));
        let (project, name) = project_of(C::CLIENT, disk, path)
            .filter(|it| fits(&it.1))
            .or(usual)
            .ok_or_else(|| {
                FileError::new(
                    path,
                    format!(
                        "{} does not read such a file in that layer; choose another with --layer",
                        C::CLIENT.kind()
                    ),
                )
            })?;
        self.set_folders(disk, &project)?;
        self.setup.files.insert(name.clone(), text);
        self.assume_trust();
        Ok(FoundFile {
            id: self.id_of(&name),
            path: path.to_owned(),
            is_editable: disk.is_file(path),
        })
    }

    fn files(&self) -> Vec<StoredFile<'_>> {
        let folders = self.setup.folders();
        let files = self.setup.files.iter();
        files
            .map(|(name, text)| StoredFile {
                id: C::CLIENT.file_id(name, &folders),
                text: Cow::from(text),
                json: None,
            })
            .collect()
    }

    fn put_file(&mut self, file: StoredFile<'_>) {
        self.setup.files.insert(file.id.name.into_owned(), file.text.into_owned());
    }

    fn put_project_file(&mut self, file: StoredFile<'_>) {
        self.setup.trusted |=
            file.id.client == ClientKind::Codex && file.id.layer == Layer::Project;
        self.put_file(file);
    }

    fn remove_file(&mut self, file: &FileId) {
        self.setup.files.remove(&*file.name);
    }

    fn apply(&mut self, edits: &[FileEdit]) -> Option<()> {
        self.compile(&[]).0.edited_setup(edits).map(|setup| self.setup = setup)
    }

    fn paths_of_lines(&self, _: &StoredFile<'_>) -> Vec<(Option<usize>, String)> {
        vec![(None, "files".to_owned())]
    }
}

impl dyn Model + '_ {
    pub(super) fn edited_setup(&self, edits: &[FileEdit]) -> Option<Setup> {
        let mut setup = self.environment().setup.clone();
        let sources = self
            .rules()
            .filter_map(|rule| rule.source.as_ref().map(|it| ((&it.file, &it.span), rule)));
        let rules: HashMap<_, _> = sources.collect();
        // Working from the end of a file keeps the earlier spans valid. Additions come last.
        let mut edits = Vec::from_iter(edits);
        edits.order_by(|edit| (&edit.file, std::cmp::Reverse(edit.span().map(|it| it.start))));
        edits.dedup();
        let mut previous: Option<(&FileId, usize)> = None;
        for FileEdit { file, change } in edits {
            let text = setup.files.entry(file.name.to_string()).or_default();
            if let FileChange::Replace { span, .. } | FileChange::Text { span, .. } = change {
                let overlaps = previous
                    .replace((file, span.start))
                    .is_some_and(|it| it.0 == file && it.1 < span.end);
                (!overlaps).then_some(())?;
            }
            *text = match change {
                FileChange::Add { list, rule } => self.add_rule(file, text, *list, rule)?,
                FileChange::Replace { span, old, new } => self.replace_rule(
                    text,
                    rules.get(&(file, span)).filter(|it| it.text == *old)?.id,
                    new,
                )?,
                FileChange::Text { span, old, new } => splice(text, span.clone(), new)
                    .filter(|_| text.get(span.clone()) == Some(old))?,
            };
        }
        Some(setup)
    }
}
