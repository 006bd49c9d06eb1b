//! The paths that Claude Code treats specially, whatever the rules say.

use crate::clients::claude_code::{FileAccess, lists};
use crate::clients::paths::{Folders, below};

/// Returns true if the client keeps its own data at this absolute path, which then needs no rule.
pub(super) fn is_clients_own(folders: &Folders, path: &str, access: FileAccess) -> bool {
    let in_claude = |folder| below(folder, path)?.strip_prefix(".claude/");
    let in_home = in_claude(&folders.home);
    if in_claude(&folders.cwd) == Some("launch.json")
        || in_claude(&folders.shell_folder)
            .or(in_home)
            .is_some_and(|rest| rest.starts_with("agent-memory/"))
    {
        return true;
    }
    let name = || folders.cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    if let Some((_, rest)) = path.strip_prefix("/tmp/claude-").and_then(|rest| rest.split_once('/'))
    {
        return access == FileAccess::Read && below(&name(), rest).is_some();
    }
    in_home.is_some_and(|rest| {
        let notes = rest.strip_prefix("projects/").and_then(|rest| below(&name(), rest));
        match access {
            FileAccess::Read => notes.or(below("tasks", rest)).or(below("teams", rest)).is_some(),
            FileAccess::Edit => notes.is_some_and(|rest| rest.starts_with("memory/")),
        }
    })
}

/// Returns true if a write to this absolute path prompts whatever the allow rules say.
pub(super) fn is_protected(path: &str) -> bool {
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

/// Returns true if Windows could read the path as a different path: it has a short name such as
/// `PROGRA~1`, a device name as its extension (`a.con`), or a name that ends in a dot or a space.
pub(super) fn is_ambiguous(path: &str) -> bool {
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
