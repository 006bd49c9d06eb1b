//! Chooses one value that passes a list of tests, or proves that none does.
//!
//! The candidates include both booleans, the operands of `equals`, `in`, `max` and `min`, and a
//! number from each interval between the numeric operands. Any other value that is not text behaves
//! like a candidate or is unevaluable. If every candidate fails, only text can still pass.

use serde_json::Value;

use super::guide::SchemaGuide;
use super::input::Built;
use super::outcomes::{Outcomes, ValueTest};
use super::text::TextFinder;
use super::{Aim, Answer, candidates, contradictions};
use crate::base::{Work, limits};
use crate::gate::catalog::schema::Kind;
use crate::gate::policy::constraint::PathStep;

/// The most candidates to validate against the schema. Validation is slow, and later candidates
/// rarely pass.
const MOST_SCHEMA_CHECKS: usize = 40;

pub(super) struct ValueChooser<'s> {
    pub guide: &'s SchemaGuide<'s>,
    pub texts: &'s TextFinder<'s>,
    pub work: &'s Work,
    pub aim: Aim,
}

impl ValueChooser<'_> {
    pub(super) fn choose(&self, place: &[PathStep], tests: &[ValueTest<'_>]) -> Built {
        let may_be_absent = tests.iter().all(ValueTest::accepts_unevaluable);
        // Prefer a value that every test can evaluate, since it makes a clearer example.
        let readable: Vec<ValueTest<'_>> = tests
            .iter()
            .map(|it| ValueTest { wanted: it.wanted & Outcomes::READABLE, ..*it })
            .collect();
        match self.aim {
            Aim::Any if may_be_absent => Answer::Found(None),
            Aim::Any => self.any(place, tests).map(Some),
            Aim::Fitting if may_be_absent && self.guide.is_undeclared(place) => Answer::Found(None),
            Aim::Fitting => match self.fitting(place, &readable) {
                Some(value) => Answer::Found(Some(value)),
                None if may_be_absent && self.guide.is_optional(place) => Answer::Found(None),
                None => {
                    self.fitting(place, tests).map_or(Answer::Impossible, Answer::Found).map(Some)
                }
            },
        }
    }

    /// Finds any value that passes the tests, whether or not it fits the schema.
    fn any(&self, place: &[PathStep], tests: &[ValueTest<'_>]) -> Answer<Value> {
        let start = self.work.mark();
        for candidate in self.candidates(place, tests) {
            if all_pass(tests, &candidate, self.work) {
                return Answer::Found(candidate);
            } else if self.work.since(start) > limits::PROOF_WORK / 10 {
                return Answer::Unknown;
            }
        }
        if contradictions::rule_out_text(tests, self.work) {
            return Answer::Impossible;
        }
        self.texts.find(tests).map(Value::from)
    }

    /// Finds a value that passes the tests and fits the schema.
    fn fitting(&self, place: &[PathStep], tests: &[ValueTest<'_>]) -> Option<Value> {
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
        let tests: Vec<ValueTest<'_>> =
            tests.iter().copied().chain(self.guide.tests(place)).collect();
        if !is_open_text || contradictions::rule_out_text(&tests, self.work) {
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
        place: &[PathStep],
        tests: &'c [ValueTest<'_>],
    ) -> impl Iterator<Item = Value> + 'c {
        let field = self.guide.field(place);
        let from_schema =
            field.into_iter().flat_map(|it| [&it.sample].into_iter().chain(&it.choices));
        from_schema.cloned().chain(candidates::values(tests))
    }
}

pub(super) fn all_pass(tests: &[ValueTest<'_>], value: &Value, work: &Work) -> bool {
    tests.iter().all(|test| {
        work.charge(test.cost());
        test.passes(value)
    })
}
