#!/usr/bin/python3 -IS
"""A mock MCP server on standard input and output. Its argument is a JSON list of tools."""

import json
import sys


def serve(definitions: str) -> None:
    defaults = {"description": "test", "inputSchema": {"type": "object"}}
    results: dict[str, object] = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "mock", "version": "1"},
        },
        "tools/list": {"tools": [defaults | tool for tool in json.loads(definitions)]},
        "tools/call": {"content": [{"type": "text", "text": "DRY RUN: tool"}]},
    }
    for message in map(json.loads, sys.stdin):
        if "id" not in message:
            continue
        result = results.get(message.get("method"))
        unknown = {"code": -32601, "message": "unknown method"}
        reply = {"result": result} if result else {"error": unknown}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
