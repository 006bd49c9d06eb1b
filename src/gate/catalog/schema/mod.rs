//! Validates arguments against a tool's JSON Schema.
//!
//! The `boon` crate does most of the validation, but cannot evaluate `multipleOf` exactly or run
//! every pattern. We call those keywords [`checks`]. A [`walk`] over the arguments evaluates the
//! checks first. Then `boon` gets a [`rewrite`] of the schema, with [`results`] in place of checks.

mod checks;
mod decimal;
mod fields;
mod messages;
mod outline;
mod results;
mod rewrite;
mod walk;

use std::sync::OnceLock;

use boon::{Compiler, Draft, ErrorKind, SchemaIndex, Schemas, ValidationError};
use serde_json::Value;

pub use fields::{Field, Kind, argument_paths, fields, sample_input};
pub(crate) use fields::{is_below, lacks_argument};

use crate::base::json::members;
use crate::base::{Overspent, limits};
use outline::Outline;
use results::{CheckResult, CheckResults};

const LOCATION: &str = "https://toolgate.invalid/input-schema";
/// How many extra compiled schemas a validator caches for calls that fail a check.
const KEPT_SCHEMAS: usize = 4;

/// Why arguments did not pass the schema step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputFault {
    Violations(Vec<Violation>),
    /// The arguments could not be checked, so the call is refused. Either the schema is invalid, or
    /// checking these arguments exceeds a limit or reaches a pattern that cannot be run.
    UnusableSchema(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The argument's path, such as `files.0.path`. It is empty for the input as a whole.
    pub argument: String,
    /// What the schema requires of the argument. It never quotes the caller's value.
    pub cause: String,
}

/// Why a schema cannot be run. It completes the sentence "the schema cannot be used, because ...".
struct Unusable(String);

impl From<Overspent> for Unusable {
    fn from(_: Overspent) -> Self {
        Self("checking these arguments against it takes too much work".into())
    }
}

impl From<Unusable> for InputFault {
    fn from(Unusable(cause): Unusable) -> Self {
        Self::UnusableSchema(cause)
    }
}

pub struct Validator {
    outline: Outline,
    /// The schema compiled for calls that pass every check.
    usual: Compiled,
    kept: [OnceLock<Compiled>; KEPT_SCHEMAS],
}

/// The schema, rewritten and compiled for calls whose checks give `results`.
struct Compiled {
    results: CheckResults,
    schemas: Schemas,
    root: SchemaIndex,
}

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        if count_values(schema) > limits::SCHEMA_VALUES {
            return Err(format!("it is over the limit of {} JSON values", limits::SCHEMA_VALUES));
        }
        let outline = Outline::of(schema).map_err(|Unusable(cause)| cause)?;
        let usual =
            Compiled::new(&outline, CheckResults::default()).map_err(|Unusable(cause)| cause)?;
        Ok(Self { outline, usual, kept: Default::default() })
    }

    /// The error of the first pattern that cannot be run, if any. A call is refused when one of its
    /// strings would be tested against that pattern.
    pub fn unusable_pattern(&self) -> Option<&str> {
        self.outline.unusable_pattern()
    }

    pub fn validate(&self, input: &Value) -> Result<(), InputFault> {
        let results = walk::run(&self.outline, input)?;
        let run = |Compiled { schemas, root, .. }: &Compiled| match schemas.validate(input, *root) {
            Err(error) if !is_only_about_formats(&error) => {
                Err(InputFault::Violations(messages::violations(&error, &self.outline.checks)))
            }
            _ => Ok(()),
        };
        let mut known = [&self.usual].into_iter().chain(self.kept.iter().filter_map(OnceLock::get));
        if let Some(compiled) = known.find(|compiled| compiled.results == results) {
            return run(compiled);
        }
        let compiled = Compiled::new(&self.outline, results)?;
        let outcome = run(&compiled);
        // Cache only results that list no values, because other calls are likely to repeat them.
        // For example, one branch of an `anyOf` may always fail.
        if compiled.results.values().all(|result| *result == CheckResult::NonePassed)
            && let Some(free) = self.kept.iter().find(|slot| slot.get().is_none())
        {
            _ = free.set(compiled);
        }
        outcome
    }
}

impl Compiled {
    fn new(outline: &Outline, results: CheckResults) -> Result<Self, Unusable> {
        let unusable = |error| Unusable(messages::schema_fault(error));
        let mut compiler = Compiler::new();
        compiler.set_default_draft(Draft::V2020_12);
        // This loader supports no URL scheme, so a `$ref` cannot reach a file or the network.
        compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
        let mut schemas = Schemas::new();
        let schema = rewrite::for_validator(outline, &results);
        compiler.add_resource(LOCATION, schema).map_err(unusable)?;
        let root = compiler.compile(LOCATION, &mut schemas).map_err(unusable)?;
        Ok(Self { results, schemas, root })
    }
}

/// Whether an error comes only from `format` keywords, which we do not enforce. The rewrite removes
/// them, but a `$ref` to an older draft's metaschema brings more in.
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
