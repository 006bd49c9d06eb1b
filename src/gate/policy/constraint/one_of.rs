//! The operand of `in`. It uses binary search, because a call may test many values against it.

use std::cmp::Ordering;
use std::ops::Deref;

use serde_json::Value;

use super::{Unreadable, number};
use crate::base::ascending;
use crate::base::json::type_name;

/// Up to this many texts, testing each for equality is quicker than a binary search.
const FEW: usize = 8;

/// A list of values of one type. It dereferences to the list in its written order.
#[derive(Clone, Debug, PartialEq)]
pub struct OneOf {
    written: Vec<Value>,
    /// Positions in `written`, by ascending value.
    ascending: Vec<usize>,
}

impl OneOf {
    pub(super) fn new(values: &[Value]) -> Self {
        let ascending = ascending(values.len(), &|left, right| {
            let pair = values.get(left).zip(values.get(right));
            pair.and_then(|(left, right)| compare(left, right).ok()).unwrap_or(Ordering::Equal)
        });
        Self { written: values.to_vec(), ascending }
    }

    pub(super) fn has(&self, value: &Value) -> Result<bool, Unreadable> {
        let against = |at: usize| compare(value, self.written.get(at).unwrap_or(&Value::Null));
        if let (Value::String(text), [Value::String(_), ..]) = (value, &*self.written)
            && self.written.len() <= FEW
        {
            return Ok(self.written.iter().any(|it| it == text));
        }
        // All operands have the same type, so comparing with the first detects a wrong type.
        against(0)?;
        let order = |at: &usize| against(*at).map_or(Ordering::Less, Ordering::reverse);
        Ok(self.ascending.binary_search_by(order).is_ok())
    }
}

impl Deref for OneOf {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.written
    }
}

/// Compares a value with an operand, and fails if their types differ.
#[inline]
pub(super) fn compare(value: &Value, operand: &Value) -> Result<Ordering, Unreadable> {
    match (value, operand) {
        (Value::Number(value), Value::Number(operand)) => Ok(number::compare(value, operand)),
        (Value::String(value), Value::String(operand)) => Ok(value.cmp(operand)),
        (Value::Bool(value), Value::Bool(operand)) => Ok(value.cmp(operand)),
        _ => Err(Unreadable::WrongType { expected: type_name(operand) }),
    }
}
