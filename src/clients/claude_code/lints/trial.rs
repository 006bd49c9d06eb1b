//! Applies a fix to a copy of the settings, so that its effect can be checked.
//!
//! A large file has hundreds of fixes. Each is therefore tried on an excerpt: the rules that share a
//! word with the edited rules, and those that are broad enough to concern any.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::audit::{Audit, Planning};
use crate::base::{Call, OrderBy, Verdict};
use crate::clients::claude_code::coverage::includes_rule;
use crate::clients::claude_code::line::Command;
use crate::clients::claude_code::{ClaudeCode, Line, Matcher, Origin, Rule};
use crate::clients::{FixTrials, Observed, OrdinaryUse, Trial};
use crate::commands::{self, Program};
use crate::findings::{FileChange, FileEdit, Finding, Fix, Purpose, Severity};

/// A fix that edits more rules than this is tried on the whole of the settings.
const MOST_EDITED: usize = 60;
/// A word that more rules than this share brings only its broadest rules into an excerpt.
const MOST_RELATED: usize = 120;

pub(crate) struct Trials<'a> {
    client: &'a ClaudeCode,
    /// The ids of the rules that have each word, the shortest rules first.
    by_word: HashMap<String, Vec<usize>>,
    /// The rules with no word, and the path rules that deny or ask.
    general: Vec<usize>,
    /// The id of the rule that starts at each byte of each file.
    by_place: HashMap<(Origin, usize), usize>,
    /// Which fixes are planned for the findings that a tried fix causes.
    planning: Planning,
}

/// The words by which rules are related. A word that a star continues keeps its first letters only.
fn words(rule: &Rule) -> Vec<String> {
    let text = match rule.matcher() {
        Some(Matcher::Command(pattern)) => pattern.head(),
        Some(Matcher::Path(_, pattern)) => pattern.as_written(),
        Some(Matcher::Tool) if !rule.text.starts_with("mcp__") => "",
        _ => &rule.text,
    };
    let names = text
        .split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
        .filter(|it| !it.starts_with('-'));
    let names = names.flat_map(|name| name.split("__")).filter(|name| !matches!(*name, "" | "mcp"));
    names.take(4).map(|name| name.trim_end_matches(char::is_numeric).to_lowercase()).collect()
}

impl<'a> Trials<'a> {
    pub(crate) fn new(client: &'a ClaudeCode) -> Self {
        let mut rules =
            Vec::from_iter(client.rules().iter().filter(|rule| rule.active().is_some()));
        rules.order_by(|rule| rule.text.len());
        let (mut by_word, mut general) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for rule in rules {
            let own = words(rule);
            if own.is_empty() || (rule.list != Verdict::Allow && rule.path_pattern().is_some()) {
                general.extend((general.len() < MOST_RELATED).then_some(rule.id));
            }
            for word in own {
                let ids = by_word.entry(word).or_default();
                ids.extend((ids.len() < MOST_RELATED).then_some(rule.id));
            }
        }
        let by_place =
            client.rules().iter().map(|it| ((it.source, it.span.start), it.id)).collect();
        Self { client, by_word, general, by_place, planning: Planning::Spellings }
    }

    pub(super) fn without_fixes(self) -> Self {
        Self { planning: Planning::Nothing, ..self }
    }

    /// The rules that can interact with `edited`. Returns `None` if that could be any rule.
    fn related(&self, edited: &[&Rule]) -> Option<Vec<usize>> {
        let mut ids = self.general.clone();
        for rule in edited.iter().filter(|rule| rule.active().is_some()) {
            let own = words(rule);
            if own.is_empty() && rule.list != Verdict::Allow {
                return None;
            }
            let starts =
                own.iter().flat_map(|word| (1..=word.len()).filter_map(|end| word.get(..end)));
            ids.extend(starts.filter_map(|start| self.by_word.get(start)).flatten());
        }
        ids.order_by(|id| *id);
        ids.dedup();
        Some(ids)
    }

    /// The rules that the edits remove and add. Returns `None` if one edits other text.
    fn changes(&self, edits: &[FileEdit]) -> Option<(Vec<&'a Rule>, Vec<Rule>)> {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for FileEdit { file, change } in edits {
            let source = Origin::File(file.layer);
            match change {
                FileChange::Add { list, rule } => {
                    // A rule is not added to a list that already has it.
                    let rule = self.client.new_rule(rule, *list, source);
                    added.extend((!added.contains(&rule)).then_some(rule));
                }
                FileChange::Replace { span, new, .. } => {
                    let old = self
                        .client
                        .rules()
                        .get(*self.by_place.get(&(source, span.start))?)?
                        .as_ref();
                    added.extend(
                        new.iter().map(|text| self.client.new_rule(text, old.list, source)),
                    );
                    removed.push(old);
                }
                FileChange::Text { .. } => return None,
            }
        }
        Some((removed, added))
    }
}

impl FixTrials for Trials<'_> {
    fn trial(&self, fix: &Fix, is_whole: bool) -> Option<Trial> {
        let (client, edits) = (self.client, fix.settings_edits());
        let changes = self.changes(&edits);
        let (removed, added) = changes.clone().unwrap_or_default();
        let edited = Vec::from_iter(removed.iter().copied().chain(&added));
        let is_small = changes.is_some() && !is_whole && edited.len() <= MOST_EDITED;
        let related = is_small.then(|| self.related(&edited)).flatten();
        let is_kept = |rule: &&Arc<Rule>| removed.iter().all(|gone| gone.id != rule.id);
        let ids = related.clone().unwrap_or_else(|| (0..client.rules().len()).collect());
        let kept = ids.iter().filter_map(|&id| client.rules().get(id)).filter(is_kept);
        let kept = Vec::from_iter(kept.map(|rule| Rule::clone(rule)));
        let before = match related {
            Some(_) => {
                let mut all = Vec::from_iter(kept.iter().chain(removed.iter().copied()).cloned());
                all.order_by(|rule| rule.id);
                client.with_only(all)
            }
            None => client.clone(),
        };
        let rewritten = if related.is_none() { Some(client.edited(&edits)?) } else { None };
        // Rules keep their places in the unedited text, so that their findings' fixes can join this one.
        let after = match changes {
            Some(_) => client.with_only([kept, added.clone()].concat()),
            None => rewritten.clone()?,
        };
        // What a broken rule stopped by accident is not held against its repair.
        let baseline = match fix.purpose {
            Purpose::Repair if changes.is_some() => {
                let place = |rule: &Rule| (rule.source, rule.span.start);
                let gone = Vec::from_iter(removed.iter().map(|rule| place(rule)));
                let kept = before.rules().iter().filter(|rule| !gone.contains(&place(rule)));
                client.with_only(kept.map(|rule| Rule::clone(rule)).collect())
            }
            _ => before.clone(),
        };
        let is_affected = |rule: &Rule| {
            let concerns = |own: &&Rule| {
                let may_cover = own.list != Verdict::Allow || rule.list == Verdict::Allow;
                own.text == rule.text || (may_cover && includes_rule(own, rule))
            };
            // A new permission may open a way past any deny or ask rule.
            let may_be_opened = fix.purpose == Purpose::Permit && rule.list != Verdict::Allow;
            may_be_opened || changes.is_none() || edited.iter().any(concerns)
        };
        let lints_rules = !fix.safe && fix.purpose != Purpose::Load;
        let affected = after.rules().iter().filter(|rule| lints_rules && is_affected(rule));
        let affected = Vec::from_iter(affected.cloned());
        let restricts = fix.purpose == Purpose::Restrict
            && added.iter().any(|rule| rule.list != Verdict::Allow);
        let allows = after.rules().iter().filter(|it| restricts && it.list == Verdict::Allow);
        let permitted = allows
            .filter_map(|it| Some((it.text.clone(), Call::bash(&it.bash_pattern()?.example()))));
        Some(Trial {
            permitted: permitted.collect(),
            ordinary: ordinary_uses(&removed, &added, changes.is_none()),
            findings: observe(
                before,
                Audit::planning(after.clone(), self.planning),
                affected,
                related.is_none() && !fix.safe,
                fix.purpose == Purpose::Permit,
            ),
            before: Box::new(baseline),
            after: Box::new(rewritten.unwrap_or(after)),
        })
    }
}

/// Lints the affected rules, one batch for each, and tells which of the findings are new.
fn observe(
    before: ClaudeCode,
    after: Audit,
    affected: Vec<Arc<Rule>>,
    lints_files: bool,
    permits: bool,
) -> Box<dyn Iterator<Item = Vec<Observed>>> {
    if affected.is_empty() && !lints_files {
        return Box::new(std::iter::empty());
    }
    let audits =
        Rc::new((std::cell::LazyCell::new(|| Audit::planning(before, Planning::Nothing)), after));
    let compare = move |found: Vec<Finding>, earlier: &dyn Fn() -> Vec<Finding>| {
        let earlier = if found.is_empty() { Vec::new() } else { earlier() };
        let is_new = |finding: &Finding| {
            let is_old = |old: &Finding| {
                old.severity <= finding.severity
                    && (old.key == finding.key
                        || old.line().is_some() && finding.severity == Severity::Note)
            };
            // Unless the fix permits more, whatever a rule admits already ran unasked.
            let is_note = finding.severity == Severity::Note;
            let only_describes = !finding.exposures.is_empty() && (is_note || !permits)
                || is_note && finding.lint == &super::mcp_writes::LINT;
            !(only_describes || earlier.iter().any(is_old))
        };
        Vec::from_iter(
            found.into_iter().map(|finding| Observed { is_new: is_new(&finding), finding }),
        )
    };
    let of_files = |audit: &Audit| {
        Vec::from_iter(audit.files().keys().flat_map(|&layer| audit.of_file(layer)))
    };
    let first = lints_files.then(|| compare(of_files(&audits.1), &|| of_files(&audits.0)));
    Box::new(first.into_iter().chain(affected.into_iter().map(move |rule| {
        let (before, after) = &*audits;
        let is_same = |old: &&Arc<Rule>| {
            (old.list, old.source, &old.text) == (rule.list, rule.source, &rule.text)
        };
        let earlier =
            || before.rules().iter().filter(is_same).flat_map(|old| before.of_rule(old)).collect();
        compare(after.of_rule(&rule), &earlier)
    })))
}

/// The everyday lines that the added deny rules could refuse.
fn ordinary_uses(removed: &[&Rule], added: &[Rule], is_any: bool) -> Vec<OrdinaryUse> {
    let denies = Vec::from_iter(
        added.iter().filter(|rule| rule.list == Verdict::Deny).map(|it| (it, words(it))),
    );
    let may_refuse = |line: &&str| {
        let is_about = |(rule, words): &(&Rule, Vec<String>)| match rule.matcher() {
            Some(Matcher::Command(_) | Matcher::Path(..)) => {
                words.iter().all(|word| line.to_lowercase().contains(word))
            }
            _ => true,
        };
        is_any || denies.iter().any(is_about)
    };
    let lines =
        Program::all().iter().filter(|_| is_any || !denies.is_empty()).flat_map(Program::ordinary);
    let as_use = |line: &str| {
        let is_harmless = |command: &Command<'_>| {
            let effects = commands::effects(&command.as_wildcard());
            effects.iter().all(|effect| effect.harm().is_none() && !effect.uses_network())
        };
        let is_named = is_any || removed.iter().any(|rule| names(rule, line));
        let is_harmless = is_named && Line::parse(line).commands.iter().all(is_harmless);
        OrdinaryUse { call: Call::bash(line), is_named, is_harmless }
    };
    lines.filter(may_refuse).map(as_use).collect()
}

/// Whether the author of a broken deny rule plainly meant this line: the rule is about files, or each
/// of its words is a word of the line.
fn names(rule: &Rule, line: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let text = text.split(|c: char| !c.is_alphanumeric() && !"-_./~=+".contains(c));
        text.filter(|word| !matches!(*word, "" | "=" | "Bash" | "command"))
    }
    let (tool, specifier) = super::audit::split_name(&rule.text);
    let is_shell = ["bash", "shell"].iter().any(|name| tool.trim().eq_ignore_ascii_case(name));
    let specifier = specifier.replace(".*", " ").replace(r"\s+", " ");
    // A rule may be a list of commands. A bar between stars or spaces is a pipe, and no such list.
    let is_piped = [" |", "| ", "*|"].iter().any(|pipe| specifier.contains(pipe));
    let separates = |c| c == ',' || (c == '|' && !is_piped);
    let is_in_line = |word: &str| words(line).any(|own| own.eq_ignore_ascii_case(word));
    rule.list == Verdict::Deny
        && (!is_shell || specifier.split(separates).any(|part| words(part).all(is_in_line)))
}
