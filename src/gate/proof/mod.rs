//! The prover, which finds a tool input that satisfies a query or proves that none exists.
//!
//! A query describes inputs by the rules that do and do not match them. [`search`] chooses which
//! constraints must hold and which must not. [`input`] then builds JSON that fits those choices,
//! one argument at a time. The answer is "impossible" only when every case has been ruled out. If
//! no input is found and some case was abandoned, the answer is "unknown".

mod candidates;
mod contradictions;
mod guide;
mod input;
mod outcomes;
mod overlap;
mod query;
mod search;
mod text;
mod value;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use overlap::Overlaps;
pub(crate) use query::{Demand, Query, RuleCondition};

use super::catalog::Entry;
use super::policy::Constraint;
use crate::base::{Work, limits};
use guide::SchemaGuide;
use input::InputBuilder;
use text::TextFinder;

/// The result of a search: an example, a proof that there is none, or neither.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer<T> {
    Found(T),
    Impossible,
    Unknown,
}

impl<T> Answer<T> {
    pub(crate) fn found(self) -> Option<T> {
        if let Self::Found(witness) = self { Some(witness) } else { None }
    }

    pub(crate) fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible)
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Found(witness) => Answer::Found(change(witness)),
            Self::Impossible => Answer::Impossible,
            Self::Unknown => Answer::Unknown,
        }
    }

    /// Tries `other` unless an example was found. The result is impossible only if both are.
    fn or(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Impossible => other(),
            Self::Unknown => other().found().map_or(Self::Unknown, Self::Found),
        }
    }
}

/// The kind of input that a search looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// Any JSON input. Only with this aim is [`Answer::Impossible`] a proof.
    Any,
    /// An input that looks natural and fits the tool's schema.
    Fitting,
}

/// Alternative queries. An input needs to satisfy only one of them.
pub(crate) type Queries<'a> = Box<dyn Iterator<Item = Query<'a>> + 'a>;

/// Answers queries about tools, and caches automata and schema data between queries.
pub(crate) struct Prover<'w> {
    pub work: &'w Work,
    /// The work allowed for one search through a list of alternative queries.
    budget: usize,
    texts: TextFinder<'w>,
    guides: RefCell<HashMap<*const Entry, Rc<SchemaGuide<'w>>>>,
}

impl<'w> Prover<'w> {
    pub(crate) fn new(work: &'w Work) -> Self {
        Self {
            work,
            budget: limits::PROOF_WORK,
            texts: TextFinder::new(work),
            guides: RefCell::default(),
        }
    }

    /// A prover that gives up sooner. Lints use it, because they run queries for every rule.
    pub(crate) fn with_small_budget(work: &'w Work) -> Self {
        Self { budget: limits::PROOF_WORK / 40, ..Self::new(work) }
    }

    /// Whether any input satisfies one of the queries.
    pub(crate) async fn exists(&self, tool: &'w Entry, mut queries: Queries<'_>) -> Answer<()> {
        self.first(tool, &mut queries, Aim::Any).await.map(|_| ())
    }

    /// Whether the constraints of a deny rule are proved never to hold together, which suggests a
    /// mistake.
    ///
    /// Returns `false` if a negated constraint can never hold by itself, since that is deliberate.
    /// For example, "not within `.`" never holds, but the rule still denies `/x` and `../x`,
    /// because those paths are unevaluable.
    pub(crate) async fn finds_contradiction(
        &self,
        tool: &'w Entry,
        constraints: &[Constraint],
    ) -> bool {
        let never_hold = async |constraints| {
            let query = Query::given(RuleCondition::some_value_holds(constraints));
            self.exists(tool, query.alone()).await.is_impossible()
        };
        if !never_hold(constraints).await {
            return false;
        }
        for negated in constraints.iter().filter(|it| it.not) {
            if never_hold(std::slice::from_ref(negated)).await {
                return false;
            }
        }
        true
    }

    /// An input that satisfies one of the queries, preferably one that fits the tool's schema.
    pub(crate) async fn example(&self, tool: &'w Entry, mut queries: Queries<'_>) -> Answer<Value> {
        let (query, input) = match self.first(tool, &mut queries, Aim::Any).await {
            Answer::Found(witness) => witness,
            other => return other.map(|(_, input)| input),
        };
        let mut rest: Queries<'_> = Box::new(std::iter::once(query).chain(queries));
        let fitting = self.first(tool, &mut rest, Aim::Fitting).await.found();
        Answer::Found(fitting.map_or(input, |(_, input)| input))
    }

    /// A plausible input for the tool, based only on its schema.
    pub(crate) fn sample(&self, tool: &'w Entry) -> Value {
        self.guide(tool).sample().clone()
    }

    /// The first query that can be satisfied, with an input that satisfies it. Each query gets at
    /// most a quarter of the budget, so that a hard one leaves some for the others.
    async fn first<'a>(
        &self,
        tool: &'w Entry,
        queries: &mut Queries<'a>,
        aim: Aim,
    ) -> Answer<(Query<'a>, Value)> {
        let budget =
            if aim == Aim::Any { self.budget } else { self.budget.min(limits::PROOF_WORK / 20) };
        let (start, mut answer) = (self.work.mark(), Answer::Impossible);
        for mut query in queries {
            let Some(left) = budget.checked_sub(self.work.since(start)) else {
                return Answer::Unknown;
            };
            query.prune(self.work);
            let guide = self.guide(tool);
            let builder = InputBuilder::new(&guide, &self.texts, self.work, aim);
            match search::run(&query, &builder, left.min(budget / 4)).await {
                Answer::Found(input) => return Answer::Found((query, input)),
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
            }
        }
        answer
    }

    fn guide(&self, tool: &'w Entry) -> Rc<SchemaGuide<'w>> {
        let mut guides = self.guides.borrow_mut();
        let new = || Rc::new(SchemaGuide::new(tool, &self.texts, self.work));
        guides.entry(std::ptr::from_ref(tool)).or_insert_with(new).clone()
    }
}
