use super::audit::{Audit, at_line, fix};
use crate::base::text::count;
use crate::base::{Layer, OrderBy, Sentence, Verdict, sentence};
use crate::clients::claude_code::ClaudeCode;
use crate::clients::claude_code::explain::{change, fault};
use crate::clients::claude_code::settings::{FileStatus, RepairStep, file_id, file_name, repair};
use crate::findings::{FileEdit, Finding, Lint, Purpose, Severity};

pub(super) static LINT: Lint = Lint {
    code: "ignored-file",
    title: "Claude Code ignores this file",
    finds: "A settings file that is not strict JSON, or in which a known key has a value of the wrong type.",
    why: "Claude Code ignores the whole file without a warning, including its deny rules. If the managed file is invalid JSON, Claude Code does not start.",
    bad: r#"{"permissions": {"deny": ["Read(.env)",]}}"#,
    good: r#"{"permissions": {"deny": ["Read(.env)"]}}"#,
};

pub(super) fn check(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let Some(file) = audit.files().get(&layer) else { return Vec::new() };
    let Some(problem) = file.status.problem().or(file.bad_keys.first()) else { return Vec::new() };
    let effect = match &file.status {
        FileStatus::Ignored(_) => "ignores all of",
        FileStatus::RefusesToStart(_) => "refuses to start because of",
        FileStatus::Read => "ignores part of",
    };
    let mut message =
        sentence!("Claude Code {effect} {}: {}.", file_name(layer), fault(&problem.fault));
    let lost = || file.rules.iter().filter(|rule| rule.dropped.is_some());
    let (all, denies) = (lost().count(), lost().filter(|rule| rule.list == Verdict::Deny).count());

    if layer == Layer::Project && !file.bad_keys.is_empty() {
        message = message
            .then(" Toolgate read this file as project settings. In a managed file, only that key would be ignored.");
    }
    if all > 0 {
        let among = if denies > 0 {
            format!(", including {denies} in the deny list")
        } else {
            String::new()
        };
        message = message.and(sentence!(
            " In this file, Claude Code skips {}{among}.",
            Sentence::prose(&count(all, "rule"))
        ));
    }
    let repair = repair(text)
        .map(|repair| (FileEdit::between(file_id(layer), text, &repair.text), repair.changes));
    let repaired = repair.as_ref().and_then(|(edit, _)| audit.edited(std::slice::from_ref(edit)));
    let example = repaired.as_ref().and_then(|repaired| audit.first_difference(repaired));
    let message = message
        .and(repaired.map(|repaired| findings_after_repair(repaired, layer)).unwrap_or_default());
    // A managed file loses only its bad keys, and losing a `null` changes nothing.
    let only_nulls = file.bad_keys.iter().all(|bad| text.get(bad.span.clone()) == Some("null"));
    let severity = if file.status == FileStatus::Read && all == 0 && only_nulls {
        Severity::Note
    } else {
        Severity::Error
    };
    let lint = if file.status == FileStatus::Read { &super::dropped_key::LINT } else { &LINT };
    let place = at_line(layer, problem.line);
    let fix = repair.map(|(edit, changes)| {
        let changes_text = (changes.iter())
            .any(|it| matches!(it, RepairStep::MovedComments | RepairStep::Removed(_)));
        let changes = Sentence::join(changes.iter().map(change), ", ");
        fix(sentence!("Repair the file. The repair {}", changes), vec![edit])
            .with_purpose(Purpose::Load)
            .needing_decision_if(changes_text)
    });
    let finding = Finding::new(lint, severity, place, layer.as_str(), message);
    vec![finding.with_example(example).with_fix(fix)]
}

/// Summarises the errors and warnings that the file will have once it is repaired.
fn findings_after_repair(repaired: ClaudeCode, layer: Layer) -> Sentence {
    let audit = Audit::new(repaired);
    let own = audit.rules().iter().filter(|rule| rule.layer() == Some(layer));
    let mut found = audit.of_file(layer);
    found.extend(own.flat_map(|rule| audit.of_rule(rule)));
    found.retain(|finding| finding.severity != Severity::Note);
    found.order_by(|finding| finding.severity);
    let Some(worst) = found.first() else {
        return sentence!(" After the repair, the file has no other errors or warnings.");
    };
    let tally = [Severity::Error, Severity::Warning].into_iter().filter_map(|severity| {
        let number = found.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| count(number, severity.as_str()))
    });
    let lead = if found.len() > 1 { ", including this one" } else { "" };
    let tally = tally.collect::<Vec<_>>().join(" and ");
    sentence!(" After the repair, the file still has {tally}{lead}: {}", worst.message)
}
