//! The order in which the client weighs rules, hooks, modes and a tool's own check.

use std::sync::Arc;

use serde_json::Value;

use super::client::{Context, resolve_rule};
use super::ruling::{Check, Stance};
use super::{
    Access, Cause, Caveat, CommandPattern, Defect, Difference, Hook, Matcher, Mode, NoPrompt,
    Outcome, Rule, Ruling, Unmodelled, Unobserved, lists, main_field,
};
use crate::glob;
use crate::verdict::Verdict;

/// An outcome, its cause, and whether a prompt is forced.
type Step = (Outcome, Cause, bool);

impl Context<'_> {
    pub fn decide(&self, tool: &str, input: &Value) -> Ruling {
        let tool = lists::RENAMED_TOOLS.get(tool).unwrap_or(tool);
        let (check, (outcome, cause, forced)) = match self.stopped_early(tool) {
            Some(step) => (Check::undecided(), step),
            None => {
                let check = self.own_check(tool, input);
                let step = self.weigh(tool, input, &check);
                (check, step)
            }
        };
        let Check { parts, subject, mut caveats, cause: own_cause, .. } = check;
        if cause != own_cause {
            caveats.retain(|caveat| matches!(caveat, Caveat::Documented(_)));
        }
        let resolved_rule = cause.rule().and_then(|rule| resolve_rule(rule, &self.place));
        let mode = self.mode;
        let mut ruling = Ruling {
            outcome,
            cause,
            mode,
            forced,
            no_prompt: None,
            parts,
            subject,
            resolved_rule,
            caveats,
        };
        settle_parts(&mut ruling, &own_cause);
        self.leave_to_unmodelled(tool, &mut ruling);
        self.note_differences(tool, &mut ruling);
        self.refuse_prompt(&mut ruling);
        ruling
    }

    fn stopped_early(&self, tool: &str) -> Option<Step> {
        let client = self.client;
        if client.switches.refuses_to_start {
            return Some((Outcome::Deny, Cause::RefusesToStart, false));
        }
        if let Some(cause) = client.hidden_by(tool) {
            return Some((Outcome::Hidden, cause, false));
        }
        matches!(client.hook, Some(Hook::Deny | Hook::Exit2)).then_some((
            Outcome::Deny,
            Cause::Hook,
            false,
        ))
    }

    /// The first step that applies decides.
    fn weigh(&self, tool: &str, input: &Value, check: &Check) -> Step {
        let client = self.client;
        let own = || check.cause.clone();
        let by = |rule: &Arc<Rule>| Cause::Rule(rule.clone());
        let bypass = self.mode == Mode::BypassPermissions;
        if let Some(rule) = client.deny.parameter(tool, input) {
            return (Outcome::Deny, by(rule), false);
        }
        let asking =
            client.restricting(&client.ask, tool).or_else(|| client.ask.parameter(tool, input));
        // A denied subagent is refused only as it starts, which is after any prompt.
        if check.stance == Stance::Deny
            && !(tool == "Agent" && (asking.is_some() || client.hook == Some(Hook::Ask)))
        {
            return (Outcome::Deny, own(), false);
        }
        if let Some(rule) = asking {
            return (Outcome::Ask, by(rule), true);
        }
        match check.stance {
            Stance::Protected if bypass => return (Outcome::Allow, Cause::Mode(self.mode), false),
            Stance::Forced | Stance::Protected => return (Outcome::Ask, own(), true),
            _ => {}
        }
        if client.hook == Some(Hook::Ask) {
            return (Outcome::Ask, Cause::Hook, true);
        }
        if self.mode == Mode::Plan && self.changes_things(tool) {
            return (Outcome::Ask, Cause::Mode(self.mode), true);
        }
        if check.stance == Stance::Approve {
            return (Outcome::Allow, own(), false);
        }
        if let Some(rule) = client.allowing(tool).filter(|rule| self.reaches(rule, check)) {
            return (Outcome::Allow, by(rule), false);
        }
        if bypass {
            return (Outcome::Allow, Cause::Mode(self.mode), false);
        }
        if client.hook == Some(Hook::Allow)
            && !(self.mode == Mode::Plan && matches!(tool, "Bash" | "Skill"))
        {
            return (Outcome::Allow, Cause::Hook, false);
        }
        (Outcome::Ask, own(), false)
    }

    fn own_check(&self, tool: &str, input: &Value) -> Check {
        if tool.starts_with("mcp__") {
            return self.check_mcp(tool);
        }
        let field = main_field(tool);
        let text = field.and_then(|field| input.get(field)?.as_str());
        match (tool, text) {
            ("Grep" | "Glob", _) => self.check_search(tool, text, input),
            ("Agent", _) => self.check_agent(text.unwrap_or("general-purpose")),
            ("Bash" | "Monitor", Some(line)) => self.check_bash(line),
            ("PowerShell", Some(line)) => self.check_powershell(line),
            ("Read", Some(path)) => self.check_file(tool, Access::Read, path),
            ("Edit" | "Write" | "NotebookEdit", Some(path)) => {
                self.check_file(tool, Access::Edit, path)
            }
            ("WebFetch", Some(url)) => self.check_url(url),
            ("Skill", Some(name)) => self.check_skill(name),
            _ => match field {
                Some(field) => Check::new(Stance::Deny, Cause::InvalidInput(field)),
                None => check_by_name(tool),
            },
        }
    }

    fn check_mcp(&self, tool: &str) -> Check {
        if self.client.mcp.get(tool).is_some_and(|known| known.needs_person) {
            Check::new(Stance::Forced, Cause::NeedsPerson)
        } else if self.client.connector_ask.iter().any(|pattern| glob::matches(pattern, tool)) {
            Check::new(Stance::Forced, Cause::ConnectorAsk)
                .noting(Caveat::Documented(Unobserved::ConnectorAsk))
        } else {
            Check::undecided()
        }
    }

    fn check_agent(&self, name: &str) -> Check {
        match self.client.deny.named("Agent", |matcher| is_named(matcher, name)) {
            Some(rule) => Check::by_rule(rule),
            None => self.approve_despite_ask("Agent", name),
        }
    }

    fn check_skill(&self, name: &str) -> Check {
        let name = name.trim().trim_start_matches('/');
        let lists = [&self.client.deny, &self.client.allow];
        match lists
            .into_iter()
            .find_map(|index| index.named("Skill", |matcher| is_named(matcher, name)))
        {
            Some(rule) => Check::by_rule(rule),
            None if self.client.skills_with_tools.iter().any(|skill| skill == name) => {
                Check::undecided()
            }
            None => self.approve_despite_ask("Skill", name),
        }
    }

    fn approve_despite_ask(&self, tool: &str, name: &str) -> Check {
        let text = format!("{tool}({name})");
        let ignored = self
            .client
            .rules()
            .iter()
            .any(|rule| rule.form == Err(Defect::NameInAsk) && rule.text == text);
        Check::new(Stance::Approve, Cause::NeedsNoApproval)
            .differing_if(ignored, Difference::AskRuleIgnored)
    }

    fn changes_things(&self, tool: &str) -> bool {
        let reads_only = self.client.mcp.get(tool).is_some_and(|known| known.read_only);
        matches!(tool, "Edit" | "Write" | "NotebookEdit")
            || (tool.starts_with("mcp__") && !reads_only)
    }

    /// Unlike the bare name, an allow of `Read(*)`, `Edit(*)` or `Write(*)` stays in the working directories.
    fn reaches(&self, rule: &Rule, check: &Check) -> bool {
        !matches!(rule.text.as_str(), "Read(*)" | "Edit(*)" | "Write(*)")
            || check.subject.as_deref().is_some_and(|path| self.is_working(path))
    }

    /// Marks the rulings that a classifier, the sandbox or a hook's script has the last word on.
    fn leave_to_unmodelled(&self, tool: &str, ruling: &mut Ruling) {
        let switches = &self.client.switches;
        let open_prompt = ruling.outcome == Outcome::Ask && !ruling.forced;
        if self.mode == Mode::Auto {
            let broad = ruling.outcome == Outcome::Allow
                && (tool == "Agent" || ruling.rules().any(|rule| runs_any_code(rule)));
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
        if ruling.outcome < Outcome::Deny && switches.has_hook_script && self.client.hook.is_none()
        {
            ruling.caveats.push(Caveat::HookScript);
        }
    }

    fn note_differences(&self, tool: &str, ruling: &mut Ruling) {
        let client = self.client;
        let bare_edit = || {
            [&client.deny, &client.ask, &client.allow]
                .iter()
                .any(|index| index.bare_named("Edit").is_some())
        };
        let difference = match (&ruling.cause, self.mode) {
            (Cause::Hook, Mode::DontAsk) if ruling.outcome == Outcome::Ask => {
                Difference::HookAsksInDontAsk
            }
            (Cause::Mode(Mode::Plan), _) => Difference::PlanDoesNotBlock,
            (Cause::Rule(_), Mode::Plan) if tool == "Bash" && ruling.outcome == Outcome::Allow => {
                Difference::PlanDoesNotBlock
            }
            (Cause::Rule(rule), _)
                if tool.starts_with("mcp__") && rule.matcher() == Some(&Matcher::Parameter) =>
            {
                Difference::McpParameterRules
            }
            (Cause::NoRule | Cause::Mode(_), _)
                if matches!(tool, "Write" | "NotebookEdit") && bare_edit() =>
            {
                Difference::BareEditCoversOnlyEdit
            }
            _ => return,
        };
        ruling.caveats.push(Caveat::DocumentationDiffers(difference));
    }

    fn refuse_prompt(&self, ruling: &mut Ruling) {
        if ruling.outcome != Outcome::Ask {
            return;
        }
        if self.client.switches.deny_instead_of_prompting {
            ruling.no_prompt = Some(NoPrompt::DenyInsteadOfPrompting);
        } else if self.mode == Mode::DontAsk && ruling.cause != Cause::Hook {
            ruling.no_prompt = Some(NoPrompt::DontAsk);
        }
        if ruling.no_prompt.is_some() {
            ruling.outcome = Outcome::Deny;
        }
    }
}

/// Where a bare rule, the mode or the hook approved a line, it approved the parts that lacked approval.
fn settle_parts(ruling: &mut Ruling, own_cause: &Cause) {
    if ruling.outcome == Outcome::Allow && ruling.cause != *own_cause {
        for part in ruling.parts.iter_mut().filter(|part| part.verdict != Verdict::Allow) {
            (part.verdict, part.cause, part.matched) = (Verdict::Allow, ruling.cause.clone(), None);
        }
    }
}

fn check_by_name(tool: &str) -> Check {
    let check = if lists::INTERACTIVE_TOOLS.has(tool) {
        Check::new(Stance::Forced, Cause::NeedsPerson)
    } else if lists::UNPROMPTED_TOOLS.has(tool) {
        Check::new(Stance::Approve, Cause::NeedsNoApproval)
    } else if lists::OFFERED_TOOLS.has(tool) {
        Check::undecided()
    } else {
        return Check::unmodelled(Unmodelled::UnknownTool);
    };
    if lists::OFFERED_TOOLS.has(tool) {
        check
    } else {
        check.noting(Caveat::Documented(Unobserved::Tool))
    }
}

fn is_named(matcher: &Matcher, name: &str) -> bool {
    match matcher {
        Matcher::Name(text) => text == name,
        Matcher::NamePrefix(prefix) => name.starts_with(prefix.as_str()),
        _ => false,
    }
}

/// Whether `auto` mode sets this allow rule aside, as it does those that grant arbitrary code.
fn runs_any_code(rule: &Rule) -> bool {
    match rule.matcher() {
        Some(Matcher::Tool) => {
            ["Bash", "PowerShell", "Monitor"].iter().any(|shell| rule.text.starts_with(shell))
        }
        Some(Matcher::Command(CommandPattern::Exact(_))) => false,
        Some(Matcher::Command(pattern)) => {
            pattern.head().is_empty()
                || lists::CODE_RUNNERS.has(pattern.head().split(' ').next().unwrap_or(""))
        }
        _ => false,
    }
}
