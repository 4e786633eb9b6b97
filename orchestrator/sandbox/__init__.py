"""A simulated OpenStack, reached through the same driver as a real one."""
