"""A database backend: Django's for PostgreSQL, made to take all that SQLite takes."""
