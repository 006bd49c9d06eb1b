//! What Codex's sandbox lets a command or a patch read and write.

use std::collections::BTreeMap;

use super::settings::{FileFault, fault_at};
use crate::base::{glob, limits, sentence};
use crate::clients::common::{Entry, Environment, Node};

use crate::clients::portable::path_wildcards;

/// Directly inside a writable folder, these are not writable unless an entry names them.
pub(super) const PROTECTED: [&str; 4] = [".git", ".codex", ".agents", ".aws"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    ReadOnly,
    WorkspaceWrite,
    FullAccess,
}

/// Of two entries for one path, the later in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Read,
    Write,
    Deny,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sandbox {
    is_off: bool,
    /// The access at each absolute path and below it.
    pub paths: BTreeMap<String, Access>,
    pub denied_globs: Vec<String>,
}

impl Mode {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::WorkspaceWrite => "workspace-write",
            Self::FullAccess => "danger-full-access",
        }
    }

    pub(super) fn from_word(word: &str) -> Option<Self> {
        [Self::ReadOnly, Self::WorkspaceWrite, Self::FullAccess]
            .into_iter()
            .find(|it| it.as_str() == word)
    }
}

/// The `read-only` sandbox.
impl Default for Sandbox {
    fn default() -> Self {
        Self {
            is_off: false,
            paths: [("/".to_owned(), Access::Read)].into(),
            denied_globs: Vec::new(),
        }
    }
}

pub(super) fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The entries of a permission profile, by their key and their path below it.
type Profile<'a> = BTreeMap<(&'a str, &'a str), Access>;

impl Sandbox {
    /// `choice` is the `default_permissions` or `sandbox_mode` of the strongest layer that has one.
    pub(super) fn read(
        choice: Option<&Entry>,
        has_trust_level: bool,
        merged: &Node,
        environment: &Environment,
    ) -> Result<Self, FileFault> {
        let word = choice.and_then(|it| it.node.text()).unwrap_or("");
        let mode = match (choice, merged.entry(&["permissions"])) {
            (Some(entry), _)
                if entry.key == "default_permissions" && word == ":danger-full-access" =>
            {
                Mode::FullAccess
            }
            (Some(entry), _) if entry.key == "default_permissions" => {
                return Self::of_profile(entry, merged, environment);
            }
            (Some(_), _) => Mode::from_word(word).unwrap_or(Mode::ReadOnly),
            (None, Some(profiles)) if !profiles.node.entries().is_empty() => {
                return Err(fault_at(
                    profiles,
                    sentence!(
                        "it has permission profiles, but {} chooses none",
                        "default_permissions"
                    ),
                ));
            }
            (None, _) if has_trust_level => Mode::WorkspaceWrite,
            (None, _) => Mode::ReadOnly,
        };
        let mut sandbox = Self { is_off: mode == Mode::FullAccess, ..Self::default() };
        if mode == Mode::WorkspaceWrite {
            sandbox.set(environment.folders.cwd.clone(), Access::Write);
            if merged.bool_at(&["sandbox_workspace_write", "exclude_slash_tmp"]) != Some(true) {
                sandbox.set("/tmp".to_owned(), Access::Write);
            }
            let roots = merged.entry(&["sandbox_workspace_write", "writable_roots"]);
            for (entry, root) in roots
                .iter()
                .flat_map(|it| it.node.texts().into_iter().flatten().map(move |root| (it, root)))
            {
                sandbox.set(beside_file(entry, root, environment), Access::Write);
            }
        }
        Ok(sandbox)
    }

    fn of_profile(
        choice: &Entry,
        merged: &Node,
        environment: &Environment,
    ) -> Result<Self, FileFault> {
        let (mut profile, mut roots) = (Profile::new(), BTreeMap::new());
        inherit(choice, merged, &mut profile, &mut roots, 0)?;
        let folders = &environment.folders;
        let roots = roots.into_iter().filter(|it| it.1).map(|it| folders.resolve(it.0));
        let roots = Vec::from_iter(
            [folders.cwd.clone()].into_iter().chain(roots).take(limits::CLIENT_FILES),
        );
        let mut sandbox = Self { paths: BTreeMap::new(), ..Self::default() };
        for ((key, rest), access) in profile {
            let bases = match key {
                ":root" => vec!["/".to_owned()],
                ":slash_tmp" => vec!["/tmp".to_owned()],
                ":workspace_roots" | ":project_roots" => roots.clone(),
                _ if key.starts_with(':') => Vec::new(),
                path => vec![folders.resolve(path)],
            };
            bases.iter().for_each(|base| {
                sandbox.set(folders.resolve_from(base, &format!("./{rest}")), access)
            });
        }
        Ok(sandbox)
    }

    pub(super) fn set(&mut self, path: String, access: Access) {
        if access == Access::Deny && is_glob(&path) {
            return self.denied_globs.push(path);
        }
        let path = path.strip_suffix("/**").map_or(path.clone(), str::to_owned);
        let old = self.paths.entry(path).or_insert(access);
        *old = access.max(*old);
    }

    /// The mode that the sandbox is, or resembles.
    pub(super) fn mode(&self) -> Mode {
        let writes_all = self.paths.get("/") == Some(&Access::Write)
            && self.paths.values().all(|it| *it == Access::Write);
        match self.paths.values().any(|it| *it == Access::Write) {
            _ if self.is_off || writes_all && self.denied_globs.is_empty() => Mode::FullAccess,
            true => Mode::WorkspaceWrite,
            false => Mode::ReadOnly,
        }
    }

    pub(super) fn has_denied_paths(&self) -> bool {
        !self.denied_globs.is_empty() || self.paths.values().any(|it| *it == Access::Deny)
    }

    /// The access to an absolute path, and the entry or protected folder that it comes from.
    pub(super) fn access(&self, path: &str) -> (Access, String) {
        if self.mode() == Mode::FullAccess {
            return (Access::Write, "/".to_owned());
        }
        let denies =
            |denied: &&String| path_wildcards(denied).iter().any(|it| glob::matches(it, path));
        if let Some(denied) = self.denied_globs.iter().find(denies) {
            return (Access::Deny, denied.clone());
        }
        self.access_by_folder(path)
    }

    /// Like [`Self::access`], but leaves the globs out.
    pub(super) fn access_by_folder(&self, path: &str) -> (Access, String) {
        let mut above = std::iter::successors(Some(path), |it| it.rsplit_once('/').map(|it| it.0));
        let nearest = above.find_map(|folder| {
            let own = self.paths.get(if folder.is_empty() { "/" } else { folder }).copied();
            own.or(self.is_protected(folder).then_some(Access::Read)).map(|access| (access, folder))
        });
        let (access, folder) = nearest.unwrap_or((Access::Deny, ""));
        (access, if folder.is_empty() { "/" } else { folder }.to_owned())
    }

    fn is_protected(&self, folder: &str) -> bool {
        folder.rsplit_once('/').is_some_and(|(parent, name)| {
            PROTECTED.contains(&name) && self.paths.get(parent) == Some(&Access::Write)
        })
    }
}

/// A relative path starts at the folder of the file that names it.
fn beside_file(entry: &Entry, path: &str, environment: &Environment) -> String {
    let file = environment.files.get(entry.file).map_or("", |it| &it.path);
    environment.folders.resolve_from(file.rsplit_once('/').map_or("", |it| it.0), path)
}

/// Adds the entries of the profile that `choice` names, over those of the profiles that it extends.
fn inherit<'a>(
    choice: &'a Entry,
    merged: &'a Node,
    profile: &mut Profile<'a>,
    roots: &mut BTreeMap<&'a str, bool>,
    depth: usize,
) -> Result<(), FileFault> {
    let name = choice.node.text().unwrap_or("");
    if matches!(name, ":read-only" | ":workspace") {
        profile.insert((":root", "."), Access::Read);
        profile.extend(
            [":workspace_roots", ":slash_tmp"]
                .into_iter()
                .filter(|_| name == ":workspace")
                .map(|key| ((key, "."), Access::Write)),
        );
        return Ok(());
    }
    let own = merged
        .get(&["permissions", name])
        .filter(|_| !name.starts_with(':') && depth < limits::JSON_DEPTH);
    let own = own.ok_or_else(|| {
        fault_at(
            choice,
            sentence!(
                "{} names {}, which is not a permission profile that it can use",
                choice.key,
                name
            ),
        )
    })?;
    own.entry(&["extends"])
        .map_or(Ok(()), |parent| inherit(parent, merged, profile, roots, depth + 1))?;
    let entries = |key| own.get(&[key]).map_or(&[][..], Node::entries);
    roots.extend(
        entries("workspace_roots")
            .iter()
            .map(|it| (it.key.as_str(), own.bool_at(&["workspace_roots", &it.key]) == Some(true))),
    );
    for entry in entries("filesystem").iter().filter(|it| it.key != "glob_scan_max_depth") {
        if !(entry.key.starts_with(['/', ':']) || entry.key == "~" || entry.key.starts_with("~/")) {
            return Err(fault_at(
                entry,
                sentence!("the path {} must be absolute or start with {}", entry.key, "~/"),
            ));
        }
        let inner =
            if entry.node.is_map() { entry.node.entries() } else { std::slice::from_ref(entry) };
        for own in inner {
            let rest = if entry.node.is_map() { own.key.as_str() } else { "." };
            if rest.starts_with('/')
                || rest != "." && rest.split('/').any(|name| name == "..")
                || rest.starts_with("./")
            {
                return Err(fault_at(
                    own,
                    sentence!(
                        "the path {} must lead into its folder without {} or {}",
                        rest,
                        ".",
                        ".."
                    ),
                ));
            }
            let access = match own.node.text() {
                Some("read") => Access::Read,
                Some("write") => Access::Write,
                Some("deny" | "none") => Access::Deny,
                _ => {
                    return Err(fault_at(
                        own,
                        sentence!(
                            "the access to {} must be {}, {} or {}",
                            own.key,
                            "read",
                            "write",
                            "deny"
                        ),
                    ));
                }
            };
            if access != Access::Deny
                && [entry.key.as_str(), rest].iter().any(|it| is_glob(it.trim_end_matches("/**")))
            {
                return Err(fault_at(
                    own,
                    sentence!("the glob {} can only be set to {}", own.key, "deny"),
                ));
            }
            profile.insert((&entry.key, rest), access);
        }
    }
    Ok(())
}
