//! Matches up the tools of two catalogs.

use super::{Unknown, keys};
use crate::base::sentence;
use crate::decision::Evaluator;
use crate::gate::catalog::{Entry, RateLimit};

/// A name that a call can use, and the tool that it resolves to in each catalog.
pub(super) struct ToolPair<'a> {
    pub name: &'a str,
    pub old: Option<&'a Entry>,
    pub new: Option<&'a Entry>,
}

/// Every tool of either catalog, and every bare name that starts or stops being ambiguous.
pub(super) fn pairs<'a>(old: &'a Evaluator, new: &'a Evaluator) -> Vec<ToolPair<'a>> {
    let (old, new) = (&old.gate.catalog, &new.gate.catalog);
    let named = |name| ToolPair { name, old: old.resolve(name), new: new.resolve(name) };
    let identify =
        |pair: &ToolPair<'a>| [pair.old, pair.new].map(|tool| tool.map(|tool| &tool.full_name));
    let removed = old.entries().iter().filter(|tool| {
        new.resolve(&tool.full_name).is_none_or(|other| other.full_name != tool.full_name)
    });
    let mut pairs = Vec::new();
    for tool in new.entries().iter().chain(removed) {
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

/// Reports each changed schema and each loosened rate limit as unknown, because proofs cover only
/// identity, scopes and rules.
pub(super) fn unknowns<'a>(
    old: &'a Evaluator,
    new: &'a Evaluator,
) -> impl Iterator<Item = Unknown> + 'a {
    let tools = new.gate.catalog.entries().iter();
    let kept = tools.filter_map(|after| Some((old.gate.catalog.resolve(&after.full_name)?, after)));
    kept.flat_map(|(before, after)| {
        let name = after.call_name();
        let (schemas, rates) = (
            [before, after].map(|it| &it.tool.input_schema),
            [before, after].map(|it| it.tool.rate_limit),
        );
        let unknown =
            |message, key| Unknown { tool: Some(name.to_owned()), ..Unknown::new(message, key) };
        let schema = (before.tool.input_schema != after.tool.input_schema).then(|| {
            let message = sentence!(
                "The schema of {} changed, so the tool may accept input that it refused before.",
                name
            );
            unknown(message, keys::key(&format!("schema of {name}"), &schemas))
        });
        let rate = is_looser(before.tool.rate_limit, after.tool.rate_limit).then(|| {
            let message =
                sentence!("The rate limit of {} changed, and may now allow more calls.", name);
            unknown(message, keys::key(&format!("rate limit of {name}"), &rates))
        });
        schema.into_iter().chain(rate)
    })
}

fn is_looser(before: Option<RateLimit>, after: Option<RateLimit>) -> bool {
    match (before, after) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(before), Some(after)) => {
            // Compare the old limit with the most calls that the new one admits in one old window.
            let windows = before.seconds.get().div_ceil(after.seconds.get());
            u64::from(after.calls) * u64::from(windows) > u64::from(before.calls)
        }
    }
}
