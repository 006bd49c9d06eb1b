use toolgate::call::Caller;
use toolgate::decision::Evaluator;
use toolgate::identity::jwt::{self, SigningKey};
use toolgate::workspace::{Grant, Workspace};

use crate::{example, now};

fn mint(
    workspace: &mut Workspace,
    from: Caller<'_>,
    scope: &str,
    seconds: Option<i64>,
) -> Result<String, String> {
    let expires_at = seconds.map(|seconds| now().plus_seconds(seconds));
    let grant = Grant { to: "coder".into(), scopes: vec![scope.into()], expires_at };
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
                .contains("outlive")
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
    let signed = jwt::sign(before.directory.find(Caller::Token("t2")).unwrap(), &key).unwrap();
    assert_eq!(jwt::verify(&signed, &key, &before.directory).unwrap().holder.id, "summarizer");
    assert!(jwt::verify(&signed, &SigningKey([8; 32]), &before.directory).is_none());
    let unsigned = format!("{}.", signed.rsplit_once('.').unwrap().0);
    assert!(jwt::verify(&unsigned, &key, &before.directory).is_none());

    workspace.delete_tokens(|token| token.id == "t2");
    assert_eq!(
        mint(&mut workspace, Caller::Agent("billing"), "payments:write", None).unwrap(),
        "t2"
    );
    assert!(jwt::verify(&signed, &key, &Evaluator::new(workspace).directory).is_none());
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
