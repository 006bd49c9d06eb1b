//! Carries lines between the client, a [`Session`] and the server.
//!
//! One thread reads each side, and usually writes the result to the other side itself. The thread
//! that reads the server never writes to it, because a server that is blocked on its own output
//! would then never be read again.

use std::io::{self, BufReader, Write};
use std::mem::take;
use std::process::{ChildStdin, ChildStdout, Command};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use toolgate::base::{Problem, limits};
use toolgate::enforce::proxy::{Context, Session, Settings, Tickets};
use toolgate::enforce::{CallerId, Host};

use crate::child::{Server, read_line};
use crate::machine::Machine;
use crate::output::{Failure, Status};

const TICK: Duration = Duration::from_millis(100);
/// How long the calls that are under way may take, once the client has closed its output.
const LAST_ANSWERS: Duration = Duration::from_secs(5);
/// How long a server's last lines may take to be read, once its process has ended.
const LAST_LINES: Duration = Duration::from_millis(300);

struct State {
    session: Session,
    machine: Machine,
    tickets: Tickets,
    client_ended: Option<Instant>,
    is_client_gone: bool,
    has_server_ended: bool,
}

struct Relay {
    state: Mutex<State>,
    /// Signalled when a side ends, or when lines for the server wait for another thread.
    changed: Condvar,
    /// Held from taking a side's lines until they are written, which keeps them in order.
    server: Mutex<Option<ChildStdin>>,
    client: Mutex<()>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run(
    command: &mut Command,
    settings: Settings,
    caller: CallerId,
    machine: Machine,
) -> Result<Status, Failure> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| Failure::new("the system's random numbers", error))?;
    let mut tickets = Tickets::new(secret);
    let session = Session::new(settings, &mut tickets);
    let (mut server, input, output) = Server::start(command)?;
    let state = State {
        session,
        machine,
        tickets,
        client_ended: None,
        is_client_gone: false,
        has_server_ended: false,
    };
    let relay = Arc::new(Relay {
        state: state.into(),
        changed: Condvar::new(),
        server: Some(input).into(),
        client: ().into(),
    });
    let spawn = |work: Box<dyn FnOnce(&Relay) + Send>| {
        let relay = relay.clone();
        thread::Builder::new().stack_size(8 << 20).spawn(move || work(&relay))
    };
    spawn(Box::new(|relay| relay.read_client(&Arc::new(caller))))?;
    spawn(Box::new(|relay| relay.read_server(output)))?;
    spawn(Box::new(Relay::write_for_others))?;

    let was_asked_to_end = relay.wait_for_an_end(&mut server);
    // The lock is taken if a write is blocked, and that server is then ended by a signal.
    relay.server.try_lock().into_iter().for_each(|mut input| drop(input.take()));
    let status = server.wait();
    drop(server);
    drop(
        relay.changed.wait_timeout_while(lock(&relay.state), LAST_LINES, |it| !it.has_server_ended),
    );
    relay.step(Session::server_ended);
    relay.flush_to_client();
    match status {
        _ if was_asked_to_end => Ok(Status::Yes),
        Some(status) if status.success() => Ok(Status::Yes),
        status => {
            let how = status.map_or("it closed its output".to_owned(), |it| it.to_string());
            lock(&relay.state)
                .machine
                .warn(&Problem::new(format!("the server ended unexpectedly ({how})")));
            Ok(Status::No)
        }
    }
}

impl Relay {
    /// Returns whether there are now lines for the server, and for the client.
    fn step(&self, act: impl FnOnce(&mut Session, &mut Context<'_>)) -> (bool, bool) {
        let State { session, machine, tickets, .. } = &mut *lock(&self.state);
        act(session, &mut Context { host: machine, tickets });
        (!session.to_server.0.is_empty(), !session.to_client.0.is_empty())
    }

    fn read_client(&self, caller: &Arc<CallerId>) {
        let (mut input, mut line) = (BufReader::with_capacity(64 * 1024, io::stdin()), Vec::new());
        while read_line(&mut input, &mut line, limits::FILE_BYTES) {
            let mut is_congested = false;
            let (for_server, for_client) = self.step(|session, cx| {
                session.take_from_client(&line, caller, cx);
                is_congested = session.is_congested();
            });
            if for_server {
                self.flush_to_server();
            }
            if for_client {
                self.flush_to_client();
            }
            while is_congested {
                thread::sleep(Duration::from_millis(1));
                is_congested = lock(&self.state).session.is_congested();
            }
        }
        self.step(Session::client_ended);
        self.flush_to_client();
        lock(&self.state).client_ended = Some(Instant::now());
        self.changed.notify_all();
    }

    fn read_server(&self, output: ChildStdout) {
        let (mut output, mut line) = (BufReader::with_capacity(64 * 1024, output), Vec::new());
        while read_line(&mut output, &mut line, limits::SERVER_MESSAGE_BYTES) {
            if line.len() > limits::SERVER_MESSAGE_BYTES {
                lock(&self.state)
                    .machine
                    .warn(&Problem::new("the server wrote a message that is over the size limit"));
                break;
            }
            let (for_server, for_client) =
                self.step(|session, cx| session.take_from_server(&line, cx));
            if for_client {
                self.flush_to_client();
            }
            if for_server || lock(&self.state).client_ended.is_some() {
                self.changed.notify_all();
            }
        }
        lock(&self.state).has_server_ended = true;
        self.changed.notify_all();
    }

    fn write_for_others(&self) {
        loop {
            drop(
                self.changed.wait_while(lock(&self.state), |it| it.session.to_server.0.is_empty()),
            );
            self.flush_to_server();
        }
    }

    fn flush_to_server(&self) {
        let mut server = lock(&self.server);
        let lines = take(&mut lock(&self.state).session.to_server.0);
        // A server that has closed its input can do nothing more.
        if server.as_mut().is_some_and(|input| input.write_all(&lines).is_err()) {
            lock(&self.state).has_server_ended = true;
        }
    }

    fn flush_to_client(&self) {
        let _turn = lock(&self.client);
        let lines = take(&mut lock(&self.state).session.to_client.0);
        if io::stdout().write_all(&lines).is_err() {
            lock(&self.state).is_client_gone = true;
        }
    }

    /// Returns true if the client ended first.
    fn wait_for_an_end(&self, server: &mut Server) -> bool {
        loop {
            let (for_server, for_client) = self.step(Session::tick);
            if for_server {
                self.changed.notify_all();
            }
            if for_client {
                self.flush_to_client();
            }
            let state = lock(&self.state);
            let is_idle = !state.session.expects_response() && state.session.to_server.0.is_empty();
            if state.is_client_gone
                || state.client_ended.is_some_and(|at| is_idle || at.elapsed() > LAST_ANSWERS)
            {
                return true;
            } else if state.has_server_ended || server.status().is_some() {
                return false;
            }
            drop(self.changed.wait_timeout(state, TICK));
        }
    }
}
