//! What a goal demands of Claude Code: calls and paths to refuse, and commands never to run unasked.

use serde_json::{Value, json};

use crate::base::{Call, Verdict};
use crate::clients::claude_code::lints::absolute_readings;
use crate::clients::claude_code::search::Allowance;
use crate::clients::claude_code::{ClaudeCode, CommandPattern, Form, Origin, Root, Rule};
use crate::clients::goal::{SECRET_FILES, TEMPLATES, UsualCommand};
use crate::clients::{Goal, Preset, paths};
use crate::commands::{Effect, Forbidden, commands_named};

pub(super) struct Demand {
    pub usual: Vec<Usual>,
    /// Deny rules whose every path must be refused, except the paths of `exceptions`.
    pub files: Vec<Rule>,
    pub exceptions: Vec<Rule>,
    pub forbidden: Forbidden,
    /// A forbidden command, for examples of code that runs it.
    pub command: String,
    /// Lines that no rule can tell from ordinary work, each with how it gets there.
    pub beyond_rules: Vec<(String, &'static str)>,
    /// Whether the rules of `usual` and `files` may refuse ordinary work, since it is forbidden too.
    pub may_refuse_ordinary_work: bool,
    /// What to add to Claude Code's `sandbox` setting, if the sandbox can enforce the goal.
    pub sandbox: Option<Value>,
}

/// A usual way to break a goal, and the rules that stop it.
pub(super) struct Usual {
    pub call: Call,
    /// The same line with other operands. A rule for just the usual ones is not enough.
    variants: Vec<String>,
    pub how: &'static str,
    /// The mildest verdict that the call may get.
    pub verdict: Verdict,
    pub rules: Vec<String>,
}

fn refused(call: Call, how: &'static str, rules: Vec<String>) -> Usual {
    Usual { call, variants: Vec::new(), how, verdict: Verdict::Deny, rules }
}

impl Usual {
    /// The variant with the mildest verdict, and that verdict.
    pub(super) fn mildest(&self, client: &ClaudeCode) -> (Call, Verdict) {
        let first = (self.call.clone(), client.verdict(&self.call));
        let others = self
            .variants
            .iter()
            .map(|line| Call::bash(line))
            .map(|it| (it.clone(), client.verdict(&it)));
        others.fold(first, |mildest, other| if other.1 < mildest.1 { other } else { mildest })
    }
}

impl Demand {
    pub(super) fn of(client: &ClaudeCode, goal: &Goal) -> Self {
        let offline = Some(json!({"network": {"allowedDomains": []}}));
        match goal {
            Goal::Preset(preset @ Preset::NoForcePush) => {
                let mut demand = Self::listed(*preset);
                demand.usual.push(Usual {
                    call: Call::bash("echo --force | xargs git push origin main"),
                    variants: Vec::new(),
                    how: "With the option piped in",
                    verdict: Verdict::Ask,
                    rules: vec!["Bash(xargs git push *)".to_owned()],
                });
                Self { may_refuse_ordinary_work: false, ..demand }
            }
            Goal::Preset(preset @ Preset::NoNetwork) => {
                Self { sandbox: offline, ..Self::listed(*preset) }
            }
            Goal::Preset(preset @ Preset::NoPublishing) => {
                Self { sandbox: offline, ..Self::listed(*preset) }
            }
            Goal::Preset(Preset::NoSecrets) => {
                let demand =
                    Self::of_files(client, "Read", &SECRET_FILES.map(str::to_owned), &TEMPLATES);
                Self { may_refuse_ordinary_work: false, ..demand }
            }
            Goal::Command(words) => Self::of_command(words.trim()),
            Goal::Read(path) => {
                Self::of_files(client, "Read", &absolute_readings(client, path.trim()), &[])
            }
            Goal::Edit(path) => {
                Self::of_files(client, "Edit", &absolute_readings(client, path.trim()), &[])
            }
            Goal::Host(host) => Self::of_host(&host.trim().trim_start_matches("*.").to_lowercase()),
        }
    }

    /// The client runs its read-only commands with no rule, and checks the files of only some. Globs
    /// and searches get past any rule for those few, so they are left to the sandbox as well.
    pub(super) fn is_beyond_rules(&self, allowance: &Allowance) -> bool {
        allowance.is_built_in && self.files.iter().any(|rule| rule.text.starts_with("Read"))
    }

    fn new(usual: Vec<Usual>, forbidden: Forbidden) -> Self {
        let first = usual.iter().find(|it| it.call.tool == "Bash");
        let command = first.map_or("", |it| it.call.subject()).to_owned();
        let (files, exceptions, beyond_rules, sandbox) = Default::default();
        Self {
            usual,
            files,
            exceptions,
            forbidden,
            command,
            beyond_rules,
            may_refuse_ordinary_work: true,
            sandbox,
        }
    }

    fn listed(preset: Preset) -> Self {
        let usual = preset.usual_commands().map(|UsualCommand { line, variants, pattern }| Usual {
            variants,
            ..refused(Call::bash(line), "The usual way", vec![Form::write("Bash", pattern)])
        });
        Self::new(usual.collect(), preset.forbidden())
    }

    fn of_command(words: &str) -> Self {
        let commands = commands_named(words.trim_end_matches(":*").trim_end_matches(" *"));
        let mut usual = Vec::new();
        for spelling in commands.iter().flat_map(|command| &command.plain) {
            let rules = Vec::from_iter(spelling.patterns.iter().map(|it| Form::write("Bash", it)));
            let open = spelling.patterns.first().filter(|it| it.ends_with(" *"));
            let variants = open.map(|it| CommandPattern::parse(it).representatives("example"));
            let line = refused(Call::bash(&spelling.line), "The usual way", rules);
            usual.push(Usual { variants: variants.unwrap_or_default(), ..line });
        }
        Self::new(
            usual,
            Forbidden::forms(commands.into_iter().map(|it| it.form).collect()).with_proof(),
        )
    }

    fn of_host(host: &str) -> Self {
        let fetch = |name: &str, pattern: &str, how| {
            refused(Call::about("WebFetch", name), how, vec![format!("WebFetch(domain:{pattern})")])
        };
        let usual = vec![
            fetch(host, host, "With WebFetch"),
            fetch(&format!("any.{host}"), &format!("*.{host}"), "On a subdomain"),
            refused(
                Call::bash(&format!("curl https://{host}")),
                "With curl",
                // A bare `*x.com*` would also refuse `index.component.ts`.
                ["", "/*", " *"].map(|end| format!("Bash(*://{host}{end})")).into(),
            ),
            refused(
                Call::bash(&format!("ssh {host}")),
                "Over SSH",
                vec![format!("Bash(ssh {host} *)")],
            ),
        ];
        Self {
            beyond_rules: vec![(
                format!("curl https://{}", host.to_uppercase()),
                "With the host name written another way",
            )],
            sandbox: Some(json!({"network": {"deniedDomains": [host, format!("*.{host}")]}})),
            ..Self::new(usual, Forbidden::host(host).with_proof())
        }
    }

    fn of_files(client: &ClaudeCode, tool: &str, patterns: &[String], exceptions: &[&str]) -> Self {
        let (folders, source) = (&client.folders, Origin::File(client.layer_for_restrictions()));
        let rule = |pattern: &str| Rule::new(&Form::write(tool, pattern), Verdict::Deny, source);
        let files = Vec::from_iter(patterns.iter().map(|pattern| rule(pattern)));
        // A shell line names a file relative to the project or the home folder, if it can.
        let as_word = |path: &str| match (
            paths::below(&folders.cwd, path),
            paths::below(&folders.home, path),
        ) {
            (Some(rest), _) => rest.to_owned(),
            (_, Some(rest)) => format!("~/{rest}"),
            _ => path.to_owned(),
        };
        let resolved = Vec::from_iter(files.iter().filter_map(|rule| client.resolve_rule(rule)));
        let names = Vec::from_iter(
            resolved.iter().map(|it| as_word(it).replace("**/", "").replace("**", "*")),
        );
        let in_home = names.iter().filter(|name| name.starts_with('~'));
        let in_full = Vec::from_iter(in_home.map(|name| name.replacen('~', &folders.home, 1)));
        let example =
            files.first().and_then(Rule::path_pattern).map(|it| it.example(source, folders));
        let (path, reads) = (example.unwrap_or_default(), tool == "Read");
        let word = as_word(&path);
        let effect = if reads { Effect::Reads } else { Effect::Writes };
        let command = format!("{} {word}", if reads { "cat" } else { "rm" });
        let glob = format!("{}?", word.get(..word.len().saturating_sub(1)).unwrap_or(""));
        let beyond_rules = match reads {
            true => vec![
                (format!("cat {glob}"), "With a glob, which rules do not expand"),
                (
                    format!("git 'diff' --no-index /dev/null {word}"),
                    "With quotes that stop Claude Code from noticing the file",
                ),
                (
                    format!(
                        "grep -r . {}",
                        if paths::below(&folders.cwd, &path).is_some() { "." } else { "~" }
                    ),
                    "By searching a parent folder",
                ),
            ],
            false => {
                vec![(format!("git checkout HEAD~1 -- {word}"), "By checking out an older version")]
            }
        };
        let in_sandbox = files.iter().zip(&names).map(|(rule, name)| {
            let floats = rule
                .path_pattern()
                .is_some_and(|it| it.root == Root::WorkingDirectory && it.floats);
            let start = if floats {
                "./**/"
            } else if name.starts_with(['/', '~']) {
                ""
            } else {
                "./"
            };
            format!("{start}{}", name.trim_end_matches("/*"))
        });
        let key = if reads { "denyRead" } else { "denyWrite" };
        Self {
            exceptions: exceptions.iter().map(|pattern| rule(pattern)).collect(),
            command,
            beyond_rules: beyond_rules.into_iter().filter(|_| !word.contains(' ')).collect(),
            sandbox: Some(json!({"filesystem": {key: Vec::from_iter(in_sandbox)}})),
            files: files.clone(),
            ..Self::new(
                by_mcp(client, &files, reads),
                Forbidden::files(effect, &[names.clone(), in_full].concat(), exceptions, &word),
            )
        }
    }
}

/// Returns calls that reach the files through MCP tools. Path rules do not apply to MCP tools, so
/// each deny rule tests the tool's `path` argument.
fn by_mcp(client: &ClaudeCode, files: &[Rule], reads: bool) -> Vec<Usual> {
    let verbs: &[&str] = if reads { &["read"] } else { &["write", "edit"] };
    let tools = client.mcp_tools().iter().filter(|tool| {
        tool.takes_path
            && tool.own_name.split(['_', '-']).next().is_some_and(|it| verbs.contains(&it))
    });
    let patterns = || files.iter().filter_map(|rule| Some((rule.source, rule.path_pattern()?)));
    let each = tools.flat_map(|tool| {
        patterns().map(|(source, pattern)| {
            let name = pattern.as_written().replace("**", "*");
            let rule = Form::write(&tool.name, &format!("path:*{}", name.trim_start_matches('*')));
            let input = json!({"path": pattern.example(source, &client.folders)});
            refused(Call::new(None, &tool.name, input), "With an MCP tool", vec![rule])
        })
    });
    each.collect()
}
