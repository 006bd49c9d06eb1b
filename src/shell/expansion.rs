//! Variables, substitutions and arithmetic inside a word.

use std::ops::Range;

use super::skeleton::{Skeleton, end_of};
use super::walk::Walker;
use super::word::is_like_option;
use super::{Construct, StandIn, Word};
use crate::clients::claude_code::lists;

/// Where an expansion stands, which decides whether the client can see past it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Bare,
    /// At the start of an assignment's value, or of a word that a loop runs over.
    Value,
    Quoted,
}

impl<'a> Walker<'a, '_> {
    fn end_of(&self, within: &Range<usize>) -> Option<usize> {
        end_of(self.slice(0..within.end).as_bytes(), within.start, self.depth).ok().flatten()
    }

    /// Takes in the expansion at the start of `within`, and returns where it ends.
    pub(crate) fn expansion(
        &mut self,
        within: Range<usize>,
        setting: Setting,
        word: &mut Word<'a>,
    ) -> usize {
        let (at, text) = (within.start, self.slice(within.clone()));
        let Some(end) = self.end_of(&within) else {
            let name = text.strip_prefix('$').map_or("", variable_name);
            let end = at + 1 + name.len();
            let setting =
                if setting == Setting::Value && end < within.end { Setting::Bare } else { setting };
            self.variable(self.slice(at..end), setting, word);
            return end;
        };
        let written = self.slice(at..end);
        let opaque = setting == Setting::Bare || (setting == Setting::Value && end < within.end);
        match written.as_bytes() {
            [b'$', b'\'', ..] => self.line.mark_opaque(Construct::AnsiQuote),
            [b'$', b'(', b'(', .., b')', b')'] => {
                self.line.mark_not_plain(Construct::Arithmetic);
                let mut terms = written.split(|c: char| !c.is_alphanumeric() && c != '_');
                if terms.any(|term| term.starts_with(|c: char| !c.is_ascii_digit())) {
                    self.line.mark_opaque(Construct::Arithmetic);
                }
                self.expansions_in(at + 2..end - 1);
                word.push_unknown(written, StandIn::Variable);
                return end;
            }
            [b'$', b'{' | b'[', ..] => {
                self.line.mark_opaque(Construct::Variable);
                self.expansions_in(at + 2..end - 1);
            }
            [b'$', b'(', ..] => self.substitution(at + 2..end - 1, opaque),
            [b'`', ..] => self.substitution(at + 1..end - 1, opaque),
            _ => self.substitution(at + 2..end - 1, true),
        }
        word.dynamic = true;
        word.push_unknown(written, StandIn::Output);
        end
    }

    fn variable(&mut self, written: &str, setting: Setting, word: &mut Word<'a>) {
        let (name, value) = (written.get(1..).unwrap_or(""), word.value.to_mut());
        if name.is_empty() {
            // A lone `$` is a syntax error to the client; `<` and `>` come from inside `[[ ]]`.
            if written == "$" {
                self.line.mark_opaque(Construct::Variable);
            }
            return value.push_str(written);
        }
        self.line.mark_not_plain(Construct::Variable);
        let splits =
            |text: &str| text.is_empty() || text.contains([' ', '\t', '\n', '*', '?', '[']);
        match self.variables.get(name) {
            Some(Ok(known)) if setting != Setting::Bare || !splits(known) => {
                value.push_str(known);
                word.filled_in = true;
                self.line.mark_exact_only(Construct::Variable);
            }
            None if name == "HOME" => {
                value.push_str(self.home);
                word.filled_in = true;
            }
            known => {
                let stand_in = known.and_then(|known| known.as_ref().err().copied());
                if setting == Setting::Bare
                    || !(known.is_some() || lists::KNOWN_VARIABLES.has(name))
                {
                    self.line.mark_opaque(Construct::Variable);
                }
                word.push_unknown(written, stand_in.unwrap_or(StandIn::Variable));
                word.dynamic = true;
            }
        }
    }

    /// Finds the commands in text that is expanded but not split, such as a here-document.
    pub(crate) fn expansions_in(&mut self, span: Range<usize>) {
        self.depth += 1;
        let mut at = span.start;
        while at < span.end {
            at = match self.source.as_bytes().get(at..span.end) {
                Some([b'\\', ..]) => at + 2,
                Some([b'$', b'(' | b'{', ..] | [b'`', ..]) => match self.end_of(&(at..span.end)) {
                    Some(_) => self.expansion(at..span.end, Setting::Bare, &mut Word::default()),
                    None => {
                        self.give_up(at..span.end);
                        break;
                    }
                },
                _ => at + 1,
            };
        }
        self.depth -= 1;
    }

    /// Takes in `$(cat <<'EOF' … )`, the idiom for a commit message, if it starts `within`, which
    /// is the rest of the word. Returns where it ends.
    pub(crate) fn message_idiom(
        &mut self,
        within: Range<usize>,
        word: &mut Word<'a>,
    ) -> Option<usize> {
        self.slice(within.clone()).strip_prefix("$(")?.trim_start().strip_prefix("cat")?;
        let end = self.end_of(&within)?;
        let script = self.slice(within.start + 2..end - 1);
        let skeleton = Skeleton::of(script, self.depth).ok()?;
        let rest = skeleton.text.trim().strip_prefix("cat")?.trim_start().trim_start_matches('<');
        let [document] = skeleton.here_documents.as_slice() else { return None };
        let body = script.get(document.body.clone())?.trim_end_matches('\n');
        let indented = script.get(..document.body.start)?.contains("<<-");
        if !document.quoted
            || indented
            || skeleton.has_unclear_delimiter
            || rest.bytes().any(|byte| byte != b'0')
        {
            return None;
        }
        if !script.trim_end_matches([' ', '\t']).ends_with('\n') {
            self.line.unsplittable = Some(Construct::HereDocument);
        }
        // Were `cat` to fail, its text would be missing, which only a whole value can bear.
        let start = within.end.saturating_sub(word.raw.len());
        let is_value = match self.slice(start..within.start) {
            "\"" => body.contains('\n') || ends_with_option(self.slice(0..start)),
            opening => is_name_of_value(opening),
        };
        if is_value && self.slice(end..within.end) == "\"" && !is_like_option(body) {
            self.line.mark_not_plain(Construct::HereDocument);
        } else {
            self.line.mark_exact_only(Construct::HereDocument);
        }
        if body.contains('\n') {
            word.push_unknown("$(cat)", StandIn::Message);
        } else {
            word.value.to_mut().push_str(body);
        }
        Some(end)
    }
}

/// Whether the last word is an option of letters alone, such as `-m` or `--body`.
fn ends_with_option(text: &str) -> bool {
    let last = text.trim_end_matches([' ', '\t', '\\', '\n']).rsplit([' ', '\t']).next();
    let name = last.and_then(|word| word.strip_prefix("--").or(word.strip_prefix('-')));
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic()))
}

/// Whether a word that opens so goes on with a named value, as after `body="` or `"body=`.
fn is_name_of_value(opening: &str) -> bool {
    let quoted = || opening.strip_prefix('"')?.strip_suffix('=').filter(|it| !it.starts_with('-'));
    let name = opening.strip_suffix("=\"").or_else(quoted);
    name.is_some_and(|name| !name.is_empty() && !name.contains(['"', '\'', '\\', '$', '`', ' ']))
}

/// The name at the start of what follows a `$`.
fn variable_name(text: &str) -> &str {
    let length = match text.bytes().next() {
        Some(b'0'..=b'9' | b'?' | b'@' | b'*' | b'#' | b'$' | b'!' | b'-') => 1,
        _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    };
    text.get(..length).unwrap_or("")
}
