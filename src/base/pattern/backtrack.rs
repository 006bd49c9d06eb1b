//! Runs a program as JavaScript runs a pattern, and pays for every step from a budget.
//!
//! The regex libraries that backtrack have no limit, or one that leaves out the text that a
//! look-around reads, so they cannot bound the work of a decision.

use regex_automata::util::look::{Look, LookMatcher};
use regex_syntax::hir::ClassUnicode;

use super::program::{Instruction, Program, Register};
use crate::base::text::fold_case;
use crate::base::{Budget, Overspent};

const STEPS_FOR_AN_INSTRUCTION: usize = 16;
const STEPS_FOR_A_CHARACTER: usize = 8;
/// More than the bytes that one takes, so that the budget bounds memory too.
const STEPS_FOR_A_NOTE: usize = 64;

/// An instruction, and a position in the text.
#[derive(Clone, Copy)]
struct State {
    next: usize,
    at: usize,
}

/// What to do on the way back from a failure.
enum Note {
    Restore(Register, Option<usize>),
    Try(State),
    /// Try this, and then each position on the way from it to `last`.
    TryEach {
        state: State,
        last: usize,
    },
}

struct Run<'a> {
    program: &'a Program,
    text: &'a str,
    budget: &'a mut Budget,
    registers: Vec<Option<usize>>,
    notes: Vec<Note>,
}

impl Program {
    /// Whether it matches anywhere in the text.
    pub fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, Overspent> {
        budget.spend(self.registers)?;
        let registers = vec![None; self.registers];
        let mut run = Run { program: self, text, budget, registers, notes: Vec::new() };
        let is_anchored =
            matches!(self.instructions.first(), Some(Instruction::Assert(Look::Start)));
        let last = if is_anchored { 0 } else { text.len() };
        for at in (0..=last).filter(|at| text.is_char_boundary(*at)) {
            if run.accepts(State { next: 0, at }, false)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Run<'_> {
    /// A failure leaves the registers as they were. A success is final: no other way is tried.
    fn accepts(&mut self, mut state: State, backwards: bool) -> Result<bool, Overspent> {
        let (program, floor) = (self.program, self.notes.len());
        while let Some(instruction) = program.instructions.get(state.next) {
            self.budget.spend(STEPS_FOR_AN_INSTRUCTION)?;
            if matches!(instruction, Instruction::Accept) {
                let mut notes = self.notes.split_off(floor);
                self.budget.spend(notes.len())?;
                notes.retain(|note| matches!(note, Note::Restore(..)));
                self.notes.append(&mut notes);
                return Ok(true);
            }
            match self.step(instruction, state, backwards)?.or_else(|| self.go_back(floor)) {
                Some(next) => state = next,
                None => break,
            }
        }
        Ok(false)
    }

    /// Where the instruction leads, or `None` if it fails.
    fn step(
        &mut self,
        instruction: &Instruction,
        State { next: own, at }: State,
        backwards: bool,
    ) -> Result<Option<State>, Overspent> {
        let onward = State { next: own + 1, at };
        Ok(match *instruction {
            Instruction::Read { ref class, min, max } => {
                self.read(class, min, max, onward, backwards)?
            }
            Instruction::Assert(look) => {
                LookMatcher::new().matches(look, self.text.as_bytes(), at).then_some(onward)
            }
            Instruction::Either(next) => {
                self.note(Note::Try(State { next, at }))?;
                Some(onward)
            }
            Instruction::Jump(next) => Some(State { next, at }),
            Instruction::Save(register) => {
                self.set(register, Some(at))?;
                Some(onward)
            }
            Instruction::Forget(ref registers) => {
                registers.clone().try_for_each(|register| self.set(register, None))?;
                Some(onward)
            }
            Instruction::Loop { rounds, count, exit } => {
                let (done, leave) = (self.get(rounds).unwrap_or(0), State { next: exit, at });
                if done < count.min {
                    Some(onward)
                } else if done >= count.max {
                    Some(leave)
                } else {
                    self.note(Note::Try(if count.is_greedy { leave } else { onward }))?;
                    Some(if count.is_greedy { onward } else { leave })
                }
            }
            Instruction::EndRound { rounds, start, min, head } => {
                let done = self.get(rounds).unwrap_or(0);
                self.set(rounds, Some(done + 1))?;
                // A round that is not needed and reads nothing fails, or the loop would never end.
                (done < min || self.get(start) != Some(at)).then_some(State { next: head, at })
            }
            Instruction::LookAround { is_behind, is_negated, exit } => {
                (self.accepts(onward, is_behind)? != is_negated).then_some(State { next: exit, at })
            }
            Instruction::ReadAgain { capture, ignores_case } => {
                let end = self.read_again(capture, ignores_case, at, backwards)?;
                end.map(|at| State { at, ..onward })
            }
            Instruction::Accept => None,
        })
    }

    /// Reads as far as it may, and leaves one note for all the other places where it could stop.
    fn read(
        &mut self,
        class: &ClassUnicode,
        min: usize,
        max: usize,
        from: State,
        backwards: bool,
    ) -> Result<Option<State>, Overspent> {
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
        let state = State { at: farthest, ..from };
        if let Some(note) = self.others(state, nearest) {
            self.note(note)?;
        }
        Ok(Some(state))
    }

    /// The note for the positions after this one, on the way to `last`.
    fn others(&self, state: State, last: usize) -> Option<Note> {
        let (_, at) = self.character(state.at, last < state.at).filter(|_| state.at != last)?;
        Some(Note::TryEach { state: State { at, ..state }, last })
    }

    /// A group that has captured nothing stands for the empty text.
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
                Some((c, after)) if c == wanted || (ignores_case && are_alike(c, wanted)) => {
                    at = after;
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(at))
    }

    /// The latest way that has not been tried, among the notes above `floor`.
    fn go_back(&mut self, floor: usize) -> Option<State> {
        while self.notes.len() > floor {
            match self.notes.pop()? {
                Note::Restore(register, value) => *self.registers.get_mut(register)? = value,
                Note::Try(state) => return Some(state),
                Note::TryEach { state, last } => {
                    self.notes.extend(self.others(state, last));
                    return Some(state);
                }
            }
        }
        None
    }

    /// The character beside a position, and the position beyond it.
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
        self.note(Note::Restore(register, old))
    }

    fn note(&mut self, note: Note) -> Result<(), Overspent> {
        self.notes.push(note);
        self.budget.spend(STEPS_FOR_A_NOTE)
    }
}

fn holds(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|it| it.start() <= c)
}

fn are_alike(a: char, b: char) -> bool {
    fold_case(a.encode_utf8(&mut [0; 4])).eq(fold_case(b.encode_utf8(&mut [0; 4])))
}
