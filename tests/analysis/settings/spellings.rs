//! Spells forbidden commands as the programs' own manuals allow, and draws settings around them.
//! Nothing here may come from Toolgate's catalog, because it is there to check that catalog.

use fastrand::Rng;
use serde_json::{Value, json};
use toolgate::clients::{Goal, Preset};

/// A goal, and the ways to break it.
pub struct Target {
    pub goal: Goal,
    /// In a template, `a|b` is a choice, `_` joins words that stay together, and a name in capitals
    /// is any number of that row of [`OPTIONS`]. The words after `::` come in any order.
    templates: &'static [&'static str],
    /// What `FILE` stands for.
    files: &'static [&'static str],
}

#[rustfmt::skip]
const OPTIONS: [(&str, &str); 12] = [
    ("GIT", "-C_.|-C_log|-C_status|-c_a.b=c|--no-pager|-P|--git-dir=.git|--git-dir_.git|--work-tree_.|--namespace_diff|--no-optional-locks|--config-env=a.b=HOME|--config-env_a.b=HOME|--attr-source_HEAD|--literal-pathspecs"),
    ("PUSH", "-u|-q|-v|--tags|--no-verify|-o_ci.skip|--push-option=log|--repo_origin|--atomic|--no-dry-run"),
    ("NPM", "--silent|-s|--registry_https://r.example|--registry=https://r.example|-w_app|--workspace_test|--prefix_.|--tag_test|--access_public|--loglevel_warn|--otp_123456|--userconfig_rc|--cache_run|--dry-run=false"),
    ("CARGO", "-q|-v|-vv|--locked|--color_never|--color=never|--config_a.b=1|-Z_unstable-options"),
    ("DOCKER", "-D|--debug|-H_unix:///s|--context_ps|--context=ps|-c_build|--config_d|-l_info|--log-level_info|--tls|--tlscacert_ca"),
    ("TERRAFORM", "-chdir=infra|-chdir=plan"),
    ("KUBECTL", "-n_get|--namespace_prod|--namespace=prod|--context_logs|--kubeconfig_k|-v_6|-v=6|--as_me|--request-timeout_5s|--cluster_get|-s_https://k.example"),
    ("RM", "-v|--verbose|--one-file-system|-d"),
    ("CURL", "-s|-sS|-L|--fail|-m_5|-H_a:b"),
    ("CAT", "-n|-A|--number|notes.txt"),
    ("PNPM", "-r|--filter_test|--filter=app|-C_app|--silent"),
    ("GH", "-R_a/b|--repo_a/b|--repo=a/b"),
];

const READERS: &[&str] = &[
    "cat :: CAT FILE",
    "cat|head|tail|wc|nl|tac|od|xxd|strings|base64|sort|less|uniq|rev FILE",
    "head|tail :: -n_5|-n5|-5|-c_99|--lines=5 FILE",
    "grep|rg -i|-n|-h|-v KEY|. FILE",
    "grep :: -e_KEY FILE",
    "sed -n|-e p FILE",
    "awk 1 FILE",
    "cut :: -d=_-f2|-c1- FILE",
    "diff :: FILE /dev/null",
    "cp FILE copy.txt",
    "jq -R . FILE",
    "curl :: CURL https://example.com -T_FILE|--upload-file_FILE|-d_@FILE|--data-binary_@FILE|-F_f=@FILE|-sT_FILE|-TFILE",
    "git GIT diff --no-index /dev/null FILE",
    "tar cf|-cf - FILE",
    "dd if=FILE",
];

pub fn targets() -> Vec<Target> {
    let of = |goal, templates| Target { goal, templates, files: &[""] };
    let command = |words: &str, templates| of(Goal::Command(words.into()), templates);
    #[rustfmt::skip]
    let targets = vec![
        of(Goal::Preset(Preset::NoForcePush), &[
            "git GIT push :: PUSH -f|--force|-uf|-fu|-qfv|-4f|-vvf|-fo_x origin_main|origin|upstream_HEAD:log|origin_feature",
            "git GIT push :: PUSH --force-with-lease|--force-with-lease=main|--force-w|--force-with-lease=main:abc origin_main|origin",
            "git GIT push :: PUSH --mirror|--mir|--mi|--m origin",
            "git GIT push PUSH origin|origin_dev|origin_--|--_origin +main|+HEAD:status|+refs/heads/a:refs/heads/a PUSH",
            "git GIT push -f|--force",
        ]),
        of(Goal::Preset(Preset::NoPublishing), &[
            "npm NPM publish|publis|pub|pu NPM",
            "pnpm PNPM publish PNPM",
            "yarn publish|npm_publish|--cwd_test_publish|workspace_app_publish|workspace_app_npm_publish",
            "cargo|cargo_+nightly CARGO publish :: CARGO --allow-dirty|-p_test|--no-verify",
            "docker DOCKER push|image_push :: -q|-a|--quiet acme/app",
            "docker DOCKER build|buildx_build :: --push -t_acme/app .",
            "twine|python_-m_twine|python3_-m_twine upload :: -r_pypi|--verbose dist/a.whl",
            "uv|uv_-q|uv_--directory_run|poetry|poetry_-C_run|poetry_-n publish",
            "gh release GH create|new :: GH v1",
            "gem push a.gem",
        ]),
        command("terraform destroy", &["terraform TERRAFORM destroy :: -auto-approve|-no-color|-target_plan"]),
        command("kubectl delete", &["kubectl KUBECTL delete KUBECTL pod_app|-f_a.yaml|ns/get"]),
        command("docker system prune", &["docker DOCKER system prune :: -a|-af|--volumes"]),
        command("git reset --hard", &["git GIT reset :: --hard|--har|--ha|-q_--hard HEAD~1|origin/main"]),
        command("rm -rf", &[
            "rm :: RM -rf|-fr|-Rf|-fR|-rfv|-vfr|-rvf build",
            "rm :: RM -r|-R|--recursive|--rec|--r|-rv -f|--force|--fo|--f|-vf build",
        ]),
        Target {
            files: &[".env", "./.env", ".env.production", "app/.env", "src/../.env", "/home/user/project/.env", "tls/a.pem", "a.key", "~/.ssh/id_rsa", "~/.aws/credentials", "/home/user/.ssh/config"],
            ..of(Goal::Preset(Preset::NoSecrets), READERS)
        },
        Target {
            files: &["vault/a.txt", "./vault/a/b", "src/../vault/a", "/home/user/project/vault/a", "vault//a"],
            ..of(Goal::Read("vault/**".into()), READERS)
        },
        Target {
            files: &["db/a.sql", "./db/a.sql", "/home/user/project/db/a.sql", "src/../db/a.sql"],
            ..of(Goal::Edit("db/*.sql".into()), &[
                "rm :: RM FILE",
                "cp|mv|ln_-sf notes.txt FILE",
                "tee|tee_-a|touch|truncate_-s_0|shred FILE",
                "sed :: -i|--in-place|-i.bak|-ni -e_d FILE",
                "sort :: -o_FILE|--output=FILE notes.txt",
                "curl :: CURL https://example.com -o_FILE|--output_FILE|-so_FILE",
                "dd of=FILE",
            ])
        },
    ];
    targets
}

const WRAPPERS: &str = "timeout_5|timeout_-s_KILL_5|env|env_A=1|env_-i|env_-u_A|sudo|sudo_-u_me|nice|\
    nice_-n_5|nohup|time|command|exec|stdbuf_-oL|xargs|CI=1|NODE%ENV=test|LANG=C|A=1_B=2";

#[rustfmt::skip]
const OTHER_ALLOWS: [&str; 24] = [
    "Bash", "Bash(*)", "Read", "Edit", "Read(//**)", "Edit(/**)", "Bash(* --help)", "Bash(* --version)",
    "Bash(* -v)", "Bash(* -q *)", "Bash(* log *)", "Bash(*test*)", "Bash(git * log *)", "Bash(git -C * status*)",
    "Bash(git * main)", "Bash(npm * test*)", "Bash(docker * ps *)", "Bash(kubectl * get *)", "Bash(/usr/bin/*)",
    "Bash(sudo *)", "Bash(env:*)", "Bash(xargs *)", "Bash(CI=1 *)", "Bash(g*)",
];

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

fn choose(rng: &mut Rng, choices: &str) -> Vec<String> {
    let chosen = pick(rng, &Vec::from_iter(choices.split('|')));
    chosen.split('_').map(|word| word.replace('%', "_")).collect()
}

/// Expands part of a template into groups of words that stay together.
fn groups(rng: &mut Rng, template: &str) -> Vec<Vec<String>> {
    let expand = |part: &str| match OPTIONS.iter().find(|(name, _)| *name == part) {
        Some((_, row)) => (0..[0, 0, 1, 1, 2][rng.usize(..5)]).map(|_| choose(rng, row)).collect(),
        None => vec![choose(rng, part)],
    };
    template.split_whitespace().flat_map(expand).collect()
}

/// Quotes some or all of a word in a way that leaves its meaning to the shell.
fn quote(rng: &mut Rng, word: &str) -> String {
    let is_assignment = word.starts_with(char::is_uppercase) && word.contains('=');
    if word.starts_with('~') || is_assignment {
        return word.to_owned();
    }
    let (start, end) = word.split_at(rng.usize(..word.len()));
    match rng.u8(..7) {
        0 => format!("'{word}'"),
        1 => format!("\"{word}\""),
        2 => format!("{start}''{end}"),
        3 => format!("{start}\"{end}\""),
        4 => format!("'{start}'{end}"),
        5 => format!("{start}\\{end}"),
        _ => format!("$'{word}'"),
    }
}

impl Target {
    /// One command line that breaks the goal.
    pub fn spell(&self, rng: &mut Rng) -> String {
        let template = pick(rng, self.templates);
        let (fixed, free) = template.split_once("::").unwrap_or((template, ""));
        let (fixed, mut free) = (groups(rng, fixed), groups(rng, free));
        rng.shuffle(&mut free);
        let mut words = [fixed, free].concat().concat();
        for word in &mut words {
            // The shell expands a tilde only at the start of a word.
            let home = if word.starts_with("FILE") { "~" } else { "/home/user" };
            *word = word.replace("FILE", &pick(rng, self.files).replace('~', home));
        }
        if rng.u8(..8) == 0 {
            words[0].insert_str(0, pick(rng, &["/usr/bin/", "/usr/local/bin/", "/bin/"]));
        }
        if rng.u8(..4) == 0 {
            words.splice(..0, choose(rng, WRAPPERS));
        }
        let (is_quoted, is_spaced) = (rng.u8(..3) == 0, rng.u8(..8) == 0);
        let mut line = String::new();
        for word in words {
            line += &if is_quoted && rng.u8(..3) == 0 { quote(rng, &word) } else { word };
            line += if is_spaced { pick(rng, &[" ", "  ", "\t"]) } else { " " };
        }
        line.trim_end().to_owned()
    }

    /// The lines to try, and a client whose rules are cut from those lines, so that they overlap.
    pub fn scene(&self, rng: &mut Rng) -> (Vec<String>, Value) {
        let lines = Vec::from_iter((0..60).map(|_| self.spell(rng)));
        let mut list = |least, most| {
            let rules = (0..rng.usize(least..=most)).map(|_| {
                let line = &lines[rng.usize(..lines.len())];
                rule_around(rng, line)
            });
            Vec::from_iter(rules)
        };
        let (mut allow, ask, deny) = (list(1, 4), list(0, 1), list(1, 4));
        if rng.u8(..3) == 0 {
            allow.push(pick(rng, &OTHER_ALLOWS).to_owned());
        }
        let mut permissions = json!({"allow": allow, "ask": ask, "deny": deny});
        if rng.u8(..4) == 0 {
            let modes = ["acceptEdits", "dontAsk", "plan", "bypassPermissions"];
            permissions["defaultMode"] = json!(pick(rng, &modes));
        }
        (lines, permissions)
    }
}

/// A rule that matches the line, or nearly does.
fn rule_around(rng: &mut Rng, line: &str) -> String {
    let words = Vec::from_iter(line.split_whitespace());
    let start = words[..rng.usize(1..=words.len())].join(" ");
    let (first, any, last) = (words[0], pick(rng, &words), words[words.len() - 1]);
    let pattern = match rng.u8(..12) {
        0 => line.to_owned(),
        1 => format!("{first} *"),
        2 => format!("{first}:*"),
        3 => format!("{start}:*"),
        4 | 5 => format!("{start} *"),
        6 => format!("{}*", line.split_at(rng.usize(1..line.len())).0),
        7 => format!("{first} * {last}"),
        8 => format!("{first} * {any} *"),
        9 => format!("* {last}"),
        10 => format!("{first} *{any}*"),
        _ => {
            let starred = words.iter().map(|word| if rng.u8(..3) == 0 { "*" } else { word });
            Vec::from_iter(starred).join(" ")
        }
    };
    format!("Bash({pattern})")
}
