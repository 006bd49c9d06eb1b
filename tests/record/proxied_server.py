#!/usr/bin/python3 -IS
"""Starts the mock server behind `toolgate proxy`. `scripts/check-proxy` puts this in its place."""

import os
import subprocess
import sys
from pathlib import Path

TOOLGATE, POLICY = "/opt/record/toolgate", Path("/tmp/toolgate.json")


def main(definitions: str) -> None:
    server = ["--server", "shop", "--", "/opt/record/real_server.py", definitions]
    POLICY.write_text(Path("/opt/record/toolgate.json").read_text())
    # Each client's driver describes the tools in its own way.
    imported = [TOOLGATE, "import", str(POLICY), *server]
    subprocess.run(imported, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    os.execv(TOOLGATE, [TOOLGATE, "proxy", str(POLICY), "--agent", "support", *server])


if __name__ == "__main__":
    main(sys.argv[1])
