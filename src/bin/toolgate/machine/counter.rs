//! The times of one root agent's calls to one tool, in a locked file that every process shares.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use toolgate::base::{Problem, Timestamp, json};
use toolgate::enforce::Counter;

use super::{at, private};

/// A line holds the milliseconds since 1970. Lines of one length let any of them be read at once.
const LINE: u64 = 16;

pub(super) struct CounterFile {
    path: PathBuf,
    file: File,
    lines: u64,
}

impl CounterFile {
    /// Waits until no other process has the file.
    pub(super) fn open(
        folder: &Path,
        policy: &Path,
        root: &str,
        tool: &str,
    ) -> Result<Self, Problem> {
        let policy = policy.canonicalize().map_err(|it| at(policy, &it))?;
        let name = Sha256::digest(json::compact(&(policy.to_string_lossy(), root, tool)));
        let path = folder.join(format!("{name:x}"));
        let open = || private().read(true).write(true).open(&path);
        let locked =
            open().or_else(|_| fs::create_dir_all(folder).and_then(|()| open())).and_then(|file| {
                file.lock()?;
                Ok((file.metadata()?.len() / LINE, file))
            });
        let (lines, file) = locked.map_err(|it| at(&path, &it))?;
        Ok(Self { path, file, lines })
    }

    fn read(&mut self, line: u64) -> io::Result<Timestamp> {
        let mut bytes = [0; LINE as usize];
        self.file.seek(SeekFrom::Start(line * LINE))?;
        self.file.read_exact(&mut bytes)?;
        let millis = String::from_utf8_lossy(&bytes).trim().parse();
        millis.map(Timestamp::from_unix_millis).map_err(|_| {
            io::Error::other("the file is damaged; delete it to start the count again")
        })
    }

    fn append(&mut self, time: Timestamp, expired: Timestamp) -> io::Result<()> {
        // The older half goes once it has all expired, so each line is copied about once.
        let half = self.lines / 2;
        if half >= 64 && self.read(half - 1)? < expired {
            let mut newer = Vec::new();
            (&self.file).take((self.lines - half) * LINE).read_to_end(&mut newer)?;
            self.file.rewind()?;
            self.file.write_all(&newer)?;
            self.lines -= half;
            self.file.set_len(self.lines * LINE)?;
        }
        self.file.seek(SeekFrom::Start(self.lines * LINE))?;
        self.lines += 1;
        self.file.write_all(format!("{:015}\n", time.unix_millis()).as_bytes())
    }
}

impl Counter for CounterFile {
    fn nth_latest(&mut self, n: NonZeroU32) -> Result<Option<Timestamp>, Problem> {
        let line = self.lines.checked_sub(n.get().into());
        line.map(|line| self.read(line)).transpose().map_err(|it| at(&self.path, &it))
    }

    fn add(&mut self, time: Timestamp, expired: Timestamp) -> Result<(), Problem> {
        self.append(time, expired).map_err(|it| at(&self.path, &it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_calls_are_forgotten_and_recent_ones_stay_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let time = Timestamp::from_unix_millis;
        for now in 1_000..3_000 {
            let mut counter =
                CounterFile::open(folder.path(), folder.path(), "root", "tool").unwrap();
            let hundredth = counter.nth_latest(NonZeroU32::new(100).unwrap()).unwrap();
            assert_eq!(hundredth, (now >= 1_100).then(|| time(now - 100)));
            counter.add(time(now), time(now - 100)).unwrap();
            assert!(counter.lines <= 210);
        }
    }
}
