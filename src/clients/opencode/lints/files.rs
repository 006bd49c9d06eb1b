//! Files and parts of files that opencode drops without a word.

use crate::base::sentence;
use crate::clients::opencode::loading::Dropped;
use crate::clients::opencode::model::Compiled;
use crate::findings::{FileChange, FileEdit, Finding, Lint, Location, Purpose, Severity};

pub(super) static IGNORED_FILE: Lint = Lint {
    code: "opencode-ignored-file",
    title: "Files that opencode ignores",
    finds: "A JSON file with a syntax error, or an agent's file whose front matter is not valid YAML.",
    why: "opencode starts without the file and only writes a line to its log, even for a managed file. By default it then allows almost everything.",
    bad: r#"{"permission": {"bash": "ask" "edit": "ask"}}"#,
    good: r#"{"permission": {"bash": "ask", "edit": "ask"}}"#,
};

pub(super) static DROPPED: Lint = Lint {
    code: "opencode-dropped-setting",
    title: "Settings that opencode drops",
    finds: "A rule with an unknown effect, a misspelt or repeated key, rules under the wrong key, or an agent's entry with one bad value.",
    why: "opencode drops that part and goes on. One bad value in an agent's entry drops all of its rules.",
    bad: r#"{"permission": {"bash": "block"}}"#,
    good: r#"{"permission": {"bash": "deny"}}"#,
};

pub(super) fn check(opencode: &Compiled) -> Vec<Finding> {
    let ignored = opencode.ignored.iter().map(|it| {
        let location = Location::Settings { file: it.file.clone(), line: Some(it.line) };
        Finding::new(
            &IGNORED_FILE,
            Severity::Error,
            location,
            &it.file.name,
            it.warning(&it.file.name),
        )
    });
    let dropped =
        opencode.dropped.iter().map(|Dropped { source, subject, message, repair, is_harmless }| {
            let old = opencode
                .environment
                .file(&source.file.name)
                .and_then(|it| it.text.get(source.span.clone()))
                .filter(|it| !it.is_empty());
            let fix = old.zip(repair.as_ref()).map(|(old, new)| {
                let change = FileChange::Text {
                    span: source.span.clone(),
                    old: old.to_owned(),
                    new: new.clone(),
                };
                super::fix(
                    sentence!("Change {} to {}", old, new),
                    vec![FileEdit { file: source.file.clone(), change }],
                )
                .with_purpose(Purpose::Repair)
            });
            let severity = if *is_harmless { Severity::Note } else { Severity::Error };
            Finding::new(&DROPPED, severity, source.clone().into(), subject, message.clone())
                .with_fix(fix)
        });
    ignored.chain(dropped).collect()
}
