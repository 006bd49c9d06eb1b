"""Runs inside the sandbox: one scenario on standard input, one observation on standard output.

An observation has `calls`, each with its `expect`. It has a `refusal` if the client would not
start, and a `session` if the scenario asked for one. Every other key is a detail.
"""

import json
import sys
from pathlib import Path

import claude_code.driver
import codex.driver
import opencode.driver

from clients import CLIENTS, HERE

DRIVERS = {
    "claude-code": claude_code.driver.observe,
    "codex": codex.driver.observe,
    "opencode": opencode.driver.observe,
}


def main() -> None:
    name = sys.argv[1]
    if CLIENTS[name].needs_mock_shell and not Path("/bin/bash").samefile(HERE / "shell.py"):
        sys.exit("the shell is not the mock, so commands would run")
    json.dump(DRIVERS[name](json.load(sys.stdin)), sys.stdout)


if __name__ == "__main__":
    main()
