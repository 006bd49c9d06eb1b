//! Tells from the record of a call's result whether a person refused the call.

use serde_json::Value;

/// How the result starts when a person refuses a call at the interactive prompt. The words stop
/// before the apostrophe, which JSON may escape.
const AT_THE_PROMPT: &str = "The user doesn";

/// What a record says about how its call was decided, as raw JSON.
pub(super) struct Evidence<'a> {
    /// `permissionDecision`, which only the newest versions write.
    pub decision: Option<&'a str>,
    /// `toolDenialKind`.
    pub denial: Option<&'a str>,
}

impl Evidence<'_> {
    /// Whether [`Evidence::shows_refusal`] could hold for a result in this message. Results can be
    /// long, and this spares parsing nearly all of them.
    pub(super) fn may_show_refusal(&self, message: &str) -> bool {
        match (self.decision, self.denial) {
            (Some(decision), _) if decision.contains("\"accept\"") => false,
            (None, None) => message.contains(AT_THE_PROMPT),
            _ => true,
        }
    }

    /// Judges a failed result by the best evidence present. A denial that may have come from a
    /// person counts as a refusal.
    pub(super) fn shows_refusal(&self, content: Option<&str>) -> bool {
        let (decision, denial, content) =
            (parse(self.decision), parse(self.denial), parse(content));
        let field = |name| decision.get(name).and_then(Value::as_str);
        let text = content.pointer("/0/text").unwrap_or(&content).as_str().unwrap_or("").trim();
        match (field("decision"), denial.as_str()) {
            (Some(answer), _) => {
                answer != "accept" && !matches!(field("source"), Some("config" | "hook"))
            }
            (None, Some("user-rejected")) => true,
            (None, Some("automode-blocked" | "interrupted")) => false,
            // A refusal in a headless session has the same kind as a rule's, but other words.
            (None, Some(_)) => !is_by_rule(text),
            (None, None) => text.starts_with(AT_THE_PROMPT),
        }
    }
}

fn is_by_rule(text: &str) -> bool {
    (text.starts_with("Permission to use") && text.ends_with("has been denied."))
        || text.contains("denied by your permission settings")
}

fn parse(json: Option<&str>) -> Value {
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}
