//! Starts an MCP server, and makes sure that none of its processes outlives this one.

use std::io::{self, BufRead, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::output::Failure;

/// How long a server gets to end by itself, and then again after it is told to.
const GRACE: Duration = Duration::from_secs(2);
const WATCHDOG: &str = "--watchdog";
/// How long its other processes get, once the first has ended.
const AFTER_THE_FIRST: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(2);

pub struct Server {
    child: Child,
    /// Ends the server's processes once its input closes, which happens even if this one is killed.
    watchdog: Option<Child>,
}

impl Server {
    /// The server's standard error is this process's own.
    pub fn start(command: &mut Command) -> Result<(Self, ChildStdin, ChildStdout), Failure> {
        // A server is often a tree of processes, such as `npx`, a shell and `node`.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let program = command.get_program().to_string_lossy().into_owned();
        let unstarted = |error: io::Error| {
            Failure::new(
                &program,
                format!("the server could not be started ({error}); check its command"),
            )
        };
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(unstarted)?;
        let mut server = Self { child, watchdog: None };
        server.watchdog = watchdog::start(server.child.id()).map_err(unstarted)?;
        let pipes = server.child.stdin.take().zip(server.child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| unstarted(io::ErrorKind::BrokenPipe.into()))?;
        Ok((server, input, output))
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Waits a little for the server to end by itself.
    pub fn wait(&mut self) -> Option<ExitStatus> {
        wait_until(GRACE, || self.status().is_some());
        self.status()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(mut watchdog) = self.watchdog.take() {
            drop(watchdog.stdin.take());
            self.wait();
            // A process that has ended counts until it is reaped, which in a container may be never.
            wait_until(AFTER_THE_FIRST, || !matches!(watchdog.try_wait(), Ok(None)));
            if matches!(watchdog.try_wait(), Ok(None)) {
                watchdog::kill(self.child.id());
                _ = watchdog.kill();
                _ = watchdog.wait();
            }
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Returns false unless this process was started as a watchdog, which is no command for users.
pub fn run_as_watchdog() -> bool {
    let mut arguments = std::env::args_os().skip(1);
    let is_watchdog = arguments.next().is_some_and(|it| it == WATCHDOG);
    arguments
        .next()
        .filter(|_| is_watchdog)
        .and_then(|it| it.to_str()?.parse().ok())
        .map(watchdog::run)
        .is_some()
}

fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < limit {
        sleep(POLL);
    }
}

/// Reads a line without its line feed. Past `limit` bytes, the rest of the line is skipped. Returns
/// false at the end of the input.
pub fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>, limit: usize) -> bool {
    line.clear();
    line.shrink_to(64 * 1024);
    if !matches!(reader.take(limit as u64 + 1).read_until(b'\n', line), Ok(1..)) {
        return false;
    }
    if line.pop_if(|last| *last == b'\n').is_none() {
        _ = reader.skip_until(b'\n');
    }
    true
}

#[cfg(unix)]
mod watchdog {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    use super::{Child, Command, GRACE, Stdio, WATCHDOG, io, wait_until};

    pub(super) fn start(group: u32) -> io::Result<Option<Child>> {
        let mut command = Command::new(std::env::current_exe()?);
        // In a group of its own, it survives a signal to this process's group.
        command.args([WATCHDOG, &group.to_string()]).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some)
    }

    pub(super) fn run(id: u32) {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        if let Some(group) = group(id).filter(|it| kill_process_group(*it, Signal::TERM).is_ok()) {
            wait_until(GRACE, || test_kill_process_group(group).is_err());
            kill(id);
        }
    }

    pub(super) fn kill(id: u32) {
        group(id).into_iter().for_each(|it| _ = kill_process_group(it, Signal::KILL));
    }

    /// To the system, group 1 means every process.
    fn group(id: u32) -> Option<Pid> {
        Pid::from_raw(id.try_into().ok().filter(|id| *id > 1)?)
    }
}

/// Without process groups, only the server's first process is ended.
#[cfg(not(unix))]
mod watchdog {
    pub(super) fn start(_: u32) -> std::io::Result<Option<std::process::Child>> {
        Ok(None)
    }

    pub(super) fn run(_: u32) {}

    pub(super) fn kill(_: u32) {}
}
