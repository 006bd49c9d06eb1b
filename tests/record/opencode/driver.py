"""Drives opencode over the Agent Client Protocol, and plays the person, who refuses each prompt."""

import json
import re
from contextlib import suppress

from common import CLIENT, MCP_SERVER, PROJECT, STDERR, Json, Process, build_project, put, resolve

from opencode.model import Model

# How the result of a tool begins or reads.
UNLISTED = r"Unknown tool "
REFUSED = r"Permission denied: |Blocked by |Portable shell scanner |Cannot use .* Plan directory"
STARTED = r"^(Read|Edit|Edited|Created|Wrote|Transport error) |^old$|DRY RUN: "
OFF = "AUTOUPDATE MODELS_FETCH FREE_MODELS DEFAULT_PLUGINS LSP_DOWNLOAD FILEWATCHER FFF"
ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "npm_config_offline": "true",
    **{f"OPENCODE_DISABLE_{feature}": "1" for feature in OFF.split()},
}


class ClientError(Exception):
    pass


def prepare(call: Json) -> None:
    """Creates the file to be read or edited, so that only permissions can stop the call."""
    if call["tool"] in ("Read", "Edit"):
        path = resolve(call["input"]["file_path"])
        if not path.exists() or call["tool"] == "Edit":
            with suppress(OSError):  # a read-only place, which the tool then reports
                put(path, "old\n")


def own_settings(scenario: Json, url: str) -> Json:
    """Passed in the environment, so the scenario's files stay as written. Holds no permissions."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"main": {"tool_call": True}, "small": {}},
    }
    return {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        "model": "mock/main",
        "small_model": "mock/small",
        "enabled_providers": ["mock"],
        "provider": {"mock": provider},
        "mcp": {
            name: {"type": "local", "command": [MCP_SERVER, json.dumps(tools)]}
            for name, tools in scenario.get("mcp", {}).items()
        },
    }


class Client:
    def __init__(self, scenario: Json, model: Model) -> None:
        self.scenario, self.model = scenario, model
        self.prompts: list[str] = []
        self.result = ""
        settings = {"OPENCODE_CONFIG_CONTENT": json.dumps(own_settings(scenario, model.url))}
        proxies = {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url}
        self.process = Process([CLIENT, "acp", "--print-logs"], ENVIRONMENT | settings | proxies)

    def send(self, **message: object) -> None:
        self.process.send(jsonrpc="2.0", **message)

    def request(self, method: str, **params: object) -> Json:
        self.send(id=method, method=method, params=params)
        for message in self.process.messages():
            match message:
                case {"method": "session/request_permission", "id": key, "params": prompt}:
                    self.prompts.append(prompt["toolCall"]["title"])
                    no = next(o for o in prompt["options"] if o["kind"] == "reject_once")
                    outcome = {"outcome": "selected", "optionId": no["optionId"]}
                    self.send(id=key, result={"outcome": outcome})
                case {"params": {"update": {"status": "completed" | "failed"} as update}}:
                    parts = [part.get("content", {}) for part in update.get("content", [])]
                    self.result = "".join(part.get("text", "") for part in parts)
                case {"method": _, "id": key}:
                    self.send(id=key, result={})
                case {"error": error}:
                    raise ClientError(json.dumps(error))
                case {"result": dict(result)}:
                    return result
        raise ClientError(STDERR.read_text()[-1000:])

    def new_session(self) -> str:
        return str(self.request("session/new", cwd=PROJECT, mcpServers=[])["sessionId"])

    def observe(self, call: Json) -> Json:
        """Makes the call in a conversation of its own, so that calls are independent."""
        prepare(call)
        self.prompts, self.result, self.model.call = [], "", call
        session = self.new_session()
        if "agent" in self.scenario:
            self.request("session/set_mode", sessionId=session, modeId=self.scenario["agent"])
        self.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "go"}])
        return {"expect": self.outcome(), "prompts": self.prompts, "result": self.result[:300]}

    def outcome(self) -> str:
        if self.model.call is not None:  # the model was never consulted
            return "error"
        if self.model.name not in self.model.offered or re.match(UNLISTED, self.result):
            return "hidden"
        if self.prompts:
            return "ask"
        if re.match(REFUSED, self.result):
            return "deny"
        return "allow" if re.search(STARTED, self.result) else "error"


def observe(scenario: Json) -> Json:
    build_project(scenario.get("files", {}))
    model = Model(scenario.get("mcp", {}))
    client = Client(scenario, model)
    seen: Json = {"calls": []}
    try:
        hello = client.request("initialize", protocolVersion=1, clientCapabilities={})
        seen["version"] = hello["agentInfo"]["version"]
        client.new_session()
    except ClientError as error:
        seen["refusal"] = str(error)
    else:
        seen["calls"] = [client.observe(call) for call in scenario["calls"]]
    seen["tools"] = model.offered
    seen["warnings"] = re.findall(r"level=(?:WARN|ERROR) .*?(message=.*)", STDERR.read_text())
    client.process.stop()
    return seen
