use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolgate::base::secrets::{self, MASK, find, mask, mask_json};

#[test]
fn credentials_are_masked_and_their_surroundings_kept() {
    for (text, secret) in [
        ("Bash(PGPASSWORD=§ psql:*)", "hunter22"),
        ("Bash(export API_KEY=§:*)", "abcd1234"),
        (r#""Bash(TOKEN=\"§\" x)""#, "abcd1234"),
        ("postgres://app:§@db/main", "p@ss"),
        ("-H 'Authorization: Bearer §'", "abcdef123456"),
        (r#"-H "Authorization: Custom §" x"#, "abcdef123456"),
        (r#"-H "Cookie: a=bbbb; session=§" x"#, "abcdef123456"),
        ("key §.", "AKIAIOSFODNN7EXAMPLE"),
        (r#"{"GH_TOKEN": "§"}"#, "abcd1234"),
        ("docker login -u me -p §", "swordfish"),
        ("redis-cli -a § ping", "hunter22"),
        (r#"docker login "-p" §"#, "swordfish"),
        (r#"é curl '-u' me:§ x"#, "hunter22"),
        (r#""Bash(foo \"--password\" § *)""#, "swordfish"),
        ("`cur''l -''u me:§` é", "hunter2''2"),
        (r#"foo --passwor""d §"#, "swordfis''h"),
        ("echo § | sudo -S ls", "hunter22"),
        ("npm config set //r/:_authToken §", "abcd1234"),
        ("STRIPE_KEY=§ npm start", "abcd1234abcd"),
        ("DB_PASS='§' node a", "two words"),
        ("DB_PASS='§' node a", "$tr0ng!Pass"),
        (r#"PASSWORD=\"§\" node a"#, "two words"),
        ("https://a.test/?q=1&key=§&n=2", "9f8e7d6c5b4a3928"),
        ("/bot§/send", "1234567:AAcd1234abcd1234abcd1234abcd1234"),
        ("stripe listen §", "whsec_abcd1234abcd1234abcd1234"),
        ("ALTER USER a PASSWORD '§'", "hunter22"),
        ("https://§@host/a", "abcd1234abcd1234abcd"),
        ("curl -u §: https://a.test", "abcd1234"),
        ("mysql -u root -p§ shop", "hunter22"),
        ("sshpass -p § ssh -p 2222 host", "hunter22"),
        ("a § b", "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg\n-----END PRIVATE KEY-----"),
    ] {
        assert_eq!(mask(&text.replace('§', secret)), text.replace('§', MASK));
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
    for ordinary in [
        json!({"token": "USDC", "secret": "prod/database"}),
        json!({"deny": ["Read(/secret/**)", "Edit(/secret/**)"]}),
    ] {
        assert_eq!(mask_json("", &ordinary), ordinary);
    }
}

#[test]
fn keywords_are_recognised_in_any_letter_case() {
    for (text, masked) in [
        ("CREATE USER a IDENTIFIED BY 'swordfish'", "CREATE USER a IDENTIFIED BY '<secret>'"),
        ("X-Token: Bearer abcdef123456", "X-Token: Bearer <secret>"),
        ("PASSWORD=None", "PASSWORD=None"),
        ("API_KEY=YOUR_API_KEY_1", "API_KEY=YOUR_API_KEY_1"),
    ] {
        assert_eq!(mask(text), masked);
    }
}

#[test]
fn a_named_value_is_masked_in_any_form() {
    for (name, value) in [
        ("password", json!("$ummer2024Rain")),
        ("password", json!("/k9Xw2+pQz7Lm=")),
        ("password", json!("^(hunter2Blue|Winter2024x)$")),
        ("passwords[]", json!("swordfish")),
        ("api_key", json!(918_273_645_501_u64)),
        ("apiKeyHelper", json!("echo 7f3a9c1e5b2d4806")),
        ("CUSTOM_HEADERS", json!("X-Key: Zq8vN30xLp9cRb")),
    ] {
        let masked = mask_json(name, &value);
        assert!(
            masked.as_str().is_some_and(|it| it.trim_end_matches('$').ends_with(MASK)),
            "{masked}"
        );
        let in_file =
            secrets::rewrite_text(&json!({name: value}).to_string(), &mut secrets::with_masks);
        assert_eq!(in_file, json!({name: masked}).to_string());
    }
}

#[test]
fn every_secret_that_is_a_key_of_one_object_is_masked() {
    let keys = json!({"whsec_abcd1234abcd1234abcd1234": 1, "whsec_efgh5678efgh5678efgh5678": 2});
    let masked = mask_json("", &keys);
    assert_eq!(masked, json!({"<secret>": 1, "<secret> 1": 2}));
    assert_eq!(mask_json("", &masked), masked);
}

#[test]
fn a_settings_file_keeps_all_of_its_text_but_its_secrets() {
    for (text, secret) in [
        (r#"{"env": {"MAPS_KEY": "§", "TZ": "Europe/Oslo"}}"#, "abc12345"),
        ("\u{feff}[\"Bash(PGPASSWORD=\\\"§\\\" psql:*)\"]", "hunter22"),
        ("{ // password=§\r\n}", "hunter22"),
        (r#"{"args": ["--password", "§", "db"]}"#, "swordfish"),
        (r#"{"a": "C:\x", "GH_TOKEN": "§"}"#, "abcd1234"),
    ] {
        let masked = secrets::rewrite_text(&text.replace('§', secret), &mut secrets::with_masks);
        assert_eq!(masked, text.replace('§', MASK));
    }
}

/// Whether `masked` still holds eight consecutive characters of the secret, or all of a shorter
/// secret. Runs that also occur outside the secret in `original` do not count.
fn leaks(secret: &str, original: &Value, masked: &Value) -> bool {
    let as_json = |text: &str| json!(text).to_string().trim_matches('"').to_owned();
    let (elsewhere, masked) =
        (original.to_string().replace(&as_json(secret), ""), masked.to_string());
    let letters: Vec<char> = secret.chars().collect();
    let mut runs = letters.windows(letters.len().min(8)).map(|it| as_json(&String::from_iter(it)));
    runs.any(|run| masked.contains(&run) && !elsewhere.contains(&run))
}

/// A model wrote and labelled these lines without seeing the detector. Every credential is made up.
/// The lines that the detector gets wrong stay in, and `docs/secrets.md` gives their number.
#[test]
fn the_labelled_lines_give_the_documented_figures() {
    let (mut with_secret, mut ordinary, mut missed, mut wrongly_masked) = (0, 0, vec![], vec![]);
    for line in include_str!("labelled.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let original = case.get("text").unwrap_or(&case["json"]);
        let masked = mask_json("", original);
        assert_eq!(mask_json("", &masked), masked, "masking twice changes {original}");
        match case["secret"].as_str() {
            Some(secret) => {
                with_secret += 1;
                missed.extend(leaks(secret, original, &masked).then(|| masked.to_string()));
            }
            None => {
                ordinary += 1;
                wrongly_masked.extend((masked != *original).then(|| masked.to_string()));
            }
        }
    }
    let figures =
        format!("| {} of {with_secret} | {} of {ordinary} |", missed.len(), wrongly_masked.len());
    let manual = include_str!("../../docs/secrets.md");
    assert!(manual.contains(&figures), "{figures}\n{missed:#?}\n{wrongly_masked:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn ranges_are_whole_and_in_order_in_any_text(pieces in prop::collection::vec(prop::sample::select(vec![
        "password", "token", "Cookie", "curl", "-u", "-p", "mysql", "echo", "login", "https://", "=", ":", " ",
        " ", "\"", "'", "\\", "\n", "|", ";", "@", "/", "é", "😀", "hunter22", "fake8Xv3Lm9Tk2Wp7Rb4N", "''", "n", "^", "$",
    ]), 0..14)) {
        let (text, mut end) = (pieces.concat(), 0);
        for range in find(&text) {
            prop_assert!(range.start >= end && text.get(range.clone()).is_some_and(|it| !it.is_empty()));
            end = range.end;
        }
    }
}
