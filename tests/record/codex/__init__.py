"""The driver for Codex CLI."""
