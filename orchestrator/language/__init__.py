"""The template language. Pure: no Django, no network, no files on disk."""
