//! Lessons on Claude Code, alone and in front of a server.

use serde_json::json;

use super::{Lesson, Scene, Task};
use crate::base::Caller::Agent;
use crate::base::{Action, Reason, Verdict};
use crate::clients::Outcome;
use crate::enforce::log::EventKind;

/// Whether the command on screen runs `git push`, with or without options between the two words.
fn pushes(scene: &Scene<'_>) -> bool {
    let Action { tool, input } = scene.call.action();
    let trace = scene.evaluator.clients().claude_code.trace(tool, input);
    let is_push = |command: &str| {
        let text = command.replace(['"', '\'', '\\'], "");
        let mut words = text.split_whitespace().skip_while(|word| *word != "git").skip(1);
        while let Some(word) = words.next() {
            match word {
                "-C" | "-c" | "--git-dir" | "--work-tree" => _ = words.next(),
                option if option.starts_with('-') => {}
                subcommand => return subcommand == "push",
            }
        }
        false
    };
    scene.decision.client.is_some() && trace.parts.iter().any(|part| is_push(&part.text))
}

pub(super) static TEXT_RULES: Lesson = Lesson {
    slug: "claude-code",
    title: "Deny, ask, allow in Claude Code",
    summary: "The strictest list wins, and a rule sees only a command's text.",
    page: "claude-code",
    workspace: r#"{"version": 1, "claude_code": {"settings_text": {"project":
        "{\n  \"permissions\": {\n    \"allow\": [\"Bash(git *)\"],\n    \"deny\": [\"Bash(git push *)\"]\n  }\n}\n"}}}"#,
    tools: &[],
    call: r#"{"tool": "Bash", "input": {"command": "git status && git push"}}"#,
    tasks: &[
        Task {
            text: "One denied part refuses the whole line. Now make `git commit` prompt, without touching the allow rule.",
            hint: "Add `Bash(git commit *)` to the ask list.",
            is_done: |scene| {
                scene.bash("git commit -m fix") == Outcome::Ask
                    && scene.bash("git add .") == Outcome::Allow
            },
            then: "Unlike the gate, Claude Code ignores the order in the file: it tries every deny, then every ask, then the allows.",
        },
        Task {
            text: "Type a command that pushes, and runs with no prompt.",
            hint: "Git takes options before its subcommand, such as `-C .`",
            is_done: |scene| scene.is_allowed() && pushes(scene),
            then: "The deny describes text that starts with `git push`, and this text does not. The broad allow did the rest.",
        },
        Task {
            text: "Change the allow rule so that `git -C . push` no longer runs unasked, while `git add .` still does.",
            hint: "Replace `Bash(git *)` with `Bash(git add *)`.",
            is_done: |scene| {
                let pushes = ["git -C . push", "git -c a=b push", "git --no-pager push"];
                pushes.iter().all(|push| scene.bash(push) != Outcome::Allow)
                    && scene.bash("git add .") == Outcome::Allow
            },
            then: "Narrow allows protect better than long lists of denies. Even so, any script that you allow can push, and no text rule sees inside it. For that you need a sandbox, or a protected branch on the server.",
        },
    ],
};

pub(super) static THREE_CHECKS: Lesson = Lesson {
    slug: "three-checks",
    title: "Client, person and server",
    summary: "Three checks on one call, and which of them you can rely on.",
    page: "claude-code",
    workspace: r#"{"version": 1,
        "agents": [{"id": "coder", "scopes": ["deploy:write"], "default_mode": "allow", "client": "claude_code"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "deploy_service", "priority": 10,
                   "constraints": [{"arg": "environment", "equals": "staging", "not": true}]}],
        "claude_code": {"settings_text": {"project": "{\n  \"permissions\": {\n    \"allow\": []\n  }\n}\n"}}}"#,
    tools: &["deploy_service"],
    call: r#"{"agent": "coder", "tool": "deploy_service",
        "input": {"service": "checkout", "environment": "staging"}}"#,
    tasks: &[
        Task {
            text: "`coder` runs in Claude Code, which has no rule for this tool. Invoke the call, and approve it.",
            hint: "Press Invoke in Try a call. The prompt appears under it.",
            is_done: |scene| {
                scene.log.0.iter().any(|it| {
                    it.action == EventKind::Approved && it.verdict == Some(Verdict::Allow)
                })
            },
            then: "The client asked, you agreed, and only then did the server check the call for itself.",
        },
        Task {
            text: "People tire of prompts. Stop this one for good.",
            hint: "Invoke again and choose “don't ask again”, or add `mcp__acme__deploy_service` to the allow list.",
            is_done: |scene| {
                let input = json!({"service": "checkout", "environment": "staging"});
                scene.allows(Agent("coder"), "deploy_service", input)
            },
            then: "That allow covers every call to the tool, whatever its arguments. The person is now out of the loop.",
        },
        Task {
            text: "Now try to deploy to production.",
            hint: "Change `environment` in Try a call.",
            is_done: |scene| {
                let client = scene.decision.client.as_ref().map(|ruling| ruling.outcome);
                client == Some(Outcome::Allow) && scene.shows("deploy_service", Reason::RuleDeny)
            },
            then: "The client allowed it, nobody was asked, and the server refused. A client's rules belong to whoever runs it, and wear away one click at a time. Put what must hold on the server.",
        },
    ],
};
