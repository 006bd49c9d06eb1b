//! Builds the automaton of every spelling of a form.
//!
//! Between words, a state records how much of the form's sequence has been read and which of its
//! needs have been met. Costs make the search prefer the words that people really write.

use super::form::{ANY_COMMAND, Flag, Form, Need, Step, full_name, letter, shortest_name};
use super::{LEADING_OPTIONS, words};
use crate::base::automaton::{Automaton, Chars, State};

const IN_WORD: Chars = Chars::Except(" ");
const NOT_A_DASH: Chars = Chars::Except(" -");
/// The cost of a word from the form's example, and of any other word.
const NATURAL: u32 = 10;
const UNUSUAL: u32 = 60;
/// The cost of a needed option before the subcommand, where most programs would reject it.
const MISPLACED: u32 = 400;

pub(super) fn of(form: &Form) -> Automaton {
    Builder::new(form, &form.sequence, true).build()
}

/// The automaton of the words that stand before the command that a form [wraps](Form::wraps).
pub(super) fn of_wrapper(form: &Form) -> Automaton {
    let sequence = form.sequence.strip_suffix(&[Step::Command]).unwrap_or(&form.sequence);
    Builder::new(form, sequence, false).build()
}

/// A place between words: the number of steps read, and a bit for each need that is met.
#[derive(Clone, Copy)]
struct Progress {
    steps: usize,
    met: usize,
}

struct Builder<'a> {
    form: &'a Form,
    sequence: &'a [Step],
    /// Whether operands may follow the sequence.
    is_open: bool,
    automaton: Automaton,
}

impl<'a> Builder<'a> {
    /// The first states are those of each [`Progress`], so that [`Self::after`] can compute them.
    fn new(form: &'a Form, sequence: &'a [Step], is_open: bool) -> Self {
        let mut automaton = Automaton::default();
        (0..(sequence.len() + 1) << form.needs.len()).for_each(|_| _ = automaton.state());
        Self { form, sequence, is_open, automaton }
    }

    /// The state at the end of a word.
    fn after(&self, Progress { steps, met }: Progress) -> State {
        (steps << self.form.needs.len()) + met
    }

    fn build(mut self) -> Automaton {
        let (start, all) = (self.automaton.start(), (1 << self.form.needs.len()) - 1);
        let first = self.after(Progress { steps: 0, met: 0 });
        self.choices(start, &self.form.syntax.names, first, 0);
        for steps in 0..=self.sequence.len() {
            (0..=all).for_each(|met| self.next_word(Progress { steps, met }));
        }
        self.automaton.accept(self.after(Progress { steps: self.sequence.len(), met: all }));
        self.automaton
    }

    fn next_word(&mut self, now: Progress) {
        let (here, next) = (self.after(now), self.after(Progress { steps: now.steps + 1, ..now }));
        let word = self.automaton.then(here, Chars::One(' '), 0);
        match self.sequence.get(now.steps) {
            Some(Step::Word(choices)) => self.choices(word, choices, next, 0),
            Some(Step::AnyOperand) => self.any_word(word, NOT_A_DASH, next),
            Some(Step::AnyOperands) => {
                self.any_word(word, NOT_A_DASH, here);
                self.automaton.skip(here, None, next, 0);
            }
            Some(Step::Option(flag)) => self.option(word, flag, next, 0),
            Some(Step::Command) => self.command(word, next),
            Some(Step::End) => self.automaton.skip(here, None, next, 0),
            None => {}
        }
        if self.sequence.last() == Some(&Step::End) {
            return;
        }
        let is_past_sequence = now.steps == self.sequence.len();
        let cost = if is_past_sequence { 0 } else { MISPLACED };
        for (bit, need) in self.form.needs.iter().enumerate().filter(|it| now.met >> it.0 & 1 == 0)
        {
            let to = self.after(Progress { met: now.met | 1 << bit, ..now });
            match need {
                Need::Option(flag) => self.option(word, flag, to, cost),
                Need::Operand(choices) if is_past_sequence => self.choices(word, choices, to, 0),
                Need::Operand(_) => {}
            }
        }
        self.bundle(word, now, cost);
        if is_past_sequence && self.is_open {
            // Other words are more natural after all that the form needs.
            let other = self.automaton.state();
            self.automaton.skip(
                word,
                None,
                other,
                u32::from(now.met + 1 < 1 << self.form.needs.len()),
            );
            self.any_word(other, IN_WORD, here);
        } else {
            self.other_options(word, here);
        }
    }

    /// Adds a word in which a star is any text, and returns its last state.
    fn word(&mut self, from: State, word: &str, cost: u32) -> State {
        let mut state = self.automaton.state();
        self.automaton.skip(from, None, state, cost);
        for c in word.chars() {
            state = match c {
                '*' => self.automaton.repeat(state, IN_WORD),
                _ => self.automaton.then(state, Chars::One(c), 0),
            };
        }
        state
    }

    fn choices(&mut self, from: State, choices: &[String], to: State, cost: u32) {
        for (extra, choice) in (0..).zip(choices) {
            let mut end = self.word(from, choice, cost + extra);
            // A word such as `+*` is more natural as the example has it, `+main`, than bare.
            if choice.contains('*') {
                self.automaton.skip(end, None, to, UNUSUAL);
                let fits = |word: &&str| crate::base::glob::matches(choice, word);
                let Some(natural) = self.form.example.split(' ').find(fits) else { continue };
                end = self.word(from, natural, cost + extra);
            }
            self.automaton.skip(end, None, to, 0);
        }
    }

    fn any_word(&mut self, from: State, first: Chars, to: State) {
        let operands = self.form.example.split(' ').skip(1).filter(|word| self.form.is_free(word));
        for (extra, natural) in (0..).zip(operands.take(2).chain(["."])) {
            let end = self.word(from, natural, NATURAL + extra);
            self.automaton.skip(end, None, to, 0);
        }
        self.rest_of_word(from, first, to, UNUSUAL);
    }

    /// Adds at least one character, up to the end of the word.
    fn rest_of_word(&mut self, from: State, first: Chars, to: State, cost: u32) {
        let started = self.automaton.then(from, first, cost);
        self.automaton.read(started, IN_WORD, started, 1);
        self.automaton.skip(started, None, to, 0);
    }

    fn command(&mut self, from: State, to: State) {
        let shell = self.automaton.state();
        self.choices(from, &["sh", "bash", "dash", "zsh"].map(str::to_owned), shell, 0);
        // Some wrappers parse their arguments again, so the example shows how to quote the code.
        let code = self.form.example.split(' ').find(|it| words::plain(it).contains(ANY_COMMAND));
        let end = self.automaton.text(shell, &format!(" -c {}", code.unwrap_or_default()));
        self.automaton.skip(end, None, to, 0);
    }

    fn option(&mut self, from: State, flag: &Flag, to: State, cost: u32) {
        for name in &flag.names {
            let (full, shortest) = (full_name(name), shortest_name(name));
            let is_natural = self.form.example.split([' ', '=']).any(|word| word == full);
            let named = self.automaton.state();
            let mut state = self.word(from, shortest, cost + u32::from(!is_natural));
            for c in full.chars().skip(shortest.chars().count()) {
                self.automaton.skip(state, None, named, UNUSUAL);
                state = self.automaton.then(state, Chars::One(c), 0);
            }
            self.automaton.skip(state, None, named, 0);
            self.value(named, &full, flag, to);
        }
    }

    /// Adds what follows an option's name.
    fn value(&mut self, named: State, name: &str, flag: &Flag, to: State) {
        let joined = self.automaton.then(named, Chars::One('='), 0);
        if flag.values.is_empty() {
            self.automaton.skip(named, None, to, 0);
            return self.rest_of_word(joined, IN_WORD, to, UNUSUAL);
        }
        let value = self.automaton.state();
        let is_joined = self.form.example.contains(&format!("{name}="));
        self.automaton.read(named, Chars::One(' '), value, if is_joined { UNUSUAL } else { 0 });
        self.automaton.skip(joined, None, value, if is_joined { 0 } else { MISPLACED });
        if letter(name).is_some() {
            self.automaton.skip(named, None, value, NATURAL);
        }
        self.choices(value, &flag.values, to, 0);
    }

    /// Adds combined short options, such as `-rf`, which can meet several needs in one word.
    fn bundle(&mut self, from: State, now: Progress, cost: u32) {
        let Some(harmless) = self.form.syntax.bundles else { return };
        // One state for each set of needs that is met inside the word.
        let inside =
            Vec::from_iter((0..1 << self.form.needs.len()).map(|_| self.automaton.state()));
        let dash = self.automaton.then(from, Chars::One('-'), 2);
        let states = inside.iter().copied().enumerate().filter(|(met, _)| met & now.met == now.met);
        for (met, state) in states.chain([(now.met, dash)]) {
            let with = |met: usize| inside.get(met).copied().unwrap_or(state);
            let progress = Progress { met, ..now };
            self.automaton.read(state, Chars::AnyOf(harmless), with(met), NATURAL);
            let other = if state == dash { NOT_A_DASH } else { IN_WORD };
            self.automaton.read(state, other, with(met), UNUSUAL);
            if state != dash {
                // A word that meets no need is only a stray option.
                let extra = if met == now.met { UNUSUAL } else { 0 };
                self.automaton.skip(state, None, self.after(progress), extra);
            }
            for (bit, need) in self.form.needs.iter().enumerate().filter(|it| met >> it.0 & 1 == 0)
            {
                let (Need::Option(flag), met) = (need, met | 1 << bit) else { continue };
                let to = if flag.values.is_empty() {
                    with(met)
                } else {
                    self.after(Progress { met, ..now })
                };
                self.in_bundle(state, flag, to, cost);
            }
            if let Some(Step::Option(flag)) = self.sequence.get(now.steps) {
                self.in_bundle(state, flag, self.after(Progress { steps: now.steps + 1, met }), 0);
            }
            if state != dash && (now.steps < self.sequence.len() || !self.is_open) {
                let valued = self.automaton.state();
                for c in self.form.syntax.valued_options.iter().filter_map(|name| letter(name)) {
                    self.automaton.read(state, Chars::One(c), valued, UNUSUAL);
                }
                self.separate_value(valued, self.after(progress));
            }
        }
    }

    fn in_bundle(&mut self, from: State, flag: &Flag, to: State, cost: u32) {
        for (name, c) in flag.names.iter().filter_map(|name| Some((name, letter(name)?))) {
            if flag.values.is_empty() {
                self.automaton.read(from, Chars::One(c), to, cost);
            } else {
                let named = self.automaton.then(from, Chars::One(c), cost);
                self.value(named, name, flag, to);
            }
        }
    }

    /// Adds the options that have no bearing on the form.
    fn other_options(&mut self, from: State, to: State) {
        if let Some(natural) = self.form.syntax.names.iter().find_map(|it| LEADING_OPTIONS.get(it))
        {
            let end = self.word(from, natural, NATURAL);
            self.automaton.skip(end, None, to, 0);
        }
        let valued = self.automaton.state();
        for name in &self.form.syntax.valued_options {
            let end = self.word(from, name, UNUSUAL);
            self.automaton.skip(end, None, valued, 0);
        }
        self.separate_value(valued, to);
        let dash = self.automaton.then(from, Chars::One('-'), 0);
        self.rest_of_word(dash, IN_WORD, to, 2 * UNUSUAL);
    }

    fn separate_value(&mut self, named: State, to: State) {
        let value = self.automaton.then(named, Chars::One(' '), 0);
        self.automaton.read(value, Chars::One('.'), to, 0);
        self.rest_of_word(value, IN_WORD, to, 2 * UNUSUAL);
    }
}

impl Form {
    /// Whether a word of the example is an operand that the form does not require.
    pub(super) fn is_free(&self, word: &str) -> bool {
        let in_sequence = self.sequence.iter().filter_map(|step| match step {
            Step::Word(choices) | Step::Option(Flag { values: choices, .. }) => Some(choices),
            _ => None,
        });
        let needed = self.needs.iter().map(|need| match need {
            Need::Operand(choices) | Need::Option(Flag { values: choices, .. }) => choices,
        });
        let mut required = in_sequence.chain(needed).flatten();
        let is_in_name = |name: &String| name.split(' ').any(|part| part == word);
        let is_code = word == "sh" || words::plain(word).contains(ANY_COMMAND);
        let is_required = required.any(|choice| crate::base::glob::matches(choice, word));
        !(word.starts_with('-')
            || is_code
            || is_required
            || self.syntax.names.iter().any(is_in_name))
    }
}
