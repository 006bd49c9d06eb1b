//! Variables in a server's command and environment.

use crate::base::Problem;
use crate::shell::is_name;

/// Replaces `${NAME}` and `${NAME:-default}` as Claude Code does, `${env:NAME}` as VS Code does, and
/// `{env:NAME}` as opencode does. `value_of` looks a name up.
pub fn expand(text: &str, value_of: &dyn Fn(&str) -> Option<String>) -> Result<String, Problem> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((inside, later)) = after.split_once('}')
    {
        let written = inside.strip_prefix("env:").or(before.ends_with('$').then_some(inside));
        let (name, default) = written.map_or(("", None), |it| match it.split_once(":-") {
            Some((name, default)) => (name, Some(default.to_owned())),
            None => (it, None),
        });
        if !is_name(name) {
            expanded.extend([before, "{"]);
            rest = after;
            continue;
        }
        let value = value_of(name).or(default).ok_or_else(|| {
            Problem::new(format!("the variable `{name}` is not set"))
                .help("set it, and run the command again")
        })?;
        expanded.extend([before.strip_suffix('$').unwrap_or(before), &value]);
        rest = later;
    }
    Ok(expanded + rest)
}
