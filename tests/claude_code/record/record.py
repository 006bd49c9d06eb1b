#!/usr/bin/env python3
"""Asks the real Claude Code client what it decides: scenarios in, observed outcomes out."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from world import Json

HERE = Path(__file__).resolve().parent
ISOLATION = (
    "--unshare-user --unshare-net --unshare-pid --unshare-ipc --unshare-uts --die-with-parent "
    "--new-session --clearenv --uid 1000 --gid 1000 --ro-bind /usr /usr --tmpfs /usr/local "
    "--proc /proc --dev /dev --tmpfs /home --tmpfs /tmp --tmpfs /etc --tmpfs /srv --tmpfs /var"
)


def install(version: str, cache: Path) -> Path:
    prefix = cache / version
    pattern = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    if version == "latest" or not any(prefix.glob(pattern)):
        package = f"@anthropic-ai/claude-code@{version}"
        command = ["npm", "install", "--ignore-scripts", "--prefix", str(prefix), package]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return min(prefix.glob(pattern), key=lambda path: len(str(path)))


def observe(scenario: Json, client: Path, batch: int) -> Json:
    command = ["bwrap", *ISOLATION.split()]
    command += ["--ro-bind", str(client), "/opt/client", "--ro-bind", str(HERE), "/opt/record"]
    for folder in ("/bin", "/lib", "/lib64"):
        linked = os.path.islink(folder)
        command += ["--symlink", os.readlink(folder)] if linked else ["--ro-bind-try", folder]
        command.append(folder)
    command += ["--remount-ro", "/", "--chdir", "/"]
    command += ["/usr/bin/python3", "/opt/record/sandbox.py", str(batch)]
    try:
        done = subprocess.run(
            command,
            input=json.dumps(scenario),
            text=True,
            check=False,
            capture_output=True,
            timeout=120 + 2 * len(scenario["calls"]),
        )
        if done.returncode == 0:
            seen: Json = json.loads(done.stdout)
            return seen
        problem = done.stderr
    except subprocess.TimeoutExpired:
        problem = "timed out"
    print(f"{scenario['id']}: {problem}", file=sys.stderr)
    return {"calls": [{"outcome": "error", "result": problem} for _ in scenario["calls"]]}


def fill_in(scenario: Json, seen: Json, with_details: bool) -> list[str]:
    """Sets each `expect` to what was seen. Returns what changed or failed."""
    changes = []
    refused = seen.get("tools", []) is None  # the client exited before it called the model
    if refused != scenario.pop("refuses_to_start", False):
        changes.append(f"{scenario['id']}: refuses_to_start -> {refused}: {seen.get('stderr')}")
    if refused:
        scenario.update(refuses_to_start=True, calls=[])
    for index, (call, got) in enumerate(zip(scenario["calls"], seen.pop("calls"), strict=True)):
        outcome, before = got.pop("outcome"), call.get("expect")
        if outcome == "error" or before not in (None, outcome):
            call.pop("why", None)
            shown = json.dumps(call["input"])[:200]
            changes.append(f"{scenario['id']}[{index}]: {before} -> {outcome}: {shown}")
        call["expect"] = outcome
        if with_details:
            call["details"] = got
    if with_details:
        scenario["details"] = seen
    return changes


def record(text: str, client: Path, options: argparse.Namespace) -> tuple[str, int]:
    """The same JSON Lines with the outcomes filled in, and how many changed or failed."""

    def one(line: str) -> tuple[str, int]:
        scenario = json.loads(line)
        if not scenario["id"].startswith(options.only):
            return (line + "\n" if options.write else ""), 0
        changes = fill_in(scenario, observe(scenario, client, options.batch), options.details)
        sys.stderr.writelines(change + "\n" for change in changes)
        return json.dumps(scenario, ensure_ascii=False, separators=(",", ":")) + "\n", len(changes)

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(one, filter(str.strip, text.split("\n"))))
    return "".join(line for line, _ in results), sum(count for _, count in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", help="JSON Lines files of scenarios; - is standard input")
    add("--write", action="store_true", help="rewrite the files instead of printing them")
    add("--version", default="2.1.358", help="the client's version, or latest")
    add("--cache", type=Path, default=Path(tempfile.gettempdir(), "claude-code-recorder"))
    add("--only", default="", help="only scenarios whose id starts with this")
    add("--jobs", type=int, default=1, help="clients to run at once")
    add("--batch", type=int, default=20, help="Bash calls to ask for in one turn")
    add("--details", action="store_true", help="add the client's reasons, tools and warnings")
    options = parser.parse_args()
    if not shutil.which("bwrap"):
        parser.error("bwrap is missing: install bubblewrap")
    client = install(options.version, options.cache)
    changed = 0
    for name in options.files:
        text = sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8")
        text, count = record(text, client, options)
        changed += count
        if options.write and name != "-":
            Path(name).write_text(text, encoding="utf-8")
        else:
            sys.stdout.write(text)
    print(f"{changed} changed or failed", file=sys.stderr)
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
