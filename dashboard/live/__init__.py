"""Keeps open pages current, over websockets."""
