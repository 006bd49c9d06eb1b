//! Credentials that are recognisable by their format alone, such as JWTs and private keys.

use std::ops::Range;

use super::is_listed;
use super::name::Hint;
use super::scan::run_of;
use super::value::{Look, is_of_both_cases, judge};

/// The prefixes of well-known services' keys. At least 16 more characters must follow.
const PREFIXES: &str = "AKIA ASIA AIza ya29. GOCSPX- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
                        glrt- gldt- glptt- glsa_ glc_ npm_ pypi-Ag hf_ sbp_ dop_v1_ doo_v1_ shpat_ \
                        shpss_ shpca_ gsk_ whsec_ lin_api_ ntn_ dckr_pat_ figd_ sk- sk_ rk_live_ \
                        rk_test_ xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- SG. hvs. hvb. dapi \
                        dp.st. dp.pt. PMAK- NRAK- ATATT ATBB sq0atp- sq0csp- xai- pplx- r8_ tvly- \
                        nvapi- tskey- rubygems_ pul- sntrys_ sntryu_ xkeysib- AGE-SECRET-KEY-";
/// Words that mark an unlisted service's key when they occur in its prefix, as in `acme_live_…`.
const PREFIX_WORDS: &str = "sk pat key tok token secret api apikey live";

/// The credential that starts with the word at `word`, or that is in a URL which starts there.
pub(super) fn find(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let (whole, rest) = (text.get(word.clone())?, text.get(word.end..)?);
    if whole == "-----BEGIN" {
        return private_key(text, word.start);
    }
    if rest.starts_with("://") {
        return in_url(text, word.end + "://".len());
    }
    // Go's database drivers write `user:password@tcp(host)`.
    if rest.starts_with(':') {
        let ahead = rest.get(1..rest.floor_char_boundary(80)).unwrap_or_default();
        if let Some((password, _)) =
            ahead.split_once("@tcp(").filter(|it| !it.0.contains([' ', '=']))
        {
            return judge(Hint::Password, password).map(|it| word.end + 1..word.end + 1 + it.end);
        }
    }
    // A Telegram bot's token is its number, a colon and its key.
    let number = whole.trim_start_matches("bot");
    if rest.starts_with(":AA") && number.len() >= 6 && number.bytes().all(|it| it.is_ascii_digit())
    {
        let key = run_of(text, word.end + 1, is_key_character);
        return (key.len() >= 30).then(|| word.end - number.len()..key.end);
    }
    let key = whole.trim_end_matches('.');
    (key.len() >= 18 && (is_jwt(key) || has_known_prefix(key) || has_credential_prefix(key)))
        .then(|| word.start..word.start + key.len())
}

fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

fn is_jwt(key: &str) -> bool {
    key.starts_with("eyJ") && key.matches('.').count() >= 2
}

fn has_known_prefix(key: &str) -> bool {
    let mut tails = PREFIXES.split_ascii_whitespace().filter_map(|it| key.strip_prefix(it));
    tails.any(|tail| {
        let is_one_run = tail.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let look = Look::of(tail);
        tail.len() >= 16 && (look >= Look::Mixed || look == Look::Words && is_one_run)
    })
}

/// Whether a word is a key made of a short prefix and a random tail. Ids have that form too, so the
/// prefix must have one of [`PREFIX_WORDS`], or the tail must be longer than an id's. A prefix that
/// starts with `pk` marks a publishable key, which is not secret.
fn has_credential_prefix(key: &str) -> bool {
    let Some((prefix, tail)) = key.rsplit_once(['_', '-']) else { return false };
    let mut words = prefix.split(['_', '-']);
    let is_prefix = prefix.len() <= 16
        && prefix.starts_with(char::is_alphabetic)
        && !prefix.contains(|c: char| c == '.' || c.is_uppercase());
    is_prefix
        && !prefix.starts_with("pk")
        && Look::of(tail) == Look::Random
        && match words.any(|word| is_listed(PREFIX_WORDS, word)) {
            true => tail.len() >= 24 || is_of_both_cases(tail),
            false => tail.len() >= 32 && is_of_both_cases(tail) && key.contains('_'),
        }
}

/// The PEM private key at `start`, up to the end of its `-----END` line. If that line is missing,
/// the key extends as far as the characters that a key can contain.
fn private_key(text: &str, start: usize) -> Option<Range<usize>> {
    let label = run_of(text, start + "-----BEGIN".len(), |c| c.is_ascii_uppercase() || c == ' ');
    text.get(label.clone()).filter(|label| label.contains("PRIVATE KEY"))?;
    let body = run_of(text, label.end, |c| {
        c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "+/=:,\\-".contains(c)
    });
    let written = text.get(body.clone())?;
    let end = written.split_once("-----END").and_then(|(key, last_line)| {
        Some(key.len() + "-----END".len() + last_line.find("-----")? + "-----".len())
    });
    // A header with no key after it is not a secret. People often search for one with `grep`.
    let has_key = written.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 12);
    has_key.then(|| start..body.start + end.unwrap_or(written.trim_end_matches('\\').len()))
}

/// Finds a password or token before a URL's host, or a key in the path of a webhook or an API.
fn in_url(text: &str, start: usize) -> Option<Range<usize>> {
    let goes_on = |c: char| !c.is_whitespace() && !"\"'`\\<>".contains(c);
    let authority = run_of(text, start, |c| goes_on(c) && c != '/');
    let written = text.get(authority.clone())?;
    if let Some((account, _)) = written.rsplit_once('@') {
        return in_account(account, Hint::Password).map(|it| start + it.start..start + it.end);
    }
    let path = run_of(text, authority.end, |c| goes_on(c) && !"?#):*".contains(c));
    let (url, segments) = (text.get(start..path.end)?, text.get(path.clone())?);
    let follows_version =
        matches!(segments.split('/').collect::<Vec<_>>()[..], ["", "v1" | "v2" | "v3", _]);
    let is_named = segments.split('/').any(|segment| is_listed("key token", segment));
    (url.contains("hook") || follows_version || is_named).then_some(())?;
    let mut keys = segments.split('/').filter(|segment| Look::of(segment) == Look::Random);
    let first = keys.next()?;
    let last = keys.next_back().unwrap_or(first);
    Some(path.start + segments.find(first)?..path.start + segments.rfind(last)? + last.len())
}

/// The secret part of `user:password`. Some services take a key in the place of the user.
pub(super) fn in_account(account: &str, hint: Hint) -> Option<Range<usize>> {
    let (user, password) = account.split_once(':').unwrap_or((account, ""));
    let user_hint = if account.ends_with(':') || account.len() >= 20 && password.is_empty() {
        Hint::Token
    } else {
        Hint::Vague
    };
    let in_password = judge(hint, password).map(|it| user.len() + 1 + it.start..account.len());
    match (judge(user_hint, user), in_password) {
        (Some(_), Some(_)) => Some(0..account.len()),
        (in_user, in_password) => in_password.or(in_user),
    }
}
