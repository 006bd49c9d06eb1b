use serde_json::Value;

use super::context::LintContext;
use crate::analysis::access::Access;
use crate::base::sentence;
use crate::findings::{Finding, Lint, Location, Severity};
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{InputFault, fields};

pub(crate) static LINT: Lint = Lint {
    code: "unusable-schema",
    title: "Schemas that cannot be run",
    finds: "An `inputSchema` that is not valid, needs another document, loops, is past a limit, or has a pattern that cannot be read.",
    why: "Nothing can be shown to fit it, so the gate refuses calls that the server would take, whatever the rules allow.",
    bad: r#"[{"name": "mail", "tools": [{"name": "send", "required_scope": "files:read", "inputSchema": {"properties": {"to": {"$ref": "address.json"}}}}]}]"#,
    good: r#"[{"name": "mail", "tools": [{"name": "send", "required_scope": "files:read", "inputSchema": {"properties": {"to": {"type": "string"}}}}]}]"#,
};

const WORK_TO_COMPILE: usize = 2_000;

pub(crate) async fn check<'w>(gate: &LintContext<'w>, tool: &'w Entry) -> Option<Finding> {
    gate.prover.work.pause(WORK_TO_COMPILE).await;
    // A loop shows only when a value meets it, so this call gives every argument.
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
    let mut identities = gate.evaluator.gate.directory.identities().iter();
    let access = identities.find_map(|it| Access::of(gate.evaluator, it, tool, gate.now));
    let example = access.zip(refused).and_then(|(access, input)| access.example(input));
    let place = Location::Tool(tool.full_name.clone());
    Some(
        Finding::new(&LINT, Severity::Error, place, &tool.full_name, message).with_example(example),
    )
}
