//! The specifier of a Bash or PowerShell rule.
//!
//! A pattern is parsed once. Matching, inclusion and examples all work from that parsed form.

mod example;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::base::glob;
use crate::clients::claude_code::{Line, lists};
use crate::commands::{
    LITERAL_STAR, NamedCommand, OPERATORS, Start, Wildcard, after_words, commands_named, first_word,
};

/// The commands that a shell rule covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandPattern {
    kind: Kind,
    /// The specifier without the `:*` of a prefix. In a wildcard, `\*` is [`LITERAL_STAR`].
    text: String,
    analysed: Arc<Analysed>,
}

/// What the catalog makes of a pattern. It is worked out once, and shared by the pattern's copies.
#[derive(Debug, Default)]
struct Analysed {
    starts: OnceLock<Arc<[Start]>>,
    named: OnceLock<Vec<NamedCommand>>,
}

impl PartialEq for Analysed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Analysed {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// The specifier has no unescaped `*`, and matches only the same text.
    Exact,
    /// `p:*` matches `p`, alone or followed by a space and anything.
    Prefix,
    /// Each `*` matches any text.
    Wildcard,
}

/// A pattern without its final wildcard: `git push` for both `git push *` and `git push:*`.
pub(crate) struct Stem<'a> {
    /// The words may contain stars of their own, as `git * main` does.
    pub words: &'a str,
    /// The last word may continue too, as in `git push*`.
    pub attached: bool,
}

impl CommandPattern {
    fn new(kind: Kind, text: String) -> Self {
        Self { kind, text, analysed: Arc::default() }
    }

    pub fn parse(specifier: &str) -> Self {
        if let Some(prefix) = specifier.strip_suffix(":*").filter(|prefix| !prefix.contains('\n')) {
            return Self::new(Kind::Prefix, collapse_blanks(prefix).into_owned());
        }
        let pieces: Vec<String> =
            specifier.split(r"\\").map(|piece| piece.replace(r"\*", LITERAL_STAR)).collect();
        let pattern = pieces.join(r"\");
        if pattern.contains('*') {
            Self::new(Kind::Wildcard, collapse_blanks(pattern.trim()).into_owned())
        } else {
            Self::exactly(specifier)
        }
    }

    /// Parses a pattern that is to be matched against [`canonical_powershell`] commands.
    pub(super) fn parse_powershell(specifier: &str) -> Self {
        match specifier.strip_suffix(":*") {
            Some(prefix) => Self::new(Kind::Prefix, canonical_powershell(prefix)),
            None => Self::parse(&canonical_powershell(specifier)),
        }
    }

    /// Returns the pattern that matches only this command.
    pub(crate) fn exactly(command: &str) -> Self {
        Self::new(Kind::Exact, command.to_owned())
    }

    fn text_if(&self, kind: Kind) -> Option<&str> {
        (self.kind == kind).then_some(&self.text)
    }

    /// Returns the command of an exact pattern.
    pub(crate) fn as_exact(&self) -> Option<&str> {
        self.text_if(Kind::Exact)
    }

    /// Returns the `p` of a pattern `p:*`.
    pub(crate) fn as_prefix(&self) -> Option<&str> {
        self.text_if(Kind::Prefix)
    }

    /// Returns the command that an exact or prefix pattern spells out in full.
    pub(crate) fn entire_command(&self) -> Option<&str> {
        self.as_exact().or(self.as_prefix())
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.kind == Kind::Exact
    }

    /// Returns true if the pattern matches the command as it is spelt. No other spelling is tried.
    pub fn matches(&self, command: &str) -> bool {
        match self.kind {
            Kind::Exact => self.text == command,
            _ => self.matches_collapsed(&collapse_blanks(command)),
        }
    }

    /// Like [`Self::matches`], for a command that has been through [`collapse_blanks`].
    pub(super) fn matches_collapsed(&self, command: &str) -> bool {
        match self.kind {
            Kind::Exact => self.text == command,
            Kind::Prefix => after_words(command, &self.text).is_some(),
            Kind::Wildcard if self.text.contains(LITERAL_STAR) => {
                glob::matches(&self.text, &command.replace('*', LITERAL_STAR))
            }
            Kind::Wildcard => {
                glob::matches(&self.text, command) || self.bare_command() == Some(command)
            }
        }
    }

    /// Returns texts that every matching command contains, once its blanks are collapsed.
    pub(super) fn required_pieces(&self) -> Vec<&str> {
        self.text.split(['*', '\u{1}']).map(str::trim).collect()
    }

    /// Returns `ls` for the wildcard `ls *`, which also matches `ls` alone. Returns `None` for a
    /// pattern with a second star, such as `git * push *`, which needs text after its last space.
    fn bare_command(&self) -> Option<&str> {
        let bare = self.text_if(Kind::Wildcard)?.strip_suffix(" *")?;
        (!bare.contains(['*', '\u{1}'])).then_some(bare)
    }

    /// Returns true if this pattern is known to match every command that `inner` matches.
    pub(crate) fn includes(&self, inner: &Self) -> bool {
        // Fill the stars of `inner` with a control character that no realistic rule contains. Only
        // a star in `self` can then match that position.
        self == inner || inner.representatives("\u{2}").iter().all(|text| self.matches(text))
    }

    /// The pattern in the terms of the catalog's search.
    pub(crate) fn wildcard(&self) -> Wildcard {
        match self.kind {
            Kind::Exact => Wildcard::exactly(&self.text),
            Kind::Prefix => Wildcard::starting_with(&self.text),
            Kind::Wildcard => {
                Wildcard { text: self.text.clone(), matches_bare: self.bare_command().is_some() }
            }
        }
    }

    /// The places where a program's name can stand in the commands that the pattern matches.
    pub(crate) fn starts(&self) -> Arc<[Start]> {
        self.analysed.starts.get_or_init(|| Start::all(&self.wildcard()).into()).clone()
    }

    /// The commands that the pattern names. There are none if it is more than words and stars.
    pub(crate) fn commands(&self) -> &[NamedCommand] {
        self.analysed.named.get_or_init(|| {
            let words = if self.ends_in_attached_star() { &self.text } else { self.stem().words };
            let is_simple =
                |word: &str| !(word.starts_with("-*") || word.trim_end_matches('*').contains('*'));
            let is_readable = words.split(' ').all(is_simple)
                && !first_word(words).contains(['*', '='])
                && !words.contains(OPERATORS)
                && !words.contains(['"', '\'', '\\', '$', '`', '(', '\u{1}'])
                && (self.kind == Kind::Wildcard || !words.contains('*'));
            if is_readable { commands_named(words) } else { Vec::new() }
        })
    }

    /// Returns one command for each way in which the pattern can match, with `filler` for each
    /// star.
    pub(crate) fn representatives(&self, filler: &str) -> Vec<String> {
        let text = &self.text;
        match self.kind {
            Kind::Exact => vec![text.clone()],
            Kind::Prefix => vec![text.clone(), format!("{text} {filler}")],
            Kind::Wildcard => {
                let filled = text.replace('*', filler).replace(LITERAL_STAR, "*");
                self.bare_command().map(str::to_owned).into_iter().chain([filled]).collect()
            }
        }
    }

    /// Returns the literal text that every match starts with.
    pub fn head(&self) -> &str {
        self.entire_command()
            .unwrap_or_else(|| self.text.split(['*', '\u{1}']).next().unwrap_or("").trim_end())
    }

    pub(crate) fn stem(&self) -> Stem<'_> {
        let wildcard = self.text_if(Kind::Wildcard).unwrap_or("");
        let attached = wildcard.strip_suffix('*').filter(|it| it.ends_with(char::is_alphanumeric));
        let words = wildcard.strip_suffix(" *").or(attached).or(self.as_prefix());
        Stem { words: words.unwrap_or(&self.text), attached: attached.is_some() }
    }

    /// Returns the first word of every match, if they all have the same one.
    pub fn program(&self) -> Option<&str> {
        let word = first_word(&self.text);
        (self.kind != Kind::Wildcard || !word.contains(['*', '\u{1}'])).then_some(word)
    }

    /// Returns true if the pattern is not exact, and starts with a star or with one of
    /// [`lists::CODE_RUNNERS`]. The arguments are not examined, so `npm test *` counts too.
    pub(crate) fn runs_any_code(&self) -> bool {
        let program = first_word(self.head());
        !self.is_exact() && (program.is_empty() || lists::CODE_RUNNERS.has(program))
    }

    /// Returns true if the pattern, read as a shell line, is one command with no redirection.
    pub(crate) fn is_one_command(&self) -> bool {
        let line = Line::parse(&self.text);
        line.opaque.is_none()
            && matches!(line.commands.as_slice(), [only] if only.text == self.text && only.redirections.is_empty())
    }

    /// Returns the text before the first `/*` of a wildcard: `rm build` for `rm build/*`.
    pub(crate) fn folder_before_star(&self) -> Option<&str> {
        Some(self.text_if(Kind::Wildcard)?.split_once("/*")?.0)
    }

    /// Returns true for a wildcard whose final star has no space before it, such as `git log*`.
    pub(crate) fn ends_in_attached_star(&self) -> bool {
        self.text_if(Kind::Wildcard).is_some_and(|it| it.ends_with('*') && !it.ends_with(" *"))
    }

    /// Returns what follows the operator in a pattern that is only a redirection, like `> /etc/*`.
    pub(crate) fn redirection_target(&self) -> Option<&str> {
        Some(self.text.strip_prefix('>')?.trim_start_matches(['>', ' ']))
    }

    /// Returns what follows the last `|`, if the pattern has one.
    pub(crate) fn last_stage(&self) -> Option<&str> {
        Some(self.text.rsplit_once('|')?.1.trim())
    }
}

/// Returns a PowerShell command in lower case, with a leading alias replaced by its cmdlet.
pub(crate) fn canonical_powershell(command: &str) -> String {
    let lower = collapse_blanks(command.trim()).to_lowercase();
    let (name, arguments) = lower.split_at(lower.find(' ').unwrap_or(lower.len()));
    format!("{}{arguments}", lists::POWERSHELL_ALIASES.get(name).unwrap_or(name))
}

/// Turns each run of spaces and tabs into one space.
pub(super) fn collapse_blanks(text: &str) -> Cow<'_, str> {
    if !text.contains('\t') && !text.contains("  ") {
        return Cow::Borrowed(text);
    }
    let mut collapsed = String::with_capacity(text.len());
    for c in text.chars().map(|c| if c == '\t' { ' ' } else { c }) {
        if c != ' ' || !collapsed.ends_with(' ') {
            collapsed.push(c);
        }
    }
    Cow::Owned(collapsed)
}

#[cfg(test)]
mod tests {
    use super::CommandPattern;

    const PIECES: [&str; 14] =
        ["git", "push", "g", " ", " ", "  ", "*", "*", " *", r"\*", "-f", "/", " | ", "\""];

    #[test]
    fn a_pattern_matches_its_example_and_whatever_it_includes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |most| -> String {
            (0..random.usize(1..=most)).filter_map(|_| random.choice(PIECES)).collect()
        };
        let patterns = Vec::from_iter(
            (0..400)
                .map(|at| CommandPattern::parse(&(text(5) + if at % 4 == 0 { ":*" } else { "" }))),
        );
        let mut commands = Vec::from_iter((0..400).map(|_| text(5).replace('\\', "")));
        commands.extend(patterns.iter().map(CommandPattern::example));
        let mut inclusions = 0;
        for inner in &patterns {
            assert!(inner.matches(&inner.example()), "{inner:?} misses its example");
            let matched = Vec::from_iter(commands.iter().filter(|it| inner.matches(it)));
            for outer in patterns.iter().filter(|outer| *outer != inner && outer.includes(inner)) {
                inclusions += 1;
                let missed = matched.iter().find(|command| !outer.matches(command));
                assert_eq!(missed, None, "{outer:?} does not include {inner:?}");
            }
        }
        assert!(inclusions > 1_000);
    }
}
