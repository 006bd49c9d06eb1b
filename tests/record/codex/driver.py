"""Drives `codex app-server`, and plays the person, who refuses every prompt."""

import json
import sys
from pathlib import Path

from common import CLIENT, STDERR, Json, Process, build_project, put, resolve

from codex.model import Model

CATALOG = Path("/var/models.json")
FEATURES_OFF = (
    "apps plugins remote_plugin daemon_auto_start daemon_updates shell_snapshot "
    "enable_request_compression"
)
MODEL = {
    "slug": "mock",
    "display_name": "mock",
    "base_instructions": "Test.",
    "supported_reasoning_levels": [],
    "shell_type": "unified_exec",
    "apply_patch_tool_type": "freeform",
    "visibility": "list",
    "supported_in_api": True,
    "priority": 1,
    "support_verbosity": False,
    "truncation_policy": {"mode": "bytes", "limit": 10000},
    "experimental_supported_tools": [],
}


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml(key)}={toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def arguments(scenario: Json, url: str) -> list[str]:
    """The recorder's own settings, as flags, so that the scenario's files stay as written."""
    servers = {}
    for server, tools in scenario.get("mcp", {}).items():
        listed = [  # the client renames tools, so the description says which one is which
            tool | {"description": f"mcp__{server}__{tool['name']}"} for tool in tools
        ]
        servers[server] = {"command": "mcp-server", "args": [json.dumps(listed)], "required": True}
    settings = {
        "model": "mock",
        "model_catalog_json": str(CATALOG),
        "model_provider": "mock",
        "model_providers.mock": {"name": "mock", "base_url": f"{url}/v1"},
        "mcp_servers": servers,
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        "otel.metrics_exporter": "none",
        "skills.bundled.enabled": False,
        "features": dict.fromkeys(FEATURES_OFF.split(), False),
    }
    return [word for key, value in settings.items() for word in ("-c", f"{key}={toml(value)}")]


def drive(client: Process, model: Model, keeps_session: bool) -> None:
    """Starts one turn and refuses every prompt."""
    seen, send = model.seen, client.send
    able = {"experimentalApi": True, "requiredHumanApproval": True}
    hello = {"clientInfo": {"name": "recorder", "version": "1"}, "capabilities": able}
    send(id="hello", method="initialize", params=hello)
    for message in client.messages():
        match message:
            case {"id": "hello", "result": _}:
                send(method="initialized")
                # No `cwd`: the client uses its own, and leaves the project's trust as it is.
                send(id="thread", method="thread/start", params={"ephemeral": not keeps_session})
            case {"id": "thread", "result": result}:
                seen |= {key: result[key] for key in ("approvalPolicy", "sandbox")}
                text = {"type": "text", "text": "Go."}
                turn = {"threadId": result["thread"]["id"], "input": [text]}
                send(id="turn", method="turn/start", params=turn)
            case {"id": "thread", "error": error}:
                seen["refusal"] = error["message"]
                return
            case {"id": key, "method": method, "params": params}:
                model.prompts.append(params)
                field = "action" if "elicitation" in method else "decision"
                send(id=key, result={field: "decline"})
            case {"method": "configWarning" | "warning", "params": params}:
                seen["warnings"].append(params)
            case {"method": "turn/completed", "params": {"turn": {"status": "completed"}}}:
                return
            case {"method": "turn/completed"} | {"error": _}:
                sys.exit(f"the turn failed: {message}")
    if "sandbox" in seen or "Error" not in STDERR.read_text():
        sys.exit(f"the client stopped: {STDERR.read_text()}")
    seen["refusal"] = STDERR.read_text()


def read_session(client: Process) -> list[Json]:
    """The records of the session file. The client completes it when its input ends."""
    client.child.communicate()
    [path] = resolve("~/.codex/sessions").rglob("rollout-*.jsonl")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def observe(scenario: Json) -> Json:
    # Without this mark, the client's first start drops some broad rules in default.rules.
    build_project({"~/.codex/.sandbox_migration": "v1\n"} | scenario.get("files", {}))
    put(CATALOG, json.dumps({"models": [MODEL]}))
    model = Model(scenario["calls"])
    command = [f"{CLIENT}/bin/codex", *arguments(scenario, model.url), "app-server"]
    client = Process(command, {"PATH": "/usr/local/bin:/usr/bin:/bin"})
    keeps_session = bool(scenario.get("session"))
    drive(client, model, keeps_session)
    if keeps_session and "refusal" not in model.seen:
        model.seen["session"] = read_session(client)
    client.stop()
    return model.seen
