"""The production engine, store and sandbox under faults, from a seed. See docs/reliability.md."""
