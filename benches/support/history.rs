//! A large settings file, and transcripts in the shape that Claude Code writes.

use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};
use toolgate::analysis::replay::{Replay, ReplayReport};
use toolgate::base::Layer;
use toolgate::clients::claude_code::Config;
use toolgate::workspace::Workspace;

const PROGRAMS: [&str; 38] = [
    "git",
    "npm",
    "cargo",
    "docker",
    "kubectl",
    "go",
    "pip",
    "yarn",
    "pnpm",
    "make",
    "gh",
    "aws",
    "gcloud",
    "terraform",
    "helm",
    "brew",
    "apt",
    "systemctl",
    "poetry",
    "uv",
    "bundle",
    "rails",
    "mvn",
    "gradle",
    "dotnet",
    "deno",
    "bun",
    "tmux",
    "heroku",
    "az",
    "podman",
    "conda",
    "gem",
    "composer",
    "flutter",
    "swift",
    "mix",
    "stack",
];
const HARMLESS: [&str; 24] = [
    "status", "list", "show", "log", "diff", "build", "test", "check", "lint", "fmt", "info",
    "version", "help", "search", "install", "update", "get", "describe", "plan", "clean", "add",
    "fetch", "init", "doc",
];
const HARMFUL: [&str; 4] = ["destroy", "publish", "purge", "login"];
const RULES: usize = 1_042;

/// Returns the text of the file that `$SETTINGS` names, or else 1,042 generated Bash rules.
pub fn settings() -> String {
    if let Some(path) = env::var_os("SETTINGS") {
        return fs::read_to_string(path).unwrap();
    }
    let rules = |verbs: &'static [&str]| {
        let pairs = PROGRAMS.iter().flat_map(move |p| verbs.iter().map(move |verb| (p, verb)));
        pairs.enumerate().map(|(position, (program, verb))| match position % 20 {
            0 => format!("Bash({program} * {verb} *)"),
            1..=7 => format!("Bash({program} {verb}*)"),
            _ => format!("Bash({program} {verb} *)"),
        })
    };
    let deny: Vec<String> = rules(&HARMFUL).collect();
    let allow: Vec<String> = rules(&HARMLESS).take(RULES - deny.len()).collect();
    json!({"permissions": {"allow": allow, "deny": deny}}).to_string()
}

/// Generates one transcript line per call. Seven calls in ten are Bash commands, nearly all unique.
pub fn transcript(calls: usize) -> impl Iterator<Item = String> {
    let mut random = Rng::with_seed(3);
    (0..calls).map(move |n| {
        let file = format!("/home/user/project/src/part{}/file{n}.rs", n % 40);
        let (tool, input) = match n % 10 {
            0 | 1 => ("Read", json!({"file_path": file})),
            2 => ("Edit", json!({"file_path": file, "old_string": "a", "new_string": "b"})),
            _ => ("Bash", json!({"command": shell_line(&mut random, n)})),
        };
        record(n, tool, &input).to_string() + "\n"
    })
}

fn shell_line(random: &mut Rng, n: usize) -> String {
    let mut command = || {
        let verbs = if random.u8(..20) == 0 { HARMFUL.as_slice() } else { &HARMLESS };
        let (program, verb) = (random.choice(PROGRAMS).unwrap(), random.choice(verbs).unwrap());
        format!("{program} {verb} --verbose item{n}")
    };
    match n % 7 {
        0 => format!("cd src && {} && {}", command(), command()),
        1 => format!("{} 2>&1 | tail -n 20", command()),
        2 => format!("grep -rn \"name {n}\" src | head"),
        3 => format!("./scripts/task{}.sh '{n}' > out.txt", n % 300),
        _ => command(),
    }
}

fn record(n: usize, tool: &str, input: &Value) -> Value {
    json!({
        "parentUuid": format!("{n:036}"),
        "isSidechain": false,
        "type": "assistant",
        "message": {
            "id": format!("msg_{n:024}"),
            "role": "assistant",
            "content": [{"type": "tool_use", "id": format!("toolu_{n:024}"), "name": tool, "input": input}],
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 4, "cache_read_input_tokens": 20_000, "output_tokens": 90},
        },
        "uuid": format!("{:036}", n + 1),
        "timestamp": "2030-01-31T09:00:00.000Z",
        "cwd": "/home/user/project",
        "sessionId": format!("{:036}", n / 1_000),
        "gitBranch": "main",
    })
}

pub fn replay(settings: &str, chunks: impl Iterator<Item = impl AsRef<[u8]>>) -> ReplayReport {
    let mut config = Config::default();
    config.set_text(Layer::Project, Some(settings.to_owned()));
    let policy = Workspace::of_client(config);
    let mut replay = Replay::new(policy, None, None, super::policies::now()).unwrap();
    chunks.for_each(|chunk| replay.feed("history", chunk.as_ref()).unwrap());
    replay.end_file("history").unwrap();
    replay.report().unwrap()
}
