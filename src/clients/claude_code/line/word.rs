//! Claude Code's reading of one word: its value without quotes, and any syntax that it distrusts.

use std::borrow::Cow;
use std::ops::Range;

use super::Construct;
use super::expansion::Placement;
use super::walk::Walker;
use crate::shell::{RawWord, WordPart, WordPartKind, is_name};

#[derive(Clone, Debug, Default)]
pub struct Word<'a> {
    /// The word as written.
    pub raw: &'a str,
    /// The word without quotes and escapes. Known variables are filled in; other expansions stay.
    pub value: Cow<'a, str>,
    /// The word has an unquoted `*`, `?` or `[`.
    pub glob: bool,
    /// Part of the value is known only when the line runs.
    pub dynamic: bool,
    /// A variable's value was filled in.
    pub filled_in: bool,
    /// The parts of `value` that the client cannot work out.
    unknown: Vec<(Range<usize>, StandIn)>,
}

/// The placeholder that the client puts in place of text that it cannot work out. Rules are matched
/// against the placeholder itself, and the rules that the client offers to save contain it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandIn {
    /// The output of a command.
    Output,
    /// The body of `$(cat <<'EOF' … )`, where it has several lines.
    Message,
    Variable,
}

impl StandIn {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Output => "__CMDSUB_OUTPUT__",
            Self::Message => "\n__CMDSUB_OUTPUT__",
            Self::Variable => "__TRACKED_VAR__",
        }
    }
}

impl<'a> Word<'a> {
    pub(crate) fn literal(raw: &'a str) -> Self {
        Self { raw, value: Cow::Borrowed(raw), ..Self::default() }
    }

    pub(super) fn push_unknown(&mut self, written: &str, stand_in: StandIn) {
        let start = self.value.len();
        self.value.to_mut().push_str(written);
        self.unknown.push((start..self.value.len(), stand_in));
    }

    pub(super) fn has_stand_in(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// Returns the value with a placeholder for each unknown part.
    pub(super) fn with_stand_ins(&self) -> Cow<'_, str> {
        if !self.has_stand_in() {
            return Cow::Borrowed(&self.value);
        }
        let (mut text, mut at) = (String::new(), 0);
        for (span, stand_in) in &self.unknown {
            text.extend([self.value.get(at..span.start).unwrap_or(""), stand_in.as_str()]);
            at = span.end;
        }
        Cow::Owned(text + self.value.get(at..).unwrap_or(""))
    }

    /// Returns [`Self::with_stand_ins`], in single quotes if a shell would need them.
    pub(super) fn requoted(&self) -> Cow<'_, str> {
        quote(self.with_stand_ins())
    }

    /// Like [`Self::requoted`] for `NAME=value`, but quotes only the value.
    pub(super) fn requoted_assignment(&self) -> Cow<'_, str> {
        match self.with_stand_ins().split_once('=') {
            Some((name, value)) => Cow::Owned(format!("{name}={}", quote(value.into()))),
            None => Cow::Borrowed(self.raw),
        }
    }

    /// Returns true if the word has the shape `NAME=value`.
    pub(crate) fn is_assignment(&self) -> bool {
        self.raw.split_once('=').is_some_and(|(name, _)| is_name(name.trim_end_matches('+')))
    }
}

impl<'a> Walker<'a, '_> {
    /// Reads a word. If the word sets a variable, `value_at` is the offset of the value within it.
    pub(super) fn word(
        &mut self,
        RawWord { span, parts }: &RawWord,
        value_at: Option<usize>,
    ) -> Word<'a> {
        let raw = self.slice(span.clone());
        if raw.starts_with(['~', '=']) {
            let tilde = raw.starts_with('~');
            self.line.mark_not_plain(if tilde { Construct::Tilde } else { Construct::Lookalike });
        }
        if raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+@%^#".contains(&byte)) {
            return Word::literal(raw);
        }
        let mut word =
            Word { raw, value: Cow::Owned(String::with_capacity(raw.len())), ..Word::default() };
        let (mut at, mut pieces, mut has_brace) = (span.start, 0, false);
        let mut parts = parts.iter().peekable();
        while let Some(c) = self.slice(at..span.end).chars().next() {
            pieces += 1;
            if let Some(part) = parts.next_if(|part| part.span.start == at) {
                let is_value = value_at == Some(at - span.start) && part.span.end == span.end;
                self.unquoted_part(part, is_value, span, &mut word);
                at = part.span.end;
                continue;
            }
            word.glob |= matches!(c, '*' | '?' | '[');
            has_brace |= c == '{';
            if c == '(' && !raw.starts_with("[[") {
                self.line.mark_opaque(Construct::Subshell);
            }
            if !c.is_ascii() || "[]{}!".contains(c) {
                self.line.mark_not_plain(Construct::Character);
            }
            word.value.to_mut().push(c);
            at += c.len_utf8();
        }
        // In an assignment, the characters of `NAME=` do not count.
        let pieces = pieces - value_at.unwrap_or(0).min(pieces);
        if (has_brace && has_alternatives(raw)) || (pieces > 1 && has_brace_list(raw)) {
            self.line.mark_opaque(Construct::Braces);
        }
        if word.dynamic && word.has_stand_in() && is_like_option(&word.value) {
            self.line.mark_opaque(Construct::Substitution);
        }
        if word.value.split('\n').skip(1).any(|line| line.trim_start().starts_with('#')) {
            self.line.mark_exact_only(Construct::Comment);
        }
        word
    }

    /// Appends a part that is not inside double quotes. `whole` is the word's span.
    fn unquoted_part(
        &mut self,
        part: &WordPart,
        is_value: bool,
        whole: &Range<usize>,
        word: &mut Word<'a>,
    ) {
        let rest = self.slice(part.span.start + 1..part.span.end);
        match &part.kind {
            WordPartKind::DoubleQuotes(inner) => {
                self.quoted(part.span.start + 1, inner, whole, word)
            }
            WordPartKind::SingleQuotes => {
                if !rest.ends_with('\'') {
                    self.line.mark_not_plain(Construct::SyntaxError);
                }
                word.value.to_mut().push_str(rest.trim_end_matches('\''));
            }
            WordPartKind::Escape if rest.is_empty() => {
                self.line.mark_opaque(Construct::SyntaxError)
            }
            WordPartKind::Escape => word.value.to_mut().push_str(rest.trim_end_matches('\n')),
            _ if is_value => self.expansion(part, Placement::Value, word),
            _ => self.expansion(part, Placement::Bare, word),
        }
    }

    /// Appends the double-quoted text that starts at `at` and has these `parts`.
    fn quoted(
        &mut self,
        mut at: usize,
        parts: &[WordPart],
        whole: &Range<usize>,
        word: &mut Word<'a>,
    ) {
        let (mut parts, mut known_chars, mut unknown) = (parts.iter().peekable(), 0, None);
        while let Some(c) = self.slice(at..whole.end).chars().next().filter(|&c| c != '"') {
            let Some(part) = parts.next_if(|part| part.span.start == at) else {
                word.value.to_mut().push(c);
                (known_chars, at) = (known_chars + 1, at + c.len_utf8());
                continue;
            };
            let rest = self.slice(at + 1..whole.end);
            at = part.span.end;
            if matches!(part.kind, WordPartKind::Escape) {
                match rest.chars().next() {
                    Some('\n') => self.line.mark_not_plain(Construct::Escape),
                    escaped => word.value.to_mut().extend(escaped),
                }
                known_chars += 1;
            } else if self.message_idiom(part, whole.clone(), word).is_some() {
                // A message counts as enough text for the `known_chars < 2` test below.
                (word.dynamic, known_chars) = (true, known_chars + 2);
            } else {
                let was_dynamic = std::mem::take(&mut word.dynamic);
                self.expansion(part, Placement::Quoted, word);
                if rest.starts_with('(') || (word.dynamic && c == '`') {
                    unknown = Some(Construct::Substitution);
                } else if word.dynamic {
                    unknown = Some(Construct::Variable);
                } else {
                    // A known value counts as enough text for the `known_chars < 2` test below.
                    known_chars += 2;
                }
                word.dynamic |= was_dynamic;
            }
        }
        // With fewer than two known characters beside it, an expansion could be any argument.
        if let Some(construct) = unknown.filter(|_| known_chars < 2) {
            self.line.mark_opaque(construct);
        }
    }
}

fn quote(value: Cow<'_, str>) -> Cow<'_, str> {
    if value.is_empty() || value.contains(|c| "\"'\\ \t\n$`;|&<>(){}*?[]~#".contains(c)) {
        return Cow::Owned(format!("'{}'", value.replace('\'', r"'\''")));
    }
    value
}

pub(crate) fn is_like_option(text: &str) -> bool {
    text.starts_with('-') && !text.trim_start_matches('-').starts_with(' ')
}

fn has_alternatives(text: &str) -> bool {
    text.contains(',') || text.contains("..")
}

/// Returns true if the text has something like `{a,b}` or `{1..3}`, quoted or not.
fn has_brace_list(text: &str) -> bool {
    let inside = |run| Some(str::split_once(run, '{')?.1.rsplit_once('}')?.0);
    text.split_whitespace().filter_map(inside).any(has_alternatives)
}
