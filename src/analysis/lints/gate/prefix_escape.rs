use super::context::{LintContext, LintedRule, admits, constraint};
use crate::base::names::names_path;
use crate::base::sentence;
use crate::findings::{Finding, Lint, Severity};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::host::host_of;
use crate::gate::proof::Answer;

pub(crate) static LINT: Lint = Lint {
    code: "prefix-escape",
    title: "Prefixes on a path or URL",
    finds: "A `prefix` on a path or URL, or a pattern that starts with a folder or a host, that some call gets past.",
    why: "A prefix compares text. `/docs/../etc` and `/docs-old` both start with `/docs`, and `https://acme.example.net` starts with `https://acme.example`. `within` and `host` compare what the text means.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "prefix": "/docs/"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]}]"#,
};

struct Escape {
    /// What a call that gets past is like.
    shown: Constraint,
    how: &'static str,
    /// The operator and operand to use instead.
    better: Option<(&'static str, String)>,
}

pub(crate) async fn check<'w>(gate: &LintContext<'w>, subject: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in subject.rule.constraints.iter().enumerate() {
        let Some((prefix, is_all)) = prefix_of(&own.operator, admits(subject.rule, own)) else {
            continue;
        };
        let Some(Escape { shown, how, better }) = escape(own, prefix, admits(subject.rule, own))
        else {
            continue;
        };
        // A file in a closed folder shows more than the folder's own name does.
        let is_inside = matches!(shown.operator, Operator::Within(_)) && !shown.not;
        let file = constraint(&own.arg, "matches", r"/notes\.txt$", false).filter(|_| is_inside);
        let shown = Vec::from_iter([shown].into_iter().chain(file));
        let Answer::Found(example) = gate.gap(subject, at, &shown).await else { continue };
        let fix = better.filter(|_| is_all).and_then(|(operator, operand)| {
            let description = sentence!("Use {}", format!("{operator} {operand}"));
            Some(subject.replace_constraint(
                at,
                constraint(&own.arg, operator, &operand, own.not)?,
                description,
            ))
        });
        let message = sentence!(
            "tests {} for the prefix {}, which {how} gets past.",
            own.arg.as_str(),
            prefix
        );
        let finding = subject.finding(&LINT, Severity::Warning, own.arg.as_str(), message);
        findings.push(finding.with_example(example).with_fix(fix));
    }
    findings
}

/// The text that a value must start with, and whether the operator asks for nothing more.
fn prefix_of(operator: &Operator, admits: bool) -> Option<(&str, bool)> {
    match operator {
        Operator::Prefix(prefix) => Some((prefix, true)),
        Operator::Matches(pattern) if admits && host_meant(pattern.as_str()).is_some() => {
            Some((pattern.as_str(), false))
        }
        Operator::Matches(pattern) if admits && !pattern.as_str().contains('|') => {
            let body = pattern.as_str().strip_prefix('^')?;
            let literal = body.split(regex_syntax::is_meta_character).next()?;
            let (folder, rest) = body.split_at_checked(literal.rfind('/')? + 1)?;
            folder.starts_with('/').then_some((folder, ["", ".*", ".*$"].contains(&rest)))
        }
        _ => None,
    }
}

/// The host that a pattern such as `^https://.*\.acme\.example/` spells out.
fn host_meant(pattern: &str) -> Option<String> {
    let (scheme, rest) = pattern.split_once("://").filter(|_| !pattern.contains('|'))?;
    let rest = rest.replace("[^/", "[").replace(r"\.", ".");
    let (authority, _) = rest.split_once('/').filter(|_| scheme.starts_with("^http"))?;
    let before = authority.trim_end_matches(|c: char| c.is_alphanumeric() || ".-".contains(c));
    match authority.strip_prefix(before)? {
        name if before.is_empty() => Some(name.to_owned()),
        name => name.starts_with('.').then(|| format!("*{name}")),
    }
}

fn escape(own: &Constraint, prefix: &str, admits: bool) -> Option<Escape> {
    let shown = |operator, operand: &str, not| constraint(&own.arg, operator, operand, not);
    if let Some(host) = host_meant(prefix) {
        return Some(Escape {
            shown: shown("host", &host, true)?,
            how: "another host",
            better: None,
        });
    }
    if let Ok(host) = host_of(prefix) {
        let path = prefix.split_once("://")?.1.split_once('/').map(|(_, path)| path);
        let (shown, how, better) = match (admits, path) {
            (true, None) => (
                shown("host", &host, true)?,
                "a longer host name",
                Some(("prefix", format!("{prefix}/"))),
            ),
            (true, Some("")) => return None,
            (true, Some(_)) => (
                shown("prefix", &format!("{}/../admin", prefix.trim_end_matches('/')), false)?,
                "a step up the path",
                None,
            ),
            (false, None | Some("")) => {
                (shown("host", &host, false)?, "another spelling of the URL", Some(("host", host)))
            }
            (false, Some(path)) => {
                let respelt = format!("https://{}/{path}", host.to_uppercase());
                (shown("prefix", &respelt, false)?, "another spelling of the URL", None)
            }
        };
        return Some(Escape { shown, how, better });
    }
    if !prefix.starts_with('/') && !prefix.starts_with("./") && !names_path(own.arg.as_str()) {
        return None;
    }
    // `/tmp/build-` is the start of a name, for which no folder stands.
    let is_folder = prefix.ends_with(|c: char| c == '/' || c.is_alphanumeric());
    let folder =
        if is_folder { prefix } else { prefix.rsplit_once('/').map_or(".", |(parent, _)| parent) };
    let folder = Some(folder.trim_end_matches('/')).filter(|it| !it.is_empty()).unwrap_or("/");
    let how =
        if admits { "a step up the tree or a longer name" } else { "another spelling of the path" };
    let shown = match admits || is_folder {
        true => shown("within", folder, admits)?,
        false => shown("within", &format!("{prefix}1"), false)?,
    };
    Some(Escape { shown, how, better: is_folder.then(|| ("within", folder.to_owned())) })
}
