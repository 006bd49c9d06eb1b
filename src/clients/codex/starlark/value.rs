//! Starlark's values and operators. Containers live in one heap and are named by their index, so
//! that neither a cycle nor a deep nest can make freeing them fail.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Argument, Fault};
use crate::base::{Sentence, limits, sentence};

pub(super) type Evaluated<T = Value> = Result<T, Fault>;

#[derive(Clone)]
pub(super) enum Value {
    None,
    Bool(bool),
    Number(i64),
    Text(Rc<str>),
    List(usize),
    Tuple(usize),
    /// Its items are tuples of a key and a value.
    Dictionary(usize),
    Function(usize),
    /// A function of Starlark's or of Codex's.
    Builtin(&'static str),
}

impl Value {
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Number(_) => "int",
            Self::Text(_) => "string",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dictionary(_) => "dict",
            Self::Function(_) | Self::Builtin(_) => "function",
        }
    }
}

/// The containers, and the count of the work that has been done.
#[derive(Default)]
pub(super) struct Heap {
    containers: Vec<Vec<Value>>,
    /// The containers that a loop is reading, which must not change.
    pub locked: Vec<usize>,
    steps: usize,
    /// The offset of the expression that is running.
    pub at: usize,
}

impl Heap {
    pub(super) fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::STARLARK_STEPS { Err(Fault::too_large(self.at)) } else { Ok(()) }
    }

    pub(super) fn invalid<T>(&self, cause: Sentence) -> Evaluated<T> {
        Err(Fault::invalid(self.at, cause))
    }

    pub(super) fn unmodelled<T>(&self, what: &str) -> Evaluated<T> {
        Err(Fault::unmodelled(self.at, sentence!("it uses {} in an unusual way", what)))
    }

    pub(super) fn text(&mut self, text: &str) -> Evaluated {
        self.spend(1 + text.len() / 8).map(|()| Value::Text(text.into()))
    }

    pub(super) fn container(&mut self, kind: fn(usize) -> Value, items: Vec<Value>) -> Evaluated {
        self.spend(1 + items.len())?;
        self.containers.push(items);
        Ok(kind(self.containers.len() - 1))
    }

    pub(super) fn items(&self, id: usize) -> &[Value] {
        self.containers.get(id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn items_mut(&mut self, id: usize) -> Evaluated<&mut Vec<Value>> {
        let changed =
            || Fault::invalid(self.at, sentence!("a list is changed while a loop reads it"));
        self.containers.get_mut(id).filter(|_| !self.locked.contains(&id)).ok_or_else(changed)
    }

    /// The key and the value of a dictionary's entry.
    pub(super) fn pair(&self, entry: &Value) -> (Value, Value) {
        let items = if let Value::Tuple(id) = entry { self.items(*id) } else { &[] };
        let at = |index: usize| items.get(index).cloned().unwrap_or(Value::None);
        (at(0), at(1))
    }

    /// What a loop over the value reads.
    pub(super) fn elements(&mut self, value: &Value) -> Evaluated<Vec<Value>> {
        let all = match value {
            Value::List(id) | Value::Tuple(id) => self.items(*id).to_vec(),
            Value::Dictionary(id) => self.items(*id).iter().map(|it| self.pair(it).0).collect(),
            other => {
                return self.invalid(sentence!(
                    "a loop cannot read a value of the type {}",
                    other.type_name()
                ));
            }
        };
        self.spend(all.len()).map(|()| all)
    }

    pub(super) fn is_true(&self, value: &Value) -> bool {
        match value {
            Value::None | Value::Bool(false) | Value::Number(0) => false,
            Value::Text(text) => !text.is_empty(),
            Value::List(id) | Value::Tuple(id) | Value::Dictionary(id) => {
                !self.items(*id).is_empty()
            }
            _ => true,
        }
    }

    /// Returns `None` for values of different types.
    pub(super) fn compare(
        &mut self,
        left: &Value,
        right: &Value,
        depth: usize,
    ) -> Evaluated<Option<Ordering>> {
        self.spend(if depth > limits::STARLARK_DEPTH { usize::MAX } else { 1 })?;
        Ok(Some(match (left, right) {
            (Value::None, Value::None) => Ordering::Equal,
            (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
            (Value::Number(left), Value::Number(right)) => left.cmp(right),
            (Value::Text(left), Value::Text(right)) => {
                self.spend(left.len() / 64).map(|()| left.cmp(right))?
            }
            (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
                for (left, right) in self.elements(left)?.iter().zip(&self.elements(right)?) {
                    match self.compare(left, right, depth + 1)? {
                        Some(Ordering::Equal) => {}
                        other => return Ok(other),
                    }
                }
                self.items(*a).len().cmp(&self.items(*b).len())
            }
            _ if left.type_name() == right.type_name() => return self.unmodelled(left.type_name()),
            _ => return Ok(None),
        }))
    }

    /// The index of an item in a list, or of a key in a dictionary.
    pub(super) fn position(
        &mut self,
        container: &Value,
        wanted: &Value,
    ) -> Evaluated<Option<usize>> {
        if matches!(
            (container, wanted),
            (Value::Dictionary(_), Value::List(_) | Value::Dictionary(_))
        ) {
            return self.invalid(sentence!("a list or a dictionary cannot be a key"));
        }
        for (at, item) in self.elements(container)?.iter().enumerate() {
            if self.compare(item, wanted, 0)? == Some(Ordering::Equal) {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    pub(super) fn lookup(&mut self, dictionary: usize, key: &Value) -> Evaluated<Option<Value>> {
        let at = self.position(&Value::Dictionary(dictionary), key)?;
        Ok(at.and_then(|at| self.items(dictionary).get(at)).map(|entry| self.pair(entry).1))
    }

    pub(super) fn insert(&mut self, dictionary: usize, key: Value, value: Value) -> Evaluated<()> {
        let at = self.position(&Value::Dictionary(dictionary), &key)?;
        let entry = self.container(Value::Tuple, vec![key, value])?;
        let entries = self.items_mut(dictionary)?;
        match at.and_then(|at| entries.get_mut(at)) {
            Some(old) => *old = entry,
            None => entries.push(entry),
        }
        Ok(())
    }

    /// The text that `str` gives.
    pub(super) fn display(&mut self, value: &Value) -> Evaluated<Rc<str>> {
        Ok(match value {
            Value::Text(text) => self.spend(text.len() / 8).map(|()| text.clone())?,
            Value::Number(number) => number.to_string().into(),
            Value::Bool(true) => "True".into(),
            Value::Bool(false) => "False".into(),
            Value::None => "None".into(),
            other => return self.unmodelled(other.type_name()),
        })
    }

    /// Copies a value for Codex, whose functions take lists of lists at most.
    pub(super) fn argument(&mut self, value: &Value, depth: usize) -> Evaluated<Argument> {
        Ok(match value {
            Value::Text(_) => Argument::Text(self.display(value)?.to_string()),
            Value::List(_) if depth < 2 => {
                let items = self.elements(value)?;
                Argument::List(
                    items
                        .iter()
                        .map(|it| self.argument(it, depth + 1))
                        .collect::<Evaluated<_>>()?,
                )
            }
            other => Argument::Other(other.type_name()),
        })
    }

    pub(super) fn operate(&mut self, operator: &str, operands: &[Value]) -> Evaluated {
        use Value::{Bool, Dictionary, List, Number, Text, Tuple};
        match (operator, operands) {
            ("not", [value]) => Ok(Bool(!self.is_true(value))),
            ("-", [Number(number)]) => self.operate("-", &[Number(0), Number(*number)]),
            ("==" | "!=", [left, right]) => Ok(Bool(
                (self.compare(left, right, 0)? == Some(Ordering::Equal)) == (operator == "=="),
            )),
            ("<" | "<=" | ">" | ">=", [left, right]) => match self.compare(left, right, 0)? {
                Some(Ordering::Less) => Ok(Bool(operator.starts_with('<'))),
                Some(Ordering::Equal) => Ok(Bool(operator.ends_with('='))),
                Some(Ordering::Greater) => Ok(Bool(operator.starts_with('>'))),
                None => self.invalid(sentence!("values of different types are compared")),
            },
            ("in" | "not in", [Text(part), Text(whole)]) => self
                .spend(whole.len() / 8)
                .map(|()| Bool(whole.contains(&**part) == (operator == "in"))),
            ("in" | "not in", [item, container]) => {
                Ok(Bool(self.position(container, item)?.is_some() == (operator == "in")))
            }
            ("+", [Text(left), Text(right)]) => self.text(&format!("{left}{right}")),
            ("+", [List(a), List(b)]) => {
                self.container(List, [self.items(*a), self.items(*b)].concat())
            }
            ("+", [Tuple(a), Tuple(b)]) => {
                self.container(Tuple, [self.items(*a), self.items(*b)].concat())
            }
            ("+" | "-" | "*" | "//" | "%", [Number(left), Number(right)]) => {
                let result = match operator {
                    "+" => left.checked_add(*right),
                    "-" => left.checked_sub(*right),
                    "*" => left.checked_mul(*right),
                    "//" => left.checked_div_euclid(*right).filter(|_| *right > 0),
                    _ => left.checked_rem_euclid(*right).filter(|_| *right > 0),
                };
                result.map_or_else(|| self.unmodelled(operator), |it| Ok(Number(it)))
            }
            ("*", [Text(text), Number(times)] | [Number(times), Text(text)]) => {
                let times = usize::try_from(*times.max(&0)).unwrap_or(usize::MAX);
                self.spend(text.len().max(1).saturating_mul(times))?;
                self.text(&text.repeat(times))
            }
            ("*", [List(id), Number(times)] | [Number(times), List(id)]) => {
                let times = usize::try_from(*times.max(&0)).unwrap_or(usize::MAX);
                self.spend(self.items(*id).len().max(1).saturating_mul(times))?;
                self.container(List, vec![self.items(*id); times].concat())
            }
            ("|", [Dictionary(left), Dictionary(right)]) => {
                let Dictionary(id) = self.container(Dictionary, self.items(*left).to_vec())? else {
                    return self.unmodelled(operator);
                };
                for (key, value) in
                    Vec::from_iter(self.items(*right).iter().map(|it| self.pair(it)))
                {
                    self.insert(id, key, value)?;
                }
                Ok(Dictionary(id))
            }
            ("annotated", [value, Text(wanted)]) if value.type_name().starts_with(&**wanted) => {
                Ok(value.clone())
            }
            ("annotated", _) => {
                self.invalid(sentence!("a value does not have the type that it is annotated with"))
            }
            ("%", [Text(template), values]) => self.percent(template, values),
            ("[", [Dictionary(id), key]) => match self.lookup(*id, key)? {
                Some(value) => Ok(value),
                None => self.invalid(sentence!("a dictionary lacks the key that is looked up")),
            },
            ("[", [List(id) | Tuple(id), Number(index)]) => {
                let at = self.index(*index, self.items(*id).len())?;
                Ok(self.items(*id).get(at).cloned().unwrap_or(Value::None))
            }
            ("[", [Text(text), Number(index)]) => {
                self.spend(text.len() / 8)?;
                let at = self.index(*index, text.chars().count())?;
                self.text(&String::from_iter(text.chars().nth(at)))
            }
            (":", [value, start, end]) => self.slice(value, [start, end]),
            ("+" | "-", [left, right]) => self.invalid(sentence!(
                "{} cannot join the types {} and {}",
                operator,
                left.type_name(),
                right.type_name()
            )),
            _ => self.unmodelled(operator),
        }
    }

    /// A negative index counts from the end.
    pub(super) fn index(&self, index: i64, length: usize) -> Evaluated<usize> {
        let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
        let at = if index < 0 { length.checked_sub(distance) } else { Some(distance) };
        at.filter(|at| *at < length)
            .map_or_else(|| self.invalid(sentence!("an index is out of range")), Ok)
    }

    fn slice(&mut self, value: &Value, bounds: [&Value; 2]) -> Evaluated {
        let length = match value {
            Value::Text(text) => self.spend(text.len() / 8).map(|()| text.chars().count())?,
            Value::List(id) | Value::Tuple(id) => self.items(*id).len(),
            _ => return self.unmodelled(":"),
        };
        let bound = |bound: &Value, default| match bound {
            Value::None => Ok(default),
            Value::Number(at) => {
                Ok(self.index(*at, length).unwrap_or(if *at < 0 { 0 } else { length }))
            }
            _ => self.unmodelled(":"),
        };
        let [start, end] = bounds;
        let (start, end) = (bound(start, 0)?, bound(end, length)?);
        if let Value::Text(text) = value {
            return self.text(&String::from_iter(text.chars().take(end).skip(start)));
        }
        let items = self.elements(value)?.into_iter().take(end).skip(start).collect();
        self.container(
            if matches!(value, Value::List(_)) { Value::List } else { Value::Tuple },
            items,
        )
    }

    /// `"%s" % value`
    fn percent(&mut self, template: &str, values: &Value) -> Evaluated {
        let values = if let Value::Tuple(_) = values {
            self.elements(values)?
        } else {
            vec![values.clone()]
        };
        let (mut values, mut chars, mut text) = (values.iter(), template.chars(), String::new());
        let miscounted = sentence!("a format has more or fewer values than places for them");
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.next()) {
                None | Some(Some('%')) => text.push(c),
                Some(letter) => match (letter, values.next()) {
                    (Some('s'), Some(value)) | (Some('d'), Some(value @ Value::Number(_))) => {
                        text += &self.display(value)?;
                    }
                    (Some('s' | 'd'), None) => return self.invalid(miscounted),
                    _ => return self.unmodelled("%"),
                },
            }
        }
        if values.next().is_some() { self.invalid(miscounted) } else { self.text(&text) }
    }

    /// Fills each `{field}` of an f-string, or of a text that `format` is called on.
    pub(super) fn braces(
        &mut self,
        template: &str,
        field: &mut dyn FnMut(&str) -> Option<Value>,
    ) -> Evaluated {
        let (mut rest, mut text) = (template, String::new());
        while let Some((before, special)) = rest.find(['{', '}']).map(|at| rest.split_at(at)) {
            text += before;
            if let Some(after) = special.strip_prefix("{{").or(special.strip_prefix("}}")) {
                text.extend(special.chars().next());
                rest = after;
                continue;
            }
            let filled = special.strip_prefix('{').and_then(|it| it.split_once('}'));
            let Some((value, after)) = filled.and_then(|(name, after)| Some((field(name)?, after)))
            else {
                return self.unmodelled("{}");
            };
            text += &self.display(&value)?;
            rest = after;
        }
        self.text(&(text + rest))
    }
}
