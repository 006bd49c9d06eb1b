//! Starlark's own functions and methods.

use std::cmp::Ordering;

use super::value::{Evaluated, Heap, Value};
use crate::base::{OrderBy, contains_word, sentence};

pub(super) const FUNCTIONS: &str = "all any bool dict enumerate fail int len list max min range reversed sorted str tuple type zip";
/// The other names that Codex defines.
pub(super) const UNMODELLED_NAMES: &str = "abs bytes chr dir eval_type float getattr hasattr hash \
    ord repr typing";

/// Every method of the type, so that an unknown one is told from one that is not modelled.
fn methods(value: &Value) -> &'static str {
    match value {
        Value::Text(_) => {
            "capitalize codepoints count elems endswith find format index isalnum isalpha isdigit \
             islower isspace istitle isupper join lower lstrip partition removeprefix removesuffix \
             replace rfind rindex rpartition rsplit rstrip split splitlines startswith strip title upper"
        }
        Value::List(_) => "append clear extend index insert pop remove",
        Value::Dictionary(_) => "clear get items keys pop popitem setdefault update values",
        _ => "",
    }
}

#[derive(Default)]
pub(super) struct Arguments {
    pub by_position: Vec<Value>,
    pub by_name: Vec<(String, Value)>,
}

impl Heap {
    pub(super) fn function(&mut self, name: &str, arguments: Arguments) -> Evaluated {
        use Value::{Bool, List, Number, Text, Tuple};
        match (name, arguments.by_position.as_slice()) {
            ("fail", _) => self.invalid(sentence!("it calls {}", "fail")),
            ("dict", []) => self.dictionary_of(arguments.by_name),
            _ if !arguments.by_name.is_empty() => self.unmodelled(name),
            ("len", [Text(text)]) => {
                self.spend(text.len() / 8).map(|()| Number(text.chars().count() as i64))
            }
            ("len", [value]) => Ok(Number(self.elements(value)?.len() as i64)),
            ("str", [value]) => self.display(value).map(Text),
            ("int", [Text(text)]) => text.parse().map(Number).or_else(|_| self.unmodelled(name)),
            ("bool", [value]) => Ok(Bool(self.is_true(value))),
            ("type", [value]) => self.text(value.type_name()),
            ("any", [value]) => Ok(Bool(self.elements(value)?.iter().any(|it| self.is_true(it)))),
            ("all", [value]) => Ok(Bool(self.elements(value)?.iter().all(|it| self.is_true(it)))),
            ("list", []) => self.container(List, Vec::new()),
            ("list" | "tuple" | "reversed" | "sorted", [value]) => {
                let mut items = self.elements(value)?;
                match name {
                    "reversed" => items.reverse(),
                    "sorted" => self.sort(&mut items)?,
                    _ => {}
                }
                self.container(if name == "tuple" { Tuple } else { List }, items)
            }
            ("range", [end]) => self.range(&Number(0), end, &Number(1)),
            ("range", [start, end]) => self.range(start, end, &Number(1)),
            ("range", [start, end, step]) => self.range(start, end, step),
            ("max" | "min", values @ [_, ..]) => {
                let mut items =
                    if let [only] = values { self.elements(only)? } else { values.to_vec() };
                self.sort(&mut items)?;
                let chosen = if name == "max" { items.last() } else { items.first() };
                chosen.cloned().map_or_else(|| self.unmodelled(name), Ok)
            }
            ("enumerate", [value]) => self.function(
                name,
                Arguments { by_position: vec![value.clone(), Number(0)], ..arguments },
            ),
            ("enumerate", [value, Number(first @ ..1_000_000)]) => {
                let pairs = (*first..).map(Number).zip(self.elements(value)?);
                self.pairs(pairs.collect())
            }
            ("zip", [left, right]) => {
                let pairs = self.elements(left)?.into_iter().zip(self.elements(right)?);
                self.pairs(pairs.collect())
            }
            _ => self.unmodelled(name),
        }
    }

    pub(super) fn method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: Arguments,
    ) -> Evaluated {
        if !contains_word(methods(receiver), name) {
            return self.invalid(sentence!(
                "the type {} has no method {}",
                receiver.type_name(),
                name
            ));
        }
        match (receiver, name, arguments.by_position.as_slice()) {
            (Value::Text(template), "format", values) => {
                let mut next = values.iter();
                self.spend(template.len() * arguments.by_name.len())?;
                self.braces(template, &mut |field| match field.parse::<usize>() {
                    _ if field.is_empty() => next.next().cloned(),
                    Ok(at) => values.get(at).cloned(),
                    Err(_) => {
                        arguments.by_name.iter().find(|it| it.0 == field).map(|it| it.1.clone())
                    }
                })
            }
            _ if !arguments.by_name.is_empty() => self.unmodelled(name),
            (Value::Text(text), _, values) => self.text_method(text, name, values),
            (Value::List(id), "append", [item]) => {
                self.items_mut(*id).map(|it| it.push(item.clone())).map(|()| Value::None)
            }
            (Value::List(id), "extend", [more]) => {
                let more = self.elements(more)?;
                self.items_mut(*id).map(|it| it.extend(more)).map(|()| Value::None)
            }
            (Value::List(id), "insert", [Value::Number(at @ 0..), item]) => {
                self.spend(self.items(*id).len())?;
                let items = self.items_mut(*id)?;
                items.insert(
                    usize::try_from(*at).unwrap_or(usize::MAX).min(items.len()),
                    item.clone(),
                );
                Ok(Value::None)
            }
            (Value::List(id), "remove", [item]) => match self.position(receiver, item)? {
                Some(at) => self.items_mut(*id).map(|it| it.remove(at)).map(|_| Value::None),
                None => self.invalid(sentence!("a list lacks the item that is removed")),
            },
            (Value::List(id), "pop", []) => match self.items_mut(*id)?.pop() {
                Some(item) => Ok(item),
                None => self.invalid(sentence!("an item is taken from an empty list")),
            },
            (Value::Dictionary(id), "items", []) => {
                self.container(Value::List, self.items(*id).to_vec())
            }
            (Value::Dictionary(_), "keys", []) => {
                self.elements(receiver).and_then(|it| self.container(Value::List, it))
            }
            (Value::Dictionary(id), "values", []) => self
                .container(Value::List, self.items(*id).iter().map(|it| self.pair(it).1).collect()),
            (Value::Dictionary(id), "get", [key, default @ ..]) if default.len() < 2 => {
                Ok(self.lookup(*id, key)?.or(default.first().cloned()).unwrap_or(Value::None))
            }
            (Value::Dictionary(id), "setdefault", [key, value]) => match self.lookup(*id, key)? {
                Some(old) => Ok(old),
                None => self.insert(*id, key.clone(), value.clone()).map(|()| value.clone()),
            },
            (Value::Dictionary(id), "pop", [key]) => match self.position(receiver, key)? {
                Some(at) => {
                    self.items_mut(*id).map(|it| it.remove(at)).map(|entry| self.pair(&entry).1)
                }
                None => self.invalid(sentence!("a dictionary lacks the key that is removed")),
            },
            (Value::Dictionary(id), "update", [Value::Dictionary(other)]) => {
                for (key, value) in
                    Vec::from_iter(self.items(*other).iter().map(|it| self.pair(it)))
                {
                    self.insert(*id, key, value)?;
                }
                Ok(Value::None)
            }
            _ => self.unmodelled(name),
        }
    }

    fn text_method(&mut self, text: &str, name: &str, arguments: &[Value]) -> Evaluated {
        use Value::{Bool, Text};
        self.spend(text.len() / 8)?;
        match (name, arguments) {
            ("split", []) => self.texts(&mut text.split_whitespace()),
            ("split", [Text(by)]) if !by.is_empty() => self.texts(&mut text.split(&**by)),
            ("split", [Text(by), Value::Number(most @ 0..1000)]) if !by.is_empty() => {
                self.texts(&mut text.splitn(*most as usize + 1, &**by))
            }
            ("rsplit", [Text(by), Value::Number(most @ 0..1000)]) if !by.is_empty() => self.texts(
                &mut Vec::from_iter(text.rsplitn(*most as usize + 1, &**by)).into_iter().rev(),
            ),
            ("partition", [Text(by)]) if !by.is_empty() => {
                let parts = text.split_once(&**by).map_or([text, "", ""], |it| [it.0, by, it.1]);
                let parts = parts.into_iter().map(|it| self.text(it)).collect::<Evaluated<_>>()?;
                self.container(Value::Tuple, parts)
            }
            ("elems", []) => self.texts(&mut text.split_inclusive(|_| true)),
            ("capitalize", []) => {
                let (first, rest) = text.split_at(text.ceil_char_boundary(1));
                self.text(&(first.to_uppercase() + &rest.to_lowercase()))
            }
            ("strip" | "lstrip" | "rstrip", [Text(set)]) => {
                self.spend(text.len() * set.len() / 8)?;
                let text = if name == "rstrip" {
                    text
                } else {
                    text.trim_start_matches(|c| set.contains(c))
                };
                self.text(if name == "lstrip" {
                    text
                } else {
                    text.trim_end_matches(|c| set.contains(c))
                })
            }
            ("splitlines", []) => self.texts(&mut text.lines()),
            ("strip", []) => self.text(text.trim()),
            ("lstrip", []) => self.text(text.trim_start()),
            ("rstrip", []) => self.text(text.trim_end()),
            ("lower", []) => self.text(&text.to_lowercase()),
            ("upper", []) => self.text(&text.to_uppercase()),
            ("startswith", [Text(start)]) => Ok(Bool(text.starts_with(&**start))),
            ("endswith", [Text(end)]) => Ok(Bool(text.ends_with(&**end))),
            ("removeprefix", [Text(start)]) => {
                self.text(text.strip_prefix(&**start).unwrap_or(text))
            }
            ("removesuffix", [Text(end)]) => self.text(text.strip_suffix(&**end).unwrap_or(text)),
            ("replace", [Text(old), Text(new)]) => {
                self.spend(text.matches(&**old).count().saturating_mul(new.len()))?;
                self.text(&text.replace(&**old, new))
            }
            ("join", [parts]) => {
                let mut all = Vec::new();
                for part in self.elements(parts)? {
                    let Text(part) = part else {
                        return self.invalid(sentence!("{} takes only strings", "join"));
                    };
                    self.spend((part.len() + text.len()) / 8)?;
                    all.push(part);
                }
                self.text(&all.join(text))
            }
            _ => self.unmodelled(name),
        }
    }

    fn texts(&mut self, parts: &mut dyn Iterator<Item = &str>) -> Evaluated {
        let items = parts.map(|part| self.text(part)).collect::<Evaluated<_>>()?;
        self.container(Value::List, items)
    }

    fn pairs(&mut self, pairs: Vec<(Value, Value)>) -> Evaluated {
        let tuple = |(left, right)| self.container(Value::Tuple, vec![left, right]);
        let items = pairs.into_iter().map(tuple).collect::<Evaluated<_>>()?;
        self.container(Value::List, items)
    }

    pub(super) fn dictionary_of(&mut self, named: Vec<(String, Value)>) -> Evaluated {
        let entry = |(name, value): (String, Value)| {
            self.container(Value::Tuple, vec![Value::Text(name.into()), value])
        };
        let entries = named.into_iter().map(entry).collect::<Evaluated<_>>()?;
        self.container(Value::Dictionary, entries)
    }

    /// A range is a tuple here, because neither can change or stand for a list.
    fn range(&mut self, start: &Value, end: &Value, step: &Value) -> Evaluated {
        let (&Value::Number(start), &Value::Number(end), &Value::Number(step @ (..=-1 | 1..))) =
            (start, end, step)
        else {
            return self.unmodelled("range");
        };
        let numbers = std::iter::successors(Some(start), |it| it.checked_add(step));
        let before_end = if step > 0 { Ordering::Less } else { Ordering::Greater };
        let numbers = numbers.take_while(|it| it.cmp(&end) == before_end);
        let items = numbers
            .map(|it| self.spend(1).map(|()| Value::Number(it)))
            .collect::<Evaluated<_>>()?;
        self.container(Value::Tuple, items)
    }

    fn sort(&mut self, items: &mut [Value]) -> Evaluated<()> {
        let key = |item: &Value| match item {
            Value::Text(text) => Some((Some(text.clone()), 0)),
            Value::Number(number) => Some((None, *number)),
            _ => None,
        };
        let first = items.first().map(Value::type_name);
        for item in &*items {
            if key(item).is_none() || Some(item.type_name()) != first {
                return self.unmodelled("sorted");
            }
            self.display(item)?;
        }
        items.order_by(key);
        Ok(())
    }
}
