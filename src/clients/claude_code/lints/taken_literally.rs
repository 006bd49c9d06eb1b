use super::audit::{Audit, about, repair};
use super::dead::DeadRule;
use crate::base::{Sentence, Verdict, contains_word, main_field, sentence, text};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{Form, Matcher, Root, Rule, lists};
use crate::commands::{COMMANDS, first_word, is_known_program};
use crate::findings::{Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "taken-literally",
    title: "Syntax that rules do not support",
    finds: "A rule that uses unsupported syntax, such as a regular expression, a field name like `command=`, a list, a choice of words, or a star in the name of a subagent or skill. In paths, this lint also finds backslashes, `[id]`, `[!a]`, stray brackets and a bare `~/`. It also finds stray spaces, enclosing quotes, and no-break spaces or long dashes copied from a web page.",
    why: "The rule is valid, so Claude Code reports no error. But the characters do not have the meaning that you intended, so the rule misses the calls that it is meant for.",
    bad: r#"{"permissions": {"deny": ["Bash(^curl .*)"]}}"#,
    good: r#"{"permissions": {"deny": ["Bash(curl *)"]}}"#,
};

pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    let form = rule.active().filter(|form| form.parameter.is_none())?;
    let text = form.specifier.as_deref()?;
    let is_compared_exactly = match &form.matcher {
        Matcher::Command(pattern) => pattern.is_exact(),
        other => matches!(other, Matcher::Name(_)),
    };
    let (why, meant) = match &form.matcher {
        Matcher::Command(_) | Matcher::Path(..) if with_ascii_punctuation(text) != text => (
            "it contains an invisible character, or a special space or dash that looks like an ordinary one",
            vec![with_ascii_punctuation(text)],
        ),
        _ if let Some((why, meant)) = with_field_name(&form.tool, text, rule.list) => (why, meant),
        Matcher::Command(_) if is_regex(text) => {
            let pattern = text.trim_start_matches('^').trim_end_matches('$');
            (
                "rules do not support regular expressions",
                vec![pattern.replace(r"\s+", " ").replace(".*", "*")],
            )
        }
        Matcher::Command(_) if is_list(text) => (
            "a comma does not separate commands",
            text.split(',').map(|it| it.trim().to_owned()).collect(),
        ),
        Matcher::Command(_) if let Some(programs) = alternatives(text) => {
            ("a vertical bar does not mean “or” in a rule", programs)
        }
        // Skip allow rules, which may be saved commands that use the shell's brace expansion.
        Matcher::Command(_)
            if rule.list != Verdict::Allow
                && let Some(each) = choices(text) =>
        {
            ("a rule has no way to say “one of these words”", each)
        }
        Matcher::Command(pattern)
            if let Some(start) = pattern.as_prefix()
                && start.ends_with(' ')
                && form.tool == "Bash" =>
        {
            // The colon may be meant literally, as in `lsof -i :80` or `git push origin :branch`.
            let arguments = start.strip_prefix("git push ").unwrap_or("");
            let has_remote = arguments.split_whitespace().any(|word| !word.starts_with('-'));
            let end = if has_remote || start.ends_with("lsof -i ") || start.ends_with("* ") {
                ":**"
            } else {
                "*"
            };
            (
                "the space before its final colon makes it require two spaces in a row",
                vec![format!("{start}{end}")],
            )
        }
        _ if is_compared_exactly
            && text.trim() != text
            && !text.trim().is_empty()
            && matches!(form.tool.as_str(), "Bash" | "Agent") =>
        {
            (
                "the space at the start or end of its pattern is matched literally",
                vec![text.trim().to_owned()],
            )
        }
        Matcher::Command(_) | Matcher::Path(..) if let Some(inner) = in_quotes(text) => {
            ("the quotes are treated as part of the pattern", vec![inner.to_owned()])
        }
        Matcher::Path(..) if let Some(("file_path" | "path", path)) = text.split_once(':') => (
            "the path must be written without a parameter name before it",
            vec![path.trim().to_owned()],
        ),
        Matcher::Path(..)
            if text.starts_with('^') || text.ends_with('$') || text.contains(r".*\.") =>
        {
            let pattern = text.trim_start_matches('^').trim_end_matches('$');
            let glob = pattern.replace(".*", "*").replace(r"\.", ".");
            let is_plain = !glob.contains(['(', '|', '\\', '+']);
            ("rules do not support regular expressions", Vec::from_iter(is_plain.then_some(glob)))
        }
        Matcher::Path(..) if text.split('/').any(is_route_parameter) => (
            "square brackets match any one of the characters inside them",
            vec![text.replace('[', r"\[").replace(']', r"\]")],
        ),
        Matcher::Path(_, path) if path.as_written().is_empty() => (
            "it gives only the folder where a path starts, and no files inside that folder",
            vec![format!("{text}**")],
        ),
        Matcher::Path(..) if is_path_list(text) => (
            "a rule takes one path, not a list",
            text.split([',', '|']).map(|it| it.trim().to_owned()).collect(),
        ),
        Matcher::Name(name) if name.contains('*') => {
            let meant = match form.tool.as_str() {
                "Skill" if name.find('*') == Some(name.len() - 1) => {
                    Some(format!("{} *", name.trim_end_matches('*')))
                }
                "Agent" if rule.list == Verdict::Deny => Some(format!("subagent_type:{name}")),
                _ => None,
            };
            ("a star in this name is not a wildcard", Vec::from_iter(meant))
        }
        Matcher::Path(..) if text.starts_with(' ') => {
            ("the leading space is treated as part of the path", vec![text.trim().to_owned()])
        }
        Matcher::Path(..) if text == "~" => {
            ("the home folder needs a slash after it", vec!["~/**".to_owned()])
        }
        Matcher::Path(_, path) if path.root != Root::Drive && has_windows_separator(text) => (
            "a backslash escapes the next character instead of separating folders",
            vec![text.replace('\\', "/")],
        ),
        _ => return None,
    };
    let meant = meant.iter().map(|specifier| Form::write(&form.tool, specifier));
    let dead = DeadRule::new(Sentence::prose(why), meant);
    let call = dead.meant.is_empty().then(|| example::of_tool(audit, &form.tool));
    Some(DeadRule { call, ..dead })
}

/// Explains a specifier such as `command=rm *` or `timeout=*`, and returns the one that was meant.
fn with_field_name(tool: &str, text: &str, list: Verdict) -> Option<(&'static str, Vec<String>)> {
    let (name, value) = text.split_once('=')?;
    let (name, value) = (name.trim(), value.trim_start_matches('=').trim());
    let is_path = name == "path" && matches!(tool, "Read" | "Edit");
    if is_path || main_field(tool) == Some(name) {
        let meant = Vec::from_iter((!value.is_empty()).then(|| value.to_owned()));
        return Some((
            "the field name and the equals sign are treated as part of the pattern",
            meant,
        ));
    }
    // With a command after it, this is the shell's own assignment.
    (lists::PARAMETERS.get(tool).is_some_and(|fields| contains_word(fields, name))
        && !value.contains(' '))
    .then_some(())?;
    let meant = Vec::from_iter((list != Verdict::Allow).then(|| format!("{name}:{value}")));
    Some(("a parameter must be written with a colon, and works only in deny and ask rules", meant))
}

pub(super) fn check_garbled(_: &Audit, rule: &Rule) -> Option<Finding> {
    rule.active().filter(|form| form.parameter.is_none() && rule.is_garbled())?;
    let message = sentence!(
        "{} has stray brackets or backslashes, so Toolgate cannot tell which files it covers. Calls that it might match are shown as “not modelled”. Remove or escape those characters.",
        rule.text
    );
    let severity = if rule.list == Verdict::Allow { Severity::Warning } else { Severity::Error };
    Some(about(&LINT, severity, rule, message))
}

/// Reports `[!a]` in a deny or ask rule. Claude Code does not negate the class, so the rule matches
/// `a`, which the author meant to leave out, and misses the other names.
pub(super) fn check_negated_class(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list != Verdict::Allow)?;
    let text = form.specifier.as_deref().filter(|_| matches!(form.matcher, Matcher::Path(..)))?;
    let (before, rest) = text.split_once("[!").or_else(|| text.split_once("[^"))?;
    let (members, after) = rest.split_once(']')?;
    let with = |filler: &str| Form::write(&form.tool, &format!("{before}{filler}{after}"));
    let other = ["x", "0", "_"].into_iter().find(|other| !members.contains(other))?;
    let meant = Form::parse(&with(other), rule.list, rule.source).ok()?;
    let call = example::of(audit, &meant, rule.source);
    (!audit.already_achieves(rule.list, &call)).then_some(())?;
    let message = sentence!(
        "{} does not match the files that it is meant for. Rules do not support negation in square brackets, so these brackets match {}.",
        rule.text,
        members
    );
    let finding = about(&LINT, Severity::Error, rule, message).with_example(audit.example(call));
    Some(finding.with_fix(repair(rule, vec![with("?")]).map(Fix::needing_decision)))
}

/// Replaces the typographic spaces and dashes of a web page with ASCII, up to the first quote.
fn with_ascii_punctuation(text: &str) -> String {
    let (words, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(text.len()));
    let seen = words.chars().filter(|&c| c.is_ascii() || !text::is_invisible(c));
    let spaced: String =
        seen.map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect();
    let dashed = spaced.split(' ').map(|word| match word.strip_prefix(['–', '—']) {
        // A dash before a word was probably `--`, and before one or two letters `-`.
        Some(option) if option.len() > 2 => format!("--{option}"),
        Some(option) if !option.is_empty() => format!("-{option}"),
        _ => word.to_owned(),
    });
    dashed.collect::<Vec<_>>().join(" ") + quoted
}

/// Returns true if the text looks like a regular expression. `.*` counts only directly after a
/// command, because `git add .*` and `cat .env.*` are ordinary wildcards.
fn is_regex(text: &str) -> bool {
    let follows_command =
        |mark| text.split_once(mark).is_some_and(|(start, _)| COMMANDS.get(start).is_some());
    text.starts_with('^') || follows_command(".*") || follows_command(r"\s")
}

/// Returns true for `curl *, wget *` and `curl, wget`, but not for `cut -f1,2 *`.
fn is_list(text: &str) -> bool {
    let is_pattern = |part: &str| {
        part.ends_with(" *")
            || part.ends_with(":*")
            || is_known_program(first_word(part).trim_end_matches('*')) && part.ends_with('*')
    };
    let parts = || text.split(',').map(str::trim);
    let names_programs =
        parts().all(|part| is_known_program(first_word(part.trim_end_matches(":*"))));
    let are_commands = parts().all(is_pattern) || (names_programs && !text.contains(" -"));
    text.contains(',') && !text.contains(['"', '\'', '{']) && are_commands
}

/// Returns a pattern for each program in `curl|wget`. A pipeline such as `curl|sh` does not count.
fn alternatives(text: &str) -> Option<Vec<String>> {
    let programs: Vec<&str> =
        text.trim_end_matches(['*', ':', ' ']).trim_matches(['(', ')']).split('|').collect();
    let is_choice = programs.len() > 1
        && programs.iter().all(|name| is_known_program(name) && !lists::SHELLS.has(name));
    is_choice.then(|| programs.iter().map(|name| format!("{name} *")).collect())
}

/// Expands a word such as `{reset,clean}`, `(add|rm)` or `--force|-f` into one pattern for each
/// choice.
fn choices(text: &str) -> Option<Vec<String>> {
    let is_plain = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let mut words = text.trim_end_matches(":*").split(' ').filter(|_| !text.contains(['"', '\'']));
    words.find_map(|word| {
        let word = word.trim_end_matches('*');
        let inner = word.trim_matches(['{', '}', '(', ')', '[', ']']);
        let names: Vec<&str> = inner.split(['|', ',']).collect();
        let is_choice = inner.len() + 2 == word.len() || names.iter().all(|it| it.starts_with('-'));
        (is_choice && names.len() > 1 && names.iter().all(is_plain))
            .then(|| names.iter().map(|name| text.replacen(word, name, 1)).collect())
    })
}

/// Returns true for a route such as `[id]` or `[...slug].tsx`, but not for the class in
/// `[Ss]ecrets`.
fn is_route_parameter(name: &str) -> bool {
    let parts = name.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    parts.is_some_and(|(inner, after)| {
        let inner = inner.trim_start_matches(['[', '.']);
        inner.len() > 1
            && inner.chars().all(char::is_alphabetic)
            && (after.is_empty() || after.starts_with(['.', ']']))
    })
}

fn is_path_list(text: &str) -> bool {
    let has_comma = [", ", ",*", ",.", ",~/", ",/"].iter().any(|comma| text.contains(comma));
    text.contains('|') || (has_comma && !text.contains('{'))
}

/// Returns the text inside enclosing quotes, unless it looks like the quoted path of a program.
fn in_quotes(text: &str) -> Option<&str> {
    let inner =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))?;
    Some(inner).filter(|inner| {
        !inner.contains(['"', '\'']) && (inner.contains('*') || !inner.contains('/'))
    })
}

fn has_windows_separator(path: &str) -> bool {
    // Inside brackets, as in `[\w-]`, a backslash is meant as an escape.
    let outside_brackets =
        path.split('[').map(|it| it.split_once(']').map_or(it, |(_, rest)| rest));
    let mut names = outside_brackets.flat_map(|part| part.split('\\').skip(1));
    names.any(|name| name.starts_with(char::is_alphanumeric) || name.starts_with("**"))
}
