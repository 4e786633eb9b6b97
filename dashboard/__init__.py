"""Hearth's pages, its site configuration and its command line."""
