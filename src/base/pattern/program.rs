//! Compiles a parsed pattern into instructions for the backtracking matcher.
//!
//! A repeat such as `a{1000}` uses a counter and is not expanded, so a program's size is
//! proportional to the length of its pattern.

use std::ops::Range;

use regex_automata::util::look::Look;
use regex_syntax::hir::{
    Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition,
};

use super::groups::Group;

/// The index of a slot that holds a position in the text or a loop counter.
pub(crate) type Register = usize;

#[derive(Clone, Copy)]
pub(crate) struct RepeatCount {
    pub min: usize,
    pub max: usize,
    pub is_greedy: bool,
}

/// One step of a program. `exit`, `head` and the operands of `Either` and `Jump` are indices of
/// other instructions.
pub(crate) enum Instruction {
    /// Reads from `min` to `max` characters of one class, trying the longest run first.
    Read {
        class: ClassUnicode,
        min: usize,
        max: usize,
    },
    Assert(Look),
    /// Continues with the next instruction, and backtracks to the given one if that fails.
    Either(usize),
    Jump(usize),
    /// Stores the current position in the text.
    Save(Register),
    /// Clears these registers.
    Forget(Range<Register>),
    /// Either runs the loop body that follows once more, or jumps to `exit`.
    Loop {
        rounds: Register,
        count: RepeatCount,
        exit: usize,
    },
    /// Ends one round of a loop and jumps back to `head`. `start` holds where the round began.
    EndRound {
        rounds: Register,
        start: Register,
        min: usize,
        head: usize,
    },
    /// Tests the instructions that follow, up to their `Accept`, and then continues at `exit`.
    LookAround {
        is_behind: bool,
        is_negated: bool,
        exit: usize,
    },
    /// A back-reference. It matches the text between the positions in `capture` and `capture + 1`.
    ReadAgain {
        capture: Register,
        ignores_case: bool,
    },
    Accept,
}

pub(crate) struct Program {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
}

impl Program {
    /// Compiles a pattern. An error is a phrase that completes the sentence "the pattern ...".
    pub(super) fn new(hir: &Hir, groups: &[Group<'_>]) -> Result<Self, &'static str> {
        // Each group has two registers, for its start and its end. Loop registers come after those.
        let program = Self { instructions: Vec::new(), registers: 2 * groups.len() };
        let captures = groups.iter().any(|group| matches!(group, Group::Reference(_)));
        let mut writer = Writer { program, groups, captures };
        writer.write(hir, false)?;
        writer.push(Instruction::Accept);
        Ok(writer.program)
    }
}

struct Writer<'a> {
    program: Program,
    groups: &'a [Group<'a>],
    /// Whether the pattern has a back-reference. If it has none, captures are not recorded.
    captures: bool,
}

impl Writer<'_> {
    /// Emits the instructions for `hir`. A look-behind reads the text `backwards`, so its parts are
    /// emitted in reverse order.
    fn write(&mut self, hir: &Hir, backwards: bool) -> Result<(), &'static str> {
        const UNSUPPORTED: &str = "uses syntax that is not supported";
        match hir.kind() {
            HirKind::Empty => {}
            HirKind::Literal(literal) => {
                let text = str::from_utf8(&literal.0).map_err(|_| UNSUPPORTED)?;
                for c in in_order(text.chars(), backwards) {
                    let class = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
                    self.push(Instruction::Read { class, min: 1, max: 1 });
                }
            }
            HirKind::Class(_) => {
                let class = class_of(hir).ok_or(UNSUPPORTED)?;
                self.push(Instruction::Read { class, min: 1, max: 1 });
            }
            HirKind::Look(look) => {
                self.push(Instruction::Assert(Look::from_repr(look.as_repr()).ok_or(UNSUPPORTED)?));
            }
            HirKind::Concat(parts) => {
                for part in in_order(parts.iter(), backwards) {
                    self.write(part, backwards)?;
                }
            }
            HirKind::Alternation(options) => self.alternation(options, backwards)?,
            HirKind::Repetition(repeat) => self.repetition(repeat, backwards)?,
            HirKind::Capture(group) => self.group(group, backwards)?,
        }
        Ok(())
    }

    fn alternation(&mut self, options: &[Hir], backwards: bool) -> Result<(), &'static str> {
        let Some((last, others)) = options.split_last() else { return Ok(()) };
        let mut jumps = Vec::new();
        for option in others {
            let choice = self.reserve();
            self.write(option, backwards)?;
            jumps.push(self.reserve());
            self.fill(choice, Instruction::Either(self.next()));
        }
        self.write(last, backwards)?;
        jumps.into_iter().for_each(|jump| self.fill(jump, Instruction::Jump(self.next())));
        Ok(())
    }

    fn repetition(&mut self, repeat: &Repetition, backwards: bool) -> Result<(), &'static str> {
        let (min, max) = (repeat.min as usize, repeat.max.map_or(usize::MAX, |max| max as usize));
        let count = RepeatCount { min, max, is_greedy: repeat.greedy };
        if let Some(class) = class_of(&repeat.sub).filter(|_| repeat.greedy) {
            self.push(Instruction::Read { class, min, max });
            return Ok(());
        }
        let (rounds, start) = (self.program.registers, self.program.registers + 1);
        self.program.registers += 2;
        self.push(Instruction::Forget(rounds..start));
        let head = self.reserve();
        self.push(Instruction::Save(start));
        // In JavaScript, each round starts without what the last one captured.
        if self.captures
            && let Some(registers) = registers_in(&repeat.sub)
        {
            self.push(Instruction::Forget(registers));
        }
        self.write(&repeat.sub, backwards)?;
        self.push(Instruction::EndRound { rounds, start, min, head });
        self.fill(head, Instruction::Loop { rounds, count, exit: self.next() });
        Ok(())
    }

    fn group(&mut self, group: &Capture, backwards: bool) -> Result<(), &'static str> {
        match self.groups.get(position(group)) {
            Some(&Group::LookAround { is_behind, is_negated }) => {
                let head = self.reserve();
                self.write(&group.sub, is_behind)?;
                self.push(Instruction::Accept);
                let exit = self.next();
                self.fill(head, Instruction::LookAround { is_behind, is_negated, exit });
            }
            Some(Group::Reference(target)) => {
                let captures = self.captures_called(target);
                if captures.is_empty() {
                    return Err("has a back-reference to a group that does not exist");
                }
                // Groups can share a name only in different alternatives, so at most one of them
                // has captured text. The others match the empty text, so all can be read in turn.
                let ignores_case = matches!(group.sub.kind(), HirKind::Class(_));
                for capture in captures {
                    self.push(Instruction::ReadAgain { capture, ignores_case });
                }
            }
            _ if self.captures => {
                let start = 2 * position(group);
                self.push(Instruction::Save(start + usize::from(backwards)));
                self.write(&group.sub, backwards)?;
                self.push(Instruction::Save(start + usize::from(!backwards)));
            }
            _ => self.write(&group.sub, backwards)?,
        }
        Ok(())
    }

    /// The first register of each capture that has this number or name.
    fn captures_called(&self, target: &str) -> Vec<Register> {
        let captures = self.groups.iter().enumerate().filter_map(|(at, group)| match group {
            Group::Capture { name } => Some((2 * at, *name)),
            _ => None,
        });
        let wanted = target.parse().ok();
        let called = (1..)
            .zip(captures)
            .filter(|(number, (_, name))| wanted == Some(*number) || *name == Some(target));
        called.map(|(_, (register, _))| register).collect()
    }

    fn next(&self) -> usize {
        self.program.instructions.len()
    }

    fn push(&mut self, instruction: Instruction) {
        self.program.instructions.push(instruction);
    }

    /// Emits a placeholder for a forward jump, which [`Self::fill`] replaces later.
    fn reserve(&mut self) -> usize {
        self.push(Instruction::Jump(usize::MAX));
        self.next() - 1
    }

    fn fill(&mut self, reserved: usize, instruction: Instruction) {
        if let Some(place) = self.program.instructions.get_mut(reserved) {
            *place = instruction;
        }
    }
}

fn in_order<T>(parts: impl Iterator<Item = T>, backwards: bool) -> Vec<T> {
    let mut parts: Vec<T> = parts.collect();
    if backwards {
        parts.reverse();
    }
    parts
}

fn class_of(hir: &Hir) -> Option<ClassUnicode> {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class.clone()),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        _ => None,
    }
}

/// A group's index from 0. The parser counts groups from 1.
fn position(group: &Capture) -> usize {
    group.index as usize - 1
}

fn registers_in(hir: &Hir) -> Option<Range<Register>> {
    let own = match hir.kind() {
        HirKind::Capture(group) => Some(2 * position(group)..2 * position(group) + 2),
        _ => None,
    };
    let all = own.into_iter().chain(hir.kind().subs().iter().filter_map(registers_in));
    all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}
