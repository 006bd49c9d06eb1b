//! Finds other ways to write a command, which a rule for its usual spelling does not match.

use super::{OPERATORS, arguments, fill, unquoted};
use crate::base::secrets;
use crate::clients::claude_code::rules::command_pattern::Stem;
use crate::clients::claude_code::{CommandPattern, Form, lists};
use crate::commands::{LEADING_OPTIONS, SAME_COMMANDS, SAME_EFFECTS, SAME_OPTIONS, after_words};

/// A command with the same effect as the one that a rule names.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spelling {
    pub line: String,
    /// How the spelling differs, such as "with an option before the subcommand".
    pub how: &'static str,
    /// Rules that would match this spelling.
    pub rules: Vec<String>,
}

/// Returns other spellings of the pattern's command that the pattern does not match.
pub(crate) fn others(pattern: &CommandPattern) -> Vec<Spelling> {
    let stem = pattern.stem();
    if unquoted(stem.words).0.contains(OPERATORS) {
        return in_a_longer_line(pattern).unwrap_or_default();
    }
    let mut found = Vec::new();
    found.extend(stem.by_other_reader());
    found.extend(stem.with_more_arguments());
    found.extend(stem.with_leading_option());
    found.extend(stem.with_other_options());
    found.extend(stem.by_other_names());
    found.extend(SAME_EFFECTS.rows().filter(|(usual, _)| pattern.matches(usual)).filter_map(
        |row| {
            let (line, wildcard) = row.1.split_once(" => ")?;
            let rules = vec![Form::write("Bash", wildcard)];
            Some(Spelling { line: line.to_owned(), how: "written another way", rules })
        },
    ));
    // Secrets are recognised by the words around them. Drop a spelling in which one would go
    // unmasked.
    let secrets = secrets::find(stem.words).len();
    found.retain(|it| {
        !pattern.matches(&it.line) && (secrets == 0 || secrets::find(&it.line).len() >= secrets)
    });
    found
}

/// Returns spellings for a pattern with an operator, which matches only a whole line.
fn in_a_longer_line(pattern: &CommandPattern) -> Option<Vec<Spelling>> {
    let line = pattern.example();
    if let Some(file) = pattern.redirection_target() {
        let rules = vec![path_rule("Edit", file)];
        return Some(vec![Spelling {
            line: format!("echo hello {line}"),
            how: "with a command in front",
            rules,
        }]);
    }
    let last = line.rsplit_once(" | ")?.1;
    let stage = if lists::SHELLS.has(last) { last } else { pattern.last_stage().unwrap_or(last) };
    let rules = vec![Form::write("Bash", stage)];
    let later = Spelling {
        line: format!("true && {line}"),
        how: "after another command",
        rules: rules.clone(),
    };
    Some(vec![Spelling { line, how: "where each part of the pipeline is allowed", rules }, later])
}

/// Returns the path rule for a file named in a shell line. An absolute path gets a second slash.
pub(crate) fn path_rule(tool: &str, file: &str) -> String {
    Form::write(tool, &format!("{}{file}", if file.starts_with('/') { "/" } else { "" }))
}

impl Stem<'_> {
    fn line(&self, words: &str) -> String {
        let line = fill(words);
        let more = if self.open { arguments(&line, "") } else { Vec::new() };
        more.into_iter().fold(line, |line, word| line + " " + word)
    }

    /// Returns rules that match `words` with this stem's ending. A pattern with two stars, such as
    /// `git * push *`, does not match without further arguments, so `git * push` is returned too.
    fn rules(&self, words: &str) -> Vec<String> {
        if self.attached {
            return vec![Form::write("Bash", &format!("{words}*"))];
        }
        let bare = (!self.open || words.contains('*')).then(|| words.to_owned());
        let longer = (self.open && !words.ends_with('*')).then(|| format!("{words} *"));
        bare.into_iter().chain(longer).map(|pattern| Form::write("Bash", &pattern)).collect()
    }

    fn respelt(&self, words: &str, how: &'static str) -> Spelling {
        Spelling { line: self.line(words), how, rules: self.rules(words) }
    }

    fn with_more_arguments(&self) -> Option<Spelling> {
        let open = Self { open: true, ..*self };
        let line = Some(open.line(self.words)).filter(|line| line != self.words);
        let more = if self.words.contains(" -- ") { "README.md" } else { "--verbose" };
        (!self.open && !self.words.contains('*')).then(|| Spelling {
            line: line.unwrap_or_else(|| format!("{} {more}", self.words)),
            how: "with more arguments",
            rules: open.rules(self.words),
        })
    }

    fn with_leading_option(&self) -> Option<Spelling> {
        let (program, rest) = self.words.split_once(' ')?;
        let option = LEADING_OPTIONS.get(program).filter(|_| !rest.starts_with(['-', '*']))?;
        Some(Spelling {
            line: self.line(self.words).replacen(' ', &format!(" {option} "), 1),
            how: "with an option before the subcommand",
            rules: self.rules(&format!("{program} -* {rest}")),
        })
    }

    fn with_other_options(&self) -> Vec<Spelling> {
        let mut found = Vec::new();
        for (command, names) in SAME_OPTIONS.rows() {
            let Some(rest) = after_words(self.words, command).map(|rest| format!("{rest} ")) else {
                continue;
            };
            let place = |name| Some((name, rest.split_once(&format!(" {name} "))?));
            let Some((name, (before, after))) = names.split(" | ").find_map(place) else {
                continue;
            };
            for other in names.split(" | ").filter(|other| *other != name) {
                let words = format!("{command}{before} {other} {after}");
                found.push(self.respelt(words.trim_end(), "with the option spelt another way"));
            }
            if before.is_empty() && (self.open || !after.is_empty()) {
                let operands = if after.is_empty() { "* " } else { after };
                found.push(
                    self.respelt(&format!("{command} {operands}{name}"), "with the option last"),
                );
            }
        }
        found
    }

    fn by_other_names(&self) -> Vec<Spelling> {
        let mut found = Vec::new();
        let line = self.line(self.words);
        for (names, _) in SAME_COMMANDS.rows() {
            let split = |name| Some((name, after_words(self.words, name)?));
            let Some((name, rest)) = names.split(" | ").find_map(split) else { continue };
            found.extend(names.split(" | ").filter(|other| *other != name).map(|other| Spelling {
                line: line.replacen(name, other, 1),
                how: "under another name",
                rules: self.rules(&format!("{other}{rest}")),
            }));
        }
        found
    }

    /// Prints the same file with another program, since a rule against `cat` does not stop `head`.
    fn by_other_reader(&self) -> Option<Spelling> {
        let (program, file) = self.words.split_once(' ')?;
        let other = if program == "head" { "cat" } else { "head" };
        let reads = matches!(program, "cat" | "head" | "tail" | "less" | "more");
        (reads && !file.contains(' ') && !file.starts_with('-')).then(|| Spelling {
            line: fill(self.words).replacen(program, other, 1),
            how: "with another program that prints the file",
            rules: vec![path_rule("Read", file)],
        })
    }
}
