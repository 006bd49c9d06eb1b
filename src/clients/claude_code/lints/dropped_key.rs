use crate::findings::Lint;

/// `ignored_file::check` reports this lint when the bad value is in a managed file.
pub(super) static LINT: Lint = Lint {
    code: "dropped-key",
    title: "Managed settings that Claude Code ignores",
    finds: "A known key in the managed settings file whose value has the wrong type.",
    why: "Claude Code ignores that key without a warning, and uses the rest of the file. If `deny` or `ask` is invalid, it also ignores `allow`.",
    bad: r#"{"settings": {"managed": {"permissions": {"deny": "WebSearch"}}}}"#,
    good: r#"{"settings": {"managed": {"permissions": {"deny": ["WebSearch"]}}}}"#,
};
