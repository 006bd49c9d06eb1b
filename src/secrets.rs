//! Finding and masking credentials in text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// What stands in place of a secret. No pattern below matches it, so masking twice changes nothing.
pub const MASK: &str = "<secret>";

/// Names under which people keep credentials.
const NAME: &str = "(?i-u:password|passwd|passphrase|secret|token|api[_-]?key|access[_-]?key\
                    |private[_-]?key|secret[_-]?key|_pwd|_pass)";
/// A literal value: not a variable, a wildcard or a pattern, and never a closing quote.
const VALUE: &str = r#"([^\s"'`\\$*(\[{<>&;|)^.][^\s"'`\\*&;|)]{2,}[^\s"'`\\*&;|):])"#;
/// The rest of a command, up to the option that holds the secret.
const ARGUMENTS: &str = "(?: [^|;&]*?)?";
const QUOTE: &str = r#"(?:\\*["'])"#;

static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    // In each pattern, the one group is the secret itself.
    let patterns = [
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=:,\s\\-]*?-----END [A-Z ]*KEY-----)",
        r"(?-u:\b)((?:AKIA|ASIA)[A-Z0-9]{16})",
        r"(?-u:\b)((?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|sbp_)[A-Za-z0-9_]{20,})",
        r"(?-u:\b)((?:dop_v1_|shpat_|gsk_|whsec_|lin_api_|ntn_|dckr_pat_|figd_)[A-Za-z0-9_-]{24,})",
        r"(?-u:\b)((?:sk-|AIza|xox[abeprs]-|xapp-[0-9]|pypi-Ag|ya29\.)[A-Za-z0-9_-]{20,})",
        r"(?-u:\b)(SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
        r"/bot([0-9]{6,}:[A-Za-z0-9_-]{30,})",
        r"(?:[?&](?i-u:key|auth|sig|(?:x-amz-)?signature)|AccountKey)=([A-Za-z0-9%+/=_-]{16,})",
        r"(?-u:\b)([sr]k_(?:live|test)_[A-Za-z0-9]{10,})",
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
        r#"://[^\s/:@"']*:([^\s/@"'\\$*<][^\s/"'\\]*)@"#,
        r"(?:(?i-u:bearer)|(?i-u:authorization: *(?:basic|token))) +([A-Za-z0-9._~+/=-]{12,})",
        &format!(r#"curl [^|;&]*?(?:-u|--user) +{QUOTE}?[^\s:"']+:{VALUE}"#),
        &format!(r"mysql[a-z]* (?:[^|;&]*? )?-p{QUOTE}?{VALUE}"),
        &format!(
            r"(?:sshpass|docker login|podman login|mongo[a-z]*|az login){ARGUMENTS} -p *{QUOTE}?{VALUE}"
        ),
        &format!(r"(?:redis-cli{ARGUMENTS} -a|sqlcmd{ARGUMENTS} -P) +{QUOTE}?{VALUE}"),
        &format!(r"(?:-pass[a-z]* +pass:|(?i-u:config[a-z]* set) +[^ ]*{NAME} +){QUOTE}?{VALUE}"),
        &format!(r"echo +{QUOTE}?{VALUE}{QUOTE}? *\| *(?:sudo -S|[^|;&]*--password-stdin)"),
        &format!(r"(?:-b|--cookie|(?i-u:cookie):) +{QUOTE}?[A-Za-z0-9_.-]+={VALUE}"),
        r"(?i-u:password|identified by) +'([^'$<][^']{2,})'",
        r"https?://([A-Za-z0-9_-]{20,})@",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
        r"[A-Z0-9]_KEY=(?:\\*[\x22'])?([A-Za-z0-9][A-Za-z0-9+/=_-]{11,})",
        &format!(r"{NAME}='([^'$<*][^']{{3,}})'"),
        &format!(r#"{NAME}=\\*"([A-Za-z0-9][^"\\$`]{{3,}})\\*""#),
        &format!("{NAME}={QUOTE}?{VALUE}"),
        &format!("--(?:[a-z]+-)?{NAME} +{QUOTE}?{VALUE}"),
        &format!("(?i-u:api[_-]?key|-token|password): +{VALUE}"),
        &format!(r#"{NAME}{QUOTE} *: *{QUOTE}([^"\\$<]{{8,}}){QUOTE}"#),
    ];
    Regex::new(&patterns.join("|")).ok()
});

static SECRET_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!("{NAME}$")).ok());

/// The byte ranges of `text` that look like credentials.
pub fn find(text: &str) -> Vec<Range<usize>> {
    // Nothing shorter can match, and most names are shorter: they need no regex compiled.
    if text.len() < 8 || (text.len() < 18 && !text.contains([' ', '=', ':'])) {
        return Vec::new();
    }
    let found = SECRET.iter().flat_map(|regex| regex.captures_iter(text));
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.range())).collect()
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let found = find(text);
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for range in found {
        masked.extend([text.get(copied..range.start).unwrap_or_default(), MASK]);
        copied = range.end;
    }
    Cow::Owned(masked + text.get(copied..).unwrap_or_default())
}

/// Masks secrets in every string, and whole values under keys such as `password`.
/// Strings in `names` are identifiers, and stay. Returns how many secrets were masked.
pub fn mask_value(value: &mut Value, names: &[&str]) -> usize {
    match value {
        Value::String(text) if !names.contains(&text.as_str()) => {
            let count = find(text).len();
            if count > 0 {
                *text = mask(text).into_owned();
            }
            count
        }
        Value::Array(items) => items.iter_mut().map(|item| mask_value(item, names)).sum(),
        Value::Object(entries) => entries
            .iter_mut()
            .map(|(key, item)| match item {
                Value::String(text) if is_named_secret(key, text, names) => {
                    MASK.clone_into(text);
                    1
                }
                item => mask_value(item, names),
            })
            .sum(),
        _ => 0,
    }
}

fn is_named_secret(key: &str, text: &str, names: &[&str]) -> bool {
    text.len() >= 4
        && !text.starts_with(['$', '<'])
        && SECRET_KEY.as_ref().is_some_and(|regex| regex.is_match(key))
        && !names.contains(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_and_their_surroundings_kept() {
        for (text, masked) in [
            ("Bash(PGPASSWORD=hunter22 psql:*)", "Bash(PGPASSWORD=<secret> psql:*)"),
            ("Bash(export API_KEY=abcd1234:*)", "Bash(export API_KEY=<secret>:*)"),
            (r#""Bash(TOKEN=\"abcd1234\" x)""#, r#""Bash(TOKEN=\"<secret>\" x)""#),
            ("postgres://app:p@ss@db/main", "postgres://app:<secret>@db/main"),
            ("-H 'Authorization: Bearer abcdef123456'", "-H 'Authorization: Bearer <secret>'"),
            ("key AKIAIOSFODNN7EXAMPLE.", "key <secret>."),
            (r#"{"GH_TOKEN": "abcd1234"}"#, r#"{"GH_TOKEN": "<secret>"}"#),
            ("docker login -u me -p hunter22", "docker login -u me -p <secret>"),
            ("redis-cli -a hunter22 ping", "redis-cli -a <secret> ping"),
            ("echo hunter22 | sudo -S ls", "echo <secret> | sudo -S ls"),
            ("npm config set //r/:_authToken abcd1234", "npm config set //r/:_authToken <secret>"),
            ("STRIPE_KEY=abcd1234abcd npm start", "STRIPE_KEY=<secret> npm start"),
            ("DB_PASS='two words' node a", "DB_PASS='<secret>' node a"),
            (r#"PASSWORD=\"two words\" node a"#, r#"PASSWORD=\"<secret>\" node a"#),
            (
                "https://a.test/?q=1&key=9f8e7d6c5b4a3928&n=2",
                "https://a.test/?q=1&key=<secret>&n=2",
            ),
            ("/bot1234567:abcd1234abcd1234abcd1234abcd1234/send", "/bot<secret>/send"),
            ("stripe listen whsec_abcd1234abcd1234abcd1234", "stripe listen <secret>"),
            ("ALTER USER a PASSWORD 'hunter22'", "ALTER USER a PASSWORD '<secret>'"),
            ("https://abcd1234abcd1234abcd@host/a", "https://<secret>@host/a"),
            ("mysql -u root -phunter22 shop", "mysql -u root -p<secret> shop"),
        ] {
            assert_eq!(mask(text), masked);
            assert!(find(masked).is_empty(), "{masked}");
        }
    }

    #[test]
    fn names_variables_and_patterns_are_not_secrets() {
        for text in [
            "Bash(export TOKEN=$GH_TOKEN)",
            "Bash(PGPASSWORD=* psql:*)",
            "Bash(gh secret:*)",
            "secrets:read",
            r#"TOKEN="$(gh auth token)" make"#,
            r#"["Bash(grep TOKEN=", "Read"]"#,
            "https://example.com/?key=name",
            "docker run -p 8080:80 nginx",
            "SORT_KEY=name git checkout -b fix",
            r"password=\w+",
            "https://example.com:8080/a@b",
            "task-management-for-large-teams",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn values_are_masked_by_their_key_unless_they_are_names() {
        let mut value = serde_json::json!({"token": "helper-1", "in": [{"password": "hunter22"}]});
        assert_eq!(mask_value(&mut value, &["helper-1"]), 1);
        assert_eq!(value, serde_json::json!({"token": "helper-1", "in": [{"password": MASK}]}));
    }
}
