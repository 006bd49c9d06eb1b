//! Tests, as a workspace stores them.

use serde::{Deserialize, Serialize};

use crate::base::{Call, Problem, Verdict, secrets};
use crate::clients::Goal;
use crate::gate::policy::{Constraint, Rule, ToolNames};

/// A test has one of three forms: a `call` with the verdict to `expect`, a kind of call that must
/// `never` run without a prompt, or a `goal`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "WrittenTest", into = "WrittenTest")]
pub struct Test {
    pub name: String,
    pub check: Check,
}

impl Test {
    /// The test's name with secrets masked. A value that is a secret in the test's call or
    /// constraints is masked in the name too.
    pub fn shown_name(&self) -> String {
        let known = match &self.check {
            Check::Call { call, .. } => call.secrets(),
            Check::Never(never) => never.as_rule().secrets(),
            Check::Goal(_) => secrets::Known::default(),
        };
        known.hide(&secrets::mask(&self.name))
    }
}

/// What a test checks.
#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    Call {
        call: Call,
        expect: Verdict,
    },
    Never(Never),
    /// Passes if the client's settings block every known violation that a rule can block.
    Goal(Goal),
}

/// The calls that must never run without a prompt. Describe them with the same fields as in a deny
/// rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Never {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub tool: ToolNames,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Constraint>,
    /// Whether a prompt fails the test too. It is written as `"expect": "deny"` beside `never`.
    #[serde(skip)]
    pub must_refuse: bool,
}

impl Never {
    /// The deny rule that matches the same calls.
    pub fn as_rule(&self) -> Rule {
        let Self { agent, server, tool, constraints, .. } = self.clone();
        Rule {
            id: 0,
            agent,
            effect: Verdict::Deny,
            server,
            tool,
            priority: 0,
            constraints,
            note: None,
        }
    }
}

/// A test has one of three forms: a `call` with the verdict to `expect`, a kind of call that must
/// `never` run without a prompt, or a `goal`.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct WrittenTest {
    name: String,
    /// The verdict that the `call` must get. In a `never` test, it can only be `deny`, which means
    /// that the calls must be refused and a prompt is not enough.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expect: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call: Option<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    never: Option<Never>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    goal: Option<Goal>,
}

impl TryFrom<WrittenTest> for Test {
    type Error = Problem;

    fn try_from(written: WrittenTest) -> Result<Self, Problem> {
        let check = match (written.call, written.expect, written.never, written.goal) {
            (Some(call), Some(expect), None, None) => {
                call.caller()?;
                Check::Call { call, expect }
            }
            (None, expect @ (None | Some(Verdict::Deny)), Some(never), None) => {
                Check::Never(Never { must_refuse: expect.is_some(), ..never })
            }
            (None, Some(_), Some(_), None) => {
                return Err(Problem::new("in a `never` test, `expect` can only be `deny`")
                    .help("leave out `expect` if a prompt is acceptable for these calls"));
            }
            (None, None, None, Some(goal)) => goal.validate().map(|()| Check::Goal(goal))?,
            _ => {
                return Err(Problem::new(
                    "a test must have exactly one of these: `call` together with `expect`, `never`, or `goal`",
                ));
            }
        };
        Ok(Self { name: written.name, check })
    }
}

impl From<Test> for WrittenTest {
    fn from(test: Test) -> Self {
        let named = Self { name: test.name, ..Self::default() };
        match test.check {
            Check::Call { call, expect } => {
                Self { call: Some(call), expect: Some(expect), ..named }
            }
            Check::Never(never) => {
                let expect = never.must_refuse.then_some(Verdict::Deny);
                Self { never: Some(never), expect, ..named }
            }
            Check::Goal(goal) => Self { goal: Some(goal), ..named },
        }
    }
}
