"""Runs a template that was written for another cloud, in a sandbox that plays along."""
