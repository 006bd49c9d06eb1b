"""The throw-away home and project that a scenario describes."""

import json
import os
from contextlib import suppress
from pathlib import Path

from common import HOME, MCP_SERVER, PROJECT, Json, build_project, put, resolve

CELL = {"id": "c1", "cell_type": "markdown", "metadata": {}, "source": "old"}
NOTEBOOK = json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [CELL]})
HOOK = "/usr/bin/python3 /opt/record/claude_code/hook.py"
FLAGS = {
    "allowedTools": "--allowedTools",
    "disallowedTools": "--disallowedTools",
    "addDir": "--add-dir",
    "tools": "--tools",
}


class World:
    def __init__(self, scenario: Json) -> None:
        self.scenario = scenario
        self.home: str = scenario.get("home", HOME)
        self.cwd: str = scenario.get("cwd", PROJECT)
        self.shell_folder: str = scenario.get("shell_folder") or self.cwd
        self.settings = {
            "managed": Path("/etc/claude-code/managed-settings.json"),
            "cli": Path(self.home, "cli/settings.json"),
            "local": Path(self.cwd, ".claude/settings.local.json"),
            "project": Path(self.cwd, ".claude/settings.json"),
            "user": Path(self.home, ".claude/settings.json"),
        }

    def resolve(self, path: str, start: str = "") -> Path:
        return resolve(path, start or self.cwd, self.home)

    def build(self) -> None:
        scenario = self.scenario
        paths = scenario.get("files", [])
        files = {path: "old\n" for path in paths if not path.endswith("/")}
        build_project(files | scenario.get("texts", {}), self.cwd, self.home)
        folders = [path for path in paths if path.endswith("/")]
        folders += [*scenario.get("flags", {}).get("addDir", []), self.shell_folder]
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
        put(self.resolve("~/.claude.json"), json.dumps(state))
        for name in scenario.get("agents", []):
            self.put_prompt(f"agents/{name}.md", {"name": name})
        for name, front_matter in scenario.get("skills", {}).items():
            self.put_prompt(f"skills/{name}/SKILL.md", front_matter)

    def put_prompt(self, path: str, front_matter: Json) -> None:
        fields = "".join(f"{key}: {value}\n" for key, value in front_matter.items())
        text = f"---\ndescription: test\n{fields}---\nSay done.\n"
        put(self.resolve(f"~/.claude/{path}"), text)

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
            elif call["tool"] in ("Glob", "Grep") and "." not in path.name[1:]:
                os.makedirs(path)
            else:
                put(path, NOTEBOOK if path.name.endswith(".ipynb") else "old\n")

    def arguments(self) -> list[str]:
        """The client's arguments for this scenario. Writes the `--settings` file."""
        scenario = self.scenario
        arguments = ["--permission-mode", scenario["mode"]] if scenario.get("mode") else []
        for key, values in scenario.get("flags", {}).items():
            arguments += [FLAGS[key], *values] if values else []
        cli = {**scenario.get("settings", {}).get("cli", {}), "skipWebFetchPreflight": True}
        if scenario.get("hook"):
            hook = {"type": "command", "command": f"{HOOK} {scenario['hook']}"}
            cli["hooks"] = {"PreToolUse": [{"matcher": "*", "hooks": [hook]}]}
        put(self.settings["cli"], json.dumps(cli))
        servers = {
            name: {"command": MCP_SERVER, "args": [json.dumps(tools)]}
            for name, tools in scenario.get("mcp", {}).items()
        }
        mcp = json.dumps({"mcpServers": servers})
        return [*arguments, "--settings", str(self.settings["cli"]), "--mcp-config", mcp]
