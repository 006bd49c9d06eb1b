//! This machine as the host of the hook and the proxy: its clock, its files and its log.

mod counter;
mod policy_file;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, io};

use toolgate::base::{Problem, Sentence, Timestamp};
use toolgate::clients::FileSystem;
use toolgate::decision::Evaluator;
use toolgate::enforce::log::{Event, json_lines};
use toolgate::enforce::{Counter, Host, Links};
use toolgate::workspace::GivenFolders;

use crate::disk::Disk;
use crate::output::{self, Failure};
use policy_file::PolicyFile;

pub enum LogTo {
    Nowhere,
    File(PathBuf),
    StandardError,
}

pub struct Machine {
    policy: PolicyFile,
    log: LogTo,
    /// The last warning, which is not repeated for every call.
    warned: Option<Problem>,
}

impl Machine {
    /// `project` is what `${project}` stands for.
    pub fn new(policy: &Path, project: &Path, log: LogTo) -> Result<Self, Failure> {
        let disk = Disk::default();
        let home = disk.home().map(|it| disk.absolute(&it)).transpose()?;
        let folders = GivenFolders { project: Some(disk.absolute(project)?), home };
        Ok(Self { policy: PolicyFile::new(policy, folders), log, warned: None })
    }
}

impl Host for Machine {
    fn now(&self) -> Timestamp {
        crate::clock(None)
    }

    fn policy(&mut self) -> Result<Arc<Evaluator>, Problem> {
        self.policy.current()
    }

    fn links(&self) -> Option<&dyn Links> {
        Some(self)
    }

    fn counter(&mut self, root: &str, tool: &str) -> Result<Box<dyn Counter>, Problem> {
        let folder = state_folder().ok_or_else(|| {
            Problem::new("there is no home folder to keep the count in").help("set XDG_STATE_HOME")
        })?;
        Ok(Box::new(counter::CounterFile::open(
            &folder.join("toolgate/calls"),
            self.policy.path(),
            root,
            tool,
        )?))
    }

    fn has_log(&self) -> bool {
        !matches!(self.log, LogTo::Nowhere)
    }

    fn log(&mut self, event: &Event) -> Result<(), Problem> {
        // One write for each line, so that the lines of several processes do not mix.
        let line = json_lines([event]);
        match &self.log {
            LogTo::Nowhere => Ok(()),
            LogTo::StandardError => {
                io::stderr().write_all(line.as_bytes()).map_err(|it| Problem::new(it.to_string()))
            }
            // The file is opened each time, so that it can be rotated or deleted.
            LogTo::File(path) => private()
                .append(true)
                .open(path)
                .and_then(|mut file| file.write_all(line.as_bytes()))
                .map_err(|it| at(path, &it)),
        }
    }

    fn warn(&mut self, problem: &Problem) {
        if self.warned.replace(problem.clone()).as_ref() != Some(problem) {
            output::warn(&Sentence::prose(&problem.to_string()));
        }
    }
}

impl Links for Machine {
    fn read_link(&self, path: &str) -> Result<Option<String>, String> {
        match fs::read_link(path) {
            Ok(target) => target
                .into_os_string()
                .into_string()
                .map(Some)
                .map_err(|_| "a link's target is not UTF-8".to_owned()),
            // `InvalidInput` means that the file is not a link.
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput
                ) =>
            {
                Ok(None)
            }
            Err(_) if cfg!(windows) && !Path::new(path).is_symlink() => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }
}

fn state_folder() -> Option<PathBuf> {
    let given = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    given.or_else(|| Some(env::home_dir()?.join(".local/state")))
}

/// Options that create a missing file, which only its owner can read.
fn private() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

fn at(path: &Path, error: &io::Error) -> Problem {
    Problem::new(format!("{}: {error}", path.display()))
}
