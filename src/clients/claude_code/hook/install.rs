//! The Claude Code settings that install the hook.

use serde_json::json;

use super::EVENT;
use crate::base::text::shell_word;
use crate::base::{Problem, json};
use crate::clients::claude_code::Form;
use crate::clients::claude_code::rules::path_pattern::escape;
use crate::clients::paths::{Folders, is_windows};

/// Returns settings that run the hook for every tool, block calls when the hook cannot run, and
/// deny edits to the policy and the log.
///
/// `policy` is the workspace file, and `log` the file that decisions are logged to. Each is an
/// absolute path, one under `~/`, or one inside the project.
pub fn settings_snippet(
    policy: &str,
    agent: &str,
    log: Option<&str>,
    project: Option<&str>,
) -> Result<String, Problem> {
    let (argument, pattern) = locate(policy, "workspace")?;
    let (log, log_pattern) = log.map(|it| locate(it, "log")).transpose()?.unzip();
    let joiner = if agent.starts_with('-') { '=' } else { ' ' };
    let options = [("--log", log), ("--cwd", project.map(shell_word))];
    let options = String::from_iter(
        options.into_iter().filter_map(|(name, value)| Some(format!(" {name} {}", value?))),
    );
    let protected =
        Vec::from_iter([pattern].into_iter().chain(log_pattern).map(|it| Form::write("Edit", &it)));
    // Only exit status 2 blocks a call. Without `|| exit 2`, a missing program would exit with 127
    // and let the call through.
    let command =
        format!("toolgate hook {argument} --agent{joiner}{}{options} || exit 2", shell_word(agent));
    let settings = json!({
        "hooks": {EVENT: [{"matcher": "*", "hooks": [{"type": "command", "command": command}]}]},
        "permissions": {"deny": protected},
    });
    Ok(json::printable(&json::pretty(&settings)))
}

/// Returns a file as a shell word, and as the pattern of a path rule.
fn locate(path: &str, kind: &str) -> Result<(String, String), Problem> {
    if path.is_empty() || path.ends_with('/') || path.split('/').any(|part| part == "..") {
        return Err(Problem::new(format!(
            "`{path}` cannot be used as the path of the {kind} file"
        ))
        .help(
            "give the file's path inside the project, or its absolute path, and do not use `..`",
        ));
    }
    let resolved = |it: &str| Folders::new("/", "/").resolve(it);
    if path.starts_with('/') || is_windows(path) {
        return Ok((shell_word(path), format!("/{}", escape(&resolved(path)))));
    }
    // A hook runs wherever the agent has moved to, so a bare relative path could name another file.
    let (variable, anchor, rest) = match path.strip_prefix("~/") {
        Some(rest) => ("HOME", "~", rest),
        None => ("CLAUDE_PROJECT_DIR", "", path),
    };
    let rest = resolved(&format!("/{rest}"));
    Ok((format!("\"${variable}\"{}", shell_word(&rest)), format!("{anchor}{}", escape(&rest))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Layer;
    use crate::clients::Outcome;
    use crate::clients::claude_code::{ClaudeCode, Config};

    #[test]
    fn the_snippet_denies_edits_to_the_policy_and_nothing_beside_it() {
        for (policy, path) in [
            ("toolgate.json", "/home/user/project/toolgate.json"),
            ("./ops/[old] (1).json", "/home/user/project/ops/[old] (1).json"),
            ("~/gate.json", "/home/user/gate.json"),
            ("/etc/tool gate/*.json", "/etc/tool gate/*.json"),
            (r"C:\policies\gate.json", r"C:\policies\gate.json"),
        ] {
            let mut config = Config::default();
            config.set_text(
                Layer::Project,
                Some(settings_snippet(policy, "coder", None, None).unwrap()),
            );
            let client = ClaudeCode::new(&config);
            let write = |path: &str| client.trace("Write", &json!({"file_path": path})).outcome;
            assert_eq!(write(path), Outcome::Deny, "{policy}");
            assert_eq!(write(&path.replace(".json", "2.json")), Outcome::Ask, "{policy}");
        }
    }

    #[test]
    fn a_path_that_climbs_is_refused() {
        assert!(settings_snippet("../toolgate.json", "coder", None, None).is_err());
    }
}
