use serde_json::Value;

use super::context::LintContext;
use crate::base::sentence;
use crate::findings::{Finding, Lint, Location, Severity};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{InputFault, fields};

pub(super) static LINT: Lint = Lint {
    code: "unusable-schema",
    title: "Schemas that cannot be run",
    finds: "An `inputSchema` that is not valid, needs another document, loops, is past a limit, or has a pattern that cannot be read.",
    why: "Nothing can be shown to fit it, so the gate refuses calls that the server would take, whatever the rules allow.",
    bad: r#"[{"name": "mail", "tools": [{"name": "send", "required_scope": "files:read", "inputSchema": {"properties": {"to": {"$ref": "address.json"}}}}]}]"#,
    good: r#"[{"name": "mail", "tools": [{"name": "send", "required_scope": "files:read", "inputSchema": {"properties": {"to": {"type": "string"}}}}]}]"#,
};

const WORK_TO_COMPILE: usize = 2_000;

pub(super) async fn check<'w>(cx: &LintContext<'w>, tool: &'w Entry) -> Option<Finding> {
    cx.prover.work.pause(WORK_TO_COMPILE).await;
    // A `$ref` cycle is detected only when a value reaches it, so give every argument a value.
    let samples = fields(&tool.tool.input_schema).into_iter().map(|it| (it.name, it.sample));
    let input: Value = samples.collect();
    let (cause, refused) = match tool.validate(&input) {
        Err(InputFault::UnusableSchema(cause)) => (cause, Some(input)),
        _ => (tool.validator().ok()?.unusable_pattern()?.to_owned(), None),
    };
    let name = tool.call_name();
    let message = match tool.validator() {
        Ok(_) => {
            sentence!("The gate refuses calls to {} that meet a part of its schema, as ", name)
        }
        Err(_) => {
            sentence!("The gate refuses every call to {}: its schema cannot be used, as ", name)
        }
    };
    let message = message.quoting(&cause).then(".");
    let example = refused.and_then(|input| cx.any_access(tool)?.example(input));
    let place = Location::Tool(tool.full_name.clone());
    let finding = Finding::new(&LINT, Severity::Error, place, &tool.full_name, message);
    Some(finding.with_example(example))
}
