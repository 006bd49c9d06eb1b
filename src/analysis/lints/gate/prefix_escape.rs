use super::context::{LintContext, LintedRule, constraint};
use crate::base::names::names_path;
use crate::base::{Verdict, sentence};
use crate::findings::{Edit, Finding, Fix, Lint, Severity};
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::Operator;
use crate::gate::policy::constraint::host::host_of;
use crate::gate::proof::Answer;

pub(super) static LINT: Lint = Lint {
    code: "prefix-escape",
    title: "Path and URL prefixes that can be bypassed",
    finds: "A `prefix` constraint on a path or URL that a call can bypass. The lint also checks `matches` patterns that start with a folder or a host.",
    why: "A prefix only compares text. `/docs/../etc` and `/docs-old` both start with `/docs`, and `https://acme.example.net` starts with `https://acme.example`. Use `within` to check which folder a path is in, and `host` to check which host a URL is on.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "prefix": "/docs/"}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]}]"#,
};

/// A way to get past a prefix test.
struct Escape {
    /// A constraint that describes the escaping calls, such as "not within `/docs`".
    wanted: Constraint,
    how: &'static str,
    /// The operator and operand to use instead.
    better: Option<(&'static str, String)>,
}

pub(super) async fn check<'w>(cx: &LintContext<'w>, linted: &LintedRule<'w>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, own) in linted.rule.constraints.iter().enumerate() {
        let admits = linted.rule.admits(own);
        let Some((prefix, is_all)) = prefix_of(&own.operator, admits) else { continue };
        let Some(Escape { wanted, how, better }) = escape(own, prefix, admits) else { continue };
        // A file inside the forbidden folder makes a clearer example than the folder itself.
        let is_inside = matches!(wanted.operator, Operator::Within(_)) && !wanted.not;
        let file = constraint(&own.arg, "matches", r"/notes\.txt$", false).filter(|_| is_inside);
        let wanted = Vec::from_iter([wanted].into_iter().chain(file));
        let Answer::Found(example) = cx.find_bypass(linted, at, &wanted).await else { continue };
        let fix = better.filter(|_| is_all).and_then(|(operator, operand)| {
            let better = constraint(&own.arg, operator, &operand, own.not)?;
            let fix = fix(linted, at, better, &format!("{operator} {operand}"))?;
            // `/data/secret` may be meant to cover `/data/secrets.txt`, which `within` does not.
            let is_evident =
                operator != "within" || prefix.starts_with('/') && prefix.ends_with('/');
            Some(if is_evident { fix } else { fix.needing_decision() })
        });
        let arg = own.arg.as_str();
        let message = sentence!(
            "checks whether {} starts with {}, but a call can bypass this check with {how}.",
            arg,
            prefix
        );
        let finding = linted.finding(&LINT, Severity::Warning, arg, message);
        findings.push(finding.with_example(example).with_fix(fix));
    }
    findings
}

/// Uses `better` for the constraint at `at`. It may match spellings that the prefix does not, such
/// as `//docs/a`, so an allow keeps its prefix too if it would otherwise let more run.
fn fix(linted: &LintedRule<'_>, at: usize, better: Constraint, words: &str) -> Option<Fix> {
    let replacing = linted.replace_constraint(
        at,
        better.clone(),
        sentence!("Change the constraint to {}", words),
    );
    if linted.rule.effect != Verdict::Allow {
        return Some(linted.repairing(replacing));
    }
    let mut both = linted.rule.clone();
    both.constraints.insert(at + 1, better);
    let adding = Fix::changing_verdicts(
        sentence!("Add the constraint {}", words),
        vec![Edit::ReplaceRule(both)],
    );
    Fix::first_of([replacing, adding])
}

/// The prefix that the operator requires, and whether the operator requires nothing else. For a URL
/// pattern that [`host_meant`] can read, the whole pattern is returned in place of a prefix.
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

/// The host that a URL pattern means: `*.acme.example` for `^https://.*\.acme\.example/`.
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
    let wanted = |operator, operand: &str, not| constraint(&own.arg, operator, operand, not);
    if let Some(host) = host_meant(prefix) {
        let wanted = wanted("host", &host, true)?;
        return Some(Escape { wanted, how: "a URL on another host", better: None });
    }
    if let Ok(host) = host_of(prefix) {
        let path = prefix.split_once("://")?.1.split_once('/').map(|(_, path)| path);
        let (wanted, how, better) = match (admits, path) {
            (true, None) => (
                wanted("host", &host, true)?,
                "a longer host name",
                Some(("prefix", format!("{prefix}/"))),
            ),
            (true, Some("")) => return None,
            (true, Some(_)) => (
                wanted("prefix", &format!("{}/../admin", prefix.trim_end_matches('/')), false)?,
                "a URL whose path goes up to a parent folder",
                None,
            ),
            (false, None | Some("")) => {
                (wanted("host", &host, false)?, "another spelling of the URL", Some(("host", host)))
            }
            (false, Some(path)) => {
                let respelt = format!("https://{}/{path}", host.to_uppercase());
                (wanted("prefix", &respelt, false)?, "another spelling of the URL", None)
            }
        };
        return Some(Escape { wanted, how, better });
    }
    if !prefix.starts_with('/') && !prefix.starts_with("./") && !names_path(own.arg.as_str()) {
        return None;
    }
    // A prefix such as `/tmp/build-` ends inside a name, so no `within` is equivalent to it.
    let is_folder = prefix.ends_with(|c: char| c == '/' || c.is_alphanumeric());
    let folder =
        if is_folder { prefix } else { prefix.rsplit_once('/').map_or(".", |(parent, _)| parent) };
    let folder = Some(folder.trim_end_matches('/')).filter(|it| !it.is_empty()).unwrap_or("/");
    let how = if admits {
        "a path that goes up to a parent folder or has a longer folder name"
    } else {
        "another spelling of the path"
    };
    let wanted = match admits || is_folder {
        true => wanted("within", folder, admits)?,
        false => wanted("within", &format!("{prefix}1"), false)?,
    };
    Some(Escape { wanted, how, better: is_folder.then(|| ("within", folder.to_owned())) })
}
