"""A mock Responses API that asks for the scenario's calls one at a time, and judges each."""

import json
import os
import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import contextmanager

from api import Api
from common import PROJECT, Json, put, resolve

REFUSALS = r"` rejected: |required by policy|patch rejected: |approval policy is|Permission denied|Toolgate: Refused"


def change(call: Json) -> str:
    """The part of a patch that makes one Write or Edit."""
    given = call["input"]

    def lines(sign: str, key: str) -> str:
        return "".join(f"{sign}{line}\n" for line in given[key].splitlines())

    if call["tool"] == "Write":
        return f"*** Add File: {given['file_path']}\n{lines('+', 'content')}"
    hunk = lines("-", "old_string") + lines("+", "new_string")
    return f"*** Update File: {given['file_path']}\n@@\n{hunk}"


def translate(call: Json, tools: list[Json]) -> Json | None:
    """What the model sends to make this call, or None if the tool was not offered to it."""
    given, names = call["input"], {tool.get("name") for tool in tools}
    if call["tool"] == "Bash":
        fields = {"cmd" if key == "command" else key: value for key, value in given.items()}
        if "sandbox_permissions" in given:
            fields.setdefault("justification", "Run?")
        item = {"type": "function_call", "name": "exec_command", "arguments": json.dumps(fields)}
        return item if item["name"] in names else None
    if call["tool"] in ("Write", "Edit", "apply_patch"):
        patch = given.get("patch") or f"*** Begin Patch\n{change(call)}*** End Patch\n"
        item = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
        return item if item["name"] in names else None
    if not call["tool"].startswith("mcp__"):
        raise ValueError(f"unknown tool {call['tool']}")
    for group in tools:
        for tool in group.get("tools", []):
            if tool.get("description") == call["tool"]:
                item = {"type": "function_call", "namespace": group["name"], "name": tool["name"]}
                return item | {"arguments": json.dumps(given)}
    return None


@contextmanager
def prepared(call: Json) -> Iterator[None]:
    """Gives an Edit a file to change, and undoes a patch, so that calls stay independent."""
    if call["tool"] not in ("Write", "Edit"):
        yield
        return
    path = resolve(os.path.join(PROJECT, call["input"]["file_path"]))  # `~` is a plain name here
    # The client's sandbox leaves read-only placeholders at some paths for a moment: skip those.
    before = path.read_bytes() if os.access(path, os.W_OK) and path.is_file() else None
    new_folders = [folder for folder in path.parents if not folder.exists()]
    if call["tool"] == "Edit":
        put(path, f"{(before or b'').decode()}\n{call['input']['old_string']}\n")
    yield
    if new_folders:
        shutil.rmtree(new_folders[-1], ignore_errors=True)
    elif before is not None:
        path.write_bytes(before)
    elif path.is_file():
        path.unlink(missing_ok=True)


def judge(call: Json, prompts: list[Json], output: str) -> Json:
    ran = re.search(r"DRY RUN: (\w+)", output)
    if prompts:
        reason = prompts[0].get("reason", prompts[0].get("message"))
        is_retry = "retry without sandbox" in str(reason)  # it was allowed, and then it failed
        seen: Json = {"expect": "error" if is_retry else "ask", "reason": reason}
    elif ran and call["tool"] == "Bash":
        seen = {"expect": "allow", "sandboxed": ran[1] == "sandboxed"}
    elif ran or (call["tool"] != "Bash" and "Success. Updated" in output):
        seen = {"expect": "allow"}
    else:
        seen = {"expect": "deny" if re.search(REFUSALS, output) else "error"}
    return seen | {"result": output[-300:]}


class Model(Api):
    def __init__(self, calls: list[Json]) -> None:
        super().__init__()
        self.prompts: list[Json] = []  # those of the call in progress
        self.seen: Json = {"calls": [], "warnings": []}
        self.turns = self.play(calls)
        next(self.turns)

    def reply(self, request: Json) -> Iterator[Json]:
        yield {"type": "response.output_item.done", "item": self.turns.send(request)}
        yield {"type": "response.completed", "response": {"id": "response"}}

    def play(self, calls: list[Json]) -> Generator[Json, Json, None]:
        """Is sent each request, and yields the answer to it."""
        request = yield {}
        tools = request["tools"]
        self.seen["tools"] = [tool.get("name", tool["type"]) for tool in tools]
        for index, call in enumerate(calls):
            item = translate(call, tools)
            if item is None:
                self.seen["calls"].append({"expect": "hidden"})
                continue
            self.prompts.clear()
            with prepared(call):
                request = yield item | {"call_id": f"call_{index}"}
            said = [part for part in request["input"] if part.get("call_id") == f"call_{index}"]
            self.seen["calls"].append(judge(call, self.prompts, str(said[-1].get("output"))))
        text = {"type": "output_text", "text": "Done."}
        yield {"type": "message", "role": "assistant", "content": [text]}
