//! The client's built-in lists. They are data: bringing them up to a new version needs no other change.
//!
//! The read-only commands and the known settings keys are tables of their own, under `data/`.

use std::collections::HashMap;
use std::sync::OnceLock;

/// Words separated by white space. One may carry a value, as in `word=value`; `+` is a space in it.
pub struct List {
    text: &'static str,
    entries: OnceLock<HashMap<&'static str, String>>,
}

impl List {
    const fn new(text: &'static str) -> Self {
        Self { text, entries: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.get(word).is_some()
    }

    /// The word's value, which is empty if it has none.
    pub fn get(&self, word: &str) -> Option<&str> {
        let entries =
            || self.pairs().map(|(word, value)| (word, value.replace('+', " "))).collect();
        self.entries.get_or_init(entries).get(word).map(String::as_str)
    }

    /// Whether the word's value holds this item.
    pub fn pairs_with(&self, word: &str, item: &str) -> bool {
        self.get(word).is_some_and(|items| items.split(' ').any(|listed| listed == item))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.pairs().map(|(word, _)| word)
    }

    fn pairs(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.text.split_whitespace().map(|entry| entry.split_once('=').unwrap_or((entry, "")))
    }
}

/// The built-in tools of the recorded client.
pub static OFFERED_TOOLS: List = List::new(
    "Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
     ExitPlanMode ExitWorktree Glob Grep ListAgents Monitor NotebookEdit Read ReportFindings
     ScheduleWakeup SendMessage Skill TaskStop WebFetch WebSearch Workflow Write",
);

/// Built-in tools that other platforms, sessions or versions have.
pub static OTHER_TOOLS: List = List::new(
    "PowerShell LSP TaskCreate TaskGet TaskList TaskOutput TaskUpdate TodoWrite ToolSearch
     ListMcpResourcesTool ReadMcpResourceTool",
);

pub static RENAMED_TOOLS: List =
    List::new("Task=Agent KillShell=TaskStop KillBash=TaskStop BashOutput=TaskOutput");

/// Tools that run without a prompt.
pub static UNPROMPTED_TOOLS: List = List::new(
    "CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitWorktree ListAgents
     ReportFindings ScheduleWakeup SendMessage TaskStop LSP TaskCreate TaskGet TaskList TaskOutput
     TaskUpdate TodoWrite ToolSearch ListMcpResourcesTool ReadMcpResourceTool",
);

/// Tools that prompt in every mode.
pub static INTERACTIVE_TOOLS: List = List::new("AskUserQuestion ExitPlanMode");

/// Tools whose specifier people write as a path, though only Read's and Edit's is one.
pub static FILE_TOOLS: List = List::new("Read Edit Write NotebookEdit MultiEdit Glob Grep");

/// The fields that a parameter rule can test, for the tools whose specifiers have another meaning too.
pub static PARAMETERS: List = List::new(
    "Bash=timeout+description+run_in_background+dangerouslyDisableSandbox
     PowerShell=timeout+description+run_in_background+dangerouslyDisableSandbox
     Read=offset+limit+pages Edit=old_string+new_string+replace_all Write=content WebFetch
     Agent=subagent_type+description+prompt+model+run_in_background+isolation+name+mode+effort
     Skill=skill+args",
);

pub static BUILT_IN_AGENTS: List = List::new("general-purpose Explore Plan statusline-setup");

/// The events whose hooks can stop a call.
pub static GUARD_EVENTS: List = List::new("PreToolUse PermissionRequest");

pub static OTHER_EVENTS: List = List::new(
    "ConfigChange CwdChanged Elicitation ElicitationResult FileChanged InstructionsLoaded
     MessageDisplay Notification PermissionDenied PostCompact PostToolBatch PostToolUse
     PostToolUseFailure PreCompact SessionEnd SessionStart Setup Stop StopFailure SubagentStart
     SubagentStop TaskCompleted TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit
     WorktreeCreate WorktreeRemove",
);

/// Settings keys under which people choose the names, so that the client looks for no hooks there.
pub static FREE_FORM_KEYS: List = List::new(
    "env mcpServers managedMcpServers lspServers enabledPlugins pluginConfigs extraKnownMarketplaces",
);

pub static PROTECTED_FOLDERS: List =
    List::new(".git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude .lefthook");

pub static PROTECTED_FILES: List = List::new(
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

/// Hosts, or first path segments on them, that WebFetch reaches without a rule.
pub static TRUSTED_HOSTS: List = List::new(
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

/// Programs that deny and ask rules see through, each with its options that take a value.
pub static WRAPPERS: List = List::new(
    "! timeout=-k+-s+--kill-after+--signal time nice=-n nohup stdbuf command builtin noglob
     nocorrect xargs=-a+-d+-E+-I+-L+-n+-P+-s+--max-args+--max-procs+--delimiter
     env=-u+-C+--unset+--chdir sudo=-u+-g+-h+-p+-C+-D+-R+-T+-U+-r+-t+--user+--group doas=-u+-C
     pkexec=--user exec=-a watch=-n+--interval setsid ionice=-c+-n+-p flock=-w+-E
     strace=-e+-o+-p+-s ltrace=-e+-o+-p+-s chrt taskset unshare nsenter=-t script",
);

/// Wrappers that take one operand before the command.
pub static WRAPPERS_WITH_OPERAND: List = List::new("timeout flock chrt taskset script");

/// Wrappers that allow rules see through.
pub static HARMLESS_WRAPPERS: List =
    List::new("timeout time nice nohup stdbuf command builtin noglob");

/// Wrappers behind which a command is still read-only.
pub static READ_ONLY_WRAPPERS: List = List::new("timeout command builtin noglob");

/// Programs that only an exact rule for the whole line approves, and keywords out of place.
pub static EXACT_RULE_ONLY: List = List::new(
    "watch setsid ionice flock strace ltrace chrt taskset unshare nsenter script eval source .
     exec coproc trap alias let hash enable mapfile readarray bind complete shopt setopt unsetopt
     autoload emulate zmodload sysopen zf_rm if then else elif fi for while until do done case
     esac",
);

/// The actions of `find` that run a program or write a file.
pub static FIND_ACTIONS: List =
    List::new("-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -files0-from");

/// Programs that `xargs` may run and stay read-only.
pub static XARGS_TARGETS: List = List::new("echo printf wc grep egrep fgrep head tail");

/// Names under which the client offers no configured MCP server, and the tools that it still does.
pub static RESERVED_SERVERS: List = List::new(
    "mcp__Claude_Preview mcp__Claude_Browser mcp__claude-in-chrome mcp__Claude_in_Chrome \
     mcp__computer-use mcp__workspace mcp__ide",
);
pub static OFFERED_THOUGH_RESERVED: List =
    List::new("mcp__ide__getDiagnostics mcp__ide__executeCode");

/// Programs that an allow rule does not find behind `xargs`, whose input could name a file to write.
pub static HIDDEN_BY_XARGS: List =
    List::new("rm rmdir mv cp ln touch mkdir sed tee sort uniq base64 file rg awk cd");

/// Variables that may be set in front of a command without hiding it from allow rules.
pub static SAFE_VARIABLES: List = List::new(
    "NODE_ENV CI TZ TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR COLUMNS LINES LS_COLORS
     GREP_COLOR GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE CHARSET LANGUAGE LC_TIME RUST_LOG
     RUST_BACKTRACE GOOS GOARCH CGO_ENABLED GO111MODULE GOEXPERIMENT PYTHONUNBUFFERED
     PYTHONDONTWRITEBYTECODE PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD DEBIAN_FRONTEND
     GIT_TERMINAL_PROMPT ANTHROPIC_API_KEY CLICOLOR_FORCE LSCOLORS BLOCKSIZE",
);

/// Variables that are safe only when set to `C`, `POSIX` or a UTF-8 locale.
pub static LOCALE_VARIABLES: List = List::new("LANG LC_ALL LC_CTYPE");

/// Variables that may be part of a quoted string without making the line opaque.
pub static KNOWN_VARIABLES: List = List::new(
    "USER LOGNAME PWD OLDPWD PATH SHELL HOSTNAME UID EUID PPID RANDOM SECONDS LINENO TMPDIR
     BASH_VERSION BASHPID SHLVL HISTFILE IFS ? $ # -",
);

/// Variables whose assignment changes how the rest of the line runs.
pub static SHELL_VARIABLES: List = List::new(
    "PATH IFS HOME CDPATH ENV BASH_ENV SHELL SHELLOPTS BASHOPTS GLOBIGNORE LD_PRELOAD
     LD_LIBRARY_PATH LD_AUDIT DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH TMPDIR PWD OLDPWD USER
     RANDOM SECONDS LINENO OPTIND HISTFILE HISTSIZE UID path fpath FPATH ZDOTDIR LANG LC_ALL
     status TMOUT COLUMNS",
);

/// Those of [`SHELL_VARIABLES`] after which the client still checks the files that a line names.
pub static VARIABLES_THAT_KEEP_FILE_CHECKS: List =
    List::new("SHELLOPTS BASHOPTS TMPDIR PWD OLDPWD USER");

/// Programs whose operands are files that they read, each with the options whose value is no file.
pub static READERS: List = List::new(
    "cd ls cat head tail wc sort uniq cut=-d+-f+-c+-b+--delimiter paste=-d column=-s+-o+-c file
     stat diff strings hexdump od base64 nl tac rev fold expand unexpand fmt comm cmp pr tsort
     numfmt md5sum sha1sum sha256sum",
);

/// Programs whose first operand is a pattern or script and whose others are files.
pub static SCRIPTED_READERS: List = List::new(
    "grep=-e+-A+-B+-C+-m+--regexp+--include+--exclude+--exclude-dir+--max-count+--context+--after-context+--before-context
     rg=-e+-A+-B+-C+-m+-g+-t+-T+-r+--regexp+--glob+--type+--type-not+--max-depth+--max-count+--context+--after-context+--before-context
     sed=-e+--expression awk=-F+-v+-e jq=--indent+--arg+--argjson",
);

/// Programs whose operands are checked only where reads outside the working directories are blocked.
pub static FOLDER_WALKERS: List = List::new("du tree fd fdfind");

/// Programs whose operands are files that they change.
pub static WRITERS: List = List::new("mkdir touch rm rmdir");

/// What `tee` may write to without it counting as a file.
pub static STREAMS: List = List::new("/dev/null /dev/stdout /dev/stderr /dev/tty");

/// Programs that `acceptEdits` approves.
pub static EDITING_COMMANDS: List = List::new("mkdir touch rm rmdir cp");

/// Options whose value is checked as a file.
pub static FILE_OPTIONS: List = List::new(
    "grep=-f+--file+--exclude-from rg=-f+--file+--ignore-file sed=-f+--file awk=-f
     jq=-f+--from-file wc=--files0-from diff=--from-file+--to-file cp=--target-directory
     mv=--target-directory
     find=-path+-ipath+-wholename+-iwholename+-lname+-ilname+-newer+-anewer+-cnewer+-samefile",
);

/// Programs whose arguments are read like those of another.
pub static VARIANTS: List = List::new("egrep=grep fgrep=grep gawk=awk mawk=awk nawk=awk");

/// Commands that set variables, each with the option letters that the client lets pass.
pub static DECLARATIONS: List = List::new(
    "export=-+f+n+p readonly=-+f+p+x declare=-+f+g+p+r+t+x typeset=-+f+g+p+r+t+x local=-+f+g+p+r+t+x",
);

/// Names that, made in the project folder, would have git take it for a bare repository.
pub static GIT_INTERNALS: List = List::new("head objects refs hooks");

pub static SHELLS: List = List::new("sh bash zsh dash");

/// Interpreters and runners: a rule that allows one with any arguments allows any code.
pub static CODE_RUNNERS: List = List::new(
    "sh bash zsh dash fish python python2 python3 node deno bun tsx ruby perl php lua npx bunx npm
     yarn pnpm uv uvx eval exec env xargs sudo ssh",
);

/// PowerShell's own aliases of common cmdlets, in lower case.
pub static POWERSHELL_ALIASES: List = List::new(
    "gci=get-childitem ls=get-childitem dir=get-childitem gc=get-content cat=get-content
     type=get-content cd=set-location sl=set-location chdir=set-location pwd=get-location
     gl=get-location rm=remove-item ri=remove-item del=remove-item erase=remove-item rd=remove-item
     rmdir=remove-item cp=copy-item copy=copy-item cpi=copy-item mv=move-item move=move-item
     mi=move-item ren=rename-item rni=rename-item ni=new-item gi=get-item ac=add-content
     echo=write-output write=write-output sls=select-string ps=get-process gps=get-process
     kill=stop-process spps=stop-process start=start-process saps=start-process
     iwr=invoke-webrequest irm=invoke-restmethod iex=invoke-expression icm=invoke-command
     gcm=get-command sleep=start-sleep",
);
