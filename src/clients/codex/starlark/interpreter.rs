//! Runs a Starlark program.

use std::collections::HashMap;
use std::ops::Range;

use super::builtins::{Arguments, FUNCTIONS};
use super::syntax::{Clause, Expression, Function, Kind, Passed, Statement};
use super::value::{Evaluated, Heap, Value};
use super::{Fault, HostCall, Signature};
use crate::base::{limits, sentence};

/// The steps that a scope or a call to Codex counts for, as they take more memory than a value.
const SCOPE_STEPS: usize = 8;

/// How a block ended.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

struct Scope<'p> {
    variables: HashMap<&'p str, Value>,
    parent: Option<usize>,
}

#[derive(Clone)]
struct Closure<'p> {
    function: &'p Function<'p>,
    defaults: Vec<Option<Value>>,
    scope: usize,
}

pub(super) struct Interpreter<'p> {
    host: &'static [Signature],
    heap: Heap,
    scopes: Vec<Scope<'p>>,
    closures: Vec<Closure<'p>>,
    calls: Vec<HostCall>,
    /// The outermost call that is running.
    outermost: Option<Range<usize>>,
    depth: usize,
}

impl<'p> Interpreter<'p> {
    pub(super) fn new(host: &'static [Signature]) -> Self {
        let (heap, scopes, closures, calls, outermost, depth) = Default::default();
        Self { host, heap, scopes, closures, calls, outermost, depth }
    }

    pub(super) fn run(mut self, program: &'p [Statement<'p>]) -> Evaluated<Vec<HostCall>> {
        let scope = self.scope(None)?;
        for statement in program {
            let before = self.calls.len();
            self.statement(statement, scope)?;
            if let (Statement::Expression(whole), Some([only])) =
                (statement, self.calls.get_mut(before..))
            {
                only.is_statement = only.span == whole.span;
            }
        }
        Ok(self.calls)
    }

    fn scope(&mut self, parent: Option<usize>) -> Evaluated<usize> {
        self.scopes.push(Scope { variables: HashMap::new(), parent });
        self.heap.spend(SCOPE_STEPS).map(|()| self.scopes.len() - 1)
    }

    fn variable(scopes: &[Scope<'_>], name: &str, scope: usize) -> Option<Value> {
        let mut outwards = std::iter::successors(scopes.get(scope), |it| scopes.get(it.parent?));
        outwards.find_map(|it| it.variables.get(name)).cloned()
    }

    fn name(&self, name: &str, scope: usize) -> Evaluated {
        let builtin = || match name {
            "None" => Some(Value::None),
            "True" | "False" => Some(Value::Bool(name == "True")),
            _ => {
                let mut all = self.host.iter().map(|it| it.0).chain(FUNCTIONS.split(' '));
                all.find(|it| *it == name).map(Value::Builtin)
            }
        };
        let unset = || self.heap.invalid(sentence!("{} is used before it has a value", name));
        Self::variable(&self.scopes, name, scope).or_else(builtin).map_or_else(unset, Ok)
    }

    /// Runs `step` one level deeper, so that recursion in the program cannot overflow the stack.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        self.depth += 1;
        self.heap.spend(if self.depth > 2 * limits::STARLARK_DEPTH { usize::MAX } else { 1 })?;
        step(self).inspect(|_| self.depth -= 1)
    }

    fn block(&mut self, statements: &'p [Statement<'p>], scope: usize) -> Evaluated<Flow> {
        for statement in statements {
            match self.nested(|this| this.statement(statement, scope))? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &'p Statement<'p>, scope: usize) -> Evaluated<Flow> {
        match statement {
            Statement::Expression(value) => _ = self.evaluate(value, scope)?,
            Statement::Assign { target, operator: "", value } => {
                let value = self.evaluate(value, scope)?;
                self.assign(target, value, scope)?;
            }
            Statement::Assign { target, operator, value } => {
                self.update(target, operator, value, scope)?
            }
            Statement::If(branches) => {
                for (condition, body) in branches {
                    if condition.as_ref().map_or(Ok(true), |it| self.holds(it, scope))? {
                        return self.block(body, scope);
                    }
                }
            }
            Statement::For { target, values, body } => {
                return self.each(target, values, scope, &mut |this| this.block(body, scope));
            }
            Statement::Return(None) => return Ok(Flow::Return(Value::None)),
            Statement::Return(Some(value)) => return self.evaluate(value, scope).map(Flow::Return),
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Pass => {}
        }
        Ok(Flow::Next)
    }

    /// `target += value` and the like.
    fn update(
        &mut self,
        target: &'p Expression<'p>,
        operator: &str,
        value: &'p Expression<'p>,
        scope: usize,
    ) -> Evaluated<()> {
        let is_outer =
            |name| self.scopes.get(scope).is_some_and(|it| !it.variables.contains_key(name));
        if let Kind::Name(name) = target.kind
            && is_outer(name)
        {
            return Err(Fault::invalid(
                target.span.start,
                sentence!("{} is used before it has a value", name),
            ));
        }
        match (self.evaluate(target, scope)?, self.evaluate(value, scope)?) {
            (list @ Value::List(_), more) if operator == "+" => self
                .heap
                .method(&list, "extend", Arguments { by_position: vec![more], by_name: Vec::new() })
                .map(drop),
            (old, more) => self
                .heap
                .operate(operator, &[old, more])
                .and_then(|new| self.assign(target, new, scope)),
        }
    }

    fn each(
        &mut self,
        target: &'p Expression<'p>,
        values: &'p Expression<'p>,
        scope: usize,
        body: &mut dyn FnMut(&mut Self) -> Evaluated<Flow>,
    ) -> Evaluated<Flow> {
        let (values, locked, mut flow) =
            (self.evaluate(values, scope)?, self.heap.locked.len(), Flow::Next);
        if let Value::List(id) | Value::Dictionary(id) = values {
            self.heap.locked.push(id);
        }
        for value in self.heap.elements(&values)? {
            self.assign(target, value, scope)?;
            match body(self)? {
                Flow::Next | Flow::Continue => continue,
                Flow::Break => {}
                returned => flow = returned,
            }
            break;
        }
        self.heap.locked.truncate(locked);
        Ok(flow)
    }

    fn assign(&mut self, target: &'p Expression<'p>, value: Value, scope: usize) -> Evaluated<()> {
        self.heap.at = target.span.start;
        match &target.kind {
            Kind::Name(name) => self.set(name, value, scope),
            Kind::List(targets) | Kind::Tuple(targets) => {
                let values = self.heap.elements(&value)?;
                if values.len() != targets.len() {
                    return self
                        .heap
                        .invalid(sentence!("there are more or fewer values than names for them"));
                }
                targets
                    .iter()
                    .zip(values)
                    .try_for_each(|(target, value)| self.assign(target, value, scope))?;
            }
            Kind::Operation("[", operands) => match self.all(operands, scope)?.as_slice() {
                [Value::Dictionary(id), key] => self.heap.insert(*id, key.clone(), value)?,
                [Value::List(id), Value::Number(index)] => {
                    let at = self.heap.index(*index, self.heap.items(*id).len())?;
                    self.heap.items_mut(*id)?.splice(at..=at, [value]);
                }
                _ => {
                    return self
                        .heap
                        .invalid(sentence!("only an item of a list or a dictionary can be set"));
                }
            },
            _ => return self.heap.invalid(sentence!("what stands before {} cannot be set", "=")),
        }
        Ok(())
    }

    fn set(&mut self, name: &'p str, value: Value, scope: usize) {
        self.scopes.get_mut(scope).map(|it| it.variables.insert(name, value));
    }

    fn holds(&mut self, condition: &'p Expression<'p>, scope: usize) -> Evaluated<bool> {
        self.evaluate(condition, scope).map(|value| self.heap.is_true(&value))
    }

    fn all(&mut self, expressions: &'p [Expression<'p>], scope: usize) -> Evaluated<Vec<Value>> {
        expressions.iter().map(|it| self.evaluate(it, scope)).collect()
    }

    fn evaluate(&mut self, expression: &'p Expression<'p>, scope: usize) -> Evaluated {
        self.heap.at = expression.span.start;
        self.nested(|this| match &expression.kind {
            Kind::Name(name) => this.name(name, scope),
            Kind::Number(number) => Ok(Value::Number(*number)),
            Kind::Text(text) => Ok(Value::Text(text.clone())),
            Kind::Format(text) => {
                this.heap.braces(text, &mut |name| Self::variable(&this.scopes, name, scope))
            }
            Kind::List(items) => {
                this.all(items, scope).and_then(|it| this.heap.container(Value::List, it))
            }
            Kind::Tuple(items) => {
                this.all(items, scope).and_then(|it| this.heap.container(Value::Tuple, it))
            }
            Kind::Dictionary(entries) => {
                this.all(entries, scope).and_then(|it| this.dictionary(&it, true))
            }
            Kind::Comprehension { is_dictionary, item, clauses } => {
                let (inner, mut items) = (this.scope(Some(scope))?, Vec::new());
                this.comprehend(item, clauses, inner, &mut items)?;
                if *is_dictionary {
                    this.dictionary(&items, false)
                } else {
                    this.heap.container(Value::List, items)
                }
            }
            Kind::Operation(operator, operands) => this.operation(operator, operands, scope),
            Kind::Attribute(_, name) => this.heap.unmodelled(name),
            Kind::Call(function, arguments) => {
                this.call(&expression.span, function, arguments, scope)
            }
            Kind::Function(function) => this.closure(function, scope),
        })
    }

    fn closure(&mut self, function: &'p Function<'p>, scope: usize) -> Evaluated {
        self.heap.spend(SCOPE_STEPS + function.parameters.len())?;
        let defaults = function
            .parameters
            .iter()
            .map(|it| it.default.as_ref().map(|it| self.evaluate(it, scope)).transpose());
        let defaults = defaults.collect::<Evaluated<_>>()?;
        self.closures.push(Closure { function, defaults, scope });
        Ok(Value::Function(self.closures.len() - 1))
    }

    /// A dictionary that is written out must not repeat a key.
    fn dictionary(&mut self, entries: &[Value], is_written_out: bool) -> Evaluated {
        let dictionary = self.heap.dictionary_of(Vec::new())?;
        let Value::Dictionary(id) = dictionary else { return Ok(dictionary) };
        for entry in entries {
            let (key, value) = self.heap.pair(entry);
            self.heap.insert(id, key, value)?;
        }
        match is_written_out && self.heap.items(id).len() < entries.len() {
            true => self.heap.invalid(sentence!("a dictionary has the same key twice")),
            false => Ok(dictionary),
        }
    }

    fn comprehend(
        &mut self,
        item: &'p Expression<'p>,
        clauses: &'p [Clause<'p>],
        scope: usize,
        items: &mut Vec<Value>,
    ) -> Evaluated<Flow> {
        let Some((clause, rest)) = clauses.split_first() else {
            items.push(self.evaluate(item, scope)?);
            return Ok(Flow::Next);
        };
        let mut inner =
            |this: &mut Self| this.nested(|this| this.comprehend(item, rest, scope, items));
        match &clause.target {
            Some(target) => self.each(target, &clause.value, scope, &mut inner),
            None if self.holds(&clause.value, scope)? => inner(self),
            None => Ok(Flow::Next),
        }
    }

    fn operation(
        &mut self,
        operator: &str,
        operands: &'p [Expression<'p>],
        scope: usize,
    ) -> Evaluated {
        match (operator, operands) {
            ("if", [condition, then, otherwise]) => {
                let chosen = if self.holds(condition, scope)? { then } else { otherwise };
                self.evaluate(chosen, scope)
            }
            ("and" | "or", [left, right]) => {
                let left = self.evaluate(left, scope)?;
                if self.heap.is_true(&left) == (operator == "or") {
                    Ok(left)
                } else {
                    self.evaluate(right, scope)
                }
            }
            _ => self.all(operands, scope).and_then(|values| self.heap.operate(operator, &values)),
        }
    }

    fn arguments(
        &mut self,
        written: &'p [(Passed<'p>, Expression<'p>)],
        scope: usize,
    ) -> Evaluated<Arguments> {
        let mut all = Arguments::default();
        for (passed, value) in written {
            match (passed, self.evaluate(value, scope)?) {
                (Passed::ByPosition, value) => all.by_position.push(value),
                (Passed::ByName(name), value) => all.by_name.push(((*name).to_owned(), value)),
                (Passed::Positions, values) => all.by_position.extend(self.heap.elements(&values)?),
                (Passed::Names, Value::Dictionary(id)) => {
                    for entry in self.heap.elements(&Value::List(id))? {
                        let (name, value) = self.heap.pair(&entry);
                        all.by_name.push((self.heap.display(&name)?.to_string(), value));
                    }
                }
                (Passed::Names, _) => {
                    return self.heap.invalid(sentence!("{} needs a dictionary", "**"));
                }
            }
        }
        Ok(all)
    }

    fn call(
        &mut self,
        span: &Range<usize>,
        function: &'p Expression<'p>,
        arguments: &'p [(Passed<'p>, Expression<'p>)],
        scope: usize,
    ) -> Evaluated {
        let (callee, method) = match &function.kind {
            Kind::Attribute(receiver, name) => (self.evaluate(receiver, scope)?, Some(name)),
            _ => (self.evaluate(function, scope)?, None),
        };
        let arguments = self.arguments(arguments, scope)?;
        let outer = self.outermost.clone();
        let outermost = self.outermost.get_or_insert(span.clone()).clone();
        self.heap.at = span.start;
        let result = match (callee, method) {
            (receiver, Some(name)) => self.heap.method(&receiver, name, arguments),
            (Value::Function(id), _) => self.call_closure(id, arguments),
            (Value::Builtin(name), _) => match self.host.iter().find(|it| it.0 == name) {
                Some(signature) => self.call_host(*signature, arguments, outermost),
                None => self.heap.function(name, arguments),
            },
            (other, _) => self
                .heap
                .invalid(sentence!("a value of the type {} cannot be called", other.type_name())),
        };
        self.outermost = outer;
        result
    }

    /// Gives each of the `names` its argument, the first `positional` of them by position too. The
    /// arguments that are left over stay in `arguments`.
    fn bind(
        &mut self,
        names: &[&str],
        positional: usize,
        arguments: &mut Arguments,
    ) -> Evaluated<Vec<Option<Value>>> {
        self.heap.spend(names.len() * (1 + arguments.by_name.len()) / 8)?;
        let taken = positional.min(arguments.by_position.len());
        let mut values = Vec::from_iter(arguments.by_position.drain(..taken).map(Some));
        values.resize(names.len(), None);
        for (name, value) in std::mem::take(&mut arguments.by_name) {
            match names.iter().position(|it| *it == name).and_then(|at| values.get_mut(at)) {
                Some(Some(_)) => {
                    return self.heap.invalid(sentence!("the argument {} is given twice", name));
                }
                Some(free) => *free = Some(value),
                None => arguments.by_name.push((name, value)),
            }
        }
        Ok(values)
    }

    fn refuse_leftovers(&self, arguments: &Arguments) -> Evaluated<()> {
        match arguments.by_name.first() {
            Some((name, _)) => {
                self.heap.invalid(sentence!("the function has no argument {}", name))
            }
            None if arguments.by_position.is_empty() => Ok(()),
            None => self.heap.invalid(sentence!("the function is given too many arguments")),
        }
    }

    fn call_host(
        &mut self,
        (function, names): Signature,
        mut arguments: Arguments,
        span: Range<usize>,
    ) -> Evaluated {
        let values = self.bind(names, names.len(), &mut arguments)?;
        self.refuse_leftovers(&arguments)?;
        self.heap.spend(SCOPE_STEPS)?;
        let copies =
            values.iter().map(|it| it.as_ref().map(|it| self.heap.argument(it, 0)).transpose());
        let arguments = copies.collect::<Evaluated<_>>()?;
        self.calls.push(HostCall { function, arguments, span, is_statement: false });
        Ok(Value::None)
    }

    fn call_closure(&mut self, id: usize, mut arguments: Arguments) -> Evaluated {
        let Some(Closure { function, defaults, scope }) = self.closures.get(id).cloned() else {
            return Ok(Value::None);
        };
        let (scope, parameters) = (self.scope(Some(scope))?, &function.parameters);
        let names = Vec::from_iter(
            parameters.iter().map(|it| if it.stars.is_empty() { it.name } else { "*" }),
        );
        let positional = parameters.iter().take_while(|it| it.stars.is_empty()).count();
        let values = self.bind(&names, positional, &mut arguments)?;
        for ((parameter, value), default) in parameters.iter().zip(values).zip(defaults) {
            let value = match (parameter.stars, value.or(default)) {
                _ if parameter.name.is_empty() => continue,
                ("*", _) => {
                    self.heap.container(Value::Tuple, std::mem::take(&mut arguments.by_position))?
                }
                ("**", _) => self.heap.dictionary_of(std::mem::take(&mut arguments.by_name))?,
                (_, Some(value))
                    if parameter.annotation.is_none_or(|it| value.type_name().starts_with(it)) =>
                {
                    value
                }
                (_, Some(_)) => {
                    return self
                        .heap
                        .invalid(sentence!("the argument {} has the wrong type", parameter.name));
                }
                (_, None) => {
                    return self
                        .heap
                        .invalid(sentence!("the argument {} is missing", parameter.name));
                }
            };
            self.heap.spend(2).map(|()| self.set(parameter.name, value, scope))?;
        }
        self.refuse_leftovers(&arguments)?;
        Ok(if let Flow::Return(value) = self.block(&function.body, scope)? {
            value
        } else {
            Value::None
        })
    }
}
