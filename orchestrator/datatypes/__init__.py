"""The enums and structures that are stored in the database's columns. They need no Django."""
