//! Claude Code's built-in lists, as observed in version [`super::VERSION`].
//!
//! The longer tables are files under `data/`.

use crate::base::Table;

/// The built-in tools that the client offered when its behaviour was recorded.
pub(super) static OFFERED_TOOLS: Table = Table::words(
    "Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
     ExitPlanMode ExitWorktree Glob Grep ListAgents Monitor NotebookEdit Read ReportFindings
     ScheduleWakeup SendMessage Skill TaskStop WebFetch WebSearch Workflow Write",
);

/// Built-in tools that other platforms, sessions or versions have.
pub(super) static OTHER_TOOLS: Table = Table::words(
    "PowerShell LSP TaskCreate TaskGet TaskList TaskOutput TaskUpdate TodoWrite ToolSearch
     ListMcpResourcesTool ReadMcpResourceTool",
);

pub(super) static RENAMED_TOOLS: Table =
    Table::new("Task => Agent\nKillShell, KillBash => TaskStop\nBashOutput => TaskOutput");

/// Tools that run without a prompt.
pub(super) static UNPROMPTED_TOOLS: Table = Table::words(
    "CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitWorktree ListAgents
     ReportFindings ScheduleWakeup SendMessage TaskStop LSP TaskCreate TaskGet TaskList TaskOutput
     TaskUpdate TodoWrite ToolSearch ListMcpResourcesTool ReadMcpResourceTool",
);

/// Tools that prompt in every mode.
pub(super) static INTERACTIVE_TOOLS: Table = Table::words("AskUserQuestion ExitPlanMode");

/// Tools for which people write a path in a rule. Only `Read` and `Edit` rules really take one.
pub(super) static FILE_TOOLS: Table =
    Table::words("Read Edit Write NotebookEdit MultiEdit Glob Grep");

/// The input fields that `Tool(field:value)` can test, for tools whose specifier can also be a
/// pattern.
pub(super) static PARAMETERS: Table = Table::new(include_str!("data/parameters.txt"));

pub(super) static BUILT_IN_AGENTS: Table =
    Table::words("general-purpose Explore Plan statusline-setup");

/// The events whose hooks can stop a call.
pub(super) static GUARD_EVENTS: Table = Table::words("PreToolUse PermissionRequest");

pub(super) static OTHER_EVENTS: Table = Table::words(
    "ConfigChange CwdChanged Elicitation ElicitationResult FileChanged InstructionsLoaded
     MessageDisplay Notification PermissionDenied PostCompact PostToolBatch PostToolUse
     PostToolUseFailure PreCompact SessionEnd SessionStart Setup Stop StopFailure SubagentStart
     SubagentStop TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit
     WorktreeCreate WorktreeRemove",
);

/// Settings keys whose children are named by the user, so the client looks for no hooks in them.
pub(super) static FREE_FORM_KEYS: Table = Table::words(
    "env mcpServers managedMcpServers lspServers enabledPlugins pluginConfigs extraKnownMarketplaces",
);

pub(super) static PROTECTED_FOLDERS: Table =
    Table::words(".git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .lefthook");

pub(super) static PROTECTED_FILES: Table = Table::words(
    ".gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc
     .zprofile .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs
     .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc
     .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
     gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc
     pyrightconfig.json .mcp.json .claude.json lefthook.toml lefthook.json lefthook-local.yml
     lefthook-local.yaml lefthook-local.toml lefthook-local.json .lefthook.toml .lefthook.json
     .lefthook-local.yml .lefthook-local.yaml .lefthook-local.toml .lefthook-local.json
     .pre-commit-config.yml .pnp.js .pnpmfile.mjs",
);

/// Hosts that WebFetch reaches without a rule. `host/name` trusts only that section of the host.
pub(super) static TRUSTED_HOSTS: Table = Table::words(
    "agentskills.io angular.io asp.net blazor.net bun.sh claude.com/docs cloud.google.com
     code.claude.com cypress.io d3js.org dev.mysql.com dev.wix.com/docs devcenter.heroku.com
     developer.android.com developer.apple.com developer.mozilla.org doc.rust-lang.org
     docs.aws.amazon.com docs.djangoproject.com docs.flutter.dev docs.getdbt.com docs.netlify.com
     docs.oracle.com docs.python.org docs.spring.io docs.stripe.com docs.swift.org docs.unity.com
     docs.unrealengine.com dotnet.microsoft.com en.cppreference.com expressjs.com
     fastapi.tiangolo.com flask.palletsprojects.com getbootstrap.com git-scm.com
     github.com/anthropics gradle.org graphql.org hibernate.org httpd.apache.org
     huggingface.co/docs jestjs.io jquery.com jupyter.org keras.io kotlinlang.org kubernetes.io
     laravel.com learn.microsoft.com matplotlib.org maven.apache.org modelcontextprotocol.io
     nextjs.org nginx.org nodejs.org numpy.org pandas.pydata.org platform.claude.com prisma.io
     pytorch.org react.dev reactnative.dev reactrouter.com redis.io redux.js.org
     requests.readthedocs.io ruby-doc.org scikit-learn.org selenium.dev spark.apache.org
     symfony.com tailwindcss.com threejs.org tomcat.apache.org vercel.com/docs vuejs.org
     webpack.js.org wordpress.org/documentation www.ansible.com www.docker.com
     www.kaggle.com/docs www.mongodb.com www.php.net www.postgresql.org www.sqlite.org
     www.tensorflow.org www.terraform.io www.typescriptlang.org",
);

/// Programs that run another command, which deny and ask rules are also matched against. Each row
/// lists the program's options that take a value.
pub(super) static WRAPPERS: Table = Table::new(include_str!("data/wrappers.txt"));

/// Wrappers that take one operand before the command.
pub(super) static WRAPPERS_WITH_OPERAND: Table = Table::words("timeout flock chrt taskset script");

/// Wrappers that are ignored when a command is matched against allow rules.
pub(super) static HARMLESS_WRAPPERS: Table =
    Table::words("timeout time nice nohup stdbuf command builtin noglob");

/// Wrappers that leave a read-only command read-only.
pub(super) static READ_ONLY_WRAPPERS: Table = Table::words("timeout command builtin noglob");

/// Programs and stray keywords that only an exact rule for the whole line can approve.
pub(super) static EXACT_RULE_ONLY: Table = Table::words(
    "watch setsid ionice flock strace ltrace chrt taskset unshare nsenter script eval source .
     exec coproc trap alias let hash enable mapfile readarray bind complete shopt setopt unsetopt
     autoload emulate zmodload sysopen zf_rm if then else elif fi for while until do done case
     esac",
);

/// The arguments of `find` that run a program, write or delete a file, or read a list of paths.
pub(super) static FIND_ACTIONS: Table =
    Table::words("-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -files0-from");

/// Programs that `xargs` may run and stay read-only.
pub(super) static XARGS_TARGETS: Table = Table::words("echo printf wc grep egrep fgrep head tail");

/// Server names that the client reserves. It hides the tools of a configured server with such a
/// name, except those in [`OFFERED_THOUGH_RESERVED`].
pub(super) static RESERVED_SERVERS: Table = Table::words(
    "mcp__Claude_Preview mcp__Claude_Browser mcp__claude-in-chrome mcp__Claude_in_Chrome \
     mcp__computer-use mcp__workspace mcp__ide",
);
pub(super) static OFFERED_THOUGH_RESERVED: Table =
    Table::words("mcp__ide__getDiagnostics mcp__ide__executeCode");

/// Programs whose allow rules do not apply behind `xargs`, because its input could name any file.
pub(super) static HIDDEN_BY_XARGS: Table =
    Table::words("rm rmdir mv cp ln touch mkdir sed tee sort uniq base64 file rg awk cd");

/// Variables that may be set in front of a command without hiding it from allow rules.
pub(super) static SAFE_VARIABLES: Table = Table::words(
    "NODE_ENV CI TZ TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR COLUMNS LINES LS_COLORS
     GREP_COLOR GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE CHARSET LANGUAGE LC_TIME RUST_LOG
     RUST_BACKTRACE GOOS GOARCH CGO_ENABLED GO111MODULE GOEXPERIMENT PYTHONUNBUFFERED
     PYTHONDONTWRITEBYTECODE PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD DEBIAN_FRONTEND
     GIT_TERMINAL_PROMPT ANTHROPIC_API_KEY CLICOLOR_FORCE LSCOLORS BLOCKSIZE",
);

/// Variables that are safe only when set to `C`, `POSIX` or a UTF-8 locale.
pub(super) static LOCALE_VARIABLES: Table = Table::words("LANG LC_ALL LC_CTYPE");

/// Variables that may be part of a quoted string without making the line opaque.
pub(super) static KNOWN_VARIABLES: Table = Table::words(
    "USER LOGNAME PWD OLDPWD PATH SHELL HOSTNAME UID EUID PPID RANDOM SECONDS LINENO TMPDIR
     BASH_VERSION BASHPID SHLVL HISTFILE IFS ? $ # -",
);

/// Variables whose assignment changes how the rest of the line runs.
pub(super) static SHELL_VARIABLES: Table = Table::words(
    "PATH IFS HOME CDPATH ENV BASH_ENV SHELL SHELLOPTS BASHOPTS GLOBIGNORE LD_PRELOAD
     LD_LIBRARY_PATH LD_AUDIT DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH TMPDIR PWD OLDPWD USER
     RANDOM SECONDS LINENO OPTIND HISTFILE HISTSIZE UID path fpath FPATH ZDOTDIR LANG LC_ALL
     status TMOUT COLUMNS",
);

/// Those of [`SHELL_VARIABLES`] after which the client still checks the files that a line names.
pub(super) static VARIABLES_THAT_KEEP_FILE_CHECKS: Table =
    Table::words("SHELLOPTS BASHOPTS TMPDIR PWD OLDPWD USER");

/// Programs that read the files in their operands. Each row lists the options that take a value
/// which is not a file.
pub(super) static READERS: Table = Table::new(include_str!("data/readers.txt"));

/// Programs whose first operand is a pattern or script and whose others are files.
pub(super) static SCRIPTED_READERS: Table = Table::new(include_str!("data/scripted_readers.txt"));

/// Programs whose operands are checked only where reads outside the working directories are
/// blocked.
pub(super) static FOLDER_WALKERS: Table = Table::words("du tree fd fdfind");

/// Programs whose operands are files that they change.
pub(super) static WRITERS: Table = Table::words("mkdir touch rm rmdir");

/// Targets of `tee` that do not count as files.
pub(super) static STREAMS: Table = Table::words("/dev/null /dev/stdout /dev/stderr /dev/tty");

/// Programs that `acceptEdits` approves.
pub(super) static EDITING_COMMANDS: Table = Table::words("mkdir touch rm rmdir cp");

/// Options whose value is checked as a file.
pub(super) static FILE_OPTIONS: Table = Table::new(include_str!("data/file_options.txt"));

/// Programs whose arguments are read like those of another.
pub(super) static VARIANTS: Table = Table::new("egrep, fgrep => grep\ngawk, mawk, nawk => awk");

/// Commands that set variables, each with the option letters that need no exact rule.
pub(super) static DECLARATIONS: Table =
    Table::new("export => - f n p\nreadonly => - f p x\ndeclare, typeset, local => - f g p r t x");

/// Names that would make git treat the project folder as a bare repository if they were created in
/// it.
pub(super) static GIT_INTERNALS: Table = Table::words("head objects refs hooks");

pub(super) static SHELLS: Table = Table::words("sh bash zsh dash");

/// Interpreters and runners: a rule that allows one with any arguments allows any code.
pub(super) static CODE_RUNNERS: Table = Table::words(
    "sh bash zsh dash fish python python2 python3 node deno bun tsx ruby perl php lua npx bunx npm
     yarn pnpm uv uvx eval exec env xargs sudo ssh",
);

/// PowerShell's own aliases of common cmdlets, in lower case.
pub(super) static POWERSHELL_ALIASES: Table =
    Table::new(include_str!("data/powershell_aliases.txt"));
