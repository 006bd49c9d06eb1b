//! What a workspace stores about a client.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::{Discovery, FileError, FileSystem, FoundFile};
use crate::base::text::near_miss;
use crate::base::{FileId, Layer};
use crate::findings::FileEdit;

/// A client's section of a workspace file: its settings files, and how the client is started.
pub trait ClientConfig {
    /// Whether the project has any settings file of this client.
    fn is_used_in(&self, disk: &dyn FileSystem, folder: &Path) -> bool;

    /// The project folder and the home folder, where they are set.
    fn folders_mut(&mut self) -> [&mut Option<String>; 2];

    /// Reads the files that the client would read if it were started in this folder.
    fn read_project(
        &mut self,
        disk: &mut dyn FileSystem,
        folder: &Path,
    ) -> Result<Discovery, FileError>;

    /// Adds one settings file. If `layer` is `None`, the layer is inferred from the path.
    fn read_file(
        &mut self,
        disk: &dyn FileSystem,
        path: &Path,
        text: String,
        layer: Option<Layer>,
    ) -> Result<FoundFile, FileError>;

    fn files(&self) -> Vec<StoredFile<'_>>;

    /// Adds or replaces a file. It is stored as JSON if `file.json` is set, and otherwise as text.
    fn put_file(&mut self, file: StoredFile<'_>);

    /// Like [`ClientConfig::put_file`], for a file that the user means the client to read. If that
    /// takes trust in the project, it is assumed.
    fn put_project_file(&mut self, file: StoredFile<'_>) {
        self.put_file(file);
    }

    fn remove_file(&mut self, file: &FileId);

    /// Applies all the edits at once. Returns `None` if the text that one replaces has changed.
    fn apply(&mut self, edits: &[FileEdit]) -> Option<()>;

    /// Maps each line of a settings file to its JSON path in the client's section of the workspace,
    /// such as `settings.user.permissions.deny[0]`. A file that is stored as one string has a
    /// single entry, with no line.
    fn paths_of_lines(&self, file: &StoredFile<'_>) -> Vec<(Option<usize>, String)>;
}

/// A settings file as a workspace stores it.
pub struct StoredFile<'a> {
    pub id: FileId,
    /// The file's text, as the client would read it.
    pub text: Cow<'a, str>,
    /// Set if the workspace stores the file as a JSON value. `text` is then generated from it.
    pub json: Option<&'a Value>,
}

/// What is known about a file whose kind is being guessed. The file may not be valid JSON.
pub struct FileOutline<'a> {
    /// Empty for pasted text.
    pub name: &'a str,
    pub text: &'a str,
    /// The keys of its outermost JSON object.
    pub keys: &'a [String],
    /// Whether one of `keys` is typical of an MCP tool list or server list.
    pub has_mcp_keys: bool,
}

impl FileOutline<'_> {
    /// Whether the file has one of the `known` keys, or a misspelling of one.
    pub(crate) fn has_key_like(&self, known: &[&str]) -> bool {
        self.keys.iter().any(|key| near_miss(key, known.iter().copied()).is_some())
    }
}

/// How much a file looks like a client's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resemblance {
    None,
    /// The file is treated as settings unless it also looks like another kind of file.
    Possible,
    Certain,
}
