use serde_json::json;
use toolgate::base::Caller;
use toolgate::decision::Evaluator;
use toolgate::gate::identity::jwt::{self, SigningKey};
use toolgate::workspace::{NewToken, Workspace};

use crate::{example, now};

fn mint(
    workspace: &mut Workspace,
    from: Caller<'_>,
    scope: &str,
    seconds: Option<i64>,
) -> Result<String, String> {
    let expires_at = seconds.map(|seconds| now().plus_seconds(seconds));
    let grant = NewToken { to: "coder".into(), scopes: vec![scope.into()], expires_at };
    workspace.mint(from, grant, now()).map_err(|problem| problem.message)
}

#[test]
fn minting_neither_widens_nor_outlives() {
    let workspace = &mut example();
    assert!(
        mint(workspace, Caller::Token("t2"), "web:read", None)
            .unwrap_err()
            .contains("does not have")
    );
    let parent = mint(workspace, Caller::Agent("planner"), "files:read", Some(60)).unwrap();
    for too_long in [None, Some(61)] {
        assert!(
            mint(workspace, Caller::Token(&parent), "files:read", too_long)
                .unwrap_err()
                .contains("would last longer than")
        );
    }
    assert_eq!(mint(workspace, Caller::Token(&parent), "files:read", Some(60)).unwrap(), "t4");
    workspace.agent_mut("planner").unwrap().killed = true;
    assert!(
        mint(workspace, Caller::Token("t1"), "files:read", None)
            .unwrap_err()
            .contains("not active")
    );
}

#[test]
fn a_jwt_presents_only_the_token_that_it_was_made_for() {
    let (key, mut workspace) = (SigningKey([7; 32]), example());
    let before = Evaluator::new(workspace.clone());
    let signed = jwt::sign(before.gate.directory.find(Caller::Token("t2")).unwrap(), &key).unwrap();
    assert_eq!(jwt::verify(&signed, &key, &before.gate.directory).unwrap().holder.id, "summarizer");
    assert!(jwt::verify(&signed, &SigningKey([8; 32]), &before.gate.directory).is_none());
    let unsigned = format!("{}.", signed.rsplit_once('.').unwrap().0);
    assert!(jwt::verify(&unsigned, &key, &before.gate.directory).is_none());

    workspace.delete_tokens(|token| token.id == "t2");
    mint(&mut workspace, Caller::Agent("billing"), "payments:write", None).unwrap();
    // Only editing the file by hand can give the id to another token.
    workspace.tokens.last_mut().unwrap().id = "t2".into();
    assert!(jwt::verify(&signed, &key, &Evaluator::new(workspace).gate.directory).is_none());
}

#[test]
fn the_id_of_a_deleted_token_or_rule_is_never_given_again() {
    let (key, mut workspace) = (SigningKey([7; 32]), example());
    let first = mint(&mut workspace, Caller::Agent("planner"), "files:read", None).unwrap();
    let issuer = Evaluator::new(workspace.clone());
    let leaked =
        jwt::sign(issuer.gate.directory.find(Caller::Token(&first)).unwrap(), &key).unwrap();
    workspace.delete_tokens(|token| token.id == first);
    workspace.delete_rules(|rule| rule.id >= 8);

    let mut reopened = Workspace::load(&workspace.to_json()).unwrap();

    assert_eq!(reopened.next_rule_id(), 10);
    assert_eq!(mint(&mut reopened, Caller::Agent("planner"), "files:read", None).unwrap(), "t4");
    assert!(jwt::verify(&leaked, &key, &Evaluator::new(reopened).gate.directory).is_none());
}

#[test]
fn a_backup_that_mints_the_same_token_later_does_not_revive_its_jwt() {
    let key = SigningKey([7; 32]);
    let [first, second] = [0, 60].map(|seconds| {
        let grant = NewToken { to: "coder".into(), scopes: vec![], expires_at: None };
        let mut backup = example();
        backup.mint(Caller::Agent("planner"), grant, now().plus_seconds(seconds)).unwrap();
        Evaluator::new(backup)
    });
    let leaked = jwt::sign(first.gate.directory.find(Caller::Token("t3")).unwrap(), &key).unwrap();
    assert!(jwt::verify(&leaked, &key, &first.gate.directory).is_some());
    assert!(jwt::verify(&leaked, &key, &second.gate.directory).is_none());
}

#[test]
fn rules_follow_a_tool_to_another_name_and_server() {
    let tool = |name| json!({"name": name, "required_scope": "s", "inputSchema": {}});
    let rule = |id, server: Option<&str>| json!({"id": id, "effect": "deny", "priority": 1, "tool": "wipe", "server": server});
    let workspace = json!({"version": 1, "rules": [rule(1, None), rule(2, Some("disk")), rule(3, Some("*"))],
        "servers": [{"name": "disk", "tools": [tool("wipe")]}, {"name": "mail", "tools": [tool("send")]}]});
    for (new, expected) in [
        ("erase", [None, Some("cloud"), Some("*")]),
        // The rules must not start to cover `mail`'s tool, which has the same name.
        ("send", [Some("cloud"); 3]),
    ] {
        let mut workspace = Workspace::load(&workspace.to_string()).unwrap();
        workspace.rename_tool(("disk", "wipe"), ("cloud", new));
        assert!(workspace.rules.iter().all(|rule| rule.tool.is_only(new)));
        assert_eq!(Vec::from_iter(workspace.rules.iter().map(|it| it.server.as_deref())), expected);
    }
}

#[test]
fn renaming_or_deleting_any_agent_leaves_a_workspace_that_loads() {
    for agent in example().agents {
        let (mut renamed, mut deleted) = (example(), example());
        renamed.rename_agent(&agent.id, "new");
        deleted.delete_agent(&agent.id);
        assert!(!renamed.to_json().contains(&format!("\"{}\"", agent.id)));
        assert_eq!(Workspace::load(&renamed.to_json()).unwrap().rules.len(), example().rules.len());
        assert_eq!(Workspace::load(&deleted.to_json()).unwrap().agents.len(), 4);
    }
}
