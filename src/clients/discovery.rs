//! Finding a client's files on a machine. The library reads no file itself, so its caller provides
//! a [`FileSystem`].

use std::fmt;
use std::path::{Path, PathBuf};

use crate::base::{FileId, Sentence};

/// Read-only access to files and folders.
pub trait FileSystem {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>, FileError>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_folder(&self, path: &Path) -> bool;

    /// Whether both paths lead to the same file or folder.
    fn is_same(&self, a: &Path, b: &Path) -> bool;

    /// Whether the file has another name, through a symbolic or a hard link.
    fn is_linked(&self, path: &Path) -> bool;

    /// Whether the path itself is a symbolic link.
    fn is_link(&self, path: &Path) -> bool;

    /// The paths of everything in a folder. A folder that cannot be read is empty.
    fn entries(&self, folder: &Path) -> Vec<PathBuf>;

    /// The folders in a folder, without links to folders.
    fn subfolders(&self, folder: &Path) -> Vec<PathBuf>;

    /// The path with its links resolved, if it exists.
    fn resolve_links(&self, path: &Path) -> Option<PathBuf>;

    /// Makes the path absolute without resolving links. The path need not exist.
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

/// What was found while reading a client's settings from the disk.
#[derive(Default)]
pub struct Discovery {
    /// The files that were read. A layer that was merged from several files is not listed.
    pub files: Vec<FoundFile>,
    /// The project's own files that do not exist, and that a command may create.
    pub missing: Vec<FoundFile>,
    pub warnings: Vec<Sentence>,
}

pub struct FoundFile {
    pub id: FileId,
    pub path: PathBuf,
    /// Whether a command may edit the file. That requires a file that the user named, or one that
    /// belongs only to the project that the user named. A file shared by two layers is not
    /// editable.
    pub is_editable: bool,
}

impl Discovery {
    pub fn file(&self, id: &FileId) -> Option<&FoundFile> {
        self.files.iter().find(|file| file.id == *id)
    }

    /// The path to write a file to, if a command may edit or create it.
    pub fn editable_path(&self, id: &FileId) -> Option<&Path> {
        let mut files = self.files.iter().chain(&self.missing);
        Some(&files.find(|file| file.id == *id && file.is_editable)?.path)
    }

    /// The files that a command may edit or create.
    pub fn editable_ids(&self) -> Vec<FileId> {
        let editable = self.files.iter().chain(&self.missing).filter(|file| file.is_editable);
        editable.map(|file| file.id.clone()).collect()
    }

    /// The file's path if it was read, or else its usual name.
    pub fn name_of(&self, id: &FileId) -> String {
        self.file(id).map_or(id.name.clone(), |file| file.path.to_string_lossy()).into_owned()
    }
}
