"""A mock Messages API that asks for the scenario's tool calls."""

import json
import shlex
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from world import Json, World

# The user's prompt. The mock looks for this text to tell the main conversation from a subagent's.
MARK = "run-the-scripted-calls"
# dry-run.sh lets the command with this mark run, so that the shell does change folder.
MOVES_SHELL = "echo recorder-moves-the-shell"


class Model(ThreadingHTTPServer):
    def __init__(self, world: World, batch: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.offered: list[str] | None = None
        self.replies = 0
        self.turns = self.script(world, batch)

    def script(self, world: World, batch: int) -> Iterator[list[Json]]:
        """One call a turn, or up to `batch` Bash calls, which change nothing."""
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
            if waiting and (tool != "Bash" or len(waiting) == batch):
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


class Handler(BaseHTTPRequestHandler):
    server: Model

    def log_message(self, *_: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        """This server is also the client's proxy, and forwards nothing."""
        self.send_error(502)

    do_GET = do_HEAD = do_CONNECT

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not request.get("stream"):
            return self.send_error(404)
        events = self.server.reply(request)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(stream.encode())
