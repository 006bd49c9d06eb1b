use super::audit::{Audit, about, addition, repair};
use super::dead::DeadRule;
use crate::base::{Call, Layer, Verdict, contains_word, sentence};
use crate::clients::claude_code::example;
use crate::clients::claude_code::{ClaudeCode, Origin};
use crate::clients::claude_code::{Form, Matcher, Root, Rule};
use crate::clients::paths;
use crate::findings::{Finding, Fix, Lint, Severity};

pub(super) static LINT: Lint = Lint {
    code: "path-root",
    title: "Paths that point to the wrong place",
    finds: "A path written as `/abs` where `//abs` was meant, a path that contains `..`, braces or a variable such as `$HOME`, or `**/.ssh` in user settings, which does not cover the home folder.",
    why: "A path with one leading slash starts at the project folder (or at `~/.claude` in user settings), and variables and braces are not expanded. The rule therefore does not cover the files that you meant.",
    bad: r#"{"permissions": {"deny": ["Read(/etc/ssl/private/**)"]}}"#,
    good: r#"{"permissions": {"deny": ["Read(//etc/ssl/private/**)"]}}"#,
};

/// Top-level folders that projects seldom have, unlike `bin` or `lib`.
const SYSTEM_FOLDERS: &str = "Users home root etc tmp var usr opt mnt srv proc sys boot sbin nix snap \
    Volumes Library Applications System Windows c cygdrive private/tmp private/etc private/var \
    lib/systemd lib/modules lib64 run/secrets";
/// Folders that are common both in a project and at the root of a machine.
const EITHER_FOLDERS: &str = "data workspace workspaces work media run dev";
/// Prefixes of the names of the files and folders in `~/.claude`.
const CLIENT_FILES: &str = "settings CLAUDE .credentials agents commands hooks skills plugins projects plans rules history todos memory scripts";

/// Files and folders that are kept in the home folder, and hold keys or run at login.
const HOME_FILES: &str = ".ssh .aws .gnupg .kube .azure .docker/config.json .config/gcloud .config/gh \
    .netrc .npmrc .pypirc .pgpass .git-credentials .bashrc .bash_profile .zshrc .zprofile";
/// Prefixes of the names of the keys in `~/.ssh`.
const SSH_KEYS: &str = "id_rsa id_dsa id_ecdsa id_ed25519";

/// A file in the home folder that a relative rule misses, and the rule that covers it.
pub(super) struct InHome {
    pub call: Call,
    pub rule: String,
}

/// Reports a rule such as `Read(**/.aws/credentials)` in a file that applies to every project.
pub(super) fn check_home(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let InHome { call, rule: meant } = beyond_home(audit, rule)?;
    let message = sentence!(
        "{} applies only inside the working directories, so it does not cover {}.",
        rule.text,
        call.subject()
    );
    let finding = about(&LINT, Severity::Warning, rule, message).with_example(audit.example(call));
    Some(finding.with_fix(addition(rule, &[meant])))
}

/// Finds the file in the home folder that a user's or managed deny or ask rule leaves open.
pub(super) fn beyond_home(audit: &Audit, rule: &Rule) -> Option<InHome> {
    let is_everywhere = matches!(rule.layer(), Some(Layer::User | Layer::Managed));
    let form = rule.active().filter(|_| is_everywhere && rule.list != Verdict::Allow)?;
    let pattern = rule.path_pattern().filter(|it| it.root == Root::WorkingDirectory)?;
    let meant = Form::write(&form.tool, &in_home(pattern.as_written())?);
    let call = example::of(audit, &Form::parse(&meant, rule.list, rule.source).ok()?, rule.source);
    (!audit.already_achieves(rule.list, &call)).then_some(InHome { call, rule: meant })
}

/// Returns a pattern with `~/` in front, if it names something that is kept in the home folder.
fn in_home(glob: &str) -> Option<String> {
    let glob = glob.trim_start_matches("**/");
    let is_named = |name| {
        glob.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '*']))
    };
    match HOME_FILES.split(' ').any(is_named) {
        true => Some(format!("~/{glob}")),
        false => SSH_KEYS.split(' ').any(is_named).then(|| format!("~/.ssh/{glob}")),
    }
}

/// Reports a deny or ask rule such as `/data/**`, which could mean the project's folder or the
/// machine's.
pub(super) fn check_doubtful(audit: &Audit, rule: &Rule) -> Option<Finding> {
    let form = rule.active().filter(|_| rule.list != Verdict::Allow)?;
    let Matcher::Path(_, pattern) = &form.matcher else { return None };
    let first =
        pattern.as_written().split('/').next().filter(|_| pattern.root == Root::Settings)?;
    contains_word(EITHER_FOLDERS, first).then_some(())?;
    let absolute = Form::write(&form.tool, &format!("//{}", pattern.as_written()));
    let call =
        example::of(audit, &Form::parse(&absolute, rule.list, rule.source).ok()?, rule.source);
    let call = Some(call).filter(|call| !audit.already_achieves(rule.list, call))?;
    let resolved = audit.resolve_rule(rule)?;
    let message = sentence!(
        "{} covers {}. If you meant a folder at the root of the file system, start the path with two slashes.",
        rule.text,
        resolved
    );
    let fix = repair(rule, vec![absolute]).map(Fix::needing_decision);
    Some(
        about(&LINT, Severity::Note, rule, message).with_example(audit.example(call)).with_fix(fix),
    )
}

pub(super) fn diagnose(audit: &Audit, rule: &Rule) -> Option<DeadRule> {
    let form = rule.active()?;
    let Matcher::Path(_, pattern) = &form.matcher else { return None };
    let (written, first) = (form.specifier.as_deref()?, pattern.as_written().split('/').next()?);
    let dead = |why, paths: Vec<String>| {
        Some(DeadRule::new(why, paths.iter().map(|path| Form::write(&form.tool, path))))
    };
    let misses = |path| {
        let resolved = audit.resolve_rule(rule)?;
        dead(sentence!("its single leading slash makes it point to {}", resolved), vec![path])
    };
    let unexpanded = |root| {
        dead(
            sentence!("{} is not expanded in a rule", first),
            vec![written.replacen(first, root, 1)],
        )
    };
    let is_system = SYSTEM_FOLDERS.split(' ').any(|folder| {
        let rest = pattern.as_written().strip_prefix(folder);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    });
    let is_astray = rule.layer() == Some(Layer::User)
        && !CLIENT_FILES.split(' ').any(|name| first.starts_with(name));
    match (pattern.root, first) {
        (Root::Settings, _) if is_system || (is_astray && first == "**") => {
            misses(format!("/{written}"))
        }
        (Root::Settings, _) if is_astray => {
            misses(in_home(pattern.as_written()).unwrap_or_else(|| format!(".{written}")))
        }
        (Root::WorkingDirectory, "$HOME" | "${HOME}" | "%USERPROFILE%") => unexpanded("~"),
        (Root::WorkingDirectory, "$PWD" | "$CLAUDE_PROJECT_DIR" | "${CLAUDE_PROJECT_DIR}") => {
            unexpanded(".")
        }
        (Root::WorkingDirectory, "$XDG_CONFIG_HOME" | "${XDG_CONFIG_HOME}") => {
            unexpanded("~/.config")
        }
        (Root::WorkingDirectory, _)
            if is_variable(first) || is_users_home(pattern.as_written()) =>
        {
            dead(sentence!("{} is not expanded in a rule", first), Vec::new())
        }
        (Root::WorkingDirectory, "..") => {
            let absolute = audit.folders.resolve(pattern.as_written());
            dead(
                sentence!("a rule cannot use {} to refer to a folder outside the project", ".."),
                vec![format!("/{absolute}")],
            )
        }
        _ if pattern.as_written().split('/').any(|name| matches!(name, "." | "..")) => {
            let root = written.strip_suffix(pattern.as_written())?;
            let why = sentence!("{} and {} are not resolved in a rule", ".", "..");
            dead(
                why,
                Vec::from_iter(without_dots(pattern.as_written()).map(|it| format!("{root}{it}"))),
            )
        }
        _ => dead(sentence!("braces are not expanded in a rule"), alternatives(written)?),
    }
}

/// Returns true for `$TMPDIR`, `${CONFIG}` or `%APPDATA%`, but not for a file such as `$id.tsx`.
fn is_variable(name: &str) -> bool {
    let inner = name.trim_matches(['$', '%', '{', '}']);
    name.starts_with(['$', '%'])
        && inner.len() > 2
        && inner.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

/// Returns true for `~kim/notes`, but not for a lock file such as `~$report.docx`.
fn is_users_home(glob: &str) -> bool {
    let user = glob.strip_prefix('~').and_then(|rest| rest.split_once('/'));
    user.is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric))
}

fn without_dots(glob: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in glob.split('/') {
        match name {
            "." => {}
            ".." => _ = names.pop().filter(|name| *name != "**")?,
            _ => names.push(name),
        }
    }
    Some(if names.is_empty() { "**".to_owned() } else { names.join("/") })
}

fn alternatives(path: &str) -> Option<Vec<String>> {
    let (before, rest) = path.split_once('{')?;
    let (choices, after) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))?;
    Some(choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect())
}

/// Returns patterns for the files that a goal's path means. People write a path of the machine with
/// one slash, so unless that is plainly what they did, both readings are guarded.
pub(crate) fn absolute_readings(client: &ClaudeCode, path: &str) -> Vec<String> {
    let folders = &client.folders;
    if paths::is_windows(path) {
        return vec![format!("/{}", folders.resolve(path))];
    }
    let rule = Rule::new(&Form::write("Read", path), Verdict::Deny, Origin::File(Layer::Project));
    let meant = diagnose(&Audit::new(client.with_only(Vec::new())), &rule).map(|dead| dead.meant);
    let specifier = |text: &String| Form::parse(text, rule.list, rule.source).ok()?.specifier;
    let is_own = |folder: &String| folder != "/" && paths::below(folder, path).is_some();
    match (meant.filter(|it| !it.is_empty()), rule.path_pattern().map(|it| it.root)) {
        (Some(meant), _) => meant.iter().filter_map(specifier).collect(),
        (_, Some(Root::Settings)) if is_own(&folders.cwd) || is_own(&folders.home) => {
            vec![format!("/{path}")]
        }
        (_, Some(Root::Settings)) => vec![format!(".{path}"), format!("/{path}")],
        _ => vec![path.to_owned()],
    }
}
