"""`mocks.py mcp TOOLS_JSON` is a stdio MCP server. `mocks.py hook KIND` is a PreToolUse hook."""

import json
import sys


def hook(kind: str) -> int:
    if "_setup_" in json.load(sys.stdin)["tool_use_id"]:
        return 0  # the recorder's own Read before an Edit
    if kind.startswith("exit"):
        print("hook exit", file=sys.stderr)
        return int(kind.removeprefix("exit"))
    answer = {
        "hookEventName": "PreToolUse",
        "permissionDecision": kind,
        "permissionDecisionReason": "hook",
    }
    print(json.dumps({"hookSpecificOutput": answer}))
    return 0


def serve(definitions: str) -> int:
    defaults = {"description": "test", "inputSchema": {"type": "object"}}
    results: dict[str, object] = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "mock", "version": "1"},
        },
        "tools/list": {"tools": [defaults | tool for tool in json.loads(definitions)]},
        "tools/call": {"content": [{"type": "text", "text": "ok"}]},
    }
    for message in map(json.loads, sys.stdin):
        if "id" not in message:
            continue
        result = results.get(message.get("method"))
        unknown = {"code": -32601, "message": "unknown method"}
        reply = {"result": result} if result else {"error": unknown}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
    return 0


if __name__ == "__main__":
    role, argument = sys.argv[1:]
    sys.exit(hook(argument) if role == "hook" else serve(argument))
