"""The pages, and the requests that their buttons send."""
