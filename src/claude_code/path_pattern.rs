//! The specifier of a Read or Edit rule: a root, then a case-insensitive gitignore pattern.

use super::path_glob::Glob;
use super::paths::{self, Place};
use super::{Layer, Source};
use crate::verdict::Verdict;

/// What a path pattern is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// `//p`
    Filesystem,
    /// `~/p`
    Home,
    /// `/p`, whose folder depends on the layer.
    Settings,
    /// `p` or `./p`
    WorkingDirectory,
    /// `C:/p`, a form that the documentation does not have.
    Drive,
}

impl Root {
    /// The folder that it stands for, in a rule from `source`.
    pub fn folder(self, source: Source, place: &Place) -> String {
        match (self, source) {
            (Self::Filesystem | Self::Drive, _) => "/".to_owned(),
            (Self::Home, _) => place.home.clone(),
            (Self::Settings, Source::File(Layer::User)) => place.resolve("~/.claude"),
            (Self::Settings, Source::File(Layer::Cli)) => place.resolve("~/cli"),
            (Self::Settings, _) => place.cwd.clone(),
            (Self::WorkingDirectory, _) => place.shell_folder.clone(),
        }
    }
}

/// Which paths a Read or Edit rule covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    pub root: Root,
    /// The pattern below the root, as written.
    pub glob: String,
    /// `!p`, which cancels earlier patterns.
    pub negated: bool,
    /// It matches at any depth below the root.
    pub floats: bool,
    folders_only: bool,
    matcher: Glob,
}

impl PathPattern {
    pub fn parse(specifier: &str, list: Verdict) -> Self {
        let drive = paths::is_windows(specifier).then(|| specifier.replace('\\', "/"));
        let (root, glob) = if let Some(path) = &drive {
            (Root::Drive, path.as_str())
        } else if let Some(rest) = specifier.strip_prefix("//") {
            (Root::Filesystem, rest)
        } else if let Some(rest) = specifier.strip_prefix("~/") {
            (Root::Home, rest)
        } else if let Some(rest) = specifier.strip_prefix('/') {
            (Root::Settings, rest)
        } else {
            (Root::WorkingDirectory, specifier.strip_prefix("./").unwrap_or(specifier))
        };
        let relative = root == Root::WorkingDirectory;
        let negated = relative && glob.starts_with('!');
        let body = glob.strip_prefix('!').filter(|_| negated).unwrap_or(glob);
        let body = single_slashes(body);
        let (body, subtree) = body.strip_suffix("/**").map_or((&*body, false), |rest| (rest, true));
        let body = if body.ends_with(r"\ ") { body } else { body.trim_end_matches(' ') };
        let (body, folders_only) =
            body.strip_suffix('/').map_or((body, false), |rest| (rest, true));
        let floats = relative && !body.contains('/') && !(subtree && list == Verdict::Allow);

        // To gitignore a leading `#` is a comment; the client escapes it only in deny and ask.
        let is_comment = relative && list == Verdict::Allow && body.starts_with('#') && !subtree;
        let matcher = if body.is_empty() || is_comment {
            Glob::nothing()
        } else {
            compile(&spell_out(body.trim_start_matches('/'), floats, folders_only), list)
        };
        Self { root, glob: glob.to_owned(), negated, floats, folders_only, matcher }
    }

    /// The pattern with its root written out.
    pub fn resolved(&self, source: Source, place: &Place) -> String {
        let folder = self.root.folder(source, place);
        let depth = if self.floats && !self.glob.starts_with("**") { "**/" } else { "" };
        match self.root {
            Root::Drive => self.glob.clone(),
            _ => format!(
                "{}/{depth}{}",
                folder.trim_end_matches('/'),
                self.glob.trim_start_matches('!')
            ),
        }
    }

    /// Names that every path it matches has. A drive is spelt differently in a path.
    pub(super) fn required_names(&self) -> impl Iterator<Item = &str> {
        self.matcher.literal_names().skip(usize::from(self.root == Root::Drive))
    }

    /// Whether it matches the path or a folder above it. The path is case-folded, starts below
    /// the root, and has a slash after every name.
    pub(super) fn covers(&self, path: &str) -> bool {
        !self.named_lengths(path).is_empty()
    }

    /// The lengths of that path and of the folders above it that it matches, in ascending order.
    pub(super) fn named_lengths(&self, path: &str) -> Vec<usize> {
        let mut lengths = self.matcher.matched_lengths(path);
        lengths.retain(|&length| !self.folders_only || length < path.len());
        lengths
    }
}

fn single_slashes(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    chars.dedup_by(|next, last| (*last, *next) == ('/', '/'));
    chars.into_iter().collect()
}

/// A pattern that the client cannot compile approves nothing. To deny or ask, its brackets and a
/// final backslash are taken literally, and if that does not help it covers all below its root.
fn compile(pattern: &str, list: Verdict) -> Glob {
    let literally = || {
        let text = pattern.replace('[', r"\[");
        let text = text.strip_suffix(r"\/").map(|rest| format!(r"{rest}\\/")).unwrap_or(text);
        Glob::parse(&text).or_else(|| Glob::parse("*/"))
    };
    let fallback = || (list != Verdict::Allow).then(literally)?;
    Glob::parse(pattern).or_else(fallback).unwrap_or_else(Glob::nothing)
}

/// The pattern from the root on, with a slash after every name.
fn spell_out(body: &str, floats: bool, folders_only: bool) -> String {
    // A final star is a wildcard even behind a backslash.
    let body = body.strip_suffix(r"\*").map_or_else(|| body.to_owned(), |rest| format!("{rest}*"));
    // `d/**/` takes in `d` itself, but no pattern takes in the root.
    let names_folder = folders_only && body.split('/').any(|name| name != "**");
    let needs_name = body.rsplit('/').next() == Some("**") && !names_folder;
    let (above, below) = (if floats { "**/" } else { "" }, if needs_name { "*/" } else { "" });
    format!("{above}{body}/{below}")
}
