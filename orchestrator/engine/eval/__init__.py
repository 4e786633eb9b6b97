"""Evaluates a stack's resource definitions. The planner and the runner share this code."""
