//! The lint reference in the manual is made from the lints' own text.

use toolgate::analysis::lints;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/findings.md");
const MARK: &str =
    "<!-- Generated from the lints: UPDATE_DOCS=1 cargo test --test analysis reference -->\n";

#[test]
fn the_lint_reference_is_current() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let mut current = page.split_once(MARK).unwrap().0.to_owned() + MARK;
    for lint in lints::all().iter().copied() {
        current += &format!(
            "\n### `{}`\n\n**{}.** {} {}\n\n```text\nbad   {}\ngood  {}\n```\n",
            lint.code, lint.title, lint.finds, lint.why, lint.bad, lint.good
        );
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "docs/findings.md is stale. {MARK}");
    }
}
