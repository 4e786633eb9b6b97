"""Runs the tests on PostgreSQL."""
