"""Works out what a create or update would do, without touching a cloud or the database."""
