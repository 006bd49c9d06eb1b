use super::audit::{Audit, fix};
use super::key_spans;
use crate::base::{Layer, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::settings::file_id;
use crate::findings::{FileEdit, Finding, Lint, Location, Severity};

pub(crate) static LINT: Lint = Lint {
    code: "wrong-layer",
    title: "Settings that this file cannot make",
    finds: "A setting that Claude Code takes only from another layer.",
    why: "A repository cannot switch off its own checks or lock out other files, so the line does nothing where it stands.",
    bad: r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#,
    good: r#"{"permissions": {"defaultMode": "acceptEdits"}}"#,
};

const IN_REPOSITORY: &[Layer] = &[Layer::Project, Layer::Local];
const NOT_MANAGED: &[Layer] = &[Layer::Project, Layer::Local, Layer::User, Layer::Cli];

/// A key, its value, the layers that ignore it, and those that do not.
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
    // A managed file under another name is read as the project's.
    ("allowManagedPermissionRulesOnly", "true", NOT_MANAGED, "managed", Severity::Note),
];

pub(crate) fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let root = key_spans::read(text);
    let found = SETTINGS.into_iter().filter_map(|(path, value, ignoring, home, severity)| {
        let key = key_spans::find(&root, path).filter(|_| ignoring.contains(&layer))?;
        text.get(key.value.clone()).filter(|written| *written == value)?;
        let message = sentence!("{} does nothing in a file read as the {layer} layer: Claude Code takes it only from {home} settings.", format!("\"{}\": {value}", key.name));
        let prompted = example::everyday(audit).into_iter().map(|call| audit.example(call));
        let edit = FileEdit::between(file_id(layer), text, &key.removed_from(text)?);
        let place = Location::Settings { file: file_id(layer), line: Some(key.line(text)) };
        Some(
            Finding::new(&LINT, severity, place, path, message)
                .with_example(prompted.into_iter().find(|it| it.verdict == crate::base::Verdict::Ask))
                .with_fix(fix(sentence!("Remove the setting"), vec![edit])),
        )
    });
    found.collect()
}
