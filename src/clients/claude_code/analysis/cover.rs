//! Which rules include which, and when the narrower one can go without changing any verdict.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::example::tool_glob;
use super::inclusion::includes;
use super::only_rule;
use crate::base::{Call, Layer, OrderBy, Verdict};
use crate::clients::claude_code::line::Line;
use crate::clients::claude_code::{ClaudeCode, CommandPattern, FileAccess, Form, Matcher, Rule};

/// Bounds that keep an odd file quick. Past one, a broader rule may go unnoticed.
const MOST_UNDER_A_WORD: usize = 100;
const MOST_TRIED: usize = 8;
const LONGEST_WORD: usize = 24;

/// A client's working rules, arranged so that those that include a rule are found without a scan.
pub(crate) struct Covers {
    /// Each rule is under the rarest of its [`words`]. Whatever it includes has a word that starts so.
    by_word: HashMap<String, Vec<Arc<Rule>>>,
    /// Order matters among these lists' path rules, so none is taken to include another.
    negating: Vec<Verdict>,
    exact_asks: String,
    has_bash_denies: bool,
    /// The lines whose exact allow rules do not work, because another rule comes first.
    pub blocked_lines: BTreeSet<String>,
    /// The commands that those other rules name.
    in_the_way: HashSet<String>,
}

impl Covers {
    pub(crate) fn new(client: &ClaudeCode) -> Self {
        let mut covers = Self {
            by_word: HashMap::new(),
            negating: Vec::new(),
            exact_asks: String::new(),
            has_bash_denies: false,
            blocked_lines: BTreeSet::new(),
            in_the_way: HashSet::new(),
        };
        let (mut seen, mut filed) = (HashSet::new(), Vec::new());
        let mut uses: HashMap<String, usize> = HashMap::new();
        for rule in client.rules() {
            let Some(form) = rule.active() else { continue };
            match (&form.matcher, rule.list) {
                (Matcher::Path(_, path), list) if path.negated => covers.negating.push(list),
                (Matcher::Command(_), Verdict::Deny) => covers.has_bash_denies = true,
                (
                    Matcher::Command(CommandPattern::Exact(text) | CommandPattern::Prefix(text)),
                    Verdict::Ask,
                ) => covers.exact_asks += &(text.replace(['"', '\'', '\\'], "") + "\n"),
                (Matcher::Command(CommandPattern::Exact(line)), Verdict::Allow) => {
                    let spellings = client.spellings_in_the_way(line);
                    if !spellings.is_empty() {
                        covers.blocked_lines.insert(line.clone());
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
        if let Matcher::Command(CommandPattern::Exact(text) | CommandPattern::Prefix(text)) =
            &form.matcher
            && narrow.list == Verdict::Allow
            && self.in_the_way.contains(text)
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
        let (CommandPattern::Exact(text)
        | CommandPattern::Prefix(text)
        | CommandPattern::Wildcard(text)) = inner;
        let wildcard = matches!(inner, CommandPattern::Wildcard(_));
        match (narrow.list, broad.list) {
            (Verdict::Allow, Verdict::Allow) => {
                let stops_at_dots =
                    matches!(outer, CommandPattern::Wildcard(text) if text.contains("/*"));
                // A rule for the entire line also approves what no pattern can, such as `find -delete`.
                let approved = || {
                    let ruling = only_rule(broad.list, &broad.text).trace_call(&Call::bash(text));
                    is_one_command(text) && ruling.cause.rule().is_some()
                };
                !stops_at_dots && (wildcard || approved())
            }
            // Allow rules see some spellings that the others do not, so only plain starts count.
            (Verdict::Allow, _) => {
                inner.program().is_some_and(|name| name.chars().all(char::is_alphanumeric))
                    && is_one_command(text)
            }
            // A rule with a pipe is also tried on the whole line.
            _ if wildcard => !text.contains('|'),
            // An exact ask beats a pattern deny, and loses to an exact one.
            (Verdict::Deny, _) => {
                let program = inner.program().unwrap_or("").replace(['"', '\'', '\\'], "");
                is_one_command(text) && !self.exact_asks.contains(&program)
            }
            (Verdict::Ask, _) => is_one_command(text) && !self.has_bash_denies,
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

fn is_one_command(text: &str) -> bool {
    let line = Line::parse(text);
    line.opaque.is_none()
        && matches!(line.commands.as_slice(), [only] if only.text == text && only.redirections.is_empty())
}

/// The start of each word of a rule, up to its first star, behind a digit for the list.
/// One word is empty, for a rule such as `*` that has no other.
fn words(list: Verdict, form: &Form) -> Vec<String> {
    let rest = match &form.matcher {
        Matcher::Tool => "",
        Matcher::Command(
            CommandPattern::Exact(text)
            | CommandPattern::Prefix(text)
            | CommandPattern::Wildcard(text),
        )
        | Matcher::Domain(text)
        | Matcher::Name(text)
        | Matcher::NamePrefix(text) => text,
        Matcher::Path(_, path) => &path.glob,
        Matcher::Parameter => form.specifier.as_deref().unwrap_or(""),
    };
    let text = format!("{} {rest} ", tool_glob(&form.tool)).to_lowercase();
    let word = |word: &str| {
        let start = word.chars().take_while(|c| *c != '*').take(LONGEST_WORD);
        [char::from(b'0' + list as u8)].into_iter().chain(start).collect()
    };
    text.split(|c: char| !c.is_alphanumeric() && c != '*').map(word).collect()
}
