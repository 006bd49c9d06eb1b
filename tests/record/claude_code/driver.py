"""Drives Claude Code headless, and plays the person, who refuses every prompt."""

import re
import sys

from common import CLIENT, STDERR, Json, Process

from claude_code.model import MARK, MOVES_SHELL, Model
from claude_code.world import World

# File tools and Agent report some refusals only as an error text.
REFUSALS = r"^<tool_use_error>.*permission settings|denied by permission rule|Toolgate: Refused"
HEADLESS = (
    "-p --input-format stream-json --output-format stream-json --verbose "
    "--permission-prompt-tool stdio --no-session-persistence"
)
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_COMPACT": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "ENABLE_TOOL_SEARCH": "false",
    "MCP_CONNECTION_NONBLOCKING": "0",
    "CLAUDE_CODE_SHELL_PREFIX": "/opt/record/claude_code/dry-run.sh",
}


class Session:
    """What the client says during one conversation, by the id of each tool call."""

    def __init__(self, client: Process) -> None:
        self.client = client
        self.init: Json = {}
        self.asked: dict[str, Json] = {}
        self.denied: dict[str, Json] = {}
        self.results: dict[str, str] = {}
        self.ran: set[str] = set()

    def run(self) -> None:
        after = [{"hookCallbackIds": ["ran"]}]  # these events fire only once a tool has started
        hooks = {"PostToolUse": after, "PostToolUseFailure": after}
        request = {"subtype": "initialize", "hooks": hooks}
        self.client.send(type="control_request", request_id="init", request=request)
        self.client.send(type="user", message={"role": "user", "content": MARK})
        for message in self.client.messages():
            match message:
                case {"type": "control_request", "request_id": key, "request": request}:
                    answer = {"subtype": "success", "request_id": key}
                    response = answer | {"response": self.answer(request)}
                    self.client.send(type="control_response", response=response)
                case {"type": "system", "subtype": "init"}:
                    self.init = message
                case {"type": "system", "subtype": "permission_denied"}:
                    self.denied[message["tool_use_id"]] = message
                case {"type": "user", "message": {"content": list(blocks)}}:
                    for block in blocks:
                        if block.get("type") == "tool_result":
                            self.results[block["tool_use_id"]] = str(block["content"])
                case {"type": "result"}:
                    for denial in message.get("permission_denials", []):
                        self.denied.setdefault(denial["tool_use_id"], {})
                    return

    def answer(self, request: Json) -> Json:
        if request["subtype"] == "hook_callback":
            self.ran.add(request["input"]["tool_use_id"])
        if request["subtype"] == "elicitation":
            return {"action": "decline"}
        if request["subtype"] != "can_use_tool":
            return {}
        self.asked[request["tool_use_id"]] = request
        if "_setup_" in request["tool_use_id"]:
            return {"behavior": "allow", "updatedInput": request["input"]}
        return {"behavior": "deny", "message": "no"}

    def observation(self, key: str, is_offered: bool) -> Json:
        text = self.results.get(key, "")
        if not is_offered:
            outcome = "hidden"
        elif key in self.asked or "Toolgate: Refused by a person" in text:
            outcome = "ask"
        elif key in self.denied or re.search(REFUSALS, text):
            outcome = "deny"
        else:
            outcome = "allow" if key in self.ran else "error"
        said = self.asked.get(key) or self.denied.get(key) or {}
        return {
            "expect": outcome,
            "reason_type": said.get("decision_reason_type"),
            "reason": said.get("decision_reason"),
            "blocked_path": said.get("blocked_path"),
            "suggestions": said.get("permission_suggestions"),
            "result": text[:300],
        }


def observe(scenario: Json) -> Json:
    world = World(scenario)
    world.build()
    model = Model(world)
    places = {"HOME": world.home, "ANTHROPIC_BASE_URL": model.url, "HTTPS_PROXY": model.url}
    command = [CLIENT, *HEADLESS.split(), *world.arguments()]
    session = Session(Process(command, ENVIRONMENT | places, world.cwd))
    session.run()
    session.client.stop()
    # Check that the `cd` took effect. The client can refuse it, and also resets a shell that has
    # left the working directories.
    moved = session.results.get("toolu_setup_shell", "")
    if "shell_folder" in scenario and f"echo {moved}" != MOVES_SHELL:
        sys.exit(f"the shell did not stay in {world.shell_folder}: {moved}")
    offered = model.offered
    if offered is None:  # the client exited before it called the model
        return {"calls": [], "refusal": STDERR.read_text()}
    calls = [
        session.observation(f"toolu_call_{index}", call["tool"] in offered)
        for index, call in enumerate(scenario["calls"])
    ]
    return {
        "calls": calls,
        "tools": offered,
        "mode": session.init.get("permissionMode"),
        "version": session.init.get("claude_code_version"),
        "stderr": STDERR.read_text(),
    }
