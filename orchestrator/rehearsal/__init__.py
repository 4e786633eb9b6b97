"""Dry-runs a template written for another cloud, in a sandbox that invents what it refers to."""
