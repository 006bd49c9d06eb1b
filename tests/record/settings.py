"""Turns a lone settings file into the part of a scenario that describes the settings."""

from pathlib import Path

from common import Json

CODEX_CONFIG = "~/.codex/config.toml"
SUFFIXES = {
    "claude-code": (".json",),
    "codex": (".rules", ".toml"),
    "opencode": (".json", ".jsonc"),
}


def settings_files(client: str, folder: Path) -> dict[str, Path]:
    """The client's files in a folder, each under a name that no other one has."""
    paths = [path for path in sorted(folder.iterdir()) if path.suffix in SUFFIXES[client]]
    stems = [path.stem for path in paths]
    return {path.stem if stems.count(path.stem) == 1 else path.name: path for path in paths}


def usual_name(client: str, path: Path) -> str:
    """A name for the file from which both the client and Toolgate can tell what it is."""
    if client == "opencode":
        return "opencode.json"
    return "config.toml" if path.suffix == ".toml" else path.name


def placed(client: str, path: Path, layer: str = "project") -> Json:
    """The scenario's keys that put the file in place. Only Claude Code's layer can be chosen."""
    if client == "claude-code":
        return {"settings_text": {layer: path.read_text(encoding="utf-8-sig")}}
    place = usual_name(client, path)
    if client == "codex":
        place = CODEX_CONFIG if path.suffix == ".toml" else f"~/.codex/rules/{place}"
    return {"files": {place: path.read_bytes().decode()}}


def mcp_servers(calls: list[Json]) -> dict[str, list[Json]]:
    """The servers and tools that must exist for these calls to be made."""
    servers: dict[str, list[Json]] = {}
    for tool in dict.fromkeys(call["tool"] for call in calls):
        if tool.startswith("mcp__"):
            server, _, name = tool.removeprefix("mcp__").partition("__")
            servers.setdefault(server, []).append({"name": name})
    return servers
