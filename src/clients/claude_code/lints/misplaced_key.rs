use super::audit::{Audit, at_line, fix, split_name};
use super::key_spans::{self, Key};
use crate::base::names::has_word;
use crate::base::{Layer, Table, Verdict, sentence};
use crate::clients::claude_code::settings::{add_rule, file_id};
use crate::clients::claude_code::{ClaudeCode, is_built_in};
use crate::findings::{FileEdit, Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "misplaced-key",
    title: "Keys that Claude Code does not read",
    finds: "A permission key that is nested at the wrong level, misspelt, in the wrong letter case, or written twice.",
    why: "Claude Code skips unknown keys without a warning, and reads only the last copy of a repeated key. The rules under a skipped key have no effect.",
    bad: r#"{"deny": ["Read(.env)"]}"#,
    good: r#"{"permissions": {"deny": ["Read(.env)"]}}"#,
};

static KEYS: Table = Table::new(include_str!("../data/keys.txt"));

/// The most keys reported for one file. Each costs a pass over the file.
const MOST_STRAYS: usize = 20;

pub(super) fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let root = key_spans::read(text);
    let mut strays = Vec::new();
    collect_strays(&root, &root, "", text, &mut strays);
    let finding = |(path, home, key): (String, &str, &Key)| {
        let message = match path == home && !key.name.contains('.') {
            true => {
                sentence!("{} is written twice, and Claude Code reads only the last one.", home)
            }
            false if path == home => sentence!(
                "Claude Code does not read {} when it is written as one key with a dot. Write it as nested objects.",
                home
            ),
            false => sentence!("Claude Code does not read {}. The correct key is {}.", path, home),
        };
        let parent =
            home.rsplit_once('.').map_or(String::new(), |(parent, _)| format!("{parent}."));
        let in_place = path == parent + &key.name && key_spans::find(&root, home).is_none();
        let moved = match in_place {
            true => key.renamed_in(text, home.rsplit('.').next().unwrap_or(home)),
            false => key.removed_from(text).and_then(|rest| merge(rest, home, key, text)),
        };
        let edits =
            Vec::from_iter(moved.map(|moved| FileEdit::between(file_id(layer), text, &moved)));
        let fixed = audit.edited(&edits).filter(|fixed| !edits.is_empty() && is_read(fixed, layer));
        let severity = if protects(home, key) { Severity::Error } else { Severity::Warning };
        let description = match path == home && !key.name.contains('.') {
            true => sentence!("Merge it into the last {}", home),
            false => sentence!("Move it to {}", home),
        };
        let fix = fix(description, edits)
            .with_purpose(Purpose::Load)
            .needing_decision_if(meant_path(&key.name).is_none());
        Finding::new(&LINT, severity, at_line(layer, key.line(text)), &path, message)
            .with_example(fixed.as_ref().and_then(|fixed| audit.first_difference(fixed)))
            .with_fix(fixed.map(|_| fix))
    };
    strays.into_iter().take(MOST_STRAYS).map(finding).collect()
}

/// Collects each key that the client does not read, with its path and the path that was meant.
fn collect_strays<'k>(
    root: &[Key],
    keys: &'k [Key],
    parent: &str,
    text: &str,
    strays: &mut Vec<(String, &'static str, &'k Key)>,
) {
    // `autoMode` holds prose, which may quote rules.
    for key in keys.iter().filter(|key| key.name != "autoMode") {
        let (path, value) =
            (format!("{parent}{}", key.name), text.get(key.value.clone()).unwrap_or(""));
        let is_empty = value.trim_matches(['[', ']', '{', '}', ' ', '\r', '\n', '\t']).is_empty();
        // Unrelated settings have keys such as `deny` too. Inside those, report only lists of
        // rules.
        let is_near = parent.is_empty() || parent.starts_with("permissions.") || parent == "hooks.";
        let has_rules = || holds_rules(value);
        let home = meant_path(&key.name).filter(|_| is_near || has_rules());
        let home = home.or_else(|| list_named_by(&key.name).filter(|_| has_rules()));
        let is_read =
            |home: &&str| key_spans::find(root, home).is_some_and(|read| read.span == key.span);
        match home.filter(|home| !is_empty && !is_read(home)) {
            Some(home) => strays.push((path, home, key)),
            None if strays.len() >= MOST_STRAYS => return,
            None => collect_strays(root, &key.children, &format!("{path}."), text, strays),
        }
    }
}

fn holds_rules(value: &str) -> bool {
    let is_rule = |text: &String| is_built_in(split_name(text).0) || text.starts_with("mcp__");
    serde_json::from_str::<Vec<String>>(value).is_ok_and(|texts| texts.iter().any(is_rule))
}

/// Returns the list that a name such as `denyRules` or `requireApproval` suggests.
fn list_named_by(name: &str) -> Option<&'static str> {
    let lists = [
        ("permissions.deny", "deny denied forbid forbidden never block blocked reject disallow"),
        ("permissions.ask", "ask prompt confirm confirmation approval"),
        ("permissions.allow", "allow allowed approve approved permit"),
    ];
    lists.into_iter().find(|(_, words)| has_word(name, words)).map(|(list, _)| list)
}

fn is_read(fixed: &ClaudeCode, layer: Layer) -> bool {
    fixed
        .files()
        .get(&layer)
        .is_some_and(|file| file.bad_keys.is_empty() && file.status.problem().is_none())
}

/// Returns the path of the key that a name was most likely meant to be.
fn meant_path(name: &str) -> Option<&'static str> {
    let name = name.replace(['_', '-', ' '], "").to_lowercase();
    let is_meant = |known: &str| {
        let known = known.to_lowercase();
        known == name
            || (known.len() > 3 && name.len() < 64 && strsim::osa_distance(&known, &name) == 1)
    };
    let row = KEYS.rows().find(|(home, others)| {
        home.rsplit('.').take(1).chain([*home]).any(is_meant)
            || others.split(' ').any(|other| other.eq_ignore_ascii_case(&name))
    });
    row.map(|(home, _)| home)
}

/// Returns true if the key restricts access, so that losing it is an error.
fn protects(home: &str, key: &Key) -> bool {
    let grants = [
        "permissions",
        "permissions.allow",
        "permissions.defaultMode",
        "permissions.additionalDirectories",
    ];
    !grants.contains(&home)
        || key
            .children
            .iter()
            .any(|key| meant_path(&key.name).is_some_and(|home| protects(home, key)))
}

/// Copies a key's value from `source` to the path `home` in `text`.
fn merge(text: String, home: &str, key: &Key, source: &str) -> Option<String> {
    let value = source.get(key.value.clone())?;
    if home == "permissions" {
        return key
            .children
            .iter()
            .try_fold(text, |text, key| merge(text, meant_path(&key.name)?, key, source));
    }
    match home.strip_prefix("permissions.").and_then(Verdict::from_word) {
        Some(list) => {
            let rules: Vec<String> = serde_json::from_str(value).ok()?;
            rules.iter().try_fold(text, |text, rule| add_rule(&text, list, rule))
        }
        None => key_spans::insert(&text, home, value),
    }
}
