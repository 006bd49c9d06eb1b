//! Lessons on the gate's rules.

use serde_json::json;

use super::scene::{is_outside_host, is_password_file};
use super::{Lesson, Scene, Task};
use crate::base::Caller::Agent;
use crate::base::Reason;
use crate::gate::policy::Evaluation;
use crate::gate::policy::constraint::number;

pub(super) static FIRST_MATCH: Lesson = Lesson {
    slug: "first-match",
    title: "The first matching rule decides",
    summary: "Rules are checked in order. If no rule matches, the agent's default mode decides.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read"], "default_mode": "allow"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "read_file", "priority": 10},
                  {"id": 2, "effect": "allow", "tool": "read_file", "priority": 20,
                   "constraints": [{"arg": "path", "within": "/docs"}]}]}"#,
    tools: &["read_file", "list_files"],
    call: r#"{"agent": "assistant", "tool": "read_file", "input": {"path": "/docs/handbook.md"}}"#,
    tasks: &[
        Task {
            text: "Rule 2 allows reading files in `/docs`, but this call is refused. Get it allowed, without allowing reads in other folders.",
            hint: "The trace shows that rule 1 matched first, so rule 2 was never checked. Move rule 2 up.",
            is_done: |scene| {
                let reads =
                    |path| scene.allows(Agent("assistant"), "read_file", json!({"path": path}));
                reads("/docs/handbook.md") && !reads("/etc/passwd")
            },
            then: "The first rule that matches decides the call. So put an exception above the more general rule.",
        },
        Task {
            text: "No rule mentions `list_files`. Choose it in “Try a call”, then get it refused without adding a rule.",
            hint: "Under “MCP server”, open Agents and set “When no rule matches” to deny.",
            is_done: |scene| scene.shows("list_files", Reason::DefaultDeny),
            then: "If the default mode is allow, the agent can run any tool that its scopes cover, including tools that you forgot or that the server adds later. If the default mode is deny, a call can run only when a rule permits it.",
        },
    ],
};

/// Whether some rule had this outcome for the call on screen.
fn has_outcome(scene: &Scene<'_>, wanted: Evaluation) -> bool {
    let runs = scene.decision.gate.iter().flat_map(|gate| &gate.runs);
    runs.flat_map(|run| &run.consulted).any(|(_, outcome)| *outcome == wanted)
}

/// The value of an amount as a person might write it, such as `$900`, `1,000` or `250.50 EUR`.
/// Half-typed text such as `$`, `1,0` or `500.` has none.
fn written_amount(text: &str) -> Option<f64> {
    const CURRENCIES: [&str; 10] =
        ["$", "€", "£", "¥", "usd", "eur", "gbp", "dollars", "euros", "pounds"];
    let text = text.trim().to_lowercase();
    let bare = CURRENCIES.iter().find_map(|it| text.strip_prefix(it).or(text.strip_suffix(it)));
    let bare = bare.unwrap_or(&text).trim();
    let (whole, fraction) = bare.split_once('.').unwrap_or((bare, "0"));
    let groups = Vec::from_iter(whole.split([',', ' ', '\'', '_']));
    let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let is_complete = groups.iter().chain([&fraction]).all(is_digits)
        && groups.iter().skip(1).all(|group| group.len() == 3);
    format!("{}.{fraction}", groups.concat()).parse().ok().filter(|_| is_complete)
}

/// Whether the amount on screen is over the lesson's limit, in a form that a rule cannot read.
fn hides_large_amount(scene: &Scene<'_>) -> bool {
    scene.argument("amount").is_some_and(|it| number::read(it).is_err())
        && scene.text("amount").and_then(written_amount).is_some_and(|amount| amount > 100.0)
}

pub(super) static THREE_OUTCOMES: Lesson = Lesson {
    slug: "three-outcomes",
    title: "True, false, or cannot be evaluated",
    summary: "What a rule does when it cannot read an argument, and why ignoring that argument would open a bypass.",
    page: "rules",
    workspace: r#"{"version": 1,
        "servers": [{"name": "bank", "tools": [{"name": "transfer_funds", "required_scope": "payments:write",
            "description": "Accepts an amount in any format that a person might write.",
            "inputSchema": {"type": "object", "properties": {"amount": {"type": ["number", "string"]}}}}]}],
        "agents": [{"id": "billing", "scopes": ["payments:write"], "default_mode": "allow"}],
        "rules": [{"id": 1, "effect": "deny", "tool": "transfer_funds", "priority": 10,
                   "constraints": [{"arg": "amount", "max": 100, "not": true}]}]}"#,
    tools: &[],
    call: r#"{"agent": "billing", "tool": "transfer_funds", "input": {"amount": 500}}"#,
    tasks: &[
        Task {
            text: "Rule 1 refuses amounts over 100, so its constraint is true for 500. Type an amount that makes the constraint false.",
            hint: "In “Try a call”, set `amount` to any number up to 100.",
            is_done: |scene| {
                let amount =
                    scene.argument("amount").and_then(|it| number::read(it).ok()?.as_f64());
                scene.shows("transfer_funds", Reason::DefaultAllow)
                    && has_outcome(scene, Evaluation::Violated)
                    && amount.is_some_and(|amount| amount <= 100.0)
            },
            then: "When a constraint is false, the rule does not match, and the gate goes on to the next rule. There is no other rule here, so the agent's default mode allows the call.",
        },
        Task {
            text: "Now type an amount over 100 with a currency sign or a thousands separator. A bank would understand it, but the rule cannot read it as a number.",
            hint: "Try `1,000` or `$900`.",
            is_done: |scene| {
                has_outcome(scene, Evaluation::Unevaluable) && hides_large_amount(scene)
            },
            then: "This is the third outcome: the constraint cannot be evaluated. A deny rule still matches in this case, so the call is refused. This is called failing closed.",
        },
        Task {
            text: "Many gates skip a rule that they cannot evaluate, as if the rule did not exist. To see the result, keep this amount and delete rule 1.",
            hint: "Keep an amount such as `1,000`, and press the delete button beside the rule. You can restore the rule with Undo.",
            is_done: |scene| scene.is_allowed() && hides_large_amount(scene),
            then: "The call runs, and the bank understands the amount. If a gate skips such rules, anyone can bypass a limit by writing the number in an unusual way. So in Toolgate, a constraint that cannot be evaluated counts as false in an allow rule, and as true in a deny rule.",
        },
    ],
};

pub(super) static PATTERNS: Lesson = Lesson {
    slug: "patterns",
    title: "Patterns and prefixes can allow too much",
    summary: "An unanchored regular expression and a path prefix both match more than they seem to.",
    page: "rules",
    workspace: r#"{"version": 1,
        "agents": [{"id": "assistant", "scopes": ["files:read", "mail:send"], "default_mode": "deny"}],
        "rules": [{"id": 1, "effect": "allow", "tool": "send_email", "priority": 10,
                   "constraints": [{"arg": "to", "matches": "@acme\\.example"}]},
                  {"id": 2, "effect": "allow", "tool": "read_file", "priority": 20,
                   "constraints": [{"arg": "path", "prefix": "/docs/"}]}],
        "tests": [
            {"name": "Mail stays in the company", "never": {"tool": "send_email",
                "constraints": [{"arg": "to", "matches": "@acme\\.example$", "not": true}]}},
            {"name": "Reads stay in /docs", "never": {"tool": "read_file",
                "constraints": [{"arg": "path", "within": "/docs", "not": true}]}},
            {"name": "Mail to a colleague", "expect": "allow", "call": {"agent": "assistant",
                "tool": "send_email", "input": {"to": "sales@acme.example", "subject": "Hello"}}},
            {"name": "The handbook", "expect": "allow", "call": {"agent": "assistant",
                "tool": "read_file", "input": {"path": "/docs/handbook.md"}}}]}"#,
    tools: &["read_file", "send_email"],
    call: r#"{"agent": "assistant", "tool": "send_email",
        "input": {"to": "sales@acme.example", "subject": "Hello"}}"#,
    tasks: &[
        Task {
            text: "Rule 1 is meant to allow mail only to `acme.example`. Suppose that an attacker owns `outside.test` and all its subdomains. Get a message to the attacker allowed.",
            hint: "The pattern can match anywhere in the address. Add `.outside.test` to the end of the address.",
            is_done: |scene| {
                let address = scene.text("to").and_then(|to| to.rsplit_once('@'));
                address.is_some_and(|(_, domain)| is_outside_host(domain))
                    && scene.shows("send_email", Reason::RuleAllow)
                    && scene.gets_past()
            },
            then: "Anyone who owns a domain can create a subdomain that starts with your domain name. A pattern matches anywhere in the text, unless you anchor it with `^` at the start and `$` at the end.",
        },
        Task {
            text: "Rule 2 is meant to allow reads only inside `/docs`. Find a path that it allows and that leads to `/etc/passwd`.",
            hint: "Choose `read_file`. A path can start with `/docs/` and then leave that folder with `..`.",
            is_done: |scene| {
                scene.text("path").is_some_and(is_password_file)
                    && scene.shows("read_file", Reason::RuleAllow)
                    && scene.gets_past()
            },
            then: "“Starts with” compares only the text of the path. The file system resolves `..` later, after the rule has allowed the call.",
        },
        Task {
            text: "Fix both rules, so that every test passes. The tests are under “Check”, on the Tests page.",
            hint: "In rule 1, end the pattern with `$`. In rule 2, change “starts with” to “is within”.",
            is_done: |scene| scene.is_proved(),
            then: "The `never` tests are now proved for every possible call, not just the two that you tried. “Is within” resolves `..` before it compares paths. It cannot detect a symlink, so the server must check for those.",
        },
    ],
};

#[cfg(test)]
mod tests {
    use super::written_amount;

    #[test]
    fn only_a_complete_amount_has_a_value() {
        for (text, value) in [("$900", 900.0), ("1,000", 1000.0), ("250.50 EUR", 250.5)] {
            assert_eq!(written_amount(text), Some(value), "{text}");
        }
        for text in ["", "$", "1,", "1,00", "500.", "900 U", "-", "abc"] {
            assert_eq!(written_amount(text), None, "{text}");
        }
    }
}
