#!/usr/bin/python3 -IS
"""The mock shell. It ignores the command, and says whether the client's sandbox is around it."""

try:
    open("/var/outside-the-project", "w").close()
    print("DRY RUN: unsandboxed")
except OSError:
    print("DRY RUN: sandboxed")
