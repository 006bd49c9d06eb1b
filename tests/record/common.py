"""What every driver needs: the throw-away home and project, and the client's process."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# These are paths inside the sandbox.
HOME, PROJECT = "/home/user", "/home/user/project"
CLIENT = "/opt/client"
MCP_SERVER = "/usr/local/bin/mcp-server"
STDERR = Path("/var/stderr")

ENVIRONMENT = {
    "HOME": HOME,
    "USER": "user",
    "SHELL": "/bin/bash",
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "NO_PROXY": "127.0.0.1",
}


def resolve(path: str, start: str = PROJECT, home: str = HOME) -> Path:
    return Path(os.path.normpath(os.path.join(start, re.sub(r"^~(?=/|$)", home, path))))


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def build_project(files: dict[str, str], project: str = PROJECT, home: str = HOME) -> None:
    """Creates the user and a git repository, and then writes each file's exact text."""
    put(Path("/etc/passwd"), f"user:x:1000:1000::{home}:/bin/bash\n")
    put(Path(project, ".git/HEAD"), "ref: refs/heads/main\n")
    for folder in (".git/objects", ".git/refs"):
        Path(project, folder).mkdir()
    for path, text in files.items():
        put(resolve(path, project, home), text)


class Process:
    """A running client, which reads and writes one JSON message a line."""

    def __init__(self, command: list[str], environment: dict[str, str], cwd: str = PROJECT) -> None:
        with STDERR.open("w") as stderr:
            self.child = subprocess.Popen(
                command,
                cwd=cwd,
                env=ENVIRONMENT | environment,
                encoding="utf-8",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )

    def send(self, **message: object) -> None:
        with suppress(BrokenPipeError):  # the client has exited, and has said why
            print(json.dumps(message), file=self.child.stdin, flush=True)

    def messages(self) -> Iterator[Json]:
        return (json.loads(line) for line in self.child.stdout or [] if line.startswith("{"))

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()
