//! Finds a forced removal, the one kind of command that Codex itself takes for dangerous.

use std::ops::Range;

use super::line;
use super::rules::file_name;
use crate::shell::{self, ParseFault, RawWord, SimpleCommand, Visited};

/// Past this many wrappers and scripts, Codex takes any command for a forced removal.
const MOST_LAYERS: usize = 8;

/// Returns `None` if a script is too large for Toolgate to read.
pub(super) fn is_forced_removal(words: &[String]) -> Option<bool> {
    behind(words, 0)
}

fn behind(words: &[String], layers: usize) -> Option<bool> {
    let Some((program, arguments)) = words.split_first() else { return Some(layers > MOST_LAYERS) };
    if layers > MOST_LAYERS {
        return Some(true);
    }
    match (file_name(program), arguments) {
        ("rm", _) => {
            let forces = |word: &String| {
                word == "--force"
                    || word.starts_with('-') && !word.starts_with("--") && word.contains('f')
            };
            Some(arguments.iter().take_while(|it| *it != "--").any(forces))
        }
        ("sudo", _) => behind(arguments, layers + 1),
        ("env", _) => {
            let is_own = |word: &&String| {
                matches!(word.as_str(), "-i" | "--ignore-environment")
                    || word.find('=').is_some_and(|at| at > 0 && !word.starts_with('-'))
            };
            behind(
                without_dashes(arguments.get(arguments.iter().take_while(is_own).count()..)?),
                layers + 1,
            )
        }
        ("trap", _) => match without_dashes(arguments).first().filter(|it| !it.starts_with('-')) {
            Some(script) => behind(&["sh".to_owned(), "-c".to_owned(), script.clone()], layers + 1),
            None => Some(false),
        },
        (name, [option, script])
            if matches!(name.split('.').next(), Some("bash" | "sh" | "zsh"))
                && (option == "-c" || option == "-lc") =>
        {
            commands_of(script)?.iter().try_fold(false, |found, words| {
                if found { Some(true) } else { behind(words, layers + 1) }
            })
        }
        _ => Some(false),
    }
}

fn without_dashes(words: &[String]) -> &[String] {
    words.split_first().filter(|it| it.0 == "--").map_or(words, |it| it.1)
}

/// The literal words of each simple command in a script. A script with a syntax error has none.
fn commands_of(script: &str) -> Option<Vec<Vec<String>>> {
    // Codex would have to find one of these words, however the layers are stacked.
    let unquoted = script.replace(['"', '\''], "");
    if !["rm", "sudo", "env", "trap", "sh"].iter().any(|word| unquoted.contains(word)) {
        return Some(vec![Vec::new()]);
    }
    let (mut commands, mut fault) = (Vec::new(), None);
    // The backticks in here-documents, which Codex's parser does not look into.
    let mut unseen = Vec::<Range<usize>>::new();
    shell::parse(script).walk(&mut |visited| match visited {
        Visited::Script(own) => {
            let documents = &own.skeleton.here_documents;
            fault = fault.or(documents
                .iter()
                .any(|it| it.body.end >= own.span.end)
                .then_some(ParseFault::Syntax));
            let expansions =
                documents.iter().flat_map(|it| &it.expansions).map(|it| it.span.clone());
            unseen.extend(
                expansions
                    .filter(|it| script.get(it.clone()).is_some_and(|it| it.starts_with('`'))),
            );
        }
        Visited::Command(span, command, _) => {
            // Codex's parser takes `time` for a program, and a brace after it for an argument.
            let before = script.get(..span.start).unwrap_or("").trim_end_matches([' ', '{']);
            if shell::time_before(script, before.len()).is_none()
                && !unseen.iter().any(|it| it.contains(&span.start))
            {
                commands.extend(literal_words(command, script));
            }
        }
        Visited::Part(part) if part.is_unclosed(script) => {
            fault = fault.or(Some(ParseFault::Syntax))
        }
        Visited::Unparsed(own) => {
            fault = fault.filter(|it| *it == ParseFault::TooLarge).or(Some(own))
        }
        _ => {}
    });
    match fault {
        Some(ParseFault::TooLarge) => None,
        Some(_) => Some(Vec::new()),
        None => Some(commands),
    }
}

fn literal_words(command: &SimpleCommand, script: &str) -> Option<Vec<String>> {
    let literal = |word: &RawWord| Some(line::word(script.get(word.span.clone())?).ok()?.0);
    let (program, arguments) = command.words.split_first()?;
    // Codex's parser takes the words after a redirection for more of its target.
    let to_files = command
        .redirects
        .iter()
        .filter(|it| it.span.start > program.span.start && it.operator != "<<<");
    let end = to_files.map(|it| it.span.start).next().unwrap_or(usize::MAX);
    Some(
        [literal(program)?]
            .into_iter()
            .chain(arguments.iter().filter(|it| it.span.start < end).filter_map(literal))
            .collect(),
    )
}
