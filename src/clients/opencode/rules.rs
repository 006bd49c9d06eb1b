//! opencode's rules, their patterns, and a list of them in which the last match wins.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::base::automaton::{Automaton, Chars};
use crate::base::{Sentence, Sieve, Verdict, glob, sentence};
use crate::clients::RuleRef;
use crate::clients::common::place_of;
use crate::commands::Wildcard;

pub(super) const SHELL: &str = "shell";
pub(super) const OUTSIDE: &str = "external_directory";
/// The actions of the calls that are modelled, apart from those of MCP tools.
pub(super) const ACTIONS: [&str; 5] = [SHELL, "read", "edit", "webfetch", OUTSIDE];

/// Text in which `*` is any run of characters and `?` is one. A final ` *` also matches nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern(String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// A name and an effect, as in `"bash": "ask"` or in `tools`.
    Name,
    /// A resource and an effect in the map under a name.
    Resource,
    /// An object in `permissions`.
    Native,
    /// An object in `policies`.
    Policy,
    BuiltIn,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub listed: RuleRef,
    pub action: Pattern,
    pub resource: Pattern,
    pub notation: Notation,
    /// The agent that the rule is for. `None` for every agent.
    pub agent: Option<String>,
    /// Where the object or list that holds the rule starts.
    pub block: usize,
    /// The rule's text depends on a variable or a file that Toolgate does not have.
    pub is_guessed: bool,
}

/// On both sides of a match, a backslash counts as a slash.
pub(super) fn with_slashes(text: &str) -> String {
    text.replace('\\', "/")
}

impl Pattern {
    pub(super) fn new(text: &str) -> Self {
        Self(with_slashes(text))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    fn alternatives(&self) -> impl Iterator<Item = &str> {
        self.0.strip_suffix(" *").into_iter().chain([self.as_str()])
    }

    /// The text that every match starts with.
    pub(super) fn head(&self) -> &str {
        let head = self.0.split(['*', '?']).next().unwrap_or("");
        head.strip_suffix(' ').unwrap_or(head)
    }

    /// Texts that every match contains.
    fn required_pieces(&self) -> Vec<&str> {
        self.0.split(['*', '?']).map(str::trim).collect()
    }

    pub(super) fn is_literal(&self) -> bool {
        !self.0.contains(['*', '?'])
    }

    pub(super) fn is_everything(&self) -> bool {
        !self.0.is_empty() && self.0.bytes().all(|it| it == b'*')
    }

    /// `text` must have no backslashes.
    pub(super) fn matches(&self, text: &str) -> bool {
        self.alternatives().any(|it| {
            if it.contains('?') { matches_units(it, text) } else { glob::matches(it, text) }
        })
    }

    /// Whether this pattern is known to match all that `inner` matches.
    pub(super) fn includes(&self, inner: &Self) -> bool {
        self == inner
            || !self.0.contains('?') && inner.alternatives().all(|inner| self.matches(inner))
    }

    /// Returns false if the two plainly have no match in common.
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        self.head().starts_with(other.head()) || other.head().starts_with(self.head())
    }

    /// A pattern that matches all that this one does, and more if this one has a `?`.
    pub(super) fn wildcard(&self) -> Wildcard {
        Wildcard::with_optional_arguments(&self.0.replace('?', "*"))
    }

    pub(super) fn automaton(&self) -> Automaton {
        let mut automaton = Automaton::default();
        for text in self.alternatives() {
            let start = automaton.start();
            let end = text.chars().fold(start, |state, c| match c {
                '*' => automaton.repeat(state, Chars::ANY),
                '?' => automaton.then(state, Chars::ANY, 0),
                _ => automaton.then(state, Chars::One(c), 0),
            });
            automaton.accept(end);
        }
        automaton
    }
}

/// Matches as JavaScript does, where `?` is one UTF-16 unit.
fn matches_units(pattern: &str, text: &str) -> bool {
    let text = Vec::from_iter(text.encode_utf16());
    let fits = |piece: &[u16], own: &[u16]| {
        piece.len() == own.len()
            && piece.iter().zip(own).all(|(a, b)| a == b || *a == u16::from(b'?'))
    };
    let pieces = Vec::from_iter(pattern.split('*').map(|it| Vec::from_iter(it.encode_utf16())));
    let [first, middle @ .., last] = pieces.as_slice() else {
        return pieces.iter().all(|it| fits(it, &text));
    };
    let between =
        text.split_at_checked(first.len()).filter(|it| fits(first, it.0)).and_then(|(_, rest)| {
            rest.split_at_checked(rest.len().checked_sub(last.len())?).filter(|it| fits(last, it.1))
        });
    let after = |rest: &[u16], piece: &[u16]| {
        Some(rest.windows(piece.len()).position(|own| fits(piece, own))? + piece.len())
    };
    between.is_some_and(|(rest, _)| {
        middle
            .iter()
            .filter(|it| !it.is_empty())
            .try_fold(rest, |rest, piece| rest.get(after(rest, piece)?..))
            .is_some()
    })
}

impl Rule {
    pub(super) fn effect(&self) -> Verdict {
        self.listed.list
    }

    /// The rule with its place, such as "the deny rule `bash: rm *` (`opencode.json`, line 4)".
    pub(super) fn describe(&self) -> Sentence {
        let effect = self.effect();
        let agent =
            self.agent.as_ref().map(|name| sentence!(" of the agent {}", name)).unwrap_or_default();
        match self.notation {
            Notation::BuiltIn => {
                sentence!("the built-in {effect} rule {}{}", self.listed.text, agent)
            }
            Notation::Policy => {
                sentence!("the {effect} policy {} ({})", self.listed.text, place_of(&self.listed))
            }
            _ => sentence!(
                "the {effect} rule {}{} ({})",
                self.listed.text,
                agent,
                place_of(&self.listed)
            ),
        }
    }

    /// The rule as analyses name it. A built-in rule is in no file and has no id.
    pub(super) fn written(&self) -> Option<&RuleRef> {
        (self.notation != Notation::BuiltIn).then_some(&self.listed)
    }
}

/// The places of rules by the text that their resource starts with.
#[derive(Default)]
struct Heads {
    places: HashMap<String, Sieve<usize>>,
    lengths: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct RuleList {
    pub rules: Vec<Arc<Rule>>,
    /// By the action. The rules whose action has a wildcard are under `*`.
    index: HashMap<String, Heads>,
    /// The place of each action pattern's last rule.
    last: HashMap<Pattern, usize>,
}

impl FromIterator<Arc<Rule>> for RuleList {
    fn from_iter<I: IntoIterator<Item = Arc<Rule>>>(rules: I) -> Self {
        let mut list = Self::default();
        for (place, rule) in rules.into_iter().enumerate() {
            let key = if rule.action.is_literal() { rule.action.as_str() } else { "*" };
            let heads = list.index.entry(key.to_owned()).or_default();
            heads.lengths.insert(rule.resource.head().len());
            heads.places.entry(rule.resource.head().to_owned()).or_default().push(place);
            list.last.insert(rule.action.clone(), place);
            list.rules.push(rule);
        }
        list
    }
}

impl RuleList {
    /// The last rule that `fits`, among those that could match this action and resource.
    pub(super) fn last_where(
        &self,
        action: &str,
        resource: &str,
        fits: &dyn Fn(&Rule) -> bool,
    ) -> Option<(usize, &Arc<Rule>)> {
        let heads = [action, "*"].into_iter().filter_map(|key| self.index.get(key));
        let groups = heads.flat_map(|it| {
            it.lengths
                .range(..=resource.len())
                .filter_map(|length| it.places.get(resource.get(..*length)?))
        });
        let last_of = |places: &Sieve<usize>| {
            places
                .candidates(resource, &|at| {
                    self.rules.get(*at).map(|it| it.resource.required_pieces()).unwrap_or_default()
                })
                .rev()
                .find_map(|at| Some((*at, self.rules.get(*at).filter(|it| fits(it))?)))
        };
        groups.filter_map(last_of).max_by_key(|it| it.0)
    }

    pub(super) fn deciding(&self, action: &str, resource: &str) -> Option<(usize, &Arc<Rule>)> {
        self.last_where(action, resource, &|rule| {
            rule.action.matches(action) && rule.resource.matches(resource)
        })
    }

    /// The rule that hides the tool of this action from the model, if one does.
    pub(super) fn hiding(&self, action: &str) -> Option<&Arc<Rule>> {
        let wild =
            self.index.get("*").into_iter().flat_map(|it| it.places.values().flat_map(Sieve::all));
        let wild =
            wild.filter(|at| self.rules.get(**at).is_some_and(|it| it.action.matches(action)));
        let last = self.rules.get(*wild.chain(self.last.get(&Pattern::new(action))).max()?)?;
        (last.effect() == Verdict::Deny && last.resource.as_str() == "*").then_some(last)
    }

    /// The last rule that matches all that this one does, for the action. It may be the rule itself.
    pub(super) fn covering(&self, action: &Pattern, rule: &Rule) -> Option<&Arc<Rule>> {
        let covers =
            |other: &Rule| other.action.includes(action) && other.resource.includes(&rule.resource);
        Some(self.last_where(action.as_str(), rule.resource.as_str(), &covers)?.1)
    }

    pub(super) fn for_action<'a>(
        &'a self,
        action: &'a str,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Arc<Rule>)> {
        self.rules.iter().enumerate().filter(move |it| it.1.action.matches(action))
    }
}
