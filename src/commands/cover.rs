//! Wildcard patterns that together match every spelling of a form.
//!
//! A star cannot stay within one word, so the patterns also match some harmless commands. They
//! suit ask rules, and not deny rules.

use super::form::{ANY_COMMAND, Flag, Form, Need, Step, letter, shortest_name};
use super::{Program, Spelling, Start, first_word, words};
use crate::base::glob;

/// The most combinations of a form's alternative words that get patterns.
const MOST_COMBINATIONS: usize = 64;

impl Form {
    /// Returns patterns, the narrowest first, of which at least one matches this spelling. In a
    /// pattern whose only star is a final ` *`, that ending is optional.
    pub(crate) fn covers(&self, start: &Start, spelling: &Spelling) -> Vec<String> {
        let name = self.name_in(start, spelling);
        let mut heads = vec![vec![name.clone()]];
        for step in &self.sequence {
            let choices: Vec<String> = match step {
                Step::Word(choices) => outlines(choices),
                Step::Option(flag) => {
                    let values = if flag.values.is_empty() {
                        vec![String::new()]
                    } else {
                        outlines(&flag.values)
                    };
                    let with = |value| {
                        flag.names
                            .iter()
                            .map(move |it| tidy(&format!("{}*{value}*", shortest_name(it))))
                    };
                    values.iter().flat_map(with).collect()
                }
                Step::AnyOperand | Step::AnyOperands => vec!["*".to_owned()],
                Step::Command | Step::End => continue,
            };
            let longer = |head: &Vec<String>| {
                Vec::from_iter(
                    choices.iter().map(|choice| [head, std::slice::from_ref(choice)].concat()),
                )
            };
            heads = heads.iter().flat_map(longer).take(MOST_COMBINATIONS).collect();
        }
        if self.sequence.last() == Some(&Step::End) {
            return heads.iter().map(|head| head.join(" ")).collect();
        }
        // Where the words alone are rare enough, one loose pattern does for every spelling.
        let is_rare = |head: &&Vec<String>| {
            self.carries_commands()
                && head.iter().filter(|it| *it != "*").count() > 2
                && !head.iter().any(|it| it.starts_with('-'))
        };
        let mut patterns = Vec::from_iter(
            heads
                .iter()
                .filter(is_rare)
                .map(|head| format!("{name} *{}*", head.get(1..).unwrap_or(&[]).join("*"))),
        );
        for head in &heads {
            patterns.extend(self.without_leading_options(&head.join(" ")));
        }
        for head in &heads {
            patterns.extend((1..head.len()).flat_map(|gap| with_options_at(head, gap)));
        }
        patterns.extend(heads.iter().flat_map(|head| with_any_arguments(&head.join(" "))));
        patterns.extend(with_any_arguments(&name));
        patterns.iter().map(|pattern| tidy(pattern)).collect()
    }

    /// Whether the form is one long option, which a pattern can name almost exactly.
    pub(crate) fn is_long_option(&self) -> bool {
        matches!(self.needs.as_slice(), [Need::Option(flag)] if flag.names.iter().all(|it| it.starts_with("--")))
    }

    /// The program's name for patterns. A name with a star, such as `python*`, saves several.
    fn name_in(&self, start: &Start, spelling: &Spelling) -> String {
        let has = |name: &&String| {
            glob::matches(&format!("{name} *"), &format!("{} ", spelling.unquoted))
        };
        let name = self
            .syntax
            .names
            .iter()
            .find(has)
            .map_or(first_word(&spelling.unquoted), String::as_str);
        match start.name().strip_suffix('*').filter(|head| head.len() > 2 && !head.contains('*')) {
            Some(_) => name.replacen(first_word(name), start.name(), 1),
            None => name.to_owned(),
        }
    }

    /// Patterns for the spellings in which `head` stands without options between its words. Any one
    /// need is enough, so this takes the one that disturbs the fewest ordinary uses.
    fn without_leading_options(&self, head: &str) -> Vec<String> {
        let programs = Program::named(first_word(head));
        let ordinary = Vec::from_iter(programs.iter().flat_map(|program| program.ordinary()));
        let disturbed = |patterns: &Vec<String>| {
            ordinary.iter().filter(|line| patterns.iter().any(|it| glob::matches(it, line))).count()
        };
        let each = self.needs.iter().rev().map(|need| match need {
            Need::Option(flag) => self.with_option(head, flag),
            Need::Operand(choices) => {
                let places = outlines(choices)
                    .into_iter()
                    .flat_map(|word| [format!("{head} {word}"), format!("{head} * {word}")]);
                places.flat_map(|words| with_any_arguments(&words)).collect()
            }
        });
        each.min_by_key(disturbed).unwrap_or_else(|| with_any_arguments(head))
    }

    fn with_option(&self, head: &str, flag: &Flag) -> Vec<String> {
        // A telling value, such as `type=registry`, disturbs far less than the letter of its option.
        if !flag.values.is_empty() && flag.values.iter().all(|it| it.starts_with('*')) {
            return outlines(&flag.values).iter().map(|it| format!("{head} {it}")).collect();
        }
        let patterns = flag.names.iter().flat_map(|name| match letter(name) {
            Some(c) if self.syntax.bundles.is_some() => {
                vec![format!("{head} -*{c}*"), format!("{head} * -*{c}*")]
            }
            _ if name.starts_with("--") || name.len() > 3 => {
                vec![format!("{head} *{}*", shortest_name(name))]
            }
            _ => vec![format!("{head} {name}*"), format!("{head} * {name}*")],
        });
        patterns.collect()
    }
}

/// The alternatives of a word as parts of patterns. Code could be any text.
fn outlines(choices: &[String]) -> Vec<String> {
    let plain = Vec::from_iter(choices.iter().map(|word| words::plain(word)));
    if plain.iter().any(|word| word.contains(ANY_COMMAND)) { vec!["*".to_owned()] } else { plain }
}

fn with_any_arguments(words: &str) -> Vec<String> {
    let last = words.rsplit(' ').next().unwrap_or(words);
    if words.ends_with('*') {
        vec![words.to_owned()]
    } else if !words.contains('*') {
        vec![format!("{words} *")]
    } else if last.len() > 3 && last.chars().all(char::is_alphabetic) {
        // Few other words start with a whole subcommand, so one pattern can do for two.
        vec![format!("{words}*")]
    } else {
        vec![words.to_owned(), format!("{words} *")]
    }
}

/// Patterns for the spellings whose first other option stands before the word at `gap`.
fn with_options_at(head: &[String], gap: usize) -> Vec<String> {
    let (before, after) = head.split_at(gap.min(head.len()));
    // A leading option may also be the last letter of a bundle.
    let as_suffix = |word: &String| match word.split_once('*').and_then(|it| letter(it.0)) {
        Some(_) => word.trim_start_matches('-').to_owned(),
        None => format!(" {word}"),
    };
    let after = Vec::from_iter(after.iter().map(as_suffix)).join("*");
    with_any_arguments(&format!("{} -*{after}", before.join(" ")))
}

/// Joins the stars that stand side by side.
fn tidy(pattern: &str) -> String {
    let mut pattern = pattern.to_owned();
    while let Some(stars) = ["**", "* *"].into_iter().find(|stars| pattern.contains(stars)) {
        pattern = pattern.replace(stars, "*");
    }
    pattern
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use crate::base::Work;
    use crate::commands::{Outcome, Program, Reply, Start, Wildcard};

    #[test]
    fn the_covers_of_every_harmful_form_leave_no_spelling() {
        let [start] = &Start::all(&Wildcard::new("*"))[..] else { panic!("one place") };
        let forms = Program::all().iter().flat_map(Program::forms);
        let mut uncovered = Vec::new();
        for form in forms.filter(|form| form.effect.harm().is_some()) {
            let rules = RefCell::new(Vec::<Wildcard>::new());
            let client = |line: &str| {
                let text = super::words::plain(&super::words::unquote(
                    super::words::split_at_last_pipe(line).1,
                ));
                let rule = rules.borrow().iter().find(|rule| rule.matches(&text)).cloned();
                rule.map_or(Reply::Runs, Reply::StoppedBy)
            };
            loop {
                let spelling = match form.search(start, &[], &client, &Work::default()) {
                    Outcome::Never => break,
                    Outcome::Runs(spelling) | Outcome::Unconfirmed(spelling) => spelling,
                };
                let covers = form.covers(start, &spelling).into_iter().map(|text| Wildcard {
                    matches_bare: text.ends_with(" *") && text.matches('*').count() == 1,
                    text,
                });
                let mut unused = covers.filter(|cover| !rules.borrow().contains(cover));
                let Some(cover) = unused.find(|cover| cover.matches(&spelling.unquoted)) else {
                    uncovered.push(spelling.line);
                    break;
                };
                rules.borrow_mut().push(cover);
            }
        }
        assert_eq!(uncovered, [""; 0]);
    }
}
