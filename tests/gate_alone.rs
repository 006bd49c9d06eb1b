//! The library with no client linked in. `scripts/test` also runs this with `--no-default-features`.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used)]

use serde_json::json;
use toolgate::base::{Call, Caller, Input, Reason, Timestamp, Verdict};
use toolgate::decision::{Context, Evaluator, Options, Principal};
use toolgate::enforce::{Disposition, admit};
use toolgate::gate::{NoHistory, Request, Run};
use toolgate::workspace::Workspace;

fn workspace() -> Workspace {
    let tool = json!({"name": "pay", "required_scope": "pay", "inputSchema": {},
                      "rate_limit": {"calls": 1, "seconds": 60}});
    let document = json!({
        "version": 1,
        "servers": [{"name": "bank", "tools": [tool]}],
        "agents": [{"id": "a", "scopes": ["pay"], "default_mode": "ask", "client": "claude_code"}],
        "tokens": [{"id": "t", "from": "a", "to": "a", "scopes": ["pay"],
                    "expires_at": "2030-01-01T00:00:00Z"}],
        "claude_code": {"settings": {"project": {"permissions": {"deny": ["mcp__bank"]}}}},
    });
    Workspace::load(&document.to_string()).unwrap()
}

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

#[test]
fn identity_and_time_come_from_the_host_and_never_from_the_arguments() {
    let gate = workspace().gate();
    let token = gate.directory.find(Caller::Token("t")).unwrap();
    let input = &Input::from(json!({"agent": "a", "now": "2029-01-01T00:00:00Z"}));
    let decide =
        |now| gate.decide(token, &Request { tool: "pay", input, now, history: &NoHistory });
    assert_eq!(decide(at("2029-01-01T00:00:00Z")).outcome(), (Verdict::Ask, Reason::DefaultAsk));
    assert_eq!(decide(at("2031-01-01T00:00:00Z")).outcome(), (Verdict::Deny, Reason::TokenExpired));
}

#[test]
fn only_a_forwarded_call_that_is_completed_counts_against_a_rate_limit() {
    let evaluator = Evaluator::new(workspace());
    let agent = evaluator.gate.directory.find(Caller::Agent("a")).unwrap();
    let (input, now) = (&Input::default(), at("2029-01-01T00:00:00Z"));
    let options = Options { gate_only: true, ..Options::default() };
    let ask = |history: &[Run], approved| {
        let request = Request { tool: "pay", input, now, history: &history };
        admit(&evaluator, Principal::Known(agent), &request, &options, approved).unwrap()
    };

    let mut history = Vec::new();
    for (approved, disposition) in [(None, Disposition::Hold), (Some(false), Disposition::Refuse)] {
        let admission = ask(&history, approved);
        admission.complete(&mut history);
        assert_eq!((admission.disposition, history.len()), (disposition, 0));
    }
    let admission = ask(&history, Some(true));
    assert_eq!(admission.disposition, Disposition::Forward);
    admission.complete(&mut history);
    let second = ask(&history, Some(true));
    assert_eq!(
        (second.disposition, second.decision.reason),
        (Disposition::Refuse, Reason::RateLimited)
    );
}

#[test]
fn a_client_is_modelled_or_named_as_missing_and_its_settings_are_kept_either_way() {
    let evaluator = Evaluator::new(workspace());
    let call = Call::new(Some(Caller::Agent("a")), "pay", json!({}));
    let decision = evaluator.decide(&call, &Context::at(at("2029-01-01T00:00:00Z")));
    let expected = match cfg!(feature = "clients") {
        true => Ok(Reason::ClientHidden),
        false => Err("Toolgate's model of Claude Code is not loaded".to_owned()),
    };
    assert_eq!(decision.map(|it| it.reason).map_err(|it| it.message), expected);
    assert!(evaluator.workspace.to_json().contains("mcp__bank"));
}
