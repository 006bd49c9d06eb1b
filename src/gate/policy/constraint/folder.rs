//! The `within` operator: is a path inside a folder?

use std::str::FromStr;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::Unreadable;
use crate::base::{Problem, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    written: String,
    segments: Vec<String>,
}

impl Folder {
    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.written.starts_with('/')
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
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.pop().is_none() && !path.starts_with('/') => {
                return Err(Unreadable::ClimbsOut);
            }
            ".." => {}
            name => segments.push(name),
        }
    }
    Ok(segments)
}

impl FromStr for Folder {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let segments = resolve(written).map_err(|cause| {
            let help = match cause {
                Unreadable::HomePath => "write the full path of the home folder instead of ~",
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
        Ok(Self { written: written.to_owned(), segments })
    }
}
