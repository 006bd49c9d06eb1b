//! Finding a call's input that meets a goal, or proving that none does.
//!
//! [`search`] decides which constraints must hold and which must not. [`input`] builds JSON in which
//! they do, or shows that there is none, one argument at a time. Only those two ever answer
//! "impossible", each by exhausting every case; whatever they cannot exhaust is "unknown".

mod candidates;
mod families;
mod goal;
mod guide;
mod input;
mod search;
mod text;
mod value;
mod wanted;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use goal::{Condition, Demand, Goal};

use super::catalog::Entry;
use super::policy::Constraint;
use crate::base::{Work, limits};
use guide::Guide;
use input::Builder;
use text::Texts;

/// A witness, a proof that there is none, or neither.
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

    /// Either case will do, so it takes both to be impossible.
    fn or(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Impossible => other(),
            Self::Unknown => other().found().map_or(Self::Unknown, Self::Found),
        }
    }
}

/// What kind of input a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// Any at all. Only with this aim is "impossible" a proof.
    Any,
    /// One that looks natural and fits the tool's schema.
    Fitting,
}

/// Alternatives: an input that meets any one of them will do.
pub(crate) type Goals<'a> = Box<dyn Iterator<Item = Goal<'a>> + 'a>;

/// Answers questions about tools that outlive it, and keeps what one question can save the next.
pub(crate) struct Prover<'w> {
    pub work: &'w Work,
    /// The work that one question may take.
    budget: usize,
    texts: Texts<'w>,
    guides: RefCell<HashMap<*const Entry, Rc<Guide<'w>>>>,
}

impl<'w> Prover<'w> {
    pub(crate) fn new(work: &'w Work) -> Self {
        Self {
            work,
            budget: limits::PROOF_WORK,
            texts: Texts::new(work),
            guides: RefCell::default(),
        }
    }

    /// For lints, which ask of every rule and lose little by giving up.
    pub(crate) fn with_small_budget(work: &'w Work) -> Self {
        Self { budget: limits::PROOF_WORK / 40, ..Self::new(work) }
    }

    /// Whether any input meets a goal.
    pub(crate) async fn exists(&self, tool: &'w Entry, mut goals: Goals<'_>) -> Answer<()> {
        self.first(tool, &mut goals, Aim::Any).await.map(|_| ())
    }

    /// Whether a deny with these constraints is proved to match no call that it can read, and that
    /// is a slip. It is not where one asks for just that: only `/x` or `../x` is outside `.`.
    pub(crate) async fn finds_contradiction(
        &self,
        tool: &'w Entry,
        constraints: &[Constraint],
    ) -> bool {
        let never_hold = async |constraints| {
            let goal = Goal::given(Condition::some_value_holds(constraints));
            self.exists(tool, goal.alone()).await.is_impossible()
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

    /// An input that meets a goal, and fits the tool's schema if such a one can be found.
    pub(crate) async fn example(&self, tool: &'w Entry, mut goals: Goals<'_>) -> Answer<Value> {
        let (goal, input) = match self.first(tool, &mut goals, Aim::Any).await {
            Answer::Found(witness) => witness,
            other => return other.map(|(_, input)| input),
        };
        let mut rest: Goals<'_> = Box::new(std::iter::once(goal).chain(goals));
        let fitting = self.first(tool, &mut rest, Aim::Fitting).await.found();
        Answer::Found(fitting.map_or(input, |(_, input)| input))
    }

    /// A plausible input, with no goal to meet.
    pub(crate) fn sample(&self, tool: &'w Entry) -> Value {
        self.guide(tool).sample().clone()
    }

    async fn first<'a>(
        &self,
        tool: &'w Entry,
        goals: &mut Goals<'a>,
        aim: Aim,
    ) -> Answer<(Goal<'a>, Value)> {
        let budget =
            if aim == Aim::Any { self.budget } else { self.budget.min(limits::PROOF_WORK / 20) };
        let (start, mut answer) = (self.work.mark(), Answer::Impossible);
        for mut goal in goals {
            // One hard goal may not use up the budget that an easy one after it needs.
            let Some(left) = budget.checked_sub(self.work.since(start)) else {
                return Answer::Unknown;
            };
            goal.prune(self.work);
            let guide = self.guide(tool);
            let builder = Builder::new(&guide, &self.texts, self.work, aim);
            match search::run(&goal, &builder, left.min(budget / 4)).await {
                Answer::Found(input) => return Answer::Found((goal, input)),
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
            }
        }
        answer
    }

    fn guide(&self, tool: &'w Entry) -> Rc<Guide<'w>> {
        let mut guides = self.guides.borrow_mut();
        let new = || Rc::new(Guide::new(tool, &self.texts, self.work));
        guides.entry(std::ptr::from_ref(tool)).or_insert_with(new).clone()
    }
}
