//! The specifier of a Read or Edit rule: a root, then a case-insensitive gitignore pattern.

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
            (Self::Settings | Self::WorkingDirectory, _) => place.cwd.clone(),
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
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    AnyDepth,
    Literal(String),
    Glob(Vec<Token>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    Star,
    Any,
    /// One character inside these ranges.
    One(Vec<(char, char)>),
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
        let (body, subtree) = body.strip_suffix("/**").map_or((body, false), |rest| (rest, true));
        let body = if body.ends_with(r"\ ") { body } else { body.trim_end_matches(' ') };
        let (body, folders_only) =
            body.strip_suffix('/').map_or((body, false), |rest| (rest, true));
        let floats = relative && !body.contains('/') && !(subtree && list == Verdict::Allow);

        // A final star is a wildcard even behind a backslash.
        let lower = body.to_lowercase();
        let lower = lower.strip_suffix(r"\*").map(|rest| format!("{rest}*")).unwrap_or(lower);
        let named = lower.split('/').filter(|name| !name.is_empty()).map(Segment::parse);
        let mut segments: Vec<Segment> =
            floats.then_some(Segment::AnyDepth).into_iter().chain(named).collect();
        // `d/**/` takes in `d` itself, but no pattern takes in the root.
        let names_folder = folders_only && segments.iter().any(|name| *name != Segment::AnyDepth);
        if segments.last() == Some(&Segment::AnyDepth) && !body.is_empty() && !names_folder {
            segments.push(Segment::Glob(vec![Token::Star]));
        }
        // To gitignore a leading `#` is a comment; the client escapes it only in deny and ask.
        if body.is_empty()
            || (relative && list == Verdict::Allow && body.starts_with('#') && !subtree)
        {
            segments = vec![Segment::Literal(String::new())];
        }
        Self { root, glob: glob.to_owned(), negated, floats, folders_only, segments }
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
        let below_root = self.segments.iter().skip(usize::from(self.root == Root::Drive));
        below_root.filter_map(|segment| match segment {
            Segment::Literal(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Whether it matches the path (lower-case names below the root) or a folder above it.
    pub(super) fn covers(&self, names: &[&str]) -> bool {
        let names = if self.folders_only {
            names.split_last().map_or(names, |(_, above)| above)
        } else {
            names
        };
        self.fits(names, true)
    }

    /// Whether it matches this very path.
    pub(super) fn names(&self, names: &[&str], is_folder: bool) -> bool {
        (is_folder || !self.folders_only) && self.fits(names, false)
    }

    fn fits(&self, names: &[&str], open_ended: bool) -> bool {
        let is_star = |segment: &Segment| *segment == Segment::AnyDepth;
        wildcard(&self.segments, names.iter(), open_ended, is_star, |segment, name| {
            segment.matches(name)
        })
    }
}

impl Segment {
    fn parse(text: &str) -> Self {
        if text == "**" {
            return Self::AnyDepth;
        }
        if !text.contains(['*', '?', '[', '\\']) {
            return Self::Literal(text.to_owned());
        }
        let literal = |c| Token::One(vec![(c, c)]);
        let (mut tokens, mut chars) = (Vec::new(), text.chars());
        while let Some(c) = chars.next() {
            tokens.push(match c {
                '*' => Token::Star,
                '?' => Token::Any,
                '\\' => literal(chars.next().unwrap_or(c)),
                '[' => match chars.as_str().split_once(']') {
                    Some((class, rest)) => {
                        chars = rest.chars();
                        Token::class(class)
                    }
                    None => return Self::Literal(String::new()),
                },
                _ => literal(c),
            });
        }
        Self::Glob(tokens)
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::AnyDepth => true,
            Self::Literal(text) => text == name,
            Self::Glob(tokens) => {
                wildcard(tokens, name.chars(), false, |token| *token == Token::Star, Token::matches)
            }
        }
    }
}

impl Token {
    /// Unlike git, the client takes the `!` of `[!a]` for one more member.
    fn class(class: &str) -> Self {
        let chars: Vec<char> = class.chars().collect();
        let (mut ranges, mut rest) = (Vec::new(), chars.as_slice());
        while let [low, '-', high, tail @ ..] | [low @ high, tail @ ..] = rest {
            ranges.push((*low, *high));
            rest = tail;
        }
        Self::One(ranges)
    }

    fn matches(&self, c: char) -> bool {
        match self {
            Self::Star | Self::Any => true,
            Self::One(ranges) => ranges.iter().any(|&(low, high)| (low..=high).contains(&c)),
        }
    }
}

/// Matches a sequence against a pattern with stars. Only the last star is ever retried, so the
/// work is at most the product of the two lengths.
fn wildcard<P, I: Iterator + Clone>(
    mut pattern: &[P],
    mut items: I,
    open_ended: bool,
    is_star: impl Fn(&P) -> bool,
    fits: impl Fn(&P, I::Item) -> bool,
) -> bool {
    let mut retry: Option<(&[P], I)> = None;
    loop {
        match pattern.split_first() {
            Some((first, rest)) if is_star(first) => {
                retry = Some((rest, items.clone()));
                pattern = rest;
            }
            Some((first, rest)) if items.next().is_some_and(|item| fits(first, item)) => {
                pattern = rest
            }
            None if open_ended || items.next().is_none() => return true,
            _ => {
                let Some((after_star, from)) = &mut retry else { return false };
                if from.next().is_none() {
                    return false;
                }
                (pattern, items) = (after_star, from.clone());
            }
        }
    }
}
