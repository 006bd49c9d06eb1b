//! The workspace file that is enforced, read again whenever it changes.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use toolgate::base::{Problem, text};
use toolgate::decision::Evaluator;
use toolgate::workspace::{Document, GivenFolders, Workspace};

use crate::files::read_bytes;

/// Two writes that are this close may get the same time, so a file this new is read at every call.
const CLOCK_STEP: Duration = Duration::from_millis(20);
/// The same, on a file system that keeps whole seconds.
const COARSE_CLOCK_STEP: Duration = Duration::from_millis(2_100);

pub(super) struct PolicyFile {
    path: PathBuf,
    folders: GivenFolders,
    last: Option<Reading>,
}

struct Reading {
    /// `None` if the file may change again without getting another stamp.
    stamp: Option<Stamp>,
    bytes: Vec<u8>,
    policy: Result<Arc<Evaluator>, Problem>,
}

#[derive(PartialEq)]
struct Stamp {
    length: u64,
    changed: SystemTime,
    file: u64,
}

impl Stamp {
    /// A program can set a file's time of modification back, but not its time of change.
    #[cfg(unix)]
    fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let changed = SystemTime::UNIX_EPOCH
            + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        Some(Self { length: file.len(), changed, file: file.ino() })
    }

    #[cfg(not(unix))]
    fn of(file: &Metadata) -> Option<Self> {
        Some(Self { length: file.len(), changed: file.modified().ok()?, file: 0 })
    }

    fn is_settled(&self) -> bool {
        let is_coarse = self
            .changed
            .duration_since(SystemTime::UNIX_EPOCH)
            .is_ok_and(|it| it.subsec_nanos() == 0);
        self.changed
            .elapsed()
            .is_ok_and(|age| age > if is_coarse { COARSE_CLOCK_STEP } else { CLOCK_STEP })
    }
}

impl PolicyFile {
    pub(super) fn new(path: &Path, folders: GivenFolders) -> Self {
        Self { path: path.to_owned(), folders, last: None }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn current(&mut self) -> Result<Arc<Evaluator>, Problem> {
        let file = fs::metadata(&self.path).ok();
        let stamp = file.as_ref().and_then(Stamp::of);
        if let Some(last) = self.last.as_ref().filter(|last| stamp.is_some() && last.stamp == stamp)
        {
            return last.policy.clone();
        } else if self.path == Path::new("-") || file.is_some_and(|it| !it.is_file()) {
            return Err(self.not_a_workspace());
        }
        let stamp = stamp.filter(Stamp::is_settled);
        let bytes = read_bytes(&self.path).map_err(|error| Problem::new(error.to_string()))?;
        let policy = match self.last.take() {
            Some(last) if last.bytes == bytes => last.policy,
            _ => self.compile(&bytes),
        };
        self.last = Some(Reading { stamp, bytes, policy: policy.clone() });
        policy
    }

    fn compile(&self, bytes: &[u8]) -> Result<Arc<Evaluator>, Problem> {
        let name = self.path.to_string_lossy();
        // Working out what kind of file it is takes a while, and matters only for the error.
        let loaded = text::decode(bytes).and_then(|it| Workspace::load(&it));
        match loaded
            .map(|it| Document::Workspace(Box::new(it)))
            .or_else(|_| Document::read(&name, bytes))
            .map_err(|problem| Problem::new(format!("{name}: {problem}")))?
        {
            Document::Workspace(workspace) => Ok(Arc::new(Evaluator::new(Workspace {
                given_folders: self.folders.clone(),
                ..*workspace
            }))),
            Document::Settings(..) => Err(self.not_a_workspace()),
        }
    }

    fn not_a_workspace(&self) -> Problem {
        Problem::new(format!("{}: enforcement needs a workspace file, but this is a folder, a pipe or a settings file", self.path.display()))
            .help("give a workspace that has agents and rules, such as the one that `toolgate init` creates")
    }
}
