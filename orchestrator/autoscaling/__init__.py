"""Sizes groups from metrics, schedules and health checks."""
