use super::audit::{Audit, at_line, fix};
use super::key_spans;
use crate::base::{Layer, sentence};
use crate::clients::claude_code::hook;
use crate::clients::claude_code::settings::{file_id, file_name};
use crate::findings::{FileEdit, Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "disabled-hook",
    title: "Settings that switch off the Toolgate hook",
    finds: "A `disableAllHooks` or `allowManagedHooksOnly` setting that stops an installed `toolgate hook` from running.",
    why: "Claude Code skips the hook without a warning, so the gate no longer stops the calls that it would refuse or ask about.",
    bad: r#"{"disableAllHooks": true, "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "toolgate hook toolgate.json --agent coder || exit 2"}]}]}}"#,
    good: r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "toolgate hook toolgate.json --agent coder || exit 2"}]}]}}"#,
};

pub(super) fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let found = hook::installed(audit).into_iter().find_map(|hook| {
        let switch = hook.switched_off.filter(|switch| switch.layer == layer)?;
        let root = key_spans::read(text);
        let key = key_spans::find(&root, switch.key)?;
        let message = sentence!(
            "{} switches off the Toolgate hook in {}, so the gate is not enforced.",
            format!("\"{}\": true", key.name),
            file_name(hook.layer)
        );
        let edits = vec![FileEdit::between(file_id(layer), text, &key.removed_from(text)?)];
        let revives = audit.edited(&edits).is_some_and(|it| it.hooks_off(hook.layer).is_none());
        let place = at_line(layer, key.line(text));
        // The setting also holds back every other hook, which its author may want.
        let removal = fix(sentence!("Remove the setting"), edits).with_purpose(Purpose::Load);
        let removal = revives.then(|| removal.needing_decision());
        Some(Finding::new(&LINT, Severity::Error, place, switch.key, message).with_fix(removal))
    });
    Vec::from_iter(found)
}
