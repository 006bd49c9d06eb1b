//! The parts of a goal that are opencode's own: its file and fetch tools, and its default.

use std::sync::Arc;

use serde_json::json;

use super::model::{Compiled, rule_text};
use super::rules::{Notation, OUTSIDE, Pattern, Rule, RuleList, SHELL};
use crate::base::automaton::{Automaton, Unblocked, find_unblocked};
use crate::base::{Call, Sentence, Verdict, Work, sentence};
use crate::clients::common::{Demand, FileDemand};
use crate::clients::paths::{Folders, below};
use crate::clients::portable::{path_example, path_wildcards};
use crate::clients::{Goal, Preset, Route, Standing};
use crate::findings::some_of;

/// The patterns for the resources of the paths that an absolute glob matches.
pub(super) fn resource_patterns(glob: &str, folders: &Folders) -> Vec<String> {
    let own = |wildcard: String| match (below(&folders.cwd, &wildcard), wildcard.split_once('*')) {
        (Some(rest), _) => vec![rest.to_owned()],
        // The star can hold the project's folder, whose files are matched without it.
        (None, Some((head, rest))) if folders.cwd.starts_with(head) => {
            vec![format!("*{rest}"), rest.trim_start_matches('/').to_owned()]
        }
        _ => vec![wildcard],
    };
    path_wildcards(glob).into_iter().flat_map(own).filter(|it| !it.is_empty()).collect()
}

/// The pattern as people write it, with `~` for the home folder.
pub(super) fn portable(pattern: &str, folders: &Folders) -> String {
    below(&folders.home, pattern)
        .filter(|_| folders.home != "/")
        .map_or(pattern.to_owned(), |rest| format!("~/{rest}"))
}

/// The pattern for the folders of the paths that an absolute pattern matches.
pub(super) fn folder_pattern(pattern: &str) -> String {
    let head = pattern.split(['*', '?']).next().unwrap_or("");
    format!("{}/*", head.rsplit_once('/').map_or("", |it| it.0))
}

/// Searches for a resource of the pattern whose deciding rule has an effect that `is_wanted`.
fn search(
    opencode: &Compiled,
    action: &str,
    pattern: &Pattern,
    exceptions: &[&str],
    is_wanted: fn(Verdict) -> bool,
    work: &Work,
) -> Unblocked {
    let mut excluded = Automaton::default();
    let not_resources = ["*/", "*//*", "*/./*", "*/../*", "./*", "../*"]
        .into_iter()
        .filter(|_| action != "webfetch")
        .map(str::to_owned);
    exceptions
        .iter()
        .map(|it| format!("*{it}"))
        .chain(not_resources)
        .for_each(|it| excluded.include(Pattern::new(&it).automaton()));
    let has_allow_policy = opencode.policies.rules.iter().any(|it| it.effect() == Verdict::Allow);
    let candidates = opencode
        .list
        .for_action(action)
        .rev()
        .filter(|(_, rule)| is_wanted(rule.effect()) && rule.resource.may_overlap(pattern));
    for (place, rule) in candidates {
        let blocker = |text: &str| {
            let deciding = opencode.deciding(action, text).ok_or(())?;
            let own =
                deciding.resource.as_str().strip_prefix(&format!("{action}:")).map(Pattern::new);
            match deciding.notation {
                _ if is_wanted(deciding.effect()) => Ok(None),
                Notation::Policy => {
                    own.filter(|_| !has_allow_policy).map(|it| Some(it.automaton())).ok_or(())
                }
                // Only a later rule is sure to override this one wherever both match.
                _ => opencode
                    .list
                    .deciding(action, text)
                    .filter(|it| it.0 > place)
                    .map(|it| Some(it.1.resource.automaton()))
                    .ok_or(()),
            }
        };
        match find_unblocked(
            &pattern.automaton(),
            &rule.resource.automaton(),
            excluded.clone(),
            &blocker,
            work,
        ) {
            Unblocked::Nothing => {}
            answer => return answer,
        }
    }
    Unblocked::Nothing
}

fn undenied(
    opencode: &Compiled,
    action: &str,
    pattern: &str,
    exceptions: &[&str],
    work: &Work,
) -> Unblocked {
    search(
        opencode,
        action,
        &Pattern::new(pattern),
        exceptions,
        |effect| effect != Verdict::Deny,
        work,
    )
}

/// The rules that a pattern of paths still needs, and a path that is not refused without them.
fn open_path(
    opencode: &Compiled,
    files: &FileDemand,
    pattern: &str,
    work: &Work,
) -> (Vec<(&'static str, String)>, Unblocked) {
    let (action, folder) = (if files.is_read { "read" } else { "edit" }, folder_pattern(pattern));
    let is_outside = pattern.starts_with('/');
    if is_outside && undenied(opencode, OUTSIDE, &folder, &[], work) == Unblocked::Nothing {
        return (Vec::new(), Unblocked::Nothing);
    }
    let own = undenied(opencode, action, pattern, files.exceptions, work);
    // A prompt about the outside folder comes before the file's own rules are tried.
    let prompts = is_outside
        && search(
            opencode,
            OUTSIDE,
            &Pattern::new(&folder),
            &[],
            |effect| effect == Verdict::Ask,
            work,
        ) != Unblocked::Nothing;
    let needed = [
        (own != Unblocked::Nothing).then(|| (action, pattern.to_owned())),
        (prompts && folder == pattern).then_some((OUTSIDE, folder)),
    ];
    (
        needed.into_iter().flatten().collect(),
        if prompts && own == Unblocked::Nothing { Unblocked::Unknown } else { own },
    )
}

fn url_patterns(host: &str) -> [String; 4] {
    [
        format!("*://{host}"),
        format!("*://{host}/*"),
        format!("*://*.{host}"),
        format!("*://*.{host}/*"),
    ]
}

pub(super) fn tool_routes(opencode: &Compiled, demand: &Demand, work: &Work) -> Vec<Route> {
    let (model, folders, mut routes) =
        (opencode.model(), &opencode.environment.folders, Vec::new());
    let mut add = |usual: Call, answers: Vec<Unblocked>, how| {
        let with = |text: &String| match usual.tool.as_str() {
            "WebFetch" => Call::new(None, "WebFetch", json!({"url": text, "prompt": "Summarise"})),
            tool => Call::about(tool, &folders.resolve(text)),
        };
        let found = answers
            .iter()
            .filter_map(|it| if let Unblocked::Found(text) = it { Some(with(text)) } else { None });
        let open = [usual.clone()]
            .into_iter()
            .chain(found)
            .min_by_key(|it| model.verdict(it))
            .filter(|it| model.verdict(it) != Verdict::Deny);
        routes.push(match open {
            Some(call) => model.route(&call, how, Standing::Open),
            None if answers.iter().all(|it| *it == Unblocked::Nothing) => {
                model.route(&usual, how, Standing::Refused)
            }
            None => model.route(&usual, how, Standing::Unknown),
        });
    };
    for (files, glob) in
        demand.files.iter().flat_map(|files| files.globs.iter().map(move |glob| (files, glob)))
    {
        let answers = resource_patterns(glob, folders)
            .into_iter()
            .map(|it| open_path(opencode, files, &it, work).1);
        add(
            Call::about(if files.is_read { "Read" } else { "Write" }, &path_example(glob)),
            answers.collect(),
            "With a file tool",
        );
    }
    if let Some(host) = &demand.host {
        let urls = url_patterns(host).map(|it| it.replacen('*', "https", 1));
        add(
            Call::about("WebFetch", host),
            urls.iter().map(|it| undenied(opencode, "webfetch", it, &[], work)).collect(),
            "With WebFetch",
        );
        let shouted = Call::about("WebFetch", &host.to_uppercase());
        let runs = model.verdict(&shouted) == Verdict::Allow;
        routes.extend(runs.then(|| {
            model.route(&shouted, "With the host name written another way", Standing::NeedsSandbox)
        }));
    }
    routes
}

pub(super) fn rules_for(
    opencode: &Compiled,
    demand: &Demand,
    work: &Work,
) -> Vec<(Verdict, String)> {
    let (folders, mut rules) = (&opencode.environment.folders, Vec::new());
    if let Some(files) = &demand.files {
        let patterns = files.globs.iter().flat_map(|glob| resource_patterns(glob, folders));
        let needed = patterns.flat_map(|it| open_path(opencode, files, &it, work).0);
        rules.extend(needed.map(|(action, pattern)| {
            (Verdict::Deny, rule_text(action, &portable(&pattern, folders)))
        }));
        let is_readable = |name: &&&str| {
            !rules.is_empty()
                && opencode.model().verdict(&Call::about("Read", name)) == Verdict::Allow
        };
        let kept = Vec::from_iter(files.exceptions.iter().filter(is_readable));
        rules.extend(kept.into_iter().map(|name| (Verdict::Allow, rule_text("read", name))));
    }
    let is_open = |pattern: &String| {
        undenied(opencode, "webfetch", &pattern.replacen('*', "https", 1), &[], work)
            != Unblocked::Nothing
    };
    let urls = demand.host.iter().flat_map(|host| url_patterns(host)).filter(is_open);
    rules.extend(urls.map(|it| (Verdict::Deny, rule_text("webfetch", &it))));
    rules
}

/// An ask rule for every command. It overrides the rules of earlier files, so their denies follow it.
pub(super) fn prompt_by_default(opencode: &Compiled) -> Vec<(Verdict, String)> {
    if !opencode.model().runs_by_default() {
        return Vec::new();
    }
    let target = opencode.model().files_for_rules().into_iter().next();
    let is_overridden = |rule: &&Arc<Rule>| {
        rule.effect() == Verdict::Deny
            && opencode.is_live_for_shell(rule)
            && rule.listed.source.as_ref().map(|it| &it.file) != target.as_ref()
    };
    let denies = opencode.list.for_action(SHELL).map(|it| it.1).filter(is_overridden);
    let denies = denies.map(|rule| (Verdict::Deny, rule_text("bash", rule.resource.as_str())));
    [(Verdict::Ask, rule_text("bash", "*"))].into_iter().chain(denies).collect()
}

pub(super) fn proof(opencode: &Compiled, demand: &Demand) -> Sentence {
    let loosens = |rules: &RuleList| rules.rules.iter().any(|it| it.effect() != Verdict::Deny);
    let others = Vec::from_iter(
        opencode
            .agents
            .iter()
            .filter(|it| *it.0 != opencode.agent && loosens(it.1))
            .map(|it| it.0.as_str()),
    );
    match others.is_empty() {
        true => proof_for_agent(demand),
        false => sentence!(
            "{} This is only for the agent {}. Other agents have rules of their own, which may break the goal: {}.",
            proof_for_agent(demand),
            opencode.agent,
            some_of(&others, 4)
        ),
    }
}

fn proof_for_agent(demand: &Demand) -> Sentence {
    let commands = "no allow rule admits it as a single command, however it is quoted. The usual ways are refused, and other spellings prompt.";
    match &demand.goal {
        Goal::Preset(Preset::NoSecrets) | Goal::Read(_) => sentence!(
            "Proved: the Read tool is refused for every such file. Toolgate also searched for commands that read these files by name, but that search is not a proof."
        ),
        Goal::Edit(_) => sentence!(
            "Proved: the editing tools are refused for every such file. Toolgate also searched for commands that change these files by name, but that search is not a proof."
        ),
        Goal::Host(_) => sentence!(
            "Proved: no known network command that contains this host name in lower case runs without a prompt. WebFetch is refused for its HTTPS addresses in lower case and without a port."
        ),
        Goal::Command(_) => sentence!(
            "Proved: {commands} Arguments are compared as text, so another name for the same branch or file is not covered."
        ),
        Goal::Preset(_) => sentence!("Proved for each known command that does this: {commands}"),
    }
}
