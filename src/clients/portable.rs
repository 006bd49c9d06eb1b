//! Rules in a form that belongs to no client, for converting a policy and for comparing clients.

use serde_json::json;

use super::RuleRef;
use super::paths::{Folders, below};
use crate::base::{Call, Verdict, glob};
use crate::commands::{self, Wildcard, other_spellings};

#[derive(Clone, Debug)]
pub struct PortableRule {
    pub(crate) subject: Subject,
    pub(crate) effect: Verdict,
    /// The client's own rule. `None` for a default, or for what a setting implies.
    pub(crate) origin: Option<RuleRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Command(Wildcard),
    /// An absolute path, in which `*` stays within a name and `**` is any number of names.
    Read(String),
    Edit(String),
    /// A host name, in which `*` is any text.
    Host(String),
    /// An MCP server's name and a tool's name, in which `*` is any text.
    Tool(String, String),
    /// Something that only its own client has.
    Other,
}

/// The [`Subject::Read`] or [`Subject::Edit`] of every file.
pub(crate) const EVERY_PATH: &str = "/**";

impl Subject {
    /// The subject as a pattern in which `*` is any text.
    fn text(&self) -> String {
        match self {
            Self::Command(pattern) => pattern.text.clone(),
            Self::Read(text) | Self::Edit(text) | Self::Host(text) => text.clone(),
            Self::Tool(server, tool) => format!("{server} {tool}"),
            Self::Other => String::new(),
        }
    }

    pub(crate) fn is_everything(&self) -> bool {
        matches!(self.text().as_str(), "*" | "* *" | EVERY_PATH)
            && !matches!(self, Self::Command(it) if it.text != "*")
    }

    /// Whether this is known to cover another subject of its kind.
    fn includes(&self, inner: &Self) -> bool {
        match (self, inner) {
            (Self::Command(outer), Self::Command(inner)) => outer.includes(inner),
            (Self::Read(outer), Self::Read(inner)) | (Self::Edit(outer), Self::Edit(inner)) => {
                outer == inner
                    || outer
                        .strip_suffix("/**")
                        .is_some_and(|folder| below(folder, inner).is_some())
            }
            _ => glob::matches(&self.text(), &inner.text()),
        }
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let [own, other] = [self, other]
            .map(|it| it.text().split(['*', '?']).next().unwrap_or("").trim_end().to_owned());
        own.starts_with(&other) || other.starts_with(&own)
    }
}

impl PortableRule {
    pub(crate) fn implied(subject: Subject, effect: Verdict) -> Self {
        Self { subject, effect, origin: None }
    }

    /// Rewrites the rules of one kind for a client in which the strictest match wins. Returns the
    /// verdict on what no rule matches, and the rules that are still needed.
    pub(crate) fn strictest_wins(
        rules: &[Self],
        is_kind: fn(&Subject) -> bool,
    ) -> (Verdict, Vec<&Self>) {
        let own = Vec::from_iter(rules.iter().filter(|it| is_kind(&it.subject)));
        let last_default = own.iter().rposition(|it| it.subject.is_everything());
        let default = last_default.and_then(|at| own.get(at)).map_or(Verdict::Ask, |it| it.effect);
        let own = own.get(last_default.map_or(0, |at| at + 1)..).unwrap_or(&[]);
        // Rules that are already in this order mean the same under both readings.
        let is_needed = |(at, rule): &(usize, &&Self)| {
            let (earlier, later) = own.split_at(*at);
            let is_overridden = later
                .iter()
                .any(|it| it.effect < rule.effect && it.subject.includes(&rule.subject));
            // A restriction that only repeats the default would override its own exceptions.
            let repeats_default = rule.effect == default
                && default != Verdict::Allow
                && later.iter().any(|it| it.effect < default && rule.subject.includes(&it.subject))
                && !earlier
                    .iter()
                    .any(|it| it.effect < default && it.subject.may_overlap(&rule.subject));
            !is_overridden && !repeats_default
        };
        let is_sorted = own.is_sorted_by_key(|it| it.effect);
        (
            default,
            own.iter()
                .enumerate()
                .filter(|it| is_sorted || is_needed(it))
                .map(|it| *it.1)
                .collect(),
        )
    }

    /// Calls on which two clients may read this rule differently, the plainest first.
    pub(crate) fn probes(&self, folders: &Folders) -> Vec<Call> {
        let is_restriction = self.effect != Verdict::Allow;
        let named = |glob: &str| {
            let path = path_example(glob);
            below(&folders.cwd, &path).map_or(path.clone(), str::to_owned)
        };
        let in_shell = |program: &str, word: &str| {
            Some(Call::bash(&format!("{program} {word}")))
                .filter(|_| is_restriction && commands::is_plain(word))
        };
        match &self.subject {
            Subject::Command(pattern) => {
                let line = commands::fill(&pattern.text);
                let bare = pattern
                    .text
                    .strip_suffix(" *")
                    .filter(|_| pattern.matches_bare)
                    .map(commands::fill);
                let others: Vec<String> = match is_restriction {
                    true => other_spellings(&line).into_iter().map(|it| it.0).collect(),
                    false => vec![
                        format!("{line} 2>&1"),
                        format!("{line} > /etc/example"),
                        format!("{line} --example"),
                        format!("./{line}"),
                    ]
                    .into_iter()
                    .chain(commands::risky_uses(pattern))
                    .collect(),
                };
                [line].into_iter().chain(bare).chain(others).map(|it| Call::bash(&it)).collect()
            }
            Subject::Read(glob) => [Call::about("Read", &named(glob))]
                .into_iter()
                .chain(in_shell("cat", &named(glob)))
                .collect(),
            Subject::Edit(glob) => {
                let tools = ["Edit", "Write"].map(|tool| Call::about(tool, &named(glob)));
                tools.into_iter().chain(in_shell("rm", &named(glob))).collect()
            }
            Subject::Host(host) => {
                let host =
                    if host == "*" { "example.com".to_owned() } else { host.replace('*', "www") };
                let spellings = [Some(host.clone()), is_restriction.then(|| host.to_uppercase())];
                spellings.iter().flatten().map(|it| Call::about("WebFetch", it)).collect()
            }
            Subject::Tool(server, tool) => {
                // A client may be unable to tell where the server's name ends.
                let other = (!is_restriction && tool == "*").then(|| format!("{server}_admin"));
                let call = |server: &String| {
                    Call::new(
                        None,
                        &format!("mcp__{server}__{tool}").replace('*', "example"),
                        json!({}),
                    )
                };
                [server].into_iter().chain(&other).map(call).collect()
            }
            Subject::Other => Vec::new(),
        }
    }
}

/// A path that the glob matches.
pub(crate) fn path_example(glob: &str) -> String {
    let glob = if glob == EVERY_PATH { "/srv/**".to_owned() } else { glob.replace("/**/", "/") };
    let glob =
        glob.strip_suffix("/**").map_or(glob.clone(), |folder| format!("{folder}/example.txt"));
    let name = |name: &str| match name
        .strip_suffix('*')
        .filter(|it| it.ends_with(char::is_alphanumeric))
    {
        Some(start) => start.replace('*', "example"),
        None if name == "*.env" => ".env".to_owned(),
        // `.env.example` holds no secret, and is often an exception to such a pattern.
        None if name.ends_with(".env.*") => ".env.local".to_owned(),
        None => name.replace("**", "*").replace('*', "example"),
    };
    Vec::from_iter(glob.split('/').map(name)).join("/").replace('?', "x")
}

/// Patterns in which `*` is any text, slashes too, and that together match all that the glob does.
pub(crate) fn path_wildcards(glob: &str) -> Vec<String> {
    // What a bracket or a brace stands for is not worked out, so the rest becomes a star.
    let glob =
        glob.split_once(['[', '{', '\\']).map_or(glob.to_owned(), |(start, _)| format!("{start}*"));
    let glob = glob.replace('?', "*");
    let mut all = match glob.split_once("/**/") {
        Some((folder, rest)) => {
            let rest = rest.replace("**/", "*");
            let at_any_depth = (!rest.starts_with('*')).then(|| format!("{folder}/*/{rest}"));
            [format!("{folder}/{rest}")].into_iter().chain(at_any_depth).collect()
        }
        None => vec![glob],
    };
    // A last name without a dot may well be a folder.
    let may_be_folder =
        |it: &&String| !it.rsplit('/').next().is_some_and(|name| name.contains(['.', '*']));
    all.extend(Vec::from_iter(all.iter().filter(may_be_folder).map(|it| format!("{it}/*"))));
    all.iter().map(|it| it.replace("**", "*")).collect()
}
