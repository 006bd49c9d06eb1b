use super::audit::{Audit, fix};
use crate::analysis::settings::Edit;
use crate::analysis::settings::keys::{self, Key};
use crate::analysis::settings::tables::Table;
use crate::analysis::{Finding, Lint, Place, Severity};
use crate::claude_code::Layer;
use crate::claude_code::settings::add_rule;
use crate::sentence::sentence;
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "misplaced-key",
    title: "Keys that Claude Code does not read",
    finds: "A permission key at the wrong level, misspelt, in the wrong letter case, or written twice.",
    why: "Unknown keys are skipped in silence, and of two equal keys only the last counts. Every rule under such a key is lost.",
    bad: r#"{"deny": ["Read(.env)"]}"#,
    good: r#"{"permissions": {"deny": ["Read(.env)"]}}"#,
};

static KEYS: Table = Table::new(include_str!("../../settings/data/keys.txt"));

/// Keys looked at in one file. Each costs a pass over it.
const MOST_STRAYS: usize = 20;

pub fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let root = keys::read(text);
    let inner = keys::find(&root, "permissions").into_iter().flat_map(|key| &key.children);
    let all = root.iter().map(|key| ("", key)).chain(inner.map(|key| ("permissions.", key)));
    let strays = all.filter_map(|(parent, key)| {
        let (path, home) = (format!("{parent}{}", key.name), home_of(&key.name)?);
        let is_read = keys::find(&root, home).is_some_and(|read| read.span == key.span);
        let is_empty = text
            .get(key.value.clone())?
            .trim_matches(['[', ']', '{', '}', ' ', '\r', '\n', '\t'])
            .is_empty();
        (!is_read && !is_empty).then_some((path, home, key))
    });
    let finding = |(path, home, key): (String, &str, &Key)| {
        let message = match path == home {
            true => sentence("{} is written twice, and Claude Code reads only the last.", &[home]),
            false => sentence("Claude Code does not read {}: the key is {}.", &[&path, home]),
        };
        let in_place =
            path.contains('.') == home.contains('.') && keys::find(&root, home).is_none();
        let moved = match in_place {
            true => key.renamed_in(text, home.rsplit('.').next().unwrap_or(home)),
            false => key.removed_from(text).and_then(|rest| merge(rest, home, key, text)),
        };
        let edits = Vec::from_iter(moved.map(|moved| Edit::between(layer, text, &moved)));
        let fixed = audit.edited(&edits).filter(|fixed| !edits.is_empty() && is_read(fixed, layer));
        let severity = if protects(home, key) { Severity::Error } else { Severity::Warning };
        Finding::new(
            &LINT,
            severity,
            Place::Settings { layer, line: Some(key.line(text)) },
            &path,
            message,
        )
        .with_example(fixed.as_ref().and_then(|fixed| audit.first_difference(fixed)))
        .with_fix(fixed.map(|_| fix(sentence("Move it to {}", &[home]), edits)))
    };
    strays.take(MOST_STRAYS).map(finding).collect()
}

fn is_read(fixed: &crate::analysis::settings::Subject, layer: Layer) -> bool {
    fixed
        .client
        .files()
        .get(&layer)
        .is_some_and(|file| file.bad_keys.is_empty() && file.status.problem().is_none())
}

/// The key that a name was most likely meant to be.
fn home_of(name: &str) -> Option<&'static str> {
    let name = name.replace(['_', '-', ' '], "").to_lowercase();
    let is_meant = |known: &str| {
        let known = known.to_lowercase();
        known == name
            || (known.len() > 3 && name.len() < 64 && strsim::osa_distance(&known, &name) == 1)
    };
    let row = KEYS.rows().find(|(home, others)| {
        home.rsplit('.').take(1).any(is_meant)
            || others.split(' ').any(|other| other.eq_ignore_ascii_case(&name))
    });
    row.map(|(home, _)| home)
}

fn protects(home: &str, key: &Key) -> bool {
    let grants = [
        "permissions",
        "permissions.allow",
        "permissions.defaultMode",
        "permissions.additionalDirectories",
    ];
    !grants.contains(&home)
        || key.children.iter().any(|key| home_of(&key.name).is_some_and(|home| protects(home, key)))
}

/// Puts a key's value, as `source` has it, where it belongs in `text`.
fn merge(text: String, home: &str, key: &Key, source: &str) -> Option<String> {
    let value = source.get(key.value.clone())?;
    if home == "permissions" {
        return key
            .children
            .iter()
            .try_fold(text, |text, key| merge(text, home_of(&key.name)?, key, source));
    }
    match home.strip_prefix("permissions.").and_then(Verdict::from_word) {
        Some(list) => {
            let rules: Vec<String> = serde_json::from_str(value).ok()?;
            rules.iter().try_fold(text, |text, rule| add_rule(&text, list, rule))
        }
        None => keys::insert(&text, home, value),
    }
}
