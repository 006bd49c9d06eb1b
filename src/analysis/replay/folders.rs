//! Sets of folders that cover the paths in a log. Relative ones start with `.`.

use std::collections::BTreeSet;

use crate::gate::policy::constraint::{Anchors, folder};

/// The folder to permit for a path, which may be the path itself.
pub(super) fn of(path: &str, may_be_file: bool, anchors: &Anchors) -> Result<String, &'static str> {
    let segments = folder::resolve(path).map_err(|_| "some of its paths cannot be checked")?;
    let plain = match path.starts_with('/') {
        true => anchors.portable(&format!("/{}", segments.join("/"))),
        false => [&["."], &segments[..]].concat().join("/"),
    };
    // A file's neighbours are likely to be needed too. That is assumed only in the project's ordinary
    // subfolders, because secrets and settings are kept elsewhere.
    let inside = plain.strip_prefix("${project}/").or(plain.strip_prefix("./"));
    let is_ordinary =
        inside.is_some_and(|it| it.contains('/') && !it.starts_with('.') && !it.contains("/."));
    let is_file = may_be_file && segments.last().is_some_and(|name| name.contains('.'));
    Ok(parent(&plain).filter(|_| is_ordinary && is_file).unwrap_or(&plain).to_owned())
}

/// Whether a folder is likely to hold the policy, or the configuration that starts the proxy.
pub(super) fn is_top(folder: &str) -> bool {
    matches!(folder, "." | "/" | "${project}" | "${home}")
}

/// A set is never widened to the whole disk or the whole home folder.
fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(parent, _)| parent).filter(|it| !matches!(*it, "" | "${home}"))
}

/// Keeps only the outermost folders.
pub(super) fn insert(all: &mut BTreeSet<String>, new: &str) {
    let contains = |outer: &str, inner: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || outer.ends_with('/'))
    };
    if !all.iter().any(|old| contains(old, new)) {
        all.retain(|old| !contains(new, old));
        all.insert(new.to_owned());
    }
}

/// Lets the deepest folders give way to their parents until at most `most` are left, if it can.
pub(super) fn widen(all: &mut BTreeSet<String>, most: usize) -> Option<()> {
    while all.len() > most {
        let deepest =
            all.iter().filter_map(|it| parent(it)).max_by_key(|it| it.matches('/').count());
        let wider = deepest?.to_owned();
        insert(all, &wider);
    }
    Some(())
}
