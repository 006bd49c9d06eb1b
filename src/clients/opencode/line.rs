//! Finds the texts of a shell line that opencode matches against its rules.

use std::ops::Range;

use crate::base::contains_word;
use crate::clients::paths::Folders;
use crate::shell::{
    self, Compound, CompoundKind, HereDocument, NodeKind, ParseFault, RawWord, Redirect, Script,
    SimpleCommand, Visited, WordPart, WordPartKind,
};

/// As a first word and with no redirection, these are matched against no rule.
const DECLARATIONS: &str = "export declare typeset readonly local unset unsetenv";

#[derive(Default)]
pub(super) struct Line {
    /// Each command's text, and where it starts and ends in the line.
    pub commands: Vec<(String, Range<usize>)>,
    /// The absolute folders that the line changes to.
    pub folders: Vec<String>,
    /// The line has a command that no rule is tried on.
    pub has_unmatched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unreadable {
    /// What opencode refuses, worded to follow "the line has".
    Refused(&'static str),
    TooLarge,
}

const SYNTAX_ERROR: Unreadable = Unreadable::Refused("a syntax error");
const HIDDEN_TEXT: Unreadable = Unreadable::Refused("a way to run text that opencode cannot see");

struct Reader<'a> {
    text: &'a str,
    folders: &'a Folders,
    line: Line,
    fault: Option<Unreadable>,
    has_eval: bool,
    /// A variable is set to a substitution in quotes, which `eval` would run.
    stores_code: bool,
}

pub(super) fn read(text: &str, folders: &Folders) -> Result<Line, Unreadable> {
    let (line, fault, has_eval, stores_code) = Default::default();
    let mut reader = Reader { text, folders, line, fault, has_eval, stores_code };
    shell::parse_with_extended_globs(text).walk(&mut |visited| match visited {
        Visited::Script(script) => reader.script(script),
        Visited::Command(span, command, script) => reader.command(span.start, command, script),
        Visited::Compound(compound, script) => reader.compound(compound, script),
        Visited::Part(part) => reader.part(part),
        Visited::Unparsed(ParseFault::TooLarge) => reader.fault = Some(Unreadable::TooLarge),
        Visited::Unparsed(_) => reader.refuse(SYNTAX_ERROR),
        Visited::Empty => {}
    });
    reader
        .fault
        .or((reader.has_eval && reader.stores_code).then_some(HIDDEN_TEXT))
        .map_or(Ok(reader.line), Err)
}

impl<'a> Reader<'a> {
    fn slice(&self, span: Range<usize>) -> &'a str {
        self.text.get(span).unwrap_or("")
    }

    fn written(&self, word: &RawWord) -> &'a str {
        self.slice(word.span.clone())
    }

    fn refuse(&mut self, fault: Unreadable) {
        self.fault = self.fault.or(Some(fault));
    }

    fn script(&mut self, script: &Script) {
        // The bracket that closes a substitution must not be on a here-document's last line.
        let is_nested = script.span.end < self.text.len();
        let never_ends = |it: &HereDocument| {
            it.body.end + if is_nested { it.delimiter.len() } else { 0 } >= script.span.end
        };
        if script.skeleton.here_documents.iter().any(never_ends) {
            self.refuse(Unreadable::Refused("a here-document that never ends"));
        } else if ["&;", "& ;"].iter().any(|it| script.skeleton.text.contains(it)) {
            self.refuse(SYNTAX_ERROR);
        }
    }

    fn part(&mut self, part: &WordPart) {
        let written = self.slice(part.span.clone());
        match part.kind {
            WordPartKind::Escape if written == "\\" => {
                self.refuse(Unreadable::Refused("a backslash at its end"))
            }
            WordPartKind::Parameter(_) if written.ends_with("@P}") => self.refuse(HIDDEN_TEXT),
            // Backticks nest by escaping, which the parser leaves as text.
            WordPartKind::CommandSubstitution(_)
                if written.starts_with('`') && written.contains("\\`") =>
            {
                let inside = self.slice(part.span.start + 1..part.span.end - 1);
                match read(&inside.replace("\\`", "`").replace("\\\\", "\\"), self.folders) {
                    Ok(Line { commands, folders, .. }) => {
                        self.line
                            .commands
                            .extend(commands.into_iter().map(|it| (it.0, part.span.clone())));
                        self.line.folders.extend(folders);
                    }
                    Err(fault) => self.refuse(fault),
                }
            }
            _ if part.is_unclosed(self.text) => self.refuse(SYNTAX_ERROR),
            _ => {}
        }
    }

    /// The pieces of a word that are outside its quotes, escapes and expansions.
    fn unquoted(&self, word: &RawWord) -> Vec<&'a str> {
        let starts = [word.span.start].into_iter().chain(word.parts.iter().map(|it| it.span.end));
        starts
            .zip(word.parts.iter().map(|it| it.span.start).chain([word.span.end]))
            .map(|(start, end)| self.slice(start..end))
            .collect()
    }

    fn check_words<'w>(&mut self, words: impl Iterator<Item = &'w RawWord>) {
        let is_odd = |c: char| {
            (c.is_whitespace() && c != '\u{85}' || c == '\u{feff}') && !" \t\n".contains(c)
        };
        for word in words {
            if self.unquoted(word).iter().any(|it| it.contains(is_odd)) {
                self.refuse(Unreadable::Refused("unusual white space outside quotes"));
            } else if self.written(word).starts_with('}') {
                self.refuse(Unreadable::Refused("a word that starts with a closing brace"));
            }
        }
    }

    /// The word without its quotes. Returns `None` if it has an expansion.
    fn value(&self, word: &RawWord) -> Option<String> {
        fn is_literal(part: &WordPart) -> bool {
            match &part.kind {
                WordPartKind::DoubleQuotes(inner) => inner.iter().all(is_literal),
                other => matches!(
                    other,
                    WordPartKind::Escape
                        | WordPartKind::SingleQuotes
                        | WordPartKind::AnsiQuotes
                        | WordPartKind::Stray
                ),
            }
        }
        let written = if word.parts.iter().any(|it| matches!(it.kind, WordPartKind::AnsiQuotes)) {
            self.written(word).replace("$'", "'")
        } else {
            self.written(word).to_owned()
        };
        word.parts.iter().all(is_literal).then(|| shlex::split(&written).map(|it| it.concat()))?
    }

    fn push(&mut self, span: Range<usize>, script: &Script) {
        let mut text = self.slice(span.clone()).to_owned();
        // The bodies of here-documents belong to a command only if a line break ends it.
        let last = script.skeleton.here_documents.iter().rfind(|it| span.contains(&it.word.start));
        let rest_of_line =
            self.slice(span.end..self.text.len()).split('\n').next().unwrap_or("").trim_start();
        if let Some(last) =
            last.filter(|_| rest_of_line.is_empty() || rest_of_line.starts_with(['#', ')']))
        {
            let end_line =
                self.slice(last.body.end..script.span.end).split('\n').next().unwrap_or("");
            self.slice(span.start..last.body.end + end_line.len()).clone_into(&mut text);
        }
        self.line.commands.push((text, span));
    }

    fn span_of(redirect: &Redirect) -> Option<Range<usize>> {
        let end = redirect.target.as_ref().map_or(redirect.span.end, |it| it.span.end);
        (!redirect.span.is_empty()).then_some(redirect.span.start..end)
    }

    /// The parser takes an operator, or nothing at all, for the target that a redirection lacks.
    fn check_targets(&mut self, redirects: &[Redirect]) {
        let targets = || redirects.iter().flat_map(|it| &it.target);
        let is_missing =
            |word: &RawWord| self.written(word).chars().all(|c| "<>;&|()\n".contains(c));
        if targets().any(is_missing) {
            self.refuse(SYNTAX_ERROR);
        }
        self.check_words(targets());
    }

    fn compound(&mut self, compound: &Compound, script: &Script) {
        self.check_targets(&compound.redirects);
        let has_simple_body =
            compound.children.iter().any(|it| matches!(it.kind, NodeKind::Command(_)));
        if compound.kind == CompoundKind::Function && has_simple_body {
            self.refuse(SYNTAX_ERROR);
        }
        let is_copy = |it: &Redirect| {
            it.span.is_empty()
                || it.operator.ends_with('&') && it.target.is_none()
                || it.operator.ends_with("&-")
        };
        let spans = Vec::from_iter(compound.redirects.iter().filter_map(Self::span_of));
        if let Some((first, last)) =
            spans.first().zip(spans.last()).filter(|_| !compound.redirects.iter().all(is_copy))
        {
            self.push(first.start..last.end, script);
        }
    }

    fn command(&mut self, start: usize, command: &SimpleCommand, script: &Script) {
        let SimpleCommand { assignments, words, redirects } = command;
        self.check_words(assignments.iter().chain(words));
        self.check_targets(redirects);
        self.check_hidden_text(command);
        let own = assignments.iter().chain(words).map(|it| it.span.clone());
        let spans = Vec::from_iter(own.chain(redirects.iter().filter_map(Self::span_of)));
        let has_redirection = spans.len() > assignments.len() + words.len();
        let program = words.first().map(|it| self.written(it));
        let is_declaration =
            program.is_none_or(|it| assignments.is_empty() && contains_word(DECLARATIONS, it));
        if !is_declaration && words.iter().any(|it| self.unquoted(it).concat().contains("=(")) {
            self.refuse(SYNTAX_ERROR);
        }
        // Before a simple command, `time` is a program like any other.
        let time = shell::time_before(self.text, start);
        if time.is_none() && (self.changes_folder(words) || is_declaration && !has_redirection) {
            self.line.has_unmatched = true;
        } else if let Some((start, end)) =
            spans.iter().map(|it| it.start).min().zip(spans.iter().map(|it| it.end).max())
        {
            self.push(time.unwrap_or(start)..end, script);
        }
    }

    fn check_hidden_text(&mut self, SimpleCommand { assignments, words, .. }: &SimpleCommand) {
        let values = Vec::from_iter(words.iter().map(|it| self.value(it)));
        let is_code = |text: &str| text.contains("$(") || text.contains('`');
        let is_wrapper =
            |it: &&Option<String>| matches!(it.as_deref(), Some("builtin" | "command"));
        let mut rest = values.iter().skip_while(is_wrapper);
        let (program, mut arguments) = (rest.next().and_then(Option::as_deref), rest.flatten());
        let declared =
            words.iter().filter(|_| program.is_some_and(|it| contains_word(DECLARATIONS, it)));
        self.stores_code |= assignments
            .iter()
            .chain(declared)
            .any(|it| self.value(it).is_some_and(|it| is_code(&it)));
        self.has_eval |= program == Some("eval");
        let has_code_as_index =
            |word: &String| word.split_once('[').is_some_and(|it| is_code(it.1));
        let is_hidden = match program {
            Some("") => return self.refuse(Unreadable::Refused("a program with an empty name")),
            Some("alias") => words.iter().skip(1).any(|it| self.written(it).contains('=')),
            Some("set") => arguments
                .take_while(|it| *it != "--")
                .any(|it| it == "keyword" || it.starts_with('-') && it.contains('k')),
            Some("let" | "unset") => arguments.any(has_code_as_index),
            Some("printf") => {
                arguments.skip_while(|it| *it != "-v").nth(1).is_some_and(has_code_as_index)
            }
            _ => false,
        };
        let sets_prompt =
            |it: &RawWord| self.value(it).is_some_and(|it| it.starts_with("PS4=") && is_code(&it));
        if is_hidden || assignments.iter().any(sets_prompt) {
            self.refuse(HIDDEN_TEXT);
        }
    }

    /// Notes the folders of a `cd`. Returns true if the command is then not matched as a command.
    fn changes_folder(&mut self, words: &[RawWord]) -> bool {
        let wrappers = words
            .iter()
            .take_while(|it| matches!(self.written(it), "builtin" | "command" | "--" | "-p"))
            .count();
        let mut rest = words.iter().skip(wrappers);
        if !rest.next().is_some_and(|it| matches!(self.written(it), "cd" | "pushd" | "chdir")) {
            return false;
        }
        let mut has_options = true;
        let operands = rest.filter(|word| {
            let is_option =
                has_options && self.written(word).starts_with('-') && self.written(word) != "-";
            has_options &= self.written(word) != "--";
            !is_option
        });
        let folders = Vec::from_iter(operands.map(|it| self.known_folder(it)));
        self.line.folders.extend(folders.iter().flatten().cloned());
        wrappers == 0 && !folders.is_empty() && folders.iter().all(Option::is_some)
    }

    fn known_folder(&self, word: &RawWord) -> Option<String> {
        let (value, bare) =
            (self.value(word).filter(|it| it != "-")?, self.unquoted(word).concat());
        let has_braces = bare
            .split_once('{')
            .and_then(|it| it.1.split_once('}'))
            .is_some_and(|it| it.0.contains(',') || it.0.contains(".."));
        let may_leave = bare.contains(['*', '?', '['])
            && value.split('/').any(|it| it.starts_with('.') && it.contains(['*', '?', '[']));
        let user = self.folders.home.rsplit('/').next().unwrap_or("");
        let path = match value
            .strip_prefix('~')
            .map(|rest| rest.split_at(rest.find('/').unwrap_or(rest.len())))
        {
            Some((name, rest)) if name.is_empty() || name == user => format!("~{rest}"),
            Some(("+", rest)) => format!(".{rest}"),
            Some(_) => return None,
            None => value,
        };
        (!has_braces && !may_leave).then(|| self.folders.resolve(&path))
    }
}
