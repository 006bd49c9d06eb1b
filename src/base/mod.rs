//! Values and utilities that every other module builds on.

pub(crate) mod automaton;
mod budget;
mod call;
pub mod encoding;
mod explanation;
pub(crate) mod glob;
pub mod json;
pub mod limits;
pub(crate) mod names;
mod order;
pub mod pattern;
mod problem;
mod reason;
pub mod secrets;
mod sentence;
mod source;
mod table;
pub mod text;
mod time;
mod verdict;
mod work;

pub use budget::{Budget, Overspent};
pub use call::{Action, Call, Caller, Input, main_field};
pub(crate) use explanation::verdict_words;
pub use explanation::{Explanation, Step, StepReport};
pub use order::OrderBy;
pub(crate) use order::ascending;
pub use problem::{Position, Problem};
pub use reason::Reason;
pub use sentence::{Fill, Sentence, Span, sentence};
pub use source::{ClientKind, FileId, Layer, Source};
pub use table::Table;
pub(crate) use table::contains_word;
pub use time::Timestamp;
pub use verdict::Verdict;
pub use work::{Pausing, Steps, Work, steps};
