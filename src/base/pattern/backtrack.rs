//! A backtracking matcher with JavaScript's semantics, which charges every step to a budget.
//!
//! Existing backtracking libraries cannot bound the work of a decision. They have no limit, or a
//! limit that does not count the text that a look-around reads.

use regex_automata::util::look::{Look, LookMatcher};
use regex_syntax::hir::ClassUnicode;

use super::program::{Instruction, Program, Register};
use crate::base::text::fold_case;
use crate::base::{Budget, Overspent};

const STEPS_FOR_AN_INSTRUCTION: usize = 16;
const STEPS_FOR_A_CHARACTER: usize = 8;
/// This exceeds the size of a [`Frame`] in bytes, so the budget also bounds memory.
const STEPS_FOR_A_FRAME: usize = 64;

/// The index of the next instruction, and a byte position in the text.
#[derive(Clone, Copy)]
struct Cursor {
    next: usize,
    at: usize,
}

/// An entry on the backtracking stack: a change to undo, or an alternative to try.
enum Frame {
    Restore(Register, Option<usize>),
    Try(Cursor),
    /// Try `cursor`, and then the same instruction at each text position from there to `last`.
    TryEach {
        cursor: Cursor,
        last: usize,
    },
}

struct Backtracker<'a> {
    program: &'a Program,
    text: &'a str,
    budget: &'a mut Budget,
    registers: Vec<Option<usize>>,
    stack: Vec<Frame>,
}

impl Program {
    /// Whether the program matches anywhere in the text.
    pub(crate) fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, Overspent> {
        budget.spend(self.registers)?;
        let registers = vec![None; self.registers];
        let mut run = Backtracker { program: self, text, budget, registers, stack: Vec::new() };
        let is_anchored =
            matches!(self.instructions.first(), Some(Instruction::Assert(Look::Start)));
        let last = if is_anchored { 0 } else { text.len() };
        for at in (0..=last).filter(|at| text.is_char_boundary(*at)) {
            if run.accepts(Cursor { next: 0, at }, false)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Backtracker<'_> {
    /// Whether the program reaches an `Accept` from `cursor`. Failure restores the registers.
    /// Success discards the untried alternatives, since JavaScript never backtracks into a
    /// look-around.
    fn accepts(&mut self, mut cursor: Cursor, backwards: bool) -> Result<bool, Overspent> {
        let (program, floor) = (self.program, self.stack.len());
        while let Some(instruction) = program.instructions.get(cursor.next) {
            self.budget.spend(STEPS_FOR_AN_INSTRUCTION)?;
            if matches!(instruction, Instruction::Accept) {
                let mut stack = self.stack.split_off(floor);
                self.budget.spend(stack.len())?;
                stack.retain(|frame| matches!(frame, Frame::Restore(..)));
                self.stack.append(&mut stack);
                return Ok(true);
            }
            match self.step(instruction, cursor, backwards)?.or_else(|| self.backtrack(floor)) {
                Some(next) => cursor = next,
                None => break,
            }
        }
        Ok(false)
    }

    /// Runs one instruction. Returns where to continue, or `None` if it fails.
    fn step(
        &mut self,
        instruction: &Instruction,
        Cursor { next: own, at }: Cursor,
        backwards: bool,
    ) -> Result<Option<Cursor>, Overspent> {
        let onward = Cursor { next: own + 1, at };
        Ok(match *instruction {
            Instruction::Read { ref class, min, max } => {
                self.read(class, min, max, onward, backwards)?
            }
            Instruction::Assert(look) => {
                LookMatcher::new().matches(look, self.text.as_bytes(), at).then_some(onward)
            }
            Instruction::Either(next) => {
                self.push(Frame::Try(Cursor { next, at }))?;
                Some(onward)
            }
            Instruction::Jump(next) => Some(Cursor { next, at }),
            Instruction::Save(register) => {
                self.set(register, Some(at))?;
                Some(onward)
            }
            Instruction::Forget(ref registers) => {
                registers.clone().try_for_each(|register| self.set(register, None))?;
                Some(onward)
            }
            Instruction::Loop { rounds, count, exit } => {
                let (done, leave) = (self.get(rounds).unwrap_or(0), Cursor { next: exit, at });
                if done < count.min {
                    Some(onward)
                } else if done >= count.max {
                    Some(leave)
                } else {
                    self.push(Frame::Try(if count.is_greedy { leave } else { onward }))?;
                    Some(if count.is_greedy { onward } else { leave })
                }
            }
            Instruction::EndRound { rounds, start, min, head } => {
                let done = self.get(rounds).unwrap_or(0);
                self.set(rounds, Some(done + 1))?;
                // An optional round that reads nothing fails. Otherwise the loop would never end.
                (done < min || self.get(start) != Some(at)).then_some(Cursor { next: head, at })
            }
            Instruction::LookAround { is_behind, is_negated, exit } => {
                (self.accepts(onward, is_behind)? != is_negated)
                    .then_some(Cursor { next: exit, at })
            }
            Instruction::ReadAgain { capture, ignores_case } => {
                let end = self.read_again(capture, ignores_case, at, backwards)?;
                end.map(|at| Cursor { at, ..onward })
            }
            Instruction::Accept => None,
        })
    }

    /// Reads the longest allowed run of characters, and pushes one frame for all shorter runs.
    fn read(
        &mut self,
        class: &ClassUnicode,
        min: usize,
        max: usize,
        from: Cursor,
        backwards: bool,
    ) -> Result<Option<Cursor>, Overspent> {
        let (mut nearest, mut farthest, mut length) = (from.at, from.at, 0);
        while length < max
            && let Some((c, after)) = self.character(farthest, backwards)
            && holds(class, c)
        {
            self.budget.spend(STEPS_FOR_A_CHARACTER)?;
            (farthest, length) = (after, length + 1);
            if length == min {
                nearest = after;
            }
        }
        if length < min {
            return Ok(None);
        }
        let cursor = Cursor { at: farthest, ..from };
        if let Some(frame) = self.shorter_reads(cursor, nearest) {
            self.push(frame)?;
        }
        Ok(Some(cursor))
    }

    /// The frame that retries with one character fewer, or `None` if `cursor` is already at `last`.
    fn shorter_reads(&self, cursor: Cursor, last: usize) -> Option<Frame> {
        let (_, at) = self.character(cursor.at, last < cursor.at).filter(|_| cursor.at != last)?;
        Some(Frame::TryEach { cursor: Cursor { at, ..cursor }, last })
    }

    /// Matches a back-reference, and returns the position after it. A group that has captured
    /// nothing matches the empty text.
    fn read_again(
        &mut self,
        capture: Register,
        ignores_case: bool,
        mut at: usize,
        backwards: bool,
    ) -> Result<Option<usize>, Overspent> {
        let bounds = self.get(capture).zip(self.get(capture + 1));
        let captured = bounds.and_then(|(start, end)| self.text.get(start..end));
        let mut chars = captured.unwrap_or_default().chars();
        while let Some(wanted) = if backwards { chars.next_back() } else { chars.next() } {
            self.budget.spend(STEPS_FOR_AN_INSTRUCTION)?;
            match self.character(at, backwards) {
                Some((c, after))
                    if c == wanted || (ignores_case && equal_ignoring_case(c, wanted)) =>
                {
                    at = after;
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(at))
    }

    /// Pops the stack down to the latest untried alternative, but not below `floor`.
    fn backtrack(&mut self, floor: usize) -> Option<Cursor> {
        while self.stack.len() > floor {
            match self.stack.pop()? {
                Frame::Restore(register, value) => *self.registers.get_mut(register)? = value,
                Frame::Try(cursor) => return Some(cursor),
                Frame::TryEach { cursor, last } => {
                    self.stack.extend(self.shorter_reads(cursor, last));
                    return Some(cursor);
                }
            }
        }
        None
    }

    /// The next character in the reading direction, and the position after reading it.
    fn character(&self, at: usize, backwards: bool) -> Option<(char, usize)> {
        if backwards {
            self.text.get(..at)?.chars().next_back().map(|c| (c, at - c.len_utf8()))
        } else {
            self.text.get(at..)?.chars().next().map(|c| (c, at + c.len_utf8()))
        }
    }

    fn get(&self, register: Register) -> Option<usize> {
        self.registers.get(register).copied().flatten()
    }

    fn set(&mut self, register: Register, value: Option<usize>) -> Result<(), Overspent> {
        let old = self.registers.get_mut(register).and_then(|held| std::mem::replace(held, value));
        self.push(Frame::Restore(register, old))
    }

    fn push(&mut self, frame: Frame) -> Result<(), Overspent> {
        self.stack.push(frame);
        self.budget.spend(STEPS_FOR_A_FRAME)
    }
}

fn holds(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|it| it.start() <= c)
}

fn equal_ignoring_case(a: char, b: char) -> bool {
    fold_case(a.encode_utf8(&mut [0; 4])).eq(fold_case(b.encode_utf8(&mut [0; 4])))
}
