use serde_json::Value;

use super::context::LintContext;
use crate::base::sentence;
use crate::findings::{Finding, Lint, Location, Severity};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{InputFault, fields};

pub(super) static LINT: Lint = Lint {
    code: "unusable-schema",
    title: "Tool schemas that cannot be used",
    finds: "An `inputSchema` that is not valid, refers to another document, has a `$ref` loop, is over a limit, or has a pattern that Toolgate cannot read.",
    why: "The gate cannot check arguments against such a schema. So it refuses calls that the server would accept, even if the rules allow them. Edit the tool's `inputSchema` to fix this.",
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
            sentence!(
                "The gate refuses the calls to {} that depend on one part of its schema. That part cannot be used, because ",
                name
            )
        }
        Err(_) => {
            sentence!(
                "The gate refuses every call to {}. Its schema cannot be used, because ",
                name
            )
        }
    };
    let message = message.quoting(&cause).then(".");
    let example = refused.and_then(|input| cx.any_access(tool)?.example(input));
    let place = Location::Tool(tool.full_name.clone());
    let finding = Finding::new(&LINT, Severity::Error, place, &tool.full_name, message);
    Some(finding.with_example(example))
}
