//! The tools, folders, hosts and values that the calls in a gate's log really used.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Number, Value};

use super::folders;
use super::gate_log::{NOT_LOGGED, Use};
use crate::analysis::guided::{Limit, Subject};
use crate::base::names::has_word;
use crate::base::{Call, Verdict, secrets};
use crate::decision::Evaluator;
use crate::gate::catalog::schema::{Kind, argument_paths};
use crate::gate::catalog::{Catalog, ToolId};
use crate::gate::policy::Rule;
use crate::gate::policy::constraint::{Anchors, ArgPath, Evaluation, host, number};

/// An argument with more different values than this is left free.
const MOST_VALUES: usize = 20;
/// The calls that are kept to check the proposal with, for each tool.
const SAMPLES: usize = 200;
const SAMPLE_BYTES: usize = 8 * 1024 * 1024;

/// Marks the rules of a proposal, so that the next one replaces them.
pub(super) const NOTE: &str = "Proposed from a log.";

pub(super) fn is_proposed(rule: &Rule) -> bool {
    rule.note.as_deref() == Some(NOTE)
}

/// What one argument of one tool was given.
pub(super) struct Argument {
    pub path: ArgPath,
    /// Whether it names a folder or a host, and so says how far the tool can reach.
    pub is_place: bool,
    /// An error says why no limit fits the calls.
    pub seen: Result<Seen, &'static str>,
}

pub(super) enum Seen {
    Folders { all: BTreeSet<String>, takes_files: bool },
    Hosts(BTreeSet<String>),
    Values(BTreeSet<String>),
    Largest(Option<Number>),
}

pub(super) struct ToolUse {
    /// The rule that is needed for the calls that none of the user's rules decides. It asks unless
    /// one of them is known to have run.
    pub needs: Option<Verdict>,
    pub arguments: Vec<Argument>,
    /// Some of the calls, with the folders that each was made in.
    pub samples: Vec<(Call, Anchors)>,
}

#[derive(Default)]
pub(super) struct Uses {
    /// The arguments that could be limited. They are found when the first call is seen.
    limits: Option<HashMap<ToolId, Vec<(ArgPath, Subject)>>>,
    pub by_agent: BTreeMap<String, BTreeMap<ToolId, ToolUse>>,
    sample_bytes: usize,
}

impl Uses {
    /// `bytes` is the length of the call's line.
    pub(super) fn add(
        &mut self,
        policy: &Evaluator,
        call: &Call,
        made: Use,
        anchors: Anchors,
        bytes: usize,
    ) {
        let catalog = &policy.gate.catalog;
        let identity = call.caller().ok().flatten().and_then(|it| policy.gate.directory.find(it));
        let Some((identity, entry)) = identity.zip(catalog.resolve(&call.tool)) else { return };
        let input = call.input.arguments().ok();
        // Masks and left-out texts may not fit the schema, although the real call did.
        let is_valid = input.is_some_and(|it| entry.validate(it).is_ok());
        let limits = self.limits.get_or_insert_with(|| limits_by_tool(catalog));
        // Every agent in a delegation chain decides the call with its own rules.
        for agent in &identity.agents {
            let tools = self.by_agent.entry(agent.id.clone()).or_default();
            let own = tools.entry(entry.id).or_insert_with(|| {
                let texts = limits
                    .get(&entry.id)
                    .into_iter()
                    .flatten()
                    .map(|(arg, subject)| Argument::new(&entry.tool.name, arg, subject));
                let amounts = amounts(&entry.tool.input_schema).map(|path| Argument {
                    path,
                    is_place: false,
                    seen: Ok(Seen::Largest(None)),
                });
                ToolUse {
                    needs: None,
                    arguments: texts.chain(amounts).collect(),
                    samples: Vec::new(),
                }
            });
            let decides = |rule: &Rule| {
                !is_proposed(rule)
                    && rule.covers_agent(&agent.id)
                    && input.is_some_and(|it| rule.outcome(it) == Evaluation::Held)
            };
            if own.needs != Some(Verdict::Allow)
                && !policy.gate.policy.rules_naming(entry).any(|(_, rule)| decides(rule))
            {
                own.needs = Some(if made == Use::Ran { Verdict::Allow } else { Verdict::Ask });
            }
            for Argument { path, seen, .. } in &mut own.arguments {
                let values = input.map_or(vec![None], |it| path.select(it));
                if let Ok(Err(cause)) = seen.as_mut().map(|it| it.add(&values, &anchors)) {
                    *seen = Err(cause);
                }
            }
            if is_valid && own.samples.len() < SAMPLES && self.sample_bytes < SAMPLE_BYTES {
                self.sample_bytes += bytes;
                own.samples.push((call.clone(), anchors.clone()));
            }
        }
    }
}

fn limits_by_tool(catalog: &Catalog) -> HashMap<ToolId, Vec<(ArgPath, Subject)>> {
    let mut by_tool: HashMap<_, Vec<_>> = HashMap::new();
    for Limit { subject, uses, .. } in Limit::all(catalog) {
        uses.into_iter()
            .for_each(|it| by_tool.entry(it.tool).or_default().push((it.arg, subject.clone())));
    }
    by_tool
}

/// The numbers that say how much. A larger id or page is no larger a risk.
fn amounts(schema: &Value) -> impl Iterator<Item = ArgPath> {
    let fields = argument_paths(schema).into_iter();
    let numbers = fields.filter(|it| {
        !it.kinds.is_empty()
            && it.kinds.iter().all(|kind| matches!(kind, Kind::Number | Kind::Integer))
    });
    numbers
        .filter(|it| has_word(&it.name, "amount cents cost price quantity total"))
        .filter_map(|it| it.name.parse().ok())
}

impl Argument {
    fn new(tool: &str, path: &ArgPath, subject: &Subject) -> Self {
        let takes_files = ![tool, path.as_str()]
            .iter()
            .any(|it| has_word(it, "cwd dir directory folder tree workdir"));
        let seen = match subject {
            Subject::Folders => Seen::Folders { all: BTreeSet::new(), takes_files },
            Subject::Hosts => Seen::Hosts(BTreeSet::new()),
            Subject::Values(_) => Seen::Values(BTreeSet::new()),
        };
        Self {
            path: path.clone(),
            is_place: !matches!(subject, Subject::Values(_)),
            seen: Ok(seen),
        }
    }
}

impl Seen {
    /// Adds the values of one call. Fails if no limit can fit the calls any more.
    ///
    /// A rule can keep the items of a list in one of several places, but not each in its own. So
    /// each call adds one place, which holds all of its values.
    fn add(&mut self, values: &[Option<&Value>], anchors: &Anchors) -> Result<(), &'static str> {
        let mut own = BTreeSet::new();
        for value in values {
            let value = value.filter(|it| !it.is_null()).ok_or("some calls leave it out")?;
            let text = value.as_str().ok_or("some of its values are not text");
            let whole = || match text? {
                text if text.contains(secrets::MASK_START) || text.starts_with(NOT_LOGGED) => {
                    Err("the log does not have all of its values")
                }
                text => Ok(text),
            };
            match self {
                Self::Largest(largest) => {
                    let new =
                        number::read(value).map_err(|_| "some of its values are not numbers")?;
                    if largest.as_ref().is_none_or(|old| number::compare(&new, old).is_gt()) {
                        *largest = Some(new);
                    }
                }
                Self::Folders { takes_files, .. } => {
                    folders::insert(&mut own, &folders::of(whole()?, *takes_files, anchors)?)
                }
                Self::Hosts(_) => {
                    _ = own.insert(
                        host::host_of(text?)
                            .map_err(|_| "some of its values are not plain web addresses")?,
                    )
                }
                Self::Values(_) => _ = own.insert(whole()?.to_owned()),
            }
        }
        match self {
            Self::Largest(_) => Ok(()),
            Self::Folders { all, .. } => {
                folders::widen(&mut own, 1).ok_or("one call has paths in unrelated folders")?;
                own.iter().for_each(|it| folders::insert(all, it));
                if all.iter().any(|it| it.starts_with('.'))
                    && !all.iter().all(|it| it.starts_with('.'))
                {
                    return Err("it has both absolute and relative paths");
                }
                folders::widen(all, MOST_VALUES).ok_or("it has too many different folders")
            }
            Self::Hosts(_) if own.len() > 1 => Err("one call has addresses on several hosts"),
            Self::Hosts(all) | Self::Values(all) => {
                all.extend(own);
                if all.len() > MOST_VALUES {
                    Err("it has too many different values")
                } else {
                    Ok(())
                }
            }
        }
    }
}
