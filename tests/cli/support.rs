//! A scratch folder with a copy of `examples/`, and the binary run inside it.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_toolgate");

pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Scratch(TempDir);

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        copy_folder(&checkout("examples"), &folder.path().join("examples"));
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `toolgate` with the words of `line`, which is split on spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: impl Into<Vec<u8>>) -> Ran {
        let mut command = Command::new(BINARY);
        self.finish(
            command
                .args(line.split_whitespace())
                .env_remove("CLAUDE_PROJECT_DIR")
                .write_stdin(input),
        )
    }

    /// Runs a Bash script with `toolgate` on the path and the scratch folder as the project.
    pub fn shell(&self, script: &str, input: impl Into<Vec<u8>>) -> Ran {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).env("PATH", format!("{folder}:/usr/bin:/bin"));
        self.finish(shell.env("CLAUDE_PROJECT_DIR", self.0.path()).write_stdin(input))
    }

    fn finish(&self, command: &mut Command) -> Ran {
        let command = command.current_dir(self.0.path()).env("HOME", self.path("home"));
        let output = command
            .env_remove("CLAUDE_CONFIG_DIR")
            .env_remove("CODEX_HOME")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("XDG_STATE_HOME")
            .output()
            .unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts exit status 2, nothing on standard output, and `cause` on standard error.
    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert!(self.status == 2 && self.stdout.is_empty(), "{self:#?}");
        assert!(self.stderr.contains(cause), "expected {cause:?} in {self:#?}");
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
