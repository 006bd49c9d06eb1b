"""A mock PreToolUse hook. Its argument is a decision, or `exit` followed by an exit status."""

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


if __name__ == "__main__":
    sys.exit(hook(sys.argv[1]))
