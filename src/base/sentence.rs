//! Prose with users' text kept apart from it, so that each view can show that text safely.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{secrets, text};

const LONGEST_CODE: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    Prose(String),
    /// A name or a value: secrets masked, invisible characters spelt out, and cut if long.
    Code(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sentence(pub Vec<Span>);

/// Fills each `{}` of the template with the next name or value.
pub fn sentence(template: &str, names: &[&str]) -> Sentence {
    Sentence::default().then(template, names)
}

impl Sentence {
    /// Goes on with another template, as in [`sentence`].
    pub fn then(mut self, template: &str, names: &[&str]) -> Self {
        let mut names = names.iter();
        for prose in template.split("{}") {
            if !prose.is_empty() {
                self.0.push(Span::Prose(prose.to_owned()));
            }
            self.0.extend(names.next().map(|name| Span::Code(safe(name, LONGEST_CODE))));
        }
        self
    }

    /// Goes on with prose that may quote users' text, such as a library's message.
    pub fn quoting(self, prose: &str) -> Self {
        self.quoting_up_to(LONGEST_CODE, prose)
    }

    /// As [`Self::quoting`], but cut only after `longest` characters.
    pub fn quoting_up_to(mut self, longest: usize, prose: &str) -> Self {
        self.0.push(Span::Prose(safe(prose, longest)));
        self
    }

    /// Masks secrets that this quotes apart from the words by which they are known.
    pub fn hide(&mut self, known: &secrets::Known) {
        for Span::Code(text) | Span::Prose(text) in self.0.iter_mut().filter(|_| !known.is_empty())
        {
            *text = known.hide(text);
        }
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        parts.into_iter().reduce(|all, next| all.then(separator, &[]).and(next)).unwrap_or_default()
    }

    /// The first few parts, with commas between them, and how many more there are.
    pub fn some_of(parts: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        let more = parts.len().saturating_sub(most);
        let shown = Self::join(parts.take(most), ", ");
        if more > 0 { shown.then(&format!(" and {more} more"), &[]) } else { shown }
    }

    /// The names, with commas between them.
    pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::join(names.into_iter().map(|name| sentence("{}", &[name])), ", ")
    }
}

fn safe(raw: &str, longest: usize) -> String {
    // Masking comes before the final cut, which could leave half a secret unrecognised.
    let start = text::shorten(raw, 64 * longest);
    text::visible(&text::shorten(&secrets::mask(&start), longest))
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Prose(prose) => f.write_str(prose),
            Span::Code(code) => write!(f, "`{code}`"),
        })
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_str(self)
    }
}
