//! What a suggestion may approve beyond the recorded calls. What is not listed gets no wildcard.

use crate::base::contains_word;

/// Programs that take files rather than a subcommand, and only check, test or format them.
pub(crate) const CHECKERS: &str =
    "black eslint flake8 jest mypy prettier pyright pytest rspec shellcheck tsc vitest";
/// Each runs one task a line. `make` and its kin are left out: a further word is a further task.
const BUILDERS: &str = "bun cargo deno dotnet go mix npm pnpm ruff swift yarn";
const TASKS: &str = "bench build check clippy doc fmt format lint test typecheck vet";
/// Subcommands that only look.
const VIEWS: &str = "checks diff list logs ps status view";

/// Whether a command that starts with these words is known to stay routine, whatever follows.
pub(crate) fn takes_any_arguments(stem: &str) -> bool {
    match stem.split(' ').collect::<Vec<_>>()[..] {
        ["git", "add"] => true,
        ["gh", "pr" | "issue" | "run", view] | ["docker", "compose", view] | ["docker", view] => {
            contains_word(VIEWS, view)
        }
        [checker] | ["python" | "python3", "-m", checker] | ["uv" | "poetry", "run", checker] => {
            contains_word(CHECKERS, checker)
        }
        [builder, task] | [builder, "run", task] => {
            contains_word(BUILDERS, builder)
                && contains_word(TASKS, task.split(':').next().unwrap_or(task))
        }
        _ => false,
    }
}
