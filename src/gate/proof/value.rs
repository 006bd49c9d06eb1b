//! Choosing one value that passes some tests, or showing that none does.
//!
//! The candidates hold both booleans, every operand, and a number from each interval between the
//! operands. Anything else is unevaluable, or is text. So once they all fail, only text is left.

use serde_json::Value;

use super::guide::Guide;
use super::input::Built;
use super::text::Texts;
use super::wanted::{Outcomes, Test};
use super::{Aim, Answer, candidates, families};
use crate::base::{Work, limits};
use crate::gate::catalog::schema::Kind;
use crate::gate::policy::constraint::Step;

/// Checking against a schema is slow, and few candidates pass once this many have not.
const MOST_SCHEMA_CHECKS: usize = 40;

pub(crate) struct Chooser<'s> {
    pub guide: &'s Guide<'s>,
    pub texts: &'s Texts<'s>,
    pub work: &'s Work,
    pub aim: Aim,
}

impl Chooser<'_> {
    pub(crate) fn choose(&self, place: &[Step], tests: &[Test<'_>]) -> Built {
        let may_be_absent = tests.iter().all(Test::takes_unreadable);
        // A value that every rule can read makes the clearer example.
        let readable: Vec<Test<'_>> =
            tests.iter().map(|it| Test { wanted: it.wanted & Outcomes::READABLE, ..*it }).collect();
        match self.aim {
            Aim::Any if may_be_absent => Answer::Found(None),
            Aim::Any => self.any(place, tests).map(Some),
            Aim::Fitting if may_be_absent && self.guide.is_foreign(place) => Answer::Found(None),
            Aim::Fitting => match self.fitting(place, &readable) {
                Some(value) => Answer::Found(Some(value)),
                None if may_be_absent && self.guide.is_optional(place) => Answer::Found(None),
                None => self
                    .fitting(place, tests)
                    .map_or(Answer::Impossible, |v| Answer::Found(Some(v))),
            },
        }
    }

    fn any(&self, place: &[Step], tests: &[Test<'_>]) -> Answer<Value> {
        let start = self.work.mark();
        for candidate in self.candidates(place, tests) {
            if all_pass(tests, &candidate, self.work) {
                return Answer::Found(candidate);
            } else if self.work.since(start) > limits::PROOF_WORK / 10 {
                return Answer::Unknown;
            }
        }
        if families::rule_out_text(tests, self.work) {
            return Answer::Impossible;
        }
        self.texts.find(tests).map(Value::from)
    }

    fn fitting(&self, place: &[Step], tests: &[Test<'_>]) -> Option<Value> {
        let fits = |value: &Value| self.guide.fits(place, value, self.work);
        let suitable = self.candidates(place, tests).filter(|it| self.guide.suits(place, it));
        let passing = suitable.filter(|candidate| all_pass(tests, candidate, self.work));
        if let Some(value) = passing.take(MOST_SCHEMA_CHECKS).find(fits) {
            return Some(value);
        }
        let is_open_text = self.guide.field(place).is_none_or(|field| {
            field.choices.is_empty()
                && (field.kinds.is_empty() || field.kinds.contains(&Kind::Text))
        });
        let tests: Vec<Test<'_>> = tests.iter().copied().chain(self.guide.tests(place)).collect();
        if !is_open_text || families::rule_out_text(&tests, self.work) {
            return None;
        }
        let text = self.texts.find(&tests).found()?;
        // The shortest text for `@acme\.example$` or `\.env$` reads better with a name before it.
        let named = text.starts_with(['@', '.']).then(|| format!("team{text}"));
        let mut options = named.into_iter().chain([text]).map(Value::from);
        options.find(|value| all_pass(&tests, value, self.work) && fits(value))
    }

    fn candidates<'c>(
        &'c self,
        place: &[Step],
        tests: &'c [Test<'_>],
    ) -> impl Iterator<Item = Value> + 'c {
        let field = self.guide.field(place);
        let from_schema =
            field.into_iter().flat_map(|it| [&it.sample].into_iter().chain(&it.choices));
        from_schema.cloned().chain(candidates::values(tests))
    }
}

pub(crate) fn all_pass(tests: &[Test<'_>], value: &Value, work: &Work) -> bool {
    tests.iter().all(|test| {
        work.charge(test.cost());
        test.passes(value)
    })
}
