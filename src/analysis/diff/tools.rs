//! The two catalogs side by side.

use super::Unknown;
use crate::base::sentence;
use crate::decision::Evaluator;
use crate::gate::catalog::{Entry, RateLimit};

/// A name that a call can use, and the tool that it means on each side.
pub(crate) struct Pair<'a> {
    pub name: &'a str,
    pub old: Option<&'a Entry>,
    pub new: Option<&'a Entry>,
}

/// Every tool of either catalog, and every bare name that starts or stops being ambiguous.
pub(crate) fn pairs<'a>(old: &'a Evaluator, new: &'a Evaluator) -> Vec<Pair<'a>> {
    let named = |name| Pair {
        name,
        old: old.gate.catalog.resolve(name),
        new: new.gate.catalog.resolve(name),
    };
    let identify =
        |pair: &Pair<'a>| [pair.old, pair.new].map(|tool| tool.map(|tool| &tool.full_name));
    let removed = old.gate.catalog.entries().iter().filter(|tool| {
        new.gate
            .catalog
            .resolve(&tool.full_name)
            .is_none_or(|other| other.full_name != tool.full_name)
    });
    let mut pairs = Vec::new();
    for tool in new.gate.catalog.entries().iter().chain(removed) {
        let (full, bare) = (named(&tool.full_name), named(&tool.tool.name));
        if identify(&full) == identify(&bare) {
            pairs.push(bare);
            continue;
        }
        let means_this = identify(&bare).contains(&Some(&tool.full_name));
        let is_needed = means_this && full.old.and(full.new).is_some();
        pairs.push(full);
        pairs.extend(is_needed.then_some(bare));
    }
    pairs
}

/// Proofs end at policy, so a later step that may have loosened is unknown.
pub(crate) fn unknowns<'a>(
    old: &'a Evaluator,
    new: &'a Evaluator,
) -> impl Iterator<Item = Unknown> + 'a {
    let kept = new
        .gate
        .catalog
        .entries()
        .iter()
        .filter_map(|after| Some((old.gate.catalog.resolve(&after.full_name)?, after)));
    kept.flat_map(|(before, after)| {
        let name = after.call_name();
        let schema = (before.tool.input_schema != after.tool.input_schema).then(|| {
            sentence!("The schema of {} changed, so it may take input that it refused.", name)
        });
        let rate = is_looser(before.tool.rate_limit, after.tool.rate_limit)
            .then(|| sentence!("The rate limit of {} may admit more calls.", name));
        schema
            .into_iter()
            .chain(rate)
            .map(move |message| Unknown { tool: Some(name.to_owned()), ..Unknown::new(message) })
    })
}

fn is_looser(before: Option<RateLimit>, after: Option<RateLimit>) -> bool {
    match (before, after) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(before), Some(after)) => {
            // The most that the new limit admits in one of the old windows.
            let windows = before.seconds.get().div_ceil(after.seconds.get());
            u64::from(after.calls) * u64::from(windows) > u64::from(before.calls)
        }
    }
}
