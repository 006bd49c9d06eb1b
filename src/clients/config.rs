//! What a workspace stores about a client.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::{Discovery, FileError, FileSystem, FoundFile};
use crate::base::{FileId, Layer};
use crate::findings::FileEdit;

/// A client's key in a workspace file: its settings files, and how it is started.
pub trait ClientConfig {
    /// Reads the files that the client would read if it were started in this folder.
    fn read_project(
        &mut self,
        disk: &mut dyn FileSystem,
        folder: &Path,
    ) -> Result<Discovery, FileError>;

    /// Takes one settings file, as the given layer or else as the one that its path implies.
    fn read_file(
        &mut self,
        disk: &dyn FileSystem,
        path: &Path,
        text: String,
        layer: Option<Layer>,
    ) -> Result<FoundFile, FileError>;

    fn files(&self) -> Vec<StoredFile<'_>>;

    /// Adds or replaces a file. It is stored as JSON if it has that, and otherwise as text.
    fn put_file(&mut self, file: StoredFile<'_>);

    fn remove_file(&mut self, file: &FileId);

    /// Makes the edits together. `None` if a file is no longer the text that they were made for.
    fn apply(&mut self, edits: &[FileEdit]) -> Option<()>;

    /// Where the workspace file holds each line of a settings file, as a path such as
    /// `settings.user.permissions.deny[0]` below the client's key. A file that is stored as one
    /// string has a single entry, with no line.
    fn paths_of_lines(&self, file: &StoredFile<'_>) -> Vec<(Option<usize>, String)>;
}

pub struct StoredFile<'a> {
    pub id: FileId,
    /// The text that the client gets.
    pub text: Cow<'a, str>,
    /// Present where the workspace holds the file as JSON, from which the text was written.
    pub json: Option<&'a Value>,
}

/// A file of unknown kind, as far as it could be read.
pub struct FileOutline<'a> {
    /// Empty for pasted text.
    pub name: &'a str,
    pub text: &'a str,
    /// The keys of its outermost JSON object.
    pub keys: &'a [String],
    /// One of those keys is typical of MCP's own files.
    pub has_mcp_keys: bool,
}

impl FileOutline<'_> {
    /// Whether it has one of these keys, or a misspelling of one.
    pub(crate) fn has_key_like(&self, known: &[&str]) -> bool {
        self.keys
            .iter()
            .any(|key| crate::base::text::near_miss(key, known.iter().copied()).is_some())
    }
}

/// How much a file looks like a client's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resemblance {
    None,
    /// It is taken for settings unless it looks like another kind of file.
    Possible,
    Certain,
}
