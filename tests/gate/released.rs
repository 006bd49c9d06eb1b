//! Files that release 0.1.0 wrote still load without losing anything.

use serde_json::Value;
use toolgate::base::Reason;
use toolgate::decision::Evaluator;
use toolgate::enforce::{ApprovalQueue, Log};
use toolgate::workspace::{Workspace, link};

use crate::decide;

const EXPORT: &str = include_str!("../released-0.1.0/export.json");

/// Whether everything in `old` is in `new` as well. A later release may add keys.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_kept(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
        }
        _ => old == new,
    }
}

fn assert_whole(text: &str) {
    let again = Workspace::load(text).unwrap().to_json();
    assert!(is_kept(&serde_json::from_str(text).unwrap(), &serde_json::from_str(&again).unwrap()));
}

#[test]
fn the_export_opens_whole() {
    assert_whole(EXPORT);
}

#[test]
fn the_link_opens_with_its_call() {
    let fragment = include_str!("../released-0.1.0/link.txt");
    let link = link::unpack(fragment.rsplit('/').next().unwrap()).unwrap();
    assert_eq!(link.workspace, Workspace::load(EXPORT).unwrap());
    let call = link.call.unwrap();
    assert_eq!(call.input.arguments().unwrap()["amount"], 138);
    assert_eq!(decide(&Evaluator::new(link.workspace), &call).reason, Reason::RuleDeny);
}

#[test]
fn the_stored_workspaces_log_and_waiting_call_are_read_whole() {
    let keys: Value =
        serde_json::from_str(include_str!("../released-0.1.0/local-storage.json")).unwrap();
    let id = keys["toolgate.last-open"].as_str().unwrap();
    let text = |kind: &str, id: &str| keys[format!("toolgate.{kind}.{id}")].as_str().unwrap();
    let kept = |kind| serde_json::from_str::<Value>(text(kind, id)).unwrap()["value"].take();
    assert_whole(text("workspace", id));
    assert_whole(text("workspace", "example"));
    assert_whole(kept("baseline")[1].as_str().unwrap());
    let log: Log = serde_json::from_value(kept("log")).unwrap();
    assert!(is_kept(&kept("log"), &serde_json::to_value(log).unwrap()));
    let desk: ApprovalQueue = serde_json::from_value(kept("desk")).unwrap();
    assert!(is_kept(&kept("desk"), &serde_json::to_value(desk).unwrap()));
}
