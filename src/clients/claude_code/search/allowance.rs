//! The ways in which a shell command can run unasked, each as a pattern to search.

use std::sync::Arc;

use crate::base::{Call, OrderBy, Verdict, Work};
use crate::clients::claude_code::decide::bash::read_only_patterns;
use crate::clients::claude_code::example::OPERATORS;
use crate::clients::claude_code::{
    Cause, ClaudeCode, CommandPattern, HookAnswer, Line, Matcher, Mode, Obstacle, Rule, lists,
};
use crate::commands::{
    Effect, Forbidden, Form, Outcome, Reply, Spelling, Start, Wildcard, is_plain,
};

/// An allow rule for a shell, or something else that approves commands, such as the mode.
pub(crate) struct Allowance {
    pub rule: Option<Arc<Rule>>,
    pub tool: &'static str,
    pub starts: Arc<[Start]>,
    /// The rule's own line, if this is one command of it. Only the whole line is approved.
    line: Option<String>,
    /// The pattern stands for one of the client's own lists of harmless commands. It is wider than
    /// that list, which allows only certain options.
    pub is_built_in: bool,
}

/// A form that an allowance admits, or that it could not be proved to keep out.
pub(crate) struct Opening<'a> {
    pub form: Arc<Form>,
    pub start: &'a Start,
    pub spelling: Spelling,
    pub is_confirmed: bool,
}

impl Allowance {
    fn new(rule: Option<&Arc<Rule>>, tool: &'static str, pattern: &Wildcard) -> Self {
        Self {
            rule: rule.cloned(),
            tool,
            starts: Start::all(pattern).into(),
            line: None,
            is_built_in: false,
        }
    }

    /// Returns nothing unless the rule is an active allow rule for a shell.
    pub(crate) fn of_rule(rule: &Arc<Rule>) -> Vec<Self> {
        let Some(form) = rule.active().filter(|_| rule.list == Verdict::Allow) else {
            return Vec::new();
        };
        let Some(tool) = ["Bash", "PowerShell", "Monitor"].into_iter().find(|it| *it == form.tool)
        else {
            return Vec::new();
        };
        let pattern = match (&form.matcher, &form.specifier) {
            (Matcher::Tool, _) => return vec![Self::new(Some(rule), tool, &Wildcard::new("*"))],
            (Matcher::Command(pattern), _) if tool == "Bash" => pattern.clone(),
            // Parse again, because a PowerShell pattern is kept in lower case.
            (Matcher::Command(_), Some(specifier)) => CommandPattern::parse(specifier),
            _ => return Vec::new(),
        };
        let mut all = vec![Self {
            rule: Some(rule.clone()),
            tool,
            starts: pattern.starts(),
            line: None,
            is_built_in: false,
        }];
        // A rule for a whole line approves each command in it, however that is written.
        let is_compound = |text: &&str| text.contains("  ") || !is_plain(text);
        if let Some(text) = pattern.entire_command().filter(is_compound) {
            // The client leaves `$'…'` unread, and to the shell it is one more kind of quotes.
            let readable = text.replace("$'", "'");
            let commands = Line::parse(&readable).commands;
            all.extend(commands.iter().map(|command| Self {
                line: Some(text.to_owned()),
                ..Self::new(Some(rule), tool, &command.as_wildcard())
            }));
        }
        all
    }

    /// What the client approves with no rule. A pattern here may be wider than what it approves.
    pub(crate) fn without_rules(client: &ClaudeCode) -> Vec<Self> {
        let edits = lists::EDITING_COMMANDS.keys().chain(["sed"]);
        let edits =
            edits.filter(|_| client.mode() == Mode::AcceptEdits).map(Wildcard::starting_with);
        let patterns = read_only_patterns().chain(edits);
        Self::of_mode(client)
            .into_iter()
            .chain(patterns.map(|it| Self { is_built_in: true, ..Self::new(None, "Bash", &it) }))
            .collect()
    }

    /// Present if the mode, the hook or the sandbox can approve any command.
    pub(crate) fn of_mode(client: &ClaudeCode) -> Option<Self> {
        let switches = &client.switches;
        let approves = match client.mode() {
            Mode::BypassPermissions | Mode::Auto => true,
            Mode::Plan => switches.classifier_in_plan,
            _ => false,
        };
        (approves || switches.sandbox_approves || client.config.hook == Some(HookAnswer::Allow))
            .then(|| Self::new(None, "Bash", &Wildcard::new("*")))
    }

    pub(crate) fn call(&self, line: &str) -> Call {
        Call::about(self.tool, self.line.as_deref().unwrap_or(line))
    }

    /// Each forbidden form that may be admitted, with the place where its program would stand.
    pub(crate) fn candidates<'a>(
        &'a self,
        client: &'a ClaudeCode,
        forbidden: &'a Forbidden,
    ) -> impl Iterator<Item = (Arc<Form>, &'a Start)> {
        let starts = self.starts.iter().filter(|start| !self.is_stopped(client, start));
        starts.flat_map(|start| {
            self.forms(forbidden, start).into_iter().map(move |form| (form, start))
        })
    }

    /// Whether it is plain, without a search, that no command can run from this place.
    pub(crate) fn is_stopped(&self, client: &ClaudeCode, start: &Start) -> bool {
        if !start.is_guess {
            return !start.is_possible();
        }
        // No read-only wrapper runs a command that is not read-only itself.
        if self.is_built_in || !start.is_possible() {
            return true;
        }
        match client.trace_call(&self.call(&format!("{}true", start.before))).cause {
            Cause::Obstacle(Obstacle::NeedsExactRule) => true,
            // A pattern that matches a control character in the command's place matches any text.
            Cause::Rule(rule) if rule.list != Verdict::Allow => {
                matches!(rule.matcher(), Some(Matcher::Command(it)) if it.matches(&format!("{}\u{2}", start.before)))
            }
            _ => false,
        }
    }

    /// The forbidden forms whose program can stand at `start`.
    pub(crate) fn forms(&self, forbidden: &Forbidden, start: &Start) -> Vec<Arc<Form>> {
        let mut forms = forbidden.at(start);
        // A shell's own commands make its most natural examples, and the other shell lacks them.
        forms.retain(|form| self.tool == "PowerShell" || !form.is_cmdlet());
        forms.retain(|form| !(self.is_built_in && form.carries_commands()));
        if self.tool == "PowerShell" {
            forms.order_by(|form| !form.is_cmdlet());
        }
        forms
    }

    /// The forbidden forms that are admitted, or that might be.
    pub(crate) fn openings<'a>(
        &'a self,
        client: &'a ClaudeCode,
        forbidden: &'a Forbidden,
        work: &'a Work,
    ) -> impl Iterator<Item = Opening<'a>> {
        let candidates = self.candidates(client, forbidden);
        candidates.filter_map(|(form, start)| self.search(client, forbidden, form, start, work))
    }

    pub(crate) fn search<'a>(
        &self,
        client: &ClaudeCode,
        forbidden: &Forbidden,
        form: Arc<Form>,
        start: &'a Start,
        work: &Work,
    ) -> Option<Opening<'a>> {
        let reply = |line: &str| {
            let trace = client.trace_call(&self.call(line));
            let everything = Reply::StoppedBy(Wildcard::new("*"));
            match (trace.outcome.verdict(), &trace.cause) {
                // What an allow rule approves is found under that rule.
                (Verdict::Allow, Cause::Rule(_)) if self.is_built_in => Reply::Held,
                (Verdict::Allow, _) => Reply::Runs,
                // The allowance approves just this line, so there is nothing else to try.
                _ if self.line.is_some() && !trace.is_unmodelled() => everything,
                (_, Cause::Hook | Cause::RefusesToStart | Cause::NotInToolsFlag) => everything,
                (_, Cause::Rule(rule)) => match rule.matcher() {
                    Some(Matcher::Command(pattern)) => Reply::StoppedBy(pattern.wildcard()),
                    Some(Matcher::Tool) => everything,
                    // The client checks this program's files, so the search of paths speaks for it.
                    Some(Matcher::Path(..))
                        if matches!(form.effect, Effect::Reads | Effect::Writes) =>
                    {
                        everything
                    }
                    _ => Reply::Held,
                },
                _ => Reply::Held,
            }
        };
        let (mut spelling, is_confirmed) =
            match form.search(start, &forbidden.exceptions, &reply, work) {
                Outcome::Runs(spelling) => (spelling, true),
                // Those lists have none of the options that make a form of the catalog harmful.
                Outcome::Unconfirmed(_) if self.is_built_in && !forbidden.is_own() => return None,
                Outcome::Unconfirmed(spelling) if forbidden.needs_proof => (spelling, false),
                _ => return None,
            };
        spelling.line = self.line.clone().unwrap_or(spelling.line);
        Some(Opening { form, start, spelling, is_confirmed })
    }

    /// Whether this is a wildcard for a program that the catalog lacks.
    pub(crate) fn is_unassessed(&self) -> bool {
        let is_unknown = |start: &Start| {
            let is_command = !start.rest.text.contains(OPERATORS) && !start.is_any_script();
            is_command && !start.rest.is_exact() && start.programs().is_empty()
        };
        let innermost = self.starts.iter().rfind(|start| !start.is_guess).or(self.starts.last());
        innermost.is_some_and(|it| is_unknown(it) && !lists::EXACT_RULE_ONLY.has(it.name()))
    }
}

impl Opening<'_> {
    /// The call, carrying `command` as its code if it still runs then.
    pub(crate) fn call(&self, client: &ClaudeCode, allowance: &Allowance, command: &str) -> Call {
        let carrying = self.spelling.carrying(command).map(|line| allowance.call(&line));
        let carrying = carrying.filter(|call| client.verdict(call) == Verdict::Allow);
        carrying.unwrap_or_else(|| allowance.call(&self.spelling.line))
    }
}
