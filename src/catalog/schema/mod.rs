//! Checking arguments against a tool's JSON Schema.

mod cost;
mod fields;
mod patterns;

use boon::{CompileError, Compiler, Draft, ErrorKind, SchemaIndex, Schemas, ValidationError};
use serde_json::Value;

pub use fields::{Field, Kind, argument_paths, fields, sample_input};

use crate::{limits, pattern};
use cost::{Cost, Excess, members};
use patterns::Written;

const LOCATION: &str = "https://toolgate.invalid/input-schema";
const MOST_VIOLATIONS: usize = 5;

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
    pub cause: String,
}

pub struct Validator {
    schemas: Schemas,
    root: SchemaIndex,
    cost: Cost,
    patterns: Written,
}

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        let largest_pattern = largest_pattern(schema)?;
        let (mut schema, mut patterns) = (schema.clone(), Written::new());
        patterns::translate(&mut schema, &mut patterns);
        if count_values(&schema) > limits::SCHEMA_VALUES {
            return Err(format!("it is past the limit of {} values", limits::SCHEMA_VALUES));
        }
        let cost = Cost::of(&schema, largest_pattern).map_err(describe_excess)?;
        let mut compiler = Compiler::new();
        compiler.set_default_draft(Draft::V2020_12);
        // A loader that knows no scheme: no `$ref` reaches a file or the network.
        compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
        let mut schemas = Schemas::new();
        compiler.add_resource(LOCATION, schema).map_err(describe_schema_fault)?;
        let root = compiler.compile(LOCATION, &mut schemas).map_err(describe_schema_fault)?;
        Ok(Self { schemas, root, cost, patterns })
    }

    /// Why one of the patterns cannot be run, if one cannot. Text that meets it is refused.
    pub fn unusable_pattern(&self) -> Option<&str> {
        self.cost.unusable_pattern()
    }

    pub fn validate(&self, input: &Value) -> Result<(), InputFault> {
        self.cost.check(input).map_err(describe_excess).map_err(InputFault::UnusableSchema)?;
        self.schemas.validate(input, self.root).map_err(|error| {
            let mut violations = Vec::new();
            collect(&error, &self.patterns, &mut violations);
            InputFault::Violations(violations)
        })
    }
}

fn count_values(value: &Value) -> usize {
    1 + members(value).map(count_values).sum::<usize>()
}

fn largest_pattern(schema: &Value) -> Result<usize, String> {
    let patterns = pattern::sizes(schema).map_err(|problem| problem.message)?;
    // The validator parses a pattern again for each `\d` or `\w` in it.
    let squared = |written: &str| written.len().saturating_pow(2) / 32;
    let total = patterns.iter().map(|(written, _)| squared(written)).fold(0, usize::saturating_add);
    if total > limits::REGEX_TOTAL_SIZE {
        return Err("its patterns are past the limit on length".into());
    }
    Ok(patterns.iter().map(|(_, size)| *size).max().unwrap_or(0))
}

fn describe_excess(excess: Excess) -> String {
    match excess {
        Excess::Depth => {
            format!("its `$ref`s lead past the limit of {} levels", limits::SCHEMA_DEPTH)
        }
        Excess::Pattern(cause) => cause,
        Excess::Work => "checking these arguments against it is past the limit on work".into(),
    }
}

fn describe_schema_fault(error: CompileError) -> String {
    match error {
        CompileError::LoadUrlError { url, .. } | CompileError::UnsupportedUrlScheme { url } => {
            format!("it refers to {url}, which is neither part of it nor a supported dialect")
        }
        CompileError::ValidationError { src, .. } => {
            let mut violations = Vec::new();
            collect(&src, &Written::new(), &mut violations);
            let faults =
                violations.iter().map(|fault| format!("{} {}", fault.argument, fault.cause));
            format!("it is not a valid JSON Schema: {}", faults.collect::<Vec<_>>().join("; "))
        }
        other => other.to_string().replace(LOCATION, ""),
    }
}

fn collect(error: &ValidationError<'_, '_>, patterns: &Written, violations: &mut Vec<Violation>) {
    if violations.len() >= MOST_VIOLATIONS {
        return;
    }
    let at = error.instance_location.to_string().trim_start_matches('/').replace('/', ".");
    let mut report = |key: &str, cause: String| {
        let argument = format!("{at}.{key}").trim_matches('.').to_owned();
        violations.push(Violation { argument, cause });
    };
    match &error.kind {
        ErrorKind::Required { want } => {
            want.iter().take(MOST_VIOLATIONS).for_each(|key| report(key, "is required".into()));
        }
        ErrorKind::AdditionalProperties { got } => {
            got.iter().take(MOST_VIOLATIONS).for_each(|key| report(key, "is not expected".into()));
        }
        ErrorKind::Type { got, want } => {
            let want: Vec<String> = want.iter().map(|kind| kind.to_string()).collect();
            report("", format!("must be of type {}, not {got}", want.join(" or ")));
        }
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => {
            report("", "fits none of the allowed forms".into());
        }
        ErrorKind::Pattern { want, .. } => {
            let written = patterns.get(*want).map_or(*want, String::as_str);
            report("", format!("does not match the pattern `{written}`"));
        }
        ErrorKind::Not => report("", "has a form that the schema rules out".into()),
        ErrorKind::RefCycle { .. } => report("", "meets a `$ref` that loops on itself".into()),
        kind if error.causes.is_empty() => {
            report("", format!("is not accepted: {}", kind.to_string().replace(LOCATION, "")));
        }
        _ => error.causes.iter().for_each(|cause| collect(cause, patterns, violations)),
    }
}
