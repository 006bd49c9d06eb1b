//! The `within` operator: is a path inside a folder?

use std::str::FromStr;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::Unreadable;
use crate::base::{Problem, text};

const PROJECT: &str = "${project}";
const HOME: &str = "${home}";

/// The folders that `${project}` and `${home}` stand for, as absolute paths.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Anchors {
    pub project: String,
    pub home: String,
}

impl Anchors {
    /// The folders of a workspace that names none.
    pub const PROJECT: &str = "/home/user/project";
    pub const HOME: &str = "/home/user";

    /// Writes an absolute path with `${project}` or `${home}`, if it is inside one of them.
    pub(crate) fn portable(&self, path: &str) -> String {
        let below = |(name, folder): (&str, &String)| {
            let rest = path.strip_prefix(folder).filter(|_| folder != "/")?;
            (rest.is_empty() || rest.starts_with('/')).then(|| format!("{name}{rest}"))
        };
        let anchors = [(PROJECT, &self.project), (HOME, &self.home)];
        anchors.into_iter().find_map(below).unwrap_or_else(|| path.to_owned())
    }
}

impl Default for Anchors {
    fn default() -> Self {
        Self { project: Self::PROJECT.to_owned(), home: Self::HOME.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    written: String,
    /// The path that the folder stands for, if that is not the one written.
    expanded: Option<String>,
    segments: Vec<String>,
}

/// Splits a folder into its leading `${project}` or `${home}` and the rest.
fn split_variable(written: &str) -> Option<(&'static str, &str)> {
    let split = |name| Some((name, written.strip_prefix(name)?));
    let (name, rest) = [PROJECT, HOME].into_iter().find_map(split)?;
    (rest.is_empty() || rest.starts_with('/')).then_some((name, rest))
}

impl Folder {
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The folder with `${project}` or `${home}` replaced.
    pub fn path(&self) -> &str {
        self.expanded.as_deref().unwrap_or(&self.written)
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.path().starts_with('/')
    }

    /// Whether the folder starts with `${project}` or `${home}`.
    pub(crate) fn is_portable(&self) -> bool {
        split_variable(&self.written).is_some()
    }

    pub(crate) fn anchor(&mut self, anchors: &Anchors) {
        if let Some((name, rest)) = split_variable(&self.written) {
            let start = if name == PROJECT { &anchors.project } else { &anchors.home };
            let Self { written, segments, .. } = Self::at(&format!("{start}{rest}"));
            (self.expanded, self.segments) = (Some(written), segments);
        }
    }

    /// The folder at an absolute path, whatever characters its names have.
    pub(crate) fn at(path: &str) -> Self {
        let segments = Vec::from_iter(plain_segments(path).into_iter().map(str::to_owned));
        Self { written: format!("/{}", segments.join("/")), expanded: None, segments }
    }

    /// The folders above this one, the nearest first, written as this one is. They end at
    /// `${project}` or `${home}`, because what is above those differs between machines.
    pub(crate) fn parents(&self) -> Vec<Self> {
        let root = if self.is_absolute() { "/" } else { "" };
        let variable = split_variable(&self.written);
        let own = variable.map_or(self.segments.len(), |(_, rest)| match rest.contains("..") {
            true => 0,
            false => plain_segments(rest).len(),
        });
        let start = self.segments.len() - own;
        let parent = |depth| {
            let segments = self.segments.get(..depth).unwrap_or_default().to_vec();
            let path = format!("{root}{}", segments.join("/"));
            let Some((name, _)) = variable else {
                return Self { written: path, expanded: None, segments };
            };
            let rest = segments.iter().skip(start).flat_map(|name| ["/", name]);
            Self {
                written: [name].into_iter().chain(rest).collect(),
                expanded: Some(path),
                segments,
            }
        };
        (start.max(1)..self.segments.len()).rev().map(parent).collect()
    }

    /// The folder's segments, with `.`, `..` and repeated `/` resolved.
    pub fn segments(&self) -> &[String] {
        &self.segments
    }

    pub fn contains(&self, path: &str) -> Result<bool, Unreadable> {
        let segments = resolve(path)?;
        match (path.starts_with('/'), self.is_absolute()) {
            (true, false) => return Err(Unreadable::AbsolutePath),
            (false, true) => return Err(Unreadable::RelativePath),
            _ => {}
        }
        let Some(start) = segments.get(..self.segments.len()) else { return Ok(false) };
        if start == self.segments {
            return Ok(true);
        }
        // The names differ only in case or composition. The server's file system decides whether
        // they are the same folder, so the result is unknown.
        if start.iter().zip(&self.segments).all(|(left, right)| loosely_equal(left, right)) {
            return Err(Unreadable::CaseOrComposition);
        }
        Ok(false)
    }
}

/// Whether two names are equal when letter case and Unicode composition are ignored.
pub(crate) fn loosely_equal(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let loose = |name: &str| {
        let folded: String = text::fold_case(&nfc.normalize(name)).collect();
        nfc.normalize(&folded).into_owned()
    };
    loose(left) == loose(right)
}

/// The segments of an absolute path, with `.` and `..` resolved.
pub(crate) fn plain_segments(path: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments
}

/// Splits a path into segments, resolving `.` and `..`. Fails for a path that servers may interpret
/// in different ways.
pub(crate) fn resolve(path: &str) -> Result<Vec<&str>, Unreadable> {
    let is_encoded =
        |code: &[u8]| [b"%2e", b"%2f", b"%5c"].iter().any(|c| code.eq_ignore_ascii_case(*c));
    if path.is_empty() {
        return Err(Unreadable::EmptyPath);
    } else if path.starts_with('~') {
        return Err(Unreadable::HomePath);
    } else if path.contains(['\\', '\0']) || path.as_bytes().windows(3).any(is_encoded) {
        return Err(Unreadable::DisguisedPath);
    } else if path.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(Unreadable::DriveOrScheme);
    }
    let step = |depth: usize, segment| match segment {
        "" | "." => Some(depth),
        ".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    if !path.starts_with('/') && path.split('/').try_fold(0, step).is_none() {
        return Err(Unreadable::ClimbsOut);
    }
    Ok(plain_segments(path))
}

impl FromStr for Folder {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let own = split_variable(written).map(|(_, rest)| format!("/{rest}"));
        let segments = resolve(own.as_deref().unwrap_or(written)).map_err(|cause| {
            let help = match cause {
                Unreadable::HomePath => "write ${home} instead of ~",
                Unreadable::ClimbsOut => "a relative folder cannot use .. to go above the folder that it starts in, so write an absolute path",
                Unreadable::DriveOrScheme => "write a path without a drive letter, or use `host` for a URL",
                Unreadable::DisguisedPath => {
                    "separate folders with /, and do not use \\, %2e, %2f or %5c"
                }
                _ => "write a folder, such as /docs",
            };
            Problem::new(format!("`{written}` cannot be used as the folder for `within`")).help(help)
        })?;
        let segments = segments.into_iter().map(str::to_owned).collect();
        let mut folder = Self { written: written.to_owned(), expanded: None, segments };
        folder.anchor(&Anchors::default());
        Ok(folder)
    }
}
