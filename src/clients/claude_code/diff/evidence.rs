//! Builds the calls that show what an added or removed rule changes.

use std::rc::Rc;
use std::sync::Arc;

use super::lines::READS_UNPLACED_FILES;
use super::negations::is_negation;
use super::rules::{ends_guard_on_reads, grants};
use super::{Version, Versions, commands, names, paths};
use crate::base::{Call, Work, glob};
use crate::clients::claude_code::example::{self, spelling};
use crate::clients::claude_code::rules::rule::tool_glob;
use crate::clients::claude_code::{Form, Matcher, Rule};
use crate::clients::paths::below;
use crate::clients::{Evidence, Suspects};

/// A rule that was added or removed.
pub(super) struct RuleEdit<'a> {
    pub versions: Rc<Versions<'a>>,
    pub rule: Arc<Rule>,
    pub added: bool,
    pub may_widen: bool,
    /// For an added ask rule, a call for each deny rule that it might override.
    pub beaten: Vec<Call>,
}

impl<'a> RuleEdit<'a> {
    pub(super) fn new(
        versions: &Rc<Versions<'a>>,
        rule: &Arc<Rule>,
        added: bool,
        may_widen: bool,
    ) -> Self {
        let (versions, rule) = (versions.clone(), rule.clone());
        Self { versions, rule, added, may_widen, beaten: Vec::new() }
    }

    pub(super) fn grants(&self) -> bool {
        grants(&self.rule, self.added)
    }
}

impl Evidence for RuleEdit<'_> {
    fn samples(&self) -> Vec<Call> {
        let (rule, (own, _)) = (&self.rule, self.versions.sides(self.added));
        let Some(form) = rule.active() else { return Vec::new() };
        // Drop the calls that other rules decide, because those are listed under their own edits.
        // Keep all of them if the edit may allow more, or if the rule is negated or bare.
        let decides = |call: &Call| {
            self.may_widen
                || is_negation(rule)
                || form.matcher == Matcher::Tool
                || own.client.trace_call(call).rules().any(|it| it.text == rule.text)
        };
        let calls = calls(own, rule, form).into_iter().filter(decides).chain(self.beaten.clone());
        self.versions.also_in_background(calls.collect())
    }

    fn worst(&self, work: &Work) -> Option<Call> {
        (self.added && self.may_widen).then(|| commands::most_harmful(self, work))?
    }

    fn search(&self, work: &Work) -> Suspects {
        let Some(form) = self.rule.active() else { return Suspects::default() };
        let mut found = match &form.matcher {
            Matcher::Command(pattern) if form.tool == "Bash" => {
                commands::search(self, pattern, work)
            }
            Matcher::Path(access, _) => paths::search(self, *access, work),
            _ => names::search(self, form, work),
        };
        if ends_guard_on_reads(&self.versions, &self.rule, self.added) {
            found.calls.extend(READS_UNPLACED_FILES.map(Call::bash));
            found.is_complete = false;
        }
        Suspects { calls: self.versions.also_in_background(found.calls), ..found }
    }
}

/// Returns calls that the rule may affect: the plainest first, then variations on it.
fn calls(version: &Version, rule: &Rule, form: &Form) -> Vec<Call> {
    let client = &version.client;
    let first = example::of(client, form, rule.source);
    let subject = first.subject().to_owned();
    let mut calls = vec![first];
    match &form.matcher {
        Matcher::Command(pattern) if form.tool == "Bash" => {
            let start = pattern.head();
            let mut lines =
                vec![format!("{subject} --verbose"), start.to_owned(), format!("{start} example")];
            lines.retain(|line| pattern.matches(line));
            lines.extend(["sudo", "env", "timeout 5"].map(|wrapper| format!("{wrapper} {start}")));
            lines.extend(spelling::others(pattern).into_iter().map(|other| other.line));
            lines.push(format!("CI=1 {subject}"));
            calls.extend(lines.iter().map(|line| Call::bash(line)));
            calls.push(Call::about("Monitor", &subject));
        }
        Matcher::Path(access, path) => {
            let folders = &client.folders;
            let inside = below(&folders.cwd, &subject).filter(|_| path.floats);
            let deeper = inside.map(|it| folders.resolve(&format!("src/{it}")));
            calls.extend(paths::calls_on(*access, &subject));
            calls.extend(
                deeper.iter().flat_map(|it| paths::calls_on(*access, it).into_iter().take(1)),
            );
        }
        Matcher::Tool => {
            let about = |call: &Call| glob::matches(&tool_glob(&form.tool), &call.tool);
            calls.extend(example::everyday_calls(client).into_iter().filter(about));
        }
        _ => {}
    }
    calls
}
