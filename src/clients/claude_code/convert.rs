//! Turns Claude Code's settings into rules that belong to no client, and such rules into its file.

use serde_json::{Map, Value, json};

use super::{ClaudeCode, FileAccess, Form, Matcher, Mode, Rule};
use crate::base::{Call, OrderBy, Verdict};
use crate::clients::PortableRule;
use crate::clients::paths::{Folders, below};
use crate::clients::portable::{EVERY_PATH, Subject};
use crate::commands::{LITERAL_STAR, Wildcard};

fn subjects(client: &ClaudeCode, rule: &Rule, form: &Form) -> Vec<Subject> {
    let every = || EVERY_PATH.to_owned();
    let tool =
        form.tool.strip_prefix("mcp__").map(|rest| rest.split_once("__").unwrap_or((rest, "*")));
    match (&form.matcher, form.tool.as_str(), tool) {
        _ if form.parameter.is_some() && matches!(form.matcher, Matcher::Parameter) => {
            vec![Subject::Other]
        }
        (Matcher::Command(pattern), "Bash", _) => vec![Subject::Command(pattern.wildcard())],
        (Matcher::Path(access, pattern), ..) => {
            // Leaving out an exception is the stricter reading.
            let Some(glob) = client.resolve_rule(rule).filter(|_| !pattern.negated) else {
                return Vec::new();
            };
            let glob = glob.strip_suffix('/').map_or(glob.clone(), |folder| format!("{folder}/**"));
            // A file that may be edited may be read, and one that may not be read may not be edited.
            match (access, rule.list) {
                (FileAccess::Edit, Verdict::Allow) | (FileAccess::Read, Verdict::Deny) => {
                    vec![Subject::Read(glob.clone()), Subject::Edit(glob)]
                }
                (FileAccess::Read, _) => vec![Subject::Read(glob)],
                (FileAccess::Edit, _) => vec![Subject::Edit(glob)],
            }
        }
        (Matcher::Domain(host), ..) => vec![Subject::Host(host.clone())],
        (.., Some((server, tool))) => vec![Subject::Tool(server.to_owned(), tool.to_owned())],
        (Matcher::Tool, "Bash", _) => vec![Subject::Command(Wildcard::new("*"))],
        (Matcher::Tool, "Read", _) => vec![Subject::Read(every())],
        (Matcher::Tool, "Edit", _) => vec![Subject::Edit(every())],
        // The other clients cannot tell a new file from an edit.
        (Matcher::Tool, "Write", _) if rule.list != Verdict::Allow => vec![Subject::Edit(every())],
        (Matcher::Tool, "WebFetch", _) => vec![Subject::Host("*".to_owned())],
        _ => vec![Subject::Other],
    }
}

pub(super) fn export(client: &ClaudeCode) -> Vec<PortableRule> {
    let (bare, project) = (client.with_only(Vec::new()), format!("{}/**", client.folders.cwd));
    // What runs only because Claude Code's sandbox is around it must prompt elsewhere.
    let unlisted = if client.switches.sandbox_approves {
        Verdict::Ask
    } else {
        bare.verdict(&Call::bash("unlisted-program"))
    };
    let mut all = vec![PortableRule::implied(Subject::Command(Wildcard::new("*")), unlisted)];
    let defaults = [
        (Subject::Read(EVERY_PATH.to_owned()), "Read", "/srv/example.txt"),
        (Subject::Read(project.clone()), "Read", "example.txt"),
        (Subject::Edit(EVERY_PATH.to_owned()), "Write", "/srv/example.txt"),
        (Subject::Edit(project), "Write", "example.txt"),
        (Subject::Host("*".to_owned()), "WebFetch", "example.com"),
        (Subject::Tool("*".to_owned(), "*".to_owned()), "mcp__example__example", ""),
    ];
    all.extend(defaults.map(|(subject, tool, text)| {
        PortableRule::implied(subject, bare.verdict(&Call::about(tool, text)))
    }));
    let mut rules =
        Vec::from_iter(client.rules().iter().filter_map(|rule| Some((rule, rule.active()?))));
    rules.order_by(|(rule, form)| (rule.list, form.matcher != Matcher::Tool));
    for (rule, form) in rules {
        let effect = if rule.list == Verdict::Ask && client.mode() == Mode::DontAsk {
            Verdict::Deny
        } else {
            rule.list
        };
        all.extend(subjects(client, rule, form).into_iter().map(|subject| PortableRule {
            subject,
            effect,
            origin: Some(rule.to_ref()),
        }));
    }
    all
}

/// The rule for a subject, unless Claude Code has none that is as strict.
fn rule_for(subject: &Subject, effect: Verdict, folders: &Folders) -> Option<String> {
    let path = |tool: &str, glob: &str| {
        let anchored = match (below(&folders.cwd, glob), below(&folders.home, glob)) {
            (Some(rest), _) => format!("/{rest}"),
            (_, Some(rest)) => format!("~/{rest}"),
            _ => format!("/{glob}"),
        };
        Some(if glob == EVERY_PATH { tool.to_owned() } else { Form::write(tool, &anchored) })
    };
    match subject {
        Subject::Command(_) if subject.is_everything() => Some("Bash".to_owned()),
        Subject::Command(pattern)
            if pattern.text.contains(LITERAL_STAR) && effect == Verdict::Allow =>
        {
            None
        }
        Subject::Command(pattern) => {
            Some(Form::write("Bash", &pattern.text.replace(LITERAL_STAR, "*")))
        }
        Subject::Read(glob) => path("Read", glob),
        Subject::Edit(glob) => path("Edit", glob),
        Subject::Host(host) if host == "*" => Some("WebFetch".to_owned()),
        Subject::Host(host) => Some(format!("WebFetch(domain:{host})")),
        Subject::Tool(server, _) if server.contains('*') => {
            (effect != Verdict::Allow).then(|| "mcp__*".to_owned())
        }
        Subject::Tool(server, tool) => Some(format!("mcp__{server}__{tool}")),
        Subject::Other => None,
    }
}

pub(super) fn import(rules: &[PortableRule], folders: &Folders) -> String {
    let kinds: [fn(&Subject) -> bool; 5] = [
        |it| matches!(it, Subject::Command(_)),
        |it| matches!(it, Subject::Read(_)),
        |it| matches!(it, Subject::Edit(_)),
        |it| matches!(it, Subject::Host(_)),
        |it| matches!(it, Subject::Tool(..)),
    ];
    let (mut written, mut refuses_prompts) = (Vec::new(), false);
    let is_implied = |rule: &&PortableRule| {
        rule.effect == Verdict::Allow
            && rule.subject == Subject::Read(format!("{}/**", folders.cwd))
    };
    for is_kind in kinds {
        let (default, own) = PortableRule::strictest_wins(rules, is_kind);
        let has_exceptions = own.iter().any(|it| it.effect == Verdict::Allow);
        // A deny for the whole tool would override its exceptions, so the mode refuses the rest.
        refuses_prompts |= default == Verdict::Deny && has_exceptions;
        let for_all = rules.iter().rfind(|it| is_kind(&it.subject) && it.subject.is_everything());
        let is_reading = for_all.is_some_and(|it| matches!(it.subject, Subject::Read(_)));
        let for_all = for_all.filter(|_| {
            default == Verdict::Allow || !has_exceptions && (default == Verdict::Deny || is_reading)
        });
        let all = for_all.into_iter().chain(own).filter(|it| !is_implied(it));
        written.extend(all.filter_map(|rule| {
            Some((rule.effect, rule_for(&rule.subject, rule.effect, folders)?))
        }));
    }
    let mut seen = std::collections::HashSet::new();
    written.retain(|it| seen.insert(it.clone()));
    let list = |effect: Verdict| {
        let own =
            Vec::from_iter(written.iter().filter(|it| it.0 == effect).map(|it| it.1.as_str()));
        (!own.is_empty()).then(|| (effect.as_str().to_owned(), Value::from(own)))
    };
    let mode = refuses_prompts.then(|| ("defaultMode".to_owned(), Mode::DontAsk.as_str().into()));
    format!(
        "{:#}\n",
        json!({"permissions": Map::from_iter(mode.into_iter().chain(Verdict::ALL.into_iter().filter_map(list)))})
    )
}
