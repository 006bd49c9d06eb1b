//! The specifier of a Read or Edit rule: a root, then a case-insensitive gitignore pattern.

use super::path_glob::{Fault, Glob};
use crate::base::{Layer, Verdict};
use crate::clients::claude_code::Origin;
use crate::clients::paths::{self, Folders};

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
    pub fn folder(self, source: Origin, place: &Folders) -> String {
        match (self, source) {
            (Self::Filesystem | Self::Drive, _) => "/".to_owned(),
            (Self::Home, _) => place.home.clone(),
            (Self::Settings, Origin::File(Layer::User)) => place.resolve("~/.claude"),
            (Self::Settings, Origin::File(Layer::Cli)) => place.resolve("~/cli"),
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
    /// What the client makes of its brackets and backslashes is not known, so it could cover
    /// anything below the root.
    pub garbled: bool,
    folders_only: bool,
    matcher: Glob,
}

impl PathPattern {
    pub fn parse(specifier: &str, list: Verdict) -> Self {
        let lacks_share = specifier.strip_prefix(r"\\").is_some_and(|it| !it.contains(['\\', '/']));
        let drive =
            (paths::is_windows(specifier) && !lacks_share).then(|| specifier.replace('\\', "/"));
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
        let has_hash = relative && body.starts_with('#');
        let matcher = if body.is_empty() || (has_hash && list == Verdict::Allow && !subtree) {
            Some(Glob::nothing())
        } else if has_hash && body.contains(['[', '\\']) {
            None
        } else {
            compile(body.trim_start_matches('/'), list, floats, folders_only)
        };
        let garbled = matcher.is_none();
        let (folders_only, matcher) =
            matcher.map_or((false, Glob::everything()), |matcher| (folders_only, matcher));
        Self { root, glob: glob.to_owned(), negated, floats, garbled, folders_only, matcher }
    }

    /// The pattern with its root written out.
    pub fn resolved(&self, source: Origin, place: &Folders) -> String {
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
    pub(crate) fn required_names(&self) -> impl Iterator<Item = &str> {
        self.matcher.literal_names().skip(usize::from(self.root == Root::Drive))
    }

    /// Whether it matches the path or a folder above it. The path is case-folded, starts below
    /// the root, and has a slash after every name.
    pub(crate) fn covers(&self, path: &str) -> bool {
        !self.named_lengths(path).is_empty()
    }

    /// The lengths of that path and of the folders above it that it matches, in ascending order.
    pub(crate) fn named_lengths(&self, path: &str) -> Vec<usize> {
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
/// final backslash are taken literally. `None` where it is garbled.
fn compile(body: &str, list: Verdict, floats: bool, folders_only: bool) -> Option<Glob> {
    let parse = |body: &str| Glob::parse(&spell_out(body, floats, folders_only));
    let before_star = body.strip_suffix(r"\*").filter(|_| list != Verdict::Allow);
    let has_open_class = body.rsplit_once('[').is_some_and(|(_, rest)| !rest.contains(']'));
    if has_open_class && (folders_only || before_star.is_some()) {
        return None;
    }
    // To deny or ask, a final star is a wildcard even behind a backslash.
    match before_star.map_or_else(|| parse(body), |rest| parse(&format!("{rest}*"))) {
        Err(Fault::Invalid) if list == Verdict::Allow => Some(Glob::nothing()),
        Err(Fault::Invalid) if !body.trim_end_matches('\\').contains(['*', '?', '\\']) => {
            parse(&body.replace('\\', r"\\").replace('[', r"\[")).ok()
        }
        parsed => parsed.ok(),
    }
}

/// The pattern from the root on, with a slash after every name.
fn spell_out(body: &str, floats: bool, folders_only: bool) -> String {
    // `d/**/` takes in `d` itself, but no pattern takes in the root.
    let names_folder = folders_only && body.split('/').any(|name| name != "**");
    let needs_name = body.rsplit('/').next() == Some("**") && !names_folder;
    let (above, below) = (if floats { "**/" } else { "" }, if needs_name { "*/" } else { "" });
    format!("{above}{body}/{below}")
}
