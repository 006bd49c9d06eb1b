//! Standard output, colours and exit status.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Stdout, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use toolgate::base::{Sentence, Span, Verdict, json, text};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

/// The exit status.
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
        // JSON has no colour codes and can be long, so skip the pass that strips them.
        let stream =
            if wants_json { AutoStream::always_ansi(io::stdout()) } else { anstream::stdout() };
        Self { wants_json, stream: BufWriter::new(stream) }
    }

    /// Prints a line. Pass users' text through a [`Sentence`] or `text::visible` first, so that it
    /// cannot send control characters to the terminal.
    pub fn line(&mut self, line: impl Display) -> io::Result<()> {
        writeln!(self, "{line}")
    }

    /// Makes `writeln!(output, ..)` work. The caution on [`Output::line`] applies here too.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> io::Result<()> {
        self.stream.write_fmt(text).inspect_err(exit_on_broken_pipe)
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.line(json::printable(&json::compact(value)))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().inspect_err(exit_on_broken_pipe)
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

/// Exits quietly if a reader such as `head` has closed the pipe. The status is 2, because the
/// answer was not delivered in full.
fn exit_on_broken_pipe(error: &io::Error) {
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(Status::Unreadable as i32);
    }
}

pub fn report(Failure(cause): &Failure) {
    let red = colour(Verdict::Deny);
    // If standard error is closed, the exit status still reports the failure.
    let _ = writeln!(anstream::stderr(), "{red}error:{red:#} {}", text::visible(cause));
}

/// Prints a warning on standard error, where it does not disturb output that a program reads.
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

/// Renders a sentence, with its names and values in colour. A command in the middle of it is quoted
/// too, because a log has no colour to show where the command ends.
pub fn prose(sentence: &Sentence) -> String {
    let has_unclear_end = |at: usize, code: &str| {
        at + 1 < sentence.0.len() && code.contains(' ') && !code.ends_with([')', '}', ']', '"'])
    };
    let spans = sentence.0.iter().enumerate().map(|(at, span)| match span {
        Span::Prose(prose) => prose.clone(),
        Span::Code(code) if has_unclear_end(at, code) => paint(CODE, format!("`{code}`")),
        Span::Code(code) => paint(CODE, code),
        Span::Line(number) => number.to_string(),
        Span::Time(time) => paint(CODE, time),
    });
    spans.collect()
}
