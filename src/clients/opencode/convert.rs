//! Turns opencode's rules into rules that belong to no client, and such rules into its file.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::client_type::SCHEMA;
use super::decide::action_of;
use super::diff::OTHER_ACTIONS;
use super::goals::{portable, resource_patterns};
use super::model::Compiled;
use super::rules::{ACTIONS, OUTSIDE, Pattern, Rule, SHELL};
use crate::base::{Verdict, contains_word};
use crate::clients::PortableRule;
use crate::clients::paths::{Folders, below};
use crate::clients::portable::{EVERY_PATH, Subject};
use crate::commands::{LITERAL_STAR, unquoted};

/// Only this many stars of one pattern are written out as crossing a slash.
const MOST_STARS: usize = 4;

/// The globs for a pattern of paths, whose stars also match slashes.
fn globs(
    pattern: &Pattern,
    effect: Verdict,
    reaches_outside: bool,
    folders: &Folders,
) -> Vec<String> {
    // Brackets are plain text here, and special in a glob.
    if effect == Verdict::Allow && pattern.as_str().contains(['[', '{']) {
        return Vec::new();
    }
    let text =
        pattern.as_str().replace("**/", "*/").replace("**", "*").replace(['[', ']', '{', '}'], "?");
    let is_in_name = |at: &usize| {
        let (before, after) = text.split_at(*at);
        !before.is_empty() && !before.ends_with('/') && after != "*"
    };
    let across = text
        .match_indices('*')
        .map(|it| it.0)
        .filter(is_in_name)
        .filter(|_| effect != Verdict::Allow);
    let across = across
        .take(MOST_STARS)
        .filter_map(|at| Some(format!("{}*/*{}", text.get(..at)?, text.get(at + 1..)?)));
    [text.clone()]
        .into_iter()
        .chain(across)
        .flat_map(|it| glob(&it, reaches_outside, folders))
        .collect()
}

/// The glob for a pattern in which only a star at the start of a name stands for several names.
fn glob(text: &str, reaches_outside: bool, folders: &Folders) -> Vec<String> {
    let name = |name: &str| {
        if name == "*" {
            "**".to_owned()
        } else if name.starts_with('*') {
            format!("**/{name}")
        } else {
            name.to_owned()
        }
    };
    let glob = Vec::from_iter(text.split('/').map(name)).join("/");
    match text.chars().next() {
        // Paths are resolved before they are matched.
        _ if text.split('/').any(|name| name == "." || name == "..") => Vec::new(),
        // Files of the project are matched by their relative path.
        Some('/') => Vec::from_iter(below(&folders.cwd, &glob).is_none().then_some(glob)),
        Some('*') if reaches_outside => vec![format!("/{glob}")],

        _ => vec![format!("{}/{glob}", folders.cwd.trim_end_matches('/'))],
    }
}

/// The host of a pattern of URLs. An allow rule has one only if it covers the whole host.
fn host_of(pattern: &Pattern, effect: Verdict) -> Option<String> {
    let text = pattern.as_str();
    let rest = text.split_once("://").map_or(text, |it| it.1);
    let (host, path) = rest.split_once('/').unwrap_or((rest, "*"));
    let is_whole = path == "*" && (text.contains("://") || pattern.is_everything());
    let host = if host == "*" {
        host
    } else {
        host.trim_end_matches('*').trim_start_matches(|c| c == '*' && !host.starts_with("*."))
    };
    (is_whole || effect != Verdict::Allow).then(|| host.to_lowercase())
}

fn subjects(
    opencode: &Compiled,
    action: &Pattern,
    resource: &Pattern,
    effect: Verdict,
) -> Vec<Subject> {
    let folders = &opencode.environment.folders;
    // Where outside folders prompt, a rule for every file reaches only the project's without one.
    let outside =
        opencode.deciding(OUTSIDE, "/unlisted/*").map_or(Verdict::Allow, |it| it.effect());
    let paths = || globs(resource, effect, effect >= outside, folders).into_iter();
    let mut all = Vec::new();
    for own in ACTIONS.into_iter().filter(|it| action.matches(it)) {
        match own {
            SHELL if resource.as_str().contains('?') && effect == Verdict::Allow => {}
            SHELL => all.push(Subject::Command(resource.wildcard())),
            "read" => all.extend(paths().map(Subject::Read)),
            "edit" => all.extend(paths().map(Subject::Edit)),
            "webfetch" => all.extend(host_of(resource, effect).map(Subject::Host)),
            _ => {}
        }
    }
    let name = action.as_str();
    let listed = opencode
        .environment
        .mcp_tools()
        .find(|it| action_of(it) == name)
        .map(|it| (it.server.clone(), it.name.clone()));
    let guessed = name
        .strip_suffix("_*")
        .map(|server| (server, "*"))
        .or(name.split_once('_'))
        .or(action.is_everything().then_some(("*", "*")));
    match listed.or(guessed.map(|(server, tool)| (server.to_owned(), tool.to_owned()))) {
        _ if ACTIONS.contains(&name) => {}
        Some((server, tool)) if !contains_word(OTHER_ACTIONS, name) => {
            all.extend(resource.matches("*").then_some(Subject::Tool(server, tool)))
        }
        _ => all.push(Subject::Other),
    }
    all
}

pub(super) fn export(opencode: &Compiled) -> Vec<PortableRule> {
    let portable = |rule: &Rule, subject| PortableRule {
        subject,
        effect: rule.effect(),
        origin: rule.written().cloned(),
    };
    let mut all = Vec::new();
    let is_for_all = |rule: &&Arc<Rule>| rule.resource.is_everything();
    let outside = Vec::from_iter(opencode.list.for_action(OUTSIDE).map(|it| it.1));
    let default = outside.iter().copied().rfind(is_for_all);
    all.extend(default.into_iter().flat_map(|rule| {
        [Subject::Read, Subject::Edit].map(|kind| portable(rule, kind(EVERY_PATH.to_owned())))
    }));
    for rule in &opencode.list.rules {
        all.extend(
            subjects(opencode, &rule.action, &rule.resource, rule.effect())
                .into_iter()
                .map(|it| portable(rule, it)),
        );
    }
    // An outside folder gets the stricter of its own rule and the rule for its files.
    let (mut restrictions, first_file_rule) = (Vec::new(), 2);
    for rule in
        outside.into_iter().filter(|it| !is_for_all(it) && it.resource.as_str().ends_with('*'))
    {
        for (action, kind) in
            [("read", Subject::Read as fn(String) -> Subject), ("edit", Subject::Edit)]
        {
            let of_files = opencode
                .deciding(action, &format!("{}example", rule.resource.head()))
                .map_or(Verdict::Allow, |it| it.effect());
            let own = globs(&rule.resource, rule.effect(), true, &opencode.environment.folders)
                .into_iter()
                .filter(|it| !it.starts_with("/**"));
            let own = own.map(|glob| PortableRule {
                effect: rule.effect().max(of_files),
                ..portable(rule, kind(glob))
            });
            if rule.effect() == Verdict::Allow {
                drop(all.splice(first_file_rule..first_file_rule, own))
            } else {
                restrictions.extend(own)
            }
        }
    }
    all.extend(restrictions);
    for policy in opencode.policies.rules.iter().filter(|it| it.effect() == Verdict::Deny) {
        let (action, resource) =
            policy.resource.as_str().split_once(':').unwrap_or((policy.resource.as_str(), "*"));
        let own = match policy.action.as_str() {
            "mcp.use" => vec![Subject::Tool(action.to_owned(), "*".to_owned())],
            "tool.use" => {
                subjects(opencode, &Pattern::new(action), &Pattern::new(resource), Verdict::Deny)
            }
            _ => Vec::new(),
        };
        all.extend(own.into_iter().map(|it| portable(policy, it)));
    }
    all
}

/// The value of `permission`, in which setting a rule moves it to the end.
#[derive(Default)]
struct Permission(Map<String, Value>);

impl Permission {
    fn set(&mut self, name: &str, resource: &str, effect: Verdict) {
        let Some(rules) = self.0.entry(name).or_insert(json!({})).as_object_mut() else { return };
        if resource == "*" {
            rules.clear();
        }
        rules.shift_remove(resource);
        rules.insert(resource.to_owned(), effect.as_str().into());
    }

    fn get(&self, name: &str) -> Verdict {
        let own = self.0.get(name).and_then(|it| Verdict::from_word(it.get("*")?.as_str()?));
        own.unwrap_or(Verdict::Allow)
    }

    fn set_path(&mut self, action: &str, glob: &str, effect: Verdict, folders: &Folders) {
        let before = self.get(action);
        if glob == EVERY_PATH || glob == format!("{}/**", folders.cwd) {
            self.set(action, "*", effect);
            match (glob == EVERY_PATH, action) {
                (true, "read") => self.set(OUTSIDE, "*", effect),
                (false, "edit") if before != effect => self.set(action, "/*", before),
                _ => {}
            }
            return;
        }
        // A star matches slashes here, so an allow rule with one inside a folder would reach further.
        let widens = glob
            .trim_end_matches("/**")
            .rsplit("/**/")
            .next()
            .is_some_and(|rest| rest.contains('/') && rest.contains(['*', '?', '[']));
        for pattern in resource_patterns(glob, folders)
            .into_iter()
            .filter(|_| effect != Verdict::Allow || !widens)
        {
            let is_outside_folder =
                pattern.starts_with('/') && pattern.ends_with("/*") && effect != Verdict::Ask;
            if is_outside_folder && (action == "read" || effect == Verdict::Allow) {
                self.set(OUTSIDE, &portable(&pattern, folders), effect);
            }
            self.set(action, &portable(&pattern, folders), effect);
        }
    }
}

pub(super) fn import(rules: &[PortableRule], folders: &Folders) -> String {
    let mut permission = Permission::default();
    let default = PortableRule::strictest_wins(rules, |it| matches!(it, Subject::Command(_))).0;
    let is_open_allow = |it: &PortableRule| {
        it.effect == Verdict::Allow && matches!(&it.subject, Subject::Command(it) if !it.is_exact())
    };
    let last_allow = rules.iter().rposition(is_open_allow).filter(|_| default != Verdict::Allow);
    // The rule for every MCP tool has to come first, because its pattern also covers outside folders.
    let (tools, others): (Vec<_>, Vec<_>) =
        rules.iter().enumerate().partition(|it| matches!(it.1.subject, Subject::Tool(..)));
    for (at, PortableRule { subject, effect, .. }) in tools.into_iter().chain(others) {
        match subject {
            Subject::Command(pattern)
                if *effect == Verdict::Allow
                    && (pattern.text.contains(LITERAL_STAR) || pattern.text.contains('?')) => {}
            // Each command of a line is matched by itself, so a pattern for a pipeline is of no use.
            Subject::Command(pattern)
                if !pattern.text.starts_with('*')
                    && unquoted(&pattern.text).0.contains(['|', ';']) => {}
            Subject::Command(pattern) => {
                permission.set("bash", &pattern.text.replace(LITERAL_STAR, "?"), *effect)
            }
            Subject::Read(glob) => permission.set_path("read", glob, *effect, folders),
            Subject::Edit(glob) => permission.set_path("edit", glob, *effect, folders),
            Subject::Host(host) if host == "*" => permission.set("webfetch", "*", *effect),
            // A star would also match the start of another host's address.
            Subject::Host(host) if *effect == Verdict::Allow && host.contains('*') => {}
            Subject::Host(host) if *effect == Verdict::Allow => {
                ["", "/*"].iter().for_each(|end| {
                    permission.set("webfetch", &format!("https://{host}{end}"), *effect)
                });
            }
            Subject::Host(host) => {
                permission.set("webfetch", &format!("*{}*", host.trim_start_matches('*')), *effect)
            }
            Subject::Tool(server, tool) => {
                permission.0.shift_remove(&format!("{server}_{tool}"));
                permission.set(&format!("{server}_{tool}"), "*", *effect);
            }
            Subject::Other => {}
        }
        // Here an allow rule would also approve a redirection to any file.
        if Some(at) == last_allow {
            permission.set("bash", "*>*", default);
        }
    }
    // Without an allow rule for every file, opencode keeps its own prompt for `.env` files.
    if let Some(read) = permission
        .0
        .get_mut("read")
        .and_then(Value::as_object_mut)
        .filter(|it| it.get("*") == Some(&json!("allow")))
    {
        read.shift_remove("*");
    }
    let short = |(name, rules): (String, Value)| {
        let only =
            rules.get("*").filter(|_| rules.as_object().is_some_and(|it| it.len() == 1)).cloned();
        (rules != json!({})).then(|| (name, only.unwrap_or(rules)))
    };
    format!(
        "{:#}\n",
        json!({"$schema": SCHEMA, "permission": Map::from_iter(permission.0.into_iter().filter_map(short))})
    )
}
