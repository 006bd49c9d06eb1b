//! Finds the rules that include another rule, and decides when the narrower rule can be removed
//! without changing any verdict.

mod inclusion;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use inclusion::includes;

use super::decide::precedence::{Tier, ask_beating_deny};
use super::queries::client_with_only;
use super::rules::rule::tool_glob;
use super::{ClaudeCode, CommandPattern, FileAccess, Form, Matcher, Rule};
use crate::base::{Call, Layer, OrderBy, Verdict};

/// A broader rule, and whether it makes the narrower one needless.
type Broader = (Arc<Rule>, bool);

// These limits keep unusual files fast. Past them, a broader rule may go unnoticed.
const MOST_UNDER_A_WORD: usize = 100;
const MOST_TRIED: usize = 8;
const LONGEST_WORD: usize = 24;

/// A client's active rules, indexed to find the rules that include a given rule without a scan.
#[derive(Debug, Default)]
pub(crate) struct CoverageIndex {
    /// Each rule is indexed by the rarest of its [`words`]. A rule can include another only if that
    /// word is a prefix of one of the other rule's words.
    by_word: HashMap<String, Vec<Arc<Rule>>>,
    /// The lists that have a `!p` rule. Order matters there, so no path rule includes another.
    negating: Vec<Verdict>,
    /// The commands for which an ask rule beats a deny pattern, one per line, without quotes or
    /// backslashes.
    exact_asks: String,
    has_bash_denies: bool,
    /// For each rule id, what covers the rule.
    broader: Vec<OnceLock<Option<Broader>>>,
    /// The lines whose exact allow rules do not work, because another rule is tried first.
    pub blocked_lines: BTreeSet<String>,
    /// The commands named by the rules that block the `blocked_lines`.
    blocking_commands: HashSet<String>,
}

impl CoverageIndex {
    pub(crate) fn new(client: &ClaudeCode) -> Self {
        let mut coverage =
            Self { broader: vec![OnceLock::new(); client.rules().len()], ..Self::default() };
        let (mut seen, mut filed) = (HashSet::new(), Vec::new());
        let mut uses: HashMap<String, usize> = HashMap::new();
        for rule in client.rules() {
            let Some(form) = rule.active() else { continue };
            match (&form.matcher, rule.list) {
                (Matcher::Path(_, path), list) if path.negated => coverage.negating.push(list),
                (Matcher::Command(_), Verdict::Deny) => coverage.has_bash_denies = true,
                (Matcher::Command(pattern), Verdict::Ask)
                    if let Some(text) = ask_beating_deny(pattern) =>
                {
                    coverage.exact_asks += &(text.replace(['"', '\'', '\\'], "") + "\n");
                }
                (Matcher::Command(pattern), Verdict::Allow)
                    if let Some(line) = pattern.as_exact() =>
                {
                    let spellings = client.blocking_spellings(line);
                    if !spellings.is_empty() {
                        coverage.blocked_lines.insert(line.to_owned());
                        coverage.blocking_commands.extend(spellings);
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
        coverage.negating.dedup();
        // Short rules tend to be broad, so they are kept when a word has too many rules.
        filed.order_by(|(rule, _)| rule.text.len());
        for (rule, own) in filed {
            let rarest =
                own.into_iter().min_by_key(|word| (word.len() == 1, uses.get(word).copied()));
            let rules = coverage.by_word.entry(rarest.unwrap_or_default()).or_default();
            rules.extend((rules.len() < MOST_UNDER_A_WORD).then(|| rule.clone()));
        }
        coverage
    }

    /// Returns the active rules of `list` that include `form`, the shortest first. `form` is read
    /// as if it were in the list and file of `rule`.
    pub(super) fn including(&self, list: Verdict, form: &Form, rule: &Rule) -> Vec<&Arc<Rule>> {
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

    /// Returns another rule of the same list that includes `rule` and is loaded wherever `rule` is.
    /// If two rules of one file include each other, the earlier counts as the broader.
    /// `rule` must be one of the client's own.
    pub(super) fn broader(&self, rule: &Rule) -> Option<&Arc<Rule>> {
        self.known_broader(rule).map(|(broad, _)| broad)
    }

    /// Returns true if another rule makes this one needless.
    pub(super) fn is_needless(&self, rule: &Rule) -> bool {
        self.known_broader(rule).is_some_and(|(_, adds_nothing)| *adds_nothing)
    }

    fn known_broader(&self, rule: &Rule) -> Option<&Broader> {
        self.broader.get(rule.id)?.get_or_init(|| self.find_broader(rule)).as_ref()
    }

    fn find_broader(&self, rule: &Rule) -> Option<Broader> {
        let form = rule.active()?;
        let stays = |broad: &&Arc<Rule>| {
            let mutual = broad.active().is_some_and(|wide| includes(form, rule, wide, broad));
            is_loaded_wherever(broad, rule)
                && (broad.source != rule.source || !mutual || broad.id < rule.id)
        };
        let mut found = self
            .including(rule.list, form, rule)
            .into_iter()
            .filter(stays)
            .take(MOST_TRIED)
            .peekable();
        let first = found.peek().copied();
        let sufficient = found.find(|broad| self.adds_nothing(rule, broad));
        Some((sufficient.or(first)?.clone(), sufficient.is_some()))
    }

    /// Returns a deny or ask rule that includes an allow rule, preferring one that is loaded
    /// wherever the allow rule is.
    pub(super) fn overruling<'a>(&'a self, rule: &'a Rule) -> Option<&'a Arc<Rule>> {
        let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
        let mut found = self.including(Verdict::Deny, form, rule);
        // A Read deny rule also refuses edits.
        if matches!(form.matcher, Matcher::Path(FileAccess::Edit, _)) {
            let read = Form { tool: "Read".to_owned(), ..form.clone() };
            found.extend(self.including(Verdict::Deny, &read, rule));
        }
        found.extend(self.including(Verdict::Ask, form, rule));
        found.into_iter().min_by_key(|winner| !is_loaded_wherever(winner, rule))
    }

    /// Returns true if removing `narrow`, which `broad` includes, changes no verdict in any mode.
    /// Returns false when in doubt.
    pub(super) fn adds_nothing(&self, narrow: &Rule, broad: &Rule) -> bool {
        let (Ok(form), Ok(wide)) = (&narrow.form, &broad.form) else { return false };
        let same_list = narrow.list == broad.list;
        if let Matcher::Command(pattern) = &form.matcher
            && narrow.list == Verdict::Allow
            && pattern.entire_command().is_some_and(|text| self.blocking_commands.contains(text))
        {
            return false;
        }
        if same_list && form == wide {
            return true;
        }
        // `auto` mode ignores allow rules that run any code, but keeps narrower ones.
        if broad.is_ignored_in_auto_mode() {
            return false;
        }
        match (&form.matcher, &wide.matcher) {
            (Matcher::Command(inner), Matcher::Command(outer)) => {
                form.tool == "Bash"
                    && (form.parameter.is_none() || form.parameter == wide.parameter)
                    && self.command_adds_nothing(narrow, inner, broad, outer)
            }
            // A bare rule covers one tool, but command and path rules also apply to Monitor, Write
            // and shell operands.
            (Matcher::Command(_) | Matcher::Path(..), Matcher::Tool) => false,
            // A path rule from another list is no substitute: an Edit allow rule also allows reads,
            // and ask rules do not apply to shell operands.
            (Matcher::Path(..), _) => same_list,
            (Matcher::Tool, _) => {
                // With extra underscores, it is unclear where an MCP server's name ends.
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
                // A rule for an entire line can approve what no pattern can, such as
                // `find -delete`. Check that `broad` approves the line by itself.
                let is_approved = |text: &str| {
                    let trace =
                        client_with_only(broad.list, &broad.text).trace_call(&Call::bash(text));
                    inner.is_one_command() && trace.cause.rule().is_some()
                };
                // An allow rule's `/*` does not match `..`, which the narrower rule may allow.
                outer.folder_before_star().is_none()
                    && inner.entire_command().is_none_or(is_approved)
            }
            // Allow rules match some spellings that deny and ask rules do not, so require a plain
            // program.
            None => {
                inner.program().is_some_and(|name| name.chars().all(char::is_alphanumeric))
                    && inner.is_one_command()
            }
            // A pattern with a pipe is also tried on the whole line.
            Some(Tier::PatternDeny | Tier::PatternAsk) => inner.last_stage().is_none(),
            // `broad` may match only as a pattern, and then an ask rule for the entire command
            // would beat it.
            Some(Tier::EntireDeny) => {
                let program = inner.program().unwrap_or("").replace(['"', '\'', '\\'], "");
                inner.is_one_command() && !self.exact_asks.contains(&program)
            }
            Some(Tier::EntireAsk) => inner.is_one_command() && !self.has_bash_denies,
        }
    }
}

/// Returns true if `broad` is known to match every call that `narrow` does, whatever their lists.
pub(super) fn includes_rule(broad: &Rule, narrow: &Rule) -> bool {
    broad
        .active()
        .zip(narrow.active())
        .is_some_and(|(wide, form)| includes(wide, broad, form, narrow))
}

/// Returns true if `other` is loaded wherever `rule` is. For example, a project's file is shared
/// with people who do not have the user's file.
pub(super) fn is_loaded_wherever(other: &Rule, rule: &Rule) -> bool {
    let is_local = rule.layer() == Some(Layer::Local) && !rule.is_shared;
    other.source == rule.source
        || is_local && other.layer() == Some(Layer::User)
        // A session in a subfolder reads the repository's local file but not its project file, so
        // only an allow rule may rely on the project file.
        || is_local && other.layer() == Some(Layer::Project) && rule.list == Verdict::Allow
}

/// Returns the index keys of a rule: each word up to its first star, after a digit for the list.
/// There is always an empty word too, since a rule such as `*` has no other.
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
