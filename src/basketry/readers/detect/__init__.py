"""The working-out of how a source is laid out, from its start. docs/input.md states the rules."""
