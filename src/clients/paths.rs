//! Path resolution as clients do it: on the text alone, in POSIX form, without following links.

/// Whether the path starts with a drive (`C:\`, `C:/`) or a network share (`\\host`).
pub fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
        || path.starts_with(r"\\")
}

/// Converts `C:\Users\sam` to `/c/Users/sam`.
fn to_posix(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => {
            format!("/{}/{rest}", drive.to_ascii_lowercase())
        }
        _ => path,
    }
}

use crate::gate::policy::constraint::Anchors;

/// The folders that paths are resolved against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    /// The project folder.
    pub cwd: String,
    /// Where relative paths start: the project folder, until a `cd` leaves the shell elsewhere.
    pub shell_folder: String,
    pub home: String,
    /// Whether the client runs on Windows, where `\` is also a path separator.
    pub windows: bool,
}

impl Folders {
    /// The folders of a workspace that names none.
    pub const PROJECT: &str = Anchors::PROJECT;
    pub const HOME: &str = Anchors::HOME;

    pub fn new(cwd: &str, home: &str) -> Self {
        let root = || "/".to_owned();
        let mut folders =
            Self { cwd: root(), shell_folder: root(), home: root(), windows: is_windows(cwd) };
        folders.home = folders.resolve(home);
        folders.cwd = folders.resolve(cwd);
        folders.shell_folder = folders.cwd.clone();
        folders
    }

    /// The path made absolute, with `~`, `.` and `..` resolved.
    pub fn resolve(&self, path: &str) -> String {
        if self.windows || is_windows(path) {
            return self.resolve_from(&self.shell_folder, &to_posix(path));
        }
        self.resolve_from(&self.shell_folder, path)
    }

    pub(crate) fn resolve_from(&self, folder: &str, path: &str) -> String {
        let (base, rest) = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (self.home.as_str(), rest),
            _ if path.starts_with('/') => ("", path),
            _ => (folder, path),
        };
        let mut resolved = String::with_capacity(base.len() + rest.len() + 1);
        resolved.push_str(base.trim_end_matches('/'));
        for segment in rest.split('/') {
            match segment {
                "" | "." => {}
                ".." => resolved.truncate(resolved.rfind('/').unwrap_or(0)),
                name => resolved.extend(["/", name]),
            }
        }
        if resolved.is_empty() { "/".to_owned() } else { resolved }
    }
}

/// Returns `path` relative to `folder`, if the path is that folder or is inside it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Returns the home folder that contains a path, by the conventions of Linux, macOS and Windows.
pub(super) fn home_around(path: &str) -> Option<String> {
    let segments: Vec<&str> = path.split(['/', '\\']).take(3).collect();
    match segments.as_slice() {
        ["", "root", ..] => Some("/root".to_owned()),
        ["", "home" | "Users", _] => Some(segments.join("/")),
        [_, "Users", _] if is_windows(path) => Some(segments.join("/")),
        _ => None,
    }
}
