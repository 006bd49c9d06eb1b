#!/bin/bash
# CLAUDE_CODE_SHELL_PREFIX: the client hands over each shell command after it has decided
# to run it. Start the recorder's own mocks, the hook under test and the `cd` to a scenario's
# shell folder; drop everything else, so no case has side effects.
case "$1" in
"/usr/local/bin/mcp-server "* | "/usr/bin/python3 /opt/record/claude_code/hook.py "* | \
  "toolgate hook "* | *recorder-moves-the-shell*) exec /bin/bash -c "$1" ;;
esac
echo "dry run"
