use crate::findings::Lint;

/// `ignored_file::check` reports this lint when the bad value is in a managed file.
pub(super) static LINT: Lint = Lint {
    code: "dropped-key",
    title: "Managed keys that Claude Code drops",
    finds: "A known key of the managed file whose value is of the wrong kind.",
    why: "The rest of the file holds, and that key is dropped without a word. A bad `deny` or `ask` takes `allow` with it.",
    bad: r#"{"settings": {"managed": {"permissions": {"deny": "WebSearch"}}}}"#,
    good: r#"{"settings": {"managed": {"permissions": {"deny": ["WebSearch"]}}}}"#,
};
