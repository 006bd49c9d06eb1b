//! Decides whether one rule matches every call that another does. When in doubt, the answer is no.

use crate::base::{Layer, Verdict, glob};
use crate::clients::claude_code::decide::precedence::is_confined_to_working_directories;
use crate::clients::claude_code::rules::{domain, rule::tool_glob};
use crate::clients::claude_code::{Form, Matcher, Origin, PathPattern, Root, Rule};

/// Replaces a star in the narrower tool name, so that only a star in the broader name matches it.
const ANYTHING: &str = "\u{2}";

/// Returns true if `broad` includes `narrow`. `broad_rule` gives the list and file in which `broad`
/// is read, and `rule` does the same for `narrow`.
pub(super) fn includes(broad: &Form, broad_rule: &Rule, narrow: &Form, rule: &Rule) -> bool {
    if broad.matcher == Matcher::Tool {
        let confined = is_confined_to_working_directories(broad);
        // A path rule also applies to Write, Grep and shell operands, but a bare rule does not. A
        // bare rule therefore includes no path rule, except for a Read allow rule.
        let is_reading = rule.list == Verdict::Allow && narrow.tool == "Read";
        if matches!(narrow.matcher, Matcher::Path(..)) && !is_reading {
            return false;
        }
        let name = tool_glob(&narrow.tool).replace('*', ANYTHING);
        return broad == narrow || (!confined && glob::matches(&tool_glob(&broad.tool), &name));
    }
    broad.tool == narrow.tool
        && match (&broad.matcher, &narrow.matcher) {
            (Matcher::Command(outer), Matcher::Command(inner)) => outer.includes(inner),
            (Matcher::Path(_, outer), Matcher::Path(_, inner)) => {
                let is_project = |path: &PathPattern, rule: &Rule| match path.root {
                    Root::Settings => {
                        !matches!(rule.source, Origin::File(Layer::User | Layer::Cli))
                    }
                    // A relative deny or ask rule reaches the other working directories too.
                    root => root == Root::WorkingDirectory && rule.list == Verdict::Allow,
                };
                let same_root = match outer.root {
                    _ if inner.negated => return false,
                    _ if outer.is_everything() => return inner.root != Root::Drive,
                    Root::WorkingDirectory => inner.root == outer.root || is_project(inner, rule),
                    Root::Settings if is_project(outer, broad_rule) => is_project(inner, rule),
                    Root::Settings => inner.root == outer.root && broad_rule.source == rule.source,
                    root => inner.root == root,
                };
                same_root && outer.includes(inner)
            }
            (Matcher::Domain(outer), Matcher::Domain(inner)) => domain::includes(outer, inner),
            (Matcher::NamePrefix(outer), Matcher::Name(inner) | Matcher::NamePrefix(inner)) => {
                inner.starts_with(outer.as_str()) && narrow.parameter.is_none()
            }
            _ => broad == narrow,
        }
}
