//! Claude Code's treatment of variables, substitutions and arithmetic inside a word.

use std::ops::Range;

use super::walk::Walker;
use super::{Construct, StandIn, Word, is_like_option, lists};
use crate::shell::{Script, WordPart, WordPartKind};

/// Where an expansion is in its word. An unknown value that is `Bare` makes the line opaque.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    /// Outside quotes, where the shell splits the result into words.
    Bare,
    /// The whole value of an assignment, or a whole word in the list of a `for` loop.
    Value,
    Quoted,
}

impl<'a> Walker<'a, '_> {
    /// Judges an expansion, records the commands inside it, and appends its value to `word`.
    pub(super) fn expansion(&mut self, part: &WordPart, placement: Placement, word: &mut Word<'a>) {
        let written = self.slice(part.span.clone());
        match &part.kind {
            WordPartKind::Variable => return self.variable(written, placement, word),
            WordPartKind::Arithmetic(inner) => {
                self.line.mark_not_plain(Construct::Arithmetic);
                let mut terms = written.split(|c: char| !c.is_alphanumeric() && c != '_');
                if terms.any(|term| term.starts_with(|c: char| !c.is_ascii_digit())) {
                    self.line.mark_opaque(Construct::Arithmetic);
                }
                self.inner_expansions(inner);
                return word.push_unknown(written, StandIn::Variable);
            }
            WordPartKind::AnsiQuotes => self.line.mark_opaque(Construct::AnsiQuote),
            WordPartKind::Parameter(inner) => {
                self.line.mark_opaque(Construct::Variable);
                self.inner_expansions(inner);
            }
            WordPartKind::CommandSubstitution(script) => {
                self.substitution(script, placement == Placement::Bare);
            }
            WordPartKind::ProcessSubstitution(script) => self.substitution(script, true),
            WordPartKind::Unparsed(unparsed) => return self.unparsed(unparsed),
            _ => {
                // A lone `$` makes the line opaque. A stray `<` or `>`, as in `[[ a < b ]]`, is
                // just text.
                if written == "$" {
                    self.line.mark_opaque(Construct::Variable);
                }
                return word.value.to_mut().push_str(written);
            }
        }
        word.dynamic = true;
        word.push_unknown(written, StandIn::Output);
    }

    /// Judges the expansions inside a here-document or inside another expansion.
    pub(super) fn inner_expansions(&mut self, parts: &[WordPart]) {
        parts.iter().for_each(|part| self.expansion(part, Placement::Bare, &mut Word::default()));
    }

    fn substitution(&mut self, script: &Script, is_opaque: bool) {
        self.line.mark_not_plain(Construct::Substitution);
        if is_opaque {
            self.line.mark_opaque(Construct::Substitution);
        }
        self.depth += 1;
        self.script(script);
        self.depth -= 1;
    }

    fn variable(&mut self, written: &str, placement: Placement, word: &mut Word<'a>) {
        let (name, value) = (written.get(1..).unwrap_or(""), word.value.to_mut());

        self.line.mark_not_plain(Construct::Variable);
        let splits =
            |text: &str| text.is_empty() || text.contains([' ', '\t', '\n', '*', '?', '[']);
        match self.variables.get(name) {
            Some(Ok(known)) if placement != Placement::Bare || !splits(known) => {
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
                if placement == Placement::Bare
                    || !(known.is_some() || lists::KNOWN_VARIABLES.has(name))
                {
                    self.line.mark_opaque(Construct::Variable);
                }
                word.push_unknown(written, stand_in.unwrap_or(StandIn::Variable));
                word.dynamic = true;
            }
        }
    }

    /// Returns the text that a substitution prints, if it is exactly `$(cat <<'EOF' … EOF)`.
    fn message_body(&self, script: &Script) -> Option<&'a str> {
        let [document] = script.skeleton.here_documents.as_slice() else { return None };
        let opening = self.slice(script.span.start..document.body.start);
        let rest = script.skeleton.text.trim().strip_prefix("cat")?;
        // The skeleton shows the start of a here-document as `<<<000`.
        let is_only_cat = rest.trim_start().trim_start_matches('<').bytes().all(|it| it == b'0');
        let is_simple =
            document.is_quoted && !opening.contains("<<-") && !self.has_unclear_end(document);
        (is_only_cat && is_simple && opening.trim_start().starts_with("cat"))
            .then(|| self.slice(document.body.clone()).trim_end_matches('\n'))
    }

    /// Handles `"$(cat <<'EOF' … EOF)"`, the idiom for a commit message, which the client reads as
    /// text and not as a command. `whole` is the word's span. Returns `None` for any other part.
    pub(super) fn message_idiom(
        &mut self,
        part: &WordPart,
        whole: Range<usize>,
        word: &mut Word<'a>,
    ) -> Option<()> {
        let WordPartKind::CommandSubstitution(script) = &part.kind else { return None };
        let inside = self.slice(part.span.clone()).strip_prefix("$(")?.strip_suffix(')')?;
        let body = self.message_body(script)?;
        if !inside.trim_end_matches([' ', '\t']).ends_with('\n') {
            self.line.unsplittable = Some(Construct::HereDocument);
        }
        // If `cat` failed, the argument would be empty. The client accepts that risk only for the
        // value of an option or a name, and for a message of several lines.
        let is_value = match self.slice(whole.start..part.span.start) {
            "\"" => body.contains('\n') || ends_with_option(self.slice(0..whole.start)),
            opening => is_name_of_value(opening),
        };
        if is_value && self.slice(part.span.end..whole.end) == "\"" && !is_like_option(body) {
            self.line.mark_not_plain(Construct::HereDocument);
        } else {
            self.line.mark_exact_only(Construct::HereDocument);
        }
        if body.contains('\n') {
            word.push_unknown("$(cat)", StandIn::Message);
        } else {
            word.value.to_mut().push_str(body);
        }
        Some(())
    }
}

/// Returns true if the last word is an option of letters alone, such as `-m` or `--body`.
fn ends_with_option(text: &str) -> bool {
    let last = text.trim_end_matches([' ', '\t', '\\', '\n']).rsplit([' ', '\t']).next();
    let name = last.and_then(|word| word.strip_prefix("--").or(word.strip_prefix('-')));
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic()))
}

/// Returns true if the start of a word introduces a named value, as `body="` and `"body=` do.
fn is_name_of_value(opening: &str) -> bool {
    let quoted = || opening.strip_prefix('"')?.strip_suffix('=').filter(|it| !it.starts_with('-'));
    let name = opening.strip_suffix("=\"").or_else(quoted);
    name.is_some_and(|name| !name.is_empty() && !name.contains(['"', '\'', '\\', '$', '`', ' ']))
}
