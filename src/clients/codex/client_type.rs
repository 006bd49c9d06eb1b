//! What is true of Codex whatever its settings are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::model::Compiled;
use super::rules::{FOLDERS, Pattern, statement};
use super::settings::{LAYERS, PROJECT_CONFIG, REQUIREMENTS, USER_CONFIG};
use super::{VERSION, convert, history, keys, line, lints};
use crate::base::{ClientKind, Verdict};
use crate::clients::common::{ClientType, Environment, Model, Sites, Stored, Usual};
use crate::clients::paths::Folders;
use crate::clients::{FileOutline, FileSystem, HistoryReader, PortableRule, Resemblance};
use crate::commands::{LITERAL_STAR, Stack, Wildcard, starter_commands};
use crate::findings::Lint;

pub(super) const PROJECT_RULES: &str = ".codex/rules/default.rules";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Codex;

impl Stored for Codex {
    const CLIENT: &'static dyn ClientType = &Self;
}

fn has_rules(text: &str) -> bool {
    ["prefix_rule(", "prefix_rule (", "host_executable(", "network_rule("]
        .iter()
        .any(|call| text.contains(call))
}

/// The words of a plain command.
pub(super) fn words_of(command: &str) -> Option<Vec<String>> {
    let [only] = <[_; 1]>::try_from(line::split(command).ok()?).ok()?;
    Some(only.words).filter(|_| !command.contains(LITERAL_STAR))
}

impl ClientType for Codex {
    fn kind(&self) -> ClientKind {
        ClientKind::Codex
    }

    fn version(&self) -> &'static str {
        VERSION
    }

    fn compile(&self, environment: Environment) -> Arc<dyn Model> {
        Arc::new(Compiled::new(environment))
    }

    fn resemblance(&self, FileOutline { name, text, .. }: &FileOutline<'_>) -> Resemblance {
        let is_setting = |line: &str| {
            let key = line.trim_start_matches('[').split(['=', '.', ']', ' ']).next().unwrap_or("");
            line.contains(['=', '['])
                && (keys::is_known(key)
                    || key.starts_with("allowed_")
                    || line.starts_with("[[rules."))
        };
        let is_json =
            text.trim_start().starts_with('{') || name.ends_with(".json") || name.ends_with(".md");
        let is_named = name.ends_with(".rules")
            || name.ends_with("config.toml")
            || name.ends_with("requirements.toml");
        match is_named || !is_json && (has_rules(text) || text.lines().take(200).any(is_setting)) {
            true => Resemblance::Certain,
            false => Resemblance::None,
        }
    }

    fn places(&self, name: &str, text: &str) -> Vec<String> {
        let [system, user, project] = FOLDERS;
        let name = if name.ends_with(".rules") || !has_rules(text) || name.ends_with(".toml") {
            name
        } else {
            "default.rules"
        };
        let is_required =
            text.lines().any(|line| line.starts_with("allowed_") || line.starts_with("[[rules."));
        let [system_config, _, _, managed] = LAYERS;
        match name {
            _ if name.ends_with(".rules") => {
                [user, project, system].map(|folder| format!("{folder}/{name}")).into()
            }
            _ if name.ends_with("requirements.toml")
                || is_required && !name.ends_with("config.toml") =>
            {
                vec![REQUIREMENTS.to_owned()]
            }
            _ if name.ends_with("managed_config.toml") => vec![managed.to_owned()],
            _ => [USER_CONFIG, PROJECT_CONFIG, system_config].map(str::to_owned).into(),
        }
    }

    fn is_project_file(&self, path: &str) -> bool {
        let rules = path.strip_prefix(".codex/rules/");
        path == PROJECT_CONFIG
            || rules.is_some_and(|name| name.ends_with(".rules") && !name.contains('/'))
    }

    fn project_folder(&self) -> &'static str {
        ".codex"
    }

    fn sites(&self, disk: &dyn FileSystem, project: &Path) -> Sites {
        let folders = [
            (
                "/etc/codex",
                Some(PathBuf::from("/etc/codex")),
                &["config.toml", "managed_config.toml", "requirements.toml"][..],
            ),
            ("~/.codex", disk.user_folder("CODEX_HOME", ".codex"), &["config.toml"]),
            (".codex", Some(project.join(".codex")), &["config.toml"]),
        ];
        let mut sites = Sites::new();
        for (name, folder, files) in
            folders.into_iter().filter_map(|(name, folder, files)| Some((name, folder?, files)))
        {
            let rules = disk
                .entries(&folder.join("rules"))
                .into_iter()
                .filter_map(|it| Some(it.file_name()?.to_str()?.to_owned()));
            let rules = rules.filter(|it| it.ends_with(".rules")).map(|it| format!("rules/{it}"));
            sites.extend(
                files
                    .iter()
                    .map(|it| (*it).to_owned())
                    .chain(rules)
                    .map(|file| (format!("{name}/{file}"), folder.join(file))),
            );
        }
        sites
    }

    fn project_files(&self) -> &'static [&'static str] {
        &[PROJECT_RULES, PROJECT_CONFIG]
    }

    fn lints(&self) -> Vec<&'static Lint> {
        lints::ALL.into()
    }

    fn harm_lint(&self) -> &'static Lint {
        &lints::HARMFUL_ALLOW
    }

    fn comes_with_restrictions(&self, lint: &Lint) -> bool {
        *lint == lints::UNSPLIT_LINE
    }

    fn command_rule(&self, pattern: &Wildcard) -> Option<String> {
        let start = pattern
            .text
            .strip_suffix(" *")
            .filter(|it| pattern.matches_bare && !it.contains('*'))?;
        Some(Pattern::of_words(&words_of(start)?).written())
    }

    /// A rule sees only the first words, so an option after an operand can only be met with a
    /// prompt for the whole subcommand.
    fn rules_against(&self, usual: &Usual) -> (Verdict, Vec<String>) {
        let words = words_of(&usual.line).unwrap_or_default();
        let is_fixed = |word: &&String| {
            word.starts_with('-')
                || usual.patterns.iter().any(|it| it.text.split([' ', '*']).any(|own| own == *word))
        };
        let fixed = Vec::from_iter(words.iter().take_while(is_fixed));
        let starts = (1..=fixed.len()).filter_map(|length| fixed.get(..length));
        let is_enough = |start: &&[&String]| {
            let line = Wildcard::of_words(start.iter().map(|it| it.as_str())).text;
            usual.patterns.iter().any(|it| it.matches(&line))
        };
        let subcommand =
            Vec::from_iter(words.iter().take_while(is_fixed).take_while(|it| !it.starts_with('-')));
        match starts.into_iter().find(is_enough) {
            Some(start) => (Verdict::Deny, vec![Pattern::of_words(start).written()]),
            None if subcommand.is_empty() => (
                Verdict::Ask,
                words.first().map(|it| Pattern::of_words(&[it]).written()).into_iter().collect(),
            ),
            None => (Verdict::Ask, vec![Pattern::of_words(&subcommand).written()]),
        }
    }

    fn starter(&self, stacks: &[Stack]) -> String {
        let prompt = |words: &str| {
            statement(
                &Pattern::of_words(&Vec::from_iter(words.split(' '))).written(),
                Verdict::Ask,
                None,
            ) + "\n"
        };
        format!(
            "# Tests, builds and linters need no rule, because Codex runs them inside its sandbox.\n\
             # An allow rule would let them run outside it.\n\n\
             # Codex matches no other rule against a line with a redirection, a variable or a glob.\n{}\n\n{}",
            statement(lints::UNSPLIT_PATTERN, Verdict::Ask, None),
            String::from_iter(starter_commands(stacks, "ask").into_iter().map(prompt))
        )
    }

    fn import(&self, rules: &[PortableRule], folders: &Folders) -> Vec<(&'static str, String)> {
        convert::import(rules, folders)
    }

    fn history_reader(&self) -> Option<Box<dyn HistoryReader>> {
        Some(Box::<history::Reader>::default())
    }
}
