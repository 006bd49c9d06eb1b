//! Caveats: the ways in which a decision may differ from the documentation or from the real client.

use crate::clients::Outcome;
use crate::clients::claude_code::client::SessionContext;
use crate::clients::claude_code::{Cause, Matcher, Mode, Trace};

/// Something to know before relying on a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The client behaves differently from its documentation here.
    DocumentationDiffers(DocumentationGap),
    /// We follow the documentation here, because the behaviour could not be recorded.
    Documented(Unobserved),
    /// The real answer depends on something that we do not model, so the call is shown as a prompt.
    NotModelled(Unmodelled),
    /// The path is taken as written; a symlink in it could change the answer.
    Symlink,
    /// An argument matches a Read deny rule. With `blockReadsOutsideWorkingDirectories` on, the
    /// client refuses the call if that file exists.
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
    /// The classifier of `auto` mode. `plan` mode uses it too, unless a setting turns that off.
    Classifier,
    /// A PowerShell line that is more than one simple command.
    PowerShellLine,
    /// A path rule that starts with a drive letter, where the documentation has `//c/`.
    DriveLetterRule,
    /// A path rule whose brackets or backslashes overlap a wildcard or each other.
    GarbledPathRule,
    /// A shell line past the limits on size and nesting.
    HugeLine,
    /// A removal in a part of the line that does not parse.
    BrokenRemoval,
    /// The Bash sandbox, which can approve commands by itself.
    Sandbox,
    UnknownTool,
}

impl SessionContext<'_> {
    /// Adds a caveat where a classifier, the sandbox or a hook's script makes the final decision.
    /// In `auto` mode, a call that the classifier would review also becomes a prompt.
    pub(super) fn note_unmodelled(&self, tool: &str, trace: &mut Trace) {
        let switches = &self.client.switches;
        let open_prompt = trace.outcome == Outcome::Ask && !trace.forced;
        if self.mode == Mode::Auto {
            let broad = trace.outcome == Outcome::Allow
                && (tool == "Agent" || trace.rules().any(|rule| rule.is_ignored_in_auto_mode()));
            if open_prompt || broad || matches!(trace.cause, Cause::ProtectedPath(_)) {
                trace.outcome = Outcome::Ask;
                trace.cause = Cause::NotModelled(Unmodelled::Classifier);
                trace.caveats.push(Caveat::NotModelled(Unmodelled::Classifier));
            } else {
                trace.caveats.push(Caveat::Documented(Unobserved::AutoMode));
            }
        } else if open_prompt && self.mode == Mode::Plan && switches.classifier_in_plan {
            trace.caveats.push(Caveat::NotModelled(Unmodelled::Classifier));
        }
        if open_prompt && tool == "Bash" && switches.sandbox_approves {
            trace.caveats.push(Caveat::NotModelled(Unmodelled::Sandbox));
        }
        if trace.outcome < Outcome::Deny
            && switches.has_hook_script
            && self.client.config.hook.is_none()
        {
            trace.caveats.push(Caveat::HookScript);
        }
    }

    /// Adds a caveat where the client's documentation predicts a different result.
    pub(super) fn note_differences(&self, tool: &str, trace: &mut Trace) {
        let client = self.client;
        let bare_edit = || {
            [&client.deny, &client.ask, &client.allow]
                .iter()
                .any(|index| index.bare_named("Edit").is_some())
        };
        let difference = match (&trace.cause, self.mode) {
            (Cause::Hook, Mode::DontAsk) if trace.outcome == Outcome::Ask => {
                DocumentationGap::HookAsksInDontAsk
            }
            (Cause::Mode(Mode::Plan), _) => DocumentationGap::PlanDoesNotBlock,
            (Cause::Rule(_), Mode::Plan) if tool == "Bash" && trace.outcome == Outcome::Allow => {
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
        trace.caveats.push(Caveat::DocumentationDiffers(difference));
    }
}
