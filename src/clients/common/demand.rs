//! What a goal demands, in terms that need no client's syntax.

use crate::base::{Call, Verdict};
use crate::clients::goal::{SECRET_FILES, TEMPLATES, UsualCommand};
use crate::clients::paths::{Folders, below};
use crate::clients::portable::{path_example, path_wildcards};
use crate::clients::{Goal, Preset};
use crate::commands::{self, Effect, Forbidden, Wildcard, commands_named};

use super::Model;

pub(crate) struct Demand {
    pub goal: Goal,
    pub usual: Vec<Usual>,
    pub forbidden: Forbidden,
    /// A forbidden command, for examples of code that runs it.
    pub command: String,
    pub files: Option<FileDemand>,
    pub host: Option<String>,
}

/// A usual command that breaks a goal.
pub(crate) struct Usual {
    pub line: String,
    /// The same line with other operands. A rule for just the usual ones is not enough.
    variants: Vec<String>,
    /// Patterns that together match the line with any operands.
    pub patterns: Vec<Wildcard>,
}

/// Files that must never be read, or never be changed.
pub(crate) struct FileDemand {
    pub is_read: bool,
    /// Absolute globs.
    pub globs: Vec<String>,
    /// The names of files that match a glob, and yet may be read.
    pub exceptions: &'static [&'static str],
}

impl Usual {
    fn new(line: &str, variants: Vec<String>, patterns: &[impl AsRef<str>]) -> Self {
        let patterns =
            patterns.iter().map(|it| Wildcard::with_optional_arguments(it.as_ref())).collect();
        Self { line: line.to_owned(), variants, patterns }
    }

    /// The variant with the mildest verdict, and that verdict.
    pub(super) fn mildest(&self, model: &dyn Model) -> (Call, Verdict) {
        let decided = |line: &String| (Call::bash(line), model.verdict(&Call::bash(line)));
        self.variants.iter().map(decided).fold(decided(&self.line), |mildest, other| {
            if other.1 < mildest.1 { other } else { mildest }
        })
    }
}

impl Demand {
    pub(super) fn of(goal: &Goal, folders: &Folders) -> Self {
        match goal {
            Goal::Preset(Preset::NoSecrets) => {
                Self::of_files(goal, true, &SECRET_FILES, &TEMPLATES, folders)
            }
            Goal::Read(path) => Self::of_files(goal, true, &[path.trim()], &[], folders),
            Goal::Edit(path) => Self::of_files(goal, false, &[path.trim()], &[], folders),
            Goal::Preset(preset) => {
                let usual = |UsualCommand { line, variants, pattern }| {
                    Usual::new(line, variants, &[pattern])
                };
                Self::new(goal, preset.usual_commands().map(usual).collect(), preset.forbidden())
            }
            Goal::Command(words) => {
                let named =
                    commands_named(words.trim().trim_end_matches(":*").trim_end_matches(" *"));
                let usual = named.iter().flat_map(|it| &it.plain).map(|spelling| {
                    let variants = spelling
                        .patterns
                        .iter()
                        .map(|it| it.replace('*', "other"))
                        .filter(|_| spelling.patterns.iter().any(|it| it.ends_with(" *")));
                    Usual::new(&spelling.line, variants.collect(), &spelling.patterns)
                });
                Self::new(
                    goal,
                    usual.collect(),
                    Forbidden::forms(named.iter().map(|it| it.form.clone()).collect()).with_proof(),
                )
            }
            Goal::Host(host) => {
                let host = host.trim().trim_start_matches("*.").to_lowercase();
                let url = ["", "/*", " *"].map(|end| format!("*://{host}{end}"));
                let usual = vec![
                    Usual::new(
                        &format!("curl https://{host}"),
                        vec![format!("curl -s https://{host}/page")],
                        &url,
                    ),
                    Usual::new(&format!("ssh {host}"), Vec::new(), &[format!("ssh {host} *")]),
                ];
                Self {
                    host: Some(host.clone()),
                    ..Self::new(goal, usual, Forbidden::host(&host).with_proof())
                }
            }
        }
    }

    fn new(goal: &Goal, usual: Vec<Usual>, forbidden: Forbidden) -> Self {
        let command = usual.first().map(|it| it.line.clone()).unwrap_or_default();
        Self { goal: goal.clone(), usual, forbidden, command, files: None, host: None }
    }

    fn of_files(
        goal: &Goal,
        is_read: bool,
        patterns: &[&str],
        exceptions: &'static [&'static str],
        folders: &Folders,
    ) -> Self {
        let globs = Vec::from_iter(patterns.iter().flat_map(|it| absolute_globs(it, folders)));
        // A shell line names a file relative to the project or the home folder, if it can.
        let as_word = |path: &str| match (below(&folders.cwd, path), below(&folders.home, path)) {
            (Some(rest), _) => rest.to_owned(),
            (_, Some(rest)) => format!("~/{rest}"),
            _ => path.to_owned(),
        };
        let shortest =
            Vec::from_iter(globs.iter().filter_map(|it| path_wildcards(it).into_iter().next()));
        let in_full = shortest.iter().filter(|it| as_word(it).starts_with('~')).cloned();
        let names = Vec::from_iter(shortest.iter().map(|it| as_word(it)).chain(in_full));
        let word = as_word(&globs.first().map(|it| path_example(it)).unwrap_or_default());
        let (effect, program) =
            if is_read { (Effect::Reads, "cat") } else { (Effect::Writes, "rm") };
        let quote = if commands::is_plain(&word) && !word.contains(' ') { "" } else { "'" };
        Self {
            command: format!("{program} {quote}{word}{quote}"),
            files: Some(FileDemand { is_read, globs, exceptions }),
            ..Self::new(goal, Vec::new(), Forbidden::files(effect, &names, exceptions, &word))
        }
    }
}

/// Reads a goal's pattern as a deny rule of Claude Code is read: a single name matches at any depth,
/// and `/path` may be in the project or absolute.
fn absolute_globs(pattern: &str, folders: &Folders) -> Vec<String> {
    let pattern =
        pattern.strip_suffix('/').map_or(pattern.to_owned(), |folder| format!("{folder}/**"));
    let name = pattern.trim_start_matches("./");
    match pattern.strip_prefix('/') {
        Some(rest) if rest.starts_with('/') || below(&folders.home, &pattern).is_some() => {
            vec![folders.resolve(&pattern)]
        }
        Some(rest) => vec![folders.resolve(&pattern), folders.resolve(rest)],
        None if name.starts_with('~') || name.trim_end_matches("/**").contains('/') => {
            vec![folders.resolve(name)]
        }
        None => vec![folders.resolve(&format!("**/{name}"))],
    }
}
