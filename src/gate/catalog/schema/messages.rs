//! Rewords the validator's errors.
//!
//! A message names the argument and what the schema requires of it. The validator's own messages
//! are not used, because they quote the value, which may be a credential.

use boon::{CompileError, ErrorKind, ValidationError};
use serde_json::Value;

use super::checks::{Checks, SchemaCheck};
use super::rewrite::marked_check;
use super::{LOCATION, Violation};
use crate::base::secrets;
use crate::base::text::{count, shorten};

const MOST_VIOLATIONS: usize = 5;
const MOST_CHOICES: usize = 10;
const LONGEST_QUOTE: usize = 60;

/// Completes the sentence "the schema cannot be used, because ...".
pub(super) fn schema_fault(error: CompileError) -> String {
    match error {
        CompileError::LoadUrlError { url, .. } | CompileError::UnsupportedUrlScheme { url } => {
            format!(
                "it refers to {url}, which is not part of the schema or a supported JSON Schema version"
            )
        }
        CompileError::ValidationError { src, .. } => {
            let violations = violations(&src, &Checks::default());
            let faults =
                violations.iter().map(|fault| format!("{} {}", fault.argument, fault.cause));
            format!("it is not a valid JSON Schema: {}", faults.collect::<Vec<_>>().join("; "))
        }
        CompileError::InvalidRegex { .. } | CompileError::Bug(_) => {
            "it is too large or too complex to compile".into()
        }
        other => other.to_string().replace(LOCATION, ""),
    }
}

pub(super) fn violations(error: &ValidationError<'_, '_>, checks: &Checks) -> Vec<Violation> {
    let mut found = Vec::new();
    collect(error, checks, &mut found);
    found
}

fn collect(error: &ValidationError<'_, '_>, checks: &Checks, found: &mut Vec<Violation>) {
    if found.len() >= MOST_VIOLATIONS {
        return;
    }
    let at = error.instance_location.to_string().trim_start_matches('/').replace('/', ".");
    let mut report = |key: &str, cause: String| {
        let argument = format!("{at}.{key}").trim_matches('.').to_owned();
        found.push(Violation { argument, cause });
    };
    match &error.kind {
        ErrorKind::Required { want } => {
            want.iter().take(MOST_VIOLATIONS).for_each(|key| report(key, "is required".into()));
        }
        ErrorKind::Dependency { prop, missing }
        | ErrorKind::DependentRequired { prop, missing } => {
            for key in missing.iter().take(MOST_VIOLATIONS) {
                report(key, format!("is required when `{prop}` is given"));
            }
        }
        ErrorKind::AdditionalProperties { got } => {
            got.iter()
                .take(MOST_VIOLATIONS)
                .for_each(|key| report(key, "is not allowed by the schema".into()));
        }
        // The validator checks a key as a separate document, so the inner error has no location.
        // Name the key instead.
        ErrorKind::PropertyName { prop } => {
            let first = error.causes.iter().flat_map(|cause| violations(cause, checks)).next();
            let cause =
                first.map_or("is not allowed by the schema".into(), |violation| violation.cause);
            report("", format!("has the key `{}`, which {cause}", shorten(prop, LONGEST_QUOTE)));
        }
        kind => match failed_check(error, checks)
            .map(SchemaCheck::violation_message)
            .or_else(|| wanted(kind))
        {
            // These messages quote values from the schema. Those can be passwords, and the hook
            // passes the message on to the model.
            Some(cause)
                if matches!(
                    kind,
                    ErrorKind::Const { .. } | ErrorKind::Enum { .. } | ErrorKind::AnyOf
                ) =>
            {
                report("", secrets::mask_quoted(&at, &cause));
            }
            Some(cause) => report("", cause),
            None if error.causes.is_empty() => report("", "does not fit the schema".into()),
            None => error.causes.iter().for_each(|cause| collect(cause, checks, found)),
        },
    }
}

/// The `multipleOf` or pattern check whose rewritten subschema caused this error, if any.
fn failed_check<'a>(
    error: &ValidationError<'_, '_>,
    checks: &'a Checks,
) -> Option<&'a SchemaCheck> {
    match (&error.kind, &error.causes.last()?.kind) {
        (ErrorKind::AnyOf, ErrorKind::Enum { want }) => checks.get(marked_check(want)?),
        _ => None,
    }
}

/// What the failed keyword requires. Returns `None` for an error that only groups other errors.
fn wanted(kind: &ErrorKind<'_, '_>) -> Option<String> {
    let size = |bound: &str, n: usize, noun: &str| format!("must have {bound} {}", count(n, noun));
    let fitting =
        |bound, n| size(bound, n, "item") + " of the kind that the schema's `contains` describes";
    Some(match kind {
        ErrorKind::Type { got, want } => {
            let want: Vec<String> = want.iter().map(|kind| kind.to_string()).collect();
            format!("must be of type {}, not {got}", want.join(" or "))
        }
        ErrorKind::Const { want } => format!("must be {}", choice(want)),
        ErrorKind::Enum { want } if want.len() > MOST_CHOICES => {
            format!("must be one of the {} values that the schema lists", want.len())
        }
        ErrorKind::Enum { want } => {
            format!("must be one of {}", want.iter().map(choice).collect::<Vec<_>>().join(", "))
        }
        ErrorKind::Minimum { want, .. } => format!("must be at least {want}"),
        ErrorKind::Maximum { want, .. } => format!("must be at most {want}"),
        ErrorKind::ExclusiveMinimum { want, .. } => format!("must be more than {want}"),
        ErrorKind::ExclusiveMaximum { want, .. } => format!("must be less than {want}"),
        ErrorKind::MinLength { want, .. } => size("at least", *want, "character"),
        ErrorKind::MaxLength { want, .. } => size("at most", *want, "character"),
        ErrorKind::MinItems { want, .. } => size("at least", *want, "item"),
        ErrorKind::MaxItems { want, .. } => size("at most", *want, "item"),
        ErrorKind::MinProperties { want, .. } => size("at least", *want, "key"),
        ErrorKind::MaxProperties { want, .. } => size("at most", *want, "key"),
        ErrorKind::Contains => fitting("at least", 1),
        ErrorKind::MinContains { want, .. } => fitting("at least", *want),
        ErrorKind::MaxContains { want, .. } => fitting("at most", *want),
        ErrorKind::UniqueItems { .. } => "must not contain the same item twice".into(),
        ErrorKind::AdditionalItems { .. } => "has more items than the schema allows".into(),
        // The rewrite wraps the tool's own patterns, so this one comes from a metaschema.
        ErrorKind::Pattern { want, .. } => format!("does not match the pattern `{want}`"),
        ErrorKind::FalseSchema => "is not allowed by the schema".into(),
        ErrorKind::Not => "has a value that the schema forbids".into(),
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => {
            "fits none of the alternatives in the schema".into()
        }
        ErrorKind::OneOf(Some(_)) => {
            "must fit exactly one of the alternatives in the schema, but fits several".into()
        }
        _ => return None,
    })
}

fn choice(value: &Value) -> String {
    shorten(&value.to_string(), LONGEST_QUOTE).into_owned()
}
