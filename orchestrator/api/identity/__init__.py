"""Authentication: a minimal Keystone v3 for local users, and Keystone mode for a cloud's users."""
