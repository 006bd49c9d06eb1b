//! Scans text for secrets in one pass, word by word, pairing each value with its name.
//!
//! Each method that looks for a secret adds it to `Scan::found`. A result of `true` means that it
//! found one.

use std::ops::Range;

use super::command::{CommandContext, OptionValue, hint_of_input};
use super::name::{self, Hint};
use super::value::{Look, is_of_both_cases, is_scheme, judge};
use super::{MASK_START, find, format, is_listed};

/// How many bytes ahead to look for a closing quote or the next command. The limit keeps the scan
/// linear.
const LOOK_AHEAD: usize = 300;
const SEPARATORS: [&str; 8] = ["=>", ":=", ":-", "=", ":", ",", ">", "is "];

/// The secrets in the text as it is written, in order.
pub(super) fn find_in_line(text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, ..Scan::default() };
    let mut at = 0;
    while let Some(gap) = text.get(at..).and_then(|rest| rest.find(is_word_character)) {
        let between = text.get(at..at + gap).unwrap_or_default();
        if between.contains(['|', ';', '&']) || between.contains('\n') && !between.contains("\\\n")
        {
            scan.command = CommandContext::default();
        }
        // In JSON or a quoted string, the `n` of `\n` is not part of the next word.
        let is_escape = between.ends_with('\\') && scan.after(at + gap).starts_with(['n', 't']);
        let word = run_of(text, at + gap + usize::from(is_escape), is_word_character);
        scan.scan_word(&word);
        at = word.end.max(scan.found.last().map_or(0, |last| last.end));
    }
    scan.found
}

/// Like [`find`], for a text that is the whole value of a name with this hint.
pub(super) fn find_under(hint: Hint, text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, ..Scan::default() };
    let trimmed = text.len() - text.trim_start().len()..text.trim_end().len();
    if hint != Hint::None {
        scan.take(hint, trimmed);
    }
    if scan.found.is_empty() { find(text) } else { scan.found }
}

/// The range of the longest run of characters from `start` that satisfy `belongs`.
pub(super) fn run_of(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start..start + rest.find(|c| !belongs(c)).unwrap_or(rest.len())
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    /// The word before the current one.
    previous: &'a str,
    command: CommandContext,
    found: Vec<Range<usize>>,
}

/// The position of a value in the text, excluding any quotes around it.
struct ValueSpan {
    range: Range<usize>,
    is_quoted: bool,
}

/// The text that follows a name: a separator, which may be empty, and a value.
struct Assignment {
    is_name_quoted: bool,
    separator: &'static str,
    /// Whether there is white space between the name and the value.
    is_spaced: bool,
    value: ValueSpan,
}

impl<'a> Scan<'a> {
    fn at(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// The text from `at` onward, up to [`LOOK_AHEAD`] bytes.
    fn after(&self, at: usize) -> &'a str {
        self.at(&(at..self.text.floor_char_boundary(at + LOOK_AHEAD)))
    }

    fn before(&self, at: usize) -> &'a str {
        self.at(&(0..at))
    }

    fn skip(&self, at: usize, characters: &str) -> usize {
        run_of(self.text, at, |c| characters.contains(c)).end
    }

    fn scan_word(&mut self, word: &Range<usize>) {
        let written = self.at(word);
        if self.after(word.start.saturating_sub(1)).starts_with(MASK_START) {
            // This word is an existing mask. The mask was the value of any recent name such as
            // `password`, so that name says nothing about later words.
            self.command.forget_name();
            return;
        }
        if let Some(secret) = format::find(self.text, word) {
            return self.found.push(secret);
        }
        // Windows programs write `/p` for `-p`.
        let is_switch = written.len() == 1 && self.before(word.start).ends_with(" /");
        let written = if is_switch { &format!("-{written}") } else { written };
        if self.here_string(word) {
            return;
        }
        let is_taken = match written.starts_with('-') {
            true => self.option(written, word),
            false => is_listed("echo printf", written) && self.piped(word.end),
        };
        if !is_taken && !self.named(word) {
            self.operand(word);
        }
        self.command.note(written, self.after(word.end).starts_with('/'));
        self.previous = self.at(word);
    }

    /// Looks for a secret in an option that takes one in this program, such as `redis-cli -a`.
    fn option(&mut self, written: &str, word: &Range<usize>) -> bool {
        if self.command.is_joined_password(written) && !self.after(word.start + 2).starts_with(' ')
        {
            return self.take(Hint::Password, self.value(word.start + 2).range);
        }
        let Some(takes) = self.command.takes(written) else { return false };
        let value = self.value(self.skip(word.end, " =:")).range;
        match takes {
            _ if self.at(&value).starts_with('-') => false,
            OptionValue::Value(hint) => self.take(hint, value),
            OptionValue::Account(hint) => self.account(hint, value),
        }
    }

    /// Looks for a secret in a value of the form `user:password`.
    fn account(&mut self, hint: Hint, value: Range<usize>) -> bool {
        // Put back a final colon, which `bare_value` trims. Samba writes `user%password`.
        let end = value.end + usize::from(self.after(value.end).starts_with(':'));
        let mut account = self.at(&(value.start..end)).to_owned();
        if !account.contains(':') {
            account = account.replacen(['%', ','], ":", 1);
        }
        let secret = account.contains(':').then(|| format::in_account(&account, hint)).flatten();
        self.push(value.start, secret)
    }

    /// Looks for a secret that is given to a command as in `kinit <<< secret`.
    fn here_string(&mut self, word: &Range<usize>) -> bool {
        let before = self.before(word.start).trim_end_matches(['"', '\'', '\\']);
        let Some(command) = before.trim_end_matches(' ').strip_suffix("<<<") else { return false };
        let recent =
            command.get(command.ceil_char_boundary(command.len().saturating_sub(LOOK_AHEAD))..);
        let command =
            recent.and_then(|it| it.rsplit(['|', ';', '&', '\n']).next()).unwrap_or_default();
        self.take(hint_of_input(command), self.value(before.len()).range)
    }

    /// Looks for a secret that is piped or redirected as in `echo secret | sudo -S ls`.
    fn piped(&mut self, from: usize) -> bool {
        let mut value = self.value(self.skip(from, " "));
        if is_listed("-n -e -ne %s %s\\n", self.at(&value.range)) {
            value = self.value(self.skip(value.range.end, "\\\"' "));
        }
        let next = self.after(self.skip(value.range.end, "\\\"' ")).strip_prefix(['|', '>']);
        let command = next.and_then(|next| next.split([';', '&', '\n']).next());
        command.is_some_and(|command| self.take(hint_of_input(command), value.range))
    }

    /// Looks for a secret after a name, as in `name=value`, `"name": "value"`, `--name value` or
    /// `<name>value`.
    fn named(&mut self, word: &Range<usize>) -> bool {
        let hint = self.hint_of_name(word);
        if hint == Hint::None {
            return false;
        }
        let Some(assignment) = self.assignment(word) else { return false };
        let Some(required) = self.required_look(word, hint, &assignment) else { return false };
        let value = assignment.value;
        if hint == Hint::Cookies && self.at(&value.range).trim_end_matches('=').contains('=') {
            let line = run_of(self.after(value.range.start), 0, |c| !"\"'\\\n".contains(c));
            return self.take(hint, value.range.start..value.range.start + line.end);
        }
        let is_code = !value.is_quoted && self.is_code(&value.range);
        let value = self.after_scheme(self.at(word), value.range);
        let last_word = self.at(&value).rsplit(' ').next().unwrap_or_default();
        let is_enough = required == Look::Words || Look::of(last_word) >= required;
        !is_code && is_enough && self.take(hint, value)
    }

    /// The hint that a word gives about the value after it, given the text around the word.
    fn hint_of_name(&self, word: &Range<usize>) -> Hint {
        let (name, before) = (self.at(word), self.before(word.start));
        // `$TOKEN` and `${TOKEN}` only read a variable, but `${TOKEN:-abc}` gives it a default.
        let is_read = before.ends_with('$')
            || before.ends_with("${") && !self.after(word.end).starts_with(':');
        let is_value =
            name.get(name.len().saturating_sub(5)..).is_some_and(|it| is_listed("value", it));
        match () {
            () if is_read => Hint::None,
            () if self.is_identified_by(name) => Hint::Password,
            () if name == "key" && before.ends_with(['?', '&']) => Hint::Token,
            // As in `name: DB_PASSWORD` followed by `value: …`.
            () if is_value => Hint::of(name).max(Hint::of(self.previous)),
            () => Hint::of(name),
        }
    }

    /// Whether the word is the `BY` of SQL's `IDENTIFIED BY`.
    fn is_identified_by(&self, word: &str) -> bool {
        is_listed("by", word) && is_listed("identified", self.previous)
    }

    /// Parses the separator and value after a name. Returns `None` for the `==` and `::` of code,
    /// and for `NAME= command`, which sets an empty variable.
    fn assignment(&self, name: &Range<usize>) -> Option<Assignment> {
        let name_end = self.skip(name.end, "\\\"']");
        let mut separator_start = self.skip(name_end, " \t");
        if self.after(separator_start).starts_with("\\\n") {
            separator_start = self.skip(separator_start + 2, " \t");
        }
        let rest = self.after(separator_start);
        let separator = SEPARATORS.into_iter().find(|it| rest.starts_with(it)).unwrap_or("");
        let start = self.skip(separator_start + separator.len(), " \t");
        let is_spaced = start > name_end + separator.len();
        let is_empty_variable = separator == "=" && separator_start == name_end && is_spaced;
        if rest.starts_with("==") || rest.starts_with("::") || is_empty_variable {
            return None;
        }
        // SQL Server marks a Unicode string with N.
        let value = self.value(start + usize::from(self.after(start).starts_with("N'")));
        Some(Assignment { is_name_quoted: name_end > name.end, separator, is_spaced, value })
    }

    /// The weakest [`Look`] that makes the value a secret, or `None` if the text assigns nothing.
    /// The more the text resembles code or prose, the more random the value must look.
    fn required_look(
        &self,
        word: &Range<usize>,
        hint: Hint,
        assignment: &Assignment,
    ) -> Option<Look> {
        let Assignment { is_name_quoted, separator, is_spaced, ref value } = *assignment;
        let (name, before) = (self.at(word), self.before(word.start));
        // The name is a segment of a path or of an AWS resource name (ARN).
        let is_in_path = before.ends_with('/') && !before.ends_with(" /")
            || before.ends_with(':') && !self.previous.contains(char::is_alphabetic);
        Some(match separator {
            "," if is_name_quoted && value.is_quoted => {
                if name.contains(['-', '_']) && hint >= Hint::Key {
                    Look::Words
                } else {
                    Look::Mixed
                }
            }
            ">" if before.ends_with('<') => Look::Words,
            "," | ">" => return None,
            "" | "is " if is_in_path => return None,
            "" if !is_spaced || self.at(&value.range).starts_with('-') => return None,
            "" if self.command.sets_values && (value.is_quoted || hint >= Hint::Key) => Look::Words,
            "" if is_name_quoted => return None,
            "" if name.starts_with('-') || self.is_identified_by(name) => Look::Words,
            "" if self.command.is_sql && value.is_quoted => Look::Words,
            "" | "is " if hint < Hint::Key || is_listed("pass pin", name) => Look::Scrambled,
            "" | "is " => Look::Mixed,
            ":" if is_in_path => Look::Random,
            _ if value.is_quoted || separator == "=" && !is_spaced => Look::Words,
            _ if hint >= Hint::Key && self.ends_setting(&value.range) => Look::Words,
            _ => Look::Mixed,
        })
    }

    /// Skips the scheme in a value such as `Bearer abc`. In an `Authorization` header, any short
    /// first word counts as a scheme.
    fn after_scheme(&self, name: &str, value: Range<usize>) -> Range<usize> {
        let first = run_of(self.text, value.start, |c| c.is_ascii_alphabetic() || c == '-');
        let is_header = name.to_lowercase().ends_with("authorization");
        let has_scheme = is_scheme(self.at(&first)) || is_header && (1..24).contains(&first.len());
        match self.after(first.end).starts_with(' ') && has_scheme {
            true => self.value(first.end + 1).range,
            false => value,
        }
    }

    /// Whether the value ends its line or string, as in a YAML or INI file, and has no `_` or `.`
    /// to suggest a variable.
    fn ends_setting(&self, value: &Range<usize>) -> bool {
        let rest = self.after(value.end);
        (rest.is_empty() || rest.starts_with(['\n', '\r', '"', '\'', '\\']))
            && !self.at(value).contains(['_', '.'])
    }

    /// Whether an unquoted value is code, such as `get(x)`, `env[0]` or `self.api_key,`.
    fn is_code(&self, value: &Range<usize>) -> bool {
        let written = self.at(value);
        let name = written.split(['(', '[']).next().unwrap_or_default();
        let is_words = name.len() > 2 && !name.contains('-') && Look::of(name) <= Look::Words;
        is_words
            && (name.len() < written.len()
                || name.contains(['_', '.'])
                    && self.after(value.end).starts_with([',', ')'])
                    && Hint::of(name) > Hint::Vague)
    }

    /// Looks for a secret in a word that is not the value of any name, such as a command's operand.
    fn operand(&mut self, word: &Range<usize>) {
        let before = self.before(word.start).trim_end_matches(['"', '\'', '\\']);
        let takes_password = self.command.ends_in_password();
        let is_expected = takes_password || self.command.is_about_credentials;
        let is_near =
            self.command.is_near_name() && before.ends_with([' ', '=', '>', ':', ',', '(', '{']);
        let could_be_key = word.len() >= 10 && before.ends_with(' ') && !self.command.is_about_text;
        if !(is_near || could_be_key || is_expected && before.ends_with([' ', '='])) {
            return;
        }
        let (previous, value) = (self.previous, self.value(before.len()).range);
        let written = self.at(&value);
        let is_last = !self.after(self.skip(value.end, "\\\"' ")).starts_with(is_word_character);
        let is_described = previous.starts_with('-') || !is_expected && !is_near;
        let is_secret = match Look::of(written) {
            _ if written.starts_with('-') || written.trim_end_matches('=').contains('=') => false,
            _ if is_described && name::is_identifier(previous) => false,
            // In an AWS resource name (ARN), the part after `secret:` is only the secret's name.
            _ if previous == "secret" && before.ends_with(':') => false,
            _ if is_listed("-u --tenant --subscription --account --project", previous) => false,
            Look::Random if is_expected => true,
            Look::Random if is_near && self.is_quoted(word) && !name::is_identifier(previous) => {
                true
            }
            Look::Random => self.is_key_by_itself(written),
            look if takes_password => is_last && look > Look::Reference,
            _ if !is_expected && !is_near || self.is_code(&value) => false,
            Look::Scrambled => is_of_both_cases(written) || !written.contains(['-', '.', '/', ':']),
            Look::Mixed => is_of_both_cases(written) && !written.contains(['(', '[', '/', ':']),
            _ => false,
        };
        self.push(0, is_secret.then_some(value));
    }

    fn is_quoted(&self, word: &Range<usize>) -> bool {
        self.before(word.start).ends_with(['"', '\''])
    }

    /// Whether a random-looking word is a key even with no name nearby. Hexadecimal digests and
    /// short or prefixed ids are not keys. Nor is any word if `base64` appears in the first
    /// [`LOOK_AHEAD`] bytes of the text.
    fn is_key_by_itself(&self, random: &str) -> bool {
        let least = if self.command.sets_values { 20 } else { 30 };
        let is_one_piece = random.trim_end_matches('=').chars().all(|c| c.is_ascii_alphanumeric());
        let is_digest = random.chars().all(|c| c.is_ascii_hexdigit());
        let is_decoded = self.after(0).contains("base64");
        random.len() >= least && is_one_piece && !is_digest && !is_decoded
    }

    /// The value at `start`. It ends at its closing quote or, if unquoted, at the end of the shell
    /// word.
    fn value(&self, start: usize) -> ValueSpan {
        let inside = self.skip(start, "\\");
        let ahead = self.after(inside);
        let Some(quote) = ahead.chars().next().filter(|c| "\"'".contains(*c)) else {
            return ValueSpan { range: self.bare_value(start), is_quoted: false };
        };
        let quoted = ahead.get(1..).and_then(|rest| rest.split_once(quote)).map(|(it, _)| it);
        // If a space, `,`, `)` or `;` follows the quote, the quote closes an outer string and does
        // not open a value.
        let range =
            match quoted.filter(|it| !it.starts_with([' ', ',', ')', ';']) && !it.contains('\n')) {
                Some(quoted) => inside + 1..inside + 1 + quoted.trim_end_matches('\\').len(),
                None => self.bare_value(inside + 1),
            };
        ValueSpan { range, is_quoted: true }
    }

    fn bare_value(&self, start: usize) -> Range<usize> {
        let goes_on = |c: char| !c.is_whitespace() && !"\"'`\\;&|)<>".contains(c);
        let written = self.after(start).split(|c| !goes_on(c)).next().unwrap_or_default();
        if self.after(start + written.len()).starts_with(MASK_START) {
            return start..start;
        }
        // A long random value will be masked, so read all of it, even past `LOOK_AHEAD`. The margin
        // of 4 bytes allows for the look-ahead being cut at a character boundary.
        if written.len() >= LOOK_AHEAD - 4 && Look::of(written) == Look::Random {
            return run_of(self.text, start, goes_on);
        }
        // Trim the punctuation that ends a permission rule's pattern or a sentence.
        start..start + written.trim_end_matches(['*', ':', ',', '.', '}', ']']).len()
    }

    /// Records the part of a value that is a secret under this hint. In a cookie header, each
    /// cookie is judged separately.
    fn take(&mut self, hint: Hint, value: Range<usize>) -> bool {
        let written = self.at(&value);
        if hint != Hint::Cookies || !written.trim_end_matches('=').contains('=') {
            return self.push(value.start, judge(hint, written));
        }
        let (mut start, mut any) = (value.start, false);
        for cookie in written.split_inclusive(';') {
            if let Some((name, _)) = cookie.split_once('=') {
                let value = self.bare_value(start + name.len() + 1);
                let is_session = Hint::of(name.trim()) >= Hint::Vague || name.contains("sess");
                let hint = if is_session { Hint::Key } else { Hint::Vague };
                any |= self.push(value.start, judge(hint, self.at(&value)));
            }
            start += cookie.len();
        }
        any
    }

    /// Records a secret, whose range is relative to `offset`, unless it overlaps the previous one.
    fn push(&mut self, offset: usize, secret: Option<Range<usize>>) -> bool {
        let secret = secret.map(|it| offset + it.start..offset + it.end);
        let secret = secret.filter(|it| self.found.last().is_none_or(|last| last.end <= it.start));
        secret.map(|secret| self.found.push(secret)).is_some()
    }
}
