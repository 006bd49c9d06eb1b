//! Lists the calls that a rule for a tool, a host, a skill or a subagent can make milder.

use super::evidence::RuleEdit;
use crate::base::{Call, Verdict, Work, glob, main_field};
use crate::clients::Suspects;
use crate::clients::claude_code::rules::{domain, rule::tool_glob};
use crate::clients::claude_code::{ClaudeCode, Form, Matcher, example, lists};

pub(super) fn search(edit: &RuleEdit, form: &Form, work: &Work) -> Suspects {
    let (old, new) = (edit.versions.old.client, edit.versions.new.client);
    let (tool, is_allow) = (form.tool.as_str(), edit.rule.list == Verdict::Allow);
    if !edit.grants() {
        return Suspects::default();
    }
    work.charge(new.rules().len());
    let is_one_tool = !tool_glob(tool).contains('*');
    let is_hidden = is_one_tool && new.hidden_by(tool).is_some();
    let mut found = match &form.matcher {
        // A subagent needs no approval, and an allow rule speaks for no tool but its own.
        _ if is_allow && (is_hidden || tool == "Agent") => return Suspects::only(Vec::new()),
        _ if is_allow && tool == "Skill" => {
            Suspects::only(old.skills_with_tools.iter().map(|it| Call::about(tool, it)).collect())
        }
        Matcher::Domain(pattern) => hosts(new, pattern),
        Matcher::Tool => {
            let known = new
                .mcp_tools()
                .iter()
                .filter(|it| it.server == tool || glob::matches(&tool_glob(tool), &it.name));
            let mut calls = vec![example::of_tool(new, tool)];
            calls.extend(known.map(|it| example::of_tool(new, &it.name)));
            // These tools are decided by name alone, so one call stands for all.
            let is_complete = is_one_tool && main_field(tool).is_none();
            Suspects { calls, is_complete }
        }
        _ => Suspects::default(),
    };
    // A rule on a parameter tells apart calls that are otherwise alike.
    let tests_parameter = |client: &ClaudeCode| {
        let mut forms = client.rules().iter().filter_map(|rule| rule.active());
        forms.any(|it| {
            it.parameter.is_some() && it.matcher == Matcher::Parameter && it.tool.starts_with(tool)
        })
    };
    found.is_complete &= !tests_parameter(old) && !tests_parameter(new);
    found
}

/// The addresses that a domain rule covers, one for each way in which the client can treat them.
fn hosts(new: &ClaudeCode, pattern: &str) -> Suspects {
    let mut hosts = Vec::from_iter(["other", "x.other"].map(|it| pattern.replace('*', it)));
    hosts.dedup();
    let allowed = new.rules().iter().filter_map(|rule| match rule.matcher()? {
        Matcher::Domain(host) if rule.list == Verdict::Allow => Some(host.replace('*', "other")),
        _ => None,
    });
    let named = allowed.chain(lists::TRUSTED_HOSTS.keys().map(str::to_owned));
    let is_covered = |it: &String| domain::matches(pattern, it.split('/').next().unwrap_or(it));
    hosts.extend(named.filter(is_covered).take(example::MOST_RULE_EXAMPLES));
    // Rules ignore a final dot, but a host that has one is not trusted.
    hosts.push(pattern.replace('*', "other") + ".");
    let calls = hosts.iter().map(|host| Call::about("WebFetch", host)).collect();
    Suspects { calls, is_complete: !pattern.contains('*') }
}
