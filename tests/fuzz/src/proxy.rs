//! The proxy's message reader. Nothing may reach the server that the gate would refuse, however the
//! server reads it.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use toolgate::base::{Call, Caller, Problem, Timestamp, Verdict};
use toolgate::decision::{self, Evaluator};
use toolgate::enforce::log::{Event, Via};
use toolgate::enforce::proxy::{Context, Session, Settings, Tickets};
use toolgate::enforce::{CallerId, Counter, Enforcer, Host, Links};
use toolgate::workspace::Workspace;

const NOW: i64 = 0;

fn tools() -> Value {
    json!(
        ["pay", "wipe"]
            .map(|name| json!({"name": name, "required_scope": "use", "inputSchema": {}}))
    )
}

static POLICY: LazyLock<Arc<Evaluator>> = LazyLock::new(|| {
    let rule = |id, effect, max| json!({"id": id, "priority": id, "effect": effect, "tool": "pay", "constraints": [{"arg": "sum", "max": max}]});
    let workspace = json!({
        "version": 1,
        "servers": [{"name": "s", "tools": tools()}],
        "agents": [{"id": "a", "scopes": ["use"], "default_mode": "deny"}],
        "rules": [rule(1, "allow", 10), rule(2, "ask", 100)],
    });
    Arc::new(Evaluator::new(Workspace::load(&workspace.to_string()).unwrap()))
});

struct Still;

impl Host for Still {
    fn now(&self) -> Timestamp {
        Timestamp::from_unix_millis(NOW)
    }

    fn policy(&mut self) -> Result<Arc<Evaluator>, Problem> {
        Ok(POLICY.clone())
    }

    fn links(&self) -> Option<&dyn Links> {
        None
    }

    fn counter(&mut self, _: &str, _: &str) -> Result<Box<dyn Counter>, Problem> {
        Err(Problem::new("the policy has no rate limit"))
    }

    fn has_log(&self) -> bool {
        true
    }

    fn log(&mut self, event: &Event) -> Result<(), Problem> {
        assert!(!toolgate::base::json::compact(event).contains('\n'));
        Ok(())
    }

    fn warn(&mut self, _: &Problem) {}
}

pub fn seeds() -> Vec<String> {
    let start = r#"{"id":0,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}"#;
    let meta = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}},"requestState":"x","inputResponses":{"approval":{"action":"accept"}}"#;
    let call = |params: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{{params}}}}}"#)
    };
    let pay = |sum: &str| format!(r#""name":"pay","arguments":{{"sum":{sum}}}"#);
    let calls = [
        call(&pay("5")),
        call(&pay("50")),
        call(&(pay("50") + meta)),
        call(&pay(r#"5,"Sum":500"#)),
        call(&pay(r#"500,"sum":5"#)),
        call(&(pay("5") + r#","Name":"wipe""#)),
        call(&(pay("5") + r#","n\u0061me":"wipe""#)),
        call(&pay("500")).replace('/', r"\/"),
        call(&pay("500")).replace(r#""id":1,"#, ""),
        format!("[{}]", call(&pay("500"))),
        format!("{{\"id\":2,\"method\":\"ping\",\"x\":\r{}\r}}", call(&pay("500"))),
    ];
    let cancel = r#"{"method":"notifications/cancelled","params":{"requestId":1}}"#;
    calls.iter().map(|it| format!("{start}\n{it}\n{cancel}\n{}", call(&pay("1")))).collect()
}

/// Each line of the text is a client's message. No question can be answered, because its id is
/// unguessable, so every call that gets through must be one that the gate allows.
pub fn run(text: &str) -> Option<()> {
    let mut tickets = Tickets::new([7; 32]);
    let enforcer = Enforcer { via: Via::Proxy, observes: false };
    let settings =
        Settings { server: "s".into(), enforcer, ask_seconds: 60, checks_definitions: true };
    let mut session = Session::new(settings, &mut tickets);
    let (cx, caller) = (
        &mut Context { host: &mut Still, tickets: &mut tickets },
        Arc::new(CallerId::Agent("a".into())),
    );
    let mut calls = 0;
    for line in text.split('\n') {
        session.take_from_client(line.as_bytes(), &caller, cx);
        while !session.to_server.0.is_empty() {
            let sent = String::from_utf8(std::mem::take(&mut session.to_server.0)).unwrap();
            for line in sent.split(['\n', '\r']).filter(|it| !it.is_empty()) {
                calls += check(line);
                let message: Value = serde_json::from_str(line).unwrap_or_default();
                if message["method"] == "tools/list" {
                    let response = json!({"id": message["id"], "result": {"tools": tools()}});
                    session.take_from_server(response.to_string().as_bytes(), cx);
                }
            }
        }
    }
    (calls > 0).then_some(())
}

/// Every value that some server could find under a key: the first or the last, in any letter case.
fn readings(object: &str, key: &str) -> Vec<String> {
    let parsed = jsonc_parser::parse_to_ast(object, &Default::default(), &Default::default());
    let root = parsed.ok().and_then(|it| it.value);
    let members = root.iter().filter_map(|it| it.as_object()).flat_map(|it| &it.properties);
    let named = members.filter(|it| it.name.as_str().to_uppercase() == key.to_uppercase());
    named.map(|it| jsonc_parser::common::Ranged::text(&it.value, object).to_owned()).collect()
}

/// Returns how many calls the line could be read as.
fn check(line: &str) -> usize {
    assert!(
        line.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok(),
        "{line}"
    );
    let text = |json: &String| serde_json::from_str::<String>(json).unwrap_or_default();
    if !readings(line, "method").iter().any(|it| text(it).trim().eq_ignore_ascii_case("tools/call"))
    {
        return 0;
    }
    let mut calls = 0;
    for params in readings(line, "params") {
        for (name, arguments) in readings(&params, "name")
            .iter()
            .flat_map(|name| readings(&params, "arguments").into_iter().map(move |it| (name, it)))
        {
            for sum in readings(&arguments, "sum") {
                let input = json!({"sum": serde_json::from_str::<Value>(&sum).unwrap()});
                let call = Call::new(Some(Caller::Agent("a")), &text(name), input);
                let context = decision::Context::at(Timestamp::from_unix_millis(NOW));
                assert_eq!(
                    POLICY.decide(&call, &context).unwrap().verdict,
                    Verdict::Allow,
                    "{line}"
                );
                calls += 1;
            }
        }
    }
    // An allowed call has one name and one sum, unless it nests too deeply for this reader.
    assert!(calls == 1 || line.matches(['[', '{']).count() > 100, "{line}");
    calls
}
