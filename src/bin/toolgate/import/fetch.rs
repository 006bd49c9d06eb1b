//! Starts a server and asks it for its tools.

use std::io::{BufReader, Write};
use std::mem::take;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use toolgate::base::limits;
use toolgate::enforce::proxy::Fetch;
use toolgate::gate::catalog::import::Listing;

use crate::child::{Server, read_line};
use crate::output::Failure;

pub fn tools_of(command: &mut Command, seconds: u32) -> Result<Listing, Failure> {
    let (mut server, mut input, output) = Server::start(command)?;
    let (to_server, unsent) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || unsent.iter().try_for_each(|lines| input.write_all(&lines)));
    let (received, from_server) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        while read_line(&mut output, &mut line, limits::FILE_BYTES)
            && received.send(take(&mut line)).is_ok()
        {}
    });
    let (mut fetch, deadline) =
        (Fetch::default(), Instant::now() + Duration::from_secs(seconds.into()));
    loop {
        _ = to_server.send(take(&mut fetch.to_server.0));
        let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
        let cause = match left.and_then(|left| from_server.recv_timeout(left)) {
            Ok(line) => {
                toolgate::base::text::check_size(line.len())?;
                match fetch.take(&line)? {
                    Some(listing) => return Ok(listing),
                    None => continue,
                }
            }
            Err(RecvTimeoutError::Timeout) => format!(
                "the server did not list its tools within {seconds} s; check that it is an MCP server on stdio, or raise --timeout"
            ),
            Err(RecvTimeoutError::Disconnected) => {
                let status = server.wait().map_or(String::new(), |it| format!(" ({it})"));
                format!(
                    "the server ended before it listed its tools{status}; run its command by hand to see why"
                )
            }
        };
        return Err(Failure(cause));
    }
}
