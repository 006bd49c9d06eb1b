"""A mock Messages API that asks for the scenario's tool calls."""

import json
import shlex
from collections.abc import Iterator

from api import Api
from common import Json

from claude_code.world import World

# The user's prompt. The mock looks for this text to tell the main conversation from a subagent's.
MARK = "run-the-scripted-calls"
# dry-run.sh lets the command with this mark run, so that the shell does change folder.
MOVES_SHELL = "echo recorder-moves-the-shell"
# How many Bash calls the mock asks for in one turn.
BATCH = 20


class Model(Api):
    def __init__(self, world: World) -> None:
        super().__init__()
        self.offered: list[str] | None = None
        self.replies = 0
        self.turns = self.script(world)

    def script(self, world: World) -> Iterator[list[Json]]:
        """One call a turn, or up to `BATCH` Bash calls, which change nothing."""
        offered = self.offered or []
        waiting: list[Json] = []
        folder = world.scenario.get("shell_folder")
        uses_shell = folder or any(call["tool"] == "Bash" for call in world.scenario["calls"])
        if "Bash" in offered and uses_shell:
            # Until one command has run, the client prompts for any line that sets a variable.
            first = f"cd {shlex.quote(folder)} && {MOVES_SHELL}" if folder else "true"
            yield [{"id": "toolu_setup_shell", "name": "Bash", "input": {"command": first}}]
        for index, call in enumerate(world.scenario["calls"]):
            tool, given = call["tool"], call["input"]
            if tool not in offered:
                continue
            if waiting and (tool != "Bash" or len(waiting) == BATCH):
                yield waiting
                waiting = []
            block = {"id": f"toolu_call_{index}", "name": tool, "input": given}
            if tool == "Bash":
                waiting.append(block)
                continue
            world.prepare(call)
            if tool in ("Edit", "NotebookEdit") and "Read" in offered:  # an edit needs a Read first
                path = given.get("file_path") or given.get("notebook_path")
                yield [{"id": f"toolu_setup_{index}", "name": "Read", "input": {"file_path": path}}]
            yield [block]
        yield waiting

    def reply(self, request: Json) -> Iterator[Json]:
        calls: list[Json] = []
        if MARK in json.dumps(request["messages"][:2]):
            if self.offered is None:
                self.offered = [tool["name"] for tool in request.get("tools", [])]
            calls = next(self.turns, [])
        self.replies += 1
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{self.replies}", "type": "message", "role": "assistant"}
        rest = {"model": request["model"], "content": [], "usage": usage}
        yield {"type": "message_start", "message": message | rest}
        blocks: list[tuple[Json, Json]] = [
            (
                {**call, "type": "tool_use", "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
            )
            for call in calls
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
        for index, (start, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}
