//! Finds the conditions in a long list that could apply to the same input as a given one.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use serde_json::Value;

use super::RuleCondition;
use crate::base::OrderBy;
use crate::gate::policy::constraint::Operator;

/// An argument, and the kind of comparison that is made on it.
type Axis<'a> = (&'a str, &'static str);

pub(crate) struct Overlaps<'a> {
    conditions: Vec<RuleCondition<'a>>,
    /// The axes that most conditions have, the one that tells them apart best first.
    sorted: Vec<Sorted<'a>>,
}

/// The conditions by their key on one axis. Those that do not have the axis are under the empty key.
struct Sorted<'a> {
    axis: Axis<'a>,
    by_key: BTreeMap<String, Vec<usize>>,
}

/// A value can meet two constraints on one axis only if the key of one starts with that of the other.
fn keys<'a>(condition: RuleCondition<'a>) -> impl Iterator<Item = (Axis<'a>, String)> {
    let plain =
        condition.literals().map(|it| it.constraint).filter(|it| !it.not && !it.arg.has_list());
    plain.filter_map(|constraint| {
        let (kind, key) = match &constraint.operator {
            Operator::Equals(Value::String(text)) => ("equals", format!("{text}\0")),
            Operator::Prefix(text) => ("prefix", text.clone()),
            Operator::Within(folder) => {
                // Names that differ only in case or composition may be the same folder.
                let names = folder.segments().iter().take_while(|it| it.is_ascii());
                let key = names.map(|it| it.to_ascii_lowercase() + "/").collect();
                (if folder.is_absolute() { "absolute" } else { "relative" }, key)
            }
            _ => return None,
        };
        Some(((constraint.arg.as_str(), kind), key))
    })
}

impl<'a> Overlaps<'a> {
    pub(crate) fn new(conditions: Vec<RuleCondition<'a>>) -> Self {
        let mut counts: HashMap<Axis<'a>, usize> = HashMap::new();
        conditions
            .iter()
            .flat_map(|it| keys(*it))
            .for_each(|(axis, _)| *counts.entry(axis).or_default() += 1);
        let common = counts.into_iter().filter(|(_, count)| count * 2 > conditions.len());
        let mut sorted = Vec::from_iter(common.map(|(axis, _)| {
            let mut by_key = BTreeMap::<_, Vec<_>>::new();
            for (at, condition) in conditions.iter().enumerate() {
                let key = keys(*condition).find(|it| it.0 == axis).map(|it| it.1);
                by_key.entry(key.unwrap_or_default()).or_default().push(at);
            }
            Sorted { axis, by_key }
        }));
        sorted.order_by(|it| (usize::MAX - it.by_key.len(), it.axis));
        Self { conditions, sorted }
    }

    /// Whether a condition at a place that `counts` could apply together with `other`. Of any two
    /// such conditions, one must not take an unevaluable constraint as met.
    pub(crate) fn any(&self, other: RuleCondition<'a>, counts: impl Fn(usize) -> bool) -> bool {
        let overlaps =
            |at: usize| counts(at) && self.conditions.get(at).is_some_and(|it| !it.excludes(other));
        let own = |sorted: &Sorted<'a>| keys(other).find(|it| it.0 == sorted.axis).map(|it| it.1);
        let Some((Sorted { by_key, .. }, key)) =
            self.sorted.iter().find_map(|it| Some((it, own(it)?)))
        else {
            return (0..self.conditions.len()).any(overlaps);
        };
        let shorter = key.char_indices().filter_map(|(end, _)| by_key.get(key.get(..end)?));
        let longer = by_key.range::<str, _>((Bound::Included(key.as_str()), Bound::Unbounded));
        let longer = longer.take_while(|(it, _)| it.starts_with(&key)).map(|(_, places)| places);
        shorter.chain(longer).flatten().copied().any(overlaps)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::gate::policy::Constraint;

    #[test]
    fn it_passes_over_only_conditions_that_no_input_shares_with_the_given_one() {
        let texts = ["/", "/a", "/A", "/a/b", "/ab", "/k", "/\u{212a}/b", "/é", "a", "a/b"];
        for operator in ["equals", "prefix", "within"] {
            let read = |text, not| {
                crate::base::json::read::<Constraint>(
                    &json!({"arg": "p", operator: text, "not": not}).to_string(),
                )
                .unwrap()
            };
            let all = Vec::from_iter(
                texts.iter().map(|it| [read(it, false)]).chain([[read(&"/a", true)]]),
            );
            let overlaps = Overlaps::new(
                all.iter().map(|it| RuleCondition::some_value_may_hold(it)).collect(),
            );
            let mut passed_over = 0;
            for (given, at) in all.iter().flat_map(|it| {
                (0..all.len()).map(move |at| (RuleCondition::every_value_holds(it), at))
            }) {
                let is_shared = texts
                    .iter()
                    .map(|it| json!({"p": it}))
                    .any(|it| given.applies_to(&it) && overlaps.conditions[at].applies_to(&it));
                let is_found = overlaps.any(given, |own| own == at);
                assert!(is_found || !is_shared, "{given:?} {:?}", all[at]);
                passed_over += usize::from(!is_found);
            }
            assert!(passed_over > 20, "{operator}");
        }
    }
}
