//! The first version of a project's settings file.

use serde_json::{Map, Value, json};

use super::Form;
use crate::commands::{Stack, starter_commands};

/// Settings that allow the stacks' tests, builds and linters, and ask before pushing, installing and
/// publishing.
pub(super) fn settings(stacks: &[Stack], has_sandbox: bool) -> String {
    let rules = |list| {
        let commands = starter_commands(stacks, list).into_iter();
        Vec::from_iter(commands.map(|words| Form::write("Bash", &format!("{words} *"))))
    };
    let mut settings = Map::new();
    settings
        .insert("permissions".to_owned(), json!({"allow": rules("allow"), "ask": rules("ask")}));
    settings.extend(has_sandbox.then(|| ("sandbox".to_owned(), sandbox().into())));
    format!("{:#}\n", Value::from(settings))
}

/// Turns the sandbox on, so that no command can leave it and the rules still decide what prompts.
pub(super) fn sandbox() -> Map<String, Value> {
    let switches = [
        ("enabled", true),
        ("autoAllowBashIfSandboxed", false),
        ("allowUnsandboxedCommands", false),
    ];
    switches.into_iter().map(|(key, is_on)| (key.to_owned(), is_on.into())).collect()
}
