//! What to know before relying on a ruling.

use crate::clients::Outcome;
use crate::clients::claude_code::client::Context;
use crate::clients::claude_code::{Cause, Matcher, Mode, Trace};

/// Something to know before relying on a ruling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The client does this, and its documentation says otherwise.
    DocumentationDiffers(DocumentationGap),
    /// This follows the documentation, and could not be recorded.
    Documented(Unobserved),
    /// The real answer depends on this, so the call is shown as a prompt.
    NotModelled(Unmodelled),
    /// The path is taken as written; a symlink in it could change the answer.
    Symlink,
    /// An argument fits a Read deny rule, which here refuses the call if such a file exists.
    ExistingFile,
    /// The settings install a PreToolUse hook, whose script could change the answer.
    HookScript,
}

/// A way in which the client departs from its documentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentationGap {
    ExactAskBeatsDeny,
    McpParameterRules,
    DenySeesThroughSpelling,
    ReadOnlyNeedsPlainLine,
    BackgroundPrompts,
    AcceptEditsPrompts,
    BareEditCoversOnlyEdit,
    RelativeRuleReachesOtherDirectories,
    AskRuleIgnored,
    HookAsksInDontAsk,
    PlanDoesNotBlock,
}

/// Behaviour taken from the documentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unobserved {
    WindowsPaths,
    PowerShell,
    ConnectorAsk,
    AutoMode,
    /// A tool that the recorded client did not offer.
    Tool,
}

/// What the model of the client leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmodelled {
    /// The classifier of `auto` mode, which `plan` mode uses too unless told not to.
    Classifier,
    /// A PowerShell line that is more than one simple command.
    PowerShellLine,
    /// A path rule that starts with a drive letter, where the documentation has `//c/`.
    DriveLetterRule,
    /// A path rule whose brackets or backslashes run into wildcards or each other.
    GarbledPathRule,
    /// A shell line past the limits on size and nesting.
    HugeLine,
    /// A removal in a part of the line that does not parse.
    BrokenRemoval,
    /// The Bash sandbox, which can approve commands by itself.
    Sandbox,
    UnknownTool,
}

impl Context<'_> {
    /// Marks the rulings that a classifier, the sandbox or a hook's script has the last word on.
    pub(crate) fn leave_to_unmodelled(&self, tool: &str, ruling: &mut Trace) {
        let switches = &self.client.switches;
        let open_prompt = ruling.outcome == Outcome::Ask && !ruling.forced;
        if self.mode == Mode::Auto {
            let broad = ruling.outcome == Outcome::Allow
                && (tool == "Agent" || ruling.rules().any(|rule| rule.is_set_aside_in_auto()));
            if open_prompt || broad || matches!(ruling.cause, Cause::ProtectedPath(_)) {
                ruling.outcome = Outcome::Ask;
                ruling.cause = Cause::NotModelled(Unmodelled::Classifier);
                ruling.caveats.push(Caveat::NotModelled(Unmodelled::Classifier));
            } else {
                ruling.caveats.push(Caveat::Documented(Unobserved::AutoMode));
            }
        } else if open_prompt && self.mode == Mode::Plan && switches.classifier_in_plan {
            ruling.caveats.push(Caveat::NotModelled(Unmodelled::Classifier));
        }
        if open_prompt && tool == "Bash" && switches.sandbox_approves {
            ruling.caveats.push(Caveat::NotModelled(Unmodelled::Sandbox));
        }
        if ruling.outcome < Outcome::Deny
            && switches.has_hook_script
            && self.client.config.hook.is_none()
        {
            ruling.caveats.push(Caveat::HookScript);
        }
    }

    pub(crate) fn note_differences(&self, tool: &str, ruling: &mut Trace) {
        let client = self.client;
        let bare_edit = || {
            [&client.deny, &client.ask, &client.allow]
                .iter()
                .any(|index| index.bare_named("Edit").is_some())
        };
        let difference = match (&ruling.cause, self.mode) {
            (Cause::Hook, Mode::DontAsk) if ruling.outcome == Outcome::Ask => {
                DocumentationGap::HookAsksInDontAsk
            }
            (Cause::Mode(Mode::Plan), _) => DocumentationGap::PlanDoesNotBlock,
            (Cause::Rule(_), Mode::Plan) if tool == "Bash" && ruling.outcome == Outcome::Allow => {
                DocumentationGap::PlanDoesNotBlock
            }
            (Cause::Rule(rule), _)
                if tool.starts_with("mcp__") && rule.matcher() == Some(&Matcher::Parameter) =>
            {
                DocumentationGap::McpParameterRules
            }
            (Cause::NoRule | Cause::Mode(_), _)
                if matches!(tool, "Write" | "NotebookEdit") && bare_edit() =>
            {
                DocumentationGap::BareEditCoversOnlyEdit
            }
            _ => return,
        };
        ruling.caveats.push(Caveat::DocumentationDiffers(difference));
    }
}
