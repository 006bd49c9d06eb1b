//! Parses Starlark's tokens into a tree.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::Fault;
use super::lexer::{Spanned, Token};
use super::syntax::{Clause, Expression, Function, Kind, Parameter, Passed, Statement};
use crate::base::{Sentence, contains_word, limits, sentence};

/// The binary operators, from the one that binds least.
const PRECEDENCE: [&str; 9] =
    ["or", "and", "== != < > <= >= in not", "|", "^", "&", "<< >>", "+ -", "* / // %"];
const COMPARISONS: usize = 2;

type Parsed<T> = Result<T, Fault>;

struct Parser<'a> {
    tokens: Peekable<IntoIter<Spanned<'a>>>,
    /// Where the last token that was read ends.
    end: usize,
    /// Bounds the height of the tree, which the interpreter walks by recursion.
    depth: usize,
    is_in_loop: bool,
    is_in_function: bool,
}

pub(super) fn parse(tokens: Vec<Spanned<'_>>) -> Parsed<Vec<Statement<'_>>> {
    let tokens = tokens.into_iter().peekable();
    Parser { tokens, end: 0, depth: 0, is_in_loop: false, is_in_function: false }.statements()
}

impl<'a> Parser<'a> {
    fn start(&mut self) -> usize {
        self.tokens.peek().map_or(self.end, |it| it.1.start)
    }

    /// The next token if it is a symbol, or else an empty text.
    fn symbol(&mut self) -> &'a str {
        if let Some((Token::Symbol(symbol), _)) = self.tokens.peek() { symbol } else { "" }
    }

    fn take(&mut self, wanted: &Token<'_>) -> bool {
        self.tokens.next_if(|it| it.0 == *wanted).map(|it| self.end = it.1.end).is_some()
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.take(&Token::Symbol(symbol))
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn invalid(&mut self, cause: Sentence) -> Fault {
        Fault::invalid(self.start(), cause)
    }

    fn unexpected(&mut self) -> Fault {
        let cause = match self.tokens.peek().map(|it| &it.0) {
            Some(Token::Name(word) | Token::Symbol(word)) => {
                sentence!("{} is not expected there", word)
            }
            Some(Token::Indent) => sentence!("the line is indented, but is not inside a block"),
            Some(Token::Text(_) | Token::FormatText(_) | Token::Number(_)) => {
                sentence!("a comma or an operator is missing before a value")
            }
            _ => sentence!("the statement is incomplete, or ends in a comma"),
        };
        self.invalid(cause)
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let Some(&(Token::Name(name), _)) = self.tokens.peek() else {
            return Err(self.unexpected());
        };
        self.take(&Token::Name(name));
        Ok(name)
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::STARLARK_DEPTH { Err(Fault::too_large(self.end)) } else { Ok(()) }
    }

    fn node(&self, start: usize, kind: Kind<'a>) -> Expression<'a> {
        Expression { span: start..self.end, kind }
    }

    fn statements(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let mut all = Vec::new();
        while self.tokens.peek().is_some() && !self.take(&Token::Dedent) {
            match self.symbol() {
                "def" => all.push(self.definition()?),
                "if" => all.push(self.condition()?),
                "for" => all.push(self.iteration()?),
                _ if self.take(&Token::Newline) => {}
                _ => all.extend(self.line()?),
            }
        }
        Ok(all)
    }

    fn block(&mut self) -> Parsed<Vec<Statement<'a>>> {
        self.expect(":")?;
        if !self.take(&Token::Newline) {
            return self.line();
        }
        while self.take(&Token::Newline) {}
        if !self.take(&Token::Indent) {
            return Err(self.invalid(sentence!("the line after a colon is not indented")));
        }
        self.deeper()?;
        self.statements().inspect(|_| self.depth -= 1)
    }

    fn definition(&mut self) -> Parsed<Statement<'a>> {
        let start = self.start();
        self.expect("def")?;
        let target = self.name().map(|name| self.node(start, Kind::Name(name)))?;
        self.expect("(")?;
        let parameters = self.parameters(")")?;
        self.expect(")")?;
        if self.eat("->") {
            self.expression()?;
        }
        let outer = (self.is_in_function, self.is_in_loop);
        (self.is_in_function, self.is_in_loop) = (true, false);
        let body = self.block()?;
        (self.is_in_function, self.is_in_loop) = outer;
        let value = self.node(start, Kind::Function(Function { parameters, body }.into()));
        Ok(Statement::Assign { target, operator: "", value })
    }

    fn parameters(&mut self, closer: &str) -> Parsed<Vec<Parameter<'a>>> {
        let mut all: Vec<Parameter<'a>> = Vec::new();
        while self.symbol() != closer {
            let stars = ["*", "**"].into_iter().find(|it| self.eat(it)).unwrap_or("");
            let name = if stars == "*" && self.symbol() == "," { "" } else { self.name()? };
            let annotation =
                (closer == ")" && self.eat(":")).then(|| self.annotation()).transpose()?;
            let default =
                (stars.is_empty() && self.eat("=")).then(|| self.expression()).transpose()?;
            let lacks_default = stars.is_empty()
                && default.is_none()
                && all.iter().all(|it| it.stars.is_empty())
                && all.iter().any(|it| it.default.is_some());
            if lacks_default || all.iter().any(|it| it.name == name || it.stars == "**") {
                return Err(
                    self.invalid(sentence!("the parameter {} is repeated or out of order", name))
                );
            }
            if all.len() > limits::STARLARK_DEPTH {
                return Err(Fault::too_large(self.end));
            }
            all.push(Parameter { stars, name, default, annotation });
            if !self.eat(",") {
                break;
            }
        }
        Ok(all)
    }

    fn annotation(&mut self) -> Parsed<&'a str> {
        let Expression { span, kind } = self.expression()?;
        let outermost = match &kind {
            Kind::Operation("[", operands) => operands.first().map_or(&kind, |it| &it.kind),
            other => other,
        };
        match outermost {
            Kind::Name(name @ ("str" | "list" | "int" | "bool" | "dict")) => Ok(name),
            _ => Err(Fault::unmodelled(span.start, sentence!("it has a complex type annotation"))),
        }
    }

    fn condition(&mut self) -> Parsed<Statement<'a>> {
        let mut branches = Vec::new();
        while self.eat(if branches.is_empty() { "if" } else { "elif" }) {
            branches.push((Some(self.expression()?), self.block()?));
            while self.take(&Token::Newline) {}
        }
        if self.eat("else") {
            branches.push((None, self.block()?));
        }
        Ok(Statement::If(branches))
    }

    fn iteration(&mut self) -> Parsed<Statement<'a>> {
        let (target, values) = (self.loop_target()?, self.expression()?);
        let outer = std::mem::replace(&mut self.is_in_loop, true);
        let body = self.block()?;
        self.is_in_loop = outer;
        Ok(Statement::For { target, values, body })
    }

    /// Reads `for a, b in`.
    fn loop_target(&mut self) -> Parsed<Expression<'a>> {
        self.expect("for")?;
        let target = self.tuple_of(Self::postfix)?;
        self.expect("in").map(|()| target)
    }

    fn line(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let mut all = Vec::new();
        loop {
            all.push(self.small_statement()?);
            let has_more = self.eat(";");
            if self.take(&Token::Newline) {
                return Ok(all);
            } else if !has_more {
                return Err(self.unexpected());
            }
        }
    }

    fn small_statement(&mut self) -> Parsed<Statement<'a>> {
        if self.is_in_function && self.eat("return") {
            let is_bare =
                matches!(self.tokens.peek(), Some((Token::Newline | Token::Symbol(";"), _)));
            return Ok(Statement::Return(
                (!is_bare).then(|| self.tuple_of(Self::expression)).transpose()?,
            ));
        } else if self.is_in_loop && self.eat("break") {
            return Ok(Statement::Break);
        } else if self.is_in_loop && self.eat("continue") {
            return Ok(Statement::Continue);
        } else if self.eat("pass") {
            return Ok(Statement::Pass);
        } else if self.symbol() == "load" {
            return Err(self.invalid(sentence!("a rules file cannot use {}", "load")));
        }
        let target = self.tuple_of(Self::expression)?;
        let is_annotated = matches!(target.kind, Kind::Name(_)) && self.eat(":");
        let annotation = is_annotated.then(|| self.annotation()).transpose()?;
        let symbol = self.symbol();
        match symbol.strip_suffix('=') {
            Some(operator) if self.eat(symbol) => {
                let (start, mut value) = (self.start(), self.tuple_of(Self::expression)?);
                if let Some(name) = annotation {
                    value = self.node(
                        start,
                        Kind::Operation(
                            "annotated",
                            vec![value, self.node(start, Kind::Text(name.into()))],
                        ),
                    );
                }
                Ok(Statement::Assign { target, operator, value })
            }
            _ => Ok(Statement::Expression(target)),
        }
    }

    /// One item, or a tuple of several without parentheses.
    fn tuple_of(
        &mut self,
        item: fn(&mut Self) -> Parsed<Expression<'a>>,
    ) -> Parsed<Expression<'a>> {
        let (start, first) = (self.start(), item(self)?);
        if self.symbol() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(self.node(start, Kind::Tuple(items)))
    }

    fn expression(&mut self) -> Parsed<Expression<'a>> {
        let (start, depth) = (self.start(), self.depth);
        self.deeper()?;
        let value = if self.eat("lambda") {
            let parameters = self.parameters(":")?;
            self.expect(":")?;
            let body = vec![Statement::Return(Some(self.expression()?))];
            self.node(start, Kind::Function(Function { parameters, body }.into()))
        } else {
            self.binary(0)?
        };
        let whole = if self.eat("if") {
            let condition = self.binary(0)?;
            self.expect("else")?;
            let operands = vec![condition, value, self.expression()?];
            self.node(start, Kind::Operation("if", operands))
        } else {
            value
        };
        self.depth = depth;
        Ok(whole)
    }

    /// Reads operands joined by the operators from `lowest` on in [`PRECEDENCE`].
    fn binary(&mut self, lowest: usize) -> Parsed<Expression<'a>> {
        let (start, prefix) = (self.start(), self.symbol());
        let is_unary =
            matches!(prefix, "-" | "+" | "~") || prefix == "not" && lowest <= COMPARISONS;
        let mut left = if is_unary && self.eat(prefix) {
            self.deeper()?;
            let operand =
                self.binary(if prefix == "not" { COMPARISONS } else { PRECEDENCE.len() })?;
            self.node(start, Kind::Operation(prefix, vec![operand]))
        } else {
            self.postfix()?
        };
        let mut has_comparison = false;
        loop {
            let symbol = self.symbol();
            let is_operator = !matches!(symbol, "" | "," | "]" | ")");
            let level = PRECEDENCE.iter().position(|it| is_operator && contains_word(it, symbol));
            let Some(level) = level.filter(|it| *it >= lowest) else { return Ok(left) };
            if level == COMPARISONS && std::mem::replace(&mut has_comparison, true) {
                return Err(self.unexpected());
            }
            self.deeper()?;
            self.expect(symbol)?;
            let operator =
                if symbol == "not" { self.expect("in").map(|()| "not in")? } else { symbol };
            let operands = vec![left, self.binary(level + 1)?];
            left = self.node(start, Kind::Operation(operator, operands));
        }
    }

    fn postfix(&mut self) -> Parsed<Expression<'a>> {
        let (start, mut value) = (self.start(), self.primary()?);
        loop {
            let kind = match ["(", "[", "."].into_iter().find(|it| self.eat(it)) {
                Some("(") => Kind::Call(value.into(), self.arguments()?),
                Some("[") => self.subscript(value)?,
                Some(_) => Kind::Attribute(value.into(), self.name()?),
                None => return Ok(value),
            };
            self.deeper()?;
            value = self.node(start, kind);
        }
    }

    fn subscript(&mut self, value: Expression<'a>) -> Parsed<Kind<'a>> {
        let bound = |parser: &mut Self| match parser.symbol() {
            ":" | "]" => Ok(parser.node(parser.end, Kind::Name("None"))),
            _ => parser.tuple_of(Self::expression),
        };
        let mut operands = vec![value, bound(self)?];
        let operator = if self.eat(":") { ":" } else { "[" };
        operands.extend((operator == ":").then(|| bound(self)).transpose()?);
        if self.symbol() == ":" {
            return Err(Fault::unmodelled(self.end, sentence!("it has a slice with a step")));
        }
        self.expect("]").map(|()| Kind::Operation(operator, operands))
    }

    fn arguments(&mut self) -> Parsed<Vec<(Passed<'a>, Expression<'a>)>> {
        let rank = |passed: Passed<'_>| match passed {
            Passed::ByPosition => 0,
            Passed::ByName(_) => 1,
            Passed::Positions => 2,
            Passed::Names => 3,
        };
        let mut all: Vec<(Passed<'a>, Expression<'a>)> = Vec::new();
        while !self.eat(")") {
            let stars = ["*", "**"].into_iter().find(|it| self.eat(it));
            let value = self.expression()?;
            let (passed, value) = match (stars, &value.kind) {
                (Some("*"), _) => (Passed::Positions, value),
                (Some(_), _) => (Passed::Names, value),
                (None, &Kind::Name(name)) if self.eat("=") => {
                    (Passed::ByName(name), self.expression()?)
                }
                (None, _) => (Passed::ByPosition, value),
            };
            if all.last().is_some_and(|last| rank(last.0) > rank(passed)) {
                let cause = sentence!("an argument without a name comes after a named one");
                return Err(Fault::invalid(value.span.start, cause));
            }
            all.push((passed, value));
            if self.symbol() != ")" {
                self.expect(",")?;
            }
        }
        Ok(all)
    }

    fn primary(&mut self) -> Parsed<Expression<'a>> {
        let starts_value = |it: &Spanned<'_>| match it.0 {
            Token::Symbol(symbol) => matches!(symbol, "(" | "[" | "{"),
            Token::Newline | Token::Indent | Token::Dedent => false,
            _ => true,
        };
        let (token, span) = self.tokens.next_if(starts_value).ok_or_else(|| self.unexpected())?;
        self.end = span.end;
        let kind = match token {
            Token::Name(name) => Kind::Name(name),
            Token::Number(number) => Kind::Number(number),
            Token::Text(text) => Kind::Text(text.into()),
            Token::FormatText(text) => Kind::Format(text.into()),
            Token::Symbol("(") => self.collection(")")?,
            Token::Symbol("[") => self.collection("]")?,
            _ => self.collection("}")?,
        };
        Ok(self.node(span.start, kind))
    }

    /// Reads what follows an opening bracket.
    fn collection(&mut self, closer: &str) -> Parsed<Kind<'a>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            let (start, mut item) = (self.start(), self.expression()?);
            if closer == "}" {
                self.expect(":")?;
                let entry = vec![item, self.expression()?];
                item = self.node(start, Kind::Tuple(entry));
            }
            if items.is_empty() && closer == ")" && self.eat(")") {
                return Ok(item.kind);
            } else if items.is_empty() && closer != ")" && self.symbol() == "for" {
                let (is_dictionary, clauses) = (closer == "}", self.clauses(closer)?);
                return Ok(Kind::Comprehension { is_dictionary, item: item.into(), clauses });
            }
            items.push(item);
            if self.symbol() != closer {
                self.expect(",")?;
            }
        }
        Ok(match closer {
            ")" => Kind::Tuple(items),
            "]" => Kind::List(items),
            _ => Kind::Dictionary(items),
        })
    }

    fn clauses(&mut self, closer: &str) -> Parsed<Vec<Clause<'a>>> {
        let mut all = Vec::new();
        while !self.eat(closer) {
            self.deeper()?;
            let target = (!self.eat("if")).then(|| self.loop_target()).transpose()?;
            all.push(Clause { target, value: self.binary(0)? });
        }
        Ok(all)
    }
}
