"""Dry-runs a template written for another cloud, in a sandbox that stubs what it refers to."""
