//! Turns Codex's settings into rules that belong to no client, and such rules into its files.

use std::collections::BTreeSet;

use super::client_type::{PROJECT_RULES, words_of};
use super::goals::{profile_tables, untrusted_table};
use super::keys::{entries_at, named_tools};
use super::lints::UNSPLIT_PATTERN;
use super::model::Compiled;
use super::rules::{Pattern, statement};
use super::sandbox::{Access, Mode, PROTECTED, is_glob};
use super::settings::PROJECT_CONFIG;
use super::tables::quoted;
use crate::base::{Call, OrderBy, Verdict};
use crate::clients::PortableRule;
use crate::clients::paths::Folders;
use crate::clients::portable::{EVERY_PATH, Subject, path_example};
use crate::commands::Wildcard;

pub(super) fn export(codex: &Compiled) -> Vec<PortableRule> {
    let (sandbox, cwd) = (&codex.settings.sandbox, &codex.environment.folders.cwd);
    let verdict = |call: Call| codex.model().verdict(&call);
    // The other clients have no such sandbox, so what runs only inside it becomes a prompt.
    let unconfined = |line: &str| match codex.model().decide(Call::bash(line).action()).strictness()
    {
        (Verdict::Allow, true) => Verdict::Ask,
        (verdict, _) => verdict,
    };
    let command = |pattern: &str| Subject::Command(Wildcard::with_optional_arguments(pattern));
    let mut all = vec![
        PortableRule::implied(command("*"), unconfined("unlisted-program")),
        PortableRule::implied(
            Subject::Host("*".to_owned()),
            unconfined("unlisted-program").min(Verdict::Ask),
        ),
        PortableRule::implied(
            Subject::Tool("*".to_owned(), "*".to_owned()),
            verdict(Call::about("mcp__example__example", "")),
        ),
    ];
    if unconfined("rm -f example") > unconfined("rm example") {
        all.extend(
            ["rm -*f*", "rm * -*f*"]
                .map(|it| PortableRule::implied(command(it), unconfined("rm -f example"))),
        );
    }
    let mut folders = Vec::from_iter(
        ["/".to_owned(), cwd.clone()].into_iter().chain(sandbox.paths.keys().cloned()),
    );
    folders.extend(
        PROTECTED
            .map(|name| format!("{cwd}/{name}"))
            .into_iter()
            .filter(|_| sandbox.mode() == Mode::WorkspaceWrite),
    );
    folders.order_by(|path| (path.len(), path.clone()));
    folders.dedup();
    let is_file = |path: &str| {
        sandbox.paths.get(path) == Some(&Access::Deny)
            && path.rsplit('/').next().is_some_and(|it| it.contains('.'))
    };
    let globs = folders.iter().flat_map(|path| {
        [Some(format!("{}/**", path.trim_end_matches('/'))), is_file(path).then(|| path.clone())]
    });
    for glob in globs.flatten().chain(sandbox.denied_globs.iter().cloned()) {
        let [read, edit] =
            ["Read", "Edit"].map(|tool| verdict(Call::about(tool, &path_example(&glob))));
        if read == Verdict::Deny || glob == EVERY_PATH || glob == format!("{cwd}/**") {
            all.push(PortableRule::implied(Subject::Read(glob.clone()), read));
        }
        all.push(PortableRule::implied(Subject::Edit(glob), edit));
    }
    for server in entries_at(&codex.settings.merged, "mcp_servers.*") {
        for tool in ["*"].into_iter().chain(named_tools(server).filter(|it| !it.contains('*'))) {
            let effect = verdict(Call::about(&format!("mcp__{}__{tool}", server.key), ""));
            all.push(PortableRule::implied(
                Subject::Tool(server.key.clone(), tool.to_owned()),
                effect,
            ));
        }
    }
    let mut rules = Vec::from_iter(codex.rules.all.iter().filter(|it| it.listed.is_active));
    rules.order_by(|it| it.listed.list);
    for rule in rules {
        let is_refused =
            rule.listed.list == Verdict::Ask && !codex.settings.policy.asks_for_rules();
        let effect = if is_refused { Verdict::Deny } else { rule.listed.list };
        let portable = |pattern| PortableRule {
            subject: Subject::Command(pattern),
            effect,
            origin: Some(rule.listed.clone()),
        };
        // A word with a space would be quoted, and the quotes are not part of Codex's rule.
        let is_usable =
            |pattern: &Wildcard| effect != Verdict::Allow || !pattern.text.starts_with('\'');
        all.extend(rule.pattern.wildcards().into_iter().filter(is_usable).map(portable));
    }
    all
}

/// The first words of the commands that a pattern matches. For an allow rule they stand for no more
/// than the pattern does, and for any other rule for no less, where words can do that.
fn prefix(pattern: &Wildcard, effect: Verdict) -> Option<Pattern> {
    let head = pattern.head();
    let is_open = pattern.text.strip_prefix(head) == Some("*");
    let (start, last) = head.rsplit_once(' ').unwrap_or(("", head));
    // `git push*` means the subcommand, but `git push --force*` also means longer options.
    let is_cut =
        !pattern.is_exact() && !start.is_empty() && !last.chars().all(char::is_alphanumeric);
    let words = match effect {
        Verdict::Allow if !is_open || head.ends_with(['/', ':', '=']) => return None,
        Verdict::Allow => words_of(head)?,
        _ if is_cut => longest_plain_start(start)?,
        _ => longest_plain_start(head)?,
    };
    Some(Pattern::of_words(&words))
}

fn longest_plain_start(text: &str) -> Option<Vec<String>> {
    let ends = [text.len()].into_iter().chain(text.rmatch_indices(' ').map(|it| it.0).take(64));
    ends.into_iter().find_map(|end| words_of(text.get(..end)?))
}

pub(super) fn import(rules: &[PortableRule], folders: &Folders) -> Vec<(&'static str, String)> {
    let (default, commands) =
        PortableRule::strictest_wins(rules, |it| matches!(it, Subject::Command(_)));
    let (mut lines, mut allowed) = (Vec::new(), BTreeSet::new());
    for rule in commands {
        let Subject::Command(pattern) = &rule.subject else { continue };
        let Some(words) = prefix(pattern, rule.effect) else { continue };
        lines.push((rule.effect, statement(&words.written(), rule.effect, None) + "\n"));
        let program = words
            .0
            .into_iter()
            .flatten()
            .next()
            .filter(|it| !it.contains('/') && !it.starts_with('.'));
        allowed.extend(program.filter(|_| rule.effect == Verdict::Allow));
    }
    if default != Verdict::Allow || lines.iter().any(|it| it.0 != Verdict::Allow) {
        let comment = "# Codex matches no other rule against a line with a redirection, a variable or a glob.";
        lines.push((
            Verdict::Ask,
            format!("{comment}\n{}\n", statement(UNSPLIT_PATTERN, Verdict::Ask, None)),
        ));
    }
    let mut seen = std::collections::HashSet::new();
    lines.retain(|it| seen.insert(it.1.clone()));
    lines.order_by(|it| std::cmp::Reverse(it.0));
    let comment =
        "\n# Without these, an allow rule would also match any file that has the program's name.\n";
    let hosts =
        allowed.iter().map(|name| format!("host_executable(name={}, paths=[])\n", quoted(name)));
    let hosts = (!allowed.is_empty()).then(|| comment.to_owned()).into_iter().chain(hosts);
    let text = String::from_iter(lines.into_iter().map(|it| it.1).chain(hosts));

    let entry = |rule: &PortableRule| match (&rule.subject, rule.effect) {
        (Subject::Read(glob), Verdict::Deny) => Some((glob.clone(), "deny")),
        (Subject::Edit(glob), Verdict::Deny | Verdict::Ask)
            if !is_glob(glob.trim_end_matches("/**")) =>
        {
            Some((glob.clone(), "read"))
        }
        (Subject::Edit(glob), Verdict::Deny) => Some((glob.clone(), "deny")),
        _ => None,
    };
    let edits = PortableRule::strictest_wins(rules, |it| matches!(it, Subject::Edit(_)));
    let reads = PortableRule::strictest_wins(rules, |it| matches!(it, Subject::Read(_)));
    // A read-only project would stop builds. The policy below makes every patch prompt instead.
    let project = Subject::Edit(format!("{}/**", folders.cwd));
    let of_files = reads
        .1
        .iter()
        .chain(&edits.1)
        .filter(|it| it.subject != project || it.effect == Verdict::Deny);
    let mut entries = Vec::from_iter(of_files.copied().filter_map(entry));
    entries.order_by(|it| it.1);
    let edits_freely =
        edits.1.iter().rfind(|it| it.subject == project).map_or(edits.0, |it| it.effect)
            == Verdict::Allow;
    let mut config = Vec::new();
    if !entries.is_empty() {
        config.push(format!(
            "default_permissions = \"converted\"\n\n{}",
            profile_tables("converted", ":workspace", &entries, folders)
        ));
    }
    if default != Verdict::Allow || !edits_freely {
        let comment = "# This makes Codex ask before every patch, and every command that no allow rule matches.\n\
            # It works only where the project is in this folder.";
        config.push(format!("{comment}\n{}", untrusted_table(folders)));
    }
    let config = Some(config.join("\n")).filter(|it| !it.is_empty());
    [(PROJECT_RULES, text)].into_iter().chain(config.map(|it| (PROJECT_CONFIG, it))).collect()
}
