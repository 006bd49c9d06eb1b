//! Works out the edits that stop forbidden commands from running unasked.
//!
//! An allow rule is overridden by a few ask rules where that is enough, so that everything else
//! that it allows still runs. Otherwise it is replaced by the everyday commands that it covers.

use std::sync::Arc;

use super::{Allowance, Opening};
use crate::base::{Call, Layer, Sentence, Verdict, Work, sentence};
use crate::clients::claude_code::decide::precedence::{ask_undercuts, may_wrap};
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{ClaudeCode, CommandPattern, Form, Matcher, Origin, Rule};
use crate::commands::{self, Forbidden, Program};
use crate::findings::{Edit, FileEdit, Fix, some_of};

/// The most ask rules that are added to save one allow rule.
const MOST_OVERRIDES: usize = 12;
/// The most that are added where no allow rule can be changed instead.
const MOST_FORCED_OVERRIDES: usize = 400;
/// The most everyday commands that take the place of a rule for one program.
const MOST_REPLACEMENTS: usize = 24;

pub(crate) struct Plan<'a> {
    /// The client with the deny and ask rules that were added so far.
    pub client: ClaudeCode,
    /// The file that new deny and ask rules go to.
    layer: Layer,
    can_edit: &'a dyn Fn(Layer) -> bool,
    /// False if a new ask rule would turn some of the deny rules' refusals into prompts.
    may_ask: bool,
    /// If false, an allow rule that admits something forbidden is simply removed.
    keeps_permissions: bool,
    restrictions: Vec<Rule>,
    /// Each allow rule that is taken out, with the rules that take its place.
    narrowed: Vec<(Arc<Rule>, Vec<Rule>)>,
    work: &'a Work,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        client: &ClaudeCode,
        layer: Layer,
        can_edit: &'a dyn Fn(Layer) -> bool,
        work: &'a Work,
    ) -> Self {
        let may_ask = !client.denies().any(ask_undercuts);
        Self {
            client: client.clone(),
            layer,
            can_edit,
            may_ask,
            keeps_permissions: true,
            restrictions: Vec::new(),
            narrowed: Vec::new(),
            work,
        }
    }

    pub(crate) fn keeping_permissions(self, keeps_permissions: bool) -> Self {
        Self { keeps_permissions, ..self }
    }

    /// Takes a rule out, if its file may be edited.
    pub(crate) fn remove(&mut self, rule: &Arc<Rule>) {
        if rule.layer().is_some_and(self.can_edit)
            && self.narrowed.iter().all(|(it, _)| it.id != rule.id)
        {
            self.narrowed.push((rule.clone(), Vec::new()));
        }
    }

    pub(crate) fn restrict(&mut self, list: Verdict, text: &str) {
        let rule = Rule::new(text, list, Origin::File(self.layer));
        if !self.restrictions.contains(&rule) {
            self.client = self.client.with_added(vec![rule.clone()]);
            self.restrictions.push(rule);
        }
    }

    /// Adds an ask rule, or a deny rule if an ask rule would weaken another.
    pub(crate) fn hold_back(&mut self, text: &str) {
        self.restrict(if self.may_ask { Verdict::Ask } else { Verdict::Deny }, text);
    }

    /// The client with all the edits so far.
    pub(crate) fn edited_client(&self) -> ClaudeCode {
        let remains = |rule: &&Arc<Rule>| self.narrowed.iter().all(|(it, _)| it.id != rule.id);
        let own = self.client.rules().iter().filter(remains).map(|rule| Rule::clone(rule));
        self.client.with_only(own.chain(self.narrowed.iter().flat_map(|it| it.1.clone())).collect())
    }

    pub(crate) fn changes_allow_rules(&self) -> bool {
        !self.narrowed.is_empty()
    }

    /// Stops every forbidden form that the allowance admits. Returns false if that cannot be done.
    pub(crate) fn close(&mut self, allowance: &Allowance, forbidden: &[&Forbidden]) -> bool {
        let rule = allowance.rule.as_ref().filter(|it| it.layer().is_some_and(self.can_edit));
        if rule.is_some_and(|rule| self.narrowed.iter().any(|(it, _)| it.id == rule.id)) {
            return true;
        }
        if self.overrides(allowance, forbidden, rule.is_none()) {
            return true;
        }
        rule.inspect(|rule| self.narrow(rule, allowance, forbidden)).is_some()
    }

    /// Replaces an allow rule by the everyday commands that it covers.
    pub(crate) fn narrow(
        &mut self,
        rule: &Arc<Rule>,
        allowance: &Allowance,
        forbidden: &[&Forbidden],
    ) {
        let (mut kept, keeps_permissions) = (Vec::new(), self.keeps_permissions);
        for text in replacements(rule, allowance).into_iter().filter(|_| keeps_permissions) {
            let narrower = Arc::new(Rule::new(&text, Verdict::Allow, rule.source));
            if Allowance::of_rule(&narrower).iter().all(|it| self.overrides(it, forbidden, false)) {
                kept.push(Rule::clone(&narrower));
            }
        }
        // Rules for commands also apply to Monitor, which a rule for all of Bash did not allow.
        let watches =
            |rule: &Rule| rule.bash_pattern().map(|it| Call::about("Monitor", &it.example()));
        let first = kept.first().and_then(watches);
        if first.is_some_and(|call| {
            self.client.verdict(&call) == Verdict::Ask && rule.bash_pattern().is_none()
        }) {
            self.restrict(Verdict::Ask, "Monitor");
        }
        self.narrowed.push((rule.clone(), kept));
    }

    /// Adds rules until the allowance admits nothing forbidden. If that takes too many, it adds
    /// none and returns false.
    fn overrides(
        &mut self,
        allowance: &Allowance,
        forbidden: &[&Forbidden],
        is_only_way: bool,
    ) -> bool {
        let (client, added) = (self.client.clone(), self.restrictions.len());
        let most = added
            + match (is_only_way, self.keeps_permissions) {
                (true, _) => MOST_FORCED_OVERRIDES,
                (_, true) => MOST_OVERRIDES,
                _ => 0,
            };
        let places =
            allowance.starts.iter().flat_map(|start| forbidden.iter().map(move |it| (start, *it)));
        for (start, forbidden) in places {
            if allowance.is_stopped(&self.client, start) {
                continue;
            }
            for form in allowance.forms(forbidden, start) {
                while let Some(open) =
                    allowance.search(&self.client, forbidden, form.clone(), start, self.work)
                {
                    let has_room = self.restrictions.len() < most;
                    let cover =
                        has_room.then(|| self.cover(allowance, forbidden, &open, is_only_way));
                    let Some(text) = cover.flatten() else {
                        self.client = client;
                        self.restrictions.truncate(added);
                        return false;
                    };
                    self.hold_back(&text);
                }
            }
        }
        true
    }

    /// Returns the narrowest rule that stops this spelling, unless it would do more harm than
    /// changing the allow rule.
    fn cover(
        &self,
        allowance: &Allowance,
        forbidden: &Forbidden,
        open: &Opening<'_>,
        is_only_way: bool,
    ) -> Option<String> {
        let tool = if allowance.tool == "PowerShell" { "PowerShell" } else { "Bash" };
        let own = open.form.covers(open.start, &open.spelling);
        let shared = if open.form.is_long_option() { &[] } else { forbidden.covers.as_slice() };
        // Deny and ask rules see past a plain wrapper, and any other has to be in the pattern.
        let call = allowance.call(&open.spelling.line);
        let unquoted = |before: &str| format!("{before}{}", open.spelling.unquoted);
        let before = open.start.before.replace(['"', '\''], "");
        let places =
            ["", before.as_str()].into_iter().take(if open.start.is_guess { 1 } else { 2 });
        let mut patterns = places.flat_map(|before| {
            let all =
                shared.iter().cloned().chain(own.iter().map(move |it| format!("{before}{it}")));
            all.filter(move |it| CommandPattern::parse(it).matches(&unquoted(before)))
        });
        let pattern =
            patterns.find(|pattern| self.is_stopped_by(&Form::write(tool, pattern), &call))?;
        let parsed = CommandPattern::parse(&pattern);
        let overrules = allowance
            .starts
            .iter()
            .any(|it| !it.is_guess && parsed.includes(&CommandPattern::parse(&it.rest.text)))
            || allowance
                .rule
                .as_ref()
                .and_then(|it| it.bash_pattern())
                .is_some_and(|it| parsed.includes(it));
        // An ask rule for one exact command would beat a deny pattern for a wrapper around it.
        let beats_deny = parsed.is_exact() && self.client.denies().any(may_wrap);
        // A long option names its one purpose, so a deny rule for it is as exact as an ask rule.
        let is_exact =
            pattern.rsplit(' ').next().is_some_and(|it| it.starts_with("*-") && it.len() > 4);
        let is_fit = !overrules && !beats_deny && (self.may_ask || is_exact);
        (is_fit || is_only_way).then(|| Form::write(tool, &pattern))
    }

    fn is_stopped_by(&self, text: &str, call: &Call) -> bool {
        let rule = Rule::new(text, Verdict::Deny, Origin::File(self.layer));
        self.restrictions.iter().all(|it| it.text != text)
            && self.client.with_only(vec![rule]).verdict(call) == Verdict::Deny
    }

    /// The edits that add rules to a list. A negation cancels the rules before it, so it goes ahead of
    /// the file's own path rules, together with the rules that it is meant for.
    fn additions(&self, list: Verdict, texts: &[String]) -> Vec<FileEdit> {
        let own =
            self.client.rules().iter().filter(|it| it.line > 0 && it.layer() == Some(self.layer));
        let first = own.filter(|it| it.list == list).find(|it| it.path_pattern().is_some());
        let negated =
            texts.iter().rposition(|text| text.starts_with("Read(!")).filter(|_| first.is_some());
        let (ahead, last) = texts.split_at(negated.map_or(0, |at| at + 1));
        let inserted = first.filter(|_| !ahead.is_empty()).and_then(|rule| {
            rule.to_ref().replaced_by([ahead, std::slice::from_ref(&rule.text)].concat())
        });
        inserted
            .into_iter()
            .chain(last.iter().map(|it| FileEdit::add(file_id(self.layer), list, it)))
            .collect()
    }

    /// The plan as a fix. Rules that another of its rules makes needless are left out.
    pub(crate) fn fix(self) -> Option<Fix> {
        let allows = self.narrowed.iter().flat_map(|(_, kept)| kept);
        let all = Vec::from_iter(self.restrictions.iter().chain(allows));
        let remains = |rule: &&Arc<Rule>| self.narrowed.iter().all(|(it, _)| it.id != rule.id);
        let own = self.client.rules().iter().filter(|it| it.list == Verdict::Allow).filter(remains);
        let own = Vec::from_iter(own.filter(|_| all.len() > self.restrictions.len()));
        let is_needed = |rule: &&Rule| {
            let place = |rule: &Rule| all.iter().position(|it| std::ptr::eq(*it, rule));
            let replaces = |other: &Rule| {
                let is_mutual = other.list == rule.list && includes(rule, other);
                other.list >= rule.list
                    && includes(other, rule)
                    && !(is_mutual && place(other) >= place(rule))
            };
            !all.iter().any(|other| replaces(other)) && !own.iter().any(|other| replaces(other))
        };
        let texts = |rules: &[Rule], list: Verdict| {
            Vec::from_iter(
                rules
                    .iter()
                    .filter(|it| it.list == list)
                    .filter(is_needed)
                    .map(|it| it.text.clone()),
            )
        };
        let named =
            |texts: &[String]| some_of(&Vec::from_iter(texts.iter().map(String::as_str)), 4);
        let (mut edits, mut steps) = (Vec::new(), Vec::new());
        for list in [Verdict::Deny, Verdict::Ask] {
            let texts = texts(&self.restrictions, list);
            edits.extend(self.additions(list, &texts));
            steps.extend(
                (!texts.is_empty()).then(|| sentence!("Add {} to the {list} list", named(&texts))),
            );
        }
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (rule, kept) in &self.narrowed {
            let kept = texts(kept, Verdict::Allow);
            removed.push(rule.text.clone());
            added.extend(kept.clone());
            edits.push(rule.to_ref().replaced_by(kept)?);
        }
        steps.extend(match (removed.is_empty(), added.is_empty()) {
            (true, _) => None,
            (_, true) => Some(sentence!("Remove {}", named(&removed))),
            _ => Some(sentence!("Replace {} with {}", named(&removed), named(&added))),
        });
        (!edits.is_empty()).then(|| {
            Fix::changing_verdicts(Sentence::join(steps, ". "), vec![Edit::Settings(edits)])
        })
    }
}

fn includes(outer: &Rule, inner: &Rule) -> bool {
    match (outer.active(), inner.active()) {
        (Some(Form { tool, matcher: Matcher::Command(outer), .. }), Some(form)) => {
            matches!(&form.matcher, Matcher::Command(inner) if *tool == form.tool && outer.includes(inner))
        }
        _ => false,
    }
}

/// Narrower allow rules that keep the everyday work of a rule that has to go.
fn replacements(rule: &Rule, allowance: &Allowance) -> Vec<String> {
    let with_arguments = |words: &str| Form::write(allowance.tool, &format!("{words} *"));
    let pattern = match rule.matcher() {
        Some(Matcher::Command(pattern)) if !pattern.is_exact() => pattern,
        Some(Matcher::Tool) if allowance.tool != "Monitor" => {
            return commands::everyday_commands().map(with_arguments).collect();
        }
        _ => return Vec::new(),
    };
    let mut texts = Vec::new();
    for start in allowance.starts.iter().filter(|it| !it.is_guess && !it.name().starts_with('*')) {
        let everyday = start.programs().into_iter().flat_map(Program::everyday_starts);
        texts.extend(everyday.map(|words| format!("{}{words} *", start.before)));
    }
    texts.retain(|text| {
        CommandPattern::parse(text) != *pattern && pattern.includes(&CommandPattern::parse(text))
    });
    texts.truncate(MOST_REPLACEMENTS);
    // With no arguments, a command such as `git push` is seldom the forbidden one.
    let stem = pattern.stem().words;
    let has_subcommand =
        stem.split_once(' ').is_some_and(|(_, rest)| rest.chars().all(|c| c.is_ascii_lowercase()));
    texts.extend(
        Some(stem.to_owned())
            .filter(|it| has_subcommand && !pattern.runs_any_code() && commands::is_ordinary(it)),
    );
    texts.iter().map(|text| Form::write(allowance.tool, text)).collect()
}
