//! Judges from the name of a header, variable, option or argument whether its value is a
//! credential.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::is_listed;
use crate::base::text::{shorten, words};

/// How strongly a name suggests that its value is a credential, from weakest to strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hint {
    #[default]
    None,
    /// An environment variable or a custom header, which is where credentials are often put.
    Setting,
    /// A name such as `key` or `session`, which often means something else.
    Vague,
    /// `token` or `secret`, which can also be a coin's symbol or the name of a secret.
    Token,
    /// A cookie header, which holds names and values of its own.
    Cookies,
    /// `api_key` or `client_secret`.
    Key,
    Password,
}

const PASSWORD_ENDINGS: [&str; 7] =
    ["password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw"];
const PASSWORDS: &str = "psk pin pword masterauth";
const NOT_PASSWORDS: &str = "bypass compass surpass oldpwd askpass multipass overpass";
const KEYS: &str = "authorization bearer apikey apitoken authtoken accesstoken accesskey secretkey \
                    privatekey clientsecret authkey appkey appsecret masterkey mnemonic";
const TOKENS: &str = "credential credentials creds cred auth pat jwt oauth otp totp";
const VAGUE: &str = "key keys secrets tokens sig signature session sessionid sid sessid salt pepper \
                     seed hmac dsn webhook license licence code login appid encrypt community";

/// Words that raise a following `key`, `token` or `secret` to [`Hint::Key`], as in `api_key`. The
/// exception is `client_token`.
const CERTAIN: &str = "api access secret private priv auth client app master admin account signing \
                       encryption license licence subscription service bearer refresh session jwt \
                       bot personal consumer shared webhook deploy root write functions";
/// Words that make a following `key`, `token` or `secret` harmless, as in `page_token`.
const HARMLESS: &str = "page next prev previous pagination continuation continue cursor sync starting \
                        resume max min num total input output idempotency idempotence request sort \
                        partition primary foreign range hash cache row object s3 \
                        publishable site host issue project lookup group dedup unique translation \
                        existing pull progress cancellation eos bos pad unk stop use has no skip show \
                        require allow enable ask prompt status error exit country source commit file recv";
/// Words that show that the value only describes a credential, as in `token_file`.
const DESCRIPTIONS: &str = "name names file files path dir folder url uri endpoint host port type kind \
                            count limit length len size min max ttl expiry expires expiration timeout \
                            lifetime age arn ref env var variable header field policy stdin fd prompt \
                            command cmd provider method mode format prefix version user \
                            username label title symbol address amount usage budget algorithm alg \
                            encoding store manager required enabled authentication scheme source \
                            location region domain issuer audience scope scopes hint fingerprint \
                            sock reset rate encryption strategy backend alias vault ring pair spec";
/// Words in the names of values that look random but are public, as in `COMMIT_SHA`.
const IDENTIFIERS: &str = "id ids sha sha1 sha256 sha512 hash digest checksum commit rev ref uuid guid \
                           public pub publishable site version etag trace nonce integrity address \
                           cursor page next continuation idempotency fingerprint";

impl Hint {
    pub(super) fn of(name: &str) -> Self {
        // This runs on nearly every word of a text, so reject most of them quickly.
        let is_custom_header = name.starts_with("x-") || name.starts_with("X-");
        if !is_variable(name) && !is_custom_header && !has_stem(name) {
            return Self::None;
        }
        let words = words(&shorten(name, 120));
        let Some((at, hint)) = (0..words.len())
            .map(|at| (at, Self::of_word(&words, at)))
            .filter(|(_, hint)| *hint != Self::None)
            .max_by_key(|(_, hint)| *hint)
        else {
            let is_setting = is_variable(name) || is_custom_header;
            let is_public = words.iter().any(|word| is_listed(IDENTIFIERS, word));
            return if is_setting && !is_public { Self::Setting } else { Self::None };
        };
        let mut later = words.iter().skip(at + 1);
        let is_last = at + 1 == words.len();
        match hint {
            _ if has(&words, at + 1, "helper") => Self::Vague,
            Self::Vague | Self::Token if words.iter().any(|it| is_listed("public pub", it)) => {
                Self::None
            }
            _ if later.clone().any(|word| is_listed(DESCRIPTIONS, word))
                && !ends_in_key(&words) =>
            {
                Self::None
            }
            // Vault's `secret_id` is itself a secret, but AWS's is only a name.
            _ if later.any(|word| is_listed("id ids", word)) => {
                if has(&words, at, "secret") {
                    Self::Vague
                } else {
                    Self::None
                }
            }
            Self::Token if is_variable(name) && is_last => Self::Key,
            Self::Vague if (is_variable(name) || is_custom_header) && has(&words, at, "key") => {
                Self::Key
            }
            Self::Vague if !is_last && !is_variable(name) => Self::None,
            hint => hint,
        }
    }

    /// The hint from the word at index `at` of a name, given its neighbours.
    fn of_word(words: &[String], at: usize) -> Self {
        let Some(word) = words.get(at).map(|word| word.trim_end_matches(char::is_numeric)) else {
            return Self::None;
        };
        let before = |list| at.checked_sub(1).is_some_and(|at| has(words, at, list));
        let is_password = is_listed(PASSWORDS, word)
            || word == "passwords"
            || PASSWORD_ENDINGS.iter().any(|end| word.ends_with(end))
                && !is_listed(NOT_PASSWORDS, word);
        let is_token = word.ends_with("token") || word.ends_with("secret");
        match () {
            () if is_password && before("no use has skip show require allow ask prompt") => {
                Self::None
            }
            // Before another word, as in `pass_count` or `pin_version`, these are often verbs.
            () if is_password && is_listed("pass pin", word) && at + 1 < words.len() => Self::Token,
            () if is_password => Self::Password,
            () if is_listed("cookie cookies", word) => Self::Cookies,
            () if is_listed(KEYS, word) => Self::Key,
            () if before(HARMLESS) && (is_token || is_listed("key keys tokens code", word)) => {
                Self::None
            }
            () if word == "secret" && has(words, at + 1, "string value") => Self::Key,
            () if is_listed("nexttoken pagetoken skiptoken", word) => Self::None,
            // In AWS, a "client token" is an idempotency key and is not secret.
            () if word == "token" && before("client") => Self::None,
            () if (is_token || word == "key") && before(CERTAIN) => Self::Key,
            () if is_token || is_listed(TOKENS, word) => Self::Token,
            () if word == "code" && at > 0 && !before("auth access device recovery") => Self::None,
            () if is_listed(VAGUE, word) || word.ends_with("sessid") => Self::Vague,
            () if word.ends_with("key")
                && !is_listed("pubkey publickey sitekey hostkey signingkey", word) =>
            {
                Self::Vague
            }
            () => Self::None,
        }
    }
}

/// Whether any word of the name suggests a public value, such as an id, a digest or a file name.
pub(super) fn is_identifier(name: &str) -> bool {
    words(name).iter().any(|word| is_listed(IDENTIFIERS, word) || is_listed(DESCRIPTIONS, word))
}

/// Whether the name contains any word that could give a hint. This is only a fast filter: if the
/// matcher cannot be built, every name passes and is examined in full.
fn has_stem(name: &str) -> bool {
    static STEMS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let stems = [PASSWORDS, KEYS, TOKENS, VAGUE, "token secret cookie"].into_iter();
        let stems = stems.flat_map(str::split_ascii_whitespace).chain(PASSWORD_ENDINGS);
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        builder.build(stems).ok()
    });
    STEMS.as_ref().is_none_or(|stems| stems.is_match(name))
}

fn ends_in_key(words: &[String]) -> bool {
    Hint::of_word(words, words.len().saturating_sub(1)) >= Hint::Token
}

fn has(words: &[String], at: usize, list: &str) -> bool {
    words.get(at).is_some_and(|word| is_listed(list, word))
}

fn is_variable(name: &str) -> bool {
    name.len() > 2
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}
