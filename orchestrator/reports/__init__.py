"""Plans and diffs, arranged for a person to read. The pages and the API share these."""
