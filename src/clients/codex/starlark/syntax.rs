//! The tree of a Starlark program.

use std::ops::Range;
use std::rc::Rc;

pub(super) enum Statement<'a> {
    Expression(Expression<'a>),
    /// The operator is empty for `=`, and `+` for `+=`.
    Assign {
        target: Expression<'a>,
        operator: &'a str,
        value: Expression<'a>,
    },
    If(Vec<(Option<Expression<'a>>, Vec<Statement<'a>>)>),
    For {
        target: Expression<'a>,
        values: Expression<'a>,
        body: Vec<Statement<'a>>,
    },
    Return(Option<Expression<'a>>),
    Break,
    Continue,
    Pass,
}

pub(super) struct Expression<'a> {
    pub span: Range<usize>,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    Name(&'a str),
    Number(i64),
    Text(Rc<str>),
    /// An f-string.
    Format(Rc<str>),
    List(Vec<Expression<'a>>),
    Tuple(Vec<Expression<'a>>),
    /// Each entry is a tuple of a key and a value.
    Dictionary(Vec<Expression<'a>>),
    Comprehension {
        is_dictionary: bool,
        item: Box<Expression<'a>>,
        clauses: Vec<Clause<'a>>,
    },
    /// An operator and its operands. `if` has the condition and both values, `[` is an index, and
    /// `:` is a slice with its value, start and end. `annotated` has a value and the name of its type.
    Operation(&'a str, Vec<Expression<'a>>),
    Attribute(Box<Expression<'a>>, &'a str),
    Call(Box<Expression<'a>>, Vec<(Passed<'a>, Expression<'a>)>),
    /// A `lambda`, or the value that a `def` assigns.
    Function(Box<Function<'a>>),
}

/// `for target in value`, or `if value` when there is no target.
pub(super) struct Clause<'a> {
    pub target: Option<Expression<'a>>,
    pub value: Expression<'a>,
}

/// How an argument is passed, in the order that a call must follow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passed<'a> {
    ByPosition,
    ByName(&'a str),
    /// `*list`
    Positions,
    /// `**dictionary`
    Names,
}

pub(super) struct Function<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub body: Vec<Statement<'a>>,
}

pub(super) struct Parameter<'a> {
    /// `*`, `**` or nothing.
    pub stars: &'a str,
    pub name: &'a str,
    pub default: Option<Expression<'a>>,
    /// The type in its annotation, without what follows in brackets.
    pub annotation: Option<&'a str>,
}
