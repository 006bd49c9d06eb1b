"""The driver for opencode."""
