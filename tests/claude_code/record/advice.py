#!/usr/bin/env python3
"""Makes scenarios from Toolgate's advice on a folder of settings files.

Each call's `expect` is the verdict that Toolgate claims, so the recorder lists every false claim.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from world import Json

FOLDERS = ["--cwd", "/home/user/project", "--home", "/home/user"]
# The recorded client offers no PowerShell, and running a subagent or a skill changes later calls.
TOOLS = ("Bash", "Monitor", "Read", "Edit", "Write", "WebFetch")


def run(toolgate: str, *arguments: str | Path, given: str = "") -> list[Json]:
    command = [toolgate, *arguments, *FOLDERS, "--json"]
    done = subprocess.run(command, input=given, text=True, check=False, capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def examples(toolgate: str, file: Path) -> dict[str, str]:
    """The verdict that is claimed for each example of the findings, the summary and the goals."""
    [lint], [goals] = run(toolgate, "lint", file), run(toolgate, "goal", file)
    claims = [(it["example"], it["verdict"]) for it in lint["findings"] if it["example"]]
    claims += [(it["example"], "allow") for it in lint["runs_without_prompt"]["harms"]]
    claims += [(it["call"], it["verdict"]) for goal in goals["goals"] for it in goal["routes"]]
    return {json.dumps(call): verdict for call, verdict in claims if call["tool"] in TOOLS}


def scenario(name: str, file: Path, claims: dict[str, str]) -> Json:
    calls = [{**json.loads(call), "expect": verdict} for call, verdict in claims.items()]
    calls.sort(key=lambda call: call["tool"])
    text = file.read_text(encoding="utf-8-sig")
    return {"id": name, "settings_text": {"project": text}, "calls": calls}


def scenarios(toolgate: str, file: Path) -> list[Json]:
    """The examples, and then those whose verdict `lint --fix` and `goal --write` should change."""
    before = examples(toolgate, file)
    first = scenario(f"examples/{file.stem}", file, before)
    run(toolgate, "lint", file, "--fix")
    run(toolgate, "goal", file, "--write")
    checked = run(toolgate, "check", file, "--calls", "-", given="\n".join(before))
    after = zip(before, (result["decision"] for result in checked), strict=True)
    changed = {call: verdict for call, verdict in after if verdict != before[call]}
    return [first, scenario(f"effects/{file.stem}", file, changed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the settings files, as *.json")
    parser.add_argument("--toolgate", default="target/release/toolgate", help="the binary")
    options = parser.parse_args()
    for path in sorted(options.folder.glob("*.json")):
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copyfile(path, Path(folder, path.name))
            for made in scenarios(options.toolgate, copy):
                print(json.dumps(made, ensure_ascii=False))


if __name__ == "__main__":
    main()
