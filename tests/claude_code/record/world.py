"""The throw-away home and project that a scenario describes."""

import json
import os
import re
from contextlib import suppress
from typing import Any

Json = dict[str, Any]

CELL = {"id": "c1", "cell_type": "markdown", "metadata": {}, "source": "old"}
NOTEBOOK = json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [CELL]})
MOCKS = ["/usr/bin/python3", "/opt/record/mocks.py"]
FLAGS = {
    "allowedTools": "--allowedTools",
    "disallowedTools": "--disallowedTools",
    "addDir": "--add-dir",
    "tools": "--tools",
}


def put(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)


class World:
    def __init__(self, scenario: Json) -> None:
        self.scenario = scenario
        self.home: str = scenario.get("home", "/home/user")
        self.cwd: str = scenario.get("cwd", "/home/user/project")
        self.shell_folder: str = scenario.get("shell_folder") or self.cwd
        self.settings = {
            "managed": "/etc/claude-code/managed-settings.json",
            "cli": f"{self.home}/cli/settings.json",
            "local": f"{self.cwd}/.claude/settings.local.json",
            "project": f"{self.cwd}/.claude/settings.json",
            "user": f"{self.home}/.claude/settings.json",
        }

    def resolve(self, path: str, start: str = "") -> str:
        path = re.sub(r"^~(?=/|$)", self.home, path)
        return os.path.normpath(os.path.join(start or self.cwd, path))

    def build(self) -> None:
        scenario = self.scenario
        put("/etc/passwd", f"user:x:1000:1000::{self.home}:/bin/bash\n")
        put(f"{self.cwd}/.git/HEAD", "ref: refs/heads/main\n")
        folders = [".git/objects", ".git/refs", *scenario.get("flags", {}).get("addDir", [])]
        folders.append(self.shell_folder)
        for path in scenario.get("files", []):
            if path.endswith("/"):
                folders.append(path)
            else:
                put(self.resolve(path), "old\n")
        for path, text in scenario.get("texts", {}).items():
            put(self.resolve(path), text)
        for layer, value in scenario.get("settings", {}).items():
            put(self.settings[layer], json.dumps(value))
            folders += value.get("permissions", {}).get("additionalDirectories", [])
        for layer, text in scenario.get("settings_text", {}).items():
            put(self.settings[layer], text)
        for folder in folders:
            with suppress(OSError):  # outside the writable part of the sandbox
                os.makedirs(self.resolve(folder), exist_ok=True)
        trust = {self.cwd: {"hasTrustDialogAccepted": scenario.get("trusted", True)}}
        state = {"hasCompletedOnboarding": True, "projects": trust}
        put(f"{self.home}/.claude.json", json.dumps(state))
        for name in scenario.get("agents", []):
            self.put_prompt(f"agents/{name}.md", {"name": name})
        for name, front_matter in scenario.get("skills", {}).items():
            self.put_prompt(f"skills/{name}/SKILL.md", front_matter)

    def put_prompt(self, path: str, front_matter: Json) -> None:
        fields = "".join(f"{key}: {value}\n" for key, value in front_matter.items())
        put(f"{self.home}/.claude/{path}", f"---\ndescription: test\n{fields}---\nSay done.\n")

    def prepare(self, call: Json) -> None:
        """Makes the call's input valid, so that only permissions can stop it."""
        given = call["input"]
        path = given.get("file_path") or given.get("notebook_path") or given.get("path")
        if call["tool"].startswith("mcp__") or not isinstance(path, str):
            return
        path = self.resolve(path, self.shell_folder)
        if path in self.settings.values() or os.path.isdir(path):
            return
        with suppress(OSError):  # nothing to do, or a read-only place, which the tool reports
            if call["tool"] == "Write":
                os.remove(path)
            elif call["tool"] in ("Glob", "Grep") and "." not in os.path.basename(path)[1:]:
                os.makedirs(path)
            else:
                put(path, NOTEBOOK if path.endswith(".ipynb") else "old\n")

    def arguments(self) -> list[str]:
        """The client's arguments for this scenario. Writes the `--settings` file."""
        scenario = self.scenario
        arguments = ["--permission-mode", scenario["mode"]] if scenario.get("mode") else []
        for key, values in scenario.get("flags", {}).items():
            arguments += [FLAGS[key], *values] if values else []
        cli = {**scenario.get("settings", {}).get("cli", {}), "skipWebFetchPreflight": True}
        if scenario.get("hook"):
            hook = {"type": "command", "command": " ".join([*MOCKS, "hook", scenario["hook"]])}
            cli["hooks"] = {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}
        put(self.settings["cli"], json.dumps(cli))
        servers = {
            name: {"command": MOCKS[0], "args": [MOCKS[1], "mcp", json.dumps(tools)]}
            for name, tools in scenario.get("mcp", {}).items()
        }
        mcp = json.dumps({"mcpServers": servers})
        return [*arguments, "--settings", self.settings["cli"], "--mcp-config", mcp]
