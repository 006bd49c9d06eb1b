//! Finding a client's files on a machine. The library reads no file itself, so its caller provides
//! a [`FileSystem`].

use crate::base::{FileId, Sentence};
use std::fmt;
use std::path::{Path, PathBuf};

pub trait FileSystem {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>, FileError>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_folder(&self, path: &Path) -> bool;

    /// Whether both paths lead to the same file or folder.
    fn is_same(&self, a: &Path, b: &Path) -> bool;

    /// Whether the file has another name, through a symbolic or a hard link.
    fn is_linked(&self, path: &Path) -> bool;

    /// The paths of everything in a folder. A folder that cannot be read is empty.
    fn entries(&self, folder: &Path) -> Vec<PathBuf>;

    /// The folders in a folder, without links to folders.
    fn subfolders(&self, folder: &Path) -> Vec<PathBuf>;

    /// The path with its links resolved, if it exists.
    fn resolve_links(&self, path: &Path) -> Option<PathBuf>;

    /// The path made absolute by its text alone. It need not exist.
    fn absolute(&self, path: &Path) -> Result<String, FileError>;

    fn home(&self) -> Option<PathBuf>;

    /// The folder that holds a client's user settings: the one that the environment variable names,
    /// or else `in_home` below the home folder.
    fn user_folder(&self, variable: &str, in_home: &str) -> Option<PathBuf>;
}

#[derive(Debug)]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

impl FileError {
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for FileError {}

#[derive(Default)]
pub struct Discovery {
    /// The settings that came from exactly one file each.
    pub files: Vec<FoundFile>,
    pub warnings: Vec<Sentence>,
}

pub struct FoundFile {
    pub id: FileId,
    pub path: PathBuf,
    /// It belongs to what the user named and to nothing else, so a command may edit it.
    pub is_editable: bool,
}

impl Discovery {
    pub fn file(&self, id: &FileId) -> Option<&FoundFile> {
        self.files.iter().find(|file| file.id == *id)
    }
}
