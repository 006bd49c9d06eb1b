"""A mock chat-completions API that asks for one call. It also answers every fetch."""

import json
import re

from api import Api
from common import Json

FIELDS = {"file_path": "path", "old_string": "oldString", "new_string": "newString"}


def translate(call: Json, servers: Json, offered: list[str]) -> tuple[str, Json]:
    """The client's own tool name and arguments for a call."""
    tool, given = call["tool"], call["input"]
    for server in sorted(servers, key=len, reverse=True):
        if tool.startswith(prefix := f"mcp__{safe(server)}__"):
            space, name = safe(server), tool.removeprefix(prefix)
            if f"{space}_{name}" in offered or "execute" not in offered:
                return f"{space}_{name}", given
            code = f'return await tools["{space}"]["{name}"]({json.dumps(given)})'
            return "execute", {"code": code}  # the client reaches MCP tools through a script
    if tool == "Bash":
        return "shell", given
    if tool not in ("Read", "Write", "Edit", "WebFetch"):
        raise ValueError(f"unknown tool {tool}")
    return tool.lower(), {FIELDS.get(key, key): value for key, value in given.items()}


def safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


class Model(Api):
    page = (200, "DRY RUN: fetch")
    tunnel = (418, "DRY RUN: fetch")

    def __init__(self, servers: Json) -> None:
        super().__init__()
        self.servers = servers
        self.call: Json | None = None
        self.offered: list[str] = []
        self.name = ""

    def message(self, request: Json) -> Json:
        if self.call is None or request["model"] != "main":
            return {"content": "done"}
        self.offered = [tool["function"]["name"] for tool in request.get("tools", [])]
        self.name, arguments = translate(self.call, self.servers, self.offered)
        self.call = None
        if self.name not in self.offered:
            return {"content": "done"}
        function = {"name": self.name, "arguments": json.dumps(arguments)}
        tool_call = {"index": 0, "id": "call", "type": "function", "function": function}
        return {"tool_calls": [tool_call]}

    def reply(self, request: Json) -> list[Json | str]:
        delta = self.message(request)
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        first = {"index": 0, "delta": {"role": "assistant"} | delta}
        last = {"index": 0, "delta": {}, "finish_reason": reason}
        return [{"id": "x", "choices": [first]}, {"id": "x", "choices": [last]}, "[DONE]"]
