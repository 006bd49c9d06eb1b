//! Whether one rule matches every call that another does. Where that is not plain, the answer is no.

use super::example::tool_glob;
use crate::base::{Layer, Verdict, glob};
use crate::clients::claude_code::{CommandPattern, Form, Matcher, Origin, PathPattern, Root, Rule};

/// Stands for a narrower pattern's star, so that only a star of the broader one matches it.
const ANYTHING: &str = "\u{2}";

/// Each form is read as if it stood in the list and file of the rule that follows it.
pub(crate) fn includes(broad: &Form, broad_rule: &Rule, narrow: &Form, rule: &Rule) -> bool {
    if broad.matcher == Matcher::Tool {
        // An allow of `Read(*)` stops at the working directories, so it is narrower than `Read`.
        let confined =
            broad.specifier.is_some() && matches!(broad.tool.as_str(), "Read" | "Edit" | "Write");
        // A path rule also reaches Write, Grep and the shell's operands, which a bare one leaves.
        let is_reading = rule.list == Verdict::Allow && narrow.tool == "Read";
        if matches!(narrow.matcher, Matcher::Path(..)) && !is_reading {
            return false;
        }
        let name = tool_glob(&narrow.tool).replace('*', ANYTHING);
        return broad == narrow || (!confined && glob::matches(&tool_glob(&broad.tool), &name));
    }
    broad.tool == narrow.tool
        && match (&broad.matcher, &narrow.matcher) {
            (Matcher::Command(outer), Matcher::Command(inner)) => includes_command(outer, inner),
            (Matcher::Path(_, outer), Matcher::Path(_, inner)) => {
                let is_everything = outer.root == Root::Filesystem && outer.glob == "**";
                let is_project = |path: &PathPattern, rule: &Rule| match path.root {
                    Root::Settings => {
                        !matches!(rule.source, Origin::File(Layer::User | Layer::Cli))
                    }
                    // In deny and ask, it reaches the other working directories too.
                    root => root == Root::WorkingDirectory && rule.list == Verdict::Allow,
                };
                let same_root = match outer.root {
                    _ if inner.negated => return false,
                    _ if is_everything => return inner.root != Root::Drive,
                    Root::WorkingDirectory => inner.root == outer.root || is_project(inner, rule),
                    Root::Settings if is_project(outer, broad_rule) => is_project(inner, rule),
                    Root::Settings => inner.root == outer.root && broad_rule.source == rule.source,
                    root => inner.root == root,
                };
                same_root && includes_path(outer, inner)
            }
            (Matcher::Domain(outer), Matcher::Domain(inner)) => {
                let below =
                    outer.strip_prefix('*').filter(|rest| rest.is_empty() || rest.starts_with('.'));
                outer == inner || below.is_some_and(|parent| inner.ends_with(parent))
            }
            (Matcher::NamePrefix(outer), Matcher::Name(inner) | Matcher::NamePrefix(inner)) => {
                inner.starts_with(outer.as_str()) && narrow.parameter.is_none()
            }
            _ => broad == narrow,
        }
}

fn includes_command(outer: &CommandPattern, inner: &CommandPattern) -> bool {
    outer == inner || stand_ins(inner, ANYTHING).iter().all(|text| outer.matches(text))
}

/// Commands that stand for all that the pattern matches, with `anything` for each star.
pub(crate) fn stand_ins(pattern: &CommandPattern, anything: &str) -> Vec<String> {
    match pattern {
        CommandPattern::Exact(text) => vec![text.clone()],
        CommandPattern::Prefix(text) => vec![text.clone(), format!("{text} {anything}")],
        CommandPattern::Wildcard(text) => {
            let bare =
                text.strip_suffix(" *").filter(|bare| !bare.contains('*')).map(str::to_owned);
            bare.into_iter().chain([text.replace('*', anything).replace('\u{1}', "*")]).collect()
        }
    }
}

fn includes_path(outer: &PathPattern, inner: &PathPattern) -> bool {
    let (wide, narrow) = (outer.glob.to_lowercase(), inner.glob.to_lowercase());
    let is_plain = |glob: &str| !glob.contains(['?', '[', '\\', '#', ' ']) && !glob.ends_with('/');
    if outer == inner {
        return true;
    }
    if !is_plain(&wide) || narrow.contains(['?', '[', '\\']) || narrow.is_empty() {
        return false;
    }
    let folder = wide.strip_suffix("/**").unwrap_or(&wide);
    let name = folder.strip_prefix("**/").or(outer.floats.then_some(folder));
    match name.filter(|name| !name.contains('/')) {
        _ if wide == "**" => !narrow.starts_with('/'),
        Some(name) => narrow
            .split('/')
            .any(|own| !matches!(own, "" | "**") && glob::matches(name, own.trim_end())),
        None => {
            let mut names = narrow.split('/');
            let takes_next = |name: &str| {
                names.next().is_some_and(|own| match own {
                    "" => false,
                    "**" => name == own,
                    _ => glob::matches(name, own),
                })
            };
            let ends_plainly = !narrow.ends_with(' ') && !folder.ends_with("**");
            !inner.floats && ends_plainly && folder.split('/').all(takes_next)
        }
    }
}
