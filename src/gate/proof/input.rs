//! Building JSON of which given literals are true, or showing that there is none.
//!
//! A place in the input holds an object, a list, a plain value or nothing, and whatever expects one
//! of the others finds it unevaluable. Keys are independent unless they are twins in letter case.
//! Items are independent, so each "some value" literal can have an item of its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::goal::Literal;
use super::guide::Guide;
use super::text::Texts;
use super::value::Chooser;
use super::wanted::{Outcomes, Test};
use super::{Aim, Answer};
use crate::base::Work;
use crate::base::text::fold_case;
use crate::gate::policy::constraint::{Operator, Step};

/// What a place holds; `None` is nothing at all.
pub(crate) type Built = Answer<Option<Value>>;

type Question = (Vec<Step>, Vec<(*const Operator, Outcomes)>);

/// Serves one goal, whose operators stay where they are for as long as it lives.
pub(crate) struct Builder<'s> {
    pub work: &'s Work,
    chooser: Chooser<'s>,
    chosen: RefCell<HashMap<Question, Built>>,
}

impl<'s> Builder<'s> {
    pub(crate) fn new(
        guide: &'s Guide<'s>,
        texts: &'s Texts<'s>,
        work: &'s Work,
        aim: Aim,
    ) -> Self {
        Self { work, chooser: Chooser { guide, texts, work, aim }, chosen: RefCell::default() }
    }

    pub(crate) fn input(&self, literals: &[Literal<'_>]) -> Answer<Value> {
        let contradict = || {
            self.work.charge(literals.len() * literals.len() / 8);
            literals.iter().any(|literal| literals.contains(&literal.opposite()))
        };
        match self.object(&[], literals) {
            Answer::Unknown if contradict() => Answer::Impossible,
            built => built.map(Option::unwrap_or_default),
        }
    }

    pub(crate) fn accepts(&self, input: &Value) -> bool {
        self.chooser.aim == Aim::Any || self.chooser.guide.accepts(input, self.work)
    }

    /// Every literal's path starts with `place`.
    fn build(&self, place: &[Step], literals: &[Literal<'_>]) -> Built {
        self.work.charge(4 + literals.len());
        let (mut here, mut keyed, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        for literal in literals {
            match literal.constraint.arg.steps().get(place.len()) {
                None => here.push(*literal),
                Some(Step::Key(_)) => keyed.push(*literal),
                Some(Step::Each) => listed.push(*literal),
            }
        }
        let is_lax = |group: &[Literal<'_>]| group.iter().all(|it| it.test().takes_unreadable());
        let (lax_here, lax_keyed, lax_listed) = (is_lax(&here), is_lax(&keyed), is_lax(&listed));
        let guide = self.chooser.guide;
        let suits = |step| self.chooser.aim == Aim::Any || guide.may_lead_on(place, step);
        let mut built = Answer::Impossible;
        if !keyed.is_empty() && lax_here && lax_listed && suits(Step::Key(String::new())) {
            built = self.object(place, &keyed);
        }
        if !listed.is_empty() && lax_here && lax_keyed && suits(Step::Each) {
            built = built.or(|| self.list(place, &listed));
        }
        if lax_keyed && lax_listed {
            built = built.or(|| match self.plain(place, &here) {
                // The schema's sample, which the deeper literals would read.
                Answer::Found(Some(Value::Object(_))) if !keyed.is_empty() => Answer::Found(None),
                Answer::Found(Some(Value::Array(_))) if !listed.is_empty() => Answer::Found(None),
                plain => plain,
            });
        }
        built
    }

    fn object(&self, place: &[Step], literals: &[Literal<'_>]) -> Built {
        let mut object = self.chooser.guide.object_at(place);
        self.work.charge(4 * (1 + object.len() + literals.len()));
        let mut by_key: BTreeMap<&str, Vec<Literal<'_>>> = BTreeMap::new();
        for literal in literals {
            if let Some(Step::Key(key)) = literal.constraint.arg.steps().get(place.len()) {
                by_key.entry(key).or_default().push(*literal);
            }
        }
        let mut by_folded_key: BTreeMap<String, Vec<(String, Vec<Literal<'_>>)>> = BTreeMap::new();
        for (key, literals) in by_key {
            by_folded_key.entry(fold_case(key).collect()).or_default().push((key.into(), literals));
        }
        // The schema's own spelling is tried first.
        for key in object.keys() {
            let Some(twins) = by_folded_key.get_mut(&fold_case(key).collect::<String>()) else {
                continue;
            };
            let known = twins.iter().position(|(twin, _)| twin == key);
            let literals = known.map(|known| twins.remove(known).1).unwrap_or_default();
            twins.insert(0, (key.clone(), literals));
        }
        let mut is_sure = true;
        for twins in by_folded_key.values() {
            match self.one_of_twins(place, twins) {
                Answer::Found((key, value)) => {
                    for (twin, _) in twins.iter().filter(|(twin, _)| twin != key || value.is_none())
                    {
                        object.shift_remove(twin);
                    }
                    object.extend(value.map(|value| (key.to_owned(), value)));
                }
                Answer::Impossible => return Answer::Impossible,
                Answer::Unknown => is_sure = false,
            }
        }
        if is_sure { Answer::Found(Some(object.into())) } else { Answer::Unknown }
    }

    /// At most one spelling can be read: with two present, both are unevaluable, as if absent.
    fn one_of_twins<'t>(
        &self,
        place: &[Step],
        twins: &'t [(String, Vec<Literal<'_>>)],
    ) -> Answer<(&'t str, Option<Value>)> {
        twins.iter().fold(Answer::Impossible, |built, (key, literals)| {
            let mut others = twins.iter().filter(|(other, _)| other != key).flat_map(|it| &it.1);
            if !others.all(|literal| literal.test().takes_unreadable()) {
                return built;
            }
            let inner = [place, &[Step::Key(key.clone())]].concat();
            built.or(|| self.build(&inner, literals).map(|value| (key.as_str(), value)))
        })
    }

    fn list(&self, place: &[Step], literals: &[Literal<'_>]) -> Built {
        let inner = [place, &[Step::Each]].concat();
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
        if items == [Value::Null] {
            items.clear();
        }
        if is_sure { Answer::Found(Some(items.into())) } else { Answer::Unknown }
    }

    fn plain(&self, place: &[Step], literals: &[Literal<'_>]) -> Built {
        // The latest assumption is the likeliest to fail, and to suggest a value.
        let tests: Vec<Test<'_>> = literals.iter().rev().map(|literal| literal.test()).collect();
        let asked = tests.iter().map(|test| (std::ptr::from_ref(test.operator), test.wanted));
        let mut chosen = self.chosen.borrow_mut();
        let choose = || self.chooser.choose(place, &tests);
        chosen.entry((place.to_vec(), asked.collect())).or_insert_with(choose).clone()
    }
}
