//! Uses a tool's schema to make example inputs look realistic. Proofs of impossibility never depend
//! on the schema.
//!
//! A `place` is the path to a value in the input, such as `files[].path`.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::outcomes::{Outcomes, ValueTest};
use super::text::TextFinder;
use crate::base::Work;
use crate::gate::catalog::Entry;
use crate::gate::catalog::schema::{Field, Kind, argument_paths, sample_input};
use crate::gate::policy::constraint::{ArgPath, Operator, PathStep};

const VALIDATION_WORK: usize = 300;

pub(super) struct SchemaGuide<'w> {
    tool: &'w Entry,
    sample: Value,
    fields: HashMap<Vec<PathStep>, (Field, Vec<Operator>)>,
}

impl<'w> SchemaGuide<'w> {
    pub(super) fn new(tool: &'w Entry, texts: &TextFinder<'_>, work: &Work) -> Self {
        let schema = &tool.tool.input_schema;
        let mut guide = Self { tool, sample: sample_input(schema), fields: HashMap::new() };
        for mut field in argument_paths(schema) {
            work.charge(VALIDATION_WORK);
            let Ok(path) = field.name.parse::<ArgPath>() else { continue };
            let patterns = field.patterns.iter().filter_map(|pattern| pattern.parse().ok());
            let patterns: Vec<Operator> = patterns.map(Operator::Matches).collect();
            let tests: Vec<ValueTest<'_>> = patterns.iter().map(must_hold).collect();
            if field.sample.is_string()
                && !tests.iter().all(|test| test.passes(&field.sample))
                && let Some(text) = texts.find(&tests).found()
            {
                field.sample = text.into();
                guide.update_samples(path.steps(), &field.sample);
            }
            guide.fields.insert(path.steps().to_vec(), (field, patterns));
        }
        guide
    }

    pub(super) fn sample(&self) -> &Value {
        &self.sample
    }

    pub(super) fn field(&self, place: &[PathStep]) -> Option<&Field> {
        self.fields.get(place).map(|(field, _)| field)
    }

    /// The tests that the schema's patterns and length limits set for text at this place.
    pub(super) fn tests(&self, place: &[PathStep]) -> impl Iterator<Item = ValueTest<'_>> {
        self.fields.get(place).into_iter().flat_map(|(_, patterns)| patterns).map(must_hold)
    }

    /// A sample object for this place, with its required keys.
    pub(super) fn object_at(&self, place: &[PathStep]) -> Map<String, Value> {
        let own = || self.field(place).map(|it| &it.sample);
        let sample = if place.is_empty() { Some(&self.sample) } else { own() };
        sample.and_then(Value::as_object).cloned().unwrap_or_default()
    }

    pub(super) fn is_optional(&self, place: &[PathStep]) -> bool {
        self.field(place).is_none_or(|field| !field.required)
    }

    /// Whether the schema declares arguments, but not this one.
    pub(super) fn is_undeclared(&self, place: &[PathStep]) -> bool {
        !self.fields.is_empty() && !self.fields.contains_key(place)
    }

    /// Whether the schema allows an object here (for a key step) or a list (for a `[]` step).
    pub(super) fn may_descend(&self, place: &[PathStep], step: PathStep) -> bool {
        self.suits(place, &if step == PathStep::Each { json!([]) } else { json!({}) })
    }

    /// Whether a value has an allowed type and is one of the allowed choices. It is cheaper than
    /// [`Self::fits`].
    pub(super) fn suits(&self, place: &[PathStep], value: &Value) -> bool {
        self.field(place).is_none_or(|field| {
            (field.kinds.is_empty() || field.kinds.iter().any(|kind| is_of_kind(value, *kind)))
                && (field.choices.is_empty() || field.choices.contains(value))
        })
    }

    /// Whether the schema accepts the sample input with this value at `place`. If the schema
    /// rejects even the usual sample, every value counts as fitting.
    pub(super) fn fits(&self, place: &[PathStep], value: &Value, work: &Work) -> bool {
        let usual = || match self.field(place) {
            Some(field) => self.sample_input_with(place, &field.sample),
            None => self.sample.clone(),
        };
        self.accepts(&self.sample_input_with(place, value), work) || !self.accepts(&usual(), work)
    }

    pub(super) fn accepts(&self, input: &Value, work: &Work) -> bool {
        work.charge(VALIDATION_WORK);
        self.tool.validate(input).is_ok()
    }

    /// A whole input with `value` at `place`, and samples everywhere else.
    fn sample_input_with(&self, place: &[PathStep], value: &Value) -> Value {
        match place.split_last() {
            None => value.clone(),
            Some((PathStep::Each, outer)) => self.sample_input_with(outer, &json!([value])),
            Some((PathStep::Key(key), outer)) => {
                let mut object = self.object_at(outer);
                object.insert(key.clone(), value.clone());
                self.sample_input_with(outer, &object.into())
            }
        }
    }

    /// Replaces the sample at `place` inside the samples of all enclosing objects and lists.
    fn update_samples(&mut self, place: &[PathStep], better: &Value) {
        for depth in 0..place.len() {
            let (outer, inner) = place.split_at(depth);
            let field = self.fields.get_mut(outer).map(|(field, _)| &mut field.sample);
            let sample = if depth == 0 { Some(&mut self.sample) } else { field };
            let old = inner.iter().fold(sample, |value, step| match step {
                PathStep::Key(key) => value?.get_mut(key),
                PathStep::Each => value?.get_mut(0),
            });
            if let Some(old) = old {
                old.clone_from(better);
            }
        }
    }
}

fn must_hold(operator: &Operator) -> ValueTest<'_> {
    ValueTest { operator, wanted: Outcomes::HELD }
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
