//! Works out what a prompting call needs approval for, so that replay can group similar prompts.

use crate::base::{OrderBy, Verdict};
use crate::clients::Need;
use crate::clients::claude_code::line::Line;
use crate::clients::claude_code::{Cause, Obstacle, Part, Trace};
use crate::clients::paths::{Folders, below};
use crate::commands::{first_word, stem_of};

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
    let stem = stem_of(&words);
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
