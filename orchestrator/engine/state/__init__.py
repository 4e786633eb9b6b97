"""A root stack's rows in memory, and how they are loaded, changed and committed."""
