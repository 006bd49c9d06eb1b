//! The commands that are routine enough for a suggested rule to allow them with any arguments.

use crate::base::contains_word;

/// Programs that take files rather than a subcommand, and only check, test or format them.
pub(crate) const CHECKERS: &str =
    "black eslint flake8 jest mypy prettier pyright pytest rspec shellcheck tsc vitest";
/// Build tools that run one task at a time. `make` is left out, since each argument is another
/// task.
const BUILDERS: &str = "bun cargo deno dotnet go mix npm pnpm ruff swift yarn";
const TASKS: &str = "bench build check clippy doc fmt format lint test typecheck vet";
/// Subcommands that change nothing.
const VIEWS: &str = "checks diff list logs ps status view";

/// Returns true if a command that starts with these words is routine whatever its arguments are.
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
