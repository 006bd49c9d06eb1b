//! Safe writes. Every command that creates or changes a user's file goes through this module.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};
use toolgate::clients::FileError;

use crate::files::read_bytes;
use crate::output::Failure;

/// The path and content of each file that a command has read, kept to detect later changes.
#[derive(Default)]
pub struct Snapshot(Vec<(PathBuf, Vec<u8>)>);

impl Snapshot {
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, FileError> {
        let bytes = read_bytes(path)?;
        self.0.push((path.to_owned(), bytes.clone()));
        Ok(bytes)
    }

    pub fn bytes(&self, path: &Path) -> Option<&[u8]> {
        self.0.iter().find(|(read, _)| read == path).map(|(_, bytes)| bytes.as_slice())
    }

    /// Replaces the content of the files that were read, and creates the others. The edits were
    /// computed from all the files that were read, so nothing is written if any of those has
    /// changed, or if the disk has no room for all of the new content.
    pub fn write(&self, edits: &[(&Path, Vec<u8>)]) -> Result<(), Failure> {
        self.write_in(&Turn::wait(edits.iter().map(|(path, _)| *path)), edits)
    }

    /// Like [`Self::write`], for a command that already has its turn.
    pub fn write_in(&self, _: &Turn, edits: &[(&Path, Vec<u8>)]) -> Result<(), Failure> {
        let at = |path: &Path, error| Failure::new(path.display(), error);
        let (old, new): (Vec<_>, Vec<_>) =
            edits.iter().partition(|(path, _)| self.bytes(path).is_some());
        let mut ready = Vec::new();
        for (path, bytes) in old {
            ready.push((path, Replacement::prepare(path, bytes).map_err(|it| at(path, it))?));
        }
        for (path, bytes) in self.0.iter().filter(|_| !edits.is_empty()) {
            if read_bytes(path).ok().as_ref() != Some(bytes) {
                let cause = "the file changed after it was read, so nothing was written; run the command again";
                return Err(Failure::new(path.display(), cause));
            }
        }
        for (done, (path, bytes)) in new.iter().enumerate() {
            let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
            let created = folder.map_err(|it| at(path, it)).and_then(|()| create(path, bytes));
            created.inspect_err(|_| {
                new.iter().take(done).for_each(|(path, _)| _ = fs::remove_file(path));
            })?;
        }
        ready.into_iter().try_for_each(|(path, it)| it.commit().map_err(|error| at(path, error)))
    }
}

/// Keeps other Toolgate commands from writing to some files, so that none undoes another's edit.
pub struct Turn {
    _locked: Vec<File>,
}

impl Turn {
    /// The folders are locked, because a write replaces the file. Where a folder cannot be locked,
    /// only the check for changes protects the file.
    pub fn wait<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let folders =
            files.into_iter().filter_map(|it| Some(it.canonicalize().ok()?.parent()?.to_owned()));
        let opened = BTreeSet::from_iter(folders).into_iter().filter_map(|it| File::open(it).ok());
        Self { _locked: opened.filter(|it| it.lock().is_ok()).collect() }
    }
}

/// Creates a file atomically. Fails if the file already exists.
pub fn create(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = Builder::new();
    // Temporary files are private by default, so ask for an ordinary file's permissions.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let created = stage(&builder, path, bytes).and_then(|new| Ok(new.persist_noclobber(path)?));
    created.map(drop).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Failure::new(path.display(), "this file already exists; choose another file name")
        }
        // Report only the error's kind, because its full message names the temporary file.
        kind => Failure::new(path.display(), format!("the file could not be created ({kind}); check that its folder exists and that you can write to it")),
    })
}

/// Writes the content to a temporary file in the folder of `path`.
fn stage(builder: &Builder<'_, '_>, path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut new = builder.tempfile_in(path.parent().unwrap_or(path))?;
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new)
}

/// A file's new content, already written to a temporary file in the same folder.
struct Replacement<'a> {
    /// The file to replace, with symbolic links resolved so that the links themselves are kept.
    target: PathBuf,
    old: File,
    new: NamedTempFile,
    bytes: &'a [u8],
}

impl<'a> Replacement<'a> {
    fn prepare(path: &Path, bytes: &'a [u8]) -> io::Result<Self> {
        let target = path.canonicalize()?;
        // Open the target for writing, to fail early if the file is read-only. A rename alone would
        // replace a read-only file without complaint.
        let old = File::options().write(true).open(&target)?;
        let new = stage(&Builder::new(), &target, bytes)?;
        Ok(Self { target, old, new, bytes })
    }

    /// Puts the new content in place, by an atomic rename if possible. If a rename would lose a
    /// hard link, the owner or an access list, the file is overwritten instead. A failed overwrite
    /// is rolled back. If the rollback also fails, the temporary file is kept.
    fn commit(self) -> io::Result<()> {
        let Self { target, mut old, mut new, bytes } = self;
        if can_rename_over(new.as_file(), &old) {
            match new.persist(&target) {
                Ok(_) => return Ok(()),
                // A file that is mounted into a container cannot be renamed over.
                Err(refused) => new = refused.file,
            }
        }
        let original = fs::read(&target)?;
        overwrite(&mut old, bytes).inspect_err(|_| {
            if overwrite(&mut old, &original).is_err() {
                new.disable_cleanup(true);
            }
        })
    }
}

fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Gives `new` the owner and mode of `old`. Returns whether renaming `new` over `old` would then
/// lose nothing.
#[cfg(unix)]
fn can_rename_over(new: &File, old: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    // Access lists and security labels are extended attributes.
    let attributes = |file: &File| {
        let names = file.list_xattr().into_iter().flatten();
        names.map(|name| (file.get_xattr(&name).ok(), name)).collect::<Vec<_>>()
    };
    old.metadata().is_ok_and(|was| {
        was.nlink() == 1
            && fchown(new, Some(was.uid()), Some(was.gid())).is_ok()
            && new.set_permissions(was.permissions()).is_ok()
    }) && attributes(new) == attributes(old)
}

/// Windows keeps a file's owner and access list only if the file is overwritten.
#[cfg(not(unix))]
fn can_rename_over(_: &File, _: &File) -> bool {
    false
}

/// Whether the path is a symbolic link or, on Unix, a file with several hard links. Another project
/// may share such a file.
pub fn is_linked(path: &Path) -> bool {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::nlink(&it) > 1) {
        return true;
    }
    path.is_symlink()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_written_once_any_file_that_was_read_has_changed() {
        for changed in ["edited", "only-read"] {
            let folder = tempfile::tempdir().unwrap();
            let (path, mut snapshot) = (|name| folder.path().join(name), Snapshot::default());
            for name in ["edited", "only-read"] {
                fs::write(path(name), "old").unwrap();
                assert!(snapshot.read(&path(name)).is_ok());
            }
            fs::write(path(changed), "new").unwrap();
            let before = fs::read(path("edited")).unwrap();

            let refusal = snapshot.write(&[(&path("edited"), b"ours".into())]).err().unwrap();

            assert!(refusal.0.contains(&format!("{changed}: the file changed")), "{}", refusal.0);
            assert_eq!(fs::read(path("edited")).unwrap(), before);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        }
    }
}
