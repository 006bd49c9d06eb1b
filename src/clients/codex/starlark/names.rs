//! Checks that every name is defined. Codex does so before it runs a file, so a mistake counts even
//! in code that never runs.

use std::collections::HashSet;

use super::builtins::{FUNCTIONS, UNMODELLED_NAMES};
use super::syntax::{Expression, Kind, Statement};
use super::{Fault, Signature};
use crate::base::{contains_word, sentence};

struct Names<'a> {
    host: &'static [Signature],
    scopes: Vec<HashSet<&'a str>>,
}

pub(super) fn check(program: &[Statement<'_>], host: &'static [Signature]) -> Result<(), Fault> {
    Names { host, scopes: Vec::new() }.scope(HashSet::new(), program)
}

/// Adds the names that the statements assign, outside functions and comprehensions.
fn assigned<'a>(statements: &[Statement<'a>], names: &mut HashSet<&'a str>) {
    for statement in statements {
        match statement {
            Statement::Assign { target, .. } => bound(target, names),
            Statement::If(branches) => branches.iter().for_each(|it| assigned(&it.1, names)),
            Statement::For { target, body, .. } => {
                bound(target, names);
                assigned(body, names);
            }
            _ => {}
        }
    }
}

fn bound<'a>(target: &Expression<'a>, names: &mut HashSet<&'a str>) {
    match &target.kind {
        Kind::Name(name) => _ = names.insert(name),
        Kind::List(items) | Kind::Tuple(items) => items.iter().for_each(|it| bound(it, names)),
        _ => {}
    }
}

impl<'a> Names<'a> {
    fn scope(&mut self, mut names: HashSet<&'a str>, body: &[Statement<'a>]) -> Result<(), Fault> {
        assigned(body, &mut names);
        self.scopes.push(names);
        self.statements(body).inspect(|()| _ = self.scopes.pop())
    }

    fn statements(&mut self, statements: &[Statement<'a>]) -> Result<(), Fault> {
        statements.iter().try_for_each(|statement| match statement {
            Statement::Expression(value) | Statement::Return(Some(value)) => self.expression(value),
            Statement::Assign { target, value, .. } => {
                self.expression(target).and(self.expression(value))
            }
            Statement::If(branches) => branches.iter().try_for_each(|(condition, body)| {
                condition.iter().try_for_each(|it| self.expression(it))?;
                self.statements(body)
            }),
            Statement::For { values, body, .. } => {
                self.expression(values).and(self.statements(body))
            }
            _ => Ok(()),
        })
    }

    fn expression(&mut self, Expression { span, kind }: &Expression<'a>) -> Result<(), Fault> {
        match kind {
            Kind::Name(name) => self.name(name, span.start),
            Kind::List(items)
            | Kind::Tuple(items)
            | Kind::Dictionary(items)
            | Kind::Operation(_, items) => items.iter().try_for_each(|it| self.expression(it)),
            Kind::Attribute(value, _) => self.expression(value),
            Kind::Call(function, arguments) => {
                self.expression(function)?;
                arguments.iter().try_for_each(|it| self.expression(&it.1))
            }
            Kind::Comprehension { item, clauses, .. } => {
                let mut names = HashSet::new();
                clauses.iter().flat_map(|it| &it.target).for_each(|it| bound(it, &mut names));
                self.scopes.push(names);
                clauses.iter().try_for_each(|it| self.expression(&it.value))?;
                self.expression(item).inspect(|()| _ = self.scopes.pop())
            }
            Kind::Function(function) => {
                let parameters = function.parameters.iter();
                parameters
                    .clone()
                    .flat_map(|it| &it.default)
                    .try_for_each(|it| self.expression(it))?;
                self.scope(parameters.map(|it| it.name).collect(), &function.body)
            }
            Kind::Number(_) | Kind::Text(_) | Kind::Format(_) => Ok(()),
        }
    }

    fn name(&self, name: &str, at: usize) -> Result<(), Fault> {
        let is_known = self.host.iter().any(|it| it.0 == name)
            || self.scopes.iter().any(|scope| scope.contains(name))
            || matches!(name, "True" | "False" | "None")
            || contains_word(FUNCTIONS, name);
        match is_known {
            true => Ok(()),
            false if contains_word(UNMODELLED_NAMES, name) => Err(Fault::uses(at, name)),
            false => Err(Fault::invalid(at, sentence!("the name {} is not defined", name))),
        }
    }
}
