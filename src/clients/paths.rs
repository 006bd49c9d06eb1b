//! Paths as the client resolves them: by their text alone, in POSIX form.

use super::claude_code::{Access, lists};

/// Whether the path starts with a drive (`C:\`, `C:/`) or a network share (`\\host`).
pub fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
        || path.starts_with(r"\\")
}

/// `C:\Users\sam` as `/c/Users/sam`.
fn to_posix(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => {
            format!("/{}/{rest}", drive.to_ascii_lowercase())
        }
        _ => path,
    }
}

/// The folders that paths are resolved against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The project folder.
    pub cwd: String,
    /// Where relative paths start: the project folder, until a `cd` leaves the shell elsewhere.
    pub shell_folder: String,
    pub home: String,
    /// The client runs on Windows, where `\` separates too.
    pub windows: bool,
}

impl Place {
    pub fn new(cwd: &str, home: &str) -> Self {
        let root = || "/".to_owned();
        let mut place =
            Self { cwd: root(), shell_folder: root(), home: root(), windows: is_windows(cwd) };
        place.home = place.resolve(home);
        place.cwd = place.resolve(cwd);
        place.shell_folder = place.cwd.clone();
        place
    }

    /// The path made absolute, with `~`, `.` and `..` resolved.
    pub fn resolve(&self, path: &str) -> String {
        if self.windows || is_windows(path) {
            return self.resolve_from(&self.shell_folder, &to_posix(path));
        }
        self.resolve_from(&self.shell_folder, path)
    }

    /// Whether the client keeps its own notes at this absolute path, and so reaches it unasked.
    pub(crate) fn is_clients_own(&self, path: &str, access: Access) -> bool {
        let in_claude = |folder| below(folder, path)?.strip_prefix(".claude/");
        let in_home = in_claude(&self.home);
        if in_claude(&self.cwd) == Some("launch.json")
            || in_claude(&self.shell_folder)
                .or(in_home)
                .is_some_and(|rest| rest.starts_with("agent-memory/"))
        {
            return true;
        }
        let name = || self.cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        if let Some((_, rest)) =
            path.strip_prefix("/tmp/claude-").and_then(|rest| rest.split_once('/'))
        {
            return access == Access::Read && below(&name(), rest).is_some();
        }
        in_home.is_some_and(|rest| {
            let notes = rest.strip_prefix("projects/").and_then(|rest| below(&name(), rest));
            match access {
                Access::Read => notes.or(below("tasks", rest)).or(below("teams", rest)).is_some(),
                Access::Edit => notes.is_some_and(|rest| rest.starts_with("memory/")),
            }
        })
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

/// What follows `folder` in `path`, if the path is that folder or lies under it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether a write to this absolute path prompts whatever the allow rules say.
pub fn is_protected(path: &str) -> bool {
    let path = path.to_lowercase();
    let segments: Vec<&str> = path.split('/').collect();
    let protects = |(at, &name): (usize, &&str)| match (name, segments.get(at + 1).copied()) {
        (".claude", Some("worktrees")) => false,
        (".config", Some("git")) | (".docker", Some("config.json")) => true,
        _ => lists::PROTECTED_FOLDERS.has(name),
    };
    segments.last().is_some_and(|name| lists::PROTECTED_FILES.has(name))
        || segments.iter().enumerate().any(protects)
        || is_ambiguous(&path)
}

/// Whether Windows could take the path for another: a short name, a device, or a final dot.
pub fn is_ambiguous(path: &str) -> bool {
    let is_device = |ending: &str| {
        matches!(
            ending.to_ascii_lowercase().as_bytes(),
            b"con"
                | b"prn"
                | b"aux"
                | b"nul"
                | [b'c', b'o', b'm', b'1'..=b'9']
                | [b'l', b'p', b't', b'1'..=b'9']
        )
    };
    path.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || path.split(['/', '\\']).any(|name| name != "." && name.ends_with(['.', ' ']))
        || path.rsplit_once('.').is_some_and(|(_, ending)| is_device(ending))
}
