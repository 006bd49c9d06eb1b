//! Variables, substitutions and arithmetic inside a word.

use std::ops::Range;

use super::skeleton::{Skeleton, end_of};
use super::walk::Walker;
use super::word::is_like_option;
use super::{Construct, Word};
use crate::claude_code::lists;

/// Where an expansion stands, which decides whether the client can see past it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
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
    pub(super) fn expansion(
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
                word.value.to_mut().push_str(written);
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
        word.value.to_mut().push_str(written);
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
            Some(Some(known)) if setting != Setting::Bare || !splits(known) => {
                value.push_str(known);
                word.filled_in = true;
                self.line.mark_exact_only(Construct::Variable);
            }
            None if name == "HOME" => {
                value.push_str(self.home);
                word.filled_in = true;
            }
            known => {
                if setting == Setting::Bare
                    || !(known.is_some() || lists::KNOWN_VARIABLES.has(name))
                {
                    self.line.mark_opaque(Construct::Variable);
                }
                value.push_str(written);
                word.dynamic = true;
            }
        }
    }

    /// Finds the commands in text that is expanded but not split, such as a here-document.
    pub(super) fn expansions_in(&mut self, span: Range<usize>) {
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

    /// Where `$(cat <<'EOF' … )`, the idiom for a commit message, ends if it starts `within`,
    /// and its value, for which a body of several lines has a stand-in.
    pub(super) fn message_idiom(
        &mut self,
        within: Range<usize>,
        opens_quotes: bool,
    ) -> Option<(usize, &'a str)> {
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
        // Were `cat` to fail, the argument would be empty, which only an option's value can bear.
        let before = self.slice(0..within.start).trim_end_matches(['"', ' ', '\\', '\n']);
        let follows_option = before.rsplit(' ').next().is_some_and(|word| word.starts_with('-'));
        if opens_quotes && !is_like_option(body) && (follows_option || body.contains('\n')) {
            self.line.mark_not_plain(Construct::HereDocument);
        } else {
            self.line.mark_exact_only(Construct::HereDocument);
        }
        Some((end, if body.contains('\n') { "$(cat)" } else { body }))
    }
}

/// The name at the start of what follows a `$`.
fn variable_name(text: &str) -> &str {
    let length = match text.bytes().next() {
        Some(b'0'..=b'9' | b'?' | b'@' | b'*' | b'#' | b'$' | b'!' | b'-') => 1,
        _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    };
    text.get(..length).unwrap_or("")
}
