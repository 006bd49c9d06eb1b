use serde_json::Value;

use super::context::LintContext;
use crate::base::names::words;
use crate::base::sentence;
use crate::findings::{Edit, Finding, Fix, Lint, Location, Severity};
use crate::gate::catalog::{Entry, RateLimit, Tool};

pub(super) static LINT: Lint = Lint {
    code: "misspelt-field",
    title: "Tool fields that the gate ignores",
    finds: "A field of a tool that looks like a misspelling of `rate_limit` or `required_scope`, or a rate limit that is placed inside `annotations` or `_meta`.",
    why: "Toolgate accepts unknown fields in a tool, because servers add fields of their own. So a misspelt rate limit causes no error when the file is loaded, but it limits nothing.",
    bad: r#"[{"name": "bank", "tools": [{"name": "pay", "required_scope": "payments:write", "inputSchema": {}, "rateLimit": {"calls": 5, "seconds": 60}}]}]"#,
    good: r#"[{"name": "bank", "tools": [{"name": "pay", "required_scope": "payments:write", "inputSchema": {}, "rate_limit": {"calls": 5, "seconds": 60}}]}]"#,
};

const RATE_LIMIT: &str = "rate_limit";
/// Each field that the gate reads, with spellings that probably mean it, in lower case and without
/// separators.
const FIELDS: [(&str, &str); 2] = [
    (RATE_LIMIT, "ratelimit ratelimiting ratelimiter throttle"),
    ("required_scope", "requiredscope requiresscope"),
];

pub(super) fn check<'w>(cx: &LintContext<'w>, tool: &'w Entry) -> Vec<Finding> {
    let top = &tool.tool.other;
    let inner = ["annotations", "_meta"].map(|key| Some((Some(key), top.get(key)?.as_object()?)));
    let objects = [(None, top)].into_iter().chain(inner.into_iter().flatten());
    let fields = objects.flat_map(|(outer, object)| object.iter().map(move |it| (outer, it)));
    let found = fields.filter_map(|(outer, (name, value))| {
        let limit = limit_in(value);
        let meant = meant(name).or(limit.map(|_| RATE_LIMIT))?;
        // Servers put their own data in `annotations` and `_meta`, so report a field there only if
        // its value can be read as a rate limit.
        if value.is_null() || (outer.is_some() && limit.is_none()) {
            return None;
        }
        let path = outer.map_or(name.clone(), |outer| format!("{outer}.{name}"));
        let is_unlimited = meant == RATE_LIMIT && tool.tool.rate_limit.is_none();
        let message = sentence!(
            "The gate ignores the field {} of {}. The field that the gate reads is {}, at the top level of the tool.",
            path,
            tool.call_name(),
            meant
        );
        let fix = limit.filter(|_| is_unlimited).map(|limit| {
            let mut corrected = Tool { rate_limit: Some(limit), ..tool.tool.clone() };
            let holder = match outer {
                Some(outer) => corrected.other.get_mut(outer).and_then(Value::as_object_mut),
                None => Some(&mut corrected.other),
            };
            holder.map(|object| object.shift_remove(name));
            let edit = Edit::ReplaceTool { server: tool.server.clone(), tool: corrected };
            Fix::changing_verdicts(sentence!("Move the value to the tool's {} field", RATE_LIMIT), vec![edit])
        });
        let severity = if is_unlimited { Severity::Error } else { Severity::Warning };
        let (place, key) =
            (Location::Tool(tool.full_name.clone()), format!("{} {path}", tool.full_name));
        let finding = Finding::new(&LINT, severity, place, &key, message);
        let example = cx.any_access(tool).and_then(|it| it.example(cx.prover.sample(tool)));
        Some(finding.with_example(example).with_fix(fix))
    });
    found.collect()
}

/// The field that `name` is probably a misspelling of.
fn meant(name: &str) -> Option<&'static str> {
    let name = words(name).concat();
    let is_near = |spelling| name.len() < 32 && strsim::osa_distance(&name, spelling) <= 2;
    FIELDS.into_iter().find(|(_, spellings)| spellings.split(' ').any(is_near)).map(|it| it.0)
}

/// Reads a rate limit such as `{"calls": 5, "seconds": 60}`, alone or as the only item of a list.
fn limit_in(value: &Value) -> Option<RateLimit> {
    let value = if let Some([only]) = value.as_array().map(Vec::as_slice) { only } else { value };
    let number = |key| u32::try_from(value.get(key)?.as_u64()?).ok();
    Some(RateLimit { calls: number("calls")?, seconds: number("seconds")?.try_into().ok()? })
}
