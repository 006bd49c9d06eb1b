//! What is true of opencode whatever its settings are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, json};

use super::loading::{AGENT_FOLDERS, FILE_NAMES};
use super::model::{Compiled, rule_text};
use super::{VERSION, convert, lints};
use crate::base::{ClientKind, Verdict, limits};
use crate::clients::common::{ClientType, Environment, Model, Sites, Stored, Usual};
use crate::clients::paths::{Folders, below};
use crate::clients::{FileOutline, FileSystem, PortableRule, Resemblance};
use crate::commands::{LITERAL_STAR, Stack, Wildcard, starter_commands};
use crate::findings::Lint;

pub(super) const SCHEMA: &str = "https://opencode.ai/config.json";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opencode;

impl Stored for Opencode {
    const CLIENT: &'static dyn ClientType = &Self;
}

/// The Markdown files below a folder, each with its path from there.
fn markdown_files(disk: &dyn FileSystem, folder: &Path, name: &str) -> Sites {
    let (mut pending, mut found) = (vec![(name.to_owned(), folder.join(name))], Sites::new());
    while let Some((name, folder)) = pending.pop().filter(|_| found.len() <= limits::CLIENT_FILES) {
        let named = |path: PathBuf| Some((format!("{name}/{}", path.file_name()?.to_str()?), path));
        found.extend(
            disk.entries(&folder).into_iter().filter_map(named).filter(|it| it.0.ends_with(".md")),
        );
        pending.extend(disk.subfolders(&folder).into_iter().filter_map(named));
    }
    found
}

impl ClientType for Opencode {
    fn kind(&self) -> ClientKind {
        ClientKind::Opencode
    }

    fn version(&self) -> &'static str {
        VERSION
    }

    fn compile(&self, environment: Environment) -> Arc<dyn Model> {
        Arc::new(Compiled::new(environment))
    }

    fn resemblance(&self, FileOutline { name, text, keys, .. }: &FileOutline<'_>) -> Resemblance {
        let has = |key: &str| keys.iter().any(|it| it == key);
        let is_agent = text.trim_start_matches('\u{feff}').starts_with("---")
            && (name.ends_with(".md") || name.is_empty());
        let has_native_rules = (has("permissions") || has("policies"))
            && ["\"action\"", "\"resource\""].iter().all(|it| text.contains(it));
        // Claude Code's key has an `s`, and is followed by lists.
        let has_lists = ["\"allow\":[", "\"deny\":[", "\"ask\":["]
            .iter()
            .any(|it| String::from_iter(text.split_whitespace()).contains(it));
        let is_certain = name.contains("opencode")
            && (name.ends_with(".json") || name.ends_with(".jsonc"))
            || has("$schema") && text.contains(SCHEMA)
            || (has("permission") && !has_lists || has("default_agent") || has_native_rules)
                && !name.contains("settings")
            || is_agent;
        if is_certain { Resemblance::Certain } else { Resemblance::None }
    }

    fn places(&self, name: &str, text: &str) -> Vec<String> {
        if name.ends_with(".md") || text.starts_with("---") {
            let name = if name.ends_with(".md") { name } else { "build.md" };
            return [".opencode", "~/.config/opencode", "/etc/opencode"]
                .map(|folder| format!("{folder}/agents/{name}"))
                .into();
        }
        let name = if name.ends_with(".jsonc") { "opencode.jsonc" } else { "opencode.json" };
        ["", "~/.config/opencode/", "/etc/opencode/", ".opencode/"]
            .map(|folder| format!("{folder}{name}"))
            .into()
    }

    fn is_project_file(&self, path: &str) -> bool {
        let own = path.strip_prefix(".opencode/");
        let folder = own.and_then(|it| it.split_once('/')).filter(|it| it.1.ends_with(".md"));
        FILE_NAMES.contains(&own.unwrap_or(path))
            || folder.is_some_and(|it| AGENT_FOLDERS.contains(&it.0))
    }

    fn project_folder(&self) -> &'static str {
        ".opencode"
    }

    fn sites(&self, disk: &dyn FileSystem, project: &Path) -> Sites {
        let user = disk
            .user_folder("XDG_CONFIG_HOME", ".config")
            .map(|it| ("~/.config/opencode/".to_owned(), it.join("opencode"), true));
        let managed = ("/etc/opencode/".to_owned(), PathBuf::from("/etc/opencode"), true);
        let absolute =
            PathBuf::from(Folders::new(&disk.absolute(project).unwrap_or_default(), "/").cwd);
        let home = disk.home().map(|it| it.to_string_lossy().into_owned()).unwrap_or_default();
        let above = absolute.ancestors().skip(1).map(|folder| {
            let path = folder.to_string_lossy();
            let name = below(&home, &path)
                .filter(|_| home.len() > 1)
                .map_or(path.to_string(), |rest| format!("~/{rest}"));
            (format!("{}/", name.trim_end_matches('/')), folder.to_owned())
        });
        let projects = above.chain([(String::new(), project.to_owned())]);
        let own = projects.flat_map(|(name, folder)| {
            [(format!("{name}.opencode/"), folder.join(".opencode"), true), (name, folder, false)]
        });
        let mut sites = Sites::new();
        for (name, folder, has_agents) in user.into_iter().chain([managed]).chain(own) {
            let agents = AGENT_FOLDERS
                .iter()
                .filter(|_| has_agents)
                .flat_map(|own| markdown_files(disk, &folder, own));
            let files = FILE_NAMES
                .map(|file| (file.to_owned(), folder.join(file)))
                .into_iter()
                .chain(agents);
            sites.extend(files.map(|(file, path)| (format!("{name}{file}"), path)));
        }
        sites
    }

    fn project_files(&self) -> &'static [&'static str] {
        &["opencode.json"]
    }

    fn lints(&self) -> Vec<&'static Lint> {
        lints::ALL.into()
    }

    fn harm_lint(&self) -> &'static Lint {
        &lints::HARMFUL_ALLOW
    }

    fn comes_with_restrictions(&self, lint: &Lint) -> bool {
        [&lints::OTHER_SPELLING, &lints::FILE_BY_COMMAND].contains(&lint)
    }

    fn command_rule(&self, pattern: &Wildcard) -> Option<String> {
        (!pattern.text.contains(LITERAL_STAR) && !pattern.text.contains('?'))
            .then(|| rule_text("bash", &pattern.text))
    }

    fn rules_against(&self, usual: &Usual) -> (Verdict, Vec<String>) {
        (Verdict::Deny, usual.patterns.iter().filter_map(|it| self.command_rule(it)).collect())
    }

    /// Every other command prompts, which includes pushing, installing and publishing.
    fn starter(&self, stacks: &[Stack]) -> String {
        let allowed = starter_commands(stacks, "allow")
            .into_iter()
            .map(|words| (format!("{words} *"), "allow"));
        // An allow rule also approves a redirection, which could overwrite any file.
        let rules =
            [("*".to_owned(), "ask")].into_iter().chain(allowed).chain([("*>*".to_owned(), "ask")]);
        let bash = Map::from_iter(rules.map(|(pattern, effect)| (pattern, effect.into())));
        format!(
            "{:#}\n",
            json!({"$schema": SCHEMA, "permission": {"external_directory": "ask", "bash": bash}})
        )
    }

    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<(&'static str, String)> {
        vec![("opencode.json", convert::import(rules, folders))]
    }
}
