//! Tries a fix on a copy of a client's files.

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Model, Modelled, harms};
use crate::base::{Call, FileId, Verdict};
use crate::clients::{FixTrials, Observed, OrdinaryUse, RuleRef, Trial};
use crate::commands::{Program, first_word};
use crate::findings::{Edit, FileChange, FileEdit, Finding, Fix, Fixes, Purpose, Severity};

/// Each trial reads all the rules again. Once this many have been read, no more fixes of single
/// findings are offered, so that the time does not grow with the square of the rules.
const MOST_RULES_READ: usize = 150_000;

pub(super) struct Trials<'a> {
    client: &'a Modelled,
    rules_read: Cell<usize>,
    /// The key and the severity of each finding that needs no search.
    known: OnceCell<HashSet<(String, Severity)>>,
}

fn quick_findings(model: &dyn Model) -> impl Iterator<Item = Finding> {
    model
        .general_findings()
        .into_iter()
        .chain(model.rules().filter_map(|rule| model.idle_rule(rule.id)))
}

fn identity(rule: &RuleRef) -> (Option<&FileId>, &str, Verdict) {
    (rule.source.as_ref().map(|it| &it.file), &rule.text, rule.list)
}

/// The model without the rules that a fix replaces. A repair may let run what such a rule stopped by
/// accident.
fn without_replaced(model: &dyn Model, fix: &Fix) -> Option<Arc<dyn Model>> {
    let removal = |edit: FileEdit| match edit.change {
        FileChange::Replace { span, old, .. } => {
            Some(FileEdit { change: FileChange::Replace { span, old, new: Vec::new() }, ..edit })
        }
        _ => None,
    };
    model.edited(&Vec::from_iter(fix.settings_edits().into_iter().filter_map(removal)))
}

impl<'a> Trials<'a> {
    pub(super) fn new(client: &'a Modelled) -> Self {
        Self { client, rules_read: Cell::new(0), known: OnceCell::new() }
    }
}

impl FixTrials for Trials<'_> {
    fn trial(&self, fix: &Fix, is_whole: bool) -> Option<Trial> {
        let before = &*self.client.0;
        (is_whole || self.rules_read.get() < MOST_RULES_READ).then_some(())?;
        let after = before.edited(&fix.settings_edits())?;
        let old: HashMap<_, _> = before.rules().map(|rule| (identity(rule), rule)).collect();
        self.rules_read.set(self.rules_read.get() + old.len());
        let added = Vec::from_iter(after.rules().filter(|rule| !old.contains_key(&identity(rule))));
        let harmful = added
            .iter()
            .filter(|_| fix.purpose != Purpose::Load)
            .filter_map(|it| harms::finding(&*after, it, Fixes::Omitted));
        let known = self
            .known
            .get_or_init(|| quick_findings(before).map(|it| (it.key, it.severity)).collect());
        let observe = |mut finding: Finding| {
            let is_new = finding.severity != Severity::Note
                && !known.contains(&(finding.key.clone(), finding.severity))
                && !before.environment().client.comes_with_restrictions(finding.lint);
            // A fix may take on the removal of a rule that it overrides. Its place is then needed
            // in the text before any edit.
            let removal = finding.fix.take().filter(|_| is_new).and_then(|fix| {
                let [edit] = <[_; 1]>::try_from(fix.settings_edits()).ok()?;
                let FileChange::Replace { old: text, new, .. } = &edit.change else { return None };
                let mut own = Verdict::ALL
                    .into_iter()
                    .filter_map(|list| old.get(&(Some(&edit.file), text.as_str(), list)));
                let rule = own.next().filter(|_| new.is_empty())?;
                Some(Fix { edits: vec![Edit::Settings(vec![rule.edit_to(Vec::new())?])], ..fix })
            });
            Observed { finding: finding.with_fix(removal), is_new }
        };
        // A warning that is now only a note counts as fixed.
        let remains = |it: &Finding| {
            it.severity != Severity::Note || known.contains(&(it.key.clone(), it.severity))
        };
        let findings =
            Vec::from_iter(quick_findings(&*after).chain(harmful).filter(remains).map(observe));
        let denies = added
            .iter()
            .filter(|rule| rule.list == Verdict::Deny)
            .flat_map(|rule| after.command_patterns(rule.id));
        let programs = denies.flat_map(|pattern| Program::named(first_word(&pattern.text)));
        let is_named = fix.purpose == Purpose::Repair;
        let ordinary = programs.flat_map(Program::ordinary).map(|line| OrdinaryUse {
            call: Call::bash(line),
            is_named,
            is_harmless: false,
        });
        Some(Trial {
            ordinary: ordinary.collect(),
            before: Box::new(if is_named {
                Modelled(without_replaced(before, fix)?)
            } else {
                self.client.clone()
            }),
            after: Box::new(Modelled(after.clone())),
            findings: Box::new(findings.into_iter().map(|it| vec![it])),
            permitted: Vec::new(),
        })
    }
}
