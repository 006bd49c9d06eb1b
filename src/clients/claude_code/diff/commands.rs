//! Searches for a shell line that an edited Bash rule makes milder, or proves that there is none.

use super::evidence::RuleEdit;
use crate::base::automaton::Automaton;
use crate::base::automaton::{Unblocked, find_unblocked};
use crate::base::{Call, OrderBy, Verdict, Work};
use crate::clients::Suspects;
use crate::clients::claude_code::decide::bash::read_only_patterns;
use crate::clients::claude_code::decide::precedence::may_wrap;
use crate::clients::claude_code::search::Allowance;
use crate::clients::claude_code::{Cause, ClaudeCode, CommandPattern, Obstacle, lists};
use crate::commands::{Forbidden, Wildcard, first_word};

/// Takes the place of a star. No rule names it, so a pattern that matches a text with this in it
/// matches that text with anything else in it.
const ANYTHING: &str = "\u{2}";
/// The operators that stand between commands. Patterns never see a redirection.
pub(super) const SEPARATORS: [char; 3] = ['|', '&', ';'];
/// The most allow rules, deny rules or harmful forms that are searched for one edit.
const MOST_SEARCHED: usize = 16;

/// Returns the most harmful command that an added allow rule newly lets run.
pub(super) fn most_harmful(edit: &RuleEdit, work: &Work) -> Option<Call> {
    let new = edit.versions.new.client;
    let harmful = Forbidden::in_catalog(|form| form.effect.harm().is_some() && !form.is_minor);
    let allowance = Allowance::of_rule(&edit.rule).into_iter().next()?;
    let mut forms = Vec::from_iter(allowance.candidates(new, &harmful));
    work.charge(10 * forms.len());
    forms.order_by(|(form, _)| form.effect.harm());
    let open =
        forms.into_iter().filter_map(|(form, at)| allowance.search(new, &harmful, form, at, work));
    let natural = open.take(MOST_SEARCHED).filter(|it| !it.spelling.is_contrived);
    natural.map(|it| it.call(new, &allowance, "id")).find(|call| edit.versions.is_milder(call))
}

pub(super) fn search(edit: &RuleEdit, pattern: &CommandPattern, work: &Work) -> Suspects {
    let (list, new) = (edit.rule.list, edit.versions.new.client);
    let any = || vec![Wildcard::new("*")];
    let filters = match (list, edit.added) {
        (Verdict::Allow, _) => {
            let (own, other) = edit.versions.sides(edit.added);
            if is_allowed_anyway(other.client, pattern) || reaches_outside(own.client, pattern) {
                // The rule can still approve the line that it spells out.
                let line = pattern.entire_command();
                let calls = ["Bash", "Monitor"].map(|tool| Some(Call::about(tool, line?)));
                return Suspects::only(calls.into_iter().flatten().collect());
            }
            any()
        }
        (_, true) => return Suspects::among_others(undercut_denials(new, pattern, work)),
        _ if is_restricted_anyway(edit, pattern, work) => return Suspects::only(Vec::new()),
        (Verdict::Deny, _) => any(),
        (Verdict::Ask, _) => {
            work.charge(new.rules().len());
            let reaching = approvals_reaching(new, pattern);
            if reaching.is_empty() && only_rules_approve(new) && is_plain(edit, pattern) {
                return Suspects::only(Vec::new());
            }
            reaching.into_iter().take(MOST_SEARCHED).chain(any()).collect()
        }
    };
    let found = filters.iter().filter_map(|it| line_in(edit, pattern, it, work));
    let lines = found.chain(pattern.representatives("other"));
    Suspects::among_others(lines.map(|line| Call::bash(&line)).collect())
}

/// Finds a line that matches both patterns, and that the edit makes milder or no rule decides.
fn line_in(
    edit: &RuleEdit,
    pattern: &CommandPattern,
    filter: &Wildcard,
    work: &Work,
) -> Option<String> {
    let (own, other) = edit.versions.sides(edit.added);
    let masking_rule = |line: &str| {
        work.charge(100);
        let call = Call::bash(line);
        let rule = [other, own].into_iter().find_map(|version| {
            let trace = version.client.trace_call(&call);
            let rule = trace.cause.rule().filter(|it| it.text != edit.rule.text)?;
            Some(rule.bash_pattern()?.wildcard().unquoted())
        });
        Ok(rule.filter(|_| !edit.versions.is_milder(&call)))
    };
    let mut untidy = Automaton::default();
    ["", "* ", " *", "*  *"].iter().for_each(|it| untidy.include(Wildcard::new(it).unquoted()));
    match find_unblocked(
        &pattern.wildcard().unquoted(),
        &filter.unquoted(),
        untidy,
        &masking_rule,
        work,
    ) {
        Unblocked::Found(line) => Some(line),
        _ => None,
    }
}

/// Returns true if, in every mode, the client's allow patterns approve each command that this
/// pattern does.
fn is_allowed_anyway(client: &ClaudeCode, pattern: &CommandPattern) -> bool {
    let stands_in = |broad: &CommandPattern| {
        // A pattern whose final star is attached does not take a tab for a space before it.
        let misses_more_tabs = broad.ends_in_attached_star()
            && broad.head().contains(' ')
            && !(pattern.ends_in_attached_star() && pattern.head().starts_with(broad.head()));
        (pattern.runs_any_code() || !broad.runs_any_code())
            && broad.folder_before_star().is_none()
            && !misses_more_tabs
    };
    let is_matched = |text: &String| client.allow.bash.pattern(text, stands_in).is_some();
    !pattern.is_exact()
        && pattern.is_one_command()
        && pattern.representatives(ANYTHING).iter().all(is_matched)
}

/// Returns true if the pattern is one command that gives the full path of a file outside the
/// working directories. Such a command prompts in any line, whatever Bash rule matches it.
fn reaches_outside(client: &ClaudeCode, pattern: &CommandPattern) -> bool {
    let Some(line) = pattern.as_exact().filter(|_| pattern.is_one_command()) else { return false };
    match &client.trace_call(&Call::bash(line)).cause {
        Cause::Obstacle(Obstacle::ReadsOutside(path) | Obstacle::WritesOutside(path)) => {
            line.contains(path.as_str()) && !line.contains("..") && !may_wrap(pattern)
        }
        _ => false,
    }
}

/// Returns true if the new version's patterns, in the same list or a stricter one, match every text
/// that a removed deny or ask pattern does, and come no later in the client's order.
fn is_restricted_anyway(edit: &RuleEdit, pattern: &CommandPattern, work: &Work) -> bool {
    let (new, is_ask) = (edit.versions.new.client, edit.rule.list == Verdict::Ask);
    let is_matched = |text: &String| {
        new.deny.bash.pattern(text, |_| true).is_some()
            || (is_ask && new.ask.bash.pattern(text, |_| true).is_some())
    };
    // A rule for an entire line is tried where patterns are not, and before ask rules for one.
    let keeps_its_turn = |line: &str| {
        work.charge(new.rules().len());
        let last = line.rsplit([' ', '/']).next().unwrap_or(line).trim_end_matches(".exe");
        let mut asked = patterns(new, Verdict::Ask).filter_map(CommandPattern::entire_command);
        new.deny.bash.entire(line).is_some()
            || (pattern.is_one_command() && (is_ask || !asked.any(|it| may_spell(it, last))))
    };
    edit.rule.active().is_some_and(|form| form.parameter.is_none())
        && pattern.representatives(ANYTHING).iter().all(is_matched)
        && pattern.entire_command().is_none_or(keeps_its_turn)
}

fn patterns(client: &ClaudeCode, list: Verdict) -> impl Iterator<Item = &CommandPattern> {
    client.rules().iter().filter(move |it| it.list == list).filter_map(|it| it.bash_pattern())
}

/// Returns true if the line may have the word, once the shell has removed its quotes.
fn may_spell(line: &str, word: &str) -> bool {
    line.contains(['\\', '$'])
        || !word.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        || line.replace(['"', '\''], "").contains(word)
}

/// Returns true if, in every mode, a command runs unasked only if [`approvals_reaching`] knows why.
fn only_rules_approve(client: &ClaudeCode) -> bool {
    client.switches.no_bypass
        && !client.switches.sandbox_approves
        && client.config.hook.is_none()
        && ["Bash", "Monitor"].iter().all(|tool| client.bare_allowance(tool).is_none())
}

/// Returns true if the rule only matches commands that start with its own program.
fn is_plain(edit: &RuleEdit, pattern: &CommandPattern) -> bool {
    !may_wrap(pattern)
        && pattern.is_one_command()
        && edit.rule.active().is_some_and(|form| form.parameter.is_none())
}

/// The allow rules, read-only commands and editing commands that may approve a command that the
/// pattern matches in some spelling.
fn approvals_reaching(client: &ClaudeCode, pattern: &CommandPattern) -> Vec<Wildcard> {
    // Quotes, options and extensions give a command other spellings, so only what precedes counts.
    fn plain_start(head: &str) -> &str {
        head.split(|c: char| !c.is_alphanumeric() && c != ' ').next().unwrap_or("").trim_end()
    }
    let own = plain_start(pattern.head());
    let overlaps =
        |head: &str| own.starts_with(plain_start(head)) || plain_start(head).starts_with(own);
    let reaches = |allowed: &&CommandPattern| {
        overlaps(allowed.head())
            || (may_wrap(allowed) && !allowed.is_exact())
            || allowed.entire_command().is_some_and(|line| {
                may_spell(line, first_word(own)) && (may_wrap(allowed) || !allowed.is_one_command())
            })
    };
    let by_rule = patterns(client, Verdict::Allow).filter(reaches).map(CommandPattern::wildcard);
    let edits = lists::EDITING_COMMANDS.keys().chain(["sed"]).map(Wildcard::starting_with);
    by_rule.chain(read_only_patterns().chain(edits).filter(|it| overlaps(it.head()))).collect()
}

/// Returns lines that a deny pattern with an operator matches, and that also have a command for the
/// new ask rule. The client does not try such a pattern on them.
fn undercut_denials(client: &ClaudeCode, asked: &CommandPattern, work: &Work) -> Vec<Call> {
    work.charge(client.rules().len());
    let command = asked.example();
    let spanning =
        client.denies().filter(|it| !it.is_exact() && it.wildcard().text.contains(SEPARATORS));
    let lines = spanning.take(MOST_SEARCHED).flat_map(|deny| {
        let fillers = [format!("x | {command} | x"), format!("x; {command}; $x")];
        fillers.into_iter().filter_map(|it| deny.representatives(&it).pop())
    });
    lines.map(|line| Call::bash(&line)).collect()
}
