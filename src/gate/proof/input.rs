//! Builds a JSON input for which the given literals are true, or proves that there is none.
//!
//! Each place in the input holds an object, a list, a leaf value or nothing. A constraint is
//! unevaluable if its path needs another shape, such as a list where there is an object. The keys
//! of an object are solved separately, unless they differ only in letter case. List items are also
//! independent, so each literal that needs only some item to pass gets an item of its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::guide::SchemaGuide;
use super::outcomes::{Outcomes, ValueTest};
use super::query::Literal;
use super::text::TextFinder;
use super::value::ValueChooser;
use super::{Aim, Answer};
use crate::base::Work;
use crate::base::text::fold_case;
use crate::gate::policy::constraint::{Operator, PathStep};

/// The value built for one place. `Found(None)` means that the value is absent.
pub(super) type Built = Answer<Option<Value>>;

/// A place, and the tests that its value must pass.
type ChoiceKey = (Vec<PathStep>, Vec<(*const Operator, Outcomes)>);

/// Builds the inputs for one query. Its cache identifies operators by address, so it must not be
/// reused for another query.
pub(super) struct InputBuilder<'s> {
    pub work: &'s Work,
    chooser: ValueChooser<'s>,
    chosen: RefCell<HashMap<ChoiceKey, Built>>,
}

impl<'s> InputBuilder<'s> {
    pub(super) fn new(
        guide: &'s SchemaGuide<'s>,
        texts: &'s TextFinder<'s>,
        work: &'s Work,
        aim: Aim,
    ) -> Self {
        Self { work, chooser: ValueChooser { guide, texts, work, aim }, chosen: RefCell::default() }
    }

    pub(super) fn input(&self, literals: &[Literal<'_>]) -> Answer<Value> {
        let contradict = || {
            self.work.charge(literals.len() * literals.len() / 8);
            literals.iter().any(|literal| literals.contains(&literal.opposite()))
        };
        match self.object(&[], literals) {
            Answer::Unknown if contradict() => Answer::Impossible,
            built => built.map(Option::unwrap_or_default),
        }
    }

    pub(super) fn accepts(&self, input: &Value) -> bool {
        self.chooser.aim == Aim::Any || self.chooser.guide.accepts(input, self.work)
    }

    /// Builds the value at `place`, trying an object, then a list, then a leaf. The path of every
    /// literal must start with `place`.
    fn build(&self, place: &[PathStep], literals: &[Literal<'_>]) -> Built {
        self.work.charge(4 + literals.len());
        let (mut here, mut keyed, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        for literal in literals {
            match literal.constraint.arg.steps().get(place.len()) {
                None => here.push(*literal),
                Some(PathStep::Key(_)) => keyed.push(*literal),
                Some(PathStep::Each) => listed.push(*literal),
            }
        }
        let all_accept_unevaluable =
            |group: &[Literal<'_>]| group.iter().all(|it| it.test().accepts_unevaluable());
        let (may_skip_here, may_skip_keyed, may_skip_listed) = (
            all_accept_unevaluable(&here),
            all_accept_unevaluable(&keyed),
            all_accept_unevaluable(&listed),
        );
        let guide = self.chooser.guide;
        let suits = |step| self.chooser.aim == Aim::Any || guide.may_descend(place, step);
        let mut built = Answer::Impossible;
        if !keyed.is_empty()
            && may_skip_here
            && may_skip_listed
            && suits(PathStep::Key(String::new()))
        {
            built = self.object(place, &keyed);
        }
        if !listed.is_empty() && may_skip_here && may_skip_keyed && suits(PathStep::Each) {
            built = built.or(|| self.list(place, &listed));
        }
        if may_skip_keyed && may_skip_listed {
            built = built.or(|| match self.leaf(place, &here) {
                // The leaf is the schema's sample object or list. Literals with longer paths could
                // be evaluated on that sample, but must be unevaluable here, so omit the value.
                Answer::Found(Some(Value::Object(_))) if !keyed.is_empty() => Answer::Found(None),
                Answer::Found(Some(Value::Array(_))) if !listed.is_empty() => Answer::Found(None),
                leaf => leaf,
            });
        }
        built
    }

    fn object(&self, place: &[PathStep], literals: &[Literal<'_>]) -> Built {
        let mut object = self.chooser.guide.object_at(place);
        self.work.charge(4 * (1 + object.len() + literals.len()));
        let mut by_key: BTreeMap<&str, Vec<Literal<'_>>> = BTreeMap::new();
        for literal in literals {
            if let Some(PathStep::Key(key)) = literal.constraint.arg.steps().get(place.len()) {
                by_key.entry(key).or_default().push(*literal);
            }
        }
        let mut by_folded_key: BTreeMap<String, Vec<(String, Vec<Literal<'_>>)>> = BTreeMap::new();
        for (key, literals) in by_key {
            by_folded_key.entry(fold_case(key).collect()).or_default().push((key.into(), literals));
        }
        // The schema's own spelling is tried first.
        for key in object.keys() {
            let Some(spellings) = by_folded_key.get_mut(&fold_case(key).collect::<String>()) else {
                continue;
            };
            let known = spellings.iter().position(|(spelling, _)| spelling == key);
            let literals = known.map(|known| spellings.remove(known).1).unwrap_or_default();
            spellings.insert(0, (key.clone(), literals));
        }
        let mut is_sure = true;
        for spellings in by_folded_key.values() {
            match self.choose_spelling(place, spellings) {
                Answer::Found((key, value)) => {
                    for (spelling, _) in
                        spellings.iter().filter(|(spelling, _)| spelling != key || value.is_none())
                    {
                        object.shift_remove(spelling);
                    }
                    object.extend(value.map(|value| (key.to_owned(), value)));
                }
                Answer::Impossible => return Answer::Impossible,
                Answer::Unknown => is_sure = false,
            }
        }
        if is_sure { Answer::Found(Some(object.into())) } else { Answer::Unknown }
    }

    /// Chooses one key among spellings that differ only in case, and builds its value. An input
    /// with two spellings need not be tried: constraints on both would be unevaluable, just as if
    /// both were absent.
    fn choose_spelling<'t>(
        &self,
        place: &[PathStep],
        spellings: &'t [(String, Vec<Literal<'_>>)],
    ) -> Answer<(&'t str, Option<Value>)> {
        spellings.iter().fold(Answer::Impossible, |built, (key, literals)| {
            let mut others =
                spellings.iter().filter(|(other, _)| other != key).flat_map(|it| &it.1);
            if !others.all(|literal| literal.test().accepts_unevaluable()) {
                return built;
            }
            let inner = [place, &[PathStep::Key(key.clone())]].concat();
            built.or(|| self.build(&inner, literals).map(|value| (key.as_str(), value)))
        })
    }

    fn list(&self, place: &[PathStep], literals: &[Literal<'_>]) -> Built {
        let inner = [place, &[PathStep::Each]].concat();
        let (every, some): (Vec<_>, Vec<_>) =
            literals.iter().copied().partition(|literal| literal.needs_every_value());
        let needs = some.iter().map(Some).chain(some.is_empty().then_some(None));
        let (mut items, mut is_sure) = (Vec::new(), true);
        for own in needs {
            let for_item: Vec<_> = every.iter().chain(own).copied().collect();
            match self.build(&inner, &for_item).map(Option::unwrap_or_default) {
                Answer::Found(item) if items.contains(&item) => {}
                Answer::Found(item) => items.push(item),
                Answer::Impossible => return Answer::Impossible,
                Answer::Unknown => is_sure = false,
            }
        }
        // An empty list is unevaluable just as `[null]` is, and makes a more natural example.
        if items == [Value::Null] {
            items.clear();
        }
        if is_sure { Answer::Found(Some(items.into())) } else { Answer::Unknown }
    }

    fn leaf(&self, place: &[PathStep], literals: &[Literal<'_>]) -> Built {
        // The latest assumption goes first. It is the most likely to reject a candidate, and its
        // operand is the most likely to suggest a good one.
        let tests: Vec<ValueTest<'_>> =
            literals.iter().rev().map(|literal| literal.test()).collect();
        let asked = tests.iter().map(|test| (std::ptr::from_ref(test.operator), test.wanted));
        let mut chosen = self.chosen.borrow_mut();
        let choose = || self.chooser.choose(place, &tests);
        chosen.entry((place.to_vec(), asked.collect())).or_insert_with(choose).clone()
    }
}
