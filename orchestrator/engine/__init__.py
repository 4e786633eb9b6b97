"""Decides what to do to a stack, does it, and records it. See docs/architecture.md."""
