//! Messages that keep users' text separate from our own words, so that the page and the terminal
//! can each show it safely.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

use super::{ClientKind, Timestamp, Verdict, secrets, text};

const LONGEST_CODE: usize = 160;

/// Makes a [`Sentence`] from a template, which the compiler checks like that of `format!`.
///
/// Each `{}` takes the next argument. A string argument is treated as users' text and becomes a
/// [`Span::Code`]. A number, a verdict or a client becomes prose, and another sentence keeps its
/// spans. A named `{variable}` also becomes prose, so it must never hold users' text.
#[macro_export]
macro_rules! sentence {
    (@slot $part:expr) => { "\0" };
    ($template:literal $(, $part:expr)* $(,)?) => {
        $crate::base::Sentence::from_template(
            format_args!($template $(, $crate::sentence!(@slot $part))*),
            &[$(&$part),*],
        )
    };
}
pub use sentence;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    Prose(String),
    /// A name or a value: secrets masked, invisible characters spelt out, and cut if long.
    Code(String),
    /// The number of a line in the file that the sentence is about. It is renumbered where that
    /// file is shown as part of another.
    Line(usize),
    /// A moment, which the page shows in the visitor's time zone and the terminal in UTC.
    Time(Timestamp),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sentence(pub Vec<Span>);

/// A value that can fill a `{}` in [`sentence!`].
pub trait Fill {
    fn append_to(&self, sentence: Sentence) -> Sentence;
}

macro_rules! fill {
    (|$part:ident, $sentence:ident| $append:expr, $($kind:ty),+) => {$(
        impl Fill for $kind {
            fn append_to(&self, $sentence: Sentence) -> Sentence {
                let $part = self;
                $append
            }
        }
    )+};
}
fill!(|text, sentence| sentence.code(text), str, String, Cow<'_, str>);
fill!(|value, sentence| sentence.then(&value.to_string()), usize, i64, Verdict, ClientKind);
fill!(|time, sentence| sentence.and(Sentence(vec![Span::Time(*time)])), Timestamp);
fill!(|inner, sentence| sentence.and(inner.clone()), Sentence);

impl<T: Fill + ?Sized> Fill for &T {
    fn append_to(&self, sentence: Sentence) -> Sentence {
        (**self).append_to(sentence)
    }
}

impl Sentence {
    /// A sentence made of our own words, which are shown as they are.
    pub fn prose(words: &str) -> Self {
        Self::default().then(words)
    }

    /// The implementation of [`sentence!`]. The template has a zero byte where each part goes.
    #[doc(hidden)]
    pub fn from_template(template: fmt::Arguments<'_>, parts: &[&dyn Fill]) -> Self {
        let template = template.as_str().map_or_else(|| template.to_string().into(), Cow::Borrowed);
        let (mut sentence, mut parts) = (Self::default(), parts.iter());
        for words in template.split('\0') {
            sentence = sentence.then(words);
            if let Some(part) = parts.next() {
                sentence = part.append_to(sentence);
            }
        }
        sentence
    }

    /// Appends our own words.
    pub fn then(mut self, words: &str) -> Self {
        self.0.extend((!words.is_empty()).then(|| Span::Prose(words.to_owned())));
        self
    }

    /// A sentence that is only a [`Span::Line`].
    pub fn line(number: usize) -> Self {
        Self(vec![Span::Line(number)])
    }

    fn code(mut self, text: &str) -> Self {
        self.0.push(Span::Code(displayable(text, LONGEST_CODE)));
        self
    }

    /// Appends prose that may quote users' text, such as a library's message.
    pub fn quoting(self, prose: &str) -> Self {
        self.quoting_up_to(LONGEST_CODE, prose)
    }

    /// Like [`Self::quoting`], but cuts the prose only after `longest` characters.
    pub fn quoting_up_to(mut self, longest: usize, prose: &str) -> Self {
        self.0.push(Span::Prose(displayable(prose, longest)));
        self
    }

    /// Masks the given secrets. The detector alone can miss them: `hunter2` is recognised as the
    /// value of `password`, but not when a sentence quotes it without that name.
    pub fn hide(&mut self, known: &secrets::Known) {
        for span in self.0.iter_mut().filter(|_| !known.is_empty()) {
            if let Span::Code(text) | Span::Prose(text) = span {
                *text = known.hide(text);
            }
        }
    }

    /// The text with no backticks around names and values, for use as a name.
    pub fn plain(&self) -> String {
        let text = |span: &Span| match span {
            Span::Prose(prose) => prose.replace('`', ""),
            Span::Code(code) => code.clone(),
            Span::Line(number) => number.to_string(),
            Span::Time(time) => time.to_string(),
        };
        self.0.iter().map(text).collect()
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        parts.into_iter().reduce(|all, next| all.then(separator).and(next)).unwrap_or_default()
    }

    /// Joins the first `most` parts with commas, and adds "and 3 more" if there are more.
    pub fn some_of(parts: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        let more = parts.len().saturating_sub(most);
        let shown = Self::join(parts.take(most), ", ");
        if more > 0 { sentence!("{} and {more} more", shown) } else { shown }
    }

    /// Joins names with commas, each as a [`Span::Code`].
    pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::join(names.into_iter().map(|name| Self::default().code(name.as_ref())), ", ")
    }
}

fn displayable(raw: &str, longest: usize) -> String {
    // Mask before the final cut, since half of a secret might not be recognised. The first,
    // generous cut only bounds the work of masking.
    let start = text::shorten(raw, 64 * longest);
    text::visible(&text::shorten(&secrets::mask(&start), longest))
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Prose(prose) => f.write_str(prose),
            Span::Code(code) => write!(f, "`{code}`"),
            Span::Line(number) => write!(f, "{number}"),
            Span::Time(time) => write!(f, "`{time}`"),
        })
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_str(self)
    }
}
