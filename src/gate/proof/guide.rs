//! What a tool's schema says about each place in its input. It shapes examples, never proofs.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::text::Texts;
use super::wanted::{Outcomes, Test};
use crate::base::Work;
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{Field, Kind, argument_paths, sample_input};
use crate::gate::policy::constraint::{ArgPath, Operator, Step};

const VALIDATION_WORK: usize = 300;

pub(crate) struct Guide<'w> {
    tool: &'w Entry,
    sample: Value,
    fields: HashMap<Vec<Step>, (Field, Vec<Operator>)>,
}

impl<'w> Guide<'w> {
    pub(crate) fn new(tool: &'w Entry, texts: &Texts<'_>, work: &Work) -> Self {
        let schema = &tool.tool.input_schema;
        let mut guide = Self { tool, sample: sample_input(schema), fields: HashMap::new() };
        for mut field in argument_paths(schema) {
            work.charge(VALIDATION_WORK);
            let Ok(path) = field.name.parse::<ArgPath>() else { continue };
            let patterns = field.patterns.iter().filter_map(|pattern| pattern.parse().ok());
            let patterns: Vec<Operator> = patterns.map(Operator::Matches).collect();
            let tests: Vec<Test<'_>> = patterns.iter().map(must_hold).collect();
            if field.sample.is_string()
                && !tests.iter().all(|test| test.passes(&field.sample))
                && let Some(text) = texts.find(&tests).found()
            {
                field.sample = text.into();
                guide.mend_samples(path.steps(), &field.sample);
            }
            guide.fields.insert(path.steps().to_vec(), (field, patterns));
        }
        guide
    }

    pub(crate) fn sample(&self) -> &Value {
        &self.sample
    }

    pub(crate) fn field(&self, place: &[Step]) -> Option<&Field> {
        self.fields.get(place).map(|(field, _)| field)
    }

    /// What the schema asks of text here.
    pub(crate) fn tests(&self, place: &[Step]) -> impl Iterator<Item = Test<'_>> {
        self.fields.get(place).into_iter().flat_map(|(_, patterns)| patterns).map(must_hold)
    }

    /// The keys that an object here needs.
    pub(crate) fn object_at(&self, place: &[Step]) -> Map<String, Value> {
        let sample = if place.is_empty() {
            Some(&self.sample)
        } else {
            self.field(place).map(|it| &it.sample)
        };
        sample.and_then(Value::as_object).cloned().unwrap_or_default()
    }

    pub(crate) fn is_optional(&self, place: &[Step]) -> bool {
        self.field(place).is_none_or(|field| !field.required)
    }

    /// The schema lists the tool's arguments, and this is not one of them.
    pub(crate) fn is_foreign(&self, place: &[Step]) -> bool {
        !self.fields.is_empty() && !self.fields.contains_key(place)
    }

    /// Whether the value here can be of the shape that the step goes into.
    pub(crate) fn may_lead_on(&self, place: &[Step], step: Step) -> bool {
        self.suits(place, &if step == Step::Each { json!([]) } else { json!({}) })
    }

    /// A quick look at type and choices.
    pub(crate) fn suits(&self, place: &[Step], value: &Value) -> bool {
        self.field(place).is_none_or(|field| {
            (field.kinds.is_empty() || field.kinds.iter().any(|kind| is_of_kind(value, *kind)))
                && (field.choices.is_empty() || field.choices.contains(value))
        })
    }

    /// Whether the schema takes the value among samples, unless it refuses the samples too.
    pub(crate) fn fits(&self, place: &[Step], value: &Value, work: &Work) -> bool {
        let usual = || match self.field(place) {
            Some(field) => self.among_samples(place, &field.sample),
            None => self.sample.clone(),
        };
        self.accepts(&self.among_samples(place, value), work) || !self.accepts(&usual(), work)
    }

    pub(crate) fn accepts(&self, input: &Value, work: &Work) -> bool {
        work.charge(VALIDATION_WORK);
        self.tool.validate(input).is_ok()
    }

    fn among_samples(&self, place: &[Step], value: &Value) -> Value {
        match place.split_last() {
            None => value.clone(),
            Some((Step::Each, outer)) => self.among_samples(outer, &json!([value])),
            Some((Step::Key(key), outer)) => {
                let mut object = self.object_at(outer);
                object.insert(key.clone(), value.clone());
                self.among_samples(outer, &object.into())
            }
        }
    }

    /// Puts a better sample into the samples of the objects and lists around it.
    fn mend_samples(&mut self, place: &[Step], better: &Value) {
        for depth in 0..place.len() {
            let (outer, inner) = place.split_at(depth);
            let field = self.fields.get_mut(outer).map(|(field, _)| &mut field.sample);
            let sample = if depth == 0 { Some(&mut self.sample) } else { field };
            let old = inner.iter().fold(sample, |value, step| match step {
                Step::Key(key) => value?.get_mut(key),
                Step::Each => value?.get_mut(0),
            });
            if let Some(old) = old {
                old.clone_from(better);
            }
        }
    }
}

fn must_hold(operator: &Operator) -> Test<'_> {
    Test { operator, wanted: Outcomes::HELD }
}

fn is_of_kind(value: &Value, kind: Kind) -> bool {
    match kind {
        Kind::Number => value.is_number(),
        Kind::Integer => value.is_i64() || value.is_u64(),
        Kind::Text => value.is_string(),
        Kind::Boolean => value.is_boolean(),
        Kind::Object => value.is_object(),
        Kind::List => value.is_array(),
    }
}
