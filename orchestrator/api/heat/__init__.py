"""Heat's API v1. It reads stored state, and changes a stack only through `commands`."""
