use serde_json::json;
use toolgate::base::Verdict::{Allow, Ask, Deny};
use toolgate::base::limits;
use toolgate::decision::Evaluator;
use toolgate::enforce::log::Event;
use toolgate::enforce::{ApprovalQueue, InvokeContext, Log};

use crate::{call, example, now};

fn at(evaluator: &Evaluator, seconds: i64) -> InvokeContext<'_> {
    InvokeContext { evaluator, now: now().plus_seconds(seconds), signing_key: None }
}

#[test]
fn a_rate_limit_counts_approved_calls_in_a_sliding_window() {
    let (evaluator, mut desk) = (Evaluator::new(example()), ApprovalQueue::default());
    let pay = call(
        json!({"agent": "billing", "tool": "transfer_funds", "input": {"to": "new", "amount": 1}}),
    );
    for _ in 0..7 {
        assert_eq!(desk.invoke(&pay, at(&evaluator, 0)).unwrap().verdict, Ask);
    }
    let answers = [0, 1, 2, 3, 4, 59, 60].map(|second| {
        desk.answer(desk.waiting[0].ticket, true, at(&evaluator, second)).unwrap().verdict
    });
    assert_eq!(answers, [Allow, Allow, Allow, Allow, Allow, Deny, Allow]);
    assert!(desk.answer(1, true, at(&evaluator, 200)).is_err());
}

#[test]
fn the_log_keeps_no_credential() {
    let evaluator = Evaluator::new(example());
    let input = json!({"path": "/docs/AKIAIOSFODNN7EXAMPLE"});
    let read =
        call(json!({"token": "somebody's bearer token", "tool": "read_file", "input": input}));
    let receipt = ApprovalQueue::default().invoke(&read, at(&evaluator, 0)).unwrap();
    let logged = serde_json::to_string(&receipt.event).unwrap();
    assert!(!logged.contains("AKIA") && !logged.contains("bearer"), "{logged}");
    assert_eq!(receipt.response.unwrap().status, "401 Unauthorized");
}

#[test]
fn the_oldest_events_give_way() {
    let mut log = Log((0..limits::LOG_EVENTS)
        .map(|i| Event::kill_switch(&i.to_string(), true, now()))
        .collect());
    log.record(Event::kill_switch("newest", true, now()));
    assert_eq!((log.0.len(), log.0[0].agent.as_deref()), (limits::LOG_EVENTS, Some("1")));
    log.record(Event::kill_switch(&"x".repeat(limits::LOG_BYTES - 200), true, now()));
    assert_eq!(log.0.len(), 1);
}

#[test]
fn the_log_is_searched_by_a_rules_number_and_text() {
    let event = |rule, amount: u32| Event {
        call: Some(call(json!({"agent": "a", "tool": "pay", "input": {"amount": amount}}))),
        rule: Some(rule),
        rule_text: Some("deny large transfers".to_owned()),
        ..Event::kill_switch("a", true, now())
    };
    assert!(event(3, 7).mentions("rule 3") && event(3, 7).mentions("pay Rule 3"));
    assert!(!event(30, 7).mentions("rule 3") && !event(4, 3).mentions("rule 3"));
    assert!(event(3, 7).mentions("Large transfers") && !event(3, 7).mentions("small transfers"));
}
