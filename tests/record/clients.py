"""The clients that can be recorded, and how each one is installed and isolated."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from common import CLIENT, MCP_SERVER

HERE = Path(__file__).resolve().parent
ISOLATION = (
    "--unshare-user --unshare-net --unshare-pid --unshare-ipc --unshare-uts --die-with-parent "
    "--new-session --clearenv --uid 1000 --gid 1000 --ro-bind /usr /usr --tmpfs /usr/local "
    "--proc /proc --dev /dev --tmpfs /home --tmpfs /tmp --tmpfs /etc --tmpfs /srv --tmpfs /var"
)
SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish")


@dataclass(frozen=True)
class Client:
    name: str
    version: str
    package: str
    # A glob under node_modules. It finds the program, or the folder of programs, that is mounted.
    program: str
    # Claude Code has a setting that stops commands from running. The others get a mock shell.
    needs_mock_shell: bool = True

    def install(self, version: str, cache: Path) -> Path:
        prefix = cache.resolve() / version
        pattern = f"node_modules/{self.program}"
        if version == "latest" or not any(prefix.glob(pattern)):
            command = ["npm", "install", "--ignore-scripts", "--prefix", str(prefix)]
            subprocess.run([*command, f"{self.package}@{version}"], check=True, stdout=sys.stderr)
        return min(prefix.glob(pattern), key=lambda path: len(str(path)))

    def sandbox(self, program: Path) -> list[str]:
        """The command that observes one scenario, with no network and a throw-away home."""
        command = ["bwrap", *ISOLATION.split()]
        for folder in ("/bin", "/lib", "/lib64"):
            linked = os.path.islink(folder)
            command += ["--symlink", os.readlink(folder)] if linked else ["--ro-bind-try", folder]
            command.append(folder)
        mounts = {CLIENT: program, "/opt/record": HERE, MCP_SERVER: HERE / "mcp_server.py"}
        if self.needs_mock_shell:
            shells = (Path(folder, name) for folder in ("/bin", "/usr/bin") for name in SHELLS)
            mounts |= {str(it.resolve()): HERE / "shell.py" for it in shells if it.exists()}
        for place, source in mounts.items():
            command += ["--ro-bind", str(source), place]
        command += ["--remount-ro", "/", "--chdir", "/"]
        return [*command, "/usr/bin/python3", "/opt/record/sandbox.py", self.name]


CLIENTS = {
    client.name: client
    for client in (
        Client(
            "claude-code",
            "2.1.358",
            "@anthropic-ai/claude-code",
            "@anthropic-ai/claude-code-linux-*/claude",
            needs_mock_shell=False,
        ),
        Client("codex", "0.177.4", "@openai/codex", "@openai/codex-linux-*/vendor/*-linux-*"),
        Client("opencode", "2.2.5", "@opencode/cli", "@opencode/cli-linux-*/bin/opencode"),
    )
}
