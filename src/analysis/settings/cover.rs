//! Which rules include which, and when the narrower one can go without changing any verdict.

use std::collections::HashMap;
use std::sync::Arc;

use super::example::{self, tool_glob};
use super::only_rule;
use crate::claude_code::shell::Line;
use crate::claude_code::{
    Client, CommandPattern, Form, Layer, Matcher, Mode, PathPattern, Root, Rule, Source,
};
use crate::glob;
use crate::order::OrderBy;
use crate::verdict::Verdict;

/// Stands for a narrower pattern's star, so that only a star of the broader one matches it.
const ANYTHING: &str = "\u{2}";
/// Broader rules, or names in a path, looked at for one rule, so that an odd file stays quick.
const MOST_TRIED: usize = 8;

/// A client's working rules, by the literal text that all their matches start with.
pub struct Covers {
    mode: Mode,
    by_start: HashMap<String, Vec<Arc<Rule>>>,
    /// The lengths of those texts, so that a look-up tries no others.
    lengths: Vec<usize>,
    /// Order matters among these lists' path rules, so none is taken to include another.
    negating: Vec<Verdict>,
    exact_asks: Vec<String>,
    has_bash_denies: bool,
}

impl Covers {
    pub fn new(client: &Client) -> Self {
        let mut covers = Self {
            mode: client.mode(),
            by_start: HashMap::new(),
            lengths: Vec::new(),
            negating: Vec::new(),
            exact_asks: Vec::new(),
            has_bash_denies: false,
        };
        for rule in client.rules() {
            let Some(form) = rule.active() else { continue };
            match (&form.matcher, rule.list) {
                (Matcher::Path(_, path), list) if path.negated => covers.negating.push(list),
                (Matcher::Command(_), Verdict::Deny) => covers.has_bash_denies = true,
                (
                    Matcher::Command(CommandPattern::Exact(text) | CommandPattern::Prefix(text)),
                    Verdict::Ask,
                ) => {
                    covers.exact_asks.push(text.replace(['"', '\'', '\\'], ""));
                }
                _ => {}
            }
            let key = key(form);
            let start = key.split(['*', '?', '[', '\\', '\u{1}']).next().unwrap_or("");
            let start = start.trim_end_matches([' ', '/']);
            covers.lengths.push(start.len());
            covers.by_start.entry(start.to_owned()).or_default().push(rule.clone());
        }
        covers.lengths.order_by(|length| *length);
        covers.lengths.dedup();
        covers
    }

    /// The working rules of a list that match every call that this form does, broadest first.
    pub fn including<'a>(
        &'a self,
        list: Verdict,
        form: &'a Form,
        source: Source,
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        let mut keys = vec![key(form)];
        if let Matcher::Path(_, path) = &form.matcher {
            keys.extend(
                path.glob
                    .rsplit('/')
                    .take(MOST_TRIED)
                    .map(|name| format!("{} {}", form.tool, name.to_lowercase())),
            );
        }
        let ordered = matches!(form.matcher, Matcher::Path(..)) && self.negating.contains(&list);
        let mut buckets: Vec<&Vec<Arc<Rule>>> = Vec::new();
        for key in keys.iter().filter(|_| !ordered) {
            let starts = self.lengths.iter().take_while(|&&length| length <= key.len());
            buckets.extend(starts.filter_map(|&length| self.by_start.get(key.get(..length)?)));
        }
        buckets.into_iter().flatten().filter(move |broad| {
            broad.list == list
                && broad.active().is_some_and(|wide| includes(wide, broad.source, form, source))
        })
    }

    /// Another rule of its list that includes it, in a file that goes wherever its own does.
    /// Of two that include each other, the first stays.
    pub fn broader<'a>(&'a self, rule: &'a Rule) -> Option<&'a Arc<Rule>> {
        let form = rule.active()?;
        let stays = |broad: &&Arc<Rule>| {
            let same_file = broad.source == rule.source;
            let mutual =
                broad.active().is_some_and(|wide| includes(form, rule.source, wide, broad.source));
            let shared = rule.layer() == Some(Layer::Local) && broad.layer() > Some(Layer::Local);
            shared || (same_file && (!mutual || broad.id < rule.id))
        };
        let mut found =
            self.including(rule.list, form, rule.source).filter(stays).take(MOST_TRIED).peekable();
        let first = found.peek().copied();
        found.find(|broad| self.adds_nothing(rule, broad)).or(first)
    }

    /// A deny or ask rule that includes an allow rule.
    pub fn overruling<'a>(&'a self, rule: &'a Rule) -> Option<&'a Arc<Rule>> {
        let form = rule.active().filter(|_| rule.list == Verdict::Allow)?;
        [Verdict::Deny, Verdict::Ask]
            .into_iter()
            .find_map(|list| self.including(list, form, rule.source).next())
    }

    /// Whether `narrow`, which `broad` includes, adds nothing to it in any call.
    /// Where that cannot be shown, the answer is no.
    pub fn adds_nothing(&self, narrow: &Rule, broad: &Rule) -> bool {
        let (Ok(form), Ok(wide)) = (&narrow.form, &broad.form) else { return false };
        let same_list = narrow.list == broad.list;
        if same_list && form == wide {
            return true;
        }
        // `auto` mode sets broad allow rules aside, and keeps narrow ones.
        if self.mode == Mode::Auto && broad.list == Verdict::Allow {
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
                    let ruling =
                        example::decide(&only_rule(broad.list, &broad.text), &example::bash(text));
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
                is_one_command(text) && !self.exact_asks.iter().any(|ask| ask.contains(&program))
            }
            (Verdict::Ask, _) => is_one_command(text) && !self.has_bash_denies,
        }
    }
}

fn is_one_command(text: &str) -> bool {
    let line = Line::parse(text);
    line.opaque.is_none()
        && matches!(line.commands.as_slice(), [only] if only.text == text && only.redirections.is_empty())
}

/// The text whose literal start files a rule. A narrower rule's text has the same start.
fn key(form: &Form) -> String {
    let rest = match &form.matcher {
        Matcher::Tool => return tool_glob(&form.tool),
        Matcher::Command(
            CommandPattern::Exact(text)
            | CommandPattern::Prefix(text)
            | CommandPattern::Wildcard(text),
        ) => text.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "),
        Matcher::Path(_, path) => path.glob.trim_start_matches("**/").to_lowercase(),
        Matcher::Domain(text) | Matcher::Name(text) | Matcher::NamePrefix(text) => text.clone(),
        Matcher::Parameter => form.specifier.clone().unwrap_or_default(),
    };
    format!("{} {rest}", form.tool)
}

/// Whether every call that `narrow` describes is one that `broad` describes.
fn includes(broad: &Form, broad_source: Source, narrow: &Form, source: Source) -> bool {
    if broad.matcher == Matcher::Tool {
        // An allow of `Read(*)` stops at the working directories, so it is narrower than `Read`.
        let confined =
            broad.specifier.is_some() && matches!(broad.tool.as_str(), "Read" | "Edit" | "Write");
        let name = tool_glob(&narrow.tool).replace('*', ANYTHING);
        return broad == narrow || (!confined && glob::matches(&tool_glob(&broad.tool), &name));
    }
    broad.tool == narrow.tool
        && match (&broad.matcher, &narrow.matcher) {
            (Matcher::Command(outer), Matcher::Command(inner)) => includes_command(outer, inner),
            (Matcher::Path(_, outer), Matcher::Path(_, inner)) => {
                let same_root = outer.root == inner.root
                    && (outer.root != Root::Settings || broad_source == source);
                same_root && includes_path(outer, inner)
            }
            (Matcher::Domain(outer), Matcher::Domain(inner)) => {
                let below =
                    outer.strip_prefix('*').filter(|rest| rest.is_empty() || rest.starts_with('.'));
                outer == inner || below.is_some_and(|parent| inner.ends_with(parent))
            }
            (Matcher::NamePrefix(outer), Matcher::Name(inner) | Matcher::NamePrefix(inner)) => {
                inner.starts_with(outer.as_str()) && narrow.parameter.is_none()
            }
            _ => broad == narrow,
        }
}

fn includes_command(outer: &CommandPattern, inner: &CommandPattern) -> bool {
    let texts = match inner {
        _ if outer == inner => return true,
        CommandPattern::Exact(text) => vec![text.clone()],
        CommandPattern::Prefix(text) => vec![text.clone(), format!("{text} {ANYTHING}")],
        CommandPattern::Wildcard(text) => {
            let bare =
                text.strip_suffix(" *").filter(|bare| !bare.contains('*')).map(str::to_owned);
            bare.into_iter().chain([text.replace('*', ANYTHING).replace('\u{1}', "*")]).collect()
        }
    };
    texts.iter().all(|text| outer.matches(text))
}

fn includes_path(outer: &PathPattern, inner: &PathPattern) -> bool {
    let (wide, narrow) = (outer.glob.to_lowercase(), inner.glob.to_lowercase());
    let is_plain = |glob: &str| !glob.contains(['?', '[', '\\', '#', ' ']) && !glob.ends_with('/');
    if outer == inner {
        return true;
    }
    if !is_plain(&wide) || narrow.contains(['?', '[', '\\']) || narrow.is_empty() {
        return false;
    }
    let folder = wide.strip_suffix("/**").unwrap_or(&wide);
    let name = folder.strip_prefix("**/").or(outer.floats.then_some(folder));
    match name.filter(|name| !name.contains('/')) {
        _ if wide == "**" => !narrow.starts_with('/'),
        Some(name) => narrow
            .split('/')
            .any(|own| !matches!(own, "" | "**") && glob::matches(name, own.trim_end())),
        None => {
            let below = narrow.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
            below && !inner.floats && !folder.is_empty() && !folder.ends_with("**")
        }
    }
}
