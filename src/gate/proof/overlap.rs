//! Finds the conditions in a long list that could apply to the same input as a given one.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use serde_json::Value;

use super::RuleCondition;
use crate::base::OrderBy;
use crate::base::json::type_name;
use crate::gate::policy::constraint::Operator;

/// The lookup cannot pause, so it leaves a longer list of candidates to the prover.
const MOST_TRIED: usize = 128;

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

/// A value can meet two constraints on one axis only if a key of one starts with a key of the other.
fn keys<'a>(condition: RuleCondition<'a>) -> impl Iterator<Item = (Axis<'a>, Vec<String>)> {
    let exactly = |value: &Value| match value.as_f64() {
        // Adding zero turns -0 into 0.
        Some(number) => format!("{}\0", (number + 0.0).to_bits()),
        None => format!("{value}\0"),
    };
    let plain =
        condition.literals().map(|it| it.constraint).filter(|it| !it.not && !it.arg.has_list());
    plain.filter_map(move |constraint| {
        let (kind, keys) = match &constraint.operator {
            Operator::Min(low) => {
                let high = condition.literals().map(|it| it.constraint).find_map(|it| {
                    match &it.operator {
                        Operator::Max(high)
                            if !it.not && it.arg.as_str() == constraint.arg.as_str() =>
                        {
                            high.as_f64()
                        }
                        _ => None,
                    }
                });
                ("range", range_keys(low.as_f64()?, high?))
            }
            Operator::Equals(value) => (type_name(value), vec![exactly(value)]),
            Operator::In(values) => {
                (type_name(values.first()?), values.iter().map(exactly).collect())
            }
            Operator::Prefix(text) => ("prefix", vec![text.clone()]),
            Operator::Within(folder) => {
                // Names that differ only in case or composition may be the same folder.
                let names = folder.segments().iter().take_while(|it| it.is_ascii());
                let key = names.map(|it| it.to_ascii_lowercase() + "/").collect();
                (if folder.is_absolute() { "absolute" } else { "relative" }, vec![key])
            }
            Operator::Host(host) => {
                ("host", vec![host.name().rsplit('.').flat_map(|it| [it, "."]).collect()])
            }
            _ => return None,
        };
        Some(((constraint.arg.as_str(), kind), keys))
    })
}

/// Two keys, such that the bits of every number in the range start with one of them.
fn range_keys(low: f64, high: f64) -> Vec<String> {
    // These bits are in the same order as the numbers.
    let bits = |number: f64| match (number + 0.0).to_bits() {
        bits if number < 0.0 => !bits,
        bits => bits | 1 << 63,
    };
    let (low, high) = (bits(low), bits(high));
    let shared = |from: u64, to: u64| {
        format!("{from:064b}").chars().take((from ^ to).leading_zeros() as usize).collect()
    };
    // Split at the roundest number, since the ends of a short range across it share few bits.
    let middle = high & u64::MAX << (low ^ high).checked_ilog2().unwrap_or(0);
    vec![shared(low, middle.saturating_sub(1).max(low)), shared(middle, high)]
}

fn keys_on<'a>(axis: Axis<'a>, condition: RuleCondition<'a>) -> Option<Vec<String>> {
    keys(condition).find(|it| it.0 == axis).map(|it| it.1)
}

impl<'a> Sorted<'a> {
    fn new(axis: Axis<'a>, conditions: &[RuleCondition<'a>]) -> Self {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for (at, condition) in conditions.iter().enumerate() {
            for key in keys_on(axis, *condition).unwrap_or(vec![String::new()]) {
                by_key.entry(key).or_default().push(at);
            }
        }
        Self { axis, by_key }
    }

    /// The conditions with a key that starts with this one, or that this one starts with.
    fn near(&self, key: &str) -> impl Iterator<Item = usize> {
        let shorter = key.char_indices().filter_map(|(end, _)| self.by_key.get(key.get(..end)?));
        let longer = self.by_key.range::<str, _>((Bound::Included(key), Bound::Unbounded));
        let longer =
            longer.take_while(move |(it, _)| it.starts_with(key)).map(|(_, places)| places);
        shorter.chain(longer).flatten().copied()
    }
}

impl<'a> Overlaps<'a> {
    pub(crate) fn new(conditions: Vec<RuleCondition<'a>>) -> Self {
        let mut counts: HashMap<Axis<'a>, usize> = HashMap::new();
        for (axis, _) in conditions.iter().flat_map(|it| keys(*it)) {
            *counts.entry(axis).or_default() += 1;
        }
        let common = counts.into_iter().filter(|(_, count)| count * 2 > conditions.len());
        let mut sorted = Vec::from_iter(common.map(|(axis, _)| Sorted::new(axis, &conditions)));
        sorted.order_by(|it| (usize::MAX - it.by_key.len(), it.axis));
        Self { conditions, sorted }
    }

    /// Returns false only if no condition at a place that `counts` can apply together with `other`.
    /// Of any two such conditions, one must not take an unevaluable constraint as met.
    pub(crate) fn any(&self, other: RuleCondition<'a>, counts: impl Fn(usize) -> bool) -> bool {
        let overlaps = |(tried, at): (usize, usize)| {
            tried == MOST_TRIED
                || counts(at) && self.conditions.get(at).is_some_and(|it| !it.excludes(other))
        };
        match self.sorted.iter().find_map(|it| Some((it, keys_on(it.axis, other)?))) {
            Some((sorted, keys)) => {
                keys.iter().any(|key| sorted.near(key).enumerate().any(overlaps))
            }
            None => (0..self.conditions.len()).enumerate().any(overlaps),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::gate::policy::Constraint;

    #[test]
    fn ranges_that_share_a_number_have_related_keys() {
        let ends = [-1e9, -2.0, -0.5, -0.0, 0.0, 0.5, 1.0, 7.0, 8.0, 9.0, 1023.0, 1024.0, 1e300];
        let ranges =
            Vec::from_iter(ends.iter().flat_map(|a| ends.map(|b| (*a, b))).filter(|(a, b)| a <= b));
        let are_related = |a: (f64, f64), b: (f64, f64)| {
            let others = range_keys(b.0, b.1);
            range_keys(a.0, a.1)
                .iter()
                .any(|a| others.iter().any(|b| a.starts_with(b) || b.starts_with(a)))
        };
        for (a, b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (*a, *b))) {
            assert!(are_related(a, b) || a.1 < b.0 || b.1 < a.0, "{a:?} {b:?}");
        }
        assert!(!are_related((1023.0, 1024.0), (1030.0, 1039.0)));
    }

    #[test]
    fn it_passes_over_only_conditions_that_no_input_shares_with_the_given_one() {
        let texts = ["/", "/a", "/A", "/a/b", "/ab", "/k", "/\u{212a}/b", "/é", "a", "a/b"]
            .map(Value::from);
        let numbers = [json!(0), json!(-0.0), json!(1), json!(1.0), json!(2), json!(3), json!("1")];
        let lists = Vec::from_iter(texts.windows(2).map(|it| json!(it)));
        let hosts = ["a.b", "*.a.b", "c.a.b", "ca.b", "*.b", "d"].map(Value::from);
        let urls = ["http://a.b", "http://C.a.b./", "http://ca.b", "http://d", "http://[::1]"]
            .map(Value::from);
        let values = [&texts[..], &numbers, &urls].concat();
        for (operator, operands) in [
            ("equals", &values[..]),
            ("in", &lists),
            ("prefix", &texts),
            ("within", &texts),
            ("host", &hosts),
        ] {
            let read = |operand: &Value, not| {
                let written = json!({"arg": "p", operator: operand, "not": not});
                [serde_json::from_value::<Constraint>(written).unwrap()]
            };
            let all = Vec::from_iter(
                operands.iter().map(|it| read(it, false)).chain([read(&operands[1], true)]),
            );
            let overlaps = Overlaps::new(
                all.iter().map(|it| RuleCondition::some_value_may_hold(it)).collect(),
            );
            let mut passed_over = 0;
            for (given, at) in all.iter().flat_map(|it| {
                (0..all.len()).map(move |at| (RuleCondition::every_value_holds(it), at))
            }) {
                let is_shared = values
                    .iter()
                    .map(|it| json!({"p": it}))
                    .any(|it| given.applies_to(&it) && overlaps.conditions[at].applies_to(&it));
                let is_found = overlaps.any(given, |own| own == at);
                assert!(is_found || !is_shared, "{given:?} {:?}", all[at]);
                passed_over += usize::from(!is_found);
            }
            assert!(passed_over > 10, "{operator}");
        }
    }
}
