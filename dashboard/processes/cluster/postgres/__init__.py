"""Django's PostgreSQL backend, subclassed to accept every value that SQLite accepts."""
