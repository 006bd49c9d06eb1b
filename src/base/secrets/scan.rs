//! Walking through a text once, and pairing each value with the name that it belongs to.

use std::ops::Range;

use super::command::{Command, Takes, hint_of_input};
use super::name::{self, Hint};
use super::value::{Look, is_of_both_cases, is_scheme, judge};
use super::{MASK_START, format, is_listed};

/// How far ahead a closing quote or the next command is looked for, which keeps the walk linear.
const LOOK_AHEAD: usize = 300;

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, ..Scan::default() };
    let mut at = 0;
    while let Some(gap) = text.get(at..).and_then(|rest| rest.find(is_word_character)) {
        let between = text.get(at..at + gap).unwrap_or_default();
        if between.contains(['|', ';', '&']) || between.contains('\n') && !between.contains("\\\n")
        {
            scan.command = Command::default();
        }
        // In JSON or a quoted string, `\n` is a line break and no part of the next word.
        let is_escape = between.ends_with('\\') && scan.after(at + gap).starts_with(['n', 't']);
        let word = run_of(text, at + gap + usize::from(is_escape), is_word_character);
        scan.look_at(&word);
        at = word.end.max(scan.found.last().map_or(0, |last| last.end));
    }
    scan.found
}

/// For a text that is, as a whole, the value of a name.
pub(crate) fn find_under(hint: Hint, text: &str) -> Vec<Range<usize>> {
    let mut scan = Scan { text, ..Scan::default() };
    let trimmed = text.len() - text.trim_start().len()..text.trim_end().len();
    if hint != Hint::None {
        scan.take(hint, trimmed);
    }
    if scan.found.is_empty() { find(text) } else { scan.found }
}

/// The characters from `start` on that all pass a test.
pub(crate) fn run_of(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start..start + rest.find(|c| !belongs(c)).unwrap_or(rest.len())
}

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    /// The word before the current one.
    previous: &'a str,
    command: Command,
    found: Vec<Range<usize>>,
}

/// A value, without the quotes that it may have had.
struct Value {
    range: Range<usize>,
    is_quoted: bool,
}

impl<'a> Scan<'a> {
    fn at(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    fn after(&self, at: usize) -> &'a str {
        self.at(&(at..self.text.floor_char_boundary(at + LOOK_AHEAD)))
    }

    fn before(&self, at: usize) -> &'a str {
        self.at(&(0..at))
    }

    fn skip(&self, at: usize, characters: &str) -> usize {
        run_of(self.text, at, |c| characters.contains(c)).end
    }

    fn look_at(&mut self, word: &Range<usize>) {
        let written = self.at(word);
        if self.after(word.start.saturating_sub(1)).starts_with(MASK_START) {
            // What follows a mask is the rest of a value that has been dealt with.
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

    /// An option that holds a credential because of the program that it is given to.
    fn option(&mut self, written: &str, word: &Range<usize>) -> bool {
        if self.command.is_joined_password(written) && !self.after(word.start + 2).starts_with(' ')
        {
            return self.take(Hint::Password, self.value(word.start + 2).range);
        }
        let Some(takes) = self.command.takes(written) else { return false };
        let value = self.value(self.skip(word.end, " =:")).range;
        match takes {
            _ if self.at(&value).starts_with('-') => false,
            Takes::Value(hint) => self.take(hint, value),
            Takes::Account(hint) => self.account(hint, value),
        }
    }

    fn account(&mut self, hint: Hint, value: Range<usize>) -> bool {
        // A colon that ends the value was taken for punctuation. Samba writes `user%password`.
        let end = value.end + usize::from(self.after(value.end).starts_with(':'));
        let mut account = self.at(&(value.start..end)).to_owned();
        if !account.contains(':') {
            account = account.replacen(['%', ','], ":", 1);
        }
        let secret = account.contains(':').then(|| format::in_account(&account, hint)).flatten();
        self.push(value.start, secret)
    }

    /// Text that `<<<` gives to a command which reads a credential.
    fn here_string(&mut self, word: &Range<usize>) -> bool {
        let before = self.before(word.start).trim_end_matches(['"', '\'', '\\']);
        let Some(command) = before.trim_end_matches(' ').strip_suffix("<<<") else { return false };
        let recent =
            command.get(command.ceil_char_boundary(command.len().saturating_sub(LOOK_AHEAD))..);
        let command =
            recent.and_then(|it| it.rsplit(['|', ';', '&', '\n']).next()).unwrap_or_default();
        self.take(hint_of_input(command), self.value(before.len()).range)
    }

    /// Text that `echo` gives to a command or a file that is for a credential.
    fn piped(&mut self, from: usize) -> bool {
        let mut value = self.value(self.skip(from, " "));
        if is_listed("-n -e -ne %s %s\\n", self.at(&value.range)) {
            value = self.value(self.skip(value.range.end, "\\\"' "));
        }
        let next = self.after(self.skip(value.range.end, "\\\"' ")).strip_prefix(['|', '>']);
        let command = next.and_then(|next| next.split([';', '&', '\n']).next());
        command.is_some_and(|command| self.take(hint_of_input(command), value.range))
    }

    /// `name=value`, `"name": "value"`, `--name value`, `<name>value` and the like.
    fn named(&mut self, word: &Range<usize>) -> bool {
        let (name, before) = (self.at(word), self.before(word.start));
        // A variable is read there and not set, and a name can be a part of a path or an ARN.
        let is_read = before.ends_with('$')
            || before.ends_with("${") && !self.after(word.end).starts_with(':');
        let is_in_path = before.ends_with('/') && !before.ends_with(" /")
            || before.ends_with(':') && !self.previous.contains(char::is_alphabetic);
        let is_sql = is_listed("by", name) && is_listed("identified", self.previous);
        let is_value =
            name.get(name.len().saturating_sub(5)..).is_some_and(|it| is_listed("value", it));
        let hint = match () {
            () if is_sql => Hint::Password,
            () if name == "key" && before.ends_with(['?', '&']) => Hint::Token,
            // As in `name: DB_PASSWORD` and then `value: …`.
            () if is_value => Hint::of(name).max(Hint::of(self.previous)),
            () => Hint::of(name),
        };
        if hint == Hint::None || is_read {
            return false;
        }
        let closed = self.skip(word.end, "\\\"']");
        let mut sign = self.skip(closed, " \t");
        if self.after(sign).starts_with("\\\n") {
            sign = self.skip(sign + 2, " \t");
        }
        let rest = self.after(sign);
        let signs = ["=>", ":=", ":-", "=", ":", ",", ">", "is "];
        let written = signs.into_iter().find(|it| rest.starts_with(it)).unwrap_or("");
        let start = self.skip(sign + written.len(), " \t");
        // SQL Server marks a Unicode string with N.
        let value = self.value(start + usize::from(self.after(start).starts_with("N'")));
        let is_spaced = start > closed + written.len();
        // Code and prose put other things after these names too, so the value has more to prove.
        let least = match written {
            _ if rest.starts_with("==") || rest.starts_with("::") => return false,
            "=" if sign == closed && is_spaced => return false,
            "," if closed > word.end
                && value.is_quoted
                && name.contains(['-', '_'])
                && hint >= Hint::Key =>
            {
                Look::Words
            }
            "," if closed > word.end && value.is_quoted => Look::Mixed,
            ">" if before.ends_with('<') => Look::Words,
            "," | ">" => return false,
            "" | "is " if !is_spaced && written.is_empty() || is_in_path => return false,
            "" if self.at(&value.range).starts_with('-') => return false,
            "" if self.command.sets_values && (value.is_quoted || hint >= Hint::Key) => Look::Words,
            "" if closed > word.end => return false,
            "" if name.starts_with('-') || is_sql || self.command.is_sql && value.is_quoted => {
                Look::Words
            }
            "" | "is " if hint < Hint::Key || is_listed("pass pin", name) => Look::Scrambled,
            "" | "is " => Look::Mixed,
            ":" if is_in_path => Look::Random,
            _ if value.is_quoted || written == "=" && !is_spaced => Look::Words,
            _ if hint >= Hint::Key && self.ends_setting(&value.range) => Look::Words,
            _ => Look::Mixed,
        };
        if hint == Hint::Cookies && self.at(&value.range).trim_end_matches('=').contains('=') {
            let line = run_of(self.after(value.range.start), 0, |c| !"\"'\\\n".contains(c));
            return self.take(hint, value.range.start..value.range.start + line.end);
        }
        let is_code = !value.is_quoted && self.is_code(&value.range);
        let value = self.after_scheme(name, value.range);
        let last_word = self.at(&value).rsplit(' ').next().unwrap_or_default();
        let is_enough = least == Look::Words || Look::of(last_word) >= least;
        !is_code && is_enough && self.take(hint, value)
    }

    /// In `Authorization: ApiKey abc`, the credential is the second word, whatever the first is.
    fn after_scheme(&self, name: &str, value: Range<usize>) -> Range<usize> {
        let first = run_of(self.text, value.start, |c| c.is_ascii_alphabetic() || c == '-');
        let is_header = name.to_lowercase().ends_with("authorization");
        let has_scheme = is_scheme(self.at(&first)) || is_header && (1..24).contains(&first.len());
        match self.after(first.end).starts_with(' ') && has_scheme {
            true => self.value(first.end + 1).range,
            false => value,
        }
    }

    /// Whether nothing follows the value on its line, as in a YAML or INI file.
    fn ends_setting(&self, value: &Range<usize>) -> bool {
        let rest = self.after(value.end);
        (rest.is_empty() || rest.starts_with(['\n', '\r', '"', '\'', '\\']))
            && !self.at(value).contains(['_', '.'])
    }

    /// Whether an unquoted value is a call, an index or another variable.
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

    /// A word that has no name of its own.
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
            // The last part of an ARN names a secret.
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

    /// Digests are hexadecimal, and ids are shorter or have a prefix that tells their kind.
    fn is_key_by_itself(&self, random: &str) -> bool {
        let least = if self.command.sets_values { 20 } else { 30 };
        let is_one_piece = random.trim_end_matches('=').chars().all(|c| c.is_ascii_alphanumeric());
        let is_digest = random.chars().all(|c| c.is_ascii_hexdigit());
        let is_decoded = self.after(0).contains("base64");
        random.len() >= least && is_one_piece && !is_digest && !is_decoded
    }

    /// The value that starts here: up to its closing quote, or else as far as a word goes.
    fn value(&self, start: usize) -> Value {
        let inside = self.skip(start, "\\");
        let ahead = self.after(inside);
        let Some(quote) = ahead.chars().next().filter(|c| "\"'".contains(*c)) else {
            return Value { range: self.bare_value(start), is_quoted: false };
        };
        let quoted = ahead.get(1..).and_then(|rest| rest.split_once(quote)).map(|(it, _)| it);
        // A quote before a space or a comma closes some outer string, and opens none.
        let range =
            match quoted.filter(|it| !it.starts_with([' ', ',', ')', ';']) && !it.contains('\n')) {
                Some(quoted) => inside + 1..inside + 1 + quoted.trim_end_matches('\\').len(),
                None => self.bare_value(inside + 1),
            };
        Value { range, is_quoted: true }
    }

    fn bare_value(&self, start: usize) -> Range<usize> {
        let goes_on = |c: char| !c.is_whitespace() && !"\"'`\\;&|)<>".contains(c);
        let written = self.after(start).split(|c| !goes_on(c)).next().unwrap_or_default();
        if self.after(start + written.len()).starts_with(MASK_START) {
            return start..start;
        }
        // Only a value that is about to be masked is followed past the usual distance.
        if written.len() >= LOOK_AHEAD - 4 && Look::of(written) == Look::Random {
            return run_of(self.text, start, goes_on);
        }
        // These end a rule's pattern or a sentence.
        start..start + written.trim_end_matches(['*', ':', ',', '.', '}', ']']).len()
    }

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

    fn push(&mut self, offset: usize, secret: Option<Range<usize>>) -> bool {
        let secret = secret.map(|it| offset + it.start..offset + it.end);
        let secret = secret.filter(|it| self.found.last().is_none_or(|last| last.end <= it.start));
        secret.map(|secret| self.found.push(secret)).is_some()
    }
}
