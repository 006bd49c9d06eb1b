//! Checking arguments against a tool's JSON Schema.
//!
//! The `boon` library is the validator. A [`walk`] over the arguments first judges the keywords
//! that it cannot, and it is given a [`rewrite`] of the schema that holds those answers.

mod answers;
mod checks;
mod decimal;
mod fields;
mod messages;
mod outline;
mod rewrite;
mod walk;

use std::sync::OnceLock;

use boon::{Compiler, Draft, ErrorKind, SchemaIndex, Schemas, ValidationError};
use serde_json::Value;

pub use fields::{Field, Kind, argument_paths, fields, sample_input};

use crate::base::json::members;
use crate::base::{Overspent, limits};
use answers::{Answer, Answers};
use outline::Outline;

const LOCATION: &str = "https://toolgate.invalid/input-schema";
/// How many compiled schemas a validator keeps for calls that fail a check.
const KEPT_SCHEMAS: usize = 4;

/// Why arguments did not pass the schema step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputFault {
    Violations(Vec<Violation>),
    /// Nothing can be shown to fit a schema that cannot be read.
    UnusableSchema(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Such as `files.0.path`; empty for the arguments as a whole.
    pub argument: String,
    /// What the schema wants there. It never quotes the caller's value.
    pub cause: String,
}

/// Why a schema cannot be run. It completes the sentence "the schema cannot be used, as ...".
struct Unusable(String);

impl From<Overspent> for Unusable {
    fn from(_: Overspent) -> Self {
        Self("checking these arguments against it is past the limit on work".into())
    }
}

impl From<Unusable> for InputFault {
    fn from(Unusable(cause): Unusable) -> Self {
        Self::UnusableSchema(cause)
    }
}

pub struct Validator {
    outline: Outline,
    /// For the calls that pass every check.
    usual: Compiled,
    kept: [OnceLock<Compiled>; KEPT_SCHEMAS],
}

/// The schema, compiled for the calls that have these answers.
struct Compiled {
    answers: Answers,
    schemas: Schemas,
    root: SchemaIndex,
}

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        if count_values(schema) > limits::SCHEMA_VALUES {
            return Err(format!("it is past the limit of {} values", limits::SCHEMA_VALUES));
        }
        let outline = Outline::of(schema).map_err(|Unusable(cause)| cause)?;
        let usual = Compiled::new(&outline, Answers::new()).map_err(|Unusable(cause)| cause)?;
        Ok(Self { outline, usual, kept: Default::default() })
    }

    /// Why one of the patterns cannot be run, if one cannot. Text that meets it is refused.
    pub fn unusable_pattern(&self) -> Option<&str> {
        self.outline.unusable_pattern()
    }

    pub fn validate(&self, input: &Value) -> Result<(), InputFault> {
        let answers = walk::run(&self.outline, input)?;
        let run = |Compiled { schemas, root, .. }: &Compiled| match schemas.validate(input, *root) {
            Err(error) if !is_only_about_formats(&error) => {
                Err(InputFault::Violations(messages::violations(&error, &self.outline.checks)))
            }
            _ => Ok(()),
        };
        let mut known = [&self.usual].into_iter().chain(self.kept.iter().filter_map(OnceLock::get));
        if let Some(compiled) = known.find(|compiled| compiled.answers == answers) {
            return run(compiled);
        }
        let compiled = Compiled::new(&self.outline, answers)?;
        let outcome = run(&compiled);
        // Answers that list no value come again, as when one branch of an `anyOf` never fits.
        if compiled.answers.values().all(|answer| *answer == Answer::NonePassed)
            && let Some(free) = self.kept.iter().find(|slot| slot.get().is_none())
        {
            _ = free.set(compiled);
        }
        outcome
    }
}

impl Compiled {
    fn new(outline: &Outline, answers: Answers) -> Result<Self, Unusable> {
        let unusable = |error| Unusable(messages::schema_fault(error));
        let mut compiler = Compiler::new();
        compiler.set_default_draft(Draft::V2020_12);
        // A loader that knows no scheme: no `$ref` reaches a file or the network.
        compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
        let mut schemas = Schemas::new();
        let schema = rewrite::for_validator(outline, &answers);
        compiler.add_resource(LOCATION, schema).map_err(unusable)?;
        let root = compiler.compile(LOCATION, &mut schemas).map_err(unusable)?;
        Ok(Self { answers, schemas, root })
    }
}

/// A `$ref` to the metaschema of an older draft brings in `format`s that we cannot take out.
fn is_only_about_formats(error: &ValidationError<'_, '_>) -> bool {
    let mut causes = error.causes.iter();
    match error.kind {
        ErrorKind::Format { .. } => true,
        ErrorKind::AnyOf => causes.any(is_only_about_formats),
        ErrorKind::Schema { .. }
        | ErrorKind::Group
        | ErrorKind::AllOf
        | ErrorKind::Reference { .. }
        | ErrorKind::PropertyName { .. } => causes.len() > 0 && causes.all(is_only_about_formats),
        _ => false,
    }
}

fn count_values(value: &Value) -> usize {
    1 + members(value).map(count_values).sum::<usize>()
}
