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
    scene.decision.client.is_some() && trace.parts.iter().any(|part| is_push(&part.text))
}

/// Text that only mentions a push (`echo git push`) or is half typed (`git - push`) is not one.
fn is_push(command: &str) -> bool {
    let words = command.split_whitespace().map(|word| word.replace(['"', '\'', '\\'], ""));
    let words = Vec::from_iter(words);
    let is_wrapping = |word: &&str| {
        matches!(*word, "command" | "env" | "nice" | "nohup" | "stdbuf" | "time" | "timeout")
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let mut words = words.iter().map(String::as_str).skip_while(is_wrapping);
    if words.next() != Some("git") {
        return false;
    }
    while let Some(word) = words.next() {
        match word.split_once('=').map_or(word, |(option, _)| option) {
            "-C" | "-c" | "--git-dir" | "--work-tree" | "--namespace" if !word.contains('=') => {
                words.next();
            }
            "--git-dir" | "--work-tree" | "--namespace" | "--exec-path" if word.contains('=') => {}
            "-p"
            | "-P"
            | "--paginate"
            | "--no-pager"
            | "--no-optional-locks"
            | "--no-replace-objects"
            | "--literal-pathspecs" => {}
            _ => {
                return word == "push"
                    && !words.any(|it| matches!(it, "-h" | "--help" | "-n" | "--dry-run"));
            }
        }
    }
    false
}

pub(super) static TEXT_RULES: Lesson = Lesson {
    slug: "claude-code",
    title: "Deny, ask, allow in Claude Code",
    summary: "The strictest matching rule decides, and a rule checks only the text of a command.",
    page: "claude-code",
    workspace: r#"{"version": 1, "claude_code": {"settings_text": {"project":
        "{\n  \"permissions\": {\n    \"allow\": [\"Bash(git *)\"],\n    \"deny\": [\"Bash(git push *)\"]\n  }\n}\n"}}}"#,
    tools: &[],
    call: r#"{"tool": "Bash", "input": {"command": "git status && git push"}}"#,
    tasks: &[
        Task {
            text: "This whole command is refused, because one part of it matches a deny rule. Now make `git commit` prompt, without changing the allow rule.",
            hint: "Under “Coding agents”, open Settings and add `Bash(git commit *)` to the ask list.",
            is_done: |scene| {
                let others = ["git add .", "git checkout main", "git tag v1"];
                scene.bash("git commit -m fix") == Outcome::Ask
                    && others.iter().all(|other| scene.bash(other) == Outcome::Allow)
            },
            then: "Unlike the gate, Claude Code ignores the order of the rules in the file. It checks all deny rules first, then all ask rules, and then the allow rules.",
        },
        Task {
            text: "Keep the deny rule. In “Try a call”, type a git command that pushes but still runs without a prompt.",
            hint: "Git accepts options before its subcommand. Try putting `-C .` between `git` and `push`.",
            is_done: |scene| {
                scene.is_allowed() && pushes(scene) && scene.bash("git push") == Outcome::Deny
            },
            then: "The deny rule matches only commands that start with `git push`, and this command does not. So the broad rule `Bash(git *)` allowed it.",
        },
        Task {
            text: "Change the allow rule so that `git -C . push` no longer runs without a prompt, while `git add .` still does.",
            hint: "Replace `Bash(git *)` with `Bash(git add *)`.",
            is_done: |scene| {
                let pushes = ["git -C . push", "git -c a=b push", "git --no-pager push"];
                pushes.iter().all(|push| scene.bash(push) != Outcome::Allow)
                    && scene.bash("git add .") == Outcome::Allow
            },
            then: "Narrow allow rules protect you better than a long list of deny rules. But any script that you allow can still push, because rules cannot see what a script does. To stop that, use a sandbox, or protect the branch on the Git server.",
        },
    ],
};

pub(super) static THREE_CHECKS: Lesson = Lesson {
    slug: "three-checks",
    title: "Client, person and server",
    summary: "The client, a person and the server can each stop a call. Learn which of them you can rely on.",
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
            hint: "Press “Invoke” in “Try a call”. The prompt appears below the button.",
            is_done: |scene| {
                scene.log.0.iter().any(|it| {
                    it.action == EventKind::Approved && it.verdict == Some(Verdict::Allow)
                })
            },
            then: "Claude Code asked you, and you approved the call. After that, the server checked the call against its own rules.",
        },
        Task {
            text: "People get tired of prompts. Make Claude Code stop asking about this tool.",
            hint: "Press “Invoke” again and choose “Approve, and don't ask again”. Or add `mcp__acme__deploy_service` to the allow list on the Settings page.",
            is_done: |scene| {
                let input = json!({"service": "checkout", "environment": "staging"});
                let client = &scene.evaluator.clients().claude_code;
                client.trace("mcp__acme__deploy_service", &input).outcome == Outcome::Allow
                    && scene.allows(Agent("coder"), "deploy_service", input)
            },
            then: "That allow rule matches every call to the tool, with any arguments. Claude Code no longer asks a person about these calls.",
        },
        Task {
            text: "Now try to deploy to production.",
            hint: "In “Try a call”, change `environment` to `production`.",
            is_done: |scene| {
                let client = scene.decision.client.as_ref().map(|ruling| ruling.outcome);
                client == Some(Outcome::Allow)
                    && scene.shows("deploy_service", Reason::RuleDeny)
                    && scene.text("environment") == Some("production")
            },
            then: "Claude Code allowed the call without asking anyone, but the server refused it. The person who runs a client controls its rules, and each “don't ask again” makes them more permissive. If a rule must always apply, put it on the server.",
        },
    ],
};

#[cfg(test)]
mod tests {
    use super::is_push;

    #[test]
    fn only_a_command_that_pushes_is_a_push() {
        for command in
            ["git -C . push", "git --no-pager push", "git 'push'", "timeout 5 git -P push"]
        {
            assert!(is_push(command), "{command}");
        }
        for command in ["echo git push", "git - push", "git -C push", "git -C . push --dry-run"] {
            assert!(!is_push(command), "{command}");
        }
    }
}
