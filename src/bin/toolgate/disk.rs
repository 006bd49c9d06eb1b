//! The real file system, behind the library's [`FileSystem`] trait.

use std::path::{Path, PathBuf};
use std::{env, fs, path};

use toolgate::clients::{FileError, FileSystem, paths};

use crate::write::{self, Snapshot};

#[derive(Default)]
pub struct Disk {
    /// The value of `--home`.
    pub given_home: Option<PathBuf>,
    pub snapshot: Snapshot,
}

impl FileSystem for Disk {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>, FileError> {
        self.snapshot.read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn is_same(&self, a: &Path, b: &Path) -> bool {
        // `is_same_file` opens both paths, which could consume the input of a named pipe.
        let can_open = |path: &Path| path.is_file() || path.is_dir();
        can_open(a) && can_open(b) && same_file::is_same_file(a, b).unwrap_or(false)
    }

    fn is_linked(&self, path: &Path) -> bool {
        write::is_linked(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.map(|entry| entry.path()).collect()
    }

    fn resolve_links(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    /// Makes a path absolute. `/src` and `C:\src` are both left unchanged, on every platform.
    fn absolute(&self, path: &Path) -> Result<String, FileError> {
        let written = path.to_string_lossy();
        if written.starts_with('/') || paths::is_windows(&written) {
            return Ok(written.into_owned());
        }
        let absolute = path::absolute(path).map_err(|error| FileError::new(path, error))?;
        Ok(absolute.to_string_lossy().into_owned())
    }

    fn home(&self) -> Option<PathBuf> {
        env::home_dir()
    }

    fn user_folder(&self, variable: &str, in_home: &str) -> Option<PathBuf> {
        match &self.given_home {
            Some(home) => Some(home.join(in_home)),
            None => env::var_os(variable)
                .map(PathBuf::from)
                .or_else(|| Some(self.home()?.join(in_home))),
        }
    }
}
