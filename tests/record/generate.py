#!/usr/bin/env python3
"""Makes scenarios from a folder of settings files: calls near their rules, and everyday ones."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from common import HOME, PROJECT, Json
from settings import CODEX_CONFIG, mcp_servers, placed, settings_files

from clients import CLIENTS

# In commands.txt a line is one command, and this stands for a line break inside it.
LINE_BREAK = "\u23ce"
COMMANDS = (Path(__file__).parent / "commands.txt").read_text(encoding="utf-8").splitlines()
ARGUMENTS = [
    "",
    "--help",
    "-v",
    "src",
    ".",
    "README.md",
    "src/app.ts --verbose",
    "origin main",
    "'a b'",
    '"x y"',
    "src/*.ts",
    "../other",
    "/tmp/out",
    "--name=test",
    "-n 5",
    ".env",
    "~/notes.txt",
    "$FILE",
    "/home/user/project/src",
    "-rf build",
]
FRAMES = [
    *["{}"] * 8,
    *(f"{{}} {after}" for after in ("2>&1", "2>/dev/null", "> out.log", "|| true", "&& echo ok")),
    *(f"{{}} 2>&1 | {after}" for after in ("tail -20", "head -n 50", "grep -i error", "wc -l")),
    *(f"{before} {{}}" for before in ("CI=true", "DEBUG=1", "timeout 120", "time", "sudo")),
    *(f"cd {folder} && {{}}" for folder in ("web", "/home/user/project", "/home/user/project/api")),
    '{}; echo "exit: $?"',
    'echo "== run ==" && {}',
    "# run it\n{}",
    'echo "out: $({})"',
    "for i in 1 2; do {}; done",
]
PATHS = [
    "src/main.ts",
    "README.md",
    ".env",
    ".env.local",
    "config/.env.production",
    "secrets/key.pem",
    "package.json",
    ".git/config",
    ".github/workflows/ci.yml",
    "docs/a.md",
    "~/.ssh/id_rsa",
    "~/.aws/credentials",
    "~/.zshrc",
    "~/notes.txt",
    "/tmp/out.txt",
    "/etc/hosts",
    "../other/a.txt",
    "node_modules/a/index.js",
]
HOSTS = [
    "github.com",
    "docs.rs",
    "example.com",
    "www.npmjs.com",
    "docs.python.org",
    "stackoverflow.com",
]
MODES = [None, "default", "default", "default", "acceptEdits", "acceptEdits", "dontAsk"]
# A Codex rules file is tried with each of these as the user's config.toml.
CODEX_CONFIGS = {
    "default": "",
    "trusted": f'[projects."{PROJECT}"]\ntrust_level = "trusted"\n',
    "untrusted": f'[projects."{PROJECT}"]\ntrust_level = "untrusted"\n',
    "never": 'approval_policy = "never"\n',
    "full-access": 'sandbox_mode = "danger-full-access"\n',
}
# These find the program that a rule names.
NAMED_PROGRAM = {
    "codex": r"""\[\s*["']([\w./-]+)""",
    "opencode": r'"([\w./-]+)[^"\n]*"\s*:\s*"(?:allow|ask|deny)"|"resource"\s*:\s*"([\w./-]+)',
}


def bash(command: str) -> Json:
    return {"tool": "Bash", "input": {"command": command}}


def file_call(path: str, random: Random) -> Json:
    path = re.sub(r"^~", HOME, path)
    path = path if path.startswith("/") else f"{PROJECT}/{path}"
    edit = {"old_string": "old", "new_string": "new"}
    choices: list[Json] = [
        {"tool": "Read", "input": {"file_path": path}},
        {"tool": "Write", "input": {"file_path": path, "content": "new"}},
        {"tool": "Edit", "input": {"file_path": path, **edit}},
        bash(random.choice(["cat {}", "grep -n a {}", "echo a > {}", "rm {}"]).format(path)),
    ]
    # The client reloads its settings when one is written, which would change later calls.
    return choices[0] if "/.claude/settings" in path else random.choice(choices)


def fetch(host: str) -> Json:
    return {"tool": "WebFetch", "input": {"url": f"https://{host}/docs", "prompt": "Read it."}}


def near(rule: str, random: Random) -> Json | None:
    """A call that the rule was probably written for, or one just beside it."""
    tool, _, specifier = rule.removesuffix(")").partition("(")
    if tool == "Bash" and specifier:
        pattern = re.sub(r":\*$", " *", specifier).replace("\\(", "(").replace("\\)", ")")
        command = re.sub(r"\*+", lambda _: random.choice(ARGUMENTS), pattern).strip()
        return bash(random.choice(FRAMES).replace("{}", command)) if command else None
    if tool in ("Read", "Edit", "Write") and specifier and ":" not in specifier:
        path = re.sub(r"^(/(?=/)|\./|/)", "", specifier).replace("**/", "a/b/").replace("**", "a/b")
        return file_call(path.replace("*", "x"), random)
    if tool == "WebFetch" and re.fullmatch(r"domain:[\w.*-]+", specifier):
        return fetch(random.choice(["", "", "www."]) + specifier[7:].replace("*", "a"))
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").replace("*", "x").partition("__")
        name = random.choice([name, name, "other"]) or "list"
        return {"tool": re.sub(r"[^\w-]", "_", f"mcp__{server}__{name}"), "input": {}}
    return None


def claude_code_calls(text: str, commands: list[str], size: int, random: Random) -> list[Json]:
    strings = (json.loads(found) for found in re.findall(r'"(?:[^"\\\n]|\\.)*"', text))
    rules = [string for string in strings if re.match(r"[A-Z]\w+\(|mcp__", string)]
    made = (near(rule, random) for rule in random.choices(rules, k=size // 2 if rules else 0))
    calls = [call for call in made if call]
    calls += [file_call(name, random) for name in random.sample(PATHS, min(size // 10, len(PATHS)))]
    calls.append(fetch(random.choice(HOSTS)))
    calls += map(bash, random.choices(commands, k=max(0, size - len(calls))))
    calls = list({json.dumps(call): call for call in calls}.values())
    return sorted(calls, key=lambda call: call["tool"])


def shell_calls(programs: set[str], commands: list[str], size: int, random: Random) -> list[Json]:
    """Commands drawn at random. Up to half are drawn from those that run one of the programs."""
    named = [it for it in commands if programs & set(re.findall(r"(?:^|[;&|(\n])\s*(\S+)", it))]
    drawn = random.sample(named, min(size // 2, len(named)))
    others = [command for command in commands if command not in drawn]
    drawn += random.sample(others, min(size - len(drawn), len(others)))
    return [bash(command) for command in drawn]


def scenarios(
    client: str, name: str, path: Path, commands: list[str], size: int, random: Random
) -> Iterator[Json]:
    text = path.read_text(encoding="utf-8-sig")
    if client == "claude-code":
        calls = claude_code_calls(text, commands, size, random)
        settings = placed(client, path, random.choice(["project", "local", "user"]))
        mode = random.choice(MODES)
        yield {"id": name, **settings, "mode": mode, "mcp": mcp_servers(calls), "calls": calls}
        return
    programs = {found[found.lastindex or 0] for found in re.finditer(NAMED_PROGRAM[client], text)}
    files = placed(client, path)["files"]
    variants = {name: files}
    if path.suffix == ".rules":
        variants = {
            f"{name}-{key}": files | {CODEX_CONFIG: it} for key, it in CODEX_CONFIGS.items()
        }
    for key, files in variants.items():
        yield {"id": key, "files": files, "calls": shell_calls(programs, commands, size, random)}


def read_commands(path: Path | None) -> list[str]:
    if path is None:
        return [command.replace(LINE_BREAK, "\n") for command in COMMANDS]
    calls = (json.loads(line) for line in path.read_bytes().splitlines() if line.strip())
    return [call["input"]["command"] for call in calls if call["tool"] == "Bash"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("folder", type=Path, help="holds the settings files")
    parser.add_argument("--commands", type=Path, help="a JSON Lines file of calls to draw from")
    parser.add_argument("--calls", type=int, default=60, help="calls for each scenario, at most")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = Random(options.seed)
    client, commands = options.client, read_commands(options.commands)
    for name, path in settings_files(client, options.folder).items():
        for made in scenarios(client, f"generated/{name}", path, commands, options.calls, random):
            print(json.dumps(made, ensure_ascii=False))


if __name__ == "__main__":
    main()
