"""Starts, supervises and maintains Hearth's processes. No page code is here."""
