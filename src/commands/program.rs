//! The catalog of programs, read from `programs/`. `docs/known-commands.md` describes the format.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::{Effect, Form, after_words, first_word};
use crate::base::{Table, glob};

static ROWS: Table = Table::new(concat!(
    include_str!("programs/shells.txt"),
    include_str!("programs/version_control.txt"),
    include_str!("programs/files.txt"),
    include_str!("programs/network.txt"),
    include_str!("programs/python.txt"),
    include_str!("programs/javascript.txt"),
    include_str!("programs/languages.txt"),
    include_str!("programs/containers.txt"),
    include_str!("programs/clouds.txt"),
    include_str!("programs/databases.txt"),
    include_str!("programs/system.txt"),
));

/// How a program reads its command line.
#[derive(Clone, Debug, Default)]
pub(crate) struct Syntax {
    pub names: Vec<String>,
    /// The options that take the next word as their value.
    pub valued_options: Vec<&'static str>,
    /// The options that take a message as their value. Only examples depend on these.
    pub message_options: Vec<&'static str>,
    /// A few harmless short options, if the program lets short options be combined.
    pub bundles: Option<&'static str>,
}

/// An entry of the catalog.
#[derive(Default)]
pub(crate) struct Program {
    pub syntax: Arc<Syntax>,
    rows: Vec<(&'static str, &'static str)>,
    forms: OnceLock<Vec<Arc<Form>>>,
}

#[derive(Default)]
struct Catalog {
    programs: Vec<Program>,
    /// Indices in `programs`, by the first word of each name. Names with a star are under "".
    by_word: HashMap<&'static str, Vec<usize>>,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    for (key, value) in ROWS.rows() {
        if key == "program" {
            for word in value.split(", ").map(first_word) {
                let entry = catalog.by_word.entry(if word.contains('*') { "" } else { word });
                let indices = entry.or_default();
                indices.push(catalog.programs.len());
                indices.dedup();
            }
            catalog.programs.push(Program::default());
        }
        let Some(program) = catalog.programs.last_mut() else { continue };
        let syntax = Arc::make_mut(&mut program.syntax);
        match key {
            "program" => syntax.names = value.split(", ").map(str::to_owned).collect(),
            "values" => syntax.valued_options.extend(value.split_whitespace()),
            "messages" => syntax.message_options.extend(value.split_whitespace()),
            "bundles" => syntax.bundles = Some(value.trim()),
            _ => program.rows.push((key, value)),
        }
    }
    catalog
});

impl Program {
    pub(crate) fn all() -> &'static [Self] {
        &CATALOG.programs
    }

    /// The programs with a name that starts with this whole word.
    pub(crate) fn named(word: &str) -> Vec<&'static Self> {
        let under = |key: &str| {
            let indices = CATALOG.by_word.get(key).into_iter().flatten();
            indices.filter_map(|&at| CATALOG.programs.get(at))
        };
        let fits = |program: &&Self| {
            program.syntax.names.iter().any(|name| glob::matches(first_word(name), word))
        };
        match Vec::from_iter(under(word)) {
            found if found.is_empty() => under("").filter(fits).collect(),
            found => found,
        }
    }

    pub(crate) fn forms(&self) -> &[Arc<Form>] {
        self.forms.get_or_init(|| {
            let form = |&(key, value): &(&str, &'static str)| {
                let effect = Effect::from_word(key.trim_start_matches("minor "))?;
                let (words, example) = value.split_once(" => ").unwrap_or((value, ""));
                let form = Form::parse(self.syntax.clone(), words, example);
                Some(Arc::new(Form { effect, is_minor: key.starts_with("minor "), ..form }))
            };
            self.rows.iter().filter_map(form).collect()
        })
    }

    /// The starts of the commands that people allow with any arguments.
    pub(crate) fn routine(&self) -> impl Iterator<Item = &'static str> {
        self.lines("routine")
    }

    /// The routine commands, and each subcommand that an ordinary use has and no routine one does.
    pub(crate) fn everyday_starts(&self) -> Vec<&'static str> {
        let mut starts = Vec::from_iter(self.routine());
        for line in self.ordinary() {
            let start =
                line.match_indices(' ').nth(1).and_then(|it| line.get(..it.0)).unwrap_or(line);
            let is_subcommand = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase());
            let is_new = starts.iter().all(|known| after_words(known, start).is_none());
            if is_new && start.split_once(' ').is_some_and(|it| is_subcommand(it.1)) {
                starts.push(start);
            }
        }
        starts
    }

    /// Whole lines of everyday work.
    pub(crate) fn ordinary(&self) -> impl Iterator<Item = &'static str> {
        self.lines("ordinary")
    }

    fn lines(&self, wanted: &'static str) -> impl Iterator<Item = &'static str> {
        self.rows.iter().filter(move |(key, _)| *key == wanted).map(|(_, line)| *line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::{Wildcard, harms};

    #[test]
    fn every_row_is_understood_and_every_form_has_its_example() {
        let mut faults = Vec::new();
        for program in Program::all() {
            let lines = program.routine().count() + program.ordinary().count();
            assert_eq!(program.forms().len() + lines, program.rows.len(), "{:?}", program.syntax);
            for form in program.forms().iter().filter(|form| form.effect != Effect::Same) {
                if form.effect != Effect::Starts && !form.language().matches(&form.example) {
                    faults.push(form.example.clone());
                }
            }
        }
        assert_eq!(faults, [""; 0]);
        assert!(Program::all().len() >= 200);
    }

    #[test]
    fn no_routine_command_is_harmful_as_it_stands() {
        let routine = Program::all().iter().flat_map(Program::routine);
        let harmful =
            Vec::from_iter(routine.filter(|it| !harms(&Wildcard::exactly(it)).is_empty()));
        assert_eq!(harmful, [""; 0]);
    }
}
