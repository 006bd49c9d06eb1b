#!/usr/bin/env python3
"""Makes scenarios from Toolgate's advice on a folder of settings files.

Each call's `claim` is the verdict that Toolgate claims, so the recorder lists every false claim.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from common import HOME, PROJECT, Json
from settings import mcp_servers, placed, settings_files, usual_name

from clients import CLIENTS

FOLDERS = ["--cwd", PROJECT, "--home", HOME]
TOOLS = {
    # The recorded client offers no PowerShell, and a subagent or a skill changes later calls.
    "claude-code": ("Bash", "Monitor", "Read", "Edit", "Write", "WebFetch"),
    "codex": ("Bash", "Edit", "Write", "mcp"),
    "opencode": ("Bash", "Read", "Edit", "Write", "WebFetch", "mcp"),
}


def run(toolgate: str, *arguments: str | Path, given: str = "") -> list[Json]:
    command = [toolgate, *arguments, *FOLDERS, "--json"]
    done = subprocess.run(command, input=given, text=True, check=False, capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def examples(client: str, toolgate: str, file: Path) -> dict[str, str]:
    """The verdict that is claimed for each example of the findings, the summary and the goals."""
    [lint], [goals] = run(toolgate, "lint", file), run(toolgate, "goal", file)
    claims = [(it["example"], it["verdict"]) for it in lint["findings"] if it["example"]]
    claims += [(it["example"], "allow") for it in lint["runs_without_prompt"]["harms"]]
    claims += [(it["call"], it["verdict"]) for goal in goals["goals"] for it in goal["routes"]]
    return {
        json.dumps({key: value for key, value in call.items() if key != "client"}): verdict
        for call, verdict in claims
        if call["tool"].partition("__")[0] in TOOLS[client]
    }


def scenario(client: str, name: str, file: Path, claims: dict[str, str]) -> Json:
    calls = [{**json.loads(call), "claim": verdict} for call, verdict in claims.items()]
    calls.sort(key=lambda call: call["tool"])
    return {"id": name, **placed(client, file), "mcp": mcp_servers(calls), "calls": calls}


def scenarios(client: str, toolgate: str, name: str, file: Path) -> list[Json]:
    """The examples, and then those whose verdict `lint --fix` and `goal --write` should change."""
    before = examples(client, toolgate, file)
    first = scenario(client, f"examples/{name}", file, before)
    run(toolgate, "lint", file, "--fix")
    run(toolgate, "goal", file, "--write")
    checked = run(toolgate, "check", file, "--calls", "-", given="\n".join(before))
    after = zip(before, (result["decision"] for result in checked), strict=True)
    changed = {call: verdict for call, verdict in after if verdict != before[call]}
    return [first, scenario(client, f"effects/{name}", file, changed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("folder", type=Path, help="holds the settings files")
    parser.add_argument("--toolgate", default="target/release/toolgate", help="the binary")
    options = parser.parse_args()
    for name, path in settings_files(options.client, options.folder).items():
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copyfile(path, Path(folder, usual_name(options.client, path)))
            for made in scenarios(options.client, options.toolgate, name, copy):
                print(json.dumps(made, ensure_ascii=False))


if __name__ == "__main__":
    main()
