//! The lesson on how the same rule means different things in each client.

use super::{Lesson, Scene, Task};
use crate::base::{Call, ClientKind, Verdict};

fn verdict(scene: &Scene<'_>, client: ClientKind, call: &Call) -> Option<Verdict> {
    Some(scene.evaluator.clients().get(client)?.verdict_on(call))
}

fn runs(scene: &Scene<'_>, client: ClientKind, line: &str) -> bool {
    verdict(scene, client, &Call::bash(line)) == Some(Verdict::Allow)
}

/// Whether Claude Code refuses the push on screen, and this client runs it.
fn gets_past(scene: &Scene<'_>, client: ClientKind) -> bool {
    let answers = [ClientKind::ClaudeCode, client].map(|it| verdict(scene, it, scene.call));
    answers == [Some(Verdict::Deny), Some(Verdict::Allow)] && !runs(scene, client, "git push")
}

pub(super) static ONE_RULE: Lesson = Lesson {
    slug: "three-clients",
    title: "One rule in three clients",
    summary: "Claude Code, Codex and opencode each read a command in their own way, so the same rule stops different calls.",
    page: "compare",
    workspace: r#"{"version": 1,
      "claude_code": {"settings_text": {"project": "{\n  \"permissions\": {\n    \"deny\": [\"Bash(git push *)\"]\n  }\n}\n"}},
      "codex": {"trusted": true, "files": {".codex/rules/default.rules": "prefix_rule(pattern=[\"git\", \"push\"], decision=\"forbidden\")\n"}},
      "opencode": {"files": {"opencode.json": "{\n  \"permission\": {\n    \"bash\": {\n      \"git push *\": \"deny\"\n    }\n  }\n}\n"}}}"#,
    tools: &[],
    call: r#"{"tool": "Bash", "input": {"command": "git push origin main"}}"#,
    tasks: &[
        Task {
            text: "All three clients have a rule against `git push`, and refuse this command. In “Try a call”, add a redirection to it, so that Codex runs it.",
            hint: "Add `2>&1` at the end. Models often do that, to see a command's errors.",
            is_done: |scene| {
                gets_past(scene, ClientKind::Codex) && scene.call.subject().contains('>')
            },
            then: "Codex does not split a line that has a redirection, so it tries none of your rules on the commands in it. A command that no rule matches runs inside the sandbox, without a prompt.",
        },
        Task {
            text: "Now write the push in a way that opencode runs, and that Claude Code still refuses.",
            hint: "opencode compares the text exactly as it is written. Try `CI=1 git push`.",
            is_done: |scene| gets_past(scene, ClientKind::Opencode),
            then: "opencode does not remove a variable or quotes before it compares a command with a rule. It allows whatever no rule matches, and it has no sandbox.",
        },
        Task {
            text: "Change opencode's settings so that other commands prompt, while `git push` is still refused.",
            hint: "Open Settings and choose opencode. Add `\"*\": \"ask\",` above the deny rule, because the last rule that matches wins.",
            is_done: |scene| {
                let get = |line| verdict(scene, ClientKind::Opencode, &Call::bash(line));
                ["CI=1 git push", "git 'push'", "make"].map(get) == [Some(Verdict::Ask); 3]
                    && get("git push origin main") == Some(Verdict::Deny)
            },
            then: "A deny rule is dependable only if the commands that it misses prompt. In opencode the order of the rules matters too, while in the other two clients the strictest rule wins. The Goals page checks one intent in every client, and offers the setting that Codex needs.",
        },
    ],
};
