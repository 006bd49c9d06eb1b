//! Works out what a prompting call needs approval for, so that replay can group similar prompts.

use crate::base::{OrderBy, Verdict, contains_word};
use crate::clients::Need;
use crate::clients::claude_code::line::Line;
use crate::clients::claude_code::{Cause, Obstacle, Part, Trace};
use crate::clients::paths::{Folders, below};
use crate::commands::{first_word, has_subcommands};

/// A command whose first or second word is listed here is grouped by its first three words, as in
/// `gh pr view` and `npm run build`, provided that those words are not paths or options.
const THREE_WORDS: &str = "aws az gcloud gh compose exec run x -m";

/// Returns everything that a prompting call needs approval for, sorted. Each [`Need`], such as
/// `git push`, is paired with the full command, path or host, such as `git push origin main`.
pub(crate) fn needs(tool: &str, trace: &Trace, folders: &Folders) -> Vec<(Need, String)> {
    let subject = trace.subject.as_deref().unwrap_or_default();
    let pending = trace.parts.iter().filter(|part| part.verdict == Verdict::Ask);
    let mut needs: Vec<_> = pending.map(|part| of_part(tool, part, folders)).collect();
    if needs.is_empty() {
        needs.push(match tool {
            "Read" | "Grep" | "Glob" => of_path("Read", subject, folders),
            "Edit" | "Write" | "NotebookEdit" => of_path("Edit", subject, folders),
            _ => (Need { tool: tool.to_owned(), stem: subject.to_owned() }, subject.to_owned()),
        });
    }
    needs.order_by(Clone::clone);
    needs
}

fn of_part(tool: &str, part: &Part, folders: &Folders) -> (Need, String) {
    match &part.cause {
        Cause::Obstacle(Obstacle::ReadsOutside(path)) => return of_path("Read", path, folders),
        Cause::Obstacle(Obstacle::WritesOutside(path) | Obstacle::Redirection(path)) => {
            return of_path("Edit", path, folders);
        }
        _ => {}
    }
    let words: Vec<&str> = without_assignments(&part.text).split_whitespace().collect();
    let is_name = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    let length = match words.as_slice() {
        [program, ..] if !has_subcommands(program) => 1,
        [program, second, third, ..]
            if (contains_word(THREE_WORDS, program) && is_name(second)
                || contains_word(THREE_WORDS, second))
                && is_name(third) =>
        {
            3
        }
        [_, second, ..] if is_name(second) => 2,
        _ => 1,
    };
    let stem = words.iter().take(length).copied().collect::<Vec<_>>().join(" ");
    let tool = if tool == "Monitor" { "Bash" } else { tool };
    (Need { tool: tool.to_owned(), stem }, words.join(" "))
}

/// Removes leading `NAME=value` words. The command is parsed, because a value may hold spaces.
fn without_assignments(command: &str) -> &str {
    if !first_word(command).contains('=') {
        return command;
    }
    let line = Line::parse(command);
    let assignments = line.commands.iter().filter(|it| it.span.start == 0);
    let mut rest = command;
    for word in assignments.flat_map(|it| &it.assignments) {
        rest = rest.trim_start().strip_prefix(word.raw).unwrap_or("");
    }
    if rest.len() < command.len() { rest } else { "" }
}

/// Groups a path by its top-level folder in the project, or by its parent folder elsewhere.
fn of_path(tool: &str, path: &str, folders: &Folders) -> (Need, String) {
    let folder_of = |anchor: &str, rest: &str| {
        let stem = rest.rsplit_once('/').map_or(rest, |(folder, _)| folder);
        (format!("{anchor}{stem}"), format!("{anchor}{rest}"))
    };
    let (stem, anchored) = match (below(&folders.cwd, path), below(&folders.home, path)) {
        (Some(rest), _) => {
            (format!("/{}", rest.split('/').next().unwrap_or(rest)), format!("/{rest}"))
        }
        (_, Some(rest)) => folder_of("~/", rest),
        _ => folder_of("//", path.trim_start_matches('/')),
    };
    (Need { tool: tool.to_owned(), stem }, anchored)
}
