use serde_json::Value;

use super::context::LintContext;
use crate::analysis::access::Access;
use crate::base::names::words;
use crate::base::sentence;
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity};
use crate::gate::catalog::{Entry, RateLimit, Tool};

pub(crate) static LINT: Lint = Lint {
    code: "misspelt-field",
    title: "Fields of a tool that the gate does not read",
    finds: "A field of a tool that is nearly `rate_limit` or `required_scope`, or that stands in its `annotations` or `_meta`.",
    why: "A tool keeps the fields that Toolgate does not know, since servers add their own. So a misspelt limit loads, and limits nothing.",
    bad: r#"[{"name": "bank", "tools": [{"name": "pay", "required_scope": "payments:write", "inputSchema": {}, "rateLimit": {"calls": 5, "seconds": 60}}]}]"#,
    good: r#"[{"name": "bank", "tools": [{"name": "pay", "required_scope": "payments:write", "inputSchema": {}, "rate_limit": {"calls": 5, "seconds": 60}}]}]"#,
};

const RATE_LIMIT: &str = "rate_limit";
/// Each field, and the spellings that a name is compared with.
const FIELDS: [(&str, &str); 2] = [
    (RATE_LIMIT, "ratelimit ratelimiting ratelimiter throttle"),
    ("required_scope", "requiredscope requiresscope"),
];

pub(crate) fn check<'w>(gate: &LintContext<'w>, tool: &'w Entry) -> Vec<Finding> {
    let top = &tool.tool.other;
    let inner = ["annotations", "_meta"].map(|key| Some((Some(key), top.get(key)?.as_object()?)));
    let objects = [(None, top)].into_iter().chain(inner.into_iter().flatten());
    let fields = objects.flat_map(|(outer, object)| object.iter().map(move |it| (outer, it)));
    let found = fields.filter_map(|(outer, (name, value))| {
        let limit = limit_in(value);
        let meant = meant(name).or(limit.map(|_| RATE_LIMIT))?;
        // A server may describe itself there, and only a limit in the gate's own form is a slip.
        if value.is_null() || (outer.is_some() && limit.is_none()) {
            return None;
        }
        let path = outer.map_or(name.clone(), |outer| format!("{outer}.{name}"));
        let is_unlimited = meant == RATE_LIMIT && tool.tool.rate_limit.is_none();
        let message = sentence!(
            "The gate does not read {} on {}: the field is {}.",
            path,
            tool.call_name(),
            meant
        );
        let fix = limit.filter(|_| is_unlimited).map(|limit| {
            let mut mended = Tool { rate_limit: Some(limit), ..tool.tool.clone() };
            let holder = match outer {
                Some(outer) => mended.other.get_mut(outer).and_then(Value::as_object_mut),
                None => Some(&mut mended.other),
            };
            holder.map(|object| object.shift_remove(name));
            let edit = Edit::ReplaceTool { server: tool.server.clone(), tool: mended };
            Fix::changing_verdicts(sentence!("Make it the {}", RATE_LIMIT), vec![edit])
        });
        let mut identities = gate.evaluator.gate.directory.identities().iter();
        let access = identities.find_map(|it| Access::of(gate.evaluator, it, tool, gate.now));
        let severity = if is_unlimited { Severity::Error } else { Severity::Warning };
        let (place, subject) = (Location::Tool(tool.full_name.clone()), &tool.full_name);
        let finding = Finding::new(&LINT, severity, place, &format!("{subject} {path}"), message);
        let example = access.and_then(|access| access.example(gate.prover.sample(tool)));
        Some(finding.with_example(example).with_fix(fix))
    });
    found.collect()
}

fn meant(name: &str) -> Option<&'static str> {
    let name = words(name).concat();
    let is_near = |spelling| name.len() < 32 && strsim::osa_distance(&name, spelling) <= 2;
    FIELDS.into_iter().find(|(_, spellings)| spellings.split(' ').any(is_near)).map(|it| it.0)
}

/// `{"calls": 5, "seconds": 60}`, alone or as the only item of a list.
fn limit_in(value: &Value) -> Option<RateLimit> {
    let value = if let Some([only]) = value.as_array().map(Vec::as_slice) { only } else { value };
    let number = |key| u32::try_from(value.get(key)?.as_u64()?).ok();
    Some(RateLimit { calls: number("calls")?, seconds: number("seconds")?.try_into().ok()? })
}
