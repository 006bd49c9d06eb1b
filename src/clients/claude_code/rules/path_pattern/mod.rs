//! The specifier of a Read or Edit rule: a root, then a case-insensitive gitignore pattern.
//!
//! A pattern is parsed once. Matching, inclusion and examples all work from that parsed form.

mod characters;
mod glob;

pub(crate) use characters::fold_case;
use glob::{ANY_FILE, Glob, GlobError};

use crate::base::automaton::{Automaton, State};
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
    /// Returns the root's folder for a rule from `source`.
    pub fn folder(self, source: Origin, folders: &Folders) -> String {
        match (self, source) {
            (Self::Filesystem | Self::Drive, _) => "/".to_owned(),
            (Self::Home, _) => folders.home.clone(),
            (Self::Settings, Origin::File(Layer::User)) => folders.resolve("~/.claude"),
            (Self::Settings, Origin::File(Layer::Cli)) => folders.resolve("~/cli"),
            (Self::Settings, _) => folders.cwd.clone(),
            (Self::WorkingDirectory, _) => folders.shell_folder.clone(),
        }
    }
}

/// The paths that a Read or Edit rule covers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    pub root: Root,
    /// The text below the root, as written.
    glob: String,
    /// The pattern is `!p`, which cancels earlier patterns.
    pub negated: bool,
    /// The pattern matches at any depth below the root, as `*.env` does.
    pub floats: bool,
    /// How the client reads the pattern's brackets and backslashes is not known, so the pattern
    /// could cover anything below the root.
    pub garbled: bool,
    /// The pattern ends in `/`, so it matches only what is inside a folder.
    pub(crate) folders_only: bool,
    /// The pattern is about the contents of a folder, as `src/**` and `src/` are.
    names_folder: bool,
    matcher: Glob,
    /// What the author probably meant, if the pattern is garbled or matches nothing. Examples are
    /// built from this.
    intended: Option<Glob>,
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

        // In gitignore a leading `#` starts a comment. The client treats it as a literal character
        // in deny and ask rules, but an allow rule such as `#notes` matches nothing.
        let has_hash = relative && body.starts_with('#');
        let matcher = if body.is_empty() || (has_hash && list == Verdict::Allow && !subtree) {
            Some(Glob::nothing())
        } else if has_hash && body.contains(['[', '\\']) {
            None
        } else {
            compile(body.trim_start_matches('/'), list, floats, folders_only)
        };
        let garbled = matcher.is_none();
        let intended = matcher.as_ref().is_none_or(Glob::is_nothing).then(|| {
            let plain = body.trim_start_matches('/').replace(['[', ']', '\\'], "");
            Glob::parse(&spell_out(&plain, floats, folders_only)).unwrap_or(Glob::nothing())
        });
        let names_folder =
            folders_only || glob.ends_with("**") && body.rsplit('/').next() != Some("**");
        let (folders_only, matcher) =
            matcher.map_or((false, Glob::everything()), |matcher| (folders_only, matcher));

        let glob = glob.to_owned();
        Self { root, glob, negated, floats, garbled, folders_only, names_folder, matcher, intended }
    }

    /// Returns the text below the root, for lints about how a rule is spelt. To learn what the rule
    /// covers, use [`Self::covers`], [`Self::includes`] or [`Self::example`].
    pub(crate) fn as_written(&self) -> &str {
        &self.glob
    }

    /// Returns true for `//**`.
    pub(crate) fn is_everything(&self) -> bool {
        self.root == Root::Filesystem && self.glob == "**"
    }

    /// Returns true if this pattern is known to cover every path that `inner` covers. The caller
    /// must check that their roots are the same folder.
    pub(crate) fn includes(&self, inner: &Self) -> bool {
        let is_comparable = !(self.garbled || inner.garbled || self.folders_only || self.negated);
        self == inner || is_comparable && self.matcher.includes(&inner.matcher)
    }

    /// Returns the absolute path of a likely file that the pattern covers, or was meant to cover.
    pub(crate) fn example(&self, source: Origin, folders: &Folders) -> String {
        let mut path = self.intended.as_ref().unwrap_or(&self.matcher).example();
        if path.is_empty() {
            path += ANY_FILE;
        } else if self.names_folder {
            path += match path.rsplit('/').next() {
                Some(".ssh") => "/id_ed25519",
                Some(".aws") => "/credentials",
                _ => "/notes.txt",
            };
        }
        match self.root {
            Root::Drive => path,
            root => format!("{}/{path}", root.folder(source, folders).trim_end_matches('/')),
        }
    }

    /// The texts that [`Self::covers`] accepts, each after `root`. Returns `None` if the pattern is
    /// garbled, or tests the edge of a word.
    pub(crate) fn automaton(&self, root: &str) -> Option<Automaton> {
        let (mut paths, named) = self.up_to_name(root)?;
        let inside = glob::folders(&mut paths, named);
        let last = if self.folders_only { glob::name(&mut paths, inside) } else { inside };
        paths.accept(last);
        Some(paths)
    }

    /// Like [`Self::automaton`], but only the files and folders that the pattern itself names, and
    /// not what is inside them.
    pub(crate) fn names(&self, root: &str) -> Option<Automaton> {
        let (mut paths, named) = self.up_to_name(root)?;
        paths.accept(named);
        Some(paths)
    }

    fn up_to_name(&self, root: &str) -> Option<(Automaton, State)> {
        let mut paths = Automaton::default();
        let start = paths.start();
        let below_root = paths.text(start, root);
        let named = self.matcher.extend(&mut paths, below_root).filter(|_| !self.garbled)?;
        Some((paths, named))
    }

    /// Returns the pattern as an absolute path.
    pub fn resolved(&self, source: Origin, folders: &Folders) -> String {
        let folder = self.root.folder(source, folders);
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

    /// Returns names that every matching path contains. The drive is left out, as paths spell it
    /// `/c`.
    pub(super) fn required_names(&self) -> impl Iterator<Item = &str> {
        self.matcher.literal_names().skip(usize::from(self.root == Root::Drive))
    }

    /// Returns texts that every matching path contains, once it is case-folded.
    pub(super) fn required_pieces(&self) -> Vec<&str> {
        self.matcher.literals().flat_map(|it| it.split(['/', ':'])).collect()
    }

    /// Returns true if the pattern matches the path or a folder above it. The path must be
    /// case-folded, relative to the root, and have a slash after every name.
    pub(crate) fn covers(&self, path: &str) -> bool {
        !self.named_lengths(path).is_empty()
    }

    /// Like [`Self::covers`], but returns the length of each prefix that matches, in ascending
    /// order.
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

/// Compiles a pattern, or returns `None` if it is garbled. An invalid allow pattern matches
/// nothing. In an invalid deny or ask pattern, the brackets and a final backslash are literal.
fn compile(body: &str, list: Verdict, floats: bool, folders_only: bool) -> Option<Glob> {
    let parse = |body: &str| Glob::parse(&spell_out(body, floats, folders_only));
    let before_star = body.strip_suffix(r"\*").filter(|_| list != Verdict::Allow);
    let has_open_class = body.rsplit_once('[').is_some_and(|(_, rest)| !rest.contains(']'));
    if has_open_class && (folders_only || before_star.is_some()) {
        return None;
    }
    // In deny and ask, a final star is a wildcard even after a backslash.
    match before_star.map_or_else(|| parse(body), |rest| parse(&format!("{rest}*"))) {
        Err(GlobError::Invalid) if list == Verdict::Allow => Some(Glob::nothing()),
        Err(GlobError::Invalid) if !body.trim_end_matches('\\').contains(['*', '?', '\\']) => {
            parse(&body.replace('\\', r"\\").replace('[', r"\[")).ok()
        }
        parsed => parsed.ok(),
    }
}

/// Returns the pattern in the form that [`Glob`] parses: anchored, with a slash after every name.
fn spell_out(body: &str, floats: bool, folders_only: bool) -> String {
    // A final `**` must match at least one name. The exception is `d/**/`, which also matches the
    // folder `d` itself. `**/` alone is no exception, because no pattern matches the root.
    let names_folder = folders_only && body.split('/').any(|name| name != "**");
    let needs_name = body.rsplit('/').next() == Some("**") && !names_folder;
    let (above, below) = (if floats { "**/" } else { "" }, if needs_name { "*/" } else { "" });
    format!("{above}{body}/{below}")
}

/// Escapes the characters of a path that a pattern would treat as special.
pub(crate) fn escape(path: &str) -> String {
    let escaped = |c| matches!(c, '*' | '?' | '[' | '\\').then_some('\\').into_iter().chain([c]);
    path.chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 20] = [
        "a", "a", "B", "b", "ab", "*", "*", "**", "**", "a*", "*b", "*.*", "?", "a?*", "[ab]",
        "[!a]", r"\d", r"\[a\]", r"a\*b", "a b",
    ];

    #[test]
    fn a_pattern_covers_its_example_and_whatever_it_includes() {
        let mut random = fastrand::Rng::with_seed(1);
        let patterns = Vec::from_iter((0..400).map(|_| {
            let names =
                Vec::from_iter((0..random.usize(1..4)).filter_map(|_| random.choice(NAMES)));
            let start = random.choice(["", "/"]).unwrap();
            let end = random.choice(["", "", "", "/", "/**", " "]).unwrap();
            let list = random.choice(Verdict::ALL).unwrap();
            PathPattern::parse(&[start, &names.join("/"), end].concat(), list)
        }));
        let example = |pattern: &PathPattern| {
            fold_case(
                pattern.example(Origin::Flag, &Folders::new("/", "/")).trim_start_matches('/'),
            ) + "/"
        };
        let mut paths = Vec::from_iter(patterns.iter().map(example));
        paths.extend((0..200).map(|_| {
            let names = ["a/", "b/", "ab/", "c/"];
            String::from_iter((0..random.usize(1..6)).filter_map(|_| random.choice(names)))
        }));
        paths.sort();
        paths.dedup();
        let mut inclusions = 0;
        for inner in &patterns {
            assert!(inner.covers(&example(inner)), "{inner:?} misses {}", example(inner));
            let covered = Vec::from_iter(paths.iter().filter(|path| inner.covers(path)));
            for outer in patterns.iter().filter(|outer| *outer != inner && outer.includes(inner)) {
                inclusions += 1;
                let missed = covered.iter().find(|path| !outer.covers(path));
                assert_eq!(missed, None, "{outer:?} does not include {inner:?}");
            }
        }
        assert!(inclusions > 1_000);
    }
}
