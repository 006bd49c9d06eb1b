//! Standard output, colours and exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use toolgate::base::{Sentence, Span, Verdict, json, text};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Allowed, passed or clean.
    Yes = 0,
    No = 1,
    /// Bad usage or unreadable input.
    Unreadable = 2,
}

impl From<bool> for Status {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

/// Why a command could not give an answer.
pub struct Failure(pub String);

impl Failure {
    /// `source` is the file or flag at fault.
    pub fn new(source: impl Display, cause: impl Display) -> Self {
        Self(format!("{source}: {cause}"))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub struct Output {
    pub wants_json: bool,
    stream: BufWriter<AutoStream<Stdout>>,
}

impl Output {
    pub fn new(wants_json: bool) -> Self {
        // JSON holds no colours to strip, and can be long.
        let stream =
            if wants_json { AutoStream::always_ansi(io::stdout()) } else { anstream::stdout() };
        Self { wants_json, stream: BufWriter::new(stream) }
    }

    /// Users' text must reach this through a [`Sentence`] or `text::visible`.
    pub fn line(&mut self, line: impl Display) -> io::Result<()> {
        writeln!(self.stream, "{line}").inspect_err(stop_if_unread)
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.line(json::printable(&json::compact(value)))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().inspect_err(stop_if_unread)
    }

    pub fn finish(mut self, result: Result<Status, Failure>) -> ExitCode {
        let flushed = self.flush().map_err(Failure::from);
        let status = result.and_then(|status| flushed.map(|()| status)).unwrap_or_else(|failure| {
            report(&failure);
            Status::Unreadable
        });
        ExitCode::from(status as u8)
    }
}

/// A reader such as `head` has all that it wants. That needs no message, but is no "yes" either.
fn stop_if_unread(error: &io::Error) {
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(Status::Unreadable as i32);
    }
}

pub fn report(Failure(cause): &Failure) {
    let red = colour(Verdict::Deny);
    // With standard error closed there is nowhere left to complain; the exit status still tells.
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {}", text::visible(cause));
}

/// Something that the user must know, beside an answer that goes to a program.
pub fn warn(warning: &Sentence) {
    let label = paint(colour(Verdict::Ask), "warning:");
    let _ = writeln!(anstream::stderr(), "{label} {}", prose(warning));
}

pub fn colour(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Ask => AnsiColor::Yellow,
        Verdict::Deny => AnsiColor::Red,
    };
    colour.on_default().bold()
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A sentence with its names and values picked out.
pub fn prose(sentence: &Sentence) -> String {
    let spans = sentence.0.iter().map(|span| match span {
        Span::Prose(prose) => prose.clone(),
        Span::Code(code) => paint(CODE, code),
    });
    spans.collect()
}
