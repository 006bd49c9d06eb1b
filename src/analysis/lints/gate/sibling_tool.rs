use std::collections::HashSet;

use super::boundary::{Boundary, arguments_like};
use super::context::{LintContext, only_reads};
use crate::analysis::languages::named_values;
use crate::base::names::{has_word, names_path, names_url, words};
use crate::base::{Sentence, Verdict, json, sentence};
use crate::findings::{Finding, Fix, Lint, Severity};
use crate::gate::catalog::Entry;
use crate::gate::policy::Constraint;
use crate::gate::policy::constraint::{ArgPath, Operator};

pub(super) static LINT: Lint = Lint {
    code: "sibling-tool",
    title: "Restrictions that another tool can bypass",
    finds: "A rule keeps one tool away from a folder, host, file or branch, but another tool of the same server can access it without a prompt. The rule can list either what is forbidden or what is allowed. If a rule refuses a tool completely, the lint also finds tools with a similar name. Toolgate recognises the arguments by their names, such as `path`, `paths[]`, `source` and `url`.",
    why: "A rule restricts only the tools that it lists. It does not protect the files or hosts themselves. When a call to one tool is refused, an agent often tries another tool.",
    bad: r#"[{"id": 1, "priority": 10, "effect": "deny", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs", "not": true}]}]"#,
    good: r#"[{"id": 1, "priority": 10, "effect": "allow", "tool": "read_file", "constraints": [{"arg": "path", "within": "/docs"}]},
 {"id": 2, "priority": 20, "effect": "deny", "tool": "*_file*"}]"#,
};

/// A finding's message names at most this many tools.
const MOST_NAMED: usize = 16;

/// A tool that bypasses a boundary, with the constraints of a deny rule that would stop it.
type Bypass<'w> = (&'w Entry, Vec<Constraint>);

pub(super) async fn check<'w>(
    cx: &LintContext<'w>,
    boundaries: &[Boundary<'_, 'w>],
) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for boundary in boundaries {
        let (mut open, mut example) = (Vec::new(), None);
        let key = |tool: &Entry, bypass: &[Constraint]| {
            (tool.id, &boundary.linted.rule.agent, json::compact(&bypass))
        };
        // A limit on where an agent writes does not imply a limit on where it reads.
        let tools =
            boundary.sibling_tools(cx).filter(|it| only_reads(boundary.tool) || !only_reads(it));
        for tool in tools {
            cx.prover.work.pause(100).await;
            for bypass in possible_bypasses(cx, boundary, tool) {
                if !reported.contains(&key(tool, &bypass))
                    && let Some(call) = boundary.call_bypassing(cx, tool, &bypass).await
                {
                    example.get_or_insert(call);
                    open.push((tool, bypass));
                }
            }
        }
        let Some(example) = example else { continue };
        let finding = finding(cx, boundary, &open).with_example(example);
        if finding.severity != Severity::Note {
            reported.extend(open.iter().map(|(tool, bypass)| key(tool, bypass)));
        }
        findings.push(finding);
    }
    findings
}

/// The ways in which `tool` might bypass the boundary, each as the constraints on such a call.
fn possible_bypasses(
    cx: &LintContext<'_>,
    boundary: &Boundary<'_, '_>,
    tool: &Entry,
) -> Vec<Vec<Constraint>> {
    let rule = boundary.linted.rule;
    // Suppose that the boundary confines one tool to `/docs`, and another rule confines this tool
    // to `/tmp`. Reaching outside `/docs` is then intended. This excuse does not apply to a
    // boundary that closes a folder or host.
    let has_own_limits = |arg: &ArgPath| {
        cx.gate.policy.rules_naming(tool).any(|(_, other)| {
            (other.agent.is_none() || rule.agent.is_none() || other.agent == rule.agent)
                && other.constraints.iter().any(|it| it.arg == *arg && other.admits(it))
        })
    };
    let on_each_argument = |own: &Constraint| {
        let is_guarded = |arg: &ArgPath| {
            // A list of names for one argument says nothing about the same tool's other arguments.
            (rule.covers_tool(tool) && *arg == own.arg)
                || (tool.id == boundary.tool.id && !is_place(own))
                || (own.not && has_own_limits(arg))
        };
        let open = arguments_like(cx, tool, own).into_iter().filter(|arg| !is_guarded(arg));
        let conditions = || [own].into_iter().chain(&boundary.and_outside);
        let on = |arg: ArgPath| {
            conditions().map(|it| Constraint { arg: arg.clone(), ..it.clone() }).collect()
        };
        open.map(on).collect()
    };
    let declares = |arg: &str| cx.field(tool, arg).is_some();
    let takes_the_call = match (&boundary.forbidden, rule.constraints.as_slice()) {
        (Some(forbidden), _) => return on_each_argument(forbidden),
        (_, [only]) if names_path(only.arg.as_str()) || names_url(only.arg.as_str()) => {
            return on_each_argument(only);
        }
        (_, []) => {
            let fields = cx.fields(boundary.tool);
            have_similar_names(boundary.tool, tool)
                && !fields.is_empty()
                && fields.iter().all(|field| declares(&field.name))
        }
        (_, all) => all.iter().all(|it| declares(it.arg.as_str())),
    };
    Vec::from_iter((takes_the_call && !rule.covers_tool(tool)).then(|| rule.constraints.clone()))
}

/// Whether one name has all the words of the other, like `read_text_file` and `read_file`.
fn have_similar_names(one: &Entry, other: &Entry) -> bool {
    let (one, other) = (words(&one.tool.name), words(&other.tool.name));
    let within = |few: &[String], more: &[String]| few.iter().all(|word| more.contains(word));
    within(&one, &other) || within(&other, &one)
}

fn finding(cx: &LintContext<'_>, boundary: &Boundary<'_, '_>, open: &[Bypass<'_>]) -> Finding {
    let mut names: Vec<&str> = open.iter().map(|(tool, _)| tool.call_name()).collect();
    names.dedup();
    let own = boundary.tool.call_name();
    let mut distinct = Vec::from_iter(open.iter());
    distinct.dedup_by_key(|(tool, _)| tool.id);
    let named = distinct.iter().map(|(tool, bypass)| match bypass.first() {
        Some(other) if tool.id == boundary.tool.id => {
            sentence!("the {} argument of the same tool", other.arg.as_str())
        }
        _ => sentence!("{}", tool.call_name()),
    });
    let tools = Sentence::some_of(named, MOST_NAMED);
    let them = if names.len() == 1 { "that tool" } else { "those tools" };
    let effect = boundary.linted.rule.effect;
    let (message, fix) = match boundary.forbidden {
        Some(_) => {
            let place = places(boundary);
            let (verb, to) =
                if boundary.keeps_inside() { ("limit", "to") } else { ("keep", "away from") };
            let message = sentence!(
                "{verb}s {} {to} {}, but an agent can bypass this rule without a prompt by using {}.",
                own,
                place,
                tools
            );
            (message, sentence!("Also {verb} {them} {to} {}", place))
        }
        None if effect == Verdict::Ask => {
            let message = sentence!(
                "asks about a call to {}, but the same call runs without a prompt if an agent uses {}.",
                own,
                tools
            );
            (message, sentence!("Refuse the same calls to {them}"))
        }
        None => {
            let message = sentence!(
                "refuses a call to {}, but the same call runs without a prompt if an agent uses {}.",
                own,
                tools
            );
            (message, sentence!("Also refuse the same calls to {them}"))
        }
    };
    // A deny fails closed, so it also refuses the calls that leave its argument out.
    let optional = open.iter().find_map(|(tool, bypass)| {
        let mut args = bypass.iter().filter(|it| !it.arg.has_list()).map(|it| it.arg.as_str());
        let arg = args.find(|arg| cx.field(tool, arg).is_some_and(|it| !it.required))?;
        Some(sentence!(
            ". This change also refuses calls to {} that have no {} argument",
            tool.call_name(),
            arg
        ))
    });
    // A folder or a host is evidently meant for every tool. A name may be meant for just one.
    let is_evident = optional.is_none() && boundary.forbidden.as_ref().is_some_and(is_place);
    let description = fix.and(optional.unwrap_or_default());
    // Forbidding one action in a repository, such as opening issues, does not suggest that every
    // change to it should be forbidden. So that case is only a note.
    let constraints = &boundary.linted.rule.constraints;
    let is_one_action = !only_reads(boundary.tool)
        && !constraints.is_empty()
        && constraints.iter().all(|it| has_word(it.arg.as_str(), "owner repo"));
    let severity = if is_one_action { Severity::Note } else { Severity::Warning };
    // The tools' names go in the key, so that accepting this finding does not cover a tool that is
    // added later.
    let finding = boundary.linted.finding(&LINT, severity, &names.join(" "), message);
    let fix_with = |effect, description| {
        let edits = open.iter().map(|(tool, it)| boundary.add_rule(cx, tool, effect, it.clone()));
        let fix = Fix::changing_verdicts(description, edits.collect());
        if is_evident { fix } else { fix.needing_decision() }
    };
    if effect != Verdict::Ask {
        return finding.with_fix(fix_with(Verdict::Deny, description));
    }
    // An ask that runs first fails its check if it overrides a deny.
    let asking = fix_with(Verdict::Ask, sentence!("Also ask about the same calls to {them}"));
    let refusing = fix_with(Verdict::Deny, description).needing_decision();
    finding.with_fix(Fix::first_of([asking, refusing]))
}

fn is_place(constraint: &Constraint) -> bool {
    matches!(constraint.operator, Operator::Within(_) | Operator::Host(_))
}

/// The folders, hosts, names and patterns of a boundary.
fn places(boundary: &Boundary<'_, '_>) -> Sentence {
    let operands = boundary.conditions().flat_map(|it| match &it.operator {
        Operator::Matches(pattern) => vec![pattern.as_str().into()],
        operator => named_values(operator),
    });
    let written = operands.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
    Sentence::some_of(Vec::from_iter(written).iter().map(|it| sentence!("{}", it)), 4)
}
