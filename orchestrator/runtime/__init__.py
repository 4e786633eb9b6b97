"""Connects the engine to the real world: its clock, threads, Celery's tasks and broadcasts.

Each process builds one `Runtime` where it starts, and passes it to whatever needs it.
"""
