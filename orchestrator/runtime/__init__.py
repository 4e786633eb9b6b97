"""Connects the engine to the real world: Celery's tasks, broadcasts and the worker's heartbeat."""
