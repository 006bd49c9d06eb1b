//! Regular expressions in JavaScript syntax.
//!
//! A [`Pattern`] in a rule always runs in linear time. A [`SchemaPattern`] in a JSON Schema may
//! also use look-around and back-references, and then backtracks within a budget.

mod backtrack;
mod groups;
mod javascript;
mod matcher;
mod program;
mod samples;
mod schema;
mod size;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::Hir;

pub(crate) use schema::{Engine, SchemaPattern};
pub use size::contains_pattern;
pub(crate) use size::{check_total_size, size_of};

use super::{Budget, Overspent, Problem, limits, text};
use matcher::LinearMatcher;

/// The pattern of a `matches` constraint. It is validated when parsed, but compiled only at first
/// use, so that long rule lists load quickly.
#[derive(Clone)]
pub struct Pattern(Arc<Parsed>);

struct Parsed {
    written: String,
    hir: Hir,
    matcher: OnceLock<Option<LinearMatcher>>,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.0.written
    }

    /// The parsed expression. Proofs and decisions both build their automata from it.
    pub fn hir(&self) -> &Hir {
        &self.0.hir
    }

    /// A few short texts that the pattern matches, one for each of its first alternatives.
    pub(crate) fn samples(&self) -> Vec<String> {
        let mut texts = samples::of(self.hir());
        texts.retain(|text| self.is_match(text, &mut Budget::default()) == Ok(true));
        texts
    }

    /// Whether the pattern matches anywhere in the text.
    pub fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, Overspent> {
        budget.spend(1)?;
        let matcher = self.0.matcher.get_or_init(|| LinearMatcher::new(self.hir()));
        matcher.as_ref().ok_or(Overspent)?.is_match(text, budget)
    }
}

impl FromStr for Pattern {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let hir = parse_regular(written)?;
        if size::expanded(&hir) > limits::REGEX_SIZE {
            return Err(problem_with(
                written,
                "is over the size limit when its repeats are expanded",
            )
            .help("use + or * instead of a large repeat count such as {1000}"));
        }
        Ok(Self(Arc::new(Parsed { written: written.to_owned(), hir, matcher: OnceLock::new() })))
    }
}

fn parse_regular(written: &str) -> Result<Hir, Problem> {
    check_length(written)?;
    parse(written, &javascript::translate(written).map_err(|cause| problem_with(written, cause))?)
}

fn check_length(written: &str) -> Result<(), Problem> {
    if written.chars().count() > limits::REGEX_CHARS {
        let limit = limits::REGEX_CHARS;
        return Err(problem_with(written, &format!("is over the limit of {limit} characters"))
            .help("shorten it"));
    } else if size::before_parsing(written) > limits::REGEX_SIZE {
        return Err(problem_with(
            written,
            "is over the size limit because it has too many Unicode classes",
        )
        .help(r"use fewer classes such as \p{L}"));
    }
    Ok(())
}

fn parse(written: &str, translated: &str) -> Result<Hir, Problem> {
    let mut parser = regex_syntax::ParserBuilder::new().crlf(true).nest_limit(64).build();
    parser.parse(translated).map_err(|error| problem_with(written, &describe(&error)))
}

fn problem_with(written: &str, cause: &str) -> Problem {
    Problem::new(format!("the pattern `{}` {cause}", text::shorten(written, 60)))
}

fn describe(error: &regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => match error.kind() {
            ErrorKind::UnsupportedLookAround => {
                "uses look-around (look-ahead or look-behind), which is not supported".into()
            }
            kind => format!("is not a valid regular expression: {kind}"),
        },
        regex_syntax::Error::Translate(error) => format!("cannot be used: {}", error.kind()),
        _ => "is not a valid regular expression".into(),
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
