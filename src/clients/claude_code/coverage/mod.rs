//! Finds the rules that include another rule, and decides when the narrower rule can be removed
//! without changing any verdict.

mod inclusion;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use inclusion::includes;

use super::decide::precedence::{Tier, ask_beating_deny};
use super::queries::only_rule;
use super::rules::rule::tool_glob;
use super::{ClaudeCode, CommandPattern, FileAccess, Form, Matcher, Rule};
use crate::base::{Call, Layer, OrderBy, Verdict};

// These limits keep unusual files fast. Past them, a broader rule may go unnoticed.
const MOST_UNDER_A_WORD: usize = 100;
const MOST_TRIED: usize = 8;
const LONGEST_WORD: usize = 24;

/// A client's active rules, indexed to find the rules that include a given rule without a scan.
#[derive(Default)]
pub(crate) struct Covers {
    /// Rules are indexed by the rarest of their [`words`]. A rule can only include another that has
    /// a word with that prefix.
    by_word: HashMap<String, Vec<Arc<Rule>>>,
    /// The lists that have a `!p` rule. Order matters there, so no path rule includes another.
    negating: Vec<Verdict>,
    /// The commands for which an ask rule beats a deny pattern, one a line and without quotes.
    exact_asks: String,
    has_bash_denies: bool,
    /// The lines whose exact allow rules do not work, because another rule is tried first.
    pub blocked_lines: BTreeSet<String>,
    /// The commands that those other rules name.
    in_the_way: HashSet<String>,
}

impl Covers {
    pub(crate) fn new(client: &ClaudeCode) -> Self {
        let mut covers = Self::default();
        let (mut seen, mut filed) = (HashSet::new(), Vec::new());
        let mut uses: HashMap<String, usize> = HashMap::new();
        for rule in client.rules() {
            let Some(form) = rule.active() else { continue };
            match (&form.matcher, rule.list) {
                (Matcher::Path(_, path), list) if path.negated => covers.negating.push(list),
                (Matcher::Command(_), Verdict::Deny) => covers.has_bash_denies = true,
                (Matcher::Command(pattern), Verdict::Ask)
                    if let Some(text) = ask_beating_deny(pattern) =>
                {
                    covers.exact_asks += &(text.replace(['"', '\'', '\\'], "") + "\n");
                }
                (Matcher::Command(pattern), Verdict::Allow)
                    if let Some(line) = pattern.as_exact() =>
                {
                    let spellings = client.spellings_in_the_way(line);
                    if !spellings.is_empty() {
                        covers.blocked_lines.insert(line.to_owned());
                        covers.in_the_way.extend(spellings);
                    }
                }
                _ => {}
            }
            if seen.insert((rule.list, rule.source, &rule.text)) {
                let own = words(rule.list, form);
                own.iter().for_each(|word| *uses.entry(word.clone()).or_default() += 1);
                filed.push((rule, own));
            }
        }
        covers.negating.dedup();
        // Where a word has too many, those that are likeliest to be broad are kept.
        filed.order_by(|(rule, _)| rule.text.len());
        for (rule, own) in filed {
            let rarest =
                own.into_iter().min_by_key(|word| (word.len() == 1, uses.get(word).copied()));
            let rules = covers.by_word.entry(rarest.unwrap_or_default()).or_default();
            rules.extend((rules.len() < MOST_UNDER_A_WORD).then(|| rule.clone()));
        }
        covers
    }

    /// The working rules of a list that match every call that `form` would in the place of `rule`.
    /// The shortest comes first.
    pub(crate) fn including(&self, list: Verdict, form: &Form, rule: &Rule) -> Vec<&Arc<Rule>> {
        if matches!(form.matcher, Matcher::Path(..)) && self.negating.contains(&list) {
            return Vec::new();
        }
        let own = words(list, form);
        let starts = own.iter().flat_map(|word| (1..=word.len()).filter_map(|end| word.get(..end)));
        let mut filed: Vec<_> =
            starts.filter_map(|start| self.by_word.get_key_value(start)).collect();
        filed.order_by(|(word, _)| *word);
        filed.dedup_by_key(|(word, _)| *word);
        let mut found: Vec<&Arc<Rule>> = filed.into_iter().flat_map(|(_, rules)| rules).collect();
        found.retain(|broad| broad.active().is_some_and(|wide| includes(wide, broad, form, rule)));
        found.order_by(|broad| (broad.text.len(), broad.id));
        found
    }

    /// Another rule of its list that includes it, in a file that goes wherever its own does.
    /// Of two that include each other, the first stays.
    pub(crate) fn broader<'a>(&'a self, rule: &'a Rule) -> Option<&'a Arc<Rule>> {
        let form = rule.active()?;
        let stays = |broad: &&Arc<Rule>| {
            let mutual = broad.active().is_some_and(|wide| includes(form, rule, wide, broad));
            goes_with(broad, rule) && (broad.source != rule.source || !mutual || broad.id < rule.id)
        };
        let mut found = self
            .including(rule.list, form, rule)
            .into_iter()
            .filter(stays)
            .take(MOST_TRIED)
            .peekable();
        let first = found.peek().copied();
        found.find(|broad| self.adds_nothing(rule, broad)).or(first)
    }

    /// A deny or ask rule that includes an allow rule: if there is one, one that goes with it.
    pub(crate) fn overruling<'a>(&'a self, rule: &'a Rule) -> Option<&'a Arc<Rule>> {
        let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
        let mut found = self.including(Verdict::Deny, form, rule);
        // What may not be read may not be edited either.
        if matches!(form.matcher, Matcher::Path(FileAccess::Edit, _)) {
            let read = Form { tool: "Read".to_owned(), ..form.clone() };
            found.extend(self.including(Verdict::Deny, &read, rule));
        }
        found.extend(self.including(Verdict::Ask, form, rule));
        found.into_iter().min_by_key(|winner| !goes_with(winner, rule))
    }

    /// Whether `narrow`, which `broad` includes, adds nothing to it in any call or mode.
    /// Where that cannot be shown, the answer is no.
    pub(crate) fn adds_nothing(&self, narrow: &Rule, broad: &Rule) -> bool {
        let (Ok(form), Ok(wide)) = (&narrow.form, &broad.form) else { return false };
        let same_list = narrow.list == broad.list;
        if let Matcher::Command(pattern) = &form.matcher
            && narrow.list == Verdict::Allow
            && pattern.entire_command().is_some_and(|text| self.in_the_way.contains(text))
        {
            return false;
        }
        if same_list && form == wide {
            return true;
        }
        // `auto` mode sets broad allow rules aside, and keeps narrow ones.
        if broad.is_set_aside_in_auto() {
            return false;
        }
        match (&form.matcher, &wide.matcher) {
            (Matcher::Command(inner), Matcher::Command(outer)) => {
                form.tool == "Bash"
                    && (form.parameter.is_none() || form.parameter == wide.parameter)
                    && self.command_adds_nothing(narrow, inner, broad, outer)
            }
            // A bare rule is about one tool; these also reach Monitor, Write and shell operands.
            (Matcher::Command(_) | Matcher::Path(..), Matcher::Tool) => false,
            // An Edit allow also grants reads, and Bash operands never meet an ask rule.
            (Matcher::Path(..), _) => same_list,
            (Matcher::Tool, _) => {
                form.tool.matches("__").count() <= 2 && !form.tool.contains("___")
            }
            _ => true,
        }
    }

    fn command_adds_nothing(
        &self,
        narrow: &Rule,
        inner: &CommandPattern,
        broad: &Rule,
        outer: &CommandPattern,
    ) -> bool {
        match Tier::earliest(narrow.list, inner) {
            None if broad.list == Verdict::Allow => {
                // A rule for the entire line also approves what no pattern can, such as `find -delete`.
                let is_approved = |text: &str| {
                    let trace = only_rule(broad.list, &broad.text).trace_call(&Call::bash(text));
                    inner.is_one_command() && trace.cause.rule().is_some()
                };
                // An allow rule's `/*` does not match `..`, which the narrower rule may allow.
                outer.folder_before_star().is_none()
                    && inner.entire_command().is_none_or(is_approved)
            }
            // Allow rules match some spellings that deny and ask rules do not, so require a plain program.
            None => {
                inner.program().is_some_and(|name| name.chars().all(char::is_alphanumeric))
                    && inner.is_one_command()
            }
            // A pattern with a pipe is also tried on the whole line.
            Some(Tier::PatternDeny | Tier::PatternAsk) => inner.last_stage().is_none(),
            // The broader rule may match in a later tier, so no rule in the tier between may be waiting.
            Some(Tier::EntireDeny) => {
                let program = inner.program().unwrap_or("").replace(['"', '\'', '\\'], "");
                inner.is_one_command() && !self.exact_asks.contains(&program)
            }
            Some(Tier::EntireAsk) => inner.is_one_command() && !self.has_bash_denies,
        }
    }
}

/// Whether `other` is loaded wherever `rule` is. A project's file goes to other people, and the
/// user's file to other projects.
pub(crate) fn goes_with(other: &Rule, rule: &Rule) -> bool {
    let is_local = rule.layer() == Some(Layer::Local) && !rule.is_shared;
    other.source == rule.source
        || is_local && other.layer() == Some(Layer::User)
        // A session in a subfolder reads the repository's local file, but not its project file.
        // It must not lose a protection.
        || is_local && other.layer() == Some(Layer::Project) && rule.list == Verdict::Allow
}

/// The start of each word of a rule, up to its first star, behind a digit for the list.
/// One word is empty, for a rule such as `*` that has no other.
fn words(list: Verdict, form: &Form) -> Vec<String> {
    let rest = match &form.matcher {
        Matcher::Tool => "",
        Matcher::Command(pattern) => pattern.stem().words,
        Matcher::Domain(text) | Matcher::Name(text) | Matcher::NamePrefix(text) => text,
        Matcher::Path(_, path) => path.as_written(),
        Matcher::Parameter => form.specifier.as_deref().unwrap_or(""),
    };
    let text = format!("{} {rest} ", tool_glob(&form.tool)).to_lowercase();
    let word = |word: &str| {
        let start = word.chars().take_while(|c| *c != '*').take(LONGEST_WORD);
        [char::from(b'0' + list as u8)].into_iter().chain(start).collect()
    };
    text.split(|c: char| !c.is_alphanumeric() && c != '*').map(word).collect()
}
