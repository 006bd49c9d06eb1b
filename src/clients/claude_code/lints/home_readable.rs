use super::audit::{Audit, about, at_line, fix, withdrawal};
use super::key_spans;
use crate::base::json::edit::remove_member;
use crate::base::{Call, Layer, Verdict, sentence};
use crate::clients::claude_code::settings::file_id;
use crate::clients::claude_code::{Matcher, Root, Rule};
use crate::clients::paths;
use crate::commands::Harm;
use crate::findings::{Exposure, FileEdit, Finding, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "home-readable",
    title: "Private keys can be read",
    finds: "An allow rule or an entry in `additionalDirectories` that covers a whole home folder, including its SSH keys.",
    why: "Claude Code needs no rule to read files inside the project. Allowing the whole home folder lets it read all your other files too.",
    bad: r#"{"permissions": {"allow": ["Read(~/**)"]}}"#,
    good: r#"{"permissions": {"allow": ["Read(~/notes/**)"]}}"#,
};

const KEY: &str = ".ssh/id_ed25519";

pub(super) fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let own_home = || audit.folders.home.clone();
    let (home, severity) = match &form.matcher {
        Matcher::Path(_, path) if path.root == Root::Home => (own_home(), Severity::Warning),
        Matcher::Path(_, path) if path.root == Root::Filesystem => {
            (home_named_by(path.as_written()).unwrap_or_else(own_home), Severity::Warning)
        }
        Matcher::Tool if form.tool == "Read" => (own_home(), Severity::Note),
        _ => return None,
    };
    let key = format!("{home}/{KEY}");
    // Deciding a call is slow, so first skip any rule whose path has a literal segment that is not
    // in the SSH key's path.
    let is_in_key = |name: &str| {
        name.contains(['*', '?', '[']) || key.split('/').any(|own| own.eq_ignore_ascii_case(name))
    };
    if matches!(&form.matcher, Matcher::Path(_, path) if !path.as_written().split('/').all(is_in_key))
    {
        return None;
    }
    let call = Call::about("Read", &key);
    audit.trace_call(&call).cause.rule().filter(|deciding| deciding.id == rule.id)?;
    let message = sentence!("{} lets {} be read without a prompt.", rule.text, key);
    let finding = about(&LINT, severity, rule, message);
    let (harm, example) = (Harm::ReadsCredentials, audit.example(call));
    let exposures = vec![Exposure {
        harm,
        is_sandboxed: false,
        severity,
        rule: Some(rule.text.clone()),
        example: example.clone(),
    }];
    Some(Finding { exposures, ..finding.with_example(example).with_fix(withdrawal(rule)) })
}

pub(super) fn check_folders(audit: &Audit, layer: Layer, text: &str) -> Vec<Finding> {
    let (root, folders) = (key_spans::read(text), &audit.folders);
    let Some(list) = key_spans::find(&root, "permissions.additionalDirectories") else {
        return Vec::new();
    };
    let finding = || {
        let (entry, span, key) = list.texts.iter().find_map(|(entry, span)| {
            let folder = folders.resolve(entry);
            let home = home_named_by(folder.trim_start_matches('/'));
            let key = format!("{}/{KEY}", home.as_ref().unwrap_or(&folders.home));
            paths::below(&folder, &key).is_some().then_some((entry, span, key))
        })?;
        let example = audit.example(Call::about("Read", &key));
        (example.verdict == Verdict::Allow).then_some(())?;
        let message =
            sentence!("The working directory {} lets {} be read without a prompt.", entry, key);
        let at = at_line(layer, crate::base::text::position(text, span.start).line);
        let edit = FileEdit::between(file_id(layer), text, &remove_member(text, span.clone())?);
        let finding = Finding::new(&LINT, Severity::Warning, at, entry, message);
        Some(finding.with_example(example).with_fix(
            fix(sentence!("Remove the working directory"), vec![edit]).needing_decision(),
        ))
    };
    Vec::from_iter(finding())
}

/// Returns the home folder that a path starts with. The settings may come from another machine, so
/// this need not be the configured home folder.
fn home_named_by(glob: &str) -> Option<String> {
    let names: Vec<&str> = glob.split('/').collect();
    let at = names.iter().take(2).position(|name| matches!(*name, "Users" | "home"))?;
    Some(format!("/{}", names.get(..at + 2)?.join("/"))).filter(|home| !home.contains('*'))
}
