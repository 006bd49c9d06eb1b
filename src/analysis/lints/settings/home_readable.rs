use super::audit::{Audit, about, removal};
use crate::analysis::settings::example;
use crate::analysis::{Finding, Lint, Severity};
use crate::claude_code::{Matcher, Root, Rule};
use crate::sentence::sentence;
use crate::verdict::Verdict;

pub static LINT: Lint = Lint {
    code: "home-readable",
    title: "Private keys can be read",
    finds: "An allow rule that reaches a whole home folder, SSH keys included.",
    why: "Files inside the project are read without a rule. Such a rule adds everything else that you own.",
    bad: r#"{"permissions": {"allow": ["Read(~/**)"]}}"#,
    good: r#"{"permissions": {"allow": ["Read(~/notes/**)"]}}"#,
};

pub fn check(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
    let own_home = || audit.client.place().home.clone();
    let (home, severity) = match &form.matcher {
        Matcher::Path(_, path) if path.root == Root::Home => (own_home(), Severity::Warning),
        Matcher::Path(_, path) if path.root == Root::Filesystem => {
            (home_named_by(&path.glob).unwrap_or_else(own_home), Severity::Warning)
        }
        Matcher::Tool if form.tool == "Read" => (own_home(), Severity::Note),
        _ => return None,
    };
    let key = format!("{home}/.ssh/id_ed25519");
    // Deciding costs a pass over the rules, and few have only names that the key's path has.
    let is_in_key = |name: &str| {
        name.contains(['*', '?', '[']) || key.split('/').any(|own| own.eq_ignore_ascii_case(name))
    };
    if matches!(&form.matcher, Matcher::Path(_, path) if !path.glob.split('/').all(is_in_key)) {
        return None;
    }
    let call = example::call("Read", &key);
    audit.decide(&call).cause.rule().filter(|deciding| deciding.id == rule.id)?;
    let message = sentence("{} lets {} be read unasked.", &[&rule.text, &key]);
    Some(
        about(&LINT, severity, rule, message)
            .with_example(audit.example(call))
            .with_fix(removal(rule, false)),
    )
}

/// The file may come from another machine than the one that it is audited on.
fn home_named_by(glob: &str) -> Option<String> {
    let names: Vec<&str> = glob.split('/').collect();
    let at = names.iter().take(2).position(|name| matches!(*name, "Users" | "home"))?;
    Some(format!("/{}", names.get(..at + 2)?.join("/"))).filter(|home| !home.contains('*'))
}
