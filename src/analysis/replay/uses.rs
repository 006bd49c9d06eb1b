//! The tools, folders, hosts and values that the calls in a gate's log really used.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Number, Value};

use super::gate_log::{NOT_LOGGED, Use};
use crate::analysis::guided::{Limit, Subject};
use crate::base::names::has_word;
use crate::base::{Call, Verdict, secrets};
use crate::decision::Evaluator;
use crate::gate::catalog::schema::{Kind, argument_paths};
use crate::gate::catalog::{Catalog, ToolId};
use crate::gate::policy::Rule;
use crate::gate::policy::constraint::{Anchors, ArgPath, Evaluation, folder, host, number};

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
pub(super) enum Seen {
    Folders(BTreeSet<String>),
    Hosts(BTreeSet<String>),
    Values(BTreeSet<String>),
    Largest(Option<Number>),
    /// No limit fits the calls, for this reason.
    Free(&'static str),
}

pub(super) struct ToolUse {
    /// The rule that is needed for the calls that none of the user's rules decides. It asks unless
    /// one of them is known to have run.
    pub needs: Option<Verdict>,
    pub arguments: Vec<(ArgPath, Seen)>,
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
                    .map(|(arg, subject)| (arg.clone(), Seen::new(subject)));
                let amounts =
                    amounts(&entry.tool.input_schema).map(|arg| (arg, Seen::Largest(None)));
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
            for (arg, seen) in &mut own.arguments {
                for value in input.map_or(vec![None], |it| arg.select(it)) {
                    if let Err(cause) = seen.add(value, &anchors) {
                        *seen = Seen::Free(cause);
                    }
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

impl Seen {
    fn new(subject: &Subject) -> Self {
        match subject {
            Subject::Folders => Self::Folders(BTreeSet::new()),
            Subject::Hosts => Self::Hosts(BTreeSet::new()),
            Subject::Values(_) => Self::Values(BTreeSet::new()),
        }
    }

    /// Fails if no limit can fit the calls any more.
    fn add(&mut self, value: Option<&Value>, anchors: &Anchors) -> Result<(), &'static str> {
        if let Self::Free(_) = self {
            return Ok(());
        }
        let value = value.filter(|it| !it.is_null()).ok_or("some calls leave it out")?;
        let text = || match value.as_str() {
            Some(text) if text.contains(secrets::MASK_START) || text.starts_with(NOT_LOGGED) => {
                Err("the log does not have all of its values")
            }
            text => text.ok_or("some of its values are not text"),
        };
        let (all, new) = match self {
            Self::Free(_) => return Ok(()),
            Self::Largest(largest) => {
                let new = number::read(value).map_err(|_| "some of its values are not numbers")?;
                if largest.as_ref().is_none_or(|old| number::compare(&new, old).is_gt()) {
                    *largest = Some(new);
                }
                return Ok(());
            }
            Self::Folders(all) => return add_path(all, text()?, anchors),
            Self::Hosts(all) => (
                all,
                host::host_of(text()?)
                    .map_err(|_| "some of its values are not plain web addresses")?,
            ),
            Self::Values(all) => (all, text()?.to_owned()),
        };
        all.insert(new);
        if all.len() > MOST_VALUES { Err("it has too many different values") } else { Ok(()) }
    }
}

/// Adds the folder that a path is in. If that makes too many, the deepest give way to their parents.
fn add_path(all: &mut BTreeSet<String>, path: &str, anchors: &Anchors) -> Result<(), &'static str> {
    let segments = folder::resolve(path).map_err(|_| "some of its paths cannot be checked")?;
    let is_absolute = path.starts_with('/');
    if all.first().is_some_and(|it| it.starts_with(['/', '$']) != is_absolute) {
        return Err("it has both absolute and relative paths");
    }
    let plain = if is_absolute {
        anchors.portable(&format!("/{}", segments.join("/")))
    } else {
        format!("./{}", segments.join("/"))
    };
    // A name with an extension is taken for a file, whose neighbours are likely to be needed too.
    let is_file =
        plain.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
    insert_folder(all, parent(&plain).filter(|_| is_file).unwrap_or(plain.trim_end_matches("/.")));
    while all.len() > MOST_VALUES {
        let deepest =
            all.iter().filter_map(|it| parent(it)).max_by_key(|it| it.matches('/').count());
        let wider = deepest.ok_or("it has too many different folders")?.to_owned();
        insert_folder(all, &wider);
    }
    Ok(())
}

/// A proposal is never widened to the whole disk or the whole home folder.
fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(parent, _)| parent).filter(|it| !matches!(*it, "" | "${home}"))
}

/// Keeps only the outermost folders.
fn insert_folder(all: &mut BTreeSet<String>, new: &str) {
    let contains = |outer: &str, inner: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || outer.ends_with('/'))
    };
    if !all.iter().any(|old| contains(old, new)) {
        all.retain(|old| !contains(new, old));
        all.insert(new.to_owned());
    }
}

/// The innermost folder that contains all of these, unless that is too wide.
pub(super) fn common_folder(folders: &BTreeSet<String>) -> Option<String> {
    let mut all = folders.clone();
    while all.len() > 1 {
        let wider = all.iter().filter_map(|it| parent(it)).max_by_key(|it| it.len())?.to_owned();
        insert_folder(&mut all, &wider);
    }
    all.pop_first()
}
