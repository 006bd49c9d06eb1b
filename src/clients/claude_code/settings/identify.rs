//! Names and recognises Claude Code's settings files. There is one file for each layer.

use crate::base::{ClientKind, FileId, Layer};
use crate::clients::{FileOutline, Resemblance};

pub fn file_id(layer: Layer) -> FileId {
    FileId { client: ClientKind::ClaudeCode, layer, name: file_name(layer).into() }
}

pub fn file_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Managed => "managed-settings.json",
        Layer::Cli => "the --settings file",
        Layer::Local => ".claude/settings.local.json",
        Layer::Project => ".claude/settings.json",
        Layer::User => "~/.claude/settings.json",
    }
}

/// Returns the name under which the page saves a layer's file. Each layer has its own, so that one
/// download cannot be mistaken for another.
pub fn download_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Managed => "managed-settings.json",
        Layer::Cli => "cli-settings.json",
        Layer::Local => "settings.local.json",
        Layer::Project => "settings.json",
        Layer::User => "user-settings.json",
    }
}

/// Returns the layer that a file's name implies. `settings.json` implies none, because both a
/// project and the user have a file of that name.
pub fn layer_of_file_name(name: &str) -> Option<Layer> {
    let name = name.to_lowercase();
    let markers = [("managed-settings", Layer::Managed), ("settings.local", Layer::Local)];
    markers.into_iter().find(|(part, _)| name.contains(part)).map(|(_, layer)| layer)
}

pub(crate) fn resemblance(file: &FileOutline<'_>) -> Resemblance {
    const TYPICAL_KEYS: [&str; 9] = [
        "permissions",
        "allow",
        "deny",
        "defaultMode",
        "allowedTools",
        "disallowedTools",
        "additionalDirectories",
        "disableBypassPermissionsMode",
        "PreToolUse",
    ];
    let FileOutline { name, text, keys, has_mcp_keys } = *file;
    let is_known = |key: &String| super::top_level_keys().any(|known| known == key);
    if keys.iter().any(|key| key == "permissions") || !keys.is_empty() && keys.iter().all(is_known)
    {
        return Resemblance::Certain;
    }
    let is_possible = keys.iter().any(is_known)
        || file.has_key_like(&TYPICAL_KEYS)
        || (!keys.is_empty() && !has_mcp_keys && text.contains("\"permissions"))
        || text.split_whitespace().flat_map(str::chars).eq("{}".chars())
        || text.contains("claude-code-settings.json")
        || (name.to_lowercase().contains("settings") && !text.contains("\"version\""));
    if is_possible { Resemblance::Possible } else { Resemblance::None }
}
