"""Resource types: a schema and a few methods that never wait. No Django, no SDK."""
