#!/usr/bin/env python3
"""Asks a real client what it decides: scenarios in, observed outcomes out."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Json

from clients import CLIENTS

OUTCOME = ("expect", "sandboxed")


def observe(scenario: Json, command: list[str]) -> Json:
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
    return {"calls": [{"expect": "error", "result": problem} for _ in scenario["calls"]]}


def verdict(call: Json) -> str:
    where = {True: " sandboxed", False: " unsandboxed", None: ""}[call.get("sandboxed")]
    return f"{call.get('claim', call.get('expect'))}{where}"


def agrees(call: Json, got: Json) -> bool:
    """Whether the outcome is the one that was recorded before, or the one that Toolgate claims."""
    if "claim" in call:  # a tool that is hidden from the model counts as refused
        return got["expect"] == call["claim"] or (call["claim"], got["expect"]) == (
            "deny",
            "hidden",
        )
    return all(call[key] == got.get(key) for key in OUTCOME if key in call)


def fill_in(scenario: Json, seen: Json, with_details: bool) -> list[str]:
    """Sets each `expect` and `sandboxed` to what was seen. Returns what changed or failed."""
    changes = []
    refused = "refusal" in seen
    if refused != scenario.pop("refuses_to_start", False):
        changes.append(f"{scenario['id']}: refuses_to_start -> {refused}: {seen.get('refusal')}")
    if refused:
        scenario.update(refuses_to_start=True, calls=[])
    for index, (call, got) in enumerate(zip(scenario["calls"], seen.pop("calls"), strict=True)):
        if got["expect"] == "error" or not agrees(call, got):
            call.pop("why", None)
            shown = json.dumps(call["input"])[:200]
            changes.append(f"{scenario['id']}[{index}]: {verdict(call)} -> {verdict(got)}: {shown}")
        call.pop("sandboxed", None)
        call.update({key: got.pop(key) for key in OUTCOME if key in got})
        if with_details:
            call["details"] = got
    if "session" in seen:
        scenario["session"] = seen.pop("session")
    if with_details:
        scenario["details"] = seen
    return changes


def record(text: str, command: list[str], options: argparse.Namespace) -> tuple[str, int]:
    """The same JSON Lines with the outcomes filled in, and how many changed or failed."""

    def one(line: str) -> tuple[str, int]:
        scenario = json.loads(line)
        if not scenario["id"].startswith(options.only):
            return (line + "\n" if options.write else ""), 0
        changes = fill_in(scenario, observe(scenario, command), options.details)
        sys.stderr.writelines(change + "\n" for change in changes)
        return json.dumps(scenario, ensure_ascii=False, separators=(",", ":")) + "\n", len(changes)

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(one, filter(str.strip, text.split("\n"))))
    return "".join(line for line, _ in results), sum(count for _, count in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("client", choices=CLIENTS)
    add("files", nargs="+", help="JSON Lines files of scenarios; - is standard input")
    add("--write", action="store_true", help="rewrite the files instead of printing them")
    add("--version", help="the client's version, or latest; the default is the one modelled")
    add("--cache", type=Path, help="the folder in which the client is installed")
    add("--only", default="", help="only scenarios whose id starts with this")
    add("--jobs", type=int, default=1, help="clients to run at once")
    add("--details", action="store_true", help="add the client's reasons, tools and warnings")
    options = parser.parse_args()
    if not shutil.which("bwrap"):
        parser.error("bwrap is missing: install bubblewrap")
    client = CLIENTS[options.client]
    cache = options.cache or Path(tempfile.gettempdir(), f"{client.name}-recorder")
    command = client.sandbox(client.install(options.version or client.version, cache))
    changed = 0
    for name in options.files:
        text = sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8")
        text, count = record(text, command, options)
        changed += count
        if options.write and name != "-":
            Path(name).write_text(text, encoding="utf-8")
        else:
            sys.stdout.write(text)
    print(f"{changed} changed or failed", file=sys.stderr)
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
