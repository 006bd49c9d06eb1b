//! One word of a command: its value once quotes are removed, and what that does to its line.

use std::borrow::Cow;
use std::ops::Range;

use super::Construct;
use super::expansion::Setting;
use super::walk::Walker;

#[derive(Clone, Debug, Default)]
pub struct Word<'a> {
    /// As written.
    pub raw: &'a str,
    /// Without quotes and escapes. Expansions stay as written, but for variables with a known value.
    pub value: Cow<'a, str>,
    /// It has an unquoted `*`, `?` or `[`.
    pub glob: bool,
    /// Part of it is known only when the line runs.
    pub dynamic: bool,
    /// A variable's value was filled in.
    pub filled_in: bool,
    /// The parts of `value` that the client cannot work out.
    unknown: Vec<(Range<usize>, StandIn)>,
}

/// What the client puts in place of text that it cannot work out. Rules meet these very
/// characters, and the rules that the client offers to save hold them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// What a command prints.
    Output,
    /// The body of `$(cat <<'EOF' … )`, where it has several lines.
    Message,
    Variable,
}

impl StandIn {
    pub fn as_str(self) -> &'static str {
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

    pub(crate) fn push_unknown(&mut self, written: &str, stand_in: StandIn) {
        let start = self.value.len();
        self.value.to_mut().push_str(written);
        self.unknown.push((start..self.value.len(), stand_in));
    }

    pub(crate) fn has_stand_in(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// The value as the client has it.
    pub(crate) fn with_stand_ins(&self) -> Cow<'_, str> {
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

    /// That value, in single quotes if a shell would need them.
    pub(crate) fn requoted(&self) -> Cow<'_, str> {
        quote(self.with_stand_ins())
    }

    /// The same for `NAME=value`, where only the value is quoted.
    pub(crate) fn requoted_assignment(&self) -> Cow<'_, str> {
        match self.with_stand_ins().split_once('=') {
            Some((name, value)) => Cow::Owned(format!("{name}={}", quote(value.into()))),
            None => Cow::Borrowed(self.raw),
        }
    }

    /// Whether it has the shape `NAME=value`.
    pub(crate) fn is_assignment(&self) -> bool {
        self.raw.split_once('=').is_some_and(|(name, _)| is_name(name.trim_end_matches('+')))
    }
}

impl<'a> Walker<'a, '_> {
    /// `value_at` is where a variable's value starts in the word, if it gives one.
    pub(crate) fn word(&mut self, span: Range<usize>, value_at: Option<usize>) -> Word<'a> {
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
        while let Some(c) = self.slice(at..span.end).chars().next() {
            let rest = self.slice(at + c.len_utf8()..span.end);
            pieces += 1;
            at = match c {
                '"' => self.quoted(at + 1..span.end, &mut word),
                '\'' => {
                    let (inner, _) = rest.split_once('\'').unwrap_or_else(|| {
                        self.line.mark_not_plain(Construct::SyntaxError);
                        (rest, "")
                    });
                    word.value.to_mut().push_str(inner);
                    at + inner.len() + 2
                }
                '\\' => {
                    let escaped = rest.chars().next();
                    if escaped.is_none() {
                        self.line.mark_opaque(Construct::SyntaxError);
                    }
                    word.value.to_mut().extend(escaped.filter(|&c| c != '\n'));
                    at + 1 + escaped.map_or(0, char::len_utf8)
                }
                '$' | '`' | '<' | '>' => {
                    let is_value = value_at == Some(at - span.start);
                    self.expansion(
                        at..span.end,
                        if is_value { Setting::Value } else { Setting::Bare },
                        &mut word,
                    )
                }
                _ => {
                    word.glob |= matches!(c, '*' | '?' | '[');
                    has_brace |= c == '{';
                    if c == '(' && !raw.starts_with("[[") {
                        self.line.mark_opaque(Construct::Subshell);
                    }
                    if !c.is_ascii() || "[]{}!".contains(c) {
                        self.line.mark_not_plain(Construct::Character);
                    }
                    word.value.to_mut().push(c);
                    at + c.len_utf8()
                }
            };
        }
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

    /// Takes in what stands between double quotes, and returns where the word goes on.
    fn quoted(&mut self, within: Range<usize>, word: &mut Word<'a>) -> usize {
        let (mut at, mut known, mut unknown) = (within.start, 0, None);
        while let Some(c) = self.slice(at..within.end).chars().next().filter(|&c| c != '"') {
            let rest = self.slice(at + c.len_utf8()..within.end);
            if let Some(end) = self.message_idiom(at..within.end, word) {
                (word.dynamic, known, at) = (true, known + 2, end);
            } else if c == '`'
                || (c == '$'
                    && rest.starts_with(|c: char| {
                        c.is_ascii_alphanumeric() || "_({[?@*#$!-".contains(c)
                    }))
            {
                let was_dynamic = std::mem::take(&mut word.dynamic);
                at = self.expansion(at..within.end, Setting::Quoted, word);
                if word.dynamic || rest.starts_with('(') {
                    let substitutes = c == '`' || rest.starts_with('(');
                    unknown = Some(if substitutes {
                        Construct::Substitution
                    } else {
                        Construct::Variable
                    });
                } else {
                    known += 2;
                }
                word.dynamic |= was_dynamic;
            } else {
                let escaped =
                    rest.chars().next().filter(|&next| c == '\\' && "$`\"\\\n".contains(next));
                if escaped == Some('\n') {
                    self.line.mark_not_plain(Construct::Escape);
                } else {
                    word.value.to_mut().push(escaped.unwrap_or(c));
                }
                known += 1;
                at += c.len_utf8() + escaped.map_or(0, char::len_utf8);
            }
        }
        // With under two known characters beside it, an expansion could be any argument at all.
        if let Some(construct) = unknown.filter(|_| known < 2) {
            self.line.mark_opaque(construct);
        }
        at + 1
    }
}

fn quote(value: Cow<'_, str>) -> Cow<'_, str> {
    if value.is_empty() || value.contains(|c| "\"'\\ \t\n$`;|&<>(){}*?[]~#".contains(c)) {
        return Cow::Owned(format!("'{}'", value.replace('\'', r"'\''")));
    }
    value
}

/// Whether a variable could have this name.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn is_like_option(text: &str) -> bool {
    text.starts_with('-') && !text.trim_start_matches('-').starts_with(' ')
}

fn has_alternatives(text: &str) -> bool {
    text.contains(',') || text.contains("..")
}

/// Whether the text has something like `{a,b}` or `{1..3}`, quoted or not.
fn has_brace_list(text: &str) -> bool {
    let insides = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    insides.filter(|inside| !inside.contains(char::is_whitespace)).any(has_alternatives)
}
