//! Classifies values by how much they look like credentials.

use std::ops::Range;

use super::is_listed;
use super::name::Hint;
use crate::base::Timestamp;

/// How much a value looks like a credential, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Look {
    /// A variable, path, pattern or placeholder, which is never a secret itself.
    Reference,
    /// Ordinary words, such as `USDC`, `prod/database` or `two words`.
    Words,
    /// Letters with digits, such as `hunter22`.
    Mixed,
    /// Letters interleaved with digits or symbols, such as `Tr0ub4dor` or `open!sesame`.
    Scrambled,
    /// Long and machine-generated.
    Random,
}

const KEYWORDS: &str = "true false null none nil undefined yes no on off empty required optional auto \
                        string str text varchar bool boolean int integer number any redacted masked \
                        hidden todo tbd password secret token stdin prompt include omit same-origin !secret !vault \
                        enabled disabled bearer basic";
const PLACEHOLDER_WORDS: &str = "your replace replaceme placeholder redacted insert here";
const REFERENCE_STARTS: [&str; 12] = [
    "/",
    "./",
    "../",
    "~/",
    "@",
    "env:",
    "file:",
    "arn:",
    "process.env",
    "os.env",
    "secrets.",
    "var.",
];
const FILE_ENDINGS: &str = "json yaml yml toml txt pem key crt pub p12 pfx jks env conf cfg ini xml md \
                            sh py js ts tsx rs go rb java log csv gpg asc enc db sql html png jpg pdf \
                            gz zip";
const SCHEMES: &str =
    "bearer basic token apikey api-key key bot digest ntlm negotiate oauth ssws jwt";

impl Look {
    pub(super) fn of(value: &str) -> Self {
        // Only the start is classified, which keeps long values cheap.
        let value = value.get(..value.floor_char_boundary(256)).unwrap_or(value);
        if is_placeholder(value) {
            return Self::Reference;
        }
        let is_path = REFERENCE_STARTS.iter().any(|start| value.starts_with(start))
            || value.get(1..3) == Some(":\\");
        if is_random(value) && !(is_path && value.contains(['.', '-', '_', ':', '\\'])) {
            return Self::Random;
        }
        let parts = || value.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
        let is_address = value.split_once('@').is_some_and(|(_, host)| is_host(host));
        let has_symbol = value.contains(['!', '@', '#', '%', '^', '&', '+', '?', '~', '$', '*']);
        let is_mixed = |part: &str| {
            let digits = part.chars().filter(char::is_ascii_digit).count();
            // One digit is enough in `hunter2`, but not in a part of a name like `oauth2-client`.
            let needs_one = part.len() == value.len() || part.len() >= 12 || is_of_both_cases(part);
            let least = if needs_one { 1 } else { 3 };
            part.len() >= 6 && digits >= least && (digits < part.len() || part == value)
        };
        let is_plain_path = is_path && (value.starts_with(['/', '.', '~']) || !has_symbol);
        match () {
            () if is_plain_path && !value.ends_with('=') => Self::Reference,
            () if value.contains(' ') || is_address => Self::Words,
            () if has_symbol && value.len() >= 6 && value.contains(char::is_alphabetic) => {
                Self::Scrambled
            }
            () if value.contains('/') && value.starts_with(char::is_lowercase) => Self::Words,
            () if parts().any(|part| part.len() >= 6 && digit_changes(part) >= 3) => {
                Self::Scrambled
            }
            () if parts().any(is_mixed) => Self::Mixed,
            () => Self::Words,
        }
    }
}

/// The part of a value that is a credential, if any. A stronger hint accepts plainer values.
pub(super) fn judge(hint: Hint, value: &str) -> Option<Range<usize>> {
    let (hint, start) = match value.split_once(' ') {
        Some((scheme, _)) if is_scheme(scheme) => (hint.max(Hint::Token), scheme.len() + 1),
        // OpenSSL takes a literal password as `pass:secret`.
        _ if value.starts_with("pass:") => (Hint::Password, "pass:".len()),
        // An anchored pattern such as `^(a|b)$` is a secret if one of its alternatives is.
        _ if value.starts_with('^') && value.ends_with('$') => {
            let literal = value.get(1..value.len() - 1)?;
            let mut choices = literal.trim_start_matches("(?:").split(['(', '|', ')']);
            let is_literal = |it: &str| !it.contains(['[', '{', '\\', '*', '+', '?', '^']);
            let has_secret = choices.any(|it| is_literal(it) && judge(hint, it).is_some());
            return has_secret.then(|| 1..value.len() - 1);
        }
        // A setting such as `apiKeyHelper` holds a command that prints the key.
        Some(("echo", _)) => (hint, "echo ".len()),
        _ => (hint, 0),
    };
    let secret = value.get(start..)?;
    let (look, length) = (Look::of(secret), secret.len());
    let is_secret = match hint {
        Hint::None => false,
        Hint::Setting => look == Look::Random && length >= 20 && is_of_both_cases(secret),
        Hint::Vague => look == Look::Random,
        Hint::Token | Hint::Cookies => look >= Look::Mixed && length >= 8,
        Hint::Key => look >= Look::Mixed || look == Look::Words && length >= 8,
        Hint::Password => look >= Look::Words && length >= 3,
    };
    is_secret.then_some(start..value.len())
}

/// Whether an `Authorization` header can start with this word.
pub(super) fn is_scheme(word: &str) -> bool {
    is_listed(SCHEMES, word)
}

pub(super) fn is_of_both_cases(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_lowercase())
        && value.contains(|c: char| c.is_ascii_uppercase())
}

/// Whether a value is a variable, pattern, keyword, file name or other text that is never a secret.
fn is_placeholder(value: &str) -> bool {
    let mut parts = value.split(['-', '_']);
    // A leading `$` usually marks a variable, but passwords and their hashes can start with `$`
    // too. Symbols, or digits among the letters, suggest one of those.
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_odd =
            name.contains(['!', '@', '#', '%', '^']) || !name.is_empty() && digit_changes(name) > 1;
        !is_odd || !name.contains(char::is_lowercase) || name.contains('_')
    });
    let is_variable_name = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
        && Hint::of(value) > Hint::Vague;
    let is_blanked = ["...", "…", "***", "xxxx", "XXXX"].iter().any(|gap| value.contains(gap));
    let is_pattern =
        value.starts_with(['^', '\\', '[', '*']) && value.contains(['*', '+', '{', ']']);
    let is_ethereum_address = value.len() == 42 && value.starts_with("0x");
    value.is_empty()
        || is_variable
        || is_variable_name
        || is_blanked
        || is_pattern
        || is_ethereum_address
        || value.parse::<Timestamp>().is_ok()
        || value.starts_with(['<', '{', '`', '(', '['])
        || value.starts_with("\\$")
        || value.starts_with('%') && value.ends_with(['%', 's'])
        || value.starts_with(".*")
        || ["${", "$(", "{{", "://", super::MASK_START].iter().any(|mark| value.contains(mark))
        || value.ends_with(['_', '-']) && value.len() < 14
        || is_listed(KEYWORDS, value)
        || value.rsplit_once('.').is_some_and(|(_, ending)| is_listed(FILE_ENDINGS, ending))
        || !value.contains(' ') && parts.any(|part| is_listed(PLACEHOLDER_WORDS, part))
}

fn is_host(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, top)| {
        (2..=7).contains(&top.len()) && top.chars().all(|c| c.is_ascii_lowercase())
    })
}

/// Whether the value looks machine-generated. It must be a UUID, or be long and either switch often
/// between lower case, upper case and digits, or be mostly unpronounceable.
fn is_random(value: &str) -> bool {
    if value.len() < 16 || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let is_uuid = value.len() == 36 && value.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    // Parts that are only digits, as in a date, are ignored.
    let parts = value.split(|c: char| !c.is_ascii_alphanumeric());
    let (mut length, mut changes, mut in_words) = (0, 0, 0);
    for part in parts.filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit())) {
        let part = part.as_bytes();
        let continues = |a: &u8, b: &u8| {
            a.is_ascii_digit() == b.is_ascii_digit()
                && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        };
        length += part.len();
        changes += part.chunk_by(continues).count() - 1;
        in_words +=
            part.chunk_by(continues).filter(|it| is_word(it)).map(<[u8]>::len).sum::<usize>();
    }
    is_uuid
        || length >= 14 && (changes * 4 >= length || changes > 1 && in_words * 2 < length)
        || length >= 20 && in_words * 4 < length
}

/// Whether the letters can be pronounced.
fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouyAEIOUY".contains(letter);
    let capitals = letters.iter().filter(|letter| letter.is_ascii_uppercase()).count();
    letters.len() >= 3
        && (capitals <= 1 || capitals == letters.len() || letters.len() >= capitals + 4)
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 5 >= letters.len()
        && letters.split(is_vowel).all(|consonants| consonants.len() < 5)
}

/// How often a non-empty text switches between digits and other characters.
fn digit_changes(part: &str) -> usize {
    part.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count() - 1
}
