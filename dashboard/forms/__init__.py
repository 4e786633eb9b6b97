"""The dashboard's forms, and the handling of uploaded files."""
