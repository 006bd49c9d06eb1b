//! Reading and comparing numbers without losing a digit of a 64-bit integer.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::Unreadable;

/// A number, or text that is a finite JSON number once spaces are trimmed.
#[inline(always)]
pub(crate) fn read(value: &Value) -> Result<Number, Unreadable> {
    match value {
        Value::Number(number) => Ok(number.clone()),
        Value::String(text) => text.trim_matches(' ').parse().map_err(|_| Unreadable::NotANumber),
        _ => Err(Unreadable::WrongType { expected: "a number" }),
    }
}

#[inline]
pub(crate) fn compare(left: &Number, right: &Number) -> Ordering {
    let float = |number: &Number| number.as_f64().unwrap_or_default();
    if let (Some(left), Some(right)) = (left.as_u64(), right.as_u64()) {
        return left.cmp(&right);
    }
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        (Some(left), None) => compare_mixed(left, float(right)),
        (None, Some(right)) => compare_mixed(right, float(left)).reverse(),
        // JSON has no NaN, so every pair is ordered.
        (None, None) => float(left).partial_cmp(&float(right)).unwrap_or(Ordering::Equal),
    }
}

fn compare_mixed(integer: i128, float: f64) -> Ordering {
    // The cast is exact in the range of 64-bit integers, and saturates for far larger floats.
    let fraction = if float > float.floor() { Ordering::Less } else { Ordering::Equal };
    integer.cmp(&(float.floor() as i128)).then(fraction)
}
