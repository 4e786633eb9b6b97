"""Notices when the cloud no longer agrees with a stack.

A look holds no lease while it asks the cloud, and runs on threads of its own, so no command
waits for it. What it saw counts only for the rows that no command has touched since.
"""
