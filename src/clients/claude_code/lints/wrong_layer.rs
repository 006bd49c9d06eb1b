use super::audit::{Audit, at_line};
use super::key_spans;
use crate::base::{Layer, Verdict, sentence};
use crate::clients::claude_code::example;

use crate::findings::{Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "wrong-layer",
    title: "Settings that have no effect in this file",
    finds: "A setting that Claude Code reads only from the settings file of another layer.",
    why: "A repository's settings cannot switch off permission checks or disable the rules in other files. Move the setting to a file in which it works, or remove it.",
    bad: r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#,
    good: r#"{"permissions": {"defaultMode": "acceptEdits"}}"#,
};

const IN_REPOSITORY: &[Layer] = &[Layer::Project, Layer::Local];
const NOT_MANAGED: &[Layer] = &[Layer::Project, Layer::Local, Layer::User, Layer::Cli];

/// Each row has a key, its value, the layers that ignore the setting, the names of the layers that
/// honour it, and the finding's severity.
const SETTINGS: [(&str, &str, &[Layer], &str, Severity); 3] = [
    (
        "permissions.denyInsteadOfPrompting",
        "true",
        IN_REPOSITORY,
        "user or managed",
        Severity::Error,
    ),
    (
        "permissions.defaultMode",
        "\"bypassPermissions\"",
        IN_REPOSITORY,
        "user or managed",
        Severity::Warning,
    ),
    // This is only a note, because the file may really be a managed one. Toolgate reads a managed
    // file that has an unusual name as the project layer.
    ("allowManagedPermissionRulesOnly", "true", NOT_MANAGED, "managed", Severity::Note),
];

pub(super) fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let root = key_spans::read(text);
    let found = SETTINGS.into_iter().filter_map(|(path, value, ignoring, home, severity)| {
        let key = key_spans::find(&root, path).filter(|_| ignoring.contains(&layer))?;
        text.get(key.value.clone()).filter(|written| *written == value)?;
        let setting = format!("\"{}\": {value}", key.name);
        let effect = format!("has no effect in a file that is read as the {layer} layer");
        let message =
            sentence!("{} {effect}. Claude Code accepts it only from {home} settings.", setting);
        let mut examples = example::everyday_calls(audit).into_iter().map(|it| audit.example(it));
        let prompting = examples.find(|it| it.verdict == Verdict::Ask);
        let finding = Finding::new(&LINT, severity, at_line(layer, key.line(text)), path, message);
        // The author may prefer to move the setting to a file that honours it.
        Some(finding.with_example(prompting).with_fix(key.removal(layer, text)?.needing_decision()))
    });
    found.collect()
}
