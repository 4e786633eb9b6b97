"""Detects drift: differences between a stack and its objects in the cloud.

A scan holds no lease while it calls the cloud, and runs on separate threads, so no command waits
for it. Its results count only for rows that no command has changed in the meantime.
"""
