//! Behaviour that could not be recorded must follow the documentation with a caveat, or not be
//! allowed.

use serde_json::json;
use toolgate::clients::Outcome::{Allow, Ask, Deny};
use toolgate::clients::claude_code::{Caveat, Unobserved};

use crate::{bash, client, permitting};

#[test]
fn windows_paths_are_matched_in_posix_form() {
    let permissions = json!({
        "allow": ["Read(//d/Data/**)", "Read(D:/Notes/**)", r"Edit(C:\Work\shop\docs\**)"],
        "deny": ["Read(//**/.env)", "Read(~/.ssh/**)", "Read(C:/Work/shop/keys/**)"],
    });
    let settings = json!({"project": {"permissions": permissions}});
    let client =
        client(json!({"settings": settings, "cwd": r"C:\Work\shop", "home": r"C:\Users\Åsa"}));
    for (tool, path, outcome, is_modelled) in [
        ("Read", r"c:\work\SHOP\src\a.rs", Allow, true),
        ("Read", r"D:\Data\a.csv", Allow, true),
        ("Read", r"E:\Data\a.csv", Ask, true),
        ("Read", r"src\..\.env", Deny, true),
        ("Read", r"C:\Users\Åsa\.ssh\id", Deny, true),
        ("Read", r"D:\Notes\a.md", Ask, false),
        ("Read", r"keys\a.pem", Ask, false),
        ("Write", r"docs\a.md", Ask, false),
    ] {
        let ruling = client.trace(tool, &json!({"file_path": path}));
        assert_eq!((ruling.outcome, !ruling.is_unmodelled()), (outcome, is_modelled), "{path}");
        assert!(ruling.caveats.contains(&Caveat::Documented(Unobserved::WindowsPaths)), "{path}");
    }
}

#[test]
fn powershell_rules_match_one_simple_command() {
    let client = permitting(json!({
        "allow": ["PowerShell(Get-ChildItem *)", r"PowerShell(.\run.ps1 'a \(b\)')", "Bash(npm *)"],
        "deny": ["PowerShell(Remove-Item:*)"],
    }));
    for (command, outcome, is_modelled) in [
        (r"get-childitem C:\Work", Allow, true),
        ("gci -Recurse", Allow, true),
        (r".\run.ps1 'a (b)'", Allow, true),
        ("del a.txt", Deny, true),
        ("npm test", Ask, true),
        ("Get-ChildItem | Remove-Item", Ask, false),
        ("Get-ChildItem $(calc)", Ask, false),
    ] {
        let ruling = client.trace("PowerShell", &json!({"command": command}));
        assert_eq!((ruling.outcome, !ruling.is_unmodelled()), (outcome, is_modelled), "{command}");
    }
    assert_eq!(bash(&client, "Get-ChildItem a").outcome, Ask);
}

#[test]
fn what_the_classifier_would_review_is_never_an_allow() {
    let permissions =
        json!({"allow": ["Bash(make test)", "Bash(python *)"], "deny": ["Bash(rm *)"]});
    let client =
        client(json!({"mode": "auto", "settings": {"user": {"permissions": permissions}}}));
    for (command, outcome, is_modelled) in [
        ("make test", Allow, true),
        ("rm a", Deny, true),
        ("make", Ask, false),
        ("python a", Ask, false),
    ] {
        let ruling = bash(&client, command);
        assert_eq!((ruling.outcome, !ruling.is_unmodelled()), (outcome, is_modelled), "{command}");
    }
}

#[test]
fn a_connector_tool_set_to_ask_prompts_past_an_allow_rule() {
    for (mode, outcome) in [("default", Ask), ("bypassPermissions", Ask), ("dontAsk", Deny)] {
        let flags = json!({"allowedTools": ["mcp__mail"]});
        let client =
            client(json!({"mode": mode, "flags": flags, "connector_ask": ["mcp__mail__send"]}));
        assert_eq!(client.trace("mcp__mail__send", &json!({})).outcome, outcome);
        assert_eq!(client.trace("mcp__mail__list", &json!({})).outcome, Allow);
    }
}

#[test]
fn a_call_that_a_garbled_path_rule_could_decide_is_a_prompt_marked_as_not_modelled() {
    let write = json!({"file_path": "kk^a", "content": "new"});
    let redirect = json!({"command": "echo > kk^a"});
    for permissions in [
        json!({"allow": ["Edit([k**^?)"]}),
        json!({"allow": ["Edit(**)"], "deny": ["Edit(env/\\B*)"]}),
        json!({"allow": ["Bash", "Write"], "deny": ["Edit([k**^?)", "Edit(!kk^a)"]}),
    ] {
        for (tool, input) in [("Write", &write), ("Bash", &redirect)] {
            let ruling = permitting(permissions.clone()).trace(tool, input);
            assert_eq!((ruling.outcome, ruling.is_unmodelled()), (Ask, true), "{permissions}");
        }
    }
}
